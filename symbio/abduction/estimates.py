"""From the probabilities of levels and bands to numbers: a median and an 80% interval.

Probabilities are [species, step, level or band]. A range is [species, step, 3]: the interval's low end, the median and
the high end, or NaN where there is no estimate.
"""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.problem import Problem
from symbio.discretization import Levels

_SHARES = (0.1, 0.5, 0.9)
_STANDARD_ERRORS = np.array([NormalDist().inv_cdf(share) for share in _SHARES])
_FORESEEN = 1e-4
"""A band to which the forecast gives less than this has no shape in it."""


def fold_ranges(problem: Problem, bands: Floats) -> Floats:
    """The rules say how likely each band is, and the forecast where in a band the fold change lies."""
    assert problem.changes is not None
    rows = problem.pathway.species_index
    found = _shaped_by_forecast(problem, bands) if problem.forecast else np.full((*bands.shape[:2], 3), np.nan)
    shapeless = np.isnan(found[..., 1])
    found[shapeless] = _spread_evenly(bands[shapeless], problem.changes.levels)
    for species, own in problem.own_bands.items():
        steps = shapeless[rows[species]]
        found[rows[species], steps] = _spread_evenly(bands[rows[species], steps], own)
    for each in problem.observed_changes:
        error = problem.errors[each.species][each.step] if each.species in problem.errors else 0
        found[rows[each.species], each.step] = each.value * np.exp(_STANDARD_ERRORS * error)
    found[bands[:, 0].any(1), 0] = 1
    return found


def value_ranges(problem: Problem, chances: Floats, folds: Floats) -> Floats:
    """Return the concentrations, or on the relative scale the fold changes. Levels alone give none."""
    rows = problem.pathway.species_index
    baselines = np.array([problem.baselines.get(species, np.nan) for species in rows])
    found = folds * baselines[:, None, None]  # bands are finer than levels
    if problem.levels and problem.discretization:
        missing = np.isnan(found[..., 1])
        found[missing] = _spread_evenly(chances[missing], problem.levels)
    spreads = np.nan_to_num(folds / folds[..., 1:2], nan=1)
    for (species, step), value in problem.values.items():
        found[rows[species], step] = value * spreads[rows[species], step]
    return found


def _shaped_by_forecast(problem: Problem, after: Floats) -> Floats:
    assert problem.forecast is not None
    before = problem.forecast_bands
    usable, unchanged, ends = after.sum(2) > 0, before.shape[2] // 2, []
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
    low, middle, high = ends
    return np.where(usable[..., None], np.stack([np.minimum(low, middle), middle, np.maximum(middle, high)], 2), np.nan)


def _spread_evenly(chances: Floats, levels: Levels) -> Floats:
    """Spread each level's probability evenly on either side of its centre. An open end mirrors the closed one.

    `chances` is [cell, level], and the answer [cell, 3].
    """
    forward, back = (np.log, np.exp) if levels.log else (np.asarray, np.asarray)
    centres, edges = forward(levels.centres), forward(levels.edges or levels.centres)
    reach_down, reach_up = (np.abs(edges.take(np.arange(levels.count) - at, mode="clip") - centres) for at in (1, 0))
    up_to = chances.cumsum(1)
    wanted = up_to[:, -1:] * _SHARES
    level = (up_to[:, None] < wanted[..., None]).sum(2)
    own, through = (np.take_along_axis(each, level, 1) for each in (chances, up_to))
    offset = 1 - 2 * (through - wanted) / np.where(own > 0, own, np.nan)
    return np.maximum(0, back(centres[level] + offset * np.where(offset > 0, reach_up[level], reach_down[level])))
