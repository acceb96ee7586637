"""What an abduction says of each metabolite, and how sure it is."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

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


def moment(problem: Problem, step: int) -> str:
    return problem.step_label(step)


def call(marginal: Marginal) -> tuple[str, float]:
    """Return "up", "down" or "same", or where changes are not known the level; and the probability of that."""
    if marginal.p_up is None or marginal.p_down is None:
        level = marginal.level or 0
        return f"level {level}", marginal.probabilities[level]
    same = sum(marginal.probabilities) - marginal.p_up - marginal.p_down
    sides = {"up": marginal.p_up, "down": marginal.p_down, "same": same}
    return max(sides.items(), key=lambda side: side[1])


def _inferred(result: Abduction) -> list[Marginal]:
    said = (each for each in result.marginals if not each.measured and each.status not in (*SILENT, *_GIVEN))
    return [each for each in said if each.level is not None]


def finding(result: Abduction, names: Names) -> str:
    if result.explains_nothing:
        return "These rules explain none of the observations."
    problem, likely = result.problem, [each for each in _inferred(result) if call(each)[1] >= _LIKELY]
    if problem.changes is None:
        found = [f"{names.species(each.species)} {occasion(problem, [each.step])}" for each in likely]
        if not found:
            return f"The measurements settle no other level with a probability of {percent(_LIKELY)} or more."
        return f"The measurements settle {counted(len(found), 'unmeasured level')}: {joined(found, 4)}."
    subject = "Not measured alone" if any(each.species in problem.pooled for each in likely) else "Not measured"
    sentences = [
        f"{subject}, but probably {verb}: {joined(found, 5)}."
        for side, verb in (("up", "rose"), ("down", "fell"))
        if (found := _movers(result, side, names))
    ]
    return " ".join(sentences) or "No unmeasured metabolite is likely to have moved."


def _movers(result: Abduction, side: str, names: Names) -> list[str]:
    """Return the names of the unmeasured species that probably went one way, the furthest first."""
    measured = {each.species for each in result.marginals if each.measured and each.step}
    unmeasured = (each for each in _inferred(result) if each.species not in measured)
    likely = [each for each in unmeasured if call(each)[0] != "same" and call(each)[1] >= _LIKELY]
    furthest: dict[str, Marginal] = {}
    for each in sorted(likely, key=lambda each: -abs(math.log(each.fold or 1))):
        furthest.setdefault(each.species, each)
    return [names.species(key) for key, each in furthest.items() if call(each)[0] == side]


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


def _clearest(course: Sequence[Marginal]) -> Marginal:
    """Return the unmeasured value that is surest to have moved, and among the very sure the largest."""
    return max((each for each in course if not each.measured), key=_clarity)


def _clarity(marginal: Marginal) -> tuple[float, float]:
    return min(max(marginal.p_up or 0, marginal.p_down or 0), 0.95), abs(math.log(marginal.fold or 1))


def tables(result: Abduction, names: Names) -> Iterator[Block]:
    problem, courses = result.problem, defaultdict(list)
    steps = range(problem.scale == "relative", len(problem.own_steps))
    for marginal in result.marginals:
        if marginal.step in steps and marginal.species not in problem.assumed:
            courses[marginal.species].append(marginal)
    hidden = {key: course for key, course in courses.items() if not all(each.measured for each in course)}
    silent = [key for key, course in hidden.items() if all(each.status in (*SILENT, "baseline") for each in course)]
    shown = [hidden[key] for key in hidden.keys() - silent]
    shown.sort(key=lambda course: problem.pathway.species_index[course[0].species])
    if problem.changes:
        shown.sort(key=lambda course: _clarity(_clearest(course)), reverse=True)
    yield _conditions(result, names)
    yield _estimates(problem, shown, steps, names)

    lines = [f"Unconstrained by the data: {joined(map(names.species, silent), _MOST_NAMES)}."] if silent else []
    for reason in dict.fromkeys(problem.assumed.values()):
        those = (names.species(key) for key, own in problem.assumed.items() if own == reason)
        lines.append(f"Assumed, not inferred ({reason}): {joined(those)}.")
    yield Text("", lines)


def _estimates(problem: Problem, courses: Sequence[Sequence[Marginal]], steps: range, names: Names) -> Table:
    header = ["metabolite", *(moment(problem, step) for step in steps)]
    rows = [[names.species(course[0].species), *(_cell(each, problem) for each in course)] for course in courses]
    caption = "The likeliest level."
    if problem.changes:
        unit = (problem.levels and problem.levels.unit) or "concentration"
        value = "Fold change from the baseline" if problem.scale == "relative" else f"In {unit}, or as a fold change"
        caption = f"{value}, and where one direction is likelier than not, how sure that is. The clearest come first."
        header.append("80% interval")
        for row, course in zip(rows, courses, strict=True):
            clearest = _clearest(course)
            ends = _sized(clearest, problem)[1]
            row.append(f"{ends} at {moment(problem, clearest.step)}" if ends and len(steps) > 1 else ends or "")
    if any(each.measured for course in courses for each in course):
        caption += " Measured values are in brackets."
    title = f"Unmeasured metabolites in {problem.experiment}" if problem.others else "Unmeasured metabolites"
    return Table(title, header, rows, caption, _MOST_ROWS)


def _conditions(result: Abduction, names: Names) -> Table:
    def movers(answer: Abduction, side: str) -> str:
        return joined(_movers(answer, side, names), 4)

    rows = [
        (
            answer.problem.experiment,
            movers(answer, "up"),
            movers(answer, "down"),
            held_out and f"{math.exp(held_out.error):.2f}-fold",
            held_out and f"{math.exp(held_out.guess_error):.2f}-fold",
        )
        for answer in (result, *result.others)
        for held_out in [answer.held_out]
    ]
    header = ("condition", "probably rose", "probably fell", "error", "error of the median")
    caption = "The errors are those of recovering each measured metabolite while it is hidden. --csv has every value."
    return Table("Each condition", header, rows if result.others else [], caption, _MOST_ROWS)


def every_value(result: Abduction, names: Names) -> Table:
    problem = result.problem
    unit = None if problem.scale == "relative" else ""
    rows = [
        (
            names.species(each.species),
            moment(problem, each.step),
            each.status,
            each.estimate,
            interval(*each.interval, unit) if each.interval and each.interval[0] < each.interval[1] else None,
            each.level,
            *(
                None if chance is None or each.status == "assumed" else percent(chance)
                for chance in (each.p_up, each.p_down)
            ),
        )
        for each in result.marginals
    ]
    header = ["metabolite", "when", "status", "estimate", "80% interval", "level"]
    header += ("probability of a rise", "probability of a fall")
    return Table("Every value", header, rows, frames=[str(each.step) for each in result.marginals])
