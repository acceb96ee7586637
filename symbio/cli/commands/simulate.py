"""symbio simulate: time courses, pulses and steady states."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, note
from symbio.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(analysis(simulate))


def simulate(
    pathway: options.Pathways,
    until: Annotated[
        float | None, typer.Option(help="The end time. Default: 250, or the length of a pulse's response.")
    ] = None,
    points: Annotated[int | None, typer.Option(help="The number of rows. Default: 51, or 11 for a pulse.")] = None,
    times: Annotated[str | None, typer.Option(metavar="T1,T2,...", help="The times of the rows.")] = None,
    stimulus: Annotated[
        str | None, typer.Option(metavar="SPECIES", help="Start from the steady state, and raise this species.")
    ] = None,
    fold: Annotated[float | None, typer.Option(help="The factor of the pulse. Default: 5.")] = None,
    to: Annotated[float | None, typer.Option(help="The value that the pulse sets, in place of a factor.")] = None,
    steady_state: Annotated[bool, typer.Option("--steady-state", help="Give the steady state alone.")] = False,
    species: Annotated[
        list[str] | None, typer.Option("--species", metavar="SPECIES", help="Keep this column. Repeat it for several.")
    ] = None,
    initial: Annotated[
        list[str] | None, typer.Option(metavar="SPECIES=VALUE", help="Start from this value instead.")
    ] = None,
    rate: Annotated[
        list[str] | None, typer.Option(metavar="REACTION=FOLD", help="Multiply this reaction's rate throughout.")
    ] = None,
    amounts: Annotated[bool, typer.Option("--amounts", help="Use amounts in place of concentrations.")] = False,
    time_limit: options.TimeLimit = 120.0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Write the table, as abduce reads it.")
    ] = None,
) -> Answer:
    """Simulate a pathway that has kinetics: a time course, a pulse from its steady state, or that steady state.

    Example: symbio simulate --pathway bove_example --stimulus E -o pulse.csv
    """
    from symbio import simulation
    from symbio.files.writing import write_csv
    from symbio.pathway import load, source_files
    from symbio.presentation.simulation import simulation as worded

    if output and output.suffix.lower() != ".csv":
        raise InputError(f"{output}: -o writes CSV, so the name ends in .csv.")
    model = load(pathway, details=False)
    result = simulation.simulate(
        model,
        until=until,
        points=points,
        times=None if times is None else [_number(word, "--times") for word in re.findall(r"[^,\s]+", times)],
        pulse=stimulus,
        fold=fold,
        to=to,
        steady_state=steady_state,
        species=[key.strip() for keys in species for key in keys.split(",")] if species else None,
        initial=_assignments(initial, "--initial"),
        rates=_assignments(rate, "--rate"),
        amounts=amounts,
        time_limit=time_limit,
    )
    if output:
        write_csv(result.rows(), output)
        note(f"Wrote {output}.")
    return Answer(result, model, source_files(pathway), view=partial(worded, values=not output))


def _number(word: str, option: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(f'{option}: "{word}" is not a number.') from None


def _assignments(words: list[str] | None, option: str) -> dict[str, float]:
    values = {}
    for word in words or ():
        key, equals, value = word.partition("=")
        if not equals:
            raise InputError(f'{option} takes NAME=NUMBER, such as A=2, not "{word}".')
        values[key.strip()] = _number(value, option)
    return values
