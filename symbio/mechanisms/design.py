"""The experiment that would best tell two hypotheses apart: simulate a few pulses under one, and fit both to each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symbio.mechanisms.courses import TYPICAL_PULSE, Condition, Courses, Floats, Samples, appended, on_grid
from symbio.mechanisms.fitting import Fit, improve
from symbio.mechanisms.rate_laws import Key, RateLaws

_MOST_STIMULI, _MOST_MEASURED = 4, 4
_SAMPLES = np.geomspace(1 / 8, 8, 8)
"""As multiples of the typical time of the data so far."""
_SLACK = 1e-6
_SETTLED = 0.03
"""A move of a log fold change this small ends a simulation."""


class Trial(NamedTuple):
    stimulus: str
    measure: tuple[str, ...]
    times: tuple[float, ...]
    gain: float
    """How much further the cost without the claim would rise than the cost with it."""


def best_trial(without: Fit, with_claim: Fit, stimuli: Sequence[str]) -> Trial | None:
    """Return the most telling of some five-fold pulses, should the claim be true and of a typical strength.

    To fit again can only narrow the gap between two simulations, so a pulse with too small a gap is not fitted.
    """
    typical = {key: value for key, value in with_claim.named_constants.items() if key in without.named_constants}
    pulses = [_pulse(without, with_claim, typical, stimulus) for stimulus in stimuli[:_MOST_STIMULI]]
    best = None
    for trial, data in sorted(pulses, key=lambda pulse: -pulse[0].gain):
        if best is None or trial.gain > best.gain:
            both = appended(without.courses, replace(data, changes=data.changes * data.measured.any(0)))
            gain = _rise(without, both, data.changes) - _rise(with_claim, both, data.changes)
            if np.isfinite(gain) and (best is None or gain > best.gain):
                best = trial._replace(gain=gain)
    return best


def _pulse(without: Fit, with_claim: Fit, typical: Mapping[Key, float], stimulus: str) -> tuple[Trial, Courses]:
    """Return a trial whose gain is the gap between the two simulations, and the data that it would give."""
    known = without.courses
    times = np.ones(1) if known.steady else known.typical_time * _SAMPLES
    pulse = Condition("", stimulus, {stimulus: Samples(times, np.full(len(times), TYPICAL_PULSE))})
    grid = on_grid(known.species, [pulse], known.noise, known.steady)
    expected = _simulated(with_claim.laws, typical, grid)
    gaps = np.abs(expected - _simulated(without.laws, without.named_constants, grid)) / known.noise

    telling = np.argsort(-gaps.max(0), kind="stable")[:_MOST_MEASURED]
    telling = telling[gaps.max(0)[telling] >= gaps.max() / 4]
    counts = grid.counts.copy()
    counts[:, telling] = grid.measured.any(1, keepdims=True)
    measure = tuple(known.species[row] for row in telling)
    trial = Trial(stimulus, measure, () if known.steady else tuple(times.tolist()), float((counts * gaps**2).sum()))
    return trial, replace(grid, changes=expected, counts=counts)


def _rise(fit: Fit, both: Courses, expected: Floats) -> float:
    """Return how far a fit's cost rises with a further condition, whose courses start as they are expected."""
    laws = RateLaws(fit.laws.hypothesis, replace(fit.laws.setting, courses=both))
    start = Fit(laws, laws.start(fit.named_constants), np.vstack([fit.changes, expected]), fit.discounts)
    return improve(start, 8).cost - fit.cost


def _simulated(laws: RateLaws, constants: Mapping[Key, float], grid: Courses) -> Floats:
    """With nothing measured and no slack in the step equations, to settle the courses is Newton's method."""
    laws = RateLaws(laws.hypothesis, replace(laws.setting, courses=replace(grid, counts=0 * grid.counts)))
    vector, changes = laws.start(constants), grid.changes
    for _ in range(15):
        fit = Fit(laws, vector, changes, np.full(len(grid.species), _SLACK))
        if fit.cost == np.inf:
            break
        changes = fit.best_changes
        if np.abs(changes - fit.changes).max() < _SETTLED:
            break
    return changes
