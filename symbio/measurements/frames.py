"""Finds where each table of a sheet starts, and which of its rows are headers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from symbio.chemistry.compounds import compounds_named
from symbio.chemistry.units import time_unit
from symbio.files.tables import (
    HEADER_SEARCH_ROWS,
    MAX_HEADER_LENGTH,
    Table,
    filled,
    is_comment,
    is_gap,
    looks_numeric,
    uncommented,
)
from symbio.measurements import headers
from symbio.measurements.cells import holds_values, is_value
from symbio.measurements.times import looks_like_time, time_column, time_rank

_MOST_HEADER_ROWS = 30


class HeaderRow(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Frame:
    """A table's rows of values, its main header, and the rows above and below that header."""

    body: Table
    main: HeaderRow
    above: list[HeaderRow]
    below: list[HeaderRow]

    def cells(self, column: int, most: int | None = None) -> list[str]:
        return [row[column] for row in self.body.rows[:most]]

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns hold values, or nothing."""
        rows = self.body.rows
        return [holds_values(row[column] for row in rows) for column in range(len(self.main.cells))]


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(map(looks_numeric, cells))


def _has_values(cells: Sequence[str]) -> bool:
    return any(map(is_value, cells))


def _heads_times(cells: list[str], beneath: Sequence[list[str]]) -> bool:
    """Tell a header with times under or beside a word for them from a line such as "Date, 2024-02-01"."""
    column = time_column(cells)
    if not time_rank(cells[column]):
        return False
    others = [cell for cell in cells if cell and not time_rank(cell)]
    if filled(cells) > 2 * len(others) + 1:
        return False  # Time:0 min, Time:5 min
    times = sum(looks_like_time(cell) and not cell.isidentifier() for cell in others)  # T1 and D2 may be names
    if 2 * times >= len(others):
        return times > 1
    is_unit = len(others) == 1 and time_unit(others[0]) and len(others[0]) > 1
    return not is_unit and (not beneath or any(looks_like_time(row[column]) for row in beneath))


def _strength(cells: list[str], beneath: Sequence[list[str]]) -> int:
    """Say how surely a row's words make it a header: 2 for times or names, 1 for samples or conditions."""
    if filled(cells) < 2 or max(map(len, cells)) > MAX_HEADER_LENGTH:
        return 0
    roles = {headers.role_of(cell) for cell in cells if cell and not cell[0].isdigit()}
    if "name" in roles or ("time" in roles and _heads_times(cells, beneath)):
        return 2
    return int(bool(roles & {"sample", "condition", "id"}))


def _worded_header(top: Sequence[list[str]], rows: Sequence[int]) -> int | None:
    """Return the fullest of the rows that pass as a header before the values start."""
    best, merit = None, (0, 0)
    for row in rows:
        cells = uncommented(top[row])
        if strength := _strength(cells, top[row + 1 : row + 13]):
            if (filled(cells), strength) > merit:
                best, merit = row, (filled(cells), strength)
        elif best is not None and cells[0] and _has_numbers(cells) and (merit[0] > 2 or top[row + 1 :][:1] != []):
            # A line such as "Strain, K-12" may be followed by "Volume, 5", and only then by the table.
            if merit[0] > 2 or not any(filled(later) > 2 and not _has_numbers(later) for later in top[row : row + 20]):
                break
            if any(map(time_rank, uncommented(top[best]))):
                break
    return best


def _ascends(cells: list[str]) -> bool:
    """Tell times that start at 0, whatever heads them, from a row of values."""
    if len(cells) < 4 or looks_numeric(cells[0]) or not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells[1:]):
        return False
    times = list(map(float, cells[1:]))
    return times[0] == 0 < times[-1] and times == sorted(times) and not compounds_named(cells[0])


def _placed_header(top: Sequence[list[str]]) -> int | None:
    """Return the header by its place alone: above the first full row of values, or that row if it holds times."""
    widest = max((filled(cells) for cells in top if _has_values(cells) and not is_comment(cells)), default=0)
    full = (n for n, cells in enumerate(top) if 2 * filled(cells) > widest and not is_comment(cells))
    first = next((n for n in full if _has_values(top[n])), None)
    if first is None:
        return None
    worded = []
    for row in range(first - 1, max(first - 5, -1), -1):
        if filled(top[row]) > 1 or (not top[row][0] and not worded):
            worded.append(row)
    if _ascends(top[first]) or (not top[first][0] and not any(top[row][0] for row in worded)):
        return first
    plain = [row for row in worded if not is_comment(top[row])] or worded[:1]
    return max(plain, key=lambda row: (filled(top[row]), -row), default=None)


def find_header(grid: Table) -> int | None:
    top = grid.rows[:HEADER_SEARCH_ROWS]
    plain = [row for row, cells in enumerate(top) if not is_comment(cells)]
    worded = _worded_header(top, plain)
    if worded is None:
        worded = _worded_header(top, [row for row in reversed(range(len(top))) if is_comment(top[row])])
    if worded is not None and (filled(top[worded]) > 2 or any(map(time_rank, uncommented(top[worded])))):
        return worded
    placed = _placed_header(top)
    if worded is None or (placed is not None and top[placed][0] and filled(top[placed]) > 2 and placed > worded):
        return placed
    if (
        placed is not None
        and placed > worded
        and filled(top[placed]) > 1
        and all(top[placed][1:])
        and top[worded][-1] == ""
    ):
        return placed if not all(map(headers.is_replicate_label, filter(None, top[placed]))) else worded
    return worded


