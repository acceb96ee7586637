"""What was read from a pathway, as a result that can be printed or exported."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symbio.pathway.model import Pathway
from symbio.pathway.parts import Amounts, Reaction
from symbio.results import Result


def equation(reaction: Reaction, name: Callable[[str], str] = str) -> str:
    """Return a reaction as a chemist writes it, such as "2 A + B <-> C"."""

    def side(amounts: Amounts) -> str:
        return " + ".join(name(key) if count == 1 else f"{count:g} {name(key)}" for key, count in amounts)

    return f"{side(reaction.substrates)} {'<->' if reaction.reversible else '->'} {side(reaction.products)}".strip()


@dataclass(frozen=True)
class Summary(Result):
    pathway: Pathway
    notes: tuple[str, ...]

    def rows(self) -> list[dict[str, Any]]:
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
            for reaction in self.pathway.reactions
        ]

    def to_dict(self) -> dict[str, Any]:
        pathway, reactions = self.pathway, self.pathway.reactions
        return {
            "name": pathway.name,
            "species": len(pathway.species),
            "reactions": len(reactions),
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
                for reaction in reactions
            ],
        }


def summarize(pathway: Pathway) -> Summary:
    return Summary(pathway, pathway.notes)
