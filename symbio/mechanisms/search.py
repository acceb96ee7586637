"""Find the candidates that improve the fit most: screen all, fit the promising ones, and look again from the best."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from symbio.errors import LimitError
from symbio.mechanisms.candidates import Candidates
from symbio.mechanisms.courses import Flags, Floats
from symbio.mechanisms.fitting import Fit, Solution, afresh, from_scratch, improve
from symbio.mechanisms.mechanism import REGULATORS, Hypothesis
from symbio.mechanisms.rate_laws import RateLaws, Setting
from symbio.mechanisms.screening import Places, Screen
from symbio.progress import Progress

UNEXPLAINED = 3.0
"""A species' squared error, as a multiple of what noise would give, past which the pathway does not account for it."""
_SPEEDS = (2.0, 10.0, 0.5)
_HASTY_STARTS, _MUCH = ((10.0, 3.0), (10.0, 0.5), (100.0, 0.5), (100.0, 3.0)), 0.3
_LARGE = 1.8
"""The work past which fewer starts and candidates are tried. About 40 species in four conditions reach it."""
_CLEAR_GAIN = 6.0
_SLOWEST_START = -3.0
"""A reaction that a candidate acts on starts no further below the centre of its prior than this."""
_WEAK = {"share": -2.0, "forward": -4.0, "change": -1.5}
"""Where the constants of a new mechanism start, if the data do not bear it at the centres of their priors."""
_BEARABLE = 30.0
_UNSEEN_MOVE = 0.25


def first_fit(hypothesis: Hypothesis, setting: Setting) -> Fit:
    """Fit from several starts. If much stays unexplained, try faster kinetics, as cells are often sampled slowly.

    Other hypotheses are compared with the result under its own setting, `laws.setting`.
    """
    best = _best_of_starts(hypothesis, setting)
    if np.mean(best.misfits[setting.courses.seen] > UNEXPLAINED) > _MUCH:
        for haste, speed in _HASTY_STARTS[: 1 if _work(best.laws) > _LARGE else None]:
            laws = RateLaws(hypothesis, replace(setting, haste=haste))
            best = min(best, improve(from_scratch(laws, speed), 40, damping=10, enough=1), key=_cost)
    return best


def one_start(laws: RateLaws, speed: float = _SPEEDS[0]) -> Fit:
    return improve(from_scratch(laws, speed), 25, damping=10)


def _best_of_starts(hypothesis: Hypothesis, setting: Setting) -> Fit:
    laws = RateLaws(hypothesis, setting)
    best = min((one_start(laws, speed) for speed in _SPEEDS[: 2 if _work(laws) > _LARGE else None]), key=_cost)
    if best.cost == np.inf:
        raise LimitError("No rate laws could be fitted to these data. Check their units, and their baseline.")
    if (strained := _strained(best.solution(), UNEXPLAINED)).any():
        best = min(best, improve(afresh(laws, best.solution(), strained), 12, damping=3), key=_cost)
    return best


def refit(hypothesis: Hypothesis, setting: Setting, start: Solution, anew: bool = False) -> Solution:
    """Fit a hypothesis from the solution of a similar one.

    The constants near what is new may have bent far to make up for its lack. So they also start afresh, if their
    species fit badly or `anew` asks for it.
    """
    laws = RateLaws(hypothesis, setting)
    new = np.array([key not in start.constants for key in laws.keys])
    acted_on = np.unique(laws.reaction_of[new & (laws.reaction_of >= 0)])
    near = np.count_nonzero(laws.stoichiometry[:, acted_on], axis=1) > 0
    troubled = start.misfits[near].max(initial=0) > UNEXPLAINED

    constants = laws.start(start.constants)
    constants[acted_on] = np.maximum(constants, laws.centres + _SLOWEST_START)[acted_on]
    fit = Fit(laws, constants, start.changes, start.discounts)
    if new.any() and not troubled and fit.cost > start.cost + _BEARABLE:
        weak = laws.start(start.constants)
        for kind, shift in _WEAK.items():
            part = laws.parts[kind]
            weak[part] = np.where(new[part], shift + laws.centres[part] * (kind == "forward"), weak[part])
        fit = Fit(laws, weak, start.changes, start.discounts)
    best = improve(fit, 6)
    if near.any() and (anew or (troubled and best.misfits[near].max() > 0.8 * UNEXPLAINED)):
        best = min(best, improve(afresh(laws, start, near), 10, rival=best.cost), key=_cost)
    return best.solution(against=start.constants)


