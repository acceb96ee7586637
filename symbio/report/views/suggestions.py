"""What each possible measurement is expected to tell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.report import charts
from symbio.report.blocks import Block, Chart, Table, Text, first_of
from symbio.report.maps.labels import labels
from symbio.report.views.discretization import time_title

if TYPE_CHECKING:
    from symbio.pathway import Pathway
    from symbio.suggest import Suggestions


def suggestions(result: Suggestions, _: Pathway | None) -> Iterator[Block]:
    problem, names = result.problem, labels(result.problem.pathway.species)
    unit = problem.time_unit
    useful = result.useful
    if not useful:
        yield Text("", ["No measurement is expected to tell anything of the other levels."])
        return
    gains = {names[each.species]: each.gain for each, _ in useful[: charts.MOST_BARS]}
    caption = "What measuring one metabolite at every step is expected to tell of the other unmeasured levels."
    caption += first_of(len(gains), len(useful), "metabolites best")
    yield Chart("gains", "Expected gain", caption, lambda: charts.plain_bars(gains, "Expected information gain (bits)"))
    rows = [
        (each.rank, each.species, each.gain, time_title(step, each.time, unit), each.step_gains[step], each.informs)
        for each, step in useful
    ]
    yield Table("Ranking", ("rank", "species", "gain (bits)", "best at", "gain then", "tells most of"), rows)
