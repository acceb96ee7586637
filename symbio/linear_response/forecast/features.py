"""What the network is told of a pathway and of one experiment, most of it worked out from sampled kinetics."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from symbio.learned import Features
from symbio.linear_response.kinetics import Kinetics
from symbio.linear_response.matrices import Solver
from symbio.linear_response.priors import Priors
from symbio.linear_response.sampling import sample_kinetics
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway
from symbio.pathway.influence import PRODUCT

ROLE_NAMES = ("substrate", "product", "activator", "inhibitor")
ROLES = len(ROLE_NAMES)
DRAWS = 32
DELAYS = (0.1, 1, 10, 100)
"""When the sampled responses are read, in turnover times. The experiment's own time scale is unknown."""
WIDE = Priors(flux_spread=2.5, concentration_spread=2, mass_action=0.6)
_GAIN = 4.0
_HUB = 16
_SPREAD = 0.35
PRIORS = {"kinetics": WIDE, "draws": DRAWS, "delays": DELAYS, "gain": _GAIN, "hub": _HUB, "spread": _SPREAD}


@dataclass(frozen=True, eq=False)
class Wiring:
    """The bipartite graph of species and reactions, with what is known of each node before any experiment."""

    kinetics: Kinetics
    species: Features
    reactions: Features
    fixed: Mask
    arc_species: Indices
    arc_reaction: Indices
    arc_role: Indices
    to_species: Floats
    """Each arc's weight in the sum that its species takes over arcs of that role."""
    to_reaction: Floats

    @classmethod
    def of(cls, pathway: Pathway, seed: int = 0, draws: int = DRAWS) -> Wiring:
        kinetics = sample_kinetics(pathway, draws, priors=WIDE, seed=seed)
        structure, index = kinetics.structure, pathway.species_index
        terms = np.column_stack(
            [structure.term_species, structure.term_reaction, structure.term_role, structure.term_order]
        )
        products = [
            (index[species], column, PRODUCT, np.clip(amount, 1, 3))
            for column, reaction in enumerate(pathway.reactions)
            if not reaction.reversible
            for species, amount in reaction.products
            if species in reaction.net_changes
        ]
        arcs = np.vstack([terms, np.reshape(products, (-1, 4))])
        species, reaction, role = arcs[:, :3].T.astype(np.intp)
        species_degrees = _degrees(species, role, structure.species_count)
        reaction_degrees = _degrees(reaction, role, structure.reaction_count)
        fixed = np.array([one.fixed for one in pathway.species], bool)
        total = kinetics.forward + kinetics.backward
        of_species = {
            "fixed": fixed,
            "currency": structure.currency,
            "made": structure.made,
            "used": structure.used,
            **_named_degrees(species_degrees),
            "concentration": _typical(kinetics.concentrations) * ~fixed,
        }
        of_reactions = {
            "reversible": structure.reversible,
            "has a reverse": _has_reverse(pathway),
            "drive": (kinetics.fluxes / (total + 1e-30)).mean(0),
            **_named_degrees(reaction_degrees),
            "speed": _typical(total),
        }
        strength = np.sqrt(arcs[:, 3])
        return cls(
            kinetics,
            of_species,
            of_reactions,
            fixed,
            species,
            reaction,
            role,
            strength * _share(species_degrees[species, role]),
            strength * _share(reaction_degrees[reaction, role]),
        )

    def responses(self, start: Floats) -> Floats:
        """Return [draw, delay, species, k]: roughly the log fold changes after the pulses, [draw, species, k]."""
        states = [start]
        for advance in _propagators(self.kinetics):
            states.append(advance(states[-1]).clip(-1e3, 1e3))
        linear = np.nan_to_num(np.stack(states[1:], axis=1))
        return np.sign(linear) * np.log1p(_GAIN * np.abs(linear)).clip(max=3)


@lru_cache(maxsize=3)  # those of both wirings, and of the fewer draws for hiding
def _propagators(kinetics: Kinetics) -> list[Solver]:
    return [kinetics.propagator(duration) for duration in np.diff(DELAYS, prepend=0)]


def _degrees(nodes: Indices, roles: Indices, count: int) -> Indices:
    return np.bincount(nodes * ROLES + roles, minlength=count * ROLES).reshape(count, ROLES)


