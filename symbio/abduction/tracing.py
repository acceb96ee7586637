"""Derivations: pick a likely world in which a level holds, and follow the rules that fired there."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from typing import Any, Literal

from clingo import Function, HeuristicType, Number, Symbol, parse_term

from symbio.abduction.engine.grounding import symbols_of
from symbio.abduction.oracle import Oracle, choices
from symbio.abduction.recording import Firing, neighbourhood, recording
from symbio.abduction.result import Abduction
from symbio.asp import quote
from symbio.encoding.outline import Rule
from symbio.wording.phrases import percent

How = Literal["derived", "measured", "accepted", "assumed", "level", "given", "absent"]

_STEP_COST = 0.001
"""Of two derivations that are equally likely, the shorter is shown."""
_NEARLY = -math.log(0.8)
_MOST_FURTHER = 2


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


class Tracer:
    """Finds worlds of a solved problem, and the derivations in them. Only `complete` worlds decide every group.

    A tracer `around` some species grounds the rules on their neighbourhood alone, where that is enough.
    """

    def __init__(self, result: Abduction, complete: bool = True, around: set[str] | None = None) -> None:
        problem, worlds = result.problem, result.worlds
        self.result, self.outline = result, problem.encoding.outline
        self.chances = result.posterior.of_terms
        self.measured = {f"conc({quote(species)},{level},{step})" for species, level, step in problem.observed}
        facts, is_near = neighbourhood(problem, around)
        self.known, self.evidence = set(map(str, worlds.known)), list(filter(is_near, worlds.explained))
        parts = [
            facts,
            *self.outline.constants,
            choices(problem.encoding, complete, worlds.undecided_groups),
            *recording(self.outline),
        ]
        self.oracle = oracle = Oracle("\n".join(parts), "--heuristic=Domain")
        self.required = [oracle.literal(atom) for atom in (*self.evidence, *filter(is_near, worlds.known))]
        assumable = oracle.control.symbolic_atoms.by_signature("_assumed", 1)
        self._choices = {str(each.symbol)[len("_assumed(") : -1]: each.literal for each in assumable}
        with oracle.control.backend() as backend:  # the search assumes the likeliest atoms first
            for term, literal in self._choices.items():
                if (rank := round(1000 * self.chances.get(term, 0))) > 0:
                    backend.add_heuristic(literal, HeuristicType.True_, rank, 0, [])
        self.leaf = cache(self._leaf)
        self._firing = cache(lambda record: Firing.parse(str(record)))

    def worlds(
        self, wishes: Mapping[Symbol, Sequence[Symbol]], also: Sequence[Symbol] = ()
    ) -> Iterator[tuple[World, list[Symbol]]]:
        """Yield a few worlds that between them hold every possible one of these atoms, each with those it holds.

        Each atom comes with others that are to hold beside it, if they can. A world has the derivations of its wished
        atoms, and of those in `also`.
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
                yield self._last_world([*taken, *also]), list(taken)
            pending = {atom: literals for atom, literals in pending.items() if atom not in taken}

    def assuming(self, atoms: Collection[Symbol]) -> World:
        """Return the world that assumes those of these atoms that are abducible, and nothing else.

        It has the derivations of the evidence.
        """
        chosen = set(map(str, atoms))
        self.oracle.core([literal if term in chosen else -literal for term, literal in self._choices.items()])
        return self._last_world(self.evidence)

    def assumptions_behind(self, atoms: Sequence[Symbol]) -> list[Symbol] | None:
        """Return the likely choices of a world in which these atoms hold, if there is one."""
        if self.oracle.core([*self.required, *map(self.oracle.literal, atoms)]) is not None:
            return None
        return sorted(symbols_of(each.head for each in map(self._firing, self.oracle.shown) if each.rule < 0))

    def _last_world(self, wanted: Iterable[Symbol]) -> World:
        return World(self, list(map(self._firing, self.oracle.shown)), map(str, wanted))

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

    def leaf_cost(self, premise: str) -> float | None:
        """Return what it costs to take a premise as it is, or None if the derivation goes on below it."""
        if premise[0] == "_" or premise in self.measured or premise in self.known:
            return 0.0
        return self.cost(premise) if premise.startswith("conc(") and premise in self.chances else None

    def cost(self, atom: str) -> float:
        return -math.log(max(self.chances.get(atom, 1), 1e-12))

    def _leaf(self, premise: str) -> Step:
        atom = parse_term(premise)
        if premise.startswith("_absent("):
            return Step(atom.arguments[0], "absent")
        if premise.startswith("_given("):
            rule = self.source(atom := atom.arguments[0])
            how: How = "measured" if atom.name.startswith("observed") else "given"
            return Step(atom, how, rule, values=self._said.get((rule, atom), ()))
        if premise in self.measured or premise in self.known:
            return Step(atom, "measured" if premise in self.measured else "accepted")
        return Step(atom, "level", None, self.chances[premise])


