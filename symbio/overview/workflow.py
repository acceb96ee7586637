"""Decides which analyses apply, and runs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from symbio.errors import SymbioError
from symbio.overview.result import Overview
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.pathway.summary import summarize
from symbio.progress import Progress, silently
from symbio.results import Result
from symbio.wording.remarks import Routine

if TYPE_CHECKING:
    from clingo import Symbol

    from symbio.abduction import Problem
    from symbio.knowledge import KnowledgeBase
    from symbio.measurements import Data

FOLD = 2.0
_MOST_REACTIONS, _MOST_SPECIES = 120, 150
"""Past these, every reaction and every pair are more than a reader can use."""


def survey(
    pathway: PathwayLike | Problem,
    measurements: Data | None = None,
    *,
    reactions: Sequence[str] | None = None,
    genes: Sequence[str] | None = None,
    fold: float = FOLD,
    inputs: Sequence[str] | None = None,
    changes: Data | None = None,
    kb: KnowledgeBase | None = None,
    known: Sequence[Symbol] = (),
    top: int = 10,
    simulate: bool = True,
    time_limit: float = 120.0,
    progress: Progress = silently,
    **settings: Any,
) -> Overview:
    """Run what `symbio report` runs. An analysis that has no answer here is left out with its reason.

    Args:
        pathway: A pathway, or a prepared problem.
        measurements: What `abduce`, `cross_check` and `suggest_measurement` work on.
        reactions, genes, fold: The changes for `perturb`. By default each reaction is doubled in turn.
        inputs: The species whose initial amounts `check_robustness` varies. By default each.
        changes: Fold changes for `diagnose`.
        kb, known: A knowledge base whose history is added, and the atoms that it has accepted.
        top: How many hypotheses to list.
        simulate, time_limit: Whether to simulate too where there are kinetics, and for how many seconds at most.
        progress: Called with the number of analyses done, and their total.
        settings: Those of `symbio.abduction.prepare`. Of a prepared problem, `name_map` and `seed` count.

    Returns:
        The `results` and the reasons for those `skipped`, by command. Its table has `analysis` and `outcome`.
    """
    from symbio.abduction import Problem, prepare
    from symbio.encoding import apply_rules

    problem = pathway if isinstance(pathway, Problem) else None
    network = problem.pathway if problem else as_pathway(pathway)
    if problem is None and (measurements is not None or network.observed):
        problem = prepare(network, measurements, **settings)
        network = problem.pathway
    if problem is None:
        network = apply_rules(network, settings.get("encoding"))
    for reaction in reactions or ():
        network.get_reaction(reaction)
    for gene in genes or ():
        network.get_gene(gene)
    network.species_ids(inputs)

    seed, simulating = settings.get("seed", 0), {"simulate": simulate, "time_limit": time_limit}
    plan: dict[str, Callable[[], Result] | str] = {}
    if problem:
        plan |= _of_data(problem, known, top, seed, simulating)
    else:
        plan |= {"info": partial(summarize, network), "abduce": "it needs `measurements=`."}
    if kb:
        plan["kb log"] = kb.log
    if changes is not None:
        from symbio.perturbation import diagnose

        plan["diagnose"] = partial(diagnose, network, changes, name_map=settings.get("name_map"), seed=seed)
    plan |= _of_structure(network, reactions, genes, fold, inputs, seed, simulating)
    plan.setdefault("info", partial(summarize, network))

    asked = {"abduce", "diagnose", *(["perturb"] if reactions or genes or fold != FOLD else [])}
    results, skipped = {}, {name: job for name, job in plan.items() if isinstance(job, str)}
    jobs = {name: job for name, job in plan.items() if not isinstance(job, str)}
    for done, (name, job) in enumerate(jobs.items()):
        progress(done, len(jobs))
        try:
            results[name] = job()
        except SymbioError as error:
            if name in asked:
                raise
            skipped[name] = str(error)
    # The notes of the first analysis are about the input. Each other one's stand beside it on the page.
    first, *others = (result.notes for result in results.values())
    notes = dict.fromkeys((*first, *(Routine(note) for own in others for note in own)))
    return Overview(network, results, skipped, tuple(notes))


def _of_data(
    problem: Problem, known: Sequence[Symbol], top: int, seed: int, simulating: dict[str, Any]
) -> dict[str, Callable[[], Result] | str]:
    from symbio.abduction import solve
    from symbio.crosscheck.abduction import cross_check
    from symbio.suggest import suggest_measurement

    small = len(problem.pathway.species) <= _MOST_SPECIES
    slow = f"with over {_MOST_SPECIES} species this is slow, so run it on its own."
    return {
        "abduce": partial(solve, problem, top=top, known=known, seed=seed),
        "crosscheck": partial(cross_check, problem, known=known, seed=seed, **simulating) if small else slow,
        "suggest": partial(suggest_measurement, problem, known=known, seed=seed) if small or problem.forecast else slow,
    }


def _of_structure(
    pathway: Pathway,
    reactions: Sequence[str] | None,
    genes: Sequence[str] | None,
    fold: float,
    inputs: Sequence[str] | None,
    seed: int,
    simulating: dict[str, Any],
) -> dict[str, Callable[[], Result] | str]:
    from symbio.crosscheck.perturbation import check_perturbation
    from symbio.crosscheck.robustness import check_robustness
    from symbio.perturbation import perturb

    def effects() -> Result:
        return check_perturbation(
            perturb(pathway, reactions or None, fold, genes=genes or None, seed=seed), **simulating
        )

    plan: dict[str, Callable[[], Result] | str] = {
        "perturb": effects,
        "robustness": partial(check_robustness, pathway, inputs, **simulating),
    }
    if not (reactions or genes) and fold == FOLD and len(pathway.reactions) > _MOST_REACTIONS:
        plan["perturb"] = f"with over {_MOST_REACTIONS} reactions, choose some with `genes=` or `reactions=`."
    if not inputs and len(pathway.species) > _MOST_SPECIES:
        plan["robustness"] = f"with over {_MOST_SPECIES} species, choose some with `inputs=`."
    return plan
