"""What the network is told of species, reactions, arcs and pairs."""

from __future__ import annotations

from functools import cache

import numpy as np

from symbio.arrays import NO_PATH
from symbio.learned import Features
from symbio.pathway import Pathway, Reaction, Species
from symbio.robustness.graph import Array, Graph

_LARGEST_SIZE = 200
"""Larger pathways are described as this large, since there is nothing to learn them from."""
_PATHS = ("influence", "flow", "need")
"""The kinds of `Graph.distances`."""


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


def describe(graph: Graph) -> dict[str, Features]:
    """Return the features of the "species", "reactions" and "arcs"."""
    return {"species": species_features(graph), "reactions": _reaction_features(graph), "arcs": _arc_features(graph)}


def species_features(graph: Graph) -> Features:
    species, reactions = graph.arcs.T
    used, made = _role_counts(graph)[:2, reactions]
    gains, loses, both_ways = graph.changes > 0, graph.changes < 0, graph.reversible[reactions]
    joins, splits = (used > made) & (made > 0), (made > used) & (used > 0)
    arcs = {
        "makers": gains,
        "users": loses,
        "reversible makers": gains & both_ways,
        "reversible users": loses & both_ways,
        "activates": graph.roles[:, 2],
        "inhibits": graph.roles[:, 3],
        "sources": gains & (used == 0),
        "sinks": loses & (made == 0),
        "made by joining": gains & joins,
        "used in joining": loses & joins,
        "made by splitting": gains & splits,
        "used in splitting": loses & splits,
    }
    reach, whole = dict(zip(_PATHS, graph.distances != NO_PATH, strict=True)), traits(graph)
    return {
        "fixed": graph.fixed,
        "conserved": np.diag(graph.conserved),
        **{name: np.log1p(np.bincount(species, chosen, graph.size)) for name, chosen in arcs.items()},
        **{f"share upstream by {kind}": reached.mean(axis=0) for kind, reached in reach.items()},
        **{f"share downstream by {kind}": reached.mean(axis=1) for kind, reached in reach.items()},
        **{name: np.log1p(value) for name, value in whole.items()},
        "number of species": np.log(min(graph.size, _LARGEST_SIZE)) / 2 - 1.5,
        "reactions per species": np.log(whole["reactions per species"] + 0.05),
    }


def _reaction_features(graph: Graph) -> Features:
    used, made, activators, inhibitors = _role_counts(graph)
    return {
        "reversible": graph.reversible,
        **{f"{count} substrates": used == count for count in range(3)},
        **{f"{count} products": made == count for count in range(3)},
        "activators": np.log1p(activators),
        "inhibitors": np.log1p(inhibitors),
    }


def _arc_features(graph: Graph) -> Features:
    used, made, activates, inhibits = graph.roles.T
    both_ways = graph.reversible[graph.arcs[:, 1]]
    return {
        "uses": made < used,
        "makes": made > used,
        "uses reversibly": (made < used) & both_ways,
        "makes reversibly": (made > used) & both_ways,
        "on both sides": (used > 0) & (made > 0),
        "activates": activates,
        "inhibits": inhibits,
        "coefficient": np.log1p(np.minimum(np.abs(made - used), 10)) - np.log(2) * (made != used),
        "fixed": graph.fixed[graph.arcs[:, 0]],
    }


def arc_orders(graph: Graph) -> Array:
    """[arc, 2]: the species' greatest order in the forward rate and in the backward rate."""
    used, made, activates, inhibits = np.minimum(graph.roles, 2).T
    regulation = activates * (used == 0) - inhibits / 2
    return np.column_stack([used + regulation, made * graph.reversible[graph.arcs[:, 1]]])


def pair_features(graph: Graph, inputs: Array) -> Features:
    """Return features of [input, output]."""
    steps = {kind: lengths[inputs] for kind, lengths in zip(_PATHS, graph.distances, strict=True)}
    steps |= {f"{kind}, backwards": lengths[:, inputs].T for kind, lengths in zip(_PATHS, graph.distances, strict=True)}
    norms = np.sqrt(np.abs(np.diag(graph.conserved))) + 1e-4
    cosine = graph.conserved[inputs] / norms / norms[inputs, None]
    return {
        **{f"closeness by {kind}": (lengths != NO_PATH) / (lengths + 1.0) for kind, lengths in steps.items()},
        **{f"reached by {kind}": lengths != NO_PATH for kind, lengths in steps.items()},
        "conserved together": graph.conserved[inputs],
        "cosine of conservation": cosine,
        "share a law": np.tanh(np.abs(cosine) * 100),
        "same species": steps["influence"] == 0,
    }


@cache
def feature_names() -> dict[str, tuple[str, ...]]:
    """Return the names in each group, as found on a pathway of one species."""
    graph = Graph.of(Pathway("one", (Species("A"),), (Reaction("make", products=(("A", 1),)),)))
    groups = describe(graph) | {"pairs": pair_features(graph, np.arange(1))}
    return {group: tuple(features) for group, features in groups.items()}
