"""How far abduction can be trusted on one pathway and one set of measurements."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from typing import Any

from clingo import Symbol

from symbio.abduction import Abduction, Problem, prepare, solve
from symbio.abduction.preparation import without
from symbio.crosscheck.baselines import Reliance, assumed_baselines, resting_on_assumptions
from symbio.crosscheck.recovery import (
    Comparison,
    Reading,
    Score,
    Verdict,
    compare,
    measured_readings,
    rings_around,
    score,
    scores,
    verdict,
)
from symbio.errors import InputError
from symbio.measurements import Data
from symbio.pathway import PathwayLike
from symbio.progress import Deadline, Progress
from symbio.results import Result
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine

_CELL_TURNS = 1000
"""By default turns times species times steps stay below this, so that a cross-check costs a few abductions."""
_FEWEST_TURNS = 3


@dataclass(frozen=True)
class Simulated:
    """Abduction from all the measurements, beside a simulation of the same experiment."""

    experiment: str
    fit: Score
    """How well the simulation itself reproduces the measurements."""
    comparisons: tuple[Comparison, ...] = field(repr=False)
    """For the species that were never measured."""
    disagreements: tuple[Comparison, ...] = field(repr=False)
    """Those whose abduced and simulated directions differ (on the absolute scale: levels), the worst first."""

    @property
    def overall(self) -> dict[str, Score]:
        return scores(self.comparisons)

    def to_dict(self) -> dict[str, Any]:
        return {
            "experiment": self.experiment,
            "fit_to_measurements": self.fit._asdict(),
            "overall": _plain(self.overall),
            "values": [each.row("simulated") for each in self.comparisons],
            "disagreements": [each.row("simulated") for each in self.disagreements],
        }


@dataclass(frozen=True, eq=False)
class CrossCheck(Result):
    problem: Problem = field(repr=False)
    comparisons: tuple[Comparison, ...] = field(repr=False)
    """Each measured value, beside the guesses made while its species was hidden."""
    simulated: Simulated | None
    exact: bool
    notes: tuple[str, ...]
    reliances: tuple[Reliance, ...] = field(default=(), repr=False)
    """The abduced levels and accepted facts that rest on a baseline which was only assumed."""

    @property
    def hidden(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.species for each in self.comparisons))

    @property
    def overall(self) -> dict[str, Score]:
        return scores(self.comparisons)

    @property
    def verdict(self) -> Verdict | None:
        """Abduction against the better of the simple guesses. None when nothing could be hidden."""
        return verdict(self.comparisons) if self.comparisons else None

    @property
    def by_species(self) -> dict[str, dict[str, Score]]:
        return {name: scores(list(own)) for name, own in groupby(self.comparisons, lambda each: each.species)}

    def rows(self) -> list[dict[str, Any]]:
        return [each.row("measured") for each in self.comparisons]

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict and self.verdict._asdict(),
            "overall": _plain(self.overall),
            "metabolites": [{"species": name, **_plain(own)} for name, own in self.by_species.items()],
            "values": self.rows(),
            "simulation": self.simulated and self.simulated.to_dict(),
            "assumed_baselines": [each._asdict() for each in self.reliances],
            "exact": self.exact,
            **{key: value for key, value in self.problem.to_dict().items() if key not in ("held_out", "predictors")},
        }


def _plain(by_method: dict[str, Score]) -> dict[str, Any]:
    return {method: each._asdict() for method, each in by_method.items()}


def cross_check(
    pathway: PathwayLike | Problem,
    measurements: Data | None = None,
    *,
    known: Sequence[Symbol] = (),
    groups: int | None = None,
    simulate: bool = True,
    start: float | None = None,
    fold: float | None = None,
    time_limit: float = 120,
    timeout: float | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> CrossCheck:
    """Hide each measured species in turn and recover it; where there are kinetics, also simulate the experiment.

    `groups` hides the species in that many turns, rather than one at a time. The simulation takes the stimulus to be
    the model's own from the time `start`, or a pulse of size `fold`, and stops after `time_limit` seconds. `settings`
    are those of `abduce`, and are not read with a prepared problem, which needs no forecast.

    The result has a row for each hidden species and step, with what was measured beside each method's guess. Its
    `reliances` name the abduced levels, and the accepted atoms among `known`, that rest on an assumed baseline.
    """
    if groups is not None and groups < 2:
        raise InputError("`groups=` must be 2 or more, so that some measurements are always left.")
    if start is not None and (fold is not None or not 0 <= start < math.inf):
        raise InputError("Give either `start=`, a model time from 0 up, or `fold=`.")
    deadline = Deadline(timeout)
    settings |= {"forecast": False, "deadline": deadline}
    problem = pathway if isinstance(pathway, Problem) else prepare(pathway, measurements, **settings)
    if fold is not None and (problem.stimulus is None or not 0 < fold < math.inf):
        raise InputError(
            "`fold=` is the size of a pulse: give a number above 0, and name its species with `stimulus=`."
        )

    has_kinetics = problem.pathway.sbml and problem.discretization
    if simulate and not has_kinetics and (start is not None or fold is not None):
        raise InputError("`start=` and `fold=` need `measurements=`, and an SBML pathway with rate laws.")

    @cache
    def whole() -> Problem:
        """Return the problem with nothing hidden. Only a simulation and assumed baselines need its forecast."""
        lacks_it = problem.forecast is None and problem.encoding.mentions("forecast")
        return without(problem, ()) if lacks_it else replace(problem, others=())

    notes, truths = list(problem.notes), measured_readings(problem)
    turns = _hidden_together(problem, groups, notes)
    rings = rings_around(problem, set[str]().union(*turns))
    comparisons, exact = list[Comparison](), True
    for done, group in enumerate(turns, 1):
        result = solve(without(problem, group), top=0, deadline=deadline)
        comparisons += compare(result, {cell: truth for cell, truth in truths.items() if cell[0] in group}, rings)
        exact &= result.exact
        notes += result.problem.forecast.notes if result.problem.forecast else ()
        del result  # or its compiled worlds would stay in memory beside the next turn's
        if progress:
            progress(done, len(turns))
    comparisons.sort(key=lambda each: (problem.pathway.species_index[each.species], each.step))

    simulated = None
    if simulate and has_kinetics:
        from symbio.crosscheck.replay import replay

        run, remarks = replay(problem, start, fold, time_limit)
        notes += remarks
        if run:
            result = solve(whole(), top=0, deadline=deadline)
            simulated, exact = _beside(result, run.experiment, dict(run.readings), notes), exact and result.exact
    if not comparisons and not simulated:
        raise InputError(
            "There is nothing to hide. That takes a metabolite measured after the baseline, neither fixed nor the "
            "stimulus, and another one to recover it from."
        )
    if not exact:
        notes.append(Routine("The probabilities are approximate: they come from belief propagation."))
    reliances = resting_on_assumptions(whole(), known, notes) if assumed_baselines(problem) else ()
    return CrossCheck(problem, tuple(comparisons), simulated, exact, tuple(dict.fromkeys(notes)), reliances)


def _is_input(problem: Problem, species: str) -> bool:
    return species == problem.stimulus or problem.pathway.get_species(species).fixed


def _hidden_together(problem: Problem, most: int | None, notes: list[str]) -> list[set[str]]:
    """Species that share a column of the data are hidden together, or one would give the other away."""
    measured = problem.measured
    group_of = {species: {species} for species in measured}
    for sharing in problem.matching.species_of.values() if problem.matching else ():
        joined = set(sharing).union(*(group_of.get(species, ()) for species in sharing))
        group_of |= dict.fromkeys(joined, joined)
    inputs = [species for species in measured if any(_is_input(problem, other) for other in group_of[species])]
    if inputs:
        notes.append(Routine(f"Never hidden, being fixed or the stimulus: {listed(inputs)}."))
    scored = {species for species, _ in measured_readings(problem)}.difference(inputs)
    groups = list({min(group_of[species]): group_of[species] for species in sorted(scored)}.values())
    most = most or max(_FEWEST_TURNS, _CELL_TURNS // (len(problem.pathway.species) * len(problem.times)))
    if most < len(groups):
        # The forecast deals out the others likewise, so that two turns can share what they hide together.
        groups = [set[str]().union(*groups[first::most]) for first in range(most)]
        notes.append(
            f"The metabolites were hidden in {most} groups, which is harder than one at a time (see `groups=`)."
        )
    return [group for group in groups if not group.issuperset(measured)]


def _beside(
    result: Abduction, experiment: str, readings: dict[tuple[str, int], Reading], notes: list[str]
) -> Simulated:
    problem = result.problem
    seen = {cell: truth for cell, truth in measured_readings(problem).items() if not _is_input(problem, cell[0])}
    fit = score((truth, readings.get(cell, Reading())) for cell, truth in seen.items())
    still = score((truth, Reading(change=0.0)) for truth in seen.values())
    if fit.moved and (fit.three_way or 0) <= (still.three_way or 0):
        notes.append(
            'The simulation reproduces the measurements no better than "no change" does, so it may not be this '
            "experiment. Check the units of time, or give `start=` or `fold=`."
        )
    measured = set(problem.measured)
    unmeasured = [
        name for name in problem.pathway.species_index if name not in measured and not _is_input(problem, name)
    ]
    truths = {(name, step): readings.get((name, step)) for name in unmeasured for step in range(1, len(problem.times))}
    if absent := list(dict.fromkeys(name for (name, _), truth in truths.items() if truth is None)):
        notes.append(f"Not compared where the simulation has no value above zero: {listed(absent)}.")
    found = {cell: truth for cell, truth in truths.items() if truth}
    comparisons = tuple(compare(result, found, rings_around(problem, unmeasured)))
    return Simulated(experiment, fit, comparisons, _disagreements(comparisons, problem.scale == "absolute"))


def _disagreements(comparisons: Sequence[Comparison], by_level: bool) -> tuple[Comparison, ...]:
    def differs(each: Comparison) -> bool:
        truth, guess = each.truth, each.guesses["abduced"]
        return truth.level != guess.level if by_level and truth.level is not None else truth.way != guess.way

    def distance(each: Comparison) -> float:
        truth, guess = each.truth, each.guesses["abduced"]
        if truth.value and guess.value:
            return abs(math.log(truth.value / guess.value))
        return abs((truth.change or 0) - (guess.change or 0))

    return tuple(sorted(filter(differs, comparisons), key=distance, reverse=True))
