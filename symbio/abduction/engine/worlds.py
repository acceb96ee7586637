"""The worlds that an encoding accepts, once the evidence that nothing can explain is set aside."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from clingo import Symbol

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.compiler import Network
from symbio.abduction.engine.elimination import eliminate
from symbio.abduction.engine.grounding import GroundProgram
from symbio.abduction.engine.inference import Inference
from symbio.abduction.engine.limits import Deadline, Unsatisfiable
from symbio.abduction.engine.network import Factor, propagate
from symbio.abduction.engine.sat import Clauses, conflicts


def requirements(network: Network, known: Sequence[Symbol]) -> list[Factor]:
    """Return the factors that must hold whatever was observed: definitions, constraints and known atoms."""
    return network.factors + [network.condition([network.program.atom(atom)], holds=True) for atom in known]


def evidence_factors(network: Network) -> list[Factor]:
    program = network.program
    return [network.condition([program.atom(atom)], True, index) for index, atom in enumerate(program.evidence)]


class Worlds:
    """Raises Unsatisfiable when the facts break a constraint, whatever is abduced."""

    def __init__(self, program: GroundProgram, deadline: Deadline, approximate: bool = False) -> None:
        self.program, self._deadline, self._approximate = program, deadline, approximate
        self.known: Sequence[Symbol] = ()
        self.unexplained: dict[int, list[int] | None] = {}
        """The index of each piece of evidence set aside, with those it conflicts with; None when no rule derives it."""
        self.undecided: list[int] = []
        """Groups in which the evidence rules out every alternative."""
        self.network = Network(program, deadline)
        self.partial: Network | None = None
        self.explaining: list[Factor] = []
        """Under a monotone encoding: the factors over `partial` that a consistent explanation meets."""
        if program.monotone:
            self.partial = Network(program, deadline, optional=range(len(program.groups)), inline=True)
            self.explaining = self._explainable(self.partial)
        try:
            self.inference = self._infer()
        except Unsatisfiable:
            self._set_aside(self.network, self.network.factors, evidence_factors(self.network))
            self.inference = self._infer()

    @property
    def explains_nothing(self) -> bool:
        return 0 < len(self.unexplained) == len(self.program.evidence)

    def knowing(self, known: Sequence[Symbol]) -> Worlds:
        """Return the worlds in which these atoms hold too. No evidence is set aside for their sake."""
        worlds = copy(self)
        worlds.known = known
        if self.partial:
            worlds.explaining = requirements(self.partial, known) + self._kept(evidence_factors(self.partial))
        worlds.inference = worlds._infer()
        return worlds

    def _infer(self) -> Inference:
        try:
            return Inference(self.network.sizes, self._factors(self.network), self._deadline, self._approximate)
        except Unsatisfiable:
            if not self.partial:
                raise
        self.undecided = self._undecided(self.partial)
        self.network = Network(self.program, self._deadline, optional=set(self.undecided))
        return Inference(self.network.sizes, self._factors(self.network), self._deadline, self._approximate)

    def _kept(self, evidence: Sequence[Factor]) -> list[Factor]:
        return [factor for factor in evidence if factor.evidence not in self.unexplained]

    def _factors(self, network: Network) -> list[Factor]:
        return requirements(network, self.known) + self._kept(evidence_factors(network))

    def _explainable(self, partial: Network) -> list[Factor]:
        required, evidence = partial.factors, evidence_factors(partial)
        self.unexplained = {index: None for index, factor in enumerate(evidence) if factor.diagram.impossible}
        try:
            remaining = propagate(required + self._kept(evidence), {})[1]
            decided = not eliminate(partial.sizes, remaining, self._deadline)[1]
        except Unsatisfiable:
            decided = False
        if not decided:
            self._set_aside(partial, required, evidence)
        return required + self._kept(evidence)

    def _set_aside(self, network: Network, required: Sequence[Factor], evidence: Sequence[Factor]) -> None:
        possible = [index for index, factor in enumerate(evidence) if not factor.diagram.impossible]
        self.unexplained = dict.fromkeys(set(range(len(evidence))).difference(possible))
        found = conflicts(network.sizes, required, [evidence[index] for index in possible], self._deadline)
        self.unexplained |= {possible[lost]: [possible[other] for other in others] for lost, others in found.items()}

    def _undecided(self, partial: Network) -> list[int]:
        """A consistent explanation may leave a group with no consistent alternative. Find the fewest such groups."""
        clauses = Clauses(partial.sizes, self.explaining)
        empty = [clauses.literal(variable, size - 1) for variable, size in enumerate(partial.sizes)]
        model = clauses.optimum([(-literal, 1) for literal in empty], self._deadline)
        return [variable for variable, literal in enumerate(empty) if literal in model]

    def marginals(self, probabilities: Floats) -> dict[tuple[str, int], dict[int, float]]:
        """Return the probability of each level that the rules can derive, by species and step."""
        flat, bases, tests = probabilities.tolist(), self.inference.bases.tolist(), self.network.tests

        def probability(atom: int) -> float:
            if atom not in tests:
                return float(self.network.always(atom))
            variable, values = tests[atom]
            return min(1.0, sum([flat[bases[variable] + value] for value in values]))

        return {
            key: {level: probability(atom) for level, atom in atoms.items()}
            for key, atoms in self.program.levels.items()
        }
