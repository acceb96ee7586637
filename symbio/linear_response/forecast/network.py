"""A network that passes messages between species and reactions, and along time, to predict every species' change."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symbio.learned import Backend, Tensor
from symbio.linear_response.forecast.features import ROLES
from symbio.pathway.influence import ACTIVATOR

LENGTHS = (4, 10)
"""The numbers of times that the network takes. Fewer are padded by repeating the last."""
SCALE = 0.05
"""The network predicts arcsinh(log fold change / SCALE), as a mixture of logistic distributions."""
CONTEXT = 32


class Side(NamedTuple):
    """The species, or the reactions."""

    features: Tensor
    """[node, feature]"""
    arcs: Tensor
    """[node and role, node of the other side]"""
    pool: Tensor
    """[pathway, node]: takes a mean over the nodes of each pathway."""
    member: Tensor
    """[node, pathway]"""
    regulated: Tensor = slice(None)
    """Picks the nodes that may have the arc of an activator or inhibitor. The others skip those weights."""


def update(ops: Backend, own: Tensor, other: Tensor, side: Side, layer: tuple[Tensor, ...]) -> Tensor:
    """Return new states, [node, time, channel], from each node's neighbours, adjacent times and whole pathway."""
    xp, (send, share, mix, out, bias) = ops.xp, layer
    *batch, nodes, times, _ = own.shape
    state = _normalise(own)
    sent = _linear(_normalise(other), send)
    received = side.arcs @ sent.reshape(*batch, other.shape[-3], times * send.shape[1])
    received = received.reshape(*batch, nodes, ROLES, times, send.shape[1]).swapaxes(-2, -3)
    shared = _linear(state, share)
    earlier, later, always, everywhere = (shared[..., k * CONTEXT : (k + 1) * CONTEXT] for k in range(4))
    everywhere = side.member @ (side.pool @ everywhere.reshape(*batch, nodes, times * CONTEXT))
    inputs = [
        shared[..., 4 * CONTEXT :],
        received[..., :ACTIVATOR, :].reshape(*batch, nodes, times, ACTIVATOR * send.shape[1]),
        xp.concatenate([0 * earlier[..., :1, :], earlier[..., :-1, :]], -2),
        xp.concatenate([later[..., 1:, :], 0 * later[..., :1, :]], -2),
        xp.broadcast_to(always.mean(-2, keepdims=True), always.shape),
        everywhere.reshape(always.shape),
    ]
    # The rows of `mix` from `first` to `last` weigh what activators and inhibitors send.
    last = len(mix) - 4 * CONTEXT
    first = last - (ROLES - ACTIVATOR) * send.shape[1]
    hidden = _linear(xp.concatenate(inputs, -1), xp.concatenate([mix[:first], mix[last:]]))
    hidden += bias
    regulation = received[..., side.regulated, :, ACTIVATOR:, :]
    regulation = regulation.reshape(*regulation.shape[:-2], last - first)
    hidden[..., side.regulated, :, :] += _linear(regulation, mix[first:last])
    gate, value = hidden[..., : len(out)], hidden[..., len(out) :]
    return own + _linear(gate * (1 + xp.tanh(gate)) * value, out)


def _linear(state: Tensor, matrix: Tensor) -> Tensor:
    """One large product, where NumPy's `@` would make a small one for each node."""
    return (state.reshape(-1, len(matrix)) @ matrix).reshape(*state.shape[:-1], matrix.shape[1])


def _normalise(state: Tensor) -> Tensor:
    return state * ((state * state).mean(-1, keepdims=True) + 1e-4) ** -0.5


def forward(
    ops: Backend,
    species: Side,
    reactions: Side,
    courses: Tensor,
    times: Tensor,
    step: Callable[..., Tensor] = update,
) -> Tensor:
    """Return each species' mixture at each time, [species, time, (log weight, centre, log width), component]."""
    weights, sides = ops.weights, (species, reactions)
    clock = times @ weights["times"]
    starts = [
        (side.features @ weights[name])[..., None, :]
        + (side.member @ clock.reshape(*clock.shape[:-2], -1)).reshape(*side.member.shape[:-1], *clock.shape[-2:])
        for side, name in zip(sides, ("species", "reactions"), strict=True)
    ]
    starts[0] = starts[0] + courses @ weights["courses"]
    states = [start * weights["inject"][0] for start in starts]
    layers = list(zip(*(weights[name] for name in ("send", "share", "mix", "out")), strict=True))
    for number, bias in enumerate(weights["bias"]):
        turn = 1 - number % 2
        if number and number % len(layers) == 0:
            states[0] = states[0] + starts[0] * weights["inject"][number // len(layers)]
        states[turn] = step(ops, states[turn], states[1 - turn], sides[turn], (*layers[number % len(layers)], bias))
    mixture = _normalise(states[0]) @ weights["head"] + weights["head_bias"]
    return mixture.reshape(*mixture.shape[:-1], 3, -1)


def cumulative(ops: Backend, mixture: Tensor, changes: Tensor) -> Tensor:
    """Return [species, time, k]: the probability of lying below each log fold change."""
    xp = ops.xp
    shares = xp.exp(8 * xp.tanh(mixture[..., None, 0, :] / 8))
    centres, widths = 2 * mixture[..., None, 1, :], 0.05 + xp.exp(3 * xp.tanh(mixture[..., None, 2, :] / 3))
    below = 0.5 + 0.5 * xp.tanh((xp.arcsinh(changes / SCALE)[..., None] - centres) / widths)
    return (shares * below).sum(-1) / shares.sum(-1)
