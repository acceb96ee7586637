"""One thing that a pathway may lack, and the pathway with or without it."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from symbio.asp import quote
from symbio.pathway import Pathway, Reaction

REGULATORS = ("activator", "inhibitor")
ENZYME_CHANGES = ("enzyme_up", "enzyme_down")


class Mechanism(NamedTuple):
    """A regulator, a reaction that turns `species` into `product`, or an enzyme that changed in one condition.

    >>> Mechanism("inhibitor", "PFK", "pep").text
    'inhibitor("PFK","pep").'
    >>> Mechanism.conversion("g6p", None).text
    'reaction("g6p_drain"). substrate("g6p_drain","g6p",1).'
    """

    kind: str
    reaction: str
    species: str | None = None
    product: str | None = None
    condition: str | None = None

    @classmethod
    def conversion(cls, species: str, product: str | None) -> Mechanism:
        return cls("reaction", f"{species}_to_{product}" if product else f"{species}_drain", species, product)

    @property
    def text(self) -> str:
        """The facts that state it."""
        reaction = quote(self.reaction)
        if self.kind != "reaction":
            return f"{self.kind}({reaction},{quote(self.species or self.condition or '')})."
        sides = (("substrate", self.species), ("product", self.product))
        facts = [f"{side}({reaction},{quote(species)},1)." for side, species in sides if species]
        return " ".join([f"reaction({reaction}).", *facts])


class Hypothesis(NamedTuple):
    """All that rate laws are built from."""

    pathway: Pathway
    changes: tuple[Mechanism, ...] = ()
    """The enzymes that changed."""
    claimed: Mechanism | None = None
    """A regulator that is claimed to matter, and so may not fade to nothing."""

    def adding(self, mechanism: Mechanism) -> Hypothesis:
        if mechanism.kind in ENZYME_CHANGES:
            return Hypothesis(self.pathway, (*self.changes, mechanism))
        if mechanism.kind in REGULATORS:
            return self._regulated(mechanism, present=True)
        substrates, products = (((key, 1.0),) if key else () for key in (mechanism.species, mechanism.product))
        return self._with_reactions((*self.pathway.reactions, Reaction(mechanism.reaction, substrates, products)))

    def removing(self, mechanism: Mechanism) -> Hypothesis:
        """Take out a regulator or a reaction."""
        if mechanism.kind in REGULATORS:
            return self._regulated(mechanism, present=False)
        return self._with_reactions(tuple(each for each in self.pathway.reactions if each.id != mechanism.reaction))

    def _regulated(self, mechanism: Mechanism, present: bool) -> Hypothesis:
        def changed(reaction: Reaction) -> Reaction:
            role = f"{mechanism.kind}s"
            others = tuple(key for key in getattr(reaction, role) if key != mechanism.species)
            regulators = (*others, mechanism.species) if present else others
            return replace(reaction, **{role: regulators})  # type: ignore[arg-type]

        reactions = self.pathway.reactions
        return self._with_reactions(
            tuple(changed(each) if each.id == mechanism.reaction else each for each in reactions)
        )

    def _with_reactions(self, reactions: tuple[Reaction, ...]) -> Hypothesis:
        return Hypothesis(replace(self.pathway, reactions=reactions), self.changes)
