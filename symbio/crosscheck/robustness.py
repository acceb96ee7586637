"""Predicted robustness beside the simulated value, where the pathway has kinetics."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from symbio.pathway import PathwayLike, as_pathway
from symbio.progress import Progress
from symbio.results import Result
from symbio.robustness import Model, Robustness, predict_robustness
from symbio.robustness.dataset import ROBUST_ABOVE
from symbio.robustness.prediction import NETWORK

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

    @property
    def disagreements(self) -> list[CheckedPair]:
        """The widest gaps first."""
        wrong = (pair for pair in self.pairs if pair.agrees is False)
        return sorted(wrong, key=lambda pair: -abs((pair.p_robust or 0) - (pair.simulated or 0)))

    def rows(self) -> list[dict[str, Any]]:
        return [pair._asdict() for pair in self.pairs]

    def to_dict(self) -> dict[str, Any]:
        return self.prediction.about() | {
            "until": self.until,
            "settled": self.settled,
            "pairs": self.rows(),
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
    """Predict each pair's robustness, and simulate it too if the pathway has kinetics."""
    pathway = as_pathway(pathway)
    inputs, outputs = pathway.species_ids(inputs), pathway.species_ids(outputs)
    prediction = predict_robustness(pathway, inputs, outputs, model=model, explain=explain, progress=progress)
    if not (simulate and pathway.sbml):
        return CheckedRobustness(
            prediction, tuple(CheckedPair(*pair) for pair in prediction.pairs), notes=prediction.notes
        )

    from symbio.simulation import robustness_values

    values = robustness_values(pathway, inputs, outputs, until, time_limit=time_limit, progress=progress)
    pairs = tuple(
        CheckedPair(*predicted, simulated.r, simulated.settled, simulated.reason)
        for predicted, simulated in zip(prediction.pairs, values.pairs, strict=True)
    )
    notes = list(prediction.notes)
    if until != TRAINED_UNTIL:
        notes.append(f"The time {until:g} applies to simulation only. The prediction is for the time that it learned.")
    if beyond := sum(pair.agrees is False and pair.basis != NETWORK for pair in pairs):
        notes.append(
            f"In {beyond} pair(s), simulation contradicts what the reactions alone imply. The model links them some "
            "other way, as by an event, an initial assignment or a changing volume. Trust the simulation there."
        )
    return CheckedRobustness(prediction, pairs, until, values.settled, (*notes, *values.notes))
