"""Find a table's layout (wide, long or transposed) and cut it into series."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.measurements import headers
from symbio.measurements.cells import Remarks, holds_values, read_values
from symbio.measurements.compounds import compounds_named
from symbio.measurements.headers import Label, lone_unit, parse_label, role_of
from symbio.measurements.model import Series
from symbio.measurements.times import Times, looks_like_time, parse_times, time_rank
from symbio.tables import Table, filled, is_gap, listed, looks_numeric, word
from symbio.units import canonical, split_unit, time_unit

_SUMMARY_WORDS = {"total", "totals", "sum", "mean", "average", "median", "sd", "min", "max", "lod", "loq"}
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
    row = grid.find_header(lambda cells: _heads_times(cells) or _timed_columns(cells) != [])
    if row is None:
        return None
    cells = grid.rows[row]
    if not _heads_times(cells) and (time_rank(cells[0]) and len(_timed_columns(cells)) == filled(cells) - 1):
        # "time, 0, 5, 10" is the first column of a wide table on its side, unless units or conditions stand beside it.
        above = [n for n in range(row) if filled(grid.rows[n]) >= filled(cells) - 1 and grid.rows[n][0]]
        if _timed_columns(cells)[0] == 1:
            return cut_headed(grid.keep([*above, *range(row, len(grid.rows))]).turned().headed(0), remarks)
    table = grid.headed(row)
    return cut_headed(table, remarks) if _heads_times(table.header) else _transposed(table, remarks)


def _heads_times(cells: list[str]) -> bool:
    """Tell a header with a time column from a title, and from a line such as "Date, 2024-02-01"."""
    if filled(cells) < 2 or not any(map(time_rank, cells)):
        return False
    others = [cell for cell in cells if cell and not time_rank(cell)]
    times = sum(map(looks_like_time, others))
    if times and all(re.fullmatch(r"[a-zA-Z]+\d+", cell) for cell in others if looks_like_time(cell)):
        return True  # T1 and D2 beside a time column are names
    return 2 * times < len(others) and not (len(others) == 1 and time_unit(others[0]) and len(others[0]) > 1)


def _timed_columns(cells: list[str]) -> list[int]:
    """Return the columns headed by a time, if there are enough to make a transposed table."""
    columns = [n for n, cell in enumerate(cells) if n and looks_like_time(_time_label(cell).name)]
    corner = word(split_unit(cells[0])[0])
    named = not corner or corner.startswith((*headers.NAME_WORDS, *headers.WEAK_NAME_WORDS)) or time_rank(cells[0]) > 1
    with_units = not any(looks_numeric(cells[n]) for n in columns) and not looks_like_time(cells[0])
    return columns if len(columns) > 1 and (named or with_units) else []


def _time_label(cell: str) -> Label:
    if looks_like_time(cell):
        return Label(cell, None, "value")
    label = parse_label(cell)
    stem = headers.numbered_stem(label.name)
    return label._replace(name=stem) if stem and not looks_numeric(stem) and not looks_like_time(label.name) else label


def cut_headed(table: Table, remarks: Remarks) -> list[Piece]:
    table, groups = _join_header_rows(table)
    time = _time_column(table)
    name = _name_column(table, time)
    pieces = list(_wide(table, groups, remarks) if name is None else _long(table, time, name, remarks))
    return _with_title_unit(table, pieces, remarks)


def _time_column(table: Table) -> int:
    ranks = [time_rank(cell) for cell in table.header]
    return ranks.index(max(ranks))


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


def _spread(cells: Sequence[str], start: int) -> list[str]:
    """Carry each label rightwards over the empty cells that merging leaves."""
    spread = list(cells)
    for column in range(start + 2, len(spread)):
        spread[column] = spread[column] or spread[column - 1]
    return spread


def _join_header_rows(table: Table) -> tuple[Table, list[str]]:
    """Fold rows of units, statistics or conditions into the header. Also return each column's condition."""
    time = _time_column(table)
    layers, skip = [table.header], 0
    for cells in table.rows[:3]:
        others = [cell for n, cell in enumerate(cells) if cell and n != time]
        worded = not any(looks_numeric(cell) or is_gap(cell) for cell in others)
        numbered = "" in table.header[time:] and all(map(headers.is_replicate_label, others))
        if looks_like_time(cells[time]) or not (worded or numbered) or not (others or time_unit(cells[time])):
            break
        layers.append(cells)
        skip += 1
    repeats = len({*table.header} - {""}) < filled(table.header)
    if table.title and (repeats or all(map(_qualifies, table.header[time + 1 :]))) and any(table.title[-1][time + 1 :]):
        layers.insert(0, table.title[-1])
    if len(layers) == 1:
        return table, [""] * len(table.header)
    named = [cells for cells in layers if not all(map(_qualifies, cells[time + 1 :]))] or [table.header]
    names = max(named, key=lambda cells: (sum(bool(compounds_named(c)) for c in set(cells)), cells is table.header))
    header, groups = _spread(names, time), [""] * len(names)
    header = [cell if any(row[n] for row in layers) else "" for n, cell in enumerate(header)]
    distinct = len(set(header[time + 1 :])) == len(header[time + 1 :])
    header[: time + 1] = table.header[: time + 1]
    for cells in (cells for cells in layers if cells is not names):
        if time_unit(cells[time].strip("()[]")):
            header[time] += f" ({cells[time].strip('()[]')})"
        is_units = any(map(lone_unit, cells))
        for column, cell in enumerate(cells if is_units else _spread(cells, time)):
            if column <= time or not header[column] or not cell or headers.is_replicate_label(cell):
                continue
            if lone_unit(cell) or role_of(split_unit(cell)[0]):
                header[column] += f" ({cell.strip('()[]')})" if lone_unit(cell) else f" {cell}"
            elif not distinct and not is_units:
                groups[column] = cell
    return replace(table.keep(range(skip, len(table.rows))), header=header), groups


