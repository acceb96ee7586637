"""Where a reaction stands in the pathway's graph, as arrays of species by chosen reactions."""

from __future__ import annotations

import numpy as np

from symbio.arrays import NO_PATH, path_lengths
from symbio.linear_response.structure import Floats, Indices, Structure
from symbio.pathway.influence import ACTIVATOR, SUBSTRATE

_VALUES_AT_ONCE = 4_000_000


def changes(structure: Structure, reactions: Indices) -> Floats:
    """Return the stoichiometry of the reactions."""
    net = structure.stoichiometry[:, reactions]
    return net if structure.dense else net.toarray()


def term_signs(structure: Structure) -> Indices:
    """Return 1 for each term that speeds its reaction up, and -1 for the others."""
    return np.where(np.isin(structure.term_role, (SUBSTRATE, ACTIVATOR)), 1, -1)


def distances(structure: Structure, reactions: Indices) -> Floats:
    """Return how many further reactions a change must pass to reach each species: infinity if it never does."""
    steps = path_lengths(*structure.links, changes(structure, reactions) != 0)
    return np.where(steps == NO_PATH, np.inf, steps)


def in_chunks(reactions: Indices, values_each: int) -> list[Indices]:
    """Split reactions so that the arrays for one part stay small."""
    size = max(1, _VALUES_AT_ONCE // max(values_each, 1))
    return [reactions[start : start + size] for start in range(0, len(reactions), size)]
