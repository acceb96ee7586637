"""Derivations: pick a likely world in which a level holds, and follow the rules that fired there."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple

from clingo import Function, HeuristicType, Number, Symbol

from symbio.abduction.oracle import Oracle, choices
from symbio.abduction.recording import neighbourhood, recording
from symbio.abduction.result import Abduction
from symbio.abduction.wording import level_atom, level_in
from symbio.encoding.outline import Rule
from symbio.wording.phrases import percent

How = Literal["derived", "measured", "accepted", "assumed", "level", "given", "absent"]

_STEP_COST = 0.001
"""Of two derivations that are equally likely, the shorter is shown."""
_NEARLY = -math.log(0.8)


@dataclass(frozen=True)
class Step:
    """One atom of a derivation. A "level" is derived elsewhere, and has a derivation of its own."""

    atom: Symbol
    how: How
    rule: Rule | None = None
    probability: float | None = None
    premises: tuple[Step, ...] = ()
    values: tuple[Symbol, ...] = ()
    """Those of the terms in its rule's template."""

    def walk(self) -> Iterator[Step]:
        """Yield each step once."""
        seen, pending = set(), [self]
        while pending:
            step = pending.pop()
            if id(step) not in seen:
                seen.add(id(step))
                yield step
                pending += reversed(step.premises)

    def reasons_first(self) -> list[Step]:
        """Return each step once, after its premises."""
        order: dict[int, Step] = {}
        pending = [(self, False)]
        while pending:
            step, opened = pending.pop()
            if opened:
                order.setdefault(id(step), step)
            elif id(step) not in order:
                pending += [(step, True), *((premise, False) for premise in reversed(step.premises))]
        return list(order.values())

    def lines(self) -> list[str]:
        """Return the derivation as an indented tree, in which nothing is said twice."""
        rows, said, pending = [], set[object](), [(self, 0)]
        while pending:
            step, depth = pending.pop()
            if (step.atom, step.how) in said and depth:
                continue
            said.add((step.atom, step.how))
            label = "  " * depth + ("not " if step.how == "absent" else "") + str(step.atom)
            words = {"derived": "", "given": "" if step.rule else "given", "absent": "", "level": "derived"}
            how = words.get(step.how, step.how) + ("" if step.probability is None else f", {percent(step.probability)}")
            meaning = step.rule.meaning if step.rule and step.rule.meaning not in said else ""
            said.add(meaning)
            rows.append((label, "  ".join(filter(None, (how, step.rule.place if step.rule else "", meaning)))))
            pending += [(premise, depth + 1) for premise in reversed(step.premises)]
        width = max(len(label) for label, _ in rows)
        return [f"{label:<{width}}  {remark}".rstrip() for label, remark in rows]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "atom": str(step.atom),
                "how": step.how,
                "probability": step.probability,
                "file": step.rule and step.rule.file,
                "line": step.rule and step.rule.line,
                "meaning": step.rule and step.rule.meaning,
                "premises": [str(premise.atom) for premise in step.premises],
            }
            for step in self.walk()
        ]


class _Firing(NamedTuple):
    kind: str
    rule: int
    head: Symbol
    bound: Symbol | None
    premises: tuple[Symbol, ...]
    values: tuple[Symbol, ...]


