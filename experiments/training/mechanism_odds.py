"""Learn the odds in encodings/mechanisms.lp: leave a regulator out of a curated model, and tell it from the others.

    python -m experiments.training.mechanism_odds CACHE_FOLDER

It prints a percentage for each kind and reason, to be written into the encoding. Only structure is used.
"""

import gzip
import json
import pickle
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from experiments.data import CASES
from experiments.training.pulse_cases import case_pathway
from symbio.mechanisms.candidates import Candidates, find_candidates, with_candidate_rules
from symbio.mechanisms.courses import Condition, Floats, Samples, on_grid
from symbio.mechanisms.focus import MOST_SPECIES
from symbio.mechanisms.mechanism import REGULATORS, Hypothesis, Mechanism
from symbio.pathway import Pathway

LEFT_OUT = 4
"""Regulators of each model."""
SHRINKAGE = 0.25
Reasons = tuple[tuple[str, str], ...]
"""Pairs of a kind of regulator and a reason."""


class Example(NamedTuple):
    family: str
    rivals: Counter[Reasons]
    """How many candidates have each set of reasons."""
    truth: Reasons


def curated() -> Iterator[tuple[str, Pathway]]:
    """Yield the family and the whole structure of each model in the benchmarks' cases."""
    seen = set()
    for task in ("regulation", "pulse", "perturbation", "robustness"):
        with gzip.open(CASES / f"{task}.jsonl.gz", "rt") as lines:
            for case in map(json.loads, lines):
                model = case["name"].split(".")[0]
                if model not in seen and not (task == "regulation" and case["truth"]):
                    seen.add(model)
                    yield case["family"], case_pathway(model, case["pathway"])


def reasons_of(candidates: Candidates) -> dict[Mechanism, Reasons]:
    return {
        each: tuple((each.kind, reason) for reason in reasons)
        for each, reasons in zip(candidates.mechanisms, candidates.reasons, strict=True)
        if each.kind in REGULATORS
    }


def examples(models: Iterator[tuple[str, Pathway]]) -> Iterator[Example]:
    random, encoding = np.random.default_rng(0), with_candidate_rules(None)
    for family, pathway in models:
        species = [each.id for each in pathway.species if not each.fixed]
        if not 7 <= len(species) <= MOST_SPECIES:
            continue
        condition = Condition("", None, {species[0]: Samples(np.ones(1), np.zeros(1))})
        courses = on_grid(species, [condition], np.ones(len(species)), steady=True)
        regulators = [
            Mechanism(kind, reaction.id, key)
            for reaction in pathway.reactions
            for kind in REGULATORS
            for key in getattr(reaction, f"{kind}s")
            if key in species and key not in dict(reaction.substrates)
        ]
        for number in random.permutation(len(regulators))[:LEFT_OUT]:
            lacking = Hypothesis(pathway).removing(regulators[number]).pathway
            reasons = reasons_of(find_candidates(encoding, lacking, courses))
            if regulators[number] in reasons:
                yield Example(family, Counter(reasons.values()), reasons[regulators[number]])


def all_examples(folder: Path) -> list[Example]:
    folder.mkdir(exist_ok=True)
    if not (path := folder / "odds.pickle").exists():
        path.write_bytes(pickle.dumps([tuple(example) for example in examples(curated())]))
    return [Example(*fields) for fields in pickle.loads(path.read_bytes())]


def learn_odds(known: Sequence[Example]) -> dict[tuple[str, str], float]:
    """Return log odds by a conditional logit, in which each family counts once."""
    names = sorted({name for example in known for reasons in example.rivals for name in reasons})
    sizes = Counter(example.family for example in known)
    weights = np.array([1 / sizes[example.family] for example in known])
    rivals = np.array([[name in reasons for name in names] for example in known for reasons in example.rivals], float)
    counts = np.array([count for example in known for count in example.rivals.values()])
    owners = np.repeat(np.arange(len(known)), [len(example.rivals) for example in known])
    truths = weights @ np.array([[name in example.truth for name in names] for example in known])

    def loss(odds: Floats) -> tuple[float, Floats]:
        masses = counts * np.exp(rivals @ odds)
        totals = np.bincount(owners, masses)
        gradient = rivals.T @ (masses * (weights / totals)[owners]) - truths + 2 * SHRINKAGE * odds
        return weights @ np.log(totals) - truths @ odds + SHRINKAGE * odds @ odds, gradient

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True).x.tolist(), strict=True))


def main(folder: Path) -> None:
    known = all_examples(folder)
    print(f"{len(known)} regulators of {len({example.family for example in known})} families")
    for (kind, reason), odds in learn_odds(known).items():
        print(kind, reason, int(float(f"{100 * np.exp(odds):.2g}")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
