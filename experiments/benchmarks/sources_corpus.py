"""Load every KEGG map and Petri net, write each in every format, and time the readers at two sizes.

python -m experiments.benchmarks.sources_corpus
"""

import os
import tempfile
from functools import partial
from pathlib import Path

from experiments.data import PUBLIC
from experiments.timing import cpu_seconds
from symbio.errors import InputError
from symbio.pathway import Pathway, Reaction, Species, load, save

DATA = PUBLIC


def structure(pathway):
    """What a reaction list can hold, with its 15 digits."""

    def rounded(pairs):
        return [(key, f"{number:.12g}") for key, number in pairs]

    return {(one.id, one.fixed) for one in pathway.species}, [
        (r.id, rounded(r.substrates), rounded(r.products), r.reversible, r.activators, r.inhibitors, rounded(r.km))
        for r in pathway.reactions
        if not r.off
    ]


def check(title, paths, folder):
    loaded = as_pnml = as_list = 0
    for path in paths:
        try:
            pathway = load(path)
            loaded += 1
            for ending in ("pnml", "graphml", "dot"):
                save(pathway, folder / f"copy.{ending}")
            as_pnml += load(folder / "copy.pnml") == pathway
            save(pathway, folder / "copy.txt")
            as_list += structure(load(folder / "copy.txt")) == structure(pathway)
        except InputError as error:
            print(f"  {path.name}: {error}")
    print(f"{title}: {loaded} of {len(paths)} load; {as_pnml} round-trip as PNML and {as_list} as a reaction list")


def chain(size):
    """A row of reactions that all spend one cofactor."""
    species = tuple(Species(f"C{n:05}") for n in range(size + 2))
    reactions = tuple(
        Reaction(f"R{n:05}", ((species[n].id, 1), (species[-1].id, 1)), ((species[n + 1].id, 2),), n % 2 == 0)
        for n in range(size)
    )
    return Pathway("chain", species, reactions)


def as_kgml(pathway):
    def side(tag, amounts):
        return "".join(f'<{tag} name="cpd:{key}"/>' for key, _ in amounts)

    elements = (
        f'<reaction name="rn:{one.id}">{side("substrate", one.substrates)}{side("product", one.products)}</reaction>'
        for one in pathway.reactions
    )
    return f"<pathway>{''.join(elements)}</pathway>"


def scaling(folder):
    seconds = {}
    for size in (1000, 10_000):
        pathway = chain(size)
        for name in ("net.pnml", "list.txt"):
            save(pathway, folder / name)
        (folder / "map.xml").write_text(as_kgml(pathway))
        (folder / "km.csv").write_text("reaction,species,Km\n" + "".join(f"R{n:05},C{n:05},1\n" for n in range(size)))
        for names in (["map.xml"], ["net.pnml"], ["list.txt"], ["map.xml", "list.txt"], ["list.txt", "km.csv"]):
            took, _ = cpu_seconds(lambda names=names: load([folder / name for name in names]), repeats=2)
            seconds.setdefault(" + ".join(names), []).append(took)
    for name, (small, large) in seconds.items():
        print(f"{name}: 1,000 reactions {small:.3f} s, 10,000 reactions {large:.2f} s ({large / small:.1f} times)")


def against_cobrapy(folder):
    """Time both on the files that COBRApy writes. Its YAML is too slow for a large model."""
    import cobra

    large, small = (cobra.io.read_sbml_model(DATA / f"genome_scale/{n}") for n in ("iJO1366.xml.gz", "e_coli_core.xml"))
    for model, ending, write, read in (
        (large, "xml", cobra.io.write_sbml_model, cobra.io.read_sbml_model),
        (large, "json", cobra.io.save_json_model, cobra.io.load_json_model),
        (large, "mat", cobra.io.save_matlab_model, cobra.io.load_matlab_model),
        (small, "yml", cobra.io.save_yaml_model, cobra.io.load_yaml_model),
    ):
        write(model, path := str(folder / f"cobra.{ending}"))
        ours, theirs = (cpu_seconds(partial(function, path), repeats=1)[0] for function in (load, read))
        print(f"{model.id} as .{ending}: {ours:.2f} s, COBRApy {theirs:.2f} s ({theirs / ours:.1f} times as long)")
    print(f"{large.id} as an object: {cpu_seconds(partial(load, large), repeats=1)[0]:.2f} s")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SYMBIO_CACHE"] = os.devnull  # no records, and no model is kept
        check("KGML", sorted(DATA.glob("kegg/kgml/*")), folder)
        check("Petri nets", sorted(DATA.glob("petri/*")), folder)
        check("Genome-scale models", sorted(DATA.glob("genome_scale/*.xml*")), folder)
        check("BioModels", sorted(DATA.glob("biomodels/*.xml*")), folder)
        scaling(folder)
        against_cobrapy(folder)


if __name__ == "__main__":
    main()
