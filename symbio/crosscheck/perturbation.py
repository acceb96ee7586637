"""Predicted effects of a perturbation beside measured ones, and beside simulated ones where there are kinetics."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symbio.errors import InputError
from symbio.perturbation.effects import VERDICTS, Effect, Perturbation
from symbio.perturbation.measured import read_measured
from symbio.progress import Progress
from symbio.results import Result
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    from symbio import simulation
    from symbio.measurements import Data
    from symbio.measurements.matching import NameMap

CLEAR_FOLD = 1.5
"""A measurement has moved when it passes this, or the threshold if that is larger."""
NOISE = 1.2
"""The fold by which a measurement may miss an interval, which is for the true change."""


class Score(NamedTuple):
    """How a prediction fares against measurements."""

    compared: int
    moved: int
    right_direction: int
    """Of those that moved."""
    covered: int
    """Of all that were compared: within the 80% interval, give or take noise."""
    auroc_up: float | None
    """The chance that one that rose has a higher `p_up` than one that did not."""
    auroc_down: float | None


@dataclass(frozen=True, eq=False)
class CheckedPerturbation(Result):
    prediction: Perturbation
    simulated: Mapping[tuple[str, str], simulation.Effect] = field(default_factory=dict)
    """By change and species. Empty when nothing was simulated."""
    measured: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """Fold changes, likewise."""
    notes: tuple[str, ...] = ()

    @cached_property
    def outcomes(self) -> list[tuple[Effect, str]]:
        """Each prediction that simulation could judge, with the simulated "up", "none" or "down"."""
        if not self.simulated:
            return []
        least = math.log(self.prediction.threshold)
        found = ((one, self.log_fold(one)) for one in self.prediction.effects)
        return [(effect, VERDICTS[1 + (x > least) - (x < -least)]) for effect, x in found if x is not None]

    def log_fold(self, effect: Effect) -> float | None:
        found = self.simulated.get(effect[:2])
        return found.log_fold if found else None

    def agreement(self) -> dict[str, int]:
        """Count the effects judged and those with the right verdict; those that moved, and with the right direction."""
        moved = [
            (effect.p_up - effect.p_down) * (1 if to == "up" else -1) for effect, to in self.outcomes if to != "none"
        ]
        return {
            "judged": len(self.outcomes),
            "right_verdict": sum(effect.verdict == outcome for effect, outcome in self.outcomes),
            "moved": len(moved),
            "right_direction": sum(lean > 0 for lean in moved),
        }

    @cached_property
    def compared(self) -> list[tuple[Effect, float]]:
        """Each effect that was measured, with that fold change."""
        effects = self.prediction.effects if self.measured else ()
        return [(effect, self.measured[effect[:2]]) for effect in effects if effect[:2] in self.measured]

    @property
    def clear_fold(self) -> float:
        return max(self.prediction.threshold, CLEAR_FOLD)

    @cached_property
    def score(self) -> Score | None:
        if not self.compared:
            return None
        folds, up, down, low, high = np.array(
            [(fold, one.p_up, one.p_down, *(one.interval or (np.nan, np.nan))) for one, fold in self.compared]
        ).T
        rose, fell = folds > self.clear_fold, folds < 1 / self.clear_fold
        return Score(
            len(folds),
            int((rose | fell).sum()),
            int((rose & (up > down) | fell & (down > up)).sum()),
            int(((low / NOISE <= folds) & (folds <= high * NOISE)).sum()),
            _auroc(up, rose),
            _auroc(down, fell),
        )

    def rows(self) -> list[dict[str, Any]]:
        return self._beside(self.prediction.rows())

    def _beside(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for row in rows:
            found = self.simulated.get(key := (row["reaction"], row["species"]))
            row["simulated"], row["reason"] = (found.log_fold, found.reason) if found else (None, None)
            if self.measured:
                row["measured"] = self.measured.get(key)
        return rows

    def to_dict(self) -> dict[str, Any]:
        agreement, score = self.agreement() if self.simulated else None, self.score and self.score._asdict()
        document = self.prediction.to_dict()
        return document | {"effects": self._beside(document["effects"]), "agreement": agreement, "score": score}


def _auroc(chances: np.ndarray, happened: np.ndarray) -> float | None:
    if happened.all() or not happened.any():
        return None
    others = np.sort(chances[~happened])
    beaten = sum(others.searchsorted(chances[happened], side) for side in ("left", "right"))
    return float(np.mean(beaten) / 2 / len(others))


def check_perturbation(
    prediction: Perturbation,
    data: Data | None = None,
    *,
    name_map: NameMap = None,
    compartment: str | None = None,
    simulate: bool = True,
    time_limit: float = 120.0,
    progress: Progress | None = None,
) -> CheckedPerturbation:
    """Set measurements beside a prediction, and simulate the same changes if the pathway has kinetics.

    Args:
        prediction: What `perturb` returned.
        data: Measured changes. With several conditions or changes, each condition has its gene or reaction in its name.
        name_map: Names of the table, and the species that they mean.
        compartment: Where the names that give none were measured. By default, in the whole cell.
        simulate: Whether to simulate.
        time_limit: In seconds of processor time.
        progress: Called with the reactions simulated, and their total.

    Returns:
        The prediction's rows, with the `measured` fold change, and the natural log of the `simulated` one or the
        `reason` for none. `score` and `agreement()` sum those up.
    """
    checked = CheckedPerturbation(prediction, notes=prediction.notes)
    if data is not None:
        checked = _with_measurements(checked, data, name_map, compartment)
    return _with_simulation(checked, time_limit, progress) if simulate and prediction.pathway.sbml else checked


def _with_measurements(
    checked: CheckedPerturbation, data: Data, name_map: NameMap, compartment: str | None
) -> CheckedPerturbation:
    prediction = checked.prediction
    table = read_measured(prediction.pathway, data, name_map, compartment)
    notes, columns = list(table.notes), {}
    words = [set(re.split(r"[^a-z0-9]+", label.lower())) for label in table.labels]
    for change in prediction.changes:
        wanted = {word for name in change.targets for word in re.split(r"[^a-z0-9]+", name.removeprefix("R_").lower())}
        fitting = [
            column for column, own in enumerate(words) if wanted <= own or len(words) == len(prediction.changes) == 1
        ]
        if fitting:
            # The name with the fewest other words; and of a time course, the last time.
            columns[change.name] = min(reversed(fitting), key=lambda column: len(words[column]))
    if not columns:
        raise InputError(
            f"No condition of the data ({listed(table.labels)}) is named after {listed(prediction.reactions)}. "
            "Give one change and one condition, or name each condition after its gene or reaction."
        )
    if len(table.labels) > 1 or len(prediction.changes) > 1:
        pairs = (f'{name} with "{table.labels[column]}"' for name, column in columns.items())
        notes.append(f"Compared: {listed(pairs, 4, '')}.")
    if table.kind != "folds":
        notes.append(f"The {table.kind} are shown as the fold changes that they typically stand for.")
    if pools := [name for name in table.names if name not in prediction.pathway.species_index]:
        notes.append(f"Pools of several compounds are not compared: {listed(pools)}.")
    if censored := [name for column in columns.values() for name in table.censored_in(column)]:
        notes.append(
            f"These are below detection on one side, so their measured fold is only a stand-in: {listed(censored)}."
        )
    measured = {
        (change, name): math.exp(log)
        for change, column in columns.items()
        for name, log in zip(table.names, table.logs[:, column].tolist(), strict=True)
        if not math.isnan(log)
    }
    return replace(checked, measured=measured, notes=(*checked.notes, *notes))


def _with_simulation(checked: CheckedPerturbation, time_limit: float, progress: Progress | None) -> CheckedPerturbation:
    from symbio.simulation import reaction_effects

    by_fold: dict[float, dict[str, list[str]]] = {}
    simulated: dict[tuple[str, str], simulation.Effect] = {}
    notes = list(checked.notes)
    for change in checked.prediction.changes:
        if len(change.folds) > 1:
            notes.append("A change of several reactions at once is not simulated.")
            continue
        ((reaction, fold),) = change.folds.items()
        by_fold.setdefault(fold, {}).setdefault(reaction, []).append(change.name)
    for fold, names in by_fold.items():
        found = reaction_effects(
            checked.prediction.pathway, list(names), fold, time_limit=time_limit, progress=progress
        )
        simulated |= {(name, one.species): one for one in found.effects for name in names[one.reaction]}
        notes += found.notes
    checked = replace(checked, simulated=simulated)
    return replace(checked, notes=(*dict.fromkeys(notes), *_broken_proofs(checked)))


def _broken_proofs(checked: CheckedPerturbation) -> Iterator[str]:
    broken = [
        f"{effect.reaction} on {effect.species}"
        for effect, outcome in checked.outcomes
        if outcome != "none" and effect.if_settled in ("none", f"not {outcome}")
    ]
    if broken:
        yield (
            f"Simulation contradicts what the reactions alone imply for {listed(broken)}. The model has several steady "
            "states, or rules or events that act outside its reactions. Trust the simulation there."
        )
