"""Prepares a pathway's SBML for libRoadRunner: bare of what has no bearing on it, with a multiplier on each rate."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from xml.etree.ElementTree import Element, SubElement, tostring

from symbio.chemistry import units
from symbio.files.documents import local_name
from symbio.pathway import Pathway
from symbio.pathway.sbml.mathml import MATH
from symbio.pathway.sbml.source import Source, is_true

MATHML = MATH.removesuffix("math").strip("{}")
_LISTS = ("listOfParameters", "listOfInitialAssignments", "listOfRules", "listOfReactions", "listOfEvents")
SPEED = "symbio_speed_of_fast_reactions"
FAST = 1e6
_WITHOUT_DYNAMICS = {"notes", "annotation", "listOfConstraints", "listOfUnitDefinitions"}


def multiplier_of(reaction: str) -> str:
    """Return the id of the parameter that multiplies a reaction's whole rate."""
    return f"symbio_multiplier__{reaction}"


def bare_copy(source: Source) -> Element:
    """Return the document without notes, annotations and packages, and with tags free of namespaces."""
    namespaces = (source.namespace, f"{{{MATHML}}}")

    def copy(element: Element) -> Element:
        kept = Element(local_name(element.tag), {k: v for k, v in element.items() if "{" not in k and k != "metaid"})
        kept.text, kept.tail = element.text, element.tail
        if element.tag == MATH:
            kept.set("xmlns", MATHML)
        for child in element:
            if child.tag.startswith(namespaces) and local_name(child.tag) not in _WITHOUT_DYNAMICS:
                kept.append(copy(child))
        return kept

    root = copy(source.root)
    root.set("xmlns", source.namespace.strip("{}"))
    return root


def as_text(root: Element) -> str:
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")


def approximations(pathway: Pathway) -> tuple[str, ...]:
    """Return a note for each feature of the model that libRoadRunner lacks, and that is approximated here."""
    notes = {
        r"""\sfast=["'](true|1)""": f"Reactions marked as fast run {FAST:,.0f} times faster than their laws say.",
        "/sbml/symbols/delay": "Delayed terms are interpolated, and before time 0 they keep their initial values.",
    }
    return tuple(note for pattern, note in notes.items() if re.search(pattern, pathway.sbml or ""))


def uses_symbol(element: Element, symbol: str) -> bool:
    return any(one.get("definitionURL", "").endswith(f"/{symbol}") for one in element.iter("csymbol"))


def fill_unread_parameters(root: Element) -> None:
    """libRoadRunner refuses a parameter with no value, even one that only records when an event fired."""
    if blank := [one for one in root.iterfind("model/listOfParameters/parameter") if "value" not in one.attrib]:
        read = {(one.text or "").strip() for one in root.iter("ci")}
        for parameter in blank:
            if parameter.get("id") not in read:
                parameter.set("value", "NaN")


def add_multipliers(root: Element, reactions: Collection[str]) -> None:
    """Multiply each named reaction's law by a new parameter that starts at 1."""
    for reaction in root.findall("model/listOfReactions/reaction"):
        if (key := reaction.attrib["id"]) in reactions:
            _multiply(reaction, add_parameter(root, multiplier_of(key), 1.0))


def speed_up_fast_reactions(root: Element) -> bool:
    """Turn reactions that are marked as always at equilibrium into very fast ones. Return whether there are any."""
    fast = [reaction for reaction in root.iterfind("model/listOfReactions/reaction") if is_true(reaction, "fast")]
    if fast:
        add_parameter(root, SPEED, FAST)
    for reaction in fast:
        reaction.set("fast", "false")
        _multiply(reaction, SPEED)
    return bool(fast)


def _multiply(reaction: Element, parameter: str) -> None:
    for law in reaction.iterfind("kineticLaw/math"):
        law[:] = [apply("times", name(parameter), *law)]


def add_parameter(root: Element, key: str, value: float, constant: bool = True) -> str:
    parameters = listing(root, "listOfParameters")
    SubElement(parameters, "parameter", id=key, value=repr(value), constant=str(constant).lower())
    return key


def listing(root: Element, tag: str) -> Element:
    """Return one of the model's lists. A new one goes where Level 2 wants it."""
    model = root.findall("model")[0]
    if model.find(tag) is None:
        later = _LISTS[_LISTS.index(tag) :]
        model.insert(next((at for at, child in enumerate(model) if child.tag in later), len(model)), Element(tag))
    return model.findall(tag)[0]


def apply(operator: str, *operands: Element) -> Element:
    element = Element("apply")
    element.extend([Element(operator), *operands])
    return element


def name(key: str) -> Element:
    element = Element("ci")
    element.text = key
    return element


def clock() -> Element:
    element = Element("csymbol", encoding="text", definitionURL="http://www.sbml.org/sbml/symbols/time")
    element.text = "time"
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
