"""Where a reaction stands in the pathway's graph, as arrays of species by chosen reactions."""

from __future__ import annotations

from typing import Any

import numpy as np

from symbio.linear_response.structure import ACTIVATOR, SUBSTRATE, Floats, Indices, Structure

_VALUES_AT_ONCE = 4_000_000


def matrix(rows: Indices, columns: Indices, values: Any, shape: tuple[int, int], dense: bool) -> Any:
    """Return an array, or else a SciPy sparse array. Entries at the same place add up."""
    values = np.broadcast_to(values, rows.shape).astype(np.float32)
    if dense:
        result = np.zeros(shape, np.float32)
        np.add.at(result, (rows, columns), values)
        return result
    from scipy.sparse import csr_array

    return csr_array((values, (rows, columns)), shape=shape)


def changes(structure: Structure, reactions: Indices) -> Floats:
    """Return the stoichiometry of the reactions."""
    net = structure.stoichiometry[:, reactions]
    return net if structure.dense else net.toarray()


def term_signs(structure: Structure) -> Indices:
    """Return 1 for each term that speeds its reaction up, and -1 for the others."""
    return np.where(np.isin(structure.term_role, (SUBSTRATE, ACTIVATOR)), 1, -1)


def distances(structure: Structure, reactions: Indices) -> Floats:
    """Return how many further reactions a change must pass to reach each species: infinity if it never does."""
    shape, dense = (structure.species_count, structure.reaction_count), structure.dense
    changed = matrix(structure.change_species, structure.change_reaction, 1, shape, dense)
    sensing = matrix(structure.term_reaction, structure.term_species, 1, shape[::-1], dense)
    front = changes(structure, reactions) != 0
    found, step = np.full(front.shape, np.inf), 0
    while front.any():
        found[front] = step
        front, step = (changed @ (sensing @ front.astype(np.float32)) > 0) & np.isinf(found), step + 1
    return found


def in_chunks(reactions: Indices, values_each: int) -> list[Indices]:
    """Split reactions so that the arrays for one part stay small."""
    size = max(1, _VALUES_AT_ONCE // max(values_each, 1))
    return [reactions[start : start + size] for start in range(0, len(reactions), size)]
