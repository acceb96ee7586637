"""What the commands of a knowledge base return."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from difflib import unified_diff
from typing import TYPE_CHECKING, Any

from symbio.knowledge.journal import FORMAT, Change, Entry
from symbio.knowledge.storage import FACTS, Files
from symbio.results import Result

if TYPE_CHECKING:
    from clingo import Symbol

    from symbio.knowledge.facts import Fact
    from symbio.knowledge.state import State
    from symbio.pathway import Pathway

_STORAGE = ("files", "draft", "chances")


def _entry(entry: Entry) -> dict[str, Any]:
    return {name: value for name, value in asdict(entry).items() if name not in _STORAGE}


@dataclass(frozen=True)
class Rounds(Result):
    """Rounds of the journal: the log, or what one command did. A command that changes nothing makes none.

    `to_frame()` has a row for each fact that came or went: the `round` and its `command`, the `action`, the fact's
    `origin`, `atom`, `probability` and `meaning`, and the `reason`.
    """

    entries: tuple[Entry, ...]
    notes: tuple[str, ...] = ()
    saved: bool = True
    pathway: Pathway | None = field(default=None, repr=False, compare=False)
    """For the names of the species."""

    @property
    def changes(self) -> list[Change]:
        return [change for entry in self.entries for change in entry.changes]

    @property
    def scores(self) -> dict[int, float]:
        """The error on held-out measurements after each round where it is known. Lower is better."""
        found: dict[int, float] = {}
        for entry in self.entries:
            same_data = entry.command == "enhance"
            if entry.score_before is not None and (same_data or entry.round - 1 not in found):
                found[entry.round - 1] = entry.score_before
            if entry.score is not None:
                found[entry.round] = entry.score
        return found

    def atoms(self, action: str) -> list[str]:
        """Return the atoms that were "added", "retracted", "withdrawn" or "confirmed"."""
        return [change.atom for change in self.changes if change.action == action]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"round": entry.round, "command": entry.command, **asdict(change)}
            for entry in self.entries
            for change in entry.changes
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "saved": self.saved,
            "scores": [{"round": n, "held_out_error": e} for n, e in self.scores.items()],
            "rounds": list(map(_entry, self.entries)),
        }


@dataclass(frozen=True)
class Status(Result):
    """`to_frame()` has a row for each fact: its `atom`, `species`, `level`, `step` and `meaning`; its `origin`, `round`
    and `support`; and its `probability` then and `probability_now`."""

    round: int
    state: State = field(repr=False)
    chances: Mapping[Symbol, float] = field(repr=False)
    """What the measurements and assumptions now give each guess."""
    edited: tuple[str, ...] = ()
    """Files whose edits no round has recorded yet. They are taken into account here."""
    notes: tuple[str, ...] = ()

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.state.facts

    def rows(self) -> list[dict[str, Any]]:
        return [
            {**fact.to_dict(), "meaning": self.state.meaning(fact.atom), "probability_now": self.chances.get(fact.atom)}
            for fact in self.facts
        ]

    def to_dict(self) -> dict[str, Any]:
        state = self.state
        return {
            "format": FORMAT,
            "round": self.round,
            "pathway": state.pathway.name,
            "encoding": [file.name for file in state.encoding.files],
            "settings": asdict(state.settings),
            "scale": state.scale and state.scale.to_dict(),
            "values": len(state.points),
            "edited": self.edited,
            "facts": self.rows(),
        }


@dataclass(frozen=True)
class Difference(Result):
    old: str
    new: str
    removed: tuple[str, ...]
    """Lines of the facts file."""
    added: tuple[str, ...]
    files: Mapping[str, list[str]]
    """A unified diff of each other file that differs."""
    notes: tuple[str, ...] = ()

    @classmethod
    def between(cls, old_name: str, old: Files, new_name: str, new: Files) -> Difference:
        def lines(files: Files, name: str) -> list[str]:
            return files.get(name, "").splitlines()

        before, after = (dict.fromkeys(x for x in lines(f, FACTS) if x and x[0] != "%") for f in (old, new))
        patches = {
            name: list(unified_diff(lines(old, name), lines(new, name), n=1, lineterm=""))[2:]
            for name in sorted({*old, *new} - {FACTS})
            if old.get(name) != new.get(name)
        }
        removed, added = (tuple(x for x in one if x not in other) for one, other in ((before, after), (after, before)))
        return cls(old_name, new_name, removed, added, patches)

    def rows(self) -> list[dict[str, Any]]:
        patches = {FACTS: [*(f"-{line}" for line in self.removed), *(f"+{line}" for line in self.added)], **self.files}
        return [
            {"file": name, "change": "added" if line[0] == "+" else "removed", "line": line[1:]}
            for name, patch in patches.items()
            for line in patch
            if line[0] in "+-"
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"from": self.old, "to": self.new, "removed": self.removed, "added": self.added, "files": self.files}


@dataclass(frozen=True)
class Replayed:
    round: int
    command: str
    differences: tuple[str, ...]
    other_forecast: bool = False
    """Whether it differs, and was made with another forecast than this version's."""


@dataclass(frozen=True)
class Replay(Result):
    rounds: tuple[Replayed, ...]
    notes: tuple[str, ...] = ()

    @property
    def reproduced(self) -> bool:
        return not any(each.differences for each in self.rounds)

    def rows(self) -> list[dict[str, Any]]:
        return [{**vars(each), "differences": "; ".join(each.differences)} for each in self.rounds]

    def to_dict(self) -> dict[str, Any]:
        return {"reproduced": self.reproduced, "rounds": list(map(asdict, self.rounds))}
