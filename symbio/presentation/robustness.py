"""Predicted robustness, beside simulation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symbio.crosscheck.robustness import CheckedPair, CheckedRobustness
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.robustness.prediction import NO_PATH, Robustness
from symbio.wording.phrases import counted, percent

DEFINITION = "An output is robust when a 20% change in the input's initial amount moves it by less than half as much."
_WIDEST_MATRIX, _LONGEST_MATRIX = 12, 40


def predicted(result: Robustness, names: Names) -> Iterator[Block]:
    return checked(CheckedRobustness(result, tuple(CheckedPair(*pair) for pair in result.pairs)), names)


def checked(result: CheckedRobustness, names: Names) -> Iterator[Block]:
    pairs, wrong = result.pairs, result.disagreements
    apart = sum(pair.basis == NO_PATH for pair in pairs)
    sensitive = sum(pair.p_robust is not None and pair.p_robust <= 0.5 for pair in pairs)
    judged = sum(pair.agrees is not None for pair in pairs)
    yield Finding(
        f"Pairs: {len(pairs):,}. Robust by structure (no path): {apart:,}. Likely not robust: {sensitive:,}.",
        f"Simulation agrees with the prediction on {judged - len(wrong):,} of {counted(judged, 'pair')}."
        if judged
        else "This is predicted from structure alone.",
    )
    outputs = list(dict.fromkeys(pair.output for pair in pairs))

    def matrix(title: str, caption: str, text: Callable[[CheckedPair], str | None]) -> Table:
        rows = (pairs[first : first + len(outputs)] for first in range(0, len(pairs), len(outputs)))
        cells = [[names.species(row[0].input), *map(text, row)] for row in rows]
        return Table(title, ["input", *map(names.species, outputs)], cells, caption)

    if 1 < len(outputs) <= _WIDEST_MATRIX and 1 < len(pairs) / len(outputs) <= _LONGEST_MATRIX:
        caption = f'{DEFINITION} "=" is robust by structure, as no path leads there.'
        yield matrix("Probability that each output is robust", caption, _chance)
        if result.until is not None:
            yield matrix(f"Simulated r at time {result.until:g}", "Robust is above 0.5; * is not settled.", _simulated)
    else:
        # That a species follows its own starting amount is seldom news, so those pairs come after the others.
        order = sorted(pairs, key=lambda p: (p.basis == NO_PATH, p.input == p.output, p.p_robust is None, p.p_robust))
        yield _listing("Least robust first" if len(pairs) > 1 else "Prediction", order, names)
    reasons = dict.fromkeys(pair.reason for pair in pairs if pair.reason)
    yield Text("", [f"Simulation is undetermined where {reason}." for reason in reasons])
    if len(pairs) > 1:
        yield _listing("Disagreements", wrong, names)
    rows = [
        (names.reaction(one.reaction), percent(one.p_without), f"{one.effect:+.2f}")
        for one in result.prediction.influences
    ]
    header = ("reaction", "probability without it", "its effect")
    yield Table("Reactions that most influence the prediction", header, rows, most=10)
    yield APPENDIX
    if len(pairs) > len(outputs):
        yield _listing("Every pair", pairs, names, [pair.input for pair in pairs])


def _chance(pair: CheckedPair) -> str | None:
    return "=" if pair.basis == NO_PATH else None if pair.p_robust is None else percent(pair.p_robust)


def _simulated(pair: CheckedPair) -> str | None:
    return None if pair.simulated is None else f"{pair.simulated:.2f}" + "*" * (pair.settled is False)


def _listing(title: str, pairs: Sequence[CheckedPair], names: Names, frames: Sequence[str] = ()) -> Table:
    rows = [
        (
            *map(names.species, one[:2]),
            None if one.p_robust is None else percent(one.p_robust),
            one.basis,
            _simulated(one),
        )
        for one in pairs
    ]
    caption = DEFINITION + " * is not settled." * any(pair.settled is False for pair in pairs)
    header = ("input", "output", "probability of being robust", "basis", "simulated r")
    return Table(title, header, rows, caption, frames=frames)
