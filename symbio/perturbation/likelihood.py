"""How well each cause, a reaction and a direction, accounts for measured changes.

Each likelihood averages over draws of kinetics, over the strength of the change and over the level of noise. Errors
are heavy-tailed, so one wild measurement or one flaw in the pathway does not rule a cause out.
"""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from symbio.learned import Features
from symbio.linear_response import Kinetics
from symbio.linear_response.structure import Floats, Indices
from symbio.perturbation.ensemble import PRIORS, WEAKNESS, Responses
from symbio.perturbation.features import Wiring, reaction_features, votes

SAMPLES = 512
NOISE_LEVELS = np.array([0.003, 0.03, 0.12], np.float32)
"""Standard deviations of a measured log fold change."""
_STRENGTH = NormalDist(math.log(math.log(2.5)), 0.8)
"""The log of |ln fold|. Nine changes in ten lie between 1.3-fold and 30-fold."""
_BANDWIDTH = 0.35
_SIZE_ERROR = 0.7
_LEVEL_ERROR = 0.7
_FREEDOM = 3
CAUSE_PRIORS = {
    "kinetics": PRIORS,
    "weakness": WEAKNESS,
    "noise levels": NOISE_LEVELS.tolist(),
    "strength": (_STRENGTH.mean, _STRENGTH.stdev),
    "errors": {"bandwidth": _BANDWIDTH, "size": _SIZE_ERROR, "level": _LEVEL_ERROR, "freedom": _FREEDOM},
}


class Causes:
    """What each of some reactions would do to some species, under many kinetics and strengths."""

    def __init__(self, kinetics: Kinetics, responses: Responses, reactions: Indices, species: Indices) -> None:
        order = np.random.default_rng(0).permutation(SAMPLES)
        strengths = np.exp([_STRENGTH.inv_cdf((rank + 0.5) / SAMPLES) for rank in order.tolist()])[:, None, None]
        draws, slopes = np.arange(SAMPLES) % len(kinetics), responses.slopes[:, species]
        sampled = Responses(slopes[draws], responses.buffering[draws])
        both = np.array([sampled.log_folds(np.exp(side * strengths)) for side in (1, -1)])
        self.log_folds = np.ascontiguousarray(both.transpose(2, 0, 3, 1))
        """[species, (up, down), reaction, sample]"""
        self._levels = _as_levels(self.log_folds)
        wiring = Wiring(kinetics.structure)
        shares, leans = votes("slope", slopes, (1e-4, 0.02, 0.15, 0.6, 1.2))
        self._pairs = shares | leans | {name: values[species] for name, values in wiring.between(reactions).items()}
        self._reactions = reaction_features(wiring, kinetics, responses, reactions)

    def features(self, rows: Indices, changes: Floats) -> dict[str, Features]:
        """Describe the "causes", [direction, reaction], and the "clues", [measurement, direction, reaction]."""
        predicted, changes = self.log_folds[rows], changes.astype(np.float32)
        by_pattern = pattern_likelihood(predicted, changes)
        by_level, alone, jointly = _level_likelihood(self._levels[:, rows], changes)
        heat, sizes = math.sqrt(len(changes)), np.abs(changes)
        likelihoods = {
            "pattern": _log_mean(by_pattern, (0, 3)),
            "tempered pattern": _log_mean(by_pattern / heat, (0, 3)) * heat,
            "levels": _log_mean(by_level, (0, 3)),
            "tempered levels": _log_mean(by_level / heat, (0, 3)) * heat,
            **{f"pattern at noise {noise:g}": _log_mean(by_pattern[k], 2) for k, noise in enumerate(NOISE_LEVELS)},
            "each alone": alone.sum(0),
        }
        behind = {name: values.max() - values for name, values in likelihoods.items()}
        causes = {
            **{name: -np.minimum(gap / heat, 8) / 2 for name, gap in behind.items()},
            **{f"log of {name}": -np.log1p(gap) / 2 for name, gap in behind.items()},
            "measurements": math.log(len(changes)) / 2,
            "largest change": np.tanh(sizes.max()),
            "median change": np.tanh(10 * np.median(sizes)),
            "smallest change": np.tanh(50 * sizes.min()),
            **self._reactions,
        }
        along = changes[:, None, None] * np.array([[1], [-1]])
        seen = {f"change against {scale}": np.tanh(along / scale) for scale in (0.01, 0.05, 0.3, 1.5)}
        seen["change against the largest"] = along / sizes.max()
        clues = {
            "fit alone": alone / 3,
            "joint fit": jointly * 2,
            **seen,
            **{f"size of {name}": np.abs(values) for name, values in seen.items()},
            **{name: values[rows, None] for name, values in self._pairs.items()},
        }
        return {"causes": causes, "clues": clues}


