"""`symbio crosscheck`"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table, progress
from symbio.cli.problem import ProblemOptions, Timeout

if TYPE_CHECKING:
    from symbio.abduction import Problem
    from symbio.crosscheck.abduction import CrossCheck, Simulated
    from symbio.crosscheck.recovery import Reading, Score

_MOST_DISAGREEMENTS = 15


def crosscheck(
    setup: ProblemOptions,
    groups: Annotated[
        int | None, typer.Option(min=2, help="Hide the metabolites in this many random groups, to save time.")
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

    problem = setup.prepare()
    if setup.known:
        left_out = "The knowledge base's assumed and abduced facts are left out, as they may rest on what is hidden."
        problem = replace(problem, notes=(*problem.notes, left_out))
    with progress("Hiding metabolites") as advance:
        result = cross_check(
            problem,
            groups=groups,
            simulate=simulate,
            start=start,
            fold=fold,
            time_limit=time_limit,
            timeout=timeout,
            progress=advance,
            levels=problem.level_count if setup.kb else setup.levels,
            seed=setup.seed,
        )
    return Answer(result, lambda: _show(result), problem.pathway, setup.inputs(problem))


def register(app: typer.Typer) -> None:
    app.command()(analysis(crosscheck))


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _show_scores(scores: "dict[str, Score]") -> None:
    first = scores["abduced"]
    print_table(
        ["", f"direction ({first.moved} moved)", "up, same or down", "exact level", "median error"],
        ([method.replace("_", " "), *each.figures()] for method, each in scores.items()),
    )
    if first.answered is not None and first.answered < 1:
        print(f"The rules derive a level for {_share(first.answered)} of the values.")


def _show(result: "CrossCheck") -> None:
    problem = result.problem
    print(f"{problem.pathway.name}: rules {problem.encoding.name}; {problem.scale} scale; {len(problem.times)} steps.")
    if result.comparisons:
        print(f"\nRecovery of {len(result.comparisons)} values of {len(result.hidden)} hidden metabolites:")
        _show_scores(result.overall)
        print("\nEach metabolite (abduced / no change / nearest measured):")
        print_table(
            ["hidden", "values", "moved", "direction", "up, same or down", "exact level"],
            (
                [name, scores["abduced"].values, scores["abduced"].moved]
                + [
                    " / ".join(f"{_share(getattr(each, figure)):>4}" for each in scores.values())
                    for figure in ("direction", "three_way", "level")
                ]
                for name, scores in result.by_species.items()
            ),
        )
    if result.simulated:
        _show_simulation(result.simulated, problem)


def _show_simulation(simulated: "Simulated", problem: "Problem") -> None:
    from symbio.abduction.wording import step_name

    def text(reading: "Reading") -> str:
        if problem.scale == "relative" and reading.value:
            return f"x{reading.value:.2f} {reading.way}"
        return f"{reading.value:.3g} (level {reading.level})" if reading.value else reading.way or "-"

    fit, wrong = simulated.fit, simulated.disagreements
    print(f"\nSimulated: {simulated.experiment}.")
    if fit.values:
        print(f"Against the measurements: direction {_share(fit.direction)}; up, same or down {_share(fit.three_way)}.")
    if not simulated.comparisons:
        print("It leaves no unmeasured metabolite to compare.")
        return
    print(f"\nAgreement with {len(simulated.comparisons)} simulated values of unmeasured metabolites:")
    _show_scores(simulated.overall)
    if wrong:
        print(f"\nDisagreements ({len(wrong)}), the largest first:")
        print_table(
            ["species", "when", "abduced", "simulated", "P(simulated level)"],
            (
                [
                    each.species,
                    step_name(problem, each.step),
                    text(each.guesses["abduced"]),
                    text(each.truth),
                    _share(each.probability),
                ]
                for each in wrong[:_MOST_DISAGREEMENTS]
            ),
        )
    if len(wrong) > _MOST_DISAGREEMENTS:
        print(f"  ... and {len(wrong) - _MOST_DISAGREEMENTS} more, which --json has.")
