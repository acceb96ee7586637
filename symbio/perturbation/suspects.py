"""What `diagnose` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from symbio.pathway import Pathway
from symbio.results import Result

DIRECTIONS = ("up", "down")


class Clue(NamedTuple):
    species: str
    """Its id, or the table's name for a pool."""
    fold: float
    """As measured: a fold change, a z-score, or 1 or -1 for a hit."""
    agreement: float
    """From 0 to 1: how well the cause accounts for it."""
    weight: float
    """What it adds to the cause's log odds."""
    place: str | None
    """Where it lies from the cause: "upstream", on a "side route", or "downstream"."""


class GeneCandidate(NamedTuple):
    gene: str
    """Its symbol."""
    probability: float
    """That a change in this one gene caused what was measured."""
    reactions: tuple[str, ...]
    direction: str
    """The likelier change of its activity: "up" or "down"."""
    supporting: tuple[Clue, ...] = ()
    opposing: tuple[Clue, ...] = ()


class Candidate(NamedTuple):
    rank: int
    reaction: str
    direction: str
    """The likelier change of its rate: "up" or "down"."""
    probability: float
    """That this is the reaction, in either direction, if just one changed."""
    p_up: float
    p_down: float
    supporting: tuple[Clue, ...] = ()
    opposing: tuple[Clue, ...] = ()
    indistinguishable: tuple[str, ...] = ()
    """Reactions that these measurements cannot tell from it."""


@dataclass(frozen=True)
class Diagnosis(Result):
    candidates: tuple[Candidate, ...]
    """Reactions, the likeliest first."""
    genes: tuple[GeneCandidate, ...]
    """Every gene, the likeliest first. With `p_nothing` and `p_other`, their probabilities sum to 1."""
    p_nothing: float
    """That no enzyme changed."""
    p_other: float
    """That something changed which no one gene explains; or in a pathway without genes, no one reaction."""
    measured: dict[str, float]
    """The values that were used."""
    kind: str
    """What those are: "folds", "z-scores" or "hits"."""
    censored: dict[str, int]
    """Those that only stand in for a value below detection: -1 in the sample, and 1 in its reference."""
    pathway: Pathway | None = field(default=None, compare=False, repr=False)
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        """Return the reactions, and after them the genes, whose `reaction` lists all of theirs."""
        reactions = [_flat(_entry(one)) for one in self.candidates]
        return [row | {"gene": None} for row in reactions] + _gene_rows(self.genes) if self.genes else reactions

    def to_dict(self) -> dict[str, Any]:
        return {
            "genes": [_entry(one) for one in self.genes],
            "p_nothing": self.p_nothing,
            "p_other": self.p_other,
            "candidates": [_entry(one) for one in self.candidates],
            "measured": self.measured,
            "kind": self.kind,
            "censored": self.censored,
        }


@dataclass(frozen=True)
class Cohort(Result):
    samples: dict[str, Diagnosis]
    """By the table's name for each. Only the likeliest reactions are kept, and every gene."""
    pathway: Pathway | None = field(default=None, compare=False, repr=False)
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        """Return each sample's likeliest genes, or in a pathway without genes, its reactions."""
        return [
            {"sample": name, "p_nothing": one.p_nothing, "p_other": one.p_other} | row
            for name, one in self.samples.items()
            for row in (_gene_rows(one.genes[: len(one.candidates)]) if one.genes else one.rows())
        ]

    def to_dict(self) -> dict[str, Any]:
        """Past the likeliest, a gene has only its probability, as its reactions are the same in every sample."""
        found: list[dict[str, Any]] = []
        for name, one in self.samples.items():
            shown = len(one.candidates)
            found.append({"sample": name} | replace(one, genes=one.genes[:shown]).to_dict())
            found[-1]["genes"] += [{"gene": gene.gene, "probability": gene.probability} for gene in one.genes[shown:]]
        return {"samples": found}


def _entry(one: Candidate | GeneCandidate) -> dict[str, Any]:
    entry = {key: list(value) if isinstance(value, tuple) else value for key, value in one._asdict().items()}
    entry["for"], entry["against"] = ([c._asdict() for c in entry.pop(side)] for side in ("supporting", "opposing"))
    return entry


def _flat(entry: dict[str, Any]) -> dict[str, Any]:
    named = entry | {side: [clue["species"] for clue in entry[side]] for side in ("for", "against")}
    return {key: ", ".join(value) if isinstance(value, list) else value for key, value in named.items()}


def _gene_rows(genes: Sequence[GeneCandidate]) -> list[dict[str, Any]]:
    rows = [{"rank": rank} | _flat(_entry(one)) for rank, one in enumerate(genes, 1)]
    return [{"reaction" if key == "reactions" else key: value for key, value in row.items()} for row in rows]
