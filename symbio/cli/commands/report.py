"""`symbio report`: every analysis that applies to a pathway, on one page."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import symbio
from symbio.cli import options
from symbio.cli.output import Answer, analysis, progress
from symbio.cli.problem import ProblemOptions
from symbio.presentation import present, title_of
from symbio.presentation.blocks import Block, Finding, Text
from symbio.presentation.names import Names

if TYPE_CHECKING:
    from symbio.overview import Overview


def report(
    setup: ProblemOptions,
    reactions: Annotated[
        list[str] | None, typer.Option("--reaction", metavar="ID", help="A reaction to change. Default: each in turn.")
    ] = None,
    genes: Annotated[list[str] | None, typer.Option("--gene", metavar="GENE", help="A gene to change.")] = None,
    fold: Annotated[float, typer.Option(help="What multiplies the rate: 2 doubles, 0.5 halves, 0 knocks out.")] = 2.0,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="SPECIES", help="The species whose initial amount varies. Default: each."),
    ] = None,
    changes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fold changes between two conditions, to diagnose.")
    ] = None,
    top: options.Top = 10,
    simulate: options.Simulate = True,
    time_limit: options.TimeLimit = 120.0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.html", help="The page. Default: a new report.html here."),
    ] = None,
) -> Answer:
    """Run every analysis that applies to a pathway and its data, and write one page that works offline.

    Example: symbio report --pathway ecoli_glycolysis --data ecoli_glycolysis/pulse.csv -o pulse.html
    """
    from symbio.encoding import rule_paths
    from symbio.overview import survey
    from symbio.pathway import source_files

    problem = setup.prepare() if setup.data or setup.kb or (pathway := setup.load()).observed else None
    with progress("Analyses") as advance:
        result = survey(
            problem or pathway,
            reactions=reactions,
            genes=genes,
            fold=fold,
            inputs=inputs,
            changes=changes,
            kb=symbio.KnowledgeBase(setup.kb) if setup.kb else None,
            known=setup.known if problem else (),
            top=top,
            simulate=simulate,
            time_limit=time_limit,
            progress=advance,
            encoding=setup.encoding,
            name_map=setup.name_map,
            seed=setup.seed,
        )
    unexplained = getattr(result.results.get("abduce"), "explains_nothing", False)
    files = setup.inputs(problem) if problem else source_files(setup.pathway or []) | rule_paths(setup.encoding)
    return Answer(result, result.pathway, files, int(unexplained), view=_in_short)


def _in_short(result: "Overview", names: Names) -> Iterator[Block]:
    for part in result.results.values():
        if isinstance(found := next(present(part, names)), Finding):
            yield Text(title_of(part), [line for line in found if line])
    yield from present(result, names)


def _new_page() -> Path:
    names = (Path("report.html" if number == 1 else f"report-{number}.html") for number in count(1))
    return next(path for path in names if not path.exists())


def register(app: typer.Typer) -> None:
    app.command()(analysis(report, page=_new_page))
