"""A distribution of log fold changes is its cumulative probability at each of KNOTS, on an array's last axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symbio.linear_response.forecast.network import SCALE
from symbio.linear_response.structure import Floats

_REACH = 6.4
_SPACING = 0.08
KNOTS: NDArray[Any] = (SCALE * np.sinh(np.linspace(-_REACH, _REACH, 161))).astype(np.float32)
"""They are closest around no change, and reach three million-fold."""
NO_CHANGE = (1 + np.sign(KNOTS.round(7))) / 2


def share_below(below: Floats, changes: ArrayLike) -> Floats:
    """Return [..., k]: the probability below each of `changes`, [..., k], whose other axes broadcast."""
    place = ((np.arcsinh(np.divide(changes, SCALE)) + _REACH) / _SPACING).clip(0, len(KNOTS) - 1)
    place = np.broadcast_to(place, (*below.shape[:-1], place.shape[-1]))
    left = np.minimum(place.astype(int), len(KNOTS) - 2)
    low, high = (np.take_along_axis(below, knot, -1) for knot in (left, left + 1))
    return low + (place - left) * (high - low)


def bands(below: Floats, edges: Sequence[float]) -> Floats:
    """Return [..., band] for the bands below, between and above the ascending edges."""
    return np.diff(share_below(below, edges), prepend=0, append=1).clip(min=0)


def quantile(below: Floats, share: float | Floats) -> Floats:
    """Return the change below which this share of the probability lies."""
    share = np.broadcast_to(share, below.shape[:-1])[..., None]
    right = (below < share).sum(-1, keepdims=True).clip(1, len(KNOTS) - 1)
    low, high = (np.take_along_axis(below, knot, -1) for knot in (right - 1, right))
    place = right - 1 + ((share - low) / np.maximum(high - low, 1e-12)).clip(0, 1)
    certainly_none = high - low == 0.5
    return np.where(certainly_none, 0, SCALE * np.sinh(place * _SPACING - _REACH))[..., 0]


def density(below: Floats, changes: Floats) -> Floats:
    """Return the density at each measured change, averaged over a window as wide as a good measurement's error."""
    width = 0.05 + 0.05 * np.abs(changes)
    ends = share_below(below, np.stack([changes - width, changes + width], -1))
    return np.maximum(ends[..., 1] - ends[..., 0], 1e-4) / (2 * width)


def student(scores: Floats) -> Floats:
    """Return the cumulative probability of Student's t with four degrees of freedom."""
    sine = scores / np.sqrt(4 + scores * scores)
    return 0.5 + sine * (0.75 - 0.25 * sine * sine)
