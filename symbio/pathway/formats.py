"""Finds the file behind a pathway's name, and the reader or writer for its format."""

from __future__ import annotations

import gzip
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from symbio.errors import InputError, unknown_name
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.files.documents import Document, ending_of, local_name
from symbio.pathway.model import Pathway

Sources = str | Path | Sequence[str | Path]
FOLDER_FILES = ("pathway.lp", "pathway.xml")


@dataclass(frozen=True)
class Format:
    """A reader is a function of a `Document`; a writer returns text. Both are "module:function" in this package."""

    name: str
    endings: tuple[str, ...]
    reader: str | None = None
    writer: str | None = None
    xml_root: str | None = None
    """XML files are told apart by their root element, whatever their ending."""
    omits: str = ""
    """What a written file lacks, as a note."""


FORMATS = (
    Format("facts", (".lp",), "facts:read_facts", "facts:to_facts"),
    Format("SBML", (".xml", ".sbml"), "sbml.reader:read_sbml", "sbml.writer:to_sbml", xml_root="sbml"),
    Format("KGML", (".kgml",), "kegg.kgml:read_kgml", xml_root="pathway"),
    Format(
        "PNML",
        (".pnml",),
        "petri.pnml:read_pnml",
        "petri.pnml:to_pnml",
        xml_root="pnml",
        omits="Other tools see a plain net, without inhibitors, Km values or fixed species. symbio reads all back.",
    ),
    Format("Snoopy", (".pn", ".xpn", ".spn", ".cpn", ".hpn", ".spped"), "petri.snoopy:read_snoopy", xml_root="Snoopy"),
    Format("INA", (".pnt",), "petri.ina:read_ina"),
    Format(
        "a reaction list",
        (".txt", ".rxn"),
        "spreadsheet:read_typed",
        "reaction_list:to_reaction_list",
        omits="A reaction list holds no names, annotations, compartments, positions, initial values or levels.",
    ),
    Format("a table", (".csv", ".tsv", ".xlsx"), "spreadsheet:read_typed"),
    Format("GraphML", (".graphml",), writer="graphs:to_graphml"),
    Format("DOT", (".dot", ".gv"), writer="graphs:to_dot"),
)


def load(source: Sources, *, details: bool = True) -> Pathway:
    """Read a pathway. Its `notes` say what the reader assumed or left out.

    source: a bundled name, a file, a folder that holds pathway.lp or .xml, kegg:ID or biomodels:ID. Several are
        merged, and tables of Km values and regulators among them are applied to the result.
    details: with False a reader may leave out Km values and annotations, which saves time on many files.
    """
    files = {_locate(one): one for one in _listed(source)}
    parts = [_named(_read(Document.open(path), details), path, one) for path, one in files.items()]
    pathways = [part for part in parts if isinstance(part, Pathway)]
    if not pathways:
        only = f"{parts[0].source} has no equations, and only adds to a pathway. " if parts else ""
        raise InputError(f"{only}Give a pathway{' as well' * bool(parts)}.")
    pathway = _function("merging:merge")(pathways) if len(pathways) > 1 else pathways[0]
    for table in parts:
        if not isinstance(table, Pathway):
            pathway = _function("constants:with_constants")(pathway, table)
    return pathway


def save(pathway: Pathway, path: str | Path) -> Format:
    """Write a pathway, and return the format, whose `omits` says what such a file cannot hold.

    path: its ending names the format: .lp, .xml, .pnml, .txt, .graphml or .dot. A further .gz packs the file.
    """
    target, ending = Path(path), ending_of(Path(path))
    writers = {one: form for form in FORMATS if form.writer for one in form.endings}
    if ending not in writers:
        raise InputError(f"The ending of {path} names no format to write. Use one of {', '.join(writers)}.")
    form = writers[ending]
    assert form.writer
    data = _function(form.writer)(pathway).encode()
    target.write_bytes(gzip.compress(data, mtime=0) if target.suffix.lower() == ".gz" else data)
    return form


def bundled_names() -> list[str]:
    return sorted({path.parent.name for name in FOLDER_FILES for path in KNOWLEDGE_BASES.glob(f"*/{name}")})


def source_files(sources: Sources) -> dict[str, Path]:
    """Return the file behind each source, for a run's provenance."""
    return {str(source): _locate(source) for source in _listed(sources)}


def _listed(sources: Sources) -> Sequence[str | Path]:
    return [sources] if isinstance(sources, str | Path) else sources


def is_remote(source: str | Path) -> bool:
    return isinstance(source, str) and source.lower().startswith(("kegg:", "biomodels:"))


def _locate(source: str | Path) -> Path:
    if is_remote(source):
        return _function("remote.downloads:cached_or_fetched")(source)
    path = Path(source)
    if path.exists() and not path.is_dir():
        return path
    bundled = bundled_names()
    for folder in (path, KNOWLEDGE_BASES / source) if str(source) in bundled else (path,):
        for name in FOLDER_FILES:
            if (folder / name).is_file():
                return folder / name
    if path.is_dir():
        raise InputError(f"{source} is a folder with no {' or '.join(FOLDER_FILES)}. Name a pathway file.")
    place = f"{path.parent.absolute()}, nor such a bundled pathway ({', '.join(bundled)})"
    raise unknown_name("file", path.name, place, [*(other.name for other in path.parent.glob("*")), *bundled])


def _named(part: Any, path: Path, source: str | Path) -> Any:
    """A folder's pathway goes by the folder's name, unless it has its own."""
    unnamed = isinstance(part, Pathway) and part.name == "pathway" and path != Path(source)
    return replace(part, name=path.resolve().parent.name) if unnamed else part


def _read(document: Document, details: bool) -> Any:
    """Return a pathway, or a table that adds to one."""
    form = _format_of(document)
    assert form.reader
    options = {"details": details} if form.name == "SBML" else {}
    return _function(form.reader)(document, **options)


def _format_of(document: Document) -> Format:
    readable = [form for form in FORMATS if form.reader]
    if document.is_xml:
        root = local_name(document.xml.tag)
        matches = [form for form in readable if form.xml_root == root]
        kind = "an HTML page" if root.lower() == "html" else f"XML with the root <{root}>"
    else:
        matches = [form for form in readable if not form.xml_root and document.ending in form.endings]
        wants_xml = any(form.xml_root and document.ending in form.endings for form in readable)
        kind = "not XML, though its ending says so" if wants_xml else "of no kind that symbio reads as a pathway"
    if not matches:
        known = ", ".join(f"{form.name} ({form.endings[0]})" for form in readable)
        raise InputError(f"{document.path} is {kind}. Pathway files are {known}.")
    return matches[0]


def _function(address: str) -> Callable[..., Any]:
    module, name = address.split(":")
    return getattr(import_module(f"symbio.pathway.{module}"), name)
