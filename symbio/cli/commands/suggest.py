"""`symbio suggest`"""

from typing import Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.cli.problem import ProblemOptions, Timeout


def suggest(
    setup: ProblemOptions,
    among: Annotated[
        list[str] | None, typer.Option(metavar="SPECIES", help="A species that you can measure. Repeat it for several.")
    ] = None,
    about: Annotated[
        list[str] | None, typer.Option(metavar="SPECIES", help="A species whose level matters. Repeat it for several.")
    ] = None,
    method: Annotated[
        Literal["worlds", "forecast"] | None,
        typer.Option(help="Condition the rules' worlds, or the forecast. Default: the forecast, if the rules read it."),
    ] = None,
    top: options.Top = 10,
    timeout: Timeout = None,
) -> Answer:
    """Say which metabolite to measure next, and when, to learn most about the others.

    Example: symbio suggest --pathway yeast_glycolysis --data yeast_glycolysis/pulse.csv --stimulus glc_ext
    """
    from symbio.suggest import suggest_measurement

    problem = setup.prepare()
    ids = problem.pathway.species_index
    among, about = (
        [name.strip() for word in words or () for name in ([word] if word in ids else word.split(","))]
        for words in (among, about)
    )
    with progress("Weighing measurements") as advance:
        result = suggest_measurement(
            problem, among=among, about=about, method=method, known=setup.known, timeout=timeout, progress=advance
        )
    return Answer(result, problem.pathway, setup.inputs(problem), most=top)


def register(app: typer.Typer) -> None:
    app.command()(analysis(suggest))
