"""Finds the file behind a pathway's name, and the reader or writer for its format."""

from __future__ import annotations

import bz2
import gzip
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from symbio.errors import InputError, unknown_name
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.files.documents import Document, ending_of, local_name
from symbio.files.grids import no_collection
from symbio.files.tables import Source
from symbio.files.writing import written_whole
from symbio.pathway.cache import FEWEST_REACTIONS, entry_for, keep, recall
from symbio.pathway.model import Pathway

PathwayLike = Pathway | str | Path | Any
"""A pathway, a `cobra.Model`, or what `load` takes."""
Sources = str | Path | Sequence[str | Path]
FOLDER_FILES = ("pathway.lp", "pathway.xml")
# What Antimony has and a reaction list has not: the end of a model, a value, or a rate law after an equation.
_ANTIMONY = re.compile(
    rb"""^[ \t]*+(?: end[ \t\r]*$
    | \w++[ \t]*+=[ \t]*+(?!0[ \t\r]*$)\d[\d.eE+-]*+[ \t\r]*+(?:;|$) | \w++[ \t]*+(?::=|'[ \t]*+=)
    | [^;\#\n>]*+>[^;\#\n]*+;[^;:\#\n*]*+\*[^:>\n]*+$ )""",
    re.MULTILINE | re.VERBOSE,
)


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
    kept: bool = False
    """Whether a large model may be kept in the cache: what is read depends on nothing but the file."""
    options: tuple[str, ...] = ()
    """What else the reader takes: `details`, or whether it is the `first` source."""


FORMATS = (
    Format("facts", (".lp",), "facts:read_facts", "facts:to_facts", kept=True),
    Format(
        "SBML",
        (".xml", ".sbml"),
        "sbml.reader:read_sbml",
        "sbml.writer:to_sbml",
        xml_root="sbml",
        kept=True,
        options=("details",),
    ),
    Format("a COMBINE archive", (".omex", ".sedx", ".zip"), "sbml.archive:read_archive", options=("details",)),
    Format("Antimony", (".ant", ".antimony"), "sbml.antimony:read_antimony", options=("details",)),
    Format("COBRA JSON", (".json",), "cobra:read_json", kept=True),
    Format("COBRA YAML", (".yml", ".yaml"), "cobra:read_yaml", kept=True),
    Format("COBRA MAT", (".mat",), "cobra:read_mat", kept=True),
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
        options=("first",),
        omits="A reaction list holds no names, annotations, compartments, positions, initial values, levels, "
        "genes, bounds, fluxes or energies.",
    ),
    Format("a table", (".csv", ".tsv", ".xlsx", ".xls", ".ods"), "spreadsheet:read_typed", options=("first",)),
    Format("GraphML", (".graphml",), writer="graphs:to_graphml"),
    Format("DOT", (".dot", ".gv"), writer="graphs:to_dot"),
)


def load(source: PathwayLike | Sequence[PathwayLike], *, details: bool = True) -> Pathway:
    """Read a pathway. Its `notes` say what the reader assumed or left out.

    source: a bundled name, a file, a folder that holds pathway.lp or .xml, kegg:ID, biomodels:ID or a `cobra.Model`.
        Several are merged, and tables among them that describe reactions are laid over the result.
    details: with False a reader may leave out Km values and annotations, which saves time on many files.
    """
    distinct = {_locate(one) if _is_named(one) else id(one): one for one in _listed(source)}
    parts = [
        _from_file(place, one, details, first=not n) if isinstance(place, Path) else _from_object(one)
        for n, (place, one) in enumerate(distinct.items())
    ]
    pathways = [part for part in parts if isinstance(part, Pathway)]
    if not parts:
        raise InputError("Give a pathway.")
    if not pathways:
        raise InputError(f"{parts[0].source} has no equations, and only adds to a pathway. Give a pathway as well.")
    pathway = _function("merging:merge")(pathways) if len(pathways) > 1 else pathways[0]
    for table in parts:
        if not isinstance(table, Pathway):
            pathway = _function("constants:with_constants")(pathway, table)
    return pathway


def as_pathway(pathway: PathwayLike) -> Pathway:
    """Return a pathway as it is, a `cobra.Model` converted, and anything else as `load` reads it."""
    return pathway if isinstance(pathway, Pathway) else load(pathway)


