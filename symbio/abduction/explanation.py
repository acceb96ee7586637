"""Why a species has its level, and why not another."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from clingo import Function, Number, String, Symbol

from symbio.abduction.conflicts import Conflict, Switchboard, conflicts_of
from symbio.abduction.findings import Surprise
from symbio.abduction.marginals import Marginal
from symbio.abduction.problem import Problem
from symbio.abduction.result import Abduction
from symbio.abduction.sentences import Sentence, Speaker
from symbio.abduction.tracing import Step, Tracer
from symbio.abduction.wording import (
    Cell,
    as_measurements,
    cell_of,
    level_atom,
    level_name,
    named,
    step_name,
)
from symbio.errors import InputError
from symbio.measurements.matching import species_named
from symbio.results import Result
from symbio.wording.phrases import listed, percent


@dataclass(frozen=True)
class Alternative:
    """A level other than the one that is shown."""

    level: int
    probability: float
    reason: str
    conflict: Conflict | None = None


@dataclass(frozen=True)
class Reliance:
    """How much of a conclusion is the learned forecast's, and how much the rules'."""

    direction: Literal["up", "down", "same"]
    forecast: float
    """The probability of that direction by the forecast alone."""
    with_rules: float
    share: float
    """The forecast's part of the evidence: of the log odds that were gained over even chances for all three."""


@dataclass(frozen=True)
class Derivation:
    problem: Problem = field(repr=False)
    marginal: Marginal
    root: Step | None
    """None where the rules derive no level, or cannot explain the measured one."""
    helps: tuple[Symbol, ...] = ()
    """The measurements whose derivations use this level, in the same world."""
    remark: str = ""
    conflict: Conflict | None = None
    alternatives: tuple[Alternative, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    """The derivation in the encoding's own words, causes first."""
    reliance: Reliance | None = None
    """None where the forecast plays no part."""
    surprises: tuple[Surprise, ...] = ()

    def lines(self) -> list[str]:
        """Return the derivation as atoms and rule lines."""
        marginal, problem = self.marginal, self.problem
        heading = f"{marginal.species} at {step_name(problem, marginal.step)}: "
        if marginal.level is None:
            heading += "no level"
        else:
            heading += f"{level_name(problem, marginal.level)}; {marginal.status}"
            if marginal.status in ("likely", "uncertain", "unconstrained"):
                heading += f", {percent(marginal.probabilities[marginal.level])}"
        rare = [each for each in self.alternatives if 0 < each.probability < 0.01]
        rare = rare if len(rare) > 1 else []
        body = [
            *(["It was set aside." if self.conflict else self.remark] if self.remark else []),
            *(self.root.lines() if self.root else []),
            *(self.conflict.lines() if self.conflict else []),
            *([f"It helps to explain the measured {named(self.helps)}."] if self.helps else []),
            *(
                f"Why not {level_name(problem, each.level)}? {each.reason}"
                for each in self.alternatives
                if each not in rare
            ),
            *([f"Why not level {' or '.join(str(each.level) for each in rare)}? Each is under 1%."] if rare else []),
        ]
        return [heading, *(f"  {line}" for line in body)]

    def to_dict(self) -> dict[str, Any]:
        marginal = self.marginal
        return {
            "species": marginal.species,
            "step": marginal.step,
            "time": marginal.time,
            "level": marginal.level,
            "status": marginal.status,
            "probability": None if marginal.level is None else marginal.probabilities[marginal.level],
            "remark": self.remark or None,
            "sentences": list(map(str, self.sentences)),
            "forecast": self.reliance and vars(self.reliance),
            "derivation": self.root.rows() if self.root else [],
            "helps_explain": list(map(str, self.helps)),
            "conflict": self.conflict and self.conflict.to_dict(),
            "why_not": [
                {**vars(each), "conflict": each.conflict and each.conflict.to_dict()} for each in self.alternatives
            ],
        }


@dataclass(frozen=True)
class Explanation(Result):
    """`to_frame()` has a row for each atom of each derivation: `species`, `step`, the `atom`, `how` it holds, its
    `probability`, the `file`, `line` and `meaning` of its rule, and its `premises`."""

    derivations: tuple[Derivation, ...]
    """One for each step."""
    notes: tuple[str, ...]

    @property
    def problem(self) -> Problem:
        return self.derivations[0].problem

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"species": each.marginal.species, "step": each.marginal.step, **row, "premises": " ".join(row["premises"])}
            for each in self.derivations
            for row in (each.root.rows() if each.root else [])
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"explanations": [derivation.to_dict() for derivation in self.derivations]}


