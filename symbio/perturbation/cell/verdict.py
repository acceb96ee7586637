"""Says how likely it is that any one cause explains a sample.

Any large change has some enzyme beside it, so a high score alone shows little. A profile must score higher than it does
with its values shuffled among its names, and a list of hits needs several that point to one cause.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from symbio.learned import Features
from symbio.linear_response.structure import Floats
from symbio.perturbation.cell.causes import Panel
from symbio.perturbation.networks import softmax
from symbio.perturbation.samples import Sample

NEITHER = ("other", "nothing")
PRIOR_OF_A_GAIN = 0.2
"""With no direction given. Most enzymes are in excess, so a gain in activity seldom shows."""
_LOG_PRIORS = {
    "up": np.array([0, -np.inf]),
    "down": np.array([-np.inf, 0]),
    None: np.log([PRIOR_OF_A_GAIN, 1 - PRIOR_OF_A_GAIN]),
}
_CAUSES_IN_A_CELL = 1000
"""A pathway with fewer leaves the rest out, and a change in those is still a change."""
_SHUFFLES = 24


class Verdict(NamedTuple):
    """Probabilities that sum to 1."""

    chances: Floats
    """[(up, down), cause]"""
    other: float
    """Of changes that no one cause explains."""
    nothing: float


def sample_features(sample: Sample, basis: str) -> Features:
    """Return what tells whether nothing changed, or something that no one cause explains."""
    surprises, logs = np.abs(sample.surprises[sample.present]), np.abs(sample.logs[sample.present])
    return {
        "always": 1,
        "largest change": np.log(logs.max(initial=0.05)),
        "largest surprise": np.log(surprises.max(initial=0.2) / 4),
        "surprises": np.log1p((surprises > 4).sum()),
        "only a list": sample.listed,
        "no diet": basis != "diet",
    }


def log_odds(panel: Panel, sample: Sample, direction: str | None) -> Floats:
    """Return the scores of [(up, down), cause]. A gain is a loss with every change reversed."""
    return panel.scores([sample.mirrored(), sample]) + _LOG_PRIORS[direction][:, None]


def by_chance(panel: Panel, sample: Sample) -> float:
    """Return the log odds of all causes together that a profile typically gets when it is shuffled."""
    if sample.listed:
        return 0
    random = np.random.default_rng(0)
    return float(np.mean(list(map(_total, panel.scores([sample.shuffled(random) for _ in range(_SHUFFLES)])))))


def trust_features(panel: Panel, sample: Sample, kind: str, scores: Floats, chance: float) -> Features:
    """Return what tells whether one cause explains the changes. `chance` is from `by_chance`."""
    support = panel.support(sample, int(scores.argmax()))
    return {
        "always": 1,
        "patient": is_of_a_patient(panel, sample, kind),
        "above chance": (_total(scores) - chance) * (not sample.listed),
        "only a list": sample.listed,
        "further hits": np.log1p(support.sum() - support.max()) * sample.listed,
    }


def is_of_a_patient(panel: Panel, sample: Sample, kind: str) -> bool:
    """Whether it is a profile of z-scores in a model of a body. In those, one lone rise is often the whole disease."""
    return kind == "z-scores" and panel.basis == "diet" and not sample.listed


def weigh(panel: Panel, sample: Sample, kind: str, direction: str | None) -> Verdict:
    scores, weights = log_odds(panel, sample, direction), panel.weights
    features = sample_features(sample, panel.basis)
    other, nothing = (weights.inputs(name, features) @ weights.arrays[name] for name in NEITHER)
    other += np.log(max(_CAUSES_IN_A_CELL / panel.count, 1))
    nothing = float(softmax(np.array([_total(scores), other, nothing]))[-1])

    fell = int(direction == "down" if direction else _total(scores[1]) >= _total(scores[0]))
    seen = sample if fell else sample.mirrored()
    features = trust_features(panel, seen, kind, scores[fell] - _LOG_PRIORS[direction][fell], by_chance(panel, seen))
    trust = float(1 + np.tanh(weights.inputs("trust", features) @ weights.arrays["trust"] / 2)) / 2
    return Verdict((1 - nothing) * trust * np.exp(scores - _total(scores)), (1 - nothing) * (1 - trust), nothing)


def _total(scores: Floats) -> float:
    return float(scores.max() + np.log(np.exp(scores - scores.max()).sum()))