class Tracer:
    """Finds worlds of a solved problem, and the derivations in them. Only `complete` worlds decide every group.

    A tracer `around` one species grounds the rules on its neighbourhood alone, where that is enough.
    """

    def __init__(self, result: Abduction, complete: bool = True, around: str | None = None) -> None:
        problem, worlds = result.problem, result.worlds
        self.result, self.outline = result, problem.encoding.outline
        self.chances = result.probabilities
        self.measured = {level_atom(*each) for each in problem.observed}
        facts, is_near = neighbourhood(problem, around)
        self.known, self.evidence = set(worlds.known), list(filter(is_near, worlds.explained))
        parts = [
            facts,
            *self.outline.constants,
            choices(problem.encoding, complete, worlds.undecided_groups),
            *recording(self.outline),
            "#show _fired(-1,A,(),(),()) : _assumed(A).",
        ]
        self.oracle = oracle = Oracle("\n".join(parts), "--heuristic=Domain")
        self.required = [oracle.literal(atom) for atom in (*self.evidence, *filter(is_near, worlds.known))]
        abducibles = (atom for group in worlds.program.groups if is_near(group.name) for atom in group.symbols)
        self._choices = {atom: oracle.literal(Function("_assumed", [atom])) for atom in abducibles}
        with oracle.control.backend() as backend:  # the search assumes the likeliest atoms first
            for atom, literal in self._choices.items():
                if (rank := round(1000 * self.chances[atom])) > 0:
                    backend.add_heuristic(literal, HeuristicType.True_, rank, 0, [])
        self._firings: dict[Symbol, _Firing] = {}
        self._leaves: dict[Symbol, Step | None] = {}

    def worlds(
        self, wishes: Mapping[Symbol, Sequence[Symbol]], whole: bool = True
    ) -> Iterator[tuple[World, list[Symbol]]]:
        """Yield a few worlds that between them hold every possible one of these atoms, each with those it holds.

        Each atom comes with others that are to hold beside it, if they can. A world that is not `whole` has the
        derivations of the wished atoms alone.
        """
        pending = {atom: [*map(self.oracle.literal, (atom, *beside))] for atom, beside in wishes.items()}
        while pending:
            taken = dict(pending)
            while taken and (core := self.oracle.core([*self.required, *chain(*taken.values())])) is not None:
                blamed = [atom for atom, literals in taken.items() if core.intersection(literals)]
                if not blamed:
                    return
                literals = taken.pop(blamed[-1])
                if len(blamed) == 1 and len(literals) > 1:
                    pending[blamed[0]] = literals[:1]
                elif len(blamed) == 1:
                    del pending[blamed[0]]
            if taken:
                yield self._last_world(None if whole else taken), list(taken)
            pending = {atom: literals for atom, literals in pending.items() if atom not in taken}

    def assuming(self, atoms: Collection[Symbol]) -> World:
        """Return the world that assumes those of these atoms that are abducible, and nothing else."""
        chosen = set(atoms)
        self.oracle.core([literal if atom in chosen else -literal for atom, literal in self._choices.items()])
        return self._last_world()

    def assumptions_behind(self, atoms: Sequence[Symbol]) -> list[Symbol] | None:
        """Return the likely choices of a world in which these atoms hold, if there is one."""
        if self.oracle.core([*self.required, *map(self.oracle.literal, atoms)]) is not None:
            return None
        return sorted(firing.head for firing in map(self._firing, self.oracle.shown) if firing.rule < 0)

    def _last_world(self, wanted: Iterable[Symbol] | None = None) -> World:
        return World(self, [self._firing(symbol) for symbol in self.oracle.shown], wanted)

    def _firing(self, symbol: Symbol) -> _Firing:
        if (firing := self._firings.get(symbol)) is None:
            rule, head, bound, premises, values = symbol.arguments
            firing = _Firing(symbol.name, rule.number, head, bound, tuple(premises.arguments), tuple(values.arguments))
            self._firings[symbol] = firing
        return firing

    @cached_property
    def _recorded_rules(self) -> dict[str, list[int]]:
        indices = defaultdict(list)
        for index, rule in enumerate(self.outline.running):
            if atom := rule.declared or rule.head:
                indices[atom.name].append(index)
        # A user's own rule says more than the bundled one that has the same conclusion.
        return defaultdict(
            list,
            {name: sorted(own, key=lambda i: not self.outline.running[i].is_users) for name, own in indices.items()},
        )

    @cached_property
    def _said(self) -> dict[tuple[Rule | None, Symbol], tuple[Symbol, ...]]:
        """The values for the templates of rules that read facts alone."""
        records = (found.symbol.arguments for found in self.oracle.control.symbolic_atoms.by_signature("_says", 3))
        return {(self.outline.running[index.number], atom): tuple(values.arguments) for index, atom, values in records}

    def source(self, atom: Symbol) -> Rule | None:
        """Return the rule that makes an atom abducible, or that derives it from facts alone."""
        atoms = self.oracle.control.symbolic_atoms
        found = (i for i in self._recorded_rules[atom.name] if atoms[Function("_by", [Number(i), atom])] is not None)
        return next((self.outline.running[index] for index in found), None)

    def leaf(self, premise: Symbol) -> Step | None:
        """Return a premise's step, unless the derivation goes on below it."""
        if premise not in self._leaves:
            name, leaf = premise.name, None
            if name == "_absent":
                leaf = Step(premise.arguments[0], "absent")
            elif name == "_given":
                atom = premise.arguments[0]
                rule = self.source(atom)
                how: How = "measured" if atom.name.startswith("observed") else "given"
                leaf = Step(atom, how, rule, values=self._said.get((rule, atom), ()))
            elif premise in self.measured:
                leaf = Step(premise, "measured")
            elif premise in self.known:
                leaf = Step(premise, "accepted")
            elif level_in(premise):
                leaf = Step(premise, "level", None, self.chances.get(premise))
            self._leaves[premise] = leaf
        return self._leaves[premise]


