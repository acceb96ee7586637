"""A state while the consequences of a change are drawn, with the answers that this needs. Each is worked out once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from clingo import Symbol

from symbio import abduction
from symbio.errors import InputError
from symbio.knowledge.facts import Fact, in_order
from symbio.knowledge.journal import Action, Change
from symbio.knowledge.mechanisms import Errors
from symbio.knowledge.state import State


@dataclass
class Revision:
    """A state whose facts agree with its data and rules."""

    state: State
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    basis: State | None = None
    """The draft that poses the problem, while `state` is still being filled."""
    errors: Errors = field(default_factory=dict)

    @cached_property
    def problem(self) -> abduction.Problem:
        if (problem := (self.basis or self.state).problem()) is None:
            raise InputError(f"{self.state.folder} holds no measurements yet. Add some with `data=`.")
        return problem

    @cached_property
    def unaided(self) -> abduction.Abduction:
        """The answer from the measurements and mechanisms alone. Its learned probabilities serve every other."""
        return abduction.solve(self.problem, top=0, seed=self.state.settings.seed)

    @property
    def is_solved(self) -> bool:
        return "unaided" in vars(self)

    @cached_property
    def unbiased(self) -> abduction.Abduction:
        """The answer from the measurements and the user's assumptions, and none of the guesses."""
        from symbio.abduction.solver import solve_knowing

        assumed = [fact.atom for fact in self.state.levels("assumed")]
        return solve_knowing(self.unaided, assumed) if assumed else self.unaided

    @property
    def chances(self) -> Mapping[Symbol, float]:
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
        self.basis = None
        for answer in ("problem", "unaided", "unbiased"):
            vars(self).pop(answer, None)
