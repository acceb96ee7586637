"""How a table was read, and which species each measured name is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from symbio.measurements import Matching, Measurements, Series
from symbio.measurements.model import Line
from symbio.presentation.blocks import Block, Finding, Table
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, joined, listed, shortened

_KINDS = {"amounts": "amounts", "folds": "fold changes", "z-scores": "z-scores", "hits": "hits"}
_SHOWN = 6
_Group = tuple[str, float]
"""A condition and a time or, where there are no times, a condition and its index."""


def matching(result: Matching, _: Names) -> Iterator[Block]:
    read, series_of = result.read or result.measurements, defaultdict(list)
    for series in read.series:
        series_of[series.name].append(series)
    groups = _groups(read)
    matched = len(result.species_of) + len(result.pools)
    yield Finding(f"{_design(read, groups)} Matched {matched} of {matched + len(result.unmatched)} names.")
    yield Table(
        "How the table is read",
        ("table", "where", "label", "role", "condition", "time", "unit"),
        list(_roles(read.roles)),
        "To change a role, a condition or a time, write a sample sheet with --write-samples.",
    )
    found = [(one.name, one.species, one.how) for one in result.matches]
    found += [(one.name, " + ".join(member[0] for member in one.members), "pool") for one in result.pools]
    shown = groups[:_SHOWN]
    more = f" Shown are the first {_SHOWN} of {len(groups)}; --json has every value." if len(groups) > _SHOWN else ""
    yield Table(
        "Names and their values",
        ("name", "species", "by", "values", "unit", *(_heading(read, group) for group in shown)),
        [(*row, *_values(series_of[row[0]], shown)) for row in found],
        f"Each number is the mean of a condition's or a time's replicates.{more}",
        most=None,
    )
    missed = [(one.name, one.reason, one.suggestions) for one in result.unmatched]
    yield Table("", ("not matched", "why", "suggestions"), missed, most=None)


def _groups(read: Measurements) -> list[_Group]:
    if not read.timed:
        return [(condition, index) for index, condition in enumerate(read.conditions)]
    times: dict[str, dict[bytes, Any]] = defaultdict(dict)
    for series in read.series:
        times[series.experiment][series.times.tobytes()] = series.times
    return [
        (experiment, time)
        for experiment, parts in times.items()
        for time in sorted({time for part in parts.values() for time in part.tolist()})
    ]


def _design(read: Measurements, groups: Sequence[_Group]) -> str:
    conditions = [condition or "(unnamed)" for condition in dict.fromkeys(condition for condition, _ in groups)]
    text = f"Read {_KINDS[read.kind]}"
    if read.timed:
        times = sorted({time for _, time in groups})
        text += f" at {counted(len(times), 'time')}, from {times[0]:g} to {times[-1]:g} {read.time_unit or ''}".rstrip()
    if len(conditions) > 1:
        text += f", in {counted(len(conditions), 'condition')}: {joined(conditions)}"
    if read.reference:
        return f"{text}. The reference is {read.reference}."
    needs_one = not read.timed and read.kind == "amounts" and len(conditions) > 1
    return f"{text}." + (" None is named like a reference." if needs_one else "")


def _roles(lines: Sequence[Line]) -> Iterator[tuple[str, ...]]:
    """Yield a row for each run of columns or samples that are read alike."""
    several = len({line.table for line in lines}) > 1
    for (table, place, *how), run in groupby(
        lines, lambda line: (line.table, line.place, line.role, line.condition, line.time, line.unit)
    ):
        first, *others = run
        numbers = f"{first.number}-{others[-1].number}" if others else str(first.number)
        where = f"{place}{'s' if others else ''} {numbers if first.number else ''}".strip()
        labels = listed((shortened(line.label) for line in (first, *others) if line.label), 3, quote="")
        yield table if several else "", where, labels, *how


def _heading(read: Measurements, group: _Group) -> str:
    condition, time = group
    if not read.timed:
        return shortened(condition, 20) or "value"
    return f"{shortened(condition, 12)} {time:.4g} {read.time_unit or ''}".strip()


def _values(parts: Sequence[Series], groups: Sequence[_Group]) -> Iterator[object]:
    yield sum(len(series.values) for series in parts)
    yield parts[0].unit if parts else None
    for condition, place in groups:
        found = [
            series.values[series.places == place]
            for series in parts
            if series.conditions is not None or series.experiment == condition
        ]
        yield float(found[0].mean()) if found and len(found[0]) else None
