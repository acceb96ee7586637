"""Reads CSV, TSV, xlsx, data frames and mappings into grids of text cells."""

from __future__ import annotations

import csv
import gc
import io
import math
import os
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from symbio.errors import InputError
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.files.documents import MAX_BYTES, Document
from symbio.files.tables import HEADER_SEARCH_ROWS, Source, Table, expected_header, looks_numeric, with_header

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 10_000_000
_FULL_WIDTH_DIGITS = str.maketrans("０１２３４５６７８９．", "0123456789.")


def _too_many_cells(source: str) -> InputError:
    return InputError(f"{source} has more than {MAX_CELLS:,} cells, which is the limit. Split or thin it.")


@contextmanager
def no_collection() -> Iterator[None]:
    """Rows hold no cycles, and searching a million of them for one again and again triples the time to read."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@no_collection()
def _grid(source: str, numbered: Iterable[tuple[int, list[str]]], sheet: str = "") -> Table:
    lines, rows, width, seen = [], [], 0, 0
    for line, cells in numbered:
        seen += len(cells) or 1
        if any(cells):
            lines.append(line)
            rows.append(cells)
            width = width if width > len(cells) else len(cells)
        if seen > MAX_CELLS or width * len(rows) > MAX_CELLS:
            raise _too_many_cells(source)
    margin = next((column for column in range(width) if any(any(cells[column : column + 1]) for cells in rows)), 0)
    if margin or len(set(map(len, rows))) > 1:
        rows = [cells[margin:] + [""] * (width - max(margin, len(cells))) for cells in rows]
    return Table(source, rows, lines, sheet=sheet)


def _separator(text: str) -> str | None:
    """Return the separator that parts most lines and frees the most numbers; None for runs of spaces."""
    lines = [line for line in text[:200_000].splitlines() if line.strip()]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:HEADER_SEARCH_ROWS]
    scores: dict[str, tuple[bool, int, int]] = {}
    for separator in "\t;|,":
        parted = [cells for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1]
        numbers = sum(looks_numeric(cell.strip()) for cells in parted for cell in cells[:20])
        if 2 * len(parted) > len(lines) or (numbers and len(parted) > 1):
            # Decimal commas cut in two also look like numbers, but leave another separator inside a cell.
            mixed = any(re.fullmatch(r"\d+[;\t ]+[\d;\t ]+", cell) for cells in parted for cell in cells[:20])
            scores[separator] = (not (mixed and separator == "," and scores), numbers, len(parted))
    return max(scores, key=scores.__getitem__, default=None)


def _read_text(source: str, text: str) -> Table:
    if re.match(r"\s*(<[?!a-zA-Z]\w*[\s>]|[{\[]\s*[\"{\[])", text):
        raise InputError(f"{source} is XML, HTML or JSON, not a table. Give a CSV, TSV or xlsx file.")
    text = re.sub(r'\A("?sep=|```).*', "", text, count=1).removesuffix("```\n").removesuffix("```")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH_DIGITS)
    if max(map(text.count, "\n\r,;\t|")) > MAX_CELLS:
        raise _too_many_cells(source)
    try:
        separator = _separator(text)
        if separator is None:
            text = re.sub(r"(?m)^[ \t]+|(?<=^#)[ \t]+", "", text).replace("\t", " ")
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator or " ", skipinitialspace=True)
        grid = _grid(source, ((reader.line_num, list(map(str.strip, cells))) for cells in reader))
    except csv.Error as error:
        raise InputError(f"{source} is not a readable table: {error}. Check it for an unclosed quote.") from error
    if text.count('"') % 2 and grid.rows and any("\n" in cell for cell in grid.rows[-1]):
        line = grid.lines[-2] + 1 if len(grid.rows) > 1 else 1
        raise InputError(f"{source}, row {line}: a quote opens and never closes. Remove it.")
    if separator and not text.endswith(("\n", "\r")):
        *before, last = csv.reader(text[-1_000_000:].splitlines()[-5:], delimiter=separator)
        if before and len(last) < min(map(len, before)) and (len(last) > 1 or looks_numeric(last[0])):
            raise InputError(f"{source}, row {reader.line_num}: the file stops in mid-row. Save or copy it again.")
    return grid


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    return "" if value is None else str(value).strip()


def _read_workbook(source: str, data: bytes) -> list[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{source} unpacks to more than {MAX_BYTES >> 20} MB, which is the limit.")
            for member in archive.namelist():
                if "worksheets/" in member and re.search(
                    rb"</f>(<v ?/>|<v></v>)?</c>", _numeric_cells(archive, member)
                ):
                    raise InputError(
                        f"{source} has formulas with no stored value. Open it in a spreadsheet and save it."
                    )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            grids = []
            for sheet in sheets:
                sheet.reset_dimensions()
                rows = (list(map(_cell, values)) for values in sheet.iter_rows(values_only=True))
                place = f'{source}, sheet "{sheet.title}"' if len(sheets) > 1 else source
                grids.append(_grid(place, enumerate(rows, 1), sheet.title))
        return grids
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(f"{source} is damaged or is not an xlsx workbook. Save it again as xlsx or CSV.") from error


def _numeric_cells(archive: zipfile.ZipFile, member: str) -> bytes:
    """Return a sheet's XML without the formulas that gave text, since those may rightly be empty."""
    xml = archive.read(member)
    return re.sub(rb't="str"[^>]*><f[^<]*</f>', b"", xml) if b"</f>" in xml else b""


