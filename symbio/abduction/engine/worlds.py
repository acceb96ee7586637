"""The worlds that an encoding accepts, once the evidence that nothing can explain is set aside."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy

from clingo import Symbol

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.compiler import Network
from symbio.abduction.engine.elimination import eliminate
from symbio.abduction.engine.grounding import GroundProgram
from symbio.abduction.engine.inference import Inference
from symbio.abduction.engine.learning import Parameters, weights_of
from symbio.abduction.engine.limits import Unsatisfiable
from symbio.abduction.engine.network import Factor, by_variable, propagate
from symbio.abduction.engine.sat import Clauses, conflicts
from symbio.progress import Deadline


def requirements(network: Network, known: Sequence[Symbol]) -> list[Factor]:
    """Return the factors that must hold whatever was observed: definitions, constraints and known atoms."""
    return network.factors + [network.condition([network.program.atom(atom)], holds=True) for atom in known]


def evidence_factors(network: Network) -> list[Factor]:
    program = network.program
    return [network.condition([program.atom(atom)], True, index) for index, atom in enumerate(program.evidence)]


class Worlds:
    """Raises Unsatisfiable when the facts break a constraint, whatever is abduced."""

    def __init__(self, program: GroundProgram, deadline: Deadline) -> None:
        self.program, self._deadline = program, deadline
        self.known: Sequence[Symbol] = ()
        self.unexplained: dict[int, list[int] | None] = {}
        """The index of each piece of evidence set aside, with those it conflicts with; None when no rule derives it."""
        self.undecided: list[int] = []
        """Groups in which the evidence rules out every alternative."""
        self.network = Network(program, deadline)
        self.monotone_network: Network | None = None
        """Under a monotone encoding: the network in which any group may be left empty, as a hypothesis leaves it."""
        self.explaining: list[Factor] = []
        """Under a monotone encoding: the factors over that network which a consistent explanation meets."""
        if program.monotone:
            self.monotone_network = Network(program, deadline, optional=range(len(program.groups)), inline=True)
            self.explaining = self._explainable(self.monotone_network)
        try:
            self.inference = self._infer()
        except Unsatisfiable:
            self._set_aside(self.network, self.network.factors, evidence_factors(self.network))
            self.inference = self._infer()

    @property
    def explains_nothing(self) -> bool:
        return 0 < len(self.unexplained) == len(self.program.evidence)

    @property
    def explained(self) -> list[Symbol]:
        """The evidence that was not set aside."""
        return [atom for index, atom in enumerate(self.program.evidence) if index not in self.unexplained]

    @property
    def conflicting(self) -> list[Symbol]:
        """The evidence that some rule could derive, and that was set aside all the same."""
        return [self.program.evidence[i] for i, rivals in sorted(self.unexplained.items()) if rivals is not None]

    @property
    def undecided_groups(self) -> list[str]:
        return [self.program.groups[index].name for index in self.undecided]

    def weights(self, parameters: Parameters) -> Floats:
        return weights_of(self.program.groups, self.inference, parameters)

    def idle(self, atoms: Iterable[Symbol]) -> set[Symbol]:
        """Under monotone rules, return those of the abducibles that are part of no explanation."""
        if self.monotone_network is None:
            return set()
        evidence = [factor for factor in self.explaining if factor.evidence is not None]
        readers, idle = by_variable(evidence), set(atoms)
        for variable, group in enumerate(self.program.groups):
            nothing = {variable: len(group.symbols)}
            for value, atom in enumerate(group.symbols):
                factors = [evidence[index] for index in readers[variable]] if atom in idle else []
                if any(factor.given({variable: value}) != factor.given(nothing) for factor in factors):
                    idle.remove(atom)
        return idle

    def knowing(self, known: Sequence[Symbol]) -> Worlds:
        """Return the worlds in which these atoms hold too. No evidence is set aside for their sake."""
        worlds = copy(self)
        worlds.known = known
        if self.monotone_network:
            worlds.explaining = requirements(self.monotone_network, known) + self._kept(
                evidence_factors(self.monotone_network)
            )
        worlds.inference = worlds._infer()
        return worlds

    def _infer(self) -> Inference:
        try:
            return Inference(self.network.sizes, self._factors(self.network), self._deadline)
        except Unsatisfiable:
            if not self.monotone_network:
                raise
        self.undecided = self._undecided(self.monotone_network)
        self.network = Network(self.program, self._deadline, optional=set(self.undecided))
        return Inference(self.network.sizes, self._factors(self.network), self._deadline)

    def _kept(self, evidence: Sequence[Factor]) -> list[Factor]:
        return [factor for factor in evidence if factor.evidence not in self.unexplained]

    def _factors(self, network: Network) -> list[Factor]:
        return requirements(network, self.known) + self._kept(evidence_factors(network))

    def _explainable(self, network: Network) -> list[Factor]:
        required, evidence = network.factors, evidence_factors(network)
        self.unexplained = {index: None for index, factor in enumerate(evidence) if factor.diagram.impossible}
        try:
            remaining = propagate(required + self._kept(evidence), {})[1]
            decided = not eliminate(network.sizes, remaining, self._deadline)[1]
        except Unsatisfiable:
            decided = False
        if not decided:
            self._set_aside(network, required, evidence)
        return required + self._kept(evidence)

    def _set_aside(self, network: Network, required: Sequence[Factor], evidence: Sequence[Factor]) -> None:
        possible = [index for index, factor in enumerate(evidence) if not factor.diagram.impossible]
        self.unexplained = dict.fromkeys(set(range(len(evidence))).difference(possible))
        found = conflicts(network.sizes, required, [evidence[index] for index in possible], self._deadline)
        self.unexplained |= {possible[lost]: [possible[other] for other in others] for lost, others in found.items()}

    def _undecided(self, network: Network) -> list[int]:
        """A consistent explanation may leave a group with no consistent alternative. Find the fewest such groups."""
        clauses = Clauses(network.sizes, self.explaining)
        empty = [clauses.literal(variable, size - 1) for variable, size in enumerate(network.sizes)]
        model = clauses.optimum([(-literal, 1) for literal in empty], self._deadline)
        return [variable for variable, literal in enumerate(empty) if literal in model]