def _qualifies(cell: str) -> bool:
    return not cell or bool(lone_unit(cell) or role_of(split_unit(cell)[0])) or headers.is_replicate_label(cell)


def _timed_rows(table: Table, time: int, columns: Sequence[int], remarks: Remarks) -> tuple[Table, Times]:
    """Drop the rows that hold no measurement, such as footnotes and totals, and read the times of the rest."""
    kept = []
    for row, cell in enumerate(table.columns[time]):
        if cell[:1].isdigit() and cell[-1].isdigit():
            kept.append(row)
        elif word(cell or table.rows[row][0]) in _SUMMARY_WORDS:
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


def _conditions(table: Table, keys: Sequence[int], remarks: Remarks) -> list[str]:
    """Return each row's condition. `keys` are the columns that, with it, tell one measurement from another."""
    columns = [n for n, name in enumerate(table.words) if name in headers.CONDITION_WORDS and any(table.columns[n])]
    for column, cells in enumerate(table.columns):
        if column in (*keys, *columns) or holds_values(cells) or not all(cells):
            continue
        if table.words[column] in (*headers.REPLICATE_WORDS, *headers.REMARK_WORDS, *headers.UNIT_WORDS):
            continue
        # Words that recur, and that part otherwise equal rows, name conditions whatever their header.
        kinds, known = Counter(cells), [table.columns[n] for n in (*keys, *columns)]
        if min(kinds.values()) > 1 and not all(map(headers.is_replicate_label, kinds)):
            if len(set(zip(*known, cells, strict=True))) > len(set(zip(*known, strict=True))):
                columns.append(column)
                remarks.notes.append(f'{table.source}: the column "{table.header[column]}" is read as the condition.')
    for column in columns:
        if "" in table.columns[column]:
            place = table.place(table.columns[column].index(""), column)
            raise InputError(f"{place}: the condition is missing. Give it in every row.")
    return [" / ".join(row[column] for column in columns) for row in table.rows] if columns else [""] * len(table.rows)


def _groups(*columns: Sequence[str]) -> dict[tuple[str, ...], NDArray[np.intp]]:
    rows = defaultdict(list)
    for row, key in enumerate(zip(*columns, strict=True)):
        rows[key].append(row)
    return {key: np.array(found) for key, found in rows.items()}


def _units(table: Table) -> Sequence[str]:
    column = table.column(*headers.UNIT_WORDS)
    return [""] * len(table.rows) if column is None else table.columns[column]


