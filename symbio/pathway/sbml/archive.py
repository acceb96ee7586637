"""COMBINE archives, which are zip files with a manifest that names their model."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from dataclasses import replace

from symbio.errors import InputError
from symbio.files.documents import MAX_BYTES, Document
from symbio.pathway.model import Pathway
from symbio.pathway.sbml.reader import read_sbml
from symbio.wording.phrases import listed


def read_archive(document: Document, details: bool = True) -> Pathway:
    return replace(read_sbml(model_in(document), details), name=document.name)


def model_in(document: Document) -> Document:
    """Return an archive's SBML file: the one marked as master, or else the only one."""
    try:
        with zipfile.ZipFile(io.BytesIO(document.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{document.path} unpacks to more than {MAX_BYTES >> 20} MB, which is the limit.")
            members = {posixpath.normpath(name).lstrip("/"): name for name in archive.namelist()}

            def opened(name: str) -> Document:
                return Document(document.path / name, archive.read(members[name]))

            candidates = [name for name in members if name.lower().endswith((".xml", ".sbml"))]
            masters: list[str] = []
            for entry in opened("manifest.xml").xml if "manifest.xml" in members else ():
                name = posixpath.normpath(entry.get("location", "")).lstrip("/")
                if name in members and "sbml" in entry.get("format", ""):
                    candidates.append(name)
                masters += [name] if entry.get("master") in ("true", "1") else []
            models = {
                name: one for name in dict.fromkeys(candidates) if b"<sbml" in (one := opened(name)).data[:10_000]
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"{document.path} is damaged, locked or no COMBINE archive ({error}).") from None
    # BioModels has each model twice, with two styles of annotation.
    distinct = [name for name in models if not (name.endswith("_urn.xml") and f"{name[:-7]}url.xml" in models)]
    chosen = [name for name in distinct if name in masters] or distinct
    if len(chosen) != 1:
        held = f"the models {listed(chosen)}. Unpack it and name one" if chosen else "no SBML file"
        raise InputError(f"{document.path} holds {held}.")
    return models[chosen[0]]
