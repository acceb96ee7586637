"""The cache folder, and large models kept in it as they were read.

An entry is JSON, so reading one runs no code. Its name is a hash of the model's file and of symbio's readers, so an
edit to either makes a new one. Whatever goes wrong with an entry, the model is simply read again.
"""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from symbio import __version__
from symbio.files.documents import Document
from symbio.files.writing import written_whole
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Gene, Reaction, Species
from symbio.wording.remarks import Routine

MOST_BYTES = 200 * 2**20
"""Past this, the entries that were used longest ago go."""
SMALLEST_FILE = 50_000
FEWEST_REACTIONS = 300
_PARTS = {"species": Species, "reactions": Reaction, "genes": Gene}


def cache_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("SYMBIO_CACHE") or user_cache_path("symbio")))


def entry_for(document: Document, details: bool) -> Path | None:
    """Return where a file's pathway is or would be kept; None for one that is quick to read, or takes in others."""
    if len(document.data) < SMALLEST_FILE or b"externalModelDefinition" in document.data:
        return None
    try:
        digest = hashlib.sha256(document.data)
        # A checkout changes its readers without changing its version.
        readers = sorted(file.stat().st_mtime_ns for file in Path(__file__).parent.rglob("*.py"))
        digest.update(ascii((__version__, readers, document.path.name, details)).encode())
        return cache_folder() / "models" / f"{digest.hexdigest()}.json"
    except (OSError, RuntimeError):  # the latter when there is no home folder
        return None


def recall(entry: Path) -> Pathway | None:
    try:
        checksum, _, body = entry.read_bytes().partition(b"\n")
        if checksum != _checksum(body):
            return None
        stored = json.loads(body)
        parts = {name: _from_columns(kind, stored.pop(name)) for name, kind in _PARTS.items()}
        notes = tuple(Routine(text) if routine else text for text, routine in stored.pop("notes"))
        pathway = Pathway(**{name: _frozen(value) for name, value in stored.items()}, **parts, notes=notes)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    with suppress(OSError):
        os.utime(entry)
    return pathway


def keep(entry: Path, pathway: Pathway) -> None:
    stored = {field.name: getattr(pathway, field.name) for field in fields(Pathway)}
    for name, kind in _PARTS.items():
        stored[name] = [list(map(attrgetter(field.name), stored[name])) for field in fields(kind)]
    stored["notes"] = [(note, isinstance(note, Routine)) for note in pathway.notes]
    body = json.dumps(stored, separators=(",", ":"), check_circular=False).encode()
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with written_whole(entry) as stream:
            stream.write(_checksum(body) + b"\n" + body)
        total = 0
        for other in sorted(entry.parent.glob("?" * 64 + ".json"), key=os.path.getmtime, reverse=True):
            total += other.stat().st_size
            if total > MOST_BYTES:
                other.unlink()


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _frozen(value: Any) -> Any:
    """Turn JSON's lists back into tuples, which nest two deep at most."""
    if type(value) is not list:
        return value
    return tuple(map(tuple, value)) if value and type(value[0]) is list else tuple(value)


def _from_columns(kind: type, columns: list[list[Any]]) -> Any:
    return tuple(map(kind, *(map(_frozen, column) for column in columns)))
