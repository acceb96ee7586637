"""symbio discover: which mechanism is missing?"""

from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.mechanisms import StudyOptions
from symbio.cli.output import Answer, analysis, progress


def register(app: typer.Typer) -> None:
    app.command()(analysis(discover))


def discover(
    study: StudyOptions,
    candidates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of the regulators to consider, or of their weights; or a .lp file."),
    ] = None,
    top: options.Top = 10,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    ] = None,
) -> Answer:
    """Find the regulator, reaction or changed enzyme that the pathway lacks, if any.

    --top shortens the printed table; --json and --csv have every candidate.

    Example: symbio discover --pathway feedforward_example --data feedforward_example/pulses.csv
    """
    from symbio import mechanisms
    from symbio.encoding import rule_paths

    with progress("Fitting candidates") as advance:
        result = mechanisms.discover(**study.arguments(), candidates=candidates, scheduler=scheduler, progress=advance)
    return Answer(result, inputs={**rule_paths("mechanisms"), **study.inputs()}, most=top)
