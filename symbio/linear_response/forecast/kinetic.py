"""The predictor that reasons from kinetics: the learned network after a pulse, or fitted rate laws in a batch."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symbio.learned import Weights
from symbio.linear_response.forecast import batch, pulse
from symbio.linear_response.forecast.batch import Batch
from symbio.linear_response.forecast.distributions import KNOTS
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.forecast.features import Wiring
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway
from symbio.reference.orientation import Oriented
from symbio.wording.phrases import joined
from symbio.wording.remarks import Routine

_WORK = 4000
"""Species and reactions, times steps, that are predicted anew while readings are hidden."""
_FEWEST_TURNS, _MOST_TURNS = 2, 4
_OWN_SHARE = 0.15
"""The part of a species' uncertainty that it shares with no other."""


@dataclass(frozen=True, eq=False)
class Kinetic:
    settled: Oriented
    readings: Readings
    model: Weights
    seed: int
    substrates: Mask
    """For each reading, whether it runs down with nothing to supply it."""
    fitted: Batch | None

    @classmethod
    def of(cls, settled: Oriented, readings: Readings, model: Weights, seed: int) -> Kinetic:
        pathway = settled.pathway
        substrates, fitted = batch.running_down(pathway, readings), None
        if substrates.any() and len(pathway.species) <= batch.MOST_SPECIES:
            fitted = Batch.fit(pathway, readings, readings.main[substrates], seed)
        return cls(settled, readings, model, seed, substrates, fitted if fitted and fitted.fits_the_data else None)

    @property
    def pathway(self) -> Pathway:
        return self.settled.pathway

    @property
    def _wirings(self) -> list[tuple[Wiring, float]]:
        return pulse.wirings_of(self.settled)

    def distributions(self) -> Floats:
        """Return [species, time, knot]."""
        if self.fitted:
            return self.fitted.tabulated()
        every = np.arange(len(self.pathway.species))
        parts = [chance * pulse.predicted(self.model, one, self.readings, every) for one, chance in self._wirings]
        return np.sum(parts, axis=0)

    def while_hidden(self, hidden: Indices, conditions: int) -> Floats:
        """Return [reading, time, knot]. To save time they are hidden in a few groups, which is harder than alone."""
        readings, size = self.readings, len(self.pathway.species) + len(self.pathway.reactions)
        affordable = _WORK // (size * max(len(readings.elapsed), 4) * conditions)
        turns = min(int(np.clip(affordable, _FEWEST_TURNS, _MOST_TURNS)), len(hidden))
        below = np.empty((len(hidden), len(readings.elapsed), len(KNOTS)), KNOTS.dtype)
        for turn in range(turns):
            group = hidden[turn::turns]
            below[turn::turns] = self._predicted(readings.without(group), readings.main[group])
        return below

    def _predicted(self, readings: Readings, wanted: Indices) -> Floats:
        if self.fitted:
            return Batch.fit(self.pathway, readings, self.readings.main[self.substrates], self.seed).tabulated()[wanted]
        return pulse.predicted(self.model, pulse.for_hiding(self._wirings[0][0], readings), readings, wanted)

    def correlations(self, rows: Indices, columns: Indices) -> Floats:
        return (1 - _OWN_SHARE) * self._errors[rows] @ self._errors[columns].T

    @cached_property
    def _errors(self) -> Floats:
        """[species, member], in rows of length 1."""
        if self.fitted:
            courses = self.fitted.changes - self.fitted.changes.mean(0)
            members = courses.swapaxes(1, 2).reshape(-1, courses.shape[1])
        else:
            members = pulse.left_open(self._wirings[0][0], self.readings)
        return (members / np.maximum(np.linalg.norm(members, axis=0), 1e-12)).T

    @property
    def notes(self) -> list[str]:
        readings, species = self.readings, self.pathway.species
        used_up = joined(species[row].label for row in readings.main[self.substrates])
        if self.fitted:
            return [
                f"This is read as a batch, since {used_up} runs down and nothing supplies it: rate laws are fitted "
                "from the start. Intermediates with no initial concentration are assumed to start as traces."
            ]
        notes: list[str] = [*map(Routine, self._wirings[0][0].kinetics.notes)]
        if not self._wirings[0][0].kinetics.structure.made[readings.main[self.substrates]].all():
            notes.append(
                f"{used_up} runs down as in a batch, but no rate laws fit it (at most {batch.MOST_SPECIES} "
                "species are tried). The baseline is taken for a steady state, so intermediates may be misjudged."
            )
        if self.settled.open:
            names = joined((self.pathway.get_reaction(key).label for key in self.settled.open), 4)
            notes.append(
                f"Which way these reactions run is not known, so the way they are written counts a little: {names}."
            )
        if (groups := pulse.interleaved_groups(readings.elapsed)) > 1:
            count = len(readings.elapsed)
            notes.append(Routine(f"The {count} times are predicted in {groups} interleaved groups, with gaps filled."))
        if readings.stimulus is None and readings.seen.any():
            notes.append(
                Routine("No stimulus is named, so what set off the changes is inferred from the measurements.")
            )
        elif readings.stimulus is not None and not readings.seen[readings.stimulus]:
            name = species[readings.stimulus].label
            notes.append(f'The stimulus "{name}" is not measured; a rise of a few fold is assumed likeliest.')
        return notes
