"""The predicted effects of changing a reaction, beside simulation; and which reaction changed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from symbio.crosscheck.perturbation import CheckedPerturbation
from symbio.perturbation.effects import Effect, Perturbation
from symbio.perturbation.outcomes import MOVED
from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.colours import BLUE, DOWN_TO_UP, FAINT, ORANGE, Scale, level_scale
from symbio.report.plans import SURENESS, Bar, Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.wording.phrases import fold

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

    from symbio.perturbation import Diagnosis

_SURE = (0.7, 0.9)
_CHANCES = ("under 70%", "70 to 90%", "over 90%")
_EFFECT = Scale(
    "Likeliest effect, and how likely",
    (*(f"down, {chance}" for chance in _CHANCES[::-1]), "within 1%", *(f"up, {chance}" for chance in _CHANCES)),
    DOWN_TO_UP,
)
_SIDES = Scale("", ("down", "within 1%", "up"), (DOWN_TO_UP[0], DOWN_TO_UP[3], DOWN_TO_UP[-1]))
_MOST_FRAMES = 120


def _classes(probabilities: NDArray) -> NDArray:
    return 3 + (probabilities.argmax(-1) - 1) * (1 + np.searchsorted(_SURE, probabilities.max(-1)))


def predicted(result: Perturbation, names: Names) -> Iterator[Plan]:
    return checked(CheckedPerturbation(result), names)


def checked(result: CheckedPerturbation, names: Names) -> Iterator[Plan]:
    prediction = result.prediction
    pathway = prediction.pathway
    moves = (1 - prediction.probabilities[..., 1]) * [not species.fixed for species in pathway.species]
    free = [row for row, species in enumerate(pathway.species) if not species.fixed]
    columns = sorted(sorted(free, key=lambda row: -moves[:, row].sum())[: charts.MOST_CELLS])
    rows = sorted(np.argsort(-moves.sum(1), kind="stable")[: charts.MOST_CELLS].tolist())
    wrong = {effect[:2] for effect, outcome in result.outcomes if effect.verdict != outcome}
    species, reactions = [pathway.species[row].id for row in columns], [prediction.reactions[row] for row in rows]

    def heat_map() -> Figure:
        return charts.heat_map(
            _classes(prediction.probabilities[np.ix_(rows, columns)]),
            _EFFECT,
            (f"Reaction whose rate is multiplied by {prediction.fold:g}", reactions),
            ("Species", [names.species(key) for key in species]),
            {("x", "simulation differs"): [[(one, key) in wrong for key in species] for one in reactions]},
        )

    def bars() -> Figure:
        chances = prediction.probabilities[0, columns]
        order = np.argsort(chances[:, 0] - chances[:, 2], kind="stable")
        quantity = f"Probability, with the rate of {reactions[0]} multiplied by {prediction.fold:g}"
        return charts.bars([names.species(species[at]) for at in order], _SIDES, chances[order].T.tolist(), quantity)

    cut = first_of(len(columns), len(free), "species likeliest to move")
    cut += first_of(len(rows), len(prediction.reactions), "reactions that move most")
    caption = f"Predicted from structure alone.{cut}"
    yield _map(result, names, moves, wrong)
    yield Chart("effects", "Effects", caption, heat_map if len(rows) > 1 else bars)
    if result.outcomes:
        caption = f"{result.describe_agreement()} The grey band is within 1%."
        yield Chart("simulation", "Prediction against simulation", caption, lambda: _against_simulation(result))


def _map(result: CheckedPerturbation, names: Names, moves: NDArray, wrong: set[tuple[str, str]]) -> Map:
    prediction = result.prediction
    pathway, each = prediction.pathway, len(prediction.effects) // len(prediction.reactions)
    rows = sorted(np.argsort(-moves.sum(1), kind="stable")[:_MOST_FRAMES].tolist())
    effects = {effect[:2]: effect for row in rows for effect in prediction.effects[row * each : (row + 1) * each]}

    def frame(row: int) -> Frame:
        reaction = prediction.reactions[row]

        def mark(key: str) -> Mark:
            if not (effect := effects.get((reaction, key))):
                return Mark(value="held fixed")
            side = "unchanged" if effect.verdict == "none" else effect.verdict
            found = Mark.inferred(
                ("down", "none", "up").index(effect.verdict), side, max(effect.p_up, effect.p_none, effect.p_down)
            )
            return found.signed("✗") if (reaction, key) in wrong else found

        title = f"{names.reaction(reaction)} ×{prediction.fold:g}"
        focus = dict(zip(pathway.species_index, moves[row].tolist(), strict=True))
        return Frame(reaction, title, mark, dict.fromkeys(prediction.changes[row].folds, "changed"), focus)

    def detail(effect: Effect) -> Detail:
        said = [f"Under any kinetics: {effect.proved.replace('none', 'no change')}."] if effect.proved else []
        if found := result.simulated.get(effect[:2]):
            outcome = f"undetermined, {found.reason}" if found.log_fold is None else fold(math.exp(found.log_fold))
            said.append(f"Simulated: {outcome}.")
        chances = effect.p_down, effect.p_none, effect.p_up
        return Detail(" ".join(said), list(map(Bar, _SIDES.meanings, chances, _SIDES.colours))[::-1])

    def details(drawn: Sequence[str], frames: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        cells = ((key, one.key, effects.get((one.key, key))) for one in frames for key in drawn)
        return {(key, row): detail(effect) if effect else Detail("It is held fixed.") for key, row, effect in cells}

    return Map(
        'Which way each metabolite is predicted to move. "Sure" is the probability of that, and not its size.'
        + first_of(len(rows), len(prediction.reactions), "reactions that move most"),
        names,
        list(map(frame, rows)),
        _SIDES._replace(title="Likeliest effect"),
        SURENESS,
        details,
        slider="Reaction",
        signs={"✗": "simulation differs"},
    )


def _against_simulation(result: CheckedPerturbation) -> Figure:
    right, wrong = groups = ("verdict confirmed", "o", BLUE), ("verdict wrong", "x", ORANGE)
    points: dict[tuple[str, str, str], list[tuple[float, float]]] = {group: [] for group in groups}
    for effect, outcome in result.outcomes:
        points[right if effect.verdict == outcome else wrong].append(
            (result.log_fold(effect) or 0, effect.p_up - effect.p_down)
        )
    figure, axes = charts.scatter(points, "Simulated ln fold change", "Predicted p(up) − p(down)")
    axes.set_xscale("symlog", linthresh=MOVED, linscale=0.4)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xticks([tick for tick in axes.get_xticks() if tick and axes.get_xlim()[0] <= tick <= axes.get_xlim()[1]])
    axes.axvspan(-MOVED, MOVED, color=DOWN_TO_UP[3], zorder=0)
    axes.axhline(0, color=FAINT, linewidth=0.6, zorder=0)
    axes.set_ylim(-1.05, 1.05)
    return figure


def diagnosis(result: Diagnosis, names: Names) -> Iterator[Plan]:
    best = result.candidates[: charts.MOST_BARS]
    parts = Scale("Its rate went", ("up", "down"), (DOWN_TO_UP[-1], DOWN_TO_UP[0]))
    chances = [[one.p_up for one in best], [one.p_down for one in best]]
    yield Chart(
        "candidates",
        "Candidates",
        "If one reaction's rate changed." + first_of(len(best), len(result.candidates), "reactions likeliest"),
        lambda: charts.bars(
            [names.reaction(one.reaction) for one in best], parts, chances, "Probability of being the cause"
        ),
    )
    if names.pathway and result.kind == "folds":
        yield _clues(result, names)


def _clues(result: Diagnosis, names: Names) -> Map:
    from symbio.discretization import fold_levels

    levels, best = fold_levels(), result.candidates[:10]
    frames, details = [], {}
    for one in best:
        against = {clue.species for clue in one.opposing}
        marks = {
            key: Mark(levels.level_of(factor), "dashed" if key in against else "heavy", fold(factor))
            for key, factor in result.measured.items()
        }
        title = f"{one.rank}. {one.reaction} {one.direction}, {one.probability:.0%}"
        frames.append(Frame(one.reaction, title, defaultdict(Mark, marks).__getitem__, {one.reaction: "the candidate"}))
        for clue in (*one.supporting, *one.opposing):
            summary = f"Measured: ×{clue.fold:.3g}. It speaks {'against' if clue.species in against else 'for'} this."
            details[clue.species, one.reaction] = Detail(
                summary, [Bar("sampled responses that agree", clue.agreement, BLUE)]
            )
    return Map(
        "The measured fold changes, with each of the likeliest causes in turn.",
        names,
        frames,
        level_scale(levels),
        {"heavy": "measured", "dashed": "measured; speaks against it", "none": "not measured"},
        lambda *_: details,
        slider="Candidate",
        focus={key: math.tanh(abs(math.log(factor))) for key, factor in result.measured.items()},
    )
