"""Directions that no monotone kinetics allow between two steady states, found by reasoning on signs alone.

Each balance and each conservation law is a sum of changes that comes to zero, and a rate moves the way that its
participants push it when they all agree. So in each of these, if one term rises, another falls. This holds for a
change of any size.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from symbio.linear_response.structure import Indices, Mask, Structure
from symbio.pathway.influence import ACTIVATOR
from symbio.perturbation.graph import term_signs
from symbio.reference.signs import Row, Signs, balances, exact_rows, impossible_fluxes, reduced_rows, with_sums


def impossible_directions(structure: Structure, reactions: Indices, zero: Mask) -> Mask:
    """Return [species, reaction, 2]: whether a rise, and a fall, is impossible when the reaction is sped up.

    `zero` is [species, reaction]: the effects that are known to be none.
    """
    net, balanced = exact_rows(structure.pathway), structure.made & structure.used
    rows = list(balances(structure.pathway).values())
    forwards, backwards = impossible_fluxes(structure.pathway, rows).T
    direction = np.where(backwards, 1, -1 * forwards).tolist()

    result = np.zeros((structure.species_count, len(reactions), 2), bool)
    with Signs() as solver:
        levels = solver.quantities(structure.species_count)
        rates, pushes = solver.quantities(structure.reaction_count), solver.quantities(structure.reaction_count)
        for row in with_sums(rows):
            solver.sum_to_zero((rates[reaction], amount) for reaction, amount in row.items())
        for law in _conservation_laws(net):
            solver.sum_to_zero((levels[species], amount) for species, amount in law.items())
        laws = [[(push, 1), (rate, -1)] for push, rate in zip(pushes, rates, strict=True)]
        terms = structure.term_reaction, structure.term_species, structure.term_role, term_signs(structure)
        for reaction, species, role, sign in zip(*terms, strict=True):
            laws[reaction].append((levels[species], sign))
            if role >= ACTIVATOR and direction[reaction] != 1:
                laws[reaction].append((levels[species], -sign))
        for rate_law in laws:
            solver.sum_to_zero(rate_law)

        for place, reaction in enumerate(reactions):
            if not direction[reaction]:
                continue
            push = pushes[reaction][direction[reaction] < 0]
            given = [push, *(-variable for sign in pushes for variable in sign if variable != push)]
            given += [-variable for species in np.flatnonzero(zero[:, place]) for variable in levels[species]]
            if solver.solve(given):
                unsettled = np.flatnonzero(balanced & ~zero[:, place])
                found = solver.impossible((variable for species in unsettled for variable in levels[species]), given)
                result[:, place] = np.isin(levels, list(found))
    return result


def must_stall(structure: Structure) -> bool:
    """Tell whether an irreversible reaction stands still at every steady state, as when a substrate runs out."""
    used = [row for row, is_used in zip(exact_rows(structure.pathway), structure.used, strict=True) if is_used]
    return bool((impossible_fluxes(structure.pathway, used)[:, 0] & ~structure.reversible).any())


def _conservation_laws(net: list[Row]) -> Iterator[Row]:
    """Yield two bases of laws, each law with as few species as it can have."""
    by_reaction: dict[int, Row] = {}
    for species, row in enumerate(net):
        for reaction, amount in row.items():
            by_reaction.setdefault(reaction, {})[species] = amount
    for pick in (min, max):
        reduced = reduced_rows(by_reaction.values(), pick)
        for free in sorted(set(range(len(net))) - reduced.keys()):
            yield {free: Fraction(1)} | {pivot: -row[free] for pivot, row in reduced.items() if free in row}
