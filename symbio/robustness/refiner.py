"""The second stage: a small network that weighs the structural verdict against amounts and drawn time courses."""

from __future__ import annotations

import numpy as np

from symbio.learned import Backend, Features, Tensor, Weights
from symbio.robustness.graph import Array
from symbio.robustness.inference import CompiledBackend
from symbio.robustness.network import THRESHOLDS

_WIDTH = 64
_ROWS_AT_ONCE = 512
_ASCENDING = np.argsort(THRESHOLDS)
_KNOTS = np.array([0, 0, *sorted(THRESHOLDS), 1])
_AT_ZERO = 0.85
"""The share of the values under the lowest threshold that are 0, in curated models."""


def with_verdict(evidence: Features, rows: Array, outputs: Array, odds: Array) -> Features:
    """Return features of [pair]. `evidence` is [row, output], and the structural log `odds` are [pair, threshold]."""
    shape = np.broadcast_shapes(*map(np.shape, evidence.values()))
    picked = {name: np.broadcast_to(values, shape)[rows, outputs] for name, values in evidence.items()}
    return picked | {f"odds above {threshold}": odds[:, k] for k, threshold in enumerate(THRESHOLDS)}


def refined(ops: Backend, rows: Tensor, odds: Tensor, known: Tensor) -> Tensor:
    """Return [member, pair, threshold]. As the `known` share of the amounts falls to 0, that becomes `odds`."""
    hidden = ops.drop((rows - ops.weights["centre"]) / ops.weights["scale"])
    for layer in ("first", "second"):
        hidden = ops.silu(ops.linear(layer, hidden, _WIDTH, 0.6))
    return odds + known**0.5 * (ops.linear("verdict", hidden, len(THRESHOLDS), 0.6) + 1.5 - odds)


def refine(weights: Weights, features: Features, odds: Array) -> Array:
    """Return [pair, threshold]: the mean of the members' log odds."""
    ops, rows, known = (
        CompiledBackend(weights.arrays),
        weights.inputs("pairs", features),
        features["share known"][:, None],
    )
    parts = (slice(first, first + _ROWS_AT_ONCE) for first in range(0, len(odds), _ROWS_AT_ONCE))
    return np.concatenate([refined(ops, rows[part], odds[part], known[part]).mean(axis=0) for part in parts])


def quantiles(above: Array) -> Array:
    """Return [pair, (10%, 50%, 90%)]: quantiles of r, from the probabilities that it is above each of THRESHOLDS."""
    below, label = 1 - above[:, _ASCENDING], 1 - above[:, :1]
    # The label's own probability stands, and the others give way to it.
    below = np.sort(np.where(_KNOTS[2:-1] < THRESHOLDS[0], np.minimum(below, label), np.maximum(below, label)))
    below = np.column_stack([0 * label, _AT_ZERO * below[:, 0], below, 1 + 0 * label])
    widths, rises = np.diff(_KNOTS), np.diff(below) + 1e-12
    return np.column_stack([((share - below[:, :-1]) / rises).clip(0, 1) @ widths for share in (0.1, 0.5, 0.9)])
