"""A network that passes messages between species and reactions, and along time, to predict every species' change."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import matmul
from typing import NamedTuple

from symbio.learned import Backend, Tensor
from symbio.linear_response.forecast.features import ROLES
from symbio.pathway.influence import ACTIVATOR

FEWEST_TIMES, MOST_TIMES = 4, 10
"""The network learned on these two numbers of times. Fewer are padded by repeating the last."""
SCALE = 0.05
"""The network predicts arcsinh(log fold change / SCALE), as a mixture of logistic distributions."""
CONTEXT = 32


class Block(NamedTuple):
    """Nodes that are updated together. A few hundred rows stay in the processor's cache."""

    arcs: Tensor
    """[node and role, node of the other side]"""
    nodes: slice = slice(None)
    regulated: Tensor = slice(None)
    """Picks those that may have the arc of an activator or inhibitor. The others skip those weights."""


class Side(NamedTuple):
    """The species, or the reactions."""

    features: Tensor
    """[node, feature]"""
    blocks: Sequence[Block]
    pool: Tensor
    """[pathway, node]: takes a mean over the nodes of each pathway."""
    member: Tensor = None
    """[node, pathway], where there are several pathways. They are then one block."""

    def spread(self, values: Tensor) -> Tensor:
        """Give each node its pathway's values, [pathway, time, channel]."""
        return values if self.member is None else _summed(self.member, values)


class Layer(NamedTuple):
    """One layer's weights, multiplied out so that each node and time takes the fewest products."""

    send: Tensor
    adjacent: Tensor
    """What a time tells the next one, and the one before."""
    mix: Tensor
    """Weighs a node's own state, what its substrate and product arcs bring, and what the adjacent times tell."""
    regulation: Tensor
    always: tuple[Tensor, Tensor]
    """Weigh a node's mean over time."""
    everywhere: tuple[Tensor, Tensor]
    """Weigh the pathway's mean over nodes."""
    out: Tensor


def layers_of(ops: Backend) -> list[Layer]:
    layers = []
    for send, share, mix, out in zip(*(ops.weights[name] for name in ("send", "share", "mix", "out")), strict=True):
        adjacent, always, everywhere, own = (part.T for part in _parted(share.T, 2 * CONTEXT, CONTEXT, CONTEXT))
        arcs = ACTIVATOR * send.shape[1], (ROLES - ACTIVATOR) * send.shape[1]
        of_own, of_arcs, regulation, of_adjacent, *of_means = _parted(mix, own.shape[1], *arcs, 2 * CONTEXT, CONTEXT)
        mix = ops.xp.concatenate([own @ of_own, of_arcs, of_adjacent])
        layers.append(Layer(send, adjacent, mix, regulation, (always, of_means[0]), (everywhere, of_means[1]), out))
    return layers


def _parted(matrix: Tensor, *sizes: int) -> list[Tensor]:
    """Return blocks of so many rows, and the rest."""
    return [matrix[start:end] for start, end in pairwise([0, *accumulate(sizes), len(matrix)])]


def update(ops: Backend, own: Tensor, other: Tensor, side: Side, layer: Layer, bias: Tensor) -> Tensor:
    """Return each state's change, [node, time, channel], from its neighbours, adjacent times and whole pathway."""
    sent = _linear(other, layer.send)
    common = side.spread(_linear(_summed(side.pool, own), *layer.everywhere) + bias)
    changes = [_change(ops, own[..., block.nodes, :, :], sent, common, block, layer) for block in side.blocks]
    return ops.xp.concatenate(changes, -3)


def _change(ops: Backend, own: Tensor, sent: Tensor, common: Tensor, block: Block, layer: Layer) -> Tensor:
    xp, received = ops.xp, _summed(block.arcs, sent)
    received = received.reshape(*own.shape[:-2], ROLES, *received.shape[-2:])
    by_role = [received[..., role, :, :] for role in range(ROLES)]
    adjacent = _linear(own, layer.adjacent)
    told = xp.zeros_like(adjacent)
    told[..., 1:, :CONTEXT] = adjacent[..., :-1, :CONTEXT]
    told[..., :-1, CONTEXT:] = adjacent[..., 1:, CONTEXT:]
    hidden = _linear(xp.concatenate([own, *by_role[:ACTIVATOR], told], -1), layer.mix)
    hidden += _linear(own.mean(-2, keepdims=True), *layer.always)
    hidden += common
    regulation = xp.concatenate([part[..., block.regulated, :, :] for part in by_role[ACTIVATOR:]], -1)
    hidden[..., block.regulated, :, :] += _linear(regulation, layer.regulation)
    gate, value = hidden[..., : len(layer.out)], hidden[..., len(layer.out) :]
    active = ops.silu(2 * gate)
    active *= value
    return _linear(active, layer.out)


def _linear(state: Tensor, *matrices: Tensor) -> Tensor:
    """One large product with each matrix, where NumPy's `@` would make a small one for each node."""
    rows = reduce(matmul, matrices, state.reshape(-1, state.shape[-1]))
    return rows.reshape(*state.shape[:-1], rows.shape[1])


def _summed(weights: Tensor, states: Tensor) -> Tensor:
    """Take weighted sums over the nodes of [node, time, channel]."""
    *nodes, times, width = states.shape
    sums = weights @ states.reshape(*nodes, times * width)
    return sums.reshape(*sums.shape[:-1], times, width)


def _normalised(ops: Backend, state: Tensor) -> Tensor:
    return state * (ops.xp.linalg.vecdot(state, state)[..., None] / state.shape[-1] + 1e-4) ** -0.5


def forward(
    ops: Backend,
    layers: Sequence[Layer],
    sides: Sequence[Side],
    courses: Tensor,
    times: Tensor,
    step: Callable[..., Tensor] = update,
) -> Tensor:
    """Return each species' mixture at each time, [species, time, (log weight, centre, log width), component].

    `sides` are the species and then the reactions, which are updated in turn.
    """
    weights = ops.weights
    starts = [
        (side.features @ weights[name])[..., None, :] + side.spread(times @ weights["times"])
        for side, name in zip(sides, ("species", "reactions"), strict=True)
    ]
    starts[0] = starts[0] + _linear(courses, weights["courses"])
    states = [start * weights["inject"][0] for start in starts]
    normal = [_normalised(ops, state) for state in states]
    for number, bias in enumerate(weights["bias"]):
        turn, (loop, depth) = 1 - number % 2, divmod(number, len(layers))
        if loop and not depth:
            states[0] = states[0] + starts[0] * weights["inject"][loop]
            normal[0] = _normalised(ops, states[0])
        states[turn] = states[turn] + step(ops, normal[turn], normal[1 - turn], sides[turn], layers[depth], bias)
        normal[turn] = _normalised(ops, states[turn])
    mixture = _linear(normal[0], weights["head"]) + weights["head_bias"]
    return mixture.reshape(*mixture.shape[:-1], 3, -1)


def cumulative(ops: Backend, mixture: Tensor, changes: Tensor) -> Tensor:
    """Return [species, time, k]: the probability of lying below each log fold change."""
    xp = ops.xp
    shares = xp.exp(8 * xp.tanh(mixture[..., 0, :, None] / 8))
    centres, widths = 2 * mixture[..., 1, :, None], 0.05 + xp.exp(3 * xp.tanh(mixture[..., 2, :, None] / 3))
    below = 0.5 + 0.5 * xp.tanh((xp.arcsinh(changes / SCALE)[..., None, :] - centres) / widths)
    return (shares * below).sum(-2) / shares.sum(-2)
