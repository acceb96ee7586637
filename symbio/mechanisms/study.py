"""From a pathway and a table to what is fitted: match names, take logs against the baseline, estimate the noise."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symbio.chemistry import units
from symbio.discretization.baseline import BaselineValue, choose_baseline
from symbio.errors import InputError, LimitError
from symbio.measurements import (
    Data,
    Measurements,
    Series,
    as_courses,
    for_log_scale,
    match,
    read_baseline,
    read_measurements,
)
from symbio.measurements.matching import NameMap, species_named
from symbio.mechanisms.courses import MOST_TIMES, Condition, Floats, Samples, on_grid
from symbio.mechanisms.focus import SURROUNDINGS, followed_species, part_of
from symbio.mechanisms.rate_laws import Setting
from symbio.pathway import Pathway
from symbio.wording.phrases import joined, listed
from symbio.wording.remarks import Routine

MOST_CONDITIONS = 100
MOST_UNKNOWNS = 15_000
"""Species times points of the grid."""
_LEAST_NOISE, _USUAL_NOISE = 0.02, 0.1
_POOLED_WEIGHT = 30
"""The noise of all species together counts as this many of a species' own values."""
_SAME_BASELINE = 3.0
"""Conditions share a baseline when theirs lie within this many standard deviations of the mean."""
_PER_QUARTILE = 1.4826


class Parts(NamedTuple):
    pathways: list[Pathway]
    setting: Setting
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Study:
    """Measurements, as log fold changes of a pathway's species."""

    conditions: tuple[Condition, ...]
    steady: bool
    time_unit: str | None
    noise: Mapping[str, float]
    baselines: Mapping[str, BaselineValue]
    repeats: float
    notes: tuple[str, ...]

    def parts(self, pathways: Sequence[Pathway], needed: Collection[str] = ()) -> Parts:
        """Return the part of each pathway that is fitted. They share their species, which include those `needed`."""
        sizes: dict[str, float] = defaultdict(float)
        for condition in self.conditions:
            for key, samples in condition.samples.items():
                sizes[key] = max(sizes[key], np.abs(samples.changes).max() / self.noise[key])
        needed = {*needed, *(condition.stimulus for condition in self.conditions if condition.stimulus)}
        followed = set().union(*(followed_species(each, sizes, needed) for each in pathways))
        parts = [part_of(each, followed, needed) for each in pathways]
        pathway, notes = pathways[0], []
        if not any(
            row in changes
            for part in parts
            for changes in part.influence.changes
            for row in map(part.species_index.get, sizes)
        ):
            raise InputError(f"No reaction of {pathway.name} changes a measured species, so there is nothing to fit.")
        if lumps := sum(each.id.startswith(SURROUNDINGS) for each in parts[0].reactions):
            notes.append(
                f"Of {pathway.name}, only {len(followed)} species and the {len(parts[0].reactions) - lumps} reactions "
                "among them are fitted. Their other reactions count as an exchange with the rest of the cell."
            )
        if left_out := [pathway.get_species(key).label for key in sizes if key not in followed]:
            notes.append(f"The measurements of {joined(left_out)} lie outside that part, and are not used.")
        return Parts(parts, self._setting(pathway, sorted(followed)), notes)

    def _setting(self, pathway: Pathway, species: Sequence[str]) -> Setting:
        usual = float(np.median(list(self.noise.values())))
        noise = np.array([self.noise.get(key, usual) for key in species])
        concentrations = {key: value for key, value in pathway.initial.items() if value > 0}
        for key, baseline in self.baselines.items():
            if factor := units.conversion(baseline.unit, pathway.unit):
                concentrations[key] = baseline.value * factor
        conditions = [each for each in self.conditions if each.samples.keys() & species]
        courses = on_grid(species, conditions, noise, self.steady)
        if courses.changes.size > MOST_UNKNOWNS:
            raise LimitError(
                f"{len(conditions)} conditions of {len(species)} species make {courses.changes.size:,} unknowns, and "
                f"at most {MOST_UNKNOWNS:,} are fitted together. Give fewer conditions, or a smaller pathway."
            )
        return Setting(courses, _pools(self.baselines, concentrations), concentrations, self.repeats)


def read_study(
    pathway: Pathway,
    data: Data,
    stimulus: str | None = None,
    baseline: Data | None = None,
    name_map: NameMap = None,
    compartment: str | None = None,
) -> Study:
    matching = match(read_measurements(data), pathway, name_map, compartment=compartment).require_any()
    measurements = as_courses(matching.measurements)
    if len(measurements.experiments) > MOST_CONDITIONS:
        raise LimitError(
            f"The data hold {len(measurements.experiments)} conditions, and at most {MOST_CONDITIONS} are fitted "
            "together. For many strains or patients, use `symbio diagnose`."
        )
    named = {name: measurements.stimuli.get(name) or stimulus for name in measurements.experiments}
    stimuli = {name: species_named(pathway, written, name_map) for name, written in named.items() if written}
    if baseline is not None:
        given = baseline if isinstance(baseline, Measurements) else read_baseline(baseline)
        baseline = match(given, pathway, name_map, compartment=compartment).require_any().measurements
    start = choose_baseline(
        measurements,
        baseline=baseline,
        initial=pathway.initial,
        initial_unit=pathway.unit,
        stimulus=next(iter(stimuli.values()), None),
    )
    positive = for_log_scale(measurements)
    before = {(each.experiment, each.species): each for each in start.values}
    usable = [one for one in positive.series if (one.experiment, one.name) in before and one.times[-1] > 0]
    if not usable:
        raise InputError("The data hold no value after the baseline. Add a later time, or another condition.")

    noise = _noise(usable)
    logs, repeats = _baseline_logs(usable, before, noise)
    conditions = []
    for name in dict.fromkeys(one.experiment for one in usable):
        samples = {
            one.name: Samples(one.times[one.times > 0], np.log(one.values[one.times > 0]) - logs[name, one.name])
            for one in usable
            if one.experiment == name
        }
        conditions.append(Condition(name, stimuli.get(name), samples))
    baselines = {
        key: before[name, key]._replace(
            value=float(np.exp(log)), unit="fold" if positive.kind == "folds" else before[name, key].unit
        )
        for (name, key), log in logs.items()
    }
    notes = [*matching.notes, *positive.notes, *start.notes, *_assumptions(conditions, noise, measurements.steady)]
    if pools := matching.pools:
        notes.append(f"Sums of several compounds are left out: {listed(pool.name for pool in pools)}.")
    return Study(
        tuple(conditions),
        measurements.steady,
        measurements.time_unit,
        noise,
        baselines,
        repeats,
        tuple(dict.fromkeys(notes)),
    )


