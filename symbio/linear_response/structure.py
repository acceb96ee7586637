"""A pathway as arrays: its stoichiometry, and one term for each way that a species enters a rate law."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.arrays import occurrences
from symbio.pathway import Pathway

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

DENSE_SPECIES = 150
"""Up to this many species, matrices are dense and all draws are solved at once."""
_HIGHEST_ORDER = 4


@dataclass(frozen=True, eq=False)
class Structure:
    pathway: Pathway
    term_reaction: Indices
    term_species: Indices
    term_role: Indices
    """As in the pathway's `influence.terms`."""
    term_order: Floats
    """The order under mass action: a small whole coefficient, or else 1."""
    change_reaction: Indices
    change_species: Indices
    change_amount: Floats

    @classmethod
    def of(cls, pathway: Pathway) -> Structure:
        terms = [
            (column, species, role, amount if amount in range(1, _HIGHEST_ORDER + 1) else 1)
            for column, own in enumerate(pathway.influence.terms)
            for species, role, amount in own
        ]
        changes = [(column, *item) for column, row in enumerate(pathway.influence.changes) for item in row.items()]
        term, change = np.array(terms, float).reshape(-1, 4).T, np.array(changes, float).reshape(-1, 3).T
        reaction, species, role = term[:3].astype(np.intp)
        changing, changed = change[:2].astype(np.intp)
        return cls(pathway, reaction, species, role, term[3], changing, changed, change[2])

    @property
    def species_count(self) -> int:
        return len(self.pathway.species)

    @property
    def reaction_count(self) -> int:
        return len(self.pathway.reactions)

    @property
    def dense(self) -> bool:
        return self.species_count <= DENSE_SPECIES

    @cached_property
    def reversible(self) -> Mask:
        return np.array([reaction.reversible for reaction in self.pathway.reactions], bool)

    @cached_property
    def currency(self) -> Mask:
        return np.array([species.id in self.pathway.currency for species in self.pathway.species], bool)

    @cached_property
    def made(self) -> Mask:
        return self._changed(self.change_amount > 0)

    @cached_property
    def used(self) -> Mask:
        return self._changed(self.change_amount < 0)

    def _changed(self, forwards: Mask) -> Mask:
        changed = self.change_species[forwards | self.reversible[self.change_reaction]]
        return np.bincount(changed, minlength=self.species_count) > 0

    @cached_property
    def stoichiometry(self) -> Any:
        """Species by reactions: an array when dense, else a SciPy sparse array."""
        if self.dense:
            return self.pathway.stoichiometry
        from scipy.sparse import csr_array

        places = self.change_species, self.change_reaction
        return csr_array((self.change_amount, places), shape=(self.species_count, self.reaction_count))

    @cached_property
    def conservation_laws(self) -> Floats:
        """An orthonormal basis, in rows, of the sums of species that no reaction changes. Fixed species are such."""
        # A species that some reaction changes alone is in no law, which leaves few of a genome-scale model.
        reactions, species, left = self.change_reaction, self.change_species, np.ones(self.species_count, bool)
        while (alone := left[species] & (np.bincount(reactions, left[species])[reactions] == 1)).any():
            left[species[alone]] = False
        kept = left[species]
        touching, columns = np.unique(reactions[kept], return_inverse=True)
        net = np.zeros((left.sum(), len(touching)))
        net[left.cumsum()[species[kept]] - 1, columns] = self.change_amount[kept]
        vectors, singular, _ = np.linalg.svd(net, full_matrices=net.shape[0] > net.shape[1])
        basis = vectors[:, int((singular > 1e-10 * singular.max(initial=0)).sum()) :].T
        laws = np.zeros((len(basis), self.species_count))
        laws[:, left] = basis
        return laws

    @cached_property
    def links(self) -> tuple[Indices, Indices]:
        """Each species that acts on a rate, and beside it each species which that rate changes."""
        changes, terms = self.pairs(self.term_reaction)
        return self.term_species[terms], self.change_species[changes]

    def pairs(self, reactions: Indices) -> tuple[Indices, Indices]:
        """Pair each change with each position in `reactions`, which is sorted, that holds the change's reaction."""
        return occurrences(reactions, self.change_reaction)


def sum_into(places: Indices, values: Floats, size: int) -> Floats:
    """Add each row's values into the given places of a row of `size` zeros."""
    flat = (places + size * np.arange(len(values))[:, None]).ravel()
    return np.bincount(flat, values.ravel(), len(values) * size).reshape(len(values), size).astype(float, copy=False)
