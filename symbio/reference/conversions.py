"""The cell as an extract shows it: compounds with their compartments merged, and which becomes which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symbio.pathway import Pathway

ELEMENTS = {"C": 1.0, "N": 0.4, "P": 0.4, "S": 0.4, "O": 0.4}
"""How much each element counts when two formulas are compared."""
MOST_COMPOUNDS = 12
"""A reaction among more, such as that of biomass, converts no compound into any other in particular."""

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Atoms = list[float]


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
        weighted = (atoms * list(ELEMENTS.values())).tolist()
        currency = [forms[0] in pathway.currency for forms in compounds]

        changes, pairs = [], []
        for column, row in enumerate(pathway.influence.changes):
            net: dict[int, float] = defaultdict(float)
            for species, amount in row.items():
                net[compound_of[species]] += amount
            if len(net) > MOST_COMPOUNDS:
                continue
            changes += [(column, *item) for item in net.items()]
            by_formula = all(formulas[compound] or currency[compound] for compound in net)
            found = _by_atoms(net, weighted, currency) if by_formula else _evenly(net, currency)
            pairs += [(column, *pair) for pair in found]
        change, pair = np.array(changes, float).reshape(-1, 3).T, np.array(pairs, float).reshape(-1, 5).T
        reaction, substrate, product = pair[:3].astype(np.intp)
        return cls(
            compounds,
            np.array(compound_of, np.intp),
            atoms,
            np.array(currency, bool),
            (change[0].astype(np.intp), change[1].astype(np.intp), change[2]),
            (reaction, substrate, product),
            (pair[3], pair[4]),
        )


def _atoms(pathway: Pathway, key: str) -> dict[str, float]:
    """Return the model's own formula, or else that of the compound that the species is known to be."""
    species = pathway.get_species(key)
    if species.formula or not (known := pathway.compounds[key]):
        return species.atoms
    return replace(species, formula=known[0].formula).atoms


def _by_atoms(
    net: dict[int, float], atoms: list[Atoms], currency: list[bool]
) -> Iterator[tuple[int, int, float, float]]:
    """Pair the most alike formulas, pass on what they have in common, and repeat with what is left."""
    left = {compound: [count * abs(amount) for count in atoms[compound]] for compound, amount in net.items()}
    whole = {compound: sum(counts) for compound, counts in left.items()}
    candidates = [(a, b) for a in net if net[a] < 0 and whole[a] for b in net if net[b] > 0 and whole[b]]
    passed: dict[tuple[int, int], float] = {}
    while candidates:
        scored = []
        for a, b in candidates:
            if (common := sum(map(min, left[a], left[b]))) > 1e-9:
                scored.append((round(common / sum(map(max, left[a], left[b])), 9), min(a, b), max(a, b), a, b))
        if not scored:
            break
        a, b = max(scored)[3:]
        moved = list(map(min, left[a], left[b]))
        passed[a, b] = sum(moved)
        left[a], left[b] = ([count - gone for count, gone in zip(left[one], moved, strict=True)] for one in (a, b))
        candidates = [score[3:] for score in scored if score[3:] != (a, b)]

    own: dict[int, float] = defaultdict(float)
    for (a, b), amount in passed.items():
        own[a] += amount * (currency[a] or not currency[b])
        own[b] += amount * (currency[b] or not currency[a])
    for (a, b), amount in passed.items():
        sizes = own if currency[a] == currency[b] else whole
        yield a, b, amount / sizes[a], amount / sizes[b]


def _evenly(net: dict[int, float], currency: list[bool]) -> Iterator[tuple[int, int, float, float]]:
    substrates, products = ([c for c in net if side * net[c] > 0 and not currency[c]] for side in (-1, 1))
    for a in substrates:
        for b in products:
            yield a, b, 1 / len(products), 1 / len(substrates)
