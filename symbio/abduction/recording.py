"""The program behind a derivation: the rules, each with a record of when it fires, and the facts that they need."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from symbio.abduction.facts import facts_of
from symbio.abduction.problem import Problem
from symbio.asp import CUT, STRING, quote
from symbio.encoding.outline import LEVEL, RESERVED, VARIABLE, Atom, Literal, Outline, variables_in

_ID = re.compile(STRING)


class Firing(NamedTuple):
    """A rule that fired in a world. Its terms stay as they are written, as a derivation needs few of them."""

    is_part: bool
    """Whether it is one element of an aggregate or a condition, whose premises join those of the rule."""
    rule: int
    """The index among the running rules, or -1 for an assumption."""
    head: str
    bound: str
    """The values of the rule's variables, which tie it to its parts."""
    values: str
    """Those of the terms in the rule's template."""
    premises: tuple[str, ...]

    @classmethod
    def parse(cls, record: str) -> Firing:
        name, _, arguments = record[:-1].partition("(")
        rule, head, bound, values, *premises = arguments.split(CUT)
        return cls(name == "_part", int(rule), head, bound, values, tuple(premises))


def _shown(name: str, *arguments: object) -> str:
    return f"#show {name}({CUT.join(map(str, arguments))})"


def _name_blanks(text: str, numbers: Iterator[int]) -> str:
    return VARIABLE.sub(lambda found: f"_V{next(numbers)}" if found[1] == "_" else found[0], text)


def _tuple(terms: Iterable[object]) -> str:
    return f"({''.join(f'{term},' for term in terms)})"


def _recorded(
    outline: Outline, head: Atom, literals: Sequence[Literal], numbers: Iterator[int]
) -> tuple[str, list[str]]:
    """Return a body with its blanks named, and those of its atoms that a reader cares about."""
    texts, premises = [], []
    varying = [head, *(each.atom for each in literals if each.atom and outline.varies(each))]
    worded = {rule.head.signature for rule in outline.running if rule.head and rule.template and rule.template.terms}
    unnamed = not any(map(outline.names_reaction, varying))
    for literal in literals:
        atom = literal.atom
        text = _name_blanks(literal.text, numbers) if atom and not atom.negated else literal.text
        texts.append(text)
        if atom is None or ".." in text:
            continue
        if text.startswith("not ") and not text.startswith("not not "):
            if atom.signature in outline.varying:
                premises.append(f"_absent({VARIABLE.sub(lambda at: 'any' if at[1] == '_' else at[0], str(atom))})")
        elif atom.negated:
            continue
        elif atom.signature in outline.varying:
            premises.append(text)
        elif (
            atom.name.startswith(("observed", "baseline", "km_level"))
            or (unnamed and outline.names_reaction(atom))
            or atom.signature in worded
        ):
            premises.append(f"_given({text})")
    return "; ".join(texts) or "#true", premises


def recording(outline: Outline) -> Iterator[str]:
    """Yield the rules, each with a record of when it fires. `Firing.parse` reads what they show."""
    yield f"{_shown('_fired', -1, 'A', '()', '()')} : _assumed(A)."
    for index, rule in enumerate(outline.running):
        yield rule.written()
        head, numbers = rule.head, count()
        if head is None:
            continue
        body, premises = _recorded(outline, head, rule.body, numbers)
        values = _tuple(rule.template.terms if rule.template else ())
        if head.signature in outline.varying or head.signature == LEVEL:
            plain = " ".join(literal.text for literal in rule.body if literal.atom)
            bound = _tuple(sorted(variables_in(plain)))
            elements = [part for literal in rule.body if outline.varies(literal) for part in literal.elements]
            yield f"{_shown('_fired', index, head, bound if elements else '()', values, *premises)} : {body}."
            if elements:
                yield f"_with({index},{head},{bound}) :- {body}."
            for element in elements:
                condition, parts = _recorded(outline, head, element, numbers)
                yield f"{_shown('_part', index, '_H', bound, '()', *parts)} : _with({index},_H,{bound}), {condition}."
        elif head.name == "abducible":
            yield f"_by({index},{head.arguments[0]}) :- {body}."
        elif head.signature not in RESERVED and (outline.names_reaction(head) or values != "()"):
            yield f"_by({index},{head}) :- {body}."
            if values != "()":
                yield f"_says({index},{head},{values}) :- {body}."


def neighbourhood(problem: Problem, species: set[str] | None) -> tuple[str, Callable[[object], bool]]:
    """Return the facts that bear on some species, and a test of whether an atom is among those that they give.

    The species and the measured ones that they push keep their reactions. Every other is exempt from its balance, so
    this serves only rules that know exempt/1, and none of a user's own, which might read anything.
    """
    outline, pathway = problem.encoding.outline, problem.part.pathway if problem.part else problem.pathway
    if species is None or ("exempt", 1) not in outline.read or any(rule.is_users for rule in outline.running):
        return facts_of(problem), lambda _: True
    read_by = (reaction for reaction in pathway.reactions if not species.isdisjoint(reaction.participants))
    pushed = {key for reaction in read_by for key in reaction.net_changes}
    balanced = species | (pushed.intersection(problem.measured) - pathway.currency)
    reactions = [reaction for reaction in pathway.reactions if not balanced.isdisjoint(reaction.net_changes)]
    inside = balanced.union(*(reaction.participants for reaction in reactions))
    near = {quote(key) for key in (*inside, *(reaction.id for reaction in reactions))}

    def is_near(atom: object) -> bool:
        return near.issuperset(_ID.findall(str(atom)))

    lines = [
        *filter(is_near, facts_of(problem).split("\n")),
        *(f"exempt({quote(key)})." for key in sorted(inside - balanced)),
    ]
    return "\n".join(lines), is_near
