"""One way of writing each pathway, so that neither the order of its lines nor a reaction's written direction counts."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace

from symbio.pathway import Pathway, Reaction

_ROUNDS = 10
_LEAK = 0.3


def in_standard_form(pathway: Pathway) -> Pathway:
    """Sort everything by its content, and turn each reversible reaction the way that authors mostly write it.

    That is inwards for an exchange, towards the complex for a binding, and otherwise downstream.
    """
    reactions = [_sorted(reaction) for reaction in pathway.reactions if not reaction.off]
    height = _heights(reactions)

    def merit(way: Reaction) -> tuple[object, ...]:
        fall = round(-sum(height[key] * (1 if change > 0 else -1) for key, change in way.net_changes.items()), 9)
        return not way.substrates, bool(way.products), len(way.substrates), fall, way.products

    turned = [max(one, one.turned(), key=merit) if one.reversible else one for one in reactions]
    turned.sort(key=lambda one: (one.substrates, one.products, one.reversible, one.activators, one.inhibitors, one.km))
    return replace(pathway, species=tuple(sorted(pathway.species, key=lambda one: one.id)), reactions=tuple(turned))


def _sorted(reaction: Reaction) -> Reaction:
    parts = ("substrates", "products", "activators", "inhibitors", "km")
    ordered: dict = {name: tuple(sorted(getattr(reaction, name))) for name in parts}
    return replace(reaction, **ordered)


def _heights(reactions: list[Reaction]) -> dict[str, float]:
    """Irreversible reactions heap up what they make and dig out what they use, and reversible ones level that."""
    heaped: Counter[str] = Counter()
    neighbours: dict[str, list[str]] = {key: [] for reaction in reactions for key in reaction.participants}
    for reaction in reactions:
        changes = reaction.net_changes
        for key, change in changes.items():
            if reaction.reversible:
                neighbours[key] += [other for other in changes if changes[other] * change < 0]
            else:
                heaped[key] += 1 if change > 0 else -1
    height = dict.fromkeys(neighbours, 0.0)
    for _ in range(_ROUNDS):
        height = {
            key: (heaped[key] + math.fsum(map(height.__getitem__, near))) / (len(near) + _LEAK)
            for key, near in neighbours.items()
        }
    return height
