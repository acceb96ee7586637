"""A network that passes messages between species and reactions, and along time, to predict every species' change.

The same code runs on NumPy arrays and, for learning, on batches of PyTorch tensors: `xp` is either module.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symbio.linear_response.features import ROLES

Array = Any
WEIGHTS = Path(__file__).with_name("weights.npz")
LENGTHS = (4, 10)
"""The numbers of times that the network takes. Fewer are padded by repeating the last."""
SCALE = 0.05
"""The network predicts arcsinh(log fold change / SCALE), as a mixture of logistic distributions."""
CONTEXT = 32


class Side(NamedTuple):
    """The species, or the reactions."""

    features: Array
    """[node, feature]"""
    arcs: Array
    """[node and role, node of the other side]"""
    pool: Array
    """[pathway, node]: takes a mean over the nodes of each pathway."""
    member: Array
    """[node, pathway]"""


def update(xp: Any, own: Array, other: Array, side: Side, layer: tuple[Array, ...]) -> Array:
    """Return new states, [node, time, channel], from each node's neighbours, adjacent times and whole pathway."""
    send, share, mix, out, bias = layer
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
        received.reshape(*batch, nodes, times, ROLES * send.shape[1]),
        xp.concatenate([0 * earlier[..., :1, :], earlier[..., :-1, :]], -2),
        xp.concatenate([later[..., 1:, :], 0 * later[..., :1, :]], -2),
        xp.broadcast_to(always.mean(-2, keepdims=True), always.shape),
        everywhere.reshape(always.shape),
    ]
    hidden = _linear(xp.concatenate(inputs, -1), mix) + bias
    gate, value = hidden[..., : len(out)], hidden[..., len(out) :]
    return own + _linear(gate * (1 + xp.tanh(gate)) * value, out)


def _linear(state: Array, matrix: Array) -> Array:
    """One large product, where NumPy's `@` would make a small one for each node."""
    return (state.reshape(-1, len(matrix)) @ matrix).reshape(*state.shape[:-1], matrix.shape[1])


def _normalise(state: Array) -> Array:
    return state * ((state * state).mean(-1, keepdims=True) + 1e-4) ** -0.5


def forward(
    xp: Any,
    weights: Mapping[str, Array],
    species: Side,
    reactions: Side,
    courses: Array,
    times: Array,
    step: Callable[..., Array] = update,
) -> Array:
    """Return each species' mixture at each time, [species, time, (log weight, centre, log width), component]."""
    sides, clock = (species, reactions), times @ weights["times"]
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
        states[turn] = step(xp, states[turn], states[1 - turn], sides[turn], (*layers[number % len(layers)], bias))
    mixture = _normalise(states[0]) @ weights["head"] + weights["head_bias"]
    return mixture.reshape(*mixture.shape[:-1], 3, -1)


def cumulative(xp: Any, mixture: Array, changes: Array) -> Array:
    """Return [species, time, k]: the probability of lying below each log fold change."""
    shares = xp.exp(8 * xp.tanh(mixture[..., None, 0, :] / 8))
    centres, widths = 2 * mixture[..., None, 1, :], 0.05 + xp.exp(3 * xp.tanh(mixture[..., None, 2, :] / 3))
    below = 0.5 + 0.5 * xp.tanh((xp.arcsinh(changes / SCALE)[..., None] - centres) / widths)
    return (shares * below).sum(-1) / shares.sum(-1)


@cache
def load_weights(path: Path = WEIGHTS) -> dict[str, Array]:
    """Large matrices are stored as bytes, with a scale for each column."""
    with np.load(path) as stored:
        names = [name for name in stored if not name.endswith("_scale")]
        return {name: stored[name] * stored.get(f"{name}_scale", np.float32(1)) for name in names}