def _work(laws: RateLaws) -> float:
    """Return the work of one iteration's Gram matrix, on which most of the time goes, were all species measured."""
    courses = laws.courses
    return courses.changes.size * (len(laws.keys) + len(courses.species) - len(courses.seen)) ** 2 / 1.5e8


def _cost(fit: Fit | Solution) -> float:
    return fit.cost


def _strained(solution: Solution, least_misfit: float) -> Flags:
    """Return the species that fit worst, and those that fit only because their kinetics could produce anything."""
    misfits, leverages = solution.misfits, solution.leverages
    loose = leverages > max(0.15, min(3 * np.median(leverages), 0.5), leverages.max() / 2)
    return loose | (misfits > max(least_misfit, misfits.max() / 3))


class Search:
    """What is known of each candidate. Those in `refits` were fitted, and the others only screened."""

    def __init__(self, candidates: Candidates, plain: Fit, scheduler: str | None, progress: Progress) -> None:
        self.candidates, self._scheduler, self._progress = candidates, scheduler, progress
        self.plain = plain
        """The pathway as it is."""
        self.refits: dict[int, Solution] = {}
        self.screens: dict[str, Floats] = {}
        """Log Bayes factors, to first order about each of several sets of constants."""
        self.places = Places.of(candidates.mechanisms, plain.laws)
        self.movement = _movement(self.places, plain.laws)
        self._log_priors = np.log(candidates.priors) + 1.5 * self.movement["regulator moves"]
        work = _work(plain.laws)
        share = int(min(6.5 / (1 + work), 5))
        self._wide, self._narrow = (2, 1) if work > _LARGE else (share + 1, max(share - 2, 2))
        """How many candidates are fitted in each of two wide rounds and three narrow ones."""
        self._budget, self._done = 2 * self._wide + 3 * self._narrow, 0

    def run(self) -> Search:
        laws, start = self.plain.laws, self.plain.solution()
        # A fit that lacks a regulator often stops or bends the very reaction that needs it, and so hides the need.
        strained = _strained(start, 1.5)
        self._screen("unbent", afresh(laws, start, strained))
        self._screen("unfitted", from_scratch(laws))
        self.screen = self._screen("fitted", self.plain)
        nearby = np.where(_acting_on(self.places, laws, strained), 3.0, 0.0)
        self._fit(self._pick(_tamed(self.screens["fitted"]), self._wide), start, anew=nearby > 0)
        for evidence in (_tamed(self.screens["unbent"]) + nearby, _tamed(self.screens["unfitted"]), nearby):
            self._fit(self._pick(evidence, self._narrow), start, anew=True)

        self.screens["rival"] = self.screens["fitted"]
        leader = min(self.refits, key=lambda number: self.refits[number].cost - 2 * self._log_priors[number])
        if self.refits[leader].cost < self.plain.cost - _CLEAR_GAIN:
            best = self._challenge(leader)
            self._fit(self._pick(_tamed(self.screens["rival"]), self._wide, but=leader), best)
        self._progress(self._budget, self._budget)
        return self

    def _challenge(self, leader: int) -> Solution:
        """Fit the leader further. Its gain may only be that the fit went on, so the plain pathway gets that chance too.

        Returns the leader's solution less its own constants, for its rivals to start from.
        """
        laws, shared = self.plain.laws, set(self.plain.laws.keys)
        with_leader = RateLaws(laws.hypothesis.adding(self.candidates.mechanisms[leader]), laws.setting)
        polished = improve(Fit.at(with_leader, self.refits[leader]), 8, enough=1).solution(against=shared)
        best = self.refits[leader] = min(polished, self.refits[leader], key=_cost)
        without = Fit.at(laws, best)
        self._screen("rival", without)
        self.plain = min(self.plain, improve(without, 8), key=_cost)
        constants = {key: value for key, value in best.constants.items() if key in shared}
        return replace(best, constants=constants, cost=np.inf)

    def from_scratch(self, number: int) -> Solution:
        """Return a candidate's best solution, once it has had a start that owes nothing to the plain pathway's."""
        laws = self.plain.laws
        laws = RateLaws(laws.hypothesis.adding(self.candidates.mechanisms[number]), laws.setting)
        return min(one_start(laws).solution(), self.refits[number], key=_cost)

    def _screen(self, name: str, fit: Fit) -> Screen:
        screen = Screen(fit if fit.cost < np.inf else self.plain)
        self.screens[name] = screen.log_bayes_factors(self.places)
        return screen

    def _pick(self, evidence: Floats, count: int, but: int | None = None) -> list[int]:
        """Return the most promising, with only a few for any one reaction unless there are no others.

        Those that were fitted are passed over; or, given `but`, only that one.
        """
        passed, taken, crowded = self.refits if but is None else {but}, Counter[str](), {}
        for number in np.argsort(-self._log_priors - evidence, kind="stable")[: 20 * count].tolist():
            if number not in passed:
                reaction = self.candidates.mechanisms[number].reaction
                taken[reaction] += 1
                crowded[number] = taken[reaction] > 3
        return sorted(crowded, key=crowded.__getitem__)[:count]

    def _fit(self, numbers: Sequence[int], start: Solution, anew: Flags | bool = False) -> None:
        from symbio.simulation.cluster import each

        laws, mechanisms = self.plain.laws, self.candidates.mechanisms
        flags = np.broadcast_to(anew, len(mechanisms))
        jobs = [(laws.hypothesis.adding(mechanisms[k]), laws.setting, start, flags[k]) for k in numbers]
        for number, solution in zip(numbers, each(refit, jobs, self._scheduler), strict=True):
            self.refits[number] = min(solution, self.refits.get(number, solution), key=_cost)
            self._done += 1
            self._progress(min(self._done, self._budget - 1), self._budget)


