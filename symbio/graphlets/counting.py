"""Exact induced orbit counts in closed form. No subgraph is ever listed.

Leaves are never adjacent to each other, so any choice of them induces a graphlet that their classes decide. A leaf's
class is its arc to one centre, or 4 × its arc to the first of two centres + its arc to the second. A choice of classes
is coded as hexadecimal digits in rising order, and is made in a product of binomials of ways.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from symbio.arrays import spans
from symbio.errors import LimitError
from symbio.graphlets.arrays import Integers, blocks, groups, members, offsets, sums
from symbio.graphlets.catalogue import MAX_NODES, Leaves, catalogue, flipped, graphlet_of_orbit, roles
from symbio.graphlets.net import NODE_KINDS, PLACE, TRANSITION, Net, petri_net
from symbio.graphlets.pairs import Arcs, Pairs, pairs_of_centres
from symbio.pathway.model import Pathway
from symbio.results import Result

MOST_SUBGRAPHS = 2**60  # leaves room for the factors of up to 4 that are divided out along the way
MOST_NODES = 200_000
_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class OrbitCounts(Result):
    """How often each node lies in each orbit. Only counts above zero are held, sorted by orbit."""

    net: Net
    max_nodes: int
    orbit: Integers
    node: Integers
    count: Integers
    notes: tuple[str, ...] = ()

    def of_orbit(self, orbit: int) -> dict[int, int]:
        own = slice(*self.orbit.searchsorted([orbit, orbit + 1]))
        return dict(zip(self.node[own].tolist(), self.count[own].tolist(), strict=True))

    def graphlet_counts(self) -> dict[int, int]:
        """Return how often each graphlet occurs."""
        graphlets = catalogue(read_arcs=True).graphlets
        touches = sums(graphlet_of_orbit()[self.orbit], self.count, len(graphlets)).tolist()
        return {one.number: total // one.nodes for one, total in zip(graphlets, touches, strict=True) if total}

    def rows(self) -> list[dict[str, Any]]:
        entries = np.array([self.node, self.orbit, self.count])[:, self.node.argsort(kind="stable")].tolist()
        names, places = self.net.names, self.net.places
        return [
            {"node": names[node], "kind": NODE_KINDS[node >= places], "orbit": orbit, "count": count}
            for node, orbit, count in zip(*entries, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        graphlets = [{"graphlet": number, "count": count} for number, count in self.graphlet_counts().items()]
        return {"max_nodes": self.max_nodes, "graphlets": graphlets, "counts": self.rows()}


def count_orbits(source: Pathway | Net, max_nodes: int = MAX_NODES) -> OrbitCounts:
    """Count every orbit of up to `max_nodes` nodes, at every node of a pathway's net.

    The result's frame has a row for each count above zero: `node`, `kind` (species or reaction), `orbit` and `count`.
    """
    net = source if isinstance(source, Net) else petri_net(source)
    tally = _Tally(net, max_nodes)
    for side in (PLACE, TRANSITION) if net.arcs.size else ():
        arcs = Arcs(net.arcs[[side, 1 - side, 2]], net.nodes)
        degrees = np.bincount(4 * arcs.centre + arcs.kind, minlength=4 * net.nodes).reshape(-1, 4)
        _count_stars(tally, _lookup(side), arcs, degrees)
        for pairs in pairs_of_centres(arcs, degrees) if max_nodes > 3 else ():
            _count_pairs(tally, _lookup(side), arcs, degrees, pairs)
    return OrbitCounts(net, max_nodes, *tally.entries())


class _Tally:
    """The running counts. A place's orbit and a transition's share each row, and row 0 takes what is no graphlet."""

    def __init__(self, net: Net, max_nodes: int) -> None:
        self.net, self.max_nodes = net, max_nodes
        self.orbits, self.row = _layout(max_nodes, net.read_arcs > 0)
        if net.nodes > MOST_NODES:
            raise LimitError(f"A net has {net.nodes:,} places and transitions, and the limit is {MOST_NODES:,}.")
        if _most_subgraphs(net, max_nodes) > MOST_SUBGRAPHS:
            raise LimitError(
                f"A node has {net.degrees.max():,} neighbours, so counts of {max_nodes}-node graphlets could pass "
                "64 bits. Leave out the currency metabolites, or use smaller graphlets."
            )
        self.table = np.zeros(self.orbits.shape[1] * net.nodes, np.int64)

    def add(self, node: Integers, orbit: Integers, count: Integers) -> None:
        np.add.at(self.table, self.row[orbit] * self.net.nodes + node, count)

    def entries(self) -> tuple[Integers, Integers, Integers]:
        cells = np.flatnonzero(self.table[self.net.nodes :] != 0) + self.net.nodes
        count, self.table = self.table[cells], self.table[:0].copy()
        row, node = np.divmod(cells, self.net.nodes)
        orbit = self.orbits[(node >= self.net.places).view(np.int8), row]
        order = orbit.astype(np.int16).argsort(kind="stable")
        return orbit[order], node[order], (count // _times_counted()[orbit])[order]


@cache
def _layout(max_nodes: int, read_arcs: bool) -> tuple[Integers, Integers]:
    """Return the orbits of each side by row, and each orbit's row."""
    graphlets = catalogue(max_nodes, read_arcs=read_arcs).graphlets
    sides = [sorted({orbit for one in graphlets for orbit in one.orbits[side]}) for side in (PLACE, TRANSITION)]
    orbits = np.array([[-1, *side] for side in sides])
    row = np.zeros(len(roles()) + 1, np.int64)
    row[orbits] = np.arange(orbits.shape[1])
    return orbits, row


