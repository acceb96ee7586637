"""Chooses the condition that the others are compared with."""

from dataclasses import replace

import numpy as np

from symbio.errors import InputError
from symbio.files.tables import word
from symbio.measurements.model import Measurements
from symbio.measurements.reader.headers import usual_reference
from symbio.measurements.reader.scales import FOLD
from symbio.wording.phrases import listed

_NEAR_ONE = 0.25
_ENOUGH_NAMES = 10


def with_reference(measurements: Measurements, wanted: str | None) -> Measurements:
    """Take the condition asked for, or the one that is named like a reference."""
    conditions = measurements.conditions or measurements.experiments
    if wanted:
        known = [*conditions, *filter(None, [measurements.reference])]
        found = [one for one in known if one == wanted] or [one for one in known if word(one) == word(wanted)]
        if not found:
            named = f"The conditions are {listed(conditions)}" if any(conditions) else "The data name no conditions"
            raise InputError(f'`reference=` names "{wanted}", which is no condition. {named}.')
        return replace(measurements, reference=found[0])
    if measurements.reference or measurements.kind in ("z-scores", "hits"):
        return measurements
    usual = usual_reference(conditions)
    if usual is None:
        return measurements
    if measurements.timed:
        started = {series.experiment for series in measurements.series if series.times[0] <= 0}
        one_time = len({time for series in measurements.series for time in series.times[[0, -1]].tolist()}) == 1
        needed = one_time or (usual in started and len(started) < len(conditions))
        return replace(measurements, reference=usual) if needed else measurements
    if not _is_control_strain(measurements, conditions.index(usual)):
        return replace(measurements, reference=usual)
    if measurements.kind == "folds":
        return measurements
    note = (
        f'The values of "{usual}" are all near 1, so the table is read as fold changes, with "{usual}" as one more '
        "condition. To divide by it, name it as `reference=`."
    )
    series = tuple(replace(one, unit=FOLD) for one in measurements.series)
    return replace(measurements, series=series, kind="folds", notes=(*measurements.notes, note))


def _is_control_strain(measurements: Measurements, index: int) -> bool:
    """In a table of several changes, a control's own change scatters about 1. It is then no reference."""
    if len(measurements.conditions) < 3 or any(one.unit not in (None, FOLD) for one in measurements.series):
        return False
    found = [series.values[series.conditions == index] for series in measurements.series]
    values = np.concatenate(found)
    enough = measurements.kind == "folds" or (len(values) >= _ENOUGH_NAMES and max(map(len, found)) == 1)
    if not enough or not (values > 0).any() or (values == 1).all():
        return False
    return bool(np.median(np.abs(np.log(values[values > 0]))) < _NEAR_ONE)
