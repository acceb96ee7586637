"""Writes a model's equations as the SBML that libRoadRunner compiles."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping

from symbio.pathway.sbml.mathml import MATH, TIME, Call, Formula
from symbio.pathway.sbml.source import is_true
from symbio.simulation.equations import Equations, Event

_MATHML = MATH.removesuffix("math").strip("{}")
_SBML = '<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">'
_SYMBOL = '<csymbol encoding="text" definitionURL="http://www.sbml.org/sbml/symbols/{0}">{0}</csymbol>'
_NOT_FINITE = {"nan": "<notanumber/>", "inf": "<infinity/>", "-inf": "<apply><minus/><infinity/></apply>"}
_QUALIFIERS = {"root": "degree", "log": "logbase"}


def to_sbml(equations: Equations, ids: Mapping[str, str]) -> str:
    """Return a model of parameters, rules and events, which go by their `ids`.

    Only a diluted species stays a species, with one reaction, so that libRoadRunner keeps track of its amount.
    """
    source, diluted = equations.source, equations.diluted
    sizes, changed = set(diluted.values()), {*source.ruled, *equations.rates, *equations.definitions}
    compartments, species, parameters, rules, reactions = [], [], [], [], []

    def math_of(formula: Formula) -> str:
        return as_math(formula, ids.__getitem__)

    for key, value in (dict.fromkeys(equations.definitions, 0.0) | equations.variables).items():
        named = f'id="{ids[key]}" constant="{_flag(key not in changed and source.is_constant(key))}"'
        number = repr(value).replace("inf", "INF").replace("nan", "NaN")
        if key in diluted:
            place = f'compartment="{ids[diluted[key]]}" boundaryCondition="{_flag(key not in equations.rates)}"'
            species.append(f'<species {named} {place} hasOnlySubstanceUnits="false" initialConcentration="{number}"/>')
        elif key in sizes:
            compartments.append(f'<compartment {named} spatialDimensions="3" size="{number}"/>')
        else:
            parameters.append(f'<parameter {named} value="{number}"/>')
    for key, formula in equations.definitions.items():
        rules.append(f'<assignmentRule variable="{ids[key]}">{math_of(formula)}</assignmentRule>')
    for key, rate in equations.rates.items():
        if key in diluted and key not in source.rate_rules:
            made = _listed("Products", [f'<speciesReference species="{ids[key]}" stoichiometry="1" constant="true"/>'])
            law = f"<kineticLaw>{math_of(rate)}</kineticLaw>"
            reactions.append(f'<reaction id="to_{ids[key]}" reversible="true">{made}{law}</reaction>')
        else:
            rules.append(f'<rateRule variable="{ids[key]}">{math_of(rate)}</rateRule>')
    rules += [f"<algebraicRule>{math_of(formula)}</algebraicRule>" for formula in equations.zeros]
    events = [_event(event, ids) for event in equations.events if "trigger" in event.formulas]
    lists = {"Compartments": compartments, "Species": species, "Parameters": parameters, "Rules": rules}
    model = "".join(_listed(*one) for one in (*lists.items(), ("Reactions", reactions), ("Events", events)))
    return f'<?xml version="1.0" encoding="UTF-8"?>{_SBML}<model>{model}</model></sbml>'


def _event(event: Event, ids: Mapping[str, str]) -> str:
    """What a file of Level 2 does not say of an event is true."""
    trigger = event.element.findall("{*}trigger")[0]
    options = "".join(f' {name}="{_flag(is_true(trigger, name, True))}"' for name in ("initialValue", "persistent"))
    parts = [
        f"<{tag}{options if tag == 'trigger' else ''}>{as_math(formula, ids.__getitem__)}</{tag}>"
        for tag, formula in event.formulas.items()
    ]
    assignments = [
        f'<eventAssignment variable="{ids[key]}">{as_math(formula, ids.__getitem__)}</eventAssignment>'
        for key, formula in event.assignments
    ]
    early = _flag(is_true(event.element, "useValuesFromTriggerTime", True))
    return (
        f'<event useValuesFromTriggerTime="{early}">{"".join(parts)}{_listed("EventAssignments", assignments)}</event>'
    )


def _listed(kind: str, items: Iterable[str]) -> str:
    return f"<listOf{kind}>{text}</listOf{kind}>" if (text := "".join(items)) else ""


def _flag(value: bool) -> str:
    return "true" if value else "false"


def as_math(formula: Formula, spell: Callable[[str], str]) -> str:
    """Return a <math> element. `spell` gives the text for a name."""

    def mathml(part: Formula) -> str:
        if isinstance(part, str):
            return _SYMBOL.format("time") if part == TIME else f"<ci>{spell(part)}</ci>"
        if not isinstance(part, Call):
            if math.isfinite(part):
                return f"<cn>{part}</cn>"
            return _NOT_FINITE[str(part)]
        operands = [mathml(operand) for operand in part.operands]
        if part.operator == "piecewise":
            pieces = [f"<piece>{a}{b}</piece>" for a, b in zip(operands[::2], operands[1::2], strict=False)]
            otherwise = f"<otherwise>{operands[-1]}</otherwise>" if len(operands) % 2 else ""
            return f"<piecewise>{''.join(pieces)}{otherwise}</piecewise>"
        if qualifier := _QUALIFIERS.get(part.operator):
            operands[0] = f"<{qualifier}>{operands[0]}</{qualifier}>"
        head = _SYMBOL.format("rateOf") if part.operator == "rateOf" else f"<{part.operator}/>"
        return f"<apply>{head}{''.join(operands)}</apply>"

    return f'<math xmlns="{_MATHML}">{mathml(formula)}</math>'
