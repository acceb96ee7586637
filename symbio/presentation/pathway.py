"""A pathway as it was read, and the bundled ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from symbio.presentation.blocks import Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, joined

if TYPE_CHECKING:
    from symbio.pathway.examples import Examples
    from symbio.pathway.summary import Summary

_MOST = 60


def summary(result: Summary, names: Names) -> Iterator[Block]:
    """The tables give ids beside names, as this is where users look those up."""
    facts, pathway = result.to_dict(), result.pathway
    yield Finding(
        f"{pathway.name}{f' ({pathway.title})' if pathway.title not in ('', pathway.name) else ''} has "
        + "{species} species and {reactions} reactions "
        "({reversible} reversible, {regulated} regulated, {with_km} with a Km)".format_map(facts)
        + (f", and {counted(len(pathway.genes), 'gene')}." if pathway.genes else "."),
        "It has kinetics, so answers can be checked by simulation." if facts["kinetics"] else "It has no kinetics.",
    )
    lines = [f"Concentrations and Km values are in {pathway.unit}."] if pathway.unit else []
    lines += [f"It carries {len(pathway.observed)} observed levels."] if pathway.observed else []
    currency = dict.fromkeys(pathway.forms[key][0] for key in facts["currency"])
    kinds = {
        "Compartments": [facts["compartment_names"].get(key, key) for key in facts["compartments"]],
        "Objective (what the cell maximises)": list(map(names.reaction, pathway.objective)),
        "Medium (greatest uptake)": [f"{names.species(key)} {rate:g}" for key, rate in facts["medium"].items()],
        "Off (bounded at zero)": list(map(names.reaction, facts["off"])),
        "Fixed (reactions do not change them)": list(map(names.species, facts["fixed"])),
        "Currency metabolites (cofactors that many reactions share)": [names.species(key) for key in currency],
    }
    yield Text("", [*lines, *(f"{kind}: {joined(those, _MOST)}." for kind, those in kinds.items() if those)])
    species = [
        (s.id, s.name, s.compartment, s.formula or None, None if s.initial is None else f"{s.initial:g}")
        for s in pathway.species
    ]
    yield Table("Species", ("species", "name", "compartment", "formula", "initial"), species, most=_MOST)
    yield Table.of("Reactions", list(map(_narrowed, result.rows())), most=_MOST)


def _narrowed(row: dict[str, Any]) -> dict[str, Any]:
    """Give both bounds in one cell. The objective is named above the table."""
    lower, upper, _ = (row.pop(column, None) for column in ("lower_bound", "upper_bound", "objective"))
    ends = ("-∞" if lower is None else f"{lower:g}", "∞" if upper is None else f"{upper:g}")
    return row | {"bounds": None if lower is None and upper is None else " to ".join(ends)}


def examples(result: Examples, _: Names) -> Iterator[Block]:
    yield Finding("--pathway takes these by name.")
    yield Table("", ("name", "species", "reactions", "kinetics", "data"), [one[:5] for one in result.examples])
    for one in result.examples:
        yield Text(f"{one.name}: {one.about}", [one.command], verbatim=True)
