"""What the network is told of species, reactions, arcs and pairs. Changing any of it outdates every trained model."""

from __future__ import annotations

import numpy as np

from symbio.robustness.graph import NO_PATH, Array, Graph

_LARGEST_SIZE = 200
"""Larger pathways are described as this large, since there is nothing to learn them from."""


def _columns(*columns: Array) -> Array:
    return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float32)


def _role_counts(graph: Graph) -> Array:
    """[role, reaction]: how many species have the role."""
    return np.array([np.bincount(graph.arcs[:, 1], role > 0, len(graph.reversible)) for role in graph.roles.T])


def traits(graph: Graph) -> dict[str, float]:
    """Describe the whole pathway, in terms that a user can check."""
    used, made, activators, inhibitors = _role_counts(graph)
    reactions = max(len(graph.reversible), 1)
    return {
        "number of species": graph.size,
        "reactions per species": len(graph.reversible) / graph.size,
        "share of fixed species": float(graph.fixed.mean()),
        "conservation laws per species": round(float(np.trace(graph.conserved))) / graph.size,
        "share of reversible reactions": float(graph.reversible.sum() / reactions),
        "activators per reaction": float(activators.sum() / reactions),
        "inhibitors per reaction": float(inhibitors.sum() / reactions),
        "share of reactions with no substrate": float((used == 0).sum() / reactions),
        "share of reactions with no product": float((made == 0).sum() / reactions),
        "share of reactions with several substrates": float((used > 1).sum() / reactions),
    }


def species_features(graph: Graph) -> Array:
    species, reactions = graph.arcs.T
    used, made = _role_counts(graph)[:2, reactions]
    gains, loses, both_ways = graph.changes > 0, graph.changes < 0, graph.reversible[reactions]
    joins, splits = (used > made) & (made > 0), (made > used) & (used > 0)
    kinds = (
        *(gains, loses, gains & both_ways, loses & both_ways, graph.roles[:, 2], graph.roles[:, 3]),
        *(gains & (used == 0), loses & (made == 0), gains & joins, loses & joins, gains & splits, loses & splits),
    )
    reach = graph.distances != NO_PATH
    size, density, *shares = traits(graph).values()
    whole = np.array([np.log(min(size, _LARGEST_SIZE)) / 2 - 1.5, np.log(density + 0.05), *np.log1p(shares)])
    return _columns(
        graph.fixed,
        np.diag(graph.conserved),
        *(np.log1p(np.bincount(species, kind, graph.size)) for kind in kinds),
        *reach.mean(axis=1),
        *reach.mean(axis=2),
        *whole,
    )


def reaction_features(graph: Graph) -> Array:
    used, made, *regulators = _role_counts(graph)
    shapes = (side == count for side in (used, made) for count in range(3))
    return _columns(graph.reversible, *shapes, *np.log1p(regulators))


def arc_features(graph: Graph) -> Array:
    used, made, activates, inhibits = graph.roles.T
    both_ways = graph.reversible[graph.arcs[:, 1]]
    sides = (made < used, made > used)
    return _columns(
        *sides,
        *(side & both_ways for side in sides),
        (used > 0) & (made > 0),
        activates,
        inhibits,
        np.log1p(np.minimum(np.abs(made - used), 10)) - np.log(2) * (made != used),
        graph.fixed[graph.arcs[:, 0]],
    )


def arc_orders(graph: Graph) -> Array:
    """[arc, 2]: the species' greatest order in the forward rate and in the backward rate."""
    used, made, activates, inhibits = np.minimum(graph.roles, 2).T
    regulation = activates * (used == 0) - inhibits / 2
    return _columns(used + regulation, made * graph.reversible[graph.arcs[:, 1]])


def pair_features(graph: Graph, inputs: Array) -> Array:
    """[input, output, feature]"""
    steps = np.concatenate([graph.distances[:, inputs], graph.distances[:, :, inputs].transpose(0, 2, 1)])
    reached = steps != NO_PATH
    norms = np.sqrt(np.abs(np.diag(graph.conserved))) + 1e-4
    shared = graph.conserved[inputs]
    cosine = shared / norms / norms[inputs, None]
    return _columns(*(reached / (steps + 1.0)), *reached, shared, cosine, np.tanh(np.abs(cosine) * 100), steps[0] == 0)
