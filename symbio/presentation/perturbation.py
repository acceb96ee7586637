"""The predicted effects of changing a gene or reaction, beside measurement and simulation."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from symbio.crosscheck.perturbation import CheckedPerturbation
from symbio.perturbation import Change, Effect, Perturbation
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, interval, joined, percent

_MOST_TABLES, _MOST_ROWS = 4, 15
_WORTH_NAMING, _EXPECTED = 0.35, 0.5
_VERBS = {"up": "rise", "down": "fall"}
_HEADER = (
    "change",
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
    prediction, changes, order = result.prediction, result.prediction.changes, _largest_first(result.prediction)
    labels = np.array([names.species(key) for key in prediction.pathway.species_index], object)[order]
    down, _, up = np.moveaxis(np.take_along_axis(prediction.probabilities, order[..., None], 1), 2, 0)
    leaning = {"up": up >= np.maximum(_WORTH_NAMING, 2 * down), "down": down >= np.maximum(_WORTH_NAMING, 2 * up)}

    if len(changes) > 1:
        text = _largest_effect(prediction, order, names)
    else:
        leanings = [(prediction.effect(0, column), side) for side in _VERBS for column in order[0, leaning[side][0]]]
        text = f"With {title(changes[0], names)}, {_outlook(result, leanings, names)}."
    yield Finding(text, _trust(result))

    least = f"{prediction.threshold - 1:.0%}" if prediction.threshold < 1.5 else f"{prediction.threshold:g}-fold"
    terms = f"The estimate is the median. Up and down mean a change of more than {least}."
    if prediction.unsettling[:, order[0]].any():
        terms += ' What is "proved" holds under any kinetics; "if steady", between two steady states.'

    def table(heading: str, places: Sequence[tuple[int, int]], caption: str, most: int, several: bool) -> Table:
        def cells(place: tuple[int, int]) -> tuple[object, ...]:
            effect = prediction.effect(*place)
            return names.reaction(effect.reaction) if several else None, *_cells(result, effect, names)

        return Table(heading, _HEADER, places, caption, most, [changes[row].name for row, _ in places], cells)

    def places_of(row: int) -> list[tuple[int, int]]:
        return [(row, column) for column in order[row].tolist()]

    if few := len(changes) <= _MOST_TABLES:
        for row, change in enumerate(changes):
            alone = f": {names.equation(next(iter(change.folds)))}" if len(change.folds) == 1 else ""
            yield table(title(change, names) + alone, places_of(row), terms, _MOST_ROWS, several=False)
    else:
        lines = [
            (title(change, names), *(joined(labels[row, leaning[side][row]], 3) for side in _VERBS))
            for row, change in enumerate(changes)
        ]
        yield Table("The largest likely effects", ("change", "up", "down"), lines, most=None)
    rows, columns = {change.name: row for row, change in enumerate(changes)}, prediction.pathway.species_index
    measured = sorted(result.compared, key=lambda pair: -abs(math.log(pair[1])))
    places = [(rows[one.reaction], columns[one.species]) for one, _ in measured]
    yield table("The largest measured changes", places, "", 8, several=len(changes) > 1)
    reasons = Counter(found.reason for found in result.simulated.values() if found.reason)
    yield Text("", [f"Simulation leaves {number} undetermined: {reason}." for reason, number in reasons.items()])
    yield APPENDIX
    if not few:
        every = [place for row in range(len(changes)) for place in places_of(row)]
        yield table("Every effect", every, terms, 40, several=True)


def title(change: Change, names: Names) -> str:
    """Return such as "pfkA knocked out and zwf ×2"."""
    return joined(
        f"{names.reaction(key)} {f'×{factor:g}' if factor else 'knocked out'}" for key, factor in change.targets.items()
    )


def _largest_effect(prediction: Perturbation, order: NDArray[np.intp], names: Names) -> str:
    every, sizes = counted(len(order), "change"), _sizes(prediction)[np.arange(len(order)), order[:, 0]]
    row = int(sizes.argmax())
    largest = prediction.effect(row, order[row, 0])
    if largest.estimate is None:
        return f"Propagation gives the directions in which {every} move each metabolite, but no sizes."
    if not sizes[row]:
        return f"Of {every}, none is likely to move any one metabolite."
    cause, species = title(prediction.changes[row], names), names.species(largest.species)
    return f"Of {every}, {cause} has the largest effect, on {species} ({fold(largest.estimate)})."


def _outlook(result: CheckedPerturbation, leanings: Sequence[tuple[Effect, str]], names: Names) -> str:
    """A model's own kinetics outrank a prediction from its structure, so where they disagree they come first."""

    def moves(sides: Sequence[tuple[Effect, str]], link: str) -> str:
        those = {side: joined((names.species(one.species) for one, own in sides if own == side), 3) for side in _VERBS}
        return "; and ".join(f"{some} {link}{_VERBS[side]}" for side, some in those.items() if some)

    likely = [(one, side) for one, side in leanings if max(one.p_up, one.p_down) >= _EXPECTED]
    if expected := moves(likely, "to "):
        predicted = f"expect {expected}"
    else:
        predicted = "no metabolite is likely to move" + (f", though {may}" if (may := moves(leanings, "may ")) else "")
    found = moves(sorted(result.outcomes, key=lambda pair: -abs(result.log_fold(pair[0]) or 0)), "would ")
    simulated = {one.species: outcome for one, outcome in result.outcomes}
    if (expected or not found) and all(side == simulated.get(one.species, side) for one, side in likely):
        return predicted
    return f"by the model's own kinetics {found or 'nothing would move'}. From its structure alone, {predicted}"


