"""The facts that an encoding reads, besides the pathway's own."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np

from symbio.abduction.problem import Problem
from symbio.asp import quote
from symbio.discretization import Discretization, Levels

_FORECAST_SCALE = 1_000_000


def facts_of(problem: Problem) -> str:
    """Return one fact a line."""
    changes, part = problem.changes, problem.part
    pathway = part.pathway if part else problem.pathway
    species, known = pathway.species_index, problem.baseline_levels
    lines = [
        *problem.encoding.facts_of(pathway),
        f"scale({problem.scale}).",
        f"level(0..{problem.level_count - 1}).",
        f"step(0..{len(problem.times) - 1}).",
        *(f"observed({quote(key)},{level},{step})." for key, level, step in problem.observed),
        *(f"baseline({quote(key)},{known[key]})." for key in species if key in known),
        *(f"exempt({quote(key)})." for key in species if _is_exempt(problem, key)),
    ]
    if problem.discretization:
        lines.append("discretized.")
    if problem.stimulus is not None:
        lines.append(f"stimulus({quote(problem.stimulus)}).")
    if problem.encoding.reads_changes:
        lines += _band_facts(problem, changes, species) if changes else _level_facts(problem)
    if changes and problem.forecast:
        lines += _forecast_facts(problem, changes, species)
    return "\n".join(sorted(lines)) + "\n"  # sorted, so that ties never depend on the order of a file


def _is_exempt(problem: Problem, species: str) -> bool:
    """Whether the rules cannot hold a species to a balance. In a batch, none starts from one."""
    if not problem.forecast or problem.pathway.get_species(species).fixed:
        return False
    return (
        problem.forecast.batch
        or species in problem.assumed
        or species in problem.pooled
        or bool(problem.part and species in problem.part.edge)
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


def _forecast_facts(problem: Problem, changes: Discretization, species: Collection[str]) -> Iterator[str]:
    assert problem.forecast is not None
    yield f"unforeseen({round(100 * (1 - problem.forecast.weights.get('kinetics', 0)))})."
    seen = {(key, step) for key, _, step in problem.observed}
    rows, bands = [problem.pathway.species_index[key] for key in species], _bands(changes.levels)
    weights = 1 + np.rint(problem.forecast_bands[rows] * _FORECAST_SCALE).astype(int)
    for key, course in zip(species, weights.tolist(), strict=True):
        start = f"forecast({quote(key)}"
        for step, row in enumerate(course):
            if step and (key, step) not in seen:
                yield from [f"{start},{band},{step},{weight})." for band, weight in zip(bands, row, strict=True)]
