"""Measurements as log fold changes on a grid of times, fine enough to integrate rate laws on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MOST_TIMES = 24
"""A condition sampled more often is averaged over this many windows."""
TYPICAL_PULSE = np.log(5)
_EARLY = np.array([0, 0.1, 0.3, 0.6])
"""Points before the first measurement, as shares of its time. Fast species settle there."""
_LONGEST_STRIDE = 1.8
_STABLE_STRIDE = 2.4
"""The second-order formula is unstable where a step is more than this many times the one before."""
_MOST_REPLICATES = 4
"""More do not make a point more precise, as the rate laws are approximate."""
_ERROR_PER_CHANGE, _ERROR_PER_STRIDE = 0.015, 0.2
_USUAL_MOVE = np.log(2)


class Samples(NamedTuple):
    times: Floats
    changes: Floats
    """Natural logs of fold changes."""


class Condition(NamedTuple):
    name: str
    stimulus: str | None
    samples: Mapping[str, Samples]
    """By species, after time 0."""


@dataclass(frozen=True, eq=False)
class Courses:
    """All conditions, one after another. Each begins with a point at time 0, just after its stimulus.

    Arrays are [point] or [point, species].
    """

    species: tuple[str, ...]
    conditions: tuple[str, ...]
    times: Floats
    changes: Floats
    """As measured. Between measurements they are interpolated, and for an unmeasured species they are 0."""
    counts: Floats
    """How many measurements lie behind each change."""
    pulsed: Flags
    """Each condition's stimulus, at all of its points."""
    noise: Floats
    """[species]: the standard deviation of one measurement's log."""
    steady: bool
    """Each condition is one new steady state, and its time means nothing."""
    typical_time: float
    """The geometric mean of the times of sampling."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.species)}

    @cached_property
    def measured(self) -> Flags:
        return self.counts > 0

    @cached_property
    def seen(self) -> NDArray[np.intp]:
        """The numbers of the species that are measured at all."""
        return np.flatnonzero(self.measured.any(0))

    @cached_property
    def first(self) -> Flags:
        return self.times == 0

    @cached_property
    def condition(self) -> NDArray[np.intp]:
        """The number of each point's condition."""
        return np.cumsum(self.first) - 1

    @cached_property
    def spans(self) -> list[slice]:
        """The points of each condition."""
        return [slice(*ends) for ends in pairwise([*np.flatnonzero(self.first), len(self.times)])]

    @cached_property
    def followed(self) -> Flags:
        """Whether a species is measured at any time of a point's condition."""
        return np.array([self.measured[span].any(0) for span in self.spans])[self.condition]

    @cached_property
    def at_rest(self) -> Flags:
        """Whether the baseline is a steady state. A time course with no stimulus may be a batch."""
        return np.logical_or(self.pulsed.any(1), self.steady)

    @cached_property
    def variances(self) -> Floats:
        """Of each measured change: its noise, and more where it is large or too fast for the grid to follow."""
        strides = np.vstack([np.gradient(self.changes[span], axis=0) for span in self.spans]) * (not self.steady)
        noise = self.noise**2 / self.counts.clip(1, _MOST_REPLICATES)
        return noise + (_ERROR_PER_CHANGE * self.changes) ** 2 + (_ERROR_PER_STRIDE * strides**2) ** 2

    @property
    def p_moved(self) -> float:
        """The probability that anything moved, from even odds. If so, either one course did or half of them."""
        if self.pulsed.any():
            return 1.0
        still = self.variances + self.noise**2  # the baseline is a measurement too
        moving = still + _USUAL_MOVE**2
        ratios = np.sqrt(still / moving) * np.exp((self.changes**2 * (1 / still - 1 / moving) / 2).clip(max=50))
        of_courses = np.array(
            [
                ratios[span, row][self.measured[span, row]].mean()
                for span in self.spans
                for row in np.flatnonzero(self.followed[span.start])
            ]
        )
        half = np.exp(np.log((1 + of_courses) / 2).sum().clip(max=50))
        return float(1 - 1 / (1 + (of_courses.mean() + half) / 2))

    @cached_property
    def formula(self) -> tuple[Floats, Floats, Floats]:
        """Return a, b and h of the backward differentiation formula, x + a x' + b x'' = h dx/dt.

        x' and x'' are the values one and two points earlier. All three are [point, 1], and 0 at time 0.
        """
        step = np.where(self.first, 0, np.diff(self.times, prepend=0))
        before = np.roll(step, 1)
        ratio = np.divide(step, before, out=np.zeros_like(step), where=step < _STABLE_STRIDE * before)
        last, earlier, weight = -((1 + ratio) ** 2) * ~self.first, ratio**2, step * (1 + ratio)
        a, b, h = (np.array([last, earlier, weight]) / (1 + 2 * ratio))[:, :, None]
        return a, b, h


