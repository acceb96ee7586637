"""Which hypotheses to add to a knowledge base: the two selections of Synnaeve et al., section 5."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from clingo import Symbol

from symbio.abduction.engine.minimal import Ranked
from symbio.abduction.engine.sat import Clauses, satisfiable
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.marginals import Marginal, Marginals
from symbio.abduction.wording import level_atom
from symbio.errors import require_choice
from symbio.progress import Deadline

Selection = Literal["greedy", "bic"]
SURE = 0.9


@dataclass(frozen=True)
class Enhancement:
    """What would be added to a knowledge base."""

    selection: str
    ranks: tuple[int, ...]
    symbols: tuple[Symbol, ...]
    considered: int
    """How many of the best hypotheses the selection chose from."""


def enhancement_of(
    worlds: Worlds,
    hypotheses: Sequence[Ranked],
    marginals: Marginals,
    selection: Selection,
    deadline: Deadline,
) -> Enhancement:
    require_choice("selection", selection, get_args(Selection))
    chosen = _select(worlds, hypotheses, selection, deadline)
    added = list(dict.fromkeys(atom for index in chosen for atom in hypotheses[index].atoms))
    if added and not worlds.program.monotone:  # a whole assignment is never likely, so only its sure levels are offered
        findings = filter(is_finding, marginals.grounded)
        sure = {
            level_atom(each.species, level, each.step)
            for each in findings
            for level, chance in enumerate(each.probabilities)
            if chance >= SURE
        }
        added = [atom for atom in added if atom in sure]
    return Enhancement(selection, tuple(index + 1 for index in chosen), tuple(added), len(hypotheses))


def is_finding(marginal: Marginal) -> bool:
    """A species that stays put only because it is held fixed or cut off from the data is no knowledge to accept."""
    return marginal.p_up is None or marginal.status not in ("assumed", "unconstrained")


def _select(worlds: Worlds, hypotheses: Sequence[Ranked], selection: Selection, deadline: Deadline) -> list[int]:
    """Return the indices of the hypotheses to add. They come best first, and so does the answer."""
    if not any(hypothesis.atoms for hypothesis in hypotheses):
        return []
    if worlds.monotone_network is None or len(hypotheses) == 1:
        return [0]  # two whole assignments of the unmeasured levels always contradict each other
    clauses = Clauses(worlds.monotone_network.sizes, worlds.explaining)
    place = {
        atom: (variable, value)
        for variable, group in enumerate(worlds.program.groups)
        for value, atom in enumerate(group.symbols)
    }
    literals = [[clauses.literal(*place[atom]) for atom in hypothesis.atoms] for hypothesis in hypotheses]
    if selection == "greedy":
        return _greedy(clauses, literals, deadline)
    return _bic(clauses, literals, [hypothesis.log_score for hypothesis in hypotheses], len(place), deadline)


def _greedy(clauses: Clauses, hypotheses: Sequence[list[int]], deadline: Deadline) -> list[int]:
    """Algorithm 1: take each hypothesis in turn that has something new, and is consistent with what is known."""
    taken, knowledge = [], set[int]()
    with clauses.solver() as solver:
        for index, literals in enumerate(hypotheses):
            discovered = [literal for literal in literals if literal not in knowledge]
            if discovered and satisfiable(solver, discovered, deadline):
                taken.append(index)
                knowledge.update(discovered)
                solver.append_formula([[literal] for literal in discovered])
    return taken


def _bic(
    clauses: Clauses, hypotheses: Sequence[list[int]], log_scores: Sequence[float], abducibles: int, deadline: Deadline
) -> list[int]:
    """Minimise -2 ln(product of scores) + λ(k - n), for k hypotheses that cover n abducibles; λ = ln(abducibles)."""
    penalty, precision = math.log(max(abducibles, 2)), 1000
    taken = [clauses.fresh() for _ in hypotheses]
    clauses.clauses.append(taken)
    sources: dict[int, list[int]] = {}
    for take, literals in zip(taken, hypotheses, strict=True):
        for literal in literals:
            clauses.clauses.append([-take, literal])
            sources.setdefault(literal, []).append(take)
    wishes = [(-take, round(precision * (penalty - 2 * score))) for take, score in zip(taken, log_scores, strict=True)]
    for takes in sources.values():
        covered = clauses.fresh()
        clauses.clauses.append([-covered, *takes])
        wishes.append((covered, round(precision * penalty)))
    model = clauses.optimum(wishes, deadline)
    return [index for index, take in enumerate(taken) if take in model]
