"""Rows of a wide table that stay text until their cells are needed.

A string for each of some million cells costs more than all else in reading a table. These rows give their first cells
cheaply, and their numbers in one step.
"""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

_NEAR = 160
"""The cells within so many characters are split at once."""
_GAPS = ("", "NA", "NaN", "nan")


class LongRow(Sequence[str]):
    """A line in which no quote is open. `head` is its cells up to the last quoted one, and `tail` the rest."""

    def __init__(self, line: str, separator: str) -> None:
        cut = line.find(separator, line.rfind('"') + 1)
        head = line if cut < 0 else line[:cut]
        cells = next(csv.reader([head], delimiter=separator, skipinitialspace=True)) if '"' in head else [head]
        self._head, self._tail, self._separator = [cell.strip() for cell in cells], line[len(head) + 1 :], separator
        self._length = len(self._head) + (cut >= 0) + self._tail.count(separator)
        self._first = [*self._head, *map(str.strip, self._tail[:_NEAR].split(separator)[:-1])]

    @cached_property
    def _cells(self) -> list[str]:
        return [*self._head, *map(str.strip, self._tail.split(self._separator))][: self._length]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        yield from self._first
        yield from self._cells[len(self._first) :]

    def __getitem__(self, index: Any) -> Any:
        return self._first[index] if type(index) is int and 0 <= index < len(self._first) else self._cells[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(other) == len(self) and all(map(str.__eq__, self, other))

    def numbers(self, first: int, last: int, decimal_comma: bool) -> list[float | None] | None:
        """Return these columns' numbers with None in the gaps, or None if some cell is not plainly either."""
        import orjson

        if first < len(self._head):
            return None
        text = self._tail.split(self._separator, first - len(self._head))[-1]
        text = text.rsplit(self._separator, self._length - 1 - last)[0]
        other_mark = "." if decimal_comma else "" if self._separator == "," else ","
        if any(mark in text for mark in f"tfl[{{{other_mark}"):  # JSON's other values, and unclear numbers
            return None
        if self._separator != ",":
            text = text.replace(",", ".").replace(self._separator, ",")
        text = f",{text},"
        for gap in (gap for gap in _GAPS if gap[:1] in text):
            while f",{gap}," in text:
                text = text.replace(f",{gap},", ",null,")
        try:
            return orjson.loads(f"[{text[1:-1]}]")
        except ValueError:
            return None
