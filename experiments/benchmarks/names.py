"""How well labs' names are matched, with no option. `--misses` lists each name that is not matched rightly.

The truth for the measured studies is their model-labelled BiGG id. That for the curated BioModels is their curators'
annotation, which is hidden from the matching.
"""

import contextlib
import sys
from collections import Counter
from dataclasses import replace

import pandas as pd

from experiments.data import PUBLIC
from experiments.timing import cpu_seconds
from symbio.chemistry.compounds import compound_with_id, table_rows
from symbio.errors import InputError
from symbio.measurements import match_names
from symbio.pathway import Pathway, Species, load


def verdicts(pathway, truth):
    """Yield each name that has a species, its verdict, and what it was taken for."""
    matching = match_names(truth, pathway)
    found = {one.name: {pathway.located[key].stem for key in one.covers} for one in matching.matches}
    pools = {one.name: {pathway.located[member[0]].stem for member in one.members} for one in matching.pools}
    reasons = {one.name: one.reason for one in matching.unmatched}
    for name, species in truth.items():
        if species and name in found:
            yield name, "right" if species in found[name] else "wrong", found[name]
        elif species:
            yield name, "pool" if name in pools else "unmatched", pools.get(name) or reasons[name]


def measured_studies():
    table, total = pd.read_csv(PUBLIC / "measured/courses.tsv.gz", sep="\t").fillna(""), Counter()
    for (study, model), rows in table.groupby(["study", "model"]):
        pathway, truth = (
            load(PUBLIC / f"genome_scale/{model}.xml.gz"),
            dict(zip(rows.metabolite, rows.species, strict=True)),
        )
        tables = {tuple(sorted(set(names))) for _, names in rows.groupby("experiment").metabolite}
        found = (one for names in sorted(tables) for one in verdicts(pathway, {name: truth[name] for name in names}))
        judged = list({one[0]: one for one in found}.values())
        total += (counts := Counter(verdict for _, verdict, _ in judged))
        print(f"{study:20} {dict(counts)}")
        for name, verdict, taken in judged if "--misses" in sys.argv else ():
            if verdict != "right":
                print(f"    {name} is {truth[name]}: {verdict}, {taken}")
    print({verdict: f"{count / total.total():.3f}" for verdict, count in total.items()}, "of", total.total())


def curated_models():
    names, counts = [row[0] for row in table_rows("compounds.tsv")], Counter()
    for path in sorted((PUBLIC / "biomodels").glob("*.xml.gz")):
        with contextlib.suppress(InputError):
            model = load(path)
            truth = {one.id: {c.name for c in map(compound_with_id, one.annotations) if c} for one in model.species}
            if present := {name for own in truth.values() if len(own) == 1 for name in own}:
                bare = replace(model, species=tuple(replace(one, annotations=()) for one in model.species))
                matching = match_names(names, bare)
                counts["missed"] += sum(one.name in present for one in matching.unmatched)
                for one in matching.matches:
                    own = truth[one.species]
                    counts["right" if one.name in own else "other" if own else "unannotated"] += 1
                    if one.name not in own and "--misses" in sys.argv:
                        print(f"    {model.name}: {one.name} -> {model.get_species(one.species).label} {own or ''}")
    print(f"Common names in curated models, with their annotations hidden: {dict(counts)}")


def speed():
    for size in (1000, 10_000):
        pathway = Pathway("large", tuple(Species(f"M_s{n}_c", f"Compound {n}") for n in range(size)), ())
        asked = [f"compound-{n}" if n % 2 else f"unknown {n}" for n in range(size)]
        seconds, _ = cpu_seconds(lambda asked=asked, pathway=pathway: match_names(asked, pathway))
        print(f"Matching {size} names, half of them unknown, to {size} species: {seconds:.2f} s")


if __name__ == "__main__":
    parts = {"studies": measured_studies, "curated": curated_models, "speed": speed}
    for part in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[part]()
