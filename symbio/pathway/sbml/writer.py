"""Writes a pathway as SBML Level 3 Version 2, with fbc and no rate laws: SBO terms give the modifiers' signs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, register_namespace

from symbio.chemistry.units import MOLAR_UNITS
from symbio.pathway.markup import xml_text
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Gene, Reaction, Species
from symbio.pathway.references import address_of
from symbio.pathway.sbml.annotations import BIOLOGY, OWN, RDF
from symbio.pathway.sbml.declared import INHIBITOR, STIMULATOR
from symbio.pathway.sbml.extras import is_hill_formula, item_extras, model_extras
from symbio.pathway.sbml.fbc import FBC

_CORE = "http://www.sbml.org/sbml/level3/version2/core"
_FBC = f"{{{FBC}2}}"


def to_sbml(pathway: Pathway) -> str:
    taken: set[str] = set()
    ids = _valid_ids((species.id for species in pathway.species), taken, "M_")
    reaction_ids = _valid_ids((reaction.id for reaction in pathway.reactions), taken, "R_")
    names = dict(pathway.compartment_names)
    compartments = _valid_ids([*names, *(species.compartment for species in pathway.species)], taken)
    gene_ids = _valid_ids(pathway.gene_index, taken, "G_")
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
        if names.get(name):
            element.set("name", names[name])
        if name != key:
            SubElement(SubElement(element, "annotation"), OWN + "extras", id=name)
    for species in pathway.species:
        _write_species(model, species, ids, compartments[species.compartment])
    limits = _write_limits(model, pathway, taken)
    for reaction in pathway.reactions:
        element = _write_reaction(model, reaction, reaction_ids[reaction.id], ids)
        _write_in_fbc(element, _as_stored(reaction), limits, gene_ids)
    _write_objective(model, pathway, reaction_ids, taken)
    for gene in pathway.genes:
        element = _listed(model, _FBC + "listOfGeneProducts", _FBC + "geneProduct")
        element.attrib |= {_FBC + "id": gene_ids[gene.id], _FBC + "label": gene_ids[gene.id]}
        _describe(element, gene, gene_ids[gene.id], ids)
    if any(name.startswith(_FBC) for part in model.iter() for name in (part.tag, *part.attrib)):
        root.set(_FBC + "required", "false")
        model.set(_FBC + "strict", "false")
    for prefix, namespace in (("rdf", RDF), ("bqbiol", BIOLOGY), ("symbio", OWN), ("fbc", _FBC)):
        register_namespace(prefix, namespace.strip("{}"))
    return xml_text(root, pathway.name)


def _valid_ids(names: Iterable[str], taken: set[str], prefix: str = "_") -> dict[str, str]:
    """Return an unused SBML id for each name. Names that are valid ids are served first, and so keep themselves.

    Others get the prefix and the escapes that COBRApy takes off again.
    """

    def escaped(name: str) -> str:
        return prefix + re.sub(r"\W", lambda found: f"__{ord(found[0])}__", name, flags=re.ASCII)

    stems = {name: name if name.isascii() and name.isidentifier() else escaped(name or "default") for name in names}
    for name in sorted(stems, key=lambda name: stems[name] != name):
        while stems[name] in taken:
            stems[name] = escaped(name) if stems[name] == name else stems[name] + "_"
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
    if is_hill_formula(species.formula):
        element.set(_FBC + "chemicalFormula", species.formula)
    if species.charge is not None:
        element.set(_FBC + "charge", str(species.charge))
    _describe(element, species, ids[species.id], ids)


def _as_stored(reaction: Reaction) -> Reaction:
    """One that its bounds turned is written as its source had it, so that other tools' fluxes keep their signs."""
    return reaction.as_written() if reaction.bounds else reaction


def _write_limits(model: Element, pathway: Pathway, taken: set[str]) -> dict[float, str]:
    """Write a parameter for each value that a bound has, and return their ids."""
    values = sorted({bound for reaction in pathway.reactions for bound in _as_stored(reaction).bounds or ()})
    keys = _valid_ids((f"flux_bound_{number}" for number in range(len(values))), taken).values()
    for value, key in zip(values, keys, strict=True):
        _listed(model, "listOfParameters", "parameter", id=key, value=str(value).upper(), constant="true")
    return dict(zip(values, keys, strict=True))


def _write_objective(model: Element, pathway: Pathway, reaction_ids: dict[str, str], taken: set[str]) -> None:
    if not pathway.objective:
        return
    key = _valid_ids(["objective"], taken)["objective"]
    holder = SubElement(model, _FBC + "listOfObjectives", {_FBC + "activeObjective": key})
    objective = SubElement(holder, _FBC + "objective", {_FBC + "id": key, _FBC + "type": "maximize"})
    for reaction in map(_as_stored, map(pathway.get_reaction, pathway.objective)):
        term = _listed(objective, _FBC + "listOfFluxObjectives", _FBC + "fluxObjective")
        term.attrib |= {_FBC + "reaction": reaction_ids[reaction.id], _FBC + "coefficient": str(reaction.objective)}


def _write_in_fbc(element: Element, reaction: Reaction, limits: dict[float, str], gene_ids: dict[str, str]) -> None:
    for side, bound in zip(("lower", "upper"), reaction.bounds or (), strict=False):
        element.set(f"{_FBC}{side}FluxBound", limits[bound])
    if reaction.enzymes:
        rule = SubElement(element, _FBC + "geneProductAssociation")
        either = SubElement(rule, _FBC + "or") if len(reaction.enzymes) > 1 else rule
        for genes in reaction.enzymes:
            together = SubElement(either, _FBC + "and") if len(genes) > 1 else either
            for gene in genes:
                SubElement(together, _FBC + "geneProductRef", {_FBC + "geneProduct": gene_ids[gene]})


def _write_reaction(model: Element, reaction: Reaction, key: str, ids: dict[str, str]) -> Element:
    stored = _as_stored(reaction)
    element = _listed(model, "listOfReactions", "reaction", id=key, reversible=str(stored.flux_range[0] < 0).lower())
    _describe(element, reaction, key, ids)
    for listing, side in (("listOfReactants", stored.substrates), ("listOfProducts", stored.products)):
        for species, count in side:
            _listed(
                element, listing, "speciesReference", species=ids[species], stoichiometry=str(count), constant="true"
            )
    for term, regulators in ((STIMULATOR, reaction.activators), (INHIBITOR, reaction.inhibitors)):
        for species in regulators:
            _listed(element, "listOfModifiers", "modifierSpeciesReference", species=ids[species], sboTerm=term)
    return element


def _describe(element: Element, item: Species | Reaction | Gene, key: str, ids: dict[str, str]) -> None:
    if item.name:
        element.set(_FBC + "name" if isinstance(item, Gene) else "name", item.name)
    resources = {annotation: address_of(annotation, isinstance(item, Reaction)) for annotation in item.annotations}
    annotation = Element("annotation")
    if any(resources.values()):
        element.set("metaid", f"meta_{key}")
        description = SubElement(
            SubElement(annotation, RDF + "RDF"), RDF + "Description", {RDF + "about": f"#meta_{key}"}
        )
        bag = SubElement(SubElement(description, BIOLOGY + "is"), RDF + "Bag")
        bag.extend(Element(RDF + "li", {RDF + "resource": address}) for address in resources.values() if address)
    # If one has no address, symbio's own annotation lists them all, which keeps their order.
    extras = item_extras(item, key, ids, [] if all(resources.values()) else list(resources))
    if len(extras) or extras.attrib:
        annotation.append(extras)
    if len(annotation):
        element.append(annotation)
