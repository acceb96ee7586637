"""Minimal conflicts and smallest repairs, in terms of measurements, accepted atoms, reactions and rule lines.

The problem is grounded again with a switch on each of those. clingo finds sets of switches that cannot all be on, and
the smallest repairs are the smallest sets that hit them all, which python-sat finds.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from clingo import Function, Number, Symbol

from symbio.abduction.facts import facts_of
from symbio.abduction.oracle import Oracle, Suspects, choices
from symbio.abduction.problem import Problem
from symbio.abduction.wording import as_measurements, level_atom, named
from symbio.asp import quote, unquote
from symbio.encoding.outline import Atom, Outline, Rule
from symbio.errors import ContradictionError

if TYPE_CHECKING:
    from symbio.abduction.engine.worlds import Worlds

Kind = Literal["accepted", "measured", "reaction", "rule"]
STAGE = "looking for what contradicts what"
MAX_REPAIRS = 5
"""Of each kind."""
_MAX_CORES = 300
_VERBS: dict[Kind, str] = {
    "accepted": "withdraw the accepted atom",
    "measured": "drop or correct the measurement",
    "reaction": "remove the reaction",
    "rule": "change the rule",
}


class Culprit(NamedTuple):
    kind: Kind
    name: str
    """An atom, a reaction's id, or file:line."""
    atom: Symbol | None = None
    meaning: str = ""


def _listed(culprits: Sequence[Culprit], separator: str = ", ") -> str:
    if atoms := [culprit.atom for culprit in culprits if culprit.atom is not None]:
        return named(atoms, separator)
    names = [culprit.name for culprit in culprits]
    if culprits[0].kind == "rule":  # rules.lp:3, :7
        files = [name.rpartition(":")[0] for name in names]
        for index in range(1, len(names)):
            if files[index] == files[index - 1]:
                names[index] = names[index].removeprefix(files[index])
    return separator.join(names)


@dataclass(frozen=True)
class Repairs:
    """The smallest sets of one kind whose removal is enough."""

    kind: Kind
    sets: tuple[tuple[Culprit, ...], ...]
    complete: bool
    """Whether these are all of that size."""

    def __str__(self) -> str:
        verb, size = _VERBS[self.kind], len(self.sets[0])
        if size == 1:
            options = _listed([culprit for (culprit,) in self.sets], " or ")
            return f"{verb} {options}" + ("" if self.complete else ", among others")
        others = "" if self.complete and len(self.sets) == 1 else f"; other sets of {size} may do as well"
        return f"{verb}s {_listed(self.sets[0])} (all {size}{others})"


@dataclass(frozen=True)
class Conflict:
    culprits: tuple[Culprit, ...]
    """They cannot all hold. No measurement or accepted atom can be spared; given those, no reaction or rule."""
    repairs: tuple[Repairs, ...] = ()
    subject: Symbol | None = None
    """The measurement that was set aside because of it."""

    def of(self, kind: Kind) -> list[Culprit]:
        return [culprit for culprit in self.culprits if culprit.kind == kind]

    def summary(self) -> str:
        """Return the conflict in one line."""
        parts = (
            ("the measured", self.of("measured")),
            ("the accepted", self.of("accepted")),
            ("through", self.of("reaction")),
            ("by", self.of("rule")),
        )
        text = ", ".join(f"{word} {_listed(culprits)}" for word, culprits in parts if culprits)
        return re.sub("^(through|by) ", "", text)

    def lines(self) -> list[str]:
        rows = [f"  {kind:<10}{_listed(self.of(kind))}" for kind in _VERBS if kind != "rule" and self.of(kind)]
        rows += [f"  rule      {rule.name}  {rule.meaning}".rstrip() for rule in self.of("rule")]
        repairs = [f"  {repair}" for repair in self.repairs]
        heading = ["The smallest repairs of each kind; any one is enough:"] if repairs else []
        return ["These cannot all hold:", *rows, *heading, *repairs]

    def to_dict(self) -> dict[str, Any]:
        return {
            "set_aside": self.subject and str(self.subject),
            **{kind: [culprit.name for culprit in self.of(kind)] for kind in _VERBS},
            "repairs": [
                {"kind": repair.kind, "remove": [culprit.name for culprit in culprits]}
                for repair in self.repairs
                for culprits in repair.sets
            ],
        }


def _editable(outline: Outline) -> list[Rule]:
    """Return the rules that say what happens, rather than keep the books: those that a repair could change."""

    def acts(rule: Rule) -> bool:
        copies_data = any(atom.name.startswith("observed") for atom in rule.reads)
        return rule.head is None or (rule.head.signature in outline.varying and not copies_data)

    read = [atom for rule in outline.running if acts(rule) for atom in rule.reads]
    on_reactions = {atom.signature for atom in read if outline.names_reaction(atom)}
    return [rule for rule in outline.running if acts(rule) or (rule.head and rule.head.signature in on_reactions)]


