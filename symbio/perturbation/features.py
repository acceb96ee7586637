"""What the calibration sees of each species and reaction: how the draws vote, and the wiring around the two."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.linear_response import Kinetics, Structure
from symbio.linear_response.structure import ACTIVATOR, INHIBITOR, PRODUCT, SUBSTRATE, Floats, Indices, sum_into
from symbio.pathway import Pathway
from symbio.perturbation.ensemble import PRIORS, Responses, bounded, draw_ensemble
from symbio.perturbation.graph import changes, distances, matrix, term_signs

Features = NDArray[np.float32]
_MASS_ACTION = replace(
    PRIORS, flux_spread=2, concentration_spread=2.5, flux_coupling=0, drive=6, detailed_balance=0.1, mass_action=1
)
"""No saturation, concentrations that do not follow fluxes, and reversible reactions that run as they are written."""
LEANS = 15
"""The first so many features point up or down. The others have no direction."""
_LEAK = 0.03
_FARTHEST = 4


def votes(values: Floats, thresholds: tuple[float, ...]) -> list[Floats]:
    """For each threshold: the share of draws that pass it either way, and how far those lean upwards."""
    found = []
    for threshold in thresholds:
        up, down = (values > threshold).mean(0), (values < -threshold).mean(0)
        found += [np.sqrt(up + down), (up - down) / (up + down + 0.02)]
    return found


def stacked(features: list[Any]) -> Features:
    return np.stack(np.broadcast_arrays(*features), -1, dtype=np.float32)


class Wiring:
    """Features that need no kinetics."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        size, count, role = structure.species_count, structure.reaction_count, structure.term_role
        species, reaction, amount = structure.change_species, structure.change_reaction, structure.change_amount
        self._signs = matrix(
            structure.term_species, structure.term_reaction, term_signs(structure), (size, count), structure.dense
        )

        def counted(places: Indices, length: int) -> Floats:
            return np.log1p(np.bincount(places, minlength=length))

        rows = [frozenset(row.items()) for row in structure.pathway.influence.changes]
        copies = Counter(rows)
        changed = np.isin(structure.term_species * count + structure.term_reaction, species * count + reaction)
        own = [changed & (role == one) for one in (ACTIVATOR, INHIBITOR)]
        self.of_reactions = [
            structure.reversible,
            *(counted(reaction[side], count) for side in (amount < 0, amount > 0)),
            *(counted(structure.term_reaction[role == one], count) for one in (ACTIVATOR, INHIBITOR)),
            *(counted(structure.term_reaction[terms], count) for terms in own),
            np.log([copies[row] for row in rows]),
            np.log1p([copies[frozenset((key, -value) for key, value in row)] for row in rows]),
        ]
        self.of_species = [
            structure.made,
            structure.used,
            *(counted(species[side], size) for side in (amount < 0, amount > 0)),
            *(counted(structure.term_species[role == one], size) for one in (PRODUCT, ACTIVATOR, INHIBITOR)),
            *(counted(structure.term_species[terms], size) for terms in own),
        ]
        self.of_pathway = [
            np.log(min(size, 100)) / 3,
            np.log(min(count, 100)) / 3,
            structure.reversible.mean(),
            np.log1p((role >= ACTIVATOR).sum() / count),
            np.log1p(((role == SUBSTRATE).sum() + sum(map(np.sum, own))) / count),
            *(np.mean(one == 0) for one in self.of_reactions[1:3]),
            np.mean(self.of_reactions[-1] > 0),
            np.mean(structure.made ^ structure.used),
        ]

    def between(self, reactions: Indices) -> list[Any]:
        """Return features of [species, reaction]."""
        net, signs = changes(self.structure, reactions), self._signs[:, reactions]
        signs, steps = signs if self.structure.dense else signs.toarray(), distances(self.structure, reactions)
        return [net > 0, net < 0, signs > 0, signs < 0, 1 / (1 + steps), steps < _FARTHEST, np.isfinite(steps)]


class Evidence:
    """Three sets of responses, each wrong in its own way, and the wiring."""

    def __init__(self, pathway: Pathway, draws: int, seed: int) -> None:
        self.ensemble = draw_ensemble(pathway, draws, seed)
        self._mass_action = draw_ensemble(pathway, draws, seed + 1, _MASS_ACTION, weakness=1.5)
        self.wiring = Wiring(self.ensemble.kinetics.structure)

    def features(self, reactions: Indices, fold: float) -> Features:
        """Return [reaction, species, feature]. Signs are those of a rise in rate, whichever way `fold` goes."""
        kinetics, wiring = self.ensemble.kinetics, self.wiring
        log_fold = math.log(bounded(fold))
        side = math.copysign(1, log_fold)
        main = Responses.of(kinetics, reactions)
        voted = [
            *votes(side * main.log_folds(fold), (1e-5, 1e-3, 0.01, 0.05, 0.3)),
            *votes(main.slopes, (0.1, 0.9, 1.5)),
            *votes(side * Responses.of(self._mass_action.kinetics, reactions).log_folds(fold), (1e-3, 0.01, 0.2)),
            *votes(_leaky(kinetics[: len(kinetics) // 2 + 1], reactions), (1e-5, 0.01, 0.2)),
        ]
        leans = [*voted[1::2], np.tanh(np.clip(main.slopes, -1, 1).mean(0) * 3)]
        signed, between = np.arctanh(0.97 * np.array(leans)), wiring.between(reactions)
        levels = np.log(kinetics.concentrations).mean(0)
        of_reactions = reaction_features(wiring, kinetics, main, reactions)
        of_species = [*wiring.of_species, np.tanh((levels - np.median(levels)) / 4)]
        overall = [*wiring.of_pathway, self.ensemble.stable_share, self._mass_action.stable_share]
        strength = [math.tanh(log_fold / 3), math.tanh(math.log(abs(log_fold) / math.log(2)) / 2)]
        unsigned = [*voted[::2], *map(np.abs, leans), *between, *of_reactions, *(one[:, None] for one in of_species)]
        return stacked([*signed, *unsigned, *overall, *strength]).swapaxes(0, 1)


def reaction_features(wiring: Wiring, kinetics: Kinetics, responses: Responses, reactions: Indices) -> list[Floats]:
    fluxes = kinetics.fluxes[:, reactions]
    return [
        *(one[reactions] for one in wiring.of_reactions),
        *(one[0] for one in votes(responses.buffering, (0.01, 0.5, 0.99))),
        np.log(np.abs(fluxes) + 1e-8).mean(0) / 5,
        (np.abs(fluxes) / (kinetics.forward + kinetics.backward + 1e-30)[:, reactions]).mean(0),
        (fluxes > 0).mean(0),
    ]


def _leaky(kinetics: Kinetics, reactions: Indices) -> Floats:
    """Return slopes when every species also leaks a little, so that near effects outweigh those of long loops."""
    structure = kinetics.structure
    flows = (kinetics.forward + kinetics.backward)[:, structure.change_reaction]
    throughput = sum_into(structure.change_species, flows, structure.species_count)
    solve = kinetics.restoring.solver(_LEAK * throughput + 1e-12)
    return solve(changes(structure, reactions) * kinetics.fluxes[:, None, reactions])
