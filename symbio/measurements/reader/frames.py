"""Finds where each table of a sheet starts, and which of its rows are headers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile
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
from symbio.measurements.reader import headers
from symbio.measurements.reader.cells import holds_values, is_faulty_value, is_value
from symbio.measurements.reader.times import looks_like_time, time_column, time_rank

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
    footnotes: list[str]

    def cells(self, column: int, most: int | None = None) -> Sequence[str]:
        return self.body.cells(column, most)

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


def _may_be_remark(cells: list[str]) -> bool:
    """Tell a line such as "Strain, K-12", which passes as a header too, but may be followed by the real one."""
    return filled(cells) == 2 and not any(map(time_rank, uncommented(cells)))


def _worded_header(top: Sequence[list[str]], rows: Sequence[int]) -> int | None:
    """Return the fullest of the rows that pass as a header before the values start."""
    best, merit = None, (0, 0)
    for row in rows:
        cells = uncommented(top[row])
        if strength := _strength(cells, top[row + 1 : row + 13]):
            is_unit_row = best is not None and time_unit(cells[time_column(top[best])].strip("()[]"))
            if (filled(cells), strength) > merit and not is_unit_row:
                best, merit = row, (filled(cells), strength)
        elif best is not None and cells[0] and _has_numbers(cells):
            wider_follows = any(filled(later) > 2 and not _has_numbers(later) for later in top[row : row + 20])
            if not (wider_follows and _may_be_remark(top[best])):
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
    above = range(first - 1, max(first - 5, -1), -1)
    worded = [row for row in above if filled(top[row]) > 1 or (row == first - 1 and not top[row][0])]
    if _ascends(top[first]) or (not top[first][0] and not any(top[row][0] for row in worded)):
        return first
    plain = [row for row in worded if not is_comment(top[row])] or worded[:1]
    return max(plain, key=lambda row: (filled(top[row]), bool(top[row][-1]), -row), default=None)


def find_header(grid: Table) -> int | None:
    """Return the row of the main header: by its words, in a comment if need be, or else by its place."""
    top = grid.rows[:HEADER_SEARCH_ROWS]
    worded = _worded_header(top, [row for row, cells in enumerate(top) if cells[0] == "#" or not is_comment(cells)])
    if worded is None:
        worded = _worded_header(top, [row for row in reversed(range(len(top))) if is_comment(top[row])])
    if worded is not None and not _may_be_remark(top[worded]):
        return worded
    placed = _placed_header(top)
    if worded is None or placed is None or placed <= worded:
        return placed if worded is None else worded
    labels = list(filter(None, top[placed]))
    is_wider = all(top[placed][1:]) and not top[worded][-1] and not all(map(headers.is_replicate_label, labels))
    return placed if is_wider or (top[placed][0] and len(labels) > 2) else worded


def _is_header_row(cells: list[str], header: list[str], time: int | None) -> bool:
    """Tell a row of units, groups or times under the header from the first row of values."""
    if time is not None and looks_like_time(cells[time]):
        return False
    corner, *others = given = [cell for cell in cells if cell]
    if not _has_values(cells):
        if cells[0] and not headers.role_of(corner) and all(map(is_faulty_value, others or [""])):
            return False
        has_time_unit = time is not None and bool(time_unit(cells[time].strip("()[]")))
        return has_time_unit or not all(map(is_gap, others if cells[0] else given))
    labels = others if time == 0 and time_unit(corner) else given if not cells[0] else []
    if labels and all(looks_like_time(cell) or headers.is_replicate_label(cell) for cell in labels):
        return len(set(header[1:]) - {""}) < len(header) - 1  # under labels that are merged or repeated
    role = "condition" if headers.is_setting(corner) else headers.role_of(corner)
    others = [cell for cell in others if not is_gap(cell)]
    if role is None or time is not None or looks_like_time(corner):
        return role == "replicate" and time == 0 and all(map(str.isdigit, others))
    if role == "time":
        return time_rank(corner) > 1 and all(map(looks_like_time, others))
    if role == "ion" or headers.key(corner).startswith("retention"):
        return True
    if any(map(compounds_named, header[1:20])) or headers.role_of(header[0]) == "condition":
        return False  # a sample that is called "treatment" or "patient"
    if role == "condition":
        return all(cell.isdigit() or not is_value(cell) for cell in others) and len(set(others)) < len(others)
    return role in ("sample", "replicate", "ignored") and len(corner) > 2 and all(map(str.isdigit, others))


def _with_times_as_header(grid: Table, row: int) -> tuple[Table, int]:
    """Where "Time (min)" is merged over a row of times, make that row the header."""
    corner, label, *rest = [*grid.rows[row], ""]
    for beneath in grid.rows[row + 1 : row + 2]:
        if time_rank(label) and not any(rest) and not beneath[0] and all(map(looks_like_time, beneath[1:])):
            both = [["", *grid.rows[row][1:]], [corner, *beneath[1:]]]
            return replace(grid, rows=[*grid.rows[:row], *both, *grid.rows[row + 2 :]]), row + 1
    return grid, row


def frame(grid: Table, row: int) -> Frame:
    grid, row = _with_times_as_header(grid, row)
    body = grid.below(row)
    column = time_column(body.header)
    timed = time_rank(body.header[column]) and any(looks_like_time(cells[column]) for cells in body.rows[:40])
    first_rows = body.rows[: min(len(body.rows) - 1, _MOST_HEADER_ROWS)]
    if not any(map(_has_values, body.rows[:HEADER_SEARCH_ROWS])):
        first_rows = []  # a list of hits
    further = list(takewhile(lambda cells: _is_header_row(cells, body.header, column if timed else None), first_rows))
    above = [HeaderRow(grid.lines[n], uncommented(grid.rows[n])) for n in range(row)]
    below = [HeaderRow(body.lines[n], cells) for n, cells in enumerate(further)]
    last_rows = takewhile(
        lambda cells: not _has_values(cells), reversed(grid.rows[max(row + 1, len(grid.rows) - _MOST_HEADER_ROWS) :])
    )
    main = HeaderRow(grid.lines[row], body.header)
    return Frame(body.keep(range(len(below), len(body.rows))), main, above, below, list(map(" ".join, last_rows)))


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
    alike = grid.rows_with(key, lambda cell: cell == first[key] or (timed and not cell[:1].isdigit()))
    for row in (n for n in alike if n > header and heads(rows[n]) and any(map(_has_numbers, rows[n + 1 : n + 5]))):
        start = row
        while start > heads_at[-1] and not _has_numbers(rows[start - 1]):
            start -= 1
        if start > heads_at[-1] + 1 and (start < row or rows[row] != rows[heads_at[-1]]):
            heads_at.append(row)
            starts.append(start)
    if len(heads_at) == 1 and (sections := _sections(grid, header)):
        yield from sections
        return
    for head, (start, end) in zip(heads_at, pairwise([*starts, len(rows)]), strict=True):
        titled = head > start and filled(rows[head - 1]) == 1
        title = "".join(rows[head - 1]).strip("#: ") if titled else ""
        yield title, grid.keep([*range(header), *range(start, end)] if start else range(end))


def _sections(grid: Table, header: int) -> list[tuple[str, Table]]:
    """Part a table at rows such as "WT" and "KO", if the same names or times come again under each."""
    leading = takewhile(lambda cells: not _has_values(cells), grid.rows[header + 1 : header + _MOST_HEADER_ROWS])
    first = next((cells[0] for cells in leading if cells[0] and filled(cells) == 1 and not is_comment(cells)), None)
    if first is None:
        return []
    labels = grid.cells(0)
    uses = Counter(labels)
    lone = (row for row in grid.text.titles() if row > header and not is_comment(grid.rows[row]))
    if not (rows := [row for row in lone if uses[labels[row]] <= uses[first]]):  # the others are names with no values
        return []
    spans = [range(start + 1, stop) for start, stop in pairwise([*rows, len(labels)]) if stop > start + 1]
    keys = [set(labels[span.start : span.stop]) for span in spans]
    if len(keys) < 2 or not all(2 * len(own & keys[0]) > len(own) for own in keys):
        return []  # such as the classes of compounds
    return [(labels[span.start - 1].strip(": "), grid.keep([*range(rows[0]), *span])) for span in spans]
