"""Turn ground rules into a network of small diagrams: one for each species and step, observation and constraint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from symbio.abduction.engine.cones import Cone, Test, cone
from symbio.abduction.engine.diagrams import BDD, Diagram, Function, among, any_of, blocks_for
from symbio.abduction.engine.grounding import FACT, FALSE, TRUE, GroundProgram
from symbio.abduction.engine.network import Factor
from symbio.progress import Deadline

_Reduced = tuple[Diagram, tuple[int, ...]]
_SHAPES_KEPT = 2048
"""Species share the shapes of their rules, and so do the variants of a problem that a cross-check solves."""


class _Definition(NamedTuple):
    """The variable for one species and step. Each value is a set of levels that the rules can derive together."""

    values: tuple[tuple[int, ...], ...]
    """For each level, the values in which it holds."""
    size: int
    factor: _Reduced
    renames: int | None
    """The position of the variable that it merely renames, if any."""


class Network:
    """Variables and factors. Variable i is the choice in group i; those after the groups are derived levels.

    A group in `optional` has one more value, its last, in which none of its alternatives is chosen. With
    `inline`, levels get no variables, and every factor is a function of the choices alone.
    """

    def __init__(
        self, program: GroundProgram, deadline: Deadline, optional: Collection[int] = (), inline: bool = False
    ) -> None:
        self.program = program
        self.sizes = [len(group.atoms) + (index in optional) for index, group in enumerate(program.groups)]
        self.factors: list[Factor] = []
        self.level_variables: dict[tuple[str, int], int] = {}
        """The variable of each species and step whose level is not a constant."""
        self.tests: dict[int, Test] = {
            atom: (index, (value,))
            for index, group in enumerate(program.groups)
            for value, atom in enumerate(group.atoms)
            if atom != TRUE
        }
        self._bodies = dict(program.bodies)

        own, others = self._sort_constraints()
        for key, levels in program.levels.items():
            deadline.check("compiling the rules")
            if not inline:
                self._define(key, list(levels.values()), own[key])
            elif own[key]:
                self.factors.append(self.condition(own[key], holds=False))
        together = defaultdict(list)
        for constraint in others:
            deadline.check("compiling the constraints")
            shape, scope = self._cone([constraint])
            together[frozenset(scope)].append((constraint, shape, scope))
        for alike in together.values():
            deadline.check("compiling the constraints")
            shape, scope = alike[0][1:] if len(alike) == 1 else self._cone([entry[0] for entry in alike])
            self.factors.append(Factor.over(_reduced(shape, False), scope))

    def condition(self, atoms: Sequence[int], holds: bool, evidence: int | None = None) -> Factor:
        """Return the factor that asks for one of the atoms to be derived, or for none of them."""
        shape, scope = self._cone(atoms)
        return Factor.over(_reduced(shape, holds), scope, evidence)

    def always(self, atom: int) -> bool:
        """Whether a level holds in every world."""
        return self._bodies.get(atom) is FACT

    def levels_held(self, cell: tuple[str, int], value: int) -> list[int]:
        """Return the levels that a species has at a step when the variable for those takes this value."""
        tests, atoms = self.tests, self.program.levels[cell].items()
        return [level for level, atom in atoms if (value in tests[atom][1] if atom in tests else self.always(atom))]

    def _cone(self, roots: Sequence[int]) -> tuple[Cone, list[int]]:
        return cone(roots, self._bodies, self.tests, self.sizes)

    def _sort_constraints(self) -> tuple[dict[tuple[str, int], list[int]], list[int]]:
        """Part the constraints that read only the levels of one species and step from all others."""
        owner = {atom: key for key, levels in self.program.levels.items() for atom in levels.values() if atom != TRUE}

        def owners(atom: int, depth: int) -> set[tuple[str, int] | None]:
            if atom in owner or atom in self.tests or not depth:
                return {owner.get(atom)}
            literals = (literal for body in self._bodies.get(atom, ()) for literal in body[0])
            return {key for literal in literals for key in owners(abs(literal), depth - 1)}

        own, others = defaultdict[tuple[str, int], list[int]](list), list[int]()
        for constraint in self.program.constraints:
            keys = owners(constraint, 2)  # through the atom that clingo makes for `not conc(S,_,T)`
            key = keys.pop() if len(keys) == 1 else None
            (others if key is None else own[key]).append(constraint)
        return own, others

    def _define(self, key: tuple[str, int], atoms: list[int], constraints: list[int]) -> None:
        shape, scope = self._cone(atoms + constraints)
        definition = _definition(shape, len(atoms))
        if definition.size > 1:
            if definition.renames is None:
                scope.append(len(self.sizes))
                self.sizes.append(definition.size)
            self.level_variables[key] = scope[-1 if definition.renames is None else definition.renames]
        self.factors.append(Factor.over(definition.factor, scope))
        for atom, values in zip(atoms, definition.values, strict=True):
            if atom not in (TRUE, FALSE):
                # Later cones stop here, and read the variable.
                self.tests.pop(atom, None)
                self._bodies[atom] = FACT if values and definition.size == 1 else ()
                if values and definition.size > 1:
                    self.tests[atom] = self.level_variables[key], values


@lru_cache(_SHAPES_KEPT)
def _reduced(shape: Cone, holds: bool) -> _Reduced:
    functions, blocks = shape.functions()
    derived = any_of(functions)
    return Diagram.of(derived if holds else ~derived, blocks)


@lru_cache(_SHAPES_KEPT)
def _definition(shape: Cone, count: int) -> _Definition:
    functions, blocks = shape.functions()
    allowed = ~any_of(functions[count:])
    cases: dict[tuple[int, ...], Function] = {(): allowed}
    for level, derived in enumerate(functions[:count]):
        split = [((*held, level), case & derived) for held, case in cases.items()]
        split += [(held, case & ~derived) for held, case in cases.items()]
        cases = {held: case for held, case in split if case != BDD.false}
    patterns = sorted(cases)
    blocks.append(blocks_for((*shape.sizes, max(len(patterns), 1)))[-1])
    for position, block in enumerate(blocks[:-1]):
        if block.size == len(patterns):
            named = {v: held for held in patterns for v in range(block.size) if cases[held] <= among(block, (v,))}
            if len(named) == block.size:
                renames, function, patterns = position, allowed, [named[value] for value in range(block.size)]
                break
    else:
        renames = None
        function = any_of(cases[held] & among(blocks[-1], (value,)) for value, held in enumerate(patterns))
    values = tuple(tuple(v for v, held in enumerate(patterns) if level in held) for level in range(count))
    return _Definition(values, len(patterns), Diagram.of(function, blocks), renames)
