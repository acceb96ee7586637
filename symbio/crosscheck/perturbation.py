"""Predicted effects of a perturbation beside the simulated ones, where the pathway has kinetics."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from symbio.perturbation.effects import MOVED, VERDICTS, Effect, Perturbation
from symbio.progress import Progress
from symbio.results import Result
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    from symbio import simulation


@dataclass(frozen=True, eq=False)
class CheckedPerturbation(Result):
    prediction: Perturbation
    simulated: Mapping[tuple[str, str], simulation.Effect] = field(default_factory=dict)
    """By reaction and species. Empty when nothing was simulated."""
    notes: tuple[str, ...] = ()

    @cached_property
    def outcomes(self) -> list[tuple[Effect, str]]:
        """Each prediction that simulation could judge, with the simulated "up", "none" or "down"."""
        found = ((effect, self.log_fold(effect)) for effect in self.prediction.effects)
        return [(effect, VERDICTS[1 + (x > MOVED) - (x < -MOVED)]) for effect, x in found if x is not None]

    def log_fold(self, effect: Effect) -> float | None:
        return self.simulated[effect[:2]].log_fold if self.simulated else None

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

    def describe_agreement(self) -> str:
        return (
            "Simulation confirms {right_verdict} of {judged} verdicts, and the likelier direction for "
            "{right_direction} of the {moved} effects over 1%."
        ).format(**self.agreement())

    def rows(self) -> list[dict[str, Any]]:
        rows = self.prediction.rows()
        for row in rows:
            found = self.simulated.get((row["reaction"], row["species"]))
            row["simulated"], row["reason"] = (found.log_fold, found.reason) if found else (None, None)
        return rows

    def to_dict(self) -> dict[str, Any]:
        agreement = self.agreement() if self.simulated else None
        return self.prediction.about() | {"effects": self.rows(), "agreement": agreement}


def check_perturbation(
    prediction: Perturbation, *, simulate: bool = True, time_limit: float = 120.0, progress: Progress | None = None
) -> CheckedPerturbation:
    """Simulate the same changes, if the pathway has kinetics."""
    if not (simulate and prediction.pathway.sbml):
        return CheckedPerturbation(prediction, notes=prediction.notes)

    from symbio.simulation import reaction_effects

    found = reaction_effects(
        prediction.pathway, prediction.reactions, prediction.fold, time_limit=time_limit, progress=progress
    )
    checked = CheckedPerturbation(prediction, {effect[:2]: effect for effect in found.effects})
    return replace(checked, notes=(*prediction.notes, *found.notes, *_broken_proofs(checked)))


def _broken_proofs(checked: CheckedPerturbation) -> Iterator[str]:
    broken = [
        f"{effect.reaction} on {effect.species}"
        for effect, outcome in checked.outcomes
        if outcome != "none" and effect.proved in ("none", f"not {outcome}")
    ]
    if broken:
        yield (
            f"Simulation contradicts what the reactions alone imply for {listed(broken)}. The model has several steady "
            "states, or rules or events that act outside its reactions. Trust the simulation there."
        )
