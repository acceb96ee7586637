"""The best hypotheses: minimal sets under a monotone encoding, and the likeliest assignments under a noisy one."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from clingo import Symbol

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.independent import independent_probabilities
from symbio.abduction.engine.likeliest import likeliest
from symbio.abduction.engine.limits import Deadline
from symbio.abduction.engine.minimal import MinimalHypotheses, Ranked
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.wording import Cell
from symbio.errors import InputError, LimitError

Ranking = Literal["tied", "independent"]

_POOL_ATOMS = 20_000
_POOL = 200
"""Enhancement chooses from this many of the best hypotheses, or from fewer when they would hold too many atoms."""


@dataclass(frozen=True)
class Hypothesis:
    rank: int
    log_score: float
    symbols: tuple[Symbol, ...]

    @property
    def score(self) -> float:
        return math.exp(self.log_score)

    @property
    def atoms(self) -> tuple[str, ...]:
        return tuple(map(str, self.symbols))


class Pool(NamedTuple):
    """The hypotheses that were found, best first."""

    ranked: Sequence[Ranked] = ()
    total: int | None = None
    """How many there are in all, where that is known."""
    doubt: str | None = None
    """Why they may not be the best."""

    def best(self, top: int) -> tuple[Hypothesis, ...]:
        scores = accumulate((each.log_score for each in self.ranked[:top]), min)  # ties can differ in the last digits
        return tuple(Hypothesis(index + 1, score, self.ranked[index].atoms) for index, score in enumerate(scores))


@dataclass(frozen=True)
class Ranker:
    top: int
    ranking: Ranking = "tied"
    restarts: int = 10_000
    seed: int = 0

    def rank(
        self, worlds: Worlds, weights: Floats, probabilities: Floats, hidden: Collection[Cell], deadline: Deadline
    ) -> Pool:
        if worlds.explains_nothing:
            return Pool(total=0)
        if not self.top:
            return Pool()
        if worlds.program.monotone:
            return self._minimal(worlds, probabilities, deadline)
        if self.ranking != "tied":
            raise InputError(f'`ranking="{self.ranking}"` needs a monotone encoding, such as michaelis_menten.')
        ranked, proved = likeliest(worlds, weights, probabilities, hidden, self.top, deadline)
        doubt = "The hypotheses come from a local search, so a likelier one may exist."
        return Pool(ranked, None, None if proved else doubt)

    def _minimal(self, worlds: Worlds, probabilities: Floats, deadline: Deadline) -> Pool:
        minimal = MinimalHypotheses(worlds, deadline)
        if self.ranking == "tied":
            chances = minimal.atom_probabilities(worlds, probabilities)
        elif minimal.count is not None:
            chances = independent_probabilities(minimal, self.restarts, self.seed, deadline)
        else:
            raise LimitError('The hypotheses are too entangled for one diagram. Leave out `ranking="independent"`.')
        ranked = minimal.best(chances, max(self.top, min(_POOL, _POOL_ATOMS // (1 + len(minimal.sizes)))))
        doubt = "The hypotheses are too entangled to count. Those listed are minimal, but may not be the best."
        return Pool(ranked, minimal.count, doubt if minimal.count is None else None)
