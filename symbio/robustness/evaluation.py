"""Folds, calibration and scores."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.model_selection import GroupKFold

from symbio.errors import InputError
from symbio.robustness.dataset import Dataset
from symbio.robustness.graph import Array

SPLITS = ("family", "pair")
_FEWEST_OF_A_CLASS = 20


class Scores(NamedTuple):
    pairs: int
    auroc: float | None
    mcc: float
    accuracy: float
    majority: float
    """The accuracy of always giving the commoner answer."""
    calibration_error: float
    """The mean gap between probability and frequency, over ten equal bins."""


def scores(robust: Array, p: Array, weights: Array | None = None) -> Scores:
    weights = np.ones(len(p)) if weights is None else weights
    share = float(np.average(robust, weights=weights))
    gaps = np.bincount(np.minimum((p * 10).astype(int), 9), weights * (p - robust))
    mixed = robust.any() and not robust.all()
    return Scores(
        len(p),
        float(roc_auc_score(robust, p, sample_weight=weights)) if mixed else None,
        float(matthews_corrcoef(robust, p > 0.5, sample_weight=weights)) if mixed else 0.0,
        float(np.average(robust == (p > 0.5), weights=weights)),
        max(share, 1 - share),
        float(np.abs(gaps).sum() / weights.sum()),
    )


def assign_folds(data: Dataset, split: str, count: int, seed: int) -> Array:
    """Return each pair's fold. By family, folds have like weight; by pair, they have like shares of robust pairs."""
    random = np.random.default_rng(seed)
    folds = np.empty(len(data.robust), int)
    if split == "pair":
        folds[np.lexsort((random.random(len(folds)), data.robust))] = np.arange(len(folds)) % count
        return folds
    if (found := data.families.max() + 1) < count:
        raise InputError(
            f"The data hold {found} model famil{'y' if found == 1 else 'ies'}, too few for {count} folds. Label more "
            'models, ask for fewer `folds=`, or use `split="pair"`, whose scores say nothing of new pathways.'
        )
    sizes = np.maximum(np.bincount(data.families, data.weights).round().astype(int), 1)
    units = np.repeat(np.arange(len(sizes)), sizes)
    of_family = np.empty(len(sizes), int)
    for fold, (_, held_out) in enumerate(GroupKFold(count).split(units, groups=units)):
        of_family[units[held_out]] = fold
    return of_family[data.families]


def calibration(odds: Array, robust: Array, weights: Array) -> tuple[float, float]:
    """Return the slope and intercept on the log odds (Platt's scaling) that fit held-out pairs best."""
    if min(robust.sum(), (~robust).sum()) < _FEWEST_OF_A_CLASS:
        return 1.0, 0.0
    fitted = LogisticRegression().fit(odds[:, None], robust, weights)
    if fitted.coef_.item() > 0:
        return fitted.coef_.item(), fitted.intercept_.item()
    # The network does no better than chance, so the honest probability is the share of robust pairs.
    return 0.0, float(np.log(weights[robust].sum() / weights[~robust].sum()))
