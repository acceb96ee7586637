"""One Gaussian hidden Markov model for each series, with its own transitions and with means and variances tied.

hmmlearn's models share the transitions too, so it serves as the tests' oracle and does not fit these.
Variational Bayes and MAP estimation share the conjugate update and differ in what they take from
it: expected logs of the parameters, or the parameters at the mode.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from symbio.discretization.passes import dirichlet, forward_backward, log_gamma_and_slope

Floats = NDArray[np.float64]
Method = Literal["vb", "bic", "cs"]

# Each level's normal-gamma prior, on standardised values: a standard deviation near 0.14, held as firmly as two points
# would hold it, and a mean anywhere in the data's range. Each row of transitions has a total prior weight of 1.
PRIOR_WEIGHT = 0.01
PRIOR_SHAPE = 1.0
PRIOR_RATE = 0.02

_LOG_2PI = math.log(2 * math.pi)


class Chains:
    """Series laid end to end and standardised. `resolution` is a measurement error that no level is narrower than."""

    def __init__(self, series: Sequence[Floats], resolution: float = 0.0) -> None:
        joined = np.concatenate(series)
        self.shift = float(joined.mean())
        self.scale = max(float(joined.std()), resolution) or 1.0
        self.values = (joined - self.shift) / self.scale
        self.bounds = np.cumsum([0, *map(len, series)])
        """Where each series starts, and where the last ends."""
        self.powers = np.stack([np.ones(len(joined)), self.values, self.values**2 + (resolution / self.scale) ** 2])
        """[power, point]: the expected powers 0, 1 and 2 of each value, under that error."""


@dataclass(frozen=True)
class Counts:
    """Expected sufficient statistics."""

    moves: Floats
    """By series, level left and level entered. A last row stands for the start."""
    weights: Floats
    sums: Floats
    squares: Floats

    @classmethod
    def of_states(cls, chains: Chains, states: NDArray[np.intp], count: int) -> Counts:
        """Count as if each point's level were known."""
        series, left = len(chains.bounds) - 1, np.roll(states, 1)
        left[chains.bounds[:-1]] = count
        cells = (np.repeat(np.arange(series), np.diff(chains.bounds)) * (count + 1) + left) * count + states
        moves = np.bincount(cells, minlength=series * (count + 1) * count).reshape(series, -1, count)
        return cls(moves.astype(float), *chains.powers @ np.eye(count)[states])

    @cached_property
    def dirichlet(self) -> tuple[Floats, float]:
        """The expected log probability of each move, and the log probability of these moves."""
        rows = self.moves.reshape(-1, len(self.weights))
        expected_logs, evidence = np.empty(rows.shape), np.empty(len(rows))
        dirichlet(rows, expected_logs, evidence)
        return expected_logs.reshape(self.moves.shape), float(evidence.sum())

    def normal_gamma(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Return each level's posterior mean, weight, shape and rate."""
        weights = PRIOR_WEIGHT + self.weights
        means = self.sums / weights
        return means, weights, PRIOR_SHAPE + self.weights / 2, PRIOR_RATE + (self.squares - means * self.sums) / 2

    def log_evidence(self) -> float:
        """Return the log probability of these counts with all parameters integrated out."""
        _, weights, shapes, rates = self.normal_gamma()
        levels = (np.log(PRIOR_WEIGHT / weights) - self.weights * _LOG_2PI) / 2 - shapes * np.log(rates)
        prior = PRIOR_SHAPE * math.log(PRIOR_RATE) - math.lgamma(PRIOR_SHAPE)
        return self.dirichlet[1] + float(levels.sum()) + sum(map(math.lgamma, shapes)) + len(shapes) * prior


@dataclass(frozen=True)
class Parameters:
    """A value x has the log density offsets - precisions * (x - means)**2 / 2."""

    log_moves: Floats
    means: Floats
    precisions: Floats
    offsets: Floats

    @classmethod
    def expected(cls, counts: Counts) -> Parameters:
        means, weights, shapes, rates = counts.normal_gamma()
        digammas = [log_gamma_and_slope(shape)[1] for shape in shapes.tolist()]
        return cls(counts.dirichlet[0], means, shapes / rates, (digammas - np.log(rates) - 1 / weights - _LOG_2PI) / 2)

    @classmethod
    def at_mode(cls, counts: Counts) -> Parameters:
        """The mode of the transitions is taken in the softmax basis, where it is never zero."""
        means, _, shapes, rates = counts.normal_gamma()
        moves = counts.moves + 1 / len(means)
        precisions = (shapes - 0.5) / rates
        log_moves = np.log(moves / moves.sum(axis=2, keepdims=True))
        return cls(log_moves, means, precisions, (np.log(precisions) - _LOG_2PI) / 2)

    @cached_property
    def polynomial(self) -> Floats:
        """[power, level]: the log density's coefficients."""
        slopes = self.precisions * self.means
        return np.array([self.offsets - slopes * self.means / 2, slopes, -self.precisions / 2])

    def log_likelihood(self, counts: Counts) -> float:
        powers = counts.weights, counts.sums, counts.squares
        return float(np.vdot(self.log_moves, counts.moves) + np.vdot(self.polynomial, powers))

    def log_prior(self) -> float:
        """Return the log prior density, less a constant."""
        rates = PRIOR_RATE + PRIOR_WEIGHT * self.means**2 / 2
        levels = (PRIOR_SHAPE - 0.5) * np.log(self.precisions) - self.precisions * rates
        return float(self.log_moves.sum() / len(self.means) + levels.sum())


@dataclass(frozen=True)
class Fit:
    """The state of EM after some rounds."""

    chains: Chains
    method: Method
    parameters: Parameters
    log_likelihood: float
    """Of the standardised values, over all paths."""
    counts: Counts
    shares: Floats
    """Each point's probability of each level."""
    objective: float
    """What EM raises: the free energy, or the log posterior density."""

    @classmethod
    def after(cls, chains: Chains, counts: Counts, method: Method) -> Fit:
        """Run one round of EM from these counts."""
        parameters = Parameters.expected(counts) if method == "vb" else Parameters.at_mode(counts)
        log_likelihood, shares, moves = _forward_backward(chains, parameters)
        # By conjugacy, the first of these is minus the divergence of the posterior from the prior.
        rest = counts.log_evidence() - parameters.log_likelihood(counts) if method == "vb" else parameters.log_prior()
        new_counts = Counts(moves, *chains.powers @ shares)
        return cls(chains, method, parameters, log_likelihood, new_counts, shares, log_likelihood + rest)

    def next(self) -> Fit:
        return Fit.after(self.chains, self.counts, self.method)

    @property
    def means(self) -> Floats:
        """In the values' own scale, and in no particular order."""
        return self.parameters.means * self.chains.scale + self.chains.shift

    @property
    def deviations(self) -> Floats:
        return self.chains.scale / np.sqrt(self.parameters.precisions)

    @property
    def states(self) -> NDArray[np.intp]:
        """Each point's likeliest level, counted from the lowest mean."""
        return self.shares[:, np.argsort(self.parameters.means)].argmax(axis=1)

    @property
    def score(self) -> float:
        """Estimate the log marginal likelihood of the values: the free energy, BIC or the Cheeseman-Stutz score."""
        size, count = self.shares.shape
        if self.method == "vb":
            score = self.objective
        elif self.method == "cs":
            score = self.log_likelihood + self.counts.log_evidence() - self.parameters.log_likelihood(self.counts)
        else:
            # Each row of transitions is charged by the number of moves that bear on it, not by all the points.
            own = (count - 1) * np.log(np.maximum(self.counts.moves.sum(axis=2), 1)).sum()
            score = self.log_likelihood - float(own + 2 * count * math.log(size)) / 2
        return score - size * math.log(self.chains.scale)


def _forward_backward(chains: Chains, parameters: Parameters) -> tuple[float, Floats, Floats]:
    """Return the log likelihood, each point's share in each level, and each series' expected moves."""
    logs = parameters.polynomial.T @ chains.powers
    peaks = logs.max(axis=0)
    logs -= peaks
    np.maximum(logs, -200, out=logs)  # keeps products clear of denormal numbers, which are slow
    densities, moves = np.exp(logs, out=logs), np.exp(parameters.log_moves)
    shares, likelihoods, counts = np.empty(logs.shape[::-1]), np.empty(len(peaks)), np.zeros(moves.shape)
    forward_backward(chains.bounds, moves, densities, shares, likelihoods, counts)
    return float(np.log(likelihoods).sum() + peaks.sum()), shares, counts
