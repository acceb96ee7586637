"""Puts nodes on a grid by simulated annealing, so that lines are short, straight, downward and clear of all else."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from symbio.compiling import compiled

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_ASPECT = 1.6
_SLANT, _SIDEWAYS, _UPWARD, _BEND, _CROSSING, _OVER_NODE, _SPREAD = 0.7, 0.15, 0.6, 1.0, 4.0, 24.0, 0.04
_UNPINNED = 1.2
_HOT, _COLD = 3.0, 0.12
_MOVES = 2500
"""For each node."""
_MOST_STARTS = 10
_WORK = 12_000
"""Starts times the square of the nodes."""


def on_grid(count: int, arcs: Ints, weights: Floats, bends: Ints, column: list[int], firm: bool) -> Ints:
    """Return a cell for each node.

    An arc is (from, to), and a bend is (substrate, junction, product). The nodes of `column` stand in that order in
    the middle column; unless that is `firm`, only where it costs little more.
    """
    generator, side = np.random.default_rng(0), 2 * math.isqrt(count) + len(column) + 8
    distances, found = _distances(count, arcs), []
    for start in range(min(max(_WORK // count**2, 1 if firm or not column else 2), _MOST_STARTS)):
        held = column if firm or start % 2 == 0 else []
        pinned = np.column_stack([np.zeros(len(held)), np.arange(len(held)) - len(held) // 2]).astype(float)
        sketches = [_sketch(distances, held, pinned, generator) for _ in range(4)]
        cells = _snapped(min(sketches, key=lambda each: each[0])[1], held, side)
        cost = _anneal(cells, arcs, weights, bends, np.setdiff1d(np.arange(count), held), side, start)
        found.append((cost * (1 if held else _UNPINNED), start, cells))
    return min(found)[2]


def _distances(count: int, arcs: Ints) -> Floats:
    distances = np.where(np.eye(count, dtype=bool), 0, np.inf)
    distances[arcs[:, 0], arcs[:, 1]] = distances[arcs[:, 1], arcs[:, 0]] = 1
    for through in range(count):
        np.minimum(distances, distances[:, [through]] + distances[through], out=distances)
    return np.where(np.isinf(distances), math.sqrt(count), distances)


def _sketch(
    distances: Floats, column: list[int], pinned: Floats, generator: np.random.Generator
) -> tuple[float, Floats]:
    """Return a layout by stress majorisation, after its stress."""
    pull = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    points = generator.normal(size=len(distances)) + 1j * generator.normal(size=len(distances))
    for _ in range(80):
        apart = points[:, None] - points
        points = (pull * (points + distances * apart / (abs(apart) + 1e-9))).sum(1) / pull.sum(1)
        points[column] = pinned @ (1, 1j)
    stress = float((pull * (abs(points[:, None] - points) - distances) ** 2).sum())
    return stress, np.column_stack([points.real, points.imag]) - (
        0 if column else (points.real.mean(), points.imag.mean())
    )


def _snapped(points: Floats, first: list[int], side: int) -> Ints:
    grid = np.indices((side, side)).reshape(2, -1).T
    taken, cells = np.zeros(len(grid)), np.zeros(points.shape, np.int64)
    for node in dict.fromkeys([*first, *range(len(points))]):
        nearest = (((grid - side // 2 - points[node]) ** 2).sum(1) + taken).argmin()
        cells[node], taken[nearest] = grid[nearest], np.inf
    return cells


@compiled
def _anneal(cells: Ints, arcs: Ints, weights: Floats, bends: Ints, free: Ints, side: int, seed: int) -> float:
    """Move the free nodes, in place, and return the cost of the layout."""
    np.random.seed(seed)
    count, moves = len(cells), _MOVES * len(free)
    owner, movable, moved = np.full((side, side), -1), np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    for node in range(count):
        owner[cells[node, 0], cells[node, 1]] = node
    for node in free:
        movable[node] = True
    group, other = np.zeros(count, np.int64), np.zeros((count, 2), np.int64)
    for move in range(moves):
        size = _propose(cells, arcs, owner, free[np.random.randint(0, len(free))], movable, group, other)
        if not size:
            continue
        for at in range(size):
            moved[group[at]] = True
        before = _cost(cells, arcs, weights, bends, moved, group[:size], side, np.inf)
        bearable = before - _HOT * (_COLD / _HOT) ** (move / moves) * math.log(1 - np.random.random())
        _exchange(cells, other, group[:size])
        if _cost(cells, arcs, weights, bends, moved, group[:size], side, bearable) < bearable:
            for at in range(size):
                owner[other[at, 0], other[at, 1]] = -1
            for node in group[:size]:
                owner[cells[node, 0], cells[node, 1]] = node
        else:
            _exchange(cells, other, group[:size])
        for at in range(size):
            moved[group[at]] = False
    for node in range(count):
        moved[node], group[node] = True, node
    return _cost(cells, arcs, weights, bends, moved, group[:count], side, np.inf)


@compiled
def _propose(cells: Ints, arcs: Ints, owner: Ints, node: int, movable: NDArray, group: Ints, targets: Ints) -> int:
    """Fill `group` and `targets` with a move of one node, a swap, or a shift with its neighbours; return its size."""
    size, together, neighbour, seen = 1, np.random.random() < 0.3, node, 0
    group[0] = node
    for arc in range(len(arcs)):
        if arcs[arc, 0] == node or arcs[arc, 1] == node:
            beside, seen = arcs[arc, 0] + arcs[arc, 1] - node, seen + 1
            if np.random.random() * seen < 1:
                neighbour = beside
            if together and movable[beside] and np.random.random() < 0.7:
                group[size], size = beside, size + 1
    anchor, reach = (neighbour, 2) if np.random.random() < 0.4 else (node, 1)
    dx = cells[anchor, 0] - cells[node, 0] + np.random.randint(-reach, reach + 1)
    dy = cells[anchor, 1] - cells[node, 1] + np.random.randint(-reach, reach + 1)
    for at in range(size):
        x, y = cells[group[at], 0] + dx, cells[group[at], 1] + dy
        if min(x, y) < 0 or max(x, y) >= len(owner) or (dx == 0 and dy == 0):
            return 0
        targets[at, 0], targets[at, 1], tenant = x, y, owner[x, y]
        for member in group[:size]:
            tenant = -1 if tenant == member else tenant
        if tenant >= 0:
            if size > 1 or not movable[tenant]:
                return 0
            group[1], targets[1, 0], targets[1, 1] = tenant, cells[node, 0], cells[node, 1]
            return 2
    return size


@compiled
def _exchange(cells: Ints, other: Ints, group: Ints) -> None:
    for at, node in enumerate(group):
        for axis in range(2):
            cells[node, axis], other[at, axis] = other[at, axis], cells[node, axis]


@compiled
def _cost(
    cells: Ints, arcs: Ints, weights: Floats, bends: Ints, moved: NDArray, group: Ints, side: int, enough: float
) -> float:
    """Return the part of the cost that depends on the moved nodes, or give up once it passes `enough`."""
    cost = 0.0
    for node in group:
        cost += _SPREAD * (2 * abs(cells[node, 0] - side // 2) + abs(cells[node, 1] - side // 2))
    for bend in range(len(bends)):
        a, middle, b = bends[bend, 0], bends[bend, 1], bends[bend, 2]
        if moved[a] or moved[middle] or moved[b]:
            ax, ay = cells[a, 0] - cells[middle, 0], cells[a, 1] - cells[middle, 1]
            bx, by = cells[b, 0] - cells[middle, 0], cells[b, 1] - cells[middle, 1]
            cost += _BEND * (1 + (ax * bx + ay * by) / math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by)))
    for arc in range(len(arcs)):
        a, b = arcs[arc, 0], arcs[arc, 1]
        if moved[a] or moved[b]:
            dx, dy = cells[b, 0] - cells[a, 0], cells[b, 1] - cells[a, 1]
            length = math.sqrt((_ASPECT * dx) ** 2 + dy * dy)
            slant = 0.0 if dx * dy == 0 else 0.6 * _SLANT if abs(dx) == abs(dy) else _SLANT
            flow = _UPWARD if dy < 0 else _SIDEWAYS if dy == 0 else 0.0
            cost += weights[arc] * (length * (0.8 + 0.08 * length) + slant + flow)
    for arc in range(len(arcs)):
        if cost >= enough:
            break
        a, b = arcs[arc, 0], arcs[arc, 1]
        x, y = cells[a, 0], cells[a, 1]
        dx, dy = cells[b, 0] - x, cells[b, 1] - y
        shifted = moved[a] or moved[b]
        if abs(dx) > 1 or abs(dy) > 1:
            for at in range(len(cells) if shifted else len(group)):
                node = at if shifted else group[at]
                px, py = cells[node, 0] - x, cells[node, 1] - y
                if px * (px - dx) <= 0 and py * (py - dy) <= 0 and node != a and node != b:
                    cost += _OVER_NODE * (abs(dx * py - dy * px) < 0.42 * (abs(dx) + abs(dy)))
        for second in range(len(arcs) if shifted else 0):
            c, d = arcs[second, 0], arcs[second, 1]
            cx, cy, ex, ey = cells[c, 0] - x, cells[c, 1] - y, cells[d, 0] - x, cells[d, 1] - y
            if (dx * cy - dy * cx) * (dx * ey - dy * ex) < 0 and (second > arc or not (moved[c] or moved[d])):
                crossed = (cx * ey - cy * ex) * ((cx - dx) * (ey - dy) - (cy - dy) * (ex - dx)) < 0
                cost += _CROSSING * min(weights[arc], weights[second]) * crossed
    return cost
