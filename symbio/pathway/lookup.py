"""Finds species, reactions and genes by what users call them. The surest kind of name that fits anything decides."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from symbio.chemistry.compounds import (
    Compound,
    compound_with_id,
    compounds_named,
    compounds_perhaps,
    database_id,
    normalise,
)
from symbio.chemistry.spelling import Spelling, spellings, without_formula
from symbio.pathway.compartments import Located, place_named, split_compartment
from symbio.pathway.identity import compounds_of
from symbio.pathway.naming import Part, plain_id
from symbio.pathway.parts import Gene, Reaction, Species

Item = TypeVar("Item", Reaction, Gene)
Keys = Iterable[Hashable]
Index = dict[Hashable, list[str]]
Way = tuple[Callable[[Item], Keys], Callable[[str], Hashable]]
"""The keys under which an item is filed, and the one under which a name is sought."""

SYNONYM = "synonym:"
_MARKS = re.compile(r"_DASH_|[-_\[(]+")
_LEAST_SIMILARITY = 75
_COMPARISONS_AT_ONCE = 20_000_000


def _index(items: Iterable[Species | Reaction | Gene], keys: Iterable[Keys]) -> Index:
    """File each item's id under its keys."""
    index = defaultdict(list)
    for item, own in zip(items, keys, strict=True):
        for key in set(own):
            if key:
                index[key].append(item.id)
    return dict(index)


def _id_spelling(text: str, part: Part = "species") -> str:
    """Spell M_glc__D_e, glc_DASH_D_e and glc-D[e] alike, as the generations of BiGG's ids differ in that."""
    return _MARKS.sub("_", plain_id(text, part).rstrip("])"))


def _any_case(key: str, part: Part) -> str:
    return _id_spelling(key, part).casefold()


def _reference(text: str) -> str:
    """Spell "ec:2.7.1.11", "EC 2.7.1.11" and "2.7.1.11" alike."""
    return re.sub(r"^ec[ -]", "", text.casefold().rpartition(":")[2]).strip()


def _species_reference(text: str) -> str:
    """A bare number could be of any database."""
    return database_id(text) or (text.casefold() if (bare := _reference(text)).isdigit() else bare)


class Lookup(Generic[Item]):
    """Tries the ways in order. The index of each is built when it is first needed."""

    def __init__(self, items: Sequence[Item], ways: Sequence[Way[Item]]) -> None:
        self._items: Sequence[Item] = items
        self._ways: Sequence[Way[Item]] = ways
        self._indexes: list[Index] = []

    def find(self, name: str) -> tuple[str, ...]:
        for number, (filed_under, sought_under) in enumerate(self._ways):
            if number == len(self._indexes):
                self._indexes.append(_index(self._items, map(filed_under, self._items)))
            if found := self._indexes[number].get(sought_under(name.strip())):
                return tuple(found)
        return ()


def _by_id(spell: Callable[[str, Part], str], part: Part) -> Way:
    return lambda item: [spell(item.id, part)], lambda name: spell(name, part)


_BY_NAME: Way = (lambda item: [normalise(item.name)], normalise)
_BY_REFERENCE: Way = (
    lambda item: [_reference(text) for text in item.annotations if not text.startswith(SYNONYM)],
    _reference,
)


def reaction_lookup(reactions: Sequence[Reaction]) -> Lookup[Reaction]:
    return Lookup(reactions, [_by_id(plain_id, "reaction"), _by_id(_any_case, "reaction"), _BY_NAME, _BY_REFERENCE])


def gene_lookup(genes: Sequence[Gene]) -> Lookup[Gene]:
    by_symbol: Way = (lambda gene: [gene.name], str)
    by_synonym: Way = (lambda gene: map(_reference, gene.annotations), _reference)
    ways = [_by_id(plain_id, "gene"), by_symbol, _by_id(_any_case, "gene"), _BY_NAME, _BY_REFERENCE, by_synonym]
    return Lookup(genes, ways)


