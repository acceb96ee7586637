"""Shrinks a network of one-way reactions, and keeps all its steady states.

At a steady state, each unit of a species that one reaction makes is used by another. So the species can go, if its
reactions are replaced by every pair of a maker and a user (Fourier-Motzkin elimination). That pays for all but hubs:
nine tenths of a genome-scale model's balances go.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from symbio.arrays import occurrences

_MOST_ADDED = 8
"""How many more pairs than reactions a species may have."""
_WORTH_A_ROUND = 5
_ROUNDING = 1e-12


def lumped(net: Any, kept: NDArray[np.bool_]) -> tuple[Any, Any]:
    """Return two sparse arrays: the stoichiometry, [species left, route], and each route's fluxes, [reaction, route].

    A `kept` reaction stays a route by itself. Any other route that changes nothing is dropped.
    """
    routes = sparse.eye_array(net.shape[1], format="csc")
    while True:
        entries = net.tocsr().tocoo()
        going = _cheapest_to_remove(entries, kept)
        if going.sum() < _WORTH_A_ROUND:
            return net[np.unique(entries.row)], routes
        species, reaction, amount = (values[going[entries.row]] for values in (entries.row, entries.col, entries.data))
        makers, users = np.flatnonzero(amount > 0), np.flatnonzero(amount < 0)
        first, second = occurrences(species[users], species[makers])
        pairs = np.array([makers[first], users[second]])
        fluxes = np.abs(amount[pairs[::-1]])
        places = reaction[pairs].ravel(), np.tile(np.arange(len(first)), 2)
        joined = sparse.csc_array(((fluxes / fluxes.max(0)).ravel(), places), shape=(len(kept), len(first)))
        changes = net @ joined
        changes.data[np.abs(changes.data) < _ROUNDING] = 0
        changes.eliminate_zeros()
        useful, untouched = np.diff(changes.indptr) > 0, np.bincount(reaction, minlength=len(kept)) == 0
        net = sparse.hstack([net[:, untouched], changes[:, useful]], "csc")
        routes = sparse.hstack([routes[:, untouched], routes @ joined[:, useful]], "csc")
        kept = np.r_[kept[untouched], np.zeros(useful.sum(), bool)]


def _cheapest_to_remove(entries: Any, kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return [species]: some with few pairs, no two of which share a reaction."""
    species, reaction, (size, count) = entries.row, entries.col, entries.shape
    made, used, held = (np.bincount(species, one, size) for one in (entries.data > 0, entries.data < 0, kept[reaction]))
    added = made * used - made - used
    possible = (added <= _MOST_ADDED) & (made + used > 0) & (held == 0)
    # With ties broken in order, a chain would lose one species a round.
    rank = np.where(possible, added + np.random.default_rng(0).random(size), np.inf)
    first = np.full(count, np.inf)
    np.minimum.at(first, reaction, rank[species])
    return possible & (np.bincount(species, first[reaction] < rank[species], size) == 0)
