"""Directions that no monotone kinetics allow, found by reasoning on signs alone.

Between two steady states, each balance and each conservation law is a sum of changes that comes to zero, and a rate
moves the way that its participants push it when they all agree. So in each of these, if one term rises, another
falls. A SAT solver finds the directions that no assignment of signs admits. This holds for a change of any size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from pysat.solvers import Minisat22

from symbio.linear_response.structure import Indices, Mask, Structure
from symbio.pathway.influence import ACTIVATOR
from symbio.perturbation.graph import term_signs
from symbio.perturbation.zeros import exact_amounts

Row = dict[int, Fraction]
Sign = tuple[int, int]
"""The variables that say a quantity is positive, and negative."""
_MOST_CONFLICTS = 2000


class _Signs(Minisat22):
    variables = 0

    def quantities(self, count: int) -> list[Sign]:
        signs = [(first, first + 1) for first in range(self.variables + 1, self.variables + 2 * count, 2)]
        self.variables += 2 * count
        self.append_formula([-positive, -negative] for positive, negative in signs)
        return signs

    def sum_to_zero(self, terms: Iterable[tuple[Sign, Fraction | int]]) -> None:
        self.variables += 1
        stirred, signed = self.variables, [sign if weight > 0 else sign[::-1] for sign, weight in terms]
        for side in (0, 1):
            self.append_formula([-sign[side], stirred] for sign in signed)
            self.add_clause([-stirred, *(sign[side] for sign in signed)])

    def impossible(self, candidates: Iterable[int], given: Sequence[int]) -> set[int]:
        """Return the candidates that are false in every solution. One that takes too long to settle is left out."""
        waiting, found = sorted(candidates), set()
        while waiting:
            self.set_phases(waiting)
            candidate = waiting.pop()
            self.conf_budget(_MOST_CONFLICTS)
            possible = self.solve_limited([*given, candidate])
            if possible:
                model = self.get_model()
                waiting = [variable for variable in waiting if model[variable - 1] < 0]
            elif possible is False:
                found.add(candidate)
        return found


def impossible_directions(structure: Structure, reactions: Indices, zero: Mask) -> Mask:
    """Return [species, reaction, 2]: whether a rise, and a fall, is impossible when the reaction is sped up.

    `zero` is [species, reaction]: the effects that are known to be none.
    """
    net, balanced = _rows(structure), structure.made & structure.used
    balances = _balances(net, balanced)
    forwards, backwards = _impossible_fluxes(structure, balances).T
    direction = np.where(backwards, 1, -1 * forwards).tolist()

    result = np.zeros((structure.species_count, len(reactions), 2), bool)
    with _Signs() as solver:
        levels = solver.quantities(structure.species_count)
        rates, pushes = solver.quantities(structure.reaction_count), solver.quantities(structure.reaction_count)
        for row in balances:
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


def stalled_reactions(structure: Structure) -> Mask:
    """Tell which irreversible reactions stand still at every steady state, as when a substrate runs out."""
    return _impossible_fluxes(structure, _balances(_rows(structure), structure.used))[:, 0] & ~structure.reversible


def _impossible_fluxes(structure: Structure, balances: list[Row]) -> Mask:
    """Return [reaction, 2]: whether a net flux forwards, and backwards, is impossible at a steady state."""
    with _Signs() as solver:
        fluxes = solver.quantities(structure.reaction_count)
        for row in balances:
            solver.sum_to_zero((fluxes[reaction], amount) for reaction, amount in row.items())
        one_way = [-fluxes[reaction][1] for reaction in np.flatnonzero(~structure.reversible)]
        return np.isin(fluxes, list(solver.impossible(np.ravel(fluxes).tolist(), one_way)))


def _rows(structure: Structure) -> list[Row]:
    net: list[Row] = [{} for _ in range(structure.species_count)]
    places = structure.change_species.tolist(), structure.change_reaction.tolist()
    for species, reaction, amount in zip(*places, exact_amounts(structure), strict=True):
        net[species][reaction] = amount
    return net


def _balances(net: list[Row], balanced: Mask) -> list[Row]:
    """Return the species' balances, and sums of them in which terms cancel, as signs alone cannot cancel."""
    own = [net[species] for species in np.flatnonzero(balanced)]
    return own + [row for pick in (min, max) for row in _reduced(own, pick).values()]


def _reduced(rows: Iterable[Row], pick: Callable[[Row], int]) -> dict[int, Row]:
    """Return the reduced echelon form, by pivot column. `pick` chooses the pivot among a row's columns."""
    reduced: dict[int, Row] = {}
    for row in rows:
        for column in row.keys() & reduced.keys():
            row = _cancel(row, reduced[column], column)
        if row:
            pivot = pick(row)
            row = {column: amount / row[pivot] for column, amount in row.items()}
            reduced = {key: _cancel(old, row, pivot) if pivot in old else old for key, old in reduced.items()}
            reduced[pivot] = row
    return reduced


def _cancel(row: Row, by: Row, column: int) -> Row:
    changed = row | {key: row.get(key, 0) - row[column] * amount for key, amount in by.items()}
    return {key: amount for key, amount in changed.items() if amount}


def _conservation_laws(net: list[Row]) -> Iterator[Row]:
    """Yield two bases of laws, each law with as few species as it can have."""
    by_reaction: dict[int, Row] = {}
    for species, row in enumerate(net):
        for reaction, amount in row.items():
            by_reaction.setdefault(reaction, {})[species] = amount
    for pick in (min, max):
        reduced = _reduced(by_reaction.values(), pick)
        for free in sorted(set(range(len(net))) - reduced.keys()):
            yield {free: Fraction(1)} | {pivot: -row[free] for pivot, row in reduced.items() if free in row}
