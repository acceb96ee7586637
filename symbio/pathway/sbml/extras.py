"""symbio's own SBML annotation. It holds what SBML cannot: free-form ids, Km values without a law, and levels."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from symbio.errors import InputError
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Gene, Reaction, Species
from symbio.pathway.sbml.annotations import OWN
from symbio.pathway.sbml.fbc import FBC
from symbio.pathway.sbml.source import Source, is_true


def is_hill_formula(formula: str) -> bool:
    """Whether fbc allows a formula: it has only elements and whole counts."""
    return re.fullmatch(r"([A-Z][a-z]*\d*)+", formula, re.ASCII) is not None


def _add(parent: Element, kind: str, **attributes: object) -> None:
    SubElement(parent, OWN + kind, {name: str(value) for name, value in attributes.items()})


def model_extras(pathway: Pathway, ids: dict[str, str]) -> Element:
    texts = {"name": pathway.name, "unit": pathway.unit, "encoding": pathway.encoding, "title": pathway.title}
    extras = Element(OWN + "extras", {name: text for name, text in texts.items() if text is not None})
    for edge in pathway.level_edges:
        _add(extras, "edge", value=edge)
    for species, level, step in pathway.observed:
        _add(extras, "observed", species=ids[species], level=level, step=step)
    return extras


def item_extras(item: Species | Reaction | Gene, written_id: str, ids: dict[str, str], others: list[str]) -> Element:
    extras = Element(OWN + "extras", {"id": item.id} if item.id != written_id else {})
    for annotation in others:
        _add(extras, "annotation", value=annotation)
    if isinstance(item, Gene):
        return extras
    if item.position:
        _add(extras, "position", x=item.position[0], y=item.position[1])
    if isinstance(item, Reaction):
        for species, km in item.km:
            _add(extras, "km", species=ids[species], value=km)
        for species, level in item.km_levels:
            _add(extras, "kmLevel", species=ids[species], level=level)
        for kind, value in (("flux", item.flux), ("gibbs", item.gibbs)):
            if value is not None:
                _add(extras, kind, value=value)
        if item.backwards and not item.bounds:
            extras.set("backwards", "true")
        return extras
    if item.currency is not None:
        extras.set("currency", str(item.currency).lower())
    if item.formula and not is_hill_formula(item.formula):
        extras.set("formula", item.formula)
    return extras


def with_extras(pathway: Pathway, source: Source) -> Pathway:
    """Return the pathway as it was before symbio wrote it to this file; any other is returned unchanged."""
    if source.model.find(f"{{*}}annotation/{OWN}extras") is None:
        return pathway
    restorer = _Restorer(source)
    extras = _extras_of(source.model)
    return replace(
        pathway,
        name=extras.get("name", pathway.name),
        species=tuple(map(restorer.species, pathway.species)),
        reactions=tuple(map(restorer.reaction, pathway.reactions)),
        observed=restorer.rows(extras, "observed", "species", "level", "step"),
        unit=pathway.unit or extras.get("unit"),
        level_edges=tuple(edge for (edge,) in restorer.rows(extras, "edge", "value")),
        encoding=extras.get("encoding"),
        genes=tuple(map(restorer.gene, pathway.genes)),
        compartment_names=tuple((restorer.compartment(key), name) for key, name in pathway.compartment_names),
        title=extras.get("title", ""),
    )


def _extras_of(element: Element | None) -> Element:
    extras = None if element is None else element.find(f"{{*}}annotation/{OWN}extras")
    return Element("") if extras is None else extras


class _Restorer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.ids = {key: _extras_of(element).get("id", key) for key, element in source.species.items()}
        products = source.model.iterfind("{*}listOfGeneProducts/*")
        self.genes = {one.get(f"{{{FBC}2}}id", ""): _extras_of(one) for one in products}
        if len(set(self.ids.values())) < len(self.ids):
            raise InputError(
                f"{source.path}: two species have the same id in symbio's annotation. Remove one of these."
            )

    def rows(self, extras: Element, kind: str, *attributes: str) -> tuple[Any, ...]:
        """Return the attributes of each entry, less the entries of species that have since been deleted."""
        entries = [
            one for one in extras.iterfind(OWN + kind) if "species" not in attributes or one.get("species") in self.ids
        ]
        return tuple(tuple(self._value(entry, name) for name in attributes) for entry in entries)

    def _value(self, entry: Element, name: str) -> str | float:
        if name == "species":
            return self.ids[entry.attrib[name]]
        number = self.source.number(entry, name)
        if not math.isfinite(number):
            raise InputError(f"{self.source.path}: an entry of symbio's annotation has no {name}. Remove that entry.")
        return int(number) if name in ("level", "step") else number

    def _number(self, extras: Element, kind: str) -> float | None:
        return next((value for (value,) in self.rows(extras, kind, "value")), None)

    def compartment(self, key: str) -> str:
        return _extras_of(self.source.compartments.get(key)).get("id", key)

    def _gene_id(self, key: str) -> str:
        return self.genes[key].get("id", key) if key in self.genes else key

    def gene(self, gene: Gene) -> Gene:
        return replace(gene, id=self._gene_id(gene.id))

    def species(self, species: Species) -> Species:
        extras = _extras_of(self.source.species.get(species.id))
        return replace(
            species,
            id=extras.get("id", species.id),
            compartment=self.compartment(species.compartment),
            formula=species.formula or extras.get("formula", ""),
            position=next(iter(self.rows(extras, "position", "x", "y")), species.position),
            currency=is_true(extras, "currency") if "currency" in extras.attrib else None,
        )

    def reaction(self, reaction: Reaction) -> Reaction:
        extras = _extras_of(self.source.reactions.get(reaction.id))

        def renamed(pairs: tuple[tuple[str, float], ...]) -> tuple[tuple[str, float], ...]:
            return tuple((self.ids.get(species, species), number) for species, number in pairs)

        return replace(
            reaction,
            id=extras.get("id", reaction.id),
            substrates=renamed(reaction.substrates),
            products=renamed(reaction.products),
            activators=tuple(self.ids.get(species, species) for species in reaction.activators),
            inhibitors=tuple(self.ids.get(species, species) for species in reaction.inhibitors),
            km=renamed(reaction.km) or self.rows(extras, "km", "species", "value"),
            km_levels=self.rows(extras, "kmLevel", "species", "level"),
            position=next(iter(self.rows(extras, "position", "x", "y")), reaction.position),
            enzymes=tuple(tuple(map(self._gene_id, genes)) for genes in reaction.enzymes),
            flux=self._number(extras, "flux"),
            gibbs=self._number(extras, "gibbs"),
            backwards=reaction.backwards or is_true(extras, "backwards"),
        )
