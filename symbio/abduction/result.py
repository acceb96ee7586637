"""What abduction found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clingo import Symbol

from symbio.abduction.conflicts import STAGE, Conflict, conflicts_of
from symbio.abduction.engine.learning import Fit
from symbio.abduction.engine.limits import Unsatisfiable
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.enhancement import Enhancement
from symbio.abduction.findings import Surprise, Unexplained, assumptions_of, surprises_of, unexplained_of, unused_of
from symbio.abduction.marginals import Marginal, Marginals
from symbio.abduction.problem import Problem
from symbio.abduction.ranking import Hypothesis
from symbio.errors import LimitError
from symbio.progress import Deadline
from symbio.results import Result, as_row

if TYPE_CHECKING:
    from symbio.linear_response import HeldOut

MOST_CONFLICTS = 3
MOST_RULES_FOR_CONFLICTS = 5_000
"""`explain` gives the conflict of any observation, in a problem of any size."""


@dataclass(frozen=True, eq=False)
class Abduction(Result):
    """The answer to a problem.

    `to_frame()` has a row for each species and step: `species`, `step`, `time`, `measured`, `level`, `status`, the
    `estimate` with its 80% interval from `low` to `high`, and each level's probability as `p_level_0` and so on. Under
    rules that work with changes it also has `p_up`, `p_down`, `fold`, `fold_low` and `fold_high`. `Marginal` says what
    each means. When several conditions are answered, it has them all, under `condition`.
    """

    problem: Problem = field(repr=False)
    count: int | None
    """The number of minimal hypotheses. None under a noisy encoding, and past the limits of exact counting."""
    exact: bool
    hypotheses: tuple[Hypothesis, ...] = field(repr=False)
    enhancement: Enhancement = field(repr=False)
    fit: Fit = field(repr=False)
    posterior: Posterior = field(repr=False)
    levels: Marginals = field(repr=False)
    notes: tuple[str, ...]
    seconds_left: float | None = field(default=None, repr=False)
    """What the time limit leaves for the search for conflicts."""
    others: tuple[Abduction, ...] = field(default=(), repr=False)
    """The answers for the table's other conditions, without hypotheses, unless one condition was chosen."""

    @cached_property
    def marginals(self) -> tuple[Marginal, ...]:
        """One for each species and step."""
        return self.levels.of(self.problem.pathway.species_index)

    def course(self, species: str) -> tuple[Marginal, ...]:
        """Return the marginals of one species, by its id or name, without making those of all the others."""
        return self.levels.of([self.problem.pathway.get_species(species).id])

    @cached_property
    def unexplained(self) -> tuple[Unexplained, ...]:
        return unexplained_of(self.worlds)

    @cached_property
    def assumptions(self) -> tuple[tuple[Symbol, float], ...]:
        """Abducibles other than levels that the data make likely, such as an outside cause, with their probability."""
        return assumptions_of(self.posterior)

    @cached_property
    def unused(self) -> tuple[tuple[str, str], ...]:
        """Reactions that the rules could not use, each with the reason."""
        return unused_of(self.worlds.program)

    @property
    def worlds(self) -> Worlds:
        """The compiled problem. Only this package reads it."""
        return self.posterior.worlds

    @property
    def held_out(self) -> HeldOut | None:
        """How well the forecast recovered each measured species while it was hidden."""
        return self.problem.held_out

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
    def known(self) -> Sequence[Symbol]:
        """The atoms that were given as accepted knowledge."""
        return self.worlds.known

    @property
    def explained(self) -> list[Symbol]:
        """The evidence that the rules explain."""
        return self.worlds.explained

    @property
    def conflicting(self) -> list[Symbol]:
        """The evidence that was set aside for a conflict with other evidence or with a constraint."""
        return self.worlds.conflicting

    @property
    def probabilities(self) -> Mapping[Symbol, float]:
        """The probability of each abducible and each level."""
        return self.posterior

    def allows(self, atoms: Sequence[Symbol]) -> bool:
        """Whether these atoms can all hold beside the evidence that is explained."""
        try:
            self.worlds.knowing(atoms)
        except Unsatisfiable:
            return False
        return True

    def idle(self, atoms: Sequence[Symbol]) -> set[Symbol]:
        """Under monotone rules, return those of the abducibles that are part of no explanation."""
        return self.worlds.idle(atoms)

    @property
    def conflicts_left_out(self) -> int:
        """How many observations were set aside for a conflict that `conflicts` does not give. `explain` does."""
        return len(self.conflicting) - len(self.conflicts)

    @cached_property
    def surprises(self) -> tuple[Surprise, ...]:
        """What the pathway does not account for, and what might, in the encoding's words."""
        return surprises_of(self.problem, self.worlds.program, self.assumptions)

    @cached_property
    def conflicts(self) -> tuple[Conflict, ...]:
        """A minimal conflict and its repairs, for the first few observations that were set aside because of one."""
        small = self.worlds.program.size <= MOST_RULES_FOR_CONFLICTS
        lost = self.conflicting[:MOST_CONFLICTS] if small else []
        try:
            return tuple(Deadline(self.seconds_left).run(lambda: conflicts_of(self.problem, self.worlds, lost), STAGE))
        except LimitError:  # the answer stands, and says that conflicts were left out
            return ()

    def _marginal(self, marginal: Marginal) -> dict[str, Any]:
        entry = marginal._asdict()
        if self.problem.changes is None:
            del entry["p_up"], entry["p_down"], entry["fold"], entry["fold_interval"]
        return entry

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for answer in (self, *self.others):
            condition: dict[str, Any] = {"condition": answer.problem.experiment} if self.others else {}
            for marginal in answer.marginals:
                row = as_row(condition | answer._marginal(marginal))
                if "fold_interval" in row:
                    row["fold_low"], row["fold_high"] = row.pop("fold_interval") or (None, None)
                row.update({f"p_level_{level}": p for level, p in enumerate(row.pop("probabilities"))})
                rows.append(row)
        return rows

    def to_dict(self) -> dict[str, Any]:
        enhancement = self.enhancement
        return {
            "count": self.count,
            "exact": self.exact,
            "hypotheses": [h.to_dict() for h in self.hypotheses],
            "marginals": [self._marginal(marginal) for marginal in self.marginals],
            "other_conditions": [
                {
                    "experiment": other.problem.experiment,
                    "stimulus": other.problem.stimulus,
                    "held_out": other.held_out and other.held_out.to_dict(),
                    "marginals": [other._marginal(marginal) for marginal in other.marginals],
                }
                for other in self.others
            ],
            "unexplained": [vars(observation) for observation in self.unexplained],
            "surprises": [surprise.to_dict() for surprise in self.surprises],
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
