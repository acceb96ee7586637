"""Writes a pathway as SBML Level 3 Version 2, with no rate laws: SBO terms give the modifiers' signs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, register_namespace

from symbio.chemistry.units import MOLAR_UNITS
from symbio.pathway.markup import xml_text
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.sbml.annotations import BIOLOGY, OWN, RDF, resource_of
from symbio.pathway.sbml.declared import INHIBITOR, STIMULATOR
from symbio.pathway.sbml.extras import item_extras, model_extras

_CORE = "http://www.sbml.org/sbml/level3/version2/core"


def to_sbml(pathway: Pathway) -> str:
    taken: set[str] = set()
    ids = _valid_ids((species.id for species in pathway.species), taken)
    reaction_ids = _valid_ids((reaction.id for reaction in pathway.reactions), taken)
    compartments = _valid_ids((species.compartment for species in pathway.species), taken)
    root = Element("sbml", xmlns=_CORE, level="3", version="2")
    model = SubElement(root, "model", id=_valid_ids([pathway.name], taken)[pathway.name], name=pathway.name)
    SubElement(model, "annotation").append(model_extras(pathway, ids))
    if pathway.unit in MOLAR_UNITS:
        model.attrib |= {"substanceUnits": "substance", "extentUnits": "substance", "volumeUnits": "litre"}
        units = SubElement(_listed(model, "listOfUnitDefinitions", "unitDefinition", id="substance"), "listOfUnits")
        SubElement(units, "unit", kind="mole", exponent="1", scale=str(MOLAR_UNITS[pathway.unit]), multiplier="1")
    for name, key in compartments.items():
        element = _listed(model, "listOfCompartments", "compartment", id=key, size="1", spatialDimensions="3")
        element.set("constant", "true")
        if name != key:
            SubElement(SubElement(element, "annotation"), OWN + "extras", id=name)
    for species in pathway.species:
        _write_species(model, species, ids, compartments[species.compartment])
    for reaction in pathway.reactions:
        _write_reaction(model, reaction, reaction_ids[reaction.id], ids)
    for prefix, namespace in (("rdf", RDF), ("bqbiol", BIOLOGY), ("symbio", OWN)):
        register_namespace(prefix, namespace.strip("{}"))
    return xml_text(root, pathway.name)


def _valid_ids(names: Iterable[str], taken: set[str]) -> dict[str, str]:
    """Return an unused SBML id for each name. Names that are valid ids are served first, and so keep themselves."""
    stems = {name: re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII) or "default" for name in names}
    for name in sorted(stems, key=lambda name: stems[name] != name):
        while stems[name] in taken:
            stems[name] += "_"
        taken.add(stems[name])
    return stems


def _listed(parent: Element, listing: str, kind: str, **attributes: str) -> Element:
    holder = parent.find(listing)
    return SubElement(SubElement(parent, listing) if holder is None else holder, kind, attributes)


def _write_species(model: Element, species: Species, ids: dict[str, str], compartment: str) -> None:
    element = _listed(model, "listOfSpecies", "species", id=ids[species.id], compartment=compartment)
    element.attrib |= {"boundaryCondition": str(species.fixed).lower(), "constant": "false"}
    element.set("hasOnlySubstanceUnits", "false")
    if species.initial is not None:
        element.set("initialConcentration", str(species.initial))
    _describe(element, species, ids)


def _write_reaction(model: Element, reaction: Reaction, key: str, ids: dict[str, str]) -> None:
    element = _listed(model, "listOfReactions", "reaction", id=key, reversible=str(reaction.reversible).lower())
    _describe(element, reaction, ids)
    for listing, side in (("listOfReactants", reaction.substrates), ("listOfProducts", reaction.products)):
        for species, count in side:
            _listed(
                element, listing, "speciesReference", species=ids[species], stoichiometry=str(count), constant="true"
            )
    for term, regulators in ((STIMULATOR, reaction.activators), (INHIBITOR, reaction.inhibitors)):
        for species in regulators:
            _listed(element, "listOfModifiers", "modifierSpeciesReference", species=ids[species], sboTerm=term)


def _describe(element: Element, item: Species | Reaction, ids: dict[str, str]) -> None:
    key = element.attrib["id"]
    if item.name:
        element.set("name", item.name)
    resources = {annotation: resource_of(annotation, isinstance(item, Reaction)) for annotation in item.annotations}
    annotation = Element("annotation")
    if any(resources.values()):
        element.set("metaid", f"meta_{key}")
        description = SubElement(
            SubElement(annotation, RDF + "RDF"), RDF + "Description", {RDF + "about": f"#meta_{key}"}
        )
        bag = SubElement(SubElement(description, BIOLOGY + "is"), RDF + "Bag")
        bag.extend(Element(RDF + "li", {RDF + "resource": address}) for address in resources.values() if address)
    extras = item_extras(item, key, ids, [text for text, address in resources.items() if not address])
    if len(extras) or extras.attrib:
        annotation.append(extras)
    if len(annotation):
        element.append(annotation)