def on_grid(species: Sequence[str], conditions: Sequence[Condition], noise: Floats, steady: bool) -> Courses:
    """Lay the conditions' samples on grids. Those of other species than these are left out."""
    grids = [_one_grid(species, condition, steady) for condition in conditions]
    times, changes, counts = (np.concatenate(parts) for parts in zip(*grids, strict=True))
    condition = np.cumsum(times == 0) - 1
    pulsed = np.array([[key == each.stimulus for key in species] for each in conditions])[condition]
    names = tuple(each.name for each in conditions)
    typical = float(np.exp(np.log(times[counts.any(1)]).mean()))
    return Courses(tuple(species), names, times, changes, counts, pulsed, noise, steady, typical)


def appended(courses: Courses, more: Courses) -> Courses:
    """Return the conditions of both."""
    names = ("times", "changes", "counts", "pulsed")
    arrays: dict[str, Any] = {name: np.concatenate([getattr(courses, name), getattr(more, name)]) for name in names}
    return replace(courses, conditions=courses.conditions + more.conditions, **arrays)


def _one_grid(species: Sequence[str], condition: Condition, steady: bool) -> tuple[Floats, Floats, Floats]:
    sampled = np.unique(np.concatenate([samples.times for samples in condition.samples.values()]))
    stands_for = _windows(sampled)
    times = np.array([0.0, *sampled]) if steady else _refined(np.unique(stands_for))
    changes, counts = np.zeros((2, len(times), len(species)))
    for column, key in enumerate(species):
        pulsed = key == condition.stimulus
        if key not in condition.samples:
            changes[:, column] = TYPICAL_PULSE * pulsed
            continue
        samples = condition.samples[key]
        points = times.searchsorted(stands_for[sampled.searchsorted(samples.times)])
        counts[:, column] = np.bincount(points, minlength=len(times))
        known = np.unique(points)
        means = np.bincount(points, samples.changes)[known] / counts[known, column]
        start = means[0] * pulsed
        changes[:, column] = np.log(np.interp(times, [0, *times[known]], np.exp([start, *means])))
    return times, changes, counts


def _windows(times: Floats) -> Floats:
    """Return the time that stands for each. Windows are halfway between evenly and geometrically spaced."""
    if len(times) <= MOST_TIMES:
        return times
    place = np.log(times / times[0]) / np.log(times[-1] / times[0]) + times / times[-1]
    window = np.unique((place * (MOST_TIMES - 0.5) / 2).astype(int), return_inverse=True)[1]
    return (np.bincount(window, times) / np.bincount(window))[window]


def _refined(times: Floats) -> Floats:
    """Add points before the first time, and within long gaps."""
    points = [*(_EARLY * times[0]), times[0]]
    for start, end in pairwise(times):
        parts = min(int(np.ceil(np.log(end / start) / np.log(_LONGEST_STRIDE))), 4)
        points += [*np.geomspace(start, end, parts + 1)[1:-1], end]
    return np.array(points)
