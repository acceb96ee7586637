"""Moves nodes on a grid by simulated annealing, so that lines are short, straight, downward and clear of all else.

Nodes move one at a time, so the change in the layout's cost is that in the terms of one node. Its strain is quick to
work out, and rules out most moves before its tangles, which take a pass over all lines, are counted.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.compiling import kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

_ASPECT = 1.6
_SLANT, _SIDEWAYS, _UPWARD, _BEND, _CROSSING, _OVER_NODE, _SPREAD = 0.7, 0.15, 0.6, 1.0, 4.0, 24.0, 0.04
_CLEARANCE, _TINY = np.float32(0.42), np.float32(1e-9)
_HOT, _COLD = 3.0, 0.12
_SWEEPS, _TRIES = 250, 8
"""In each sweep, each node tries this many moves."""
_MOVES = 4099
"""The random moves are taken in turn from a list of this length, which is prime so that each node meets them all."""


class Graph(NamedTuple):
    arcs: Ints
    """Each is (from, to)."""
    weights: Floats
    bends: Ints
    """Each is (substrate, junction, product)."""
    arcs_of: Ints
    """For each node, the number of its arcs and then those arcs."""
    bends_of: Ints

    @classmethod
    def of(cls, count: int, arcs: Ints, weights: NDArray, bends: Ints) -> Graph:
        return cls(arcs, weights.astype(np.float32), bends, _rows_of(count, arcs), _rows_of(count, bends))


def _rows_of(count: int, table: Ints) -> Ints:
    found = np.zeros((count, len(table) + 1), np.int64)
    for (row, _), node in np.ndenumerate(table):
        found[node, 0] += 1
        found[node, found[node, 0]] = row
    return found


class _Moves(NamedTuple):
    followers: Ints
    """A bit for each neighbour that moves too."""
    toward: Floats
    """Which neighbour the step is taken from, as a share of them. Below 0 it is taken from the node itself."""
    steps: Ints
    luck: Floats
    """The rise in cost that is borne at a heat of 1."""

    @classmethod
    def drawn(cls, generator: np.random.Generator) -> _Moves:
        together, jumps = generator.random((2, _MOVES)) < [[0.3], [0.4]]
        followers = together * np.bitwise_or(*generator.integers(2**62, size=(2, _MOVES)))
        toward = np.where(jumps, generator.random(_MOVES, np.float32), -1)
        steps = generator.integers(-1 - jumps[:, None], 2 + jumps[:, None], (_MOVES, 2))
        return cls(followers, toward, steps, generator.standard_exponential(_MOVES, np.float32))


class _Layout(NamedTuple):
    spots: Floats
    """The nodes' x and y, from the middle of the grid."""
    lines: Floats
    """The x and y of the arcs' starts, and those of their ends."""
    owner: Ints
    """The node in each cell, or -1."""
    free: NDArray[np.bool_]
    strains: NDArray
    tangles: NDArray
    """Each node's costs when they were last counted."""
    group: Ints
    """The nodes of the move that is being tried."""
    targets: Floats
    """Their other places: the new ones before the move, and the old ones after it."""


class Annealed(NamedTuple):
    cells: Ints
    cost: float
    tangled: bool


