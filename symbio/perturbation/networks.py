"""The two small learned corrections. They run on NumPy arrays, and on PyTorch tensors while they are being learned."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from symbio.linear_response.structure import Floats
from symbio.perturbation.features import LEANS

Weights = Mapping[str, Any]


def weights_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


@cache
def shipped(name: str) -> Weights:
    with np.load(weights_file(name)) as arrays:
        return dict(arrays)


def softmax(scores: Floats, axis: int | None = -1) -> Floats:
    odds = np.exp((scores - scores.max(axis, keepdims=True)).astype(float))
    return odds / odds.sum(axis, keepdims=True)


def _perceptron(weights: Weights, name: str, values: Any) -> Any:
    hidden = (values @ weights[f"{name}_in"] + weights[f"{name}_bias"]).clip(min=0)
    return hidden @ weights[f"{name}_out"] + values @ weights[f"{name}_direct"]


def effect_scores(weights: Weights, features: Any, arrays: ModuleType = np) -> Any:
    """Return [..., (down, none, up)]: log odds of each effect of a rise in rate.

    The network says how likely the species is to stay, and how far to trust each feature that points one way.
    """
    learned = _perceptron(weights, "effect", (features[..., LEANS:] - weights["centre"]) / weights["scale"])
    lean = ((0.03 + 0.04 * learned[..., 1:]) * features[..., :LEANS]).sum(-1)
    return arrays.stack([-lean, learned[..., 0] + arrays.logaddexp(lean, -lean), lean], -1)


def cause_scores(weights: Weights, causes: Any, clues: Any, present: Any, arrays: ModuleType = np) -> Any:
    """Return [trial, direction, reaction]: log odds of each cause.

    `causes` is [trial, direction, reaction, feature]. `clues` has an axis of measurements after the trial's, and
    `present` is 1 for those that are not padding. Both directions pass through the same weights.
    """
    weighed = _perceptron(weights, "clue", clues) * present
    pooled = weighed.sum(1) / present.sum(1) ** 0.5, arrays.amax(weighed.clip(min=0), 1)
    return _perceptron(weights, "cause", arrays.concatenate([causes, *pooled], -1))[..., 0]
