"""The measured values of a knowledge base, as one tidy table under the pathway's own ids and one unit of time."""

from __future__ import annotations

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from symbio.chemistry.units import finite
from symbio.errors import InputError
from symbio.files.writing import as_text
from symbio.measurements import Measurements, Series
from symbio.measurements.merging import join_replicates

BASELINE = "baseline"


class Point(NamedTuple):
    round: int
    experiment: str
    species: str
    time: float | None
    """None for a value that was given as the baseline."""
    value: float
    unit: str
    sd: float | None
    source: str

    @property
    def reading(self) -> tuple[object, ...]:
        """What was measured, whenever and from wherever it was added."""
        return self.experiment, self.species, self.time, self.value, self.unit

    def timed(self, factor: float) -> Point:
        """Return the point with its time in another unit."""
        return self if self.time is None or factor == 1 else self._replace(time=float(f"{self.time * factor:.12g}"))


def points_of(measurements: Measurements, baseline: bool) -> Iterator[Point]:
    """Yield the values of matched measurements. Those of a baseline have no time."""
    for series in measurements.series:
        errors = [math.nan] * len(series.times) if series.sd is None else series.sd.tolist()
        for time, value, sd in zip(series.times.tolist(), series.values.tolist(), errors, strict=True):
            when = None if baseline else time
            source = Path(series.source).name
            yield Point(0, series.experiment, series.name, when, value, series.unit or "", _known(sd), source)


def _known(number: float) -> float | None:
    return None if math.isnan(number) else number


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
            np.array([point.sd for point in own], float) if any(point.sd is not None for point in own) else None,
            own[0].source,
        )
        for (species, experiment, unit), own in parts.items()
    ]
    return Measurements(tuple(join_replicates(series)), time_unit) if series else None


def write_points(points: Sequence[Point]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(Point._fields)
    for point in points:
        cells = {**point._asdict(), "time": BASELINE if point.time is None else point.time}
        writer.writerow(f"'{cell}" if str(cell).startswith("'") else as_text(cell) for cell in cells.values())
    return stream.getvalue()


def read_points(text: str, file: str) -> tuple[Point, ...]:
    """Read the table strictly. Its meaning must never depend on the guesses that the readers of users' files make."""
    reader = csv.reader(io.StringIO(text))
    try:
        rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
        if tuple(next(rows, ())) != Point._fields:
            raise ValueError(f"the header must be {','.join(Point._fields)}")
        points = list(map(_point, rows))
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{file}, row {reader.line_num or 1}: {error}. This file takes commas and decimal points only; "
            "`symbio kb add --data` reads other tables."
        ) from None
    return tuple(points)


def _point(row: list[str]) -> Point:
    if not 5 <= len(row) <= len(Point._fields):
        raise ValueError(f"there are {len(row)} cells where the header has {len(Point._fields)}")
    cells = dict.fromkeys(Point._fields, "") | dict(zip(Point._fields, row, strict=False))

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
    )
