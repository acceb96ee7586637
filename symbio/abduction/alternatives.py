"""Hypotheses about changes that differ in substance.

The runners-up of the likeliest assignment differ from it by one band of one species, which tells a reader nothing. So
each alternative here is the likeliest assignment in which one doubtful level is far from where the best has it: on the
other side of the baseline, or else two levels away.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from clingo import Symbol

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.likeliest import likeliest
from symbio.abduction.engine.minimal import Ranked
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.marginals import Marginal
from symbio.abduction.problem import Problem
from symbio.abduction.wording import Cell, level_in
from symbio.progress import Deadline

WORTH_LISTING = 0.1
"""The least probability of a departure."""
_EXACT_WORK = 1_000_000
"""Alternatives times the edges of the exact circuit stay below this."""
_WORK = 60_000
"""The most values of variables that are passed over for all alternatives together."""
_MOST = 4


class Departure(NamedTuple):
    """What sets an alternative apart: a species has one of some levels that are far from the best hypothesis's."""

    species: str
    step: int
    levels: tuple[int, ...]
    probability: float


def far_apart(one: int, other: int, baseline: int | None) -> bool:
    """`baseline` is the level of no change, on the relative scale."""
    if baseline is None or baseline in (one, other):
        return abs(one - other) >= 2 and other != baseline
    return (one > baseline) != (other > baseline)


def alternatives(
    problem: Problem,
    worlds: Worlds,
    weights: Floats,
    best: Ranked,
    marginals: Sequence[Marginal],
    most: int,
    deadline: Deadline,
) -> list[tuple[Ranked, Departure]]:
    """Return the alternatives, the likeliest first."""
    baseline = problem.levels.baseline_level if problem.levels else None
    most = min(most, _MOST, _WORK // max(len(weights), 1), _EXACT_WORK // max(worlds.inference.edges, 1))
    hidden = {(each.species, each.step) for each in marginals if not each.measured}
    found: list[tuple[Ranked, Departure]] = []
    shown: set[str] = set()
    for departure in sorted(_departures(best, marginals, baseline), key=lambda each: -round(each.probability, 6)):
        if len(found) >= most:
            break
        if departure.species not in shown and (other := _given(worlds, weights, departure, hidden, deadline)):
            found.append((other, departure))
            shown |= {species for species, _ in differing(best.atoms, other.atoms, baseline)}
    return sorted(found, key=lambda each: -each[0].log_score)


def differing(best: Collection[Symbol], other: Collection[Symbol], baseline: int | None) -> dict[Cell, int]:
    """Return the levels of one assignment that are far from those of the best."""
    before = {level.cell: level.level for level in map(level_in, best) if level}
    after = {level.cell: level.level for level in map(level_in, other) if level}
    return {cell: level for cell, level in after.items() if cell in before and far_apart(before[cell], level, baseline)}


def _departures(best: Ranked, marginals: Sequence[Marginal], baseline: int | None) -> Iterator[Departure]:
    taken = {level.cell: level.level for level in map(level_in, best.atoms) if level}
    for each in marginals:
        if each.status in ("likely", "uncertain") and (own := taken.get((each.species, each.step))) is not None:
            shown = {own, own if each.level is None else each.level}
            far = [
                level
                for level in range(len(each.probabilities))
                if all(far_apart(one, level, baseline) for one in shown)
            ]
            for side in ([level for level in far if level < own], [level for level in far if level > own]):
                if (chance := sum(each.probabilities[level] for level in side)) >= WORTH_LISTING:
                    yield Departure(each.species, each.step, tuple(side), chance)


def _given(
    worlds: Worlds, weights: Floats, departure: Departure, hidden: Collection[Cell], deadline: Deadline
) -> Ranked | None:
    """Return the likeliest assignment that makes a departure, with its probability among all assignments."""
    cell, network = (departure.species, departure.step), worlds.network
    if (variable := network.level_variables.get(cell)) is None:
        return None
    atoms = [atom for level, atom in worlds.program.levels[cell].items() if level in departure.levels]
    narrowed = weights.copy()
    for value in range(worlds.inference.sizes[variable]):
        if not any(network.holds(atom, value) for atom in atoms):
            narrowed[worlds.inference.bases[variable] + value] *= 1e-12
    supposed = copy(worlds)  # so that belief propagation's messages stay those of the answer
    supposed.inference = copy(worlds.inference)
    supposed.inference.beliefs = copy(worlds.inference.beliefs)
    ranked, _ = likeliest(supposed, narrowed, None, hidden, 1, deadline)
    levels = [level.level for level in map(level_in, ranked[0].atoms) if level and level.cell == cell]
    if not set(levels).intersection(departure.levels):
        return None
    return ranked[0]._replace(log_score=ranked[0].log_score + math.log(departure.probability))
