"""The predicted effects of a change, beside measurement and simulation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from symbio.crosscheck.perturbation import NOISE, CheckedPerturbation
from symbio.discretization import fold_levels
from symbio.perturbation.effects import Effect, Perturbation
from symbio.presentation.names import Names
from symbio.presentation.perturbation import title
from symbio.report import charts
from symbio.report.charts import RULE
from symbio.report.colours import DOWN_TO_UP, Scale, fold_scale
from symbio.report.plans import LIKELY, SURENESS, Bar, Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Scene
from symbio.wording.phrases import fold, interval

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SIDES = Scale("Likeliest effect", ("down", "same", "up"), DOWN_TO_UP[::3])
_MOST_FRAMES = 120


class _Effects:
    """A prediction as arrays by change and species: its class on the scale, its side, and how sure that is."""

    def __init__(self, prediction: Perturbation) -> None:
        self.prediction, chances, species = prediction, prediction.probabilities, prediction.pathway.species
        if prediction.sizes is None:
            self.scale, self.sides = _SIDES, chances.argmax(-1)
            self.classes, weights = self.sides, 1 - chances[..., 1]
        else:
            levels, sizes = fold_levels(), prediction.sizes[..., 0]
            self.scale, self.classes = fold_scale(levels), np.searchsorted(levels.edges, sizes)
            moved = np.sign(self.classes - levels.count // 2)
            self.sides = np.where(moved, 1 + moved, chances.argmax(-1))
            weights = np.tanh(abs(np.log(sizes)) + (1 - chances[..., 1]) / 10)
        self.sure = np.take_along_axis(chances, self.sides[..., None], -1)[..., 0]
        # A prediction for the whole cell is the same in each compartment, so it counts once.
        forms = prediction.pathway.forms if prediction.method == "cell" else {}
        self.counted = [
            at for at, one in enumerate(species) if not one.fixed and forms.get(one.id, [one.id])[0] == one.id
        ]
        self.weights: NDArray = np.zeros(weights.shape)
        self.weights[:, self.counted] = weights[:, self.counted]

    def changes(self, most: int) -> list[int]:
        """Return the changes that move most, in their own order."""
        return sorted(np.argsort(-self.weights.sum(1), kind="stable")[:most].tolist())

    def species(self, most: int, changes: Sequence[int]) -> list[int]:
        """Return the species that any of these changes moves farthest, the farthest first."""
        moves = self.weights[changes].max(0)
        return sorted(self.counted, key=lambda column: -moves[column])[:most]


def predicted(result: Perturbation, names: Names) -> Iterator[Plan]:
    return checked(CheckedPerturbation(result), names)


def checked(result: CheckedPerturbation, names: Names) -> Iterator[Plan]:
    effects = _Effects(result.prediction)
    wrong = {effect[:2] for effect, outcome in result.outcomes if effect.verdict != outcome}
    if sized := [(measured, (one.estimate, *one.interval)) for one, measured in result.compared if one.interval]:
        truths, spans = zip(*sized, strict=True)
        axes = "Measured fold change", "Predicted fold change"
        caption = (
            "Each point is a metabolite, on the grey line of its 80% interval. A right prediction is on the diagonal."
        )
        caption += f" A point counts as inside if it misses by no more than {fold(NOISE)}, which is noise."
        yield Chart(
            "measured", "Prediction against measurement", caption, lambda: charts.agreement(truths, spans, *axes, NOISE)
        )
    yield _map(result, effects, names, wrong)
    yield _heat_map(effects, names, wrong) if len(result.prediction.changes) > 1 else _largest(result, effects, names)
    if result.outcomes:
        caption = "Each point is one effect. In the grey band, simulation finds no change."
        yield Chart("simulation", "Prediction against simulation", caption, lambda: _against_simulation(result))


def _largest(result: CheckedPerturbation, effects: _Effects, names: Names) -> Chart:
    prediction, columns = result.prediction, effects.species(charts.MOST_BARS, [0])
    change, keys = prediction.changes[0], [prediction.pathway.species[column].id for column in columns]

    def draw() -> Scene:
        labels, subject = list(map(names.species, keys)), title(change, names)
        if prediction.sizes is None:
            return charts.bars(
                labels, _SIDES, prediction.probabilities[0, columns].T.tolist(), f"Probability, with {subject}"
            )
        simulated = (result.simulated.get((change.name, key)) for key in keys)
        others = {
            "measured": [result.measured.get((change.name, key), math.nan) for key in keys],
            "simulated": [
                math.exp(one.log_fold) if one and one.log_fold is not None else math.nan for one in simulated
            ],
        }
        return charts.ranges(labels, prediction.sizes[0, columns], f"Fold change, with {subject}", others)

    return Chart(
        "effects", "The largest effects", first_of(len(keys), len(effects.counted), "metabolites that move most"), draw
    )


def _heat_map(effects: _Effects, names: Names, wrong: set[tuple[str, str]]) -> Chart:
    prediction = effects.prediction
    rows = effects.changes(charts.MOST_CELLS)
    columns = sorted(effects.species(charts.MOST_CELLS, rows))
    changes, keys = [prediction.changes[row] for row in rows], [prediction.pathway.species[at].id for at in columns]

    def draw() -> Scene:
        cells = np.ix_(rows, columns)
        differs = np.array([[(change.name, key) in wrong for key in keys] for change in changes])
        guessed = (effects.sure[cells] < LIKELY) & (effects.classes[cells] != len(effects.scale.colours) // 2)
        return charts.heat_map(
            effects.classes[cells],
            effects.scale,
            ("", [title(change, names) for change in changes]),
            ("", list(map(names.species, keys))),
            {("_", SURENESS["hollow"]): guessed & ~differs, ("x", "simulation differs"): differs},
        )

    cut = first_of(len(columns), len(effects.counted), "metabolites that move most")
    cut += first_of(len(rows), len(prediction.changes), "changes that move most")
    return Chart("effects", "Effects", f"Each row is one change.{cut}", draw)


def _map(result: CheckedPerturbation, effects: _Effects, names: Names, wrong: set[tuple[str, str]]) -> Map:
    prediction, rows = result.prediction, effects.changes(_MOST_FRAMES)
    pathway, row_of = prediction.pathway, {prediction.changes[row].name: row for row in rows}

    def found(change: str, key: str) -> Effect | None:
        column = pathway.species_index[key]
        return None if pathway.species[column].fixed else prediction.effect(row_of[change], column)

    def frame(row: int) -> Frame:
        change = prediction.changes[row]

        def mark(key: str) -> Mark:
            if not (effect := found(change.name, key)):
                return Mark(value="held fixed")
            cell, size = (row, pathway.species_index[key]), "" if effect.estimate is None else fold(effect.estimate)
            side = _SIDES.meanings[effects.sides[cell]]
            said = Mark.inferred(int(effects.classes[cell]), size, effects.sure[cell], side)
            return said.signed("✗") if (change.name, key) in wrong else said

        focus = dict(zip(pathway.species_index, effects.weights[row].tolist(), strict=True))
        return Frame(
            change.name, title(change, names), mark, dict.fromkeys(change.folds, "the changed reaction"), focus
        )

    def details(drawn: Sequence[str], frames: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        cells = ((key, one.key, found(one.key, key)) for one in frames for key in drawn)
        return {
            (key, name): _detail(result, effect) if effect else Detail("It is held fixed.")
            for key, name, effect in cells
        }

    return Map(
        'Each box gives the predicted effect. "Sure" is the probability that its direction is right, where up and down '
        f"mean by more than {fold(prediction.threshold)}."
        + first_of(len(rows), len(prediction.changes), "changes that move most"),
        names,
        list(map(frame, rows)),
        effects.scale,
        SURENESS,
        details,
        slider="Change",
        signs={"✗": "simulation differs"},
    )


def _detail(result: CheckedPerturbation, effect: Effect) -> Detail:
    said = []
    if effect.estimate is not None and effect.interval:
        said.append(f"Estimate: {fold(effect.estimate)}; 80% interval: {interval(*effect.interval)}.")
    if effect.proved:
        said.append(f"Under any kinetics: {effect.proved.replace('none', 'no change')}.")
    if measured := result.measured.get(effect[:2]):
        said.append(f"Measured: {fold(measured)}.")
    if found := result.simulated.get(effect[:2]):
        outcome = f"undetermined, {found.reason}" if found.log_fold is None else fold(math.exp(found.log_fold))
        said.append(f"Simulated: {outcome}.")
    chances = effect.p_down, effect.p_none, effect.p_up
    return Detail(" ".join(said), list(map(Bar, _SIDES.meanings, chances, _SIDES.colours))[::-1])


def _against_simulation(result: CheckedPerturbation) -> Scene:
    points = np.array([(result.log_fold(effect) or 0, effect.p_up - effect.p_down) for effect, _ in result.outcomes])
    least = math.log(result.prediction.threshold)
    reach = 1.5 * max(abs(points[:, 0]).max(), 10 * least, 0.1)
    x = axes.about_zero(-reach, reach, least or 0.01, "Simulated fold change (natural log)")
    y = axes.linear(-1.05, 1.05, "Probability of a rise, less that of a fall")
    under = [charts.band((-least, least), y.start, y.end, DOWN_TO_UP[3]), *RULE(x[:2], 0)]
    right = [effect.verdict == outcome for effect, outcome in result.outcomes]
    return charts.verdicts(x, y, points, right, ("verdict confirmed", "verdict wrong"), under)