def _most_subgraphs(net: Net, max_nodes: int) -> float:
    """Bound the number of the largest graphlets. Two centres with a shared leaf have (d + e)^k / k! further choices."""
    degrees = net.degrees.astype(float)
    ends, leaves = degrees[net.arcs[:2]], max_nodes - 2
    around_two = (2 * ends) ** leaves * (ends[::-1] - 1) / (2 * np.arange(1, leaves + 1).prod())
    return (degrees ** (leaves + 1)).sum() / np.arange(1, max_nodes).prod() + around_two.sum() * (max_nodes > 3)


@cache
def _times_counted() -> Integers:
    """A leaf of two centres is reached from both."""
    return np.array([1 + (len(role.leaf) == 2 and all(role.leaf)) for role in roles()])


class _Lookup(NamedTuple):
    """Orbits by the code of a choice, and for a leaf first by its own class. They are -1 where there is none."""

    star_centre: Integers
    star_leaf: Integers
    pair_centre: Integers
    pair_leaf: Integers
    """A leaf chooses two others from n - 1 of its own class. As C(n-1, k) = C(n, k) - C(n, k-1) + ..., choices of 2, 1
    and 0 from all n count for it, with the signs +, - and +, once they are filled up to two with its own class."""


def _code(leaves: Leaves) -> int:
    code = 0
    for leaf in leaves:
        code = 16 * code + (4 * leaf[0] + leaf[1] if len(leaf) == 2 else leaf[0])
    return code


@cache
def _lookup(side: int) -> _Lookup:
    lookup = _Lookup(*(np.full(shape, -1) for shape in (16**4, (4, 16**3), 16**3, (16, 16**2))))
    for (centre_side, leaf, others), orbit in roles().items():
        if centre_side != side:
            continue
        if len(others[0]) == 1 and leaf:
            lookup.star_leaf[leaf[0], _code(others)] = orbit
        elif not leaf:
            (lookup.star_centre if len(others[0]) == 1 else lookup.pair_centre)[_code(others)] = orbit
        else:
            for own, (one, other) in ((leaf, others), (leaf[::-1], flipped(others))):
                rest = [(one, other), *[(other,)] * (one == own), *[(one,)] * (other == own)]
                for choice in rest + [()] * (one == other == own):
                    lookup.pair_leaf[_code((own,)), _code(choice)] = orbit
    return lookup


def _choices(sizes: Integers, most: int) -> Iterator[tuple[Integers, Integers, Integers]]:
    """For 1 to `most` leaves, yield each row of class sizes with each choice that it allows, and the number of ways."""
    rows, classes = np.nonzero(sizes)
    available, ends = sizes[rows, classes], offsets(rows, len(sizes))[rows + 1]
    last, taken, code, ways = np.arange(len(rows)), np.ones_like(rows), classes, available
    for size in range(most):
        if size:
            shorter, following = spans(last + (taken == available[last]), ends[last])
            before = np.where(following == last[shorter], taken[shorter], 0)
            last, taken, code = following, before + 1, 16 * code[shorter] + classes[following]
            ways = ways[shorter] * (available[last] - before) // taken
        yield rows[last], code, ways


def _count_stars(tally: _Tally, lookup: _Lookup, arcs: Arcs, degrees: Integers) -> None:
    for centre, code, ways in _choices(degrees, tally.max_nodes - 1):
        tally.add(centre, lookup.star_centre[code], ways)
    others = degrees[arcs.centre] - np.eye(4, dtype=np.int64)[arcs.kind]
    for arc, code, ways in _choices(others, tally.max_nodes - 2):
        tally.add(arcs.leaf[arc], lookup.star_leaf[arcs.kind[arc], code], ways)


