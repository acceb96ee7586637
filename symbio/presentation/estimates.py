"""What an abduction says of each metabolite, and how sure it is."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from symbio.abduction import Abduction, Marginal, Problem
from symbio.presentation.blocks import Block, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import amount, counted, fold, joined, percent, when

SILENT = ("unconstrained", "not derived")
"""The statuses of a level about which the data say nothing."""
_LIKELY = 0.8
_MOST_ROWS, _MOST_NAMES = 60, 24


def moment(problem: Problem, step: int) -> str:
    return when(step, problem.times[step], problem.time_unit)


def call(marginal: Marginal) -> tuple[str, float]:
    """Return "up", "down" or "same", or where changes are not known the level; and the probability of that."""
    if marginal.p_up is None or marginal.p_down is None:
        level = marginal.level or 0
        return f"level {level}", marginal.probabilities[level]
    same = sum(marginal.probabilities) - marginal.p_up - marginal.p_down
    sides = {"up": marginal.p_up, "down": marginal.p_down, "same": same}
    return max(sides.items(), key=lambda side: side[1])


def _inferred(result: Abduction) -> list[Marginal]:
    said = (each for each in result.marginals if not each.measured and each.status not in (*SILENT, "baseline"))
    return [each for each in said if each.level is not None]


def finding(result: Abduction, names: Names) -> str:
    if result.explains_nothing:
        return "These rules explain none of the observations."
    problem, likely = result.problem, [each for each in _inferred(result) if call(each)[1] >= _LIKELY]
    if problem.changes is None:
        found = [f"{names.species(each.species)} at {moment(problem, each.step)}" for each in likely]
        if not found:
            return f"The measurements settle no other level with a probability of {percent(_LIKELY)} or more."
        return f"The measurements settle {counted(len(found), 'unmeasured level')}: {joined(found, 4)}."
    likely.sort(key=lambda each: -abs(math.log(each.fold or 1)))
    sentences = [
        f"Not measured, but probably {verb}: {joined(found, 5)}."
        for side, verb in (("up", "rose"), ("down", "fell"))
        if (found := [names.species(each.species) for each in likely if call(each)[0] == side])
    ]
    return " ".join(sentences) or "No unmeasured metabolite is likely to have moved."


def trust(result: Abduction) -> str:
    return (
        f'"Probably" and "settle" mean a probability of {percent(_LIKELY)} or more, if the pathway and the rules are '
        "right. `symbio crosscheck` tests that on your own measurements."
    )


def _cell(marginal: Marginal, problem: Problem) -> str:
    level = marginal.level
    if level is None or marginal.status == "unconstrained":
        return marginal.status
    side, chance = call(marginal)
    sure = "accepted" if marginal.status == "accepted" else f"{percent(chance)} sure"
    if marginal.fold is None or marginal.p_up is None:
        certain = marginal.status in ("forced", "accepted", "baseline")
        return f"[{level}]" if marginal.measured else f"{level} ({marginal.status if certain else sure})"
    if problem.scale == "absolute" and marginal.species in problem.baselines and marginal.estimate is not None:
        value = amount(marginal.estimate, None)
    else:
        value = fold(marginal.fold) if marginal.step else "?"
    return f"[{value}]" if marginal.measured else f"{value} {side} ({sure})" if marginal.step else value


def tables(result: Abduction, names: Names) -> Iterator[Block]:
    problem, courses = result.problem, defaultdict(list)
    steps = range(problem.scale == "relative", len(problem.times))
    seen = {*problem.measured, problem.stimulus}
    fixed = [one.id for one in problem.pathway.species if one.fixed and one.id not in seen and problem.changes]
    for marginal in result.marginals:
        if marginal.step in steps:
            courses[marginal.species].append(marginal)
    hidden = [key for key, row in courses.items() if key not in fixed and not all(each.measured for each in row)]
    silent = {key: None for key in hidden if all(each.status in (*SILENT, "baseline") for each in courses[key])}
    shown = [key for key in hidden if key not in silent]
    if problem.changes and len(shown) > _MOST_ROWS:
        shown.sort(key=lambda key: -max(max(m.p_up or 0, m.p_down or 0) for m in courses[key] if not m.measured))
    unit = (problem.levels and problem.levels.unit) or "concentration"
    value = "Fold change from the baseline" if problem.scale == "relative" else f"In {unit}, or as a fold change"
    caption = f"{value}, with its direction and how sure that is." if problem.changes else "The likeliest level."
    if any(each.measured for key in shown for each in courses[key]):
        caption += " Measured values are in brackets."
    header = ["metabolite", *(moment(problem, step) for step in steps)]
    rows = [[names.species(key), *(_cell(each, problem) for each in courses[key])] for key in shown]
    yield Table("Unmeasured metabolites", header, rows, caption, _MOST_ROWS)
    others = (("Unconstrained by the data", silent), ("Fixed by the pathway", fixed))
    yield Text("", [f"{what}: {joined(map(names.species, keys), _MOST_NAMES)}." for what, keys in others if keys])


def every_value(result: Abduction, names: Names) -> Table:
    problem = result.problem
    rows = [
        (
            names.species(each.species),
            moment(problem, each.step),
            each.status,
            each.estimate,
            each.level,
            *(None if chance is None else percent(chance) for chance in (each.p_up, each.p_down)),
        )
        for each in result.marginals
    ]
    header = ("metabolite", "when", "status", "estimate", "level", "probability of a rise", "probability of a fall")
    return Table("Every value", header, rows, frames=[str(each.step) for each in result.marginals])
