"""Arrays and a JSON header in one .npz file. Nothing in it is pickled, so opening one runs no code."""

from __future__ import annotations

import json
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.writing import written_whole

_MOST_GIGABYTES = 8


def write_archive(
    path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any], pack: bool = True
) -> None:
    text = json.dumps({"format": kind, **header}).encode()
    with written_whole(path) as stream:
        (np.savez_compressed if pack else np.savez)(stream, header=np.frombuffer(text, np.uint8), **arrays)


@contextmanager
def read_archive(
    path: Path, formats: Collection[str], expected: str
) -> Iterator[tuple[dict[str, Any], dict[str, NDArray[Any]]]]:
    """Whatever the caller then finds missing or misshapen is reported as damage too."""
    try:
        with ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > _MOST_GIGABYTES * 2**30:
                raise InputError(f"{path} unpacks to over {_MOST_GIGABYTES} GB, which is more than symbio reads.")
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        if header["format"] not in formats:
            raise KeyError(header["format"])
        yield header, arrays
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is not {expected}.") from error