def _assumptions(conditions: Sequence[Condition], noise: Mapping[str, float], steady: bool) -> list[str]:
    notes: list[str] = [
        Routine(f"The noise of one measurement is taken to be about {np.median(list(noise.values())):.0%}.")
    ]
    if steady:
        notes.append(
            "Steady states say little about rate laws, so expect weak evidence. To find an enzyme that changed, "
            "`symbio diagnose` is the better tool."
        )
    if unpulsed := [each.name or "the data" for each in conditions if not each.stimulus and not steady]:
        notes.append(
            f"No stimulus is named for {listed(unpulsed, quote='')}, so the baseline is not taken to be a steady "
            "state. If something was added at time 0, name it with `stimulus=`."
        )
    if any(
        len(np.unique(np.concatenate([times for times, _ in each.samples.values()]))) > MOST_TIMES
        for each in conditions
    ):
        notes.append(
            Routine(f"The measurements of a condition are averaged over at most {MOST_TIMES} windows of time.")
        )
    return notes


def _noise(all_series: Sequence[Series]) -> dict[str, float]:
    """Estimate each species' noise, shrunk towards that of all. Medians keep sharp responses from counting."""
    errors: dict[str, list[float]] = defaultdict(list)
    for series in all_series:
        errors[series.name] += _errors(series).tolist()
    pooled = np.concatenate(list(errors.values()))
    usual = _PER_QUARTILE * np.median(pooled) if len(pooled) >= 10 else _USUAL_NOISE
    noise = {}
    for key, own in errors.items():
        weight = len(own) / (len(own) + _POOLED_WEIGHT)
        estimate = weight * _PER_QUARTILE * np.median(own or [0]) + (1 - weight) * usual
        noise[key] = max(float(estimate), _LEAST_NOISE)
    return noise


def _errors(series: Series) -> Floats:
    """Return sizes of the error in a log: from replicates, stated spreads, or how rough the course is."""
    logs = np.log(series.values)
    times, point, counts = np.unique(series.times, return_inverse=True, return_counts=True)
    if (repeated := counts[point] > 1).any():
        deviations = logs - (np.bincount(point, logs) / counts)[point]
        return np.abs(deviations[repeated]) * np.sqrt(counts[point][repeated] / (counts[point][repeated] - 1))
    if series.sd is not None and (stated := series.sd > 0).any():
        behind = 1 if series.counts is None else np.nan_to_num(series.counts[stated], nan=1)
        return series.sd[stated] / series.values[stated] / np.sqrt(behind) / _PER_QUARTILE
    return np.abs(np.diff(logs[times > 0], 3)) / np.sqrt(20)


def _baseline_logs(
    all_series: Sequence[Series], before: Mapping[tuple[str, str], BaselineValue], noise: Mapping[str, float]
) -> tuple[dict[tuple[str, str], float], float]:
    """Return the log of each series' baseline, and how many measurements typically lie behind one."""
    own: dict[str, dict[str, float]] = defaultdict(dict)
    for series in all_series:
        value = before[series.experiment, series.name].value
        own[series.name][series.experiment] = float(np.log(value if value > 0 else series.values.min()))
    logs, repeats = dict[tuple[str, str], float](), []
    for key, by_condition in own.items():
        distinct = np.unique(list(by_condition.values()))
        shared = np.abs(distinct - distinct.mean()).max() < _SAME_BASELINE * noise[key]
        logs |= {(name, key): float(distinct.mean()) if shared else log for name, log in by_condition.items()}
        repeats.append(len(distinct) if shared else 1)
    return logs, float(np.median(repeats))


def _pools(baselines: Mapping[str, BaselineValue], concentrations: Mapping[str, float]) -> dict[str, float]:
    """Return the logs of the baselines that lie on one scale: the data's, if they are amounts, and the pathway's."""
    amounts = {key: each for key, each in baselines.items() if units.kind(each.unit) not in ("signal", "relative")}
    unit = next(iter(amounts.values())).unit if amounts else None
    factors = {key: 1.0 if each.unit == unit else units.conversion(each.unit, unit) for key, each in amounts.items()}
    measured = {key: float(np.log(amounts[key].value * factor)) for key, factor in factors.items() if factor}
    stated = {key: float(np.log(value)) for key, value in concentrations.items()}
    if not (shifts := [measured[key] - stated[key] for key in measured if key in stated]):
        return measured or stated
    return {key: log + float(np.median(shifts)) for key, log in stated.items()} | measured
