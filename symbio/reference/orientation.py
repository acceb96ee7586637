"""Writes a pathway in one standard way, so that neither the order of its lines nor an arrow's direction matters."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from symbio.pathway import Pathway, Reaction
from symbio.wording.phrases import listed

MOST_SPECIES_FOR_SIGNS = 300
_DOWNHILL = 5.0
"""kJ/mol. A smaller Gibbs energy at 1 mM says too little of the direction."""


@dataclass(frozen=True, eq=False)
class Oriented:
    pathway: Pathway
    open: tuple[str, ...]
    """The reversible reactions whose direction nothing settles. They stay as written."""

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.open:
            return ()
        return (
            "Structure, bounds and energies leave the direction of these reactions open, so each more likely runs "
            f"as it is written: {listed((self.pathway.get_reaction(key).label for key in self.open), 5)}.",
        )


def oriented(pathway: Pathway) -> Oriented:
    """Sort species and reactions by id, and write each reversible reaction the way that it runs.

    A given flux settles that; else the balances of a steady state; else the Gibbs energy.
    """
    spelt = against_spelling(pathway)
    ordered = in_order(pathway, spelt)
    turned, unsettled = set(), []
    for reaction, energy, balanced in zip(
        ordered.reactions, ordered.gibbs_energies.tolist(), _by_balances(ordered), strict=True
    ):
        way = reaction.flux or balanced or (-energy if abs(energy) > _DOWNHILL else 0)
        way = way or all(ordered.get_species(key).fixed for key in reaction.net_changes)
        if reaction.reversible and not way:
            unsettled.append(reaction.id)
        elif reaction.reversible and (way < 0) != (reaction.id in spelt):
            turned.add(reaction.id)
    return Oriented(in_order(pathway, turned), tuple(unsettled))


def _by_balances(pathway: Pathway) -> list[float]:
    """Return for each reaction a number whose sign is the way that it runs at any steady state, or 0."""
    reactions = pathway.reactions
    if len(pathway.species) > MOST_SPECIES_FOR_SIGNS or not any(one.reversible for one in reactions):
        return [0] * len(reactions)
    from symbio.reference.signs import balances, impossible_fluxes

    one_way, rows = [not (one.reversible or one.off) for one in reactions], balances(pathway)
    impossible = impossible_fluxes(pathway, list(rows.values()))
    if impossible[one_way, 0].any():
        # A pathway that is cut out of its cell often cannot regenerate its cofactors.
        kept = [row for species, row in rows.items() if pathway.species[species].id not in pathway.currency]
        impossible = impossible_fluxes(pathway, kept)
    if impossible[one_way, 0].any():
        return (impossible @ (-1, 1)).tolist()
    return [
        _way_at_rest(one) if forwards and backwards else backwards - forwards
        for one, (forwards, backwards) in zip(reactions, impossible.tolist(), strict=True)
    ]


def _way_at_rest(reaction: Reaction) -> float:
    """Binding, which makes one thing of several, is the likelier way. But a regulator acts on the way as written."""
    return 0 if reaction.activators or reaction.inhibitors else -math.fsum(reaction.net_changes.values()) or 1


def against_spelling(pathway: Pathway) -> set[str]:
    """Return the reversible reactions whose products sort before their substrates."""
    return {one.id for one in pathway.reactions if one.reversible and sorted(one.products) < sorted(one.substrates)}


def ranks_by_id(pathway: Pathway) -> list[int]:
    """Return each reaction's place among the sorted ids. Random numbers are dealt out in that order."""
    ranks = {key: rank for rank, key in enumerate(sorted(pathway.reaction_index))}
    return [ranks[one.id] for one in pathway.reactions]


def in_order(pathway: Pathway, turned: Collection[str]) -> Pathway:
    """Return the pathway sorted by id, with some reactions turned."""
    by_id = attrgetter("id")
    reactions = (_sorted(one.turned() if one.id in turned else one) for one in sorted(pathway.reactions, key=by_id))
    return replace(pathway, species=tuple(sorted(pathway.species, key=by_id)), reactions=tuple(reactions))


def _sorted(reaction: Reaction) -> Reaction:
    parts = {name: getattr(reaction, name) for name in ("substrates", "products", "activators", "inhibitors")}
    unsorted: dict[str, Any] = {
        name: ordered for name, part in parts.items() if (ordered := tuple(sorted(part))) != part
    }
    return replace(reaction, **unsorted) if unsorted else reaction
