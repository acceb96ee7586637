"""Integrates saturating rate laws, and with them the derivatives of the state by the initial state.

The method is implicit Euler, which keeps amounts positive and totals conserved at any stiffness. It is good to tens of
percent and damps oscillations, which is enough under kinetics that are only drawn.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from symbio.compiling import compiled
from symbio.linear_response.structure import Floats, Indices

FLOOR = 1e-14
"""It stands for zero. A typical amount is 1."""
_NEGLIGIBLE = 1e-7
_TOLERANCE = 0.1
_LONGEST_STEP = 0.6
"""As a share of the time that has passed."""
_MOST_STEPS = 300
_compiled = partial(compiled, error_model="numpy", fastmath={"reassoc", "contract"})


class Laws(NamedTuple):
    """A term multiplies its reaction's rate each way by x^order / (1 + saturation (x^hill - 1)), as in `Kinetics`."""

    term_starts: Indices
    """Where each reaction's terms begin, and then their number."""
    term_species: Indices
    change_starts: Indices
    change_species: Indices
    change_amount: Floats
    orders: Indices
    """[(forward order, backward order, hill), term]"""
    saturation: Floats
    basal: Floats
    """The share of the rate that goes on regardless of the term, as where an activator is not essential."""
    rates: Floats
    """[(forward, backward), reaction], when every x is 1."""


@_compiled
def slopes(laws: Laws, state: Floats, jacobian: Floats) -> Floats:
    """Return the state's rate of change, and fill in its Jacobian."""
    change, elasticities = np.zeros(len(state)), np.empty((2, len(laws.term_species)))
    jacobian.fill(0.0)
    for reaction in range(laws.rates.shape[1]):
        forward, backward = laws.rates[0, reaction], laws.rates[1, reaction]
        first, last = laws.term_starts[reaction], laws.term_starts[reaction + 1]
        for term in range(first, last):
            level = state[laws.term_species[term]]
            bound = laws.saturation[term] * level ** laws.orders[2, term]
            divisor = 1 - laws.saturation[term] + bound
            damping = laws.orders[2, term] * bound / divisor
            basal = laws.basal[term]
            ahead = (1 - basal) * level ** laws.orders[0, term] / divisor
            behind = (1 - basal) * level ** laws.orders[1, term] / divisor
            forward *= basal + ahead
            backward *= basal + behind
            elasticities[0, term] = (laws.orders[0, term] - damping) * ahead / (basal + ahead) / level
            elasticities[1, term] = (laws.orders[1, term] - damping) * behind / (basal + behind) / level
        for entry in range(laws.change_starts[reaction], laws.change_starts[reaction + 1]):
            row, amount = laws.change_species[entry], laws.change_amount[entry]
            change[row] += amount * (forward - backward)
            for term in range(first, last):
                slope = forward * elasticities[0, term] - backward * elasticities[1, term]
                jacobian[row, laws.term_species[term]] += amount * slope
    return change


@_compiled
def factor(matrix: Floats, span: float) -> bool:
    """Turn a Jacobian into the LU factors of I - span J. A pivot near zero means that something outgrows the step."""
    size = len(matrix)
    for row in range(size):
        for column in range(size):
            matrix[row, column] *= -span
        matrix[row, row] += 1
    filled = np.empty(size, np.intp)
    for pivot in range(size):
        if not matrix[pivot, pivot] > 0.3:
            return False
        count = 0
        for column in range(pivot + 1, size):
            if matrix[pivot, column] != 0:
                filled[count] = column
                count += 1
        for row in range(pivot + 1, size):
            if matrix[row, pivot] != 0:
                matrix[row, pivot] /= matrix[pivot, pivot]
                for column in filled[:count]:
                    matrix[row, column] -= matrix[row, pivot] * matrix[pivot, column]
    return True


@_compiled
def solve(factors: Floats, right: Floats) -> None:
    """Replace each column of `right` by its solution."""
    size, width = right.shape
    for row in range(size):
        for column in range(row):
            if factors[row, column] != 0:
                for k in range(width):
                    right[row, k] -= factors[row, column] * right[column, k]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            if factors[row, column] != 0:
                for k in range(width):
                    right[row, k] -= factors[row, column] * right[column, k]
        for k in range(width):
            right[row, k] /= factors[row, row]


def follow(laws: Laws, state: Floats, nudges: Floats, times: Floats) -> tuple[Floats, Floats]:
    """Return the state, [time, species], and what becomes of small `nudges` of its start, [time, species, nudge].

    Both are NaN from where the run explodes or takes too many steps.
    """
    states, carried = np.full((len(times), len(state)), np.nan), np.full((len(times), *nudges.shape), np.nan)
    state, nudges, clock = state.copy(), nudges.copy(), np.array([0, times[0] / 4, _MOST_STEPS])
    for done, time in enumerate(times):
        if not _advance(laws, state, nudges, clock, time, times[0] / 2):
            break
        states[done], carried[done] = state, nudges
    return states, carried


@_compiled
def _advance(laws: Laws, state: Floats, nudges: Floats, clock: Floats, end: float, early: float) -> bool:
    """Carry the state and its nudges to `end`, in place. `clock` holds the time, the next step and the steps left."""
    size = len(state)
    reached, excess, factors = np.empty(size), np.empty((size, 1)), np.empty((size, size))
    while clock[2] > 0:
        span, error = min(clock[1], end - clock[0]), np.inf
        clock[2] -= 1
        for row in range(size):
            reached[row] = state[row]
        for _ in range(3):  # Newton's method
            change = slopes(laws, reached, factors)
            for row in range(size):
                excess[row, 0] = state[row] + span * change[row] - reached[row]
            if not factor(factors, span):
                error = np.inf
                break
            solve(factors, excess)
            error = 0.0
            for row in range(size):
                error = np.maximum(error, abs(excess[row, 0]) / (reached[row] + _NEGLIGIBLE))
                reached[row] = np.maximum(reached[row] + excess[row, 0], np.maximum(reached[row] / 1000, FLOOR))
            if error < _TOLERANCE:
                break
        if not error < _TOLERANCE:
            clock[1] = span / 3
            continue
        solve(factors, nudges)
        clock[0] += span
        clock[1] = min(2 * clock[1], _LONGEST_STEP * max(clock[0], early))
        for row in range(size):
            state[row] = reached[row]
            if state[row] > 1e12:
                return False
        if clock[0] >= end * (1 - 1e-12):
            return True
    return False
