"""What the calibration sees of each species and reaction: how the draws vote, and the wiring around the two."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from symbio.learned import Features
from symbio.linear_response import Kinetics, Structure
from symbio.linear_response.structure import Floats, Indices, sum_into
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR, INHIBITOR, PRODUCT, SUBSTRATE
from symbio.perturbation.ensemble import PRIORS, WEAKNESS, Responses, bounded, draw_ensemble
from symbio.perturbation.graph import changes, distances, term_signs

_MASS_ACTION = replace(
    PRIORS, flux_spread=2, concentration_spread=2.5, flux_coupling=0, drive=6, detailed_balance=0.1, mass_action=1
)
"""No saturation, concentrations that do not follow fluxes, and reversible reactions that run as they are written."""
_MASS_ACTION_WEAKNESS = 1.5
_LEAK = 0.03
_FARTHEST = 4
EFFECT_PRIORS = {
    "kinetics": PRIORS,
    "weakness": WEAKNESS,
    "mass action": _MASS_ACTION,
    "mass action's weakness": _MASS_ACTION_WEAKNESS,
    "leak": _LEAK,
}


def votes(name: str, values: Floats, thresholds: tuple[float, ...]) -> tuple[Features, Features]:
    """For each threshold: the share of draws that pass it either way, and how far those lean upwards."""
    shares, leans = {}, {}
    for threshold in thresholds:
        up, down = (values > threshold).mean(0), (values < -threshold).mean(0)
        shares[f"{name} past {threshold:g}"] = np.sqrt(up + down)
        leans[f"lean of {name} past {threshold:g}"] = (up - down) / (up + down + 0.02)
    return shares, leans


class Wiring:
    """Features that need no kinetics."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        size, count, role = structure.species_count, structure.reaction_count, structure.term_role
        species, reaction, amount = structure.change_species, structure.change_reaction, structure.change_amount

        def counted(places: Indices, length: int) -> Floats:
            return np.log1p(np.bincount(places, minlength=length))

        rows = [frozenset(row.items()) for row in structure.pathway.influence.changes]
        copies = Counter(rows)
        changed = np.isin(structure.term_species * count + structure.term_reaction, species * count + reaction)
        activates, inhibits = role == ACTIVATOR, role == INHIBITOR
        regulation = {
            "activators": activates,
            "inhibitors": inhibits,
            "own activators": changed & activates,
            "own inhibitors": changed & inhibits,
        }
        self.of_reactions = {
            "reversible": structure.reversible,
            "substrates": counted(reaction[amount < 0], count),
            "products": counted(reaction[amount > 0], count),
            **{name: counted(structure.term_reaction[terms], count) for name, terms in regulation.items()},
            "copies": np.log([copies[row] for row in rows]),
            "reverses": np.log1p([copies[frozenset((key, -value) for key, value in row)] for row in rows]),
        }
        self.of_species = {
            "made": structure.made,
            "used": structure.used,
            "users": counted(species[amount < 0], size),
            "makers": counted(species[amount > 0], size),
            "reversible makers": counted(structure.term_species[role == PRODUCT], size),
            **{f"among {name}": counted(structure.term_species[terms], size) for name, terms in regulation.items()},
        }
        self.of_pathway = {
            "species": np.log(min(size, 100)) / 3,
            "reactions": np.log(min(count, 100)) / 3,
            "share reversible": structure.reversible.mean(),
            "regulators per reaction": np.log1p((role >= ACTIVATOR).sum() / count),
            "substrates per reaction": np.log1p(((role == SUBSTRATE) | changed & (role >= ACTIVATOR)).sum() / count),
            "share of sources": np.mean(self.of_reactions["substrates"] == 0),
            "share of sinks": np.mean(self.of_reactions["products"] == 0),
            "share with a reverse": np.mean(self.of_reactions["reverses"] > 0),
            "share of dead ends": np.mean(structure.made ^ structure.used),
        }

    def between(self, reactions: Indices) -> Features:
        """Return features of [species, reaction]."""
        structure = self.structure
        net, steps = changes(structure, reactions), distances(structure, reactions)
        own = reactions[:, None] == structure.term_reaction
        signs = sum_into(structure.term_species, own * term_signs(structure), structure.species_count).T
        return {
            "is made": net > 0,
            "is used": net < 0,
            "speeds it": signs > 0,
            "slows it": signs < 0,
            "closeness": 1 / (1 + steps),
            "near": steps < _FARTHEST,
            "reached": np.isfinite(steps),
        }


