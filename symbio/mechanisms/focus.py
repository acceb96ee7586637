"""The part of a pathway that the measurements can speak of. A fit costs about the cube of its species."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping

from symbio.pathway import Pathway, Reaction

MOST_SPECIES = 64
MOST_REACTIONS = 160
_MOST_MEASURED = 48
"""Of a larger pathway, which leaves room for the species that join them."""
_LUMPED = 12
"""A reaction of more species than this, such as growth, is no enzyme."""
SURROUNDINGS = "exchange with the rest of the cell: "
"""Begins the id of a reaction that stands for all of a species' reactions outside the part."""


def followed_species(pathway: Pathway, measured: Mapping[str, float], needed: Collection[str]) -> set[str]:
    """Return the species whose courses are fitted. `measured` says how far each measured species moved.

    In a large pathway, these are the measured species that moved most, and those that best join them.
    """
    everything = _varying(pathway) | {*measured, *needed}
    if len(everything) <= MOST_SPECIES:
        return everything
    seeds = {*needed, *sorted(measured, key=lambda key: (-measured[key], key))[:_MOST_MEASURED]}
    followed, reactants = set(seeds), set(_main_reactants(pathway).values())
    while len(followed) < MOST_SPECIES:
        joins: dict[frozenset[str], set[str]] = {}
        for keys in reactants:
            if not keys.isdisjoint(followed) and 0 < len(lacking := keys - followed) <= 2:
                joins.setdefault(lacking, set()).update(keys & followed)
        if not joins:
            break
        worth = {
            keys: (len(ends) + len(ends & seeds) + len(measured.keys() & keys)) / len(keys)
            for keys, ends in joins.items()
        }
        followed |= min(worth, key=lambda keys: (-worth[keys], sorted(keys)))
    return followed


def part_of(pathway: Pathway, followed: set[str], needed: Collection[str]) -> Pathway:
    """Return the reactions among the followed species, sorted so that a file's order cannot matter."""
    running = sorted((each for each in pathway.reactions if not each.off), key=lambda each: each.id)
    kept, varying = running, _varying(pathway)
    if not varying <= followed or len(running) > MOST_REACTIONS:
        inside = {
            key: reactants for key, reactants in sorted(_main_reactants(pathway).items()) if reactants <= followed
        }
        # Where there are too many, the first to go are those that differ from another only in their cofactors.
        seen, rank = Counter[frozenset[str]](), {}
        for key, reactants in inside.items():
            rank[key] = (not reactants.issubset(needed), seen[reactants])
            seen[reactants] += 1
        chosen = set(sorted(rank, key=rank.__getitem__)[:MOST_REACTIONS])
        kept = [each for each in running if each.id in chosen]
        cut = {key for each in running if each.id not in chosen for key in each.net_changes} & followed & varying
        kept += [Reaction(SURROUNDINGS + key, ((key, 1.0),), reversible=True) for key in sorted(cut)]
    named = followed | {key for reaction in kept for key in reaction.participants}
    species = tuple(each for each in sorted(pathway.species, key=lambda each: each.id) if each.id in named)
    return Pathway(pathway.name, species, tuple(kept), unit=pathway.unit)


def _varying(pathway: Pathway) -> set[str]:
    return {each.id for each, changes in zip(pathway.species, pathway.influence.changed_by, strict=True) if changes}


def _main_reactants(pathway: Pathway) -> dict[str, frozenset[str]]:
    """Return for each enzyme's reaction the species that it changes, less the currency."""
    ids, currency = [each.id for each in pathway.species], pathway.currency
    found = {
        reaction.id: frozenset([ids[row] for row in changes]) - currency
        for reaction, changes in zip(pathway.reactions, pathway.influence.changes, strict=True)
        if len(changes) <= _LUMPED
    }
    return {key: reactants for key, reactants in found.items() if reactants}
