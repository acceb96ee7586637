"""PN-GDDA and the relative graphlet frequency distance, from each net's distributions of orbit counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symbio.graphlets.arrays import Floats, Integers, blocks, groups, offsets, sums
from symbio.graphlets.catalogue import catalogue, graphlet_of_orbit
from symbio.graphlets.counting import OrbitCounts, count_orbits
from symbio.graphlets.net import Net, side_by_side

_NODES_AT_ONCE = 1000
_PAIRS_ONE_BY_ONE = 400
_ABSENT = 0.5
"""What a graphlet counts as in a net that lacks it, when the other net has it. The log of 0 would be infinite."""


class Profile(NamedTuple):
    """All that the scores need of a net. Sorted by orbit and count, so the order of the nodes has left no trace."""

    orbit: Integers
    degree: Integers
    """A number of times that a node lies in the orbit: the paper's k."""
    share: Floats
    """The nodes with that degree, divided by it and scaled to sum to 1 over the orbit: the paper's N(k)."""
    graphlets: Floats
    has_read_arcs: bool


class Scores(NamedTuple):
    """One value for each pair of nets."""

    gdda_present: Floats
    gdda: Floats
    rgf_distance: Floats
    orbits_present: Integers
    orbits: Integers


def profiles(nets: Sequence[Net], max_nodes: int) -> Iterator[Profile]:
    """Small nets are counted together, as one net of many parts."""
    for start, stop in blocks(np.array([net.nodes for net in nets], np.int64), _NODES_AT_ONCE):
        union, part = side_by_side(nets[start:stop])
        yield from _profiles(count_orbits(union, max_nodes), part, nets[start:stop])


def profile(counts: OrbitCounts) -> Profile:
    return next(_profiles(counts, np.zeros(counts.net.nodes, np.int64), [counts.net]))


def _profiles(counts: OrbitCounts, part_of: Integers, nets: Sequence[Net]) -> Iterator[Profile]:
    one, group = groups((part_of[counts.node], counts.orbit, counts.count))
    part, orbit, degree, nodes = part_of[counts.node[one]], counts.orbit[one], counts.count[one], np.bincount(group)
    distribution = np.cumsum(np.diff(part * len(graphlet_of_orbit()) + orbit, prepend=0) != 0)
    share = nodes / degree
    share /= np.bincount(distribution, share)[distribution]
    sizes = np.array([graphlet.nodes for graphlet in catalogue(read_arcs=True).graphlets])
    touches = sums(part * len(sizes) + graphlet_of_orbit()[orbit], nodes * degree, len(nets) * len(sizes))
    ranges = pairwise(offsets(part, len(nets)))
    for net, (start, stop), graphlets in zip(nets, ranges, touches.reshape(len(nets), -1) / sizes, strict=True):
        yield Profile(orbit[start:stop], degree[start:stop], share[start:stop], graphlets, net.read_arcs > 0)


def orbit_distances(a: Profile, b: Profile) -> tuple[Integers, Floats]:
    """Return the orbits that are present in either net, and the paper's distance in each."""
    orbit = np.concatenate((a.orbit, b.orbit))
    one, group = groups((orbit, np.concatenate((a.degree, b.degree))))
    gap = np.bincount(group, np.concatenate((a.share, -b.share)))
    present = np.flatnonzero(np.bincount(orbit))
    return present, np.sqrt(np.bincount(orbit[one], gap**2)[present] / 2)


def scores(nets: Sequence[Profile], first: Integers, second: Integers, max_nodes: int) -> Scores:
    """Score pairs of nets. A pair's catalogue has read arcs when one of its two nets does."""
    if len(first) > max(_PAIRS_ONE_BY_ONE, 4 * len(nets)):
        distance, present = (matrix[first, second] for matrix in _all_distances(nets))
    else:
        each = (orbit_distances(nets[a], nets[b])[1] for a, b in zip(first, second, strict=True))
        distance, present = np.array([(one.sum(), len(one)) for one in each]).T
    reads = np.array([net.has_read_arcs for net in nets])
    plain, full = (len(catalogue(max_nodes, read_arcs=flag).orbits) for flag in (False, True))
    orbits = np.where(reads[first] | reads[second], full, plain)
    frequency = _frequency_distances(np.array([net.graphlets for net in nets]), first, second)
    return Scores(1 - distance / present, 1 - distance / orbits, frequency, present.astype(np.int64), orbits)


def _frequency_distances(graphlets: Floats, first: Integers, second: Integers) -> Floats:
    logs, found = np.log(np.maximum(graphlets, _ABSENT) / graphlets.sum(axis=1, keepdims=True)), graphlets > 0
    parts = []
    for start in range(0, len(first), 64):
        a, b = first[start : start + 64], second[start : start + 64]
        parts.append((np.abs(logs[a] - logs[b]) * (found[a] | found[b])).sum(axis=1))
    return np.concatenate(parts)


def _all_distances(nets: Sequence[Profile]) -> tuple[Floats, Floats]:
    """Return, for all pairs, the sum of the orbits' distances and the number of orbits present."""
    owner = np.repeat(np.arange(len(nets)), [len(net.orbit) for net in nets])
    orbit, degree, share = (np.concatenate(field) for field in list(zip(*nets, strict=True))[:3])
    order, starts = orbit.astype(np.int16).argsort(kind="stable"), offsets(orbit, 0)
    # Against a net that lacks the orbit, a net's distance is its own length.
    lengths, both = np.zeros((len(nets), len(starts))), np.zeros(len(nets) ** 2)
    for number in np.flatnonzero(np.diff(starts)):
        own = order[starts[number] : starts[number + 1]]
        (having, row), (degrees, column) = (np.unique(part[own], return_inverse=True) for part in (owner, degree))
        shares = np.zeros((len(having), len(degrees)))
        shares[row, column] = share[own]
        lengths[having, number] = np.sqrt(np.bincount(row, share[own] ** 2) / 2)
        np.add.at(both, (having[:, None] * len(nets) + having).ravel(), _row_distances(shares).ravel())
    has = (lengths > 0).astype(float)
    alone, present = lengths @ (1 - has).T, has.sum(axis=1)
    return both.reshape(alone.shape) + alone + alone.T, present[:, None] + present - has @ has.T


def _row_distances(shares: Floats) -> Floats:
    """Inner products are quick, but lose half the digits of a distance near 0. Those are worked out directly."""
    seen: dict[bytes, int] = {}
    distinct, row = np.unique([seen.setdefault(one.tobytes(), n) for n, one in enumerate(shares)], return_inverse=True)
    shares = shares[distinct]
    halves, common = np.einsum("ij,ij->i", shares, shares) / 2, shares[:, np.count_nonzero(shares, axis=0) > 1]
    squares = halves[:, None] + halves - common @ common.T
    np.fill_diagonal(squares, 1)
    for near in np.flatnonzero(squares.min(axis=1) < 1e-8):
        others = np.flatnonzero(squares[near] < 1e-8)
        squares[near, others] = ((shares[others] - shares[near]) ** 2).sum(axis=1) / 2
    np.fill_diagonal(squares, 0)
    return np.sqrt(squares)[row][:, row]
