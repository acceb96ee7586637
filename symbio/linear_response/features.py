"""What the network is told of a pathway and of one experiment, most of it worked out from sampled kinetics."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from symbio.linear_response.kinetics import Kinetics
from symbio.linear_response.priors import Priors
from symbio.linear_response.sampling import sample_kinetics
from symbio.linear_response.structure import PRODUCT, Floats, Indices, Mask
from symbio.pathway import Pathway

ROLES = 4
DRAWS = 32
DELAYS = (0.1, 1, 10, 100)
"""When the sampled responses are read, in turnover times. The experiment's own time scale is unknown."""
WIDE = Priors(flux_spread=2.5, concentration_spread=2, mass_action=0.6)
"""The weights were learned with these priors, so they change together."""
_GAIN = 4.0
_HUB = 16
_SPREAD = 0.35


@dataclass(frozen=True, eq=False)
class Wiring:
    """The bipartite graph of species and reactions, with what is known of each node before any experiment."""

    kinetics: Kinetics
    species: Floats
    """[species, feature]"""
    reactions: Floats
    fixed: Mask
    arc_species: Indices
    arc_reaction: Indices
    arc_role: Indices
    to_species: Floats
    """Each arc's weight in the sum that its species takes over arcs of that role."""
    to_reaction: Floats

    @classmethod
    def of(cls, pathway: Pathway, seed: int = 0) -> Wiring:
        kinetics = sample_kinetics(pathway, DRAWS, priors=WIDE, seed=seed)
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
        flags = fixed, structure.currency, structure.made, structure.used
        total = kinetics.forward + kinetics.backward
        reaction_flags = structure.reversible, _has_reverse(pathway), (kinetics.fluxes / (total + 1e-30)).mean(0)
        strength = np.sqrt(arcs[:, 3])
        return cls(
            kinetics,
            np.column_stack(
                [*flags, np.log1p(species_degrees.clip(max=2 * _HUB)), _typical(kinetics.concentrations) * ~fixed]
            ),
            np.column_stack([*reaction_flags, np.log1p(reaction_degrees.clip(max=2 * _HUB)), _typical(total)]),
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
        for duration in np.diff(DELAYS, prepend=0):
            states.append(self.kinetics.advance(states[-1], duration).clip(-1e3, 1e3))
        linear = np.nan_to_num(np.stack(states[1:], axis=1))
        return np.sign(linear) * np.log1p(_GAIN * np.abs(linear)).clip(max=3)


def _degrees(nodes: Indices, roles: Indices, count: int) -> Indices:
    return np.bincount(nodes * ROLES + roles, minlength=count * ROLES).reshape(count, ROLES)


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


@dataclass(frozen=True, eq=False)
class Features:
    species: Floats
    """[species, feature]"""
    courses: Floats
    """[species, time, feature]"""
    times: Floats
    """[time, feature]"""
    measured: Mask

    @classmethod
    def of(cls, wiring: Wiring, responses: Floats, times: Floats, changes: Floats, stimulus: int | None) -> Features:
        """Take `responses` [draw, delay, species], and `changes` [species, time] at `times` since the baseline."""
        seen = np.isfinite(changes)
        measured, values = seen.sum(1) > 0, np.where(seen, changes, 0).clip(-12, 12)
        expected, left_open = condition(responses.reshape(-1, len(changes)), changes)
        species = np.column_stack(
            [
                wiring.species,
                measured,
                np.arange(len(changes)) == stimulus,
                np.arcsinh(10 * responses.mean(0).T) / 2,
                np.arcsinh(10 * np.abs(responses).mean(0).T) / 2,
                np.tanh(30 * responses).mean(0).T,
                np.arcsinh(10 * np.sqrt((left_open**2).mean(0))) / 2,
            ]
        )
        steps = np.diff(values, prepend=0) * seen
        steps[:, 1:] *= seen[:, :-1]
        courses = np.stack(
            [
                seen,
                np.arcsinh(10 * values) / 2,
                np.tanh(values / 3) * 2,
                np.tanh(10 * values),
                np.arcsinh(10 * steps) / 2,
                np.arcsinh(10 * np.abs(values)) / 2,
                np.arcsinh(10 * expected) / 2,
                np.tanh(10 * expected),
            ],
            axis=2,
        )
        gaps = np.diff(times, prepend=0)
        spans = np.log([times / times[-1], times[0] / times]).clip(min=-6) / 2
        clock = np.column_stack([spans.T, gaps / times, gaps == 0, np.full(len(times), stimulus is None)])
        return cls(species, courses, clock, measured)
