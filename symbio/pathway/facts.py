"""Pathways as ASP facts, read by clingo and written for it."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from symbio import asp
from symbio.asp import quote
from symbio.chemistry.units import finite
from symbio.errors import InputError, unknown_name
from symbio.files.documents import Document
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Gene, Reaction, Species

# Each predicate's arguments. An Id is a species or else a reaction; reaction_name and the like are for a
# reaction that shares its id with a species.
PREDICATES = {
    "species": ("Species",),
    "reaction": ("Reaction",),
    "substrate": ("Reaction", "Species", "Coefficient"),
    "product": ("Reaction", "Species", "Coefficient"),
    "reversible": ("Reaction",),
    "fixed": ("Species",),
    "activator": ("Reaction", "Species"),
    "inhibitor": ("Reaction", "Species"),
    "km_level": ("Reaction", "Species", "Level"),
    "km": ("Reaction", "Species", "Positive"),
    "observed": ("Species", "Level", "Step"),
    "initial": ("Species", "Number"),
    "compartment": ("Species", "Text"),
    "currency": ("Species",),
    "not_currency": ("Species",),
    "name": ("Id", "Text"),
    "annotation": ("Id", "Text"),
    "position": ("Id", "Number", "Number"),
    "reaction_name": ("Reaction", "Text"),
    "reaction_annotation": ("Reaction", "Text"),
    "reaction_position": ("Reaction", "Number", "Number"),
    "formula": ("Species", "Text"),
    "charge": ("Species", "Number"),
    "compartment_name": ("Text", "Text"),
    "gene": ("Gene",),
    "gene_name": ("Gene", "Text"),
    "gene_annotation": ("Gene", "Text"),
    "enzyme": ("Reaction", "Complex", "Gene"),
    "bounds": ("Reaction", "Bound", "Bound"),
    "objective": ("Reaction",),
    "objective_weight": ("Reaction", "Number"),
    "flux": ("Reaction", "Number"),
    "gibbs": ("Reaction", "Number"),
    "backwards": ("Reaction",),
    "pathway": ("Text",),
    "title": ("Text",),
    "unit": ("Text",),
    "encoding": ("Text",),
    "level_edge": ("Number",),
}
_NOT_A_FACT = re.compile(
    rf"""(?:{asp.STRING} | [\w\s),;']++ | \.(?!\.) | -(?=\w+\s*[,;()]) | \((?=(?:{asp.STRING}|[^()"]++)*+(?!\()))*+
        (:- | \.\. | \#\w* | [^"])""",
    re.VERBOSE,
)
Row = list[Any]


def read_facts(document: Document) -> Pathway:
    facts = _Facts(document)
    if not facts.rows["species"] and not facts.rows["reaction"]:
        raise InputError(f'{document.path} declares no species. Facts look like species("g6p").')
    initial, compartment = facts.single("initial", 1), facts.single("compartment", 1)
    formula, charge = facts.single("formula", 1), facts.single("charge", 1)
    fixed = {species for (species,) in facts.rows["fixed"]}
    currency = {row[0]: kind == "currency" for kind in ("currency", "not_currency") for row in facts.rows[kind]}
    described = _descriptions(facts, "")
    species = tuple(
        Species(
            key,
            compartment=compartment.get((key,), ""),
            fixed=key in fixed,
            initial=initial.get((key,)),
            currency=currency.get(key),
            formula=formula.get((key,), ""),
            charge=int(charge[key,]) if (key,) in charge else None,
            **described.pop(key, {}),
        )
        for (key,) in facts.rows["species"]
    )
    described.update(_descriptions(facts, "reaction_"))
    of_genes = _descriptions(facts, "gene_")
    return Pathway(
        facts.single("pathway", 0).get((), document.name),
        species,
        _reactions(facts, described),
        observed=tuple(map(tuple, facts.rows["observed"])),
        unit=facts.single("unit", 0).get(()),
        level_edges=tuple(sorted({edge for (edge,) in facts.rows["level_edge"]})),
        encoding=facts.single("encoding", 0).get(()),
        genes=tuple(Gene(key, **of_genes.get(key, {})) for (key,) in facts.rows["gene"]),
        compartment_names=tuple((key, name) for (key,), name in facts.single("compartment_name", 1).items()),
        title=facts.single("title", 0).get((), ""),
    )


def _descriptions(facts: _Facts, prefix: str) -> dict[str, dict[str, Any]]:
    described: dict[str, dict[str, Any]] = defaultdict(dict)
    for field in ("name", "position"):
        for (key,), value in facts.single(prefix + field, 1).items():
            described[key][field] = value
    for key, annotation in facts.rows[prefix + "annotation"]:
        described[key]["annotations"] = (*described[key].get("annotations", ()), annotation)
    return dict(described)


def _reactions(facts: _Facts, described: dict[str, dict[str, Any]]) -> tuple[Reaction, ...]:
    parts: dict[str, dict[str, list[Any]]] = {key: defaultdict(list) for (key,) in facts.rows["reaction"]}
    for predicate in ("substrate", "product"):
        for (key, species), value in facts.single(predicate, 2).items():
            parts[key][predicate + "s"].append((species, value))
    for predicate in ("activator", "inhibitor"):
        for key, species in facts.rows[predicate]:
            parts[key][predicate + "s"].append(species)
    taking_part = {
        (row[0], row[1]) for role in ("substrate", "product", "activator", "inhibitor") for row in facts.rows[role]
    }
    for predicate, field in (("km", "km"), ("km_level", "km_levels")):
        for (key, species), value in facts.single(predicate, 2).items():
            if (key, species) not in taking_part:
                cause = f'"{species}" takes no part in "{key}". Add it as a substrate or product, or remove this fact.'
                raise facts.error(predicate, [key, species], cause)
            parts[key][field].append((species, value))
    values: dict[str, dict[str, Any]] = {key: dict(described.get(key, {})) for key in parts}
    for predicate, value in (("reversible", True), ("backwards", True), ("objective", 1.0)):
        for (key,) in facts.rows[predicate]:
            values[key][predicate] = value
    for predicate in ("objective_weight", "flux", "gibbs"):
        for (key,), number in facts.single(predicate, 1).items():
            values[key][predicate.removesuffix("_weight")] = number
    complexes = defaultdict(list)
    for key, number, gene in facts.rows["enzyme"]:
        complexes[key, number].append(gene)
    for (key, _), genes in sorted(complexes.items()):
        parts[key]["enzymes"].append(tuple(genes))
    for key, lists in parts.items():
        values[key] |= {field: tuple(items) for field, items in lists.items()}
    reactions = {key: Reaction(key, **fields) for key, fields in values.items()}
    for (key,), bounds in facts.single("bounds", 1).items():
        try:
            reactions[key] = reactions[key].with_bounds(*bounds)
        except ValueError as error:
            raise facts.error("bounds", [key], str(error)) from None
    return tuple(reactions.values())


class _Facts:
    """The checked arguments of a file's facts, by predicate and in the file's order."""

    def __init__(self, document: Document) -> None:
        import clingo

        self.file = str(document.path)
        text = document.text if "\n" in document.text else document.text.replace("\r", "\n")
        self.program = asp.screen(text, self.file)
        if other := _NOT_A_FACT.match(self.program):
            cause = f'"{other[1]}" is no part of a fact. A pathway holds facts only; rules go in an encoding.'
            if other[1] == "(":
                cause = "this bracket is not closed before the next one opens. Arguments are strings or integers."
            raise asp.error_at(self.program, other.start(1), self.file, cause)
        with asp.reporting(self.file) as log:
            control = clingo.Control(logger=log)
            control.add(self.program)
            control.ground()
        self.rows: dict[str, list[Row]] = defaultdict(list)
        atoms = control.symbolic_atoms
        for predicate, arity, positive in atoms.signatures:
            self._check_signature(predicate, arity, positive)
            texts = []
            for atom in atoms.by_signature(predicate, arity):
                texts.append(str(atom.symbol)[len(predicate) + 1 : -1])
                if not atom.is_fact:
                    raise self.error(predicate, [], 'facts are parted by full stops, not by ";" or ",".')
            self.rows[predicate] = self._decode(predicate, texts)
        self._check_arguments()

    def _check_signature(self, predicate: str, arity: int, positive: bool) -> None:
        if predicate not in PREDICATES or not positive:
            close = get_close_matches(predicate, PREDICATES, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"Known are {', '.join(PREDICATES)}."
            raise self.error(predicate, [], f"{'' if positive else '-'}{predicate} is no pathway fact. {advice}")
        if arity != len(PREDICATES[predicate]):
            raise self.error(predicate, [], f"this should read {_usage(predicate)}.", arity)

    def _decode(self, predicate: str, texts: list[str]) -> list[Row]:
        """clingo prints strings and integers as JSON does, and reading them back so is five times faster."""
        try:
            return json.loads(f"[[{'],['.join(texts)}]]", strict=False) if texts else []
        except json.JSONDecodeError:
            text = next(text for text in texts if re.search(r"[^\d,\-]", re.sub(asp.STRING, "", text)))
            raise self.error(predicate, text, f"ids go in double quotes: {predicate}({text}).") from None

    def _check_arguments(self) -> None:
        declared = {kind: {row[0] for row in self.rows[kind.lower()]} for kind in ("Species", "Reaction", "Gene")}
        declared["Id"] = declared["Species"] | declared["Reaction"]
        for predicate, kinds in PREDICATES.items():
            for place, kind in enumerate(kinds):
                for row in self.rows[predicate]:
                    try:
                        row[place] = _checked(row[place], kind, declared.get(kind))
                    except ValueError as error:
                        raise self.error(predicate, row[: place + 1], str(error)) from None

    def single(self, predicate: str, keys: int) -> dict[tuple[Any, ...], Any]:
        """Return what follows the first `keys` arguments of each fact, which may be said only once."""
        values: dict[tuple[Any, ...], Any] = {}
        for row in self.rows[predicate]:
            value = row[keys] if len(row) == keys + 1 else tuple(row[keys:])
            if (earlier := values.setdefault(tuple(row[:keys]), value)) != value:
                raise self.error(predicate, row[:keys], f"this is given both as {earlier} and as {value}. Keep one.")
        return values

    def error(self, predicate: str, start: Row | str, cause: str, arity: int | None = None) -> InputError:
        """Return an error at the first statement of a predicate whose arguments begin as given."""
        if not isinstance(start, str):
            start = ",".join(quote(value) if isinstance(value, str) else str(value) for value in start)
        statements = re.finditer(rf'\s*((?:{asp.STRING}|[^."]++)++)', self.program)
        candidates = [found for found in statements if re.match(rf"-?{predicate}\b", found[1])]
        for found in candidates:
            bare = re.sub(rf"({asp.STRING})|\s+", r"\1", found[1])
            commas = re.sub(asp.STRING, "", bare).count(",")
            if re.search(rf"[(;]{re.escape(start)}", bare) and arity in (None, commas + 1):
                return asp.error_at(self.program, found.start(1), self.file, cause)
        return asp.error_at(self.program, candidates[0].start(1) if candidates else 0, self.file, cause)


def _usage(predicate: str) -> str:
    return f"{predicate}({','.join(PREDICATES[predicate])})"


def _checked(value: Any, kind: str, declared: set[str] | None) -> Any:
    if kind in ("Level", "Step", "Complex"):
        if type(value) is not int or value < 0:
            raise ValueError(f"a {kind.lower()} is a whole number from 0, without quotes, not {json.dumps(value)}.")
    elif kind == "Bound" and value in ("inf", "-inf"):
        return float(value)
    elif kind in ("Coefficient", "Positive", "Number", "Bound"):
        return _number(value, positive=kind == "Positive")
    elif type(value) is not str or (declared is not None and not value):
        raise ValueError(f"ids and names are text in double quotes, not {json.dumps(value)}.")
    elif declared is not None and value not in declared:
        what = "species" if kind == "Id" else kind.lower()
        missing = unknown_name(what, value, "this file", map(str, declared))
        raise ValueError(f"{missing} Declare a new one with {what}({quote(value)}).")
    return value


def _number(value: Any, positive: bool) -> float:
    number = finite(str(value)) if type(value) in (int, str) else None
    if number is None or (positive and number <= 0):
        wanted = "a number above 0" if positive else "a number"
        raise ValueError(f'{json.dumps(value)} is not {wanted}, such as 2 or "0.5".')
    return number


def to_facts(pathway: Pathway, structure_only: bool = False) -> str:
    """Return facts that `load` reads back as the same pathway.

    structure_only: give only the facts that encodings reason about, without the reactions that are off.
    """
    lines = list(_structure(pathway, with_off=not structure_only))
    if not structure_only:
        lines += _the_rest(pathway)
    return "\n".join(lines) + "\n"


def _fact(predicate: str, *arguments: str | float) -> str:
    return f"{predicate}({','.join(map(_term, arguments))})."


def _term(value: str | float) -> str:
    if isinstance(value, str):
        return quote(value)
    return str(int(value)) if value == int(value) and abs(value) <= asp.MAX_INTEGER else f'"{float(value)!r}"'


def _decimal(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _structure(pathway: Pathway, with_off: bool) -> Iterator[str]:
    for species in pathway.species:
        yield _fact("species", species.id)
    yield from (_fact("fixed", species.id) for species in pathway.species if species.fixed)
    for reaction in pathway.reactions:
        if reaction.off and not with_off:
            continue
        yield _fact("reaction", reaction.id)
        if reaction.reversible:
            yield _fact("reversible", reaction.id)
        yield from (_fact("substrate", reaction.id, *pair) for pair in reaction.substrates)
        yield from (_fact("product", reaction.id, *pair) for pair in reaction.products)
        yield from (_fact("activator", reaction.id, species) for species in reaction.activators)
        yield from (_fact("inhibitor", reaction.id, species) for species in reaction.inhibitors)
        yield from (_fact("km_level", reaction.id, *pair) for pair in reaction.km_levels)


def _the_rest(pathway: Pathway) -> Iterator[str]:
    yield from (_fact("km", reaction.id, *pair) for reaction in pathway.reactions for pair in reaction.km)
    yield from (_fact("observed", *observation) for observation in pathway.observed)
    yield from (_fact("level_edge", edge) for edge in pathway.level_edges)
    for predicate, text in (("pathway", pathway.name), ("unit", pathway.unit), ("encoding", pathway.encoding)):
        if text is not None:
            yield _fact(predicate, text)
    if pathway.title:
        yield _fact("title", pathway.title)
    yield from (_fact("compartment_name", *pair) for pair in pathway.compartment_names)
    for gene in pathway.genes:
        yield _fact("gene", gene.id)
        yield from _description(gene, "gene_")
    for species in pathway.species:
        yield from _description(species, "")
        if species.formula:
            yield _fact("formula", species.id, species.formula)
        if species.charge is not None:
            yield _fact("charge", species.id, species.charge)
        if species.compartment:
            yield _fact("compartment", species.id, species.compartment)
        if species.initial is not None:
            yield _fact("initial", species.id, species.initial)
        if species.currency is not None:
            yield _fact("currency" if species.currency else "not_currency", species.id)
    for reaction in pathway.reactions:
        yield from _description(reaction, "reaction_" if reaction.id in pathway.species_index else "")
        yield from _in_the_cell(reaction)


def _in_the_cell(reaction: Reaction) -> Iterator[str]:
    for number, genes in enumerate(reaction.enzymes, 1):
        yield from (_fact("enzyme", reaction.id, number, gene) for gene in genes)
    weight = None if reaction.objective in (0, 1) else reaction.objective
    if reaction.bounds:
        yield _fact("bounds", reaction.id, *map(_decimal, reaction.bounds))
    for predicate, value in (("flux", reaction.flux), ("gibbs", reaction.gibbs), ("objective_weight", weight)):
        if value is not None:
            yield _fact(predicate, reaction.id, _decimal(value))
    for predicate, holds in (("objective", reaction.objective), ("backwards", reaction.backwards)):
        if holds:
            yield _fact(predicate, reaction.id)


def _description(item: Species | Reaction | Gene, prefix: str) -> Iterator[str]:
    if item.name:
        yield _fact(prefix + "name", item.id, item.name)
    yield from (_fact(prefix + "annotation", item.id, annotation) for annotation in item.annotations)
    if not isinstance(item, Gene) and item.position:
        yield _fact(prefix + "position", item.id, *item.position)
