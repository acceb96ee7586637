"""The immutable fact base that every reader makes and every analysis takes.

>>> a_to_b = Reaction("R", substrates=(("A", 1),), products=(("B", 1),))
>>> Pathway("toy", (Species("A"), Species("B")), (a_to_b,)).stoichiometry.tolist()
[[-1.0], [1.0]]
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from symbio.errors import unknown_name
from symbio.pathway.currency import find_currency
from symbio.pathway.influence import Influence
from symbio.pathway.parts import Reaction, Species

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Pathway:
    name: str
    species: tuple[Species, ...]
    reactions: tuple[Reaction, ...]
    observed: tuple[tuple[str, int, int], ...] = ()
    """Levels that a facts file carries itself: species, level, step."""
    unit: str | None = None
    """The unit of initial concentrations and Km values, such as "mM"; None when the source names none."""
    level_edges: tuple[float, ...] = ()
    """Concentrations that part the levels of `observed` and `km_levels`, when the source gives them."""
    encoding: str | None = None
    """The bundled encoding that the source asks for."""
    sbml: str | None = field(default=None, repr=False, compare=False)
    """The source document, when it has kinetics to simulate."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What the reader assumed or did not carry into the facts."""

    @cached_property
    def species_index(self) -> dict[str, int]:
        return {species.id: row for row, species in enumerate(self.species)}

    @cached_property
    def reaction_index(self) -> dict[str, int]:
        return {reaction.id: column for column, reaction in enumerate(self.reactions)}

    @property
    def initial(self) -> dict[str, float]:
        """The initial concentrations that the source gives, by species."""
        return {species.id: species.initial for species in self.species if species.initial is not None}

    def get_species(self, species_id: str) -> Species:
        """Return a species, or raise an error that suggests near misses."""
        if species_id not in self.species_index:
            raise unknown_name("species", species_id, self.name, self.species_index)
        return self.species[self.species_index[species_id]]

    def species_ids(self, chosen: Iterable[str] | str | None) -> list[str]:
        """Return the chosen ids, checked and each once; for None, all."""
        if chosen is None:
            return list(self.species_index)
        return list(
            dict.fromkeys(self.get_species(key).id for key in ([chosen] if isinstance(chosen, str) else chosen))
        )

    def get_reaction(self, reaction_id: str) -> Reaction:
        """Return a reaction, or raise an error that suggests near misses."""
        if reaction_id not in self.reaction_index:
            raise unknown_name("reaction", reaction_id, self.name, self.reaction_index)
        return self.reactions[self.reaction_index[reaction_id]]

    @cached_property
    def stoichiometry(self) -> NDArray[np.float64]:
        """Net change of each species (rows) by each reaction (columns). Rows of fixed species are zero."""
        import numpy as np

        net = np.zeros((len(self.species), len(self.reactions)))
        for column, changes in enumerate(self.influence.changes):
            net[list(changes), column] = list(changes.values())
        net.flags.writeable = False
        return net

    @cached_property
    def influence(self) -> Influence:
        return Influence.of(self.species, self.reactions)

    @cached_property
    def currency(self) -> frozenset[str]:
        """Ids of ATP, NAD(P)H, water and the like, in any compartment."""
        return find_currency(self.species)

    def with_currency(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> Pathway:
        """Return a copy in which further species are, or are not, currency metabolites."""
        said = {self.get_species(key).id: value for keys, value in ((add, True), (remove, False)) for key in keys}
        return replace(self, species=tuple(replace(s, currency=said.get(s.id, s.currency)) for s in self.species))
