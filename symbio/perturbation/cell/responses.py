"""How compounds respond to each cause under kinetics that are drawn about the reference fluxes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from symbio.linear_response import Priors, Structure
from symbio.linear_response.sampling import kinetics_about
from symbio.linear_response.structure import Floats, sum_into
from symbio.pathway.influence import ACTIVATOR
from symbio.perturbation.cell.network import Cell
from symbio.reference.conversions import MOST_COMPOUNDS
from symbio.reference.orientation import in_order

PRIORS = Priors(mass_action=0, currency_saturation=0.7, cooperative=0)
DAMPING = 0.05
"""Each species is also lost at this share of its turnover, which stands for dilution and for unlisted regulation."""
DRAWS = 72
_RT = 2.48
_ENERGY_SPREAD = 8.0
"""kJ/mol by which real concentrations move a reaction's energy from that at 1 mM."""


Responses = tuple[Any, Any]
"""How far each compound rises, and falls, when each cause slows: sparse [cause, compound], from 0 to 1."""


def responses(cell: Cell, shares: Any, seed: int = 0) -> Responses:
    running = np.flatnonzero(cell.state.fluxes.any(0))
    causes = np.flatnonzero(shares[:, running].sum(1))
    shape = shares.shape[0], cell.size
    if not len(causes):
        return sparse.csr_array(shape), sparse.csr_array(shape)

    whole, random = cell.pathway, np.random.default_rng(seed)
    reactions = tuple(whole.reactions[column] for column in running)
    species = {key for reaction in reactions for key in reaction.participants}
    part = replace(whole, species=tuple(map(whole.get_species, species)), reactions=reactions)
    part, turned = in_order(part, by_spelling=True)
    columns = [whole.reaction_index[key] for key in part.reaction_index]
    fluxes = cell.state.fluxes[:, columns] * [-1 if key in turned else 1 for key in part.reaction_index]
    fluxes = fluxes[np.arange(DRAWS) % len(fluxes)]

    structure = Structure.of(part)
    exchange = _exchange(fluxes, part.gibbs_energies, random) * structure.reversible
    kinetics = kinetics_about(structure, fluxes.clip(min=0) + exchange, exchange - fluxes.clip(max=0), PRIORS, random)
    # Growth does not follow any one of its many precursors, and a listed regulator is seldom at full strength.
    strength = np.where(structure.term_role < ACTIVATOR, 1, random.random(kinetics.hill.shape) ** 2)
    strength *= (np.bincount(structure.change_reaction, minlength=len(columns)) <= MOST_COMPOUNDS)[
        structure.term_reaction
    ]
    kinetics = kinetics.weakened(strength)

    flows = np.abs(fluxes[:, structure.change_reaction] * structure.change_amount)
    turnover = sum_into(structure.change_species, flows, structure.species_count) / 2
    of_species = cell.conversions.compound_of[[whole.species_index[key] for key in part.species_index]]
    inside = [key in whole.whole_cell(key) for key in part.species_index]
    compounds, rows = np.unique(of_species, return_inverse=True)
    pooled = sparse.csr_array((np.array(inside, float), (rows, np.arange(len(rows)))))
    net, slowed = sparse.csc_array(structure.stoichiometry), shares[causes][:, columns].sqrt().T.tocsr()

    up, down = np.zeros((2, len(compounds), len(causes)), np.float32)
    for draw, (flux, turning) in enumerate(zip(fluxes, turnover, strict=True)):
        forcing = (net @ (slowed * -flux[:, None])).tocsc()
        felt = np.flatnonzero(np.diff(forcing.indptr))
        solve = kinetics[[draw]].restoring.solver((DAMPING * turning + (turning == 0))[None])
        slopes = solve(forcing[:, felt].toarray()[None])[0]
        whole_cell = (pooled * turning) @ slopes / (pooled @ turning + 1e-30)[:, None]
        moved = np.tanh(2 * whole_cell.astype(np.float32)) / DRAWS
        up[:, felt] += moved.clip(min=0)
        down[:, felt] -= moved.clip(max=0)

    def spread(values: Any) -> Any:
        compound, cause = np.nonzero(values > 1e-4)
        return sparse.csr_array((values[compound, cause], (causes[cause], compounds[compound])), shape=shape)

    return spread(up), spread(down)


def _exchange(fluxes: Floats, energies: Floats, random: np.random.Generator) -> Floats:
    """Return the rate that flows back against each net flux, given its distance from equilibrium."""
    drive = -np.sign(fluxes) * energies + random.normal(0, _ENERGY_SPREAD, fluxes.shape)
    returning = np.where(np.isnan(drive), random.uniform(0, 0.9, fluxes.shape), np.exp(-drive.clip(min=0.25) / _RT))
    return np.abs(fluxes) * returning / (1 - returning)
