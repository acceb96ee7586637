"""The relative scale: fixed bands of fold change against each metabolite's own baseline."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from symbio.discretization.baseline import Baseline, first_value, without_logs
from symbio.discretization.levels import Levels, fold_levels
from symbio.discretization.result import Discretization, mean_by, put_on_levels
from symbio.discretization.time_steps import TimeSteps, choose_time_steps
from symbio.errors import InputError
from symbio.measurements import Measurements, for_log_scale


def discretize_changes(
    measurements: Measurements,
    baseline: Baseline,
    *,
    levels: int | Levels | None = None,
    steps: int = 10,
    time_steps: TimeSteps | None = None,
) -> Discretization:
    """Put fold changes on `fold_levels`. Step 0 is the baseline itself, where every measured species has fold 1.

    Step 0 stands at time 0. Only when every baseline is a first time point does it stand at the earliest of those.
    Given `time_steps` are kept if they start there.
    """
    bands = fold_levels() if levels is None else levels if isinstance(levels, Levels) else fold_levels(levels)
    references = {(value.experiment, value.species): value for value in baseline.values}
    # A baseline from elsewhere joins its series ahead of all times, so that one rule treats the zeros of both.
    joined = []
    for series in without_logs(measurements).series:
        reference = references.get((series.experiment, series.name))
        if reference and reference.source in ("baseline file", "initial concentration"):
            times, values = np.append(-np.inf, series.times), np.append(reference.value, series.values)
            series = replace(series, times=times, values=values, sd=None)
        joined.append(series)
    usable = for_log_scale(replace(measurements, series=tuple(joined)))
    if not usable.series:
        raise InputError("The data hold no values above zero, so there is no fold change to take.")
    earliest = min(float(series.times[np.isfinite(series.times)].min(initial=np.inf)) for series in usable.series)
    start = earliest if all(value.source == "first time point" for value in baseline.values) else 0.0

    folds = []
    for series in usable.series:
        reference = references.get((series.experiment, series.name))
        if reference is None or (reference.value < 0 and series.times[0] > 0):
            raise InputError(f'"{series.name}" has no usable baseline. Give it one of zero or more with `baseline=`.')
        before = series.values[0] if series.times[0] == -np.inf else first_value(series)
        later = series.times > max(start, 0)  # a first point that comes after the start is a measurement of its time
        times, values = np.append(start, series.times[later]), np.append(1.0, series.values[later] / before)
        folds.append(replace(series, times=times, values=values, sd=None))
    if time_steps is None or time_steps.windows[0] != (min(earliest, start), start):
        changes = [mean_by(series.times, series.values) for series in folds]
        after = choose_time_steps([(times[1:], np.log(values[1:])) for times, values in changes], steps - 1)
        time_steps = after.led_by((min(earliest, start), start))
    levelled = (put_on_levels(series, bands, time_steps) for series in folds)
    notes = tuple(dict.fromkeys((*usable.notes, *baseline.notes)))
    return Discretization(bands, time_steps, tuple(levelled), usable.time_unit, baseline=baseline, notes=notes)
