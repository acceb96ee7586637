"""What to ask KEGG and BioModels for, and what must be true of a reply before it is cached."""

from __future__ import annotations

import json
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbio.errors import InputError
from symbio.files.documents import Document, local_name
from symbio.pathway.kegg.kgml import reactions_named
from symbio.pathway.kegg.records import REACTION_ID, split_records
from symbio.pathway.remote.cache import cached, pathway_file, record_file, store
from symbio.pathway.remote.client import Client, DownloadError, NotFoundError, Service
from symbio.progress import Progress
from symbio.results import Result
from symbio.wording.phrases import listed

KEGG = Service(
    "KEGG",
    "SYMBIO_KEGG_URL",
    "https://rest.kegg.jp",
    "It blocks an address that asks more than three times a second. Wait some minutes before trying again.",
)
BIOMODELS = Service("BioModels", "SYMBIO_BIOMODELS_URL", "https://www.biomodels.org", "The model may be private.")
KEGG_TERMS = (
    "KEGG offers this service for academic use, by members of academic institutions. "
    "Any other use needs a licence: see https://www.kegg.jp/kegg/legal.html"
)
BATCH = 10
"""KEGG answers for this many entries a request, and drops further ones without a word."""


@dataclass(frozen=True)
class Fetched(Result):
    source: str
    path: Path
    downloaded: bool
    """False when the file was there already."""
    records: int = 0
    """How many of a map's reactions now have their record in the cache."""
    reactions: int = 0
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [self.to_dict()]

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "notes"} | {"path": str(self.path)}


def _identify(source: str) -> tuple[str, str]:
    """Return the service and its own spelling of the id."""
    service, _, key = (part.strip() for part in source.lower().partition(":"))
    if service == "biomodels":
        if found := re.fullmatch(r"(biomd|model)?(\d{1,10})", key, re.ASCII):
            return service, f"{(found[1] or 'biomd').upper()}{found[2]:0>10}"
        raise InputError(f'"{source}" is no BioModels id. One looks like biomodels:BIOMD0000000051.')
    if not (found := re.fullmatch(r"(?:path:)?(([a-z]{2,5})(\d{5}))", key, re.ASCII)):
        raise InputError(f'"{source}" is no KEGG map. One looks like kegg:eco00010: an organism, then five digits.')
    if found[2] == "map":
        raise InputError(
            f"KEGG has no KGML for {found[1]}. Use kegg:ko{found[3]}, or an organism's: kegg:eco{found[3]}."
        )
    return service, found[1]


def fetch(source: str, *, refresh: bool = False, progress: Progress | None = None) -> Fetched:
    """Put kegg:ID or biomodels:ID in the cache, with a map's reaction records. Only what is missing is downloaded."""
    service, key = _identify(source)
    kept = None if refresh else cached(pathway_file(service, key))
    path = kept or _store(pathway_file(service, key), (_download_map if service == "kegg" else _download_model)(key))
    fetched = Fetched(f"{service}:{key}", path, downloaded=not kept)
    return _with_records(fetched, refresh, progress) if service == "kegg" else fetched


def fetch_records(path: Path, *, refresh: bool = False, progress: Progress | None = None) -> Fetched:
    """Put the reaction records of a KGML file in the cache."""
    document = Document.open(path)
    if not document.is_xml or document.xml.tag != "pathway":
        raise InputError(f"{path} is not KGML, so there is nothing to fetch for it. Give kegg:ID or biomodels:ID.")
    return _with_records(Fetched(str(path), path, False), refresh, progress)


def cached_or_fetched(source: str) -> Path:
    """Return the file behind kegg:ID or biomodels:ID. One that is cached is never asked about again."""
    file = pathway_file(*_identify(source))
    try:
        return cached(file) or fetch(source).path
    except DownloadError:
        if path := cached(file):  # only records are missing, which the map's notes will say
            return path
        raise


def _store(file: Path, data: bytes) -> Path:
    if file.parts[0] == "kegg" and not cached(Path("kegg")):
        logging.getLogger("symbio").warning(KEGG_TERMS)
    return store(file, data)


def _checked(data: bytes, root: str, item: str, service: Service) -> bytes:
    reply = Document(Path(f"{service.name}'s reply for {item}"), data)
    try:
        found = local_name(reply.xml.tag) if reply.is_xml else None
    except InputError as error:
        raise DownloadError(f"{error} Try again later.") from None
    if found != root:
        raise DownloadError(f"{reply.path} is not {'SBML' if root == 'sbml' else 'KGML'}. Check {service.setting}.")
    return data


def _download_map(key: str) -> bytes:
    with Client(KEGG) as client:
        return _checked(client.get(f"get/{key}/kgml", f"map {key}"), "pathway", key, KEGG)


def _download_model(key: str) -> bytes:
    item = f"model {key}"
    with Client(BIOMODELS) as client:
        listing = client.get(f"model/files/{key}", item, format="json")
        try:
            names = [str(file["name"]) for file in json.loads(listing)["main"]]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise DownloadError(f"BioModels sent no list of files for {key}. Check the id, or try later.") from None
        endings = ((".xml", ".sbml"), (".omex", ".zip"))
        name = next((name for ending in endings for name in names if name.lower().endswith(ending)), None)
        if name is None:
            raise InputError(
                f"{key} has no SBML file on BioModels, only {listed(names) or 'extras'}. See its page there."
            )
        data = client.get(f"model/download/{key}", item, filename=name)
    if data.startswith(b"PK"):
        from symbio.pathway.sbml.archive import model_in

        data = model_in(Document(Path(f"BioModels' archive of {key}"), data)).data
    return _checked(data, "sbml", key, BIOMODELS)


def _with_records(fetched: Fetched, refresh: bool, progress: Progress | None) -> Fetched:
    keys = list(filter(REACTION_ID.fullmatch, reactions_named(Document.open(fetched.path))))
    if wanted := [key for key in keys if refresh or not cached(record_file(key))]:
        with Client(KEGG) as client:
            for start in range(0, len(wanted), BATCH):
                _download_records(client, wanted[start : start + BATCH])
                if progress:
                    progress(min(start + BATCH, len(wanted)), len(wanted))
    missing = [key for key in keys if not cached(record_file(key))]
    notes = (f"KEGG has no record of {listed(missing)}.",) if missing else ()
    return Fetched(fetched.source, fetched.path, fetched.downloaded, len(keys) - len(missing), len(keys), notes)


def _download_records(client: Client, keys: list[str]) -> None:
    item = f"the reaction records from {keys[0]}"
    try:
        reply = client.get("get/" + "+".join(f"rn:{key}" for key in keys), item).decode(errors="replace")
    except NotFoundError:
        return  # KEGG leaves out the entries that it lacks, and answers 404 when that is all of them
    except InputError as error:
        raise DownloadError(str(error).replace("the id", KEGG.setting)) from None
    if not reply.rstrip().endswith("///"):
        raise DownloadError(f"KEGG's reply for {item} is cut off, or is no record. Try again later.")
    for key, text in split_records(reply).items():
        if key in keys:
            _store(record_file(key), text.encode())
