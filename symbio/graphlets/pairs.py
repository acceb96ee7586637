"""Lists the pairs of centres that have a neighbour in common, without listing every pair around a hub.

Centres with the same degrees and the same arcs to hubs are alike to every centre that they meet only at hubs. So one
centre stands for each such family, as if all pairs met only at hubs. The few pairs that also meet elsewhere are then
taken out again, and put in with all the neighbours that they share.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symbio.graphlets.arrays import Integers, blocks, groups, members, offsets

LEAST_HUB_DEGREE = 48
_BLOCK = 2**15
_COST_OF_A_CENTRE = 16


class Arcs:
    """Arcs sorted by their centre and then by their leaf."""

    def __init__(self, rows: Integers, nodes: int) -> None:
        self.nodes = nodes
        self.rows = rows[:, np.argsort(rows[0] * nodes + rows[1])]
        self.centre, self.leaf, self.kind = self.rows
        self.starts = offsets(self.centre, nodes)

    def where(self, kept: np.ndarray) -> Arcs:
        return Arcs(self.rows[:, kept], self.nodes)

    def kind_between(self, centre: Integers, leaf: Integers) -> Integers:
        keys, wanted = self.centre * self.nodes + self.leaf, centre * self.nodes + leaf
        at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        return np.where(keys[at] == wanted, self.kind[at], 0)


class Pairs(NamedTuple):
    """Ordered pairs of centres, and the neighbours that they share."""

    first: Integers
    second: Integers
    weight: Integers
    """How many pairs of the first centre each stands for. It is negative for a pair that is taken out."""
    shared: Integers
    """Three rows: a pair, a shared leaf, and 4 × its arc to the first centre + its arc to the second."""
    family: tuple[Integers, Integers] | None = None
    """The centres that each first centre stands for, with their offsets. None where it stands for itself alone."""


def pairs_of_centres(arcs: Arcs, degrees: Integers) -> Iterator[Pairs]:
    """Yield blocks whose weighted sum is every pair once. `degrees` counts each node's arcs by kind."""
    at_hub = np.bincount(arcs.leaf)[arcs.leaf] >= max(LEAST_HUB_DEGREE, math.isqrt(len(arcs.leaf)))
    if not at_hub.any():
        yield from _meetings(arcs)
        return
    hub_arcs = arcs.where(at_hub)
    yield from _family_pairs(hub_arcs, degrees)
    for pairs in _meetings(arcs.where(~at_hub)):
        pair, arc = members(hub_arcs.starts, pairs.first)
        other = hub_arcs.kind_between(pairs.second[pair], hub_arcs.leaf[arc])
        hubs = np.array([pair, hub_arcs.leaf[arc], 4 * hub_arcs.kind[arc] + other])[:, other > 0]
        twice, again = np.unique(hubs[0], return_inverse=True)
        yield Pairs(
            np.concatenate((pairs.first, pairs.first[twice])),
            np.concatenate((pairs.second, pairs.second[twice])),
            np.concatenate((pairs.weight, -pairs.weight[twice])),
            np.hstack((pairs.shared, hubs, [again + len(pairs.first), *hubs[1:]])),
        )


def _family_pairs(hub_arcs: Arcs, degrees: Integers) -> Iterator[Pairs]:
    centres, starts, ends = np.unique(hub_arcs.centre), hub_arcs.starts, 4 * hub_arcs.leaf + hub_arcs.kind
    heads: dict[bytes, int] = {}
    head = np.array(
        [heads.setdefault(degrees[n].tobytes() + ends[starts[n] : starts[n + 1]].tobytes(), n) for n in centres]
    )
    family = centres[head.argsort()], offsets(head, hub_arcs.nodes)
    sizes = np.diff(family[1])
    for pairs in _meetings(hub_arcs.where(sizes[hub_arcs.centre] > 0), with_itself=True):
        yield pairs._replace(weight=sizes[pairs.second] - (pairs.first == pairs.second), family=family)


def _meetings(arcs: Arcs, with_itself: bool = False) -> Iterator[Pairs]:
    back = Arcs(arcs.rows[[1, 0, 2]], arcs.nodes)
    paths = np.bincount(arcs.centre, np.diff(back.starts)[arcs.leaf], arcs.nodes).astype(np.int64)
    for start, stop in blocks(paths + _COST_OF_A_CENTRE * (paths > 0), _BLOCK):
        leaves = arcs.leaf[arcs.starts[start] : arcs.starts[stop]]
        out, home = members(back.starts, leaves)
        out += arcs.starts[start]
        if not with_itself:
            apart = arcs.centre[out] != back.leaf[home]
            out, home = out[apart], home[apart]
        if len(out):
            first, second = arcs.centre[out], back.leaf[home]
            one, pair = groups((first, second))
            shared = np.array([pair, arcs.leaf[out], 4 * arcs.kind[out] + back.kind[home]])
            yield Pairs(first[one], second[one], np.ones_like(one), shared)
