"""What discretizing returns, on either scale."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import conversion
from symbio.discretization.levels import Levels
from symbio.discretization.time_steps import TimeSteps
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.discretization.baseline import Baseline
    from symbio.measurements import Series
    from symbio.pathway import Pathway


class Observation(NamedTuple):
    experiment: str
    species: str
    step: int
    level: int
    value: float
    """The mean concentration, or fold change, of the step's points."""


class KmLevel(NamedTuple):
    reaction: str
    species: str
    level: int
    value: float
    """In the levels' unit."""


class LevelledSeries(NamedTuple):
    """The points of one series, replicates included, each with its step and level."""

    experiment: str
    species: str
    times: NDArray[np.float64]
    values: NDArray[np.float64]
    steps: NDArray[np.intp]
    levels: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Discretization(Result):
    levels: Levels
    time_steps: TimeSteps
    series: tuple[LevelledSeries, ...] = field(repr=False)
    time_unit: str | None = None
    method: str | None = None
    """How `scores` were computed. None on the relative scale, where nothing is fitted."""
    scores: Mapping[int, float] = field(default_factory=dict)
    """The estimated log marginal likelihood of each number of levels tried. Higher is better."""
    smooth: bool = False
    """Whether a point's level is its hidden state, and a step's level the rounded mean of those."""
    baseline: Baseline | None = field(default=None, repr=False)
    km: tuple[KmLevel, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def scale(self) -> str:
        return "absolute" if self.levels.baseline_level is None else "relative"

    @property
    def times(self) -> tuple[float, ...]:
        return self.time_steps.times

    @property
    def windows(self) -> tuple[tuple[float, float], ...]:
        return self.time_steps.windows

    @cached_property
    def observations(self) -> tuple[Observation, ...]:
        """One for each series and step in which it has a point."""
        found = []
        for series in self.series:
            steps, means = _mean_by_step(series, series.values)
            if self.smooth:
                levels = np.floor(_mean_by_step(series, series.levels.astype(float))[1] + 0.5).astype(int).tolist()
            else:
                levels = list(map(self.levels.level_of, means.tolist()))
            rows = zip(steps.tolist(), levels, means.tolist(), strict=True)
            found += [Observation(series.experiment, series.species, *row) for row in rows]
        return tuple(found)

    def with_km(self, pathway: Pathway, same_unit: bool = False) -> Discretization:
        """Put the pathway's Km values on these levels, or note why they cannot be compared."""
        constants = [(reaction.id, species, km) for reaction in pathway.reactions for species, km in reaction.km]
        if not constants or self.scale == "relative":
            return self
        factor = 1.0 if same_unit else conversion(pathway.unit, self.levels.unit)
        if factor is None:
            note = (
                f"The Km values ({pathway.unit or 'no unit given'}) cannot be compared with the data "
                f"({self.levels.unit or 'no unit given; `unit=` names it'}), so they have no levels."
            )
            return replace(self, notes=(*self.notes, note))
        placed = (
            KmLevel(reaction, species, self.levels.level_of(km * factor), km * factor)
            for reaction, species, km in constants
        )
        return replace(self, km=tuple(placed))

    def rows(self) -> list[dict[str, Any]]:
        meanings = [self.levels.describe(level) for level in range(self.levels.count)]
        return [
            {**observation._asdict(), "time": self.times[observation.step], "meaning": meanings[observation.level]}
            for observation in self.observations
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "scale": self.scale,
            "log": self.levels.log,
            "unit": self.levels.unit,
            "time_unit": self.time_unit,
            "levels": self.levels.rows(),
            "baseline_level": self.levels.baseline_level,
            "method": self.method,
            "smooth": self.smooth,
            "scores": [{"levels": count, "score": score} for count, score in self.scores.items()],
            "spacing": self.time_steps.spacing,
            "steps": [
                {"step": step, "time": time, "from": first, "to": last}
                for step, (time, (first, last)) in enumerate(zip(self.times, self.windows, strict=True))
            ],
            "observations": self.rows(),
            "baseline": [value._asdict() for value in self.baseline.values] if self.baseline else [],
            "km": [km._asdict() for km in self.km],
        }


def put_on_levels(series: Series, levels: Levels, steps: TimeSteps) -> LevelledSeries:
    found = np.searchsorted(levels.edges, series.values, side="right")
    return LevelledSeries(
        series.experiment, series.name, series.times, series.values, steps.step_of(series.times), found
    )


def _mean_by_step(series: LevelledSeries, values: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """Average replicates first, so that each time counts once."""
    times, means = mean_by(series.times, values)
    return mean_by(series.steps[np.searchsorted(series.times, times)], means)


def mean_by(keys: NDArray[Any], values: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """Return the distinct keys, which must ascend, and the mean of the values under each."""
    firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    return keys[firsts], np.add.reduceat(values, firsts) / np.diff(firsts, append=len(keys))
