"""The subset-minimal hypotheses of a monotone encoding: their exact count and the best, with none listed first."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from clingo import Symbol

from symbio.abduction.engine.circuit import Circuit, Floats, Layer
from symbio.abduction.engine.diagrams import Diagram, all_of, among, bits, blocks_for, substitute
from symbio.abduction.engine.elimination import eliminate, first_literals
from symbio.abduction.engine.limits import Deadline
from symbio.abduction.engine.network import Factor, by_variable, propagate
from symbio.abduction.engine.sat import solutions
from symbio.abduction.engine.worlds import Worlds


class Ranked(NamedTuple):
    log_score: float
    atoms: tuple[Symbol, ...]


class MinimalHypotheses:
    """A hypothesis gives each group one alternative or none. The last value of each variable is none."""

    def __init__(self, worlds: Worlds, deadline: Deadline) -> None:
        assert worlds.partial is not None
        self.sizes, self._groups, self._deadline = worlds.partial.sizes, worlds.program.groups, deadline
        self.bases = first_literals(self.sizes)
        self._known = set(worlds.known)
        self._shapes: dict[object, tuple[Diagram, tuple[int, ...]]] = {}

        # What is forced is needed. What no remaining evidence reads is never needed. The rest gets a condition.
        fixed, factors = propagate(worlds.explaining, {})
        evidence = [factor for factor in factors if factor.evidence is not None]
        readers = by_variable(evidence)
        unread = {v: size - 1 for v, size in enumerate(self.sizes) if v not in fixed and v not in readers}
        needed = [self._needed(variable, [evidence[i] for i in indices]) for variable, indices in readers.items()]
        self.fixed, self._factors = propagate(factors + needed, fixed | unread)
        self.layers: list[Layer]
        self.layers, self._too_wide = eliminate(self.sizes, self._factors, deadline)
        self._circuit = Circuit(self.layers)
        self.count = None if self._too_wide else self._circuit.count()

    def _needed(self, variable: int, evidence: Sequence[Factor]) -> Factor:
        """Return the condition that the group is left out, or that some evidence would fail without it.

        Under monotone rules, a set from which no single atom can be dropped is subset-minimal.
        """
        self._deadline.check("minimising the hypotheses")
        scope = list(dict.fromkeys([variable, *(other for factor in evidence for other in factor.scope)]))
        slot = {other: position for position, other in enumerate(scope)}
        shape = tuple((factor.diagram, tuple(slot[other] for other in factor.scope)) for factor in evidence)
        if shape not in self._shapes:
            blocks = blocks_for([self.sizes[other] for other in scope])
            none = self.sizes[variable] - 1
            explained = all_of(diagram.moved([blocks[at] for at in slots]) for diagram, slots in shape)
            function = among(blocks[0], (none,)) | ~substitute(explained, bits(blocks[0], none))
            self._shapes[shape] = Diagram.of(function, blocks)
        return Factor.over(self._shapes[shape], scope)

    def atom_probabilities(self, worlds: Worlds, probabilities: Floats) -> Floats:
        """Return, for each literal here, its atom's probability over the accepted worlds; 1 for choosing none."""
        chances = np.ones(self.bases[-1])
        for group, here, there in zip(self._groups, self.bases, worlds.inference.bases, strict=False):
            chances[here : here + len(group.atoms)] = probabilities[there : there + len(group.atoms)]
        return chances

    def best(self, chances: Floats, limit: int) -> list[Ranked]:
        """Return the hypotheses whose atoms' probabilities have the largest product."""
        logs = np.log(np.maximum(chances, 1e-300)).round(10)
        fixed = [int(self.bases[variable]) + value for variable, value in self.fixed.items()]
        found = [fixed + literals for _, literals in self._circuit.best(logs, limit)]
        if self._too_wide:
            found = [found[0] + rest for rest in self._some(logs, limit)] + [
                literals + rest for rest in self._some(logs, 1) for literals in found[1:]
            ]
        symbols = [None if atom in self._known else atom for group in self._groups for atom in (*group.symbols, None)]
        ranked = [
            Ranked(float(logs[literals].sum()), tuple([a for x in sorted(literals) if (a := symbols[x]) is not None]))
            for literals in found
        ]
        return sorted(ranked, key=lambda hypothesis: -round(hypothesis.log_score, 8))[:limit]

    def _some(self, logs: Floats, limit: int) -> list[list[int]]:
        """Find minimal hypotheses for the parts that were too wide to rank, leaning towards likely atoms."""
        preferred = {
            variable: int(logs[self.bases[variable] : self.bases[variable + 1] - 1].argmax())
            for variable in by_variable(self._too_wide)
        }
        found = islice(solutions(self.sizes, self._too_wide, preferred, self._deadline), limit)
        return [[int(self.bases[variable]) + value for variable, value in values.items()] for values in found]