class Evidence:
    """Three sets of responses, each wrong in its own way, and the wiring."""

    def __init__(self, pathway: Pathway, draws: int, seed: int, fixed: int = 0) -> None:
        self.ensemble = draw_ensemble(pathway, draws, seed, fixed=fixed)
        self.mass_action = draw_ensemble(pathway, draws, seed + 1, _MASS_ACTION, _MASS_ACTION_WEAKNESS, fixed)
        self.wiring = Wiring(self.ensemble.kinetics.structure)

    def features(self, reactions: Indices, fold: float, main: Responses | None = None) -> dict[str, Features]:
        """Return features of [species, reaction]: "leans", which point up or down, and the "context", which does not.

        Signs are those of a rise in rate, whichever way `fold` goes. `main` spares solving the first ensemble again.
        """
        kinetics, wiring = self.ensemble.kinetics, self.wiring
        log_fold = math.log(bounded(fold))
        side = math.copysign(1, log_fold)
        main = main or Responses.of(kinetics, reactions)
        mass_action = Responses.of(self.mass_action.kinetics, reactions)
        shares: Features = {}
        leans: Features = {}
        for passing, leaning in (
            votes("change", side * main.log_folds(fold), (1e-5, 1e-3, 0.01, 0.05, 0.3)),
            votes("slope", main.slopes, (0.1, 0.9, 1.5)),
            votes("mass-action change", side * mass_action.log_folds(fold), (1e-3, 0.01, 0.2)),
            votes("leaky slope", _leaky(kinetics[: len(kinetics) // 2 + 1], reactions), (1e-5, 0.01, 0.2)),
        ):
            shares |= passing
            leans |= leaning
        leans["mean slope"] = np.tanh(np.clip(main.slopes, -1, 1).mean(0) * 3)
        levels = np.log(kinetics.concentrations).mean(0)
        context = {
            **shares,
            **{f"size of {name}": np.abs(lean) for name, lean in leans.items()},
            **wiring.between(reactions),
            **reaction_features(wiring, kinetics, main, reactions),
            **{name: values[:, None] for name, values in wiring.of_species.items()},
            "concentration": np.tanh((levels - np.median(levels)) / 4)[:, None],
            **wiring.of_pathway,
            "share stable": self.ensemble.stable_share,
            "share stable under mass action": self.mass_action.stable_share,
            "fold": math.tanh(log_fold / 3),
            "strength": math.tanh(math.log(abs(log_fold) / math.log(2)) / 2),
        }
        return {"leans": {name: np.arctanh(0.97 * lean) for name, lean in leans.items()}, "context": context}


def reaction_features(wiring: Wiring, kinetics: Kinetics, responses: Responses, reactions: Indices) -> Features:
    fluxes = kinetics.fluxes[:, reactions]
    shares, leans = votes("buffering", responses.buffering[:, 0], (0.01, 0.5, 0.99))
    return {
        **{name: values[reactions] for name, values in wiring.of_reactions.items()},
        **shares,
        **leans,
        "flux": np.log(np.abs(fluxes) + 1e-8).mean(0) / 5,
        "drive": (np.abs(fluxes) / (kinetics.forward + kinetics.backward + 1e-30)[:, reactions]).mean(0),
        "share forwards": (fluxes > 0).mean(0),
    }


def _leaky(kinetics: Kinetics, reactions: Indices) -> Floats:
    """Return slopes when every species also leaks a little, so that near effects outweigh those of long loops."""
    structure = kinetics.structure
    flows = (kinetics.forward + kinetics.backward)[:, structure.change_reaction]
    throughput = sum_into(structure.change_species, flows, structure.species_count)
    solve = kinetics.restoring.solver(_LEAK * throughput + 1e-12)
    return solve(changes(structure, reactions) * kinetics.fluxes[:, None, reactions])
