"""What the wording of a result is made of. The terminal and the page each render these, and add no meaning."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from symbio.wording.phrases import count


class Finding(NamedTuple):
    """The first block of every result."""

    text: str
    trust: str = ""
    """How far to trust it."""


class Text(NamedTuple):
    title: str
    lines: Sequence[str]
    verbatim: bool = False
    """Keep the lines and their indents. Otherwise each is a paragraph."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Any]
    """Each is its cells, or a record that `cells` words."""
    caption: str = ""
    """Defines the terms that the table uses."""
    most: int | None = 40
    """How many rows the terminal prints. None is all."""
    frames: Sequence[str] = ()
    """For each row, the key of the map's time, reaction or input that it belongs to."""
    cells: Callable[[Any], Iterable[object]] = tuple
    """It is called only for the rows that are shown, which may be a few of very many."""

    @classmethod
    def of(cls, title: str, records: Iterable[Mapping[str, Any]], caption: str = "", most: int | None = 40) -> Table:
        records = list(records)
        columns = list(dict.fromkeys(key for record in records for key in record))
        return cls(title, columns, [[record.get(key) for key in columns] for record in records], caption, most)

    def texts(self, rows: Sequence[Any], blank: str = "") -> list[list[str]]:
        """Return the header and some of the rows as text, less the columns in which those rows have nothing."""
        cells = [list(map(cell_text, self.cells(row))) for row in rows]
        filled = [column for column in range(len(self.header)) if any(row[column] for row in cells)]
        return [[self.header[at] for at in filled], *([row[at] or blank for at in filled] for row in cells)]


class Appendix:
    """The blocks after this one are for the page alone, which folds them."""


APPENDIX = Appendix()
Block = Finding | Text | Table | Appendix


def side_by_side(lines: list[list[str]], across: int) -> Iterator[list[list[str]]]:
    """Cut a wide table into parts with at most this many columns after the first, which each part repeats."""
    rest = len(lines[0]) - 1
    step = math.ceil(rest / math.ceil(rest / across)) if rest > 0 else 1
    for start in range(1, max(rest, 1) + 1, step):
        yield [[*line[:1], *line[start : start + step]] for line in lines]


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return count(value) if value > 9999 else str(value)
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    return "" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)