def rescaled(predicted: Floats, changes: Floats) -> tuple[Floats, Floats]:
    """Return the samples scaled to the size of the measured changes, and the log likelihood of that scaling."""
    ratio = (np.sqrt(np.einsum("m...,m...->...", predicted, predicted)) + 1e-9) / np.linalg.norm(changes)
    return predicted / ratio, -1.5 * np.log(1 + (np.log(ratio) / _SIZE_ERROR) ** 2)


def pattern_likelihood(predicted: Floats, changes: Floats) -> Floats:
    """Return [noise, direction, reaction, sample]: the log likelihood of the changes' size and proportions.

    Around each sample lies a multivariate t whose shape is the spread of the cause's samples near the data. So a
    relation that holds under every draw, such as two species that move alike, must hold in the data too.
    """
    scaled, size_fit = rescaled(predicted, changes)
    errors, total = np.moveaxis(scaled, 0, -1) - changes, changes @ changes
    near = np.exp(size_fit) / (0.05 + np.einsum("...m,...m->...", errors, errors) / total)
    near /= near.sum(-1, keepdims=True)
    centred = (errors - near[..., None, :] @ errors) * np.sqrt(near)[..., None]
    spread = _BANDWIDTH**2 * (centred.swapaxes(-1, -2) @ centred).astype(float)
    found = []
    for noise in NOISE_LEVELS:
        root = np.linalg.cholesky(spread + np.diag(noise**2 + (0.05 * changes) ** 2 + 2e-4 * total))
        whitened = errors @ np.linalg.inv(root).swapaxes(-1, -2).astype(np.float32)
        distance = np.einsum("...m,...m->...", whitened, whitened)
        volume = np.log(np.einsum("...mm->...m", root)).sum(-1, keepdims=True, dtype=np.float32)
        found.append(size_fit - (_FREEDOM + len(changes) - 1) / 2 * np.log(1 + distance / _FREEDOM) - volume)
    return np.array(found)


def _as_levels(log_folds: Floats) -> Floats:
    """Return [noise, ...]: a scale on which errors are absolute below the noise and relative above it."""
    return np.array([np.arcsinh(log_folds / noise) for noise in NOISE_LEVELS[:2]]) / _LEVEL_ERROR


def _level_likelihood(levels: Floats, changes: Floats) -> tuple[Floats, Floats, Floats]:
    """Judge each measurement by itself, against predictions from `_as_levels`, which it overwrites.

    Return [noise, direction, reaction, sample] log likelihoods; and, as [measurement, direction, reaction], the log
    fit of each measurement over all samples, and its fit over the samples that suit the data.
    """
    closeness = levels
    closeness -= _as_levels(changes)[..., None, None, None]
    closeness *= closeness
    closeness += 1
    np.reciprocal(closeness, out=closeness)
    stretch = np.log(NOISE_LEVELS[:2, None] ** 2 + changes**2).sum(1) / 2
    joint = 1.5 * np.log(closeness).sum(1) - stretch[:, None, None, None]
    suited = np.exp((joint - joint.max((0, 3), keepdims=True)) / math.sqrt(len(changes)))
    suited /= suited.sum((0, 3), keepdims=True)
    each = np.log(np.vecdot(closeness, closeness) / SAMPLES + 1e-3)
    return joint, (each * suited.sum(3)[:, None]).sum(0), np.vecdot(closeness, suited[:, None]).sum(0)


def _log_mean(logs: Floats, axis: Any) -> Floats:
    peak = logs.max(axis, keepdims=True)
    return np.log(np.exp(logs - peak).mean(axis)) + peak.squeeze(axis)