class World:
    """The likeliest derivations of some atoms of one world, by Knuth's generalisation of Dijkstra's algorithm."""

    def __init__(self, tracer: Tracer, firings: Sequence[Firing], wanted: Iterable[str]) -> None:
        self._tracer = tracer
        self._assumed = {firing.head for firing in firings if firing.rule < 0}
        self._ways: dict[str, list[Firing]] = {}
        """For each atom, the best firing and then the others of its rule that are nearly as likely."""
        self._steps: dict[str, Step] = {}
        fired = self._behind(wanted, firings)
        costs: dict[str, float] = {}
        waiting, missing, ready = defaultdict(list), [], list[tuple[float, int, str, int]]()

        def offer(index: int) -> None:
            firing = fired[index]
            own = _STEP_COST if firing.rule >= 0 else tracer.cost(firing.head)
            below = (costs[atom] if (cost := tracer.leaf_cost(atom)) is None else cost for atom in firing.premises)
            heapq.heappush(ready, (round(own + sum(below), 6), firing.rule, " ".join(firing.premises), index))

        for index, firing in enumerate(fired):
            needs = set(self._derived(firing))
            missing.append(len(needs))
            for atom in needs:
                waiting[atom].append(index)
            if not needs:
                offer(index)
        while ready:
            cost, rule, _, index = heapq.heappop(ready)
            head = fired[index].head
            if head not in costs:
                costs[head], self._ways[head] = cost, [fired[index]]
                for other in waiting[head]:
                    missing[other] -= 1
                    if not missing[other]:
                        offer(other)
            elif cost < costs[head] + _NEARLY and rule == self._ways[head][0].rule:
                self._ways[head].append(fired[index])

    def _derived(self, firing: Firing) -> list[str]:
        return [premise for premise in firing.premises if self._tracer.leaf_cost(premise) is None]

    def _behind(self, wanted: Iterable[str], firings: Sequence[Firing]) -> list[Firing]:
        """Return the firings that a derivation of these atoms might use, in their order and with their parts."""
        by_head, parts = defaultdict(list), defaultdict[tuple[int, str, str], set[str]](set)
        for index, firing in enumerate(firings):
            if firing.is_part:
                parts[firing[1:4]].update(firing.premises)
            else:
                by_head[firing.head].append(index)
        kept, pending = {}, list(wanted)
        while pending:
            for index in by_head.pop(pending.pop(), ()):
                firing = firings[index]
                if more := parts.get(firing[1:4]):
                    firing = firing._replace(premises=(*firing.premises, *sorted(more)))
                kept[index] = firing
                pending += self._derived(firing)
        return [kept[index] for index in sorted(kept)]

    def _below(self, atom: str) -> list[str]:
        """Return an atom and the derived ones in its derivation."""
        found, pending = dict[str, None](), [atom] if atom in self._ways else []
        while pending:
            if (head := pending.pop()) not in found:
                found[head] = None
                pending += self._derived(self._ways[head][0])
        return list(found)

    def uses(self, atom: Symbol) -> set[str]:
        """Return the atoms that the derivation of this one reads, as they are written."""
        return {premise for head in self._below(str(atom)) for premise in self._ways[head][0].premises}

    def further_reasons(self, atom: Symbol) -> list[Step]:
        """Return other, nearly as likely, firings of the rules in an atom's derivation: a second push, for instance."""
        others = [firing for head in self._below(str(atom)) for firing in self._ways[head][1:]][:_MOST_FURTHER]
        for firing in others:
            for premise in self._derived(firing):
                self._build(premise)
        return list(map(self._step, others))

    def derivation(self, atom: Symbol) -> Step | None:
        self._build(term := str(atom))
        return self._steps.get(term)

    def _build(self, atom: str) -> None:
        for head in sorted(set(self._below(atom)) - self._steps.keys(), key=self._order.__getitem__):
            self._steps[head] = self._step(self._ways[head][0])

    @cached_property
    def _order(self) -> dict[str, int]:
        """Premises come first."""
        return {head: position for position, head in enumerate(self._ways)}

    def _step(self, firing: Firing) -> Step:
        if firing.rule < 0:
            return self._assumption(firing.head)
        rule = self._tracer.outline.running[firing.rule]
        premises = tuple(self._premise(atom, rule) for atom in firing.premises)
        head, values = symbols_of([firing.head, firing.values])
        return Step(head, "derived", rule, None, premises, tuple(values.arguments))

    def _assumption(self, term: str) -> Step:
        tracer, atom = self._tracer, parse_term(term)
        if term in tracer.known:
            return Step(atom, "accepted")
        return Step(atom, "assumed", tracer.source(atom), tracer.chances.get(term))

    def _premise(self, atom: str, reader: Rule) -> Step:
        step = self._steps[atom] if self._tracer.leaf_cost(atom) is None else self._tracer.leaf(atom)
        if step.how == "level" and atom in self._assumed:
            step = self._assumption(atom)
        # A rule that only renames its one premise, and has no comment of its own, is passed over.
        while step.rule and len(step.premises) == 1 and not step.values:
            below = step.premises[0].rule
            if step.rule.meaning not in ("", reader.meaning, below and below.meaning):
                break
            step = step.premises[0]
        return replace(step, rule=None) if step.how == "assumed" else step
