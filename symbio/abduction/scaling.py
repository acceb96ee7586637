"""Put the measurements and the pathway's Km values on one set of levels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from symbio.abduction.problem import Problem, Scale, Setup
from symbio.chemistry import units
from symbio.discretization import Discretization, Levels, TimeSteps, choose_baseline, discretize, discretize_changes
from symbio.encoding import Encoding
from symbio.errors import ContradictionError, InputError
from symbio.measurements import Measurements
from symbio.pathway import Pathway
from symbio.wording.phrases import joined
from symbio.wording.remarks import Routine

MAX_LEVELS = 15
MAX_STEPS = 1000
_FEWEST_LEVELS = 3
"""Fewer cannot tell "far above Km" from "at Km"."""


class Scaled(NamedTuple):
    pathway: Pathway
    """With its Km values on the levels."""
    discretization: Discretization
    changes: Discretization | None
    """The bands of fold change, when the scale or the encoding needs them."""
    notes: list[str]


def choose_scale(pathway: Pathway, measurements: Measurements, encoding: Encoding) -> tuple[Scale, str]:
    if encoding.needs_scale:
        return "absolute" if encoding.needs_scale == "absolute" else "relative", f"{encoding.name} needs it"
    named = sorted({series.unit or "" for series in measurements.series})
    if not named[0]:
        return "relative", "the data name no unit (`unit=` gives one)"
    if all(units.is_concentration(unit) and units.conversion(unit, named[0]) for unit in named):
        if not any(s.initial for s in pathway.species) and not any(r.km or r.km_levels for r in pathway.reactions):
            return "relative", f"{pathway.name} has no Km or concentration to set the data's concentrations against"
        return (
            "absolute",
            f'the data are concentrations ({", ".join(named)}); `scale="relative"` resolves small changes',
        )
    return "relative", f"the data ({', '.join(named)}) are not on one scale of concentration"


def put_on_scale(setup: Setup, time_steps: TimeSteps | None) -> Scaled:
    pathway, measurements, levels, steps = setup.pathway, setup.matching.measurements, setup.levels, setup.steps
    stimulus, relative = next(filter(None, setup.stimuli.values()), None), setup.scale == "relative"
    if time_steps and not all(time_steps.hold(series.times) for series in measurements.series):
        time_steps = None
    changes, notes = None, []
    if relative or setup.encoding.reads_changes:
        start = choose_baseline(
            measurements, baseline=setup.baseline, initial=pathway.initial, initial_unit=pathway.unit, stimulus=stimulus
        )
        bands = levels if relative else None
        changes = discretize_changes(measurements, start, levels=bands, steps=steps, time_steps=time_steps)
        time_steps = changes.time_steps
        notes += [*changes.notes, *_stimulus_notes(changes, stimulus)]
    if changes and relative:
        found, pathway = changes, _with_km_levels(pathway, {})
    else:
        found = discretize(measurements, levels=levels, steps=steps, min_levels=_FEWEST_LEVELS, time_steps=time_steps)
        pathway = _on_levels(pathway, found, notes)
    if len(found.times) < 2:
        raise InputError("The data hold one time point, or none after time 0. Add a later one, or give `baseline=`.")
    return Scaled(pathway, found, changes, notes)


def with_baselines(problem: Problem) -> Problem:
    """Return the problem with each species' value before the stimulus, if its rules work with changes."""
    pathway, changes, notes = problem.pathway, problem.changes, list(problem.notes)
    if not problem.encoding.reads_changes or problem.levels is None:
        return problem
    if problem.scale == "relative":
        return replace(problem, baselines=dict.fromkeys(pathway.species_index, 1.0))
    measured = {
        each.species: each.value * (units.conversion(each.unit, problem.levels.unit) or 1)
        for each in (changes.baseline.values if changes and changes.baseline else ())
        if each.experiment == problem.experiment
    }
    factor = units.conversion(pathway.unit, problem.levels.unit) if changes else 1
    given = measured.keys() | {species for species, _, step in problem.observed if step == 0}
    initial = {s.id: s.initial * factor for s in pathway.species if factor and s.initial and s.id not in given}
    if initial:
        notes.append(Routine(f"The pathway's initial concentrations are the baseline of {len(initial)} species."))
    if changes and (unknown := pathway.species_index.keys() - {*initial, *measured, *problem.assumed}):
        names = joined((one.name or one.id for one in pathway.species if one.id in unknown), 3)
        notes.append(
            f"No baseline is known for {names}, so the data tell a fold change only. "
            "A level or concentration there assumes that every starting level is equally likely."
        )
    return replace(problem, baselines=initial | measured, notes=tuple(notes))


