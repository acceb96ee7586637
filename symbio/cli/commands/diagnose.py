"""symbio diagnose: which enzyme changed?"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress


def register(app: typer.Typer) -> None:
    app.command()(analysis(diagnose))


def diagnose(
    pathway: options.Pathways,
    data: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Fold changes, their logs, or levels in a reference and a changed state."),
    ],
    direction: Annotated[
        Literal["up", "down"] | None,
        typer.Option(help="The way that the rate changed, if known: down for a knock-down."),
    ] = None,
    name_map: options.NameMap = None,
    top: options.Top = 10,
    currency: options.Currency = None,
    not_currency: options.NotCurrency = None,
    seed: options.Seed = 0,
) -> Answer:
    """Rank the reactions, and directions, that explain fold changes between two conditions.

    --top shortens the printed table; --json and --csv have every candidate.

    Example: symbio diagnose --pathway ecoli_glycolysis --data changes.csv
    """
    from symbio import perturbation
    from symbio.pathway import load, source_files

    loaded = load(pathway).with_currency(currency or (), not_currency or ())
    with progress("Screening reactions") as advance:
        result = perturbation.diagnose(
            loaded, data, direction=direction, name_map=name_map, seed=seed, progress=advance
        )
    return Answer(result, loaded, source_files(pathway), most=top)
