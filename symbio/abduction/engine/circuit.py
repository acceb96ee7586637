"""Layered diagrams of sums and products, and the passes over them: weight, gradient, count and best solutions."""

from __future__ import annotations

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.arrays import spans

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
TINY = 1e-300


class Layer(NamedTuple):
    """The choice of one variable. Each edge leaves a state, takes a value, and enters one state of each child."""

    base: int
    """The literal of the variable's first value: value v has the weight weights[base + v]."""
    state: Ints
    """Ascending, with no state missing."""
    value: Ints
    children: tuple[int, ...]
    """Indices of layers that come earlier in the list."""
    targets: Ints
    """[child, edge]."""
    summed: bool = False
    """Whether `best` sums over this choice instead of making it."""


class _Level(NamedTuple):
    """Layers of one height and with about as many children, which are evaluated together."""

    nodes: Any
    """A slice, or in a restricted circuit their numbers."""
    layers: int
    layer_of_node: Ints
    node: Ints
    """For each edge, counted within the level."""
    first_edge: Ints
    """For each node, and one past the last."""
    literal: Ints
    kids: Ints
    """[child, edge], filled up with node 0."""

    def over_kids(self, combine: np.ufunc, values: NDArray[Any]) -> Any:
        """Return, for each edge, the values of its kids combined."""
        return values[self.kids[0]] if len(self.kids) == 1 else combine.reduce(values[self.kids])


