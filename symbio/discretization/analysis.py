"""The whole job of `symbio discretize` in one call."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from symbio.chemistry.units import kind
from symbio.discretization.absolute import discretize
from symbio.discretization.baseline import choose_baseline
from symbio.discretization.relative import discretize_changes
from symbio.discretization.result import Discretization
from symbio.errors import InputError, require_choice
from symbio.measurements import Data, Measurements, as_courses, match, read_measurements
from symbio.pathway import PathwayLike, as_pathway

if TYPE_CHECKING:
    from symbio.measurements.matching import NameMap
    from symbio.progress import Progress

_FITTING = {"log": True, "method": "vb", "smooth": False, "restarts": 0}


def find_levels(
    measurements: Data,
    pathway: PathwayLike | None = None,
    *,
    name_map: NameMap = None,
    scale: Literal["absolute", "relative"] | None = None,
    baseline: Measurements | None = None,
    levels: int | None = None,
    steps: int = 10,
    progress: Progress | None = None,
    **fitting: Any,
) -> Discretization:
    """Turn time courses into levels, on the scale that suits them.

    measurements  The time courses.
    pathway       Match the names to this pathway, with the help of `name_map`, and place its Km values on the levels.
    scale         Levels of concentration or of fold change. By default relative with a baseline, and for peak areas.
    baseline      The values before the stimulus.
    levels        How many levels there are.
    steps         The most time steps.

    `progress` and the `fitting` options are those of `discretize`, which also describes the result's columns.
    """
    pathway = None if pathway is None else as_pathway(pathway)
    require_choice("scale", scale, ("absolute", "relative", None))
    if name_map and not pathway:
        raise InputError("`name_map=` says which species each name is, so it needs `pathway=`.")
    if baseline and scale == "absolute":
        raise InputError('`baseline=` is for fold changes. Leave it out, or use `scale="relative"`.')
    measurements = as_courses(read_measurements(measurements))
    if pathway:
        measurements = match(measurements, pathway, name_map).require_any().measurements
        baseline = baseline and match(baseline, pathway, name_map).require_any().measurements
    signals = [one.unit for one in measurements.series if kind(one.unit) in ("signal", "relative", "log")]
    if signals and not (scale or baseline):
        note = f'Values in "{signals[0]}" cannot be compared between metabolites, so the scale is relative.'
        scale, measurements = "relative", replace(measurements, notes=(*measurements.notes, note))
    if scale == "relative" or baseline:
        if any(fitting.get(name, default) != default for name, default in _FITTING.items()):
            raise InputError(
                'A linear scale, `method=`, `smooth=` and `restarts=` are for concentrations. Add `scale="absolute"`.'
            )
        initial, unit = (pathway.initial, pathway.unit) if pathway else ({}, None)
        before = choose_baseline(measurements, baseline=baseline, initial=initial, initial_unit=unit)
        result = discretize_changes(measurements, before, levels=levels, steps=steps)
    else:
        result = discretize(measurements, levels=levels, steps=steps, progress=progress, **fitting)
    return result.with_km(pathway) if pathway else result
