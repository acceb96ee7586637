"""The predicted distribution of every species' change at every time."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.linear_response.forecast import distributions
from symbio.linear_response.forecast.held_out import HeldOut
from symbio.linear_response.structure import Floats, Indices
from symbio.results import Result

BAND_EDGES = (-1.0, -0.35, -0.1, 0.1, 0.35, 1.0)
_SAMPLES = 400
_MEMORY = 5.0
"""Errors at two times are correlated by the ratio of the times, to the power of one over this."""


@dataclass(frozen=True, eq=False)
class ChangeForecast(Result):
    """Changes are natural logs of the fold change from the baseline, which is the first time.

    `to_frame()` has `species`, `time`, `estimate` (the median fold change), `low` and `high` (its 80% interval), and
    `p_down` and `p_up`, of a change of over a tenth.
    """

    species: tuple[str, ...]
    times: Floats
    below: Floats = field(repr=False)
    """[species, time, knot]: the probability of a change below each of `distributions.KNOTS`."""
    weights: Mapping[str, float]
    """Each predictor's share: "kinetics", "chemistry" and "wiring"."""
    held_out: HeldOut | None = field(repr=False)
    """None when fewer than two species were measured."""
    correlations: Callable[[Indices, Indices], NDArray[np.float32]] = field(repr=False)
    """Takes two arrays of species' rows, and gives the correlations of their errors."""
    batch: bool
    """Whether the experiment was taken for a batch, which starts far from any steady state."""
    seed: int
    notes: tuple[str, ...]

    def band_probabilities(self, ln_edges: Sequence[float] = BAND_EDGES) -> Floats:
        """Return [species, time, band] for the bands below, between and above the ascending edges."""
        return distributions.bands(self.below, ln_edges)

    def quantile(self, share: float | Floats) -> Floats:
        """Return [species, time]: the change below which this share of the probability lies."""
        return distributions.quantile(self.below, share)

    @cached_property
    def median(self) -> Floats:
        return self.quantile(0.5)

    @cached_property
    def samples(self) -> Floats:
        """[sample, species, time]: equally likely joint time courses, each value with its predicted distribution."""
        from scipy.special import ndtr

        random, elapsed = np.random.default_rng(self.seed), self.times - self.times[0]
        every = np.arange(len(self.species))
        correlations = self.correlations(every, every)
        np.fill_diagonal(correlations, 1)
        loadings = np.linalg.cholesky(correlations).T
        scores = np.zeros((_SAMPLES, *self.below.shape[:2]))
        for k in range(1, len(elapsed)):
            fresh = random.normal(size=(_SAMPLES, len(every))) @ loadings
            kept = (elapsed[k - 1] / elapsed[k]) ** (1 / _MEMORY)
            scores[:, :, k] = kept * scores[:, :, k - 1] + (1 - kept**2) ** 0.5 * fresh
        return np.array([self.quantile(shares) for shares in ndtr(scores)])

    def rows(self) -> list[dict[str, Any]]:
        bands = self.band_probabilities((-0.1, 0.1))
        columns = {
            "estimate": np.exp(self.median),
            "low": np.exp(self.quantile(0.1)),
            "high": np.exp(self.quantile(0.9)),
            "p_down": bands[..., 0],
            "p_up": bands[..., 2],
        }
        return [
            {"species": species, "time": time} | {name: float(table[row, step]) for name, table in columns.items()}
            for row, species in enumerate(self.species)
            for step, time in enumerate(self.times.tolist())
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"changes": self.rows(), "weights": self.weights, "held_out": self.held_out and self.held_out.to_dict()}
