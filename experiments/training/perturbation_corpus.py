"""The cases that the calibrations learn from: the benchmark's, and simulations of curated and generated pathways."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from experiments.data import PUBLIC
from experiments.training.perturbation_cases import Case, bench_cases
from experiments.training.perturbation_synthetic import simulated_cases
from symbio.errors import InputError
from symbio.pathway import load
from symbio.simulation import reaction_effects
from symbio.simulation.families import read_families

FOLDS = (0.5, 0.5, 0.5, 0.3, 0.1, 0.01, 0.001, 0.8, 1.2, 1.5, 4, 10, 100)
_MOST_SPECIES, _MOST_REACTIONS, _MOST_CHANGED = 80, 120, 24


def curated_cases() -> Iterator[Case]:
    """Yield each curated model that has steady effects, at a fold of 2 and at two others."""
    folder, random = PUBLIC / "biomodels", np.random.default_rng(0)
    families = read_families(folder / "families.tsv")
    for path in sorted(folder.glob("*.xml.gz")):
        try:
            pathway = load(path, details=False)
        except InputError:
            continue
        if not (2 <= len(pathway.species) <= _MOST_SPECIES and 3 <= len(pathway.reactions) <= _MOST_REACTIONS):
            continue
        for fold in (2, *random.choice(FOLDS, 2, replace=False).tolist()):
            chosen = random.permutation(list(pathway.reaction_index))[:_MOST_CHANGED].tolist()
            effects = reaction_effects(pathway, chosen, fold, time_limit=1).effects
            free = [effect for effect in effects if not pathway.get_species(effect.species).fixed]
            case = Case.of("curated", families[pathway.name], replace(pathway, sbml=None), fold, free)
            if not case.moves:
                break
            yield case


def generated_cases() -> Iterator[Case]:
    for case in simulated_cases(100, seed=0, folds=(100, 100, 100, 10, 2, 0.5, 0.1, 0.01)):
        yield replace(case, pathway=replace(case.pathway, sbml=None))


def slight_cases(cases: list[Case]) -> Iterator[Case]:
    """Yield changes of a few percent or less, scaled down from the mildest simulated ones."""
    random = np.random.default_rng(0)
    for case in cases:
        if 0.7 < case.fold < 1.3:
            share = 10 ** random.uniform(-2.5, -0.3)
            yield replace(case, source="slight", fold=case.fold**share, truth=case.truth * share)


def all_cases(cache: Path) -> list[Case]:
    """Return every case. Simulations take minutes, and are kept in the folder `cache`."""
    cases = bench_cases("perturbation") + bench_cases("synthetic")
    for make in (generated_cases, curated_cases):
        path = cache / f"{make.__name__}.pickle"
        if not path.exists():
            cache.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(list(make())))
        cases += pickle.loads(path.read_bytes())
    return [*cases, *slight_cases(cases)]
