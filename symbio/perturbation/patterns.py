"""Ranks the reactions of a small pathway by the whole pattern of fold changes that each gives under drawn kinetics."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from symbio.learned import NumpyBackend, shipped
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway
from symbio.perturbation.ensemble import Responses, default_draws, draw_ensemble
from symbio.perturbation.graph import distances
from symbio.perturbation.likelihood import CAUSE_PRIORS, Causes, rescaled
from symbio.perturbation.networks import cause_scores, softmax
from symbio.reference.orientation import oriented

MOST_REACTIONS = 100
MOST_MEASUREMENTS = 40
CLEAR_CHANGE = 0.05


class Ranking(NamedTuple):
    chances: Floats
    """[(up, down), reaction]"""
    weights: Floats
    """[measurement, direction, reaction]: the log of how much better it fits than under the causes on average."""
    agreement: Floats
    """Likewise: the share of the cause's sampled responses that show it."""
    alike: Mask
    """[reaction, reaction]"""


class Patterns:
    def __init__(self, pathway: Pathway, measured: list[str], candidates: list[str], seed: int) -> None:
        standard = oriented(pathway)
        kinetics = draw_ensemble(standard.pathway, 2 * default_draws(pathway), seed).kinetics
        species = np.array([standard.pathway.species_index[key] for key in measured])
        reactions = np.array([standard.pathway.reaction_index[key] for key in candidates])
        responses = Responses.of(kinetics, reactions)
        self._causes, self._slopes = Causes(kinetics, responses, reactions, species), responses.slopes[:64, species]
        self._reached = np.isfinite(distances(kinetics.structure, reactions)[species])
        self._weights = shipped("causes", CAUSE_PRIORS)
        self.notes = (*standard.notes, *kinetics.notes)

    def rank(self, rows: Indices, logs: Floats, direction: str | None) -> Ranking:
        """Weigh the log fold changes of some of the measured species, not all of which are zero."""
        features = self._causes.features(rows, logs)
        of_causes, clues = (self._weights.inputs(group, features[group])[None] for group in ("causes", "clues"))
        scores = cause_scores(NumpyBackend(self._weights.arrays), of_causes, clues, np.ones((1, len(rows), 1, 1, 1)))[0]
        scores[[direction not in (None, one) for one in ("up", "down")]] = -np.inf
        scores[:, ~self._reached[rows[logs != 0]].any(0)] = -np.inf
        fits = 3 * features["clues"]["fit alone"]
        weights = fits - np.log(np.exp(fits).mean((1, 2), keepdims=True))
        agreement = _agreement(self._causes.log_folds[rows], logs.astype(np.float32))
        return Ranking(softmax(scores, None), weights, agreement, _indistinguishable(self._slopes[:, rows]))


def _agreement(predicted: Floats, logs: Floats) -> Floats:
    """Return [measurement, direction, reaction]: the share of samples, scaled to the data, that show each change.

    A clear change is shown by a fifth of it or more, and any other by a change under twice the least clear one.
    """
    scaled, size_fit = rescaled(predicted, logs)
    weights = softmax(size_fit).astype(np.float32)
    shown = (
        own * change > change**2 / 5 if abs(change) > CLEAR_CHANGE else np.abs(own) < 2 * CLEAR_CHANGE
        for own, change in zip(scaled, logs.tolist(), strict=True)
    )
    return np.array([np.vecdot(one, weights) for one in shown])


def _indistinguishable(slopes: Floats) -> Mask:
    """Return [reaction, reaction]: whether two responses are felt in most draws, and parallel in all of those."""
    draws = slopes.astype(float)
    lengths = np.linalg.norm(draws, axis=1, keepdims=True)
    felt = lengths > 1e-5
    both, directions = felt & felt.swapaxes(1, 2), draws / np.where(felt, lengths, 1)
    parallel = np.abs(directions.swapaxes(1, 2) @ directions) >= 1 - 1e-5
    return (parallel | ~both).all(0) & (both.sum(0) > len(draws) / 2)
