"""CSV, TSV, xlsx and data frames as grids of text cells that know their place, and the numbers in them."""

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
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from symbio.bundled import KNOWLEDGE_BASES
from symbio.errors import InputError
from symbio.files import MAX_BYTES, Document
from symbio.units import split_unit

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

MAX_CELLS = 10_000_000
MAX_HEADER_LENGTH = 1000
_HEADER_SEARCH_ROWS = 100

_GAP = re.compile(
    r"|[-–—.?/]+|n[./]?[adqmf]\.?|<na>|nan|nat|null|none|missing|not (detected|determined|measured|available)"
    r"|#(n/a|nv|div/0!|value!|num!|ref!)",
    re.IGNORECASE,
)
_FULL_WIDTH_DIGITS = str.maketrans("０１２３４５６７８９．", "0123456789.")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+") for mark in ",."}
_DECIMAL = {
    mark: re.compile(rf"^(?![+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$)[+−-]?[\d{other} ]*[{mark}]\d+([eE][+-]?\d+)?$", re.M)
    for mark, other in (",.", ".,")
}


def word(text: str) -> str:
    """Return a header without its case and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


def is_gap(cell: str) -> bool:
    return _GAP.fullmatch(cell) is not None


def looks_numeric(cell: str) -> bool:
    return re.fullmatch(r"[+−-]?[.,]?\d[\d.,'’\s]*([eE][+−-]?\d+)?", cell) is not None


def _number_or_gap(cell: str) -> bool:
    return looks_numeric(cell) or is_gap(cell)


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not is_gap(cells[0])


@dataclass(frozen=True)
class Table:
    """Stripped cells in rows of one length, with no empty row. A fresh grid has no header yet."""

    source: str
    rows: list[list[str]]
    lines: Sequence[int]
    """Each row's number in the file."""
    header: list[str] = field(default_factory=list)
    title: list[list[str]] = field(default_factory=list)
    """The rows above the header."""
    sheet: str = ""
    turned_from: Sequence[int] = ()
    """In a table that was turned on its side, the row in the file of each column."""

    def place(self, row: int, column: int | None = None) -> str:
        if self.turned_from:
            return f"{self.source}, column {self.lines[row]}" + (
                "" if column is None else f", row {self.turned_from[column]}"
            )
        named = "" if column is None else f', column "{self.header[column] or column + 1}"'
        return f"{self.source}{named}, row {self.lines[row]}"

    @cached_property
    def words(self) -> list[str]:
        """The headers without their units, case and punctuation."""
        return [word(split_unit(cell)[0]) for cell in self.header]

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        cells, width = tuple(chain.from_iterable(self.rows)), len(self.rows[0] if self.rows else self.header)
        return [cells[column::width] for column in range(width)]

    def column(self, *names: str) -> int | None:
        """Return the column headed by the first of these names that occurs."""
        return next((self.words.index(word(name)) for name in names if word(name) in self.words), None)

    def keep(self, rows: Sequence[int]) -> Table:
        if len(rows) == len(self.rows):
            return self
        return replace(self, rows=[self.rows[row] for row in rows], lines=[self.lines[row] for row in rows])

    def find_header(self, accepts: Callable[[list[str]], bool]) -> int | None:
        """Return the first row that passes as a header. A comment can be one when it leads, or follows only a title."""
        top = self.rows[:_HEADER_SEARCH_ROWS]
        plain = [row for row, cells in enumerate(top) if not _is_comment(cells)]
        first = plain[0] if plain else len(top)
        widest = max(range(len(top)), key=lambda row: filled(top[row]), default=0)
        under_a_title = [widest] * (widest > first and widest not in plain)
        for row in [*plain[:1], *range(first - 1, -1, -1), *plain[1:], *under_a_title]:
            cells = _uncommented(top[row])
            if max(map(len, cells)) <= MAX_HEADER_LENGTH and accepts(cells):
                return row
        return None

    def headed(self, row: int) -> Table:
        """Take a row as the header, and drop the comments and repeated headers below it."""
        header = _uncommented(self.rows[row])
        body = self.keep(
            [n for n, cells in enumerate(self.rows) if n > row and not _is_comment(cells) and cells != header]
        )
        table = replace(body, header=header, title=self.rows[:row])
        table._refuse_spilt_cells()
        return table

    def _refuse_spilt_cells(self) -> None:
        width = max((n for n, cell in enumerate(self.header, 1) if cell), default=0)
        if width == len(self.header) or not self.rows:
            return
        if not self.rows[0][0] or not all(map(_number_or_gap, self.rows[0][width:])):
            return  # a second row of the header, or remarks
        for row, cells in enumerate(self.rows):
            if cells[0] and any(map(looks_numeric, cells[width:])):
                raise InputError(
                    f"{self.place(row)}: there are more values than the {width} headers. Name every column; "
                    "with decimal commas, separate the columns by semicolons or tabs."
                )

    def turned(self) -> Table:
        """Return a grid with its columns as rows."""
        grid = self.keep([row for row, cells in enumerate(self.rows) if not _is_comment(cells)])
        rows = [list(column) for column in grid.columns]
        return Table(self.source, rows, range(1, len(rows) + 1), sheet=self.sheet, turned_from=grid.lines)

    @cached_property
    def _text(self) -> str:
        return "\n".join(chain(self.header, chain.from_iterable(self.rows)))

    @cached_property
    def decimal_comma(self) -> bool:
        """Whether some number can only be read with a decimal comma."""
        return "," in self._text and _DECIMAL[","].search(self._text) is not None

    @cached_property
    def _decimal_point(self) -> bool:
        """Whether some number shows that a comma is no decimal mark."""
        return bool(_DECIMAL["."].search(self._text) or re.search(r"^\d{1,3}(,\d{3}){2,}$", self._text, re.M))

    @cached_property
    def _points_group(self) -> bool:
        return re.search(r"^[+-]?\d+(\.\d{3})+,\d+$|^\d+(\.\d{3}){2,}$", self._text, re.M) is not None

    def _plain(self, text: str) -> str | None:
        """Respell a number with a point and no grouping; None when the table does not tell how to read it."""
        text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", text.replace("−", "-"))
        for group, decimal in (",.", ".,"):
            whole, mark, fraction = text.partition(decimal)
            if _GROUPED[group].fullmatch(whole) and (mark or whole.count(group) > 1):
                return whole.replace(group, "") + "." + fraction
        if _GROUPED[","].fullmatch(text):
            if self.decimal_comma == self._decimal_point:
                return None
            return text.replace(",", "." if self.decimal_comma else "")
        if self.decimal_comma and _GROUPED["."].fullmatch(text) and not self._decimal_point:
            return text.replace(".", "") if self._points_group else None
        return text.replace(",", ".")

    def parse(self, text: str, place: str) -> float:
        """Read a number in this table's style."""
        plain = text if _NUMBER.fullmatch(text) and not self.decimal_comma else self._plain(text)
        if plain is None:
            raise InputError(
                f'{place}: "{text}" could have a decimal mark or a thousands mark. '
                "Save the numbers with a decimal point and no thousands mark."
            )
        if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
            raise InputError(f'{place}: "{text[:60]}" is not a number. Correct it, or leave the cell empty.')
        return float(plain)

    def number(self, row: int, column: int) -> float | None:
        """Return a cell's number, or None for a gap such as NA."""
        cell = self.rows[row][column]
        return None if is_gap(cell) else self.parse(cell, self.place(row, column))


