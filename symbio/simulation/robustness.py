"""Bove et al.'s robustness value: how little an output depends on an input's initial concentration."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symbio.errors import InputError
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.progress import Progress
from symbio.results import Result
from symbio.simulation.equations import approximations
from symbio.simulation.isolation import TIME_LIMIT, UndeterminedError, each_row, isolated
from symbio.simulation.model import NO_KINETICS, Array, Model, SolverError
from symbio.simulation.steady import ZERO

UNTIL = 250.0
SPAN = (0.8, 1.2)
ROBUST_ABOVE = 0.5
_DIVISOR = 0.4
_LOOSE, _TIGHT, _TIGHTEST = 1e-6, 1e-8, 1e-10
_MOST_STEPS = 200_000
_CLOSING_TIMES = np.array([0.8, 0.863, 0.947, 1.0])
"""Uneven, so that no period fits them all."""
_SETTLED = 1e-3
_MOST_POINTS = 65
_REPEATABLE = 0.01


class Pair(NamedTuple):
    input: str
    output: str
    r: float | None
    settled: bool | None = None
    """Whether the output stayed within 0.1% over the last fifth of every run."""
    reason: str | None = None
    """Why `r` is None."""

    @property
    def robust(self) -> bool | None:
        return None if self.r is None else self.r > ROBUST_ABOVE


@dataclass(frozen=True)
class RobustnessValues(Result):
    pairs: tuple[Pair, ...]
    until: float
    settled: bool | None
    """Whether every species had settled in the unperturbed run. None when that run failed."""
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [pair._asdict() | {"robust": pair.robust} for pair in self.pairs]

    def to_dict(self) -> dict[str, Any]:
        return {"until": self.until, "settled": self.settled, "pairs": self.rows()}


class Row(NamedTuple):
    """One input's values, in the order of the outputs. A text stands for a value that is undetermined, and says why."""

    r: list[float | str]
    settled: list[bool]


class Table(NamedTuple):
    rows: dict[str, Row | str]
    settled: bool | None


def robustness_values(
    pathway: PathwayLike,
    inputs: Iterable[str] | None = None,
    outputs: Iterable[str] | None = None,
    until: float = UNTIL,
    *,
    span: tuple[float, float] = SPAN,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
) -> RobustnessValues:
    """Return r = 1 − min(1, range / |reference| / 0.4) at time `until` for each input and output; by default, all.

    A model that fails gives reasons, never an exception.

    Args:
        pathway: One with kinetics.
        inputs: Species whose initial concentration is changed.
        outputs: Species that are read.
        until: In the model's own unit of time.
        span: The least and the greatest factor on the input.
        time_limit: In seconds of processor time.
        progress: Called with the inputs done, and their total.

    Returns:
        A row for each `input` and `output`: `r`, whether that is `robust` (above 0.5), whether the output had
        `settled`, and the `reason` where there is no value.
    """
    pathway = as_pathway(pathway)
    check_until(until)
    if not 0 <= span[0] <= 1 <= span[1] or span[0] == span[1]:
        raise InputError(f"`span=` is {span}. It must run from at most 1 to at least 1, such as {SPAN}.")
    inputs, outputs = pathway.species_ids(inputs), pathway.species_ids(outputs)
    notes = list(approximations(pathway))
    try:
        if not pathway.sbml:
            raise UndeterminedError(NO_KINETICS)
        table = isolated(measure, pathway, inputs, outputs, until, span, time_limit=time_limit, progress=progress)
    except UndeterminedError as error:
        table = Table(dict.fromkeys(inputs, str(error)), None)
        notes.append(f"Simulation gave no robustness values: {error}.")
    pairs = tuple(pair for key, row in table.rows.items() for pair in pairs_of(key, outputs, row))
    if unsettled := sum(pair.settled is False for pair in pairs):
        notes.append(f"In {unsettled} pair(s) the output had not settled by time {until:g}, so r depends on that time.")
    return RobustnessValues(pairs, until, table.settled, tuple(notes))


def check_until(until: float) -> None:
    if not 0 < until < np.inf:
        raise InputError(f"`until=` is {until:g}. It must be a number above 0.")


def pairs_of(key: str, outputs: Sequence[str], row: Row | str) -> list[Pair]:
    if isinstance(row, str):
        return [Pair(key, output, None, None, row) for output in outputs]
    return [
        Pair(key, output, None, None, r) if isinstance(r, str) else Pair(key, output, r, settled)
        for output, r, settled in zip(outputs, row.r, row.settled, strict=True)
    ]


def measure(
    pathway: Pathway,
    inputs: Sequence[str],
    outputs: Sequence[str],
    until: float,
    span: tuple[float, float],
    progress: Progress | None = None,
) -> Table:
    sweep = _Sweep(Model(pathway), until, span)
    columns = [pathway.species_index[key] for key in outputs]
    rows = each_row(partial(sweep.row, columns=columns), inputs, progress)
    return Table(rows, bool(sweep.settled[sweep.readable].all()))