class Switchboard:
    """A problem in which each measurement, accepted atom, reaction and rule can be switched off.

    `evidence` must be derived for as long as its measurement is on.
    """

    def __init__(
        self,
        problem: Problem,
        known: Sequence[Symbol],
        evidence: Sequence[Symbol] = (),
        complete: bool = False,
        undecided: Sequence[str] = (),
    ) -> None:
        encoding, numbers = problem.encoding, dict[Culprit, int]()
        facts = [Atom.parse(line.removesuffix(".")) for line in dict.fromkeys(facts_of(problem).split("\n")[:-1])]
        measured = {(quote(key), str(step)): level_atom(key, level, step) for key, level, step in problem.observed}

        def on(culprit: Culprit) -> str:
            return f"_on({numbers.setdefault(culprit, len(numbers))})"

        lines = [*encoding.outline.constants, choices(encoding, complete, undecided)]
        for fact in facts:
            if (
                fact.name.startswith("observed")
                and (atom := measured.get((fact.arguments[0], fact.arguments[-1]))) is not None
            ):
                lines.append(f"{fact} :- {on(Culprit('measured', str(atom), atom))}.")
            elif encoding.outline.ids.get((fact.signature, 0)) == "Reaction":
                lines.append(f"{fact} :- {on(Culprit('reaction', unquote(fact.arguments[0])))}.")
            else:
                lines.append(f"{fact}.")
        editable = set(_editable(encoding.outline))
        for rule in encoding.outline.running:
            switch = [on(Culprit("rule", rule.place, None, rule.meaning))] if rule in editable else []
            lines.append(rule.written(*switch))
        lines += [f":- not {atom}, {on(Culprit('accepted', str(atom), atom))}." for atom in known]
        lines += [f"{{ _needed({atom}) }}. :- _needed({atom}), evidence({atom}), not {atom}." for atom in evidence]
        self._oracle = oracle = Oracle("\n".join([*lines, f"{{ _on(0..{len(numbers) - 1}) }}."]))
        self._switches = {culprit: oracle.literal(Function("_on", [Number(n)])) for culprit, n in numbers.items()}

    def forget(self, accepted: Symbol) -> None:
        del self._switches[Culprit("accepted", str(accepted), accepted)]

    def _of(self, *kinds: Kind) -> dict[Culprit, int]:
        return {culprit: literal for culprit, literal in self._switches.items() if culprit.kind in kinds}

    def conflict(
        self, evidence: Sequence[Symbol] = (), claim: Symbol | None = None, repair: bool = True
    ) -> Conflict | None:
        """Say why this evidence cannot be explained, or why a claim cannot hold beside it."""
        oracle = self._oracle
        asked = [oracle.literal(Function("_needed", [atom])) for atom in evidence]
        asked += [] if claim is None else [oracle.literal(claim)]
        culprits: list[Culprit] = []
        stages: list[tuple[Kind, ...]] = [("measured", "accepted"), ("reaction",), ("rule",)]
        for stage, kinds in enumerate(stages):
            later = self._of(*(kind for others in stages[stage + 1 :] for kind in others))
            background = [*asked, *(self._switches[culprit] for culprit in culprits), *later.values()]
            found = Suspects(oracle, self._of(*kinds), background).conflict()
            if found is None:
                return None
            culprits += found
        repairs = [self._repairs(kind, asked) for kind in _VERBS if repair]
        return Conflict(tuple(culprits), tuple(each for each in repairs if each.sets))

    def _repairs(self, kind: Kind, asked: Sequence[int]) -> Repairs:
        from pysat.examples.hitman import Hitman

        own = self._of(kind)
        others = [literal for culprit, literal in self._switches.items() if culprit not in own]
        suspects, order = Suspects(self._oracle, own, [*asked, *others]), list(own)
        found: list[tuple[Culprit, ...]] = []
        with Hitman(htype="sorted") as hitman:
            removed: list[Culprit] | None = []
            for cores in count():
                if removed is None or (found and len(removed) > len(found[0])):
                    break
                conflict = suspects.conflict(without=removed)
                if conflict is None and len(found) < MAX_REPAIRS:
                    found.append(tuple(sorted(removed, key=order.index)))
                    hitman.block(removed)
                elif conflict is None or cores > _MAX_CORES:
                    return Repairs(kind, tuple(found), False)
                elif not conflict:
                    break
                else:
                    hitman.hit(conflict)
                removed = hitman.get()
        return Repairs(kind, tuple(sorted(found, key=lambda repair: list(map(order.index, repair)))), True)


def contradiction(
    problem: Problem, monotone: bool, known: Sequence[Symbol] = (), evidence: Sequence[Symbol] = ()
) -> ContradictionError:
    """Describe a problem that has no world, whatever is abduced."""
    board = Switchboard(problem, known, evidence, complete=not monotone)
    conflict = board.conflict(evidence)
    accepted = conflict and conflict.of("accepted")
    subject = "What was accepted contradicts the data" if accepted else "The data and the pathway break a constraint"
    heading = f"{subject} under {problem.encoding.name}, whatever is abduced."
    return ContradictionError("\n".join([heading, *(conflict.lines() if conflict else [])]))


def conflicts_of(problem: Problem, worlds: Worlds, lost: Sequence[Symbol]) -> list[Conflict]:
    """Say of evidence that was set aside what it conflicts with, and what would let it be explained beside the rest."""
    if not lost:
        return []
    kept = worlds.explained
    board = Switchboard(problem, worlds.known, [*kept, *lost], complete=not worlds.program.monotone)
    found = {level: board.conflict([*kept, atom]) for atom, level in as_measurements(problem, lost).items()}
    return [replace(conflict, subject=atom) for atom, conflict in found.items() if conflict]
