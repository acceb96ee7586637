"""`symbio crosscheck`"""

from dataclasses import replace
from typing import Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.cli.problem import ProblemOptions, Timeout


def crosscheck(
    setup: ProblemOptions,
    groups: Annotated[
        int | None, typer.Option(min=2, help="Hide the metabolites in this many groups, to save time.")
    ] = None,
    simulate: options.Simulate = True,
    start: Annotated[
        float | None,
        typer.Option(metavar="TIME", min=0, help="Simulate the model's own run; the data's time 0 is this model time."),
    ] = None,
    fold: Annotated[
        float | None, typer.Option(help="Simulate a pulse of the stimulus by this factor, from the steady state.")
    ] = None,
    time_limit: options.TimeLimit = 120.0,
    timeout: Timeout = None,
) -> Answer:
    """Find how far abduction can be trusted here: hide each measured metabolite in turn, and recover it.

    Example: symbio crosscheck --pathway yeast_glycolysis --data yeast_glycolysis/pulse.csv --stimulus glc_ext
    """
    from symbio.crosscheck.abduction import cross_check

    problem = setup.prepare(forecast=False)
    if setup.known:
        left_out = "The knowledge base's assumed and abduced facts are left out, as they may rest on what is hidden."
        problem = replace(problem, notes=(*problem.notes, left_out))
    with progress("Hiding metabolites") as advance:
        result = cross_check(
            problem,
            known=setup.known,
            groups=groups,
            simulate=simulate,
            start=start,
            fold=fold,
            time_limit=time_limit,
            timeout=timeout,
            progress=advance,
        )
    return Answer(result, problem.pathway, setup.inputs(problem))


def register(app: typer.Typer) -> None:
    app.command()(analysis(crosscheck))
