"""Which species each measured name is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from symbio.measurements import Matching
from symbio.presentation.blocks import Block, Finding, Table, Text
from symbio.presentation.names import Names


def matching(result: Matching, _: Names) -> Iterator[Block]:
    read, series = result.measurements, defaultdict(list)
    for one in read.series:
        series[one.name].append(one)

    def extent(species: str) -> tuple[object, ...]:
        if not (parts := series[species]):
            return None, None, None
        first, last = min(one.times[0] for one in parts), max(one.times[-1] for one in parts)
        low, high = min(one.values.min() for one in parts), max(one.values.max() for one in parts)
        return (
            sum(len(one.values) for one in parts),
            f"{first:g} to {last:g} {read.time_unit or ''}",
            f"{low:.3g} to {high:.3g} {parts[0].unit or ''}",
        )

    matched = len(result.species_of)
    yield Finding(f"Matched {matched} of {matched + len(result.unmatched)} names.")
    if len(read.experiments) > 1:
        yield Text("", ["Conditions: " + ", ".join(condition or "(unnamed)" for condition in read.experiments)])
    rows = [(one.name, one.species, one.how, *extent(one.species)) for one in result.matches]
    yield Table("", ("name", "species", "by", "values", "times", "range"), rows, most=None)
    missed = [(one.name, one.reason, one.suggestions) for one in result.unmatched]
    yield Table("", ("not matched", "why", "suggestions"), missed, most=None)
