"""The facts that an encoding reads, besides the pathway's own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from symbio.abduction.problem import Problem
from symbio.chemistry import units
from symbio.discretization import Discretization, Levels
from symbio.pathway import quote

_FORECAST_SCALE = 1_000_000


def with_facts(problem: Problem, seed: int) -> Problem:
    """Return the problem with its baselines and its facts."""
    notes: list[str] = []
    changes = problem.changes
    if problem.encoding.reads_changes:
        problem = replace(problem, baselines=_baselines(problem, notes))
    lines = [
        *problem.encoding.facts_of(problem.pathway),
        f"scale({problem.scale}). level(0..{problem.level_count - 1}). step(0..{len(problem.times) - 1}).",
        *(f"observed({quote(species)},{level},{step})." for species, level, step in problem.observed),
    ]
    lines += [f"baseline({quote(species)},{level})." for species, level in _baseline_levels(problem).items()]
    if problem.discretization:
        lines.append("discretized.")
    if problem.stimulus is not None:
        lines.append(f"stimulus({quote(problem.stimulus)}).")
    if problem.encoding.reads_changes:
        lines += _band_facts(problem, changes) if changes else _level_facts(problem)
    if changes and problem.encoding.mentions("forecast"):
        lines += _forecast_facts(problem, changes, seed, notes)
    # Sorted, so that ties never depend on the order of a file.
    return replace(problem, facts="\n".join(sorted(lines)) + "\n", notes=(*problem.notes, *notes))


def _bands(levels: Levels) -> range:
    return range(-(levels.count // 2), levels.count // 2 + 1)


def _level_facts(problem: Problem) -> Iterator[str]:
    """With levels and no values, a band is one level."""
    levels = range(problem.level_count)
    yield f"band({1 - len(levels)}..{len(levels) - 1})."
    for species in map(quote, problem.pathway.species_index):
        yield from (f"moves({species},{start},{end - start},{end})." for start in levels for end in levels)


def _band_facts(problem: Problem, changes: Discretization) -> Iterator[str]:
    assert problem.levels is not None
    levels, bands = problem.levels, _bands(changes.levels)
    yield f"band({bands[0]}..{bands[-1]})."
    for each in problem.observed_changes:
        yield f"observed_change({quote(each.species)},{bands[each.level]},{each.step})."
    known = _baseline_levels(problem)
    for species in problem.pathway.species_index:
        starts = {known[species]: problem.baselines[species]} if species in known else dict(enumerate(levels.centres))
        for start, value in starts.items():
            for band, fold in zip(bands, problem.own_bands.get(species, changes.levels).centres, strict=True):
                yield f"moves({quote(species)},{start},{band},{levels.level_of(value * fold) if band else start})."


def _baselines(problem: Problem, notes: list[str]) -> dict[str, float]:
    pathway, changes = problem.pathway, problem.changes
    if problem.levels is None:
        return {}
    if problem.scale == "relative":
        return dict.fromkeys(pathway.species_index, 1.0)
    measured = {
        each.species: each.value * (units.conversion(each.unit, problem.levels.unit) or 1)
        for each in (changes.baseline.values if changes and changes.baseline else ())
        if each.experiment == problem.experiment
    }
    factor = units.conversion(pathway.unit, problem.levels.unit) if changes else 1
    given = measured.keys() | {species for species, _, step in problem.observed if step == 0}
    initial = {s.id: s.initial * factor for s in pathway.species if factor and s.initial and s.id not in given}
    if initial:
        notes.append(f"The pathway's initial concentrations are taken as the baseline of {len(initial)} species.")
    if changes and (unknown := len(pathway.species) - len(initial | measured)):
        notes.append(
            f"For {unknown} species no baseline is known, so the data tell their fold change only. "
            "Their levels and estimates assume that every starting level is equally likely."
        )
    return initial | measured


def _baseline_levels(problem: Problem) -> dict[str, int]:
    levels, measured = problem.levels, {species: level for species, level, step in problem.observed if step == 0}
    return {s: measured.get(s, levels.level_of(value)) for s, value in problem.baselines.items()} if levels else {}


def log_changes(problem: Problem) -> dict[str, NDArray[np.float64]]:
    """Return each measured species' log fold change at each step, with NaN for a gap."""
    measured: dict[str, NDArray[np.float64]] = {}
    for each in problem.observed_changes:
        measured.setdefault(each.species, np.full(len(problem.times), np.nan))[each.step] = np.log(each.value)
    return measured


def _forecast_facts(problem: Problem, changes: Discretization, seed: int, notes: list[str]) -> Iterator[str]:
    from symbio.linear_response import predict_changes

    measured = log_changes(problem)
    forecast = predict_changes(problem.pathway, changes.times, measured, stimulus=problem.stimulus, seed=seed)
    notes += forecast.notes
    edges = np.log(changes.levels.edges).tolist()
    weights = 1 + np.rint(forecast.band_probabilities(edges) * _FORECAST_SCALE).astype(int)
    seen = {(species, step) for species, _, step in problem.observed}
    for species, rows in zip(problem.pathway.species_index, weights.tolist(), strict=True):
        for step, row in enumerate(rows):
            if step and (species, step) not in seen:
                pairs = zip(_bands(changes.levels), row, strict=True)
                yield from (f"forecast({quote(species)},{band},{step},{weight})." for band, weight in pairs)
