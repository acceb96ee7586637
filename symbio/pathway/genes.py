"""Gene rules such as "(a and b) or c", and the isozymes and complexes that they describe.

>>> genes = Genes([])
>>> genes.enzymes(parse_rule("a and (b or c)"))
(('a', 'b'), ('a', 'c'))
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, product
from math import prod

from symbio.pathway.naming import plain_id
from symbio.pathway.parts import Enzymes, Gene
from symbio.wording.remarks import Routine

MAX_COMPLEXES = 1000
MAX_NESTING = 100
Rule = str | tuple[str, list["Rule"]]
"""A gene's id, or "and" or "or" with its parts."""

_OPERATORS = {"and": "and", "&": "and", "&&": "and", "+": "and"} | dict.fromkeys(("or", "|", "||", ",", ";"), "or")
_TRANSCRIPT = re.compile(r"(.+)_AT\d+|(\d+)\.\d+")


class RuleError(ValueError):
    """The message completes the sentence "The gene rule of X ..."."""


def parse_rule(text: str) -> Rule:
    """Read a rule, in which "and" binds tighter than "or". An empty text is a rule with no genes."""
    # For each open bracket, its alternatives so far, each a list of the parts that it needs.
    brackets: list[list[list[Rule]]] = [[[]]]
    wants_gene = True
    for token in re.findall(r"[(),;]|[&|]+|[^\s(),;&|]+", text):
        operator = _OPERATORS.get(token.lower())
        if wants_gene == bool(operator or token == ")") or (token == ")" and len(brackets) == 1):
            raise RuleError(f'is not understood at "{token[:60]}". A rule looks like "(a and b) or c"')
        if token == "(":
            brackets.append([[]])
        elif operator == "or":
            brackets[-1].append([])
        elif not operator:
            part = _either(brackets.pop()) if token == ")" else token
            brackets[-1][-1].append(part)
        if len(brackets) > MAX_NESTING:
            raise RuleError(f"has brackets more than {MAX_NESTING} deep, which is the limit")
        wants_gene = bool(operator) or token == "("
    if len(brackets) > 1 or (wants_gene and text.strip()):
        raise RuleError('breaks off. A rule looks like "(a and b) or c"')
    return _either(brackets[0])


def _either(alternatives: list[list[Rule]]) -> Rule:
    return "or", [("and", parts) for parts in alternatives]


def renamed(rule: Rule, new_name: Callable[[str], str]) -> Rule:
    return new_name(rule) if isinstance(rule, str) else (rule[0], [renamed(part, new_name) for part in rule[1]])


def rule_text(enzymes: Iterable[Iterable[str]]) -> str:
    complexes = [list(genes) for genes in enzymes]
    bracketed = len(complexes) > 1
    return " or ".join(f"({' and '.join(c)})" if bracketed and len(c) > 1 else " and ".join(c) for c in complexes)


class Genes:
    """A model's genes. Human models list each transcript as a gene; here they are one, as a knock-down hits all."""

    def __init__(self, declared: Iterable[Gene]) -> None:
        self._genes: dict[str, Gene] = {}
        self._meant: dict[str, str] = {}
        self._firsts: dict[tuple[str, str], str] = {}
        self._abridged = 0
        for gene in declared:
            self._declare(gene)

    def _declare(self, gene: Gene) -> str:
        plain = plain_id(gene.id, "gene")
        transcript = _TRANSCRIPT.fullmatch(plain)
        name = "" if plain_id(gene.name, "gene") == plain else gene.name
        key = self._firsts.setdefault((transcript[1] or transcript[2], name), gene.id) if transcript else gene.id
        if key == gene.id:
            self._genes[key] = gene if name == gene.name else replace(gene, name=name)
        else:
            first = self._genes[key]
            self._genes[key] = replace(first, annotations=(*first.annotations, f"transcript:{plain}"))
        self._meant[gene.id] = key
        return key

    def enzymes(self, rule: Rule) -> Enzymes:
        """Return each set of genes that is enough for the reaction. A gene that was not declared is added."""
        if isinstance(rule, str):
            return ((self._meant.get(rule) or self._declare(Gene(rule)),),)
        operator, parts = rule
        expanded = list(filter(None, map(self.enzymes, parts)))
        if len(expanded) <= 1:
            return expanded[0] if expanded else ()
        choices: Iterable[Iterable[tuple[str, ...]]]
        if operator == "or":
            choices = ([genes] for genes in chain(*expanded))
        elif prod(map(len, expanded)) <= MAX_COMPLEXES:
            choices = product(*expanded)
        else:
            self._abridged += 1
            firsts = [part[0] for part in expanded]
            choices = ([*firsts[:n], genes, *firsts[n + 1 :]] for n, part in enumerate(expanded) for genes in part)
        complexes: dict[frozenset[str], tuple[str, ...]] = {}
        for choice in choices:
            genes = tuple(dict.fromkeys(chain(*choice)))
            complexes.setdefault(frozenset(genes), genes)
        return tuple(complexes.values())

    def all(self) -> tuple[Gene, ...]:
        return tuple(self._genes.values())

    def notes(self) -> list[str]:
        notes: list[str] = []
        if len(self._meant) > len(self._genes):
            notes.append(Routine(f"{len(self._meant):,} transcripts are read as {len(self._genes):,} genes."))
        if self._abridged:
            notes.append(
                f"{self._abridged} gene rules allow over {MAX_COMPLEXES:,} complexes. Kept are the first complex and "
                "those that differ from it in one subunit."
            )
        return notes
