"""Write one size of input into the working folder. Nothing in symbio was fitted or tuned to these generators."""

import json
import random
import shutil
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import libsbml
import numpy as np
import pandas as pd

from experiments.benchmarks.discretization_speed import generate
from experiments.benchmarks.kinetic_scale import write_courses
from experiments.benchmarks.perturbation_speed import STUDIES, knock_downs, samples
from experiments.benchmarks.speed.cases import COHORT, MODEL
from experiments.data import PUBLIC
from symbio import label, load
from symbio.files.writing import write_csv
from symbio.pathway import Gene, Pathway, Reaction, Species, save
from tests.oracles.published_rules import random_pathway

COFACTORS = (("atp", "adp"), ("nad", "nadh"))
PREDECESSORS = {"iML1515": "iJO1366", "Recon3D": "RECON1"}


def metabolism(size, seed):
    """Return a branching network with cross-links, feedback and two pairs of cofactors, whose degrees grow with it."""
    draw = random.Random(seed)
    names = [f"m{index}" for index in range(size - 2 * len(COFACTORS))]
    reactions = []
    for end in [*range(1, len(names)), *(draw.randrange(1, len(names)) for _ in range(size // 3))]:
        start = draw.randrange(0 if draw.random() < 0.1 else max(0, end - 8), end)
        pairs = [(names[start], names[end])] + [draw.choice(COFACTORS)] * (draw.random() < 0.3)
        substrates, products = (tuple((name, 1) for name in side) for side in zip(*pairs, strict=True))
        inhibitors = (draw.choice(names[end : end + 10]),) * (draw.random() < 0.15)
        reactions.append(Reaction(f"R{len(reactions)}", substrates, products, draw.random() < 0.4, (), inhibitors))
    used = {reaction.substrates[0][0] for reaction in reactions}
    reactions += [Reaction(f"drain_{name}", ((name, 1),)) for name in names if name not in used]
    reactions += [Reaction(f"make_{full}", ((spent, 1),), ((full, 1),)) for full, spent in COFACTORS]
    ids = [*names, *(name for pair in COFACTORS for name in pair)]
    species = (Species(name, fixed=name == "m0", initial=round(draw.uniform(0.2, 3), 2)) for name in ids)
    genes = tuple(Gene(f"g{number}") for number in range(len(reactions)))
    catalysed = (replace(reaction, enzymes=((gene.id,),)) for reaction, gene in zip(reactions, genes, strict=True))
    return Pathway(f"net{size}_{seed}", tuple(species), tuple(catalysed), unit="mM", genes=genes)


def write_kinetic(pathway, path, seed):
    """Write SBML in which each reaction saturates."""
    draw = random.Random(seed)
    save(pathway, path)
    document = libsbml.readSBMLFromFile(str(path))
    for reaction, element in zip(pathway.reactions, document.getModel().getListOfReactions(), strict=True):
        sides = [reaction.substrates] + [reaction.products] * reaction.reversible
        flows = [f"{draw.lognormvariate(0, 1):.3f}" + "".join(f" * {name}" for name, _ in side) for side in sides]
        bound = [name for side in sides for name, _ in side[:1]] + list(reaction.inhibitors)
        occupied = "".join(f" + {name} / {draw.uniform(0.5, 5):.2f}" for name in bound)
        element.createKineticLaw().setMath(libsbml.parseL3Formula(f"({' - '.join(flows)}) / (1{occupied})"))
    libsbml.writeSBMLToFile(document, str(path))


def write_table(species, path, seed):
    logs, _ = generate(4, len(species), 20, seed)
    header = [f"{name} (mM)" for name in species]
    rows = np.exp(logs.T).round(4).tolist()
    write_csv([{"time": time, **dict(zip(header, row, strict=True))} for time, row in enumerate(rows)], path)


def write_service(model):
    """Lay a model out as BioModels serves it."""
    replies = {"files": json.dumps({"main": [{"name": model.name}]}), "download": model.read_text()}
    for kind, reply in replies.items():
        Path("model", kind).mkdir(parents=True)
        Path("model", kind, MODEL.removeprefix("biomodels:")).write_text(reply)


def cohort_of(pathway):
    """Return a cohort that repeats a few knock-downs with fresh noise."""
    few = [folds for _, folds in islice(knock_downs(pathway), 5)]
    logs = np.log2(pd.DataFrame({f"P{number}": few[number % len(few)] for number in range(COHORT)}))
    return (logs + np.random.default_rng(0).normal(0, 0.1, logs.shape)).rename_axis("metabolite")


def write_cohort(cohort):
    cohort.to_csv("cohort.csv")
    cohort.iloc[:, :1].dropna().to_csv("changes.csv")


def write_names(**names):
    """Say what the cases ask about."""
    Path("names.json").write_text(json.dumps(names))


def write_genome_scale(name):
    study, gene, unit = STUDIES[name]
    model = shutil.copy(PUBLIC / f"genome_scale/{name}.xml.gz", "net.xml.gz")
    other = shutil.copy(PUBLIC / f"genome_scale/{PREDECESSORS[name]}.xml.gz", "other.xml.gz")
    pathway = load(model)
    write_courses(pathway, 80, 6, Path("courses.csv"))
    measured = pd.read_csv("courses.csv").columns[1:]
    hidden = next(key for key in ("M_13dpg_c", "M_6pgl_c", "M_e4p_c") if key not in measured)
    asked = {"species": "M_2pg_c", "hidden": hidden, "reaction": "R_PFK", "inhibitor": "M_pep_c", "input": "M_g6p_c"}
    write_names(net=model, sbml=model, other=other, gene=gene, unit=unit, **asked)
    write_table([pathway.get_species(key).name for key in measured], Path("table.csv"), 0)
    write_cohort(samples(study, COHORT))


def write_inputs(size, seed):
    pathway = metabolism(size, seed)
    save(pathway, "net.lp")
    save(metabolism(size, seed + 1), "other.lp")
    save(random_pathway(size, seed), "levels.lp")
    write_kinetic(pathway, Path("net.xml"), seed)
    write_service(Path("net.xml"))
    write_courses(pathway, size // 3, 6, Path("courses.csv"))
    hidden = max(pathway.species_index.keys() - set(pd.read_csv("courses.csv")))
    asked = {"species": "m2", "hidden": hidden, "reaction": "R3", "inhibitor": "m6", "gene": "g3", "input": "m0"}
    write_names(net="net.lp", sbml="net.xml", other="other.lp", unit="log2fc", **asked)
    write_cohort(cohort_of(pathway))
    write_table(list(pathway.species_index), Path("table.csv"), seed)
    Path("models").mkdir()
    for number in range(max(4, size // 5)):
        model = metabolism(10 + number % 10, seed + 100 + number)
        write_kinetic(model, Path("models", f"{model.name}.xml"), seed + number)
    families = (f"{path.stem}\t{path.stem}\n" for path in sorted(Path("models").iterdir()))
    Path("models/families.tsv").write_text("model\tfamily\n" + "".join(families))
    label("models", "labelled", with_effects=False)


if __name__ == "__main__":
    if sys.argv[1] in STUDIES:
        write_genome_scale(sys.argv[1])
    else:
        write_inputs(*map(int, sys.argv[1:]))
