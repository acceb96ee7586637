"""symbio info: what was read from a pathway."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table

if TYPE_CHECKING:
    from symbio.pathway.summary import Summary

_SHOWN = 60
_WIDTH = 60


def register(app: typer.Typer) -> None:
    app.command()(analysis(info))


def info(
    pathway: options.Pathways,
    currency: options.Currency = None,
    not_currency: options.NotCurrency = None,
    everything: Annotated[bool, typer.Option("--full", help=f"List more than the first {_SHOWN} of a kind.")] = False,
) -> Answer:
    """Show what was read from a pathway: species, reactions, directions, regulators and Km values.

    Example: symbio info --pathway ecoli_glycolysis
    """
    from symbio.pathway import load, source_files
    from symbio.pathway.summary import summarize

    summary = summarize(load(pathway).with_currency(currency or (), not_currency or ()))
    return Answer(
        summary, lambda: _show(summary, None if everything else _SHOWN), summary.pathway, source_files(pathway)
    )


def _show(summary: "Summary", limit: int | None) -> None:
    facts = summary.to_dict()
    print(
        "{name}: {species} species and {reactions} reactions "
        "({reversible} reversible, {regulated} regulated, {with_km} with a Km).".format_map(facts)
    )
    print("It has kinetics, so answers can be checked by simulation." if facts["kinetics"] else "It has no kinetics.")
    if facts["unit"]:
        print(f"Concentrations and Km values are in {facts['unit']}.")
    if facts["observations"]:
        print(f"It carries {facts['observations']} observed levels.")
    for label, key in (("Compartments", "compartments"), ("Fixed", "fixed"), ("Currency metabolites", "currency")):
        if names := facts[key]:
            print(f"{label}: {', '.join(names[:limit])}{_rest(names, limit)}")
    species = [
        {
            "species": s.id,
            "name": s.name,
            "compartment": s.compartment,
            "initial": "" if s.initial is None else f"{s.initial:g}",
        }
        for s in summary.pathway.species
    ]
    reactions = [{key: value for key, value in row.items() if key != "name"} for row in summary.rows()]
    for rows in filter(None, (species, reactions)):
        _table(rows, limit)


def _table(rows: Sequence[Mapping[str, Any]], limit: int | None) -> None:
    columns = [column for column in rows[0] if any(row[column] for row in rows[:limit])]
    print()
    # A long cell, such as the equation of a biomass reaction, continues on further lines.
    cells = ([wrap(row[column], _WIDTH, break_long_words=False) for column in columns] for row in rows[:limit])
    print_table(columns, (line for row in cells for line in zip_longest(*row, fillvalue="")))
    if rest := _rest(rows, limit):
        print(f"  ...{rest}")


def _rest(items: Sequence[object], limit: int | None) -> str:
    return f" and {len(items) - limit} more (--full lists them)" if limit and len(items) > limit else ""
