"""From a prepared problem to its answer: ground, compile, learn, rank and select."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal

from clingo import Symbol

from symbio.abduction.conflicts import STAGE, contradiction, kept_evidence
from symbio.abduction.engine.grounding import BrokenContract, ground
from symbio.abduction.engine.independent import independent_probabilities
from symbio.abduction.engine.learning import Fit, Parameters, learn, weights_of
from symbio.abduction.engine.likeliest import likeliest
from symbio.abduction.engine.limits import Deadline, TooWide, Unsatisfiable
from symbio.abduction.engine.minimal import MinimalHypotheses, Ranked
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.enhancement import Selection, select
from symbio.abduction.findings import assumptions_of, marginals_of, unexplained_of, unused_of
from symbio.abduction.problem import Problem
from symbio.abduction.result import Abduction, Enhancement, Hypothesis
from symbio.abduction.wording import as_level, level_atom
from symbio.errors import InputError, LimitError

Ranking = Literal["tied", "independent"]

SURE = 0.9
_POOL_ATOMS = 20_000
_POOL = 200
"""Enhancement chooses from this many of the best hypotheses, or from fewer when they would hold too many atoms."""


def compile_worlds(problem: Problem, deadline: Deadline, facts: str | None = None, approximate: bool = False) -> Worlds:
    """Ground and compile the problem, or its encoding with other facts."""
    try:
        program = ground(problem.encoding.statements, facts or problem.facts, deadline)
        return Worlds(program, deadline, approximate)
    except BrokenContract as error:
        raise problem.encoding.located(error) from None
    except Unsatisfiable:
        broken = replace(problem, facts=facts or problem.facts)
        raise deadline.run(lambda: contradiction(broken, program.monotone), STAGE) from None
    except (TooWide, RecursionError):
        raise LimitError(
            "The rules for one species read too many others at once. Set hubs aside with --currency."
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
    approximate: bool = False,
    seed: int = 0,
    deadline: Deadline | None = None,
    unaided: Worlds | None = None,
) -> Abduction:
    """Answer a problem. With `top` at 0 it gives the marginals alone.

    `known` atoms are accepted knowledge: they hold in every world, but are no evidence for EM. `parameters` are used
    in place of learning, and the kinds that they leave out keep their priors. `unaided` saves compiling again: it is
    the worlds of an earlier answer to this problem, with nothing known.
    """
    deadline, notes = deadline or Deadline(), [*problem.notes, *problem.encoding.check(problem.pathway)]
    unaided = unaided or compile_worlds(problem, deadline, approximate=approximate)
    try:
        worlds = unaided.knowing(known) if known else unaided
    except Unsatisfiable:
        monotone, kept = unaided.program.monotone, kept_evidence(unaided)
        raise deadline.run(lambda: contradiction(problem, monotone, known, kept), STAGE) from None
    if parameters is None:
        others = [compile_worlds(problem, deadline, facts, approximate=approximate) for facts in problem.other_facts]
        fit = learn([(each.program.groups, each.inference) for each in (unaided, *others)], deadline)
    else:
        fit = Fit(parameters, (), True)
    weights = weights_of(worlds.program.groups, worlds.inference, fit.parameters)
    probabilities = worlds.inference.run(weights)[1]
    marginals = marginals_of(problem, worlds, weights, probabilities)
    notes += [*_stray_levels(problem, worlds), *_inference_notes(worlds, fit)]

    count, ranked, proved = None, list[Ranked](), True
    if top and worlds.partial:
        minimal = MinimalHypotheses(worlds, deadline)
        count, proved = minimal.count, minimal.count is not None
        if ranking == "tied":
            chances = minimal.atom_probabilities(worlds, probabilities)
        elif proved:
            chances = independent_probabilities(minimal, restarts, seed, deadline)
        else:
            raise LimitError("The hypotheses are too entangled for one diagram. Leave out --ranking independent.")
        ranked = minimal.best(chances, max(top, min(_POOL, _POOL_ATOMS // (1 + len(minimal.sizes)))))
        if not proved:
            notes.append(
                "The hypotheses are too entangled to count. Those listed are minimal, but may not be the best."
            )
    elif top:
        if ranking != "tied":
            raise InputError(f"--ranking {ranking} needs a monotone encoding, such as michaelis_menten.")
        hidden = {(marginal.species, marginal.step) for marginal in marginals if not marginal.measured}
        ranked, proved = likeliest(worlds, weights, probabilities, hidden, top, deadline)
        if not proved:
            notes.append("The hypotheses come from a local search, so a likelier one may exist.")
    if worlds.explains_nothing:
        count, ranked = 0, []
    if not worlds.program.evidence:
        notes.append("The rules ask for no observation to be explained.")
    if count is not None and count > top:
        notes.append(f"Only the best {top} hypotheses are listed; --top changes that.")

    chosen = select(worlds, ranked, selection, deadline)
    added = dict.fromkeys(atom for index in chosen for atom in ranked[index].atoms)
    if not worlds.partial:  # a whole assignment is never likely, so only its sure levels are offered
        sure = {(m.species, m.level, m.step) for m in marginals if max(m.probabilities) >= SURE}
        added = dict.fromkeys(atom for atom in added if as_level(atom) in sure)
    scores = list(accumulate((entry.log_score for entry in ranked[:top]), min))  # ties can differ in the last digits
    return Abduction(
        problem=problem,
        count=count,
        exact=proved and not worlds.inference.beliefs,
        hypotheses=tuple(Hypothesis(index + 1, score, ranked[index].atoms) for index, score in enumerate(scores)),
        marginals=marginals,
        unexplained=unexplained_of(worlds),
        assumptions=assumptions_of(worlds, weights, probabilities),
        unused=unused_of(worlds.program),
        enhancement=Enhancement(selection, tuple(index + 1 for index in chosen), tuple(added), len(ranked)),
        fit=fit,
        worlds=worlds,
        notes=tuple(notes),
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
        notes.append(f"The probabilities are approximate: they come from belief propagation{settled}.")
    if not fit.converged:
        notes.append(f"EM was stopped after {len(fit.objectives)} rounds, before it had converged.")
    if worlds.undecided:
        names = ", ".join(str(worlds.program.groups[index].name) for index in worlds.undecided)
        notes.append(f"The data rule out every alternative of {names}, so none is assumed there.")
    return notes
