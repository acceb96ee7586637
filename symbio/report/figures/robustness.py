"""The robustness heat map, and prediction against simulation."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from symbio.crosscheck.robustness import CheckedPair, CheckedRobustness
from symbio.presentation.names import Names
from symbio.presentation.robustness import DEFINITION
from symbio.report import charts
from symbio.report.colours import BLUE, FAINT, ORANGE, SENSITIVE_TO_ROBUST, Scale
from symbio.report.plans import Bar, Chart, Detail, Frame, Map, Mark, Outline, Plan, first_of
from symbio.robustness.prediction import NO_PATH, Robustness

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbio.pathway import Pathway

_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9)
_RANGES = ("up to 0.1", "0.1 to 0.3", "0.3 to 0.5", "0.5 to 0.7", "0.7 to 0.9", "over 0.9")
_PREDICTED = Scale("Probability of being robust", _RANGES, SENSITIVE_TO_ROBUST)
_SIMULATED = _PREDICTED._replace(title="Simulated robustness r")


def _class(value: float | None) -> int:
    return -1 if value is None else bisect_left(_EDGES, value)


def predicted(result: Robustness, names: Names) -> Iterator[Plan]:
    return checked(CheckedRobustness(result, tuple(CheckedPair(*pair) for pair in result.pairs)), names)


def checked(result: CheckedRobustness, names: Names) -> Iterator[Plan]:
    pathway = names.pathway
    (inputs, all_inputs), (outputs, all_outputs) = (_most_sensitive(result.pairs, side) for side in range(2))
    wanted = set(inputs)
    pairs = {pair[:2]: pair for pair in result.pairs if pair.input in wanted}
    grid = [[pairs[one, other] for other in outputs] for one in inputs]
    rows = "Input, whose initial amount varies", [names.species(key) for key in inputs]
    columns = "Output", [names.species(key) for key in outputs]
    cut = first_of(len(inputs), all_inputs, "inputs that matter most")
    cut += first_of(len(outputs), all_outputs, "outputs that are least robust")

    def prediction() -> Figure:
        marks = {
            (".", "no path: robust by structure"): [[pair.basis == NO_PATH for pair in row] for row in grid],
            ("x", "simulation differs"): [[pair.agrees is False for pair in row] for row in grid],
        }
        return charts.heat_map([[_class(p.p_robust) for p in row] for row in grid], _PREDICTED, rows, columns, marks)

    def simulation() -> Figure:
        marks = {("_", "not settled"): [[pair.settled is False for pair in row] for row in grid]}
        classes = [[_class(pair.simulated) for pair in row] for row in grid]
        return charts.heat_map(classes, _SIMULATED, rows, columns, marks, "undetermined")

    caption = DEFINITION
    if len(result.pairs) > 1 or not pathway:
        yield Chart("robustness", "Predicted robustness", caption + cut, prediction)
    if pathway:
        yield _map(
            pathway, names, pairs, inputs, caption + first_of(len(inputs), all_inputs, "inputs that matter most")
        )
    if influences := result.prediction.influences[: charts.MOST_BARS]:
        effects = {one.reaction: one.effect for one in influences}
        caption = "Found by taking each reaction out of the pathway in turn."
        quantity = "What the reaction adds to the probability of being robust"
        yield Chart("influences", "Influential reactions", caption, lambda: charts.plain_bars(effects, quantity))
    if len(judged := [pair for pair in result.pairs if pair.agrees is not None]) > 1:
        yield Chart("simulated", "Simulated robustness", f"At time {result.until:g}.{cut}", simulation)
        caption = "Both call a pair robust above 0.5."
        yield Chart("simulation", "Prediction against simulation", caption, lambda: _against_simulation(judged))


def _most_sensitive(pairs: Sequence[CheckedPair], side: int) -> tuple[list[str], int]:
    """Return the inputs or the outputs that a heat map has room for, in their own order, and how many there are."""
    weight = Counter[str]()
    for pair in pairs:
        weight[pair[:2][side]] += pair.p_robust is not None and pair.p_robust <= 0.5
    kept = {key for key, _ in weight.most_common(charts.MOST_CELLS)}
    return [key for key in weight if key in kept], len(weight)


def _map(
    pathway: Pathway, names: Names, pairs: dict[tuple[str, str], CheckedPair], inputs: list[str], caption: str
) -> Map:
    def frame(source: str) -> Frame:
        def mark(key: str) -> Mark:
            pair = pairs.get((source, key))
            if pair is None or pair.p_robust is None:
                return Mark(outline="heavy" if key == source else "none")
            outline: Outline = "heavy" if key == source else "dashed" if pair.agrees is False else "plain"
            return Mark(_class(pair.p_robust), outline, f"{pair.p_robust:.2f}")

        return Frame(source, f"robustness to {source}", mark)

    def detail(pair: CheckedPair) -> Detail:
        found = (("predicted to be robust", pair.p_robust), ("simulated r", pair.simulated))
        bars = [Bar(label, value, _PREDICTED.colours[_class(value)]) for label, value in found if value is not None]
        return Detail(
            f"Basis: {pair.basis}." + f" Simulation is undetermined: {pair.reason}." * bool(pair.reason), bars
        )

    def details(drawn: Sequence[str]) -> dict[tuple[str, int], Detail]:
        cells = ((key, row, pairs.get((source, key))) for row, source in enumerate(inputs) for key in drawn)
        return {(key, row): detail(pair) for key, row, pair in cells if pair}

    outputs = list(dict.fromkeys(output for _, output in pairs))
    return Map(
        caption,
        names,
        list(map(frame, inputs)),
        _PREDICTED,
        {"heavy": "the input", "dashed": "simulation differs", "none": "no prediction"},
        details,
        slider="Input",
        start=min(range(len(inputs)), key=lambda row: sum(pairs[inputs[row], key].p_robust or 0 for key in outputs)),
        focus=[*inputs, *outputs] if len(outputs) < len(pathway.species) else inputs,
        interest={key: 1 - (pairs[inputs[0], key].p_robust or 0) for key in outputs},
    )


def _against_simulation(pairs: Sequence[CheckedPair]) -> Figure:
    groups = {
        group: [(pair.simulated or 0, pair.p_robust or 0) for pair in pairs if pair.agrees is agrees]
        for agrees, group in ((True, ("agree", "o", BLUE)), (False, ("differ", "x", ORANGE)))
    }
    figure, axes = charts.scatter(groups, _SIMULATED.title, f"Predicted {_PREDICTED.title.lower()}")
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    for rule in (axes.axhline, axes.axvline):
        rule(0.5, color=FAINT, linewidth=0.6, zorder=0)
    return figure
