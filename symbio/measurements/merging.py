"""Put the series of many tables on one clock and into one series for each name and experiment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import conversion, is_concentration, kind, seconds
from symbio.errors import InputError
from symbio.measurements.model import PER_VALUE, Kind, Measurements, Series
from symbio.measurements.reader.scales import FOLD, Z, kind_of, linear
from symbio.measurements.reader.times import without_dust
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks, Routine


@dataclass
class Part:
    """The series of one table, on its own clock or with its own conditions."""

    source: str
    series: list[Series] = field(default_factory=list)
    extras: list[tuple[str, Series]] = field(default_factory=list)
    """Each is the "spread", "sem" or "count" of a series of the same name, here or in another part."""
    time_unit: str | None = None
    absolute: bool = False
    """The times are dates or times of day."""
    conditions: tuple[str, ...] = ()
    reference: str | None = None
    stimuli: dict[str, str] = field(default_factory=dict)
    hits: bool = False

    def keys(self, with_times: bool) -> set[tuple[str, str, float]]:
        """Return each name with its conditions, and if asked with its times."""
        return {
            (
                one.name,
                self.conditions[place] if self.conditions else one.experiment,
                place * (with_times and not self.conditions),
            )
            for one in self.series
            for place in set(one.places.tolist())
        }

    def in_unit(self, unit: str | None) -> Part:
        return self.changed(lambda series: replace(series, unit=series.unit or unit)) if unit else self

    def within(self, condition: str) -> Part:
        """Put a sheet's or a table's title before each condition."""

        def titled(label: str) -> str:
            return " / ".join(filter(None, (condition, label)))

        def moved(series: Series) -> Series:
            return series if self.conditions else replace(series, experiment=titled(series.experiment))

        return replace(
            self.changed(moved),
            conditions=tuple(map(titled, self.conditions)),
            stimuli={titled(label): stimulus for label, stimulus in self.stimuli.items()},
        )

    def as_spreads(self) -> Part:
        return replace(self, series=[], extras=[("spread", series) for series in self.series])

    def changed(self, change: Callable[[Series], Series]) -> Part:
        extras = [(statistic, change(series)) for statistic, series in self.extras]
        return replace(self, series=list(map(change, self.series)), extras=extras)


def converted(series: Series, unit: str | None) -> Series:
    """Return a series in another unit, or unchanged where it cannot be converted."""
    factor = conversion(series.unit, unit)
    if factor is None or unit == series.unit:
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
    places, given = first.places, ~np.isnan(first.values)
    if (places[1:] > places[:-1] if first.conditions is None else places[1:] >= places[:-1]).all():
        return first if given.all() else first.take(given)
    order = np.lexsort((first.values, places))
    return first.take(order[given[order]])


def _concatenated(parts: Sequence[Series], name: str) -> Any:
    arrays = [getattr(part, name) for part in parts]
    if all(array is None for array in arrays):
        return None
    missing = False if name in ("below", "above") else np.nan
    sizes = [len(part.values) for part in parts]
    return np.concatenate([np.full(n, missing) if one is None else one for one, n in zip(arrays, sizes, strict=True)])


def _in(unit: str | None) -> str:
    return f"the unit {unit}" if unit else "no unit"


def join_replicates(series: Iterable[Series]) -> list[Series]:
    parts = defaultdict(list)
    for one in series:
        parts[one.name, one.experiment].append(one)
    return [joined(replicates) for replicates in parts.values()]


def _one_clock(parts: list[Part], remarks: Remarks) -> tuple[list[Part], str | None]:
    sources = {part.time_unit: part.source for part in parts}
    if len({part.absolute for part in parts}) > 1:
        dated = next(part.source for part in parts if part.absolute)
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
        remarks.notes.append(
            Routine(f"Times in {' and '.join(sorted(set(lengths) - {unit}))} are converted to {unit}.")
        )
    elif unit and None in sources:
        remarks.notes.append(f"{sources[None]} names no unit of time, and is taken to be in {unit} like the others.")
    origins: dict[str, float] = {}
    for series in (series for part in parts if part.absolute for series in part.series):
        origins[series.experiment] = min(origins.get(series.experiment, np.inf), series.times.min())
    if origins:
        remarks.notes.append("Dates and times of day are counted in seconds from each experiment's first sample.")

    def moved(part: Part) -> Part:
        factor = lengths[part.time_unit] / lengths[unit] if part.time_unit and unit and len(lengths) > 1 else 1
        if factor == 1 and not origins:
            return part
        return part.changed(
            lambda one: replace(one, times=without_dust(one.times * factor - origins.get(one.experiment, 0)))
        )

    return list(map(moved, parts)), unit


def _one_list_of_conditions(parts: list[Part]) -> tuple[list[Part], tuple[str, ...]]:
    index = {label: n for n, label in enumerate(dict.fromkeys(label for part in parts for label in part.conditions))}

    def recoded(part: Part) -> Part:
        codes = np.array([index[label] for label in part.conditions])
        if (codes == np.arange(len(codes))).all():
            return part
        return part.changed(lambda series: replace(series, conditions=codes[series.conditions]))

    return list(map(recoded, parts)), tuple(index)


def _without_empty_conditions(series: list[Series], labels: Sequence[str]) -> tuple[list[Series], tuple[str, ...]]:
    used = np.zeros(len(labels), bool)
    for one in series:
        used[one.places] = True
    if not used.all():
        codes = np.cumsum(used) - 1
        series = [replace(one, conditions=codes[one.places]) for one in series]
    return series, tuple(compress(labels, used))


def _with_extras(parts: list[Part], remarks: Remarks) -> list[Series]:
    """Give each series the standard deviations and counts that follow it, in its table or in another."""
    series = [one for part in parts for one in part.series]
    extras = [extra for part in parts for extra in part.extras]
    alike = defaultdict(list)
    for n, one in enumerate(series if extras else ()):
        alike[one.name, one.experiment].append(n)
    with_deviations = set()
    for statistic, extra in sorted(extras, key=lambda extra: ("spread", "sem", "count").index(extra[0])):
        owners = alike[extra.name, extra.experiment]
        if not owners:
            remarks.about(extra.name, "Standard deviations with no values beside them are left out")
        # A standard error has its count in it already.
        waiting = [
            n
            for n in owners
            if (n in with_deviations and series[n].counts is None if statistic == "count" else series[n].sd is None)
        ]
        if not waiting:
            continue
        n = min(waiting, key=lambda n: (series[n].source != extra.source, not _in_step(series[n], extra)))
        given = converted(extra, series[n].unit).values
        if not _in_step(series[n], extra):
            at = dict(zip(extra.places.tolist(), given.tolist(), strict=True))
            given = np.array([at.get(place, np.nan) for place in series[n].places.tolist()])
        series[n] = replace(series[n], counts=given) if statistic == "count" else replace(series[n], sd=given)
        if statistic == "spread":
            with_deviations.add(n)
    return series


def strongest_fold(folds: NDArray[np.float64]) -> float:
    """Return what stands for a rise from nothing, or a fall to it: twice the next strongest, and at least tenfold."""
    given = folds[(folds > 0) & (folds < np.inf)]
    return 2 * float(np.maximum(given, 1 / given).max(initial=5))


def _bounded(series: list[Series], remarks: Remarks) -> list[Series]:
    folds = {n: one for n, one in enumerate(series) if one.unit == FOLD}
    infinite = {n: one for n, one in folds.items() if np.isinf(one.values).any()}
    bound = strongest_fold(np.concatenate([one.values for one in folds.values()])) if infinite else 0
    for n, one in infinite.items():
        above = np.isinf(one.values)
        series[n] = replace(one, values=np.where(above, bound, one.values), above=above)
        remarks.about(one.name, f"An infinite fold is a rise from below detection, and counts as at least {bound:.3g}")
    return series


def _in_step(one: Series, other: Series) -> bool:
    return np.array_equal(one.places, other.places)


def _fewest_units(series: list[Series], remarks: Remarks) -> list[Series]:
    units = list(dict.fromkeys(one.unit for one in series if one.unit))
    targets = {}
    for unit in units:
        family = [other for other in units if conversion(unit, other)]
        targets[unit] = "mM" if len(family) > 1 and is_concentration(unit) else family[0]
        if targets[unit] != unit:
            remarks.notes.append(Routine(f"Values in {unit} are converted to {targets[unit]}."))
        if kind(unit) == "unknown" and unit != Z:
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


def _kind(parts: Sequence[Part], series: Sequence[Series]) -> Kind:
    """Time courses may have some names in fold changes and others in amounts. Nothing else mixes."""
    hits = {part.source for part in parts if part.hits}
    kinds: dict[Kind, Series] = {"hits" if one.source in hits else kind_of(one.unit): one for one in series}
    if len(kinds) > 1 and (parts[0].conditions or "z-scores" in kinds):
        found = " and ".join(f'{name} ("{one.header}" in {one.source})' for name, one in kinds.items())
        raise InputError(f"The data mix {found}. Keep to one kind.")
    return next(iter(kinds)) if len(kinds) == 1 else "amounts"


def merge(parts: list[Part], remarks: Remarks) -> Measurements:
    timed = {not part.conditions: part.source for part in parts}
    if len(timed) > 1:
        raise InputError(f"{timed[True]} has times and {timed[False]} has none. Give them in separate runs.")
    time_unit = None
    conditions: tuple[str, ...] = ()
    if True in timed:
        parts, time_unit = _one_clock(parts, remarks)
    else:
        parts, conditions = _one_list_of_conditions(parts)
    read = _bounded([linear(one, remarks) for one in _with_extras(parts, remarks)], remarks)
    series = [one for one in read if not np.isnan(one.values[0]) or not np.isnan(one.values).all()]
    if not series:
        raise InputError(f"{', '.join(dict.fromkeys(part.source for part in parts))}: there are no measured values.")
    measured = {one.name for one in series}
    for one in (one for one in read if one.name not in measured):
        remarks.about(one.name, "Names with no values are left out")
    first_source: dict[tuple[str, str], str] = {}
    for one in series if not conditions else ():
        if first_source.setdefault((one.name, one.experiment), one.source) != one.source:
            remarks.about(one.name, 'Names in several tables are replicates (a "condition" column keeps them apart)')
    kind_of_all = _kind(parts, series)
    series = join_replicates(_fewest_units(series, remarks))
    if conditions:
        series, conditions = _without_empty_conditions(series, conditions)
    references = {part.reference for part in parts}
    stimuli = {condition: stimulus for part in parts for condition, stimulus in part.stimuli.items()}
    reference = references.pop() if len(references) == 1 else None
    return Measurements(tuple(series), time_unit, remarks.all(), kind_of_all, conditions, reference, stimuli)