def _acting_on(places: Places, laws: RateLaws, species: Flags) -> Flags:
    """Return which candidates would change how fast these species are made or used."""
    kinds, rows, columns = places
    of_species, of_reactions = np.flatnonzero(species), np.flatnonzero(laws.stoichiometry[species].any(0))
    is_new = kinds == "reaction"
    return np.where(is_new, np.isin(rows, of_species) | np.isin(columns, of_species), np.isin(rows, of_reactions))


def _movement(places: Places, laws: RateLaws) -> dict[str, Floats]:
    """Return how far each regulator moves, alone and together with a reactant, as logs that are 0 from ample on.

    One that stays still cannot matter in these conditions. One that was not measured is taken to move a little.
    """
    courses = laws.courses
    sizes = np.where(courses.followed, np.abs(courses.changes) * courses.measured, _UNSEEN_MOVE)
    alone = np.sort(sizes, axis=0)[-3:].mean(0) if len(sizes) > 12 else sizes.max(0)
    pairs = np.minimum(sizes[:, :, None], sizes[:, None, :]).max(0) * (1 - np.eye(len(alone)))
    together = np.array([pairs[reactants != 0].max(0, initial=0) for reactants in laws.stoichiometry.T])
    found, own = np.ones((2, len(places.kinds))), np.isin(places.kinds, REGULATORS)
    found[:, own] = alone[places.columns[own]], 2 * together[places.rows[own], places.columns[own]]
    return dict(zip(("regulator moves", "it moves with a reactant"), np.log(found.clip(0.05, 1)), strict=True))


def _tamed(log_bayes_factors: Floats) -> Floats:
    """A screen tells well that a candidate helps, and badly by how much, or that it does not."""
    return (3 * np.arcsinh(log_bayes_factors / 3)).clip(-1)
