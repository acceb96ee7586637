"""The folder of downloads. A file is there whole or not at all, and reading it needs no extra."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from symbio.files.documents import Document
from symbio.pathway.cache import cache_folder
from symbio.pathway.kegg.records import REACTION_ID


def pathway_file(service: str, key: str) -> Path:
    return cache_folder() / service / f"{key}.xml"


def record_file(key: str) -> Path:
    return cache_folder() / "kegg" / "reactions" / f"{key}.txt"


def source_of(path: Path) -> str:
    """Return how a user names a file: kegg:eco00010 for a download, else its path."""
    return f"{path.parent.name}:{path.stem}" if path == pathway_file(path.parent.name, path.stem) else str(path)


def cached_records(keys: Iterable[str]) -> dict[str, str]:
    files = {key: record_file(key) for key in keys if REACTION_ID.fullmatch(key)}
    return {key: Document.open(path).text for key, path in files.items() if path.is_file()}


def store(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.replace(path)
