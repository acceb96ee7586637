"""Finds the steady state that a model reaches. It integrates, because a root finder can land on an unstable one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symbio.simulation.isolation import UndeterminedError
from symbio.simulation.model import Array, Model, SolverError, TooManyStepsError
from symbio.wording.phrases import listed

TOLERANCE = 1e-8
_MOST_STEPS, _MOST_STEPS_IN_ALL = 20_000, 200_000
_AT_REST = 1e-5
"""The largest relative change over a tenfold span of time."""
ZERO = 1e-9
"""The share of its own peak under which a species has run out."""
_FIRST_LOOK = np.geomspace(1e-3, 1e5, 9)
_SPAN = np.array([1.37, 3.91, 9.0])
_LAST_SPAN = 1e11
_UNSTABLE = 1e-5
"""The slowest growth, against the fastest change, that the finite differences can tell from none."""


@dataclass(frozen=True, eq=False)
class SteadyState:
    values: Array
    """Exactly 0 for a species that has run out."""
    drifting: NDArray[np.bool_]
    """Species that never settle, such as end products that pile up. They act on no rate."""
    peaks: Array


def steady_state(model: Model, prepare: Callable[[], object], peaks: Array | None = None) -> SteadyState:
    """Run on from where `prepare` puts the model until nothing that acts on a rate changes."""

    def attempt() -> SteadyState:
        prepare()
        return settle(model, peaks)

    if model.equations.delayed:
        raise UndeterminedError("steady states of models with delays are not simulated")
    try:
        return model.solve(attempt, TOLERANCE, _MOST_STEPS)
    except TooManyStepsError:
        raise UndeterminedError("there is no steady state: it oscillates or keeps changing") from None
    except SolverError as error:
        raise UndeterminedError(f"no steady state was reached: {error}") from None


def settle(model: Model, peaks: Array | None = None) -> SteadyState:
    inert = np.array([not reactions for reactions in model.pathway.influence.acts_on])
    most_steps = model.steps() + _MOST_STEPS_IN_ALL
    rows = _run(model, _FIRST_LOOK, most_steps)
    peaks = np.fmax(np.fmax.reduce(np.abs(rows)), 0 if peaks is None else peaks)
    elapsed = _FIRST_LOOK[-1]
    while True:
        rows = _run(model, elapsed * _SPAN, most_steps)
        elapsed *= 10
        peaks = np.fmax(peaks, np.fmax.reduce(np.abs(rows)))
        gone = np.abs(rows).max(axis=0) <= ZERO * peaks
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


def _run(model: Model, spans: Array, most_steps: int) -> Array:
    """The solver counts its steps anew after each event, so it would follow a periodic stimulus for ever."""
    if not model.equations.events and not model.equations.reads_time:
        return model.run(spans)
    rows = [model.read()]
    for span in np.diff(spans, prepend=0):
        rows.append(model.run([span])[-1])
        if model.steps() > most_steps:
            raise TooManyStepsError
    return np.array(rows)


def _is_unstable(model: Model, state: SteadyState) -> bool:
    """Long implicit steps can damp a slowly growing oscillation, and a model can start on an unstable point."""
    source = model.source
    resting = dict(zip(model.ids, (state.values != 0) & ~state.drifting, strict=True))
    keys = [key for key in model.state_variables if resting.get(key, True) and key not in source.compartments]
    if not keys:
        return False
    growth = np.linalg.eigvals(np.nan_to_num(model.jacobian(keys), posinf=0, neginf=0))
    return bool(growth.real.max() > _UNSTABLE * np.abs(growth).max() + 1 / _LAST_SPAN)
