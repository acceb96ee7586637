"""symbio compare: how alike pathways are, and where they differ."""

from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.nets import NetOptions
from symbio.cli.output import Answer, analysis, progress


def register(app: typer.Typer) -> None:
    app.command()(analysis(compare))


def compare(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="A B [C...]", help="Bundled names, files, kegg:ID, biomodels:ID or folders of files."),
    ],
    nets: NetOptions,
    nearest: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="List the K pathways that are most like the first.")
    ] = None,
    random: Annotated[
        int | None,
        typer.Option(min=0, max=100_000, metavar="N", help="Test against N random pairs. Two small nets get 99."),
    ] = None,
    top: options.Top = 10,
    seed: options.Seed = 0,
) -> Answer:
    """Compare pathways by their Petri-net graphlets.

    Example: symbio compare ecoli_glycolysis bove_example
    """
    from symbio import graphlets
    from symbio.graphlets.sources import entries
    from symbio.pathway import source_files

    with progress("Comparing") as advance:
        result = graphlets.compare(
            sources,
            max_nodes=nets.max_nodes,
            nearest=nearest,
            random=random,
            top=top,
            seed=seed,
            progress=advance,
            **nets.reading(),
        )
    files = source_files([name for entry in entries(sources) if (name := str(entry.source)) not in result.skipped])
    return Answer(result, inputs=files, most=nearest or top)
