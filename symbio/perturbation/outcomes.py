"""What may become of a level: it falls, stays or rises, and each move has a range of sizes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from symbio.linear_response.structure import Floats

SMALLEST_CHANGE = 1.01
MOVED = math.log(SMALLEST_CHANGE)
"""A level counts as having moved when the natural log of its fold change passes this."""
LARGEST_CHANGE = 1000.0


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How far a move goes beyond `MOVED`, in logs, is log-logistic."""

    chances: Floats
    """[..., (down, none, up)]"""
    sizes: Floats
    """[..., (down, up)]: the medians."""
    spreads: Floats
    """[..., (down, up)]: the scales of the sizes' logs."""

    def __getitem__(self, index: Any) -> Outcomes:
        return Outcomes(self.chances[index], self.sizes[index], self.spreads[index])

    def past(self, threshold: float) -> Floats:
        """Return [..., (down, none, up)], counting only a change by more than the fold `threshold`."""
        with np.errstate(divide="ignore"):
            beyond = np.log(max(math.log(threshold) - MOVED, 0) / self.sizes) / self.spreads
        down, up = np.moveaxis(self.chances[..., ::2] * (1 - np.tanh(beyond / 2)) / 2, -1, 0)
        return np.stack([down, (1 - down - up).clip(min=0), up], -1)

    def quantile(self, level: float) -> Floats:
        """Return the log fold change that this share of outcomes lies below."""
        found = np.zeros(self.sizes.shape[:-1])
        for side, tail in ((0, level), (1, 1 - level)):
            within = (tail / self.chances[..., 2 * side].clip(min=1e-12)).clip(max=1)
            size = MOVED + self.sizes[..., side] * (1 / within - 1) ** self.spreads[..., side]
            found += (2 * side - 1) * np.where(within < 1, size.clip(max=math.log(LARGEST_CHANGE)), 0)
        return found

    def summary(self) -> Floats:
        """Return [..., 3] fold changes: the median, and the ends of the central 80% of outcomes."""
        return np.exp(np.stack([self.quantile(level) for level in (0.5, 0.1, 0.9)], -1))

    def together(self) -> Outcomes:
        """Return the outcome of all the changes along the first axis at once, if each acts as it does alone."""
        odds = self.chances[..., ::2] / self.chances[..., 1:2].clip(min=1e-9)
        total = np.insert(odds.sum(0), 1, 1, axis=-1)
        sizes, spreads = (np.average(values, 0, odds + 1e-12) for values in (self.sizes, self.spreads))
        return Outcomes(total / total.sum(-1, keepdims=True), sizes, spreads)
