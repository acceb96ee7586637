"""One look at a knowledge base: its files, its journal, and the rounds that a command adds before they are saved."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clingo import Symbol

from symbio import __version__
from symbio.errors import InputError
from symbio.knowledge.comments import Comment, comments_in, with_comments
from symbio.knowledge.facts import rounded, spelt
from symbio.knowledge.journal import Change, Command, Entry, Record
from symbio.knowledge.mechanisms import scores
from symbio.knowledge.results import Rounds
from symbio.knowledge.revision import Revision
from symbio.knowledge.state import State, parse_pathway
from symbio.knowledge.storage import FACTS, PATHWAY, Files, Folder, Snapshot
from symbio.learned import shipped_file
from symbio.provenance import file_hash
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    from symbio.knowledge.drafts import Draft


class Session(Record):
    def __init__(self, folder: Folder, snapshot: Snapshot) -> None:
        super().__init__(folder, snapshot)
        self._snapshot = snapshot
        self.entries: list[Entry] = []
        self.notes: list[str] = []

    @cached_property
    def current(self) -> Revision:
        """The state of the files. Edits by hand, and what follows from them, become a round of their own.

        What the journal has recorded stands as it is, even if a newer forecast would have led elsewhere.
        """
        path, edited, files = self.folder.path, self.edited, self.files
        draft = State.read(path, files)
        if not edited:
            return Revision(draft)
        from symbio.knowledge.settling import revise

        previous = State.read(path, self.recorded) if self.journal.last_round else draft
        revision = revise(previous, draft, self.journal.last_round + 1)
        comments = comments_in(files[FACTS], draft)
        self.record("edit", f"{', '.join(edited)} edited by hand", revision, previous, files, comments)
        return revision

    def chances(self) -> dict[Symbol, float]:
        """Return the present probability of each guess: as the last round left it, unless the forecast is another."""
        revision, entry = self.current, self.journal.standing
        guesses, stored = revision.state.levels("abduced"), entry.chances
        if guesses and (stored is None or entry.forecast != forecast_of(revision.state)):
            stored = _moved(revision)
        return {fact.atom: (stored or {}).get(str(fact.atom), fact.probability or 0) for fact in guesses}

    def settle(
        self, command: Command, draft: Draft, note: str = "", comments: Sequence[Comment] = (), **details: Any
    ) -> Revision:
        """Draw the consequences of a draft, and make a round of it unless nothing changes."""
        from symbio.knowledge.settling import revise

        previous = None if command == "init" else self.current.state
        revision = revise(previous, draft.state, self.journal.last_round + 1, merging=command == "merge")
        revision.notes[:0] = draft.notes
        self.record(
            command, ", ".join(draft.done), revision, previous, draft.state.files(), comments, note=note, **details
        )
        self.current = revision
        return revision

    def record(
        self,
        command: Command,
        summary: str,
        revision: Revision,
        previous: State | None,
        draft: Files,
        comments: Sequence[Comment] = (),
        **details: Any,
    ) -> None:
        state = revision.state
        files = state.files()
        if revision.is_solved:
            revision.notes += [*revision.unaided.notes, *_set_aside(revision)]
        notes = tuple(dict.fromkeys(revision.notes))
        self.notes += notes
        if previous is None or command in ("edit", "merge") or files != previous.files():
            forecast = forecast_of(state)
            details["chances"] = _moved(revision) if revision.is_solved or not state.levels("abduced") else None
            if previous:
                own = [] if command == "edit" else comments_in(self.files[FACTS], previous)
                files[FACTS] = with_comments(files[FACTS], state, [*own, *(c for c in comments if c not in own)])
                last = self.journal.standing if self.journal.last_round else Entry(0, "init", "")
                details |= scores(previous, state, revision.errors, last.score)
                if details["chances"] is None and last.forecast == forecast:  # nothing that they rest on has changed
                    details["chances"] = last.chances
            changes = tuple(revision.changes)
            self._append(command, summary, files, draft, changes=changes, notes=notes, forecast=forecast, **details)
        revision.changes, revision.notes = [], []

    def _append(self, command: Command, summary: str, files: Files, draft: Files | None, **details: Any) -> None:
        parent = self.journal.head.state if self.journal.last_round else None
        entry = Entry(self.journal.last_round + 1, command, summary, parent=parent, **details)
        self.entries.append(self.journal.append(entry, files, draft))
        self.files = self.recorded = self.journal.texts(self.journal.head.files)

    def undo(self) -> None:
        journal = self.journal
        if journal.last_round and (edited := self.edited):  # kept unchecked, as undo is the way out of a bad edit
            self._append("edit", f"{', '.join(edited)} edited by hand", self.files, None)
        undone = journal.standing if journal.last_round else None
        if undone is None or undone.parent is None:
            raise InputError(f"{self.folder.path} is as its first round left it, so there is nothing to undo.")
        first = undone
        while first.continues:
            first = journal[first.parent or 1]
        target = journal[first.parent or 1]
        summary = f"took back round {undone.round} ({undone.command}: {undone.summary})"
        if first is not undone:
            summary = f"took back rounds {first.round} to {undone.round} ({undone.command})"
        changes = _changes(self.folder, self.files, journal.texts(target.files)) if undone.draft else ()
        self._append(
            "undo",
            summary,
            journal.texts(target.files),
            None,
            changes=changes,
            restores=target.round,
            score=target.score,
        )

    def finish(self, save: bool) -> Rounds:
        if save and self.entries:
            self.folder.commit(self._snapshot, self.files, self.journal.unsaved)
        pathway = parse_pathway(self.files[PATHWAY], self.folder.path / PATHWAY) if self.entries else None
        return Rounds(tuple(self.entries), tuple(dict.fromkeys(self.notes)), save, pathway)

    def unsaved_notes(self) -> list[str]:
        """Tell a reader what has been taken into account that the folder's journal does not hold."""
        notes = []
        for entry in self.entries:
            if entry.command == "edit":
                notes.append(f"Not yet recorded: {entry.summary}. `symbio kb add {self.folder.path}` records it.")
            notes += [
                f"The {change.origin} {spelt(change.atom)} is withdrawn: {change.reason}."
                for change in entry.changes
                if change.action == "withdrawn" and change.origin != "measured"
            ]
        return notes


