"""A pathway as it was read, and the bundled ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.presentation.blocks import Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import joined

if TYPE_CHECKING:
    from symbio.pathway.examples import Examples
    from symbio.pathway.summary import Summary

_MOST = 60


def summary(result: Summary, names: Names) -> Iterator[Block]:
    """The tables give ids beside names, as this is where users look those up."""
    facts, pathway = result.to_dict(), result.pathway
    yield Finding(
        "{name} has {species} species and {reactions} reactions "
        "({reversible} reversible, {regulated} regulated, {with_km} with a Km).".format_map(facts),
        "It has kinetics, so answers can be checked by simulation." if facts["kinetics"] else "It has no kinetics.",
    )
    lines = [f"Concentrations and Km values are in {pathway.unit}."] if pathway.unit else []
    lines += [f"It carries {len(pathway.observed)} observed levels."] if pathway.observed else []
    kinds = {
        "Compartments": facts["compartments"],
        "Fixed (reactions do not change them)": list(map(names.species, facts["fixed"])),
        "Currency metabolites (cofactors that many reactions share)": list(map(names.species, facts["currency"])),
    }
    yield Text("", [*lines, *(f"{kind}: {joined(those, _MOST)}." for kind, those in kinds.items() if those)])
    species = [(s.id, s.name, s.compartment, None if s.initial is None else f"{s.initial:g}") for s in pathway.species]
    yield Table("Species", ("species", "name", "compartment", "initial"), species, most=_MOST)
    yield Table.of("Reactions", result.rows(), most=_MOST)


def examples(result: Examples, _: Names) -> Iterator[Block]:
    yield Finding("--pathway takes these by name.")
    yield Table("", ("name", "species", "reactions", "kinetics", "data"), [one[:5] for one in result.examples])
    for one in result.examples:
        yield Text(f"{one.name}: {one.about}", [one.command], verbatim=True)
