"""Grids of text cells that know their place, their headers, and the numbers in them."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, compress, count
from typing import TYPE_CHECKING, TypeAlias

from symbio.chemistry.units import split_unit
from symbio.errors import InputError
from symbio.files.rows import Rows, other_than, picked
from symbio.patterns import lazy

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

MAX_CELLS = 10_000_000
MAX_HEADER_LENGTH = 1000
HEADER_SEARCH_ROWS = 100

_GAP = lazy(
    r"|[-–—.?/]+|n[./]?[adqmf]\.?|<na>|nan|nat|null|none|missing|not (determined|measured|available)"
    r"|#(n/a|nv|div/0!|value!|num!|ref!)",
    re.IGNORECASE,
)
_NUMBER = lazy(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NUMERIC = lazy(r"[+−-]?[.,]?\d[\d.,'’\s]*([eE][+−-]?\d+)?")
_GROUPED = {mark: lazy(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+") for mark in ",."}
_DECIMAL = {
    mark: lazy(rf"^(?![+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$)[+−-]?[\d{other} ]*[{mark}]\d+([eE][+-]?\d+)?$", re.M)
    for mark, other in (",.", ".,")
}


def too_many_cells(source: str) -> InputError:
    return InputError(f"{source} has more than {MAX_CELLS:,} cells, which is the limit. Split or thin it.")


def word(text: str) -> str:
    """Return a header without its case and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


def is_gap(cell: str) -> bool:
    return _GAP.fullmatch(cell) is not None


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def _number_or_gap(cell: str) -> bool:
    return looks_numeric(cell) or is_gap(cell)


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not is_gap(cells[0])


class NumberStyle:
    """How some cells write numbers. 1,234 and 1.234 are read only where the others show which mark is the decimal."""

    def __init__(self, cells: Iterable[str], separator: str = "") -> None:
        self._text = "\n".join(cells)
        self._separator = separator

    @cached_property
    def decimal_comma(self) -> bool:
        """Whether some number can only be read with a decimal comma."""
        return "," in self._text and _DECIMAL[","].search(self._text) is not None

    @cached_property
    def decimal_point(self) -> bool:
        """Whether some number shows that a point is the decimal mark."""
        if "." in self._text and _DECIMAL["."].search(self._text):
            return True
        return "," in self._text and re.search(r"^\d{1,3}(,\d{3}){2,}$", self._text, re.M) is not None

    @cached_property
    def points_may_group(self) -> bool:
        """Whether 1.400 could be 1400: no number says otherwise, and something speaks for it."""
        if "." not in self._text or self.decimal_point:
            return False
        if not self._separator:
            return self.decimal_comma or self._points_group  # a workbook's own numbers have a point
        if self.decimal_comma or self._points_group or self._separator == ";":
            return True
        # A program that writes 1.400 for 1.4 would not write a plain 950 beside it.
        padded = self._separator != "," or re.search(r"\.\d\d0$", self._text, re.M)
        return bool(padded and re.search(r"^[1-9]\d\d$", self._text, re.M))

    @cached_property
    def _points_group(self) -> bool:
        return re.search(r"^[+-]?\d+(\.\d{3})+,\d+$|^\d+(\.\d{3}){2,}$", self._text, re.M) is not None

    def _plain(self, text: str) -> str | None:
        """Respell a number with a point and no grouping; None when the cells do not tell how to read it."""
        text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", text.replace("−", "-"))
        for group, decimal in (",.", ".,"):
            whole, mark, fraction = text.partition(decimal)
            if _GROUPED[group].fullmatch(whole) and (mark or whole.count(group) > 1):
                return whole.replace(group, "") + "." + fraction
        if _GROUPED[","].fullmatch(text):
            if self.decimal_comma == self.decimal_point:
                return None
            return text.replace(",", "." if self.decimal_comma else "")
        if _GROUPED["."].fullmatch(text) and self.points_may_group:
            return text.replace(".", "") if self._points_group else None
        return text.replace(",", ".")

    def parse(self, text: str, place: str) -> float:
        plain = self._plain(text)
        if plain is None:
            raise InputError(
                f'{place}: "{text}" could have a decimal mark or a thousands mark. '
                "Save the numbers with no thousands mark, and with other than three decimals or as a workbook."
            )
        if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
            raise InputError(f'{place}: "{text[:60]}" is not a number. Correct it, or leave the cell empty.')
        return float(plain)


