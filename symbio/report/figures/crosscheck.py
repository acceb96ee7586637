"""Abduced values beside the hidden measurements and beside a simulation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.colours import BLUE, INK, ORANGE
from symbio.report.figures.discretization import quantity
from symbio.report.plans import Chart, Plan, first_of
from symbio.wording.phrases import with_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    styles = {truth: ("o", "-", INK), "abduced": ("s", "-", BLUE), "nearest measured": ("^", ":", ORANGE)}

    def draw() -> Figure:
        axis_titles = (with_unit("Time", problem.time_unit), quantity(levels)) if levels else ("Step", "Level")
        legend = [charts.key(label, *style) for label, style in styles.items()]
        figure, panels = charts.panels([names.species(key) for key in shown], *axis_titles, legend)
        for axes, course in zip(panels, map(courses.__getitem__, shown), strict=True):
            readings = [(each.truth, each.guesses["abduced"], each.guesses["nearest_measured"]) for each in course]
            lines = np.array([[one.value if levels else one.level for one in row] for row in readings], float).T
            at = np.array([each.time if levels else each.step for each in course])
            for line, size, (marker, dashes, colour) in zip(lines, (4.5, 3, 2.5), styles.values(), strict=True):
                axes.plot(at, line, marker + dashes, color=colour, linewidth=1, markersize=size * (1 if levels else 2))
            if not levels:
                axes.set(yticks=range(problem.level_count), ylim=(-0.5, problem.level_count - 0.5), xticks=at)
                continue
            # An interval is of the log change, so it is set about the abduced value.
            spans = [np.subtract(one.interval, one.change or 0) if one.interval else (0, 0) for _, one, _ in readings]
            low, high = lines[1] * np.exp(np.array(spans)).T
            axes.fill_between(at, low, high, color=BLUE, alpha=0.18, linewidth=0)
            charts.time_axis(axes, [each.time or 0 for each in found])
            if levels.log:
                charts.logarithmic(axes, np.nanmin([*lines, low]) / 1.15, np.nanmax([*lines, high]) * 1.15)
        return figure

    return Chart(name, title, caption + first_of(len(shown), len(courses), "species first"), draw)
