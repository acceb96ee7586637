"""What a table says of each row: its time, name, condition and unit."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import Table, filled, is_gap, looks_numeric, word
from symbio.measurements import headers
from symbio.measurements.cells import holds_values
from symbio.measurements.times import Times, looks_like_time, parse_times
from symbio.wording.remarks import Remarks


def timed_rows(table: Table, time: int, columns: Sequence[int], remarks: Remarks) -> tuple[Table, Times]:
    """Drop the rows that hold no measurement, such as footnotes and totals, and read the times of the rest."""
    kept = []
    for row, cell in enumerate(table.columns[time]):
        if cell[:1].isdigit() and cell[-1].isdigit():
            kept.append(row)
        elif word(cell or table.rows[row][0]) in headers.SUMMARY_WORDS:
            remarks.notes.append(f'{table.place(row)}: the "{cell or table.rows[row][0]}" row is left out.')
        elif any(looks_numeric(table.rows[row][column]) for column in columns) or looks_like_time(cell):
            if is_gap(cell):
                raise InputError(f"{table.place(row, time)}: there are values but no time. Give each row its time.")
            kept.append(row)
    if not kept:
        raise InputError(f"{table.source} has a header but no rows of measurements.")
    table = table.keep(kept)
    cells, date = table.columns[time], table.column("date")
    if date not in (None, time) and ":" in cells[0] and len(cells[0]) < 13:
        cells = tuple(f"{row[date].removesuffix(' 00:00:00')} {row[time]}" for row in table.rows)
    if (units := table.column(*headers.TIME_UNIT_WORDS)) is not None:
        cells = tuple(f"{row[time]} {row[units]}".strip() for row in table.rows)
    return table, parse_times(table, cells, table.header[time], lambda row: table.place(row, time), remarks.notes)


def is_label(cells: Sequence[str]) -> bool:
    """Tell a column that labels rows from a measured species that happens to be called Rep or Medium."""
    kinds = set(cells) - {""}
    return all(cell.isdigit() or not looks_numeric(cell) for cell in kinds) or 1 < len(kinds) <= len(cells) / 2


def _one_spelling(cells: Sequence[str]) -> list[str]:
    """Return WT, wt and "wt." all as the commonest of them."""
    usual: dict[str, str] = {}
    spelling = {
        cell: usual.setdefault(" ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split()), cell)
        for cell, _ in Counter(cells).most_common()
    }
    return [spelling[cell] for cell in cells]


def _parts_rows(cells: Sequence[str], known: Sequence[Sequence[str]]) -> bool:
    """Say whether a column's words recur and part otherwise equal rows, as conditions do whatever their header."""
    kinds = Counter(cells)
    if "" in kinds or min(kinds.values()) == 1 or all(map(headers.is_replicate_label, kinds)):
        return False
    return len(set(zip(*known, cells, strict=True))) > len(set(zip(*known, strict=True)))


def _labels(table: Table, column: int) -> Sequence[str]:
    """Return a column's cells; for the names of single samples, such as WT_5min_r2, the word that they start with."""
    cells = table.columns[column]
    if table.words[column].startswith("sample") and len(set(cells)) == len(cells):
        return [re.sub(r"\d*([ _-].*)?$", "", cell, count=1) for cell in cells]
    return cells


def _is_setting(table: Table, column: int, known: Sequence[Sequence[str]]) -> bool:
    """Tell a temperature or a dose that was set, so that each value has every time, from one that was measured."""
    if not re.fullmatch(r"temp(erature)?c?|ph|.*dose.*", table.words[column]):
        return False
    cells = table.columns[column]
    times, settings = len(set(zip(*known, strict=True))), len(set(cells))
    return times > 1 and settings > 1 and len(set(zip(*known, cells, strict=True))) == times * settings


def condition_columns(table: Table, keys: Sequence[int], remarks: Remarks) -> list[int]:
    """Return the columns of conditions. `keys` are those that, with them, tell one measurement from another."""
    named = (n for n, name in enumerate(table.words) if name in headers.CONDITION_WORDS)
    columns = [n for n in named if any(table.columns[n]) and is_label(table.columns[n])]
    never = {*headers.REPLICATE_WORDS, *headers.REMARK_WORDS, *headers.UNIT_WORDS}
    for column, cells in enumerate(table.columns):
        if column in (*keys, *columns) or table.words[column] in never:
            continue
        known = [table.columns[n] for n in (*keys, *columns)]
        numeric = holds_values(cells)
        if _is_setting(table, column, known) if numeric else _parts_rows(_labels(table, column), known):
            columns.append(column)
            remarks.notes.append(f'{table.source}: the column "{table.header[column]}" is read as the condition.')
    return columns


def row_conditions(table: Table, columns: Sequence[int]) -> list[str]:
    for column in columns:
        if "" in table.columns[column]:
            place = table.place(table.columns[column].index(""), column)
            raise InputError(f"{place}: the condition is missing. Give it in every row.")
    parts = zip(*(_one_spelling(_labels(table, column)) for column in columns), strict=True)
    return list(map(" / ".join, parts)) or [""] * len(table.rows)


def group_rows(*columns: Sequence[str]) -> dict[tuple[str, ...], NDArray[np.intp]]:
    rows = defaultdict(list)
    for row, key in enumerate(zip(*columns, strict=True)):
        rows[key].append(row)
    return {key: np.array(found) for key, found in rows.items()}


def row_units(table: Table) -> Sequence[str]:
    column = table.column(*headers.UNIT_WORDS)
    return [""] * len(table.rows) if column is None or holds_values(table.columns[column]) else table.columns[column]


def named_rows(table: Table, name: int, columns: Sequence[int]) -> Table:
    """Drop the rows that measure nothing, such as footnotes and totals."""
    totals = {cell for cell in {*table.columns[0], *table.columns[name]} if word(cell) in ("total", "totals", "sum")}
    kept = [
        row
        for row, cells in enumerate(table.rows)
        if (cells[name] or cells[0]) not in totals
        and (cells[name] or any(looks_numeric(cells[column]) for column in columns))
        and (cells[-1] or filled(cells) > 1)
    ]
    table = table.keep(kept)
    if "" in table.columns[name]:
        place = table.place(table.columns[name].index(""), name)
        raise InputError(f"{place}: there are values but no name. Give each row its name.")
    return table
