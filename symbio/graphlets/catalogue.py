"""Generates every connected Petri net on 2 to 5 nodes, and the orbits of their nodes.

A bipartite graph on five nodes has at most two nodes on one side. Those are its centres, and the others its leaves.
A leaf is written as its arc to each centre.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.graphlets.net import CONSUMED, NODE_KINDS, PLACE, PRODUCED, READ, TRANSITION
from symbio.results import Result

MAX_NODES = 5
Leaf = tuple[int, ...]
Leaves = tuple[Leaf, ...]


class Role(NamedTuple):
    """A graphlet as one of its nodes sees it. Two nodes have one role exactly when an automorphism joins them."""

    centre_side: int
    leaf: Leaf
    """The node's own arcs, or nothing when it is the first centre."""
    others: Leaves


@dataclass(frozen=True)
class Graphlet:
    number: int
    arcs: tuple[tuple[int, ...], ...]
    """For each place and each transition: 0, CONSUMED, PRODUCED or READ."""
    orbits: tuple[tuple[int, ...], tuple[int, ...]]
    """The orbit of each place, and of each transition."""

    @property
    def nodes(self) -> int:
        return len(self.arcs) + len(self.arcs[0])

    @property
    def has_read_arcs(self) -> bool:
        return any(READ in row for row in self.arcs)

    def describe(self, orbit: int | None = None) -> str:
        """Write it as reactions, with what they only read in parentheses and a star on the nodes of one orbit."""
        places, transitions = (["*" if own == orbit else "" for own in side] for side in self.orbits)
        names = [letter + star for letter, star in zip("ABCD", places, strict=False)]
        reactions = []
        for column, star in zip(zip(*self.arcs, strict=True), transitions, strict=True):
            left, right, read = (
                [name for name, arc in zip(names, column, strict=True) if arc == kind]
                for kind in (CONSUMED, PRODUCED, READ)
            )
            parts = (" + ".join(left), "->", " + ".join(right), f"({', '.join(read)})" if read else "")
            reactions.append(f"[{' '.join(filter(None, parts))}]{star}")
        return " ".join(reactions)


@dataclass(frozen=True)
class Catalogue(Result):
    graphlets: tuple[Graphlet, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def orbits(self) -> dict[int, Graphlet]:
        """The graphlet that each orbit lies in."""
        return {orbit: one for one in self.graphlets for orbit in sorted({*one.orbits[0], *one.orbits[1]})}

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "orbit": orbit,
                "graphlet": one.number,
                "nodes": one.nodes,
                "kind": NODE_KINDS[orbit in one.orbits[TRANSITION]],
                "shape": one.describe(orbit),
            }
            for orbit, one in self.orbits.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"graphlets": len(self.graphlets), "orbits": self.rows()}


@cache
def catalogue(max_nodes: int = MAX_NODES, *, read_arcs: bool = False) -> Catalogue:
    """Return the graphlets by size, those with read arcs last. Their numbers do not depend on the arguments."""
    if max_nodes not in range(2, MAX_NODES + 1):
        raise InputError(f"Graphlets have 2 to {MAX_NODES} nodes, not {max_nodes}.")
    wanted = (one for one in _generate()[0] if one.nodes <= max_nodes and (read_arcs or not one.has_read_arcs))
    return Catalogue(tuple(wanted))


def roles() -> dict[Role, int]:
    """Return the orbit of every role."""
    return _generate()[1]


@cache
def graphlet_of_orbit() -> NDArray[np.intp]:
    return np.array([one.number for one in catalogue(read_arcs=True).orbits.values()])


def flipped(leaves: Leaves) -> Leaves:
    """Return the leaves as they are written with the centres exchanged."""
    return tuple(sorted([leaf[::-1] for leaf in leaves]))


def _shapes() -> Iterator[tuple[int, Leaves]]:
    for side, centres in product((PLACE, TRANSITION), (1, 2)):
        kinds = [leaf for leaf in product((0, CONSUMED, PRODUCED, READ), repeat=centres) if any(leaf)]
        # With as many places as transitions, the places are the centres.
        for size in range(centres + (side == TRANSITION), MAX_NODES - centres + 1):
            for leaves in combinations_with_replacement(kinds, size):
                if any(map(all, leaves)) and leaves <= flipped(leaves):
                    yield side, leaves


def _centre_roles(side: int, leaves: Leaves) -> list[Role]:
    return [Role(side, (), seen) for seen in (tuple(sorted(leaves)), flipped(leaves))[: len(leaves[0])]]


def _leaf_roles(side: int, leaves: Leaves) -> list[Role]:
    if len(leaves) == len(leaves[0]):
        return _centre_roles(1 - side, tuple(zip(*leaves, strict=True)))
    parts = [(leaf, leaves[:n] + leaves[n + 1 :]) for n, leaf in enumerate(leaves)]
    return [Role(side, *max((leaf, others), (leaf[::-1], flipped(others)))) for leaf, others in parts]


def _rank(shape: tuple[int, Leaves]) -> tuple[bool, int]:
    leaves = shape[1]
    return any(READ in leaf for leaf in leaves), len(leaves) + len(leaves[0])


def _lean(leaf: Leaf) -> int:
    return bool(leaf[-1]) - bool(leaf[0])


@cache
def _generate() -> tuple[list[Graphlet], dict[Role, int]]:
    graphlets: list[Graphlet] = []
    numbers: dict[Role, int] = {}
    for side, leaves in sorted(_shapes(), key=_rank):
        inner = tuple([numbers.setdefault(role, len(numbers)) for role in _centre_roles(side, leaves)])
        # Shared leaves go in the middle, where a drawing has the fewest crossings.
        placed = sorted(zip(leaves, _leaf_roles(side, leaves), strict=True), key=lambda one: _lean(one[0]))
        leaves = tuple([leaf for leaf, _ in placed])
        outer = tuple([numbers.setdefault(role, len(numbers)) for _, role in placed])
        if side == PLACE:
            graphlets.append(Graphlet(len(graphlets), tuple(zip(*leaves, strict=True)), (inner, outer)))
        else:
            graphlets.append(Graphlet(len(graphlets), leaves, (outer, inner)))
    return graphlets, numbers
