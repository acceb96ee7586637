"""The facts that an encoding reads. docs/encodings.md lists them."""

from __future__ import annotations

from symbio.abduction.problem import Problem
from symbio.discretization import Discretization
from symbio.pathway import quote, to_facts


def problem_facts(problem: Problem, changes: Discretization | None, seed: int) -> str:
    lines = [
        to_facts(problem.pathway, structure_only=True),
        f"scale({problem.scale}). level(0..{problem.level_count - 1}). step(0..{len(problem.times) - 1}).",
        *(f"observed({quote(species)},{level},{step})." for species, level, step in problem.observed),
        *(f"currency({quote(species)})." for species in problem.currency),
    ]
    if problem.stimulus is not None:
        lines.append(f"stimulus({quote(problem.stimulus)}).")
    return "\n".join(lines) + "\n"