def _cost(step: Step) -> float:
    return 0.0 if step.probability is None else -math.log(max(step.probability, 1e-12))


class World:
    """The likeliest derivation of each atom of one world, by Knuth's generalisation of Dijkstra's algorithm."""

    def __init__(self, tracer: Tracer, firings: Sequence[_Firing], wanted: Iterable[Symbol] | None) -> None:
        self._tracer = tracer
        self.steps: dict[Symbol, Step] = {}
        self._ways: dict[Symbol, list[_Firing]] = defaultdict(list)
        self._assumed = {firing.head for firing in firings if firing.rule < 0}
        if wanted is not None:
            firings = self._behind(wanted, firings)
        parts: dict[object, list[Symbol]] = defaultdict(list)
        for firing in firings:
            if firing.kind == "_part":
                parts[firing[1:4]] += firing.premises
        fired = [
            firing._replace(premises=(*firing.premises, *sorted(set(parts[firing[1:4]])))) if parts else firing
            for firing in firings
            if firing.kind == "_fired"
        ]
        costs: dict[Symbol, float] = {}
        waiting, missing, ready = defaultdict(list), [], list[tuple[float, int, str, int]]()

        def offer(index: int) -> None:
            _, rule, head, _, premises, _ = fired[index]
            own = _STEP_COST if rule >= 0 else _cost(Step(head, "assumed", None, tracer.chances.get(head)))
            cost = own + sum(_cost(leaf) if (leaf := tracer.leaf(atom)) else costs[atom] for atom in premises)
            heapq.heappush(ready, (round(cost, 6), rule, " ".join(map(str, premises)), index))

        for index, firing in enumerate(fired):
            needs = {atom for atom in firing.premises if not tracer.leaf(atom)}
            missing.append(len(needs))
            for atom in needs:
                waiting[atom].append(index)
            if not needs:
                offer(index)
        while ready:
            cost, _, _, index = heapq.heappop(ready)
            head = fired[index].head
            if head not in costs or (cost < costs[head] + _NEARLY and fired[index].rule == self._ways[head][0].rule):
                self._ways[head].append(fired[index])
            if head not in costs:
                costs[head], self.steps[head] = cost, self._step(fired[index])
                for other in waiting[head]:
                    missing[other] -= 1
                    if not missing[other]:
                        offer(other)

    def further_reasons(self, atom: Symbol) -> list[Step]:
        """Return other, nearly as likely, firings of the rules in an atom's derivation: a second push, for instance."""
        found, seen, pending = list[Step](), {atom}, [atom]
        while pending:
            best, *others = self._ways[pending.pop()]
            found += map(self._step, others)
            below = [each for each in best.premises if each not in seen and not self._tracer.leaf(each)]
            seen.update(below)
            pending += below
        return found

    def _behind(self, wanted: Iterable[Symbol], firings: Sequence[_Firing]) -> list[_Firing]:
        """Return, in their order, the firings that a derivation of these atoms might use."""
        by_head = defaultdict(list)
        for index, firing in enumerate(firings):
            by_head[firing.head].append(index)
        kept, pending = [], list(wanted)
        while pending:
            for index in by_head.pop(pending.pop(), ()):
                kept.append(index)
                pending += (atom for atom in firings[index].premises if not self._tracer.leaf(atom))
        return [firings[index] for index in sorted(kept)]

    def _step(self, firing: _Firing) -> Step:
        if firing.rule < 0:
            return self._assumption(firing.head)
        rule = self._tracer.outline.running[firing.rule]
        premises = tuple(self._premise(atom, rule) for atom in firing.premises)
        return Step(firing.head, "derived", rule, None, premises, firing.values)

    def _assumption(self, atom: Symbol) -> Step:
        tracer = self._tracer
        if atom in tracer.known:
            return Step(atom, "accepted")
        return Step(atom, "assumed", tracer.source(atom), tracer.chances.get(atom))

    def _premise(self, atom: Symbol, reader: Rule) -> Step:
        step = self._tracer.leaf(atom) or self.steps[atom]
        if step.how == "level" and atom in self._assumed:
            step = self._assumption(atom)
        # A rule that only renames its one premise, and has no comment of its own, is passed over.
        while step.rule and len(step.premises) == 1 and not step.values:
            below = step.premises[0].rule
            if step.rule.meaning not in ("", reader.meaning, below and below.meaning):
                break
            step = step.premises[0]
        return replace(step, rule=None) if step.how == "assumed" else step
