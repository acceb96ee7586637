"""Pathways with simulated effects of changing each reaction, and the benchmark's figures for predictions of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.training.pulse_cases import read_records
from symbio.linear_response.structure import Floats, Indices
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
    def of(cls, source: str, family: str, pathway: Pathway, fold: float, effects: Iterable[Sequence[Any]]) -> Case:
        truth = np.full((len(pathway.species), len(pathway.reactions)), np.nan)
        for reaction, species, log_fold, *_ in effects:
            truth[pathway.species_index[species], pathway.reaction_index[reaction]] = log_fold
        return cls(source, family, pathway, fold, truth)

    @property
    def reactions(self) -> Indices:
        """The reactions with any known effect."""
        return np.flatnonzero(np.isfinite(self.truth).any(0))

    @property
    def moves(self) -> bool:
        return bool((np.abs(self.truth) > MOVED).sum() > 1)

    def known(self, values: np.ndarray) -> tuple[Floats, np.ndarray]:
        """Return the known effects, and their rows of `values`, which is [one of `reactions`, species, ...]."""
        truth = self.truth[:, self.reactions].T
        return truth[np.isfinite(truth)], values[np.isfinite(truth)]


def bench_cases(task: str) -> list[Case]:
    return [Case.of(task, one["family"], one["pathway"], one["fold"], one["truth"]) for one in read_records(task)]


def classes(truth: Floats) -> Indices:
    """Return 0 for down, 1 for none and 2 for up."""
    return (np.sign(truth) * (np.abs(truth) > MOVED) + 1).astype(int)


def score(truth: Floats, probabilities: Floats) -> dict[str, float]:
    """Score rows of (down, none, up) as the benchmark does."""
    actual, lean = classes(truth), probabilities[:, 2] - probabilities[:, 0]
    return {
        "direction": np.where(np.abs(lean) < 1e-12, 0.5, lean * truth > 0)[actual != 1].mean(),
        "three_way": (probabilities.argmax(1) == actual).mean(),
        "log_loss": -np.log(probabilities[np.arange(len(actual)), actual].clip(1e-4)).mean(),
    }