def _stimulus_notes(changes: Discretization, stimulus: str | None) -> list[str]:
    """A model often starts just after the pulse, which makes its initial state a poor baseline for the stimulus."""
    sources = {each.source for each in changes.baseline.values if each.species == stimulus} if changes.baseline else ()
    folds = [each.value for each in changes.observations if each.species == stimulus]
    if "initial concentration" not in sources or max(folds, default=2) > 1:
        return []
    return [
        f"The stimulus {stimulus} never exceeds the pathway's initial concentration, so it is read as falling. "
        "If that concentration is already the pulse, give the one before it with `baseline=`."
    ]


def from_levels(
    pathway: Pathway, encoding: Encoding, scale: Scale | None, count: int | None, stimulus: str | None
) -> Problem:
    """Return the problem of a pathway that carries its own observed levels."""
    if not pathway.observed:
        raise InputError(f"{pathway.name} has no observations. Give `measurements=`, or add observed/3 facts to it.")
    if scale == "relative":
        raise InputError("The relative scale needs measurements. Give `measurements=`, or leave out `scale=`.")
    first: dict[tuple[str, int], int] = {}
    for species, level, step in pathway.observed:
        if (other := first.setdefault((species, step), level)) != level:
            raise ContradictionError(
                f"The measured {species}={other} and {species}={level} at step {step} conflict: a species has one "
                "level at a time. The smallest repair is to drop or correct either. In a knowledge base, "
                "`replace=True` lets the new one take the old one's place."
            )
    meaning = Levels.from_edges(pathway.level_edges, pathway.unit) if pathway.level_edges else None
    used = [level for _, level, _ in pathway.observed] + [k for r in pathway.reactions for _, k in r.km_levels]
    count = count or (meaning.count if meaning else max(_FEWEST_LEVELS, max(used) + 1))
    if max(used) >= count or (meaning and meaning.count != count):
        needed = meaning.count if meaning and meaning.count != count else max(used) + 1
        raise InputError(f"The facts of {pathway.name} use {needed} levels, not {count}.")
    steps = max(2, 1 + max(step for _, _, step in pathway.observed))
    if count > MAX_LEVELS or steps > MAX_STEPS:
        raise InputError(
            f"{pathway.name} has {count} levels and {steps} steps. The limits are {MAX_LEVELS} and {MAX_STEPS}."
        )
    notes = list(pathway.notes)
    if meaning:
        found = {(r.id, species): meaning.level_of(km) for r in pathway.reactions for species, km in r.km}
        given = {(r.id, species): level for r in pathway.reactions for species, level in r.km_levels}
        pathway = _with_km_levels(pathway, found | given)
    elif any(dict(r.km).keys() - dict(r.km_levels).keys() for r in pathway.reactions):
        notes.append("The km/3 facts are not used: without data or level_edge/1 facts they cannot be put on levels.")
    times = (None,) * steps
    return Problem(
        pathway, encoding, "absolute", count, meaning, times, pathway.observed, {}, stimulus, notes=tuple(notes)
    )


def _on_levels(pathway: Pathway, discretization: Discretization, notes: list[str]) -> Pathway:
    """Put the pathway's Km values on the data's levels, where both are in one unit."""
    levels = discretization.levels
    km = {(reaction.id, species) for reaction in pathway.reactions for species, _ in reaction.km}
    assumed = levels.unit is None or (pathway.unit is None and units.is_concentration(levels.unit))
    if km and assumed:
        unit = pathway.unit or levels.unit or "not named"
        notes.append(f"The data and the Km values are assumed to share one unit ({unit}).")
    placed = discretization.with_km(pathway, same_unit=assumed)
    notes += placed.notes
    found = {(each.reaction, each.species): each.level for each in placed.km}
    given = {(r.id, species): level for r in pathway.reactions for species, level in r.km_levels}
    given = {key: level for key, level in given.items() if key not in km}
    if given:
        notes.append(f"{len(given)} km_level/3 facts with no Km value are assumed to count the data's levels.")
    return _with_km_levels(pathway, found | {key: min(level, levels.count - 1) for key, level in given.items()})


def _with_km_levels(pathway: Pathway, levels: Mapping[tuple[str, str], int]) -> Pathway:
    reactions = tuple(
        replace(r, km_levels=tuple((s, levels[r.id, s]) for s in r.participants if (r.id, s) in levels))
        if r.km or r.km_levels
        else r
        for r in pathway.reactions
    )
    return replace(pathway, reactions=reactions)