def _class_sizes(pairs: Pairs, degrees: Integers) -> tuple[Integers, Integers]:
    """Return the distinct rows of 16 class sizes, and each pair's row."""
    count = len(pairs.first)
    shared = np.bincount(pairs.shared[2] * count + pairs.shared[0], minlength=16 * count).reshape(16, count)
    profile = groups(degrees.T[1:])[1]
    one, row = groups((profile[pairs.first], profile[pairs.second], *shared[shared.any(axis=1)]))
    sizes = shared[:, one].T.reshape(-1, 4, 4)
    only_first, only_second = degrees[pairs.first[one]] - sizes.sum(2), degrees[pairs.second[one]] - sizes.sum(1)
    sizes[:, :, 0], sizes[:, 0, :] = only_first, only_second
    return sizes.reshape(-1, 16), row


class _Terms:
    """Choices with their numbers of ways, grouped by the row that allows them."""

    def __init__(self, parts: list[tuple[Integers, Integers, Integers]], rows: int) -> None:
        row, code, ways = map(np.concatenate, zip(*parts, strict=True))
        order = row.argsort(kind="stable")
        self.starts, self.code, self.ways = offsets(row, rows), code[order], ways[order]

    def of(self, owner: Integers, row: Integers, weight: Integers) -> Iterator[tuple[Integers, Integers, Integers]]:
        """Yield, in blocks, each owner with each choice of its row and the weighted number of ways."""
        for start, stop in blocks(self.starts[row + 1] - self.starts[row], _BLOCK):
            entry, term = members(self.starts, row[start:stop])
            yield owner[start:stop][entry], self.code[term], weight[start:stop][entry] * self.ways[term]


def _merged(owner: Integers, row: Integers, weight: Integers) -> tuple[Integers, Integers, Integers]:
    one, group = groups((owner, row))
    return owner[one], row[one], sums(group, weight, len(one))


def _count_pairs(tally: _Tally, lookup: _Lookup, arcs: Arcs, degrees: Integers, pairs: Pairs) -> None:
    sizes, row = _class_sizes(pairs, degrees)
    choices = list(_choices(sizes, tally.max_nodes - 2))
    centre, code, ways = _sum_by_centre(pairs, row, choices, len(sizes))
    tally.add(centre, lookup.pair_centre[code], ways)
    if tally.max_nodes < MAX_NODES:
        return

    # Every neighbour of the first centre is taken for a leaf of that centre alone...
    small = code < 16**2
    terms = _Terms([(centre[small], code[small], np.where(code < 16, -ways, ways)[small])], arcs.nodes)
    own = np.flatnonzero(np.diff(terms.starts)[arcs.centre])
    for arc, code, ways in terms.of(own, arcs.centre[own], np.ones_like(own)):
        tally.add(arcs.leaf[arc], lookup.pair_leaf[4 * arcs.kind[arc], code], ways)

    # ...and those that the second shares are then moved to their true class.
    every, (rows, code, ways) = np.arange(len(sizes)), choices[0]
    terms = _Terms([(every, 0 * every, np.ones_like(every)), (rows, code, -ways), choices[1]], len(sizes))
    weight = pairs.weight * (np.diff(pairs.family[1])[pairs.first] if pairs.family else 1)
    pair, leaf, leaf_class = pairs.shared
    for owner, code, ways in terms.of(*_merged(16 * leaf + leaf_class, row[pair], weight[pair])):
        tally.add(owner >> 4, lookup.pair_leaf[owner & 0b1111, code], ways)
        tally.add(owner >> 4, lookup.pair_leaf[owner & 0b1100, code], -ways)


def _sum_by_centre(
    pairs: Pairs, row: Integers, choices: list[tuple[Integers, Integers, Integers]], rows: int
) -> tuple[Integers, Integers, Integers]:
    """Return each first centre with each connected choice, and its ways summed over all second centres."""
    joins = _joins_centres()
    terms = _Terms([(rows[kept := joins[code]], code[kept], ways[kept]) for rows, code, ways in choices], rows)
    codes = np.flatnonzero(np.bincount(terms.code))
    column = np.zeros(len(joins), np.int64)
    column[codes] = np.arange(len(codes))
    centres, first = np.unique(pairs.first, return_inverse=True)
    table = np.zeros(len(centres) * len(codes), np.int64)
    for owner, code, ways in terms.of(*_merged(first, row, pairs.weight)):
        np.add.at(table, owner * len(codes) + column[code], ways)
    cells = np.flatnonzero(table != 0)
    centre = centres[cells // len(codes)]
    if pairs.family:
        entry, member = members(pairs.family[1], centre)
        centre, cells = pairs.family[0][member], cells[entry]
    return centre, codes[cells % len(codes)], table[cells]


@cache
def _joins_centres() -> np.ndarray:
    """Whether a choice, by its code, has a leaf of both centres."""
    digits = np.arange(16**3) >> np.array([[0], [4], [8]])
    return ((digits & 0b0011 > 0) & (digits & 0b1100 > 0)).any(axis=0)
