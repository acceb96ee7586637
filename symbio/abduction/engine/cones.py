"""The rules that some atoms depend on, and the Boolean functions that those rules make of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from symbio.abduction.engine.diagrams import BDD, Block, Function, all_of, among, any_of, blocks_for
from symbio.abduction.engine.grounding import Body
from symbio.abduction.engine.limits import MAX_DIAGRAM_NODES
from symbio.encoding.model import BrokenContract
from symbio.errors import LimitError

Test = tuple[int, tuple[int, ...]]
"""A variable, and those of its values that make an atom true."""

_CLOSE = 2
"""Variables are closely tied when a rule body reads no more than this many."""

_Node = tuple[Test | None, tuple[Body, ...]]


class Cone(NamedTuple):
    """Rules with atoms numbered from 1 and variables from 0, so that cones of the same shape are equal."""

    nodes: tuple[_Node, ...]
    roots: tuple[int, ...]
    sizes: tuple[int, ...]

    def functions(self) -> tuple[list[Function], list[Block]]:
        """Return, for each root, the condition under which the rules derive it; and each variable's block."""
        order = self._order()
        blocks = self._blocks(order or range(len(self.nodes), 0, -1))
        chosen = [BDD.false] + [among(blocks[test[0]], test[1]) if test else BDD.false for test, _ in self.nodes]
        if order is None:
            derived = self._well_founded(chosen)
        else:
            derived = list(chosen)
            self._sweep(order, derived, derived)
        return [derived[root] for root in self.roots], blocks

    def _blocks(self, atoms: Sequence[int]) -> list[Block]:
        """Lay the variables out for a small diagram: as the rules meet them, each with those it is closely tied to."""
        support: dict[int, frozenset[int]] = {}
        ties: dict[int, set[int]] = {slot: set() for slot in range(len(self.sizes))}
        for atom in atoms:
            test, bodies = self.nodes[atom - 1]
            reads = [frozenset[int]().union(*(support.get(abs(x), ()) for x in body[0])) for body in bodies]
            support[atom] = frozenset(test[:1] if test else ()).union(*reads)
            for read in reads:
                for slot in read if len(read) <= _CLOSE else ():
                    ties[slot] |= read
        order: dict[int, None] = {}
        for first in ties:
            stack = [first]
            while stack:
                if (slot := stack.pop()) not in order:
                    order[slot] = None
                    stack += sorted(ties[slot], reverse=True)
        placed = dict(zip(order, blocks_for([self.sizes[slot] for slot in order]), strict=True))
        return [placed[slot] for slot in ties]

    def _order(self) -> list[int] | None:
        """Return the atoms with each after those it needs, or None when the rules are recursive."""
        needs = {atom: {abs(x) for body in bodies for x in body[0]} for atom, (_, bodies) in enumerate(self.nodes, 1)}
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError:
            return None

    def _sweep(self, atoms: Sequence[int], derived: list[Function], negated: list[Function]) -> None:
        for atom in atoms:
            for literals, bound, weights in self.nodes[atom - 1][1]:
                parts = [derived[x] if x > 0 else ~negated[-x] for x in literals]
                derived[atom] |= all_of(parts) if weights is None else _at_least(bound, parts, weights)
                check_size(derived[atom])

    def _least(self, chosen: list[Function], negated: list[Function]) -> list[Function]:
        derived, before = list(chosen), None
        while derived != before:
            before = list(derived)
            self._sweep(range(len(self.nodes), 0, -1), derived, negated)
        return derived

    def _well_founded(self, chosen: list[Function]) -> list[Function]:
        """Solve recursive rules by the alternating fixpoint, whose two bounds meet when the rules are stratified."""
        lower, before = chosen, None
        while lower != before:
            upper = self._least(chosen, lower)
            before, lower = lower, self._least(chosen, upper)
        if lower != upper:
            raise BrokenContract(
                None,
                "The encoding is not stratified: an atom depends on its own negation, so a world has no single "
                "outcome. Declare the alternatives with abducible/3.",
            )
        return lower


def check_size(function: Function) -> None:
    if len(function) > MAX_DIAGRAM_NODES:
        raise LimitError(
            f"The rules for one species and step need a diagram of over {MAX_DIAGRAM_NODES:,} nodes. "
            "Let each rule read fewer species at once, or set hubs aside with `currency=`."
        )


def _at_least(bound: int, parts: Sequence[Function], weights: Sequence[int]) -> Function:
    sums = {0: BDD.true}
    for part, weight in zip(reversed(parts), reversed(weights), strict=True):
        after: dict[int, Function] = {}
        for total, condition in sums.items():
            for reached, extra in ((total, ~part), (min(total + weight, bound), part)):
                after[reached] = after.get(reached, BDD.false) | condition & extra
                check_size(after[reached])
        sums = after
    return any_of(condition for total, condition in sums.items() if total >= bound)


def cone(
    roots: Sequence[int],
    bodies: Mapping[int, Sequence[Body]],
    tests: Mapping[int, Test],
    sizes: Sequence[int],
) -> tuple[Cone, list[int]]:
    """Return the cone of some atoms, and its variables. An atom holds when its test or one of its bodies does."""
    number: dict[int, int] = {}
    stack = list(reversed(roots))
    while stack:
        atom = stack.pop()
        if atom not in number:
            number[atom] = len(number) + 1
            for body in reversed(bodies.get(atom, ())):
                stack.extend(map(abs, reversed(body[0])))
    slots: dict[int, int] = {}
    nodes = []
    for atom in number:
        test = tests.get(atom)
        local = [
            (tuple([number[x] if x > 0 else -number[-x] for x in literals]), bound, weights)
            for literals, bound, weights in bodies.get(atom, ())
        ]
        nodes.append((test and (slots.setdefault(test[0], len(slots)), test[1]), tuple(local)))
    return Cone(tuple(nodes), tuple([number[root] for root in roots]), tuple([sizes[v] for v in slots])), list(slots)
