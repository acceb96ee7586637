"""Puts nodes on a grid: a few rough sketches are each annealed, and the best is kept."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from symbio.report.maps.annealing import Annealed, Floats, Graph, Ints, anneal

_UNPINNED = 1.2
_SKETCHES, _SKETCH_STEPS = 4, 50
_MOST_STARTS, _ENOUGH_IF_CLEAR = 10, 3
_WORK = 12_000
"""Starts times the square of the nodes."""


def on_grid(count: int, arcs: Ints, weights: NDArray, bends: Ints, column: list[int], firm: bool) -> Ints:
    """Return a cell for each node.

    The nodes of `column` stand in that order in the middle column; unless that is `firm`, only where it costs little
    more.
    """
    found = []
    for layout in _layouts(Graph.of(count, arcs, weights, bends), column, firm):
        found.append(layout)
        best = min(found, key=lambda each: each.cost)
        if len(found) >= _ENOUGH_IF_CLEAR and not best.tangled:
            break
    return best.cells


def _layouts(graph: Graph, column: list[int], firm: bool) -> Iterator[Annealed]:
    count, generator = len(graph.arcs_of), np.random.default_rng(0)
    side, distances = 2 * (math.isqrt(count) + len(column) // 2) + 9, _distances(count, graph.arcs)
    for start in range(min(max(_WORK // count**2, 1 if firm or not column else 2), _MOST_STARTS)):
        held = column if firm or start % 2 == 0 else []
        free = np.ones(count, bool)
        free[held] = False
        layout = anneal(graph, _snapped(_sketch(distances, held, generator), held, side), free, generator)
        yield layout._replace(cost=layout.cost * (1 if held else _UNPINNED))


def _distances(count: int, arcs: Ints) -> Floats:
    distances = np.where(np.eye(count, dtype=bool), 0, np.inf)
    distances[arcs[:, 0], arcs[:, 1]] = distances[arcs[:, 1], arcs[:, 0]] = 1
    for through in range(count):
        np.minimum(distances, distances[:, [through]] + distances[through], out=distances)
    return np.where(np.isinf(distances), math.sqrt(count), distances).astype(np.float32)


def _sketch(distances: Floats, column: list[int], generator: np.random.Generator) -> Floats:
    """Return the best of a few layouts about the origin by stress majorisation."""
    near = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    pull, pinned = near**2, np.outer(np.arange(len(column)) - len(column) // 2, (0, 1))
    points = generator.standard_normal((_SKETCHES, len(distances), 2), np.float32)
    for _ in range(_SKETCH_STEPS):
        squares = (points**2).sum(-1, keepdims=True)
        apart = np.sqrt(abs(squares + squares.mT - 2 * points @ points.mT) + 1e-3)
        push = near / apart
        points = ((pull - push) @ points + push.sum(-1, keepdims=True) * points) / pull.sum(1, keepdims=True)
        points[:, column] = pinned
    best = points[(pull * (apart - distances) ** 2).sum((1, 2)).argmin()]
    return best if column else best - best.mean(0)


def _snapped(points: Floats, first: list[int], side: int) -> Ints:
    """Give each node the nearest free cell. Return the node in each cell, or -1."""
    owner, away = np.full((side, side), -1, np.int64), (np.arange(side) - side // 2 - points[:, :, None]) ** 2
    for node in dict.fromkeys([*first, *range(len(points))]):
        owner.flat[np.where(owner < 0, away[node, 0, :, None] + away[node, 1], np.inf).argmin()] = node
    return owner
