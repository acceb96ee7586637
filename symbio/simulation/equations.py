"""A model as plain differential equations, with its constants worked out and without what nothing reads.

libRoadRunner compiles these about twice as fast as the species and reactions that they come from. A name means what it
means in the model's formulas: a species is its concentration, or its amount if it has only substance units.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from math import isnan, prod
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element

import numpy as np

from symbio.pathway import Pathway
from symbio.pathway.sbml.evaluation import State, evaluate
from symbio.pathway.sbml.kinetics import Kinetics
from symbio.pathway.sbml.mathml import TIME, Call, Formula, call, names_in, rate_of
from symbio.pathway.sbml.rate_rules import shared_terms
from symbio.pathway.sbml.source import Source, is_true
from symbio.simulation import delays
from symbio.simulation.isolation import UndeterminedError

SPEED = "(speed of fast reactions)"
FAST = 1e6
_DELAY, _RANDOM = "/sbml/symbols/delay", "/sbml/symbols/distrib"


class Event(NamedTuple):
    element: Element
    formulas: dict[str, Formula]
    """Its "trigger", and its "priority" and "delay" if it has them."""
    assignments: list[tuple[str, Formula]]


def multiplier_of(reaction: str) -> str:
    return f"(multiplier of {reaction})"


def approximations(pathway: Pathway) -> tuple[str, ...]:
    """Return a note for each feature of the model that libRoadRunner lacks, and that is approximated here."""
    notes = {
        r"""fast=["'](true|1)""": f"Reactions marked as fast run {FAST:,.0f} times faster than their laws say.",
        _DELAY: "Delayed terms are interpolated, and before time 0 they keep their initial values.",
    }
    return tuple(note for pattern, note in notes.items() if re.search(pattern, pathway.sbml or ""))


