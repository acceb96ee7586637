"""`symbio explain`"""

from typing import Annotated

import typer

from symbio.cli.output import Answer, analysis
from symbio.cli.problem import ProblemOptions, Timeout


def explain(
    species: Annotated[str, typer.Argument(metavar="SPECIES", help="A metabolite, by id or name.")],
    setup: ProblemOptions,
    step: Annotated[int | None, typer.Option(min=0, help="Explain this time step alone.")] = None,
    atoms: Annotated[
        bool, typer.Option("--atoms", help="Show the atoms and rule lines, in place of sentences.")
    ] = False,
    timeout: Timeout = None,
) -> Answer:
    """Say why a metabolite has its level, and why not another.

    Example: symbio explain pg3 --pathway ecoli_glycolysis
    """
    from symbio import abduction
    from symbio.measurements.matching import species_named
    from symbio.presentation import explanation
    from symbio.progress import Deadline

    deadline = Deadline(timeout)
    problem = setup.prepare(deadline)
    species = species_named(problem.pathway, species, setup.name_map) or species
    solved = abduction.solve(problem, top=0, known=setup.known, seed=setup.seed, deadline=deadline)
    result = deadline.run(lambda: abduction.explain(solved, species, step), "tracing the derivations")
    view = explanation.atoms if atoms else explanation.explanation
    return Answer(result, problem.pathway, setup.inputs(problem), view=view)


def register(app: typer.Typer) -> None:
    app.command()(analysis(explain))
