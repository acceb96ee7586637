"""Repeat the measured experiment in the pathway's own kinetic model."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from symbio.abduction import Problem
from symbio.abduction.wording import Cell
from symbio.chemistry import units
from symbio.crosscheck.recovery import Reading, measured_readings
from symbio.errors import SymbioError
from symbio.simulation import Simulation, simulate

_FITTING_ROUNDS = 6
_WIDEST_PULSE = math.log(1e4)


class Replay(NamedTuple):
    experiment: str
    """What was simulated, in words."""
    readings: Mapping[Cell, Reading]
    misfit: float
    """The mean distance between the simulated and the measured changes, in logs."""
    notes: tuple[str, ...]


def replay(
    problem: Problem, start: float | None, fold: float | None, time_limit: float
) -> tuple[Replay | None, list[str]]:
    """Return the simulation that best reproduces the measurements, if any runs, and the notes.

    The candidates are the model's own run from the time `start`, and a `fold` pulse of the stimulus from the steady
    state. Giving one of the two numbers leaves out the other candidate.
    """
    try:
        model = _Model(problem, time_limit)
    except SymbioError as error:
        return None, [f"Nothing was simulated. {error}"]
    found, notes = [], list(model.notes)
    for wanted, name, run in (
        (fold is None, "The model's own run", lambda: model.own_run(start or 0)),
        (start is None and problem.stimulus is not None, "The pulse", lambda: model.pulse(fold)),
    ):
        try:
            found += [run()] if wanted else []
        except SymbioError as error:
            notes.append(f"{name} was not simulated. {error}")
    if not found:
        return None, notes
    best, *others = sorted(found, key=lambda each: each.misfit)
    notes += [
        f"Also tried: {other.experiment}. It misses the measured changes by {math.exp(other.misfit):.3g}-fold on "
        f"average, against {math.exp(best.misfit):.3g}-fold. `start=` or `fold=` chooses."
        for other in others
    ]
    return best, [*notes, *best.notes]


class _Model:
    """The kinetic model, read at the measured times."""

    def __init__(self, problem: Problem, time_limit: float) -> None:
        assert problem.discretization is not None
        self.problem, self.time_limit = problem, time_limit
        self.measured = measured_readings(problem)
        self.notes: list[str] = []
        self.model_unit = simulate(problem.pathway, times=[1e-9], time_limit=time_limit).time_unit
        data_unit = problem.time_unit
        given, own = (unit and units.seconds(unit) for unit in (data_unit, self.model_unit))
        if not given or not own:
            self.notes.append(
                f"The data's times ({data_unit or 'no unit named'}) are taken to be in the model's unit "
                f"({self.model_unit or 'none named'})."
            )
        sampled = [{time} for time in problem.discretization.times]
        for series in problem.discretization.series:
            if series.experiment == problem.experiment:
                for time, step in zip(series.times.tolist(), series.steps.tolist(), strict=True):
                    sampled[step].add(time)
        pace = given / own if given and own else 1
        self.windows = [np.unique(np.maximum(list(times), 0)) * pace for times in sampled]
        self.times = np.concatenate(self.windows)

    def own_run(self, start: float) -> Replay:
        run = simulate(self.problem.pathway, times=(self.times + start).tolist(), time_limit=self.time_limit)
        since = f"its time {start:g} {self.model_unit or ''}".strip() if start else "its initial state"
        return self._read(f"the model's own run from {since}", run, start)

    def pulse(self, fold: float | None) -> Replay:
        """With no `fold`, find the one under which the stimulus has its measured size when it is first sampled."""
        stimulus = self.problem.stimulus

        def run(size: float) -> Replay:
            pathway, times = self.problem.pathway, self.times.tolist()
            pulsed = simulate(pathway, times=times, pulse=stimulus, fold=math.exp(size), time_limit=self.time_limit)
            return self._read(f'a {math.exp(size):.3g}-fold pulse of "{stimulus}" from the steady state', pulsed, 0)

        if fold is not None:
            return run(math.log(fold))
        cell = min((cell for cell, seen in self.measured.items() if cell[0] == stimulus and seen.change), default=None)
        if cell is None:
            raise SymbioError(f'The data show no change of "{stimulus}". Give the size of its pulse with `fold=`.')
        size = wanted = self.measured[cell].change or 0.0
        for _ in range(_FITTING_ROUNDS):
            found = run(size)
            reached = found.readings.get(cell, Reading()).change or 0.0
            if abs(reached - wanted) < 0.01 or reached * wanted <= 0:
                break
            # The excess over the steady state is roughly proportional to that of the pulse.
            size = min(
                math.log(max(1 + math.expm1(size) * math.expm1(wanted) / math.expm1(reached), 1e-4)), _WIDEST_PULSE
            )
        return found

    def _read(self, experiment: str, run: Simulation, start: float) -> Replay:
        problem, readings = self.problem, {}
        assert problem.levels is not None
        means = np.array([run.values[np.searchsorted(run.times, times + start)].mean(0) for times in self.windows])
        for species, unit, course in zip(run.species, run.units, means.T.tolist(), strict=True):
            factor = 1.0 if None in (unit, problem.levels.unit) else units.conversion(unit, problem.levels.unit)
            for step, value in enumerate(course):
                origin = self.measured.get((species, step), Reading()).origin
                if step and value > 0 and course[origin] > 0:
                    on_scale = value / course[0] if problem.scale == "relative" else factor and value * factor
                    level = problem.levels.level_of(on_scale) if on_scale else None
                    readings[species, step] = Reading(level, on_scale, math.log(value / course[origin]), origin)
        misses = {
            cell: abs((readings.get(cell, Reading()).change or 0) - seen.change)
            for cell, seen in self.measured.items()
            if seen.change is not None
        }
        responses = [miss for (species, _), miss in misses.items() if species != problem.stimulus]
        notes = list(run.notes)
        if problem.scale == "absolute" and None in (problem.levels.unit, *run.units):
            notes.append("Simulated concentrations are taken to be in the data's unit, as one of the two is not named.")
        return Replay(experiment, readings, fmean(responses or misses.values() or [0]), tuple(notes))
