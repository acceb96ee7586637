"""In a large pathway, the part where the rules can change the answer.

The rules ask that a species which moved was pushed by some other. One that many unmeasured species can push nearly
always is, so the rules tell nothing new of it. They matter near the measurements, for species with few drivers.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from symbio.pathway import Pathway

EVERYTHING = "all"
MOST_SPECIES_WHOLE = 300
_MOST_UNMEASURED = 80
_MOST_OPEN_DRIVERS = 3
_MOST_REACTIONS = 12
_LUMPED = 10


class Part(NamedTuple):
    pathway: Pathway
    edge: frozenset[str]
    """Its species that have reactions outside it, and so cannot be held to a balance."""


def part_around(pathway: Pathway, measured: Collection[str], wanted: Collection[str]) -> Part:
    """Return the measured and the `wanted` species and reactions, with the species that the rules can best judge."""
    influence, index, ids = pathway.influence, pathway.species_index, list(pathway.species_index)
    seen, currency = {index[key] for key in measured}, {index[key] for key in pathway.currency}

    @cache
    def reactions(row: int) -> list[int]:
        return [column for column in influence.changed_by[row] if len(influence.rates[column]) <= _LUMPED]

    @cache
    def drivers(row: int) -> set[int]:
        regulators = (
            index[key]
            for column in reactions(row)
            for key in (*pathway.reactions[column].activators, *pathway.reactions[column].inhibitors)
        )
        return {other for column in reactions(row) for other in influence.rates[column]} - currency | {row, *regulators}

    balanced = {index[key] for key in wanted if key in index}
    for column in (pathway.reaction_index[key] for key in wanted if key in pathway.reaction_index):
        balanced |= influence.changes[column].keys() - currency
    inside = seen.union(*map(drivers, balanced))
    room = len(inside) + _MOST_UNMEASURED
    ring = seen - currency
    for _ in range(2):
        simple = (row for row in ring - balanced if len(reactions(row)) <= _MOST_REACTIONS)
        for row in sorted(simple, key=lambda row: (len(drivers(row) - seen), ids[row])):
            needed = drivers(row)
            if len(needed - seen - {row}) <= _MOST_OPEN_DRIVERS and len(inside | needed) <= room:
                balanced.add(row)
                inside |= needed
        ring = {target for row in ring for column in influence.acts_on[row] for target in influence.changes[column]}
        ring -= currency

    columns = sorted({column for row in balanced for column in reactions(row)})
    kept = tuple(pathway.reactions[column] for column in columns)
    inside |= {index[key] for reaction in kept for key in reaction.participants}
    species = tuple(replace(pathway.species[row], currency=row in currency) for row in sorted(inside))
    return Part(replace(pathway, species=species, reactions=kept), frozenset(ids[row] for row in inside - balanced))
