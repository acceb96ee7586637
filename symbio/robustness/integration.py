"""Integrates saturating rate laws, and with them the derivatives of the state by the initial state.

The method is implicit Euler, which keeps amounts positive and totals conserved at any stiffness. It is good to tens of
percent and damps oscillations, which is enough under kinetics that are only drawn.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from symbio.compiling import kernel
from symbio.robustness.factoring import Pattern, factor, solve
from symbio.robustness.graph import Array

_FLOOR = 1e-14
"""It stands for zero. A typical amount is 1."""
_NEGLIGIBLE, _EXPLODED = 1e-7, 1e12
_TOLERANCE = 0.1
_LEAST_PIVOT = 0.3
"""Under it, something outgrows the step."""
_LONGEST_STEP = 0.6
"""As a share of the time that has passed."""
_MOST_STEPS, _NEWTON_STEPS = 300, 3


class Wiring(NamedTuple):
    """What all draws share. Species are numbered as in the `pattern`."""

    pattern: Pattern
    term_starts: Array
    """Where each reaction's terms begin, and then their number."""
    term_species: Array
    change_starts: Array
    change_species: Array
    places: Array
    """In the pattern: for each change, that of each term of its reaction."""


class Laws(NamedTuple):
    """A term multiplies its reaction's rate each way by x^order / (1 + saturation (x^hill - 1)), as in `Kinetics`.

    The first axis of every array is the draw.
    """

    change_amount: Array
    orders: Array
    """[draw, (forward order, backward order, hill), term], each from 0 to 2."""
    saturation: Array
    basal: Array
    """The share of the rate that goes on regardless of the term, as where an activator is not essential."""
    rates: Array
    """[draw, (forward, backward), reaction], when every x is 1."""


class _Scratch(NamedTuple):
    state: Array
    reached: Array
    excess: Array
    work: Array
    nudges: Array
    matrix: Array
    elasticities: Array


def follow(wiring: Wiring, laws: Laws, starts: Array, inputs: Array, times: Array, last: Array) -> tuple[Array, Array]:
    """Return the states, [draw, time, species], and d ln(state) / d ln(input's start), [draw, time, species, input].

    Both are NaN from where a run explodes or takes too many steps, and after the draw's `last` time.
    """
    (draws, size), pattern = starts.shape, wiring.pattern
    states = np.full((draws, len(times), size), np.nan)
    sensitivities = np.full((*states.shape, len(inputs)), np.nan, np.float32)
    shapes = size, size, (size, 1), size, (size, len(inputs)), len(pattern.columns), (2, len(wiring.term_species))
    _follow(wiring, laws, starts, inputs, times, last, _Scratch._make(map(np.empty, shapes)), states, sensitivities)
    return states, sensitivities


@kernel
def _follow(
    wiring: Wiring,
    laws: Laws,
    starts: Array,
    inputs: Array,
    times: Array,
    last: Array,
    scratch: _Scratch,
    states: Array,
    sensitivities: Array,
) -> None:
    rank, state, nudges = wiring.pattern.rank, scratch.state, scratch.nudges
    for draw in range(len(starts)):
        for species in range(len(rank)):
            state[rank[species]] = max(starts[draw, species], _FLOOR)
            for k in range(len(inputs)):
                nudges[rank[species], k] = state[rank[species]] * (inputs[k] == species)
        time, step, done = 0.0, times[0] / 4, 0
        for _ in range(_MOST_STEPS):
            span = min(step, times[done] - time)
            if not _reach(wiring, laws, draw, span, scratch):
                step = span / 3
                continue
            solve(wiring.pattern, scratch.matrix, nudges)
            time += span
            step = min(2 * step, _LONGEST_STEP * max(time, times[0] / 2))
            exploded = False
            for row in range(len(rank)):
                state[row] = scratch.reached[row]
                exploded |= state[row] > _EXPLODED
            if time >= times[done] * (1 - 1e-12) and not exploded:
                for species in range(len(rank)):
                    level = states[draw, done, species] = state[rank[species]]
                    for k in range(len(inputs)):
                        sensitivities[draw, done, species, k] = nudges[rank[species], k] / level
                done += 1
            if exploded or done > last[draw]:
                break


def _reach(wiring: Wiring, laws: Laws, draw: int, span: float, scratch: _Scratch) -> bool:
    """Find the state that one step reaches by Newton's method, and leave the factors of I - span J in the matrix."""
    state, reached, excess, work, _, matrix, _ = scratch
    for row in range(len(state)):
        reached[row] = state[row]
    for _round in range(_NEWTON_STEPS):
        for entry in range(len(matrix)):
            matrix[entry] = 0.0
        for row in range(len(state)):
            excess[row, 0], matrix[wiring.pattern.diagonal[row]] = state[row] - reached[row], 1.0
        _add_reactions(wiring, laws, draw, span, scratch)
        if not factor(wiring.pattern, matrix, work, _LEAST_PIVOT):
            return False
        solve(wiring.pattern, matrix, excess)
        close = True
        for row in range(len(state)):
            close &= abs(excess[row, 0]) < _TOLERANCE * (reached[row] + _NEGLIGIBLE)
            reached[row] = max(reached[row] + excess[row, 0], reached[row] / 1000, _FLOOR)
        if close:
            return True
    return False


def _add_reactions(wiring: Wiring, laws: Laws, draw: int, span: float, scratch: _Scratch) -> None:
    """Add what the reactions do in `span` to the excess, and take its Jacobian from the matrix."""
    elasticities, orders, entry = scratch.elasticities, laws.orders, 0
    for reaction in range(laws.rates.shape[2]):
        forward, backward = laws.rates[draw, 0, reaction], laws.rates[draw, 1, reaction]
        first, last = wiring.term_starts[reaction], wiring.term_starts[reaction + 1]
        for term in range(first, last):
            level, basal = scratch.reached[wiring.term_species[term]], laws.basal[draw, term]
            bound = laws.saturation[draw, term] * _power(level, orders[draw, 2, term])
            divisor = 1 - laws.saturation[draw, term] + bound
            damping = orders[draw, 2, term] * bound / divisor
            ahead = (1 - basal) * _power(level, orders[draw, 0, term]) / divisor
            behind = (1 - basal) * _power(level, orders[draw, 1, term]) / divisor
            forward *= basal + ahead
            backward *= basal + behind
            elasticities[0, term] = (orders[draw, 0, term] - damping) * ahead / ((basal + ahead) * level)
            elasticities[1, term] = (orders[draw, 1, term] - damping) * behind / ((basal + behind) * level)
        for change in range(wiring.change_starts[reaction], wiring.change_starts[reaction + 1]):
            amount = span * laws.change_amount[draw, change]
            scratch.excess[wiring.change_species[change], 0] += amount * (forward - backward)
            for term in range(first, last):
                slope = forward * elasticities[0, term] - backward * elasticities[1, term]
                scratch.matrix[wiring.places[entry]] -= amount * slope
                entry += 1


def _power(level: float, order: int) -> float:
    return (level if order > 0 else 1.0) * (level if order > 1 else 1.0)
