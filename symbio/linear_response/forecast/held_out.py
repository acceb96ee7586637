"""How well the forecast recovers the user's own measurements, when each is hidden in turn."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from symbio.linear_response.structure import Floats, Mask
from symbio.results import Result
from symbio.wording.phrases import counted, percent

CLEAR_MOVE = math.log(1.2)
"""A direction is scored only where the measured change is larger than this."""


@dataclass(frozen=True, eq=False)
class HeldOut(Result):
    """Each measured species, but the stimulus and fixed ones, predicted with its whole course hidden.

    Arrays are [species, time after the baseline], and hold natural logs of fold changes, with NaN for a gap.
    `to_frame()` has `species`, `time`, and as fold changes `measured`, `predicted`, `low`, `high` and `guess`.
    """

    species: tuple[str, ...]
    times: Floats = field(repr=False)
    measured: Floats = field(repr=False)
    predicted: Floats = field(repr=False)
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    """The ends of the 80% interval."""
    log_density: Floats = field(repr=False)
    """Of the measured value. Higher is better."""
    guess: Floats = field(repr=False)
    """The simple guess: the median of the other species at that time."""
    notes: tuple[str, ...] = ()

    @property
    def error(self) -> float:
        """The mean absolute log error."""
        return self._error_of(self.predicted)

    @property
    def guess_error(self) -> float:
        return self._error_of(self.guess)

    @property
    def no_change_error(self) -> float:
        return self._error_of(np.zeros(self.measured.shape))

    @property
    def direction(self) -> float | None:
        """The share of the values that moved over 1.2-fold whose direction is right."""
        return self._direction_of(self.predicted)

    @property
    def guess_direction(self) -> float | None:
        return self._direction_of(self.guess)

    @property
    def covered(self) -> float:
        """The share of the values that lie in their interval."""
        return float(((self.low <= self.measured) & (self.measured <= self.high))[self._taken].mean())

    @property
    def log_score(self) -> float:
        return float(self.log_density[self._taken].mean())

    @property
    def sentence(self) -> str:
        """The figures in one line."""
        said = (
            f"With {counted(len(self.species), 'measured metabolite')} hidden in turn, the forecast was off by "
            f"{math.exp(self.error):.2f}-fold on average (the median of the others: "
            f"{math.exp(self.guess_error):.2f}-fold; no change: {math.exp(self.no_change_error):.2f}-fold)"
        )
        if self.direction is not None:
            said += f", had {percent(self.direction)} of directions right"
        return f"{said}, and held {percent(self.covered)} of the values in its 80% intervals."

    @cached_property
    def _taken(self) -> Mask:
        return np.isfinite(self.measured)

    def _error_of(self, guesses: Floats) -> float:
        return float(np.abs(self.measured - guesses)[self._taken].mean())

    def _direction_of(self, guesses: Floats) -> float | None:
        signs = np.sign(self.measured * guesses)[np.abs(self.measured) > CLEAR_MOVE]
        return float(signs.mean() + 1) / 2 if len(signs) else None

    def rows(self) -> list[dict[str, Any]]:
        columns = ("measured", "predicted", "low", "high", "guess")
        return [
            {"species": self.species[row], "time": float(self.times[time])}
            | {column: math.exp(getattr(self, column)[row, time]) for column in columns}
            for row, time in np.argwhere(self._taken).tolist()
        ]

    def to_dict(self) -> dict[str, Any]:
        figures = ("error", "guess_error", "no_change_error", "direction", "guess_direction", "covered", "log_score")
        return {"metabolites": len(self.species), **{name: getattr(self, name) for name in figures}}


def median_of_the_others(measured: Floats) -> Floats:
    """Return, for each value of [species, time], the median of the others at that time, or 0 if there are none."""
    guesses = np.zeros(measured.shape)
    for time, column in enumerate(measured.T):
        order = np.argsort(column)[: np.isfinite(column).sum()]
        if len(order) > 1:
            middles = np.array([(len(order) - 2) // 2, (len(order) - 1) // 2])
            guesses[order, time] = column[order][middles + (middles >= np.arange(len(order))[:, None])].mean(1)
    return guesses
