"""symbio perturb: what happens if this enzyme changes?"""

from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(analysis(perturb))


def perturb(
    pathway: options.Pathways,
    reactions: Annotated[
        list[str] | None,
        typer.Option("--reaction", metavar="ID", help="The reaction to change. Repeat it to try several in turn."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Change each reaction in turn.")] = False,
    fold: Annotated[float, typer.Option(help="What multiplies the rate: 2 doubles, 0.5 halves, 0 knocks out.")] = 2.0,
    method: Annotated[
        Literal["ensemble", "propagation"],
        typer.Option(help="A calibrated ensemble of kinetics, or De Paolis and Milazzo's algorithm."),
    ] = "ensemble",
    simulate: options.Simulate = True,
    time_limit: options.TimeLimit = 120.0,
    currency: options.Currency = None,
    not_currency: options.NotCurrency = None,
    seed: options.Seed = 0,
) -> Answer:
    """Predict whether each species ends up, down or within 1% when a reaction's rate changes.

    The prediction uses structure alone. Where the pathway has kinetics, the change is simulated too.

    Example: symbio perturb --pathway ecoli_glycolysis --reaction PFK --fold 0.5
    """
    if bool(reactions) == everything:
        raise InputError("Give either --reaction ID or --all. `symbio info` lists the reactions.")
    from symbio import perturbation
    from symbio.crosscheck.perturbation import check_perturbation
    from symbio.pathway import load, source_files

    loaded = load(pathway).with_currency(currency or (), not_currency or ())
    with progress("Predicting") as advance:
        found = perturbation.perturb(loaded, reactions or None, fold, method=method, seed=seed, progress=advance)
    with progress("Simulating") as advance:
        result = check_perturbation(found, simulate=simulate, time_limit=time_limit, progress=advance)
    return Answer(result, loaded, source_files(pathway))
