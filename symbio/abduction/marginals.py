"""Each species' level at each step, with its probabilities and its estimate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.estimates import Range, fold_ranges, value_range
from symbio.abduction.problem import Problem
from symbio.abduction.wording import Cell, as_level
from symbio.arrays import NO_PATH, path_lengths

Status = Literal[
    "measured",
    "baseline",
    "accepted",
    "forced",
    "likely",
    "uncertain",
    "assumed",
    "forecast",
    "unconstrained",
    "not derived",
]
_CERTAIN = 1 - 1e-9
_POSSIBLE = 0.01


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
    """The level of the estimate, or where there is none the likeliest."""
    status: Status
    estimate: float | None
    """The median concentration, or on the relative scale fold change."""
    interval: tuple[float, float] | None = None
    """The central 80% of the estimate. For a measured value it is that of its replicates' mean."""
    p_up: float | None = None
    p_down: float | None = None
    """The probabilities of lying above and below the baseline's band, when the encoding works with changes."""
    fold: float | None = None
    """The fold change from the baseline. It can be known where the concentration is not."""
    fold_interval: tuple[float, float] | None = None


def marginals_of(problem: Problem, worlds: Worlds, weights: Floats, probabilities: Floats) -> tuple[Marginal, ...]:
    levels = _levels(problem, worlds, probabilities)
    bands = levels if problem.scale == "relative" else _bands(problem, worlds, probabilities)
    folds = fold_ranges(problem, bands) if problem.changes else {}
    status = _Statuses(problem, worlds, _untouched(worlds, weights, probabilities))
    marginals = []
    for species in problem.pathway.species_index:
        for step, time in enumerate(problem.times):
            key = species, step
            chances, fold = levels[key], folds.get(key)
            found = value_range(problem, key, chances, fold)
            level = _shown_level(problem, chances, found)
            up, down = _sides(bands[key]) if fold else (None, None)
            marginals.append(
                Marginal(
                    species,
                    step,
                    time,
                    key in status.observed,
                    tuple(chances),
                    level,
                    status.of(key, chances, level, (up or 0) + (down or 0)),
                    found and found.middle,
                    found and (found.low, found.high),
                    up,
                    down,
                    fold and fold.middle,
                    fold and (fold.low, fold.high),
                )
            )
    return tuple(marginals)


def _sides(bands: Sequence[float]) -> tuple[float, float]:
    unchanged = len(bands) // 2
    return sum(bands[unchanged + 1 :]), sum(bands[:unchanged])


def _shown_level(problem: Problem, chances: Sequence[float], found: Range | None) -> int | None:
    """Return the level of the estimate, unless the rules all but exclude that one; else the likeliest."""
    if found and problem.levels and chances[level := problem.levels.level_of(found.middle)] > _POSSIBLE:
        return level
    return chances.index(max(chances)) if max(chances) >= 1 - _CERTAIN else None


class _Statuses:
    def __init__(self, problem: Problem, worlds: Worlds, untouched: set[int]) -> None:
        self.problem, self.worlds, self.untouched = problem, worlds, untouched
        self.observed = {(species, step) for species, _, step in problem.observed}
        self.accepted = {level.cell for atom in worlds.known if (level := as_level(atom))}
        self.informed = _reached_by_data(problem) if problem.forecast else _linked_to_data(problem)

    def of(self, key: Cell, chances: Sequence[float], level: int | None, moved: float) -> Status:
        problem, (species, step) = self.problem, key
        if key in self.observed:
            return "measured"
        if step == 0 and species in problem.baselines:
            return "baseline"
        if key in self.accepted:
            return "accepted"
        if level is None:
            return "not derived"
        if chances[level] > _CERTAIN and self.worlds.program.monotone:
            return "forced"
        if step and species in problem.assumed:
            return "assumed"
        # The forecast can see a change in a species that no reaction leads to, from its chemistry.
        cut_off = species not in self.informed and (not problem.forecast or moved < 0.5)
        if cut_off or step not in problem.own_steps:
            return "unconstrained"
        if self.worlds.network.level_variables.get(key) in self.untouched:
            return "unconstrained"
        if species not in problem.grounded:
            return "forecast"
        anchored = problem.changes is None or species in problem.baselines  # a fold change alone fixes no level
        return "likely" if chances[level] > 0.5 and anchored else "uncertain"


def _levels(problem: Problem, worlds: Worlds, probabilities: Floats) -> dict[Cell, list[float]]:
    """Return each level's probability. Outside the part that the rules were given, it follows from the forecast."""
    derived, every = worlds.marginals(probabilities), range(problem.level_count)
    set_aside = {level.cell for index in worlds.unexplained if (level := as_level(worlds.program.evidence[index]))}
    derived |= {
        (species, step): {level: 1.0} for species, level, step in problem.observed if (species, step) in set_aside
    }
    found: dict[Cell, list[float]] = {}
    for row, species in enumerate(problem.pathway.species_index):
        if species in problem.grounded:
            course = [[derived.get((species, step), {}).get(level, 0.0) for level in every] for step in problem.steps]
        elif problem.scale == "relative":
            course = problem.forecast_bands[row].tolist()
        else:
            ends = np.eye(problem.level_count)[list(problem.moves(species).values())]
            course = (problem.forecast_bands[row] @ ends.mean(0)).tolist()
        found |= {(species, step): chances for step, chances in enumerate(course)}
    return found


def _bands(problem: Problem, worlds: Worlds, probabilities: Floats) -> dict[Cell, list[float]]:
    """Return the probability of each band of change on the absolute scale: measured, or abduced as change/3."""
    if problem.changes is None:
        return {}
    certain, found = np.eye(problem.changes.levels.count).tolist(), {}
    for row, species in enumerate(problem.pathway.species_index):
        found[species, 0] = certain[len(certain) // 2]
        if species not in problem.grounded:
            found |= {(species, step): bands for step, bands in enumerate(problem.forecast_bands[row].tolist())}
    found |= {(each.species, each.step): certain[each.level] for each in problem.observed_changes}
    for group, base in zip(worlds.program.groups, worlds.inference.bases.tolist(), strict=False):
        first = group.symbols[0]
        if len(group.atoms) == len(certain) and first.name == "change" and (change := as_level(first)):
            found[change.cell] = probabilities[base : base + len(certain)].tolist()
    return found


def _reached_by_data(problem: Problem) -> set[str]:
    """Return the species that a measured one or the stimulus acts on, however indirectly."""
    pathway = problem.pathway
    pairs = [(source, target) for source, own in enumerate(pathway.influence.targets) for target in own]
    sources, targets = np.array(pairs, np.intp).reshape(-1, 2).T
    starts = np.isin(list(pathway.species_index), [*problem.measured, *problem.pooled, problem.stimulus or ""])[:, None]
    return set(compress(pathway.species_index, path_lengths(sources, targets, starts)[:, 0] < NO_PATH))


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
