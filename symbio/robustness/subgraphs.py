"""Bove et al.'s pathway Petri net, and the subgraph of a pair."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from symbio.arrays import NO_PATH, occurrences
from symbio.errors import InputError
from symbio.pathway.influence import directions
from symbio.robustness.dataset import Dataset
from symbio.robustness.graph import Array, Graph, distances

STANDARD, PROMOTER, INHIBITOR = EDGE_TYPES = range(3)


@dataclass(frozen=True, eq=False)
class PetriNet:
    """Its nodes are the species, and then each direction of each reaction."""

    places: int
    nodes: int
    edges: Array
    """[2, edge]: from and to."""
    types: Array

    @classmethod
    def of(cls, graph: Graph) -> PetriNet:
        reactions, backwards = np.array(directions(graph.reversible), int).reshape(-1, 2).T
        steps, arcs = occurrences(graph.arcs[:, 1], reactions)
        species, transition = graph.arcs[arcs, 0], graph.size + steps
        used, made, activates, inhibits = graph.roles[arcs].T > 0
        edges = [
            np.array([source, target, np.full_like(source, kind)])[:, chosen]
            for kind, source, target, chosen in (
                (STANDARD, species, transition, np.where(backwards[steps], made, used)),
                (STANDARD, transition, species, np.where(backwards[steps], used, made)),
                (PROMOTER, species, transition, activates),
                (INHIBITOR, species, transition, inhibits),
            )
        ]
        table = np.hstack(edges)
        return cls(graph.size, graph.size + len(reactions), table[:2], table[2])

    @cached_property
    def reaches(self) -> Array:
        """[from, to] in the enriched graph, where a reaction also acts back on what it uses."""
        uses = (self.types == STANDARD) & (self.edges[0] < self.places)
        return distances(self.nodes, *np.hstack([self.edges, self.edges[::-1, uses]])) != NO_PATH

    def between(self, source: int, target: int) -> Array:
        """Mark the nodes of the pair's subgraph: the two species, and all that lies on a path between them."""
        kept = self.reaches[source] & self.reaches[:, target]
        kept[[source, target]] = True
        return kept

    def subgraph(self, source: int, target: int) -> tuple[Array, Array, Array]:
        """Return the nodes' features (species, input, output), and the original edges between them with their types."""
        kept = self.between(source, target)
        nodes, inside = np.flatnonzero(kept), kept[self.edges].all(axis=0)
        features = np.stack([nodes < self.places, nodes == source, nodes == target], axis=1).astype(np.float32)
        return features, np.searchsorted(nodes, self.edges[:, inside]), self.types[inside]


def subgraph_sizes(data: Dataset) -> Array:
    nets = (PetriNet.of(example.graph) for example in data.examples)
    return np.array(
        [net.between(*pair).sum() for net, one in zip(nets, data.examples, strict=True) for pair in one.pairs]
    )


def up_to_nodes(data: Dataset, most: int) -> Dataset:
    """Keep the pairs whose subgraph has at most so many nodes."""
    small = np.split(subgraph_sizes(data) <= most, data.starts[1:-1])
    examples = tuple(
        replace(one, pairs=one.pairs[kept], r=one.r[kept])
        for one, kept in zip(data.examples, small, strict=True)
        if kept.any()
    )
    if not examples:
        raise InputError(f"No pair has a subgraph of at most {most} nodes. Raise `max_subgraph=`.")
    return replace(data, examples=examples)
