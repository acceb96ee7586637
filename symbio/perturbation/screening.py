"""Cuts a large diagnosis down to the reactions and measurements that are worth weighing in full."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from symbio.linear_response import Kinetics
from symbio.linear_response.structure import Floats, Indices
from symbio.perturbation.ensemble import STRONGEST_FOLD, Responses
from symbio.perturbation.graph import in_chunks
from symbio.progress import Progress

MOST_REACTIONS = 100
MOST_MEASUREMENTS = 40
_DRAWS = 8
_BEST_DRAWS = 3
_TRUST_IN_RANK = 1.5


class Shortlist(NamedTuple):
    reactions: Indices
    log_priors: Floats
    measurements: Indices
    """Positions among the measured species."""


def shortlist(
    kinetics: Kinetics, reactions: Indices, species: Indices, logs: Floats, progress: Progress | None = None
) -> Shortlist:
    """Return everything, or past the limits, what a matched filter on all the measurements picks.

    In a large network most reactions stir the same few hubs, and so move hundreds of species alike. The filter
    divides out the covariance of all reactions' responses, which leaves what is peculiar to each.
    """
    if len(reactions) <= MOST_REACTIONS and len(logs) <= MOST_MEASUREMENTS:
        return Shortlist(reactions, np.zeros(len(reactions)), np.arange(len(logs)))
    draws, responses = min(len(kinetics), _DRAWS), []
    parts = in_chunks(reactions, kinetics.structure.species_count // 2)
    for draw in range(draws):
        responses.append(np.arcsinh(np.hstack([Responses.of(kinetics[[draw]], p).slopes[0, species] for p in parts])))
        if progress:
            progress(draw + 1, draws)
    precision = np.linalg.inv(sum(one @ one.T for one in responses) / draws + np.eye(len(logs))).astype(np.float32)
    surprise, gains = precision @ np.arcsinh(logs), []
    for slopes in responses:
        along, length = surprise @ slopes, (slopes * (precision @ slopes)).sum(0) + 1e-9
        strength = np.clip(along / length, -math.log(STRONGEST_FOLD), math.log(STRONGEST_FOLD))
        gains.append(2 * strength * along - strength**2 * length)
    best = np.argsort(-np.sort(gains, 0)[-_BEST_DRAWS:].sum(0), kind="stable")[:MOST_REACTIONS]
    # A species that a candidate would move is telling even if it did not move.
    expected = np.median([np.abs(slopes[:, best]) for slopes in responses], axis=0).max(1).clip(max=1)
    telling = np.argsort(-np.abs(surprise) / np.abs(surprise).max() - 0.1 * expected, kind="stable")
    return Shortlist(reactions[best], -_TRUST_IN_RANK * np.log1p(np.arange(len(best))), telling[:MOST_MEASUREMENTS])
