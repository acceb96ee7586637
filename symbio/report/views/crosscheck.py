"""Abduced values beside the hidden measurements and beside a simulation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from symbio.report import charts
from symbio.report.blocks import Block, Chart, Table, first_of
from symbio.report.colours import BLUE, INK, ORANGE
from symbio.report.maps.labels import labels
from symbio.report.views.discretization import quantity

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbio.abduction import Problem
    from symbio.crosscheck.abduction import CrossCheck
    from symbio.crosscheck.recovery import Comparison, Score
    from symbio.pathway import Pathway

_HEADER = ("guess", "right direction", "right up, same or down", "right level", "typical error")


def cross_check(result: CrossCheck, _: Pathway | None) -> Iterator[Block]:
    if result.comparisons:
        yield _scores("Recovery of the hidden measurements", result.overall)
        caption = "Each metabolite was hidden and abduced from the others."
        yield _chart("recovery", "Abduced against measured", caption, result.problem, result.comparisons, "measured")
    if (simulated := result.simulated) and simulated.comparisons:
        caption = f"The metabolites that were never measured. Simulated: {simulated.experiment}."
        yield _scores("Agreement with simulation", simulated.overall)
        yield _chart(
            "simulation", "Abduced against simulated", caption, result.problem, simulated.comparisons, "simulated"
        )
        yield Table.of("Disagreements", [each.row("simulated") for each in simulated.disagreements], folded=True)
    yield Table.of("Every hidden value", result.rows(), folded=True)


def _scores(title: str, scores: Mapping[str, Score]) -> Table:
    rows = [[method.replace("_", " "), *each.figures()] for method, each in scores.items()]
    first = scores["abduced"]
    caption = f"Over {first.values} values; the direction is judged on the {first.moved} that moved."
    return Table(title, _HEADER, rows, caption)


def _chart(name: str, title: str, caption: str, problem: Problem, found: Sequence[Comparison], truth: str) -> Chart:
    courses, names = defaultdict(list), labels(problem.pathway.species)
    for each in found:
        courses[each.species].append(each)
    shown = list(courses)[: charts.MOST_PANELS]
    levels = problem.levels if all(each.truth.value and each.time is not None for each in found) else None
    styles = {truth: ("o", "-", INK), "abduced": ("s", "-", BLUE), "nearest measured": ("^", ":", ORANGE)}

    def draw() -> Figure:
        axis_titles = (charts.with_unit("Time", problem.time_unit), quantity(levels)) if levels else ("Step", "Level")
        legend = [charts.key(label, *style) for label, style in styles.items()]
        figure, panels = charts.panels([names[key] for key in shown], *axis_titles, legend)
        for axes, course in zip(panels, map(courses.__getitem__, shown), strict=True):
            readings = [(each.truth, each.guesses["abduced"], each.guesses["nearest_measured"]) for each in course]
            lines = np.array([[one.value if levels else one.level for one in row] for row in readings], float).T
            at = np.array([each.time if levels else each.step for each in course])
            for line, size, (marker, dashes, colour) in zip(lines, (4.5, 3, 2.5), styles.values(), strict=True):
                axes.plot(at, line, marker + dashes, color=colour, linewidth=1, markersize=size * (1 if levels else 2))
            if not levels:
                axes.set(yticks=range(problem.level_count), ylim=(-0.5, problem.level_count - 0.5), xticks=at)
                continue
            charts.time_axis(axes, [each.time or 0 for each in found])
            if levels.log:
                charts.logarithmic(axes, np.nanmin(lines) / 1.15, np.nanmax(lines) * 1.15)
        return figure

    return Chart(name, title, caption + first_of(len(shown), len(courses), "species first"), draw)
