"""BDD-EM as Synnaeve et al. ran it: independent atoms, the disjunction of all hypotheses, many random starts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from symbio.abduction.engine.beliefs import chains
from symbio.abduction.engine.circuit import Circuit, Floats, Layer
from symbio.abduction.engine.cones import check_size
from symbio.abduction.engine.diagrams import BDD, Diagram, Function, all_of, among, blocks_for
from symbio.abduction.engine.minimal import MinimalHypotheses
from symbio.abduction.engine.network import Factor
from symbio.progress import Deadline

_TOLERANCE = 1e-4
_MAX_ROUNDS = 200
_CELLS = 2_000_000
"""Edges times restarts that are held at once."""


def independent_probabilities(hypotheses: MinimalHypotheses, restarts: int, seed: int, deadline: Deadline) -> Floats:
    """Return each atom's probability, averaged over the restarts. An atom that every hypothesis has gets 1."""
    chances, random = np.ones(hypotheses.bases[-1]), np.random.default_rng(seed)
    nones = {literal for literal, atom in enumerate(hypotheses.symbols) if atom is None}
    layers = hypotheses.layers
    for root in sorted(set(range(len(layers))) - {child for layer in layers for child in layer.children}):
        diagram, literals = _disjunction(layers, root, nones)
        if literals:
            count = len(literals)
            circuit = Circuit(chains([Factor(diagram, tuple(range(count)))], range(0, 2 * count, 2)))
            batch = max(1, _CELLS // circuit.edges)
            starts = (random.random((count, min(batch, restarts - done))) for done in range(0, restarts, batch))
            chances[literals] = sum(maximise(circuit, start, deadline).sum(1) for start in starts) / restarts
    return chances


def _disjunction(layers: Sequence[Layer], root: int, nones: set[int]) -> tuple[Diagram, list[int]]:
    """Return "some hypothesis holds" for one independent part, over Boolean atoms, and those atoms' literals."""
    order, stack = [], [root]
    while stack:
        order.append(stack.pop())
        stack += layers[order[-1]].children
    atoms = [x for at in order for x in np.unique(layers[at].base + layers[at].value).tolist() if x not in nones]
    blocks = blocks_for([2] * len(atoms))
    holds = {literal: among(block, (1,)) for literal, block in zip(atoms, blocks, strict=True)}
    functions: dict[int, list[Function]] = {}
    for index in reversed(order):
        base, states, values, children, targets, _ = layers[index]
        own = functions[index] = [BDD.false] * (states[-1] + 1)
        for state, value, entered in zip(states.tolist(), values.tolist(), targets.T.tolist(), strict=True):
            below = all_of(functions[child][target] for child, target in zip(children, entered, strict=True))
            own[state] |= holds.get(base + value, BDD.true) & below
            check_size(own[state])
    diagram, kept = Diagram.of(functions[root][0], blocks)
    return diagram, [atoms[position] for position in kept]


def maximise(circuit: Circuit, theta: Floats, deadline: Deadline) -> Floats:
    """Run EM from each column of `theta` at once. A column drops out when it has converged."""
    active = np.arange(theta.shape[1])
    for _ in range(_MAX_ROUNDS):
        deadline.check("restarting EM")
        current = theta[:, active]
        weights = np.stack([1 - current, current], 1).reshape(-1, len(active))
        theta[:, active] = following = np.minimum(circuit.gradient(weights)[1][1::2] * current, 1)
        active = active[np.abs(following - current).max(0) > _TOLERANCE]
        if not len(active):
            break
    return theta
