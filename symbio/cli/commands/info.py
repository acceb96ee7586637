"""symbio info: what was read from a pathway."""

from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis
from symbio.cli.terminal import ALL


def register(app: typer.Typer) -> None:
    app.command()(analysis(info))


def info(
    pathway: options.Pathways,
    currency: options.Currency = None,
    not_currency: options.NotCurrency = None,
    everything: Annotated[bool, typer.Option("--full", help="List every row, not only the first.")] = False,
) -> Answer:
    """Show what was read from a pathway: species, reactions, directions, regulators, genes and bounds.

    Example: symbio info --pathway ecoli_glycolysis
    """
    from symbio.pathway import load, source_files
    from symbio.pathway.summary import summarize

    summary = summarize(load(pathway).with_currency(currency or (), not_currency or ()))
    return Answer(summary, summary.pathway, source_files(pathway), most=ALL if everything else None)
