"""What a pathway is made of."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

from symbio.pathway.naming import plain_id

Amounts = tuple[tuple[str, float], ...]
"""Pairs of a species id and a number, each species at most once."""
Enzymes = tuple[tuple[str, ...], ...]
"""Isozymes, any of which is enough for a reaction. Each is a complex: the ids of the genes that it needs."""


@dataclass(frozen=True)
class Gene:
    id: str
    name: str = ""
    """Its symbol, such as pfkA."""
    annotations: tuple[str, ...] = ()
    """Other ids, such as "locus:b3916" and "uniprot:P0A796"."""

    @property
    def label(self) -> str:
        return self.name or plain_id(self.id, "gene")


@dataclass(frozen=True)
class Species:
    id: str
    name: str = ""
    compartment: str = ""
    fixed: bool = False
    """Reactions do not change it."""
    initial: float | None = None
    """Its initial concentration, in the pathway's unit."""
    annotations: tuple[str, ...] = ()
    """Database ids such as "kegg:C00092", "chebi:4170" and "bigg:g6p"."""
    position: tuple[float, float] | None = None
    """Where the source draws it."""
    currency: bool | None = None
    """Whether it is a currency metabolite. None leaves that to its id, name and annotations."""
    formula: str = ""
    charge: int | None = None

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def atoms(self) -> dict[str, float]:
        """The count of each element in the formula, or in the first of several."""
        atoms: dict[str, float] = {}
        for element, count in re.findall(r"([A-Z][a-z]?)(\d+(?:\.\d+)?)?", self.formula.partition(";")[0]):
            atoms[element] = atoms.get(element, 0) + float(count or 1)
        return atoms


@dataclass(frozen=True)
class Reaction:
    id: str
    substrates: Amounts = ()
    products: Amounts = ()
    reversible: bool = False
    activators: tuple[str, ...] = ()
    inhibitors: tuple[str, ...] = ()
    km: Amounts = ()
    """Michaelis constants in the pathway's unit. That of a product is for the reverse direction; that of a
    regulator is its Ki or Ka."""
    km_levels: tuple[tuple[str, int], ...] = ()
    name: str = ""
    annotations: tuple[str, ...] = ()
    position: tuple[float, float] | None = None
    enzymes: Enzymes = ()
    bounds: tuple[float, float] | None = None
    """The least and the greatest flux. Set them through `with_bounds`, which keeps the direction in step."""
    objective: float = 0.0
    """Its coefficient in the sum of fluxes that the cell maximises."""
    flux: float | None = None
    gibbs: float | None = None
    """The standard transformed Gibbs energy of reaction, in kJ/mol."""
    backwards: bool = False
    """The source writes it the other way round, though it runs only this way. Tables follow the source's signs."""

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def genes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(gene for genes in self.enzymes for gene in genes))

    @property
    def off(self) -> bool:
        """Whether its bounds allow no flux, so that it takes no part in any analysis."""
        return self.bounds == (0, 0)

    @property
    def flux_range(self) -> tuple[float, float]:
        """The bounds, or with none, what the direction allows."""
        return self.bounds or (-math.inf if self.reversible else 0.0, math.inf)

    @property
    def participants(self) -> tuple[str, ...]:
        """Substrates, products and regulators, each once."""
        sides = (species for species, _ in (*self.substrates, *self.products))
        return tuple(dict.fromkeys((*sides, *self.activators, *self.inhibitors)))

    @property
    def net_changes(self) -> dict[str, float]:
        """Products less substrates. A catalyst, which is on both sides alike, is left out."""
        net = {species: -coefficient for species, coefficient in self.substrates}
        for species, coefficient in self.products:
            net[species] = net.get(species, 0) + coefficient
        return {species: change for species, change in net.items() if change}

    def turned(self) -> Reaction:
        """Return the reaction written the other way round."""
        return replace(
            self,
            substrates=self.products,
            products=self.substrates,
            bounds=self.bounds and (0 - self.bounds[1], 0 - self.bounds[0]),
            objective=0 - self.objective,
            flux=self.flux and -self.flux,
            gibbs=self.gibbs and -self.gibbs,
        )

    def as_written(self) -> Reaction:
        """Return the reaction as its source writes it."""
        return replace(self.turned(), backwards=False) if self.backwards else self

    def with_bounds(self, lower: float, upper: float) -> Reaction:
        """Return the reaction with these bounds and the direction that they allow.

        One that can only run against its source's arrow is turned round.
        """
        if not lower <= upper or lower == math.inf or upper == -math.inf:
            raise ValueError(f'no flux of "{self.id}" lies between the bounds {lower:g} and {upper:g}. Correct them.')
        written = replace(self, bounds=(lower, upper), reversible=lower < 0 < upper).as_written()
        lower, upper = written.flux_range
        return replace(written.turned(), backwards=True) if lower < 0 and upper <= 0 else written

    def with_reversible(self, reversible: bool) -> Reaction:
        """Return the reaction running both ways or only forwards, with bounds that agree. One that is off stays so."""
        if self.bounds is None or reversible == self.reversible:
            return replace(self, reversible=reversible)
        return self.with_bounds(-self.bounds[1] if reversible else 0.0, self.bounds[1])
