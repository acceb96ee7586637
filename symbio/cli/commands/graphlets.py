"""symbio graphlets: the catalogue, or one pathway's counts."""

from dataclasses import replace
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.nets import NetOptions
from symbio.cli.output import Answer, analysis


def register(app: typer.Typer) -> None:
    app.command()(analysis(graphlets))


def graphlets(
    nets: NetOptions,
    pathway: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Count the orbits of this pathway's nodes.")
    ] = None,
    read_arcs: Annotated[bool, typer.Option("--read-arcs", help="Also list the graphlets with read arcs.")] = False,
    top: options.Top = 20,
) -> Answer:
    """List the graphlets and orbits that `compare` uses, or count them in one pathway.

    Example: symbio graphlets --max-nodes 3
    """
    from symbio.graphlets import catalogue, count_orbits
    from symbio.graphlets.sources import NetReader
    from symbio.pathway import load, source_files

    if not pathway:
        return Answer(catalogue(nets.max_nodes, read_arcs=read_arcs))
    reader = NetReader(**nets.reading())
    net, summary = reader.net(load(pathway, details=nets.drop_currency))
    counts = replace(count_orbits(net, nets.max_nodes), notes=tuple(reader.notes([summary])))
    return Answer(counts, inputs=source_files(pathway), most=top)
