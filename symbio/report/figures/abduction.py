"""Abduced levels on the map and over time."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from symbio.abduction import Abduction, Marginal, Problem, derivations
from symbio.presentation.estimates import SILENT, call, moment
from symbio.presentation.explanation import heading, in_words
from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.colours import BLUE, INK, WHITE, Scale, level_scale
from symbio.report.figures.discretization import level_charts, quantity, value_axis, value_text
from symbio.report.plans import SURENESS, Bar, Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.wording.phrases import amount, fold, percent, with_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbio.abduction.explanation import Explanation

Courses = Mapping[str, Sequence[Marginal]]
_EVEN = 1.25
"""Where no level has this many times an even share of the probability, a colour would claim too much."""


def abduction(result: Abduction, names: Names) -> Iterator[Plan]:
    problem, courses = result.problem, defaultdict(list)
    for marginal in result.marginals:
        courses[marginal.species].append(marginal)
    yield _map(result, courses, names)
    yield from _over_time(problem, courses, names)
    if problem.discretization:
        yield from (replace(chart, on_page=False) for chart in level_charts(problem.discretization, names))


def explanation(result: Explanation, names: Names) -> Iterator[Plan]:
    if result.derivations:
        problem, marginals = result.derivations[0].problem, [each.marginal for each in result.derivations]
        steps = [moment(problem, each.step) for each in marginals]
        chances = list(zip(*(each.probabilities for each in marginals), strict=True))
        yield Chart(
            "probabilities",
            f"The level of {names.species(marginals[0].species)}",
            "Where a bar falls short of 1, the rules may derive no level.",
            lambda: charts.bars(
                steps, _scale(problem), chances, f"Probability of each level of {names.species(marginals[0].species)}"
            ),
        )


def _scale(problem: Problem) -> Scale:
    return level_scale(problem.levels, problem.level_count)


def _only_fold(problem: Problem, marginal: Marginal) -> bool:
    """With no baseline to start from, a fold change fixes no concentration."""
    unanchored = problem.changes is not None and marginal.species not in problem.baselines
    return unanchored and problem.scale == "absolute" and marginal.status in ("uncertain", "likely")


def _mark(problem: Problem, marginal: Marginal) -> Mark:
    """The level and the probability are those that the tables give."""
    level, estimate, levels, chances = marginal.level, marginal.estimate, problem.levels, marginal.probabilities
    value = f"level {level}" if estimate is None or not levels else value_text(estimate, levels)
    if level is not None and marginal.measured:
        return Mark(level, "heavy", value)
    if marginal.status == "assumed":
        return Mark(value="assumed")
    if marginal.status == "baseline":
        return Mark(level, "none", value)
    if _only_fold(problem, marginal):
        return (
            Mark.inferred(None, fold(marginal.fold), call(marginal)[1]) if marginal.step and marginal.fold else Mark()
        )
    if level is None or marginal.status in SILENT or max(chances) < min(_EVEN / len(chances), 0.5):
        return Mark()
    return Mark.inferred(level, value, call(marginal)[1])


def _interest(problem: Problem, course: Sequence[Marginal]) -> float:
    """Return how surely and how far a species moves or, with levels alone, how much the data say of it: 0 to 1."""
    said = [each for each in course if each.status not in (*SILENT, "baseline", "assumed")]
    if problem.changes is None:
        return max((max(each.probabilities) for each in said), default=0)
    moves = (abs((e.p_up or 0) - (e.p_down or 0)) * math.tanh(abs(math.log(e.fold or 1))) for e in said)
    return max(moves, default=0)


def _map(result: Abduction, courses: Courses, names: Names) -> Map:
    problem, scale = result.problem, _scale(result.problem)
    aside = {(each.species, each.step) for each in result.unexplained}

    def frame(step: int) -> Frame:
        def mark(key: str) -> Mark:
            found = _mark(problem, courses[key][step])
            return found.signed("!") if (key, step) in aside else found

        return Frame(str(step), moment(problem, step), mark)

    def details(drawn: Sequence[str], _: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        marginals = [marginal for key in drawn for marginal in courses[key]]
        derived, found = derivations(result, marginals), {}
        for each in marginals:
            cell = each.species, each.step
            bars = list(map(Bar, scale.meanings, each.probabilities, scale.colours))[::-1]
            lines = (
                [heading(derived[cell], names) + ".", *in_words(derived[cell], names)]
                if cell in derived
                else ["No rule derives a level."]
            )
            found[each.species, str(each.step)] = Detail(_summary(problem, each), bars, lines)
        return found

    value = "level" if None in problem.times and not problem.changes else "concentration"
    caption = (
        f"Each box gives a metabolite's {'fold change from its baseline' if problem.scale == 'relative' else value}. "
    )
    what = "direction (up, down or unchanged)" if problem.changes else "level"
    caption += f'Where it was not measured, "sure" is the probability that the {what} is right.'
    if any(_only_fold(problem, each) for each in result.marginals):
        caption += " One with no baseline shows its fold change alone."
    steps = range(len(problem.times))
    informative = [sum(_mark(problem, row[step]).outline in SURENESS for row in courses.values()) for step in steps]
    return Map(
        caption,
        names,
        list(map(frame, steps)),
        scale,
        {"heavy": "measured", **SURENESS, "none": "not inferred"},
        details,
        start=max(steps, key=lambda step: (informative[step] > max(informative) / 2, step)),
        focus={key: _interest(problem, course) for key, course in courses.items()},
        signs={"!": "the rules do not explain this measurement"},
    )


def _summary(problem: Problem, marginal: Marginal) -> str:
    parts = ["Measured" if marginal.measured else "Not measured"]
    if _only_fold(problem, marginal):
        parts.append("With no baseline, its concentration is not known")
    elif marginal.estimate is not None:
        parts[0] += (": " if marginal.measured else ". Estimate: ") + value_text(marginal.estimate, problem.levels)
    if problem.scale == "absolute" and marginal.fold and marginal.step:
        parts.append(f"Change from its baseline: {fold(marginal.fold)}")
    if marginal.p_up is not None and marginal.p_down is not None and not marginal.measured:
        parts.append(f"Above its baseline: {percent(marginal.p_up)}; below: {percent(marginal.p_down)}")
    return ". ".join(parts) + "."


def _over_time(problem: Problem, courses: Courses, names: Names) -> Iterator[Chart]:
    interest = {key: _interest(problem, row) for key, row in courses.items()}
    measured = set(problem.measured)

    def best(keys: Sequence[str], most: int) -> list[str]:
        kept = set(sorted(keys, key=lambda key: (key not in measured, -interest[key]))[:most])
        return [key for key in keys if key in kept]

    rows = best(list(courses), charts.MOST_CELLS)

    def heat_map() -> Figure:
        marks = [[_mark(problem, each) for each in courses[key]] for key in rows]
        outlines = np.array([[mark.outline for mark in row] for row in marks])
        times = [str(step) if time is None else amount(time, None) for step, time in enumerate(problem.times)]
        return charts.heat_map(
            [[-1 if mark.level is None else mark.level for mark in row] for row in marks],
            _scale(problem),
            ("", [names.species(key) for key in rows]),
            ("Step" if None in problem.times else with_unit("Time", problem.time_unit), times),
            {("o", "measured"): outlines == "heavy", ("_", SURENESS["hollow"]): outlines == "hollow"},
            "not inferred",
        )

    cut = first_of(len(rows), len(courses), "species of which most is known")
    yield Chart("levels", "Levels over time", f"The colours are the map's.{cut}", heat_map)
    hidden = [key for key, row in courses.items() if interest[key] and not all(each.measured for each in row[1:])]
    shown = best(hidden, charts.MOST_PANELS)
    if shown and problem.levels and None not in problem.times:
        caption = "The line is the estimate. The shading is each level's probability, and shows how sure that is."
        caption += first_of(len(shown), len(hidden), "species of which most is known")
        chosen = {names.species(key): courses[key] for key in shown}
        yield Chart("courses", "Abduced time courses", caption, lambda: _courses(problem, chosen))


def _courses(problem: Problem, courses: Courses) -> Figure:
    from matplotlib.colors import LinearSegmentedColormap, to_hex

    assert problem.levels
    shade, marks = LinearSegmentedColormap.from_list("", [WHITE, BLUE]), (0.1, 0.25, 0.5, 1)
    key = Scale("", tuple(f"{p:.0%}" for p in marks), tuple(to_hex(shade(float(p))) for p in marks))
    legend = [*charts.swatches(key), charts.key("estimate", line="-"), charts.key("measured", "o")]
    x = with_unit("Time", problem.time_unit) + ", steps evenly spaced"
    figure, panels = charts.panels(list(courses), x, quantity(problem.levels), legend, "Probability of a level")
    steps = np.arange(len(problem.times))
    ticks = steps[:: math.ceil(len(steps) / 4)]
    estimates = [each.estimate for row in courses.values() for each in row if each.estimate is not None]
    for axes, row in zip(panels, courses.values(), strict=True):
        bounds = value_axis(axes, problem.levels, estimates)
        chances = np.transpose([each.probabilities for each in row])
        axes.pcolormesh(np.arange(len(steps) + 1) - 0.5, bounds, chances, cmap=shade, vmin=0, vmax=1)
        line = np.array([each.estimate for each in row], float)
        axes.plot(steps, line, "o-", color=INK, linewidth=1.2, ms=3.5, markevery=[e.step for e in row if e.measured])
        if problem.scale == "absolute" and problem.levels.log:
            charts.logarithmic(axes, max(np.nanmin(line) / 3, bounds[0]), min(np.nanmax(line) * 3, bounds[-1]))
        axes.set_xticks(ticks, [amount(problem.times[step] or 0, None) for step in ticks])
    return figure
