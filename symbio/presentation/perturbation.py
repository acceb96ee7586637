"""The predicted effects of changing a gene or reaction, beside measurement and simulation."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from symbio.crosscheck.perturbation import CheckedPerturbation
from symbio.perturbation import Change, Effect, Perturbation
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, interval, joined, percent

_MOST_TABLES, _MOST_ROWS = 4, 15
_WORTH_NAMING, _EXPECTED = 0.35, 0.5
_VERBS = {"up": "rise", "down": "fall"}
_HEADER = (
    "metabolite",
    "estimate",
    "80% interval",
    "probability up",
    "probability down",
    "certain",
    "measured",
    "simulated",
)
_BASIS = {
    "cell": "This was learned from measured knock-downs, in which many large changes lie far from the gene.",
    "ensemble": "This is predicted from structure alone, with probabilities learned from simulations.",
    "propagation": "This is predicted from structure alone, and the probabilities are not calibrated.",
}


def predicted(result: Perturbation, names: Names) -> Iterator[Block]:
    return checked(CheckedPerturbation(result), names)


def checked(result: CheckedPerturbation, names: Names) -> Iterator[Block]:
    prediction, by_change = result.prediction, _largest_first(result.prediction)

    def moved(change: Change, side: str) -> str:
        return joined((names.species(one.species) for one in by_change[change.name] if _leaning(one) == side), 3)

    first, *others = prediction.changes
    if others:
        every = (effect for own in by_change.values() for effect in own[:1])
        largest = max(every, key=lambda one: abs(math.log(one.estimate or 1)))
        cause = title(prediction.changes[prediction.reactions.index(largest.reaction)], names)
        size = f" ({fold(largest.estimate)})" if largest.estimate else ""
        text = f"Of {counted(len(others) + 1, 'change')}, {cause} has the largest effect, on "
        text += f"{names.species(largest.species)}{size}."
    else:
        text = f"With {title(first, names)}, {_outlook(result, by_change[first.name], names)}."
    yield Finding(text, _trust(result))
    least = f"{prediction.threshold - 1:.0%}" if prediction.threshold < 1.5 else f"{prediction.threshold:g}-fold"
    terms = f"Up and down mean a change of more than {least}."
    if prediction.unsettling.any():
        terms += ' What is "proved" holds under any kinetics; "if steady", between two steady states.'
    few = len(others) < _MOST_TABLES
    for change in prediction.changes * few:
        alone = f": {names.equation(next(iter(change.folds)))}" if len(change.folds) == 1 else ""
        rows = _rows(result, by_change[change.name], names)
        yield Table(title(change, names) + alone, _HEADER, rows, terms, _MOST_ROWS, [change.name] * len(rows))
    if not few:
        lines = [(title(change, names), moved(change, "up"), moved(change, "down")) for change in prediction.changes]
        yield Table("The largest likely effects", ("change", "up", "down"), lines, most=None)
    measured = sorted(result.compared, key=lambda pair: -abs(math.log(pair[1])))
    yield _by_change("The largest measured changes", result, [one for one, _ in measured], names, "", 8)
    reasons = Counter(found.reason for found in result.simulated.values() if found.reason)
    yield Text("", [f"Simulation leaves {number} undetermined: {reason}." for reason, number in reasons.items()])
    yield APPENDIX
    if not few:
        yield _by_change("Every effect", result, [one for own in by_change.values() for one in own], names, terms, 40)


def title(change: Change, names: Names) -> str:
    """Return such as "pfkA knocked out and zwf ×2"."""
    return joined(
        f"{names.reaction(key)} {f'×{factor:g}' if factor else 'knocked out'}" for key, factor in change.targets.items()
    )


def _outlook(result: CheckedPerturbation, effects: Sequence[Effect], names: Names) -> str:
    """A model's own kinetics outrank a prediction from its structure, so where they disagree they come first."""

    def moves(sides: Sequence[tuple[Effect, str | None]], link: str) -> str:
        those = {side: joined((names.species(one.species) for one, own in sides if own == side), 3) for side in _VERBS}
        return "; and ".join(f"{some} {link}{_VERBS[side]}" for side, some in those.items() if some)

    leanings = [(one, _leaning(one)) for one in effects]
    likely = [(one, side if max(one.p_up, one.p_down) >= _EXPECTED else None) for one, side in leanings]
    if expected := moves(likely, "to "):
        predicted = f"expect {expected}"
    else:
        predicted = "no metabolite is likely to move" + (f", though {may}" if (may := moves(leanings, "may ")) else "")
    found = moves(sorted(result.outcomes, key=lambda pair: -abs(result.log_fold(pair[0]) or 0)), "would ")
    simulated = {one.species: outcome for one, outcome in result.outcomes}
    if (expected or not found) and all(side in (None, simulated.get(one.species, side)) for one, side in likely):
        return predicted
    return f"by the model's own kinetics {found or 'nothing would move'}. From its structure alone, {predicted}"


def _leaning(effect: Effect) -> str | None:
    for side, chance, other in (("up", effect.p_up, effect.p_down), ("down", effect.p_down, effect.p_up)):
        if chance >= max(_WORTH_NAMING, 2 * other):
            return side
    return None


def _largest_first(prediction: Perturbation) -> dict[str, list[Effect]]:
    """A prediction for the whole cell is given once for each compound."""
    forms, by_change = prediction.pathway.forms, defaultdict(list)
    main = {
        key: next((f for f in own if not prediction.pathway.get_species(f).fixed), key) for key, own in forms.items()
    }
    effects = [one for one in prediction.effects if prediction.method != "cell" or main[one.species] == one.species]
    for effect in sorted(effects, key=lambda one: (-abs(math.log(one.estimate or 1)), one.p_none)):
        by_change[effect.reaction].append(effect)
    return by_change


def _trust(result: CheckedPerturbation) -> str:
    said = [result.describe_agreement()] if result.outcomes else []
    if score := result.score:
        text = f"The intervals hold {score.covered} of {counted(score.compared, 'measurement')}, give or take noise"
        if score.moved:
            text += f"; {score.moved} moved by over {fold(result.clear_fold)}, "
            text += f"{score.right_direction} of them in the likelier direction"
        said.append(f"{text}.")
        if score.auroc_up is not None:
            said.append(f"The rises are ranked with an AUROC of {score.auroc_up:.2f}, where 0.5 is chance.")
    return " ".join(said) or _BASIS[result.prediction.method]


def _by_change(
    heading: str, result: CheckedPerturbation, effects: Sequence[Effect], names: Names, terms: str, most: int
) -> Table:
    several = len(result.prediction.changes) > 1
    cells = zip(effects, _rows(result, effects, names), strict=True)
    rows = [(names.reaction(effect.reaction) if several else None, *row) for effect, row in cells]
    return Table(heading, ("change", *_HEADER), rows, terms, most, [one.reaction for one in effects])


def _rows(result: CheckedPerturbation, effects: Sequence[Effect], names: Names) -> list[tuple[object, ...]]:
    return [
        (
            names.species(effect.species),
            effect.estimate and fold(effect.estimate),
            effect.interval and interval(*effect.interval),
            percent(effect.p_up),
            percent(effect.p_down),
            _certain(effect),
            (measured := result.measured.get(effect[:2])) and fold(measured),
            None if (log_fold := result.log_fold(effect)) is None else fold(math.exp(log_fold)),
        )
        for effect in effects
    ]


def _certain(effect: Effect) -> str | None:
    if effect.if_settled is None:
        return None
    said = effect.if_settled.replace("none", "no change")
    return f"{said} (proved)" if effect.proved == effect.if_settled else f"{said}, if steady"
