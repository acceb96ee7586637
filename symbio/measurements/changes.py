"""Any table as changes: each condition against the reference, or each time against the start."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.measurements.log_scale import detection_floor, refuse_unnamed_logs
from symbio.measurements.merging import strongest_fold
from symbio.measurements.model import Measurements, Series
from symbio.measurements.reader.headers import reference_share
from symbio.results import Result
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks, Routine

SMALLEST_COHORT = 5
Floats = NDArray[np.float64]
Group = tuple[str, float | None]
"""A condition and a time. All times up to 0 count as 0."""


@dataclass(frozen=True, eq=False)
class Changes(Result):
    """A column for each comparison. `to_frame()` has its `name`, `condition`, `time`, `value` and `error`."""

    kind: Literal["folds", "z-scores", "hits"]
    names: tuple[str, ...]
    conditions: tuple[str, ...]
    times: tuple[float | None, ...]
    values: Floats
    """[name, column]: the natural log of the fold change, the z-score, or a hit's +1, -1 or 0. NaN where not given."""
    errors: Floats
    """The standard error of each value, from replicates or given deviations. NaN where there are none."""
    degrees: Floats
    """The degrees of freedom of each error, or 0."""
    censored: NDArray[np.int8]
    """-1 where the condition is below detection, so the change is at most the value; +1 where the reference is."""
    reference: str = ""
    """What the changes are against, in words."""
    time_unit: str | None = None
    stimuli: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        """Each column in words, such as "KO" or "KO at 5 s"."""
        times = ["" if time is None else f"{time:g} {self.time_unit or ''}".strip() for time in self.times]
        return tuple(" at ".join(filter(None, parts)) for parts in zip(self.conditions, times, strict=True))

    def column(self, index: int) -> dict[str, float]:
        pairs = zip(self.names, self.values[:, index].tolist(), strict=True)
        return {name: value for name, value in pairs if not math.isnan(value)}

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "name": self.names[row],
                "condition": self.conditions[column],
                "time": self.times[column],
                "value": float(self.values[row, column]),
                "error": None if math.isnan(self.errors[row, column]) else float(self.errors[row, column]),
            }
            for row, column in np.argwhere(~np.isnan(self.values)).tolist()
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "reference": self.reference, "changes": self.rows()}


class _Means(NamedTuple):
    """[name, group], on the scale of the changes."""

    mean: Floats
    variance: Floats
    """Of the mean."""
    degrees: Floats
    bound: NDArray[np.int8]
    """-1 where all replicates are below detection, and +1 where all are infinite folds."""

    def of(self, groups: Sequence[int]) -> _Means:
        return _Means._make(array[:, groups] for array in self)


def as_changes(measurements: Measurements) -> Changes:
    """Return each condition against the reference or, in time courses, each later time against time 0 and before.

    measurements  Any table, as `read_measurements` or `match` gives it.

    Amounts are compared by the ratio of their replicates' means. Five or more conditions with no reference are each
    compared with their median. A time course with a `reference` is compared with that condition, time by time.
    """
    remarks = Remarks(list(measurements.notes))
    refuse_unnamed_logs(measurements.series if measurements.timed else ())
    names = tuple(dict.fromkeys(series.name for series in measurements.series))
    groups, places = _groups(measurements)
    means = _means(measurements, names, len(groups), places)
    pairs, against = _pairs(measurements, groups)
    after = means.of([column for column, _ in pairs])
    if pairs[0][1] is not None:
        before = means.of([base or 0 for _, base in pairs])
        remarks.notes.append(Routine(f"Each change is against {against}."))
    else:
        centre = np.zeros((len(names), 1))
        if measurements.kind == "amounts":
            centre = np.ma.median(np.ma.masked_invalid(after.mean), axis=1, keepdims=True).filled(np.nan)
            remarks.notes.append(f"Each condition is against {against}. `reference=` names another reference.")
        before = _Means(centre, np.zeros_like(centre), np.zeros_like(centre), np.zeros(centre.shape, np.int8))
    # A lone sample is taken to scatter as the replicates on the other side do.
    variance = _or_as_other(after, before) + _or_as_other(before, after)
    values = np.where(after.bound * before.bound > 0, np.nan, after.mean - before.mean)
    censored = np.where(np.isnan(values), 0, np.sign(after.bound - before.bound)).astype(np.int8)
    errors = np.where(np.isnan(values) | (censored != 0), np.nan, np.sqrt(variance))
    for row in np.flatnonzero(np.isnan(values).all(axis=1)).tolist():
        remarks.about(names[row], "Names with no change, as one side is missing or both are below detection")
    return Changes(
        "folds" if measurements.kind == "amounts" else measurements.kind,
        names,
        tuple(groups[column][0] for column, _ in pairs),
        tuple(groups[column][1] for column, _ in pairs),
        values,
        errors,
        np.where(np.isnan(errors), 0, after.degrees + before.degrees),
        censored,
        against,
        measurements.time_unit,
        measurements.stimuli,
        remarks.all(),
    )


