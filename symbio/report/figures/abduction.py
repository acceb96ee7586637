"""Abduced levels on the map and over time."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from symbio.abduction import Abduction, Marginal, Problem, derivations
from symbio.presentation.estimates import SILENT, call
from symbio.presentation.explanation import heading, in_words
from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.charts import RULE, Pen
from symbio.report.colours import BLUE, INK, Scale, level_scale, paler
from symbio.report.figures.discretization import level_charts, quantity, value_text
from symbio.report.plans import SURENESS, Bar, Chart, Detail, Focus, Frame, Map, Mark, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Plot, Scene
from symbio.wording.phrases import fold, interval, percent, with_unit

if TYPE_CHECKING:
    from symbio.abduction.explanation import Explanation
    from symbio.linear_response import HeldOut

Courses = Mapping[str, Sequence[Marginal]]
_MOST_CONDITIONS = 12


def abduction(result: Abduction, names: Names) -> Iterator[Plan]:
    problem, courses = result.problem, defaultdict(list)
    for marginal in result.marginals:
        courses[marginal.species].append(marginal)
    interest = {key: _interest(problem, course) for key, course in courses.items()}
    yield _map(result, interest, names)
    yield from _over_time(problem, courses, interest, names)
    if held_out := result.held_out:
        yield _held_out(held_out)
    if problem.discretization:
        yield from (replace(chart, on_page=False) for chart in level_charts(problem.discretization, names))


def explanation(result: Explanation, names: Names) -> Iterator[Plan]:
    if result.derivations:
        problem, marginals = result.derivations[0].problem, [each.marginal for each in result.derivations]
        steps = [problem.step_label(each.step) for each in marginals]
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
    return unanchored and problem.scale == "absolute" and marginal.status in ("uncertain", "likely", "forecast")


def _mark(problem: Problem, marginal: Marginal) -> Mark:
    """The level and the probability are those that the tables give."""
    level, estimate, levels = marginal.level, marginal.estimate, problem.levels
    value = f"level {level}" if estimate is None or not levels else value_text(estimate, levels)
    if level is not None and marginal.measured:
        undetected = (marginal.species, marginal.step) in problem.undetected
        return Mark(level, "heavy", "below detection" if undetected else value)
    if marginal.status == "assumed":
        return Mark(value="assumed")
    if marginal.status == "baseline":
        return Mark(level, "none", value)
    if level is None or marginal.status in SILENT:
        return Mark()
    side, chance = call(marginal)
    if _only_fold(problem, marginal):
        return Mark.inferred(None, fold(marginal.fold), chance, side) if marginal.step and marginal.fold else Mark()
    return Mark.inferred(level, value, chance, "" if marginal.p_up is None else side)


def _interest(problem: Problem, course: Sequence[Marginal]) -> float:
    """Return how surely and how far a species moves or, with levels alone, how much the data say of it: 0 to 1."""
    said = [each for each in course if each.status not in (*SILENT, "baseline", "assumed")]
    if problem.changes is None:
        return max((max(each.probabilities) for each in said), default=0)
    moves = (abs((e.p_up or 0) - (e.p_down or 0)) * math.tanh(abs(math.log(e.fold or 1))) for e in said)
    return max(moves, default=0)


def _frames(answer: Abduction, names: Names, prefix: str, several: bool) -> dict[str, tuple[Frame, Abduction, int]]:
    problem, course = answer.problem, cache(answer.course)
    aside = {(each.species, each.step) for each in answer.unexplained}

    def mark(step: int, key: str) -> Mark:
        found = _mark(problem, course(key)[step])
        return found.signed("!") if (key, step) in aside else found

    frames = {}
    for step in range(bool(prefix) and problem.scale == "relative", len(problem.own_steps)):
        title = (f"{problem.experiment}, " if several and problem.timed else "") + problem.step_label(step)
        frames[f"{prefix}{step}"] = Frame(f"{prefix}{step}", title, partial(mark, step)), answer, step
    return frames


def _map(result: Abduction, interest: Focus, names: Names) -> Map:
    problem, scale, others = result.problem, _scale(result.problem), result.others[: _MOST_CONDITIONS - 1]
    frames = _frames(result, names, "", bool(others))
    for other in others:
        frames |= _frames(other, names, f"{other.problem.experiment}:", True)

    def details(drawn: Sequence[str], _: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        found, keys = {}, {(answer, step): key for key, (_, answer, step) in frames.items()}
        for answer in (result, *others):
            marginals = [each for key in drawn for each in answer.course(key) if (answer, each.step) in keys]
            derived = derivations(answer, marginals) if answer is result else {}
            for each in marginals:
                bars = list(map(Bar, scale.meanings, each.probabilities, scale.colours))[::-1]
                reasons = derived.get((each.species, each.step))
                lines = [heading(reasons, names) + ".", *in_words(reasons, names)] if reasons else []
                found[each.species, keys[answer, each.step]] = Detail(_summary(answer.problem, each), bars, lines)
        return found

    value = "level" if None in problem.times and not problem.changes else "concentration"
    value = "fold change from its baseline" if problem.scale == "relative" else value
    what = "direction (up, down or same)" if problem.changes else "level"
    caption = f'Each box gives a metabolite\'s {value}. Where it was not measured, "sure" is the probability that the '
    caption += f"{what} is right." + first_of(len(others) + 1, len(result.others) + 1, "conditions first")
    if any(_only_fold(problem, each) for each in result.marginals):
        caption += " One with no baseline shows its fold change alone."
    inferred = Counter(each.step for each in result.marginals if _mark(problem, each).outline in SURENESS)
    return Map(
        caption,
        names,
        [frame for frame, _, _ in frames.values()],
        scale,
        {"heavy": "measured", **SURENESS, "none": "not inferred"},
        details,
        slider="Time" if problem.timed else "Condition",
        start=max((step for step in inferred if inferred[step] > max(inferred.values()) / 2), default=0),
        focus=interest,
        signs={"!": "the rules do not explain this measurement"},
    )


def _summary(problem: Problem, marginal: Marginal) -> str:
    if marginal.status == "assumed":
        return f"Not inferred, but assumed to {problem.assumed[marginal.species]}."
    said = ["Measured." if marginal.measured else "Not measured."]
    if _only_fold(problem, marginal):
        said.append("With no baseline, its concentration is not known.")
    elif marginal.estimate is not None:
        unit = None if problem.scale == "relative" else (problem.levels and problem.levels.unit) or ""
        ends = marginal.interval
        spread = f"; 80% interval: {interval(*ends, unit)}" if ends and ends[0] < ends[1] else ""
        said.append(
            f"{'Value' if marginal.measured else 'Estimate'}: {value_text(marginal.estimate, problem.levels)}{spread}."
        )
    if problem.scale == "absolute" and marginal.fold and marginal.step:
        said.append(f"Change from its baseline: {fold(marginal.fold)}.")
    if marginal.p_up is not None and marginal.p_down is not None and not marginal.measured:
        said.append(f"The probability of a rise is {percent(marginal.p_up)}, and of a fall {percent(marginal.p_down)}.")
    return " ".join(said)


def _over_time(problem: Problem, courses: Courses, interest: Focus, names: Names) -> Iterator[Chart]:
    ranked = sorted(courses, key=lambda key: -interest[key])
    hidden = [
        key for key in ranked if interest[key] and any(each.interval and not each.measured for each in courses[key][1:])
    ]
    if hidden and len(problem.times) > 2 and None not in problem.times:
        chosen = {names.species(key): courses[key] for key in hidden[: charts.MOST_PANELS]}
        caption = "Four times in five, the truth should lie in the band."
        caption += first_of(len(chosen), len(hidden), "unmeasured that move most")
        yield Chart("courses", "Inferred time courses", caption, lambda: _bands(problem, chosen))
    elif last := [each for key in hidden if (each := courses[key][-1]).fold_interval][: charts.MOST_BARS]:
        labels, spans = [names.species(e.species) for e in last], [(e.fold, *(e.fold_interval or ())) for e in last]
        caption = "Four times in five, the truth should lie on the line."
        caption += first_of(len(last), len(hidden), "unmeasured that move most")
        yield Chart(
            "courses", "Inferred changes", caption, lambda: charts.ranges(labels, spans, "Fold change from baseline")
        )

    kept = set(ranked[: charts.MOST_CELLS])
    rows = [key for key in courses if key in kept]

    def heat_map() -> Scene:
        marks = [[_mark(problem, each) for each in courses[key]] for key in rows]
        outlines = np.array([[mark.outline for mark in row] for row in marks])
        return charts.heat_map(
            [[-1 if mark.level is None else mark.level for mark in row] for row in marks],
            _scale(problem),
            ("", list(map(names.species, rows))),
            ("", [problem.step_label(step) for step in range(len(problem.times))]),
            {("o", "measured"): outlines == "heavy", ("_", SURENESS["hollow"]): outlines == "hollow"},
            "not inferred",
        )

    cut = first_of(len(rows), len(courses), "metabolites of most interest")
    yield Chart("levels", "Levels at each step", f"The colours are the map's.{cut}", heat_map)


def _bands(problem: Problem, courses: Courses) -> Scene:
    estimate, band, measured = Pen(BLUE, width=1.7), paler(BLUE, 0.25), Pen(INK, "o", size=4)
    folds = all(each.fold for row in courses.values() for each in row)
    times, plots = np.array(problem.times, float), []
    for name, row in courses.items():
        sizes = ((each.fold, each.fold_interval) if folds else (each.estimate, each.interval) for each in row)
        line, low, high = np.array([(size, *(ends or (size, size))) for size, ends in sizes], float).T
        x = axes.of_times(times)
        y = axes.of_folds([*low, *high, 0.7, 1.4]) if folds else axes.spanning([low, high])
        seen = [each.step for each in row if each.measured]
        marks = charts.band(times, low, high, band), *(RULE(x[:2], 1) if folds else ()), *estimate(times, line)
        plots.append(Plot(x, y, [*marks, *measured(times[seen], line[seen])], name))
    what = "Fold change from baseline" if folds or not problem.levels else quantity(problem.levels)
    legend: charts.Legend = [("estimate", estimate), ("80% interval", band), ("measured", measured)]
    return charts.panels(plots, with_unit("Time", problem.time_unit), what, legend)


def _held_out(found: HeldOut) -> Chart:
    taken = np.isfinite(found.measured)
    measured, *spans = (np.exp(logs[taken]) for logs in (found.measured, found.predicted, found.low, found.high))
    return Chart(
        "held_out",
        "How well your own measurements are recovered",
        "Each measured metabolite was hidden in turn, and predicted from the others. A right prediction is on the "
        "diagonal; the grey lines are the 80% intervals.",
        lambda: charts.agreement(measured, np.transpose(spans), "Measured fold change", "Predicted while hidden"),
    )