class _Sweep:
    def __init__(self, model: Model, until: float, span: tuple[float, float]) -> None:
        self.model, self.span = model, span
        self.times = until * _CLOSING_TIMES
        self.tolerance = _LOOSE
        self.starts = model.read()
        # An input can start past the pole of a law such as (1 − x) / (K + 1 − x), and a long step can jump back.
        self.delicate = model.turning(span)

        # The same run at two tolerances tells a small value from the solver's noise around zero.
        whole_course = np.append(until * np.geomspace(1e-6, 0.5, 12), self.times)
        rows = self._run({}, whole_course)
        try:
            exact = self._run({}, whole_course, _TIGHT, _MOST_STEPS // 10)
        except UndeterminedError:
            exact = rows
        peaks, errors = np.abs(exact).max(axis=0), np.abs(rows - exact)
        noisy = ~(errors[-1] <= 0.01 * np.abs(exact[-1]))
        zero = np.abs(exact[-1]) <= np.where(noisy, 1e-6, ZERO) * np.fmax(peaks, noisy * np.nanmedian(peaks))
        finite = np.isfinite(rows[-1])
        self.readable = finite & ~zero
        self.ends_at_zero = finite & zero
        self.settled = _settled(exact)

        # A model that amplifies the solver's errors, as near a switch, gets the tight tolerance throughout.
        amplifies = (errors.max(axis=0) > 10 * _LOOSE * peaks) & ~self.settled
        self.finest: Array | None = None
        if (self.readable & (amplifies | noisy)).any():
            self.tolerance, rows = _TIGHT, exact
            with suppress(SolverError):
                self.finest = self._finest_end({})
                errors = np.fmax(errors, np.abs(self.finest - exact[-1]))
        self.reference = rows[-1]
        self.erratic = bool((self.readable & (errors[-1] > 0.01 * peaks)).any())

    def row(self, key: str, columns: list[int]) -> Row:
        start = float(self.starts[self.model.pathway.species_index[key]])
        if key in self.model.source.assignment_rules:
            raise UndeterminedError("a rule sets the input, so it has no initial value to change")
        if not start or not np.isfinite(start):
            raise UndeterminedError("the input starts at zero" if not start else "the input has no initial value")
        ends, settled = {1.0: self.reference}, self.settled.copy()
        factors = set(self.span) - {1.0} if 1.0 not in self.span else {*self.span, sum(self.span) / 2} - {1.0}
        tolerance = _TIGHT if key in self.delicate else self.tolerance
        while factors:
            for factor in sorted(factors):
                rows = self._run({key: start * factor}, self.times, tolerance)
                if not self.model.keeps(key, start * factor, rows[0]):
                    raise UndeterminedError("the change did not take effect: the model overwrites the input at time 0")
                ends[factor] = rows[-1]
                settled &= _settled(rows)
            grid = np.array(sorted(ends))
            scaled = self._scaled([ends[factor] for factor in grid])
            factors = _further_factors(grid, scaled[:, self.readable])
        values = np.round(1 - np.minimum(1, np.ptp(scaled, axis=0)), 4).astype(object)
        if self.finest is not None and (self.erratic or len(grid) > 3):
            with suppress(SolverError):
                values[self._is_unrepeatable(key, start, ends)] = "r depends on the solver's tolerance"
        values[~(self.readable & np.isfinite(scaled).all(axis=0))] = "the output is not a finite number"
        values[self.ends_at_zero] = "the output ends at zero"
        return Row(values[columns].tolist(), settled[columns].tolist())

    def _is_unrepeatable(self, key: str, start: float, ends: dict[float, Array]) -> Array:
        """Where a model lingers at an unstable state, it is the solver's errors that decide when it leaves."""
        assert self.finest is not None
        finer = [self._finest_end({key: start * factor}) for factor in self.span]
        before = self._scaled([ends[factor] for factor in (1.0, *self.span)])
        again = self._scaled([self.finest, *finer])
        zero_anyway = (np.ptp(before, axis=0) >= 1) & (np.ptp(again, axis=0) >= 1)
        return (np.abs(again - before).max(axis=0) > _REPEATABLE) & ~zero_anyway

    def _finest_end(self, starts: dict[str, float]) -> Array:
        return self._run(starts, self.times, _TIGHTEST, _MOST_STEPS // 10)[-1]

    def _scaled(self, ends: list[Array]) -> Array:
        return np.array(ends) / (np.abs(self.reference) * _DIVISOR)

    def _run(
        self, starts: dict[str, float], times: Array, tolerance: float = _LOOSE, steps: int = _MOST_STEPS
    ) -> Array:
        def attempt() -> Array:
            self.model.restart(starts)
            return self.model.run(times)

        return self.model.solve(attempt, tolerance, steps)


def _settled(rows: Array) -> Any:
    return np.ptp(rows[-len(_CLOSING_TIMES) :], axis=0) <= _SETTLED * np.abs(rows[-1])


def _further_factors(grid: Array, scaled: Array) -> set[float]:
    """Return the midpoints of the grid, if it may hide enough of an output's range to matter.

    `scaled` is the outputs over their reference and the divisor, so a column's spread is 1 − r. Up to nine points are
    spent on the value of a response that turns back; more only where its label is in doubt.
    """
    if len(grid) >= _MOST_POINTS:
        return set()
    spread = np.ptp(scaled, axis=0)
    steps = np.diff(scaled, axis=0)
    turning = (steps.max(axis=0) > 0) & (steps.min(axis=0) < 0)
    bend = np.abs(np.diff(steps, axis=0)).max(axis=0)
    if len(grid) == 3:  # the parabola through three points turns between them if one step is under a third of the other
        turning |= 3 * np.abs(steps).min(axis=0) < np.abs(steps).max(axis=0)
    doubtful = (spread < 1) & (bend > 0.02) & turning
    if len(grid) > 5:
        doubtful &= (spread < 0.5) & (spread + bend > 0.5)
    return set(((grid[1:] + grid[:-1]) / 2).tolist()) if doubtful.any() else set()
