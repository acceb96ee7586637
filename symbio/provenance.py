"""The record that lets someone repeat a run: versions, hashes of inputs and weights, options and seed."""

import hashlib
import os
import platform
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from symbio import __version__

_DISTRIBUTIONS = {
    "clingo": "clingo",
    "dd": "dd",
    "libsbml": "python-libsbml",
    "numba": "numba",
    "numpy": "numpy",
    "pysat": "python-sat",
    "scipy": "scipy",
    "symbio.simulation": "libroadrunner",  # which only a child process imports
    "torch": "torch",
    "torch_geometric": "torch-geometric",
}
SHIPPED_WEIGHTS_USED: dict[str, Path] = {}
"""The file of each shipped model that this process has asked for."""


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()


def _files(value: object) -> Iterator[Path]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _files(item)
    elif isinstance(value, str | Path) and os.path.isfile(value):
        yield Path(value)


def provenance(command: list[str], options: Mapping[str, Any], inputs: Mapping[str, Path]) -> dict[str, Any]:
    """Describe a run. Files that the options name are hashed, and so are `inputs`, under their keys."""
    from importlib.metadata import PackageNotFoundError, version

    named = {str(path): path for path in _files(list(options.values()))}
    loaded = {}
    for module, name in _DISTRIBUTIONS.items():
        if module in sys.modules:
            with suppress(PackageNotFoundError):
                loaded[name] = version(name)
    return {
        "command": shlex.join(["symbio", *command]),
        "versions": {"symbio": __version__, "python": platform.python_version(), **loaded},
        "inputs": {name: file_hash(path) for name, path in {**named, **inputs}.items()},
        "weights": {kind: file_hash(path) for kind, path in sorted(SHIPPED_WEIGHTS_USED.items())},
        "options": dict(options),
        "seed": options.get("seed"),
    }
