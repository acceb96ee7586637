"""Draw the consequences of a change: which assumptions and guesses still stand, and why the others do not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from clingo import Symbol

from symbio.abduction import Abduction, Problem, solve
from symbio.abduction.conflicts import Conflict, Switchboard, contradiction
from symbio.abduction.solver import solve_knowing
from symbio.abduction.wording import as_measurements, cell_of, level_atom, level_in, named
from symbio.encoding import Encoding
from symbio.errors import ContradictionError, InputError
from symbio.knowledge.facts import Fact, in_order, rounded, term
from symbio.knowledge.journal import Action, Change
from symbio.knowledge.mechanisms import objection
from symbio.knowledge.scale import Scale
from symbio.knowledge.state import State
from symbio.knowledge.storage import FACTS, MEASUREMENTS
from symbio.wording.phrases import listed, percent

CERTAIN = 1 - 1e-9
_LARGE, _FEW = 100, 20
_KEPT_SHARE = 0.5
"""A guess is withdrawn once its probability is below this share of what it was when accepted."""


@dataclass
class Revision:
    """A state whose facts agree with its data and rules."""

    state: State
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    basis: State | None = None
    """The draft that poses the problem, while `state` is still being filled."""
    sketch: Problem | None = None
    """The problem without its forecast, which is quick to pose."""

    @cached_property
    def problem(self) -> Problem:
        if (problem := (self.basis or self.state).problem()) is None:
            raise InputError(f"{self.state.folder} holds no measurements yet. Add some with `data=`.")
        return problem

    @cached_property
    def unaided(self) -> Abduction:
        """The answer from the measurements and mechanisms alone. Its learned probabilities serve every other."""
        return solve(self.problem, top=0, seed=self.state.settings.seed)

    @property
    def is_solved(self) -> bool:
        return "unaided" in vars(self)

    @cached_property
    def unbiased(self) -> Abduction:
        """The answer from the measurements and the user's assumptions, and none of the guesses."""
        assumed = [fact.atom for fact in self.of("assumed")]
        return solve_knowing(self.unaided, assumed) if assumed else self.unaided

    @property
    def chances(self) -> dict[Symbol, float]:
        return self.unbiased.probabilities

    def record(self, action: Action, fact: Fact, reason: str = "", state: State | None = None) -> None:
        meaning = (state or self.state).meaning(fact.atom)
        self.changes.append(Change(action, fact.origin, str(fact.atom), fact.probability, meaning, reason))

    def add(self, facts: Sequence[Fact]) -> None:
        self.state = replace(self.state, facts=in_order([*self.state.facts, *facts]))
        for fact in in_order(facts):
            self.record("added", fact, fact.why())
        if any(map(self.state.is_mechanism, facts)):
            self._pose_anew()

    def drop(self, fact: Fact, reason: str, action: Action = "withdrawn") -> None:
        self.record(action, fact, reason)
        self.state = replace(self.state, facts=tuple(other for other in self.state.facts if other is not fact))
        if self.state.is_mechanism(fact):
            self._pose_anew()

    def _pose_anew(self) -> None:
        self.basis = self.sketch = None
        for answer in ("problem", "unaided", "unbiased"):
            vars(self).pop(answer, None)

    def of(self, *origins: str) -> list[Fact]:
        """Return the facts of these origins, less the mechanisms."""
        return [fact for fact in self.state.facts if fact.origin in origins and not self.state.is_mechanism(fact)]


def revise(previous: State | None, draft: State, number: int, merging: bool = False) -> Revision:
    """Settle a draft as round `number`. Raises ContradictionError if the data or a new assumption cannot stand.

    In a merge, a new assumption or guess that cannot stand is withdrawn instead, as an old one would be.
    """
    if lost := draft.strangers(draft.measured_species):
        raise InputError(f"That would take {listed(lost)} out of the pathway. Retract the measurements of it first.")
    problem = draft.problem(forecast=False)
    scale = Scale.of(problem) if problem else None
    points = tuple(point if point.round else point._replace(round=number) for point in draft.points)
    revision = Revision(
        replace(draft, scale=scale, points=points, facts=()),
        notes=list(problem.notes if problem else ()),
        basis=draft,
        sketch=problem,
    )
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
        for fact in (fact for fact in revision.of("measured") if fact.cites("data")):
            revision.drop(fact, "", "retracted")
        revision.add([replace(fact, probability=1.0) for fact in new if fact.origin == "measured"])
    stated = [fact for fact in new if fact.origin != "measured"]
    _admit_mechanisms(revision, [fact for fact in stated if draft.is_mechanism(fact)], merging)
    if previous and (merging or _grounds(previous) != _grounds(draft)):
        for fact in sorted(revision.state.mechanisms, key=lambda fact: -fact.round):
            if fact.origin == "abduced" and (reason := objection(revision.state, fact)):
                revision.drop(fact, reason)
    levels = [fact for fact in stated if not draft.is_mechanism(fact)]
    revision.add(levels if merging else [])
    review(revision, [] if merging else levels, number)
    if problem and _can_fail(draft.rules):
        revision.notes += revision.unaided.notes  # solving refuses data and rules that contradict each other
    return revision


def _grounds(state: State) -> tuple[object, ...]:
    """Return all that a mechanism is weighed on."""
    assumed = [fact.atom for fact in state.mechanisms if fact.origin == "assumed"]
    return [point.reading for point in state.points], state.pathway_text, state.encoding, state.settings, assumed


