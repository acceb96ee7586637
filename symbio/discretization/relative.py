"""The relative scale: fixed bands of fold change against each metabolite's own baseline."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from symbio.discretization.baseline import Baseline
from symbio.discretization.levels import fold_levels
from symbio.discretization.result import Discretization, mean_by, put_on_levels
from symbio.discretization.time_steps import choose_time_steps
from symbio.errors import InputError
from symbio.measurements import Measurements, for_log_scale


def discretize_changes(
    measurements: Measurements, baseline: Baseline, *, levels: int | None = None, steps: int = 10
) -> Discretization:
    """Put fold changes on `fold_levels`. Step 0 is the baseline itself, where every measured species has fold 1.

    Step 0 stands at time 0. Only when every baseline is a first time point does it stand at the earliest of those.
    """
    bands = fold_levels() if levels is None else fold_levels(levels)
    references = {(value.experiment, value.species): value for value in baseline.values}
    measured = [series for series in measurements.series if len(series.times)]
    for series in measured:
        if (series.experiment, series.name) not in references:
            raise InputError(f'The baseline has no value for "{series.name}". Choose it from the same measurements.')
    earliest = min((float(series.times[0]) for series in measured), default=0.0)
    start = earliest if all(value.source == "first time point" for value in baseline.values) else 0.0

    anchored = []
    for series in measured:
        reference = references[series.experiment, series.name]
        later = series.times > (series.times[0] if reference.source == "first time point" else 0)
        times, values = np.append(start, series.times[later]), np.append(reference.value, series.values[later])
        anchored.append(replace(series, times=times, values=values, sd=None))
    usable = for_log_scale(replace(measurements, series=tuple(anchored)))
    if not usable.series:
        raise InputError("The data hold no values above zero, so there is no fold change to take.")

    folds = [replace(series, values=series.values / series.values[0]) for series in usable.series]
    changes = [mean_by(series.times, series.values) for series in folds]
    after = choose_time_steps([(times[1:], np.log(values[1:])) for times, values in changes], steps - 1)
    time_steps = after.led_by((min(earliest, start), start))
    levelled = (put_on_levels(series, bands, time_steps) for series in folds)
    notes = tuple(dict.fromkeys((*usable.notes, *baseline.notes)))
    return Discretization(bands, time_steps, tuple(levelled), usable.time_unit, baseline=baseline, notes=notes)
