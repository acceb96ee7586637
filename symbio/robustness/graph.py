"""A pathway as arrays, which hold no names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.arrays import NO_PATH, occurrences, path_lengths
from symbio.linear_response.structure import Structure
from symbio.pathway import Pathway, Reaction, Species

Array = NDArray[Any]

FAR = 20
"""A longer path counts as FAR steps."""
ROLES = ("substrate", "product", "activator", "inhibitor")
_LARGEST_CHANGE = 4


@dataclass(frozen=True, eq=False)
class Graph:
    fixed: Array
    reversible: Array
    arcs: Array
    """[arc, 2]: a species, and a reaction that it takes part in. Sorted by reaction."""
    roles: Array
    """[arc, role]: the species' coefficient in each of ROLES."""
    distances: Array
    """[kind, from, to], in reactions: along any influence, along the flow of mass, and from what a reaction needs to
    what it makes."""
    conserved: Array
    """[species, species]: the projection on the conservation laws."""
    initial: Array
    """NaN where it is unknown, as is `km`."""
    km: Array
    """For each arc."""

    @classmethod
    def of(cls, pathway: Pathway) -> Graph:
        arcs, roles, km = [], [], []
        for column, reaction in enumerate(pathway.reactions):
            used, made = dict(reaction.substrates), dict(reaction.products)
            for key in reaction.participants:
                arcs.append((pathway.species_index[key], column))
                km.append(dict(reaction.km).get(key))
                roles.append(
                    (used.get(key, 0), made.get(key, 0), key in reaction.activators, key in reaction.inhibitors)
                )
        structure, count = Structure.of(pathway), len(pathway.species)
        laws = structure.conservation_laws
        graph = cls(
            np.array([species.fixed for species in pathway.species], bool),
            np.array([reaction.reversible for reaction in pathway.reactions], bool),
            np.array(arcs, np.int64).reshape(-1, 2),
            np.array(roles, np.float32).reshape(-1, len(ROLES)),
            np.empty((3, count, count), np.uint8),
            (laws.T @ laws).astype(np.float32),
            np.array([species.initial for species in pathway.species], float),
            np.array(km, float),
        )
        graph.distances[:] = [distances(count, *links) for links in (structure.links, *graph._flows())]
        return graph

    def pathway(self) -> Pathway:
        """Return the pathway again, with numbers for names."""
        amounts = [None if np.isnan(value) else value for value in self.initial.tolist()]
        species = tuple(
            Species(str(row), fixed=bool(self.fixed[row]), initial=amounts[row]) for row in range(self.size)
        )
        reactions = []
        for column, reversible in enumerate(self.reversible.tolist()):
            own = self.arcs[:, 1] == column
            used, made, activators, inhibitors, km = (
                {str(row): value for row, value in zip(self.arcs[own, 0], values.tolist(), strict=True) if value > 0}
                for values in (*self.roles[own].T, self.km[own])
            )
            sides, regulators = (tuple(used.items()), tuple(made.items())), (tuple(activators), tuple(inhibitors))
            reactions.append(Reaction(str(column), *sides, reversible, *regulators, km=tuple(km.items())))
        return Pathway("graph", species, tuple(reactions))

    @property
    def size(self) -> int:
        return len(self.fixed)

    @property
    def connected(self) -> Array:
        """[input, output]. A species is connected to itself."""
        return self.distances[0] != NO_PATH

    @property
    def changes(self) -> Array:
        """For each arc, what its reaction does to its species."""
        net = np.clip(self.roles[:, 1] - self.roles[:, 0], -_LARGEST_CHANGE, _LARGEST_CHANGE)
        return net * ~self.fixed[self.arcs[:, 0]]

    @property
    def changed(self) -> Array:
        """For each species, whether some reaction changes it."""
        return np.bincount(self.arcs[:, 0], self.changes != 0, self.size) > 0

    def arc_pairs(self) -> tuple[Array, Array]:
        """Pair each arc that changes its species with every arc of the same reaction."""
        changing = np.flatnonzero(self.changes)
        reactions = self.arcs[:, 1]
        which, partners = occurrences(reactions, reactions[changing])
        return changing[which], partners

    def _flows(self) -> list[tuple[Array, Array]]:
        target, source = self.arc_pairs()
        used, made, activates, _ = self.roles[source].T
        reversible, change = self.reversible[self.arcs[source, 1]], self.changes[target]
        kinds = (
            (change > 0) & (used > made) | reversible & (change < 0) & (made > used),
            (change > 0) & (used + activates > 0) | reversible & (change < 0) & (made + activates > 0),
        )
        return [(self.arcs[source[kind], 0], self.arcs[target[kind], 0]) for kind in kinds]


def distances(count: int, sources: Array, targets: Array) -> Array:
    """Return [from, to]."""
    return path_lengths(targets, sources, np.eye(count, dtype=bool), FAR)
