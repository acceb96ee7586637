"""Measured time courses, whatever table they came from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Series:
    """One metabolite in one experiment. Times ascend, replicates repeat a time, and gaps are left out."""

    name: str
    times: NDArray[np.float64]
    values: NDArray[np.float64]
    unit: str | None = None
    """None when the table names none."""
    experiment: str = ""
    """The condition. Files that name none belong to one experiment."""
    sd: NDArray[np.float64] | None = None
    """Each value's standard deviation or standard error as the table gives it; NaN where it gives none."""
    source: str = ""
    """The file that it came from."""
    header: str = ""
    """The name as written, before a unit or a word such as "mean" was taken off."""
    formula: str = ""
    """Set for a PEtab observable that is no single species."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """At most one series for each name and experiment."""

    series: tuple[Series, ...]
    time_unit: str | None = None
    notes: tuple[str, ...] = ()
    """What the reader converted, assumed or left out."""

    @property
    def experiments(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(series.experiment for series in self.series))
