"""Rate multipliers for the reactions that are no more than terms which the reader found in differential equations."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection
from xml.etree.ElementTree import Element, SubElement

from symbio.pathway import Pathway
from symbio.pathway.sbml.kinetics import Kinetics
from symbio.pathway.sbml.mathml import TIME, Call, Formula, call
from symbio.pathway.sbml.rate_rules import shared_terms
from symbio.pathway.sbml.source import Source
from symbio.simulation.document import add_parameter, apply, clock, multiplier_of, name, uses_symbol
from symbio.simulation.isolation import UndeterminedError


def add_term_multipliers(root: Element, source: Source, pathway: Pathway, reactions: Collection[str]) -> None:
    """Add (multiplier − 1) times each named reaction's term to the equations that have it."""
    if uses_symbol(root, "delay"):
        raise UndeterminedError("a term of a delay equation cannot be changed")
    terms = shared_terms(source.equations, Kinetics(source, pathway.species_index, defaultdict(list)))
    rules = {rule.get("variable"): rule for rule in root.iterfind("model/listOfRules/rateRule")}
    for reaction, (law, changes) in zip(pathway.reactions[len(source.reactions) :], terms, strict=True):
        if reaction.id in reactions:
            excess = call("minus", add_parameter(root, multiplier_of(reaction.id), 1.0), 1.0)
            for variable, change in changes.items():
                equation = rules[variable].findall("math")[0]
                equation[:] = [apply("plus", *equation, as_mathml(call("times", excess, float(change), law)))]


def as_mathml(formula: Formula) -> Element:
    if isinstance(formula, str):
        return clock() if formula == TIME else name(formula)
    if not isinstance(formula, Call):
        if not math.isfinite(formula):
            infinity = Element("notanumber" if math.isnan(formula) else "infinity")
            return apply("minus", infinity) if formula < 0 else infinity
        number = Element("cn")
        number.text = repr(formula)
        return number
    operands = [as_mathml(operand) for operand in formula.operands]
    if formula.operator == "piecewise":
        pieces = Element("piecewise")
        for place in range(0, len(operands), 2):
            SubElement(pieces, "piece" if place + 1 < len(operands) else "otherwise").extend(
                operands[place : place + 2]
            )
        return pieces
    if qualifier := {"root": "degree", "log": "logbase"}.get(formula.operator):
        first, operands[0] = operands[0], Element(qualifier)
        operands[0].append(first)
    return apply(formula.operator, *operands)
