"""The measured values of a knowledge base, as one tidy table under the pathway's own ids and one unit of time."""

from __future__ import annotations

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import finite
from symbio.errors import InputError
from symbio.files.writing import as_text
from symbio.measurements import Matching, Measurements, Series
from symbio.measurements.merging import join_replicates
from symbio.measurements.name_map import SUM

BASELINE = "baseline"
_LIMITS = ("below", "above")


class Point(NamedTuple):
    round: int
    experiment: str
    species: str
    """An id, or for a pool those of its compounds, joined by " + "."""
    time: float | None
    """None for a value that was given as the baseline."""
    value: float
    unit: str
    sd: float | None
    source: str
    n: float | None = None
    """The number of replicates behind a mean."""
    limit: str = ""
    """The word "below" for a value under the detection limit, and "above" for a fold change whose reference was."""
    sum_of: str = ""
    """Every species that the value covers, if it is of a pool or of the whole cell."""

    @property
    def members(self) -> list[str]:
        return self.sum_of.split(SUM) if self.sum_of else [self.species]

    @property
    def reading(self) -> tuple[object, ...]:
        """What was measured, whenever and from wherever it was added."""
        return self.experiment, self.species, self.time, self.value, self.unit

    def timed(self, factor: float) -> Point:
        """Return the point with its time in another unit."""
        return self if self.time is None or factor == 1 else self._replace(time=float(f"{self.time * factor:.12g}"))


_BASIC = Point._fields[: Point._fields.index("n")]


def points_of(matching: Matching, baseline: bool) -> Iterator[Point]:
    """Yield the values of matched measurements and pools. Those of a baseline have no time."""
    for series in matching.measurements.series:
        forms = matching.covers[series.name]
        yield from _points(series, series.name, SUM.join(forms) if len(forms) > 1 else "", baseline)
    for pool in matching.pools:
        name, forms = SUM.join(member[0] for member in pool.members), sum(pool.members, ())
        for series in pool.series:
            yield from _points(series, name, SUM.join(forms), baseline)


def _points(series: Series, name: str, sum_of: str, baseline: bool) -> Iterator[Point]:
    source = Path(series.source).name
    for index, (time, value) in enumerate(zip(series.times.tolist(), series.values.tolist(), strict=True)):
        sd, count = (_known(numbers, index) for numbers in (series.sd, series.counts))
        limit = next((side for side in _LIMITS if _known(getattr(series, side), index)), "")
        when = None if baseline else time
        yield Point(0, series.experiment, name, when, value, series.unit or "", sd, source, count, limit, sum_of)


def _known(numbers: NDArray[Any] | None, index: int) -> float | None:
    return None if numbers is None or math.isnan(numbers[index]) else float(numbers[index])


def measurements_of(points: Iterable[Point], time_unit: str | None) -> Measurements | None:
    parts = defaultdict(list)
    for point in points:
        parts[point.species, point.experiment, point.unit].append(point)
    series = [
        Series(
            species,
            np.array([point.time or 0.0 for point in own]),
            np.array([point.value for point in own]),
            unit or None,
            experiment,
            source=own[0].source,
            sd=_numbers([point.sd for point in own]),
            counts=_numbers([point.n for point in own]),
            below=_flags([point.limit == "below" for point in own]),
            above=_flags([point.limit == "above" for point in own]),
        )
        for (species, experiment, unit), own in parts.items()
    ]
    return Measurements(tuple(join_replicates(series)), time_unit) if series else None


def _numbers(given: list[float | None]) -> NDArray[np.float64] | None:
    return np.array(given, float) if any(each is not None for each in given) else None


def _flags(given: list[bool]) -> NDArray[np.bool_] | None:
    return np.array(given) if any(given) else None


def write_points(points: Sequence[Point]) -> str:
    """The columns that format 1 lacks are written only where some value needs them."""
    columns = Point._fields if any(any(point[len(_BASIC) :]) for point in points) else _BASIC
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    for point in points:
        cells = {**point._asdict(), "time": BASELINE if point.time is None else point.time}
        writer.writerow(f"'{cell}" if str(cell).startswith("'") else as_text(cell) for cell in map(cells.get, columns))
    return stream.getvalue()


def read_points(text: str, file: str) -> tuple[Point, ...]:
    """Read the table strictly. Its meaning must never depend on the guesses that the readers of users' files make."""
    reader = csv.reader(io.StringIO(text))
    try:
        rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
        header = tuple(next(rows, ()))
        if header not in (_BASIC, Point._fields):
            raise ValueError(f"the header must be {','.join(_BASIC)}, or {','.join(Point._fields)}")
        points = [_point(row, len(header)) for row in rows]
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{file}, row {reader.line_num or 1}: {error}. This file takes commas and decimal points only; "
            "`symbio kb add --data` reads other tables."
        ) from None
    return tuple(points)


def _point(row: list[str], width: int) -> Point:
    if not 5 <= len(row) <= width:
        raise ValueError(f"there are {len(row)} cells where the header has {width}")
    cells = dict.fromkeys(Point._fields, "") | dict(zip(Point._fields, row, strict=False))
    if cells["limit"] not in ("", *_LIMITS):
        raise ValueError(f'the limit "{cells["limit"][:60]}" is neither "below" nor "above"')

    def number(column: str) -> float:
        if (found := finite(cells[column])) is None:
            raise ValueError(f'the {column} "{cells[column][:60]}" is not a number')
        return found

    def text(column: str) -> str:
        return cells[column].removeprefix("'")

    return Point(
        int(number("round")) if cells["round"] else 0,
        text("experiment"),
        text("species"),
        None if cells["time"] == BASELINE else number("time"),
        number("value"),
        text("unit"),
        number("sd") if cells["sd"] else None,
        text("source"),
        number("n") if cells["n"] else None,
        cells["limit"],
        text("sum_of"),
    )
