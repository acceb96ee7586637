"""What one species' time course tells of the others, according to the forecast that the rules take as their prior."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from symbio.abduction import Deadline, Problem
from symbio.abduction.facts import log_changes
from symbio.abduction.information import Gain, surprisal
from symbio.abduction.wording import Cell
from symbio.linear_response import ChangeForecast, predict_changes
from symbio.progress import Progress

Floats = NDArray[np.float64]

_OUTCOMES = (1 / 6, 5 / 6)
"""Quantiles a standard deviation either side of the median: the two-point Gauss rule."""
_WORK = 20_000
"""The most species and reactions, times steps, that are forecast anew in all."""
_FEWEST_WEIGHED = 6
_SAMPLED_SHARE, _NEIGHBOUR_SHARE = 0.45, 0.3
"""The shares of variance that two species have in common: at most by the sampled kinetics, and by one reaction."""


def forecast_gains(
    problem: Problem,
    cells: Sequence[Cell],
    unknown: Sequence[Cell],
    seed: int,
    deadline: Deadline,
    progress: Progress,
    notes: list[str],
) -> dict[str, Gain]:
    """Return the gain about `unknown` from each species of `cells`, or from the most promising if there are many."""
    assert problem.changes is not None
    pathway, times, measured = problem.pathway, problem.changes.times, log_changes(problem)
    index, edges = pathway.species_index, np.log(problem.changes.levels.edges).tolist()

    def forecast(more: Mapping[str, Floats]) -> ChangeForecast:
        deadline.check("weighing measurements")
        return predict_changes(pathway, times, {**measured, **more}, stimulus=problem.stimulus, seed=seed)

    present = forecast({})
    bands = present.band_probabilities(edges)
    targets = np.zeros(bands.shape[:2], bool)
    for species, step in unknown:
        targets[index[species], step] = step > 0
    linear = _linear_shares(bands) * targets
    members = present.left_open / np.maximum(np.linalg.norm(present.left_open, axis=0), 1e-12)
    gains = {species: _estimate(problem, members, linear, index[species]) for species in dict(cells)}
    promising = sorted(
        (name for name in gains if linear[index[name]].any()), key=lambda name: -gains[name].by_step.sum()
    )

    most = _WORK // (len(_OUTCOMES) * (len(pathway.species) + len(pathway.reactions)) * (len(times) - 1))
    if most < min(_FEWEST_WEIGHED, len(promising)):
        notes.append(
            "The gains are rough: at this size they come from a Gaussian model of the forecast. "
            "With a few species in `among=`, or fewer `steps=`, the forecast is conditioned on each outcome."
        )
        return gains
    notes.append(
        "The gains are approximate: the forecast is conditioned on a low and a high outcome of each measurement. "
        '`method="worlds"` conditions the rules\' worlds instead.'
    )
    for species in promising[most:]:
        del gains[species]
    outcomes, weighed = [present.quantile(share) for share in _OUTCOMES], promising[:most]
    for done, species in enumerate(weighed, 1):
        row, seen = index[species], measured.get(species, np.full(len(times), np.nan))
        courses = (np.where(np.isnan(seen), outcome[row], seen) for outcome in outcomes)
        after = np.array([forecast({species: course}).band_probabilities(edges) for course in courses])
        bits = (surprisal(after.mean(0)) - surprisal(after).mean(0)).sum(2).clip(min=0) * targets * targets[row]
        bits[row] = 0
        gains[species] = Gain(bits.sum(0), bits.sum(1))
        progress(done, len(weighed))
    return gains


def _linear_shares(bands: Floats) -> Floats:
    """Return [species, step]: the share of a Gaussian's variance that is left when it is cut into these bands."""
    normal = NormalDist()
    below = bands.cumsum(2)[..., :-1].clip(1e-12, 1 - 1e-12)
    densities = np.vectorize(lambda share: normal.pdf(normal.inv_cdf(share)))(below.astype(float))
    shares = (np.diff(densities, prepend=0, append=0) ** 2 / bands.clip(min=1e-6)).sum(2)
    return np.where(shares > 1e-6, shares.clip(max=1), 0)


def _estimate(problem: Problem, members: Floats, linear: Floats, row: int) -> Gain:
    """Return the mutual information of Gaussians that are correlated as the sampled kinetics are, and by the wiring."""
    influence, shared = problem.pathway.influence, _SAMPLED_SHARE * (members[:, row] @ members) ** 2
    drivers = {source for column in influence.changed_by[row] for source in influence.rates[column]}
    shared[list(drivers.union(influence.targets[row]))] += _NEIGHBOUR_SHARE
    shared[row] = 0
    bits = -np.log2(1 - shared[:, None] * linear * linear[row]) / 2
    return Gain(bits.sum(0), bits.sum(1))