def _labels(cells: Sequence[str]) -> list[Label]:
    """Read headers together: "X_se" is an error only beside an X, and a bare "SD" is that of the name before it."""
    labels = [parse_label(cell) for cell in cells]
    measured = {label.name for label in labels if label.role not in ("sd", "other")}
    for n, label in enumerate(labels):
        if not label.name and label.role in ("sd", "other") and n:
            labels[n] = label._replace(name=labels[n - 1].name)
        if not labels[n].name or labels[n].name not in measured or (not label.name and _is_species_like(cells, n)):
            labels[n] = Label(*split_unit(cells[n]), "value")
    replicated = {label.name for label in labels if label.role == "replicate"}
    derived = [label.name in replicated and label.role in ("mean", "sd") for label in labels]
    return [label._replace(role="other") if skip else label for label, skip in zip(labels, derived, strict=True)]


def _is_species_like(cells: Sequence[str], n: int) -> bool:
    """SE, CI and CV are also names of complexes. As statistics they follow every measured column."""
    short = word(cells[n]) in ("se", "ci", "cv", "err", "rsd")
    return short and 2 * sum(map(bool, map(role_of, cells))) < len(cells)


def _wide(table: Table, groups: Sequence[str], remarks: Remarks) -> Iterator[Piece]:
    first = _time_column(table)

    def repeats_time(cell: str) -> bool:
        rank = time_rank(cell)
        return rank == 4 or (rank == 3 and cell.split(".")[0] == table.header[first])

    starts = [n for n, cell in enumerate(table.header) if n == first or (n > first and repeats_time(cell))]
    skipped = {*_LABEL_WORDS, *headers.CONDITION_WORDS, *headers.UNIT_WORDS}
    for time, end in zip(starts, [*starts[1:], len(table.header)], strict=True):
        span = range(0 if time == first else time, end)
        columns = [n for n in span if n != time and table.words[n] not in skipped]
        for column in columns:
            if not table.header[column] and column > time and any(map(looks_numeric, table.columns[column])):
                raise InputError(f"{table.source}: column {column + 1} has values but no name. Name it, or delete it.")
        if not (columns := [n for n in columns if table.header[n]]):
            continue
        block, times = _timed_rows(table, time, columns, remarks)
        rows_of = _groups(_conditions(block, [time], remarks), _units(block))
        for column, label in zip(columns, _labels([block.header[n] for n in columns]), strict=True):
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


def _named_rows(table: Table, name: int, columns: Sequence[int]) -> Table:
    kept = [row for row, cells in enumerate(table.rows) if not all(is_gap(cells[column]) for column in columns)]
    table = table.keep([row for row in kept if word(table.rows[row][name]) not in ("total", "sum")])
    if "" in table.columns[name]:
        place = table.place(table.columns[name].index(""), name)
        raise InputError(f"{place}: there are values but no name. Give each row its name.")
    return table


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
    for column in set(others) - set(columns):
        remarks.about(table.header[column], "Columns beside the values are left out")
    as_conditions = len(columns) > 1 and not replicates
    if as_conditions:
        remarks.notes.append(f"{table.source}: {listed(labels[n].name for n in columns)} are read as conditions.")
    table, times = _timed_rows(_named_rows(table, name, columns), time, columns, remarks)
    rows_of = _groups(table.columns[name], _conditions(table, [time, name], remarks), _units(table))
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
    table = _named_rows(table, name, columns)
    if not table.rows:
        raise InputError(f"{table.source} has a header but no rows of measurements.")
    heads = [_time_label(table.header[n]) for n in columns]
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
    pieces = []
    rows = zip(_labels(names), _conditions(table, keys, remarks), _units(table), strict=True)
    for row, (label, condition, row_unit) in enumerate(rows):
        unit = label.unit or canonical(row_unit) or read[0].unit or corner_unit
        for is_sd in (False, True) if label.role != "other" else ():
            part = [n for n, head in enumerate(heads) if head.role != "other" and (head.role == "sd") == is_sd]
            if part:
                sd = None if np.isnan(errors[row, part]).all() else errors[row, part]
                series = Series(label.name, times.values[part], matrix[row, part], unit, condition, sd, table.source)
                series = replace(series, header=names[row])
                pieces.append(Piece(series, times.unit, times.absolute, is_sd or label.role == "sd"))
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