def _read_frame(frame: pd.DataFrame) -> Table:
    counted = frame.index.name is None and frame.index.dtype.kind == "i" and frame.index.nlevels == 1
    frame = frame if counted else frame.reset_index(names=[name or "" for name in frame.index.names])
    levels = [list(frame.columns.get_level_values(level)) for level in range(frame.columns.nlevels)]
    rows = [*levels, *frame.itertuples(index=False, name=None)]
    return _grid("the data frame", enumerate((list(map(_cell, row)) for row in rows), 1))


def locate(path: str | os.PathLike[str]) -> Path:
    """Return a file's path. One that does not exist is looked for among the bundled knowledge bases."""
    given = Path(path).expanduser()
    if given.is_dir():
        raise InputError(f"{given} is a folder. Name the files in it.")
    if given.exists():
        return given
    if ".." not in given.parts and (KNOWLEDGE_BASES / given).is_file():
        return KNOWLEDGE_BASES / given
    raise InputError(f"{given}: no such file.")


def read_grids(source: Source) -> list[Table]:
    """Return a source's cells with no header chosen: one grid, or one for each visible sheet that has any."""
    if isinstance(source, str | os.PathLike):
        name, document = str(source), Document.open(locate(source))
        if document.ending in (".xls", ".ods", ".numbers") and document.data.startswith((b"PK", b"\xd0\xcf")):
            raise InputError(f"{name}: {document.ending} workbooks are not read. Save it as xlsx or CSV.")
        is_workbook = document.data.startswith(b"PK\x03\x04")
        grids = _read_workbook(name, document.data) if is_workbook else [_read_text(name, document.text)]
    elif hasattr(source, "itertuples"):
        name, grids = "The data frame", [_read_frame(source)]
    else:
        raise InputError(f"A table is a path or a data frame, not a {type(source).__name__}.")
    if not any(grid.rows for grid in grids):
        raise InputError(f"{name} is empty.")
    return [grid for grid in grids if grid.rows]


def read_table(source: Source, expect: Sequence[str] = ()) -> Table:
    """Read the first sheet whose header has one of the expected words, or failing that the first sheet."""
    grids = read_grids(source)
    return with_header(next((grid for grid in grids if expected_header(grid, expect) is not None), grids[0]), expect)


def read_pairs(pairs: Mapping[str, object], header: tuple[str, str]) -> Table:
    """Return a mapping as a grid of two columns, to be read like a file."""
    rows = [list(header), *([_cell(name), _cell(value)] for name, value in pairs.items())]
    return Table("the mapping", rows, range(len(rows)))
