"""What a constraint-based model says: bounds, objective, genes and formulas, in the fbc package or in older forms."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from xml.etree.ElementTree import Element

from symbio.chemistry.units import finite
from symbio.errors import InputError
from symbio.files.documents import local_name
from symbio.pathway.genes import MAX_NESTING, Genes, Rule, RuleError, parse_rule
from symbio.pathway.parts import Enzymes, Gene
from symbio.pathway.sbml.annotations import read_annotations
from symbio.pathway.sbml.source import Source

FBC = "http://www.sbml.org/sbml/level3/version1/fbc/version"
_NOTE = re.compile(r"\s*(gene[ _]association|formula|charge)\s*:(.*)", re.IGNORECASE | re.DOTALL)


class FluxBalance:
    def __init__(self, source: Source, value_of: Callable[[str], float], details: bool) -> None:
        self.source, self._value_of = source, cache(value_of)
        names = [*source.root.attrib, *source.model.attrib, *(part.tag for part in source.model)]
        self._fbc = next((name[: name.index("}") + 1] for name in names if name.startswith("{" + FBC)), f"{{{FBC}2}}")
        products = source.model.iterfind("{*}listOfGeneProducts/{*}geneProduct")
        self.genes = Genes(self._gene(one, details) for one in products)
        self.unread_rules: list[str] = []
        self.objective = self._objective()
        self._listed_bounds = self._bounds_of_version_1()
        associations = source.model.iterfind("{*}annotation/{*}listOfGeneAssociations/*")
        self._listed_rules = {self._get(one, "reaction"): one for one in associations}

    def _get(self, element: Element, attribute: str) -> str:
        return element.get(self._fbc + attribute) or element.get(attribute, "")

    def _number(self, element: Element, attribute: str) -> float:
        return self.source.number(
            element, self._fbc + attribute if self._fbc + attribute in element.attrib else attribute
        )

    def _gene(self, element: Element, details: bool) -> Gene:
        key, label = self._get(element, "id"), self._get(element, "label")
        annotations = read_annotations(element.find(self.source.namespace + "annotation"), True) if details else ()
        if label not in ("", key, key[2:]):
            annotations = tuple(dict.fromkeys((*annotations, f"locus:{label}")))
        return Gene(key, self._get(element, "name"), annotations)

    def _objective(self) -> dict[str, float]:
        holder = self.source.model.find("{*}listOfObjectives")
        if holder is None:
            old = ((key, self.source.local_parameters(one)) for key, one in self.source.reactions.items())
            weights = {key: local.get("OBJECTIVE_COEFFICIENT", 0.0) for key, local in old}
        else:
            objectives = {self._get(one, "id"): one for one in holder.iterfind("{*}objective")}
            active = objectives.get(self._get(holder, "activeObjective"), next(iter(objectives.values()), holder))
            sign = -1 if self._get(active, "type").startswith("min") else 1
            terms = active.iterfind("*/{*}fluxObjective")
            weights = {self._get(term, "reaction"): sign * self._number(term, "coefficient") for term in terms}
        return {key: weight for key, weight in weights.items() if weight and math.isfinite(weight)}

    def _bounds_of_version_1(self) -> dict[str, tuple[float, float]]:
        bounds: dict[str, tuple[float, float]] = {}
        for bound in self.source.model.iterfind("{*}listOfFluxBounds/{*}fluxBound"):
            key, operation, value = (
                self._get(bound, "reaction"),
                self._get(bound, "operation"),
                self._number(bound, "value"),
            )
            low, high = bounds.get(key, (math.nan, math.nan))
            bounds[key] = (
                low if operation.startswith("less") else value,
                high if operation.startswith("greater") else value,
            )
        return bounds

    def bounds(self, key: str, reversible: bool) -> tuple[float, float] | None:
        """Return a reaction's bounds, if it has any. One that is not given is what `reversible` allows."""
        reaction = self.source.reactions[key]
        names = reaction.get(self._fbc + "lowerFluxBound"), reaction.get(self._fbc + "upperFluxBound")
        if any(names):
            lower, upper = (self._value_of(name) if name else math.nan for name in names)
        elif key in self._listed_bounds:
            lower, upper = self._listed_bounds[key]
        else:
            local = self.source.local_parameters(reaction)
            lower, upper = local.get("LOWER_BOUND", math.nan), local.get("UPPER_BOUND", math.nan)
        if math.isnan(lower):
            return None if math.isnan(upper) else (-math.inf if reversible else min(0.0, upper), upper)
        return lower, math.inf if math.isnan(upper) else upper

    def enzymes(self, key: str) -> Enzymes:
        reaction = self.source.reactions[key]
        association = self._listed_rules.get(key, reaction.find(self._fbc + "geneProductAssociation"))
        if association is not None:
            return self.genes.enzymes(self._rule(association, key))
        text = self._noted(reaction).get("gene association")
        try:
            return self.genes.enzymes(parse_rule(text)) if text else ()
        except RuleError:
            self.unread_rules.append(key)
            return ()

    def _rule(self, element: Element, reaction: str, depth: int = 0) -> Rule:
        if depth > MAX_NESTING:
            cause = f"is nested more than {MAX_NESTING} deep, which is the limit"
            raise InputError(f'{self.source.path}: the gene rule of "{reaction}" {cause}.')
        if gene := self._get(element, "geneProduct") or self._get(element, "reference"):
            return gene
        operator = "and" if local_name(element.tag) == "and" else "or"
        return operator, [self._rule(part, reaction, depth + 1) for part in element]

    def chemistry(self, species: Element) -> tuple[str, int | None]:
        """Return a species' formula and charge."""
        noted = self._noted(species)
        formula = self._get(species, "chemicalFormula") or noted.get("formula", "")
        charge = finite(self._get(species, "charge") or noted.get("charge"))
        return formula, None if charge is None else int(charge)

    def _noted(self, element: Element) -> dict[str, str]:
        """Before fbc, COBRA tools wrote lines such as "FORMULA: C6H12O6" into an element's notes."""
        notes = element.find(self.source.namespace + "notes")
        lines = () if notes is None else filter(None, map(_NOTE.match, notes.itertext()))
        return {line[1].lower().replace("_", " "): line[2].strip() for line in lines}
