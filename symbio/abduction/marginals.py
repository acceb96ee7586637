"""Each species' level at each step, with its probabilities and its estimate."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.problem import Problem
from symbio.abduction.wording import as_level
from symbio.discretization import Levels

Status = Literal["measured", "baseline", "accepted", "forced", "likely", "uncertain", "unconstrained", "not derived"]
_CERTAIN = 1 - 1e-9


@dataclass(frozen=True)
class Marginal:
    """The level of one species at one step, over all accepted worlds."""

    species: str
    step: int
    time: float | None
    measured: bool
    probabilities: tuple[float, ...]
    """One for each level. They sum to less than 1 where the rules may derive no level."""
    level: int | None
    """The likeliest level."""
    status: Status
    estimate: float | None
    """A concentration, or on the relative scale a fold change."""
    p_up: float | None = None
    p_down: float | None = None
    """The probabilities of lying above and below the baseline's band, when the encoding works with changes."""
    fold: float | None = None
    """The fold change from the baseline. It can be known where the concentration is not."""


def marginals_of(problem: Problem, worlds: Worlds, weights: Floats, probabilities: Floats) -> tuple[Marginal, ...]:
    derived, changes = worlds.marginals(probabilities), _changes(problem, worlds, probabilities)
    observed = {(species, step): level for species, level, step in problem.observed}
    set_aside = {level.cell for index in worlds.unexplained if (level := as_level(worlds.program.evidence[index]))}
    accepted = {level.cell for atom in worlds.known if (level := as_level(atom))}
    untouched, informed = _untouched(worlds, weights, probabilities), _linked_to_data(problem)

    def status(key: tuple[str, int], best: float) -> Status:
        if key in observed:
            return "measured"
        if key[1] == 0 and key[0] in problem.baselines:
            return "baseline"
        if key in accepted:
            return "accepted"
        if best < 1 - _CERTAIN:
            return "not derived"
        if best > _CERTAIN and worlds.program.monotone:
            return "forced"
        if key[0] not in informed or worlds.network.level_variables.get(key) in untouched:
            return "unconstrained"
        anchored = problem.changes is None or key[0] in problem.baselines  # a fold change alone fixes no level
        return "likely" if best > 0.5 and anchored else "uncertain"

    marginals = []
    for species in problem.pathway.species_index:
        folds = problem.changes and problem.own_bands.get(species, problem.changes.levels)
        for step, time in enumerate(problem.times):
            key = species, step
            levels = {observed[key]: 1.0} if key in set_aside and key in observed else derived.get(key, {})
            chances = tuple(levels.get(level, 0.0) for level in range(problem.level_count))
            mode = chances.index(max(chances)) if max(chances) >= 1 - _CERTAIN else None
            bands = chances if problem.scale == "relative" else changes.get(key)
            fold = median(bands, folds) if bands and any(bands) and folds else None
            estimate, baseline = problem.values.get(key), problem.baselines.get(species)
            if estimate is not None:
                fold = estimate / baseline if baseline and fold else fold
            elif fold and baseline is not None:  # bands are finer than levels
                estimate = baseline * fold
            elif problem.levels and time is not None and mode is not None:
                estimate = median(chances, problem.levels)
            marginal = Marginal(
                species, step, time, key in observed, chances, mode, status(key, max(chances)), estimate
            )
            if bands:
                unchanged = len(bands) // 2
                marginal = replace(marginal, p_up=sum(bands[unchanged + 1 :]), p_down=sum(bands[:unchanged]), fold=fold)
            marginals.append(marginal)
    return tuple(marginals)


def _changes(problem: Problem, worlds: Worlds, probabilities: Floats) -> dict[tuple[str, int], list[float]]:
    """Return the probability of each band of change on the absolute scale: measured, or abduced as change/3."""
    if problem.changes is None or problem.scale == "relative":
        return {}
    certain = np.eye(problem.changes.levels.count).tolist()
    found = {(species, 0): certain[len(certain) // 2] for species in problem.pathway.species_index}
    found |= {(each.species, each.step): certain[each.level] for each in problem.observed_changes}
    for group, base in zip(worlds.program.groups, worlds.inference.bases.tolist(), strict=False):
        first = group.symbols[0]
        if len(group.atoms) == len(certain) and first.name == "change" and (change := as_level(first)):
            found[change.cell] = probabilities[base : base + len(certain)].tolist()
    return found


def _linked_to_data(problem: Problem) -> set[str]:
    """Return the species that some chain of reactions joins to a measured one or to the stimulus."""
    neighbours = defaultdict(list)
    for reaction in problem.pathway.reactions:
        participants = reaction.participants
        for species in participants:
            neighbours[species].append(participants)
    linked = {*problem.measured, problem.stimulus or ""}
    pending = list(linked)
    while pending:
        found = set().union(*neighbours[pending.pop()]) - linked
        linked |= found
        pending += found
    return linked


def _untouched(worlds: Worlds, weights: Floats, probabilities: Floats) -> set[int]:
    """Return the groups whose probabilities are still those of their kind: the data say nothing about them."""
    if not len(weights):
        return set()
    moved = np.maximum.reduceat(np.abs(probabilities - weights), worlds.inference.bases[:-1]).tolist()
    return {index for index, group in enumerate(worlds.program.groups) if group.kind and moved[index] < 1e-9}


def median(chances: Sequence[float], levels: Levels) -> float:
    """Return the median value, with each level's probability spread evenly on either side of its centre."""
    remaining, level = sum(chances) / 2, 0
    while remaining > chances[level]:
        remaining -= chances[level]
        level += 1
    forward, back = (math.log, math.exp) if levels.log else (float, float)
    centre, offset = forward(levels.centres[level]), 2 * remaining / chances[level] - 1
    edge = level if offset > 0 else level - 1
    if 0 <= edge < len(levels.edges):
        centre += abs(offset) * (forward(levels.edges[edge]) - centre)
    return back(centre)
