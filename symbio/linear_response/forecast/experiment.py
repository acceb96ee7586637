"""What was measured in one condition, as the predictors read it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from symbio.errors import InputError
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway


@dataclass(frozen=True, eq=False)
class Experiment:
    """One condition. Each array has a value for each time, with NaN for a gap."""

    times: ArrayLike
    """In any unit. The first is the baseline."""
    changes: Mapping[str, ArrayLike]
    """The natural log of the fold change, for each species or each name in `sums`."""
    stimulus: str | None = None
    errors: Mapping[str, ArrayLike] = field(default_factory=dict)
    """The standard errors of the changes, where replicates give them."""
    sums: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For a measurement of the whole cell or of a pool: the species behind it, each with its share."""
    starts: Mapping[str, float] = field(default_factory=dict)
    """Concentrations at the baseline, in one unit, where they are known."""
    timed: bool = True
    """False when the one later "time" is another condition."""


@dataclass(frozen=True, eq=False)
class Readings:
    """An experiment in arrays. A reading is one measured species, whole-cell compound or pool."""

    names: tuple[str, ...]
    clock: Floats
    changes: Floats
    """[reading, time after the baseline]"""
    errors: Floats
    """As `changes`, with 0 where unknown."""
    shares: Floats
    """[reading, species]: each row sums to 1."""
    stimulus: int | None
    starts: Floats
    """[species], with NaN where unknown."""
    timed: bool

    @classmethod
    def of(cls, pathway: Pathway, experiment: Experiment) -> Readings:
        def row(species: str) -> int:
            return pathway.species_index[pathway.get_species(species).id]

        clock = np.asarray(experiment.times, float)
        if clock.ndim != 1 or not len(clock) or not np.isfinite(clock).all() or (np.diff(clock) <= 0).any():
            raise InputError(
                "`times=` must be finite numbers in rising order, the baseline first. Average any replicates."
            )
        courses = {name: _course(name, values, len(clock))[1:] for name, values in experiment.changes.items()}
        given = sorted(name for name, course in courses.items() if np.isfinite(course).any())
        names = tuple(name if name in experiment.sums else pathway.get_species(name).id for name in given)
        changes, errors = np.zeros((2, len(names), len(clock) - 1))
        shares = np.zeros((len(names), len(pathway.species)))
        for reading, name in enumerate(given):
            changes[reading] = courses[name]
            if name in experiment.errors:
                errors[reading] = np.nan_to_num(_course(name, experiment.errors[name], len(clock))[1:])
            for species, share in experiment.sums.get(name, {name: 1}).items():
                shares[reading, row(species)] = share
        starts = np.array([experiment.starts.get(species) or np.nan for species in pathway.species_index])
        stimulus = None if experiment.stimulus is None else row(experiment.stimulus)
        shares /= shares.sum(1, keepdims=True)
        return cls(names, clock, changes, errors, shares, stimulus, starts, experiment.timed)

    @property
    def elapsed(self) -> Floats:
        return self.clock[1:] - self.clock[0]

    @cached_property
    def main(self) -> Indices:
        """For each reading, the species with the largest share."""
        return self.shares.argmax(1)

    @cached_property
    def seen(self) -> Mask:
        """For each species, whether it is part of a reading."""
        return self.shares.sum(0) > 0

    def by_species(self) -> Floats:
        """Return [species, time]. A species that was measured only in a sum is given the change of the sum."""
        changes = np.full((self.shares.shape[1], len(self.elapsed)), np.nan)
        for reading in np.argsort(self.shares.max(1), kind="stable"):
            parts, own = self.shares[reading] > 0, self.changes[reading]
            changes[parts] = np.where(np.isnan(own), changes[parts], own)
        return changes

    def without(self, hidden: Collection[int]) -> Readings:
        kept = np.setdiff1d(np.arange(len(self.names)), list(hidden))
        names = tuple(self.names[reading] for reading in kept)
        return replace(
            self, names=names, changes=self.changes[kept], errors=self.errors[kept], shares=self.shares[kept]
        )


def _course(name: str, values: ArrayLike, times: int) -> Floats:
    course = np.asarray(values, float)
    if course.shape != (times,):
        raise InputError(f'"{name}" has {course.size} values for {times} times. Mark a gap with NaN.')
    if np.isinf(course).any():
        raise InputError(f'"{name}" has an infinite log fold change. Give a limit of detection for a zero.')
    return course