def _named_degrees(degrees: Indices) -> Features:
    return {
        f"{role} arcs": np.log1p(count.clip(max=2 * _HUB)) for role, count in zip(ROLE_NAMES, degrees.T, strict=True)
    }


def _share(degree: Indices) -> Floats:
    return np.minimum(degree**-0.5, _HUB**0.5 / degree)


def _typical(values: Floats) -> Floats:
    logs = np.log(values + 1e-30).mean(0)
    return np.tanh((logs - np.median(logs)) / 4) if len(logs) else logs


def _has_reverse(pathway: Pathway) -> Mask:
    changes = pathway.influence.changes
    present = {frozenset(one.items()) for one in changes}
    return np.array([frozenset((row, -amount) for row, amount in one.items()) in present for one in changes], bool)


def likely_sources(changes: Floats, stimulus: int | None, draws: int) -> Indices:
    """Choose a species for each draw to pulse: the stimulus, or else measured species by how far they first move."""
    if stimulus is not None:
        return np.full(draws, stimulus)
    earliness = 0.5 ** np.arange(changes.shape[1])
    weights = np.cumsum((np.nan_to_num(changes) ** 2 @ earliness) ** 2 + 1e-12)
    return np.searchsorted(weights, (np.arange(draws) + 0.5) / draws * weights[-1])


def condition(responses: Floats, changes: Floats) -> tuple[Floats, Floats]:
    """Treat the responses, [member, species], as a Gaussian, and condition it on each time's measurements.

    Return the means, [species, time], and what the measurements leave open of each member, [member, species].
    """
    seen = np.isfinite(changes)
    rows = np.flatnonzero(seen.any(1))
    known = responses[:, rows]
    covariance = responses.T @ known / len(responses)
    gram = covariance[rows] + np.diag(_SPREAD**2 * np.diag(covariance[rows]) + 1e-3)
    squashed = np.arcsinh(np.where(seen, changes, 0)[rows])
    mask = seen[rows].T
    grams = np.where(mask[:, :, None] & mask[:, None, :], gram, np.eye(len(rows)))
    means = covariance @ np.linalg.solve(grams, squashed.T[:, :, None])[:, :, 0].T
    return means, responses - known @ np.linalg.solve(gram, covariance.T)


def describe(
    wiring: Wiring, responses: Floats, times: Floats, changes: Floats, stimulus: int | None
) -> dict[str, Features]:
    """Return the features of "species", "reactions", "times" and "courses", which are [species, time].

    `responses` is [draw, delay, species], and `changes` is [species, time] at `times` since the baseline.
    """
    seen = np.isfinite(changes)
    values = np.where(seen, changes, 0).clip(-12, 12)
    expected, left_open = condition(responses.reshape(-1, len(changes)), changes)
    responding = {
        "mean": _squashed(responses.mean(0)),
        "size": _squashed(np.abs(responses).mean(0)),
        "sign": np.tanh(30 * responses).mean(0),
    }
    species = {
        "measured": seen.any(1),
        "stimulus": np.arange(len(changes)) == stimulus,
        **{f"{name} at {delay}": one[k] for name, one in responding.items() for k, delay in enumerate(DELAYS)},
        "left open": _squashed(np.sqrt((left_open**2).mean(0))),
    }
    steps = np.diff(values, prepend=0) * seen
    steps[:, 1:] *= seen[:, :-1]
    courses = {
        "seen": seen,
        "change": _squashed(values),
        "large change": np.tanh(values / 3) * 2,
        "sign": np.tanh(10 * values),
        "step": _squashed(steps),
        "size": _squashed(np.abs(values)),
        "expected change": _squashed(expected),
        "expected sign": np.tanh(10 * expected),
    }
    gaps = np.diff(times, prepend=0)
    clock = {
        "against the last": np.log(times / times[-1]).clip(min=-6) / 2,
        "against the first": np.log(times[0] / times).clip(min=-6) / 2,
        "gap": gaps / times,
        "padding": gaps == 0,
        "no stimulus": stimulus is None,
    }
    return {"species": wiring.species | species, "reactions": wiring.reactions, "courses": courses, "times": clock}


def _squashed(changes: Floats) -> Floats:
    return np.arcsinh(10 * changes) / 2
