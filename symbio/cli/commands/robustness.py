"""symbio robustness: does this output depend on that input's starting amount?"""

from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.cli.terminal import ALL


def register(app: typer.Typer) -> None:
    app.command()(analysis(robustness))


def robustness(
    pathway: options.Pathways,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="SPECIES", help="The species whose initial amount varies. Default: each."),
    ] = None,
    outputs: Annotated[
        list[str] | None, typer.Option("--output", metavar="SPECIES", help="The species that is read. Default: each.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model from `symbio train`, in place of the shipped one.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain/--no-explain", help="Say what would settle doubtful pairs, and what decides one.")
    ] = True,
    simulate: options.Simulate = True,
    until: Annotated[float, typer.Option(help="The time at which simulation reads the output.")] = 250.0,
    time_limit: options.TimeLimit = 120.0,
    everything: Annotated[bool, typer.Option("--full", help="List every row, not only the first.")] = False,
) -> Answer:
    """Predict whether each output is robust to a change of 20% in each input's initial concentration.

    Robust means that the output moves by less than half as much. The prediction uses the structure, and any initial
    amounts, Km values and rate laws. Where every rate law is given, the robustness value r is simulated too.

    Example: symbio robustness --pathway ecoli_glycolysis --input glucose --output pyr
    """
    from symbio.crosscheck.robustness import check_robustness
    from symbio.pathway import load, source_files

    loaded = load(pathway)
    with progress("Robustness") as advance:
        result = check_robustness(
            loaded,
            inputs,
            outputs,
            model=model,
            explain=explain,
            simulate=simulate,
            until=until,
            time_limit=time_limit,
            progress=advance,
        )
    return Answer(result, loaded, source_files(pathway), most=ALL if everything else None)
