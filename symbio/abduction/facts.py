"""The facts that an encoding reads, besides the pathway's own."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from symbio.abduction.focus import MOST_SPECIES_WHOLE, Part, part_around
from symbio.abduction.problem import Problem
from symbio.chemistry import units
from symbio.discretization import Discretization, Levels
from symbio.pathway import quote
from symbio.wording.phrases import joined
from symbio.wording.remarks import Routine

EVERYTHING = "all"
_FORECAST_SCALE = 1_000_000


def with_baselines(problem: Problem) -> Problem:
    if not problem.encoding.reads_changes:
        return problem
    notes = list(problem.notes)
    return replace(problem, baselines=_baselines(problem, notes), notes=tuple(notes))


def with_facts(problem: Problem, focus: Collection[str] = ()) -> Problem:
    """Return the problem with its facts. Those of a large pathway hold only a part, which takes in `focus`."""
    changes, part = problem.changes, _part(problem, focus)
    pathway = part.pathway if part else problem.pathway
    species, known = pathway.species_index, problem.baseline_levels
    lines = [
        *problem.encoding.facts_of(pathway),
        f"scale({problem.scale}). level(0..{problem.level_count - 1}). step(0..{len(problem.times) - 1}).",
        *(f"observed({quote(key)},{level},{step})." for key, level, step in problem.observed),
        *(f"baseline({quote(key)},{known[key]})." for key in species if key in known),
        *(f"exempt({quote(key)})." for key in species if _is_exempt(problem, part, key)),
    ]
    if problem.discretization:
        lines.append("discretized.")
    if problem.stimulus is not None:
        lines.append(f"stimulus({quote(problem.stimulus)}).")
    if problem.encoding.reads_changes:
        lines += _band_facts(problem, changes, species) if changes else _level_facts(problem)
    if changes and problem.forecast:
        lines += _forecast_facts(problem, changes, species)
    # Sorted, so that ties never depend on the order of a file.
    facts = "\n".join(sorted(lines)) + "\n"
    return replace(problem, facts=facts, part=part and frozenset(species), focus=frozenset(focus))


def focused(problem: Problem, species: Collection[str]) -> Problem:
    """Return the problem with the rules applied to these species too, if they were left out."""
    if problem.part is None or problem.focus >= {*species}:
        return problem
    return with_facts(problem, {*problem.focus, *species})


def _part(problem: Problem, focus: Collection[str]) -> Part | None:
    """Only rules that can exempt a species from its balance can be given a part."""
    large = len(problem.pathway.species) > MOST_SPECIES_WHOLE and EVERYTHING not in focus
    if not (large and problem.forecast and problem.encoding.mentions("exempt")):
        return None
    given = [*problem.measured, *filter(None, [problem.stimulus])]
    return part_around(problem.pathway, given, {*focus, *problem.encoding.outline.named_ids})


def _is_exempt(problem: Problem, part: Part | None, species: str) -> bool:
    """Whether the rules cannot hold a species to a balance. In a batch, none starts from one."""
    if not problem.forecast or problem.pathway.get_species(species).fixed:
        return False
    return (
        problem.forecast.batch
        or species in problem.assumed
        or species in problem.pooled
        or bool(part and species in part.edge)
    )


def _bands(levels: Levels) -> range:
    return range(-(levels.count // 2), levels.count // 2 + 1)


def _level_facts(problem: Problem) -> Iterator[str]:
    """With levels and no values, a band is one level."""
    levels = range(problem.level_count)
    yield f"band({1 - len(levels)}..{len(levels) - 1})."
    for species in map(quote, problem.pathway.species_index):
        yield from (f"moves({species},{start},{end - start},{end})." for start in levels for end in levels)


def _band_facts(problem: Problem, changes: Discretization, species: Collection[str]) -> Iterator[str]:
    bands = _bands(changes.levels)
    yield f"band({bands[0]}..{bands[-1]})."
    for each in problem.observed_changes:
        yield f"observed_change({quote(each.species)},{bands[each.level]},{each.step})."
    for key in species:
        for start, ends in problem.moves(key).items():
            yield from (f"moves({quote(key)},{start},{band},{end})." for band, end in zip(bands, ends, strict=True))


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
        notes.append(Routine(f"The pathway's initial concentrations are the baseline of {len(initial)} species."))
    if changes and (unknown := pathway.species_index.keys() - {*initial, *measured, *problem.assumed}):
        names = joined((one.name or one.id for one in pathway.species if one.id in unknown), 3)
        notes.append(
            f"No baseline is known for {names}, so the data tell a fold change only. "
            "A level or concentration there assumes that every starting level is equally likely."
        )
    return initial | measured


def _forecast_facts(problem: Problem, changes: Discretization, species: Collection[str]) -> Iterator[str]:
    assert problem.forecast is not None
    yield f"unforeseen({round(100 * (1 - problem.forecast.weights.get('kinetics', 0)))})."
    seen = {(key, step) for key, _, step in problem.observed}
    for key in species:
        weights = 1 + np.rint(problem.forecast_bands[problem.pathway.species_index[key]] * _FORECAST_SCALE).astype(int)
        for step, row in enumerate(weights.tolist()):
            if step and (key, step) not in seen:
                pairs = zip(_bands(changes.levels), row, strict=True)
                yield from (f"forecast({quote(key)},{band},{step},{weight})." for band, weight in pairs)