def _sentences(speaker: Speaker, root: Step) -> Iterator[Sentence]:
    for step in root.reasons_first():
        if step.rule and (template := step.rule.template) and len(step.values) == len(template.terms):
            values = dict(zip(template.terms, step.values, strict=True))
            yield speaker.fill(template, values, [each.atom for each in step.walk() if each.how != "absent"])


def _shown_change(tracer: Tracer, marginal: Marginal) -> list[Symbol]:
    """On the absolute scale a level is coarser than the change that is shown, and both are to be explained."""
    problem = tracer.result.problem
    if problem.changes is None or problem.scale == "relative" or marginal.fold is None:
        return []
    band = problem.changes.levels.level_of(marginal.fold) - problem.changes.levels.count // 2
    atom = Function("change", [String(marginal.species), Number(band), Number(marginal.step)])
    return [atom] if atom in tracer.result.probabilities else []


def _reliance(problem: Problem, marginal: Marginal) -> Reliance | None:
    inferred = marginal.step and marginal.status not in ("measured", "accepted", "assumed")
    if not inferred or problem.forecast is None or marginal.p_up is None or marginal.p_down is None:
        return None
    bands = problem.forecast_bands[problem.pathway.species_index[marginal.species], marginal.step].tolist()
    middle = len(bands) // 2
    after = {"up": marginal.p_up, "down": marginal.p_down, "same": 1 - marginal.p_up - marginal.p_down}
    before = {"up": sum(bands[middle + 1 :]), "down": sum(bands[:middle]), "same": bands[middle]}
    direction: Any = max(after, key=after.__getitem__)
    even, alone, both = (_log_odds(p) for p in (1 / 3, before[direction], after[direction]))
    share = min(1.0, max(0.0, (alone - even) / (both - even))) if both > even else 1.0
    return Reliance(direction, before[direction], after[direction], share)


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))


def _derive(tracer: Tracer, marginals: Sequence[Marginal]) -> dict[Cell, Derivation]:
    result, problem = tracer.result, tracer.result.problem
    evidence = {cell_of(atom): atom for atom in result.worlds.program.evidence}
    measurement = as_measurements(problem, tracer.evidence)
    reasons = {(each.species, each.step): each.reason for each in result.unexplained}
    kept, found, wishes, beside = set(tracer.evidence), {}, {}, {}
    speaker = Speaker(problem, result.course)
    for marginal in sorted(marginals, key=lambda each: -max(each.probabilities)):
        cell, remark = (marginal.species, marginal.step), ""
        if marginal.level is None:
            remark = "No rule derives one in any world that fits the data."
        elif marginal.status == "assumed":
            remark = f"This is assumed and not inferred, as {problem.assumed[marginal.species]}."
        elif marginal.species not in problem.grounded:
            remark = "In a pathway this large the rules are applied only near the measurements, and not here."
        elif not marginal.measured or cell not in evidence:
            atom = level_atom(marginal.species, marginal.level, marginal.step)
            wishes[atom], beside[atom] = cell, _shown_change(tracer, marginal)
        elif evidence[cell] in kept:
            wishes[evidence[cell]] = cell
        else:
            remark = f"It was set aside: {reasons.get(cell, 'the rules cannot explain it')}."
        if marginal.step and marginal.species in problem.pooled and problem.matching:
            pools = (pool.name for pool in problem.matching.pools if marginal.species in sum(pool.members, ()))
            remark = f"It was measured only as part of {listed(pools)}. {remark}".strip()
        surprises = tuple(each for each in result.surprises if each.species == cell[0] and cell[1] in each.steps)
        reliance = _reliance(problem, marginal)
        found[cell] = Derivation(problem, marginal, None, remark=remark, reliance=reliance, surprises=surprises)
    for world, atoms in tracer.worlds({atom: beside.get(atom, ()) for atom in wishes}, also=tracer.evidence):
        users = defaultdict(list)
        for each in tracer.evidence:
            for term in world.uses(each):
                users[term].append(each)
        for atom in atoms:
            if (root := world.derivation(atom)) is None:
                continue
            cell = wishes[atom]
            # Under rules that work on changes, it is the assumption behind a level that other derivations use.
            own = [atom, *(step.atom for step in root.walk() if step.how == "assumed" and cell_of(step.atom) == cell)]
            helped = (measurement[user] for each in own for user in users[str(each)] if cell_of(user) != cell)
            further = [] if result.monotone else world.further_reasons(atom)
            said = (sentence for step in (root, *further) for sentence in _sentences(speaker, step))
            helps, sentences = tuple(dict.fromkeys(helped)), tuple(dict.fromkeys(said))
            found[cell] = replace(found[cell], root=root, helps=helps, sentences=sentences)
    return {(marginal.species, marginal.step): found[marginal.species, marginal.step] for marginal in marginals}


