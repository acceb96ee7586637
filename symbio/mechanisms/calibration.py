"""From gains in fit to Bayes factors and probabilities that can be taken at their word.

Rate laws are never quite right, and a fit may stop short. So a raw gain overstates the evidence, the more so where
the fit stays poor. A few weights, learned on simulated cases, say by how much. `discover` fits in haste, so it
heeds its screens as well. `test` has only the gain, and weights of its own.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from symbio.learned import Features, Weights, shipped
from symbio.mechanisms.courses import Flags, Floats
from symbio.mechanisms.mechanism import REGULATORS
from symbio.mechanisms.rate_laws import PRIORS
from symbio.mechanisms.search import Search

SETTINGS = PRIORS._asdict()
_GAIN_SCALE, _SCREEN_SCALE, _LOSS_SCALE = 60.0, 3.0, 20.0
_WORST_MISFIT = 20.0


class Findings(NamedTuple):
    """What a search found. Each array has a value for each candidate."""

    priors: Floats
    is_regulator: Flags
    movement: Features
    gains: Floats
    """NaN for a candidate that was only screened."""
    misfits: Floats
    screens: dict[str, Floats]

    @classmethod
    def of(cls, search: Search) -> Findings:
        candidates = search.candidates
        gains, misfits = np.full((2, len(candidates.priors)), np.nan)
        for number, solution in search.refits.items():
            gains[number], misfits[number] = search.plain.cost - solution.evidence, solution.misfits.max()
        is_regulator = np.isin(search.places.kinds, REGULATORS)
        return cls(candidates.priors, is_regulator, search.movement, gains, misfits, search.screens)

    def evidence(self) -> Features:
        screens = {f"{name} screen": np.arcsinh(values / _SCREEN_SCALE) for name, values in self.screens.items()}
        return {**of_gain(np.nan_to_num(self.gains), np.nan_to_num(self.misfits)), **screens}


def of_gain(gain: Floats | float, misfit: Floats | float) -> Features:
    size = np.arcsinh(np.maximum(gain, 0) / _GAIN_SCALE)
    return {"gain": size, "gain where the fit stays poor": size * np.log(np.clip(misfit, 1, _WORST_MISFIT))}


def _weighted(weights: Weights, group: str, features: Features) -> Floats:
    slopes = zip(weights.features[group], weights.arrays[group].tolist(), strict=True)
    return sum((slope * features[name] for name, slope in slopes), np.zeros(()))


def posterior(found: Findings, weights: Weights | None = None) -> tuple[Floats, Floats]:
    """Return each candidate's log Bayes factor, and the log probabilities of the candidates and, last, of none.

    Among the regulators, the prior goes to those that move enough to matter in these conditions.
    """
    weights = weights or shipped("mechanisms", SETTINGS)
    factors, regulators = _weighted(weights, "evidence", found.evidence()), found.is_regulator
    priors = found.priors * np.exp(_weighted(weights, "movement", found.movement))
    if regulators.any():
        priors[regulators] *= found.priors[regulators].sum() / priors[regulators].sum()
    scores = np.append(np.log(priors) + factors, np.log(max(1 - priors.sum(), 1e-300)))
    return factors, scores - logsumexp(scores)


def log_bayes_factor(gain: float, misfit: float) -> float:
    """Return that of one claim, fitted with care. A loss counts half, and less where it is large or the fit poor."""
    if gain < 0:
        return float(_LOSS_SCALE / 4 * np.arcsinh(gain / np.sqrt(max(misfit, 1)) / _LOSS_SCALE))
    return float(_weighted(shipped("mechanisms", SETTINGS), "claim", of_gain(gain, misfit)))
