"""Which abduced levels and accepted facts rest on a baseline that was only assumed. It solves nothing again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from clingo import Symbol

from symbio.abduction import Problem
from symbio.abduction.wording import level_in

UNKNOWN, INITIAL, FIRST_POINT = "unknown", "initial concentration", "first time point"
_SPAN = 0.8, 1.2
_MOST_SPECIES = 150


class Reliance(NamedTuple):
    species: str
    baseline: str
    """The species whose baseline it rests on: itself, or one that it is likely not robust to."""
    source: str
    """What stood in for that baseline: INITIAL, FIRST_POINT, or UNKNOWN for every level alike."""
    steps: tuple[int, ...]
    """Those at which an error of 20% in the baseline can change the level."""
    p_robust: float | None
    """Of the species to another's starting amount."""
    accepted: tuple[str, ...] = ()
    """The accepted facts about the species at those steps."""


def assumed_baselines(problem: Problem) -> dict[str, str]:
    """Return what stood in for each baseline that was not measured. A fold change needs none but the measured ones."""
    if not problem.changes or not problem.changes.baseline:
        return {}
    sources: dict[str, str] = {}
    if problem.scale == "absolute":
        sources = {key: INITIAL if key in problem.baselines else UNKNOWN for key in problem.pathway.species_index}
    sources |= {
        one.species: one.source for one in problem.changes.baseline.values if one.experiment == problem.experiment
    }
    return {key: source for key, source in sources.items() if source in (UNKNOWN, INITIAL, FIRST_POINT)}


def resting_on_assumptions(problem: Problem, known: Sequence[Symbol], notes: list[str]) -> tuple[Reliance, ...]:
    """Return a row for each abduced species and assumed baseline that it rests on, those with accepted facts first."""
    if not (assumed := assumed_baselines(problem)) or problem.forecast is None:
        return ()
    seen = {(species, step) for species, _, step in problem.observed}
    abduced = {
        key: [step for step in problem.steps if (key, step) not in seen] for key in problem.pathway.species_index
    }
    found = list(_on_their_own(problem, assumed, abduced))
    if len(problem.pathway.species) <= _MOST_SPECIES:
        found += _on_others(problem, assumed, abduced)
    else:
        notes.append(f"Above {_MOST_SPECIES} species, each level is checked against its own assumed baseline only.")
    facts = [(level, str(atom)) for atom in known if (level := level_in(atom))]
    found = [
        one._replace(
            accepted=tuple(text for fact, text in facts if fact.species == one.species and fact.step in one.steps)
        )
        for one in found
    ]
    return tuple(sorted((one for one in found if one.steps), key=lambda one: not one.accepted))


def _on_their_own(problem: Problem, assumed: dict[str, str], abduced: dict[str, list[int]]) -> Iterator[Reliance]:
    assert problem.forecast is not None and problem.levels is not None
    for key, source in assumed.items():
        steps = abduced[key] if problem.scale == "absolute" else [step for step in abduced[key] if step]
        if source != UNKNOWN:
            values = problem.baselines[key] * np.exp(problem.forecast.median[problem.pathway.species_index[key]])
            steps = [step for step in steps if len({problem.levels.level_of(values[step] * x) for x in _SPAN}) > 1]
        yield Reliance(key, key, source, tuple(steps), None)


def _on_others(problem: Problem, assumed: dict[str, str], abduced: dict[str, list[int]]) -> Iterator[Reliance]:
    from symbio.robustness import predict_robustness

    pathway, later = problem.pathway, {key: tuple(filter(None, steps)) for key, steps in abduced.items()}
    if problem.scale == "absolute":
        # The Km values are in the pathway's unit, and the baselines in that of the data.
        species = tuple(replace(one, initial=problem.baselines.get(one.id)) for one in pathway.species)
        pathway = replace(pathway, species=species, reactions=tuple(replace(one, km=()) for one in pathway.reactions))
    outputs = [key for key, steps in later.items() if steps]
    pairs = predict_robustness(pathway, assumed, outputs, explain=False, simulate=False).pairs if outputs else ()
    sensitive = [
        pair for pair in pairs if pair.input != pair.output and pair.p_robust is not None and pair.p_robust <= 0.5
    ]
    for pair in sorted(sensitive, key=lambda pair: pair.p_robust or 0):
        yield Reliance(pair.output, pair.input, assumed[pair.input], later[pair.output], pair.p_robust)
