"""The kinetics that predictions average over, and what a finite change of one rate does under each draw."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from symbio.linear_response import Kinetics, Priors, sample_kinetics
from symbio.linear_response.sampling import stable_only
from symbio.linear_response.structure import Floats, Indices, sum_into
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR
from symbio.perturbation.graph import changes

PRIORS = Priors(flux_spread=3, exchange=0, drive=3, concentration_spread=3, mass_action=0.5)
"""Rates and concentrations in curated models span many orders of magnitude."""
STRONGEST_FOLD = 1000.0
"""A stronger change either way counts as this one, unless it is a knock-out."""
WEAKNESS = 2
_STEEPEST = 10


@dataclass(frozen=True, eq=False)
class Ensemble:
    kinetics: Kinetics
    stable_share: float


def default_draws(pathway: Pathway) -> int:
    return min(max(16_000 // len(pathway.species), 32), 512)


def fixed_draws(draws: int) -> int:
    """Return how many of the default draws no seed changes, so that the same biology gives the same answer."""
    return draws - 4 * (draws // 128) * (draws >= 256)


def draw_ensemble(
    pathway: Pathway, draws: int, seed: int, priors: Priors = PRIORS, weakness: float = WEAKNESS, fixed: int = 0
) -> Ensemble:
    """Draw kinetics, weaken each regulator's exponent by a uniform number to the power `weakness`, and keep the stable.

    A listed regulator is seldom the whole of a rate law. At full strength, most feedback loops overshoot. `fixed` of
    the draws are the same whatever the seed.
    """

    def draw(count: int, seed: int) -> Kinetics:
        kinetics = sample_kinetics(pathway, count, priors=priors, seed=seed, stable=False)
        strength = np.random.default_rng([seed, 1]).random(kinetics.hill.shape) ** weakness
        return kinetics.weakened(np.where(kinetics.structure.term_role < ACTIVATOR, 1, strength))

    parts = [
        draw(count, own)
        for count, own in ((fixed, int(priors != PRIORS)), (draws - fixed, seed + 2 * bool(fixed)))
        if count
    ]
    kinetics = reduce(Kinetics.joined, parts)
    return Ensemble(stable_only(kinetics), kinetics.stable.mean() if kinetics.structure.dense else 1)


@dataclass(frozen=True, eq=False)
class Responses:
    slopes: Floats
    """[draw, species, reaction]: d ln(concentration) / d ln(the reaction's rate constant)."""
    buffering: Floats
    """[draw, 1, reaction]: the share of a small change of rate that the reaction's own participants undo."""

    @classmethod
    def of(cls, kinetics: Kinetics, reactions: Indices) -> Responses:
        structure = kinetics.structure
        net = changes(structure, reactions)
        per_flux = kinetics.steady_response(np.broadcast_to(net, (len(kinetics), *net.shape)))
        places, terms = np.nonzero(reactions[:, None] == structure.term_reaction)
        undone = -kinetics.rate_slopes[:, terms] * per_flux[:, structure.term_species[terms], places]
        buffering = sum_into(places, undone, len(reactions))
        slopes = per_flux * kinetics.fluxes[:, None, reactions]
        if not structure.dense:
            # Where stability is untested, so steep a slope is a pool that drifts for ever. The draw abstains on it.
            slopes[np.abs(slopes) > _STEEPEST] = 0
        return cls(slopes.astype(np.float32), buffering[:, None].astype(np.float32))

    def log_folds(self, fold: float | Floats) -> Floats:
        """Return [draw, species, reaction]: the log fold change of each concentration when a rate is multiplied.

        Multiplying one rate changes the system by a matrix of rank one. Under first-order kinetics a concentration
        therefore changes exactly by (1 + (fold - 1)(buffering + slope)) / (1 + (fold - 1) buffering), which is the
        large-change result of Small and Kacser (1993). Under other kinetics this is an approximation.
        """
        fold = bounded(fold).astype(np.float32)
        return _log_blend(self.buffering + self.slopes, fold) - _log_blend(self.buffering, fold)


def joint_log_folds(kinetics: Kinetics, folds: Floats) -> Floats:
    """Return [draw, species]: the log fold changes when every rate is multiplied by its fold, which may be zero.

    The changed system is solved anew, with each rate linear in each concentration. So a knocked-out step passes
    nothing, however high its substrate climbs.
    """
    changed = replace(kinetics, forward=kinetics.forward * folds, backward=kinetics.backward * folds)
    extra = (kinetics.structure.stoichiometry @ (changed.fluxes - kinetics.fluxes).T).T
    return np.log(bounded(1 + changed.steady_response(extra[..., None])[..., 0]))


def bounded(fold: float | Floats) -> Any:
    return np.clip(fold, 1 / STRONGEST_FOLD, STRONGEST_FOLD)


def _log_blend(share: Floats, fold: Any) -> Floats:
    """Return ln(1 + (fold - 1) share) from 0 to 1, continued by reflection, so that a whole n gives n ln(fold)."""
    turns = np.rint(share / 2)
    rest = share - 2 * turns
    return np.sign(rest) * np.log1p((fold - 1) * np.abs(rest)) + 2 * np.log(fold) * turns
