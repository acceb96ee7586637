"""Predicted robustness beside the simulated value, where the pathway has kinetics."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from symbio.pathway import PathwayLike, as_pathway
from symbio.progress import Progress
from symbio.results import Result, as_row
from symbio.robustness import Model, Prediction, Robustness, predict_robustness
from symbio.robustness.dataset import ROBUST_ABOVE
from symbio.robustness.prediction import NETWORK
from symbio.wording.phrases import listed

TRAINED_UNTIL = 250.0


class CheckedPair(NamedTuple):
    input: str
    output: str
    p_robust: float | None
    basis: str
    simulated: float | None = None
    """The robustness value r."""
    settled: bool | None = None
    reason: str | None = None
    """Why simulation gave no value."""
    estimate: float | None = None
    interval: tuple[float, float] | None = None
    proof: str | None = None

    @classmethod
    def of(cls, predicted: Prediction, simulated: tuple[Any, Any, Any] = (None, None, None)) -> CheckedPair:
        return cls(*predicted[:4], *simulated, *predicted[4:])

    @property
    def agrees(self) -> bool | None:
        if self.p_robust is None or self.simulated is None:
            return None
        return (self.p_robust > 0.5) == (self.simulated > ROBUST_ABOVE)


@dataclass(frozen=True)
class CheckedRobustness(Result):
    prediction: Robustness
    pairs: tuple[CheckedPair, ...]
    until: float | None = None
    """None when nothing was simulated."""
    settled: bool | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def unchecked(cls, prediction: Robustness) -> CheckedRobustness:
        return cls(prediction, tuple(map(CheckedPair.of, prediction.pairs)), notes=prediction.notes)

    @property
    def disagreements(self) -> list[CheckedPair]:
        """The widest gaps first."""
        wrong = (pair for pair in self.pairs if pair.simulated is not None and pair.agrees is False)
        return sorted(wrong, key=lambda pair: -abs((pair.p_robust or 0) - (pair.simulated or 0)))

    def rows(self) -> list[dict[str, Any]]:
        return list(map(as_row, self.pairs))

    def to_dict(self) -> dict[str, Any]:
        return self.prediction.about() | {
            "until": self.until,
            "settled": self.settled,
            "pairs": [pair._asdict() for pair in self.pairs],
            "disagreements": [pair._asdict() for pair in self.disagreements],
        }


def check_robustness(
    pathway: PathwayLike,
    inputs: Iterable[str] | str | None = None,
    outputs: Iterable[str] | str | None = None,
    *,
    model: Model | str | Path | None = None,
    explain: bool = True,
    simulate: bool = True,
    until: float = TRAINED_UNTIL,
    time_limit: float = 120.0,
    progress: Progress | None = None,
) -> CheckedRobustness:
    """Predict each pair's robustness, and simulate it too if the pathway has kinetics.

    Args:
        pathway, inputs, outputs, model, explain, progress: As for `predict_robustness`.
        simulate: False reads no rate law.
        until: The time at which simulation reads the outputs.
        time_limit: For simulation, in seconds of processor time.

    Returns:
        The rows of `predict_robustness`, with the `simulated` r, whether the output had `settled`, and the `reason`
        where there is no value. `disagreements` are the pairs in which the two fall on opposite sides of 0.5.
    """
    pathway = as_pathway(pathway)
    prediction = predict_robustness(
        pathway,
        inputs,
        outputs,
        model=model,
        explain=explain,
        simulate=simulate,
        time_limit=time_limit,
        progress=progress,
    )
    if not (simulate and pathway.sbml and prediction.pairs):
        return CheckedRobustness.unchecked(prediction)

    from symbio.simulation import robustness_values

    inputs = dict.fromkeys(pair.input for pair in prediction.pairs)
    outputs = dict.fromkeys(pair.output for pair in prediction.pairs)
    values = robustness_values(pathway, inputs, outputs, until, time_limit=time_limit, progress=progress)
    pairs = [
        CheckedPair.of(predicted, (simulated.r, simulated.settled, simulated.reason))
        for predicted, simulated in zip(prediction.pairs, values.pairs, strict=True)
    ]
    notes = list(prediction.notes)
    if until != TRAINED_UNTIL:
        notes.append(f"The time {until:g} applies to simulation only. The prediction is for the time that it learned.")
    if beyond := sum(pair.agrees is False and pair.basis != NETWORK for pair in pairs):
        notes.append(
            f"In {beyond} pair(s), simulation contradicts what the reactions alone imply. The model links them some "
            "other way, as by an event, an initial assignment or a changing volume. Trust the simulation there."
        )
    sensitive = (pair for pair, value in zip(pairs, values.pairs, strict=True) if value.robust is False)
    if refuted := sorted({pair.output for pair in sensitive if pair.proof}):
        pairs = [pair._replace(proof=None) if pair.output in refuted else pair for pair in pairs]
        notes.append(
            f"The reactions alone would make {listed(refuted)} absolutely robust, but in simulation that does not "
            "hold, so no proof is given. The model has other kinetics, or reaches no such steady state in time."
        )
    return CheckedRobustness(prediction, tuple(pairs), until, values.settled, (*notes, *values.notes))
