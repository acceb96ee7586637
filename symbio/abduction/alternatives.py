"""The hypotheses of a noisy encoding, and among those about changes the ones that differ in substance.

The runners-up of the likeliest assignment differ from it by one band of one species, which tells a reader nothing. So
each alternative here is the likeliest assignment in which one doubtful level is far from where the best has it: on the
other side of the baseline, or else two levels away.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from clingo import Symbol

from symbio.abduction.engine.likeliest import Assignment, Likeliest
from symbio.abduction.engine.minimal import Ranked
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.marginals import Marginal
from symbio.abduction.problem import Problem
from symbio.abduction.wording import Cell, level_atom, level_in
from symbio.progress import Deadline

_WORTH_LISTING = 0.1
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


def _far_apart(one: int, other: int, baseline: int | None) -> bool:
    """`baseline` is the level of no change, on the relative scale."""
    if baseline is None or baseline in (one, other):
        return abs(one - other) >= 2 and other != baseline
    return (one > baseline) != (other > baseline)


class Assignments:
    """The likeliest assignments of a problem's unmeasured levels."""

    def __init__(self, problem: Problem, posterior: Posterior, deadline: Deadline) -> None:
        self._posterior, worlds = posterior, posterior.worlds
        self._baseline = problem.levels.baseline_level if problem.levels else None
        measured = {(species, step) for species, _, step in problem.observed}
        self._variables = {
            cell: variable
            for cell, variable in worlds.network.level_variables.items()
            if cell not in measured and cell[0] in problem.pathway.species_index and cell[1] in problem.steps
        }
        self._search = Likeliest(posterior, self._variables.values(), deadline)
        self.proved = self._search.proved
        self._held = cache(worlds.network.levels_held)

    def best(self, limit: int) -> list[Ranked]:
        return list(map(self._ranked, self._search.best(limit)))

    def distinct(self, marginals: Sequence[Marginal], limit: int) -> tuple[list[Ranked], list[Departure]]:
        """Return the best and then its alternatives, the likeliest first; and what sets each of those apart."""
        (best,) = self._search.best(1)
        inference, taken = self._posterior.worlds.inference, self._levels(best)
        most = min(limit - 1, _MOST, _WORK // max(len(inference.owner), 1), _EXACT_WORK // max(inference.edges, 1))
        departures = _departures(taken, marginals, self._baseline) if most else ()
        found: list[tuple[Assignment, Departure]] = []
        shown: set[str] = set()
        for departure in sorted(departures, key=lambda each: -round(each.probability, 6)):
            if len(found) == most:
                break
            if departure.species not in shown and (other := self._given(departure, best)):
                found.append((other, departure))
                shown |= {species for species, _ in _far_from(taken, self._levels(other), self._baseline)}
        found.sort(key=lambda each: -each[0].log_score)
        return [self._ranked(best), *(self._ranked(each) for each, _ in found)], [departure for _, departure in found]

    def _given(self, departure: Departure, best: Assignment) -> Assignment | None:
        cell = departure.species, departure.step
        variable = self._variables[cell]
        every = range(self._posterior.worlds.inference.sizes[variable])
        values = [value for value in every if not {*departure.levels}.isdisjoint(self._held(cell, value))]
        return self._search.given(variable, values, best)

    def _all_levels(self, assignment: Assignment) -> Iterator[tuple[Cell, int]]:
        values = assignment.values | self._posterior.worlds.inference.fixed
        return ((cell, x) for cell, variable in self._variables.items() for x in self._held(cell, values[variable]))

    def _levels(self, assignment: Assignment) -> dict[Cell, int]:
        return dict(self._all_levels(assignment))

    def _ranked(self, assignment: Assignment) -> Ranked:
        atoms = (level_atom(species, level, step) for (species, step), level in self._all_levels(assignment))
        known = set(self._posterior.worlds.known)
        return Ranked(assignment.log_score, tuple([atom for atom in atoms if not known or atom not in known]))


def differing(best: Collection[Symbol], other: Collection[Symbol], baseline: int | None) -> list[Cell]:
    """Return where one assignment is far from the best."""

    def own(atoms: Collection[Symbol], shared: set[Symbol]) -> dict[Cell, int]:
        return {level.cell: level.level for atom in atoms if atom not in shared and (level := level_in(atom))}

    return _far_from(own(best, set(other)), own(other, set(best)), baseline)


def _far_from(best: Mapping[Cell, int], other: Mapping[Cell, int], baseline: int | None) -> list[Cell]:
    return [cell for cell, level in other.items() if _far_apart(best.get(cell, level), level, baseline)]


def _departures(taken: Mapping[Cell, int], marginals: Sequence[Marginal], baseline: int | None) -> Iterator[Departure]:
    @cache
    def sides(own: int, shown: int, count: int) -> tuple[tuple[int, ...], ...]:
        far = [x for x in range(count) if _far_apart(own, x, baseline) and _far_apart(shown, x, baseline)]
        return tuple(level for level in far if level < own), tuple(level for level in far if level > own)

    for each in marginals:
        if each.status in ("likely", "uncertain") and (own := taken.get((each.species, each.step))) is not None:
            for side in sides(own, own if each.level is None else each.level, len(each.probabilities)):
                if (chance := sum(map(each.probabilities.__getitem__, side))) >= _WORTH_LISTING:
                    yield Departure(each.species, each.step, side, chance)
