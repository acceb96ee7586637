"""The best hypotheses: minimal sets under a monotone encoding, and the likeliest assignments under a noisy one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from clingo import Symbol

from symbio.abduction.alternatives import Assignments, Departure
from symbio.abduction.engine.independent import independent_probabilities
from symbio.abduction.engine.minimal import MinimalHypotheses, Ranked
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.marginals import Marginals
from symbio.abduction.problem import Problem
from symbio.errors import InputError, LimitError
from symbio.progress import Deadline
from symbio.wording.remarks import Routine

Ranking = Literal["tied", "independent"]

_POOL_ATOMS = 20_000
_POOL = 200
"""Enhancement chooses from this many of the best hypotheses, or from fewer when they would hold too many atoms."""


@dataclass(frozen=True)
class Hypothesis:
    rank: int
    log_score: float
    symbols: tuple[Symbol, ...]
    departure: Departure | None = None
    """Under rules that work with changes: what sets it apart from the best."""

    @property
    def score(self) -> float:
        return math.exp(self.log_score)

    @property
    def atoms(self) -> tuple[str, ...]:
        return tuple(map(str, self.symbols))

    def to_dict(self) -> dict[str, Any]:
        entry = {"rank": self.rank, "score": self.score, "log_score": self.log_score, "atoms": self.atoms}
        return entry | ({"departure": self.departure._asdict()} if self.departure else {})


class Pool(NamedTuple):
    """The hypotheses that were found, best first."""

    ranked: Sequence[Ranked] = ()
    total: int | None = None
    """How many there are in all, where that is known."""
    doubt: str | None = None
    """Why they may not be the best."""
    departures: Sequence[Departure] = ()
    """Those of the second and later ones, if they were chosen to differ in substance."""

    def best(self, top: int) -> tuple[Hypothesis, ...]:
        scores = accumulate((each.log_score for each in self.ranked[:top]), min)  # ties can differ in the last digits
        departures = dict(enumerate(self.departures, 1))
        return tuple(
            Hypothesis(at + 1, score, self.ranked[at].atoms, departures.get(at)) for at, score in enumerate(scores)
        )


@dataclass(frozen=True)
class Ranker:
    top: int
    ranking: Ranking = "tied"
    restarts: int = 10_000
    seed: int = 0

    def rank(self, problem: Problem, posterior: Posterior, marginals: Marginals, deadline: Deadline) -> Pool:
        worlds = posterior.worlds
        if worlds.explains_nothing:
            return Pool(total=0)
        if not self.top:
            return Pool()
        if worlds.program.monotone:
            return self._minimal(posterior, deadline)
        if self.ranking != "tied":
            raise InputError(f'`ranking="{self.ranking}"` needs a monotone encoding, such as michaelis_menten.')
        found = Assignments(problem, posterior, deadline)
        doubt = Routine("The hypotheses come from a local search, so a likelier one may exist.")
        ranked, departures = (
            found.distinct(marginals.grounded, self.top) if problem.changes else (found.best(self.top), [])
        )
        return Pool(ranked, None, None if found.proved else doubt, departures)

    def _minimal(self, posterior: Posterior, deadline: Deadline) -> Pool:
        minimal = MinimalHypotheses(posterior.worlds, deadline)
        if self.ranking == "tied":
            chances = minimal.atom_probabilities(posterior)
        elif minimal.count is not None:
            chances = independent_probabilities(minimal, self.restarts, self.seed, deadline)
        else:
            raise LimitError('The hypotheses are too entangled for one diagram. Leave out `ranking="independent"`.')
        ranked = minimal.best(chances, max(self.top, min(_POOL, _POOL_ATOMS // (1 + len(minimal.sizes)))))
        doubt = "The hypotheses are too entangled to count. Those listed are minimal, but may not be the best."
        return Pool(ranked, minimal.count, doubt if minimal.count is None else None)
