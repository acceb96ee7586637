"""Time courses, pulses and steady states, as tables that the other commands read."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symbio.errors import InputError
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.pathway.sbml.notes import UNREAD_PACKAGES
from symbio.pathway.sbml.units import concentration_unit, time_unit
from symbio.results import Result
from symbio.simulation.effects import check_fold
from symbio.simulation.equations import approximations
from symbio.simulation.isolation import TIME_LIMIT, UndeterminedError, isolated, require_simulator
from symbio.simulation.model import Array, Model
from symbio.simulation.robustness import UNTIL, check_until
from symbio.simulation.steady import TOLERANCE, ZERO, SteadyState, settle
from symbio.simulation.steady import steady_state as find_steady_state
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    from symbio.measurements import Measurements

MOST_POINTS = 1_000_000
_MOST_STEPS = 1_000_000
_PULSE_FOLD = 5.0


@dataclass(frozen=True, eq=False)
class Simulation(Result):
    kind: str
    """"time course", "pulse" or "steady state"."""
    species: tuple[str, ...]
    times: Array
    """A pulse's time 0 is the steady state before it. A steady state has that row alone."""
    values: Array
    """Times by species. NaN where a value is undetermined."""
    units: tuple[str | None, ...]
    time_unit: str | None = None
    notes: tuple[str, ...] = ()

    def __getitem__(self, species: str) -> Array:
        return self.values[:, self.species.index(species)]

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each time, with units in the headers."""
        clock = "time" if "time" not in self.species else "simulated time"
        named = zip((clock, *self.species), (self.time_unit, *self.units), strict=True)
        headers = [f"{name} ({unit})" if unit else name for name, unit in named]
        table = np.column_stack([self.times, self.values])
        return [dict(zip(headers, _plain(row), strict=True)) for row in table]

    def to_dict(self) -> dict[str, Any]:
        columns = zip(self.species, self.units, self.values.T, strict=True)
        series = [{"species": key, "unit": unit, "values": _plain(values)} for key, unit, values in columns]
        return {"kind": self.kind, "time_unit": self.time_unit, "times": self.times.tolist(), "series": series}

    def to_measurements(self) -> Measurements:
        """Return the table as `abduce` takes it."""
        from symbio.measurements import Measurements, Series

        known = np.isfinite(self.values)
        series = tuple(
            Series(key, self.times[rows], values[rows], unit)
            for key, unit, values, rows in zip(self.species, self.units, self.values.T, known.T, strict=True)
            if rows.any()
        )
        return Measurements(series, self.time_unit)


def _plain(values: Array) -> list[float | None]:
    return [float(f"{value:.10g}") if math.isfinite(value) else None for value in values.tolist()]


class _Request(NamedTuple):
    species: list[str]
    times: Array | None
    points: int
    initial: dict[str, float]
    rates: dict[str, float]
    amounts: bool
    steady_state: bool
    pulse: str | None
    fold: float
    to: float | None


def simulate(
    pathway: PathwayLike,
    *,
    until: float | None = None,
    points: int | None = None,
    times: Sequence[float] | None = None,
    pulse: str | None = None,
    fold: float | None = None,
    to: float | None = None,
    steady_state: bool = False,
    species: Iterable[str] | None = None,
    initial: Mapping[str, float] | None = None,
    rates: Mapping[str, float] | None = None,
    amounts: bool = False,
    time_limit: float = TIME_LIMIT,
) -> Simulation:
    """Simulate a time course from the model's start, a `pulse` from its steady state, or the `steady_state` itself.

    Args:
        pathway: One with kinetics.
        until: The end of `points` even steps; by default 250, or for a pulse the end of its response.
        points: By default 51, or 11 for a pulse.
        times: The times themselves, in place of `until`.
        pulse: A species that is multiplied by `fold` (5), or set `to` a value.
        steady_state: Give only the state where the model comes to rest.
        species: Those to report. By default, all.
        initial: Values that replace the model's initial ones.
        rates: Factors on reactions' rates.
        amounts: Report amounts, not concentrations in the pathway's unit.
        time_limit: In seconds of processor time.

    Returns:
        A row for each time and a column for each species, with units in the headers.

    Raises `UndeterminedError` when the solver fails, or a steady state is needed and there is none.
    """
    require_simulator()
    pathway = as_pathway(pathway)
    if not pathway.sbml:
        cause = next((note for note in pathway.notes if note.startswith(UNREAD_PACKAGES)), None)
        raise InputError(cause or f"{pathway.name} has no kinetics to simulate. Use an SBML file with rate laws.")
    if steady_state and (pulse or until is not None or points is not None or times is not None):
        raise InputError("`steady_state=True` takes no times and no pulse. Ask for one or the other.")
    if (fold is not None) + (to is not None) > (pulse is not None):
        raise InputError("A pulse needs its species in `pulse=`, and either `fold=` or `to=`.")
    initial = {pathway.get_species(name).id: value for name, value in (initial or {}).items()}
    rates = {pathway.get_reaction(name).id: value for name, value in (rates or {}).items()}
    pulse = pulse and pathway.get_species(pulse).id
    for key, value in (*initial.items(), *([(pulse, to or 0.0)] if pulse else [])):
        may_be_negative = (pathway.get_species(key).initial or 0) < 0
        if not math.isfinite(value) or (value < 0 and not may_be_negative):
            raise InputError(f'"{key}" cannot be set to {value:g}. Give a number from 0 up.')
    for value in rates.values():
        check_fold(value)
    check_fold(fold := _PULSE_FOLD if fold is None else fold)
    points = (11 if pulse else 51) if points is None else points
    grid = _grid(UNTIL if until is None and times is None and not pulse else until, points, times)
    request = _Request(
        pathway.species_ids(species), grid, points, initial, rates, amounts, steady_state, pulse, fold, to
    )
    try:
        return isolated(_simulate, pathway, request, time_limit=time_limit)
    except UndeterminedError as error:
        way_out = " A pulse needs a steady state; `initial=` changes the model's own start instead." if pulse else ""
        raise type(error)(f"The result for {pathway.name} is undetermined: {error}.{way_out}") from None


def _grid(until: float | None, points: int, times: Sequence[float] | None) -> Array | None:
    """Return the times after 0."""
    if not 2 <= points <= MOST_POINTS:
        raise InputError(f"`points=` is {points}. It must be from 2 to {MOST_POINTS:,}.")
    if times is None:
        if until is not None:
            check_until(until)
        return None if until is None else np.linspace(0, until, points)[1:]
    if until is not None:
        raise InputError("Give either `times=` or `until=`.")
    grid = np.unique(np.asarray(times, float))
    if not len(grid) or not np.isfinite(grid).all() or grid[0] < 0 or not grid[-1]:
        raise InputError("`times=` must be numbers from 0 up, and one of them above 0.")
    return grid[grid > 0]


@contextmanager
def _changing(key: str) -> Iterator[None]:
    try:
        yield
    except UndeterminedError as error:
        raise InputError(f'Cannot change "{key}": {error}.') from None


def _simulate(pathway: Pathway, request: _Request) -> Simulation:
    model = Model(pathway, request.rates, request.amounts)
    source = model.source
    unit, known = (None, {}) if request.amounts else concentration_unit(source)
    factors = np.array([known.get(key, 1.0) for key in model.ids])
    starts = {key: value / known.get(key, 1.0) for key, value in request.initial.items()}
    notes = list(approximations(pathway))

    def start() -> None:
        with _changing(", ".join(starts)):
            model.restart(starts)
        for reaction, fold in request.rates.items():
            model.multiply_rate(reaction, fold)

    if request.steady_state or request.pulse:
        state = find_steady_state(model, start)
        times, values = np.zeros(1), np.where(state.drifting, np.nan, state.values)[None]
        if request.pulse:
            to = None if request.to is None else request.to / known.get(request.pulse, 1.0)
            come_back = model.bookmark(start, lambda: settle(model))
            times, after = _pulse(model, state, request._replace(to=to), come_back)
            values = np.vstack([values, np.where(state.drifting, np.nan, after)])
        if drifting := [key for key in request.species if state.drifting[pathway.species_index[key]]]:
            notes.append(f"Left empty, as they have no steady state and act on no rate: {listed(drifting)}.")
    else:
        assert request.times is not None
        times = np.append(0.0, request.times)

        def course() -> Array:
            start()
            return model.run(times[1:])

        values = model.solve(course, TOLERANCE, _MOST_STEPS)
        if broken := [key for key in request.species if not np.isfinite(values[:, pathway.species_index[key]]).all()]:
            notes.append(f"Left empty where the model gives no finite number: {listed(broken)}.")

    columns = [pathway.species_index[key] for key in request.species]
    if request.amounts:
        notes.append("Values are amounts, in the model's own units of substance.")
    elif counted := [key for key in request.species if key in source.species and not source.has_volume(key)]:
        notes.append(f"Given as amounts, as their compartment has no size: {listed(counted)}.")
    return Simulation(
        "pulse" if request.pulse else "steady state" if request.steady_state else "time course",
        tuple(request.species),
        times,
        (values * factors)[:, columns],
        tuple(unit if key in known else None for key in request.species),
        time_unit(source),
        tuple(notes),
    )


def _pulse(model: Model, state: SteadyState, request: _Request, come_back: Callable[[], None]) -> tuple[Array, Array]:
    """Return the times from 0, and the values at those after it."""
    key = request.pulse
    assert key
    index = model.pathway.species_index[key]
    if state.drifting[index]:
        raise UndeterminedError(f'"{key}" has no steady state')
    value = float(state.values[index]) * request.fold if request.to is None else request.to
    if value == state.values[index]:
        way_out = "Give a value in `to=`" if request.to is None and not value else "Give another size"
        raise InputError(f'The pulse would leave "{key}" at {value:g}. {way_out}.')

    def attempt(spans: Array) -> Array:
        come_back()
        with _changing(key):
            model.set(key, value)
        rows = model.run(spans)
        if not model.keeps(key, value, rows[0]):
            raise UndeterminedError(f'the pulse did not take effect, as the model overwrites "{key}"')
        # What had run out before the pulse, and is not brought back by it, is the solver's noise.
        return np.where((state.values == 0) & (np.abs(rows[1:]) <= ZERO * state.peaks), 0.0, rows[1:])

    def respond(spans: Array) -> Array:
        return model.solve(partial(attempt, spans), TOLERANCE, _MOST_STEPS)

    times = request.times
    if times is None:
        end = _response_time(respond, state)
        spread = np.geomspace(end / 100, end, request.points - 1) if request.points > 2 else [end]
        times = np.unique([float(f"{time:.{2 + request.points // 30}g}") for time in spread])
    return np.append(0.0, times), respond(times)


def _response_time(respond: Callable[[Array], Array], state: SteadyState) -> float:
    """Return when three quarters of the species that respond are within a tenth of their swing from where they end."""
    probes = np.geomspace(1e-6, 1e7, 53)
    try:
        rows = respond(probes)
    except UndeterminedError as error:
        raise UndeterminedError(f"the response does not die down ({error}), so give the times") from None
    away = np.abs(rows - rows[-1])
    moved = (away.max(axis=0) > 1e-3 * np.fmax(np.abs(rows[-1]), np.abs(state.values))) & ~state.drifting
    ends = [probes[np.flatnonzero(column > 0.1 * column.max())[-1] + 1] for column in away.T[moved]]
    return float(np.quantile(ends, 0.75, method="higher")) if ends else UNTIL
