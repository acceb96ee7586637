"""What a pathway is made of."""

from __future__ import annotations

from dataclasses import dataclass, replace

Amounts = tuple[tuple[str, float], ...]
"""Pairs of a species id and a number, each species at most once."""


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


@dataclass(frozen=True)
class Reaction:
    id: str
    substrates: Amounts = ()
    products: Amounts = ()
    reversible: bool = False
    activators: tuple[str, ...] = ()
    inhibitors: tuple[str, ...] = ()
    km: Amounts = ()
    """Michaelis constants in the pathway's unit. That of a product is for the reverse direction."""
    km_levels: tuple[tuple[str, int], ...] = ()
    name: str = ""
    annotations: tuple[str, ...] = ()
    position: tuple[float, float] | None = None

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
        """Return the reaction with its substrates and products swapped."""
        return replace(self, substrates=self.products, products=self.substrates)
