"""Abduced levels beside the truth and two simple guesses, and how well each of the three does."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any, NamedTuple

from symbio.abduction import Abduction, Marginal, Problem
from symbio.abduction.wording import Cell
from symbio.pathway import Pathway

METHODS = ("abduced", "no_change", "nearest_measured")
MOVED = 0.1
"""A smaller change counts as none."""


class Reading(NamedTuple):
    """One species at one step. What is not known is None."""

    level: int | None = None
    value: float | None = None
    """A concentration, or on the relative scale a fold change."""
    change: float | None = None
    """Since the step `origin`: the log of the fold change or, with no values, the difference in levels."""
    origin: int = 0

    @property
    def way(self) -> str | None:
        if self.change is None:
            return None
        return "up" if self.change > MOVED else "down" if self.change < -MOVED else "same"


class Comparison(NamedTuple):
    species: str
    step: int
    time: float | None
    truth: Reading
    guesses: Mapping[str, Reading]
    probability: float | None
    """What abduction gave to the true level."""

    def row(self, truth: str) -> dict[str, Any]:
        """Return a flat record, in which the truth goes by the given name."""
        row: dict[str, Any] = {"species": self.species, "step": self.step, "time": self.time}
        for name, reading in {truth: self.truth, **self.guesses}.items():
            row |= {name: reading.value, f"{name}_level": reading.level, f"{name}_direction": reading.way}
        return row | {"probability": self.probability}


class Score(NamedTuple):
    """A share is None where it has nothing to count. A missing guess is wrong, or for `direction` a coin toss."""

    values: int
    moved: int
    direction: float | None
    """The share of the values that moved whose direction is right."""
    three_way: float | None
    """The share rightly called up, same or down."""
    level: float | None
    fold_error: float | None
    """The median factor between guess and truth, over the values that have both."""
    answered: float | None


def score(pairs: Iterable[tuple[Reading, Reading]]) -> Score:
    """Score pairs of a truth and a guess."""
    pairs = list(pairs)
    signs = [(truth.change or 0) * (guess.change or 0) for truth, guess in pairs if truth.way in ("up", "down")]
    errors = [abs(math.log(guess.value / truth.value)) for truth, guess in pairs if guess.value and truth.value]
    return Score(
        values=len(pairs),
        moved=len(signs),
        direction=_mean(0.5 if abs(sign) < 1e-12 else sign > 0 for sign in signs),
        three_way=_mean(guess.way == truth.way for truth, guess in pairs if truth.way),
        level=_mean(guess.level == truth.level for truth, guess in pairs if truth.level is not None),
        fold_error=math.exp(median(errors)) if errors else None,
        answered=_mean(guess.level is not None for _, guess in pairs),
    )


def scores(comparisons: Sequence[Comparison]) -> dict[str, Score]:
    return {method: score((each.truth, each.guesses[method]) for each in comparisons) for method in METHODS}


def _mean(numbers: Iterable[float]) -> float | None:
    listed = list(numbers)
    return fmean(listed) if listed else None


def measured_readings(problem: Problem) -> dict[Cell, Reading]:
    """Return what was measured, less each species' own starting point."""
    changes = {(each.species, each.step): each.value for each in problem.observed_changes}
    levels = {(species, step): level for species, level, step in problem.observed}
    courses: dict[str, list[int]] = {}
    for species, step in sorted(levels, key=lambda cell: cell[1]):
        courses.setdefault(species, []).append(step)

    readings = {}
    for (species, step), level in levels.items():
        value, first = problem.values.get((species, step)), courses[species][0]
        initial = problem.pathway.get_species(species).initial
        if not step:
            continue
        if (species, step) in changes:
            readings[species, step] = Reading(level, value, math.log(changes[species, step]))
        elif step > first:
            change = math.log(value / problem.values[species, first]) if value else level - levels[species, first]
            readings[species, step] = Reading(level, value, change, first)
        elif value is None and problem.levels and initial is not None:
            readings[species, step] = Reading(level, None, level - problem.levels.level_of(initial))
        elif len(courses[species]) == 1:
            readings[species, step] = Reading(level, value)
    return readings


def compare(result: Abduction, truths: Mapping[Cell, Reading]) -> Iterator[Comparison]:
    """Set each truth beside the guesses. A truth that has a value is put on this problem's levels."""
    problem, seen = result.problem, measured_readings(result.problem)
    marginals = {(each.species, each.step): each for each in result.marginals}
    rings = {species: _rings(problem.pathway, species) for species in {species for species, _ in truths}}
    for (species, step), truth in truths.items():
        if truth.value and problem.levels:
            truth = truth._replace(level=problem.levels.level_of(truth.value))
        nearby = ([seen[other, step] for other in ring if (other, step) in seen] for ring in rings[species])
        marginal = marginals[species, step]
        guesses = (
            _abduced(marginal, marginals[species, truth.origin]),
            _unchanged(problem, truth),
            _average(problem, next(filter(None, nearby), [])),
        )
        probability = None if truth.level is None else marginal.probabilities[truth.level]
        yield Comparison(species, step, marginal.time, truth, dict(zip(METHODS, guesses, strict=True)), probability)


def _abduced(now: Marginal, start: Marginal) -> Reading:
    if now.fold and not start.step:
        return Reading(now.level, now.estimate, math.log(now.fold))
    if now.level is None or start.level is None:
        return Reading(now.level, now.estimate)
    if now.estimate and start.estimate:
        return Reading(now.level, now.estimate, math.log(now.estimate / start.estimate))
    # Where the likeliest level stays, the way that the probabilities lean still gives a direction.
    lean = sum(level * (p - q) for level, (p, q) in enumerate(zip(now.probabilities, start.probabilities, strict=True)))
    return Reading(now.level, None, now.level - start.level or MOVED * lean / len(now.probabilities))


def _unchanged(problem: Problem, truth: Reading) -> Reading:
    if truth.change is None:
        return Reading()
    if truth.value and problem.levels:
        start = truth.value / math.exp(truth.change)
        return Reading(problem.levels.level_of(start), start, 0.0)
    return Reading(None if truth.level is None else truth.level - round(truth.change), None, 0.0)


def _average(problem: Problem, readings: Sequence[Reading]) -> Reading:
    change = _mean(each.change for each in readings if each.change is not None)
    logarithm = _mean(math.log(each.value) for each in readings if each.value)
    if logarithm is not None and problem.levels:
        return Reading(problem.levels.level_of(math.exp(logarithm)), math.exp(logarithm), change)
    level = _mean(each.level for each in readings if each.level is not None)
    return Reading(None if level is None else round(level), None, change)


def _rings(pathway: Pathway, species: str) -> list[list[str]]:
    """Return the species that are one reaction away, then two, and so on. Currency leads nowhere, and comes last."""
    influence, ids = pathway.influence, list(pathway.species_index)
    ring, currency = [species], pathway.currency
    rings, reached, set_aside = [], {species}, []
    while ring:
        rows = [pathway.species_index[each] for each in ring]
        reactions = {column for row in rows for column in (*influence.acts_on[row], *influence.changed_by[row])}
        touched = {row for column in reactions for row in (*influence.rates[column], *influence.changes[column])}
        found = [ids[row] for row in sorted(touched) if ids[row] not in reached]
        reached.update(found)
        ring = [each for each in found if each not in currency]
        rings.append(found if species in currency else ring)
        set_aside.append([each for each in found if each in currency])
    return rings + set_aside
