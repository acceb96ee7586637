"""symbio graphlets: the catalogue, or one pathway's counts."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from symbio.cli import options
from symbio.cli.nets import NetOptions
from symbio.cli.output import Answer, analysis, print_records, print_table

if TYPE_CHECKING:
    from symbio.graphlets import Catalogue, OrbitCounts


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
        listed = catalogue(nets.max_nodes, read_arcs=read_arcs)
        return Answer(listed, lambda: _show_catalogue(listed))
    reader = NetReader(**nets.reading())
    net, summary = reader.net(load(pathway, details=nets.drop_currency))
    counts = replace(count_orbits(net, nets.max_nodes), notes=tuple(reader.notes([summary])))
    return Answer(counts, lambda: _show_counts(counts, summary.name, top), inputs=source_files(pathway))


def _show_catalogue(listed: "Catalogue") -> None:
    print(f"{len(listed.graphlets)} graphlets, {len(listed.orbits):,} orbits. * is the orbit's node, (A) is only read.")
    print_records(listed.rows())


def _show_counts(counts: "OrbitCounts", name: str, top: int) -> None:
    from symbio.graphlets import catalogue

    found, known = counts.graphlet_counts(), catalogue(read_arcs=True).graphlets
    print(f"{name}: {counts.net.places:,} places, {counts.net.transitions:,} transitions.")
    print(f"{len(found)} graphlets occur, {sum(found.values()):,} times in all. --csv has every node's orbit counts.")
    commonest = sorted(found, key=lambda number: -found[number])[:top]
    print_table(("graphlet", "shape", "count"), ((n, known[n].describe(), f"{found[n]:,}") for n in commonest))
    if len(found) > top:
        print(f"  ... and {len(found) - top} more, which --json and --top list.")
