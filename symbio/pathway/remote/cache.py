"""The folder of downloads. A file is there whole or not at all, and reading it needs no extra."""

import logging
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from symbio.files.documents import Document
from symbio.files.writing import written_whole
from symbio.pathway.cache import cache_folder
from symbio.pathway.kegg.records import REACTION_ID

NO_CACHE = "The cache folder cannot be written, so downloads are not kept. Set SYMBIO_CACHE to a folder of your own."


@cache
def _spare() -> tempfile.TemporaryDirectory[str]:
    """It goes when the process ends."""
    return tempfile.TemporaryDirectory(prefix="symbio-")


def writable_folder() -> Path:
    """Return the cache folder, or where that cannot be written, one that lasts as long as this process."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache_folder()):
            return cache_folder()
    except (OSError, RuntimeError):  # the latter when there is no home folder
        if not _spare.cache_info().currsize:
            logging.getLogger("symbio").warning(NO_CACHE)
        return Path(_spare().name)


def pathway_file(service: str, key: str) -> Path:
    return Path(service, f"{key}.xml")


def record_file(key: str) -> Path:
    return Path("kegg", "reactions", f"{key}.txt")


def cached(file: Path) -> Path | None:
    """Return where a file or folder of the cache is, if it is there."""
    if _spare.cache_info().currsize and Path(_spare().name, file).exists():
        return Path(_spare().name, file)
    with suppress(OSError, RuntimeError):
        if (cache_folder() / file).exists():
            return cache_folder() / file
    return None


def source_of(path: Path) -> str:
    """Return how a user names a file: kegg:eco00010 for a download, else its path."""
    return f"{path.parent.name}:{path.stem}" if path == cached(pathway_file(path.parent.name, path.stem)) else str(path)


def cached_records(keys: Iterable[str]) -> dict[str, str]:
    files = {key: cached(record_file(key)) for key in keys if REACTION_ID.fullmatch(key)}
    return {key: Document.open(path).text for key, path in files.items() if path}


def store(file: Path, data: bytes) -> Path:
    path = writable_folder() / file
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as stream:
        stream.write(data)
    return path
