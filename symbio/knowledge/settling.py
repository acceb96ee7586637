"""Draw the consequences of a draft: put its data on levels, admit what is new, and have the rest reviewed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from symbio.abduction import Problem
from symbio.abduction.wording import cell_of, level_atom
from symbio.errors import InputError
from symbio.knowledge.facts import Fact, in_order, term
from symbio.knowledge.mechanisms import objection
from symbio.knowledge.review import can_fail, review
from symbio.knowledge.revision import Revision
from symbio.knowledge.scale import Scale
from symbio.knowledge.state import State
from symbio.knowledge.storage import FACTS, MEASUREMENTS
from symbio.wording.phrases import listed


def revise(previous: State | None, draft: State, number: int, merging: bool = False) -> Revision:
    """Settle a draft as round `number`. Raises ContradictionError if the data or a new assumption cannot stand.

    In a merge, a new assumption or guess that cannot stand is withdrawn instead, as an old one would be.
    """
    if lost := draft.strangers(draft.measured_species):
        raise InputError(f"That would take {listed(lost)} out of the pathway. Retract the measurements of it first.")
    problem = draft.problem(forecast=False)
    scale = Scale.of(problem) if problem else None
    points = tuple(point if point.round else point._replace(round=number) for point in draft.points)
    notes = list(problem.notes if problem else ())
    revision = Revision(replace(draft, scale=scale, points=points, facts=()), notes=notes, basis=draft)
    before = {(fact.atom, fact.origin): fact for fact in previous.facts} if previous else {}
    drafted = {(fact.atom, fact.origin) for fact in draft.facts}
    for key, fact in before.items():
        if key not in drafted and not fact.cites("data"):
            revision.record("retracted", fact, state=previous)

    new = [replace(fact, round=number) for fact in draft.facts if (fact.atom, fact.origin) not in before]
    kept = [fact for fact in draft.facts if (fact.atom, fact.origin) in before and not fact.cites("data")]
    from_data = [fact for fact in before.values() if fact.cites("data")]
    if draft.has_data and (
        any(fact.origin == "measured" for fact in new) or any((f.atom, f.origin) not in drafted for f in from_data)
    ):
        raise InputError(
            f"{draft.folder / FACTS}: the measured levels follow from {MEASUREMENTS}, so edit the values there. "
            "`symbio kb undo` takes back the edit."
        )
    if previous:
        revision.state = replace(revision.state, facts=in_order(_carried(revision, previous, [*kept, *from_data])))
    if draft.has_data:
        _measure(revision, problem, number)
    else:
        for fact in (fact for fact in revision.state.levels("measured") if fact.cites("data")):
            revision.drop(fact, "", "retracted")
        revision.add([replace(fact, probability=1.0) for fact in new if fact.origin == "measured"])
    stated = [fact for fact in new if fact.origin != "measured"]
    _admit_mechanisms(revision, [fact for fact in stated if draft.is_mechanism(fact)], merging)
    if previous and _grounds(previous, merging) != _grounds(draft, merging):
        for fact in sorted(revision.state.mechanisms, key=lambda fact: -fact.round):
            if fact.origin == "abduced" and (reason := objection(revision.state, fact, revision.errors)):
                revision.drop(fact, reason)
    levels = [fact for fact in stated if not draft.is_mechanism(fact)]
    reviewed = previous if number > 1 else None  # files that come without a journal never were
    if can_fail(draft.rules) or levels or not (reviewed and _only_loses_guesses(reviewed, revision.state)):
        revision.add(levels if merging else [])
        review(revision, [] if merging else levels, number, problem)
    if problem and can_fail(draft.rules):
        revision.notes += revision.unaided.notes  # solving refuses data and rules that contradict each other
    return revision


def _only_loses_guesses(previous: State, state: State) -> bool:
    """No level vouches for another, so the guesses that are left then keep their probabilities."""
    gone = set(previous.levels("abduced")).difference(state.facts)
    return state == replace(previous, facts=tuple(fact for fact in previous.facts if fact not in gone))


def _grounds(state: State, merging: bool) -> tuple[object, ...]:
    """Return all that a mechanism is weighed on. Those that a merge brings together were accepted apart."""
    others = [fact.atom for fact in state.mechanisms if merging or fact.origin == "assumed"]
    return [point.reading for point in state.points], state.pathway_text, state.encoding, state.settings, others


def _admit_mechanisms(revision: Revision, new: Sequence[Fact], merging: bool) -> None:
    """Add mechanisms. One that a user gives must change the pathway."""
    for fact in new:
        for guess in revision.state.mechanisms:
            if guess.atom == fact.atom and guess.origin == "abduced":
                revision.drop(guess, "it is now assumed", "confirmed")
        before = revision.state.whole_pathway
        revision.add([fact])
        after = revision.state.whole_pathway
        if after == before and not merging:
            reasons = [note.partition(": ")[2] for note in after.notes if note not in before.notes]
            raise InputError(" ".join(reasons) or f"{fact.atom} has no effect.")


def _carried(revision: Revision, previous: State, facts: Iterable[Fact]) -> list[Fact]:
    """Restate facts on the new scale, and withdraw those that it cannot express."""
    old, new = previous.scale, revision.state.scale
    if old is None or new is None or old == new:
        return list(facts)
    revision.notes.append("The levels or time steps have changed. Each fact that is kept means what it did before.")
    found = []
    for fact in facts:
        if restated := fact if previous.is_mechanism(fact) else old.restated(fact, new):
            found.append(restated)
        else:
            revision.record("withdrawn", fact, "the new scale has no such level or time step", previous)
    return found


def _measure(revision: Revision, problem: Problem | None, number: int) -> None:
    """Make the measured facts those that the time courses give."""
    state = revision.state
    assert problem and problem.discretization
    sources, steps = defaultdict(list), problem.discretization.time_steps
    own = [point for point in state.points if point.experiment == problem.experiment and point.time is not None]
    for point, step in zip(own, steps.step_of(np.array([point.time for point in own])).tolist(), strict=True):
        sources[point.species, step].append(point.source or MEASUREMENTS)
    support = {
        level_atom(species, level, step): tuple(
            term("data", source) for source in dict.fromkeys(sources[species, step] or ["the baseline"])
        )
        for species, level, step in problem.observed
    }
    cells = set(map(cell_of, support))
    for fact in (fact for fact in revision.state.levels("measured") if fact.atom not in support):
        revision.drop(fact, "the data now give another level" if cell_of(fact.atom) in cells else "", "retracted")
    facts = [replace(f, support=support.pop(f.atom)) if f.origin == "measured" else f for f in revision.state.facts]
    revision.state = replace(revision.state, facts=tuple(facts))
    revision.add([Fact(atom, "measured", number, 1.0, cited) for atom, cited in support.items()])
