"""What an abduction says of each metabolite, and how sure it is."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from symbio.abduction import Abduction, Marginal, Problem
from symbio.abduction.sentences import occasion
from symbio.presentation.blocks import Block, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import amount, counted, fold, interval, joined, percent

SILENT = ("unconstrained", "not derived")
"""The statuses of a level about which the data say nothing."""
_GIVEN = ("baseline", "assumed")
_LIKELY = 0.8
LEANING = 0.5
"""The probability from which a direction is named."""
_MOST_ROWS, _MOST_NAMES = 30, 24


def call(marginal: Marginal) -> tuple[str, float]:
    """Return "up", "down" or "same", or where changes are not known the level; and the probability of that."""
    if marginal.p_up is None or marginal.p_down is None:
        level = marginal.level or 0
        return f"level {level}", marginal.probabilities[level]
    same = sum(marginal.probabilities) - marginal.p_up - marginal.p_down
    sides = {"up": marginal.p_up, "down": marginal.p_down, "same": same}
    return max(sides.items(), key=lambda side: side[1])


def _is_inferred(marginal: Marginal) -> bool:
    return marginal.status not in (*SILENT, *_GIVEN, "measured")


def _likely(marginals: Iterable[Marginal]) -> list[Marginal]:
    return [each for each in marginals if _is_inferred(each) and each.level is not None and call(each)[1] >= _LIKELY]


def finding(result: Abduction, names: Names) -> str:
    if result.explains_nothing:
        return "These rules explain none of the observations."
    problem = result.problem
    if problem.changes is None:
        found = [
            f"{names.species(each.species)} {occasion(problem, [each.step])}" for each in _likely(result.marginals)
        ]
        if not found:
            return f"The measurements settle no other level with a probability of {percent(_LIKELY)} or more."
        return f"The measurements settle {counted(len(found), 'unmeasured level')}: {joined(found, 4)}."
    subject = "Not measured alone" if any(_likely(result.course(key)) for key in problem.pooled) else "Not measured"
    sentences = [
        f"{subject}, but probably {verb}: {joined(found, 5)}."
        for verb, found in zip(("rose", "fell"), _movers(result, names), strict=True)
        if found
    ]
    return " ".join(sentences) or "No unmeasured metabolite is likely to have moved."


def _movers(result: Abduction, names: Names) -> tuple[list[str], ...]:
    """Return the names of the unmeasured species that probably rose, and of those that fell, the furthest first."""
    measured = {species for species, _, step in result.problem.observed if step}
    moved = (each for each in result.marginals if (each.p_up or 0) >= _LIKELY or (each.p_down or 0) >= _LIKELY)
    sides: dict[str, str] = {}
    for each in sorted(_likely(moved), key=lambda each: -abs(math.log(each.fold or 1))):
        if each.species not in measured:
            sides.setdefault(each.species, call(each)[0])
    return tuple([names.species(key) for key, own in sides.items() if own == side] for side in ("up", "down"))


def trust(result: Abduction) -> str:
    word = '"Probably" means' if result.problem.changes else '"Settle" means'
    said = f"{word} a probability of {percent(_LIKELY)} or more"
    if held_out := result.held_out:
        if held_out.error >= min(held_out.guess_error, held_out.no_change_error):
            return f"{held_out.sentence} That is no better than a simple guess, so rely on little here. {said}."
        return f"{held_out.sentence} {said}."
    return f"{said}, if the pathway and the rules are right. `symbio crosscheck` tests that on your own measurements."


def _sized(marginal: Marginal, problem: Problem) -> tuple[str, str | None]:
    """Return the estimate and its interval: a concentration where the baseline is known, and else a fold change."""
    if problem.scale == "absolute" and marginal.species in problem.baselines and marginal.estimate is not None:
        return amount(marginal.estimate, None), marginal.interval and interval(*marginal.interval, unit="")
    if not (marginal.step and marginal.fold):
        return "?", None
    return fold(marginal.fold), marginal.fold_interval and interval(*marginal.fold_interval)


def _cell(marginal: Marginal, problem: Problem) -> str:
    level = marginal.level
    if level is None or marginal.status == "unconstrained":
        return marginal.status
    side, chance = call(marginal)
    sure = "accepted" if marginal.status == "accepted" else f"{percent(chance)} sure"
    if marginal.fold is None or marginal.p_up is None:
        certain = marginal.status in ("forced", "accepted", "baseline")
        return f"[{level}]" if marginal.measured else f"{level} ({marginal.status if certain else sure})"
    value = _sized(marginal, problem)[0]
    if marginal.measured:
        return "[below detection]" if (marginal.species, marginal.step) in problem.undetected else f"[{value}]"
    return f"{value} {side} ({sure})" if marginal.step and chance >= LEANING else value


def _clarity(marginal: Marginal) -> tuple[float, float]:
    """An unmeasured value is the clearer the surer it is to have moved, and among the very sure the larger it is."""
    if marginal.measured:
        return -1, 0
    return min(max(marginal.p_up or 0, marginal.p_down or 0), 0.95), abs(math.log(marginal.fold or 1))


def tables(result: Abduction, names: Names) -> Iterator[Block]:
    problem, marginals = result.problem, result.marginals
    steps, shown, silent = range(problem.scale == "relative", len(problem.own_steps)), [], []
    for first in range(0, len(marginals), len(problem.times)):
        course = marginals[first + steps.start : first + steps.stop]
        statuses = {each.status for each in course}
        if course[0].species in problem.assumed or statuses == {"measured"}:
            continue
        if statuses <= {*SILENT, "baseline"}:
            silent.append(course[0].species)
        else:
            shown.append(course)
    if problem.changes:
        shown.sort(key=lambda course: max(map(_clarity, course)), reverse=True)
    if result.others:
        yield _conditions(result, names)
    yield _estimates(problem, shown, steps, names)

    lines = [f"Unconstrained by the data: {joined(map(names.species, silent), _MOST_NAMES)}."] if silent else []
    for reason in dict.fromkeys(problem.assumed.values()):
        those = (names.species(key) for key, own in problem.assumed.items() if own == reason)
        lines.append(f"Assumed, not inferred ({reason}): {joined(those)}.")
    yield Text("", lines)


def _estimates(problem: Problem, courses: Sequence[Sequence[Marginal]], steps: range, names: Names) -> Table:
    def cells(course: Sequence[Marginal]) -> Iterator[str]:
        yield names.species(course[0].species)
        yield from (_cell(each, problem) for each in course)
        if problem.changes:
            clearest = max(course, key=_clarity)
            ends = _sized(clearest, problem)[1]
            yield f"{ends} at {problem.step_label(clearest.step)}" if ends and len(steps) > 1 else ends or ""

    header = ["metabolite", *map(problem.step_label, steps)]
    caption = "The likeliest level."
    if problem.changes:
        unit = (problem.levels and problem.levels.unit) or "concentration"
        value = "Fold change from the baseline" if problem.scale == "relative" else f"In {unit}, or as a fold change"
        caption = f"{value}, and where one direction is likelier than not, how sure that is. The clearest come first."
        header.append("80% interval")
    if any(each.measured for course in courses for each in course):
        caption += " Measured values are in brackets."
    title = f"Unmeasured metabolites in {problem.experiment}" if problem.others else "Unmeasured metabolites"
    return Table(title, header, courses, caption, _MOST_ROWS, cells=cells)


def _conditions(result: Abduction, names: Names) -> Table:
    def cells(answer: Abduction) -> tuple[str, ...]:
        held_out = answer.held_out
        errors = (
            [f"{math.exp(each):.2f}-fold" for each in (held_out.error, held_out.guess_error)] if held_out else ["", ""]
        )
        return answer.problem.experiment, *(joined(found, 4) for found in _movers(answer, names)), *errors

    header = ("condition", "probably rose", "probably fell", "error", "error of the median")
    caption = "The errors are those of recovering each measured metabolite while it is hidden. --csv has every value."
    return Table("Each condition", header, (result, *result.others), caption, _MOST_ROWS, cells=cells)


def every_value(result: Abduction, names: Names) -> Table:
    problem = result.problem
    unit = None if problem.scale == "relative" else ""

    def cells(each: Marginal) -> Iterator[object]:
        yield from (names.species(each.species), problem.step_label(each.step), each.status, each.estimate)
        yield interval(*each.interval, unit) if each.interval and each.interval[0] < each.interval[1] else None
        yield each.level
        for chance in (each.p_up, each.p_down):
            yield None if chance is None or each.status == "assumed" else percent(chance)

    header = ["metabolite", "when", "status", "estimate", "80% interval", "level"]
    header += ("probability of a rise", "probability of a fall")
    return Table(
        "Every value", header, result.marginals, frames=[str(each.step) for each in result.marginals], cells=cells
    )
