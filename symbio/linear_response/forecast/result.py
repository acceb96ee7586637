"""The predicted distribution of every species' change at every time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from symbio.linear_response.forecast.network import SCALE
from symbio.linear_response.structure import Floats
from symbio.results import Result

BAND_EDGES = (-1.0, -0.35, -0.1, 0.1, 0.35, 1.0)
_POSITIONS = np.linspace(-6.4, 6.4, 161)
KNOTS = SCALE * np.sinh(_POSITIONS)
"""The log fold changes at which distributions are tabulated."""
_SAMPLES = 400
_OWN_SHARE = 0.15
"""The part of a species' uncertainty that it shares with no other."""
_MEMORY = 5.0
"""Errors at two times are correlated by the ratio of the times, to the power of one over this."""


@dataclass(frozen=True, eq=False)
class ChangeForecast(Result):
    """Changes are natural logs of the fold change from the baseline, which is the first time."""

    species: tuple[str, ...]
    times: Floats
    below: Floats = field(repr=False)
    """[species, time, knot]: the probability of a change below each of KNOTS."""
    left_open: Floats = field(repr=False)
    """[member, species]: sampled responses, less what the measured species tell of them."""
    seed: int
    notes: tuple[str, ...]

    def band_probabilities(self, ln_edges: Sequence[float] = BAND_EDGES) -> Floats:
        """Return [species, time, band] for the bands below, between and above the ascending edges."""
        place = np.interp(np.arcsinh(np.divide(ln_edges, SCALE)), _POSITIONS, np.arange(len(KNOTS)))
        left = np.minimum(place.astype(int), len(KNOTS) - 2)
        below = self.below[..., left] + (place - left) * (self.below[..., left + 1] - self.below[..., left])
        return np.diff(below, prepend=0, append=1).clip(min=0)

    def quantile(self, share: float | Floats) -> Floats:
        """Return [species, time]: the change below which this share of the probability lies."""
        share = np.broadcast_to(share, self.below.shape[:2])[..., None]
        right = (self.below < share).sum(2, keepdims=True).clip(1, len(KNOTS) - 1)
        low, high = (np.take_along_axis(self.below, knot, 2) for knot in (right - 1, right))
        place = right - 1 + ((share - low) / np.maximum(high - low, 1e-12)).clip(0, 1)
        position = np.interp(place[..., 0], np.arange(len(KNOTS)), _POSITIONS)
        return np.where((high - low)[..., 0] == 0.5, 0, SCALE * np.sinh(position))

    @cached_property
    def median(self) -> Floats:
        return self.quantile(0.5)

    @cached_property
    def samples(self) -> Floats:
        """[sample, species, time]: equally likely joint time courses.

        Each value has the predicted distribution. Species are correlated as they are in the sampled kinetics once
        the measured ones are known, and times by how near they are.
        """
        from scipy.special import ndtr

        random, elapsed = np.random.default_rng(self.seed), self.times - self.times[0]
        norms = np.linalg.norm(self.left_open, axis=0)
        loadings = self.left_open / np.maximum(norms, 1e-12) * (1 - _OWN_SHARE) ** 0.5
        own = np.sqrt(1 - (loadings**2).sum(0))
        scores = np.zeros((_SAMPLES, *self.below.shape[:2]))
        for k in range(1, len(elapsed)):
            fresh = random.normal(size=(_SAMPLES, len(loadings))) @ loadings
            fresh += own * random.normal(size=fresh.shape)
            kept = (elapsed[k - 1] / elapsed[k]) ** (1 / _MEMORY)
            scores[:, :, k] = kept * scores[:, :, k - 1] + (1 - kept**2) ** 0.5 * fresh
        return np.array([self.quantile(shares) for shares in ndtr(scores)])

    def rows(self) -> list[dict[str, Any]]:
        bands, folds = self.band_probabilities((-0.1, 0.1)).tolist(), np.exp(self.median).tolist()
        return [
            {"species": species, "time": time, "estimate": fold, "p_down": down, "p_up": up}
            for species, course, chances in zip(self.species, folds, bands, strict=True)
            for time, fold, (down, _, up) in zip(self.times.tolist(), course, chances, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"changes": self.rows()}
