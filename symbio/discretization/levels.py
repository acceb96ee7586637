"""Levels: ordered bands of concentration, or of fold change."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from symbio.errors import InputError

# Edges of the bands above the baseline, as ln fold, for 3, 5 and 7 levels. The bands below mirror them.
_FOLD_EDGES = {3: (0.1,), 5: (0.1, 0.7), 7: (0.1, 0.35, 1.0)}


@dataclass(frozen=True)
class Levels:
    """Level i holds the values from edges[i - 1] up to, but without, edges[i]. The outer two are open-ended.

    >>> levels = Levels.from_edges([0.71, 2.0], "mM")
    >>> levels.level_of(0.8), levels.describe(1)
    (1, '0.71 to 2.0 mM')
    """

    centres: tuple[float, ...]
    """A typical concentration, or fold change, for each level."""
    edges: tuple[float, ...]
    log: bool = True
    """Whether values are averaged and drawn on a log scale. Centres and edges themselves are never logs."""
    unit: str | None = None
    baseline_level: int | None = None
    """The level of no change. None on the absolute scale."""

    @classmethod
    def from_edges(cls, edges: Sequence[float], unit: str | None = None) -> Levels:
        """Return the levels that these concentrations part, with centres midway on a log scale."""
        if not edges or not all(low < high for low, high in pairwise((0, *edges, math.inf))):
            raise InputError(f"The edges between levels must be positive and ascending; these are {list(edges)}.")
        return cls(_centres(edges), tuple(map(float, edges)), unit=unit)

    @property
    def count(self) -> int:
        return len(self.centres)

    def level_of(self, value: float) -> int:
        return bisect_right(self.edges, value)

    def bounds(self, level: int) -> tuple[float | None, float | None]:
        """Return a level's lower and upper edge, with None for an open end."""
        ends = (None, *self.edges, None)
        return ends[level], ends[level + 1]

    def describe(self, level: int) -> str:
        """Return what a level means, such as "0.71 to 2.0 mM" or "up 1.1 to 1.4-fold"."""
        if self.baseline_level is not None:
            return self._describe_change(level - self.baseline_level, self.edges[self.baseline_level :])
        if not self.edges:
            return "any value"
        edges = _told_apart(self.edges)
        if level == 0:
            text = f"below {edges[0]}"
        elif level == self.count - 1:
            text = f"above {edges[-1]}"
        else:
            text = f"{edges[level - 1]} to {edges[level]}"
        return f"{text} {self.unit}" if self.unit else text

    @staticmethod
    def _describe_change(away: int, folds: Sequence[float]) -> str:
        edges = _told_apart(folds)
        if away == 0:
            return f"unchanged (within {edges[0]}-fold)"
        direction, band = "up" if away > 0 else "down", abs(away)
        if band == len(edges):
            return f"{direction} over {edges[-1]}-fold"
        return f"{direction} {edges[band - 1]} to {edges[band]}-fold"

    def rows(self) -> list[dict[str, Any]]:
        """Return one record for each level."""
        return [
            {"level": level, "from": low, "to": high, "centre": centre, "meaning": self.describe(level)}
            for level, centre in enumerate(self.centres)
            for low, high in [self.bounds(level)]
        ]


def fold_levels(count: int = 7) -> Levels:
    """Return the fixed bands of fold change. They never depend on the data, so learned probabilities carry over.

    >>> [fold_levels(3).describe(level) for level in range(3)]
    ['down over 1.1-fold', 'unchanged (within 1.1-fold)', 'up over 1.1-fold']
    """
    if count < 3 or count % 2 == 0:
        nearest = "3" if count < 3 else f"{count - 1} or {count + 1}"
        raise InputError(
            f"The relative scale has one level for no change and as many above it as below, so {count} will not do. "
            f"Use `levels={nearest}`."
        )
    # Finer scales keep the band of no change, and widen by a constant factor up to about 7-fold.
    above = _FOLD_EDGES.get(count) or tuple(np.geomspace(0.1, 2.0, count // 2))
    edges = tuple(math.exp(edge) for edge in (*(-edge for edge in reversed(above)), *above))
    rising = _centres(edges)[count // 2 + 1 :] if count > 3 else (1.5,)
    centres = (*(1 / centre for centre in reversed(rising)), 1.0, *rising)
    return Levels(centres, edges, baseline_level=count // 2)


def _centres(edges: Sequence[float]) -> tuple[float, ...]:
    """Take each open-ended level to be as wide as its neighbour, or four-fold wide when it has none to go by."""
    first, last = (edges[1] / edges[0], edges[-1] / edges[-2]) if len(edges) > 1 else (4.0, 4.0)
    return tuple(math.sqrt(low * high) for low, high in pairwise((edges[0] / first, *edges, edges[-1] * last)))


def _told_apart(numbers: Sequence[float]) -> list[str]:
    """Write numbers with two significant digits, or as many more as keep them all different."""
    for digits in range(2, 17):
        texts = [_significant(number, digits) for number in numbers]
        if len(set(texts)) == len(texts):
            break
    return texts


def _significant(number: float, digits: int) -> str:
    scientific = f"{number:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    return f"{float(scientific):.{max(digits - 1 - power, 0)}f}" if -5 < power < 6 else scientific
