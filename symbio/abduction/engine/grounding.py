"""Ground an encoding with clingo, and read what its reserved predicates declare."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import clingo
from clingo import Symbol, SymbolType
from clingo.ast import AST

from symbio.abduction.engine.limits import Deadline
from symbio.chemistry.units import finite
from symbio.encoding import grounding
from symbio.encoding.model import BrokenContract

FALSE, TRUE = 0, 1 << 30
"""Atoms are clingo's numbers. These two are constants, and the numbers above TRUE stand for constraints."""


class Body(NamedTuple):
    literals: tuple[int, ...]
    bound: int = 0
    weights: tuple[int, ...] | None = None
    """For an aggregate: the body holds when the weights of its true literals reach the bound."""


@dataclass
class Group:
    """Alternatives of which a world takes exactly one, in the order of their labels."""

    name: Symbol
    symbols: tuple[Symbol, ...]
    atoms: tuple[int, ...]
    labels: tuple[str, ...]
    prior: tuple[float, ...]
    kind: str | None


@dataclass
class GroundProgram(grounding.Counter):
    control: clingo.Control = field(init=False)
    bodies: dict[int, list[Body]] = field(default_factory=lambda: {TRUE: [Body(())]})
    constraints: list[int] = field(default_factory=list)
    """Atoms that must be false: one stands for the body of each constraint."""
    groups: list[Group] = field(default_factory=list)
    evidence: list[Symbol] = field(default_factory=list)
    levels: dict[tuple[str, int], dict[int, int]] = field(default_factory=dict)
    """For each species and step, the atom conc(Species,Level,Step) of each level that might hold."""
    monotone: bool = True

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        if not choice:  # the only choices are the engine's own, which `groups` describes
            self._add(head, Body(tuple(body)))

    def weight_rule(self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]) -> None:
        self._add(head, Body(tuple(literal for literal, _ in body), lower_bound, tuple(weight for _, weight in body)))

    def _add(self, head: Sequence[int], body: Body) -> None:
        self.count()
        if not head:
            self.constraints.append(TRUE + 1 + len(self.constraints))
            head = self.constraints[-1:]
        if body.literals and min(body.literals) < 0:
            self.monotone = False
        self.bodies.setdefault(head[0], []).append(body)

    def atom(self, symbol: Symbol) -> int:
        found = self.control.symbolic_atoms[symbol]
        return FALSE if found is None else TRUE if found.is_fact else found.literal

    def facts(self, name: str, arity: int) -> Iterator[list[Symbol]]:
        """Yield the arguments of a reserved predicate, which may not depend on what is abduced."""
        for found in self.control.symbolic_atoms.by_signature(name, arity):
            if not found.is_fact:
                raise BrokenContract(
                    name, f"{found.symbol} depends on what is abduced. {name}/{arity} must follow from facts."
                )
            yield found.symbol.arguments


def ground(statements: Sequence[AST], facts: str, size: int, deadline: Deadline) -> GroundProgram:
    """Ground checked statements, which include the choice rules, together with facts."""
    rules = GroundProgram()
    rules.control = grounding.ground(statements, facts, size, deadline, rules)
    rules.groups = _groups(rules)
    rules.evidence = sorted(atom for (atom,) in rules.facts("evidence", 1))
    rules.levels = _levels(rules)
    rules.monotone &= rules.atom(clingo.Function("noisy")) == FALSE
    return rules


def _weight(symbol: Symbol) -> float:
    weight = finite(symbol.string if symbol.type == SymbolType.String else str(symbol))
    if weight is None or weight <= 0:
        raise BrokenContract(
            "prior", f'prior/3 has the weight {symbol}. Give a positive integer, or a quoted number like "0.25".'
        )
    return weight


def _groups(program: GroundProgram) -> list[Group]:
    # Terms are compared as text here, which is several times faster than comparing clingo's symbols.
    members: dict[Symbol, dict[str, Symbol]] = defaultdict(dict)
    label_of: dict[str, Symbol] = {}
    for atom, name, label in program.facts("abducible", 3):
        text = str(label)
        label_of.setdefault(text, label)
        if (other := members[name].setdefault(text, atom)) is not atom:
            raise BrokenContract("abducible", f"{atom} and {other} have the same label, {label}, in the group {name}.")
    rank = {text: position for position, text in enumerate(sorted(label_of, key=label_of.__getitem__))}
    kinds: dict[Symbol, Symbol] = {}
    for name, kind in program.facts("kind", 2):
        if (other := kinds.setdefault(name, kind)) is not kind:
            raise BrokenContract("kind", f"The group {name} has two kinds, {kind} and {other}.")
    priors: dict[Symbol, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for owner, label, weight in program.facts("prior", 3):
        priors[owner][str(label)] += _weight(weight)

    groups, labels_of_kind, taken = [], dict[Symbol, tuple[str, ...]](), set[int]()
    for name in sorted(members):
        labels = tuple(sorted(members[name], key=rank.__getitem__))
        symbols = tuple(members[name][label] for label in labels)
        atoms = tuple(map(program.atom, symbols))
        if not taken.isdisjoint(atoms):
            raise BrokenContract(
                "abducible", f"The group {name} shares an atom with another. An abducible has one group."
            )
        taken.update(atom for atom in atoms if atom != TRUE)
        shared = kinds.get(name)
        if shared is not None and labels_of_kind.setdefault(shared, labels) != labels:
            raise BrokenContract(
                "kind", f"The groups of the kind {shared} must have the same labels, and {name} differs."
            )
        given = priors.get(name if shared is None else shared, {})
        prior = tuple(given.get(label, 1.0) for label in labels)
        groups.append(Group(name, symbols, atoms, labels, prior, None if shared is None else str(shared)))
    return groups


def _levels(program: GroundProgram) -> dict[tuple[str, int], dict[int, int]]:
    levels: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)
    for found in program.control.symbolic_atoms.by_signature("conc", 3):
        species, level, step = found.symbol.arguments
        try:
            levels[species.string, step.number][level.number] = TRUE if found.is_fact else found.literal
        except RuntimeError:
            raise BrokenContract(
                "conc", f"{found.symbol} is not conc(Species,Level,Step), a quoted id and two integers."
            ) from None
    return {key: dict(sorted(levels[key].items())) for key in sorted(levels, key=lambda cell: (cell[1], cell[0]))}