@dataclass(frozen=True)
class Table:
    """Stripped cells in rows of one length, with no empty row. A fresh grid has no header yet."""

    source: str
    rows: Sequence[list[str]]
    lines: Sequence[int]
    """Each row's number in the file."""
    header: list[str] = field(default_factory=list)
    sheet: str = ""
    separator: str = ""
    """What parted the cells, if they came from text."""

    def place(self, row: int, column: int | None = None) -> str:
        named = "" if column is None else f', column "{self.header[column] or column + 1}"'
        return f"{self.source}{named}, row {self.lines[row]}"

    @cached_property
    def words(self) -> list[str]:
        """The headers without their units, case and punctuation."""
        return [word(split_unit(cell)[0]) for cell in self.header]

    @cached_property
    def text(self) -> Rows:
        return Rows.of(self.rows)

    def cells(self, column: int, most: int | None = None) -> Sequence[str]:
        """Return a column's cells, or the first so many."""
        return self.text.column(column) if most is None else [cells[column] for cells in self.rows[:most]]

    @cached_property
    def distinct(self) -> Callable[[int], set[str]]:
        """Gives the different cells of a column, and remembers them."""
        text = self.text
        return cache(lambda column: set(text.column(column)))

    def rows_with(self, column: int, is_wanted: Callable[[str], object]) -> list[int]:
        """Return the rows whose cell in a column passes a test, which is made once for each distinct cell."""
        wanted = set(filter(is_wanted, self.distinct(column)))
        return list(compress(count(), map(wanted.__contains__, self.cells(column)))) if wanted else []

    def without(self, rows: Iterable[int]) -> Table:
        return self.keep(other_than(set(rows), len(self.rows)))

    def column(self, *names: str) -> int | None:
        """Return the column headed by the first of these names that occurs."""
        return next((self.words.index(word(name)) for name in names if word(name) in self.words), None)

    def keep(self, rows: Sequence[int]) -> Table:
        if len(rows) == len(self.rows):
            return self
        return replace(self, rows=self.text.keep(rows), lines=picked(self.lines, rows))

    def find_header(self, accepts: Callable[[list[str]], bool]) -> int | None:
        """Return the first row that passes as a header. A comment can be one when it leads, or follows only a title."""
        top = self.rows[:HEADER_SEARCH_ROWS]
        plain = [row for row, cells in enumerate(top) if not is_comment(cells)]
        first = plain[0] if plain else len(top)
        widest = max(range(len(top)), key=lambda row: filled(top[row]), default=0)
        under_a_title = [widest] if widest > first and widest not in plain else []
        for row in [*plain[:1], *range(first - 1, -1, -1), *plain[1:], *under_a_title]:
            cells = uncommented(top[row])
            if max(map(len, cells)) <= MAX_HEADER_LENGTH and accepts(cells):
                return row
        return None

    def below(self, row: int) -> Table:
        """Take a row as the header, and drop the comments and repeated headers below it."""
        header = uncommented(self.rows[row])
        body = replace(self.keep(range(row + 1, len(self.rows))), header=header)
        suspects = body.rows_with(0, lambda cell: cell == header[0] or cell.startswith("#"))
        return body.without(n for n in suspects if is_comment(body.rows[n]) or body.rows[n] == header)

    def headed(self, row: int) -> Table:
        """Return the table below a row, which must head every value."""
        table = self.below(row)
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

    @cached_property
    def _style(self) -> NumberStyle:
        return NumberStyle(chain(self.header, chain.from_iterable(self.rows)), self.separator)

    def parse(self, text: str, place: str) -> float:
        """Read a number in this table's style."""
        return self._style.parse(text, place)

    def number(self, row: int, column: int) -> float | None:
        """Return a cell's number, or None for a gap such as NA."""
        cell = self.rows[row][column]
        return None if is_gap(cell) else self.parse(cell, self.place(row, column))


def uncommented(cells: list[str]) -> list[str]:
    return [cells[0].lstrip("# "), *cells[1:]]


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def expected_header(grid: Table, expect: Iterable[str]) -> int | None:
    wanted = set(map(word, expect))
    return grid.find_header(lambda cells: filled(cells) > 1 and any(word(split_unit(c)[0]) in wanted for c in cells))


def with_header(grid: Table, expect: Iterable[str] = ()) -> Table:
    """Take as the header the first row with an expected word, or else the first that is about as full as any."""
    row = expected_header(grid, expect)
    if row is None:
        widest = max((filled(cells) for cells in grid.rows[:HEADER_SEARCH_ROWS] if not is_comment(cells)), default=1)
        row = grid.find_header(lambda cells: filled(cells) >= (max(2, widest - 1) if cells[0] else max(1, widest - 1)))
    return grid.headed(row or 0)
