"""Finds species, reactions and genes by what users call them. The surest kind of name that fits anything decides."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from symbio.chemistry.compounds import compound_with_id, compounds_named, database_id, normalise
from symbio.chemistry.spelling import without_formula
from symbio.pathway.compartments import Located
from symbio.pathway.identity import compounds_of
from symbio.pathway.naming import plain_id
from symbio.pathway.parts import Gene, Reaction, Species

Item = TypeVar("Item", Species, Reaction, Gene)
Keys = Iterable[object]
Way = tuple[Callable[[Item], Keys], Callable[[str], Keys]]
"""The keys under which an item is filed, and those under which a name is sought."""

SYNONYM = "synonym:"


class Lookup(Generic[Item]):
    """Tries the ways in order. The index of each is built when it is first needed."""

    def __init__(self, items: Sequence[Item], ways: Sequence[Way[Item]]) -> None:
        self._items: Sequence[Item] = items
        self._ways: Sequence[Way[Item]] = ways
        self._indexes: list[dict[object, list[str]]] = []

    def find(self, name: str) -> tuple[str, ...]:
        for number, (filed_under, sought_under) in enumerate(self._ways):
            if number == len(self._indexes):
                self._indexes.append(self._index(filed_under))
            found = [key for sought in sought_under(name.strip()) for key in self._indexes[number].get(sought, ())]
            if found:
                return tuple(dict.fromkeys(found))
        return ()

    def _index(self, filed_under: Callable[[Item], Keys]) -> dict[object, list[str]]:
        index = defaultdict(list)
        for item in self._items:
            for key in filter(None, filed_under(item)):
                index[key].append(item.id)
        return index


def _spelling(key: str) -> str:
    """Spell M_glc__D_e, glc__D_e and glc-D[e] alike."""
    return re.sub(r"[-_\[(]+", "_", plain_id(key).rstrip("])")).casefold()


def _reference(text: str) -> str:
    """Spell "ec:2.7.1.11", "EC 2.7.1.11" and "2.7.1.11" alike."""
    return re.sub(r"^ec[ -]", "", text.casefold().rpartition(":")[2]).strip()


def _species_reference(text: str) -> str:
    """A bare number could be of any database."""
    return database_id(text) or (text.casefold() if _reference(text).isdigit() else _reference(text))


_BY_ID: Way = (lambda item: [plain_id(item.id)], lambda name: [plain_id(name)])
_BY_SPELLING: Way = (lambda item: [_spelling(item.id)], lambda name: [_spelling(name)])
_BY_NAME: Way = (lambda item: [normalise(item.name)], lambda name: [normalise(name)])
_BY_REFERENCE: Way = (
    lambda item: [_reference(text) for text in item.annotations if not text.startswith(SYNONYM)],
    lambda name: [_reference(name)],
)


def reaction_lookup(reactions: Sequence[Reaction]) -> Lookup[Reaction]:
    return Lookup(reactions, [_BY_ID, _BY_SPELLING, _BY_NAME, _BY_REFERENCE])


def gene_lookup(genes: Sequence[Gene]) -> Lookup[Gene]:
    by_symbol: Way = (lambda gene: [gene.name], lambda name: [name])
    by_synonym: Way = (lambda gene: map(_reference, gene.annotations), lambda name: [_reference(name)])
    return Lookup(genes, [_BY_ID, by_symbol, _BY_SPELLING, _BY_NAME, _BY_REFERENCE, by_synonym])


def species_lookup(species: Sequence[Species], located: Mapping[str, Located]) -> Lookup[Species]:
    def meant(name: str) -> Keys:
        return [compound_with_id(key)] if (key := database_id(name)) else compounds_named(name)

    ways: list[Way] = [
        _BY_ID,
        _BY_SPELLING,
        (lambda one: [_spelling(located[one.id].stem)], lambda name: [_spelling(name)]),
        (
            lambda one: [normalise(one.name), normalise(without_formula(located[one.id].name))],
            lambda name: [normalise(name)],
        ),
        (lambda one: map(_species_reference, one.annotations), lambda name: [_species_reference(name)]),
        (lambda one: compounds_of(one, located[one.id]), meant),
    ]
    return Lookup(species, ways)
