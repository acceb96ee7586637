"""The immutable fact base that every reader makes and every analysis takes.

>>> a_to_b = Reaction("R", substrates=(("A", 1),), products=(("B", 1),))
>>> Pathway("toy", (Species("A"), Species("B")), (a_to_b,)).stoichiometry.tolist()
[[-1.0], [1.0]]
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from symbio.chemistry.compounds import Compound
from symbio.errors import InputError, unknown_name
from symbio.pathway.compartments import EXTRACELLULAR, OUTSIDE, Located, forms_of, locate
from symbio.pathway.currency import find_currency, is_solvent
from symbio.pathway.influence import Influence
from symbio.pathway.lookup import Lookup, SpeciesLookup, gene_lookup, reaction_lookup
from symbio.pathway.naming import Part, plain_id
from symbio.pathway.parts import Gene, Reaction, Species
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MILLIMOLAR = -17.12
"""RT ln(1 mM / 1 M) at 25 °C, in kJ/mol."""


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
    genes: tuple[Gene, ...] = ()
    compartment_names: tuple[tuple[str, str], ...] = ()
    """Pairs of a compartment's id and its name."""
    title: str = ""
    """What the source calls it in words, such as "Glycolysis / Gluconeogenesis"."""
    partial_sbml: str | None = field(default=None, repr=False, compare=False)
    """The source document, when only some of its reactions have a rate law."""

    def __getstate__(self) -> dict[str, object]:
        """Leave out the indexes of names, which hold functions and are quickly built again."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, Lookup | SpeciesLookup)}

    @cached_property
    def species_index(self) -> dict[str, int]:
        return {species.id: row for row, species in enumerate(self.species)}

    @cached_property
    def reaction_index(self) -> dict[str, int]:
        return {reaction.id: column for column, reaction in enumerate(self.reactions)}

    @cached_property
    def gene_index(self) -> dict[str, int]:
        return {gene.id: place for place, gene in enumerate(self.genes)}

    @property
    def initial(self) -> dict[str, float]:
        """The initial concentrations that the source gives, by species."""
        return {species.id: species.initial for species in self.species if species.initial is not None}

    def find_species(self, name: str) -> tuple[str, ...]:
        """Return the ids that fit an id, name, database id or common synonym, with or without a compartment."""
        return (name,) if name in self.species_index else self.species_lookup.find(name)

    def find_reactions(self, name: str) -> tuple[str, ...]:
        """Return the ids that fit an id, name, EC number or database id, or else the reactions of such a gene."""
        if name in self.reaction_index:
            return (name,)
        return self._reaction_lookup.find(name) or tuple(
            dict.fromkeys(key for gene in self._gene_lookup.find(name) for key in self.reactions_of[gene])
        )

    def find_genes(self, name: str, of_reactions: bool = True) -> tuple[str, ...]:
        """Return the ids that fit an id, symbol, locus tag or database id, or else the genes of such a reaction."""
        if name in self.gene_index:
            return (name,)
        if (found := self._gene_lookup.find(name)) or not of_reactions:
            return found
        reactions = map(self.get_reaction, self._reaction_lookup.find(name))
        return tuple(dict.fromkeys(gene for reaction in reactions for gene in reaction.genes))

    def get_species(self, name: str) -> Species:
        """Return the one species that `find_species` gives; of a compound in several compartments, the main form."""
        if name not in self.species_index:
            found = self.find_species(name)
            mains = [next(form for form in self.forms[key] if form in found) for key in found]
            name = self._only("species", name, mains, self.species)
        return self.species[self.species_index[name]]

    def get_reaction(self, name: str) -> Reaction:
        """Return the one reaction that `find_reactions` gives, or raise an error that names the candidates."""
        return self.reactions[
            self.reaction_index[self._only("reaction", name, self.find_reactions(name), self.reactions)]
        ]

    def get_gene(self, name: str) -> Gene:
        """Return the one gene that `find_genes` gives, or raise an error that names the candidates."""
        if not self.genes:
            raise InputError(f"{self.name} names no genes. Give a reaction, or add a table of reactions and genes.")
        return self.genes[self.gene_index[self._only("gene", name, self.find_genes(name), self.genes)]]

    def _only(self, what: Part, name: str, found: Sequence[str], known: Sequence[Species | Reaction | Gene]) -> str:
        if not found:
            spellings = (text for one in known for text in (one.name, plain_id(one.id, what)) if text)
            error = unknown_name(what, name, self.name, spellings)
            if what == "gene" and (unnamed := next((one.label for one in known if not one.name), None)):
                raise InputError(f'{error} Genes that it gives no symbol go by their ids, such as "{unnamed}".')
            raise error
        if len(set(found)) > 1:
            raise InputError(f'"{name}" fits {listed(found)} in {self.name}. Use one of these ids.')
        return found[0]

    @cached_property
    def species_lookup(self) -> SpeciesLookup:
        return SpeciesLookup(self.species, self.located)

    @cached_property
    def _reaction_lookup(self) -> Lookup[Reaction]:
        return reaction_lookup(self.reactions)

    @cached_property
    def _gene_lookup(self) -> Lookup[Gene]:
        return gene_lookup(self.genes)

    def species_ids(self, chosen: Iterable[str] | str | None) -> list[str]:
        """Return the chosen ids, checked and each once; for None, all."""
        if chosen is None:
            return list(self.species_index)
        return list(
            dict.fromkeys(self.get_species(key).id for key in ([chosen] if isinstance(chosen, str) else chosen))
        )

    @cached_property
    def located(self) -> dict[str, Located]:
        """Each species' id and name without its compartment, and that compartment."""
        return locate(self.species, dict(self.compartment_names))

    @cached_property
    def places(self) -> dict[str, str]:
        """Where each species lies: "cytosol", "extracellular" and the like, the source's own word, or ""."""
        return {key: one.place for key, one in self.located.items()}

    @cached_property
    def forms(self) -> dict[str, tuple[str, ...]]:
        """For each species, the same compound in every compartment: the cytosol's first, and those outside last."""
        return forms_of(self.located)

    @property
    def compounds(self) -> dict[str, list[Compound]]:
        """What each species is: one known compound, none, or both hands when its name gives none."""
        return self.species_lookup.compounds

    def whole_cell(self, species_id: str) -> tuple[str, ...]:
        """Return the forms of a species that an extract of cells holds, or all of them if none is inside."""
        forms = self.forms[species_id]
        return tuple(key for key in forms if self.places[key] not in OUTSIDE) or forms

    @cached_property
    def reactions_of(self) -> dict[str, tuple[str, ...]]:
        """For each gene, the reactions whose enzymes it is part of."""
        reactions: dict[str, list[str]] = {gene.id: [] for gene in self.genes}
        for reaction in self.reactions:
            for gene in reaction.genes:
                reactions[gene].append(reaction.id)
        return {gene: tuple(keys) for gene, keys in reactions.items()}

    @property
    def objective(self) -> dict[str, float]:
        """The coefficients of the sum of fluxes that the cell maximises, by reaction."""
        return {reaction.id: reaction.objective for reaction in self.reactions if reaction.objective}

    @cached_property
    def exchanges(self) -> dict[str, tuple[str, int]]:
        """The reactions with the medium. Each has its species, and 1 if forward flux takes that up, else -1."""
        fixed = {species.id for species in self.species if species.fixed}
        ends = {}
        for reaction in self.reactions:
            changes = [(key, 1 if net > 0 else -1) for key, net in reaction.net_changes.items() if key not in fixed]
            if len(changes) == 1 and not plain_id(reaction.id, "reaction").lower().startswith(("dm_", "sk_", "sink_")):
                ends[reaction.id] = changes[0]
        marked = {key: end for key, end in ends.items() if self.places[end[0]] == EXTRACELLULAR or "EX_" in key}
        # A model that marks few of its ends so, if any, has no other way to the medium than through all of them.
        return marked if 2 * len(marked) > len(ends) else ends

    @cached_property
    def flux_bounds(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The least and the greatest flux of each reaction, which may be infinite."""
        lower, upper = _read_only([reaction.flux_range for reaction in self.reactions]).reshape(-1, 2).T
        return lower, upper

    def millimolar_shift(self, reaction: Reaction) -> float:
        """Return what is added to a standard Gibbs energy when all reactants but water and protons are at 1 mM."""
        changes = reaction.net_changes.items()
        return MILLIMOLAR * sum(change for key, change in changes if not is_solvent(self.get_species(key)))

    @cached_property
    def gibbs_energies(self) -> NDArray[np.float64]:
        """Each reaction's Gibbs energy at 1 mM, in kJ/mol; NaN where it is not known."""
        return _read_only([r.gibbs if r.gibbs is None else r.gibbs + self.millimolar_shift(r) for r in self.reactions])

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
        """Who acts on whom. A reaction that is off depends on nothing and changes nothing."""
        return Influence.of(self.species, [Reaction(one.id) if one.off else one for one in self.reactions])

    @cached_property
    def currency(self) -> frozenset[str]:
        """Ids of ATP, NAD(P)H, water and the like, in any compartment."""
        return find_currency(self.species)

    def with_currency(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> Pathway:
        """Return a copy in which further species are, or are not, currency metabolites."""
        said = {self.get_species(key).id: value for keys, value in ((add, True), (remove, False)) for key in keys}
        species = (replace(one, currency=said[one.id]) if one.id in said else one for one in self.species)
        return replace(self, species=tuple(species)) if said else self


def _read_only(values: Sequence[object]) -> NDArray[np.float64]:
    import numpy as np

    array = np.array(values, float)
    array.flags.writeable = False
    return array
