"""The experiment that would best tell two hypotheses apart: simulate a few pulses under one, and fit both to each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symbio.mechanisms.courses import TYPICAL_PULSE, Condition, Courses, Floats, Samples, appended, on_grid
from symbio.mechanisms.fitting import Fit, improve
from symbio.mechanisms.rate_laws import RateLaws

_MOST_STIMULI, _MOST_MEASURED = 4, 4
_SAMPLES = np.geomspace(1 / 8, 8, 8)
"""As multiples of the typical time of the data so far."""


class Trial(NamedTuple):
    stimulus: str
    measure: tuple[str, ...]
    times: tuple[float, ...]
    gain: float
    """How much further the cost without the claim would rise than the cost with it."""


def best_trial(without: Fit, with_claim: Fit, stimuli: Sequence[str]) -> Trial | None:
    """Return the most telling of some five-fold pulses, should the claim be true and of a typical strength."""
    shared = set(without.laws.keys)
    constants = {key: value for key, value in with_claim.solution().constants.items() if key in shared}
    trials = [
        _trial(without, with_claim, with_claim.laws.start(constants), stimulus) for stimulus in stimuli[:_MOST_STIMULI]
    ]
    return max((each for each in trials if np.isfinite(each.gain)), key=lambda each: each.gain, default=None)


def _trial(without: Fit, with_claim: Fit, typical: Floats, stimulus: str) -> Trial:
    known = without.courses
    times = np.ones(1) if known.steady else known.typical_time * _SAMPLES
    pulse = Condition("", stimulus, {stimulus: Samples(times, np.full(len(times), TYPICAL_PULSE))})
    grid = on_grid(known.species, [pulse], known.noise, known.steady)
    otherwise, expected = _simulated(without.laws, without.constants, grid), _simulated(with_claim.laws, typical, grid)

    differences = np.abs(expected - otherwise).max(0) / known.noise
    telling = np.argsort(-differences, kind="stable")[:_MOST_MEASURED]
    telling = telling[differences[telling] >= differences.max() / 4]
    counts = grid.counts.copy()
    counts[:, telling] = grid.measured.any(1, keepdims=True)
    both = appended(known, replace(grid, changes=expected * counts.any(0), counts=counts))

    def rise(fit: Fit) -> float:
        laws = RateLaws(fit.laws.hypothesis, replace(fit.laws.setting, courses=both))
        return improve(Fit(laws, fit.constants, np.vstack([fit.changes, expected]), fit.discounts), 8).cost - fit.cost

    measure = tuple(known.species[row] for row in telling)
    return Trial(stimulus, measure, () if known.steady else tuple(times.tolist()), rise(without) - rise(with_claim))


def _simulated(laws: RateLaws, constants: Floats, grid: Courses) -> Floats:
    """With nothing measured, settling the courses solves the step equations by Newton's method."""
    laws = RateLaws(laws.hypothesis, replace(laws.setting, courses=replace(grid, counts=0 * grid.counts)))
    course = Fit(laws, constants, grid.changes, np.ones(len(grid.species)))
    for _ in range(15 if course.cost < np.inf else 0):
        course = course.settled()
    return course.changes
