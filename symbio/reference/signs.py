"""Which way a reaction can run at a steady state, found by reasoning on signs alone.

Each balance is a sum that comes to zero, so if one of its terms is positive, another is negative. A SAT solver finds
what no assignment of signs admits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Minisat22

from symbio.pathway import Pathway

Row = dict[int, Fraction]
Sign = tuple[int, int]
"""The variables that say a quantity is positive, and negative."""
_MOST_CONFLICTS = 2000


class Signs(Minisat22):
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


def balances(pathway: Pathway) -> dict[int, Row]:
    """Return the rows of the species that can be both made and used."""
    return {
        species: row
        for species, row in enumerate(exact_rows(pathway))
        if any(pathway.reactions[key].reversible for key in row) or len({amount > 0 for amount in row.values()}) == 2
    }


def impossible_fluxes(pathway: Pathway, balanced: Sequence[Row]) -> NDArray[np.bool_]:
    """Return [reaction, 2]: whether a net flux forwards, and backwards, is impossible while these rows balance."""
    reversible = [reaction.reversible for reaction in pathway.reactions]
    with Signs() as solver:
        fluxes = solver.quantities(len(reversible))
        for row in with_sums(balanced):
            solver.sum_to_zero((fluxes[reaction], amount) for reaction, amount in row.items())
        one_way = [-flux[1] for flux, both in zip(fluxes, reversible, strict=True) if not both]
        return np.isin(fluxes, list(solver.impossible(np.ravel(fluxes).tolist(), one_way)))


@cache
def exact(amount: float) -> Fraction:
    """Return the fraction that a decimal stands for."""
    return Fraction(f"{amount:.12g}")


def exact_rows(pathway: Pathway) -> list[Row]:
    """Return each species' balance: the amount by which each reaction changes it."""
    return [{reaction: exact(amount) for reaction, amount in row.items()} for row in pathway.influence.changed_by]


def with_sums(balances: Sequence[Row]) -> list[Row]:
    """Return the balances, and sums of them in which terms cancel, as signs alone cannot cancel."""
    return [*balances, *(row for pick in (min, max) for row in reduced_rows(balances, pick).values())]


def reduced_rows(rows: Iterable[Row], pick: Callable[[Row], int]) -> dict[int, Row]:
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
