"""symbio perturb: what happens if this gene or enzyme changes?"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.cell import Setting, Table
from symbio.cli.output import Answer, analysis, progress
from symbio.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(analysis(perturb))


def perturb(
    setting: Setting,
    table: Table,
    genes: Annotated[
        list[str] | None,
        typer.Option("--gene", metavar="GENE[=FOLD]", help="The gene to change. Repeat it to try several in turn."),
    ] = None,
    reactions: Annotated[
        list[str] | None, typer.Option("--reaction", metavar="ID[=FOLD]", help="Likewise, a reaction.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Change each reaction in turn.")] = False,
    together: Annotated[bool, typer.Option("--together", help="Make the changes all at once.")] = False,
    fold: Annotated[float, typer.Option(help="What multiplies the rate: 2 doubles, 0.5 halves, 0 knocks out.")] = 2.0,
    threshold: Annotated[float, typer.Option(metavar="FOLD", help="The fold that counts as a change.")] = 1.01,
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="Measured changes to score it against.")] = None,
    method: Annotated[
        Literal["cell", "ensemble", "propagation"] | None,
        typer.Option(help="Learned from cells, learned from simulations, or as published. By default, what suits."),
    ] = None,
    draws: Annotated[int | None, typer.Option(min=1, max=100_000, help="Draw this many kinetics afresh.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="How many of the largest effects to print.")] = None,
    simulate: options.Simulate = True,
    time_limit: options.TimeLimit = 120.0,
    seed: options.Seed = 0,
) -> Answer:
    """Predict which metabolites rise or fall, and how far, when a gene or a reaction changes.

    It needs no kinetic parameters. Where the pathway has them, the change is simulated too.

    Example: symbio perturb --pathway ecoli_glycolysis --reaction PFK --fold 0.5
    """
    if bool(reactions or genes) == everything:
        raise InputError("Give --gene GENE or --reaction ID, or else --all. `symbio info` lists them.")
    from symbio import perturbation
    from symbio.crosscheck.perturbation import check_perturbation

    measurements = table.read(data) if data else None
    with progress("Predicting") as advance:
        found = perturbation.perturb(
            reactions=_with_folds(reactions, fold),
            fold=fold,
            genes=_with_folds(genes, fold),
            together=together,
            threshold=threshold,
            method=method,
            draws=draws,
            seed=seed,
            progress=advance,
            **setting.arguments(),
        )
    with progress("Simulating") as advance:
        result = check_perturbation(
            found, measurements, simulate=simulate, time_limit=time_limit, progress=advance, **table.arguments()
        )
    return Answer(result, found.pathway, setting.files(), most=top)


def _with_folds(words: list[str] | None, fold: float) -> dict[str, float] | None:
    folds: dict[str, float] = {}
    for word in words or ():
        name, _, number = word.rpartition("=")
        try:
            name, own = (name, float(number)) if name else (word, fold)
        except ValueError:
            name, own = word, fold
        if abs(folds.setdefault(name, own) - own) > 0:
            raise InputError(f'"{name}" is given twice, with different folds. Run `symbio perturb` once for each.')
    return folds or None
