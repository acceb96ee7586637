"""symbio diagnose: which gene or enzyme changed?"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.cell import Setting, Table
from symbio.cli.output import Answer, analysis, progress


def register(app: typer.Typer) -> None:
    app.command()(analysis(diagnose))


def diagnose(
    setting: Setting,
    data: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="Fold changes, z-scores, replicates or a list of hits, for one sample or many."
        ),
    ],
    table: Table,
    direction: Annotated[
        Literal["up", "down"] | None,
        typer.Option(help="The way that the activity changed, if known: down for a knock-down."),
    ] = None,
    background: Annotated[
        bool, typer.Option(help="With five or more samples, discount what many of them share.")
    ] = True,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Weigh the samples on the Dask cluster with this scheduler.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many of the likeliest causes, or samples, to print.")
    ] = None,
    seed: options.Seed = 0,
) -> Answer:
    """Rank the genes and reactions that could have caused measured changes. For research, not for clinical use.

    --top shortens the printed table; --json and --csv have the rest.

    Example: symbio diagnose --pathway ecoli_glycolysis --data changes.csv
    """
    from symbio import perturbation

    with progress("Weighing causes") as advance:
        result = perturbation.diagnose(
            changes=table.read(data),
            direction=direction,
            background=background,
            scheduler=scheduler,
            seed=seed,
            progress=advance,
            **setting.arguments(),
            **table.arguments(),
        )
    return Answer(result, result.pathway, setting.files(), most=top)
