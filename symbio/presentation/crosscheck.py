"""Abduced values beside the hidden measurements, and beside a simulation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from symbio.abduction import Problem
from symbio.crosscheck.abduction import CrossCheck, Simulated
from symbio.crosscheck.recovery import Comparison, Reading, Score
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.estimates import moment
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, percent

_SHARES = {"direction": "right direction", "three_way": "right up, same or down", "level": "right level"}


def cross_check(result: CrossCheck, names: Names) -> Iterator[Block]:
    if result.comparisons:
        yield _verdict(result)
        title = f"Recovery of {len(result.comparisons)} values of {len(result.hidden)} hidden metabolites"
        yield _scores(title, result.overall)
        rows = [
            (
                names.species(key),
                scores["abduced"].values,
                scores["abduced"].moved,
                *(" / ".join(_share(getattr(each, share)) for each in scores.values()) for share in _SHARES),
            )
            for key, scores in result.by_species.items()
        ]
        header = ("hidden", "values", "moved", *_SHARES.values())
        yield Table("Each metabolite (abduced / no change / nearest measured)", header, rows)
    else:
        yield Finding("No measurement could be hidden, so only a simulation judges the abduction.")
    if result.simulated:
        yield from _simulation(result.simulated, result.problem, names)
    yield APPENDIX
    yield _values("Every hidden value", "measured", result.comparisons, result.problem, names)


def _verdict(result: CrossCheck) -> Finding:
    abduced, *_ = (scores := result.overall).values()
    judged = [share for share in _SHARES if getattr(abduced, share) is not None]
    best = {share: max(getattr(each, share) or 0 for each in list(scores.values())[1:]) for share in judged}
    wins = sum(getattr(abduced, share) > best[share] for share in judged)
    how = (
        "better than" if wins == len(judged) else "no better than" if wins <= len(judged) / 2 else "mostly better than"
    )
    return Finding(
        f"With each measured metabolite hidden in turn, abduction recovers it {how} a simple guess: "
        f"it leads on {wins} of {counted(len(judged), 'score')}.",
        f"This rests on {counted(len(result.hidden), 'metabolite')}.",
    )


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
            each.fold_error and f"{each.fold_error:.2f}-fold",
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
            moment(problem, each.step),
            text(each.guesses["abduced"]),
            text(each.truth),
            _share(each.probability),
        )
        for each in found
    ]
    return Table(title, ("metabolite", "when", "abduced", truth, f"probability of the {truth} level"), rows, most=15)
