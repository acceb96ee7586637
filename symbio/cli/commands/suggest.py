"""`symbio suggest`"""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table, progress
from symbio.cli.problem import ProblemOptions, Timeout

if TYPE_CHECKING:
    from symbio.suggest import Suggestions


def suggest(
    setup: ProblemOptions,
    among: Annotated[
        list[str] | None, typer.Option(metavar="SPECIES", help="A species that you can measure. Repeat it for several.")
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
    names = [name.strip() for word in among or () for name in ([word] if word in ids else word.split(","))]
    with progress("Weighing measurements") as advance:
        result = suggest_measurement(
            problem, among=names, method=method, known=setup.known, seed=setup.seed, timeout=timeout, progress=advance
        )
    return Answer(result, lambda: _show(result, top), problem.pathway, setup.inputs(problem))


def register(app: typer.Typer) -> None:
    app.command()(analysis(suggest))


def _show(result: "Suggestions", top: int) -> None:
    from symbio.abduction.wording import step_name

    useful = result.useful
    if not useful:
        print("No measurement is expected to tell anything of the other levels.")
        return
    print(f"Measure {useful[0][0].species} next. If only once, then at {step_name(result.problem, useful[0][1])}.\n")
    print_table(
        ["rank", "species", "gain (bits)", "best at", "gain then", "tells most of"],
        (
            [
                each.rank,
                each.species,
                each.gain,
                step_name(result.problem, step),
                each.step_gains[step],
                ", ".join(each.informs),
            ]
            for each, step in useful[:top]
        ),
    )
    if len(useful) > top:
        print(f"  ... and {len(useful) - top} more, which --top, --csv and --json have.")