def _or_as_other(side: _Means, other: _Means) -> Floats:
    borrowed = np.where(other.degrees > 0, other.variance * (other.degrees + 1), np.nan)
    return np.where(np.isnan(side.variance), borrowed, side.variance)


def _groups(measurements: Measurements) -> tuple[list[Group], list[NDArray[np.intp]]]:
    """Return the groups of replicates, and for each series the group of each value."""
    if not measurements.timed:
        places = [series.conditions for series in measurements.series if series.conditions is not None]
        return [(condition, None) for condition in measurements.conditions], places
    times: dict[str, list[Floats]] = {}
    for series in measurements.series:
        times.setdefault(series.experiment, []).append(series.times)
    groups: list[Group] = []
    known = {}
    for experiment, parts in times.items():
        known[experiment] = len(groups), np.unique(np.maximum(np.concatenate(parts), 0))
        groups += [(experiment, time) for time in known[experiment][1].tolist()]
    return groups, [
        known[series.experiment][0] + np.searchsorted(known[series.experiment][1], np.maximum(series.times, 0))
        for series in measurements.series
    ]


def _means(measurements: Measurements, names: Sequence[str], width: int, places: list[NDArray[np.intp]]) -> _Means:
    all_series, row_of = measurements.series, {name: row for row, name in enumerate(names)}

    def joined(attribute: str, missing: float) -> Floats:
        parts = ((getattr(series, attribute), len(series.values)) for series in all_series)
        return np.concatenate([np.full(size, missing) if part is None else part for part, size in parts])

    cells = np.concatenate([row_of[one.name] * width + place for one, place in zip(all_series, places, strict=True)])

    def total(weights: Floats | NDArray[np.bool_] | None = None) -> Floats:
        return np.bincount(cells, weights, len(names) * width).reshape(-1, width).astype(float)

    values, sd, counts = joined("values", 0), joined("sd", np.nan), np.nan_to_num(joined("counts", 1), nan=1)
    below, above = joined("below", 0).astype(bool), joined("above", 0).astype(bool)
    if measurements.kind in ("amounts", "folds"):
        below |= values <= 0
    if measurements.kind == "folds":
        values = np.where(values > 0, values, 1 / strongest_fold(values[~above]))
        values, sd = np.log(values), sd / values
    with np.errstate(divide="ignore", invalid="ignore"):
        count = total()
        mean = total(values) / count
        scatter = total((values - mean.ravel()[cells]) ** 2) / (count - 1) / count
        variance = np.where(count > 1, scatter, total(sd**2 / counts) / count)
        degrees = np.maximum(np.where(count > 1, count, total(counts)) - 1, 0)
        censored = (count > 0) & (total(below) == count)
        if measurements.kind == "amounts":
            censored |= mean <= 0
            for row in np.flatnonzero((mean <= 0).any(axis=1)).tolist():
                mean[row, mean[row] <= 0] = detection_floor(mean[row, mean[row] > 0])
            mean, variance = np.log(mean), variance / mean**2
    bound = ((count > 0) & (total(above) == count)).astype(np.int8) - censored
    return _Means(mean, variance, np.where(np.isnan(variance), 0, degrees), bound)