def forecast_of(state: State) -> str | None:
    """Return the release and the start of each hash of the forecast's weights, if the rules read the forecast."""
    if not (state.has_data and state.encoding.mentions("forecast")):
        return None
    return " ".join([__version__, *(file_hash(shipped_file(name))[:19] for name in ("forecast", "smoother"))])


def _moved(revision: Revision) -> dict[str, float]:
    """Return the probability of each guess that no longer has the one it was accepted with."""
    now = ((fact, rounded(revision.chances.get(fact.atom, 0))) for fact in revision.state.levels("abduced"))
    return {str(fact.atom): chance for fact, chance in now if chance != fact.probability}


def _set_aside(revision: Revision) -> Sequence[str]:
    cells = [f"{each.species} at step {each.step}" for each in revision.unaided.unexplained]
    if not cells:
        return []
    return [f"The rules cannot explain {listed(cells, 3, quote='')}, even with no guess. `symbio explain` says why."]


def _changes(folder: Folder, old: Files, new: Files) -> tuple[Change, ...]:
    before, after = State.read(folder.path, old), State.read(folder.path, new)
    revision = Revision(after)
    held, kept = ({(fact.atom, fact.origin) for fact in state.facts} for state in (before, after))
    for fact in (fact for fact in before.facts if (fact.atom, fact.origin) not in kept):
        revision.record("retracted", fact, state=before)
    for fact in (fact for fact in after.facts if (fact.atom, fact.origin) not in held):
        revision.record("added", fact, f"as in round {fact.round}")
    return tuple(revision.changes)
