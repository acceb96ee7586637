"""How alike two species are expected to move, from the wiring, from their chemistry and from other studies.

Each kind of likeness is a covariance function, and the smoother adds them up with learned weights. A node is a compound
in the whole cell, or that compound outside the cell.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.learned import Features
from symbio.linear_response.matrices import symmetric_inverse
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway, Reaction

FAMILIES = Path(__file__).with_name("families.tsv")
_ELEMENTS = ("C", "N", "P", "S", "O")
_OUTSIDE = ("extracellular", "periplasm")
_LUMPED = 10
"""A reaction with more participants, such as biomass, links none of them."""
_SHARPNESS = 6
"""A link's strength is the share of atoms in common to this power, so that only close relatives count."""
_FADING = 0.1
"""Likeness fades along a chain of unit links by about the square root of this at each step."""
_ONE_WAY, _NEAR_EQUILIBRIUM, _ACROSS_THE_MEMBRANE, _REGULATION = 0.3, 2.0, 0.1, 0.1
_FAR_ENERGY = 15.0
"""In kJ/mol. Well beyond this, a reaction is taken to be far from equilibrium."""
PRIORS: dict[str, object] = {
    "sharpness": _SHARPNESS,
    "fading": _FADING,
    "links": (_ONE_WAY, _NEAR_EQUILIBRIUM, _ACROSS_THE_MEMBRANE, _REGULATION),
    "far energy": _FAR_ENERGY,
}


@dataclass(frozen=True, eq=False)
class Studies:
    """What other studies showed of some compounds."""

    compounds: Mapping[str, int]
    """Each BiGG id's row."""
    profiles: Floats
    """[compound, factor]: compounds with like profiles moved together."""
    volatility: Floats
    """[compound]: the log of how far it moved, against the others."""


class _Node(NamedTuple):
    atoms: tuple[float, ...] | None
    currency: bool
    outside: bool


