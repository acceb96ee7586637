"""The `discretize` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.errors import InputError
from symbio.files.writing import write_text

if TYPE_CHECKING:
    from symbio.discretization import Discretization
    from symbio.pathway import Pathway


Scale = Literal["absolute", "relative"]


def register(app: typer.Typer) -> None:
    app.command()(analysis(discretize))


def discretize(
    data: options.Data = None,
    sources: Annotated[
        list[str] | None,
        typer.Option("--pathway", metavar="SOURCE", help="Match the names to this pathway, and place its Km values."),
    ] = None,
    name_map: options.NameMap = None,
    unit: options.Unit = None,
    samples: options.Samples = None,
    reference: options.Reference = None,
    scale: Annotated[
        Scale | None,
        typer.Option(help="Levels of concentration or of fold change. Relative with --baseline and for peak areas."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Values before the stimulus, for the relative scale.")
    ] = None,
    levels: options.Levels = None,
    steps: options.Steps = 10,
    linear: Annotated[bool, typer.Option("--linear", help="Fit the values themselves, not their logs.")] = False,
    method: Annotated[
        Literal["vb", "bic", "cs"],
        typer.Option(help="Choose the number of levels by free energy, BIC or the Cheeseman-Stutz score."),
    ] = "vb",
    smooth: Annotated[
        bool, typer.Option("--smooth", help="Let neighbouring times sway each level, as in Synnaeve et al. 2011.")
    ] = False,
    restarts: Annotated[int, typer.Option(min=0, max=1000, help="Random starts to try beside the fixed ones.")] = 0,
    seed: options.Seed = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.lp", help="Write observed/3 facts, with the pathway.")
    ] = None,
) -> Answer:
    """Turn time courses into levels at time steps.

    Example: symbio discretize --data ecoli_glycolysis/pulse.csv --pathway ecoli_glycolysis --levels 3
    """
    from symbio.discretization.analysis import find_levels
    from symbio.measurements import data_files, read_baseline, read_measurements
    from symbio.pathway import load, source_files

    if not data:
        raise InputError("Give a table of time courses with --data FILE.")
    pathway = load(sources) if sources else None
    measurements = read_measurements(data, unit=unit, samples=samples, reference=reference)
    before = read_baseline(baseline, unit=unit) if baseline else None
    inputs = source_files(sources or []) | data_files([*data, baseline, name_map, samples])
    with progress("Fitting levels") as advance:
        result = find_levels(
            measurements,
            pathway,
            name_map=name_map,
            scale=scale,
            baseline=before,
            levels=levels,
            steps=steps,
            log=not linear,
            method=method,
            smooth=smooth,
            restarts=restarts,
            seed=seed,
            progress=advance,
        )
    if output:
        _write_facts(result, pathway, output, list(inputs.values()))
    return Answer(result, pathway, inputs)


def _write_facts(result: "Discretization", pathway: "Pathway | None", output: Path, inputs: list[Path]) -> None:
    from symbio.discretization.facts import as_facts

    if output.suffix.lower() != ".lp":
        raise InputError(f"{output}: -o writes facts, so the name ends in .lp. For a table, use --csv.")
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise InputError(f"{output} is one of the inputs, and would be overwritten. Give -o another name.")
    write_text(output, as_facts(result, pathway))
