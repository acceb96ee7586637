"""From a pathway and measurements to a problem: match names, choose the scale, discretize, write the facts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from symbio.abduction.encoding import Encoding, Sources, read_encoding
from symbio.abduction.facts import with_facts
from symbio.abduction.problem import Problem, Scale
from symbio.chemistry import units
from symbio.discretization import Discretization, Levels, TimeSteps, choose_baseline, discretize, discretize_changes
from symbio.errors import ContradictionError, InputError, unknown_name
from symbio.measurements import Measurements, match, match_names, read_baseline, read_measurements
from symbio.measurements.matching import NameMap
from symbio.pathway import Pathway

if TYPE_CHECKING:
    import pandas as pd

MAX_LEVELS = 15
MAX_STEPS = 1000
_FEWEST_LEVELS = 3
"""Fewer cannot tell "far above Km" from "at Km"."""


def prepare(
    pathway: Pathway,
    measurements: Measurements | pd.DataFrame | None = None,
    *,
    encoding: Encoding | Sources | None = None,
    scale: Scale | None = None,
    stimulus: str | None = None,
    baseline: Measurements | pd.DataFrame | Mapping[str, float] | None = None,
    levels: int | Levels | None = None,
    steps: int = 10,
    time_steps: TimeSteps | None = None,
    name_map: Path | Mapping[str, str] | None = None,
    experiment: str | None = None,
    seed: int = 0,
) -> Problem:
    """Set up a problem. Without measurements it takes the levels that the pathway's own facts give.

    `time_steps` from an earlier problem are kept for as long as they hold every sampled time.
    """
    if not isinstance(encoding, Encoding):
        encoding = read_encoding(encoding or default_encoding(pathway, has_data=measurements is not None))
    if scale and encoding.needs_scale not in (None, scale):
        raise InputError(f"{encoding.name} needs the {encoding.needs_scale} scale. Leave out --scale, or --encoding.")
    stimulus = species_named(pathway, stimulus, name_map)
    if measurements is None:
        count = levels.count if isinstance(levels, Levels) else levels
        problem = _from_levels(pathway, encoding, scale, count, stimulus)
        return with_facts(problem, seed)

    if not isinstance(measurements, Measurements):
        measurements = read_measurements(measurements)
    if not isinstance(baseline, Measurements | None):
        baseline = read_baseline(baseline)
    matching = match(measurements, pathway, name_map).require_any()
    measurements, notes = matching.measurements, [*_reader_notes(pathway), *matching.notes]
    if pathway.observed:
        notes.append(replaced_levels_note(pathway))
    if scale is None:
        scale, why = _choose_scale(pathway, measurements, encoding)
        notes.append(f"The scale is {scale}, because {why}.")
    if baseline is not None:
        baseline = match(baseline, pathway, name_map).require_any().measurements

    if time_steps and not all(time_steps.hold(series.times) for series in measurements.series):
        time_steps = None
    changes = None
    if scale == "relative" or encoding.reads_changes:
        start = choose_baseline(
            measurements, baseline=baseline, initial=pathway.initial, initial_unit=pathway.unit, stimulus=stimulus
        )
        bands = levels if scale == "relative" else None
        changes = discretize_changes(measurements, start, levels=bands, steps=steps, time_steps=time_steps)
        notes += [*changes.notes, *_stimulus_notes(changes, stimulus)]
    if changes and scale == "relative":
        discretization, on_levels = changes, _with_km_levels(pathway, {})
    else:
        shared = changes.time_steps if changes else time_steps
        discretization = discretize(
            measurements, levels=levels, steps=steps, min_levels=_FEWEST_LEVELS, time_steps=shared
        )
        on_levels = _on_levels(pathway, discretization, notes)
    if len(discretization.times) < 2:
        raise InputError("The data hold one time point, or none after time 0. Add a later one, or give --baseline.")

    names = measurements.experiments
    if experiment is None:
        experiment = names[0]
    elif experiment not in names:
        raise unknown_name("experiment", experiment, "the data", names)
    if len(names) > 1:
        notes.append(
            f'The answer is for "{experiment}", one of the experiments {", ".join(names)}. '
            "The others serve only to learn the rules' probabilities; --experiment chooses one."
        )
    shared_notes = tuple(dict.fromkeys([*notes, *discretization.notes]))

    def problem_of(name: str) -> Problem:
        seen = [observation for observation in discretization.observations if observation.experiment == name]
        problem = Problem(
            pathway=on_levels,
            encoding=encoding,
            facts="",
            scale=scale,
            level_count=discretization.levels.count,
            levels=discretization.levels,
            times=tuple(discretization.times),
            observed=tuple((each.species, each.level, each.step) for each in seen),
            values={(each.species, each.step): each.value for each in seen},
            stimulus=stimulus,
            experiment=name,
            matching=matching,
            discretization=discretization,
            changes=changes,
            notes=shared_notes,
        )
        return with_facts(problem, seed)

    others = tuple(problem_of(name).facts for name in names if name != experiment)
    return replace(problem_of(experiment), other_facts=others)


def default_encoding(pathway: Pathway, has_data: bool) -> str:
    """The encoding that a pathway asks for goes with its own levels, and so not with data."""
    return (None if has_data else pathway.encoding) or "kinetic"


def replaced_levels_note(pathway: Pathway) -> str:
    return f"The data take the place of the {len(pathway.observed)} levels that {pathway.name} carries."


def species_named(pathway: Pathway, name: str | None, name_map: NameMap) -> str | None:
    if name is None or name in pathway.species_index:
        return name
    named = match_names([name], pathway, name_map).species_of.get(name, ())
    return pathway.get_species(named[0] if named else name).id


def _reader_notes(pathway: Pathway) -> Sequence[str]:
    """A kinetic model can bring a dozen notes, which would bury those about this run."""
    if pathway.sbml is None or len(pathway.notes) < 3:
        return pathway.notes
    return [
        f"`symbio info` lists {len(pathway.notes)} notes on what was assumed or left out in reading {pathway.name}."
    ]


def _stimulus_notes(changes: Discretization, stimulus: str | None) -> list[str]:
    """A model often starts just after the pulse, which makes its initial state a poor baseline for the stimulus."""
    sources = {each.source for each in changes.baseline.values if each.species == stimulus} if changes.baseline else ()
    folds = [each.value for each in changes.observations if each.species == stimulus]
    if "initial concentration" not in sources or max(folds, default=2) > 1:
        return []
    return [
        f"The stimulus {stimulus} never exceeds the pathway's initial concentration, so it is read as falling. "
        "If that concentration is already the pulse, give the one before it with --baseline."
    ]


def _choose_scale(pathway: Pathway, measurements: Measurements, encoding: Encoding) -> tuple[Scale, str]:
    if encoding.needs_scale:
        return "absolute" if encoding.needs_scale == "absolute" else "relative", f"{encoding.name} needs it"
    named = sorted({series.unit or "" for series in measurements.series})
    if not named[0]:
        return "relative", "the data name no unit (--unit gives one)"
    if all(units.is_concentration(unit) and units.conversion(unit, named[0]) for unit in named):
        if not any(s.initial for s in pathway.species) and not any(r.km or r.km_levels for r in pathway.reactions):
            return "relative", f"{pathway.name} has no Km or concentration to set the data's concentrations against"
        return "absolute", f"the data are concentrations ({', '.join(named)}); --scale relative resolves small changes"
    return "relative", f"the data ({', '.join(named)}) are not on one scale of concentration"


def _from_levels(
    pathway: Pathway, encoding: Encoding, scale: Scale | None, count: int | None, stimulus: str | None
) -> Problem:
    if not pathway.observed:
        raise InputError(f"{pathway.name} has no observations. Give --data, or add observed/3 facts to it.")
    if scale == "relative":
        raise InputError("The relative scale needs measurements. Give --data, or leave out --scale.")
    first: dict[tuple[str, int], int] = {}
    for species, level, step in pathway.observed:
        if (other := first.setdefault((species, step), level)) != level:
            raise ContradictionError(
                f"The measured {species}={other} and {species}={level} at step {step} conflict: a species has one "
                "level at a time. The smallest repair is to drop or correct either. In a knowledge base, "
                "`symbio kb add --replace` lets the new one take the old one's place."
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
        pathway, encoding, "", "absolute", count, meaning, times, pathway.observed, {}, stimulus, notes=tuple(notes)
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
