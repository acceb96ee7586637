"""Measurements, whatever table they came from, and the roles that its columns and rows were given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from operator import add
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from symbio.results import Result

Kind = Literal["amounts", "folds", "z-scores", "hits"]
Role = Literal[
    "name", "id", "sample", "condition", "stimulus", "time", "time unit", "replicate", "unit", "statistic", "type",
    "isotope", "ion", "direction", "value", "inverse", "spread", "sem", "count", "ignored", "unclear",
]  # fmt: skip
PER_VALUE = ("times", "values", "sd", "counts", "below", "above", "conditions")
"""The fields of a series that have an entry for each value."""
_BELOW_DETECTION = (',"below_detection":false', ',"below_detection":true')


@dataclass
class Line:
    """A column of a table, a row of its header, or a sample that has rows of its own, and how it is read."""

    table: str
    place: Literal["column", "row", "sample"]
    number: int
    """Of the column, from 1, or of the row in the file. 0 for a sample."""
    label: str
    role: Role
    name: str = ""
    condition: str = ""
    time: str = ""
    unit: str = ""
    why: str = ""
    """Why it is ignored or unclear, where that is worth saying."""

    def leave_out(self, why: str = "") -> None:
        self.role, self.why = "ignored", why

    def doubt(self, why: str) -> None:
        self.role, self.why = "unclear", why


@dataclass(frozen=True, eq=False)
class Series:
    """One metabolite in one experiment. Times ascend, replicates repeat a time, and gaps are left out.

    Where there are no times, it is one metabolite in all conditions: `conditions` ascends, and `times` are 0.
    """

    name: str
    times: NDArray[np.float64]
    values: NDArray[np.float64]
    unit: str | None = None
    """None when the table names none."""
    experiment: str = ""
    """The condition of a time course. Files that name none belong to one experiment."""
    sd: NDArray[np.float64] | None = None
    """Each value's standard deviation or standard error as the table gives it; NaN where it gives none."""
    source: str = ""
    """The file that it came from."""
    header: str = ""
    """The name as written, before a unit or a word such as "mean" was taken off."""
    formula: str = ""
    """Set for a PEtab observable that is no single species."""
    ids: tuple[str, ...] = ()
    """The database ids that the table gives beside the name."""
    conditions: NDArray[np.intp] | None = None
    """Where there are no times, each value's index into `Measurements.conditions`."""
    below: NDArray[np.bool_] | None = None
    """Which values are below detection, and so are 0 or half of the stated limit."""
    counts: NDArray[np.float64] | None = None
    """The number of replicates behind each mean and `sd`; NaN where the table gives none."""
    above: NDArray[np.bool_] | None = None
    """Which fold changes were infinite, their reference being below detection. They are the table's strongest rise."""

    @property
    def places(self) -> NDArray[Any]:
        """What replicates share: each value's time or, where there are none, its condition."""
        return self.times if self.conditions is None else self.conditions

    def take(self, index: NDArray[Any] | slice) -> Series:
        """Return some of the values, each with all that is known of it."""
        arrays = {name: array[index] for name in PER_VALUE if (array := getattr(self, name)) is not None}
        return replace(self, **arrays)


@dataclass(frozen=True, eq=False)
class Measurements(Result):
    """At most one series for each name and experiment.

    `to_frame()` has a row for each value, with its `name`, `condition`, `time` and `value`. Where some value is below
    detection, `below_detection` says which.
    """

    series: tuple[Series, ...]
    time_unit: str | None = None
    notes: tuple[str, ...] = ()
    """What the reader converted, assumed or left out."""
    kind: Kind = "amounts"
    """Amounts and folds are linear. A hit is +1 for up, -1 for down, and 0 when the list gives no direction."""
    conditions: tuple[str, ...] = ()
    """The conditions of a table with no times. Empty for time courses."""
    reference: str | None = None
    """The condition that the others are compared with."""
    stimuli: Mapping[str, str] = field(default_factory=dict)
    """What was added in each condition, as the table names it."""
    steady: bool = False
    """Set by `as_courses`, where times 0 and 1 only stand for the reference and another condition."""
    roles: tuple[Line, ...] = ()

    @property
    def timed(self) -> bool:
        return not self.conditions

    @property
    def experiments(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(series.experiment for series in self.series))

    def rows(self) -> list[dict[str, Any]]:
        censored = any(series.below is not None for series in self.series)
        found = []
        for series in self.series:
            name, values = series.name, series.values.tolist()
            if series.conditions is None:
                places = [(series.experiment, time) for time in series.times.tolist()]
            else:
                places = [(self.conditions[index], None) for index in series.conditions.tolist()]
            rows = [
                {"name": name, "condition": condition, "time": time, "value": value}
                for (condition, time), value in zip(places, values, strict=True)
            ]
            for n, row in enumerate(rows if censored else ()):
                row["below_detection"] = series.below is not None and bool(series.below[n])
            found += rows
        return found

    def json_rows(self) -> Iterator[str]:
        """Yield `rows` as JSON, a series at a time. For millions of values this is several times quicker."""
        import orjson

        censored = any(series.below is not None for series in self.series)

        @cache
        def labels(experiment: str) -> Callable[[Any], str]:
            def label(place: Any) -> str:
                condition, time = (experiment, place) if self.timed else (self.conditions[place], None)
                return orjson.dumps({"condition": condition, "time": time}).decode()[1:-1] + ',"value":'

            return cache(label)

        places: NDArray[Any] = np.empty(0)
        experiment, middles = "", []
        for series in self.series:
            if series.experiment != experiment or not np.array_equal(series.places, places):
                experiment, places = series.experiment, series.places
                middles = list(map(labels(experiment), places.tolist()))
            numbers = orjson.dumps(np.ascontiguousarray(series.values), option=orjson.OPT_SERIALIZE_NUMPY)
            values = numbers.decode()[1:-1].split(",")
            if censored:
                below = [False] * len(values) if series.below is None else series.below.tolist()
                values = list(map(add, values, map(_BELOW_DETECTION.__getitem__, below)))
            start = f'{{"name":{orjson.dumps(series.name).decode()},'
            pieces = [f"}},{start}"] * (3 * len(values))
            pieces[0], pieces[1::3], pieces[2::3] = start, middles, values
            yield "".join(pieces) + "}"

    def to_dict(self) -> dict[str, Any]:
        roles = [vars(line) for line in self.roles]
        facts = {"kind": self.kind, "time_unit": self.time_unit, "reference": self.reference}
        return {**facts, "roles": roles, "values": self.rows()}
