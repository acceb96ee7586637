"""What was read from a pathway, as a result that can be printed or exported."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symbio.pathway.formats import PathwayLike, as_pathway
from symbio.pathway.genes import rule_text
from symbio.pathway.medium import uptakes
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Amounts, Reaction
from symbio.results import Result


def equation(reaction: Reaction, name: Callable[[str], str] = str) -> str:
    """Return a reaction as a chemist writes it, such as "2 A + B <-> C"."""

    def side(amounts: Amounts) -> str:
        return " + ".join(name(key) if count == 1 else f"{count:g} {name(key)}" for key, count in amounts)

    return f"{side(reaction.substrates)} {'<->' if reaction.reversible else '->'} {side(reaction.products)}".strip()


def _finite_bounds(reaction: Reaction) -> list[float | None]:
    return [bound if math.isfinite(bound) else None for bound in reaction.bounds or (math.inf, math.inf)]


def _in_the_cell(reaction: Reaction, labels: dict[str, str]) -> dict[str, Any]:
    lower, upper = _finite_bounds(reaction)
    return {
        "genes": rule_text([labels[gene] for gene in genes] for genes in reaction.enzymes),
        "lower_bound": lower,
        "upper_bound": upper,
        "objective": reaction.objective or None,
        "flux": reaction.flux,
        "gibbs": reaction.gibbs,
    }


@dataclass(frozen=True)
class Summary(Result):
    pathway: Pathway
    notes: tuple[str, ...]

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each reaction. The columns from "genes" on are there only when some reaction fills them."""
        labels = {gene.id: gene.label for gene in self.pathway.genes}
        in_the_cell = [_in_the_cell(reaction, labels) for reaction in self.pathway.reactions]
        filled = {column for row in in_the_cell for column, value in row.items() if value not in (None, "")}
        return [
            {
                "reaction": reaction.id,
                "name": reaction.name,
                "equation": equation(reaction),
                "activators": ", ".join(reaction.activators),
                "inhibitors": ", ".join(reaction.inhibitors),
                "km": ", ".join(f"{species} {km:g}" for species, km in reaction.km),
                "km_levels": ", ".join(f"{species} {level}" for species, level in reaction.km_levels),
            }
            | {column: value for column, value in more.items() if column in filled}
            for reaction, more in zip(self.pathway.reactions, in_the_cell, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        pathway, reactions = self.pathway, self.pathway.reactions
        return {
            "name": pathway.name,
            "title": pathway.title,
            "species": len(pathway.species),
            "reactions": len(reactions),
            "genes": len(pathway.genes),
            "off": [reaction.id for reaction in reactions if reaction.off],
            "objective": pathway.objective,
            "medium": uptakes(pathway),
            "compartment_names": dict(pathway.compartment_names),
            "reversible": sum(reaction.reversible for reaction in reactions),
            "regulated": sum(bool(reaction.activators or reaction.inhibitors) for reaction in reactions),
            "with_km": sum(bool(reaction.km or reaction.km_levels) for reaction in reactions),
            "observations": len(pathway.observed),
            "kinetics": pathway.sbml is not None,
            "unit": pathway.unit,
            "encoding": pathway.encoding,
            "level_edges": pathway.level_edges,
            "compartments": list(dict.fromkeys(s.compartment for s in pathway.species if s.compartment)),
            "fixed": [species.id for species in pathway.species if species.fixed],
            "currency": [species.id for species in pathway.species if species.id in pathway.currency],
            "species_list": [
                vars(species) | {"currency": species.id in pathway.currency} for species in pathway.species
            ],
            "reaction_list": [
                vars(reaction)
                | {key: dict(getattr(reaction, key)) for key in ("substrates", "products", "km", "km_levels")}
                | {"bounds": reaction.bounds and _finite_bounds(reaction)}
                for reaction in reactions
            ],
            "gene_list": list(map(vars, pathway.genes)),
        }


def summarize(pathway: PathwayLike) -> Summary:
    """Describe a pathway. The table has each reaction's equation, regulators, Km values, genes and bounds."""
    pathway = as_pathway(pathway)
    return Summary(pathway, pathway.notes)
