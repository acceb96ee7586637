"""Who acts on whom in a pathway, with signs. Species and reactions are numbered in the pathway's order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from symbio.pathway.parts import Reaction, Species

Number = TypeVar("Number", int, float)
EITHER = 0
"""The sign of an influence that can go both ways, as of a substrate that also inhibits."""
SUBSTRATE, PRODUCT, ACTIVATOR, INHIBITOR = range(4)


class Term(NamedTuple):
    """One way in which a species enters a rate law."""

    species: int
    role: int
    """SUBSTRATE, PRODUCT (of a reversible reaction), ACTIVATOR or INHIBITOR."""
    coefficient: float


@dataclass(frozen=True, eq=False)
class Influence:
    species_count: int
    terms: tuple[tuple[Term, ...], ...]
    """For each reaction. A catalyst is an activator, unless it is named as an inhibitor."""
    rates: tuple[dict[int, int], ...]
    """For each reaction, the species that its net rate depends on, and the sign."""
    changes: tuple[dict[int, float], ...]
    """For each reaction, its net change of each species. Fixed species and catalysts are left out."""

    @classmethod
    def of(cls, all_species: Sequence[Species], reactions: Sequence[Reaction]) -> Influence:
        index = {species.id: row for row, species in enumerate(all_species)}
        terms, rates, changes = [], [], []
        for reaction in reactions:
            net = {index[species]: change for species, change in reaction.net_changes.items()}
            terms.append(_terms(reaction, index, net))
            rates.append(_rate_signs(terms[-1], net))
            changes.append({row: change for row, change in net.items() if not all_species[row].fixed})
        return cls(len(all_species), tuple(terms), tuple(rates), tuple(changes))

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


def directions(reversible: Iterable[bool]) -> list[tuple[int, bool]]:
    """Split reversible reactions in two: return each one-way reaction's number, and whether it runs backwards.

    >>> directions([True, False])
    [(0, False), (0, True), (1, False)]
    """
    return [(column, back) for column, both in enumerate(reversible) for back in (False, True) if both or not back]


def _terms(reaction: Reaction, index: dict[str, int], net: dict[int, float]) -> tuple[Term, ...]:
    terms = [Term(index[key], SUBSTRATE, amount) for key, amount in reaction.substrates if index[key] in net]
    if reaction.reversible:
        terms += [Term(index[key], PRODUCT, amount) for key, amount in reaction.products if index[key] in net]
    catalysts = [key for key, _ in reaction.substrates if index[key] not in net and key not in reaction.inhibitors]
    terms += [Term(index[key], ACTIVATOR, 1) for key in dict.fromkeys((*catalysts, *reaction.activators))]
    return (*terms, *(Term(index[key], INHIBITOR, 1) for key in reaction.inhibitors))


def _rate_signs(terms: Iterable[Term], net: dict[int, float]) -> dict[int, int]:
    signs: dict[int, int] = {}
    for species, role, _ in terms:
        if role != PRODUCT or net[species] > 0:
            _combine(signs, species, 1 if role in (SUBSTRATE, ACTIVATOR) else -1)
    return signs


def _combine(signs: dict, key: object, sign: int) -> None:
    signs[key] = sign if signs.get(key, sign) == sign else EITHER
