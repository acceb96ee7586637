"""Abduced values beside the hidden measurements and beside a simulation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.charts import Pen
from symbio.report.colours import BLUE, INK, ORANGE, paler
from symbio.report.figures.discretization import quantity
from symbio.report.plans import Chart, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Plot
from symbio.wording.phrases import with_unit

if TYPE_CHECKING:
    from symbio.abduction import Problem
    from symbio.crosscheck.abduction import CrossCheck
    from symbio.crosscheck.recovery import Comparison


def cross_check(result: CrossCheck, names: Names) -> Iterator[Plan]:
    if result.comparisons:
        caption = "Each metabolite was hidden and abduced from the others. The band is the 80% interval."
        yield _chart(
            "recovery", "Abduced against measured", caption, result.problem, names, result.comparisons, "measured"
        )
    if (simulated := result.simulated) and simulated.comparisons:
        caption = f"The metabolites that were never measured. Simulated: {simulated.experiment}."
        yield _chart(
            "simulation",
            "Abduced against simulated",
            caption,
            result.problem,
            names,
            simulated.comparisons,
            "simulated",
        )


def _chart(
    name: str, title: str, caption: str, problem: Problem, names: Names, found: Sequence[Comparison], truth: str
) -> Chart:
    courses = defaultdict(list)
    for each in found:
        courses[each.species].append(each)
    shown = list(courses)[: charts.MOST_PANELS]
    levels = problem.levels if all(each.truth.value and each.time is not None for each in found) else None
    pens = {
        truth: Pen(INK, "o", 1.3, size=5.5),
        "abduced": Pen(BLUE, "s", 1.3, size=3.5),
        "nearest measured": Pen(ORANGE, "^", 1, dashed=True, size=3),
    }
    if not levels:  # levels often coincide, so each marker must show from under the next
        pens = {meaning: pen._replace(size=1.8 * pen.size) for meaning, pen in pens.items()}

    def plot(key: str) -> Plot:
        course = courses[key]
        readings = [(each.truth, each.guesses["abduced"], each.guesses["nearest_measured"]) for each in course]
        lines = np.array([[one.value if levels else one.level for one in row] for row in readings], float).T
        at = np.array([each.time if levels else each.step for each in course])
        marks = [mark for pen, line in zip(pens.values(), lines, strict=True) for mark in pen(at, line)]
        if not levels:
            x = axes.linear(min(at) - 0.5, max(at) + 0.5, most=8, whole=True)
            return Plot(x, axes.linear(-0.5, problem.level_count - 0.5, most=8, whole=True), marks, names.species(key))
        # An interval is of the log change, so it is set about the abduced value.
        spans = [np.subtract(one.interval, one.change or 0) if one.interval else (0, 0) for _, one, _ in readings]
        low, high = lines[1] * np.exp(np.array(spans)).T
        values = np.array([*lines, low, high])
        y = axes.logarithmic(values) if levels.log else axes.spanning(values)
        x = axes.of_times([each.time or 0 for each in found])
        return Plot(x, y, [charts.band(at, low, high, paler(BLUE, 0.18)), *marks], names.species(key))

    titles = (with_unit("Time", problem.time_unit), quantity(levels)) if levels else ("Step", "Level")
    caption += first_of(len(shown), len(courses), "species first")
    return Chart(name, title, caption, lambda: charts.panels(list(map(plot, shown)), *titles, list(pens.items())))
