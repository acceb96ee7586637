"""What a layout says of each row, and of each column, of a block of values."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, count, product

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import NumberStyle, Table, is_gap, looks_numeric, word
from symbio.measurements.model import Role
from symbio.measurements.reader import headers
from symbio.measurements.reader.layout import DILUTION, SHEET_WAY_OUT, Layout
from symbio.measurements.reader.naming import database_ids, read_names, split_isotopes
from symbio.measurements.reader.samples import is_no_sample, is_unwanted_type, one_label
from symbio.measurements.reader.scales import stated_unit
from symbio.measurements.reader.times import Times, looks_like_time, parse_times
from symbio.patterns import lazy
from symbio.wording.phrases import counted
from symbio.wording.remarks import Remarks

_TOTALS = ("total", "totals", "sum")
_EXCLUSIONS = (
    (lazy(headers.EXCLUDED), lazy(f"(?i)y(es)?|true|[1x*]|{headers.EXCLUDED}")),
    (lazy(headers.INCLUDED), lazy("(?i)no?|false|0")),
)


@dataclass
class Axis:
    """Each list has an entry for each line. An entry is empty where the other axis says it."""

    headers: Sequence[str]
    names: Sequence[str]
    units: Sequence[str]
    statistics: list[str]
    """One of value, spread, sem and count; or ignored."""
    conditions: list[str]
    times: Times | None = None
    isotopes: Sequence[str] = ()
    ids: dict[str, list[str]] = field(default_factory=dict)
    """By name."""


def first_alike(*columns: Sequence[Hashable]) -> NDArray[np.intp]:
    """Return, for each line, the first line that has the same entry in every one of these columns."""
    size, found = len(columns[0]), None
    for cells in (cells for cells in columns if cells.count(cells[0]) < size):
        first_with: dict[Hashable, int] = {}
        own = np.fromiter(map(first_with.setdefault, cells, count()), np.intp, size)
        if found is not None:
            _, firsts, which = np.unique(found * size + own, return_index=True, return_inverse=True)
            own = firsts[which]
        found = own
    return np.zeros(size, np.intp) if found is None else found


def _cells(layout: Layout, table: Table, role: Role) -> Sequence[str]:
    column = layout.first(role)
    return [""] * len(table.rows) if column is None else table.cells(column)


def measured_rows(layout: Layout, time: int | None, columns: Sequence[int], remarks: Remarks) -> Table:
    """Return the table without footnotes, totals, blanks and features that have no name."""
    table, name, sample = layout.frame.body, layout.first("name"), layout.first("sample")
    unwanted = _summary_rows(layout, time, remarks) | _excluded_rows(layout, remarks)
    if sample is not None:
        unwanted.update(table.rows_with(sample, lambda label: label and layout.samples[label].role == "ignored"))
    odd = table.rows_with(columns[0] if time is None else time, lambda cell: not cell[:1].isdigit())
    unwanted.update(row for row in odd if not _measures(table.rows[row], time, columns))
    if name is not None:
        unwanted.update(_unnamed_rows(layout, name, unwanted, remarks))
    if len(unwanted) == len(table.rows):
        raise InputError(f"{table.source} has a header but no rows of measurements.")
    return table.without(unwanted) if unwanted else table


def _summary_rows(layout: Layout, time: int | None, remarks: Remarks) -> set[int]:
    """Among names, only a total is no metabolite. Among times or samples, nor is a mean or a blank one of them."""
    table, found = layout.frame.body, set()
    for column in {0, time or 0, layout.first("name") or 0, layout.first("sample") or 0}:
        only_totals = column in layout.having("name", "statistic", "condition")
        for label in sorted(label for label in table.distinct(column) if not label[:1].isdigit()):
            is_summary = word(label) in _TOTALS if only_totals else headers.is_summary(label)
            if is_summary or (column == time and is_no_sample(label)):
                found.update(table.rows_with(column, label.__eq__))
                remarks.about(label, "Rows that are no measurement are left out")
    for column in layout.having("name"):
        for label in sorted(one for one in table.distinct(column) if "dil" in one.lower() and headers.is_dilution(one)):
            found.update(table.rows_with(column, label.__eq__))
            remarks.about(label, f"Left out, as {DILUTION}")
    return found


def _excluded_rows(layout: Layout, remarks: Remarks) -> set[int]:
    """Heed a "yes" under "outlier", and a "no" under "use"."""
    table, found = layout.frame.body, set()
    for column, (header, mark) in product(layout.having("ignored"), _EXCLUSIONS):
        if header.fullmatch(table.words[column]) and (rows := table.rows_with(column, mark.fullmatch)):
            found.update(rows)
            remarks.notes.append(f'{table.source}: "{table.header[column]}" leaves out {counted(len(rows), "row")}.')
    return found


def _unnamed_rows(layout: Layout, name: int, unwanted: set[int], remarks: Remarks) -> list[int]:
    """An export lists features that nothing identified. In any other table, a missing name is a fault."""
    table, ids = layout.frame.body, layout.having("id")
    rows = [row for row in table.rows_with(name, is_gap) if row not in unwanted]
    rows = [row for row in rows if not any(database_ids(table.rows[row][n], table.header[n]) for n in ids)]
    is_export = layout.having("ion", "id") or len(layout.having("ignored")) > 1
    # Under a merged cell, the rows with no name hold whole conditions or times.
    labels = layout.having("condition", "time") if rows else []
    if rows and (not is_export or any(table.distinct(n) - table.without(rows).distinct(n) - {""} for n in labels)):
        raise InputError(f"{table.place(rows[0], name)}: there are values but no name. Give each row its name.")
    if rows:
        remarks.notes.append(f"{table.source}: left out, for having no name: {counted(len(rows), 'row')}.")
    return rows


def _measures(cells: Sequence[str], time: int | None, columns: Sequence[int]) -> bool:
    if time is None:
        return not all(is_gap(cells[column]) for column in columns)
    return looks_like_time(cells[time]) or any(looks_numeric(cells[column]) for column in columns)


def row_axis(layout: Layout, table: Table, time: int | None, style: NumberStyle, remarks: Remarks) -> Axis:
    empty = [""] * len(table.rows)
    axis = Axis(empty, empty, empty, ["value"] * len(empty), _row_conditions(layout, table))
    axis.times = _row_times(layout, table, time, style, remarks)
    if not layout.names_in_header:
        _read_row_names(axis, layout, table)
    for column in layout.having("unit")[:1]:
        stated = {cell: "" if is_gap(cell) else stated_unit(cell) for cell in table.distinct(column)}
        axis.units = [stated[cell] or own for cell, own in zip(table.cells(column), axis.units, strict=True)]
    for column in layout.having("statistic")[:1]:
        known = {cell: _as_role(headers.statistic_of(cell) or "other") for cell in table.distinct(column)}
        axis.statistics = [known[cell] for cell in table.cells(column)]
    if extras := {label: line.role for label, line in layout.samples.items() if line.role in ("spread", "sem")}:
        axis.statistics = list(map(extras.get, _cells(layout, table, "sample"), axis.statistics))
    for column in layout.having("type"):
        _leave_out_marked(axis, table.cells(column), is_unwanted_type, remarks)
    if not layout.samples:  # samples are judged one by one, and which a sheet can keep
        _leave_out_marked(axis, axis.conditions, is_no_sample, remarks)
    return axis


def _leave_out_marked(axis: Axis, marks: Sequence[str], is_unwanted: Callable[[str], bool], remarks: Remarks) -> None:
    for mark in filter(is_unwanted, dict.fromkeys(marks)):
        axis.statistics = ["ignored" if one == mark else own for one, own in zip(marks, axis.statistics, strict=True)]
        remarks.about(mark, "Rows marked as a blank, a standard, a quality control or a bad peak are left out")


def _as_role(statistic: headers.Statistic) -> str:
    return {"mean": "value", "replicate": "value", "other": "ignored"}.get(statistic, statistic)


def _read_row_names(axis: Axis, layout: Layout, table: Table) -> None:
    id_columns = layout.having("id")
    axis.headers = _cells(layout, table, "name")
    if headers.role_of(label := table.header[layout.having("name")[0]]) == "id":
        axis.headers = [(database_ids(cell, label) or [cell])[0] if cell.isdigit() else cell for cell in axis.headers]
    if id_columns:
        ids_in = cache(database_ids)
        by_column = ([ids_in(cell, table.header[n]) for cell in table.cells(n)] for n in id_columns)
        ids = [list(chain(*found)) for found in zip(*by_column, strict=True)]
        axis.headers = [found[0] if is_gap(cell) else cell for cell, found in zip(axis.headers, ids, strict=True)]
        for header, found in zip(axis.headers, ids, strict=True):
            axis.ids.setdefault(header, found)
    names, axis.isotopes = split_isotopes(axis.headers)
    if layout.having("isotope"):
        axis.isotopes = _cells(layout, table, "isotope")
    distinct = list(dict.fromkeys(names)) if layout.is_long else names
    read = read_names(distinct)

    def by_row(entries: list[str]) -> list[str]:
        if len(set(entries)) == 1:
            return entries[:1] * len(names)
        return list(map(dict(zip(distinct, entries, strict=True)).__getitem__, names)) if layout.is_long else entries

    axis.names, axis.units = by_row([one.stem for one in read]), by_row([one.unit or "" for one in read])
    axis.statistics = by_row([_as_role(one.statistic) for one in read])
    name_of = dict(zip(axis.headers, axis.names, strict=True)) if axis.ids else {}
    axis.ids = {name_of[header]: found for header, found in reversed(axis.ids.items()) if found}


def _one_spelling(cells: Sequence[str]) -> list[str]:
    """Return WT, wt and "wt." all as the commonest of them."""
    usual: dict[str, str] = {}
    spelling = {
        cell: usual.setdefault(" ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split()), cell)
        for cell, _ in Counter(cells).most_common()
    }
    return list(map(spelling.__getitem__, cells))


def _row_conditions(layout: Layout, table: Table) -> list[str]:
    parts, samples = [], _cells(layout, table, "sample")
    named = [layout.samples[label].condition if label else "" for label in samples] if layout.samples else []
    stimulus = [] if layout.having("condition") or any(named) else layout.having("stimulus")
    for column in (*layout.having("condition"), *stimulus):
        cells = table.cells(column)
        if "" in cells and any(cells) and not any(named) and column not in stimulus:
            raise InputError(f"{table.place(cells.index(''), column)}: the condition is missing. Give it in every row.")
        parts.append(_one_spelling(cells))
    if any(named):
        parts.append(named)
    if len(parts) < 2:
        return parts[0] if parts else [""] * len(table.rows)
    rows = list(zip(*parts, strict=True))
    joined = {row: one_label(row) for row in set(rows)}
    return [row[-1] if sample in layout.regrouped else joined[row] for sample, row in zip(samples, rows, strict=True)]


def _row_times(layout: Layout, table: Table, time: int | None, style: NumberStyle, remarks: Remarks) -> Times | None:
    cells, header = _cells(layout, table, "time"), ""
    if time is not None:
        cells, header = table.cells(time), f"{table.header[time]} {layout.columns[time].unit}".strip()
        date = table.column("date")
        if date not in (None, time) and ":" in cells[0] and len(cells[0]) < 13:
            cells = [f"{row[date].removesuffix(' 00:00:00')} {row[time]}" for row in table.rows]
        for column in layout.having("time unit")[:1]:
            cells = [f"{cell} {unit}".strip() for cell, unit in zip(cells, table.cells(column), strict=True)]
    if any(line.time for line in layout.samples.values()):
        own = [layout.samples[label].time if label else "" for label in _cells(layout, table, "sample")]
        cells = [first or second for first, second in zip(own, cells, strict=True)]
    elif time is None:
        return None
    index = {cell: n for n, cell in enumerate(dict.fromkeys(cells))}
    distinct = list(index)

    def place(n: int) -> str:
        return table.place(cells.index(distinct[n]), time)

    for gap in filter(is_gap, distinct):
        raise InputError(f"{place(index[gap])}: there are values but no time. Give each row its time.")
    times = parse_times(distinct, header, style, place, remarks.notes)
    return times._replace(values=times.values[np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))])


def column_axis(layout: Layout, columns: Sequence[int], remarks: Remarks) -> Axis:
    lines = [layout.columns[column] for column in columns]
    empty = [""] * len(lines)
    statistics = ["value" if line.role == "inverse" else str(line.role) for line in lines]
    conditions = _one_spelling([line.condition for line in lines])
    axis = Axis(empty, empty, [line.unit for line in lines], statistics, conditions)
    if layout.names_in_header:
        axis.headers = [line.label for line in lines]
        axis.names, axis.isotopes = split_isotopes([line.name or line.label for line in lines])
        axis.ids = {name: layout.ids[n] for name, n in zip(axis.names, columns, strict=True) if n in layout.ids}
    if any(times := [line.time for line in lines]):
        if "" in times or layout.having("time"):
            label = lines[times.index("") if "" in times else 0].label
            cause = "has no time, as others have" if "" in times else "has a time, and so has each row"
            raise InputError(f'{layout.source}: column "{label}" {cause}. To settle it, {SHEET_WAY_OUT}.')
        style = NumberStyle(times)
        axis.times = parse_times(times, layout.clock, style, lambda _: f"{layout.source}, header", remarks.notes)
    return axis
