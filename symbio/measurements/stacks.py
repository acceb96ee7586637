"""Several tables, one below another, in one file or sheet."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from symbio.files.tables import Table, filled, looks_numeric
from symbio.measurements.times import looks_like_time, time_column, time_rank


def stacked(grid: Table, header: int) -> Iterator[tuple[str, Table]]:
    """Yield each table with its title, if it has one. A header that only repeats, as on a new page, parts nothing."""
    rows, first = grid.rows, grid.rows[header]
    key = time_column(first)
    timed = time_rank(first[key].lstrip("# "))
    key = key if timed else 0

    def heads(cells: list[str]) -> bool:
        cell = cells[key].lstrip("# ")
        respelt = timed and time_rank(cell) > 1 and not looks_like_time(cell) and not _has_numbers(cells)
        return filled(cells) > 1 and bool(cells[key] == first[key] or respelt)

    heads_at, starts = [header], [0]
    worded = (n for n, cells in enumerate(rows) if n > header and cells[key] and not cells[key][0].isdigit())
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


def _has_numbers(cells: list[str]) -> bool:
    return any(map(looks_numeric, cells))
