"""An SBML model's parts, read straight from its XML: many times faster than through libSBML's wrappers."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from xml.etree.ElementTree import Element

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.pathway.model import Pathway
from symbio.pathway.sbml.mathml import MATH, TIME, Formula, FormulaError, MathReader, call, rate_of

_READ_PACKAGES = {"comp", "distrib", "fbc", "groups", "layout", "render"}
_FLUX_BALANCE_NAMES = {"FLUX_VALUE", "LOWER_BOUND", "UPPER_BOUND", "OBJECTIVE_COEFFICIENT", "REDUCED_COST"}


def _is_placeholder(law: Element) -> bool:
    return all((name.text or "").strip() in _FLUX_BALANCE_NAMES for name in law.iterfind(".//{*}ci"))


def is_true(element: Element, attribute: str, default: bool = False) -> bool:
    text = element.get(attribute)
    return default if text is None else text.strip() in ("true", "1")


class Source:
    """In its formulas a delayed term stands for its present value, unless it is to `keep_delays`."""

    _latest: ClassVar[tuple[str, Source] | None] = None

    def __init__(self, document: Document, keep_delays: bool = False) -> None:
        self.path = document.path
        self.root = document.xml
        self.namespace = self.root.tag.removesuffix("sbml")
        model = self.root.find(self.namespace + "model")
        if model is None:
            raise InputError(f"{self.path} is SBML with no <model> in it.")
        self.model = model
        self.compartments = self._by_id("listOfCompartments", "compartment")
        self.species = self._by_id("listOfSpecies", "species")
        self.parameters = self._by_id("listOfParameters", "parameter")
        self.reactions = self._by_id("listOfReactions", "reaction")
        self.math = MathReader(self._by_id("listOfFunctionDefinitions", "functionDefinition"), keep_delays)
        self.assignment_rules = self._formulas("listOfRules", "assignmentRule", "variable")
        self.rate_rules = self._formulas("listOfRules", "rateRule", "variable")
        self.initial_assignments = self._formulas("listOfInitialAssignments", "initialAssignment", "symbol")

    @classmethod
    def of(cls, pathway: Pathway, keep_delays: bool = False) -> Source:
        """Return the source of a pathway's kinetics. It may be shared, so leave it as it is."""
        text = pathway.sbml or pathway.partial_sbml
        assert text
        if (latest := cls._latest) and latest[0] == text and not keep_delays:
            return latest[1]
        return cls(Document(Path(pathway.name), text.encode()), keep_delays)

    def keep_for(self, text: str) -> None:
        """A model is often simulated right after it is read, and need not be parsed again."""
        Source._latest = text, self

    def items(self, parent: Element, listing: str, kind: str) -> list[Element]:
        holder = parent.find(self.namespace + listing)
        return [] if holder is None else holder.findall(self.namespace + kind)

    def _by_id(self, listing: str, kind: str) -> dict[str, Element]:
        found: dict[str, Element] = {}
        for element in self.items(self.model, listing, kind):
            key = element.get("id")
            if not key or key in found:
                raise InputError(
                    f"{self.path} has " + (f'the {kind} "{key}" twice.' if key else f"a {kind} with no id.")
                )
            found[key] = element
        return found

    def _formulas(self, listing: str, kind: str, target: str) -> dict[str, Formula]:
        formulas = {}
        for element in self.items(self.model, listing, kind):
            with self.reading(element.get(target, "")):
                if (formula := self.math.read(element)) is not None:
                    formulas[element.get(target, "")] = formula
        return formulas

    @contextmanager
    def reading(self, owner: str) -> Iterator[None]:
        """Name the file and the element in an error from a formula."""
        try:
            yield
        except FormulaError as error:
            raise InputError(f'{self.path}: the formula of "{owner}" {error}.') from None
        except RecursionError:
            cause = "goes through rules or functions that are defined in a circle, or nested hundreds deep"
            raise InputError(f'{self.path}: the formula of "{owner}" {cause}.') from None

    def number(self, element: Element, attribute: str, default: float = math.nan) -> float:
        text = element.get(attribute)
        try:
            return default if text is None else float(text)
        except ValueError:
            owner = element.get("id") or element.get("species")
            raise InputError(f'{self.path}: {attribute}="{text}" of "{owner}" is not a number.') from None

    def references(self, reaction: Element) -> Iterator[tuple[int, str, Element]]:
        """Yield the side (-1 or 1), the species and the element of each substrate and product."""
        for side, listing in ((-1, "listOfReactants"), (1, "listOfProducts")):
            for reference in self.items(reaction, listing, "speciesReference"):
                yield side, self.species_of(reference, reaction), reference

    def species_of(self, reference: Element, reaction: Element) -> str:
        species = reference.get("species", "")
        if species not in self.species:
            raise InputError(f'{self.path}: the reaction "{reaction.get("id")}" uses "{species}", which is no species.')
        return species

    def coefficient(self, reference: Element) -> Formula:
        """Return a stoichiometry as the model's dynamics use it: times the species' conversion factor."""
        formula = self.math.read(reference.find(self.namespace + "stoichiometryMath")) if len(reference) else None
        if formula is None:
            key = reference.get("id", "")
            assigned = key in self.ruled or key in self.initial_assignments
            formula = key if assigned else self.number(reference, "stoichiometry", 1.0)
        factor = self.species[reference.attrib["species"]].get("conversionFactor", self.model.get("conversionFactor"))
        return call("times", formula, factor) if factor else formula

    def local_parameters(self, reaction: Element) -> dict[str, float]:
        law = reaction.find(self.namespace + "kineticLaw")
        if law is None:
            return {}
        listed = self.items(law, "listOfParameters", "parameter")
        listed += self.items(law, "listOfLocalParameters", "localParameter")
        return {parameter.get("id", ""): self.number(parameter, "value") for parameter in listed}

    @cached_property
    def rate_laws(self) -> dict[str, Formula]:
        """Each reaction's law, less the placeholders of old flux-balance files. A local k of R is named "R/k"."""
        laws = {}
        for key, reaction in self.reactions.items():
            local = {name: f"{key}/{name}" for name in self.local_parameters(reaction)}
            element = reaction.find(self.namespace + "kineticLaw")
            if element is None or (local.keys() & _FLUX_BALANCE_NAMES and _is_placeholder(element)):
                continue
            with self.reading(key):
                if (law := self.math.read(element, local)) is not None:
                    laws[key] = law
        return laws

    @cached_property
    def equations(self) -> dict[str, Formula]:
        """The rate rules that move species. In a model of equations alone all do, even those of parameters."""
        return {key: rule for key, rule in self.rate_rules.items() if key in self.species or not self.reactions}

    def has_volume(self, key: str) -> bool:
        """Whether a name is that of a species in a compartment that has a size."""
        compartment = self.compartments.get(self.species[key].get("compartment", "")) if key in self.species else None
        if compartment is None:
            return False
        if self.number(compartment, "spatialDimensions") != 0:
            return True
        # In Level 3 even a point can have a size, by which formulas divide.
        return 0 < self.number(compartment, "size") != 1 and not is_true(self.species[key], "hasOnlySubstanceUnits")

    def is_amount(self, species: str) -> bool:
        """Whether a species' id means an amount in formulas, not a concentration."""
        return not self.has_volume(species) or is_true(self.species[species], "hasOnlySubstanceUnits")

    def is_constant(self, name: str) -> bool:
        """Whether the model declares that nothing changes it."""
        element = self.species.get(name, self.parameters.get(name, self.compartments.get(name)))
        return element is None or is_true(element, "constant", default=name not in self.species)

    @cached_property
    def start(self) -> dict[str, Formula]:
        """The value of every name at time 0. NaN stands for one that the model does not give."""
        start: dict[str, Formula] = {TIME: 0.0}
        start |= {key: self.number(element, "size", 1.0) for key, element in self.compartments.items()}
        start |= {key: self.number(element, "value") for key, element in self.parameters.items()}
        for key, element in self.species.items():
            compartment = element.get("compartment", "")
            size = compartment if compartment in self.compartments else 1.0
            given_amount = "initialAmount" in element.attrib
            value = self.number(element, "initialAmount" if given_amount else "initialConcentration")
            as_given = math.isnan(value) or given_amount == self.is_amount(key)
            start[key] = value if as_given else call("divide" if given_amount else "times", value, size)
        for key, reaction in self.reactions.items() if self.has_formulas else ():
            start[key] = math.nan
            start |= {f"{key}/{name}": value for name, value in self.local_parameters(reaction).items()}
            for _, _, reference in self.references(reaction):
                if "id" in reference.attrib:
                    start.setdefault(reference.attrib["id"], self.number(reference, "stoichiometry", 1.0))
        return start | self.initial_assignments | self.definitions

    @cached_property
    def unread_packages(self) -> list[str]:
        """The packages that the model uses and marks as required, but for those that symbio or libRoadRunner reads."""
        spaces = [name.removesuffix("required") for name in self.root.attrib if name.endswith("}required")]
        packages = {space: space.strip("{}").rpartition("/version")[0].rpartition("/")[2] or space for space in spaces}
        return [
            package
            for space, package in packages.items()
            if is_true(self.root, space + "required") and package not in _READ_PACKAGES
            if any(name.startswith(space) for part in self.model.iter() for name in (part.tag, *part.attrib))
        ]

    @cached_property
    def ruled(self) -> Collection[str]:
        """The names that rules or events set."""
        by_events = (target for target, _ in self.event_assignments)
        return dict.fromkeys((*self.rate_rules, *self.assignment_rules, *by_events))

    @property
    def has_formulas(self) -> bool:
        return bool(self.rate_laws or self.rate_rules or self.assignment_rules or self.initial_assignments)

    @cached_property
    def definitions(self) -> dict[str, Formula]:
        """The names that follow from others at all times: by a rule, as a reaction's rate, or as a rate of change."""
        symbols = self.model.iter(MATH.removesuffix("math") + "csymbol")
        if not any(symbol.get("definitionURL", "").endswith("rateOf") for symbol in symbols):
            return self.rate_laws | self.assignment_rules
        changes: dict[str, list[Formula]] = {key: [] for key in (*self.species, *self.parameters, *self.compartments)}
        for key in self.rate_laws:
            for side, species, reference in self.references(self.reactions[key]):
                if not is_true(self.species[species], "boundaryCondition"):
                    size = 1.0 if self.is_amount(species) else self.species[species].attrib["compartment"]
                    changes[species].append(call("divide", call("times", side, self.coefficient(reference), key), size))
        rates = {rate_of(key): self.rate_rules.get(key, call("plus", *terms)) for key, terms in changes.items()}
        return rates | self.rate_laws | self.assignment_rules

    @cached_property
    def event_assignments(self) -> list[tuple[str, Formula]]:
        return [one for event in self.items(self.model, "listOfEvents", "event") for one in self.assignments(event)]

    def assignments(self, event: Element) -> list[tuple[str, Formula]]:
        assignments = []
        for assignment in self.items(event, "listOfEventAssignments", "eventAssignment"):
            with self.reading(assignment.get("variable", "")):
                if (formula := self.math.read(assignment)) is not None:
                    assignments.append((assignment.get("variable", ""), formula))
        return assignments
