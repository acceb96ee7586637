"""What abduction found."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from clingo import Symbol

from symbio.abduction.conflicts import STAGE, Conflict, conflicting, conflicts_of
from symbio.abduction.engine.limits import Deadline
from symbio.errors import LimitError
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.abduction.engine.learning import Fit
    from symbio.abduction.engine.worlds import Worlds
    from symbio.abduction.problem import Problem

Status = Literal["measured", "baseline", "accepted", "forced", "likely", "uncertain", "unconstrained", "not derived"]
MOST_CONFLICTS = 3
MOST_RULES_FOR_CONFLICTS = 5_000
"""`explain` gives the conflict of any observation, in a problem of any size."""


@dataclass(frozen=True)
class Hypothesis:
    rank: int
    log_score: float
    symbols: tuple[Symbol, ...]

    @property
    def score(self) -> float:
        return math.exp(self.log_score)

    @property
    def atoms(self) -> tuple[str, ...]:
        return tuple(map(str, self.symbols))


@dataclass(frozen=True)
class Marginal:
    """The level of one species at one step, over all accepted worlds."""

    species: str
    step: int
    time: float | None
    measured: bool
    probabilities: tuple[float, ...]
    """One for each level. They sum to less than 1 where the rules may derive no level."""
    level: int | None
    """The likeliest level."""
    status: Status
    estimate: float | None
    """A concentration, or on the relative scale a fold change."""
    p_up: float | None = None
    p_down: float | None = None
    """The probabilities of lying above and below the baseline's band, when the encoding works with changes."""
    fold: float | None = None
    """The fold change from the baseline. It can be known where the concentration is not."""


@dataclass(frozen=True)
class Unexplained:
    """An observation that was set aside."""

    species: str
    level: int | None
    step: int | None
    reason: str


@dataclass(frozen=True)
class Enhancement:
    """What would be added to a knowledge base."""

    selection: str
    ranks: tuple[int, ...]
    symbols: tuple[Symbol, ...]
    considered: int
    """How many of the best hypotheses the selection chose from."""


@dataclass(frozen=True, eq=False)
class Abduction(Result):
    problem: Problem = field(repr=False)
    count: int | None
    """The number of minimal hypotheses. None under a noisy encoding, and past the limits of exact counting."""
    exact: bool
    hypotheses: tuple[Hypothesis, ...] = field(repr=False)
    marginals: tuple[Marginal, ...] = field(repr=False)
    unexplained: tuple[Unexplained, ...] = field(repr=False)
    assumptions: tuple[tuple[Symbol, float], ...] = field(repr=False)
    """Abducibles other than levels that the data make likely, such as an outside cause, with their probabilities."""
    unused: tuple[tuple[str, str], ...] = field(repr=False)
    """Reactions that the rules could not use, each with the reason."""
    enhancement: Enhancement = field(repr=False)
    fit: Fit = field(repr=False)
    worlds: Worlds = field(repr=False)
    """The compiled problem, for questions such as why a level holds."""
    notes: tuple[str, ...]
    seconds_left: float | None = field(default=None, repr=False)
    """What the time limit leaves for the search for conflicts."""

    @property
    def explains_nothing(self) -> bool:
        return self.worlds.explains_nothing

    @property
    def monotone(self) -> bool:
        """Whether a hypothesis is a minimal set of abducibles. If not, it is a likely assignment of all levels."""
        return self.worlds.program.monotone

    @property
    def observation_count(self) -> int:
        """How many observations the rules ask to have explained, those in `unexplained` included."""
        return len(self.worlds.program.evidence)

    @property
    def conflicts_left_out(self) -> int:
        """How many observations were set aside for a conflict that `conflicts` does not give. `explain` does."""
        return len(conflicting(self.worlds)) - len(self.conflicts)

    @cached_property
    def conflicts(self) -> tuple[Conflict, ...]:
        """A minimal conflict and its repairs, for the first few observations that were set aside because of one."""
        small = self.worlds.program.size <= MOST_RULES_FOR_CONFLICTS
        lost = conflicting(self.worlds)[:MOST_CONFLICTS] if small else []
        try:
            return tuple(Deadline(self.seconds_left).run(lambda: conflicts_of(self.problem, self.worlds, lost), STAGE))
        except LimitError:  # the answer stands, and says that conflicts were left out
            return ()

    def _marginal(self, marginal: Marginal) -> dict[str, Any]:
        entry = dict(vars(marginal))
        if self.problem.changes is None:
            del entry["p_up"], entry["p_down"], entry["fold"]
        return entry

    def rows(self) -> list[dict[str, Any]]:
        rows = [self._marginal(marginal) for marginal in self.marginals]
        for row in rows:
            row.update({f"p_level_{level}": p for level, p in enumerate(row.pop("probabilities"))})
        return rows

    def to_dict(self) -> dict[str, Any]:
        enhancement = self.enhancement
        return {
            "count": self.count,
            "exact": self.exact,
            "hypotheses": [
                {"rank": h.rank, "score": h.score, "log_score": h.log_score, "atoms": h.atoms} for h in self.hypotheses
            ],
            "marginals": [self._marginal(marginal) for marginal in self.marginals],
            "unexplained": [vars(observation) for observation in self.unexplained],
            "conflicts": [conflict.to_dict() for conflict in self.conflicts],
            "conflicts_left_out": self.conflicts_left_out,
            "assumptions": [{"atom": str(atom), "probability": p} for atom, p in self.assumptions],
            "unused_reactions": [{"reaction": reaction, "reason": reason} for reaction, reason in self.unused],
            "enhancement": {
                "selection": enhancement.selection,
                "hypotheses": enhancement.ranks,
                "atoms": list(map(str, enhancement.symbols)),
                "considered": enhancement.considered,
            },
            "parameters": self.fit.parameters,
            **self.problem.to_dict(),
        }