@dataclass(frozen=True, eq=False)
class Likeness:
    pathway: Pathway
    node_of: Indices
    """[species]"""
    compounds: tuple[str, ...]
    """[node]: its BiGG id, or "" if it is not recognised."""
    atoms: Floats
    """[node, element], all zero where there is no formula."""
    outside: Mask
    currency: Mask

    @classmethod
    def of(cls, pathway: Pathway) -> Likeness:
        known, nodes = pathway.compounds, dict[tuple[str, bool], int]()
        keys = [(pathway.forms[key][0], pathway.places[key] in _OUTSIDE) for key in pathway.species_index]
        node_of = np.array([nodes.setdefault(key, len(nodes)) for key in keys], np.intp)
        compounds, atoms = [], []
        for main, _ in nodes:
            species, compound = pathway.get_species(main), next(iter(known[main]), None)
            counts = species.atoms or (replace(species, formula=compound.formula).atoms if compound else {})
            bigg = main[2:].rpartition("_")[0] if main.startswith("M_") else ""
            compounds.append(compound.bigg if compound else bigg)
            atoms.append([counts.get(element, 0) for element in _ELEMENTS])
        outside = np.array([side for _, side in nodes], bool)
        currency = np.array([main in pathway.currency for main, _ in nodes], bool)
        return cls(pathway, node_of, tuple(compounds), np.array(atoms, float), outside, currency)

    @cached_property
    def is_chemical(self) -> Mask:
        """[node]: whether it has a formula."""
        return self.atoms.sum(1) > 0

    def traits(self, studies: Studies) -> Features:
        """Return, for each node, what bears on how far it moves."""
        return {
            "phosphate": self.atoms[:, _ELEMENTS.index("P")] > 0,
            "currency": self.currency,
            "amino acid": self._families[0],
            "links": np.log1p(np.bincount(self._links[0], minlength=len(self.atoms))) - 2,
            "volatility": np.append(studies.volatility, 0)[self._rows_in(studies)],
        }

    def kinds(self, studies: Studies | None, rows: Indices, columns: Indices) -> Features:
        """Return each kind of likeness between nodes. The arrays broadcast: a column and a row give a table."""
        unwired = self.unwired(studies, rows, columns, rows == columns)
        return {"shift": unwired["shift"], "links": self.correlations[rows, columns]} | unwired

    def unwired(self, studies: Studies | None, rows: Indices, columns: Indices, same: Mask | bool) -> Features:
        """Return the `kinds` that depend only on the nodes' `sorts`. Without studies, that is the shift alone."""
        one_side = self.outside[rows] == self.outside[columns]
        if studies is None:
            return {"shift": one_side}
        chemicals = one_side & self.is_chemical[rows] & self.is_chemical[columns]
        amino, families = self._families
        profiles = np.vstack([studies.profiles, np.zeros(studies.profiles.shape[1])])[self._rows_in(studies)]
        together = one_side * _products(profiles, rows, columns)
        chemical_class = 2 * (self.atoms[:, _ELEMENTS.index("N")] > 0) + (self.atoms[:, _ELEMENTS.index("P")] > 0)
        one_class = chemicals & (chemical_class[rows] == chemical_class[columns])
        sizes = (self._shapes**2).sum(1)
        apart = sizes[rows] + sizes[columns] - 2 * _products(self._shapes, rows, columns)
        return {
            "shift": one_side,
            "near formula": np.where(chemicals, np.exp(-apart), same),
            "far formula": np.where(chemicals, np.exp(-apart / 8), same),
            "isomer": same | (chemicals & (apart < 1e-9)),
            "class": same | one_class,
            "amino acids": one_side & amino[rows] & amino[columns],
            "family": np.where(same, 1, one_side * _products(families, rows, columns)),
            "studies": together,
            "studies, within a class": together * one_class,
        }

    def sorts(self, studies: Studies | None) -> Indices:
        """Return, for each node, the first one that only its links tell it from."""
        known = [] if studies is None else [self.atoms, self._rows_in(studies), *self._families]
        first: dict[bytes, int] = {}
        traits = np.column_stack([self.outside, *known])
        return np.array([first.setdefault(own.tobytes(), node) for node, own in enumerate(traits)])

    def _rows_in(self, studies: Studies) -> Indices:
        return np.array([studies.compounds.get(compound, -1) for compound in self.compounds], np.intp)

    @cached_property
    def _shapes(self) -> Floats:
        """[node, axis]: formulas as points, which are about one unit apart for compounds of different kinds."""
        carbon, nitrogen, phosphorus, _, oxygen = self.atoms.T
        ratios = [nitrogen / np.maximum(carbon, 1), oxygen / np.maximum(carbon, 1)]
        return 0.8 * np.column_stack([np.log1p(self.atoms), *ratios, nitrogen > 0, phosphorus > 0])

    @cached_property
    def _families(self) -> tuple[Mask, Floats]:
        """Which nodes are amino acids, and [node, family] for the other families, in rows of length 1 or 0."""
        lines = [line.split("\t") for line in FAMILIES.read_text("utf-8").splitlines() if not line.startswith("#")]
        members = {name: np.isin(self.compounds, ids.split()) for name, ids in lines}
        amino = members.pop("amino acids")
        within = np.column_stack(list(members.values()))
        return amino, within / np.sqrt(within.sum(1, keepdims=True).clip(min=1))

    @cached_property
    def _links(self) -> tuple[Indices, Indices, Floats]:
        """Pairs of nodes, each both ways round, with the strongest link between them. A negative one opposes."""
        node = dict(zip(self.pathway.species_index, self.node_of.tolist(), strict=True))
        pairs: dict[tuple[int, int], float] = {}
        regulation: dict[tuple[int, int], float] = {}
        for reaction, energy in zip(self.pathway.reactions, self.pathway.gibbs_energies.tolist(), strict=True):
            changes = {} if reaction.off else reaction.net_changes
            if len(changes) > _LUMPED:
                continue
            used = {node[species] for species, change in changes.items() if change < 0}
            made = {node[species] for species, change in changes.items() if change > 0}
            used, made = used - made, made - used
            balanced = float(reaction.reversible) if math.isnan(energy) else math.exp(-((energy / _FAR_ENERGY) ** 2))
            strength = _ONE_WAY + (_NEAR_EQUILIBRIUM - _ONE_WAY) * balanced
            for pair, share in self._conversions(used, made):
                pairs[pair] = max(pairs.get(pair, 0), strength * share)
            for pair, sign in self._regulated(reaction, node, used, made):
                regulation[pair] = regulation.get(pair, 0) + sign * _REGULATION
        pairs |= {pair: pairs.get(pair, 0) + strength for pair, strength in regulation.items()}
        first, second = np.array(list(pairs), np.intp).reshape(-1, 2).T
        return np.append(first, second), np.append(second, first), np.tile(list(pairs.values()), 2)

    @cached_property
    def _nodes(self) -> list[_Node]:
        formulas = (tuple(atoms) if any(atoms) else None for atoms in self.atoms.tolist())
        return list(map(_Node, formulas, self.currency.tolist(), self.outside.tolist()))

    def _conversions(self, used: set[int], made: set[int]) -> Iterator[tuple[tuple[int, int], float]]:
        """Without formulas, each substrate is taken to pass alike into all the products of its own kind."""
        nodes = self._nodes
        for one, other in product(used, made):
            substrate, result = nodes[one], nodes[other]
            if substrate.atoms and result.atoms:
                share = _in_common(substrate.atoms, result.atoms) ** _SHARPNESS
            else:
                kin = sum(nodes[each].currency == substrate.currency for each in made)
                share = (result.currency == substrate.currency) / max(kin, len(used))
            if share:
                crosses = substrate.outside != result.outside
                yield (min(one, other), max(one, other)), share * (_ACROSS_THE_MEMBRANE if crosses else 1)

    def _regulated(
        self, reaction: Reaction, node: Mapping[str, int], used: set[int], made: set[int]
    ) -> Iterator[tuple[tuple[int, int], int]]:
        """An activator goes with its reaction's products and against the substrates, and an inhibitor the other way."""
        for regulators, sign in ((reaction.activators, 1), (reaction.inhibitors, -1)):
            for one in map(node.__getitem__, regulators):
                for other in (used | made) - {one}:
                    if not self.currency[other]:
                        yield (min(one, other), max(one, other)), sign if other in made else -sign

    @cached_property
    def correlations(self) -> NDArray[np.float32]:
        """[node, node], of a field in which each link pulls its two ends together."""
        first, second, strength = self._links
        degrees = np.bincount(first, np.abs(strength), len(self.atoms)).astype(float)
        spread = symmetric_inverse(degrees + _FADING, first, second, -strength)
        scale = spread.diagonal() ** -0.5
        spread *= scale
        spread *= scale[:, None]
        return spread


@lru_cache(maxsize=2**14)
def _in_common(left: tuple[float, ...], right: tuple[float, ...]) -> float:
    """Return the share of their atoms, oxygen aside, that two carbon compounds have in common."""
    left, right = left[:-1], right[:-1]
    return sum(map(min, left, right)) / max(sum(left), sum(right)) if left[0] and right[0] else 0


def _products(vectors: Floats, rows: Indices, columns: Indices) -> Floats:
    """Return the scalar products of a column of nodes with a row of them, or of two like arrays of nodes in pairs."""
    if rows.ndim == 2:
        return vectors[rows[:, 0]] @ vectors[columns].T
    return (vectors[rows] * vectors[columns]).sum(1)
