"""Prepares a pathway's SBML for libRoadRunner: bare of what has no bearing on it, with a dial on each rate."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from symbio import units
from symbio.files import Document, local_name
from symbio.pathway import Pathway
from symbio.pathway.sbml.mathml import MATH
from symbio.pathway.sbml.source import Source

_MATHML = MATH.removesuffix("math")
_WITHOUT_DYNAMICS = {"notes", "annotation", "listOfConstraints", "listOfUnitDefinitions"}


def source_of(pathway: Pathway) -> Source:
    assert pathway.sbml
    return Source(Document(Path(pathway.name), pathway.sbml.encode()))


def dial_of(reaction: str) -> str:
    """Return the id of the parameter that multiplies a reaction's whole rate."""
    return f"symbio_dial__{reaction}"


def bare_copy(source: Source) -> Element:
    """Return the document without notes, annotations and packages, and with tags free of namespaces."""

    def copy(element: Element) -> Element:
        kept = Element(local_name(element.tag), {k: v for k, v in element.items() if "{" not in k and k != "metaid"})
        kept.text, kept.tail = element.text, element.tail
        if element.tag == MATH:
            kept.set("xmlns", _MATHML.strip("{}"))
        kept.extend(
            [
                copy(child)
                for child in element
                if child.tag.startswith((source.namespace, _MATHML)) and local_name(child.tag) not in _WITHOUT_DYNAMICS
            ]
        )
        return kept

    root = copy(source.root)
    root.set("xmlns", source.namespace.strip("{}"))
    return root


def as_text(root: Element) -> str:
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")


def add_dials(root: Element, settings: Mapping[str, float]) -> None:
    """Multiply each named reaction's law by a new parameter with that value."""
    for reaction in root.iterfind("model/listOfReactions/reaction"):
        key, law = reaction.attrib["id"], reaction.find("kineticLaw/math")
        if key in settings and law is not None:
            law[:] = [apply("times", name(add_parameter(root, dial_of(key), settings[key])), law[0])]


def add_parameter(root: Element, key: str, value: float) -> str:
    model = root.find("model")
    assert model is not None
    parameters = model.find("listOfParameters")
    if parameters is None:
        # Level 2 fixes the order of a model's lists.
        later = ("listOfInitialAssignments", "listOfRules", "listOfReactions", "listOfEvents")
        parameters = Element("listOfParameters")
        model.insert(next(place for place, child in enumerate(model) if child.tag in later), parameters)
    SubElement(parameters, "parameter", id=key, value=repr(value), constant="true")
    return key


def apply(operator: str, *operands: Element) -> Element:
    element = Element("apply")
    element.extend([Element(operator), *operands])
    return element


def name(key: str) -> Element:
    element = Element("ci")
    element.text = key
    return element


def time_unit(source: Source) -> str | None:
    """Return the unit of time, when the model names one itself."""
    key = source.model.get("timeUnits", "time")
    definitions = source.items(source.model, "listOfUnitDefinitions", "unitDefinition")
    parts = [part for one in definitions if one.get("id") == key for part in source.items(one, "listOfUnits", "unit")]
    if len(parts) != 1 or parts[0].get("kind") != "second" or source.number(parts[0], "exponent", 1) != 1:
        return "s" if key == "second" else None
    size = source.number(parts[0], "multiplier", 1) * 10 ** source.number(parts[0], "scale", 0)
    return next((unit for unit in ("ms", "s", "min", "h", "d") if math.isclose(units.seconds(unit) or 0, size)), None)