def _is_header_row(cells: list[str], header: list[str], timed: int | None) -> bool:
    """Tell a row of units, groups or times under the header from the first row of values."""
    if timed is not None and looks_like_time(cells[timed]):
        return False
    corner, *others = filter(None, cells)
    if not _has_values(cells):
        worded = any(not is_gap(cell) for cell in (others if cells[0] else [corner, *others]))
        return worded or (timed is not None and bool(time_unit(cells[timed].strip("()[]"))))
    if all(map(looks_like_time, others)) and time_rank(corner) > 1 and not looks_like_time(corner) and timed is None:
        return True
    if not cells[0] and looks_like_time(corner) and all(map(looks_like_time, others)):
        return len(set(header[1:]) - {""}) < len(header) - 1 or (len(header) == 3 and not header[2])
    if not cells[0] and all(map(headers.is_replicate_label, [corner, *others])):
        return "" in header[1:]
    role, given = headers.role_of(corner), [cell for cell in others if not is_gap(cell)]
    if role == "condition" and headers.role_of(header[0]) != "condition":
        return all(not is_value(cell) or cell.isdigit() for cell in given) and len(set(given)) < len(given)
    return (
        role in ("sample", "replicate", "ignored")
        and timed is None
        and all(map(str.isdigit, given))
        and len(corner) > 2
    )


def frame(grid: Table, row: int) -> Frame:
    corner, label, *rest = [*grid.rows[row], ""]
    beneath = grid.rows[row + 1] if row + 1 < len(grid.rows) else [corner]
    if time_rank(label) and not any(rest) and not beneath[0] and all(map(looks_like_time, beneath[1:])):
        # "Time (min)" is merged over the times, and the corner over both rows.
        rows = [*grid.rows[:row], ["", *grid.rows[row][1:]], [corner, *beneath[1:]], *grid.rows[row + 2 :]]
        grid, row = replace(grid, rows=rows), row + 1
    body = grid.below(row)
    column = time_column(body.header)
    timed = time_rank(body.header[column]) and any(looks_like_time(cells[column]) for cells in body.rows[:40])
    count = 0
    if any(map(_has_values, body.rows[:HEADER_SEARCH_ROWS])):
        while count < min(len(body.rows) - 1, _MOST_HEADER_ROWS) and _is_header_row(
            body.rows[count], body.header, column if timed else None
        ):
            count += 1
    above = [HeaderRow(grid.lines[n], uncommented(grid.rows[n])) for n in range(row)]
    below = [HeaderRow(body.lines[n], body.rows[n]) for n in range(count)]
    return Frame(body.keep(range(count, len(body.rows))), HeaderRow(grid.lines[row], body.header), above, below)


def with_own_header(grid: Table, header: Sequence[str]) -> Table:
    """Give a grid that has no header one, above its first row of values."""
    first = next((n for n, cells in enumerate(grid.rows) if filled(cells) > 1), 0)
    cells = [*header, *[""] * (len(grid.rows[0]) - len(header))]
    rows, lines = grid.rows, list(grid.lines)
    return replace(grid, rows=[*rows[:first], cells, *rows[first:]], lines=[*lines[:first], 0, *lines[first:]])


def stacked(grid: Table, header: int) -> Iterator[tuple[str, Table]]:
    """Yield each table with its title, if it has one. A header that only repeats, as on a new page, parts nothing."""
    rows, first = grid.rows, grid.rows[header]
    key = time_column(first)
    timed = time_rank(first[key].lstrip("# "))
    key = key if timed else 0

    def heads(cells: list[str]) -> bool:
        cell = cells[key].lstrip("# ")
        if cells[key] == first[key]:
            return filled(cells) > 1 and (bool(cell) or (bool(cells[1]) and not _has_values(cells)))
        respelt = timed and time_rank(cell) > 1 and not looks_like_time(cell) and not _has_numbers(cells)
        return bool(respelt) and filled(cells) > 1

    heads_at, starts = [header], [0]
    worded = (n for n, cells in enumerate(rows) if n > header and not cells[key][:1].isdigit())
    for row in (n for n in worded if heads(rows[n]) and any(map(_has_numbers, rows[n + 1 : n + 5]))):
        start = row
        while start > heads_at[-1] and not _has_numbers(rows[start - 1]):
            start -= 1
        if start > heads_at[-1] + 1 and (start < row or rows[row] != rows[heads_at[-1]]):
            heads_at.append(row)
            starts.append(start)
    for head, (start, end) in zip(heads_at, pairwise([*starts, len(rows)]), strict=True):
        titled = head > start and filled(rows[head - 1]) == 1
        title = "".join(rows[head - 1]).strip("#: ") if titled else ""
        yield title, grid.keep([*range(header if start else 0), *range(start, end)])
