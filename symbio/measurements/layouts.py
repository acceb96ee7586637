"""Find a table's layout (wide, long or transposed) and cut it into series."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from symbio.chemistry.compounds import compounds_named
from symbio.chemistry.units import canonical, split_unit, time_unit
from symbio.errors import InputError
from symbio.files.tables import Table, filled, looks_numeric, word
from symbio.measurements import headers
from symbio.measurements.cells import holds_values, read_values
from symbio.measurements.header_rows import join_header_rows, label_times, read_labels
from symbio.measurements.headers import Label, parse_label
from symbio.measurements.model import Series
from symbio.measurements.rows import (
    condition_columns,
    group_rows,
    is_label,
    named_rows,
    row_conditions,
    row_units,
    timed_rows,
)
from symbio.measurements.stacks import stacked
from symbio.measurements.times import looks_like_time, parse_times, time_column, time_rank
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

_LABEL_WORDS = {*headers.REPLICATE_WORDS, *headers.SAMPLE_WORDS, *headers.REMARK_WORDS, *headers.TIME_UNIT_WORDS}


@dataclass(frozen=True)
class Piece:
    """Part of a series as one table gave it: unsorted, and with NaN in its gaps."""

    series: Series
    time_unit: str | None
    absolute: bool = False
    is_sd: bool = False


def cut(grid: Table, remarks: Remarks) -> list[Piece] | None:
    """Return the series in a grid, or None when it has no times."""
    row = grid.find_header(lambda cells: _heads_times(cells) or _heads_transposed(cells))
    if row is None:
        row = grid.find_header(_ascends)
    if row is None:
        return None
    tables = list(stacked(grid, row))
    return _cut_one(grid, row, remarks) if len(tables) == 1 else _cut_stacked(tables, remarks)


def _cut_stacked(tables: Sequence[tuple[str, Table]], remarks: Remarks) -> list[Piece]:
    source, found, errors = tables[0][1].source, [], []
    for title, table in tables:
        if (pieces := cut(table, remarks)) is None:
            raise InputError(f"{source}: the table that ends at row {table.lines[-1]} has no times. Save it apart.")
        if headers.role_of(title) == "sd":
            errors += [replace(piece, is_sd=True) for piece in pieces]
        else:
            found.append((title, pieces))
    points = [{(p.series.name, p.series.experiment, t) for p in pieces for t in p.series.times} for _, pieces in found]
    titles = list(dict.fromkeys(title for title, _ in found))
    overlap = sum(map(len, points)) > len(set().union(*points))
    if not overlap or not any(title and not headers.is_replicate_label(title) for title in titles[1:]):
        remarks.notes.append(f"{source} holds {len(tables)} tables, read as one experiment.")
        return [*(piece for _, pieces in found for piece in pieces), *errors]
    remarks.notes.append(f"{source}: the tables titled {listed(titles)} are read as conditions.")
    if errors:
        remarks.notes.append(f"{source}: the tables of standard deviations name no condition, and are left out.")
    return [in_condition(title, piece) for title, pieces in found for piece in pieces]


def in_condition(condition: str, piece: Piece) -> Piece:
    experiment = " / ".join(filter(None, (condition, piece.series.experiment)))
    return replace(piece, series=replace(piece.series, experiment=experiment))


def _cut_one(grid: Table, row: int, remarks: Remarks) -> list[Piece]:
    cells, below = grid.rows[row], grid.rows[row + 1 : row + 12]
    time = time_column(cells)
    columns = _timed_columns(cells)
    if time_rank(cells[time]) and (len(columns) < 2 or any(looks_like_time(other[time]) for other in below)):
        return cut_headed(grid.headed(row), remarks)
    if time_rank(cells[0]) and columns == list(range(1, filled(cells))):
        # "time, 0, 5, 10" is the first column of a wide table on its side.
        above = [n for n in range(row) if filled(grid.rows[n]) >= len(columns) and grid.rows[n][0]]
        return cut_headed(grid.keep([*above, *range(row, len(grid.rows))]).turned().headed(0), remarks)
    return _transposed(grid.headed(row), remarks)


def _heads_times(cells: list[str]) -> bool:
    """Tell a header with a time column from a title, and from a line such as "Date, 2024-02-01"."""
    if filled(cells) < 2 or not any(map(time_rank, cells)):
        return False
    others = [cell for cell in cells if cell and not time_rank(cell)]
    times = sum(looks_like_time(cell) and not cell.isidentifier() for cell in others)  # T1 and D2 may be names
    return 2 * times < len(others) and not (len(others) == 1 and time_unit(others[0]) and len(others[0]) > 1)


def _timed_columns(cells: list[str]) -> list[int]:
    return [n for n, cell in enumerate(cells) if n and looks_like_time(_time_label(cell).name)]


def _heads_transposed(cells: list[str]) -> bool:
    columns = _timed_columns(cells)
    corner = word(split_unit(cells[0])[0])
    named = not corner or corner.startswith((*headers.NAME_WORDS, *headers.WEAK_NAME_WORDS)) or time_rank(cells[0]) > 1
    with_units = not any(looks_numeric(cells[n]) or re.fullmatch(r"[^tT]\d+", cells[n]) for n in columns)
    return len(columns) > 1 and (named or (with_units and not looks_like_time(cells[0])))


def _ascends(cells: list[str]) -> bool:
    """Tell times that start at 0, whatever heads them, from a row of values."""
    if len(cells) < 4 or looks_numeric(cells[0]) or not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells[1:]):
        return False
    times = list(map(float, cells[1:]))
    return times[0] == 0 < times[-1] and times == sorted(times) and not compounds_named(cells[0])


def _time_label(cell: str) -> Label:
    if looks_like_time(cell):
        return Label(cell, None, "value")
    label = parse_label(cell)
    stem = headers.numbered_stem(label.name)
    return label._replace(name=stem) if stem and not looks_numeric(stem) and not looks_like_time(label.name) else label


def cut_headed(table: Table, remarks: Remarks) -> list[Piece]:
    table, groups = join_header_rows(table)
    time = time_column(table.header)
    name = _name_column(table, time)
    pieces = list(_wide(table, groups, remarks) if name is None else _long(table, time, name, remarks))
    return _with_title_unit(table, pieces, remarks)


def _name_column(table: Table, time: int) -> int | None:
    has_values = table.column(*headers.VALUE_WORDS) is not None
    for name in (*headers.NAME_WORDS, *(headers.WEAK_NAME_WORDS if has_values else ())):
        column = table.column(name)
        if column is not None and not _mostly_numbers(table.columns[column]):
            organism = name == "species" and not has_values and len(set(table.columns[column])) == 1
            if not organism:
                return column
    if has_values:
        texts = [n for n in _text_columns(table, time) if table.words[n] not in headers.CONDITION_WORDS]
        return texts[0] if len(texts) == 1 else None
    return None


def _mostly_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(looks_numeric, cells[:200])) > len(cells[:200])


def _text_columns(table: Table, time: int) -> list[int]:
    skipped = {*_LABEL_WORDS, *headers.UNIT_WORDS}
    columns = enumerate(table.columns)
    return [n for n, cells in columns if n != time and table.words[n] not in skipped and not holds_values(cells)]


def _wide(table: Table, groups: Sequence[str], remarks: Remarks) -> Iterator[Piece]:
    first = time_column(table.header)

    known = {*_LABEL_WORDS, *headers.CONDITION_WORDS, *headers.UNIT_WORDS}
    skipped = {n for n, name in enumerate(table.words) if name in known and is_label(table.columns[n])}
    starts = [first]
    for n, cell in enumerate(table.header):
        if n > first and (time_rank(cell) == 4 or cell.split(".")[0] == table.header[first]):
            # After values, a further time column starts a block with its own times. Before any, it restates the first.
            if any(table.header[between] and between not in skipped for between in range(starts[-1] + 1, n)):
                starts.append(n)
            else:
                skipped.add(n)
    for time, end in zip(starts, [*starts[1:], len(table.header)], strict=True):
        columns = [n for n in range(0 if time == first else time, end) if n != time and n not in skipped]
        for column in columns:
            if not table.header[column] and column > time and any(map(looks_numeric, table.columns[column])):
                raise InputError(f"{table.source}: column {column + 1} has values but no name. Name it, or delete it.")
        if not (columns := [n for n in columns if table.header[n]]):
            remarks.about(table.header[time], "Time columns with no values after them are left out")
            continue
        block, times = timed_rows(table, time, columns, remarks)
        conditions = condition_columns(block, [time], remarks)
        columns = [n for n in columns if n not in conditions]
        rows_of = group_rows(row_conditions(block, conditions), row_units(block))
        if any(len(set(times.values[rows].tolist())) < len(rows) for rows in rows_of.values()):
            remarks.notes.append(f"{table.source}: rows that share a time are read as replicates.")
        for column, label in zip(columns, read_labels([block.header[n] for n in columns]), strict=True):
            if label.role == "other" or not holds_values(block.columns[column]):
                remarks.about(block.header[column], "Columns that hold no measurements are left out")
                continue
            values, sd, unit = read_values(block, column, label.unit, remarks)
            for (condition, row_unit), rows in rows_of.items():
                series = Series(
                    label.name,
                    times.values[rows],
                    values[rows],
                    unit or canonical(row_unit) or None,
                    " / ".join(filter(None, (groups[column], condition))),
                    None if sd is None else sd[rows],
                    block.source,
                    block.header[column],
                )
                yield Piece(series, times.unit, times.absolute, label.role == "sd")


def _long(table: Table, time: int, name: int, remarks: Remarks) -> Iterator[Piece]:
    skipped = {*_LABEL_WORDS, *headers.CONDITION_WORDS, *headers.UNIT_WORDS, *headers.FEATURE_WORDS, ""}
    numeric = [n for n, cells in enumerate(table.columns) if n not in (time, name) and holds_values(cells)]
    labels = {n: parse_label(table.header[n]) for n in numeric if table.words[n] not in skipped}
    errors = [n for n, label in labels.items() if label.role == "sd"]
    others = [n for n, label in labels.items() if label.role not in ("sd", "other")]
    replicates = [n for n in others if labels[n].role == "replicate" or headers.is_replicate_label(labels[n].name)]
    worded = table.column(*headers.VALUE_WORDS)
    columns = [worded] if worded in others and len(replicates) < 2 else replicates or others
    if not columns:
        raise InputError(f'{table.source} has names and times but no column of values. Head one "value".')
    as_conditions = len(columns) > 1 and not replicates
    if as_conditions:
        remarks.notes.append(f"{table.source}: {listed(labels[n].name for n in columns)} are read as conditions.")
    table, times = timed_rows(named_rows(table, name, columns), time, columns, remarks)
    conditions = condition_columns(table, [time, name], remarks)
    for column in set(others) - {*columns, *conditions}:
        remarks.about(table.header[column], "Columns beside the values are left out")
    rows_of = group_rows(table.columns[name], row_conditions(table, conditions), row_units(table))
    for column in columns:
        values, sd, unit = read_values(table, column, labels[column].unit, remarks)
        own = [n for n in errors if len(columns) == 1 or labels[n].name == labels[column].name != ""]
        sd = read_values(table, own[0], None, remarks).values if own else sd
        for (header, condition, row_unit), rows in rows_of.items():
            species, name_unit = split_unit(header)
            series = Series(
                species,
                times.values[rows],
                values[rows],
                canonical(row_unit) or name_unit or unit,
                " / ".join(filter(None, (condition, labels[column].name if as_conditions else ""))),
                None if sd is None else sd[rows],
                table.source,
                header,
            )
            yield Piece(series, times.unit, times.absolute)


def _transposed(table: Table, remarks: Remarks) -> list[Piece]:
    """Read a table with one row for each name and one column for each time."""
    columns = _timed_columns(table.header)
    name = table.column(*headers.NAME_WORDS, *headers.WEAK_NAME_WORDS) or 0
    heads, groups = label_times(table, columns, [_time_label(table.header[n]) for n in columns])
    table = named_rows(table, name, columns)
    if not table.rows:
        raise InputError(f"{table.source} has a header but no rows of measurements.")
    described = {*_LABEL_WORDS, *headers.CONDITION_WORDS, *headers.FEATURE_WORDS, *headers.WEAK_NAME_WORDS}
    for column in set(range(len(table.header))) - {name, *columns}:
        if table.words[column] not in described and any(map(looks_numeric, table.columns[column])):
            remarks.about(table.header[column] or f"column {column + 1}", "Columns headed by no time are left out")
    corner = " ".join([table.header[0], *(cell for cells in table.title[-1:] for cell in cells if time_rank(cell))])
    clock = corner[corner.lower().find("time") :] if "time" in corner.lower() else ""
    where = f"{table.source}, header"
    times = parse_times(table, [head.name for head in heads], clock, lambda _: where, remarks.notes)
    corner_unit = split_unit(table.header[name])[1]
    read = [read_values(table, n, head.unit, remarks) for n, head in zip(columns, heads, strict=True)]
    if len({values.unit for values in read} - {None}) > 1:
        raise InputError(f"{where}: the times' columns differ in their units. Keep to one unit in a row.")
    matrix = np.column_stack([values.values for values in read])
    errors = np.column_stack([np.full(len(matrix), np.nan) if values.sd is None else values.sd for values in read])
    statistic = table.column("statistic", "stat")
    names = [cells[name] + ("" if statistic is None else f" {cells[statistic]}") for cells in table.rows]
    keys = [name] if statistic is None else [name, statistic]
    parts = group_rows(groups, [head.role if head.role in ("sd", "other") else "value" for head in heads])
    pieces = []
    conditions = row_conditions(table, condition_columns(table, keys, remarks))
    rows = zip(read_labels(names), conditions, row_units(table), strict=True)
    for row, (label, condition, row_unit) in enumerate(rows):
        unit = label.unit or canonical(row_unit) or read[0].unit or corner_unit
        for (group, role), part in parts.items():
            if "other" not in (role, label.role):
                sd = None if np.isnan(errors[row, part]).all() else errors[row, part]
                series = Series(label.name, times.values[part], matrix[row, part], unit, condition, sd, table.source)
                series = replace(series, header=names[row])
                piece = Piece(series, times.unit, times.absolute, "sd" in (role, label.role))
                pieces.append(in_condition(group, piece) if group else piece)
    return _with_title_unit(table, pieces, remarks)


def _with_title_unit(table: Table, pieces: list[Piece], remarks: Remarks) -> list[Piece]:
    """Apply a unit from a title such as "Concentrations in mM"."""
    lines = (" ".join(filter(None, cells)).rstrip(". ") for cells in table.title)
    about_values = r"(?i)\W*(all |intracellular |metabolite )*(concentrations?|values|levels|units?|data)\W"
    units = {split_unit(line)[1] for line in lines if re.match(about_values, line) and not re.search(r"\d \S+$", line)}
    if len(units := units - {None}) != 1 or all(piece.series.unit for piece in pieces):
        return pieces
    unit = units.pop()
    remarks.notes.append(f"{table.source}: the unit {unit} is taken from the title.")
    return [replace(piece, series=replace(piece.series, unit=piece.series.unit or unit)) for piece in pieces]