def derivations(result: Abduction, marginals: Sequence[Marginal] | None = None) -> dict[Cell, Derivation]:
    """Return a derivation of the shown level of every species at every step where it has one, or of some."""
    wanted = [each for each in (result.marginals if marginals is None else marginals) if each.level is not None]
    return _derive(Tracer(result, around={each.species for each in wanted}), wanted)


def explain(result: Abduction, species: str, step: int | None = None) -> Explanation:
    """Say why a species has the level that is shown, and why not each other level.

    `result` is what `abduce` returned, and `species` an id or a name. `step` picks one time step; by default all.
    """
    problem, worlds = result.problem, result.worlds
    species = species_named(problem.pathway, species, None) or species
    marginals = [each for each in result.course(species) if step in (None, each.step)]
    if not marginals:
        raise InputError(f"There is no step {step}. The steps are 0 to {len(problem.times) - 1}.")
    tracer = Tracer(result, around={species})
    found = _derive(tracer, marginals)
    lost = [atom for atom in worlds.conflicting if cell_of(atom) in found]
    conflicts = {cell_of(each.subject): each for each in conflicts_of(problem, worlds, lost) if each.subject}
    others = {
        level_atom(species, level, marginal.step): (marginal.step, level, chance)
        for marginal in marginals
        if not marginal.measured and marginal.status not in ("baseline", "assumed", "accepted")
        for level, chance in enumerate(marginal.probabilities)
        if level != marginal.level
    }
    possible = {atom: () for atom, (_, _, chance) in others.items() if chance > 0}
    ways = {atom: world.derivation(atom) for world, atoms in tracer.worlds(possible) for atom in atoms}
    board = cache(lambda: Switchboard(problem, worlds.known, worlds.explained, True, worlds.undecided_groups))
    alternatives = defaultdict(list)
    for atom, (when, level, chance) in others.items():
        conflict = None
        if chance > 0:
            reason = _less_likely(chance, ways.get(atom), found[species, when])
        elif atom in result.probabilities and (conflict := board().conflict(worlds.explained, atom, repair=False)):
            reason = f"It conflicts with {conflict.summary()}." if conflict.culprits else "No rule leads there."
        else:
            reason = "No rule leads there."
        alternatives[species, when].append(Alternative(level, chance, reason, conflict))
    explained = (
        replace(derivation, conflict=conflicts.get(cell), alternatives=tuple(alternatives[cell]))
        for cell, derivation in found.items()
    )
    return Explanation(tuple(explained), result.notes)


def _less_likely(chance: float, way: Step | None, best: Derivation) -> str:
    if best.marginal.status == "unconstrained":
        return f"It is possible ({percent(chance)}): the data say nothing here."
    shared = {step.atom for step in best.root.walk()} if best.root else set()
    steps = [step for step in way.walk() if step is not way and step.atom not in shared] if way else []
    needs = ", ".join({f"{step.atom} ({percent(p)})": p for step in steps if (p := step.probability) and p < 0.9})
    return f"It is possible ({percent(chance)})" + (f", given {needs}." if needs else ".")