def _pairs(measurements: Measurements, groups: list[Group]) -> tuple[list[tuple[int, int | None]], str]:
    """Return each group with the one that it is set against (None for all, or for none), and that in words."""
    index, reference = {group: n for n, group in enumerate(groups)}, measurements.reference
    source = measurements.series[0].source or "The table"
    conditions = list(dict.fromkeys(condition for condition, _ in groups))
    pairs: list[tuple[int, int | None]] = []
    if reference in conditions:
        for (condition, time), column in index.items():
            base = index.get((reference, time), index.get((reference, 0.0)) if len(groups) > 1 else None)
            if condition != reference and base is not None:
                pairs.append((column, base))
        if not pairs:
            raise InputError(f'{source} has nothing to compare with its reference, "{reference}", at the same time.')
        return pairs, f'"{reference}"'
    if measurements.timed:
        later = [(group, column) for group, column in index.items() if group[1]]
        if later and all((condition, 0.0) in index for (condition, _), _ in later):
            return [(column, index[condition, 0.0]) for (condition, _), column in later], "time 0 and before"
        if measurements.kind == "amounts":
            raise InputError(
                f"{source} has no change to show: each condition needs values at time 0 or before, and later ones. "
                "To compare conditions at the same time, name one as `reference=`."
            )
    elif measurements.kind == "amounts":
        _require_cohort(source, conditions)
        return [(column, None) for column in index.values()], "the median of all conditions"
    return [(column, None) for column in index.values()], f'"{reference}"' if reference else "the table's own reference"


def _require_cohort(source: str, conditions: Sequence[str]) -> None:
    if len(conditions) == 1:
        raise InputError(
            f"{source} has one condition and no times, and does not say that its values are changes. Head them "
            '"fold" or "log2FC", give `unit="fold"`, or add the values of a control.'
        )
    if len(conditions) < SMALLEST_COHORT or any(map(reference_share, conditions)):
        raise InputError(
            f"{source} does not say which of {listed(conditions)} is the reference. Name it as `reference=`, or if "
            'the values are changes already, give `unit="fold"`.'
        )


def as_courses(measurements: Measurements) -> Measurements:
    """Return conditions as experiments of two steps: the reference at time 0, and the condition at time 1.

    measurements  Any table of amounts or fold changes. Time courses are returned as they are.
    """
    if measurements.kind in ("z-scores", "hits"):
        raise InputError(
            f"{measurements.series[0].source} holds {measurements.kind}, which give no size of change. "
            "Here, give amounts or fold changes."
        )
    if measurements.timed:
        return measurements
    conditions, reference = measurements.conditions, measurements.reference
    changes = as_changes(measurements)
    row_of = {name: row for row, name in enumerate(changes.names)}
    courses = []
    for series in measurements.series:
        for column, condition in enumerate(changes.conditions):
            if math.isnan(change := changes.values[row_of[series.name], column]):
                continue
            after = np.flatnonzero(series.conditions == conditions.index(condition))
            if reference in conditions:
                before = np.flatnonzero(series.conditions == conditions.index(reference))
                course = series.take(np.concatenate([before, after]))
            else:
                course = _after_one(series.take(after), change if measurements.kind == "amounts" else None)
            times = (np.arange(len(course.values)) >= len(course.values) - len(after)).astype(float)
            courses.append(replace(course, times=times, experiment=condition, conditions=None))
    return replace(measurements, series=tuple(courses), conditions=(), reference=None, steady=True, notes=changes.notes)


def _after_one(series: Series, change: float | None) -> Series:
    """Put before some values their reference: 1, or for amounts what gives their mean that change."""
    longer = series.take(np.array([0, *range(len(series.values))]))
    mean = series.values.mean()
    longer.values[0] = 1 if change is None else mean / math.exp(change) if mean > 0 else math.exp(-change)
    for extra, unknown in ((longer.sd, np.nan), (longer.counts, np.nan), (longer.below, False), (longer.above, False)):
        if extra is not None:
            extra[0] = unknown
    return longer
