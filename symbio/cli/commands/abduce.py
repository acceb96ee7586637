"""`symbio abduce`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis
from symbio.cli.problem import ProblemOptions, Selection, Timeout
from symbio.errors import InputError
from symbio.files.writing import write_text


def abduce(
    setup: ProblemOptions,
    top: options.Top = 10,
    learn: Annotated[
        bool, typer.Option(help="Fit the rules' probabilities to the data, or keep the encoding's priors.")
    ] = True,
    ranking: Annotated[
        Literal["tied", "independent"],
        typer.Option(help="independent is the paper's ranking: independent atoms, averaged over random restarts."),
    ] = "tied",
    restarts: Annotated[int, typer.Option(min=1, help="EM's restarts under --ranking independent.")] = 10_000,
    selection: Selection = "greedy",
    export_program: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one program that plain clingo runs to these hypotheses.")
    ] = None,
    timeout: Timeout = None,
) -> Answer:
    """Infer the levels of the metabolites that were not measured.

    Example: symbio abduce --pathway ecoli_glycolysis
    """
    from symbio.abduction import solve
    from symbio.progress import Deadline

    deadline = Deadline(timeout)
    problem = setup.prepare(deadline)
    result = solve(
        problem,
        top=top,
        known=setup.known,
        parameters=None if learn else {},
        ranking=ranking,
        restarts=restarts,
        selection=selection,
        seed=setup.seed,
        deadline=deadline,
    )
    inputs = setup.inputs(problem)
    if export_program:
        from symbio.abduction import program

        if export_program.resolve() in (path.resolve() for path in inputs.values()):
            raise InputError(f"{export_program} is an input of this run. Export to another file.")
        write_text(export_program, program.export_program(result))
        if not result.monotone:
            result = replace(result, notes=(*result.notes, program.NOISY_NOTE))
    return Answer(result, problem.pathway, inputs, int(result.explains_nothing))


def register(app: typer.Typer) -> None:
    app.command()(analysis(abduce))
