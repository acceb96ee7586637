"""The benchmark's pulse cases, and its figures for band probabilities, computed in this process."""

import gzip
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from experiments.data import CASES
from symbio.linear_response.structure import Floats
from symbio.pathway import Pathway, Reaction, Species

MOVED = 0.1
FOLDS = 3
Record = dict[str, Any]
"""One line of a file of cases."""


def read_records(task: str) -> list[Record]:
    """Return the cases of one of the benchmark's tasks, each with its `pathway` as a Pathway."""
    with gzip.open(CASES / f"{task}.jsonl.gz", "rt") as lines:
        return [case | {"pathway": case_pathway(case["name"], case["pathway"])} for case in map(json.loads, lines)]


def read_cases() -> list[Record]:
    """Return the pulse cases, each with its measurements as log fold `changes`."""
    cases = read_records("pulse")
    for case in cases:
        case["changes"] = {species: np.log(np.divide(row, row[0])) for species, row in case["measured"].items()}
    return cases


def case_pathway(name: str, facts: Record) -> Pathway:
    species = tuple(Species(one, fixed=one in facts["fixed"]) for one in facts["species"])
    reactions = tuple(
        Reaction(
            one["id"],
            tuple(one["substrates"].items()),
            tuple(one["products"].items()),
            one["reversible"],
            tuple(one["activators"]),
            tuple(one["inhibitors"]),
        )
        for one in facts["reactions"]
    )
    return Pathway(name, species, reactions)


def score(truth: Floats, down: Floats, up: Floats) -> dict[str, float]:
    moved = np.abs(truth) > MOVED
    actual = np.sign(truth) * moved
    return {
        "direction": np.where(up == down, 0.5, (up - down) * truth > 0)[moved].mean(),
        "three_way": ((up > 0.5).astype(int) - (down > 0.5) == actual).mean(),
        "sure_calls": ((up >= 0.9) | (down >= 0.9)).mean(),
        "sure_and_right": ((up >= 0.9) & (truth > 0) | (down >= 0.9) & (truth < 0)).mean(),
        "log_loss": -np.log(np.choose(actual.astype(int) + 1, [down, 1 - up - down, up]).clip(1e-4)).mean(),
    }


def by_family(families: Sequence[str], scores: Sequence[dict[str, float]]) -> dict[str, float]:
    """Average within each family, then over families."""
    table = np.array([list(one.values()) for one in scores])
    means = np.mean([table[np.array(families) == family].mean(0) for family in set(families)], axis=0)
    return dict(zip(scores[0], means.round(3).tolist(), strict=True))


def folds() -> dict[str, int]:
    """Return each family's fold."""
    families = sorted({case["family"] for case in read_cases()})
    return {family: number % FOLDS for number, family in enumerate(families)}
