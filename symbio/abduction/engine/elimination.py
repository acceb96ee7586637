"""Variable elimination over diagrams, recorded as the layers of a circuit.

The elimination order gives a tree of variables in which each factor lies on one path. Going down that tree, a
variable's context is the state of each factor that is half read. Equal states merge, so a sum over forty
reactions costs what its diagram costs, not a table over forty variables.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from symbio.abduction.engine import limits
from symbio.abduction.engine.circuit import Ints, Layer, starts_of
from symbio.abduction.engine.limits import TooWide, Unsatisfiable
from symbio.abduction.engine.network import Factor, independent_parts
from symbio.progress import Deadline

_Edges = tuple[int, Ints, Ints, dict[int, Ints]]
_SPARSE, _FEW_KEYS = 16, 4096
"""A table of all possible keys is quicker than sorting, unless they are this many times those that occur."""


def eliminate(
    sizes: Sequence[int], factors: Sequence[Factor], deadline: Deadline, chosen: Collection[int] | None = None
) -> tuple[list[Layer], list[Factor]]:
    """Return the layers of each independent part that is within the limits, and the factors of the other parts.

    With `chosen`, those variables lie above all others, whose layers are marked as summed. A choice needs every part,
    so the largest is tried first, and one that is too wide ends the work.
    """
    bases, layers, too_wide, budget = starts_of(sizes).tolist(), list[Layer](), [], limits.MAX_EDGES
    parts = independent_parts(factors)
    for part in parts if chosen is None else sorted(parts, key=len, reverse=True):
        try:
            parents = _tree(sizes, part, chosen or (), deadline)
            edges = _descend(sizes, part, parents, budget, deadline)
        except TooWide:
            if chosen is not None:
                return [], list(factors)
            too_wide += part
            continue
        budget -= sum(len(state) for _, state, _, _ in edges.values())
        index, renumbered = dict[int, int](), dict[int, Ints | None]()
        for variable in parents:  # children first, so that dead ends are cut from below
            state, value, targets, renumbered[variable] = _without_dead_ends(edges[variable], renumbered)
            summed = chosen is not None and variable not in chosen
            index[variable], children = len(layers), tuple([index[child] for child in edges[variable][3]])
            layers.append(Layer(bases[variable], state, value, children, targets, summed))
    return layers, too_wide


def _without_dead_ends(edges: _Edges, renumbered: dict[int, Ints | None]) -> tuple[Ints, Ints, Ints, Ints | None]:
    """Return the state, value and targets of the edges that are left; and the states' new numbers, if any is lost."""
    width, state, value, below = edges
    targets = np.empty((len(below), len(state)), np.int32)
    for row, (child, target) in enumerate(below.items()):
        targets[row] = target if (numbers := renumbered[child]) is None else numbers[target]
    if targets.min(initial=0) < 0:
        alive = (targets >= 0).all(0)
        state, value, targets = state[alive], value[alive], targets[:, alive]
    if not len(state):
        raise Unsatisfiable
    if (live := np.bincount(state, minlength=width) > 0).all():
        return state, value, targets, None
    numbers = np.where(live, np.cumsum(live) - 1, -1)
    return numbers[state], value, targets, numbers


def _tree(sizes: Sequence[int], factors: Sequence[Factor], last: Collection[int], deadline: Deadline) -> dict[int, int]:
    """Eliminate the variable with the smallest table first. Return each one's parent, in order; the root's is -1."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for factor in factors:
        if len(factor.scope) > limits.MAX_NEIGHBOURS:
            raise TooWide
        for variable in factor.scope:
            neighbours[variable].update(factor.scope)
    logs = {variable: round(1000 * math.log(sizes[variable])) for variable in neighbours}

    def cost(variable: int) -> tuple[bool, int, int]:
        return variable in last, sum(map(logs.__getitem__, neighbours[variable])), variable

    costs = {variable: cost(variable) for variable in neighbours}
    queue, cliques = sorted(costs.values()), {}
    while queue:
        entry = heapq.heappop(queue)
        variable = entry[2]
        if variable in cliques or entry != costs[variable]:
            continue
        clique = cliques[variable] = neighbours[variable] - {variable}
        if len(clique) > limits.MAX_NEIGHBOURS:
            raise TooWide
        deadline.check("ordering the variables")
        for other in clique:
            neighbours[other] |= clique
            neighbours[other].discard(variable)
            costs[other] = cost(other)
            heapq.heappush(queue, costs[other])
    rank = {variable: position for position, variable in enumerate(cliques)}
    return {variable: min(clique, key=rank.__getitem__, default=-1) for variable, clique in cliques.items()}


def _descend(
    sizes: Sequence[int], factors: Sequence[Factor], parents: dict[int, int], budget: int, deadline: Deadline
) -> dict[int, _Edges]:
    """Return each variable's number of states, and its edges: state, value, and the state entered in each child."""
    rank = {variable: position for position, variable in enumerate(parents)}
    children, open_at, reads = defaultdict(list), defaultdict(list), defaultdict(list)
    for variable, parent in parents.items():
        children[parent].append(variable)
    orders = []
    for index, (_, scope, _) in enumerate(factors):
        order = tuple(sorted(range(len(scope)), key=lambda position: -rank[scope[position]]))
        orders.append(order)
        for depth, position in enumerate(order):
            reads[scope[position]].append((index, depth))
        variable = scope[order[-1]]
        while variable != scope[order[0]]:
            open_at[variable].append(index)
            variable = parents[variable]

    contexts: dict[int, tuple[int, dict[int, Ints]]] = {children[-1][0]: (1, {})}
    edges: dict[int, _Edges] = {}
    for variable in reversed(parents):
        deadline.check("combining the diagrams")
        width, context = contexts.pop(variable)
        if width * sizes[variable] > min(limits.MAX_LAYER_EDGES, budget):
            raise TooWide
        alive, after = np.ones((width, sizes[variable]), bool), {}
        for index, depth in reads[variable]:
            table = factors[index].diagram.tables(orders[index])[depth]
            after[index] = table[context[index]] if depth else table.repeat(width, 0)
            alive &= after[index] >= 0
        state, value = alive.nonzero()
        if not len(state):
            raise Unsatisfiable
        budget -= len(state)
        below = {}
        for child in children[variable]:
            moved = {index: after[index][state, value] for index in open_at[child] if index in after}
            waiting = {index: context[index] for index in open_at[child] if index not in after}
            # Most factors do not read this variable. Their states are told apart once for all its values.
            columns = [_distinct_rows(waiting.values())[1][state]] if waiting else []
            examples, below[child] = _distinct_rows([*columns, *moved.values()])
            entered = {index: column[examples] for index, column in moved.items()}
            left = state[examples]
            contexts[child] = len(examples), entered | {index: column[left] for index, column in waiting.items()}
        edges[variable] = width, state, value, below
    return edges


def _distinct_rows(columns: Iterable[Ints]) -> tuple[Ints, Ints]:
    """Return the index of one example of each distinct row, and each row's number among those."""
    key, span = np.zeros(1, np.int64), 1
    for column in columns:
        radix = int(column.max()) + 1
        if span * radix > 1 << 62:
            key, span = np.unique(key, return_inverse=True)[1], len(key)
        key, span = key * radix + column, span * radix
    if span > _SPARSE * len(key) + _FEW_KEYS:
        return np.unique(key, return_index=True, return_inverse=True)[1:]
    table = np.full(span, -1, np.int32)
    table[key] = np.arange(len(key))
    used = (table >= 0).nonzero()[0]
    examples = table[used]
    table[used] = np.arange(len(used))
    return examples, table[key]
