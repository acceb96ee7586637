"""The journal: one folder a round, with what was done and each file as that round left it. It only ever grows."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from symbio import __version__
from symbio.errors import InputError
from symbio.knowledge.storage import JOURNAL, SETTINGS, STATE_FILE, Files, Folder, Snapshot, refuse_conflict_markers

FORMAT = 2
"""Raise it when older releases would misread the files. Every earlier format must stay readable.

Format 2 only adds to format 1: mechanisms among the facts, each condition's stimulus, more columns of
measurements, and more in the journal.
"""

Command = Literal["init", "add", "enhance", "retract", "edit", "undo", "merge"]
Action = Literal["added", "retracted", "withdrawn", "confirmed"]


@dataclass(frozen=True)
class Change:
    action: Action
    origin: str
    atom: str
    probability: float | None
    meaning: str
    reason: str
    """The support of what was added, or why the fact went."""


@dataclass(frozen=True)
class Entry:
    round: int
    command: Command
    summary: str
    changes: tuple[Change, ...] = ()
    note: str = ""
    """The user's own."""
    notes: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    parent: int | None = None
    """The round whose state it changed."""
    restores: int | None = None
    """For an undo: the round whose state it brought back."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Where the journal holds each file of the resulting state."""
    draft: Mapping[str, str] | None = None
    """The same for the state before its consequences were drawn. None where none were."""
    date: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    symbio: str = __version__
    forecast: str | None = None
    """Which forecast the round's numbers come from. None where the rules read none, and in format 1."""
    score: float | None = None
    """The error on held-out measurements that it left, where it weighed or changed a mechanism."""
    score_before: float | None = None
    """The same for the data of this round and the pathway as it was before."""
    chances: Mapping[str, float] | None = None
    """The probability that it left each guess, where that is not the one at acceptance. None if not worked out."""
    merged: str | None = None
    """For a merge: the identity of the round that it took in."""
    continues: bool = False
    """Whether the same command made the round before."""

    @property
    def state(self) -> int:
        """The round that made the state which holds after this one."""
        return self.restores or self.round


class Journal:
    """Reads rounds, and gathers new ones for a single commit."""

    def __init__(self, folder: Folder, last_round: int) -> None:
        self._folder, self.path, self.last_round = folder, folder.path, last_round
        self.unsaved: dict[str, str] = {}

    def _text(self, name: str) -> str:
        return self.unsaved[name] if name in self.unsaved else self._folder.journal_text(name)

    def __getitem__(self, number: int) -> Entry:
        if not 1 <= number <= self.last_round:
            raise InputError(f"{self.path} has no round {number}. Its rounds are 1 to {self.last_round}.")
        name = f"{number:04d}/entry.json"
        text, file = self._text(name), self.path / JOURNAL / name
        refuse_conflict_markers(text, self.path, f"{JOURNAL}/{name}")
        try:
            stored = dict(json.loads(text))
            version = stored.pop("format")
            changes = tuple(Change(**change) for change in stored.pop("changes"))
            entry = Entry(changes=changes, notes=tuple(stored.pop("notes")), **stored)
            earlier = all(other is None or 1 <= other < number for other in (entry.parent, entry.restores))
            places = [*entry.files.items(), *(entry.draft or {}).items()]
            sound = entry.round == number and earlier and all(_is_place(*place) for place in places)
            sound = sound and all(0 <= chance <= 1 for chance in (entry.chances or {}).values())
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            version, sound = _stored_format(text), False
        require_format(version, file)
        if not sound:
            raise InputError(f"{file} is damaged. The journal is not for editing: restore it from git or a backup.")
        return entry

    @property
    def head(self) -> Entry:
        return self[self.last_round]

    @property
    def standing(self) -> Entry:
        """The round that made the present state. It is the last, unless that was an undo."""
        return self[self.head.state]

    def identity(self, number: int) -> str:
        """Return what names a round in every copy that has it, or has taken it in."""
        entry = self[number]
        contents = [self._text(f"{number:04d}/entry.json"), *self.texts(entry.files).values()]
        return entry.merged or hashlib.sha256("\0".join(contents).encode()).hexdigest()[:16]

    def texts(self, places: Mapping[str, str]) -> dict[str, str]:
        return {name: self._text(place) for name, place in places.items()}

    def append(self, entry: Entry, files: Files, draft: Files | None) -> Entry:
        """Add a round. A file that it leaves as it was, or brings back, is not stored again."""
        places = self[entry.restores or self.last_round].files if self.last_round else {}
        held = {(name, text): places[name] for name, text in self.texts(places).items()}

        def stored(texts: Files, folder: str) -> dict[str, str]:
            for name, text in texts.items():
                if (name, text) not in held:
                    held[name, text] = place = f"{entry.round:04d}/{folder}{name}"
                    self.unsaved[place] = text
            return {name: held[name, text] for name, text in sorted(texts.items())}

        entry = replace(entry, files=stored(files, ""), draft=draft and stored(draft, "draft/"))
        self.unsaved[f"{entry.round:04d}/entry.json"] = to_json({"format": FORMAT, **asdict(entry)})
        self.last_round = entry.round
        return entry


class Record:
    """A knowledge base as texts: its files, and its journal. Nothing here reads what they mean."""

    def __init__(self, folder: Folder, snapshot: Snapshot) -> None:
        require_format(_stored_format(snapshot.files.get(SETTINGS, "")), folder.path / SETTINGS)
        self.folder, self.journal = folder, Journal(folder, snapshot.last_round)
        self.files: Files = snapshot.files
        self.recorded: Files = self.journal.texts(self.journal.head.files) if snapshot.last_round else {}
        """The files as the last round left them."""

    @property
    def edited(self) -> list[str]:
        recorded = self.recorded
        return [name for name in sorted({*recorded, *self.files}) if recorded.get(name) != self.files.get(name)]


def _is_place(name: str, place: str) -> bool:
    number, _, rest = place.partition("/")
    return bool(STATE_FILE.fullmatch(name)) and number.isdecimal() and rest in (name, f"draft/{name}")


def _stored_format(text: str) -> object:
    """Return the format that a JSON file names, however little else of it can be understood."""
    try:
        return json.loads(text).get("format")
    except (AttributeError, ValueError, RecursionError):
        return None


def require_format(version: object, file: Path) -> None:
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"{file} has format {version}, from a newer symbio; this one reads formats up to {FORMAT}. "
            "Nothing was changed. Upgrade symbio."
        )


def to_json(document: dict[str, Any]) -> str:
    """Return indented JSON in which a list of numbers stands on one line."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return re.sub(r"\[\n[-+.,\de\s]+\]", lambda found: f"[{' '.join(found[0][1:-1].split())}]", text) + "\n"
