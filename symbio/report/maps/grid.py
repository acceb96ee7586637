"""Puts nodes on a grid: a few rough sketches are each annealed, and the best is kept."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from symbio.report.maps.annealing import Floats, Graph, Ints, anneal

_UNPINNED = 1.2
_MOST_STARTS, _SKETCHES, _SKETCH_STEPS = 10, 4, 50
_WORK = 12_000
"""Starts times the square of the nodes."""


def on_grid(count: int, arcs: Ints, weights: NDArray, bends: Ints, column: list[int], firm: bool) -> Ints:
    """Return a cell for each node.

    The nodes of `column` stand in that order in the middle column; unless that is `firm`, only where it costs little
    more.
    """
    generator, side = np.random.default_rng(0), 2 * (math.isqrt(count) + len(column) // 2) + 9
    graph, distances = Graph.of(count, arcs, weights, bends), _distances(count, arcs)
    starts = min(max(_WORK // count**2, 1), _MOST_STARTS)
    ways = [(column, starts, 1.0)]
    if column and not firm:
        ways = [(column, starts - starts // 2, 1.0), ([], max(starts // 2, 1), _UNPINNED)]
    found = []
    for held, tries, penalty in ways:
        free = np.ones(count, bool)
        free[held] = False
        for sketch in _sketches(distances, held, tries, generator):
            cost, cells = anneal(graph, _snapped(sketch, held, side), free, generator)
            found.append((penalty * cost, cells))
    return min(found, key=lambda each: each[0])[1]


def _distances(count: int, arcs: Ints) -> Floats:
    distances = np.where(np.eye(count, dtype=bool), 0, np.inf)
    distances[arcs[:, 0], arcs[:, 1]] = distances[arcs[:, 1], arcs[:, 0]] = 1
    for through in range(count):
        np.minimum(distances, distances[:, [through]] + distances[through], out=distances)
    return np.where(np.isinf(distances), math.sqrt(count), distances).astype(np.float32)


def _sketches(distances: Floats, column: list[int], count: int, generator: np.random.Generator) -> Floats:
    """Return layouts about the origin by stress majorisation, each the best of a few."""
    near = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    pull, pinned = near**2, np.outer(np.arange(len(column)) - len(column) // 2, (0, 1))
    points = generator.standard_normal((count, _SKETCHES, len(distances), 2), np.float32)
    for _ in range(_SKETCH_STEPS):
        squares = (points**2).sum(-1, keepdims=True)
        apart = np.sqrt(abs(squares + squares.mT - 2 * points @ points.mT) + 1e-3)
        push = near / apart
        points = ((pull - push) @ points + push.sum(-1, keepdims=True) * points) / pull.sum(1, keepdims=True)
        points[:, :, column] = pinned
    best = points[np.arange(count), (pull * (apart - distances) ** 2).sum((2, 3)).argmin(1)]
    return best if column else best - best.mean(1, keepdims=True)


def _snapped(points: Floats, first: list[int], side: int) -> Ints:
    """Give each node the nearest free cell. Return the node in each cell, or -1."""
    owner, away = np.full((side, side), -1, np.int64), (np.arange(side) - side // 2 - points[:, :, None]) ** 2
    for node in dict.fromkeys([*first, *range(len(points))]):
        owner.flat[np.where(owner < 0, away[node, 0, :, None] + away[node, 1], np.inf).argmin()] = node
    return owner
