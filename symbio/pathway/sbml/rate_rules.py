"""Turns the terms of differential equations into reactions. A term that several equations share is one reaction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import isfinite, prod
from typing import NamedTuple

from symbio.pathway.naming import Ids
from symbio.pathway.parts import Reaction
from symbio.pathway.sbml.kinetics import Kinetics
from symbio.pathway.sbml.mathml import Call, Formula, call

_MOST_TERMS_OF_A_PRODUCT = 16


class _Term(NamedTuple):
    coefficient: float
    factors: tuple[Formula, ...]


def shared_terms(rules: Mapping[str, Formula], kinetics: Kinetics) -> list[tuple[Formula, Mapping[str, float]]]:
    """Return the law of each reaction, in order, and its coefficient in each equation."""
    terms: dict[tuple[tuple[Formula, ...], float], Counter[str]] = {}
    for variable, rule in rules.items():
        with kinetics.source.reading(variable):
            for coefficient, factors in _terms(_opened(rule, kinetics)):
                law = tuple(sorted(factors, key=repr))
                # 2·k·A and k·A share a rate constant; 2·A and 3·A have nothing in common.
                named = any(name not in kinetics.variables for name in kinetics.leaves(call("times", *law)))
                changes = terms.setdefault((law, 0 if named else abs(coefficient)), Counter())
                changes.update({variable: coefficient})
    return [(call("times", *law), changes) for (law, _), changes in terms.items() if any(changes.values())]


def reactions_of(rules: Mapping[str, Formula], kinetics: Kinetics, with_km: bool) -> Iterator[Reaction]:
    ids = Ids([*kinetics.variables, *kinetics.source.reactions])
    for law, changes in shared_terms(rules, kinetics):
        smallest = min(abs(change) for change in changes.values() if change)
        draft = Reaction(
            f"a term of {next(iter(changes))}",
            tuple((variable, -change / smallest) for variable, change in changes.items() if change < 0),
            tuple((variable, change / smallest) for variable, change in changes.items() if change > 0),
        )
        with kinetics.source.reading(next(iter(changes))):
            yield kinetics.describe(draft, law, with_km, name=lambda turned: ids.fresh(_name(turned)))


def _name(reaction: Reaction) -> str:
    lost, made = ("_".join(variable for variable, _ in side) for side in (reaction.substrates, reaction.products))
    return f"{lost}_to_{made}" if lost and made else f"{lost}_loss" if lost else f"{made}_production"


def _opened(rule: Formula, kinetics: Kinetics) -> Formula:
    """Return the equation itself where a rule only names it."""
    kinetics.leaves(rule)  # raises where rules go in a circle
    while isinstance(rule, str) and rule in kinetics.source.definitions and rule not in kinetics.source.reactions:
        rule = kinetics.source.definitions[rule]
    return rule


def _terms(formula: Formula) -> list[_Term]:
    if isinstance(formula, float) and isfinite(formula):
        return [_Term(formula, ())]
    if not isinstance(formula, Call) or not formula.operands:
        return [_Term(1.0, (formula,))]
    operator, operands, _ = formula
    if operator == "plus":
        return [term for operand in operands for term in _terms(operand)]
    if operator == "minus":
        kept = _terms(operands[0]) if len(operands) > 1 else []
        return kept + [_Term(-coefficient, factors) for coefficient, factors in _terms(operands[-1])]
    if operator == "divide" and len(operands) == 2:
        divisor = call("divide", 1.0, operands[1])
        return [_Term(coefficient, (*factors, divisor)) for coefficient, factors in _terms(operands[0])]
    if operator == "times":
        expanded = [_terms(operand) for operand in operands]
        if prod(map(len, expanded)) <= _MOST_TERMS_OF_A_PRODUCT or sum(len(terms) > 1 for terms in expanded) == 1:
            return [
                _Term(prod(term.coefficient for term in choice), tuple(f for term in choice for f in term.factors))
                for choice in product(*expanded)
            ]
    return [_Term(1.0, (formula,))]