def _uncommented(cells: list[str]) -> list[str]:
    return [cells[0].lstrip("# "), *cells[1:]]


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
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_HEADER_SEARCH_ROWS]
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


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def _expected_header(grid: Table, expect: Iterable[str]) -> int | None:
    wanted = set(map(word, expect))
    return grid.find_header(lambda cells: filled(cells) > 1 and any(word(split_unit(c)[0]) in wanted for c in cells))


def with_header(grid: Table, expect: Iterable[str] = ()) -> Table:
    """Take as the header the first row with an expected word, or else the first that is about as full as any."""
    row = _expected_header(grid, expect)
    if row is None:
        widest = max((filled(cells) for cells in grid.rows[:_HEADER_SEARCH_ROWS] if not _is_comment(cells)), default=1)
        row = grid.find_header(lambda cells: filled(cells) >= (max(2, widest - 1) if cells[0] else max(1, widest - 1)))
    return grid.headed(row or 0)


def read_table(source: Source, expect: Sequence[str] = ()) -> Table:
    """Read the first sheet whose header has one of the expected words, or failing that the first sheet."""
    grids = read_grids(source)
    return with_header(next((grid for grid in grids if _expected_header(grid, expect) is not None), grids[0]), expect)


def listed(names: Iterable[str], most: int = 8, quote: str = '"') -> str:
    """Return names for a message, each once, saying how many are not shown."""
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - most} more" if len(unique) > most else ""
    return ", ".join(quote + name[:80] + quote for name in unique[:most]) + more


def read_pairs(pairs: Mapping[str, object], header: tuple[str, str]) -> Table:
    """Return a mapping as a grid of two columns, to be read like a file."""
    rows = [list(header), *([_cell(name), _cell(value)] for name, value in pairs.items())]
    return Table("the mapping", rows, range(len(rows)))
