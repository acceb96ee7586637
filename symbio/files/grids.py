"""Reads CSV, TSV, workbooks, data frames and mappings into grids of text cells."""

from __future__ import annotations

import csv
import gc
import io
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress, count, repeat
from operator import not_
from pathlib import Path
from typing import TYPE_CHECKING

from symbio.errors import InputError
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.files.documents import Document
from symbio.files.rows import SPACES, Rows, as_line, other_than, picked
from symbio.files.tables import (
    HEADER_SEARCH_ROWS,
    MAX_CELLS,
    Source,
    Table,
    expected_header,
    is_gap,
    looks_numeric,
    too_many_cells,
    with_header,
)
from symbio.files.workbooks import is_workbook, read_sheets
from symbio.patterns import lazy

if TYPE_CHECKING:
    import pandas as pd

MWTAB_START = "#METABOLOMICS WORKBENCH"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CHARACTERS_A_QUOTED_LINE = 200
"""In a file with more than this for each line that has quotes, it is quicker to parse only those lines."""
_FULL_WIDTH_DIGIT = lazy("[０-９．]")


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


def _grid(source: str, lines: Sequence[str], numbers: Sequence[int], separator: str) -> Table:
    """Return lines whose cells are parted by `separator` as a rectangle, without empty rows or an empty margin."""
    contents = map(str.strip, lines, repeat(separator + SPACES))
    kept = other_than(set(compress(count(), map(not_, contents))), len(lines))
    lines, numbers = picked(lines, kept), picked(numbers, kept)
    counts = set(map(str.count, lines, repeat(separator)))
    width = max(counts, default=0) + 1
    if width * len(lines) > MAX_CELLS:
        raise too_many_cells(source)
    if len(counts) > 1:
        lines = [line + separator * (width - 1 - line.count(separator)) for line in lines]
    rows = Rows(lines, separator)
    if margin := next((column for column in range(width) if any(cells[column] for cells in rows)), 0):
        rows = Rows(list(rows.spans(margin, width - 1)), separator)
    return Table(source, rows, numbers, separator=separator)


def _grid_of_values(source: str, rows: Iterable[Iterable[object]], sheet: str = "") -> Table:
    lines = [as_line(list(map(_cell, values)), "\t") for values in rows]
    return replace(_grid(source, lines, range(1, len(lines) + 1), "\t"), sheet=sheet, separator="")


def _separator(text: str) -> str | None:
    """Return the separator that parts most lines and frees the most numbers; None for runs of spaces."""
    lines = [line for line in text[:200_000].splitlines() if line.strip()]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:HEADER_SEARCH_ROWS]
    scores: dict[str, tuple[bool, int, int]] = {}
    for separator in "\t;|,":
        parted = [cells for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1]
        if separator == "\t" and 2 * len(parted) > len(lines) and not re.search("[,;|]\t", lines[-1]):
            return separator  # no cell holds tabs, whereas an InChI or a list of ids is full of commas
        ends = [cell.strip() for cells in parted for cell in (*cells[:20], *cells[20:][-20:])]
        numbers = sum(map(looks_numeric, ends))
        if 2 * len(parted) > len(lines) or (numbers and len(parted) > 1):
            # Decimal commas cut in two also look like numbers, but leave another separator inside a cell.
            mixed = any(re.fullmatch(r"\d+[;\t ]+[\d;\t ]+", cell) for cell in ends)
            scores[separator] = (not (mixed and separator == "," and scores), numbers, len(parted))
    return max(scores, key=scores.__getitem__, default=None)


def _decoded(source: str, data: bytes) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False, steps=1)
    text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default="\0"))
    if "\0" in text:
        raise InputError(f"{source} is not UTF-8, UTF-16 or Windows-1252 text. If it is a table, save it as UTF-8 CSV.")
    return text.removeprefix("\ufeff")


