"""The subset-minimal hypotheses of a monotone encoding: their exact count and the best, with none listed first."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from clingo import Symbol

from symbio.abduction.engine.circuit import Circuit, Floats, starts_of
from symbio.abduction.engine.diagrams import Diagram, all_of, among, bits, blocks_for, substitute
from symbio.abduction.engine.elimination import eliminate
from symbio.abduction.engine.network import Factor, by_variable, propagate
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.engine.sat import solutions
from symbio.abduction.engine.worlds import Worlds
from symbio.progress import Deadline


class Ranked(NamedTuple):
    log_score: float
    atoms: tuple[Symbol, ...]


class MinimalHypotheses:
    """A hypothesis gives each group one alternative or none, which is the last value of its variable.

    Under monotone rules a set is subset-minimal when no single atom can be dropped from it. So each piece of evidence
    flags the groups that it would fail without, and a group takes an alternative only if some flag of its own is up.
    The flags follow from the choices, so they leave the count as it is.
    """

    def __init__(self, worlds: Worlds, deadline: Deadline) -> None:
        assert worlds.monotone_network is not None
        self.sizes, self._groups, self._deadline = list(worlds.monotone_network.sizes), worlds.program.groups, deadline

        # What is forced is needed, and what no remaining evidence reads is never needed.
        fixed, factors = propagate(worlds.explaining, {})
        evidence = [factor for factor in factors if factor.evidence is not None]
        readers = by_variable(evidence)
        unread = {v: size - 1 for v, size in enumerate(self.sizes) if v not in fixed and v not in readers}
        factors = [factor for factor in factors if factor.evidence is None]
        flags: dict[int, list[int]] = {variable: [] for variable, indices in readers.items() if len(indices) > 1}
        for diagram, read, _ in evidence:
            deadline.check("minimising the hypotheses")
            scope = []
            for variable in read:
                scope.append(variable)
                if variable in flags:
                    flags[variable].append(len(self.sizes))
                    scope.append(len(self.sizes))
                    self.sizes.append(2)
            factors.append(Factor.over(_flagging(diagram, tuple(variable in flags for variable in read)), scope))
        factors += [Factor.over(_flagged(self.sizes[v], len(own)), [v, *own]) for v, own in flags.items()]

        self.bases = starts_of(self.sizes)
        known = set(worlds.known)
        self.symbols = [None if atom in known else atom for group in self._groups for atom in (*group.symbols, None)]
        """The atom that each literal adds to a hypothesis, if any."""
        self.symbols += [None] * (self.bases[-1] - len(self.symbols))
        self.fixed, factors = propagate(factors, fixed | unread)
        self.layers, self._too_wide = eliminate(self.sizes, factors, deadline)
        self._circuit = Circuit(self.layers)
        self.count = None if self._too_wide else self._circuit.count()

    def atom_probabilities(self, posterior: Posterior) -> Floats:
        """Return, for each literal here, its atom's probability over the accepted worlds; 1 for choosing none."""
        chances = np.ones(self.bases[-1])
        for group, here, there in zip(self._groups, self.bases, posterior.worlds.inference.bases, strict=False):
            chances[here : here + len(group.atoms)] = posterior.of_literals[there : there + len(group.atoms)]
        return chances

    def best(self, chances: Floats, limit: int) -> list[Ranked]:
        """Return the hypotheses whose atoms' probabilities have the largest product."""
        logs = np.log(np.maximum(chances, 1e-300)).round(10)
        fixed = [int(self.bases[variable]) + value for variable, value in self.fixed.items()]
        found = [fixed + literals for _, literals in self._circuit.best(logs, limit)]
        if self._too_wide:
            some = self._some(logs, limit)
            found = [found[0] + rest for rest in some] + [own + rest for rest in some[:1] for own in found[1:]]
        symbols = self.symbols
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
            if variable < len(self._groups)
        }
        found = islice(solutions(self.sizes, self._too_wide, preferred, self._deadline), limit)
        return [[int(self.bases[variable]) + value for variable, value in values.items()] for values in found]


@lru_cache(maxsize=4096)
def _flagging(evidence: Diagram, shared: tuple[bool, ...]) -> tuple[Diagram, tuple[int, ...]]:
    """Require the evidence. A shared group is followed by its flag; any other must be needed here or left out."""
    sizes = [size for block, flag in zip(evidence.blocks, shared, strict=True) for size in (block.size, 2)[: 1 + flag]]
    blocks = blocks_for(sizes)
    positions = list(accumulate((1 + flag for flag in shared[:-1]), initial=0))
    function = explained = evidence.moved([blocks[at] for at in positions])
    for at, flag in zip(positions, shared, strict=True):
        none = blocks[at].size - 1
        needed = ~substitute(explained, bits(blocks[at], none))
        function &= needed.equiv(among(blocks[at + 1], (1,))) if flag else needed | among(blocks[at], (none,))
    return Diagram.of(function, blocks)


@lru_cache(maxsize=4096)
def _flagged(size: int, flags: int) -> tuple[Diagram, tuple[int, ...]]:
    """A group is left out exactly when none of its flags is up."""
    group, *others = blocks = blocks_for([size] + [2] * flags)
    return Diagram.of(among(group, (size - 1,)).equiv(all_of(among(flag, (0,)) for flag in others)), blocks)
