"""A pathway as a Petri net: species are places, and each direction of a reaction is a transition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbio.graphlets.arrays import Integers
from symbio.pathway.influence import directions
from symbio.pathway.model import Pathway

PLACE, TRANSITION = 0, 1
NODE_KINDS = ("species", "reaction")
CONSUMED, PRODUCED = 1, 2
READ = CONSUMED | PRODUCED
REVERSED = (0, PRODUCED, CONSUMED, READ)
REVERSE_MARK = " (reverse)"


@dataclass(frozen=True, eq=False)
class Net:
    """Nodes are numbered places first. Arcs have no weights, and arcs both ways are one arc of the kind READ."""

    places: int
    transitions: int
    arcs: Integers
    """Three rows: each arc's place, transition and kind."""
    names: tuple[str, ...] = ()

    @property
    def nodes(self) -> int:
        return self.places + self.transitions

    @property
    def read_arcs(self) -> int:
        return int(np.count_nonzero(self.arcs[2] == READ))

    @property
    def degrees(self) -> Integers:
        return np.bincount(self.arcs[:2].ravel(), minlength=self.nodes)


def petri_net(pathway: Pathway, *, drop_currency: bool = False, reverse: bool = True) -> Net:
    """Catalysts and regulators get read arcs. With `reverse`, a reversible reaction is two opposite transitions."""
    names = [one.id for one in pathway.species if not (drop_currency and one.id in pathway.currency)]
    place = {name: number for number, name in enumerate(names)}
    arcs: list[int] = []
    for column, backwards in directions(reverse and reaction.reversible for reaction in pathway.reactions):
        reaction = pathway.reactions[column]
        kinds = {name: CONSUMED for name, _ in reaction.substrates}
        for name, _ in reaction.products:
            kinds[name] = kinds.get(name, 0) | PRODUCED
        kinds.update(dict.fromkeys((*reaction.activators, *reaction.inhibitors), READ))
        for name, kind in kinds.items():
            if name in place:
                arcs += place[name], len(names), REVERSED[kind] if backwards else kind
        names.append(reaction.id + REVERSE_MARK if backwards else reaction.id)
    return Net(len(place), len(names) - len(place), np.array(arcs, np.int64).reshape(-1, 3).T, tuple(names))


def side_by_side(nets: Sequence[Net]) -> tuple[Net, Integers]:
    """Return the disjoint union, and the net that each of its nodes came from."""
    sizes = np.array([[net.places for net in nets], [net.transitions for net in nets]])
    firsts = (sizes.cumsum() - sizes.ravel()).reshape(2, -1)
    firsts[TRANSITION] -= sizes[PLACE]
    arcs = np.hstack([net.arcs for net in nets])
    arcs[:2] += np.repeat(firsts, [net.arcs.shape[1] for net in nets], axis=1)
    places, transitions = sizes.sum(axis=1).tolist()
    return Net(places, transitions, arcs), np.repeat(np.tile(np.arange(len(nets)), 2), sizes.ravel())