def _read_text(source: str, text: str) -> Table:
    if re.match(r"\s*(<[?!a-zA-Z]\w*[\s>]|[{\[]\s*[\"{\[])", text):
        raise InputError(f"{source} is XML, HTML or JSON, not a table. Give a CSV, TSV or xlsx file.")
    text = re.sub(r'\A("?sep=|```).*', "", text, count=1).removesuffix("```\n").removesuffix("```")
    if not text.isascii():
        text = _FULL_WIDTH_DIGIT.sub(lambda digit: unicodedata.normalize("NFKC", digit[0]), text)
        text = unicodedata.normalize("NFC", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_CELLS:
        raise too_many_cells(source)
    if text.startswith(MWTAB_START):  # tabs part its cells, and its quotes are plain text
        return _grid(source, lines := text.split("\n"), range(1, len(lines) + 1), "\t")
    try:
        if (separator := _separator(text) or " ") == " ":
            text = re.sub(r"(?m)^[ \t]+|(?<=^#)[ \t]+", "", text).replace("\t", " ")
        lines, numbers = _unquoted(source, text, separator)
    except csv.Error as error:
        raise InputError(f"{source} is not a readable table: {error}. Check it for an unclosed quote.") from error
    if lines and _lacks_corner(lines, separator):
        lines[0] = separator + lines[0]
    grid = _grid(source, lines, numbers, separator)
    if grid.rows and any("\n" in cell for cell in grid.rows[-1]) and text.count('"') % 2:
        line = grid.lines[-2] + 1 if len(grid.rows) > 1 else 1
        raise InputError(f"{source}, row {line}: a quote opens and never closes. Remove it.")
    if separator != " " and len(lines) > 1 and not text.endswith("\n"):
        *before, last = Rows(lines[-5:], separator)
        if len(last) < min(map(len, before)) and (len(last) > 1 or looks_numeric(last[0])):
            raise InputError(f"{source}, row {numbers[-1]}: the file stops in mid-row. Save or copy it again.")
    return grid


def _unquoted(source: str, text: str, separator: str) -> tuple[list[str], Sequence[int]]:
    """Return each row as `as_line` has it, and the number of its last line in the file."""

    def without_quotes(line: str) -> str:
        cut = line.find(separator, line.rfind('"'))
        head, tail = (line, "") if cut < 0 else (line[:cut], line[cut:])
        return as_line(next(csv.reader([head], delimiter=separator, skipinitialspace=True)), separator) + tail

    lines = text.split("\n")
    quoted = [n for n, line in enumerate(lines) if '"' in line] if '"' in text else []
    if quoted and text.count(separator) > MAX_CELLS:  # before the csv module makes a string of each
        raise too_many_cells(source)
    are_few = len(quoted) * _CHARACTERS_A_QUOTED_LINE < len(text)
    if separator != " " and are_few and not any(lines[n].count('"') % 2 for n in quoted):
        for n in quoted:
            lines[n] = without_quotes(lines[n])
        return lines, range(1, len(lines) + 1)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines, numbers = [], []
    for cells in reader:
        lines.append(as_line(cells, separator))
        numbers.append(reader.line_num)
    return lines, numbers


def _lacks_corner(lines: Sequence[str], separator: str) -> bool:
    """R's write.table leaves no cell above the names of the rows, so its header is one short."""
    if separator not in "\t " or not (below := list(filter(None, lines[1:HEADER_SEARCH_ROWS]))):
        return False
    if {line.count(separator) for line in below} != {lines[0].count(separator) + 1}:
        return False
    header, *body = Rows([lines[0], *below], separator)
    ends_in_numbers = all(cells[-1] and (looks_numeric(cells[-1]) or is_gap(cells[-1])) for cells in body)
    return len(header) > 1 and bool(header[-1]) and ends_in_numbers and not any(looks_numeric(row[0]) for row in body)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else float.__repr__(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _read_workbook(source: str, data: bytes) -> list[Table]:
    sheets = read_sheets(source, data)
    named = len(sheets) > 1
    return [_grid_of_values(f'{source}, sheet "{name}"' if named else source, sheets[name], name) for name in sheets]


def _read_frame(frame: pd.DataFrame) -> Table:
    if frame.size > MAX_CELLS:
        raise too_many_cells("The data frame")
    counted = frame.index.name is None and frame.index.dtype.kind == "i" and frame.index.nlevels == 1
    corners = [] if counted or frame.index.name else frame.columns.names
    frame = frame if counted else frame.reset_index(names=[name or "" for name in frame.index.names])
    levels = [list(frame.columns.get_level_values(level)) for level in range(frame.columns.nlevels)]
    for level, corner in zip(levels, corners, strict=False):
        level[0] = level[0] or corner
    rows = [*levels, *frame.itertuples(index=False, name=None)]
    return _grid_of_values("the data frame", rows)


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
        name, data = str(source), Document.open(locate(source)).data
        grids = _read_workbook(name, data) if is_workbook(data) else [_read_text(name, _decoded(name, data))]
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


def read_pairs(pairs: Mapping[str, object] | pd.Series, header: tuple[str, str]) -> Table:
    """Return a mapping or a pandas Series as a grid of two columns, to be read like a file."""
    rows = [list(header), *([_cell(name), _cell(value)] for name, value in pairs.items())]
    return Table("the mapping", rows, range(len(rows)))
