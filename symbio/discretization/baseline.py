"""Each metabolite's state before the stimulus, against which the relative scale measures change."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from symbio.chemistry.units import conversion, kind
from symbio.errors import InputError
from symbio.measurements import Measurements, Series, for_log_scale
from symbio.wording.phrases import listed

Source = Literal["time 0", "baseline file", "initial concentration", "first time point"]
_some = partial(listed, most=10, quote="", longest=None)


class BaselineValue(NamedTuple):
    experiment: str
    species: str
    value: float
    unit: str | None
    source: Source


@dataclass(frozen=True)
class Baseline:
    values: tuple[BaselineValue, ...]
    """One for each series, in that series' unit. One with no baseline and no value above zero has none."""
    notes: tuple[str, ...] = ()


def choose_baseline(
    measurements: Measurements,
    *,
    baseline: Measurements | None = None,
    initial: Mapping[str, float] | None = None,
    initial_unit: str | None = None,
    stimulus: str | None = None,
) -> Baseline:
    """Give each series the first of these that it has.

    1. The mean of its rows at time 0 or before.
    2. Its mean in `baseline`.
    3. Its `initial` concentration, when `initial_unit` converts to the series' unit.
    4. Its first time point. With a `stimulus` that point is already past the stimulus, and is refused.
    """
    given: dict[str, list[Series]] = {}
    for series in without_logs(baseline).series if baseline else ():
        given.setdefault(series.name, []).append(series)
    initial = initial or {}
    plain = without_logs(measurements)
    # A row that a log scale leaves out, such as the code for a failed measurement, is no baseline.
    usable = {(series.experiment, series.name): series for series in for_log_scale(plain).series}

    values = []
    for series in plain.series:
        own = usable.get((series.experiment, series.name))
        factor = conversion(initial_unit, series.unit)
        source: Source
        if (own or series).times[0] <= 0:
            value, source = first_value(own or series), "time 0"
        elif reference := _reference_for(series, given.get(series.name, [])):
            value, source = _in_unit_of(series, reference), "baseline file"
        elif series.name in initial and factor is not None:
            value, source = initial[series.name] * factor, "initial concentration"
        elif own:
            value, source = first_value(own), "first time point"
        else:
            continue
        values.append(BaselineValue(series.experiment, series.name, value, series.unit, source))

    def named(source: Source) -> list[str]:
        return list(dict.fromkeys(value.species for value in values if value.source == source))

    notes = list(baseline.notes if baseline else ())
    if overruled := [name for name in named("time 0") if name in given]:
        notes.append(
            f"The data's own rows at time 0 or before, not `baseline=`, are the baseline of {_some(overruled)}."
        )
    if names := named("initial concentration"):
        notes.append(f"With no row at time 0, the pathway's initial concentration is the baseline of {_some(names)}.")
    if names := named("first time point"):
        way_out = "Add rows at time 0, or give the values before the stimulus with `baseline=`."
        if initial_unit and any(value.unit is None and value.species in initial for value in values):
            way_out += f" If the data are in {initial_unit}, `unit={initial_unit}` lets the pathway's own values serve."
        if stimulus:
            raise InputError(
                f'No baseline for {_some(names)}: the first time point is already past the stimulus "{stimulus}". '
                + way_out
            )
        notes.append(
            f"The first time point is the baseline of {_some(names)}, so any change before it is missed. {way_out}"
        )
    return Baseline(tuple(values), tuple(notes))


def first_value(series: Series) -> float:
    """Return the mean of the rows at time 0 or before, else of those at the first time."""
    return float(series.values[series.times <= max(series.times[0], 0)].mean())


def without_logs(measurements: Measurements) -> Measurements:
    """Return the series that have values, with any that came as logarithms turned back."""
    plain = (
        for_log_scale(Measurements((series,))).series[0] if kind(series.unit) == "log" else series
        for series in measurements.series
        if len(series.times)
    )
    return replace(measurements, series=tuple(plain))


def _reference_for(series: Series, candidates: list[Series]) -> Series | None:
    """Prefer the same experiment's baseline to one that names no experiment. Another experiment's never serves."""
    by_experiment = {candidate.experiment: candidate for candidate in candidates}
    if not series.experiment and len(candidates) == 1:
        return candidates[0]
    return by_experiment.get(series.experiment) or by_experiment.get("")


def _in_unit_of(series: Series, reference: Series) -> float:
    factor = 1.0 if reference.unit in (None, series.unit) else conversion(reference.unit, series.unit)
    if factor is None:
        raise InputError(
            f'{reference.source or "The baseline"}: "{series.name}" is in {reference.unit}, but its time course '
            + (
                f"is in {series.unit}. Give both in one unit."
                if series.unit
                else "names no unit. Name it with `unit=`."
            )
        )
    return float(reference.values.mean()) * factor
