"""Pathways with simulated effects of changing each reaction, and the benchmark's figures for predictions of them."""

import gzip
import json
from dataclasses import dataclass

import numpy as np

from experiments.data import CASES
from experiments.training.pulse_cases import case_pathway
from symbio.pathway import Pathway

MOVED = 0.01


@dataclass(frozen=True, eq=False)
class Case:
    source: str
    family: str
    pathway: Pathway
    fold: float
    truth: np.ndarray
    """[species, reaction]: natural logs of fold changes, NaN where unknown."""

    @classmethod
    def of(cls, source, family, pathway, fold, effects):
        truth = np.full((len(pathway.species), len(pathway.reactions)), np.nan)
        for reaction, species, log_fold, *_ in effects:
            truth[pathway.species_index[species], pathway.reaction_index[reaction]] = log_fold
        return cls(source, family, pathway, fold, truth)

    @property
    def reactions(self):
        """The reactions with any known effect."""
        return np.flatnonzero(np.isfinite(self.truth).any(0))

    @property
    def moves(self):
        return (np.abs(self.truth) > MOVED).sum() > 1

    def known(self, values):
        """Return the known effects, and their rows of `values`, which is [one of `reactions`, species, ...]."""
        truth = self.truth[:, self.reactions].T
        return truth[np.isfinite(truth)], values[np.isfinite(truth)]


def bench_cases(task):
    with gzip.open(CASES / f"{task}.jsonl.gz", "rt") as lines:
        cases = [json.loads(line) for line in lines]
    return [Case.of(task, c["family"], case_pathway(c["name"], c["pathway"]), c["fold"], c["truth"]) for c in cases]


def classes(truth):
    """Return 0 for down, 1 for none and 2 for up."""
    return (np.sign(truth) * (np.abs(truth) > MOVED) + 1).astype(int)


def score(truth, probabilities):
    """Score rows of (down, none, up) as the benchmark does."""
    actual, lean = classes(truth), probabilities[:, 2] - probabilities[:, 0]
    return {
        "direction": np.where(np.abs(lean) < 1e-12, 0.5, lean * truth > 0)[actual != 1].mean(),
        "three_way": (probabilities.argmax(1) == actual).mean(),
        "log_loss": -np.log(probabilities[np.arange(len(actual)), actual].clip(1e-4)).mean(),
    }
