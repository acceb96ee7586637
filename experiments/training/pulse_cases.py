"""The benchmark's pulse cases, and its figures for band probabilities, computed in this process."""

import gzip
import json

import numpy as np

from experiments.data import CASES
from symbio.pathway import Pathway, Reaction, Species

MOVED = 0.1
FOLDS = 3


def read_cases():
    """Return the cases, each with its `pathway` as a Pathway and its measurements as log fold `changes`."""
    with gzip.open(CASES / "pulse.jsonl.gz", "rt") as lines:
        cases = [json.loads(line) for line in lines]
    for case in cases:
        case["pathway"] = case_pathway(case["name"], case["pathway"])
        case["changes"] = {species: np.log(np.divide(row, row[0])) for species, row in case["measured"].items()}
    return cases


def case_pathway(name, facts):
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


def hidden_values(case, bands):
    """Return the truth, and the probabilities of a fall and of a rise, for the hidden species after the baseline."""
    rows = [case["pathway"].species_index[species] for species in case["truth"]]
    middle = bands.shape[2] // 2
    bands = bands[rows, 1:]
    return np.array(list(case["truth"].values()))[:, 1:], bands[..., :middle].sum(2), bands[..., middle + 1 :].sum(2)


def score(truth, down, up):
    moved = np.abs(truth) > MOVED
    actual = np.sign(truth) * moved
    return {
        "direction": np.where(up == down, 0.5, (up - down) * truth > 0)[moved].mean(),
        "three_way": ((up > 0.5).astype(int) - (down > 0.5) == actual).mean(),
        "sure_calls": ((up >= 0.9) | (down >= 0.9)).mean(),
        "sure_and_right": ((up >= 0.9) & (truth > 0) | (down >= 0.9) & (truth < 0)).mean(),
        "log_loss": -np.log(np.choose(actual.astype(int) + 1, [down, 1 - up - down, up]).clip(1e-4)).mean(),
    }


def by_family(families, scores):
    """Average within each family, then over families."""
    families, table = np.array(families), np.array([list(one.values()) for one in scores])
    means = np.mean([table[families == family].mean(0) for family in set(families)], axis=0)
    return dict(zip(scores[0], means.round(3).tolist(), strict=True))


def folds():
    """Return each family's fold."""
    families = sorted({case["family"] for case in read_cases()})
    return {family: number % FOLDS for number, family in enumerate(families)}
