"""Atoms in a biologist's words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from clingo import Function, Number, String, Symbol, SymbolType

if TYPE_CHECKING:
    from symbio.abduction.problem import Problem

Cell = tuple[str, int]
"""A species and a step."""
_LEVEL_TYPES = [SymbolType.String, SymbolType.Number, SymbolType.Number]


def text_of(symbol: Symbol) -> str:
    """Return a string without its quotes, and any other term as it is written."""
    return symbol.string if symbol.type == SymbolType.String else str(symbol)


class Level(NamedTuple):
    species: str
    level: int
    step: int

    @property
    def cell(self) -> Cell:
        return self.species, self.step


@lru_cache(maxsize=1 << 16)
def level_atom(species: str, level: int, step: int) -> Symbol:
    return Function("conc", [String(species), Number(level), Number(step)])


def as_level(atom: Symbol) -> Level | None:
    """Return the species, level and step of an atom shaped like conc/3."""
    arguments = atom.arguments if atom.type == SymbolType.Function else []
    if [argument.type for argument in arguments] != _LEVEL_TYPES:
        return None
    return Level(arguments[0].string, arguments[1].number, arguments[2].number)


@lru_cache(maxsize=1 << 16)  # taking one of clingo's symbols apart is slow, and hypotheses share most of their atoms
def level_in(atom: Symbol) -> Level | None:
    """Return the species, level and step of a conc/3 atom."""
    return as_level(atom) if atom.match("conc", 3) else None


def cell_of(atom: Symbol) -> Cell | None:
    """Return what an atom is about, when it starts with a species and ends with a step, as observed/3 does."""
    arguments = atom.arguments if atom.type == SymbolType.Function else []
    if len(arguments) > 1 and (arguments[0].type, arguments[-1].type) == (SymbolType.String, SymbolType.Number):
        return arguments[0].string, arguments[-1].number
    return None


def as_measurements(problem: Problem, evidence: Iterable[Symbol]) -> dict[Symbol, Symbol]:
    """Return the measured level that each piece of evidence stands for, or else the evidence itself."""
    observed = {(species, step): level_atom(species, level, step) for species, level, step in problem.observed}
    return {atom: observed[cell] if (cell := cell_of(atom)) in observed else atom for atom in evidence}


def step_name(problem: Problem, step: int) -> str:
    """Return "step 2", or "step 2 (t=5 s)" where the data have times."""
    time = problem.times[step] if 0 <= step < len(problem.times) else None
    unit = problem.time_unit
    return f"step {step}" + ("" if time is None else f" (t={time:.4g}{f' {unit}' if unit else ''})")


def level_name(problem: Problem, level: int) -> str:
    described = problem.levels and 0 <= level < problem.level_count and problem.levels.describe(level)
    return f"level {level}" + (f", {described}" if described else "")


def named(atoms: Iterable[Symbol], separator: str = ", ") -> str:
    """Return atoms as "f6p=0, g6p=2 at step 0; pep=2 at step 1"."""
    by_step, others = defaultdict(list), []
    for atom in atoms:
        if level := level_in(atom):
            by_step[level.step].append(f"{level.species}={level.level}")
        else:
            others.append(str(atom))
    steps = (f"{separator.join(sorted(by_step[step]))} at step {step}" for step in sorted(by_step))
    return separator.replace(",", ";").join([*steps, *others])
