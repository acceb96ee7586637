"""`symbio report`: every analysis that applies to a pathway, on one page."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_records, progress
from symbio.cli.problem import ProblemOptions
from symbio.errors import SymbioError
from symbio.progress import Progress

if TYPE_CHECKING:
    from symbio.pathway import Pathway
    from symbio.results import Result

_FOLD = 2.0
_MOST_REACTIONS, _MOST_SPECIES = 120, 150
"""Past these, every reaction and every pair are more than a reader can use."""


def report(
    setup: ProblemOptions,
    reactions: Annotated[
        list[str] | None, typer.Option("--reaction", metavar="ID", help="A reaction to change. Default: each in turn.")
    ] = None,
    fold: Annotated[float, typer.Option(help="What multiplies the rate: 2 doubles, 0.5 halves, 0 knocks out.")] = _FOLD,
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
    from symbio.knowledge import KnowledgeBase
    from symbio.pathway import load, source_files
    from symbio.pathway.summary import summarize
    from symbio.report.overview import Overview

    problem = None
    if setup.pathway and not (setup.data or setup.kb):
        pathway = load(setup.pathway).with_currency(setup.currency or (), setup.not_currency or ())
    if not setup.pathway or setup.data or setup.kb or pathway.observed:
        problem = setup.prepare()
        pathway = problem.pathway
    for reaction in reactions or ():
        pathway.get_reaction(reaction)
    pathway.species_ids(inputs)
    parts, status = _Parts(), 0

    if problem:
        from symbio.abduction import solve
        from symbio.crosscheck.abduction import cross_check
        from symbio.suggest import suggest_measurement

        parts.results["abduce"] = abduced = solve(problem, top=top, known=setup.known, seed=setup.seed)
        status = int(abduced.explains_nothing)
        if len(pathway.species) <= _MOST_SPECIES:
            checking = partial(cross_check, problem, simulate=simulate, time_limit=time_limit)
            parts.run("crosscheck", partial(checking, levels=setup.levels, seed=setup.seed))
            parts.run("suggest", partial(suggest_measurement, problem, known=setup.known, seed=setup.seed))
        else:
            reason = f"with over {_MOST_SPECIES} species this is slow, so run it on its own."
            parts.skipped |= dict.fromkeys(("crosscheck", "suggest"), reason)
    else:
        parts.results["info"] = summarize(pathway)
        parts.skipped["abduce"] = "it needs --data."
    if folder := setup.kb:
        parts.run("kb log", lambda progress: KnowledgeBase(folder).log())
    if changes:
        from symbio.perturbation import diagnose

        parts.results["diagnose"] = diagnose(pathway, changes, name_map=setup.name_map, seed=setup.seed)
    _from_structure(parts, pathway, reactions, fold, inputs, setup.seed, simulate, time_limit)
    parts.results.setdefault("info", summarize(pathway))

    notes = (note for result in parts.results.values() for note in result.notes)
    overview = Overview(parts.results, parts.skipped, tuple(dict.fromkeys(notes)))
    files = setup.inputs(problem) if problem else source_files(setup.pathway or [])
    return Answer(overview, lambda: print_records(overview.rows()), pathway, files, status)


class _Parts:
    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self.skipped: dict[str, str] = {}

    def run(self, name: str, analyse: "Callable[..., Result]") -> None:
        """An analysis that has no answer here is left out with its reason, and the others go on."""
        try:
            with progress(name) as advance:
                self.results[name] = analyse(progress=advance)
        except SymbioError as error:
            self.skipped[name] = str(error)


def _from_structure(
    parts: _Parts,
    pathway: "Pathway",
    reactions: list[str] | None,
    fold: float,
    inputs: list[str] | None,
    seed: int,
    simulate: bool,
    time_limit: float,
) -> None:
    from symbio.crosscheck.perturbation import check_perturbation
    from symbio.crosscheck.robustness import check_robustness
    from symbio.perturbation import perturb

    def effects(progress: Progress) -> "Result":
        predicted = perturb(pathway, reactions or None, fold, seed=seed, progress=progress)
        return check_perturbation(predicted, simulate=simulate, time_limit=time_limit, progress=progress)

    if reactions or fold != _FOLD:  # what was asked for is never left out
        with progress("perturb") as advance:
            parts.results["perturb"] = effects(advance)
    elif len(pathway.reactions) <= _MOST_REACTIONS:
        parts.run("perturb", effects)
    else:
        parts.skipped["perturb"] = f"with over {_MOST_REACTIONS} reactions, choose some with --reaction."
    if inputs or len(pathway.species) <= _MOST_SPECIES:
        parts.run("robustness", partial(check_robustness, pathway, inputs, simulate=simulate, time_limit=time_limit))
    else:
        parts.skipped["robustness"] = f"with over {_MOST_SPECIES} species, choose some with --input."


def _new_page() -> Path:
    names = (Path("report.html" if number == 1 else f"report-{number}.html") for number in count(1))
    return next(path for path in names if not path.exists())


def register(app: typer.Typer) -> None:
    app.command()(analysis(report, page=_new_page))
