"""The rows of a table, kept as lines of text. A string and a list for each cell and row would cost more than all else.

>>> rows = Rows.of([["name", "km"], ["fructose\\t1,6-bisphosphate", "0.3"]])
>>> rows[1], rows.column(1)
(['fructose\\t1,6-bisphosphate', '0.3'], ['km', '0.3'])
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache, partial
from itertools import count, filterfalse
from typing import TypeVar, overload

Item = TypeVar("Item")
SPACES = " \t\n\v\f\xa0\u2009\u202f\u3000"
_WITHIN_CELL = "\0"
"""Stands for a separator that is part of a cell."""
_LEADING = 20
"""Of a table that is wider than this, the first so many columns are cut out without splitting the rest."""


def as_line(cells: Sequence[str], separator: str) -> str:
    line = separator.join(cells)
    if line.count(separator) < len(cells):
        return line
    return separator.join([cell.replace(separator, _WITHIN_CELL) for cell in cells])


def picked(items: Sequence[Item], places: Sequence[int]) -> Sequence[Item]:
    return items[places.start : places.stop] if isinstance(places, range) else list(map(items.__getitem__, places))


def other_than(unwanted: Set[int], length: int) -> Sequence[int]:
    """Return the places up to a length but for some: as a range, where those stand only at the ends."""
    start = next(n for n in count() if n not in unwanted)
    stop = length - len(unwanted) + start
    if all(n < start or n >= stop for n in unwanted):
        return range(start, stop)
    return list(filterfalse(unwanted.__contains__, range(start, length)))


def _cleaned(cells: list[str], separator: str, text: str) -> list[str]:
    """Return the cells that were cut from a text as they are read."""
    if _WITHIN_CELL in text:
        return [cell.replace(_WITHIN_CELL, separator).strip() for cell in cells]
    return list(map(str.strip, cells))


def _split(separator: str, line: str) -> list[str]:
    return _cleaned(line.split(separator), separator, line)


class Rows(Sequence[list[str]]):
    """Lines that `as_line` made, with as many cells each. A row or a column is split when first needed."""

    def __init__(self, lines: Sequence[str], separator: str) -> None:
        self.lines, self.separator = lines, separator
        self.width = lines[0].count(separator) + 1 if lines else 0
        self._split: Callable[[str], list[str]] = cache(partial(_split, separator))
        self._columns: dict[int, Sequence[str]] = {}

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> Rows:
        return rows if isinstance(rows, Rows) else cls([as_line(cells, "\t") for cells in rows], "\t")

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._split, self.lines)

    @overload
    def __getitem__(self, index: int) -> list[str]: ...
    @overload
    def __getitem__(self, index: slice) -> list[list[str]]: ...
    def __getitem__(self, index: int | slice) -> list[str] | list[list[str]]:
        if isinstance(index, slice):
            return list(map(self._split, self.lines[index]))
        return self._split(self.lines[index])

    def column(self, index: int) -> Sequence[str]:
        if index not in self._columns and self.lines:
            separator = self.separator
            if index < _LEADING < self.width:
                cells = [line.split(separator, index + 1)[index] for line in self.lines]
                self._columns[index] = _cleaned(cells, separator, "".join(cells))
            else:
                cells = _split(separator, separator.join(self.lines))
                self._columns = {n: cells[n :: self.width] for n in range(self.width)}
        return self._columns.get(index, [])

    def spans(self, first: int, last: int) -> Iterator[str]:
        """Yield each row's text from one column to another."""
        for line in self.lines:
            yield line.split(self.separator, first)[-1].rsplit(self.separator, self.width - 1 - last)[0]

    def titles(self) -> list[int]:
        """Return the rows that have nothing after their first cell."""
        empty = self.separator + SPACES
        return [row for row, line in enumerate(self.lines) if self.separator not in line.rstrip(empty)]

    def keep(self, places: Sequence[int]) -> Rows:
        """Return some of the rows, with all that has been split of them."""
        kept = Rows(picked(self.lines, places), self.separator)
        kept._split, kept._columns = self._split, {n: picked(cells, places) for n, cells in self._columns.items()}
        return kept
