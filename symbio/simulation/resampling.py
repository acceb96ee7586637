"""The same wiring with other kinetics, as further data to learn from."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from xml.etree.ElementTree import Element, tostring

from symbio.pathway import Pathway
from symbio.pathway.sbml.mathml import Call, Formula, names_in
from symbio.pathway.sbml.source import Source

SPREAD = 3.0


def resampled(pathway: Pathway, seed: str) -> Pathway:
    """Return a copy whose kinetic constants and initial values are each scaled by up to `SPREAD`, evenly in the log.

    Exponents, stoichiometries, compartments and the constants of conditions and events stay as they are.
    """
    source = Source.of(pathway)
    formulas = [*source.rate_laws.values(), *source.rate_rules.values(), *source.assignment_rules.values()]
    used = {name for formula in (*formulas, *source.initial_assignments.values()) for name in names_in(formula)}
    shaping = [part for formula in formulas for part in _exponents_and_conditions(formula)]
    for reaction in source.reactions.values():
        shaping += [source.coefficient(reference) for _, _, reference in source.references(reaction)]
    free = used - ({name for part in shaping for name in names_in(part)} - pathway.species_index.keys())
    root, names = deepcopy(source.root), {"": source.namespace.strip("{}")}
    free -= {(name.text or "").strip() for name in root.iterfind("model/listOfEvents//{*}ci", names)}
    draws = random.Random(seed)

    def scale(element: Element, attribute: str) -> None:
        if math.isfinite(value := source.number(element, attribute)):
            element.set(attribute, repr(value * SPREAD ** draws.uniform(-1, 1)))

    for species in root.iterfind("model/listOfSpecies/species", names):
        scale(species, "initialAmount" if "initialAmount" in species.attrib else "initialConcentration")
    for parameter in root.iterfind("model/listOfParameters/parameter", names):
        if parameter.get("id") in free:
            scale(parameter, "value")
    for reaction in root.iterfind("model/listOfReactions/reaction", names):
        for parameter in reaction.iterfind("kineticLaw/*/*[@value]", names):
            if f"{reaction.get('id')}/{parameter.get('id')}" in free:
                scale(parameter, "value")
    return replace(pathway, sbml=tostring(root, encoding="unicode"))


def _exponents_and_conditions(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, Call):
        places = {"power": slice(1, None), "root": slice(0, 1), "piecewise": slice(1, None, 2)}
        yield from formula.operands[places.get(formula.operator, slice(0))]
        for operand in formula.operands:
            yield from _exponents_and_conditions(operand)
