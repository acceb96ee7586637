"""The robustness heat map, and prediction against simulation."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from symbio.crosscheck.robustness import CheckedPair, CheckedRobustness
from symbio.presentation.names import Names
from symbio.presentation.robustness import DEFINITION
from symbio.report import charts
from symbio.report.charts import RULE
from symbio.report.colours import BLUE, SENSITIVE_TO_ROBUST, Scale
from symbio.report.plans import SURENESS, Bar, Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Scene
from symbio.robustness.prediction import NO_PATH, Robustness
from symbio.wording.phrases import interval

_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9)
_RANGES = ("up to 0.1", "0.1 to 0.3", "0.3 to 0.5", "0.5 to 0.7", "0.7 to 0.9", "over 0.9")
_PREDICTED = Scale("Probability of being robust", _RANGES, SENSITIVE_TO_ROBUST)
_VERDICTS = Scale("Likelier", ("not robust", "robust"), (SENSITIVE_TO_ROBUST[2], SENSITIVE_TO_ROBUST[-1]))
_SIMULATED = _PREDICTED._replace(title="Simulated robustness r")


def _class(value: float | None) -> int:
    return -1 if value is None else bisect_left(_EDGES, value)


def predicted(result: Robustness, names: Names) -> Iterator[Plan]:
    return checked(CheckedRobustness.unchecked(result), names)


def checked(result: CheckedRobustness, names: Names) -> Iterator[Plan]:
    pathway = names.pathway
    answered = {pair.input for pair in result.pairs if pair.p_robust is not None}  # not those that start at zero
    listed = [pair for pair in result.pairs if pair.input in answered] or result.pairs
    (inputs, all_inputs), (outputs, all_outputs) = (_most_sensitive(listed, side) for side in range(2))
    wanted = set(inputs)
    pairs = {pair[:2]: pair for pair in result.pairs if pair.input in wanted}
    grid = [[pairs[one, other] for other in outputs] for one in inputs]
    rows = "Input", [names.species(key) for key in inputs]
    columns = "Output", [names.species(key) for key in outputs]
    cut = first_of(len(inputs), all_inputs, "inputs that matter most")
    cut += first_of(len(outputs), all_outputs, "outputs that are least robust")

    def prediction() -> Scene:
        marks: charts.Masks = {
            ("o", "no path: robust by structure"): [[pair.basis == NO_PATH for pair in row] for row in grid],
            ("x", "simulation differs"): [[pair.agrees is False for pair in row] for row in grid],
        }
        return charts.heat_map([[_class(p.p_robust) for p in row] for row in grid], _PREDICTED, rows, columns, marks)

    def simulation() -> Scene:
        marks: charts.Masks = {("_", "not settled"): [[pair.settled is False for pair in row] for row in grid]}
        classes = [[_class(pair.simulated) for pair in row] for row in grid]
        return charts.heat_map(classes, _SIMULATED, rows, columns, marks, "undetermined")

    caption = DEFINITION
    if len(result.pairs) > 1 or not pathway:
        yield Chart("robustness", "Predicted robustness", caption + cut, prediction)
    if pathway:
        yield _map(names, pairs, inputs, caption + first_of(len(inputs), all_inputs, "inputs that matter most"))
    if ranged := [
        pair for pair in result.pairs if pair.interval and pair.basis != NO_PATH and pair.input != pair.output
    ]:
        yield _estimates(ranged, names)
    if influences := result.prediction.influences[: charts.MOST_BARS]:
        effects = {names.reaction(one.reaction): one.effect for one in influences}
        caption = "Found by taking each reaction out of the pathway in turn."
        quantity = "What the reaction adds to the probability of being robust"
        yield Chart("influences", "Influential reactions", caption, lambda: charts.plain_bars(effects, quantity))
    if len(judged := [pair for pair in result.pairs if pair.agrees is not None]) > 1:
        yield Chart("simulated", "Simulated robustness", f"At time {result.until:g}.{cut}", simulation)
        caption = "Both call a pair robust above 0.5."
        yield Chart("simulation", "Prediction against simulation", caption, lambda: _against_simulation(judged))


def _estimates(pairs: Sequence[CheckedPair], names: Names) -> Chart:
    shown = sorted(pairs, key=lambda pair: pair.p_robust or 0)[: charts.MOST_BARS]
    labels = [f"{names.species(pair.output)} to {names.species(pair.input)}" for pair in shown]
    spans = [(pair.estimate, *(pair.interval or ())) for pair in shown]
    simulated = {"simulated": [math.nan if pair.simulated is None else pair.simulated for pair in shown]}
    return Chart(
        "estimates",
        "The least robust pairs",
        "The robustness r of an output to an input is 1 when the output does not move, and robust is above 0.5."
        + first_of(len(shown), len(pairs), "pairs least likely robust"),
        lambda: charts.ranges(labels, spans, "Robustness r", simulated, log=False),
    )


def _sensitivity(pair: CheckedPair) -> float:
    """Return the probability that the pair is not robust. One with no answer counts for nothing."""
    return 0 if pair.p_robust is None else 1 - pair.p_robust


def _most_sensitive(pairs: Sequence[CheckedPair], side: int) -> tuple[list[str], int]:
    """Return the inputs or the outputs that a heat map has room for, in their own order, and how many there are."""
    weight = defaultdict[str, float](float)
    for pair in pairs:
        weight[pair.output if side else pair.input] += _sensitivity(pair)
    kept = set(sorted(weight, key=lambda key: -weight[key])[: charts.MOST_CELLS])
    return [key for key in weight if key in kept], len(weight)


def _map(names: Names, pairs: dict[tuple[str, str], CheckedPair], inputs: list[str], caption: str) -> Map:
    outputs = list(dict.fromkeys(output for _, output in pairs))

    def frame(source: str) -> Frame:
        def mark(key: str) -> Mark:
            pair = pairs.get((source, key))
            if key == source or pair is None or pair.p_robust is None:
                return Mark(outline="heavy", value="the input") if key == source else Mark()
            robust = pair.p_robust > 0.5
            found = Mark.inferred(int(robust), _VERDICTS.meanings[robust], max(pair.p_robust, 1 - pair.p_robust))
            return found.signed("✗") if pair.agrees is False else found

        focus = {key: _sensitivity(pairs[source, key]) for key in outputs} | {source: 1}
        return Frame(source, f"robustness to {names.species(source)}", mark, focus=focus)

    def detail(pair: CheckedPair) -> Detail:
        said = [f"Basis: {pair.basis}."]
        if pair.estimate is not None and pair.interval:
            said.append(f"Estimated r: {pair.estimate:.2f}; 80% interval: {interval(*pair.interval, unit='')}.")
        said += [] if pair.simulated is None else [f"Simulated r: {pair.simulated:.2f}; robust is above 0.5."]
        said += [f"Simulation is undetermined: {pair.reason}."] if pair.reason else []
        return Detail(" ".join(said), [] if pair.p_robust is None else [Bar("robust", pair.p_robust, BLUE)])

    def details(drawn: Sequence[str], frames: Sequence[Frame]) -> dict[tuple[str, str], Detail]:
        return {(key, one.key): detail(pair) for one in frames for key in drawn if (pair := pairs.get((one.key, key)))}

    return Map(
        caption,
        names,
        list(map(frame, inputs)),
        _VERDICTS,
        {**SURENESS, "none": "no prediction"},
        details,
        slider="Input",
        start=max(range(len(inputs)), key=lambda row: sum(_sensitivity(pairs[inputs[row], key]) for key in outputs)),
        signs={"✗": "simulation differs"},
    )


def _against_simulation(pairs: Sequence[CheckedPair]) -> Scene:
    titles = _SIMULATED.title, f"Predicted {_PREDICTED.title.lower()}"
    x, y = (axes.linear(-0.04, 1.04, title, 6) for title in titles)
    points = [(pair.simulated or 0, pair.p_robust or 0) for pair in pairs]
    right = [bool(pair.agrees) for pair in pairs]
    return charts.verdicts(x, y, points, right, ("agree", "differ"), [*RULE(x[:2], 0.5), *RULE(0.5, y[:2])])
