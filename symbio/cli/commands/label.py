"""symbio label: robustness values and reaction effects for many models."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.progress import Progress

_SECONDS_BETWEEN_LINES = 10


def register(app: typer.Typer) -> None:
    app.command()(analysis(label))


def label(
    sources: Annotated[list[str], typer.Argument(metavar="FILES_OR_FOLDER", help="SBML files, or folders of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write, or to resume.")
    ] = Path("labels"),
    until: Annotated[float, typer.Option(help="The time at which robustness is read.")] = 250.0,
    fold: Annotated[float, typer.Option(help="The factor on each reaction's rate.")] = 2.0,
    effects: Annotated[bool, typer.Option("--effects/--no-effects", help="Also simulate each reaction.")] = True,
    resample: Annotated[
        int, typer.Option(min=0, max=10_000, metavar="N", help="Also label N copies of each model with other kinetics.")
    ] = 0,
    seed: options.Seed = 0,
    families: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of model and family. Default: families.tsv beside the models."),
    ] = None,
    time_limit: options.TimeLimit = 120.0,
    jobs: options.Jobs = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    ] = None,
) -> Answer:
    """Simulate the robustness value of every pair of species, and the effect of every reaction.

    Example: symbio label bove_example -o labels
    """
    from symbio import simulation
    from symbio.simulation.batch import model_files

    with progress("Labelling") as advance:
        batch = simulation.label(
            sources,
            output,
            until=until,
            fold=fold,
            with_effects=effects,
            resample=resample,
            seed=seed,
            families=families,
            time_limit=time_limit,
            jobs=jobs,
            scheduler=scheduler,
            progress=advance if sys.stderr.isatty() else _progress_lines(),
        )
    status = 0 if any(one.pairs or one.effects for one in batch.models) else 1
    return Answer(batch, inputs=model_files(sources), status=status)


def _progress_lines() -> Progress:
    """A batch often runs into a log file, where a bar would show nothing."""
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if done == total > 1 or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"Labelled {done} of {total}.", file=sys.stderr)

    return report
