"""From a prepared problem to its answer: ground, compile, learn, rank and select."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from clingo import Symbol

from symbio.abduction.conflicts import STAGE, contradiction
from symbio.abduction.engine.grounding import ground
from symbio.abduction.engine.learning import Fit, Parameters, learn
from symbio.abduction.engine.limits import TooWide, Unsatisfiable
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.enhancement import Selection, enhancement_of
from symbio.abduction.facts import facts_of
from symbio.abduction.findings import idle_rules
from symbio.abduction.marginals import Marginals
from symbio.abduction.problem import Problem
from symbio.abduction.ranking import Ranker, Ranking
from symbio.abduction.result import Abduction
from symbio.abduction.wording import cell_of, level_atom
from symbio.encoding.model import BrokenContract, size_of
from symbio.errors import InputError, LimitError, require_choice
from symbio.progress import Deadline
from symbio.wording.remarks import Routine


def compile_worlds(problem: Problem, deadline: Deadline) -> Worlds:
    """Ground and compile the problem."""
    share = len(problem.grounded) / max(len(problem.pathway.species), 1)
    size = round(share * size_of(problem.pathway)) * len(problem.times) * problem.level_count
    try:
        program = ground(problem.encoding, facts_of(problem), size, deadline)
        return Worlds(program, deadline)
    except BrokenContract as error:
        raise problem.encoding.located(error) from None
    except Unsatisfiable:
        raise deadline.run(lambda: contradiction(problem, program.monotone), STAGE) from None
    except (TooWide, RecursionError):
        raise LimitError(
            "The rules for one species read too many others at once. Set hubs aside with `currency=`."
        ) from None


def solve(
    problem: Problem,
    *,
    top: int = 10,
    known: Sequence[Symbol] = (),
    parameters: Parameters | None = None,
    ranking: Ranking = "tied",
    restarts: int = 10_000,
    selection: Selection = "greedy",
    seed: int = 0,
    deadline: Deadline | None = None,
) -> Abduction:
    """Answer a problem. With `top` at 0 it gives the marginals alone.

    `known` atoms are accepted knowledge: they hold in every world, but are no evidence for EM. `parameters` are used
    in place of learning, and the kinds that they leave out keep their priors. The other arguments are those of
    `abduce`.
    """
    require_choice("ranking", ranking, get_args(Ranking))
    if top < 0 or restarts < 1:
        raise InputError("`top=` must be 0 or more, and `restarts=` 1 or more.")
    deadline = deadline or Deadline()
    problem = problem.focused({cell[0] for atom in known if (cell := cell_of(atom))})
    worlds = compile_worlds(problem, deadline)
    answer_all = problem.setup is not None and problem.setup.experiment is None
    others = [compile_worlds(each, deadline) for each in problem.others if answer_all or parameters is None]
    if parameters is None:
        fit = learn([(each.program.groups, each.inference) for each in (worlds, *others)], deadline)
    else:
        fit = Fit(parameters, (), True)
    worlds = _knowing(problem, worlds, known, deadline)
    result = _answer(problem, worlds, fit, Ranker(top, ranking, restarts, seed), selection, deadline)
    if not answer_all:
        return result
    pairs = zip(problem.others, others, strict=True)
    return replace(result, others=tuple(_answer(*pair, fit, Ranker(0), selection, deadline) for pair in pairs))


def solve_knowing(
    unaided: Abduction, known: Sequence[Symbol], *, top: int = 0, selection: Selection = "greedy"
) -> Abduction:
    """Answer a problem again with these atoms accepted, without compiling or learning again."""
    worlds = _knowing(unaided.problem, unaided.worlds, known, Deadline())
    return _answer(unaided.problem, worlds, unaided.fit, Ranker(top), selection, Deadline())


def _knowing(problem: Problem, worlds: Worlds, known: Sequence[Symbol], deadline: Deadline) -> Worlds:
    try:
        return worlds.knowing(known) if known else worlds
    except Unsatisfiable:
        monotone = worlds.program.monotone
        raise deadline.run(lambda: contradiction(problem, monotone, known, worlds.explained), STAGE) from None


def _answer(
    problem: Problem, worlds: Worlds, fit: Fit, ranker: Ranker, selection: Selection, deadline: Deadline
) -> Abduction:
    posterior = Posterior(worlds, fit.parameters)
    marginals = Marginals(problem, posterior)
    notes = [*problem.notes, *problem.encoding.check(problem.pathway)]
    notes += [*_stray_levels(problem, worlds), *idle_rules(problem, worlds.program), *_inference_notes(worlds, fit)]
    if problem.part is not None:
        notes.append(
            f"The rules were applied to {len(problem.grounded)} of the {len(problem.pathway.species)} species, around "
            'the measured ones. The others have the forecast alone. `focus=` adds species, and `focus="all"` takes all.'
        )
    pool = ranker.rank(problem, posterior, marginals, deadline)
    if pool.doubt:
        notes.append(pool.doubt)
    if not worlds.program.evidence:
        notes.append("The rules ask for no observation to be explained.")
    if pool.total is not None and pool.total > ranker.top:
        notes.append(f"Only the best {ranker.top} hypotheses are listed; `top=` changes that.")
    return Abduction(
        problem=problem,
        count=pool.total,
        exact=not pool.doubt and not worlds.inference.beliefs,
        hypotheses=pool.best(ranker.top),
        enhancement=enhancement_of(worlds, pool.ranked, marginals, selection, deadline),
        fit=fit,
        posterior=posterior,
        levels=marginals,
        notes=tuple(dict.fromkeys(notes)),
        seconds_left=deadline.left,
    )


def _stray_levels(problem: Problem, worlds: Worlds) -> list[str]:
    count, steps = problem.level_count, len(problem.times)
    for (species, step), levels in worlds.program.levels.items():
        for level in levels:
            if not (0 <= level < count and 0 <= step < steps):
                return [
                    f"The rules can derive {level_atom(species, level, step)}, but only levels 0 to {count - 1} at "
                    f"steps 0 to {steps - 1} are reported. Add level(L) or step(T) to the rule that goes past them."
                ]
    return []


def _inference_notes(worlds: Worlds, fit: Fit) -> list[str]:
    notes = []
    if beliefs := worlds.inference.beliefs:
        settled = "" if beliefs.converged else ", which had not settled when it was stopped"
        note = f"The probabilities are approximate: they come from belief propagation{settled}."
        notes.append(Routine(note) if beliefs.converged else note)
    if not fit.converged:
        notes.append(f"EM was stopped after {len(fit.objectives)} rounds, before it had converged.")
    if worlds.undecided:
        names = ", ".join(worlds.undecided_groups)
        notes.append(f"The data rule out every alternative of {names}, so none is assumed there.")
    return notes
