"""Reads SBML of any level into a pathway."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.sbml import declared
from symbio.pathway.sbml.annotations import read_annotations
from symbio.pathway.sbml.document import plain_document
from symbio.pathway.sbml.extras import with_extras
from symbio.pathway.sbml.fbc import FluxBalance
from symbio.pathway.sbml.kinetics import Kinetics
from symbio.pathway.sbml.notes import Finding, describe_findings, describe_omissions
from symbio.pathway.sbml.rate_rules import reactions_of
from symbio.pathway.sbml.source import Source, is_true
from symbio.pathway.sbml.units import concentration_unit


def read_sbml(document: Document, details: bool = True) -> Pathway:
    document, notes = plain_document(document)
    source = Source(document)
    with np.errstate(all="ignore"):
        reader = _Reader(source, details)
        species = tuple(reader.species(key) for key in reader.variables)
        reactions = tuple(reader.in_common_unit(reaction) for reaction in reader.reactions())
    notes += describe_findings(reader.findings) + describe_omissions(source) + reader.balance.genes.notes()
    has_kinetics = len(source.rate_laws) == len(source.reactions) and bool(source.rate_laws or source.ruled)
    text = document.text.lstrip() if (source.rate_laws or has_kinetics) and not source.unread_packages else None
    if text:
        source.keep_for(text)
    pathway = Pathway(
        document.name,
        species,
        reactions,
        unit=reader.unit,
        sbml=text if has_kinetics else None,
        partial_sbml=None if has_kinetics else text,
        notes=tuple(notes),
        genes=reader.balance.genes.all(),
        compartment_names=tuple((key, name) for key, one in source.compartments.items() if (name := one.get("name"))),
        title=source.model.get("name", ""),
    )
    return with_extras(pathway, source)


class _Reader:
    def __init__(self, source: Source, details: bool) -> None:
        self.source, self.details, self.equations = source, details, source.equations
        others = source.parameters | source.compartments
        self.variables = source.species | {key: others[key] for key in self.equations if key in others}
        if not self.variables:
            self.variables = {key: others[key] for key in source.ruled if key in others}
        if not self.variables:
            qualitative = source.model.find("{*}listOfQualitativeSpecies") is not None
            cause = "is a logical model (SBML qual)" if qualitative else "has no species and no rules"
            raise InputError(f"{source.path} {cause}, so it describes no network of reactions.")
        if unknown := self.equations.keys() - self.variables.keys():
            raise InputError(f'{source.path} has a rate rule for "{min(unknown)}", which it does not define.')
        self.findings: dict[Finding, list[str]] = defaultdict(list)
        self.kinetics = Kinetics(source, self.variables, self.findings)
        self.unit, self.factors = concentration_unit(source)
        self.positions = declared.positions(source) if details else {}
        self.balance = FluxBalance(source, self.kinetics.initial, details)
        self.findings[Finding.UNREAD_GENES] = self.balance.unread_rules

    def _annotations(self, element: Element) -> tuple[str, ...]:
        return read_annotations(element.find(self.source.namespace + "annotation")) if self.details else ()

    def species(self, key: str) -> Species:
        source, element = self.source, self.variables[key]
        with source.reading(key):
            initial = self.kinetics.initial(key) / self.kinetics.size_of(key) * self.factors.get(key, 1)
        if key not in source.species:
            self.findings[Finding.PARAMETER_AS_SPECIES].append(key)
        if self.unit and key not in self.factors and math.isfinite(initial):
            self.findings[Finding.OTHER_UNIT].append(key)
            initial = math.nan
        ruled = key in source.assignment_rules
        held = ruled or is_true(element, "boundaryCondition") or is_true(element, "constant")
        if ruled and key not in self.equations:
            self.findings[Finding.SET_BY_RULE].append(key)
        formula, charge = self.balance.chemistry(element)
        return Species(
            key,
            element.get("name", ""),
            element.get("compartment", ""),
            fixed=key not in self.equations and (held or bool(self.equations and not source.reactions)),
            initial=initial if math.isfinite(initial) else None,
            annotations=self._annotations(element),
            position=self.positions.get(key),
            formula=formula,
            charge=charge,
        )

    def reactions(self) -> list[Reaction]:
        reactions = []
        for key, element in self.source.reactions.items():
            with self.source.reading(key):
                reactions.append(self._reaction(key, element))
        return [*reactions, *reactions_of(self.equations, self.kinetics, self.details)]

    def _reaction(self, key: str, element: Element) -> Reaction:
        sides = self._sides(key, element)
        modifiers = declared.modifiers(self.source, element)
        reaction = Reaction(
            key,
            tuple(sides[-1].items()),
            tuple(sides[1].items()),
            is_true(element, "reversible", default=True),
            activators=tuple(dict.fromkeys(species for species, sign in modifiers if sign != -1)),
            inhibitors=tuple(species for species, sign in modifiers if sign == -1),
            name=element.get("name", ""),
            annotations=self._annotations(element),
            position=self.positions.get(key),
            enzymes=self.balance.enzymes(key),
            objective=self.balance.objective.get(key, 0.0),
        )
        if key in self.source.rate_laws:
            return self.kinetics.describe(reaction, self.source.rate_laws[key], self.details)
        if self.source.rate_laws:
            self.findings[Finding.NO_LAW].append(key)
        self.findings[Finding.UNSIGNED] += [f"{species} in {key}" for species, sign in modifiers if sign is None]
        return self._bounded(reaction)

    def _sides(self, key: str, element: Element) -> dict[int, dict[str, float]]:
        sides: dict[int, dict[str, float]] = {-1: {}, 1: {}}
        for side, species, reference in self.source.references(element):
            if species in self.equations:  # only its rule changes it; the rate law may still make it a regulator
                self.findings[Finding.MOVED_BY_RULE].append(f"{species} in {key}")
                continue
            formula = self.source.coefficient(reference)
            coefficient = formula if isinstance(formula, float) else self.kinetics.initial(formula)
            if not math.isfinite(coefficient):
                self.findings[Finding.NO_COEFFICIENT].append(f"{species} in {key}")
                coefficient = 1.0
            elif not coefficient:
                self.findings[Finding.ZERO_COEFFICIENT].append(f"{species} in {key}")
                continue
            elif self.kinetics.varies(formula):
                self.findings[Finding.VARYING_COEFFICIENT].append(f"{species} in {key}")
            amounts = sides[side if coefficient > 0 else -side]
            amounts[species] = amounts.get(species, 0.0) + abs(coefficient)
        return sides

    def _bounded(self, reaction: Reaction) -> Reaction:
        if (bounds := self.balance.bounds(reaction.id, reaction.reversible)) is None:
            return reaction
        try:
            reaction = reaction.with_bounds(*bounds)
        except ValueError as error:
            raise InputError(f"{self.source.path}: {error}") from None
        if reaction.backwards or reaction.off:
            self.findings[Finding.OFF if reaction.off else Finding.TURNED].append(reaction.id)
        return reaction

    def in_common_unit(self, reaction: Reaction) -> Reaction:
        if not reaction.km:
            return reaction
        km = [
            (key, value * self.factors.get(key, 1))
            for key, value in reaction.km
            if key in self.factors or not self.unit
        ]
        return replace(reaction, km=tuple((key, float(f"{value:.5g}")) for key, value in km))
