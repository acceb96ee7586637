"""The hypotheses of a noisy encoding: the likeliest assignments of the unmeasured levels, with the noise summed out."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symbio.abduction.engine.circuit import Circuit, Floats, free_choice
from symbio.abduction.engine.inference import Inference
from symbio.abduction.engine.network import by_variable
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.engine.sat import solutions
from symbio.progress import Deadline

_SPARE_CANDIDATES = 4
_SHARPENINGS, _MAX_CLIMBS = 2, 12
_RULED_OUT = 1e-12
"""A trace of weight keeps every message of belief propagation above zero."""


class Assignment(NamedTuple):
    log_score: float
    values: dict[int, int]
    """Of the variables that are chosen."""


class Likeliest:
    """Chooses values for some variables: exactly where that is within the limits, and else by a local search."""

    def __init__(self, posterior: Posterior, variables: Collection[int], deadline: Deadline) -> None:
        self._inference = inference = posterior.worlds.inference
        self._posterior, self._deadline = posterior, deadline
        self._variables = sorted({*variables} - inference.fixed.keys())
        self._exact = inference.choosing(frozenset(self._variables), deadline)
        self.proved = self._exact is not None

    def best(self, limit: int) -> list[Assignment]:
        inference, weights, chances = self._inference, self._posterior.weights, self._posterior.of_literals
        if self._exact:
            return self._solutions(self._exact, weights, limit)
        found = [self._climb(inference, weights, chances, self._start())]
        if limit > 1:
            free = Circuit([free_choice(inference.bases[each], inference.sizes[each]) for each in self._variables])
            nearby = free.best(inference.gains(found[0].values, weights).round(8), limit + _SPARE_CANDIDATES)
            for values in (self._values(literals) for _, literals in nearby):
                self._deadline.check("ranking the hypotheses")
                if values != found[0].values and inference.admits(values):
                    found.append(Assignment(inference.log_probability(values, weights, chances), values))
        return sorted(found, key=lambda each: -round(each.log_score, 8))[:limit]

    def given(self, variable: int, values: Collection[int], best: Assignment) -> Assignment | None:
        """Return the likeliest assignment in which a variable has one of these values, scored among all assignments."""
        posterior, base = self._posterior, self._inference.bases[variable]
        weights = posterior.weights.copy()
        weights[[base + value for value in range(self._inference.sizes[variable]) if value not in values]] *= _RULED_OUT
        if self._exact:
            (found,) = self._solutions(self._exact, weights, 1)
        else:
            inference = self._inference.fork()
            chances = inference.run(weights)[1]
            before, after = map(self._likeliest_values, (posterior.of_literals, chances))
            moved = {other: value for other, value in after.items() if value != before[other] or other == variable}
            score, chosen = self._climb(inference, weights, chances, best.values | moved)
            found = Assignment(score + math.log(posterior.of_literals[base + np.array(values)].sum()), chosen)
        return found if found.values.get(variable) in values else None

    def _start(self) -> dict[int, int]:
        """Each value that is likeliest alone may not fit its neighbours'. So let all lean on each other first."""
        inference, chances = self._inference.fork(), self._posterior.of_literals
        chosen = np.isin(inference.owner, self._variables)
        for _ in range(_SHARPENINGS):
            leaning = (chances / np.maximum.reduceat(chances, inference.bases[:-1])[inference.owner]) ** 2 + 1e-9
            chances = inference.run(self._posterior.weights * np.where(chosen, leaning, 1))[1]
        return self._likeliest_values(chances)

    def _solutions(self, circuit: Circuit, weights: Floats, limit: int) -> list[Assignment]:
        total = self._inference.exact_log_weight
        found = circuit.best(np.log(weights), limit)
        return [Assignment(min(0.0, float(score - total)), self._values(literals)) for score, literals in found]

    def _values(self, literals: list[int]) -> dict[int, int]:
        owners = self._inference.owner[literals]
        return dict(zip(owners.tolist(), (literals - self._inference.bases[owners]).tolist(), strict=True))

    def _peaks(self, scores: Floats) -> tuple[list[int], list[float]]:
        """Return the value of each chosen variable whose literal scores highest, and that score."""
        firsts, sizes = self._inference.bases[self._variables], np.take(self._inference.sizes, self._variables)
        table = scores[firsts[:, None] + np.minimum(np.arange(sizes.max(initial=1)), sizes[:, None] - 1)].round(8)
        return table.argmax(1).tolist(), table.max(1).tolist()

    def _likeliest_values(self, chances: Floats) -> dict[int, int]:
        return dict(zip(self._variables, self._peaks(np.log(chances + 1e-300))[0], strict=True))

    @cached_property
    def _factors_of(self) -> dict[int, list[int]]:
        return by_variable(self._inference.factors)

    def _climb(self, inference: Inference, weights: Floats, chances: Floats, start: dict[int, int]) -> Assignment:
        """Change the values that gain most, many at a time, for as long as the whole gets likelier."""

        def scored(values: dict[int, int]) -> Assignment:
            self._deadline.check("ranking the hypotheses")
            return Assignment(inference.log_probability(values, weights, chances), values)

        best = scored(self._admitted(inference, weights, start))
        for _ in range(_MAX_CLIMBS):
            moves = self._moves(inference.gains(best.values, weights))
            while moves and (trial := scored(best.values | dict(moves))).log_score <= best.log_score:
                moves = moves[: len(moves) // 2]
            if not moves:
                break
            best = trial
        return best

    def _moves(self, gains: Floats) -> list[tuple[int, int]]:
        """Return variables and better values, the largest gain first. Gains add up only if no two share a factor."""
        options = zip(self._variables, *self._peaks(gains), strict=True)
        moves, touched = [], set[int]()
        for variable, value, _ in sorted((each for each in options if each[2] > 1e-6), key=lambda each: -each[2]):
            if touched.isdisjoint(self._factors_of[variable]):
                touched.update(self._factors_of[variable])
                moves.append((variable, value))
        return moves

    def _admitted(self, inference: Inference, weights: Floats, values: dict[int, int]) -> dict[int, int]:
        """Return these values, or some near them that the factors allow."""
        if inference.admits(values):
            return values
        groups = len(self._posterior.worlds.program.groups)  # settle the assumed levels, and let derived ones follow
        assumed = {variable: value for variable, value in values.items() if variable < groups}
        values = self._likeliest_values(inference.fork().run(weights * (inference.allowing(assumed) + 1e-9))[1])
        if inference.admits(values):
            return values
        return next(solutions(inference.sizes, inference.factors, values, self._deadline))
