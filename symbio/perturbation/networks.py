"""The two small learned corrections: of the effects of a change, and of the causes of one."""

from __future__ import annotations

import numpy as np

from symbio.learned import Backend, Tensor
from symbio.linear_response.structure import Floats


def softmax(scores: Floats, axis: int | None = -1) -> Floats:
    odds = np.exp((scores - scores.max(axis, keepdims=True)).astype(float))
    return odds / odds.sum(axis, keepdims=True)


def _perceptron(ops: Backend, name: str, values: Tensor) -> Tensor:
    weights = ops.weights
    hidden = (values @ weights[f"{name}_in"] + weights[f"{name}_bias"]).clip(min=0)
    return hidden @ weights[f"{name}_out"] + values @ weights[f"{name}_direct"]


def effect_scores(ops: Backend, leans: Tensor, context: Tensor) -> Tensor:
    """Return [..., (down, none, up)]: log odds of each effect of a rise in rate.

    The network says how likely the species is to stay, and how far to trust each feature that points one way.
    """
    learned = _perceptron(ops, "effect", (context - ops.weights["centre"]) / ops.weights["scale"])
    lean = ((0.03 + 0.04 * learned[..., 1:]) * leans).sum(-1)
    return ops.xp.stack([-lean, learned[..., 0] + ops.xp.logaddexp(lean, -lean), lean], -1)


def cause_scores(ops: Backend, causes: Tensor, clues: Tensor, present: Tensor) -> Tensor:
    """Return [trial, direction, reaction]: log odds of each cause.

    `causes` is [trial, direction, reaction, feature]. `clues` has an axis of measurements after the trial's, and
    `present` is 1 for those that are not padding. Both directions pass through the same weights.
    """
    weighed = _perceptron(ops, "clue", clues) * present
    pooled = weighed.sum(1) / present.sum(1) ** 0.5, ops.xp.amax(weighed.clip(min=0), 1)
    return _perceptron(ops, "cause", ops.xp.concatenate([causes, *pooled], -1))[..., 0]
