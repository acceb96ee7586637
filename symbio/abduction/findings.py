"""What the data call for, and what the rules could not explain or use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from clingo import Function, String, Symbol

from symbio.abduction.engine.grounding import GroundProgram, symbols_of
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.problem import Problem
from symbio.abduction.sentences import Sentence, Speaker
from symbio.abduction.wording import as_level, cell_of
from symbio.asp import unquote

_SUPPORTED = 0.7
_GROSS, _INTERVALS = np.log(2), 2.5
"""A miss is gross when it is over two-fold, and this many times as far out as the end of its 80% interval."""


@dataclass(frozen=True)
class Unexplained:
    """An observation that was set aside."""

    species: str
    level: int | None
    step: int | None
    reason: str


@dataclass(frozen=True)
class Surprise:
    """A measured species that the pathway does not account for."""

    species: str
    steps: tuple[int, ...]
    sentence: Sentence
    probability: float | None
    """Of the assumption that it takes. None where it is the forecast that missed."""
    remedies: tuple[Sentence, ...]
    """What might account for it."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"sentence": str(self.sentence), "remedies": list(map(str, self.remedies))}


def surprises_of(
    problem: Problem, program: GroundProgram, assumptions: Sequence[tuple[Symbol, float]]
) -> tuple[Surprise, ...]:
    """Return the forecast's gross misses, and then the likely assumptions, for which the rules know a remedy/2."""
    speaker, remedies = Speaker(problem), defaultdict(list)
    for subject, way in program.declared("remedy"):
        remedies[subject].append(way)

    def ways(atoms: Iterable[Symbol]) -> tuple[Sentence, ...]:
        known = (way for atom in atoms for way in sorted(symbols_of(remedies[str(atom)])))
        return tuple(map(speaker.about, dict.fromkeys(known)))

    found: dict[tuple[str, Sentence], list[tuple[int, float, Symbol]]] = defaultdict(list)
    for atom, chance in sorted(assumptions, key=lambda each: -each[1]):
        if str(atom) in remedies and (cell := cell_of(atom)):
            found[cell[0], speaker.about(atom)].append((cell[1], chance, atom))
    surprises = [
        Surprise(species, steps, speaker.about(atom), None, ways([atom]))
        for species, steps, side in _misses(problem)
        if str(atom := Function(side, [String(species)])) in remedies
    ]
    for (species, sentence), cases in found.items():
        steps, chances, atoms = zip(*cases, strict=True)
        surprises.append(Surprise(species, tuple(sorted(steps)), sentence, max(chances), ways(atoms)))
    return tuple(surprises)


def _misses(problem: Problem) -> list[tuple[str, tuple[int, ...], str]]:
    """Return the species that lie far outside what is predicted while they are hidden, the worst first."""
    if (held := problem.held_out) is None:
        return []
    errors = np.nan_to_num(held.measured - held.predicted)
    reach = np.where(errors > 0, held.high - held.predicted, held.predicted - held.low)
    far = (np.abs(errors) > _GROSS) & (np.abs(errors) > _INTERVALS * reach)
    found = []
    for row in np.argsort(-np.abs(errors * far).sum(1), kind="stable")[: far.any(1).sum()]:
        sign = np.sign(errors[row] @ far[row])
        steps = tuple((1 + np.flatnonzero(far[row] & (errors[row] * sign > 0))).tolist())
        found.append((held.species[row], steps, "higher" if sign > 0 else "lower"))
    return found


def assumptions_of(posterior: Posterior) -> tuple[tuple[Symbol, float], ...]:
    """Return the alternatives of learned kinds, other than levels, that the data turn from unlikely to likely."""
    groups, inference, found = posterior.worlds.program.groups, posterior.worlds.inference, []
    weights, probabilities = posterior.weights, posterior.of_literals
    for literal in np.flatnonzero((weights < 0.5) & (probabilities > _SUPPORTED)).tolist():
        index = inference.owner[literal]
        group, value = groups[index], literal - inference.bases[index]
        if group.kind and value < len(group.symbols) and group.symbols[value].name != "conc":
            found.append((group.symbols[value], float(probabilities[literal])))
    return tuple(found)


def unexplained_of(worlds: Worlds) -> tuple[Unexplained, ...]:
    evidence, reasons = worlds.program.evidence, defaultdict(list)
    for subject, when, text in worlds.program.declared("reason"):
        reasons[unquote(subject), when].append(unquote(text))

    def named(atom: Symbol, step: int | None) -> str:
        level = as_level(atom)
        if level is None:
            return str(atom)
        return f"{level.species}={level.level}" + ("" if level.step == step else f" at step {level.step}")

    found = []
    for index, rivals in sorted(worlds.unexplained.items()):
        species, level, step = as_level(evidence[index]) or (str(evidence[index]), None, None)
        if rivals is None:
            reason = (
                "; ".join(sorted(reasons[species, str(step)])) or "no rule leads there from what was measured before"
            )
        elif rivals:
            reason = "it cannot be explained together with " + ", ".join(
                named(evidence[other], step) for other in rivals
            )
        else:
            reason = "each explanation breaks a constraint, such as one level for a species at a time"
        found.append(Unexplained(species, level, step, reason))
    return tuple(sorted(found, key=lambda observation: (observation.species, observation.step or 0)))


def unused_of(program: GroundProgram) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((unquote(reaction), unquote(reason)) for reaction, reason in program.declared("unused")))


def idle_rules(problem: Problem, program: GroundProgram) -> list[str]:
    """Name each of the user's rules whose conditions no world can meet."""
    rules = problem.encoding.watched
    places = {rule.place for index, rule in enumerate(rules) if f"_applies({index})" in program.atoms}
    return [
        f"{rule.place}: this rule has no effect, as its conditions can never hold with this pathway and these data."
        for rule in rules
        if rule.place not in places
    ]
