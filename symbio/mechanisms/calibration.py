"""From gains in fit to Bayes factors that can be taken at their word.

Rate laws are never quite right, and a fit may stop short. So a raw gain overstates the evidence, the more so where
the fit stays poor. A few weights, learned on simulated cases, say by how much.
"""

from __future__ import annotations

import numpy as np

from symbio.learned import Features, Weights, shipped
from symbio.mechanisms.courses import Floats
from symbio.mechanisms.rate_laws import PRIORS
from symbio.mechanisms.search import Search

SETTINGS = PRIORS._asdict()
_GAIN_SCALE, _SCREEN_SCALE, _LOSS_SCALE = 60.0, 3.0, 20.0
_WORST_MISFIT = 20.0


def _of_gain(gain: Floats | float, misfit: Floats | float) -> Features:
    size = np.arcsinh(np.maximum(gain, 0) / _GAIN_SCALE)
    return {"gain": size, "gain where the fit stays poor": size * np.log(np.clip(misfit, 1, _WORST_MISFIT))}


def features_of(search: Search) -> Features:
    """Return an array for each feature, with a value for each candidate."""
    gains, misfits = np.zeros((2, len(search.screened)))
    for number, solution in search.refits.items():
        gains[number], misfits[number] = search.plain.cost - solution.evidence, solution.misfits.max()
    screen = np.arcsinh(search.screened / _SCREEN_SCALE)
    return {**_of_gain(gains, misfits), "screen, where no gain is known": screen * (gains <= 0)}


def log_bayes_factors(features: Features, weights: Weights | None = None) -> Floats:
    weights = weights or shipped("mechanisms", SETTINGS)
    slopes = zip(weights.features["candidate"], weights.arrays["slopes"].tolist(), strict=True)
    return sum((slope * features[name] for name, slope in slopes if name in features), np.zeros(()))


def log_bayes_factor(gain: float, misfit: float) -> float:
    """Return that of one claim, fitted with care. A loss counts half, and ever less as it grows."""
    if gain < 0:
        return float(_LOSS_SCALE / 4 * np.arcsinh(gain / _LOSS_SCALE))
    return float(log_bayes_factors(_of_gain(gain, misfit)))
