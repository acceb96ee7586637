"""The one sampler of kinetics that fit a structure."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from symbio.errors import InputError
from symbio.linear_response.fluxes import draw_fluxes
from symbio.linear_response.kinetics import Kinetics
from symbio.linear_response.priors import Priors
from symbio.linear_response.structure import DENSE_SPECIES, Floats, Mask, Structure, sum_into
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR, PRODUCT, SUBSTRATE

_DRAWS_PER_FLUX = 4
"""Balancing costs most, so this many draws share each set of rates."""
_MOST_ROUNDS = 4
_ENOUGH_STABLE = 8
_LEAST_FLOW = 1e-30


def sample_kinetics(
    pathway: Pathway, draws: int | None = None, *, priors: Priors | None = None, seed: int = 0, stable: bool = True
) -> Kinetics:
    """Draw kinetics that fit the pathway's structure, each around a steady state.

    Args:
        pathway: Its rate laws, if it has any, are not read.
        draws: By default, fewer for a larger pathway: from 256 down to 16.
        priors: What is assumed of rates, concentrations and saturation.
        seed: Of the draws.
        stable: Keep only stable draws, and draw more to make up for the others.
    """
    if draws is not None and draws < 1:
        raise InputError(f"`draws=` is {draws}. It must be at least 1.")
    structure, priors, random = Structure.of(pathway), priors or Priors(), np.random.default_rng(seed)
    draws = draws or int(np.clip(8000 // max(structure.species_count, 1), 16, 256))
    kinetics = _draw(structure, draws, priors, random)
    if not stable:
        return kinetics
    if not structure.dense:
        return stable_only(kinetics)
    keep = kinetics.stable
    for _ in range(_MOST_ROUNDS - 1):
        if keep.sum() >= draws:
            break
        more = _draw(structure, min(draws, int(1.5 * (draws - keep.sum()) / max(keep.mean(), 0.1)) + 2), priors, random)
        kinetics = kinetics.joined(more)
        keep = np.append(keep, more.stable)
    return stable_only(kinetics, keep, draws)


def stable_only(kinetics: Kinetics, stable: Mask | None = None, most: int | None = None) -> Kinetics:
    """Keep up to `most` stable draws. Where they are too few, or too large to test, a note says so."""
    if not kinetics.structure.dense:
        note = f"Above {DENSE_SPECIES} species, the {len(kinetics)} draws of kinetics are not tested for stability."
        return replace(kinetics, notes=(note,))
    stable, most = kinetics.stable if stable is None else stable, most or len(kinetics)
    if stable.sum() >= min(_ENOUGH_STABLE, most / _ENOUGH_STABLE):
        return kinetics[np.flatnonzero(stable)[:most]]
    note = f"Only {stable.sum()} of {len(stable)} draws of kinetics were stable, so unstable ones count too."
    return replace(kinetics[np.sort(np.argsort(~stable, kind="stable")[:most])], notes=(note,))


def _draw(structure: Structure, draws: int, priors: Priors, random: np.random.Generator) -> Kinetics:
    distinct = -(-draws // _DRAWS_PER_FLUX)
    forward, backward = (
        rates[np.arange(draws) % distinct] for rates in draw_fluxes(structure, distinct, priors, random)
    )
    return kinetics_about(structure, forward, backward, priors, random)


def kinetics_about(
    structure: Structure, forward: Floats, backward: Floats, priors: Priors, random: np.random.Generator
) -> Kinetics:
    """Draw rate laws and concentrations for given one-way rates, each [draw, reaction]."""
    draws, role = len(forward), structure.term_role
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
