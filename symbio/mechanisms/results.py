"""What `discover` and `weigh` return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from symbio.results import Result

if TYPE_CHECKING:
    from symbio.pathway import Pathway

Verdict = Literal["supported", "refuted", "undecided"]


class Evidence(NamedTuple):
    """How well one measured course is predicted when it is hidden. Errors are mean absolute logs."""

    species: str
    condition: str
    error_without: float
    error_with: float


class Experiment(NamedTuple):
    """What could settle a claim."""

    stimulus: str | None
    """The species to raise five-fold. None means the same condition again."""
    measure: tuple[str, ...]
    times: tuple[float, ...] = ()
    log_bayes_factor: float | None = None
    """What to expect of all the data then, if the claim is true."""


class Course(NamedTuple):
    """One species in one condition, as fold changes."""

    species: str
    condition: str
    times: tuple[float, ...]
    measured: tuple[float | None, ...]
    without: tuple[float, ...]
    with_claim: tuple[float, ...]


@dataclass(frozen=True)
class Claim:
    kind: str
    """activator, inhibitor, reaction, enzyme_up, enzyme_down, or "rules" for a file that says several things."""
    reaction: str | None
    species: str | None
    """The regulator, or the substrate of a new reaction."""
    product: str | None
    condition: str | None
    """Where an enzyme changed."""
    text: str
    """The facts that state it, or the file that does."""
    log_bayes_factor: float
    probability: float
    group: int | None = None
    """Claims with one number cannot be told apart by these data. Only the likeliest are grouped."""
    refitted: bool = True
    """False where the Bayes factor is a first-order estimate."""
    verdict: Verdict | None = None
    evidence: tuple[Evidence, ...] = ()
    """Every course that can be hidden, from the one that speaks most for the claim to the one most against."""
    experiment: Experiment | None = None
    courses: tuple[Course, ...] = ()

    @property
    def error_without(self) -> float | None:
        return _mean([each.error_without for each in self.evidence])

    @property
    def error_with(self) -> float | None:
        return _mean([each.error_with for each in self.evidence])

    def row(self, *more: str) -> dict[str, Any]:
        shared = ("kind", "reaction", "species", "product", "condition", "text", "log_bayes_factor", "probability")
        return {name: getattr(self, name) for name in (*shared, *more)}


def _mean(values: list[float]) -> float | None:
    return sum(values) / len(values) if values else None


@dataclass(frozen=True, eq=False)
class Discovery(Result):
    """`to_frame()` has a row for each candidate, likeliest first.

    Its columns are the `Claim`'s kind, reaction, species, product, condition, text, log_bayes_factor, probability,
    group and refitted. The probabilities and `p_nothing` sum to 1.
    """

    pathway: Pathway
    claims: tuple[Claim, ...]
    p_nothing: float
    """That none of the candidates is missing."""
    unexplained: tuple[str, ...]
    """The measured species whose courses the pathway does not account for, worst first."""
    still_unexplained: tuple[str, ...]
    """Those that it does not account for even with the first claim."""
    held_out_error: float | None
    """That of the pathway as it is. See `symbio.held_out_error`."""
    time_unit: str | None
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [claim.row("group", "refitted") for claim in self.claims]

    def to_dict(self) -> dict[str, Any]:
        summary = ("p_nothing", "unexplained", "still_unexplained", "held_out_error")
        return {**{name: getattr(self, name) for name in summary}, "claims": self.rows()}


@dataclass(frozen=True, eq=False)
class Weighing(Result):
    """`to_frame()` has a row for each claim, in the order given.

    Its columns are the `Claim`'s kind, reaction, species, product, condition, text, log_bayes_factor, probability,
    verdict, error_without and error_with.
    """

    pathway: Pathway
    claims: tuple[Claim, ...]
    unexplained: tuple[str, ...]
    """The measured species whose courses no hypothesis here accounts for."""
    time_unit: str | None
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [claim.row("verdict", "error_without", "error_with") for claim in self.claims]

    def to_dict(self) -> dict[str, Any]:
        claims = [
            {
                **row,
                "evidence": [each._asdict() for each in claim.evidence],
                "experiment": claim.experiment and claim.experiment._asdict(),
            }
            for claim, row in zip(self.claims, self.rows(), strict=True)
        ]
        return {"claims": claims, "unexplained": self.unexplained}
