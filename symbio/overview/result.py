"""Several results that belong on one page."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symbio.pathway import Pathway
from symbio.results import Result


@dataclass(frozen=True)
class Overview(Result):
    pathway: Pathway = field(repr=False)
    results: Mapping[str, Result]
    """By the command that gives each."""
    skipped: Mapping[str, str]
    """The other commands, each with the reason."""
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [
            *({"analysis": name, "outcome": "done"} for name in self.results),
            *({"analysis": name, "outcome": f"left out: {reason}"} for name, reason in self.skipped.items()),
        ]

    def to_dict(self) -> dict[str, Any]:
        results = {name: result.to_dict() | {"notes": result.notes} for name, result in self.results.items()}
        return {"results": results, "skipped": dict(self.skipped)}
