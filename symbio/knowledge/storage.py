"""A folder of text files that change all at once, or not at all.

A writer puts every new file under .symbio/staging, flushes them, and renames that folder to .symbio/committed. The
rename is the commit: what follows only moves files into place, and the next writer finishes it if this one is killed.
Readers take no lock and write nothing; they look in .symbio/committed first.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from symbio.errors import InputError, LimitError
from symbio.files.bundled import ENCODINGS, KNOWLEDGE_BASES
from symbio.files.documents import Document, read_bytes

SETTINGS, PATHWAY, MEASUREMENTS, FACTS = "kb.json", "pathway.lp", "measurements.csv", "facts.lp"
RULES, JOURNAL = "rules", "journal"
_FIXED = (SETTINGS, PATHWAY, MEASUREMENTS, FACTS)
STATE_FILE = re.compile("|".join([*map(re.escape, _FIXED), rf"{RULES}/[^./\\\n][^/\\\n]*\.lp"]))
WAIT_SECONDS = 30.0

Files = Mapping[str, str]
"""Texts by their paths in the folder."""


class Snapshot(NamedTuple):
    files: Files
    last_round: int
    """0 when the journal is empty."""

    @property
    def is_started(self) -> bool:
        return bool(self.last_round) or SETTINGS in self.files


def _text(path: Path) -> str | None:
    """Return a file's text with Unix line ends, whatever git or an editor made of them; None if it is not there."""
    try:
        return Document(path, read_bytes(path)).text.replace("\r\n", "\n")
    except InputError as error:
        if isinstance(error.__cause__, FileNotFoundError | NotADirectoryError):
            return None
        raise


def _digest(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode()).hexdigest()


def _listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())


def _flush(folder: str | Path) -> None:
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def refuse_conflict_markers(text: str, folder: Path, name: str) -> None:
    if re.search(r"^<{7} .*^={7}$.*^>{7} ", text, re.MULTILINE | re.DOTALL):
        raise InputError(
            f"{folder / name} has git's conflict markers: both branches have added rounds, which git cannot join. "
            f"Nothing is lost. Take back your side, and let symbio join them:\n"
            f"  git restore --source=HEAD --staged --worktree {folder}\n"
            f"  symbio kb merge {folder} MERGE_HEAD\n"
            f"  git add {folder}\n"
            "In a rebase, give REBASE_HEAD; or give the folder of a copy."
        )


def refuse_bundled(path: Path, way_out: str) -> None:
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in (KNOWLEDGE_BASES, ENCODINGS)):
        raise InputError(f"{path} is part of symbio, and is never written to. {way_out}")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._work = path / ".symbio"
        self._staging, self._committed = self._work / "staging", self._work / "committed"

    def read(self) -> Snapshot:
        """Return one whole state. A read that a writer cuts across differs from the next, and is not used."""
        before, snapshot = None, self._read()
        while snapshot != before:
            before, snapshot = snapshot, self._read()
        return snapshot

    def _read(self) -> Snapshot:
        moves = self._moves()
        names = [*_FIXED, *(f"{RULES}/{name}" for name in _listing(self.path / RULES)), *moves]
        files = {}
        for name in filter(STATE_FILE.fullmatch, sorted(set(names))):
            text = _text(self.path / name)
            if name in moves and _digest(text) == moves[name]:
                text = _text(self._committed / name)
            if text is not None:
                files[name] = text
        rounds = [name for folder in (self._committed, self.path) for name in _listing(folder / JOURNAL)]
        return Snapshot(files, max((int(name) for name in rounds if name.isdecimal()), default=0))

    def _moves(self) -> dict[str, str | None]:
        """Return the files that a commit is to replace or remove, each with the digest of what it found there."""
        moves = json.loads(_text(self._committed / "moves.json") or "{}")
        return {name: digest for name, digest in moves.items() if STATE_FILE.fullmatch(name)}

    def journal_text(self, name: str) -> str:
        for folder in (self._committed, self.path):
            if (text := _text(folder / JOURNAL / name)) is not None:
                return text
        raise InputError(f"{self.path / JOURNAL / name} is missing from the journal. Restore it from git or a backup.")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wait for other writers, and finish or discard what a killed one left."""
        from filelock import FileLock, Timeout

        self._work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._work / "lock").acquire(WAIT_SECONDS)
        except Timeout:
            raise LimitError(
                f"Another command has been writing to {self.path} for over {WAIT_SECONDS:g} s. Nothing was changed. "
                "Try again when it has finished."
            ) from None
        with lock:
            shutil.rmtree(self._staging, ignore_errors=True)
            self._finish()
            yield

    def commit(self, before: Snapshot, after: Files, journal: Files) -> None:
        """Replace one state by another, and add to the journal. Call it while `writing`."""
        changed = [name for name in {**before.files, **after} if before.files.get(name) != after.get(name)]
        staged = {name: after[name] for name in changed if name in after}
        staged |= {f"{JOURNAL}/{name}": text for name, text in journal.items()}
        staged["moves.json"] = json.dumps({name: _digest(before.files.get(name)) for name in changed})
        try:
            if not _text(self._work / ".gitignore"):
                _write(self._work / ".gitignore", "*\n")
            for name, text in staged.items():
                _write(self._staging / name, text)
            for folder, _, _ in os.walk(self._staging):
                _flush(folder)
            for name in (RULES, JOURNAL):
                (self.path / name).mkdir(exist_ok=True)
            if self.read() != before:
                raise InputError(f"{self.path} was edited while this command ran. Nothing was changed. Run it again.")
            os.rename(self._staging, self._committed)
        except OSError as error:
            raise InputError(f"{self.path} could not be written: {error.strerror}. Nothing was changed.") from None
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
        with suppress(OSError):  # the commit stands, and the next writer moves what is left
            self._finish()

    def _finish(self) -> None:
        if not self._committed.is_dir():
            return
        _flush(self._work)
        for name, digest in self._moves().items():
            target, source = self.path / name, self._committed / name
            if _digest(_text(target)) != digest:
                continue  # already moved, or edited by hand since; the journal holds the committed text
            if source.exists():
                os.replace(source, target)
            else:
                target.unlink(missing_ok=True)
        for name in sorted(_listing(self._committed / JOURNAL)):
            os.rename(self._committed / JOURNAL / name, self.path / JOURNAL / name)
        for folder in (self.path, self.path / RULES, self.path / JOURNAL):
            _flush(folder)
        os.rename(self._committed, self._staging)
        shutil.rmtree(self._staging)