def _can_fail(rules: Encoding) -> bool:
    """Under the bundled noisy rules no measurement is impossible, so a round need not solve the problem to find out."""
    running = rules.outline.running
    return any(rule.is_users for rule in running) or not any(rule.head_text == "noisy" for rule in running)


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
    for fact in (fact for fact in revision.of("measured") if fact.atom not in support):
        revision.drop(fact, "the data now give another level" if cell_of(fact.atom) in cells else "", "retracted")
    facts = [replace(f, support=support.pop(f.atom)) if f.origin == "measured" else f for f in revision.state.facts]
    revision.state = replace(revision.state, facts=tuple(facts))
    revision.add([Fact(atom, "measured", number, 1.0, cited) for atom, cited in support.items()])


def review(revision: Revision, new: Sequence[Fact], number: int) -> None:
    """Admit new assumptions, and withdraw the assumed and accepted levels that no longer stand."""
    measured = {cell_of(fact.atom): fact for fact in revision.of("measured")}
    for fact in [*revision.of("assumed", "abduced"), *new]:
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
    if _stand_locally(revision, [*revision.of("assumed", "abduced"), *new]):
        revision.add(new)
        return
    all_new = not revision.of("assumed", "abduced")
    if new:
        _admit(revision, new)
    if not all_new or revision.unaided.conflicting:
        _withdraw_contradicted(revision, number)
        _withdraw_unsupported(revision)


def _stand_locally(revision: Revision, facts: Sequence[Fact]) -> bool:
    """Check a few assumed levels of a large pathway without a forecast.

    Under the bundled noisy rules only a species' own levels can exclude each other. The price is that an assumption
    gets no probability.
    """
    if not facts:
        return True
    levels = [level for fact in facts if fact.origin == "assumed" and (level := level_in(fact.atom))]
    if len(revision.state.pathway.species) < _LARGE or not len(facts) == len(levels) <= _FEW:
        return False
    if revision.sketch is None or _can_fail(revision.state.rules):
        return False
    return solve(replace(revision.sketch, others=()), top=0, parameters={}).allows([fact.atom for fact in facts])


def _admit(revision: Revision, new: Sequence[Fact]) -> None:
    unaided = revision.unaided
    problem, chances = unaided.problem, unaided.probabilities
    for fact in new:
        if fact.atom not in chances:
            levels = f"levels 0 to {problem.level_count - 1} and steps 0 to {len(problem.times) - 1}"
            raise InputError(
                f"{named([fact.atom])} is no abducible, nor a level that the rules derive. There are {levels}."
            )
    atoms = [fact.atom for fact in new]
    if not unaided.allows(atoms):
        raise contradiction(problem, unaided.monotone, atoms, unaided.explained)
    revision.add([replace(fact, probability=rounded(chances[fact.atom])) for fact in new])


def _withdraw_contradicted(revision: Revision, number: int) -> None:
    """Measurements outrank assumptions, new ones outrank old ones, and all of those outrank guesses.

    A new measurement counts against a guess even if it is itself set aside, for its conflict with other measurements.
    """
    unaided, problem = revision.unaided, revision.unaided.problem
    standing = {fact.atom: fact for fact in revision.of("assumed", "abduced")}
    fresh = {fact.atom for fact in revision.state.facts if fact.round == number}
    lost = [atom for atom, level in as_measurements(problem, unaided.conflicting).items() if level in fresh]
    if not lost and unaided.allows(list(standing)):
        return
    chances, kept = unaided.probabilities, unaided.explained

    def strength(fact: Fact) -> tuple[bool, bool, float, int]:
        return fact.atom in fresh, fact.origin == "assumed", chances.get(fact.atom, 0), -fact.round

    board = Switchboard(problem, list(standing), [*kept, *lost], complete=not unaided.monotone)
    for evidence in (kept, *([atom] for atom in lost)):
        while (conflict := board.conflict(evidence, repair=False)) and conflict.of("accepted"):
            weakest = min((standing[each.atom] for each in conflict.of("accepted") if each.atom), key=strength)
            board.forget(weakest.atom)
            rest = Conflict(tuple(each for each in conflict.culprits if each.atom != weakest.atom)).summary()
            revision.drop(weakest, f"it conflicts with {rest}" if rest else "the rules no longer allow it")


def _withdraw_unsupported(revision: Revision) -> None:
    if not revision.of("abduced"):
        return
    chances, result = revision.chances, revision.unaided
    explained = set(as_measurements(result.problem, result.explained).values())
    idle = result.idle([fact.atom for fact in revision.of("abduced")])
    for fact in revision.of("abduced"):
        chance, explains = chances.get(fact.atom, 0.0), fact.cites("explains")
        if chance < _KEPT_SHARE * (fact.probability or 0):
            revision.drop(fact, f"its probability fell from {percent(fact.probability or 0)} to {percent(chance)}")
        elif chance < CERTAIN and result.monotone and explains and explained.isdisjoint(explains):
            revision.drop(fact, f"it was accepted to explain {named(explains)}, which it no longer does")
        elif chance < CERTAIN and fact.atom in idle:
            revision.drop(fact, "it no longer helps to explain any measurement")
    held: set[Symbol] = set()
    while held != {fact.atom for fact in revision.state.facts}:
        held = {fact.atom for fact in revision.state.facts}
        for fact in revision.of("abduced"):
            if (gone := [atom for atom in fact.cites("with") if atom not in held]) and chances[fact.atom] < CERTAIN:
                revision.drop(fact, f"it depended on {named(gone)}")
