"""Follows saturating rate laws from their starting amounts, with the derivative of each amount by each parameter."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from symbio.compiling import kernel
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR, INHIBITOR, PRODUCT, SUBSTRATE, directions

_STEPS, _IMPLICIT = 30, 0.55
_STEEPEST = 30.0


class RateLaws(NamedTuple):
    """Each one-way rate is its constant times x^order / (1 + x / Km) for each of its terms."""

    stoichiometry: Floats
    """[species, rate]"""
    backward: Mask
    first_term: Indices
    """[rate and one more]"""
    species: Indices
    """[term]"""
    order: Floats

    @classmethod
    def of(cls, pathway: Pathway) -> RateLaws:
        ways = directions(reaction.reversible for reaction in pathway.reactions)
        terms = [
            (rate, term.species, 0 if term.role == INHIBITOR else min(max(term.coefficient, 1), 3))
            for rate, (column, back) in enumerate(ways)
            for term in pathway.influence.terms[column]
            if term.role in (PRODUCT if back else SUBSTRATE, ACTIVATOR, INHIBITOR)
        ]
        rates, species, order = np.array(terms, float).reshape(-1, 3).T.copy()
        columns, backward = np.array(ways, np.intp).reshape(-1, 2).T
        net = np.ascontiguousarray(pathway.stoichiometry[:, columns] * np.where(backward, -1.0, 1.0))
        return cls(net, backward > 0, np.searchsorted(rates, np.arange(len(ways) + 1)), species.astype(np.intp), order)

    def simulate(self, logs: Floats, times: Floats) -> tuple[Floats, Floats]:
        """Take [fit, parameter]: the logs of the starting amounts, the constants and the Km values. `times` end at 1.

        Return the log fold changes [fit, species, time], and their derivatives [fit, species, time, parameter].
        """
        count, (fits, parameters) = len(self.stoichiometry), logs.shape
        grid = np.union1d(np.linspace(0, 1, _STEPS + 1) ** 2, times)
        changes, derivatives = np.empty((fits, count, len(times))), np.empty((fits, count, len(times), parameters))
        scratch = _Scratch(np.empty(count), np.empty((count, parameters)), np.empty((count, count + parameters + 1)))
        _follow(self, np.exp(logs), np.diff(grid), np.searchsorted(grid, times), scratch, changes, derivatives)
        return changes, derivatives


class _Scratch(NamedTuple):
    amounts: Floats
    slopes: Floats
    """[species, parameter]"""
    system: Floats
    """One step's equations: the matrix, then a right side for each parameter's slopes and one for the amounts."""


@kernel
def _follow(
    laws: RateLaws, values: Floats, steps: Floats, ends: Indices, scratch: _Scratch, changes: Floats, by: Floats
) -> None:
    """Take linearly implicit steps. `ends` has the number of steps before each time."""
    amounts, slopes, system = scratch
    count, parameters = slopes.shape
    for fit in range(len(values)):
        for row in range(count):
            amounts[row] = values[fit, row]
            for column in range(parameters):
                slopes[row, column] = amounts[row] if row == column else 0.0
        for time in range(len(ends)):
            for step in range(ends[time - 1] if time else 0, ends[time]):
                _pose(laws, values[fit], steps[step], scratch)
                _solve(system)
                for row in range(count):
                    amounts[row] = max(min(max(amounts[row] + system[row, -1], amounts[row] / 5), 1e6), 1e-12)
                    own, solved = slopes[row], system[row, count:]
                    for column in range(parameters):
                        own[column] = solved[column] + (1 - 1 / _IMPLICIT) * own[column]
            for row in range(count):
                changes[fit, row, time] = np.log(amounts[row] / values[fit, row])
                for column in range(parameters):
                    slope = slopes[row, column] / amounts[row] - (row == column)
                    by[fit, row, time, column] = 0.0 if np.isnan(slope) else min(max(slope, -_STEEPEST), _STEEPEST)


def _pose(laws: RateLaws, values: Floats, step: float, scratch: _Scratch) -> None:
    _, slopes, system = scratch
    count, rates = laws.stoichiometry.shape
    for row in range(count):
        own, equation = slopes[row], system[row]
        for column in range(count):
            equation[column] = row == column
        right = equation[count:]
        for column in range(len(own)):
            right[column] = own[column] / _IMPLICIT
        right[-1] = 0
    for rate in range(rates):
        _add_rate(laws, rate, step * values[count + rate], values[count + rates :], scratch)


def _add_rate(laws: RateLaws, rate: int, extent: float, km: Floats, scratch: _Scratch) -> None:
    amounts, _, system = scratch
    (count, rates), first, end = laws.stoichiometry.shape, laws.first_term[rate], laws.first_term[rate + 1]
    for term in range(first, end):
        extent *= amounts[laws.species[term]] ** laws.order[term] / (1 + amounts[laws.species[term]] / km[term])
    for row in range(count):
        if laws.stoichiometry[row, rate]:
            flow = laws.stoichiometry[row, rate] * extent
            system[row, -1] += flow
            system[row, 2 * count + rate] += flow
            for term in range(first, end):
                amount = amounts[laws.species[term]]
                saturation = amount / (amount + km[term])
                system[row, 2 * count + rates + term] += flow * saturation
                system[row, laws.species[term]] -= _IMPLICIT * flow * (laws.order[term] - saturation) / amount


def _solve(system: Floats) -> None:
    """Replace the right sides by the solutions: Gaussian elimination with pivoting, which skips the many zeros."""
    count = len(system)
    for column in range(count):
        pivot = column
        for row in range(column + 1, count):
            if abs(system[row, column]) > abs(system[pivot, column]):
                pivot = row
        own, largest, scale = system[column, column:], system[pivot, column:], 1 / system[pivot, column]
        if pivot != column:
            for place in range(len(own)):
                own[place], largest[place] = largest[place], own[place]
        for place in range(len(own)):
            own[place] *= scale
        for row in range(column + 1, count):
            _clear(system, row, column)
    for column in range(count - 1, 0, -1):
        for row in range(column):
            _clear(system, row, column)


def _clear(system: Floats, row: int, column: int) -> None:
    factor = system[row, column]
    if factor:
        target, source = system[row, column:], system[column, column:]
        for place in range(len(target)):
            target[place] -= factor * source[place]
