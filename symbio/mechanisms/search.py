"""Find the candidates that improve the fit most: screen all, fit the promising ones, and look again from the best."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from symbio.errors import LimitError
from symbio.mechanisms.candidates import Candidates
from symbio.mechanisms.courses import Floats
from symbio.mechanisms.fitting import Fit, Solution, afresh, from_scratch, improve
from symbio.mechanisms.mechanism import Hypothesis, Mechanism
from symbio.mechanisms.rate_laws import RateLaws, Setting
from symbio.mechanisms.screening import Screen
from symbio.progress import Progress

UNEXPLAINED = 3.0
"""A species' squared error, as a multiple of what noise would give, past which the pathway does not account for it."""
_SPEEDS = (2.0, 10.0, 0.5)
_CLEAR_GAIN = 6.0
_SLOWEST_START = -3.0
"""A reaction that a candidate acts on starts no further below the centre of its prior than this."""
_WEAK = {"share": -2.0, "forward": -4.0, "change": -1.5}
"""Where the constants of a new mechanism start, if the data do not bear it at the centres of their priors."""
_BEARABLE = 30.0


def first_fit(hypothesis: Hypothesis, setting: Setting) -> Fit:
    laws = RateLaws(hypothesis, setting)
    best = min((from_scratch(laws, speed) for speed in _SPEEDS), key=lambda fit: fit.cost)
    if best.cost == np.inf:
        raise LimitError("No rate laws could be fitted to these data. Check their units, and their baseline.")
    found = best.solution()
    if (near := found.misfits > max(UNEXPLAINED, found.misfits.max() / 3)).any():
        best = min(best, improve(afresh(laws, found, near), 12, damping=3), key=lambda fit: fit.cost)
    return best


def refit(hypothesis: Hypothesis, setting: Setting, start: Solution, iterations: int = 6) -> Solution:
    """Fit a hypothesis from the solution of a similar one."""
    laws = RateLaws(hypothesis, setting)
    new = np.array([key not in start.constants for key in laws.keys])
    acted_on = np.unique(laws.reaction_of[new & (laws.reaction_of >= 0)])
    near = laws.stoichiometry[:, acted_on].any(1)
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
    best = improve(fit, iterations)

    if troubled and best.solution().misfits[near].max(initial=0) > 0.8 * UNEXPLAINED:
        best = min(best, improve(afresh(laws, start, near), iterations + 3), key=lambda each: each.cost)
    return best.solution(against=start.constants)


@dataclass
class Search:
    """What is known of each candidate. Those in `refits` were fitted, and the others only screened."""

    candidates: Candidates
    plain: Fit
    """The pathway as it is."""
    scheduler: str | None
    progress: Progress
    refits: dict[int, Solution] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._log_priors, self._done = np.log(self.candidates.priors), 0
        laws = self.plain.laws
        self._hypothesis, self._setting = laws.hypothesis, laws.setting
        work = laws.courses.changes.size * len(laws.keys) ** 2 / 1.5e8
        self._budget = int(np.clip(24 / (1 + work), 6, 20))
        self._screen_plain()
        self.rescreened = self.screened
        """The screen with the constants of the best candidate's fit."""

    def _screen_plain(self) -> None:
        self.screen = Screen(self.plain)
        self.screened = self.screen.log_bayes_factors(self.candidates.mechanisms)

    def run(self) -> Search:
        start = self.plain.solution()
        promise = self._log_priors + _tamed(self.screened).clip(-1) + np.log(self.misfits_near(start).clip(1))
        self._fit(self._pick(promise, self._budget * 3 // 5), start)

        leader = min(self.refits, key=lambda number: self.refits[number].cost - 2 * self._log_priors[number])
        if self.refits[leader].cost < self.plain.cost - _CLEAR_GAIN:
            laws = RateLaws(self._hypothesis.adding(self.candidates.mechanisms[leader]), self._setting)
            polished = improve(Fit.at(laws, self.refits[leader]), 8, enough=1).solution(against=start.constants)
            best = self.refits[leader] = min(polished, self.refits[leader], key=lambda each: each.cost)
            # The gain may only be that the fit went on. So the plain pathway gets the same chance, as do the rivals.
            without = Fit.at(self.plain.laws, best)
            if without.cost < np.inf:
                self.rescreened = Screen(without).log_bayes_factors(self.candidates.mechanisms)
            if (again := improve(without, 8)).cost < self.plain.cost:
                self.plain = again
                self._screen_plain()
            promise = self._log_priors + _tamed(self.rescreened) + _tamed(self.screened) / 3
            promise[leader] = -np.inf
            shared = {key: value for key, value in best.constants.items() if key in start.constants}
            self._fit(self._pick(promise, self._budget * 2 // 5), replace(best, constants=shared, cost=np.inf))
        self.progress(self._budget, self._budget)
        return self

    def _pick(self, promise: Floats, count: int) -> list[int]:
        """Return the most promising, with only a few for any one reaction unless there are no others."""
        order, taken = np.argsort(-promise, kind="stable")[: 20 * count], Counter[str]()
        crowded = {}
        for number in order[np.isfinite(promise[order])].tolist():
            reaction = self.candidates.mechanisms[number].reaction
            taken[reaction] += 1
            crowded[number] = taken[reaction] > 3
        return sorted(crowded, key=crowded.__getitem__)[:count]

    def _fit(self, numbers: Sequence[int], start: Solution) -> None:
        from symbio.simulation.cluster import each

        jobs = [(self._hypothesis.adding(self.candidates.mechanisms[k]), self._setting, start) for k in numbers]
        for number, solution in zip(numbers, each(refit, jobs, self.scheduler), strict=True):
            self.refits[number] = min(solution, self.refits.get(number, solution), key=lambda one: one.cost)
            self._done += 1
            self.progress(self._done, self._budget)

    def misfits_near(self, solution: Solution) -> Floats:
        """Return for each candidate the worst misfit of the species that it would change."""
        laws, misfits = self.plain.laws, solution.misfits
        of_reactions = (misfits[:, None] * (laws.stoichiometry != 0)).max(0)

        def near(each: Mechanism) -> float:
            if each.kind == "reaction":
                return max(misfits[laws.courses.index[key]] for key in (each.species, each.product) if key)
            return of_reactions[laws.hypothesis.pathway.reaction_index[each.reaction]]

        return np.array([near(each) for each in self.candidates.mechanisms])


def _tamed(log_bayes_factors: Floats) -> Floats:
    """A screen tells well that a candidate helps, and badly by how much."""
    return 3 * np.arcsinh(log_bayes_factors / 3)