def anneal(graph: Graph, owner: Ints, free: NDArray, generator: np.random.Generator) -> Annealed:
    """Move the free nodes from their cells in `owner`."""
    cells = np.argwhere(owner >= 0)[owner[owner >= 0].argsort()]
    spots, count = (cells - len(owner) // 2).astype(np.float32), len(cells)
    lines, (strains, tangles) = spots[graph.arcs].reshape(-1, 4), np.zeros((2, count))
    move = np.zeros(count, np.int64), np.zeros((count, 2), np.float32)
    layout = _Layout(spots.T.copy(), lines.T.copy(), owner, free, strains, tangles, *move)
    _anneal(graph, layout, _Moves.drawn(generator), np.append(np.geomspace(_HOT, _COLD, _SWEEPS), (0, 0, 0)))
    # A line is counted at both its ends, and a crossing at four.
    return Annealed(layout.spots.T.astype(np.int64), strains.sum() / 2 + tangles.sum() / 4, bool(tangles.any()))


@kernel
def _anneal(graph: Graph, layout: _Layout, moves: _Moves, heats: NDArray) -> None:
    move = 0
    for heat in heats:
        for node in range(len(layout.free)):
            moved = True
            for _ in range(_TRIES):
                if moved:
                    layout.strains[node] = _strain(graph, layout, node)
                    layout.tangles[node] = _tangles(graph, layout, node)
                move = move + 1 if move + 1 < _MOVES else 0
                size = _propose(graph, layout, moves, move, node) if layout.free[node] else 0
                moved = size > 0 and _attempt(graph, layout, size, heat * moves.luck[move])


def _attempt(graph: Graph, layout: _Layout, size: int, spare: float) -> bool:
    """Make the move that is set out, if the cost rises by less than `spare`."""
    group, middle, relief = layout.group, len(layout.owner) // 2, 0.0
    for at in range(size):
        relief += layout.tangles[group[at]]
        spare += _strain(graph, layout, group[at]) if at else layout.strains[group[at]]
        _exchange(layout, at)
        spare -= _strain(graph, layout, group[at])
    for at in range(size):
        _exchange(layout, at)
    if spare + relief <= 0:
        return False
    for at in range(size):
        spare += _tangles(graph, layout, group[at]) if at else layout.tangles[group[at]]
        _exchange_with_lines(graph, layout, at)
        spare -= _tangles(graph, layout, group[at])
    if spare <= 0:
        for at in range(size):
            _exchange_with_lines(graph, layout, at)
        return False
    for at in range(size):
        layout.owner[int(layout.targets[at, 0]) + middle, int(layout.targets[at, 1]) + middle] = -1
    for at in range(size):
        layout.owner[int(layout.spots[0, group[at]]) + middle, int(layout.spots[1, group[at]]) + middle] = group[at]
    return True


def _propose(graph: Graph, layout: _Layout, moves: _Moves, move: int, node: int) -> int:
    """Set out a move of one node, a swap, or a shift with its neighbours. Return its size, or 0 if there is no room."""
    spots, group, targets, side = layout.spots, layout.group, layout.targets, len(layout.owner)
    size, anchor, degree = 1, node, graph.arcs_of[node, 0]
    group[0] = node
    for at in range(degree):
        arc = graph.arcs_of[node, at + 1]
        beside = graph.arcs[arc, 0] + graph.arcs[arc, 1] - node
        if at <= moves.toward[move] * degree:
            anchor = beside
        if moves.followers[move] >> (at & 31) & 1 and layout.free[beside]:
            group[size], size = beside, size + 1
    dx = spots[0, anchor] - spots[0, node] + moves.steps[move, 0]
    dy = spots[1, anchor] - spots[1, node] + moves.steps[move, 1]
    for at in range(size):
        x, y = spots[0, group[at]] + dx, spots[1, group[at]] + dy
        if max(abs(x), abs(y)) > side // 2 or (dx == 0 and dy == 0):
            return 0
        targets[at, 0], targets[at, 1], tenant = x, y, layout.owner[int(x) + side // 2, int(y) + side // 2]
        for member in range(size):
            tenant = -1 if tenant == group[member] else tenant
        if tenant >= 0:
            if size > 1 or not layout.free[tenant]:
                return 0
            group[1], targets[1, 0], targets[1, 1] = tenant, spots[0, node], spots[1, node]
            return 2
    return size


def _exchange(layout: _Layout, at: int) -> None:
    spots, targets, node = layout.spots, layout.targets, layout.group[at]
    for axis in range(2):
        spots[axis, node], targets[at, axis] = targets[at, axis], spots[axis, node]


def _exchange_with_lines(graph: Graph, layout: _Layout, at: int) -> None:
    _exchange(layout, at)
    node = layout.group[at]
    for place in range(graph.arcs_of[node, 0]):
        arc = graph.arcs_of[node, place + 1]
        end = 0 if graph.arcs[arc, 0] == node else 2
        layout.lines[end, arc], layout.lines[end + 1, arc] = layout.spots[0, node], layout.spots[1, node]


def _strain(graph: Graph, layout: _Layout, node: int) -> float:
    """Return the cost of the node's distance from the middle, and of the bends, lengths and slopes of its lines."""
    spots = layout.spots
    cost = _SPREAD * (2 * abs(spots[0, node]) + abs(spots[1, node]))
    for at in range(graph.bends_of[node, 0]):
        bend = graph.bends_of[node, at + 1]
        a, middle, b = graph.bends[bend, 0], graph.bends[bend, 1], graph.bends[bend, 2]
        ax, ay = spots[0, a] - spots[0, middle], spots[1, a] - spots[1, middle]
        bx, by = spots[0, b] - spots[0, middle], spots[1, b] - spots[1, middle]
        cost += _BEND * (1 + (ax * bx + ay * by) / math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by) + _TINY))
    for at in range(graph.arcs_of[node, 0]):
        arc = graph.arcs_of[node, at + 1]
        a, b = graph.arcs[arc, 0], graph.arcs[arc, 1]
        dx, dy = spots[0, b] - spots[0, a], spots[1, b] - spots[1, a]
        length = math.sqrt(_ASPECT * _ASPECT * dx * dx + dy * dy)
        slant = (dx * dy != 0) * _SLANT * (1 - 0.4 * (abs(dx) == abs(dy)))
        flow = (dy < 0) * _UPWARD + (dy == 0) * _SIDEWAYS
        cost += graph.weights[arc] * (length * (0.8 + 0.08 * length) + slant + flow)
    return cost


