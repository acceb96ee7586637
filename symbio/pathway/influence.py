"""Who acts on whom in a pathway, with signs. Species and reactions are numbered in the pathway's order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from symbio.pathway.parts import Reaction, Species

Number = TypeVar("Number", int, float)
EITHER = 0
"""The sign of an influence that can go both ways, as of a substrate that also inhibits."""


@dataclass(frozen=True, eq=False)
class Influence:
    species_count: int
    rates: tuple[dict[int, int], ...]
    """For each reaction, the species that its net rate depends on, and the sign."""
    changes: tuple[dict[int, float], ...]
    """For each reaction, its net change of each species. Fixed species and catalysts are left out."""

    @classmethod
    def of(cls, all_species: Sequence[Species], reactions: Sequence[Reaction]) -> Influence:
        index = {species.id: row for row, species in enumerate(all_species)}
        rates, changes = [], []
        for reaction in reactions:
            rates.append({index[species]: sign for species, sign in _rate_signs(reaction).items()})
            net = {index[species]: change for species, change in reaction.net_changes.items()}
            changes.append({row: change for row, change in net.items() if not all_species[row].fixed})
        return cls(len(all_species), tuple(rates), tuple(changes))

    @cached_property
    def acts_on(self) -> tuple[dict[int, int], ...]:
        """For each species, the reactions whose rate depends on it, and the sign."""
        return self._by_species(self.rates)

    @cached_property
    def changed_by(self) -> tuple[dict[int, float], ...]:
        """For each species, the reactions that change it, and by how much."""
        return self._by_species(self.changes)

    def _by_species(self, by_reaction: tuple[dict[int, Number], ...]) -> tuple[dict[int, Number], ...]:
        reactions: tuple[dict[int, Number], ...] = tuple({} for _ in range(self.species_count))
        for column, values in enumerate(by_reaction):
            for row, value in values.items():
                reactions[row][column] = value
        return reactions

    @cached_property
    def targets(self) -> tuple[dict[int, int], ...]:
        """For each species, the species whose rate of change depends on it (itself included), and the sign."""
        targets: tuple[dict[int, int], ...] = tuple({} for _ in range(self.species_count))
        for signs, changes in zip(self.rates, self.changes, strict=True):
            for source, sign in signs.items():
                for target, change in changes.items():
                    _combine(targets[source], target, sign if change > 0 else -sign)
        return targets


def _rate_signs(reaction: Reaction) -> dict[str, int]:
    changes = reaction.net_changes
    # A catalyst speeds a reaction up unless it is named as an inhibitor.
    signs = {
        species: 1 for species, _ in reaction.substrates if species in changes or species not in reaction.inhibitors
    }
    if reaction.reversible:
        for species, change in changes.items():
            if change > 0:
                _combine(signs, species, -1)
    for sign, regulators in ((1, reaction.activators), (-1, reaction.inhibitors)):
        for species in regulators:
            _combine(signs, species, sign)
    return signs


def _combine(signs: dict, key: object, sign: int) -> None:
    signs[key] = sign if signs.get(key, sign) == sign else EITHER
