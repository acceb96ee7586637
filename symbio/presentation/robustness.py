"""Predicted robustness, beside simulation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symbio.crosscheck.robustness import CheckedPair, CheckedRobustness
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.robustness.doubts import Unknown
from symbio.robustness.prediction import ABSENT, NETWORK, NO_PATH, Robustness
from symbio.robustness.proofs import Total
from symbio.wording.phrases import counted, joined, percent

DEFINITION = "An output is robust when a 20% change in the input's initial amount moves it by less than half as much."
_R = "The value r is 1 if it does not move, and 0 if it moves at least in proportion; robust is above 0.5."
_WIDEST_MATRIX, _LONGEST_MATRIX = 12, 40


def predicted(result: Robustness, names: Names) -> Iterator[Block]:
    return checked(CheckedRobustness.unchecked(result), names)


def checked(result: CheckedRobustness, names: Names) -> Iterator[Block]:
    pairs, prediction = result.pairs, result.prediction
    absent = dict.fromkeys(pair.input for pair in pairs if pair.basis == ABSENT)
    # That a species follows its own starting amount is seldom news, so those pairs come after the others. So do those
    # that simulation left open, as when the output ends at zero.
    ranked = sorted(
        (pair for pair in pairs if pair.input not in absent and (pair.p_robust, pair.simulated) != (None, None)),
        key=lambda pair: (pair.input == pair.output, pair.simulated is None, _best_value(pair), pair.p_robust or 0),
    )
    yield Finding(_found(pairs, ranked, names), _trust(result) if ranked else "")
    outputs = list(dict.fromkeys(pair.output for pair in pairs))

    def matrix(title: str, caption: str, text: Callable[[CheckedPair], str | None]) -> Table:
        rows = (pairs[first : first + len(outputs)] for first in range(0, len(pairs), len(outputs)))
        cells = [[names.species(row[0].input), *map(text, row)] for row in rows if row[0].input not in absent]
        return Table(title, ["input", *map(names.species, outputs)], cells, caption)

    if 1 < len(outputs) <= _WIDEST_MATRIX and 1 < len(pairs) / len(outputs) <= _LONGEST_MATRIX:
        caption = f'{DEFINITION} "=" is robust by structure, as no path leads there.'
        yield matrix("Probability that each output is robust", caption, _chance)
        if any(pair.simulated is not None for pair in pairs):
            yield matrix(f"Simulated r at time {result.until:g}", f"{_R} * is not settled.", _simulated)
    else:
        yield _listing("Least robust first" if len(pairs) > 1 else "Prediction", ranked, names)
    if absent:
        yield Text("", [f"Inputs that start at zero have no robustness: {joined(map(names.species, absent))}."])
    reasons = dict.fromkeys(pair.reason for pair in pairs if pair.reason and pair.basis not in (ABSENT, NO_PATH))
    yield Text("", [f"Simulation is undetermined where {reason}." for reason in reasons])
    if len(pairs) > 1:
        yield _listing("Disagreements", result.disagreements, names, most=10)
    yield _unknowns(prediction.unknowns, names)
    rows = [
        (names.reaction(one.reaction), percent(one.p_without), f"{one.effect:+.2f}") for one in prediction.influences
    ]
    header = ("reaction", "probability without it", "its effect")
    yield Table("Reactions that most influence the prediction", header, rows, most=10)
    if proved := [names.species(pair.output) for pair in pairs if pair.proof]:
        proof = (
            "If the kinetics are mass action and the pathway settles with every species present, the level of "
            f"{joined(proved)} is the same from any starting amounts of the species that reactions change. The "
            "probabilities allow for other kinetics, and for not having settled."
        )
        yield Text("Proved, under assumptions", [proof])
    yield _totals(prediction.totals, names)
    yield APPENDIX
    if len(pairs) > len(outputs):
        yield _listing("Every pair", pairs, names, [pair.input for pair in pairs])


def _best_value(pair: CheckedPair) -> float:
    return (pair.p_robust or 0) if pair.simulated is None else pair.simulated


def _found(pairs: Sequence[CheckedPair], ranked: Sequence[CheckedPair], names: Names) -> str:
    if not ranked:
        return "No pair has a robustness value."
    first = ranked[0]
    source, target = f"the starting amount of {names.species(first.input)}", names.species(first.output)
    if len(pairs) == 1:
        likely = "likely " if first.simulated is None and first.basis == NETWORK else ""
        return f"{target} is {likely}{'' if _best_value(first) > 0.5 else 'not '}robust to {source}."
    simulated = first.simulated is not None
    others = [pair for pair in ranked if pair.input != pair.output and (pair.simulated is not None) == simulated]
    sensitive = sum(_best_value(pair) <= 0.5 for pair in others)
    likely = "" if simulated else "likely "
    number = f"{sensitive:,} are" if sensitive > 1 else "1 is" if sensitive else "each is"
    found = f"Of {counted(len(others), 'pair')} of species, {number} {likely}{'not ' if sensitive else ''}robust."
    return found + (f" The least robust is {target}, to {source}." if _best_value(first) < 1 and others else "")


def _trust(result: CheckedRobustness) -> str:
    used = [counted(number, kind.removesuffix("s")) for kind, number in result.prediction.used.items() if number]
    basis = joined(["the structure", *used]) if used else "the structure alone"
    if result.until and (judged := sum(pair.agrees is not None for pair in result.pairs)):
        agreed = f"{judged - len(result.disagreements):,} of {counted(judged, 'pair')}"
        return f"That is by simulation, which agrees with the prediction on {agreed}. The prediction uses {basis}."
    return f"This is predicted from {basis}." + ("" if used else " Initial amounts would make it much surer.")


def _chance(pair: CheckedPair) -> str | None:
    return "=" if pair.basis == NO_PATH else None if pair.p_robust is None else percent(pair.p_robust)


def _simulated(pair: CheckedPair) -> str | None:
    return None if pair.simulated is None else f"{pair.simulated:.2f}" + ("*" if pair.settled is False else "")


def _listing(
    title: str, pairs: Sequence[CheckedPair], names: Names, frames: Sequence[str] = (), most: int = 20
) -> Table:
    def cells(one: CheckedPair) -> tuple[object, ...]:
        return (
            *map(names.species, one[:2]),
            None if one.p_robust is None else percent(one.p_robust),
            one.interval and f"{one.estimate:.2f} ({one.interval[0]:.2f} to {one.interval[1]:.2f})",
            one.proof or (None if one.basis == NETWORK else one.basis),
            _simulated(one),
        )

    caption = f"{DEFINITION} {_R}" + (" * is not settled." if any(pair.settled is False for pair in pairs) else "")
    header = ("input", "output", "probability of being robust", "r (80% interval)", "remark", "simulated r")
    return Table(title, header, pairs, caption, most, frames, cells)


def _unknowns(unknowns: Sequence[Unknown], names: Names) -> Table:
    def worded(one: Unknown) -> str:
        species, reaction = names.species(one.species or ""), names.reaction(one.reaction or "")
        return {
            "speed": "the speed of the whole pathway",
            "initial amount": f"the initial amount of {species}",
            "rate": f"the rate constant of {reaction}",
            "equilibrium": f"the equilibrium of {reaction}, towards {species}",
            "Km": f"the Km of {reaction} for {species}",
        }[one.kind]

    rows = [
        (*map(names.species, one[:2]), worded(one), percent(one.robust_if_low), percent(one.robust_if_high))
        for one in unknowns
    ]
    header = ("input", "output", "unknown", "robust if it is low", "if it is high")
    caption = "Shares of the drawn kinetics in which the unknown lies in its lowest third, and in its highest."
    return Table("What would settle the doubtful pairs", header, rows, caption, most=10)


def _totals(totals: Sequence[Total], names: Names) -> Table:
    def row(total: Total) -> tuple[str, str | None]:
        terms = [names.species(key) if n == 1 else f"{n:g} × {names.species(key)}" for key, n in total.members.items()]
        largest = sorted((total.shares or {}).items(), key=lambda item: -item[1])[:2]
        shares = [f"{names.species(key)} {percent(share)}" for key, share in largest if share]
        return " + ".join(terms[:6]) + (f" + {len(terms) - 6} more" if len(terms) > 6 else ""), ", ".join(shares)

    caption = (
        "No reaction changes these sums, whatever its kinetics. So an input that holds over half of one is sure to "
        "leave some member of it not robust."
    )
    return Table("Conserved totals", ("total", "largest shares at the start"), list(map(row, totals)), caption, most=10)
