"""The method for small pathways: many draws of kinetics vote, and a network that learned from simulations counts."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from symbio.learned import Features, NumpyBackend, Weights, shipped
from symbio.linear_response.structure import Floats, Mask
from symbio.perturbation.ensemble import Responses, bounded, joint_log_folds
from symbio.perturbation.features import EFFECT_PRIORS, Evidence
from symbio.perturbation.graph import in_chunks
from symbio.perturbation.networks import effect_scores, softmax
from symbio.perturbation.outcomes import MOVED, Outcomes
from symbio.perturbation.proofs import never, not_if_settled
from symbio.progress import Progress

_NEVER_SURE = 0.002
"""Only a proof makes an outcome impossible."""
_IF_UNSETTLED = 0.05
"""What is left of the odds of an outcome that needs the pathway not to settle."""
_DOUBT_OF_VOTES = 0.04
_USUAL_SIZE, _USUAL_COUNTS_FOR, _LEAST_SPREAD = 0.2, 3, 0.3
_LARGEST_SIZE = 1.2
"""In logs, as a multiple of the change itself. A draw that goes further is nearly always one that barely settles."""


def vote(evidence: Evidence, folds: Sequence[dict[int, float]], progress: Progress) -> tuple[Outcomes, Mask, Mask]:
    """Return [change, species] outcomes; and as [change, species, (down, up)], what is proved not to happen, and what
    cannot if the pathway settles. A change is the folds of some reactions."""
    structure, kinetics = evidence.wiring.structure, evidence.ensemble.kinetics
    shape = len(folds), structure.species_count
    chances, sizes, spreads = np.zeros((*shape, 3)), np.ones((*shape, 2)), np.ones((*shape, 2))
    proved, implied = np.zeros((2, *shape, 2), bool)

    alone: dict[float, list[int]] = defaultdict(list)
    done = 0
    for row, change in enumerate(folds):
        if len(change) == 1 and all(change.values()):
            alone[next(iter(change.values()))].append(row)
            continue
        every = np.array([change.get(column, 1) for column in range(structure.reaction_count)])
        logs = np.vstack([joint_log_folds(one.kinetics, every) for one in (evidence.ensemble, evidence.mass_action)])
        votes = np.stack([logs < -MOVED, np.abs(logs) <= MOVED, logs > MOVED], -1).mean(0)
        chances[row] = votes * (1 - 3 * _DOUBT_OF_VOTES) + _DOUBT_OF_VOTES
        sizes[row], spreads[row] = _sizes(logs, max(map(_strength, change.values())))
        each = never(structure, np.array(list(change)))
        slowed = np.array(list(change.values()))[:, None, None] < 1
        proved[row] = np.where(slowed, each[..., ::-1], each).all(0)
        progress(done := done + 1, len(folds))

    weights = shipped("effects", EFFECT_PRIORS)
    for fold, rows in alone.items():
        columns = np.array([next(iter(folds[row])) for row in rows])
        sides = slice(None, None, 1 if fold > 1 else -1)
        proved[rows], implied[rows] = (rule(structure, columns)[..., sides] for rule in (never, not_if_settled))
        for part in in_chunks(np.arange(len(rows)), structure.species_count * max(len(kinetics), 64)):
            places, responses = np.array(rows)[part], Responses.of(kinetics, columns[part])
            chances[places] = calibrated(weights, evidence.features(columns[part], fold, responses), fold)
            sizes[places], spreads[places] = _sizes(responses.log_folds(fold).swapaxes(1, 2), _strength(fold))
            progress(done := done + len(part), len(folds))
    return Outcomes(obeying(chances, proved, implied), sizes, spreads), proved, implied | proved


def _strength(fold: float) -> float:
    return abs(math.log(bounded(fold)))


def _sizes(logs: Floats, strength: float) -> Iterator[Floats]:
    """Yield the median and the spread of the draws that fall, and that rise. A few count for little."""
    beyond = np.log((np.abs(logs) - MOVED).clip(1e-4, _LARGEST_SIZE * strength + 1e-4))
    usual, medians, spreads = math.log(_USUAL_SIZE * max(strength, MOVED)), [], []
    for moved in (logs < -MOVED, logs > MOVED):
        count, apart = moved.sum(0) + _USUAL_COUNTS_FOR, (beyond - usual) * moved
        mean = apart.sum(0) / count
        variance = ((apart**2).sum(0) + 2 * _USUAL_COUNTS_FOR) / count - mean**2
        medians.append(np.exp(usual + mean))
        spreads.append(np.sqrt(variance * 3 / np.pi**2 + _LEAST_SPREAD**2))
    return (np.stack(sides, -1) for sides in (medians, spreads))


def calibrated(weights: Weights, features: dict[str, Features], fold: float) -> Floats:
    """Return [reaction, species, (down, none, up)]."""
    leans, context = (weights.inputs(group, features[group]).swapaxes(0, 1) for group in ("leans", "context"))
    chances = softmax(effect_scores(NumpyBackend(weights.arrays), leans, context)) * (1 - 3 * _NEVER_SURE) + _NEVER_SURE
    return chances if fold > 1 else chances[..., ::-1]


def obeying(probabilities: Floats, proved: Mask, implied: Mask) -> Floats:
    """Return the probabilities, given what cannot happen, and what can only if the pathway does not settle."""
    allowed = probabilities * np.insert(np.where(implied, _IF_UNSETTLED, 1) * ~proved, 1, 1, axis=2)
    return allowed / allowed.sum(2, keepdims=True)