class SpeciesLookup:
    """The indexes of a pathway's species, each built when first needed.

    `find` takes a name that a user typed. Measured names, which are often of something else, are weighed with more
    care by `measurements.names`, from the same indexes.
    """

    def __init__(self, species: Sequence[Species], located: Mapping[str, Located]) -> None:
        self._species, self._located = species, located

    @cached_property
    def compounds(self) -> dict[str, list[Compound]]:
        return {one.id: compounds_of(one, self._located[one.id]) for one in self._species}

    def find(self, name: str) -> tuple[str, ...]:
        if found := self._find_whole(name := name.strip()):
            return tuple(dict.fromkeys(found))
        stem, suffix = split_compartment(name, lettered=True)
        place = place_named(suffix)
        return tuple(key for key in self.find(stem) if self._located[key].place == place) if place else ()

    def _find_whole(self, name: str) -> list[str]:
        if found := self.with_id(name):
            return [key for key in found if plain_id(key, "species") == plain_id(name, "species")] or found
        if found := self.with_stem(name, any_case=True):
            return found
        if named := {*self.by_name.get(normalise(name), ()), *self.by_bare_name.get(normalise(name), ())}:
            return [key for key in self._located if key in named]
        if found := self.by_annotation.get(_species_reference(name), []):
            return found
        identifier = database_id(name)
        return self.being(filter(None, [compound_with_id(identifier)]) if identifier else compounds_named(name))

    def _filed(self, keys: Iterable[Keys]) -> Index:
        return _index(self._species, keys)

    @cached_property
    def _by_id(self) -> Index:
        return self._filed([one.id.casefold(), _any_case(one.id, "species")] for one in self._species)

    def with_id(self, name: str) -> list[str]:
        """Return the species with this id, in any case and spelling."""
        return self._by_id.get(name.casefold()) or self._by_id.get(_any_case(name, "species"), [])

    @cached_property
    def by_stem(self) -> Index:
        """By the id without compartment, case and punctuation."""
        return self._filed([normalise(one.stem)] for one in self._located.values())

    def with_stem(self, name: str, any_case: bool = False) -> list[str]:
        """Return the species whose id is this one with a compartment."""
        spelt, case = _id_spelling(name), str.casefold if any_case else str
        alike = self.by_stem.get(normalise(spelt), ())
        return [key for key in alike if case(_id_spelling(self._located[key].stem)) == case(spelt)]

    @cached_property
    def by_annotation(self) -> Index:
        species = self._species
        keys = {text: _species_reference(text) for text in {text for one in species for text in one.annotations}}
        return self._filed([database_id(one.id), *map(keys.get, one.annotations)] for one in species)

    @cached_property
    def by_name(self) -> Index:
        """By the whole name or id, without case and punctuation."""
        return self._filed([normalise(one.name), normalise(one.id)] for one in self._species)

    @cached_property
    def _bare_names(self) -> list[list[str]]:
        """Each species' names without formula and compartment. Some models give two, parted by a semicolon."""
        names = [one.name for one in self._located.values()]
        parted = {name: without_formula(name).split("; ") for name in set(names)}
        return [parted[name] for name in names]

    @cached_property
    def by_bare_name(self) -> Index:
        """By name without compartment; and by the id's stem, unless a name shows that to be a private abbreviation."""
        located = self._located.values()
        return self._filed(
            map(normalise, names if _is_private(one, place.stem) else [*names, place.stem])
            for one, names, place in zip(self._species, self._bare_names, located, strict=True)
        )

    @cached_property
    def _by_skeleton(self) -> dict[str, list[tuple[Spelling, str]]]:
        """Only species that are plainly chemicals: L-selectin is not selectin."""
        named = [
            (name, species.id)
            for species, names in zip(self._species, self._bare_names, strict=True)
            if species.formula
            or species.id.startswith("M_")
            or any(map(database_id, (*species.annotations, species.id)))
            for name in names
            if len(name) > 4
        ]
        unique = list({name for name, _ in named})
        spelt = dict(zip(unique, spellings(unique), strict=True))
        index = defaultdict(list)
        for name, species_id in named:
            index[spelt[name].skeleton].append((spelt[name], species_id))
        return dict(index)

    def spelt(self, spelling: Spelling) -> list[str]:
        """Return the species whose chemical name is this one, those with the same stereochemistry if there are any."""
        found = [(own, key) for own, key in self._by_skeleton.get(spelling.skeleton, ()) if own.allows(spelling)]
        return [key for own, key in found if own == spelling] or [key for _, key in found]

    @cached_property
    def _by_compound(self) -> Index:
        return self._filed(self.compounds.values())

    def being(self, kinds: Iterable[Compound]) -> list[str]:
        """Return the species that are one of these compounds."""
        return list(dict.fromkeys([species for kind in kinds for species in self._by_compound.get(kind, ())]))

    @cached_property
    def _by_doubtful_name(self) -> Index:
        labels = (
            "" if self.compounds[one.id] or one.formula else split_compartment(one.name or one.id)[0]
            for one in self._species
        )
        return self._filed(
            [*compounds_perhaps(label), *compounds_named(label.rpartition("_")[0])] if label else [] for label in labels
        )

    def perhaps_being(self, kinds: Iterable[Compound]) -> list[str]:
        """Return the species whose own name, such as GLY or G6P_g, might mean one of the compounds."""
        return [species for kind in kinds for species in self._by_doubtful_name.get(kind, ())]

    def similar(self, names: Sequence[str]) -> list[list[str]]:
        """Return for each name the species whose names are nearly it, nearest first."""
        if not names or not self._species:
            return [[] for _ in names]
        import numpy as np
        from rapidfuzz import fuzz, process

        index = self.by_stem | self.by_bare_name
        known, found = list(map(str, index)), []
        size = max(1, _COMPARISONS_AT_ONCE // max(1, len(known)))
        for start in range(0, len(names), size):
            asked = [normalise(name)[:64] for name in names[start : start + size]]
            for scores in process.cdist(
                asked, known, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY, dtype=np.uint8
            ):
                near = np.flatnonzero(scores)
                nearest = near[np.argsort(~scores[near], kind="stable")[:3]]
                found.append([species for column in nearest for species in index[known[column]]])
        return found


def _is_private(species: Species, stem: str) -> bool:
    """BiGG's nac is nicotinate and its alaala is D-Ala-D-Ala, which is not what a lab means by NAC or Ala-Ala."""
    return bool(species.name) and species.id.startswith("M_") and stem.replace("_", "").isalpha()
