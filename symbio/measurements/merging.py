"""Put the pieces of many tables on one clock and into one series for each name and experiment."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import conversion, is_concentration, kind, seconds
from symbio.errors import InputError
from symbio.measurements.layouts import Piece
from symbio.measurements.model import PER_VALUE, Measurements, Series
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks


def converted(series: Series, unit: str | None) -> Series:
    """Return a series in another unit, or unchanged where it cannot be converted."""
    factor = conversion(series.unit, unit)
    if factor is None:
        return series
    sd = None if series.sd is None else series.sd * factor
    return replace(series, values=series.values * factor, sd=sd, unit=unit)


def joined(parts: Sequence[Series]) -> Series:
    """Return replicates as one series in order of time, without its gaps."""
    first = parts[0]
    for other in parts:
        if other.unit != first.unit and conversion(other.unit, first.unit) is None:
            way_out = "Keep one of them." if first.unit and other.unit else "Name the missing unit as `unit=`."
            raise InputError(
                f'"{first.name}" has {_in(first.unit)} in {first.source} and {_in(other.unit)} in {other.source}, '
                f"so these cannot be joined. {way_out}"
            )
    if len(parts) > 1:
        parts = [first, *(converted(part, first.unit) for part in parts[1:])]
        arrays = {name: _concatenated(parts, name) for name in PER_VALUE}
        first = replace(first, **arrays, ids=tuple(dict.fromkeys(one for part in parts for one in part.ids)))
    places, given = first.times if first.conditions is None else first.conditions, ~np.isnan(first.values)
    if (places[1:] > places[:-1]).all():
        return first if given.all() else first.take(given)
    order = np.lexsort((first.values, places))
    return first.take(order[given[order]])


def _concatenated(parts: Sequence[Series], name: str) -> Any:
    arrays = [getattr(part, name) for part in parts]
    if all(array is None for array in arrays):
        return None
    missing = False if name == "below" else np.nan
    sizes = [len(part.values) for part in parts]
    return np.concatenate([np.full(n, missing) if one is None else one for one, n in zip(arrays, sizes, strict=True)])


def _in(unit: str | None) -> str:
    return f"the unit {unit}" if unit else "no unit"


def join_replicates(series: Iterable[Series]) -> list[Series]:
    parts = defaultdict(list)
    for one in series:
        parts[one.name, one.experiment].append(one)
    return [joined(replicates) for replicates in parts.values()]


def _without_dust(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Round to 13 digits, so that 63.79712 in one table and 63.79711999999999 in another are one time."""
    scale = 10.0 ** np.clip(12 - np.floor(np.log10(np.maximum(np.abs(times), 1e-30))), 0, 22)
    return np.round(times * scale) / scale


def _one_clock(pieces: list[Piece], remarks: Remarks) -> tuple[list[Piece], str | None]:
    sources = {piece.time_unit: piece.series.source for piece in pieces}
    if len({piece.absolute for piece in pieces}) > 1:
        dated = next(piece.series.source for piece in pieces if piece.absolute)
        raise InputError(
            f"{dated} has dates or times of day, and other tables elapsed times. Give all as elapsed times."
        )
    lengths = {unit: seconds(unit) or 0.0 for unit in sources if unit}
    unit = min(lengths, key=lengths.__getitem__, default=None)
    if len(lengths) > 1:
        for unclear in (unclear for unclear in sources if not lengths.get(unclear or "")):
            raise InputError(
                f"{sources[unclear]} names no known unit of time, and the other tables differ in theirs. "
                'Head its time column "time (s)", "time (min)" or "time (h)".'
            )
        remarks.notes.append(f"Times in {' and '.join(sorted(set(lengths) - {unit}))} are converted to {unit}.")
    elif unit and None in sources:
        remarks.notes.append(f"{sources[None]} names no unit of time, and is taken to be in {unit} like the others.")
    origins: dict[str, float] = {}
    for piece in (piece for piece in pieces if piece.absolute):
        experiment = piece.series.experiment
        origins[experiment] = min(origins.get(experiment, np.inf), piece.series.times.min())
    if origins:
        remarks.notes.append("Dates and times of day are counted in seconds from each experiment's first sample.")

    def moved(piece: Piece) -> Piece:
        factor = lengths[piece.time_unit] / lengths[unit] if piece.time_unit and unit and len(lengths) > 1 else 1
        times = _without_dust(piece.series.times * factor - origins.get(piece.series.experiment, 0))
        return replace(piece, series=replace(piece.series, times=times))

    return [moved(piece) for piece in pieces], unit


