"""Which assumed and accepted levels still stand, and why the others do not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clingo import Symbol

from symbio import abduction
from symbio.abduction.conflicts import Conflict, Switchboard, contradiction
from symbio.abduction.wording import as_measurements, cell_of, level_in, named
from symbio.encoding import Encoding
from symbio.errors import ContradictionError, InputError
from symbio.knowledge.facts import Fact, rounded
from symbio.knowledge.revision import Revision
from symbio.pathway import Pathway
from symbio.wording.phrases import percent

_CERTAIN = 1 - 1e-9
_LARGE = 100
"""From this many species on, the forecast is not made just to give an assumption its probability."""
_KEPT_SHARE = 0.5
"""A guess is withdrawn once its probability is below this share of what it was when accepted."""


def can_fail(rules: Encoding) -> bool:
    """Under the bundled noisy rules no measurement is impossible, so a round need not solve the problem to find out."""
    running = rules.outline.running
    return any(rule.is_users for rule in running) or not any(rule.head_text == "noisy" for rule in running)


def review(revision: Revision, new: Sequence[Fact], number: int, sketch: abduction.Problem | None = None) -> None:
    """Admit new assumptions, and withdraw the assumed and accepted levels that no longer stand.

    `sketch` is the problem without its forecast, which is all that a check of assumptions alone needs.
    """
    measured = {cell_of(fact.atom): fact for fact in revision.state.levels("measured")}
    for fact in [*revision.state.levels("assumed", "abduced"), *new]:
        seen = measured.get(cell_of(fact.atom)) if level_in(fact.atom) else None
        if seen and fact in new:
            error = InputError if seen.atom == fact.atom else ContradictionError
            raise error(f"{named([fact.atom])} cannot be assumed: {named([seen.atom])} is measured.")
        if seen and seen.atom == fact.atom:
            revision.drop(fact, "it is now measured", "confirmed")
        elif seen:
            revision.drop(fact, f"{named([seen.atom])} is measured")
        elif fact.round != number and any(other.atom == fact.atom for other in new):
            revision.drop(fact, "it is now assumed", "confirmed")
        elif not measured and fact not in new:
            revision.drop(fact, "no measurements are left")
    old = revision.state.levels("assumed", "abduced")
    if not (old or new):
        return
    alone = sketch and _alone(sketch, [*old, *new])
    answer = abduction.solve(alone, top=0, parameters={}) if alone else revision.unaided
    if new:
        _require_possible(answer, [fact.atom for fact in new])
        if alone and len(revision.state.pathway.species) >= _LARGE:
            revision.notes.append(
                "The measurements allow what is assumed. How likely they make it is not worked out in so large a "
                f"pathway: `symbio abduce --kb {revision.state.folder}` shows that, before it is assumed."
            )
            revision.add(new)
        else:
            revision.add(
                [replace(fact, probability=rounded(revision.unaided.probabilities[fact.atom])) for fact in new]
            )
    if old or answer.conflicting:
        _withdraw_contradicted(revision, answer, number)
        _withdraw_unsupported(revision)


def _alone(sketch: abduction.Problem, facts: Sequence[Fact]) -> abduction.Problem | None:
    """If these are all assumed levels, return a problem of their species alone that allows just the same ones.

    The forecast rules no level out. Nor, under the bundled noisy rules, does any reaction or any other species.
    """
    levels = [level for fact in facts if fact.origin == "assumed" and (level := level_in(fact.atom))]
    own, whole = {level.species for level in levels}, sketch.pathway
    if len(levels) < len(facts) or own - whole.species_index.keys() or not sketch.changes or can_fail(sketch.encoding):
        return None
    pathway = Pathway(whole.name, tuple(each for each in whole.species if each.id in own), (), unit=whole.unit)
    return replace(sketch, pathway=pathway, observed=tuple(e for e in sketch.observed if e[0] in own), others=())


def _require_possible(answer: abduction.Abduction, atoms: Sequence[Symbol]) -> None:
    problem = answer.problem
    for atom in atoms:
        if atom not in answer.probabilities:
            levels = f"levels 0 to {problem.level_count - 1} and steps 0 to {len(problem.times) - 1}"
            raise InputError(f"{named([atom])} is no abducible, nor a level that the rules derive. There are {levels}.")
    if not answer.allows(atoms):
        raise contradiction(problem, answer.monotone, atoms, answer.explained)


def _withdraw_contradicted(revision: Revision, answer: abduction.Abduction, number: int) -> None:
    """Measurements outrank assumptions, new ones outrank old ones, and all of those outrank guesses.

    A new measurement counts against a guess even if it is itself set aside, for its conflict with other measurements.
    """
    problem = answer.problem
    standing = {fact.atom: fact for fact in revision.state.levels("assumed", "abduced")}
    fresh = {fact.atom for fact in revision.state.facts if fact.round == number}
    lost = [atom for atom, level in as_measurements(problem, answer.conflicting).items() if level in fresh]
    if not lost and answer.allows(list(standing)):
        return
    chances, kept = answer.probabilities, answer.explained

    def strength(fact: Fact) -> tuple[bool, bool, float, int]:
        return fact.atom in fresh, fact.origin == "assumed", chances.get(fact.atom, 0), -fact.round

    board = Switchboard(problem, list(standing), [*kept, *lost], complete=not answer.monotone)
    for evidence in (kept, *([atom] for atom in lost)):
        while (conflict := board.conflict(evidence, repair=False)) and conflict.of("accepted"):
            weakest = min((standing[each.atom] for each in conflict.of("accepted") if each.atom), key=strength)
            board.forget(weakest.atom)
            rest = Conflict(tuple(each for each in conflict.culprits if each.atom != weakest.atom)).summary()
            revision.drop(weakest, f"it conflicts with {rest}" if rest else "the rules no longer allow it")


def _withdraw_unsupported(revision: Revision) -> None:
    if not revision.state.levels("abduced"):
        return
    chances, result = revision.chances, revision.unaided
    explained = set(as_measurements(result.problem, result.explained).values())
    idle = result.idle([fact.atom for fact in revision.state.levels("abduced")])
    for fact in revision.state.levels("abduced"):
        chance, explains = chances.get(fact.atom, 0.0), fact.cites("explains")
        if chance < _KEPT_SHARE * (fact.probability or 0):
            revision.drop(fact, f"its probability fell from {percent(fact.probability or 0)} to {percent(chance)}")
        elif chance < _CERTAIN and result.monotone and explains and explained.isdisjoint(explains):
            revision.drop(fact, f"it was accepted to explain {named(explains)}, which it no longer does")
        elif chance < _CERTAIN and fact.atom in idle:
            revision.drop(fact, "it no longer helps to explain any measurement")
    held: set[Symbol] = set()
    while held != {fact.atom for fact in revision.state.facts}:
        held = {fact.atom for fact in revision.state.facts}
        for fact in revision.state.levels("abduced"):
            if (gone := [atom for atom in fact.cites("with") if atom not in held]) and chances[fact.atom] < _CERTAIN:
                revision.drop(fact, f"it depended on {named(gone)}")