def _tangles(graph: Graph, layout: _Layout, node: int) -> float:
    """Return the cost of the lines over the node, and of the nodes and lines that its own lines run over.

    The loops have no branch and stay in single precision, so the processor takes eight or more turns at once.
    """
    spots, lines, weights = layout.spots, layout.lines, graph.weights
    covered = crossed = zero = np.float32(0)
    for arc in range(len(weights)):
        x, y = lines[0, arc], lines[1, arc]
        covered += _covers(lines[2, arc] - x, lines[3, arc] - y, spots[0, node] - x, spots[1, node] - y)
    for at in range(graph.arcs_of[node, 0]):
        arc = graph.arcs_of[node, at + 1]
        x, y = lines[0, arc], lines[1, arc]
        dx, dy = lines[2, arc] - x, lines[3, arc] - y
        for other in range(spots.shape[1] if abs(dx) > 1 or abs(dy) > 1 else 0):
            covered += _covers(dx, dy, spots[0, other] - x, spots[1, other] - y)
        for other in range(len(weights)):
            cx, cy, ex, ey = lines[0, other] - x, lines[1, other] - y, lines[2, other] - x, lines[3, other] - y
            c, e, turn = dx * cy - dy * cx, dx * ey - dy * ex, cx * ey - cy * ex
            crossed += min(weights[arc], weights[other]) * np.float32((c * e < zero) & (turn * (turn + c - e) < zero))
    return _OVER_NODE * float(covered) + _CROSSING * float(crossed)


def _covers(dx: float, dy: float, x: float, y: float) -> np.float32:
    """Return 1 if the line from the origin to (dx, dy) passes over the node at (x, y)."""
    along, near = x * dx + y * dy, abs(dx * y - dy * x) < _CLEARANCE * (abs(dx) + abs(dy))
    return np.float32(near & (along > _TINY) & (along < dx * dx + dy * dy))