def with_table(pathway: PathwayLike, table: Source) -> Pathway:
    """Return the pathway with what a table says of its reactions, which replaces what it said itself.

    table: a file or a data frame. It has a column "reaction", and any of species with Km, Ki or role; activators;
        inhibitors; reversible; genes; lower bound and upper bound; objective; flux; and dG.
    """
    return _function("constants:with_constants")(as_pathway(pathway), _function("spreadsheet:read_additions")(table))


def save(pathway: PathwayLike, path: str | Path) -> Format:
    """Write a pathway, and return the format, whose `omits` says what such a file cannot hold.

    path: its ending names the format: .lp, .xml, .pnml, .txt, .graphml or .dot. A further .gz or .bz2 packs the file.
    """
    target, ending = Path(path), ending_of(Path(path))
    writers = {one: form for form in FORMATS if form.writer for one in form.endings}
    if ending not in writers:
        raise InputError(f"The ending of {path} names no format to write. Use one of {', '.join(writers)}.")
    form = writers[ending]
    assert form.writer
    data = _function(form.writer)(as_pathway(pathway)).encode()
    if (packing := target.suffix.lower()) in (".gz", ".bz2"):
        data = gzip.compress(data, mtime=0) if packing == ".gz" else bz2.compress(data)
    with written_whole(target) as stream:
        stream.write(data)
    return form


def bundled_names() -> list[str]:
    return sorted({path.parent.name for name in FOLDER_FILES for path in KNOWLEDGE_BASES.glob(f"*/{name}")})


def source_files(sources: Sources) -> dict[str, Path]:
    """Return the file behind each source, for a run's provenance."""
    return {str(source): _locate(source) for source in _listed(sources) if _is_named(source)}


def _is_named(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _listed(sources: Any) -> Sequence[Any]:
    return (
        list(sources)
        if isinstance(sources, Iterable) and not _is_named(sources) and not hasattr(sources, "columns")
        else [sources]
    )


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


def _from_file(path: Path, source: str | Path, details: bool, first: bool) -> Any:
    """A folder's pathway goes by the folder's name, unless it has its own."""
    part = read_document(Document.open(path), details, first)
    unnamed = isinstance(part, Pathway) and part.name == "pathway" and path != Path(source)
    return replace(part, name=path.resolve().parent.name) if unnamed else part


def _from_object(source: Any) -> Any:
    if isinstance(source, Pathway):
        return source
    if hasattr(source, "columns"):
        return _function("spreadsheet:read_additions")(source)
    if not _function("cobra:is_model")(source):
        raise InputError(f"A pathway is a file, a name, a `Pathway` or a `cobra.Model`, not {type(source).__name__}.")
    return _function("cobra:from_model")(source)


@no_collection()
def read_document(document: Document, details: bool = True, first: bool = True) -> Any:
    """Return a pathway, or a table that adds to one. A large model comes from the cache, or goes into it."""
    entry = entry_for(document, details)
    if entry and (recalled := recall(entry)):
        return recalled
    form = _format_of(document)
    assert form.reader
    options = {"details": details, "first": first}
    part = _function(form.reader)(document, **{name: options[name] for name in form.options})
    if entry and form.kept and len(part.reactions) >= FEWEST_REACTIONS:
        keep(entry, part)
    return part


def _format_of(document: Document) -> Format:
    readable = [form for form in FORMATS if form.reader]
    if document.is_xml:
        root = local_name(document.xml.tag)
        matches = [form for form in readable if form.xml_root == root]
        kind = "an HTML page" if root.lower() == "html" else f"XML with the root <{root}>"
    else:
        ending = ".ant" if document.ending == ".txt" and _ANTIMONY.search(document.data) else document.ending
        matches = [form for form in readable if not form.xml_root and ending in form.endings]
        wants_xml = any(form.xml_root and document.ending in form.endings for form in readable)
        kind = "not XML, though its ending says so" if wants_xml else "of no kind that symbio reads as a pathway"
    if not matches:
        known = ", ".join(f"{form.name} ({form.endings[0]})" for form in readable)
        raise InputError(f"{document.path} is {kind}. Pathway files are {known}.")
    return matches[0]


def _function(address: str) -> Callable[..., Any]:
    module, name = address.split(":")
    return getattr(import_module(f"symbio.pathway.{module}"), name)
