"""The one sampler of kinetics that fit a structure."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from symbio.linear_response.fluxes import draw_fluxes
from symbio.linear_response.kinetics import Kinetics
from symbio.linear_response.priors import Priors
from symbio.linear_response.structure import (
    ACTIVATOR,
    DENSE_SPECIES,
    PRODUCT,
    SUBSTRATE,
    Floats,
    Structure,
    sum_into,
)
from symbio.pathway import Pathway

_DRAWS_PER_FLUX = 4
"""Balancing costs most, so this many draws share each set of rates."""
_MOST_ROUNDS = 4
_LEAST_FLOW = 1e-30


def sample_kinetics(
    pathway: Pathway, draws: int | None = None, *, priors: Priors | None = None, seed: int = 0, stable: bool = True
) -> Kinetics:
    """Draw kinetics that fit the pathway. By default, fewer for a larger pathway: from 256 down to 16."""
    structure, priors, random = Structure.of(pathway), priors or Priors(), np.random.default_rng(seed)
    draws = draws or int(np.clip(8000 // max(structure.species_count, 1), 16, 256))
    kinetics = _draw(structure, draws, priors, random)
    if not stable:
        return kinetics
    if not structure.dense:
        note = f"Above {DENSE_SPECIES} species, the {draws} draws of kinetics are not tested for stability."
        return replace(kinetics, notes=(note,))
    keep = kinetics.stable
    for _ in range(_MOST_ROUNDS - 1):
        if keep.sum() >= draws:
            break
        more = _draw(structure, min(draws, int(1.5 * (draws - keep.sum()) / max(keep.mean(), 0.1)) + 2), priors, random)
        kinetics = kinetics.joined(more)
        keep = np.append(keep, more.stable)
    if keep.sum() < draws / 8:
        note = f"Only {keep.sum()} of {len(keep)} draws of kinetics were stable, so unstable ones count too."
        return replace(kinetics[np.argsort(~keep, kind="stable")[:draws]], notes=(note,))
    return kinetics[np.flatnonzero(keep)[:draws]]


def _draw(structure: Structure, draws: int, priors: Priors, random: np.random.Generator) -> Kinetics:
    distinct = -(-draws // _DRAWS_PER_FLUX)
    forward, backward = (
        rates[np.arange(draws) % distinct] for rates in draw_fluxes(structure, distinct, priors, random)
    )
    role = structure.term_role
    shape, regulator = (draws, len(role)), role >= ACTIVATOR
    hill = np.where(regulator, 1.0 + (random.random(shape) < priors.cooperative), structure.term_order)
    least = np.where(structure.currency[structure.term_species] & ~regulator, priors.currency_saturation, 0)
    saturation = least + random.random(shape) * np.maximum(priors.max_saturation - least, 0)
    # Even under mass action, an inhibitor acts only by saturating.
    linear = (random.random((draws, 1)) < priors.mass_action) & (role <= ACTIVATOR)
    saturation[linear], hill = 0, np.where(linear, structure.term_order, hill)
    return Kinetics(
        structure,
        forward,
        backward,
        _draw_concentrations(structure, forward + backward, priors, random),
        forward_order=hill * np.isin(role, (SUBSTRATE, ACTIVATOR)),
        backward_order=hill * np.isin(role, (PRODUCT, ACTIVATOR)),
        hill=hill,
        saturation=saturation,
    )


def _draw_concentrations(structure: Structure, rates: Floats, priors: Priors, random: np.random.Generator) -> Floats:
    flows = rates[:, structure.change_reaction] * np.abs(structure.change_amount)
    throughput = sum_into(structure.change_species, flows, structure.species_count) / 2
    changing = structure.made | structure.used
    throughput = np.where(changing, throughput.clip(min=_LEAST_FLOW), 1)
    drawn = throughput**priors.flux_coupling * random.lognormal(0, priors.concentration_spread, throughput.shape)
    if changing.any():
        drawn /= np.median((drawn / throughput)[:, changing], axis=1, keepdims=True)
    return drawn
