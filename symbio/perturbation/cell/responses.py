"""How compounds respond to each cause under kinetics that are drawn about the reference fluxes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from symbio.linear_response import Kinetics, Priors, Structure
from symbio.linear_response.matrices import Matrices
from symbio.linear_response.sampling import kinetics_about
from symbio.linear_response.structure import Floats, Indices, sum_into
from symbio.pathway.influence import ACTIVATOR
from symbio.perturbation.cell.network import Cell
from symbio.reference.conversions import MOST_COMPOUNDS
from symbio.reference.orientation import against_spelling, in_order

PRIORS = Priors(mass_action=0, currency_saturation=0.7, cooperative=0)
DAMPING = 0.05
"""Each species is also lost at this share of its turnover, which stands for dilution and for unlisted regulation."""
DRAWS = 72
_RT = 2.48
_ENERGY_SPREAD = 8.0
"""kJ/mol by which real concentrations move a reaction's energy from that at 1 mM."""


@dataclass(frozen=True, eq=False)
class Responses:
    """How far each compound rises, and falls, when each cause slows: sparse [cause, compound], from 0 to 1."""

    up: Any
    down: Any
    complete: bool
    """Whether every compound was asked for."""

    def __getitem__(self, causes: Any) -> Responses:
        return Responses(self.up[causes], self.down[causes], self.complete)


def responses(cell: Cell, shares: Any, seed: int = 0, wanted: Indices | None = None) -> Responses:
    """Return the responses of the `wanted` compounds, or of all."""
    running = np.flatnonzero(cell.state.fluxes.any(0))
    causes = np.flatnonzero(shares[:, running].sum(1))
    shape = shares.shape[0], cell.size
    if not len(causes):
        return Responses(sparse.csr_array(shape), sparse.csr_array(shape), wanted is None)

    whole = cell.pathway
    reactions = tuple(whole.reactions[column] for column in running)
    species = {key for reaction in reactions for key in reaction.participants}
    part = replace(whole, species=tuple(map(whole.get_species, species)), reactions=reactions)
    turned = against_spelling(part)
    part = in_order(part, turned)
    columns = [whole.reaction_index[key] for key in part.reaction_index]
    states = cell.state.fluxes[:, columns] * [-1 if key in turned else 1 for key in part.reaction_index]
    structure = Structure.of(part)
    restoring = _kinetics(structure, states[np.arange(DRAWS) % len(states)], np.random.default_rng(seed)).restoring

    flows = np.abs(states[:, structure.change_reaction] * structure.change_amount)
    turnover = sum_into(structure.change_species, flows, structure.species_count) / 2
    of_species = cell.conversions.compound_of[[whole.species_index[key] for key in part.species_index]]
    compounds = np.unique(of_species) if wanted is None else np.intersect1d(of_species, wanted)
    inside = [key in whole.whole_cell(key) for key in part.species_index]
    pooled = sparse.csr_array((compounds[:, None] == of_species) & inside, dtype=float)
    net, slowed = sparse.csc_array(structure.stoichiometry), shares[causes][:, columns].sqrt().T.tocsr()

    up, down = np.zeros((2, len(compounds), len(causes)), np.float32)
    for state, (flux, turning) in enumerate(zip(states, turnover, strict=True)):
        # A compound's level is the mean of its species', each of which counts by its turnover.
        totals, forcing = pooled @ turning, (net @ (slowed * -flux[:, None])).tocsc()
        seen, felt = np.flatnonzero(totals), np.flatnonzero(np.diff(forcing.indptr))
        means = pooled[seen] * turning / totals[seen, None]
        draws = replace(restoring, values=restoring.values[state :: len(states)])
        slopes = _through(means.tocsr(), draws, DAMPING * turning + (turning == 0), forcing[:, felt])
        moved = np.tanh(2 * slopes)
        up[np.ix_(seen, felt)] += moved.clip(min=0).sum(0) / DRAWS
        down[np.ix_(seen, felt)] -= moved.clip(max=0).sum(0) / DRAWS

    def spread(values: Any) -> Any:
        compound, cause = np.nonzero(values > 1e-4)
        return sparse.csr_array((values[compound, cause], (causes[cause], compounds[compound])), shape=shape)

    return Responses(spread(up), spread(down), wanted is None)


def _through(left: Any, matrices: Matrices, diagonal: Floats, right: Any) -> Floats:
    """Return left @ inverse(matrix + diagonal) @ right for each matrix, solving for whichever side is narrower."""
    if right.shape[1] > left.shape[0]:
        transposed = replace(matrices, rows=matrices.columns, columns=matrices.rows)
        return _through(right.T, transposed, diagonal, left.T).swapaxes(1, 2)
    count = len(matrices.values)
    solved = matrices.solver(np.tile(diagonal, (count, 1)))(np.broadcast_to(right.toarray(), (count, *right.shape)))
    return np.array([left @ one for one in solved], np.float32)


def _kinetics(structure: Structure, fluxes: Floats, random: np.random.Generator) -> Kinetics:
    exchange = _exchange(fluxes, structure.pathway.gibbs_energies, random) * structure.reversible
    kinetics = kinetics_about(structure, fluxes.clip(min=0) + exchange, exchange - fluxes.clip(max=0), PRIORS, random)
    # Growth does not follow any one of its many precursors, and a listed regulator is seldom at full strength.
    strength = np.where(structure.term_role < ACTIVATOR, 1, random.random(kinetics.hill.shape) ** 2)
    simple = np.bincount(structure.change_reaction, minlength=structure.reaction_count) <= MOST_COMPOUNDS
    return kinetics.weakened(strength * simple[structure.term_reaction])


def _exchange(fluxes: Floats, energies: Floats, random: np.random.Generator) -> Floats:
    """Return the rate that flows back against each net flux, given its distance from equilibrium."""
    drive = -np.sign(fluxes) * energies + random.normal(0, _ENERGY_SPREAD, fluxes.shape)
    returning = np.where(np.isnan(drive), random.uniform(0, 0.9, fluxes.shape), np.exp(-drive.clip(min=0.25) / _RT))
    return np.abs(fluxes) * returning / (1 - returning)
