"""Abduced levels beside the truth and three simple guesses, how well each does, and the verdict."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean, median, stdev
from typing import Any, Literal, NamedTuple

import numpy as np

from symbio.abduction import Abduction, Marginal, Problem
from symbio.abduction.wording import Cell
from symbio.arrays import NO_PATH, path_lengths

METHODS = ("abduced", "no_change", "nearest_measured", "median_measured")
MOVED = 0.1
"""A smaller change counts as none."""
Rings = Mapping[str, Sequence[Sequence[str]]]


class Reading(NamedTuple):
    """One species at one step. What is not known is None."""

    level: int | None = None
    value: float | None = None
    """A concentration, or on the relative scale a fold change."""
    change: float | None = None
    """Since the step `origin`: the log of the fold change or, with no values, the difference in levels."""
    origin: int = 0
    interval: tuple[float, float] | None = None
    """The central 80% of `change`."""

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

    def miss(self, method: str) -> float | None:
        """Return how far off a guess is: in logs of the change or of the value, or else in levels."""
        truth, guess = self.truth, self.guesses[method]
        if truth.change is not None and truth.value:
            return abs(truth.change - (guess.change or 0))
        if truth.value and guess.value:
            return abs(math.log(guess.value / truth.value))
        return None if truth.level is None else 1.0 if guess.level is None else abs(truth.level - guess.level)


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
    covered: float | None
    """The share of the values that lie in the guess's 80% interval."""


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
        covered=_mean(
            guess.interval[0] <= truth.change <= guess.interval[1]
            for truth, guess in pairs
            if guess.interval and truth.change is not None
        ),
    )


def scores(comparisons: Sequence[Comparison]) -> dict[str, Score]:
    return {method: score((each.truth, each.guesses[method]) for each in comparisons) for method in METHODS}


class Verdict(NamedTuple):
    outcome: Literal["better", "worse", "undecided"]
    """It is decided when the mean difference over metabolites exceeds its standard error."""
    rival: str
    """The simple guess with the least error."""
    error: float
    rival_error: float
    """Means over metabolites, of `Comparison.miss`."""
    wins: int
    """For how many metabolites abduction was closer than the rival."""


def verdict(comparisons: Sequence[Comparison]) -> Verdict:
    misses: dict[str, dict[str, list[float]]] = {method: defaultdict(list) for method in METHODS}
    for each in comparisons:
        for method in METHODS:
            misses[method][each.species].append(each.miss(method) or 0)
    errors = {method: list(map(fmean, own.values())) for method, own in misses.items()}
    rival = min(METHODS[1:], key=lambda method: fmean(errors[method]))
    leads = [theirs - ours for ours, theirs in zip(errors["abduced"], errors[rival], strict=True)]
    decided = len(leads) > 2 and abs(fmean(leads)) > stdev(leads) / math.sqrt(len(leads)) + 1e-9
    outcome: Any = "undecided" if not decided else "better" if fmean(leads) > 0 else "worse"
    return Verdict(outcome, rival, fmean(errors["abduced"]), fmean(errors[rival]), sum(lead > 0 for lead in leads))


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


def compare(result: Abduction, truths: Mapping[Cell, Reading], rings: Rings) -> Iterator[Comparison]:
    """Set each truth beside the guesses. A truth that has a value is put on this problem's levels."""
    problem, seen = result.problem, measured_readings(result.problem)
    courses = {species: result.course(species) for species in dict(truths.keys())}
    responding = {cell: reading for cell, reading in seen.items() if cell[0] != problem.stimulus}
    medians = [
        _average(problem, [reading for cell, reading in responding.items() if cell[1] == step], median)
        for step in problem.steps
    ]
    for (species, step), truth in truths.items():
        if truth.value and problem.levels:
            truth = truth._replace(level=problem.levels.level_of(truth.value))
        nearby = ([seen[other, step] for other in ring if (other, step) in seen] for ring in rings[species])
        marginal = courses[species][step]
        guesses = (
            _abduced(marginal, courses[species][truth.origin]),
            _unchanged(problem, truth),
            _average(problem, next(filter(None, nearby), [])),
            medians[step],
        )
        probability = None if truth.level is None else marginal.probabilities[truth.level]
        yield Comparison(species, step, marginal.time, truth, dict(zip(METHODS, guesses, strict=True)), probability)


def _abduced(now: Marginal, start: Marginal) -> Reading:
    if now.fold and not start.step:
        interval = now.fold_interval and (math.log(now.fold_interval[0]), math.log(now.fold_interval[1]))
        return Reading(now.level, now.estimate, math.log(now.fold), interval=interval)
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


def _average(problem: Problem, readings: Sequence[Reading], centre: Callable[[list[float]], float] = fmean) -> Reading:
    changes = [each.change for each in readings if each.change is not None]
    change = centre(changes) if changes else None
    if problem.levels and (logarithms := [math.log(each.value) for each in readings if each.value]):
        value = math.exp(centre(logarithms))
        return Reading(problem.levels.level_of(value), value, change)
    levels: list[float] = [each.level for each in readings if each.level is not None]
    return Reading(round(centre(levels)) if levels else None, None, change)


def rings_around(problem: Problem, hidden: Collection[str]) -> Rings:
    """Group the measured species by their distance from each hidden one. Currency leads nowhere, and comes last."""
    pathway = problem.pathway
    influence, index = pathway.influence, pathway.species_index
    currency = np.isin(list(index), list(pathway.currency))
    arcs = [(row, len(index) + column) for column, own in enumerate(influence.rates) for row in own]
    arcs += [(row, len(index) + column) for column, own in enumerate(influence.changes) for row in own]
    rows, reactions = np.array(arcs, np.intp).reshape(-1, 2).T
    origins = np.array([index[species] for species in hidden], np.intp)
    starts = np.zeros((len(index) + len(pathway.reactions), len(origins)), bool)
    arc, search = np.nonzero(rows[:, None] == origins)
    starts[reactions[arc], search] = True
    leads = ~currency[rows]
    lengths = path_lengths(np.append(rows[leads], reactions), np.append(reactions[leads], rows), starts)
    rings = {}
    for species, own in zip(hidden, lengths.T, strict=True):
        found = defaultdict(list)
        for other in problem.measured:
            if own[index[other]] < NO_PATH:
                found[currency[index[other]] and not currency[index[species]], own[index[other]]].append(other)
        rings[species] = [found[key] for key in sorted(found)]
    return rings