def _sizes(prediction: Perturbation) -> NDArray[np.float64]:
    """Return [change, species]: how far each estimate lies from no change, in logs."""
    if prediction.sizes is None:
        return np.zeros(prediction.probabilities.shape[:2])
    return np.abs(np.log(prediction.sizes[..., 0]))


def _largest_first(prediction: Perturbation) -> NDArray[np.intp]:
    """Return [change, rank]: places among the species. A prediction for the whole cell is given once for a compound."""
    index, forms = prediction.pathway.species_index, prediction.pathway.forms
    free = {one.id for one in prediction.pathway.species if not one.fixed}
    if prediction.method == "cell":
        free = {next(form for form in forms[key] if form in free) for key in free}
    shown = np.array(sorted(map(index.__getitem__, free)))
    return shown[np.lexsort((prediction.probabilities[:, shown, 1], -_sizes(prediction)[:, shown]))]


def _trust(result: CheckedPerturbation) -> str:
    said = []
    if result.outcomes:
        counts = result.agreement()
        moves = f"the likelier direction for {counts['right_direction']} of the {counts['moved']} that move."
        said.append(f"Simulation confirms {counts['right_verdict']} of {counts['judged']} verdicts, and")
        said.append(moves if counts["moved"] else "in it nothing moves. Trust the simulation.")
    if score := result.score:
        text = f"The intervals hold {score.covered} of {counted(score.compared, 'measurement')}, give or take noise"
        if score.moved:
            text += f"; {score.moved} moved by over {fold(result.clear_fold)}, "
            text += f"{score.right_direction} of them in the likelier direction"
        said.append(f"{text}.")
        if score.auroc_up is not None:
            said.append(f"The rises are ranked with an AUROC of {score.auroc_up:.2f}, where 0.5 is chance.")
    return " ".join(said) or _BASIS[result.prediction.method]


def _cells(result: CheckedPerturbation, effect: Effect, names: Names) -> tuple[object, ...]:
    return (
        names.species(effect.species),
        effect.estimate and fold(effect.estimate),
        effect.interval and interval(*effect.interval),
        percent(effect.p_up),
        percent(effect.p_down),
        _certain(effect),
        (measured := result.measured.get(effect[:2])) and fold(measured),
        None if (log_fold := result.log_fold(effect)) is None else fold(math.exp(log_fold)),
    )


def _certain(effect: Effect) -> str | None:
    if effect.if_settled is None:
        return None
    said = effect.if_settled.replace("none", "no change")
    return f"{said} (proved)" if effect.proved == effect.if_settled else f"{said}, if steady"
