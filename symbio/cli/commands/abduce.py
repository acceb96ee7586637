"""`symbio abduce`"""

from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis
from symbio.cli.problem import ProblemOptions, Timeout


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
    selection: Annotated[
        Literal["greedy", "bic"], typer.Option(help="How hypotheses are chosen for the knowledge base.")
    ] = "greedy",
    timeout: Timeout = None,
) -> Answer:
    """Infer the levels of the metabolites that were not measured.

    Example: symbio abduce --pathway ecoli_glycolysis
    """
    from symbio.abduction import solve
    from symbio.abduction.engine.limits import Deadline
    from symbio.cli.abduction_text import show

    deadline = Deadline(timeout)
    problem = setup.prepare()
    result = solve(
        problem,
        top=top,
        parameters=None if learn else {},
        ranking=ranking,
        restarts=restarts,
        selection=selection,
        seed=setup.seed,
        deadline=deadline,
    )
    return Answer(result, lambda: show(result), problem.pathway, setup.inputs(problem), int(result.explains_nothing))


def register(app: typer.Typer) -> None:
    app.command()(analysis(abduce))
