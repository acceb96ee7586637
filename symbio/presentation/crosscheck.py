"""Abduced values beside the hidden measurements, and beside a simulation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from symbio.abduction import Problem
from symbio.crosscheck.abduction import CrossCheck, Simulated
from symbio.crosscheck.baselines import UNKNOWN
from symbio.crosscheck.recovery import METHODS, Comparison, Reading, Score
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, percent

_SHARES = {"direction": "right direction", "three_way": "right up, same or down", "level": "right level"}
_GUESSES = {
    "no_change": '"no change"',
    "nearest_measured": "the nearest measured metabolite",
    "median_measured": "the median of the measured metabolites",
}


def cross_check(result: CrossCheck, names: Names) -> Iterator[Block]:
    if result.comparisons:
        yield _verdict(result)
        title = f"Recovery of {len(result.comparisons)} values of {len(result.hidden)} hidden metabolites"
        yield _scores(title, result.overall)
        rows = [
            (
                names.species(key),
                scores["abduced"].values,
                _share(scores["abduced"].direction),
                *(_error(each) or _share(each.level) for each in scores.values()),
            )
            for key, scores in result.by_species.items()
        ]
        header = ("hidden", "values", "right direction", *(method.replace("_", " ") for method in METHODS))
        figure = "typical error" if result.problem.discretization else "share of right levels"
        yield Table("Each metabolite", header, rows, f"The last four columns give each guess's {figure}.", most=30)
    else:
        yield Finding("No measurement could be hidden, so only a simulation judges the abduction.")
    if result.simulated:
        yield from _simulation(result.simulated, result.problem, names)
    yield _reliances(result, names)
    yield APPENDIX
    yield _values("Every hidden value", "measured", result.comparisons, result.problem, names)


def _verdict(result: CrossCheck) -> Finding:
    verdict, hidden = result.verdict, len(result.hidden)
    assert verdict is not None
    rival = _GUESSES[verdict.rival]
    said = {
        "better": f"Abduction recovers your measurements better than any simple guess, the best of which is {rival}.",
        "worse": f"Do not rely on abduction here: it recovers your measurements worse than {rival} does.",
        "undecided": f"These data do not show that abduction does better than a simple guess, {rival}.",
    }[verdict.outcome]
    ours, theirs = (
        f"{math.exp(error):.2f}-fold" if result.problem.discretization else f"{error:.2f} levels"
        for error in (verdict.error, verdict.rival_error)
    )
    trust = f"It was the closer for {verdict.wins} of {counted(hidden, 'metabolite')}."
    if (covered := result.overall["abduced"].covered) is not None:
        trust += f" Its 80% intervals held {percent(covered)} of the values."
    return Finding(f"{said} With a metabolite hidden, it is off by {ours} on average, against {theirs}.", trust)


def _reliances(result: CrossCheck, names: Names) -> Table:
    rows = [
        (
            names.species(each.species),
            "all"
            if len(each.steps) >= len(result.problem.times) - 1 > 1
            else [result.problem.step_label(step) for step in each.steps],
            "its own" if each.p_robust is None else names.species(each.baseline),
            "any level alike" if each.source == UNKNOWN else f"the {each.source}",
            None if each.p_robust is None else percent(each.p_robust),
            each.accepted,
        )
        for each in result.reliances
    ]
    header = ("metabolite", "when", "baseline", "assumed to be", "probability of being robust to it", "accepted facts")
    caption = "These baselines were not measured, and an error of 20% in one can change the level."
    return Table("Levels that rest on an assumed baseline", header, rows, caption, most=10)


def _error(score: Score) -> str | None:
    return f"{score.fold_error:.2f}-fold" if score.fold_error else None


def _share(share: float | None) -> str:
    return "-" if share is None else percent(share)


def _scores(title: str, scores: Mapping[str, Score]) -> Table:
    first = scores["abduced"]
    caption = f"The direction is judged on the {first.moved} values that moved. The error is a median."
    if first.answered is not None and first.answered < 1:
        caption += f" The rules derive a level for {percent(first.answered)} of the values."
    rows = [
        (
            method.replace("_", " "),
            *(_share(getattr(each, share)) for share in _SHARES),
            _error(each),
        )
        for method, each in scores.items()
    ]
    return Table(title, ("guess", *_SHARES.values(), "typical error"), rows, caption)


def _simulation(simulated: Simulated, problem: Problem, names: Names) -> Iterator[Block]:
    fit, lines = simulated.fit, [f"Simulated: {simulated.experiment}."]
    if fit.values:
        shares = f"direction {_share(fit.direction)}; up, same or down {_share(fit.three_way)}"
        lines.append(f"Against the measurements: {shares}.")
    if not simulated.comparisons:
        lines.append("It leaves no unmeasured metabolite to compare.")
    yield Text("", lines)
    if simulated.comparisons:
        title = f"Agreement with {len(simulated.comparisons)} simulated values of unmeasured metabolites"
        yield _scores(title, simulated.overall)
        title = f"Disagreements ({len(simulated.disagreements)}), the largest first"
        yield _values(title, "simulated", simulated.disagreements, problem, names)


def _values(title: str, truth: str, found: Sequence[Comparison], problem: Problem, names: Names) -> Table:
    def text(reading: Reading) -> str | None:
        if problem.scale == "relative" and reading.value:
            return f"{fold(reading.value)} {reading.way}"
        return f"{reading.value:.3g} (level {reading.level})" if reading.value else reading.way

    rows = [
        (
            names.species(each.species),
            problem.step_label(each.step),
            text(each.guesses["abduced"]),
            text(each.truth),
            _share(each.probability),
        )
        for each in found
    ]
    return Table(title, ("metabolite", "when", "abduced", truth, f"probability of the {truth} level"), rows, most=15)
