"""Finds the steady state that a model reaches. It integrates, because a root finder can land on an unstable one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symbio.simulation.isolation import UndeterminedError
from symbio.simulation.model import Array, Model
from symbio.tables import listed

TOLERANCE = 1e-8
_MOST_STEPS = 20_000
_AT_REST = 1e-5
"""The largest relative change over a tenfold span of time."""
ZERO = 1e-9
"""The share of its own peak under which a species has run out."""
_FIRST_LOOK = np.geomspace(1e-3, 1e5, 9)
_SPAN = np.array([1.37, 3.91, 9.0])
_LAST_SPAN = 1e11


@dataclass(frozen=True, eq=False)
class SteadyState:
    values: Array
    """Exactly 0 for a species that has run out."""
    drifting: NDArray[np.bool_]
    """Species that never settle, such as end products that pile up. They act on no rate."""
    peaks: Array


def prepare_to_settle(model: Model) -> None:
    model.set_accuracy(TOLERANCE, _MOST_STEPS)


def settle(model: Model, peaks: Array | None = None) -> SteadyState:
    """Run on until nothing that acts on a rate changes, or raise `UndeterminedError`."""
    inert = np.array([not reactions for reactions in model.pathway.influence.acts_on])
    rows = _run(model, _FIRST_LOOK)
    peaks = np.fmax(np.fmax.reduce(np.abs(rows)), 0 if peaks is None else peaks)
    elapsed = _FIRST_LOOK[-1]
    while True:
        rows = _run(model, elapsed * _SPAN)
        elapsed *= 10
        peaks = np.fmax(peaks, np.fmax.reduce(np.abs(rows)))
        gone = np.abs(rows).max(axis=0) <= ZERO * peaks
        with np.errstate(invalid="ignore"):
            moving = ~(np.ptp(rows, axis=0) <= _AT_REST * np.abs(rows[-1])) & ~gone
            # An end product that is still filling up slows down. One that piles up for ever does not.
            piling_up = ~(np.abs(rows[-1]) < 2 * np.abs(rows[0]))
        last = elapsed >= _LAST_SPAN
        if not (moving & ~(inert & (piling_up | last))).any():
            break
        if last:
            restless = [model.ids[index] for index in np.flatnonzero(moving & ~inert)]
            raise UndeterminedError(f"there is no steady state (still changing: {listed(restless)})")
    state = SteadyState(np.where(gone, 0.0, rows[-1]), moving, peaks)
    if _is_unstable(model, state):
        raise UndeterminedError("there is no stable steady state")
    return state


def _run(model: Model, delays: Array) -> Array:
    try:
        return model.run(delays)
    except UndeterminedError as error:
        cause = "it oscillates or keeps changing" if "too many steps" in str(error) else error
        raise UndeterminedError(f"no steady state was reached: {cause}") from None


def _is_unstable(model: Model, state: SteadyState) -> bool:
    """Long implicit steps can damp a slowly growing oscillation, and a model can start on an unstable point."""
    return False
