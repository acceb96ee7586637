"""Hand the measurements of each condition to the forecast."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from symbio.abduction.problem import Problem
from symbio.chemistry import units
from symbio.discretization import Discretization, Observation, choose_baseline, discretize_changes
from symbio.linear_response import Experiment, predict_experiments
from symbio.linear_response.structure import Floats
from symbio.measurements import Matching, as_changes
from symbio.pathway import Pathway


def with_forecasts(problems: Sequence[Problem], seed: int) -> list[Problem]:
    """Take the problems of one table's conditions."""
    first = problems[0]
    assert first.setup is not None and first.changes is not None
    # As it was before its Km values were put on levels, the pathway is the same in each turn of a cross-check.
    pathway, matching, changes = first.setup.pathway, first.setup.matching, first.changes
    sums = {main: _shares(pathway, [forms]) for main, forms in matching.covers.items() if len(forms) > 1}
    sums |= {pool.name: _shares(pathway, pool.members) for pool in matching.pools}
    courses = _log_courses((*changes.observations, *_pooled(matching, changes)), len(changes.times))
    errors = _errors(matching, changes)
    experiments = [
        Experiment(
            changes.times,
            courses[problem.experiment],
            problem.stimulus,
            errors[problem.experiment],
            sums,
            _starts(pathway, changes, problem.experiment),
            problem.timed,
        )
        for problem in problems
    ]
    forecasts = predict_experiments(pathway, experiments, seed=seed)
    return [
        replace(problem, forecast=forecast, errors=errors[problem.experiment], notes=(*problem.notes, *forecast.notes))
        for problem, forecast in zip(problems, forecasts, strict=True)
    ]


def _shares(pathway: Pathway, compounds: Sequence[Sequence[str]]) -> dict[str, float]:
    """Part a sum by initial concentration if all are known; else equally among compounds, then among their forms."""
    initial = {species: pathway.initial.get(species) or 0 for forms in compounds for species in forms}
    return initial if all(initial.values()) else {species: 1 / len(forms) for forms in compounds for species in forms}


def _log_courses(observations: Iterable[Observation], steps: int) -> dict[str, dict[str, Floats]]:
    """Return, by condition and name, the log fold change at each step, with NaN for a gap."""
    courses: dict[str, dict[str, Floats]] = defaultdict(lambda: defaultdict(lambda: np.full(steps, np.nan)))
    for each in observations:
        courses[each.experiment][each.species][each.step] = np.log(each.value)
    return courses


def _pooled(matching: Matching, changes: Discretization) -> tuple[Observation, ...]:
    """Return the pools' fold changes at the same steps. A pool needs a baseline of its own in the table."""
    start = changes.times[0]
    series = tuple(one for pool in matching.pools for one in pool.series if one.times[0] <= start and one.values.any())
    if not series:
        return ()
    pools = replace(matching.measurements, series=series)
    found = discretize_changes(pools, choose_baseline(pools), time_steps=changes.time_steps)
    return found.observations if found.time_steps == changes.time_steps else ()


def _errors(matching: Matching, changes: Discretization) -> dict[str, dict[str, Floats]]:
    """Return, by condition and species, the standard error of each step's log fold change, where there is one."""
    errors: dict[str, dict[str, Floats]] = defaultdict(dict)
    spread = tuple(
        one
        for one in matching.measurements.series
        if one.times[0] <= 0 < one.times[-1] and (one.sd is not None or not np.diff(one.times).all())
    )
    if spread:
        table = as_changes(replace(matching.measurements, series=spread))
        in_step = changes.time_steps.step_of(np.array(table.times, float))[:, None] == np.arange(len(changes.times))
        for condition in set(table.conditions):
            own = in_step & (np.array(table.conditions) == condition)[:, None]
            means = np.nan_to_num(table.errors) @ own / np.maximum(np.isfinite(table.errors) @ own.astype(int), 1)
            errors[condition] = dict(zip(table.names, means, strict=True))
    return errors


def _starts(pathway: Pathway, changes: Discretization, experiment: str) -> dict[str, float]:
    """Return the concentrations at the baseline, in the unit of the first that was measured."""
    values = [each for each in (changes.baseline.values if changes.baseline else ()) if each.experiment == experiment]
    unit = next((each.unit for each in values if each.unit and units.is_concentration(each.unit)), None)
    if unit is None:
        return {}
    starts = [(species, value, pathway.unit) for species, value in pathway.initial.items()]
    starts += [(each.species, each.value, each.unit) for each in values]
    return {species: value * factor for species, value, own in starts if (factor := units.conversion(own, unit))}
