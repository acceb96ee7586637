"""The probability of each value of each variable, over the worlds that the factors accept."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np

from symbio.abduction.engine.beliefs import BeliefPropagation, normalised
from symbio.abduction.engine.circuit import Circuit, Floats, Ints, free_choice, starts_of
from symbio.abduction.engine.elimination import eliminate
from symbio.abduction.engine.limits import Unsatisfiable
from symbio.abduction.engine.network import Factor, propagate
from symbio.abduction.engine.sat import Clauses
from symbio.progress import Deadline

_MAX_CHECKED_STATES = 50_000
"""Belief propagation cannot prove that no world exists, so SAT is asked first, while that is cheap."""


class Inference:
    """Exact for each independent part that is within the limits, and by belief propagation for the others."""

    def __init__(self, sizes: Sequence[int], factors: Sequence[Factor], deadline: Deadline) -> None:
        self.sizes = sizes
        self.bases = starts_of(sizes)
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.fixed, self.factors = propagate(factors, {})
        layers, too_wide = eliminate(sizes, self.factors, deadline)
        self._circuit = Circuit(layers)
        self.edges = self._circuit.edges
        """The size of the exact circuit, with which the cost of a pass grows."""
        self.exact_log_weight = 0.0
        """That circuit's share of the last run's answer."""
        self.beliefs = BeliefPropagation(sizes, too_wide, deadline) if too_wide else None
        states = sum(len(table) for factor in too_wide for table in factor.diagram.tables())
        if too_wide and states < _MAX_CHECKED_STATES and not Clauses(sizes, too_wide).consistent(deadline):
            raise Unsatisfiable

        self._linked = np.zeros(len(sizes), bool)
        self._linked[[variable for factor in self.factors for variable in factor.scope]] = True
        self.constrained = self._linked.copy()
        """Whether the factors say anything about a variable."""
        self.constrained[list(self.fixed)] = True
        self._allowed = self.allowing(self.fixed)

    def choosing(self, variables: frozenset[int], deadline: Deadline) -> Circuit | None:
        """Return the circuit that chooses these variables and sums over the others, or None if it is too wide."""
        if self.beliefs:
            return None
        layers, too_wide = eliminate(self.sizes, self.factors, deadline, variables)
        free = sorted(variable for variable in variables if not self._linked[variable])
        layers += [free_choice(int(self.bases[variable]), self.sizes[variable]) for variable in free]
        return None if too_wide else Circuit(layers)

    def fork(self) -> Inference:
        """Return a copy that can run under other weights, while the last run of this one stands."""
        other = copy(self)
        other.beliefs = copy(self.beliefs)
        return other

    def allowing(self, values: dict[int, int]) -> Floats:
        """Return 1 for each literal that agrees with these values, and 0 for the others."""
        free = np.ones(len(self.sizes))
        free[list(values)] = 0
        allowed = free[self.owner]
        allowed[self._literals(values)] = 1
        return allowed

    def _literals(self, values: dict[int, int]) -> Ints:
        return self.bases[list(values)] + np.fromiter(values.values(), np.intp)

    def run(self, weights: Floats) -> tuple[float, Floats]:
        """Return the log of the accepted worlds' total weight, and the probability of each literal."""
        if not len(weights):
            return 0.0, weights
        alone, sums = normalised(weights * self._allowed, self.bases[:-1], self.owner)
        self.exact_log_weight, gradient = self._circuit.gradient(weights)
        probabilities = np.where(self._linked[self.owner], gradient * weights, alone)
        log_weight = self.exact_log_weight + np.log(sums[~self._linked]).sum()
        if self.beliefs:
            share, probabilities[self.beliefs.literals] = self.beliefs.run(weights)
            log_weight += share
        return float(log_weight), np.minimum(probabilities, 1)

    def gains(self, values: dict[int, int], weights: Floats) -> Floats:
        """Return, for each literal of these variables, the change in log probability if it alone were taken instead."""
        allowed = self.allowing(values)
        # A trace of each other value keeps alive the states that it would lead to.
        gradient = self._circuit.gradient(weights * (allowed + 1e-30))[1]
        logs = np.log(np.where(self._linked[self.owner], gradient, 1) * weights + 1e-300)
        if self.beliefs:
            logs[self.beliefs.literals] = self.beliefs.conditionals(weights, allowed)
        current = np.zeros(len(self.sizes))
        current[list(values)] = logs[self._literals(values)]
        return logs - current[self.owner]

    def admits(self, values: dict[int, int]) -> bool:
        """Whether each diagram, taken alone, can still be satisfied under these values."""
        allowed = self.allowing(values)
        return self._circuit.satisfiable(allowed) and (not self.beliefs or self.beliefs.admits(allowed))

    def log_probability(self, values: dict[int, int], weights: Floats, probabilities: Floats) -> float:
        """Return the log probability of a joint assignment, after `run` with these weights."""
        allowed = self.allowing(values)
        alone = self._literals(values)[~self._linked[list(values)]]
        total = self._circuit.restricted(allowed).log_weight(weights) - self.exact_log_weight
        total += np.log(probabilities[alone] + 1e-300).sum()
        return min(0.0, float(total + (self.beliefs.log_probability(allowed) if self.beliefs else 0)))
