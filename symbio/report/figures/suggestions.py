"""What each possible measurement is expected to tell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.plans import Chart, Plan, first_of

if TYPE_CHECKING:
    from symbio.suggest import Suggestions


def suggestions(result: Suggestions, names: Names) -> Iterator[Plan]:
    useful = result.useful
    if not useful:
        return
    gains = {names.species(each.species): each.gain for each, _ in useful[: charts.MOST_BARS]}
    caption = "What measuring one metabolite at every step is expected to tell of the other unmeasured levels."
    caption += first_of(len(gains), len(useful), "metabolites best")
    yield Chart("gains", "Expected gain", caption, lambda: charts.plain_bars(gains, "Expected information gain (bits)"))
