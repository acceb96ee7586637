"""A pathway's structure as arrays. They hold no names and no kinetics, and do not depend on the order of the file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symbio.arrays import occurrences

if TYPE_CHECKING:
    from symbio.pathway import Pathway

Array = NDArray[Any]

FAR, NO_PATH = 20, 255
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

    @classmethod
    def of(cls, pathway: Pathway) -> Graph:
        from symbio.linear_response import Structure

        arcs, roles = [], []
        for column, reaction in enumerate(pathway.reactions):
            used, made = dict(reaction.substrates), dict(reaction.products)
            for key in reaction.participants:
                arcs.append((pathway.species_index[key], column))
                roles.append(
                    (used.get(key, 0), made.get(key, 0), key in reaction.activators, key in reaction.inhibitors)
                )
        laws = Structure.of(pathway).conservation_laws
        count = len(pathway.species)
        graph = cls(
            np.array([species.fixed for species in pathway.species], bool),
            np.array([reaction.reversible for reaction in pathway.reactions], bool),
            np.array(arcs, np.int64).reshape(-1, 2),
            np.array(roles, np.float32).reshape(-1, len(ROLES)),
            np.empty((3, count, count), np.uint8),
            (laws.T @ laws).astype(np.float32),
        )
        graph.distances[:] = [path_lengths(count, *links) for links in graph._links()]
        return graph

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

    def arc_pairs(self) -> tuple[Array, Array]:
        """Pair each arc that changes its species with every arc of the same reaction."""
        changing = np.flatnonzero(self.changes)
        reactions = self.arcs[:, 1]
        which, partners = occurrences(reactions, reactions[changing])
        return changing[which], partners

    def _links(self) -> list[tuple[Array, Array]]:
        target, source = self.arc_pairs()
        used, made, activates, inhibits = self.roles[source].T
        reversible, change = self.reversible[self.arcs[source, 1]], self.changes[target]
        regulates = (activates > 0) | (inhibits > 0)
        kinds = (
            (used > 0) | regulates | reversible,
            (change > 0) & (used > made) | reversible & (change < 0) & (made > used),
            (change > 0) & (used + activates > 0) | reversible & (change < 0) & (made + activates > 0),
        )
        return [(self.arcs[source[kind], 0], self.arcs[target[kind], 0]) for kind in kinds]


def path_lengths(count: int, sources: Array, targets: Array) -> Array:
    """Search breadth first from all species at once, one bit for each."""
    every = np.arange(count)
    links = np.unique(np.append(sources, every) * count + np.append(targets, every))
    starts = np.searchsorted(links // count, every)
    reached = np.packbits(np.eye(count, dtype=bool), axis=1)
    distances = np.zeros((count, count), np.uint8)
    for step in range(count):
        if step < FAR:
            distances += np.unpackbits(~reached, axis=1, count=count)
        before, reached = reached, np.bitwise_or.reduceat(reached[links % count], starts)
        if np.array_equal(before, reached):
            break
    return np.where(np.unpackbits(reached, axis=1, count=count), distances, NO_PATH)