def starts_of(counts: Sequence[int] | Ints) -> Ints:
    """Return where each of some runs starts when they are laid end to end. The last entry is their total length."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def _add(total: Floats, index: Ints, values: Floats) -> Floats:
    """Add values to a total by index. A second axis holds the restarts of EM, and then whole rows are faster."""
    if values.ndim == 1:
        np.add.at(total, index, values)
    else:
        for row, value in zip(index.tolist(), values, strict=True):
            total[row] += value
    return total


def _scatter(index: Ints, values: Floats, size: int) -> Floats:
    return _add(np.zeros((size, *values.shape[1:])), index, values)


def free_choice(base: int, size: int) -> Layer:
    """Return the layer of a variable that nothing restricts."""
    return Layer(base, np.zeros(size, int), np.arange(size), (), np.zeros((0, size), int))


class Circuit:
    """A forest of layers. Node 0 is the constant that ends every path."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        heights: list[int] = []
        for layer in layers:
            heights.append(1 + max([heights[child] for child in layer.children], default=0))
        ranks = [(heights[at], (len(layer.children) - 1).bit_length()) for at, layer in enumerate(layers)]
        order = sorted(range(len(layers)), key=ranks.__getitem__)
        widths = np.array([layer.state[-1] + 1 for layer in layers], np.int64)
        first = np.empty_like(widths)
        first[order] = 1 + starts_of(widths[order])[:-1]
        self.size = 1 + int(widths.sum())
        self.edges = sum(len(layer.state) for layer in layers)
        self._roots = first[sorted(set(range(len(layers))) - {child for layer in layers for child in layer.children})]
        self._summed = np.append(False, np.repeat([layers[index].summed for index in order], widths[order])) > 0
        self._levels = [
            self._level(layers, np.array(list(group)), first, widths) for _, group in groupby(order, ranks.__getitem__)
        ]

    @staticmethod
    def _level(layers: Sequence[Layer], indices: Ints, first: Ints, widths: Ints) -> _Level:
        members = [layers[index] for index in indices.tolist()]
        edges = np.array([len(layer.state) for layer in members])
        start = int(first[indices[0]])
        node = np.concatenate([layer.state for layer in members]) + np.repeat(first[indices] - start, edges)
        literal = np.concatenate([layer.value for layer in members]) + np.repeat([x.base for x in members], edges)
        kids = np.zeros((max(len(layer.children) for layer in members) or 1, len(node)), np.int64)
        for layer, at in zip(members, starts_of(edges).tolist(), strict=False):
            for row, child in enumerate(layer.children):
                kids[row, at : at + len(layer.state)] = layer.targets[row] + first[child]
        return _Level(
            slice(start, start + int(widths[indices].sum())),
            len(members),
            np.repeat(np.arange(len(members)), widths[indices]),
            node,
            starts_of(np.bincount(node)),
            literal,
            kids,
        )

    def restricted(self, allowed: Floats) -> Circuit:
        """Return what can be reached by literals of non-zero weight. That is quick when most variables are fixed."""
        reached, part = np.zeros(self.size, bool), copy(self)
        reached[self._roots], part._levels = True, []
        for level in reversed(self._levels):
            nodes = reached[level.nodes].nonzero()[0]
            node, edges = spans(level.first_edge[nodes], level.first_edge[nodes + 1])
            taken = allowed[level.literal[edges]] > 0
            edges, node = edges[taken], node[taken]
            reached[kids := level.kids[:, edges]] = True
            own = level.layers, level.layer_of_node[nodes], node, level.first_edge, level.literal[edges], kids
            part._levels.append(_Level(nodes + level.nodes.start, *own))
        part._levels.reverse()
        return part

    def _forward(self, weights: Floats) -> tuple[Any, list[tuple[Floats, Floats, Floats]]]:
        value = np.ones((self.size, *weights.shape[1:]))
        log_total, trace = np.zeros(weights.shape[1:]), []
        for level in self._levels:
            below, weight = level.over_kids(np.multiply, value), weights[level.literal]
            total = _scatter(level.node, weight * below, len(level.layer_of_node))
            # A solution passes one state of each layer, so a layer can be rescaled as a whole. Nothing underflows.
            scale = _scatter(level.layer_of_node, total, level.layers) + TINY
            value[level.nodes] = total / scale[level.layer_of_node]
            log_total += np.log(scale).sum(0)
            trace.append((weight, below, total))
        return log_total, trace

    def log_weight(self, weights: Floats) -> Any:
        """Return the log of the total weight of all solutions."""
        return self._forward(weights)[0]

    def satisfiable(self, allowed: Floats) -> bool:
        """Whether some solution takes only literals of non-zero weight."""
        part = self.restricted(allowed)
        trace = part._forward(allowed)[1]
        return all(
            np.bincount(x.layer_of_node, total).all() for x, (*_, total) in zip(part._levels, trace, strict=True)
        )

    def gradient(self, weights: Floats) -> tuple[Any, Floats]:
        """Return the log weight, and its gradient. A literal's gradient times its weight is its probability."""
        log_total, trace = self._forward(weights)
        flow = np.zeros((self.size, *weights.shape[1:]))
        flow[self._roots] = 1
        slopes = []
        for level, (weight, below, total) in zip(reversed(self._levels), reversed(trace), strict=True):
            slope = (flow[level.nodes] / (total + TINY))[level.node] * below
            slopes.append(slope)
            if level.nodes.start > 1:
                share = slope * weight
                for kids in level.kids:
                    _add(flow, kids, share)
        if not slopes:
            return log_total, np.zeros_like(weights)
        literals = np.concatenate([level.literal for level in reversed(self._levels)])
        return log_total, _scatter(literals, np.concatenate(slopes), len(weights))

    def count(self) -> int:
        """Return the exact number of solutions."""
        value = np.ones(self.size, object)
        for level in self._levels:
            value[level.nodes] = np.add.reduceat(level.over_kids(np.multiply, value), level.first_edge[:-1])
        return int(np.prod(value[self._roots]))

    def _edge(self, level: _Level, edge: int) -> tuple[int, list[int]]:
        kids = level.kids[:, edge].tolist()
        return int(level.literal[edge]), [kid for kid in kids if kid and not self._summed[kid]]

    def best(self, log_weights: Floats, limit: int) -> Iterator[tuple[float, list[int]]]:
        """Yield up to `limit` solutions, heaviest first, each as its log weight and its literals.

        A solution is the best one with some detours. Each detour takes a worse edge at one node and the best
        edges below it, at a loss that is known in advance, so the next solution costs one walk.
        """
        top, weights = np.zeros(self.size), []
        for level in self._levels:
            weight = log_weights[level.literal] + level.over_kids(np.add, top)
            heaviest, summed = np.full(len(level.layer_of_node), -np.inf), self._summed[level.nodes]
            np.maximum.at(heaviest, level.node, weight)
            if summed.any():
                heaviest += summed * np.log(np.bincount(level.node, np.exp(weight - heaviest[level.node])))
            top[level.nodes] = heaviest
            weights.append(weight)
        firsts = [level.nodes.start for level in self._levels]

        @cache
        def edges(node: int) -> list[tuple[float, int, list[int]]]:
            """Return the loss, the literal and the kids that are still to be chosen for each edge, the best first."""
            at = bisect_right(firsts, node) - 1
            level, own = self._levels[at], node - firsts[at]
            start, stop = level.first_edge[own : own + 2].tolist()
            losses = (top[node] - weights[at][start:stop]).tolist()
            order = sorted(range(stop - start), key=lambda edge: round(losses[edge], 9))
            return [(losses[edge], *self._edge(level, start + edge)) for edge in order[:limit]]

        optimum = float(top[self._roots].sum())
        roots = self._roots[~self._summed[self._roots]].tolist()
        queue: list[tuple[float, tuple[tuple[int, int], ...], float]] = [(0.0, (), 0.0)]
        for left in reversed(range(limit)):
            if not queue:
                break
            _, detours, lost = heapq.heappop(queue)
            taken, last = dict(detours), detours[-1][0] if detours else -1
            stack, literals, following = list(roots), list[int](), []
            while stack:
                position, choices = len(literals), edges(stack.pop())
                rank = taken.get(position, 0)
                if position >= last and rank + 1 < len(choices):
                    following.append((lost + choices[rank + 1][0] - choices[rank][0], position, rank + 1))
                literals.append(choices[rank][1])
                stack += choices[rank][2]
            yield optimum - lost, literals
            for total, position, rank in heapq.nsmallest(left, following, key=lambda item: round(item[0], 9)):
                kept = detours[:-1] if position == last else detours
                heapq.heappush(queue, (round(total, 9), (*kept, (position, rank)), total))
