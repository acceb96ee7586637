"""Make measured values fit for a logarithm."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.measurements.model import Measurements, Series
from symbio.wording.remarks import Remarks

_ROUNDING_ERROR = 1e-9
_LARGEST_LOG = 30
_ZEROS = "Zeros and small negative values count as half the least positive value, and at most a tenth of the median"


def for_log_scale(measurements: Measurements) -> Measurements:
    """Return the measurements with only positive values, and notes on each change.

    A zero or a small negative value means too little to measure. It becomes half of that metabolite's smallest positive
    value, or a tenth of their median if that is less. Below a billionth of its largest value counts as zero, being the
    rounding error of a fit. A negative value larger in size than all its positive ones is no noise but a code for a
    failed measurement, and is left out. So is a metabolite with no positive value.
    """
    refuse_unnamed_logs(measurements.series)
    remarks = Remarks(list(measurements.notes))
    positives = defaultdict(list)
    for series in measurements.series:
        positives[series.name].append(series.values[series.values > 0])
    kept = []
    for series in measurements.series:
        positive = np.concatenate(positives[series.name])
        zero = _ROUNDING_ERROR * positive.max(initial=0)
        positive = positive[positive > zero]
        if (series.values > zero).all():
            kept.append(series)
            continue
        if not len(positive):
            remarks.about(series.name, "Series with no positive value are left out of the log scale")
            continue
        real = series.values >= -positive.max()
        if not real.all():
            remarks.about(series.name, "Negative values too large to be noise are left out")
        if (series.values[real] <= zero).any():
            remarks.about(series.name, _ZEROS)
        if real.any():
            values = np.where(series.values > zero, series.values, detection_floor(positive))
            kept.append(replace(series, values=values).take(real))
    return replace(measurements, series=tuple(kept), notes=remarks.all())


def detection_floor(positive: NDArray[np.float64]) -> float:
    """Return what stands for a value too small to measure, given a metabolite's positive ones. NaN with none."""
    return float(min(positive.min() / 2, np.median(positive) / 10)) if len(positive) else np.nan


def refuse_unnamed_logs(all_series: Sequence[Series]) -> None:
    """Log fold changes all start at 0 and fall as far as they rise. Read as amounts, each would seem to soar."""
    if not all_series or any(one.unit or one.values[:1].any() for one in all_series):
        return
    values = np.concatenate([one.values for one in all_series])
    if values.max(initial=0) / 4 < -values.min(initial=0) < _LARGEST_LOG:
        raise InputError(
            f"{all_series[0].source or 'The data'}: every series starts at 0 and some go well below it, as logarithms "
            'do. Name the unit, as in `unit="log2FC"` or `unit="ln"`; for amounts, `unit="a.u."`.'
        )
