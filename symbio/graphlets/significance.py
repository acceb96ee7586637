"""Sets a score beside the scores of random nets with the same size and degrees."""

from __future__ import annotations

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symbio.graphlets.agreement import Scores, profiles, scores
from symbio.graphlets.arrays import Integers, groups
from symbio.graphlets.canonical import canonical
from symbio.graphlets.net import READ, REVERSED, Net
from symbio.progress import Progress

ROUNDS = 40
_ARCS_AT_ONCE = 20_000
_MORE_ALIKE = {"gdda_present": 1, "gdda": 1, "rgf_distance": -1}


class Significance(NamedTuple):
    mean: float
    """Of the score over the random pairs."""
    sd: float
    z: float | None
    """None when all random pairs score the same."""
    p: float
    """The chance that a random pair is at least as alike. With n random pairs it is never below 1 / (n + 1)."""


class Rewiring:
    """Draws nets in which every node keeps its numbers of incoming, outgoing and read arcs.

    Two opposite transitions stay opposite: otherwise any two pathways with reversible reactions would seem related.
    """

    def __init__(self, net: Net) -> None:
        self.net = net = canonical(net)
        self.opposite = _opposites(net)
        arcs = net.arcs[:, ~np.isin(net.arcs[1], self.opposite)]
        self.doubled = self.opposite[arcs[1]] >= 0
        self.place, self.transition, self.kind = arcs
        # An arc of two opposite transitions gives its place one arc in and one out, whichever way it points.
        sorts = np.where(self.doubled, -1 - (self.kind == READ), self.kind)
        self.exchangeable = [np.flatnonzero(sorts == sort) for sort in np.unique(sorts)]

    def draw(self, count: int, random: np.random.Generator, rounds: int = ROUNDS) -> list[Net]:
        places = np.tile(self.place, (count, 1))
        for _ in range(rounds):
            self._swap(places.ravel(), count, random)
        transitions = np.concatenate((self.transition, self.opposite[self.transition[self.doubled]]))
        kinds = np.concatenate((self.kind, np.take(REVERSED, self.kind[self.doubled])))
        return [
            Net(self.net.places, self.net.transitions, np.array([own, transitions, kinds]))
            for own in np.hstack((places, places[:, self.doubled]))
        ]

    def _swap(self, places: Integers, count: int, random: np.random.Generator) -> None:
        """Pair off like arcs at random, and let some pairs exchange their places.

        A pair does so only if no other arc, old or proposed, touches its four cells of the matrix. The same proposal
        then undoes the move, so that all reachable nets are equally likely.
        """
        copies = np.arange(count)[:, None]
        shuffled = (random.permuted(own + copies * len(self.place), axis=1) for own in self.exchangeable)
        pairs = np.vstack([own[:, own.shape[1] % 2 :].reshape(-1, 2) for own in shuffled])
        pairs = pairs[random.random(len(pairs)) < 0.6]
        columns = ((self.transition + copies * self.net.nodes) * self.net.places).ravel()
        proposed = places[pairs[:, ::-1]]
        cell = groups([np.concatenate((columns + places, (columns[pairs] + proposed).ravel()))])[1]
        alone = np.bincount(cell)[cell] == 1
        free = alone[pairs] & alone[len(places) :].reshape(-1, 2)
        chosen = free[:, 0] & free[:, 1]
        places[pairs[chosen]] = proposed[chosen]


def _opposites(net: Net) -> Integers:
    """Return, for the earlier of two transitions that undo each other, the later. All other nodes have -1."""
    ends = defaultdict(list)
    for place, transition, kind in net.arcs.T.tolist():
        ends[transition].append((place, kind))
    opposite, waiting = np.full(net.nodes, -1), defaultdict[object, list[int]](list)
    for transition, own in ends.items():
        if partners := waiting[frozenset(own)]:
            opposite[partners.pop()] = transition
        else:
            waiting[frozenset((place, REVERSED[kind]) for place, kind in own)].append(transition)
    return opposite


def significance(
    nets: Sequence[Net],
    first: Integers,
    second: Integers,
    observed: Scores,
    *,
    max_nodes: int,
    draws: int,
    seed: int,
    progress: Progress,
) -> list[dict[str, Significance]]:
    """For each pair, rewire both nets `draws` times, and rank each observed score among those of the rewired pairs."""
    sources, seen = [], Counter[int]()
    for rewiring in map(Rewiring, nets):
        seen[digest := zlib.crc32(rewiring.net.arcs.tobytes())] += 1
        sources.append((rewiring, np.random.default_rng([seed, digest, seen[digest]])))
    real = np.array([getattr(observed, name) for name in _MORE_ALIKE])
    signs, moments = np.array([*_MORE_ALIKE.values()])[:, None], np.zeros((3, *real.shape))
    at_once = max(1, _ARCS_AT_ONCE // sum(net.arcs.shape[1] for net in nets))
    for done in range(0, draws, at_once):
        count = min(at_once, draws - done)
        drawn = list(profiles([net for one, random in sources for net in one.draw(count, random)], max_nodes))
        for draw in range(count):
            null = scores(drawn[draw::count], first, second, max_nodes)
            gap = np.array([getattr(null, name) for name in _MORE_ALIKE]) - real
            moments += gap, gap**2, signs * gap > -1e-12
        progress(done + count, draws)
    shift = moments[0] / draws
    sd = np.sqrt(np.maximum(moments[1] / draws - shift**2, 0) * draws / max(draws - 1, 1))
    columns = np.array([real + shift, sd, -shift, (moments[2] + 1) / (draws + 1)]).T.tolist()
    return [
        {
            name: Significance(mean, sd, excess / sd if sd > 1e-6 else None, p)
            for name, (mean, sd, excess, p) in zip(_MORE_ALIKE, pair, strict=True)
        }
        for pair in columns
    ]
