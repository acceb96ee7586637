"""The cell as an extract shows it: compounds with their compartments merged, and which becomes which."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symbio.arrays import occurrences
from symbio.pathway import Pathway

ELEMENTS = {"C": 1.0, "N": 0.4, "P": 0.4, "S": 0.4, "O": 0.4}
"""How much each element counts when two formulas are compared."""
MOST_COMPOUNDS = 12
"""A reaction among more, such as that of biomass, converts no compound into any other in particular."""

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Conversions:
    compounds: tuple[tuple[str, ...], ...]
    """Each one's species, the main form first. They are in the order of those ids."""
    compound_of: Indices
    """[species]"""
    atoms: Floats
    """[compound, element], zero where the formula is not known."""
    currency: NDArray[np.bool_]
    changes: tuple[Indices, Indices, Floats]
    """Reaction, compound and net amount. It is zero for a compound that only moves between compartments."""
    pairs: tuple[Indices, Indices, Indices]
    """Reaction, and a substrate and a product that have atoms in common, as the reaction is written."""
    shares: tuple[Floats, Floats]
    """For each pair, the share of the substrate and of the product that passes, not counting a carrier like CoA."""

    @classmethod
    def of(cls, pathway: Pathway) -> Conversions:
        compounds = tuple(sorted(set(pathway.forms.values())))
        number = {key: place for place, forms in enumerate(compounds) for key in forms}
        compound_of = [number[species.id] for species in pathway.species]
        formulas = [_atoms(pathway, forms[0]) for forms in compounds]
        atoms = np.array([[formula.get(element, 0) for element in ELEMENTS] for formula in formulas], float)
        currency = np.array([forms[0] in pathway.currency for forms in compounds], bool)
        reaction, compound, amount = _net_changes(pathway, compound_of)

        used, made = np.flatnonzero(amount < 0), np.flatnonzero(amount > 0)
        first, second = occurrences(reaction[made], reaction[used])
        candidates = np.array([used[first], made[second]])
        unknown = ~np.array(list(map(bool, formulas)), bool) & ~currency
        by_formula = np.bincount(reaction, unknown[compound])[reaction[candidates[0]]] == 0
        weighted = (atoms * list(ELEMENTS.values()))[compound] * np.abs(amount)[:, None]
        paired, passing = _by_atoms(candidates[:, by_formula], reaction, compound, weighted, currency[compound])
        # With a formula unknown, each substrate is shared evenly among the products, cofactors aside.
        even = candidates[:, ~by_formula & ~currency[compound[candidates]].any(0)]
        pairs, shares = np.hstack([paired, even]), np.hstack([passing, 1 / np.bincount(even.ravel())[even]])
        return cls(
            compounds,
            np.array(compound_of, np.intp),
            atoms,
            currency,
            (reaction, compound, amount),
            (reaction[pairs[0]], compound[pairs[0]], compound[pairs[1]]),
            (shares[0], shares[1]),
        )


def _net_changes(pathway: Pathway, compound_of: list[int]) -> tuple[Indices, Indices, Floats]:
    changes = []
    for column, row in enumerate(pathway.influence.changes):
        net: dict[int, float] = {}
        for species, amount in row.items():
            net[compound_of[species]] = net.get(compound_of[species], 0) + amount
        if len(net) <= MOST_COMPOUNDS:
            changes += [(column, *item) for item in net.items()]
    reactions, compounds, amounts = np.array(changes, float).reshape(-1, 3).T
    return reactions.astype(np.intp), compounds.astype(np.intp), amounts


def _atoms(pathway: Pathway, key: str) -> dict[str, float]:
    """Return the model's own formula, or else that of the compound that the species is known to be."""
    species = pathway.get_species(key)
    if species.formula or not (known := pathway.compounds[key]):
        return species.atoms
    return replace(species, formula=known[0].formula).atoms


def _by_atoms(
    candidates: Indices, reaction: Indices, compound: Indices, atoms: Floats, currency: NDArray[np.bool_]
) -> tuple[Indices, Floats]:
    """In each reaction, pair the most alike formulas, pass on what they have in common, and repeat with what is left.

    `candidates` is [(substrate, product), pair], and holds places in the other arrays, which have a row for each
    change. Return the pairs that were made, and the share of each side that passes.
    """
    left, passed = atoms.copy(), np.zeros(candidates.shape[1])
    waiting = np.arange(len(passed))
    while len(waiting := waiting[left[candidates[:, waiting]].min(0).sum(1) > 1e-9]):
        sides, owners = candidates[:, waiting], reaction[candidates[0, waiting]]
        common = left[sides].min(0)
        likeness = (common.sum(1) / left[sides].max(0).sum(1)).round(9)
        order = np.lexsort((compound[sides].max(0), compound[sides].min(0), likeness))[::-1]
        best = order[np.unique(owners[order], return_index=True)[1]]
        left[sides[:, best]] -= common[best]
        passed[waiting[best]] = common[best].sum(1)

    pairs, passed = candidates[:, passed > 0], passed[passed > 0]
    carried = ~currency[pairs] & currency[pairs[::-1]]
    own = np.bincount(pairs.ravel(), (passed * ~carried).ravel(), len(atoms))
    return pairs, passed / np.where(carried.any(0), atoms.sum(1)[pairs], own[pairs])