class Equations:
    """Make them with NumPy's floating-point warnings off.

    Attributes:
        variables: The initial value of all that can change or be set, such as a multiplier for each of `multiplied`.
        diluted: The compartment of each concentration that changes with that compartment's size.
        rates: The variables' rates of change. For a `diluted` species with no rate rule, that of its amount.
        definitions: What follows from the variables at all times.
        zeros: The formulas of algebraic rules.
        shown: The name of each species' concentration, or with `amounts` of its amount.
        delayed: The name of each delayed term, by its formula and its lag.
    """

    def __init__(self, pathway: Pathway, multiplied: Collection[str] = (), amounts: bool = False) -> None:
        assert pathway.sbml
        if _RANDOM in pathway.sbml:
            raise UndeterminedError("it draws random numbers, and such models are not simulated")
        self.source = source = Source.of(pathway)
        self.amounts = amounts
        self.reads_time = False
        self.definitions: dict[str, Formula] = {}
        self.delayed: dict[tuple[Formula, ...], str] = {}
        self._written = Source.of(pathway, keep_delays=True) if _DELAY in pathway.sbml else source
        rules = source.items(source.model, "listOfRules", "algebraicRule")
        zeros = [formula for rule in rules if (formula := self._written.math.read(rule)) is not None]
        solved_for = [name for formula in zeros for name in names_in(formula) if not source.is_constant(name)]

        self._start_formulas = _start_formulas(source, solved_for)
        self._start = State(self._start_formulas, _unvalued)
        self._users: dict[str, list[str]] = defaultdict(list)
        has_followers = source.initial_assignments or source.compartments.keys() & source.assignment_rules
        for key, formula in source.start.items() if has_followers else ():
            for name in names_in(formula):
                self._users[name].append(key)

        species = pathway.species_index
        self.variables = self._variables([*species, *source.ruled, *solved_for, *self._followers(species)])
        self.variables |= dict.fromkeys(map(multiplier_of, multiplied), 1.0)
        self._formulas = self._written.assignment_rules | self._laws()
        concentrations = [key for key in source.species if key in self.variables and not source.is_amount(key)]
        self.diluted = {key: size for key in concentrations if isinstance(size := self._folded(self.size(key)), str)}

        rates = self._rates_by_reactions() | self._written.rate_rules
        if set(multiplied) - source.reactions.keys():
            self._multiply_terms(pathway, rates)
        for key in (*source.species, *source.parameters, *source.compartments):
            self._formulas[rate_of(key)] = call("rateOf", key) if key in self.diluted else rates.get(key, 0.0)
        self.rates = {key: self._folded(rate) for key, rate in rates.items()}
        self.zeros = [self._folded(formula) for formula in zeros]
        self.events = [self._event(element) for element in source.items(source.model, "listOfEvents", "event")]
        self.shown = [self._shown(key) for key in pathway.species_index]

    def size(self, key: str) -> Formula:
        """Return what turns a variable's concentration into its amount."""
        return self.source.species[key].attrib["compartment"] if self.source.has_volume(key) else 1.0

    def in_formulas(self, key: str, shown: Formula) -> Formula:
        """Return what a species' name means, from the value that is shown for it."""
        if key not in self.source.species or self.source.is_amount(key) == self.amounts:
            return shown
        return call("divide" if self.amounts else "times", shown, self.size(key))

    def initial(self, formula: Formula) -> float:
        return float(evaluate(formula, self._start))

    def following(self, starts: Mapping[str, float]) -> dict[str, float]:
        """Return the initial values of the other variables that are worked out from these."""
        state = State(self._start_formulas, _unvalued)
        state.update({key: np.float64(value) for key, value in starts.items()})
        followers = set(self._followers(starts))
        return {key: float(state[key]) for key in self.variables if key in followers}

    def _followers(self, keys: Collection[str]) -> list[str]:
        reached, stack = dict.fromkeys(keys), list(keys)
        while stack:
            new = [user for user in self._users.get(stack.pop(), ()) if user not in reached]
            reached |= dict.fromkeys(new)
            stack += new
        return [name for name in reached if name not in keys and name not in self.source.definitions]

    def _variables(self, keys: Iterable[str]) -> dict[str, float]:
        source = self.source
        unvalued = source.parameters.keys() - self._start_formulas.keys()  # such as one that only records an event
        return {key: np.nan if key in unvalued else self.initial(key) for key in keys if key not in source.definitions}

    def _laws(self) -> dict[str, Formula]:
        laws = dict(self._written.rate_laws)
        for key in laws:
            if multiplier_of(key) in self.variables:
                laws[key] = call("times", multiplier_of(key), laws[key])
            if is_true(self.source.reactions[key], "fast"):
                self.variables[SPEED] = FAST
                laws[key] = call("times", SPEED, laws[key])
        return laws

    def _rates_by_reactions(self) -> dict[str, Formula]:
        source, terms = self._written, defaultdict(list)
        rates: dict[str, Formula] = {}
        for key, reaction in source.reactions.items():
            for side, species, reference in source.references(reaction):
                terms[species, side].append(call("times", source.coefficient(reference), key))
        for key, element in source.species.items():
            made, used = terms[key, 1], terms[key, -1]
            held = is_true(element, "boundaryCondition") or is_true(element, "constant")
            if (made or used) and key in self.variables and not held:
                size = 1.0 if key in self.diluted or source.is_amount(key) else self.size(key)
                rates[key] = call("divide", call("minus", call("plus", *made), call("plus", *used)), size)
        return rates

    def _multiply_terms(self, pathway: Pathway, rates: dict[str, Formula]) -> None:
        """Some reactions are only terms that the reader found in rate rules. Add (multiplier − 1) times each."""
        source = self.source
        if self._written is not source:
            raise UndeterminedError("a term of a delay equation cannot be changed")
        terms = shared_terms(source.equations, Kinetics(source, pathway.species_index, defaultdict(list)))
        for reaction, (law, changes) in zip(pathway.reactions[len(source.reactions) :], terms, strict=True):
            if (multiplier := multiplier_of(reaction.id)) in self.variables:
                for key, change in changes.items():
                    excess = call("times", call("minus", multiplier, 1.0), float(change), law)
                    rates[key] = call("plus", rates[key], excess)

    def _event(self, element: Element) -> Event:
        source = self._written
        parts = {
            tag: source.math.read(element.find(source.namespace + tag)) for tag in ("trigger", "priority", "delay")
        }
        formulas = {tag: self._folded(formula) for tag, formula in parts.items() if formula is not None}
        return Event(element, formulas, [(key, self._folded(formula)) for key, formula in source.assignments(element)])

    def _shown(self, key: str) -> str:
        formula: Formula = key
        if key in self.source.species and self.source.is_amount(key) != self.amounts:
            formula = call("times" if self.amounts else "divide", key, self.size(key))
        if isinstance(folded := self._folded(formula), str):
            return folded
        self.definitions[name := f"(shown for {key})"] = folded
        return name

    def _folded(self, formula: Formula) -> Formula:
        """Return a formula with numbers for its constant parts, and add the definitions that it needs."""
        if isinstance(formula, str):
            return self._named(formula)
        if not isinstance(formula, Call):
            return formula
        operands = [self._folded(operand) for operand in formula.operands]
        return self._delay(*operands) if formula.operator == "delay" else _shortened(formula.operator, operands)

    def _named(self, name: str) -> Formula:
        self.reads_time |= name == TIME
        if name in self.source.parameters and name not in self._start_formulas:
            _unvalued(name)
        if name == TIME or name in self.variables or name in self.definitions:
            return name
        if name not in self._formulas:
            return float(self._start[name])
        self._formulas[name] = folded = self._folded(self._formulas[name])
        if isinstance(folded, float):
            return folded
        self.definitions[name] = folded
        return name

    def _delay(self, value: Formula, lag: Formula) -> Formula:
        term = self.delayed.setdefault((value, lag), f"(delay {len(self.delayed)})")
        self.definitions |= {delays.now(term): value, delays.lag(term): lag}
        self.variables |= delays.variables(term)
        return delays.cubic(term)


def _start_formulas(source: Source, solved_for: Collection[str]) -> dict[str, Formula]:
    """A species with no initial value starts at 0. A parameter with none is left out, so that nothing reads it."""
    formulas = dict(source.start)
    for key, formula in source.start.items():
        if isinstance(formula, float) and isnan(formula):
            if key in source.species or key in solved_for:
                formulas[key] = 0.0
            elif key in source.parameters and "value" not in source.parameters[key].attrib:
                del formulas[key]
    return formulas


def _unvalued(name: str) -> NoReturn:
    raise UndeterminedError(f'the model gives no value for "{name}"')


def _shortened(operator: str, operands: list[Formula]) -> Formula:
    numbers = [operand for operand in operands if isinstance(operand, float)]
    if operator == "times":
        factors: list[Formula] = [operand for operand in operands if not isinstance(operand, float)]
        if (number := float(prod(numbers))) != 1 or not factors:
            factors.append(number)
        return call(operator, *factors) if factors[1:] else factors[0]
    if len(numbers) == len(operands):
        return float(evaluate(call(operator, *operands), {}))
    if (operator == "plus" and len(operands) == 1) or (operator in ("divide", "power") and operands[1:] == [1]):
        return operands[0]
    if operator == "power" and isinstance(operands[0], str) and operands[1:] in ([2], [3], [4]):
        return call("times", *operands[:1] * int(numbers[0]))
    return call(operator, *operands)