def _with_errors(pieces: list[Piece], remarks: Remarks) -> list[Series]:
    """Give each piece of values the standard deviations that follow it, in its table or in another."""
    series = [piece.series for piece in pieces if not piece.is_sd]
    lacking = defaultdict(list)
    for n, one in enumerate(series):
        if one.sd is None:
            lacking[one.name, one.experiment].append(n)
    for errors in (piece.series for piece in pieces if piece.is_sd):
        waiting = lacking[errors.name, errors.experiment]
        if not waiting:
            remarks.about(errors.name, "Standard deviations with no values beside them are left out")
            continue
        n = min(waiting, key=lambda n: (series[n].source != errors.source, not _same_times(series[n], errors)))
        waiting.remove(n)
        sd = converted(errors, series[n].unit).values
        if not _same_times(series[n], errors):
            at = dict(zip(errors.times.tolist(), sd.tolist(), strict=True))
            sd = np.array([at.get(time, np.nan) for time in series[n].times.tolist()])
        series[n] = replace(series[n], sd=sd)
    return series


def _same_times(one: Series, other: Series) -> bool:
    return np.array_equal(one.times, other.times)


def _fewest_units(series: list[Series], remarks: Remarks) -> list[Series]:
    units = list(dict.fromkeys(one.unit for one in series if one.unit))
    targets = {}
    for unit in units:
        family = [other for other in units if conversion(unit, other)]
        targets[unit] = "mM" if len(family) > 1 and is_concentration(unit) else family[0]
        if targets[unit] != unit:
            remarks.notes.append(f"Values in {unit} are converted to {targets[unit]}.")
        if kind(unit) == "unknown":
            remarks.notes.append(f'The unit "{unit}" is not known, so its values are not converted.')
    series = [
        converted(one, targets[one.unit]) if one.unit and targets[one.unit] != one.unit else one for one in series
    ]
    names = defaultdict(list)
    for one in series:
        names[one.unit].append(one.name)
    if len(names) > 1:
        parts = "; ".join(f"{unit or 'none'} for {listed(found, 3)}" for unit, found in names.items())
        remarks.notes.append(f"The units are mixed and cannot be converted: {parts}.")
    return series


def merge(pieces: list[Piece], unit: str | None, remarks: Remarks) -> Measurements:
    sources = dict.fromkeys(piece.series.source for piece in pieces)
    pieces, time_unit = _one_clock(pieces, remarks)
    series = [one if one.unit or not unit else replace(one, unit=unit) for one in _with_errors(pieces, remarks)]
    measured = {one.name for one in series if not np.isnan(one.values).all()}
    for one in series:
        if one.name not in measured:
            remarks.about(one.name, "Columns with no values are left out")
    first_source: dict[tuple[str, str], str] = {}
    for one in series:
        if first_source.setdefault((one.name, one.experiment), one.source) != one.source:
            remarks.about(one.name, 'Names in several tables are replicates (a "condition" column keeps them apart)')
    series = join_replicates(_fewest_units([one for one in series if not np.isnan(one.values).all()], remarks))
    if not series:
        raise InputError(f"{', '.join(sources) or 'The table'}: there are no measured values.")
    return Measurements(tuple(series), time_unit, remarks.all())
