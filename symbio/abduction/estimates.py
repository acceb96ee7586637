"""From the probabilities of levels and bands to numbers: a median and an 80% interval."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from symbio.abduction.problem import Problem
from symbio.abduction.wording import Cell
from symbio.discretization import Levels

_SHARES = (0.1, 0.5, 0.9)
_STANDARD_ERRORS = NormalDist().inv_cdf(_SHARES[-1])
_FORESEEN = 1e-4
"""A band to which the forecast gives less than this has no shape in it."""


class Range(NamedTuple):
    low: float
    middle: float
    high: float

    def times(self, factor: float) -> Range:
        return Range(self.low * factor, self.middle * factor, self.high * factor)


def fold_ranges(problem: Problem, bands: Mapping[Cell, Sequence[float]]) -> dict[Cell, Range]:
    """The rules say how likely each band is, and the forecast where in a band the fold change lies."""
    assert problem.changes is not None
    found = _shaped_by_forecast(problem, bands) if problem.forecast else {}
    for each in problem.observed_changes:
        error = problem.errors[each.species][each.step] if each.species in problem.errors else 0
        factor = math.exp(_STANDARD_ERRORS * error)
        found[each.species, each.step] = Range(each.value / factor, each.value, each.value * factor)
    for (species, step), chances in bands.items():
        if not step and any(chances):
            found[species, step] = Range(1.0, 1.0, 1.0)
        elif (species, step) not in found and any(chances):
            found[species, step] = _spread_evenly(chances, problem.own_bands.get(species, problem.changes.levels))
    return found


def value_range(problem: Problem, key: Cell, chances: Sequence[float], fold: Range | None) -> Range | None:
    """Return the concentration, or on the relative scale the fold change. Levels alone give none."""
    value, baseline = problem.values.get(key), problem.baselines.get(key[0])
    if value is not None:
        below, above = (fold.low / fold.middle, fold.high / fold.middle) if fold else (1, 1)
        return Range(value * below, value, value * above)
    if fold and baseline is not None:  # bands are finer than levels
        return fold.times(baseline)
    if problem.levels and problem.discretization and any(chances):
        return _spread_evenly(chances, problem.levels)
    return None


def _shaped_by_forecast(problem: Problem, bands: Mapping[Cell, Sequence[float]]) -> dict[Cell, Range]:
    assert problem.forecast is not None
    before = problem.forecast_bands
    cells = [(species, step) for species in problem.pathway.species_index for step in problem.steps]
    nothing = [0.0] * before.shape[2]
    after = np.reshape([bands.get(cell, nothing) for cell in cells], before.shape)
    usable, unchanged, ends = after.any(2), before.shape[2] // 2, []
    for share in _SHARES:
        left = share * after.sum(2, keepdims=True) - after.cumsum(2) + after
        reached = (left / np.maximum(after, 1e-300)).clip(0, 1)  # how much of each band lies below the quantile
        band = (reached < 1).argmax(2)[..., None]
        usable &= np.take_along_axis(before, band, 2)[..., 0] > _FORESEEN
        change = problem.forecast.quantile((reached * before).sum(2))
        if share == 0.5:  # within the band of no change, the estimate leans to the side that is the likelier
            lean = np.sign(reached[..., unchanged].round(9) - 0.5)
            change = np.where(band[..., 0] == unchanged, lean * np.abs(change), change)
        ends.append(np.exp(change))
    ends = [np.minimum(ends[0], ends[1]), ends[1], np.maximum(ends[1], ends[2])]
    ranges = zip(cells, usable.ravel().tolist(), *(end.ravel().tolist() for end in ends), strict=True)
    return {cell: Range(low, middle, high) for cell, shaped, low, middle, high in ranges if shaped}


def _spread_evenly(chances: Sequence[float], levels: Levels) -> Range:
    """Spread each level's probability evenly on either side of its centre. An open end mirrors the closed one."""
    forward, back = (math.log, math.exp) if levels.log else (float, float)

    def quantile(share: float) -> float:
        remaining, level = sum(chances) * share, 0
        while remaining > chances[level]:
            remaining -= chances[level]
            level += 1
        centre, offset = forward(levels.centres[level]), 2 * remaining / chances[level] - 1
        lower, upper = levels.bounds(level)
        edge = (upper or lower) if offset > 0 else (lower or upper)
        return max(0.0, back(centre + offset * abs(forward(edge) - centre))) if edge else back(centre)

    return Range(*map(quantile, _SHARES))
