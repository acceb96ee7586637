"""Belief propagation on the local diagrams, for the parts that are too wide to eliminate."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from symbio.abduction.engine.circuit import Circuit, Floats, Ints, Layer, starts_of
from symbio.abduction.engine.diagrams import Diagram
from symbio.abduction.engine.network import Factor
from symbio.progress import Deadline

TOLERANCE = 1e-4
MAX_SWEEPS = 200
_FLOOR = 1e-30


def chains(factors: Sequence[Factor], bases: Sequence[int]) -> list[Layer]:
    """Return each diagram as a chain of layers. `bases` has a first literal for each position of each factor."""
    edges: dict[Diagram, list[tuple[Ints, Ints, Ints]]] = {}
    layers: list[Layer] = []
    for diagram, scope, _ in factors:
        if diagram not in edges:
            edges[diagram] = [(s, v, t[None, s, v]) for t in diagram.tables() for s, v in [(t >= 0).nonzero()]]
        start = len(layers)
        for position in reversed(range(len(scope))):
            state, value, targets = edges[diagram][position]
            below = (len(layers) - 1,) if len(layers) > start else ()
            layers.append(Layer(bases[start + position], state, value, below, targets))
    return layers


def normalised(values: Floats, starts: Ints, owner: Ints) -> tuple[Floats, Floats]:
    """Scale each run of values to sum to 1. Return the sums too."""
    sums = np.add.reduceat(values, starts)
    return values / sums[owner], sums


class BeliefPropagation:
    """Each factor gets its own copy of its variables, so one pass over all diagrams gives every message."""

    def __init__(self, sizes: Sequence[int], factors: Sequence[Factor], deadline: Deadline) -> None:
        self._deadline = deadline
        self.converged, self._factor_share = True, 0.0
        copies = np.array([variable for factor in factors for variable in factor.scope])
        self.variables, self._original = np.unique(copies, return_inverse=True)
        own_sizes, copy_sizes = np.take(sizes, self.variables), np.take(sizes, copies)
        self._starts, self._copy_starts = starts_of(own_sizes)[:-1], starts_of(copy_sizes)[:-1]
        self._owner = np.repeat(np.arange(len(own_sizes)), own_sizes)
        self._copy_owner = np.repeat(np.arange(len(copies)), copy_sizes)
        shift = starts_of(sizes)[self.variables] - self._starts
        self.literals = np.arange(len(self._owner)) + shift[self._owner]
        shift = self._starts[self._original] - self._copy_starts
        self._source = np.arange(len(self._copy_owner)) + shift[self._copy_owner]
        self._circuit = Circuit(chains(factors, self._copy_starts.tolist()))
        self._messages = 1 / copy_sizes[self._copy_owner]
        self._beliefs = self._incoming = self._messages

    def _gather(self, log_weights: Floats) -> float:
        """Update the beliefs and the messages into the factors. Return the variables' share of the log weight."""
        logs = log_weights + np.bincount(self._source, np.log(self._messages))
        peaks = np.maximum.reduceat(logs, self._starts)
        beliefs = np.exp(np.maximum(logs - peaks[self._owner], -500))
        self._beliefs, sums = normalised(beliefs, self._starts, self._owner)
        incoming = self._beliefs[self._source] / self._messages
        self._incoming, copy_sums = normalised(incoming, self._copy_starts, self._copy_owner)
        return float(peaks.sum() + np.log(sums).sum() + np.log(copy_sums).sum())

    def run(self, weights: Floats) -> tuple[float, Floats]:
        """Return Bethe's estimate of the log weight, and the beliefs in `literals`. It resumes from the last run."""
        log_weights = np.log(weights[self.literals] + 1e-300)
        self._gather(log_weights)
        for sweep in range(MAX_SWEEPS):
            self._deadline.check("propagating beliefs")
            before = self._beliefs
            outgoing = self._circuit.gradient(self._incoming)[1] + 1e-300
            outgoing = normalised(outgoing, self._copy_starts, self._copy_owner)[0] + _FLOOR
            damping = 0.0 if sweep < 3 else 0.25 if sweep < 40 else 0.6
            self._messages = outgoing ** (1 - damping) * self._messages**damping
            share = self._gather(log_weights)
            self.converged = bool(np.abs(self._beliefs - before).max() < TOLERANCE)
            if self.converged:
                break
        self._factor_share = float(self._circuit.log_weight(self._incoming))
        return share + self._factor_share, self._beliefs

    def conditionals(self, weights: Floats, allowed: Floats) -> Floats:
        """Return the log weight of each literal when all other variables keep to the allowed literals."""
        outgoing = self._circuit.gradient(self._incoming * allowed[self.literals][self._source] + _FLOOR)[1]
        return np.log(weights[self.literals] + 1e-300) + np.bincount(self._source, np.log(outgoing + 1e-300))

    def admits(self, allowed: Floats) -> bool:
        return self._circuit.satisfiable(allowed[self.literals][self._source])

    def log_probability(self, allowed: Floats) -> float:
        """Estimate the log probability of keeping to the allowed literals, with the messages as they stand."""
        mask = allowed[self.literals]
        mass = np.add.reduceat(self._beliefs * mask, self._starts)
        within = self._circuit.restricted(mask[self._source]).log_weight(self._incoming)
        surplus = np.bincount(self._original) - 1
        return float(within - self._factor_share - surplus @ np.log(mass))
