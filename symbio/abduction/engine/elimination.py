"""Variable elimination over diagrams, recorded as the layers of a circuit.

The elimination order gives a tree of variables in which each factor lies on one path. Going down that tree, a
variable's context is the state of each factor that is half read. Equal states merge, so a sum over forty
reactions costs what its diagram costs, not a table over forty variables.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from symbio.abduction.engine import limits
from symbio.abduction.engine.circuit import Ints, Layer
from symbio.abduction.engine.limits import Deadline, TooWide, Unsatisfiable
from symbio.abduction.engine.network import Factor, independent_parts

_Edges = tuple[int, Ints, Ints, dict[int, Ints]]


def first_literals(sizes: Sequence[int] | Ints) -> Ints:
    """Number the values of all variables in one run. The last entry is their total."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def eliminate(
    sizes: Sequence[int], factors: Sequence[Factor], deadline: Deadline, chosen: Collection[int] | None = None
) -> tuple[list[Layer], list[Factor]]:
    """Return the layers of each independent part that is within the limits, and the factors of the other parts.

    With `chosen`, those variables lie above all others, whose layers are marked as summed.
    """
    bases, layers, too_wide, budget = first_literals(sizes).tolist(), list[Layer](), [], limits.MAX_EDGES
    for part in independent_parts(factors):
        try:
            parents = _tree(sizes, part, chosen or (), deadline)
            edges = _descend(sizes, part, parents, budget, deadline)
        except TooWide:
            too_wide += part
            continue
        budget -= sum(len(state) for _, state, _, _ in edges.values())
        index, renumbered = dict[int, int](), dict[int, Ints]()
        for variable in parents:  # children first, so that dead ends are cut from below
            width, state, value, below = edges[variable]
            targets = np.array([renumbered[child][target] for child, target in below.items()], np.int64)
            targets = targets.reshape(len(below), len(state)).T
            alive = (targets >= 0).all(1)
            if not alive.any():
                raise Unsatisfiable
            live = np.bincount(state[alive], minlength=width) > 0
            renumbered[variable] = np.where(live, np.cumsum(live) - 1, -1)
            children = tuple(index[child] for child in below)
            summed = chosen is not None and variable not in chosen
            index[variable] = len(layers)
            layers.append(
                Layer(
                    bases[variable], renumbered[variable][state[alive]], value[alive], children, targets[alive], summed
                )
            )
    return layers, too_wide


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
            columns = {i: after[i][state, value] if i in after else context[i][state] for i in open_at[child]}
            examples, below[child] = _distinct_rows(list(columns.values()))
            contexts[child] = len(examples), {index: column[examples] for index, column in columns.items()}
        edges[variable] = width, state, value, below
    return edges


def _distinct_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Return the index of one example of each distinct row, and each row's number among those."""
    key, span = columns[0].astype(np.int64), limits.MAX_LAYER_EDGES
    for column in columns[1:]:
        radix = int(column.max()) + 1
        if span * radix > 1 << 62:
            key, span = np.unique(key, return_inverse=True)[1], len(key)
        key, span = key * radix + column, span * radix
    _, examples, numbers = np.unique(key, return_index=True, return_inverse=True)
    return examples, numbers
