"""Lay over a pathway all that rules state or derive of it. Every analysis then sees it as part of the fact base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from clingo import Function, Symbol, SymbolType

from symbio import asp
from symbio.chemistry.units import finite
from symbio.encoding.grounding import ground
from symbio.encoding.model import Encoding, Sources, read_encoding, size_of
from symbio.encoding.outline import Rule
from symbio.encoding.vocabulary import DETAILS, EFFECTS, GIVEN, STATED
from symbio.errors import InputError
from symbio.pathway import Gene, Pathway, PathwayLike, Reaction, Species, as_pathway
from symbio.progress import Deadline
from symbio.wording.phrases import joined

T = TypeVar("T")


def apply_rules(pathway: PathwayLike, rules: Sources | None, deadline: Deadline | None = None) -> Pathway:
    """Return the pathway with its regulators, reactions, directions, fixed species and constants as the rules say.

    `rules` are bundled names or files, read as one program; they need not be a whole encoding. The pathway's notes
    then say what was added, and name each rule that can have no effect.
    """
    pathway = as_pathway(pathway)
    if not rules:
        return pathway
    encoding = read_encoding(rules)
    if not any(rule.is_users for rule in encoding.outline.rules):
        return pathway
    encoding, notes = _with_default(encoding)
    outline = encoding.outline
    notes += encoding.check(pathway, whole=False)
    sayings = [rule for rule in outline.structural if rule.is_users and rule.head and rule.head.signature in STATED]
    said = _said(encoding, pathway, sayings, deadline or Deadline())
    draft, added = _Draft(pathway), []
    outcomes: dict[Rule, list[str | None]] = {rule: [] for rule in sayings}
    for rule, atom in said:
        try:
            changed = draft.take(atom)
        except _NoEffect as error:
            outcomes[rule].append(None)
            notes.append(f"{rule.place}: {atom} has no effect. {error}")
        except ValueError as error:
            raise InputError(f"{rule.place}: in {atom}, {error}") from None
        else:
            outcomes[rule].append("changed" if changed else "held")
            if changed:
                added.append(str(atom))
    if added:
        notes.insert(0, f"The rules add to {pathway.name}: {joined(added)}.")
    notes += [*_without_effect(outcomes, pathway.name), *draft.loose_ends()]
    return replace(draft.finished(), notes=tuple(dict.fromkeys([*pathway.notes, *notes])))


def _with_default(encoding: Encoding) -> tuple[Encoding, list[str]]:
    """Rules that build on the default encoding mean here what they mean to `abduce`. Those about levels are named."""
    if not encoding.outline.is_fragment:
        return encoding, []
    default = read_encoding("kinetic")
    if (encoding.outline.read - encoding.outline.derived - GIVEN.keys()).isdisjoint(default.outline.derived):
        return encoding, []
    whole = Encoding((*default.files, *encoding.files))
    idle = [rule.place for rule in whole.outline.rules if rule.is_users and rule not in whole.outline.structural]
    note = f"Rules about levels have no effect here, as only abduction reads them: {joined(idle)}."
    return whole, [note] if idle else []


def _said(
    encoding: Encoding, pathway: Pathway, sayings: Sequence[Rule], deadline: Deadline
) -> list[tuple[Rule, Symbol]]:
    """Return each atom that these rules give, with its rule, in an order in which they can be taken."""
    outline = encoding.outline
    needed = outline.behind(rule for rule in outline.structural if rule.is_users)
    lines = [*outline.constants, *(rule.written() for rule in needed)]
    lines += [rule.written(head=f"_said({index},{rule.head_text})") for index, rule in enumerate(sayings)]
    reads_pathway = any(atom.signature in GIVEN or atom.signature in DETAILS for rule in needed for atom in rule.reads)
    facts, size = (encoding.facts_of(pathway), size_of(pathway)) if reads_pathway else ([], 0)
    control = ground(asp.parse("\n".join(lines), encoding.name), "\n".join(facts), size, deadline)
    order = [name for name, _ in STATED]
    found = sorted(each.symbol.arguments for each in control.symbolic_atoms.by_signature("_said", 2))
    return [(sayings[index.number], atom) for index, atom in sorted(found, key=lambda pair: order.index(pair[1].name))]


def _without_effect(outcomes: dict[Rule, list[str | None]], name: str) -> Iterator[str]:
    for rule, results in outcomes.items():
        assert rule.head is not None
        if not results:
            yield f"{rule.place}: this rule has no effect, as nothing in {name} meets its conditions."
        elif set(results) == {"held"} and not (rule.body and rule.head.signature in EFFECTS):
            yield f"{rule.place}: {rule.head} has no effect, as {name} already says so."


class _NoEffect(Exception):
    pass


def _with(pairs: tuple[tuple[str, T], ...], key: str, value: T) -> tuple[tuple[str, T], ...]:
    return tuple({**dict(pairs), key: value}.items())


def _without(pairs: tuple[tuple[str, T], ...], key: str) -> tuple[tuple[str, T], ...]:
    return tuple(pair for pair in pairs if pair[0] != key)


class _Draft:
    """A pathway that takes one fact at a time."""

    def __init__(self, pathway: Pathway) -> None:
        self._pathway = pathway
        self._species = {each.id: each for each in pathway.species}
        self._reactions = {each.id: each for each in pathway.reactions}
        self._genes = {each.id: each for each in pathway.genes}
        self._complexes: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))

    def take(self, atom: Symbol) -> bool:
        """Return whether the fact changed anything."""
        if atom.match("speeds", 2) or atom.match("slows", 2):
            return self._take_effect(atom)
        kinds = STATED[atom.name, len(atom.arguments)]
        key, *values = (self._value(each, kind) for each, kind in zip(atom.arguments, kinds, strict=True))
        if atom.name in ("species", "reaction"):
            held: dict[str, Any] = self._species if atom.name == "species" else self._reactions
            is_new = key not in held
            held.setdefault(key, Species(key) if atom.name == "species" else Reaction(key))
            return is_new
        if kinds[0] == "Species":
            species, self._species[key] = self._species[key], _species_with(self._species[key], atom.name, values)
            return species != self._species[key]
        reaction = self._reactions[key]
        if atom.name == "enzyme":
            self._reactions[key] = self._with_enzyme(reaction, *values)
        else:
            self._reactions[key] = _reaction_with(reaction, atom.name, values)
        return reaction != self._reactions[key]

    def _take_effect(self, atom: Symbol) -> bool:
        """What speeds or slows a reaction regulates it, unless it does so as a substrate or product."""
        species, reaction = atom.arguments
        held = self._reactions[self._value(reaction, "Reaction")]
        pulling = held.substrates if atom.name == "speeds" else held.products if held.reversible else ()
        if self._value(species, "Species") in dict(pulling):
            return False
        return self.take(Function(EFFECTS[atom.name, 2], [reaction, species]))

    def _with_enzyme(self, reaction: Reaction, number: int, name: str) -> Reaction:
        """A number that the reaction has adds a subunit to that complex, and another adds an isozyme."""
        gene = next(iter(self._pathway.find_genes(name)), name)
        self._genes.setdefault(gene, Gene(gene))
        complexes = self._complexes[reaction.id]
        if not complexes:
            complexes.update({place: list(genes) for place, genes in enumerate(reaction.enzymes, 1)})
        complexes[number].append(gene)
        return replace(reaction, enzymes=tuple(tuple(dict.fromkeys(genes)) for genes in complexes.values()))

    def _value(self, symbol: Symbol, kind: str) -> Any:
        text = symbol.string if symbol.type == SymbolType.String else None
        if kind == "Level":
            if symbol.type != SymbolType.Number or symbol.number < 0:
                raise ValueError(f"{symbol} is not a whole number from 0.")
            return symbol.number
        if kind in ("Number", "Positive"):
            number = finite(str(symbol) if text is None else text)
            if number is None or (kind == "Positive" and number <= 0):
                raise ValueError(f'{symbol} is not a number{" above 0" if kind == "Positive" else ""}, such as "0.5".')
            return number
        if not text:
            raise ValueError(f"{symbol} is not an id. Ids are text in double quotes.")
        if kind == "Text" or text in (self._species if kind == "Species" else self._reactions):
            return text
        try:
            return (self._pathway.get_species(text) if kind == "Species" else self._pathway.get_reaction(text)).id
        except InputError as error:
            if text in (self._reactions if kind == "Species" else self._species):
                raise _NoEffect(f'"{text}" is no {kind.lower()}. Are the arguments the wrong way round?') from None
            raise _NoEffect(error) from None

    def loose_ends(self) -> Iterator[str]:
        taking_part = {species for reaction in self._reactions.values() for species in reaction.participants}
        for key in self._species:
            if key not in self._pathway.species_index and key not in taking_part:
                yield f'The new species "{key}" has no effect, as it takes part in no reaction.'
        for key, reaction in self._reactions.items():
            if key not in self._pathway.reaction_index and not (reaction.substrates or reaction.products):
                yield f'The new reaction "{key}" has no effect, as it has no substrate or product.'

    def finished(self) -> Pathway:
        species, reactions = tuple(self._species.values()), tuple(self._reactions.values())
        return replace(self._pathway, species=species, reactions=reactions, genes=tuple(self._genes.values()))


def _species_with(species: Species, predicate: str, values: Sequence[Any]) -> Species:
    if predicate == "initial":
        return replace(species, initial=values[0])
    if predicate == "fixed":
        return replace(species, fixed=True)
    return replace(species, currency=predicate == "currency")


def _reaction_with(reaction: Reaction, predicate: str, values: Sequence[Any]) -> Reaction:
    match predicate, values:
        case "substrate", (species, amount):
            return replace(reaction, substrates=_with(reaction.substrates, species, amount))
        case "product", (species, amount):
            return replace(reaction, products=_with(reaction.products, species, amount))
        case "activator", (species,):
            return replace(reaction, activators=tuple(dict.fromkeys([*reaction.activators, species])))
        case "inhibitor", (species,):
            return replace(reaction, inhibitors=tuple(dict.fromkeys([*reaction.inhibitors, species])))
        case "km" | "km_level", (species, _) if species not in reaction.participants:
            raise _NoEffect(f'"{species}" takes no part in "{reaction.id}".')
        case "km", (species, km):
            return replace(
                reaction, km=_with(reaction.km, species, km), km_levels=_without(reaction.km_levels, species)
            )
        case "km_level", (species, level):
            levels = _with(reaction.km_levels, species, level)
            return replace(reaction, km=_without(reaction.km, species), km_levels=levels)
        case "bounds", (lower, upper):
            return reaction.with_bounds(lower, upper)
        case "flux", (flux,):
            return replace(reaction, flux=flux)
        case "gibbs", (energy,):
            return replace(reaction, gibbs=energy)
    return reaction.with_reversible(predicate == "reversible")
