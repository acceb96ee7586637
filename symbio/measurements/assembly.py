"""Cuts a table into series, as the roles of its columns and rows say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import NumberStyle, Table, is_gap, looks_numeric
from symbio.measurements import headers, repeats
from symbio.measurements.axes import Axis, column_axis, measured_rows, row_axis
from symbio.measurements.cells import Block, read_block
from symbio.measurements.directions import heed_directions
from symbio.measurements.layout import NUMBER_ROLES, SHEET_WAY_OUT, Layout
from symbio.measurements.merging import Part
from symbio.measurements.model import Series
from symbio.measurements.scales import (
    combined,
    inverted,
    is_log,
    kind_of,
    require_plain,
    without_codes,
)
from symbio.wording.remarks import Remarks, Routine

Floats = NDArray[np.float64]


def assemble(layout: Layout, remarks: Remarks) -> Iterator[Part]:
    """Yield a table's series: one part, or one for each time column."""
    layout.require_clear()
    _tell(layout, remarks)
    columns, times = layout.having(*NUMBER_ROLES), layout.having("time")
    if not columns:
        yield _hits(layout, remarks)
        return
    blocks = defaultdict(list)
    for column in columns:
        blocks[max((time for time in times if time < column), default=times[0] if times else None)].append(column)
    for time, block in blocks.items():
        yield _part(layout, time, block, remarks)


def _tell(layout: Layout, remarks: Remarks) -> None:
    for line in layout.lines:
        if line.role == "ignored" and line.why:
            text = f"Left out, as {line.why}"
            remarks.about(line.label, Routine(text) if "other columns" in text else text)
        elif line.role == "condition" and line.why:
            remarks.notes.append(f'{layout.source}: "{line.label}" is read as the condition, as {line.why}.')
        elif line.role == "inverse":
            remarks.notes.append(f'{layout.source}: "{line.label}" has the reference on top, so it is inverted.')


def _part(layout: Layout, time: int | None, columns: Sequence[int], remarks: Remarks) -> Part:
    table = measured_rows(layout, time, columns, remarks)
    clock = [] if time is None else [row[time] for row in table.rows]
    across = column_axis(layout, columns, remarks)
    block = read_block(table, columns, [unit or None for unit in across.units], remarks, clock)
    across.units = [unit or "" for unit in block.units]
    style = NumberStyle([*clock, *(row[n] for row in table.rows[:100] for n in columns[:20])], table.separator)
    down = row_axis(layout, table, time, style, remarks)
    units = {combined(combined(own, other), layout.unit) for own in set(down.units) for other in set(across.units)}
    plain = not any(is_log(unit) or kind_of(unit) != "amounts" for unit in units)
    values = block.values
    without_codes(values, plain, layout.source, remarks)
    if units == {None}:
        measured = np.array([statistic == "value" for statistic in across.statistics])
        by_name = values[:, measured].T if layout.first("name") is None else values[:, measured]
        require_plain(by_name, layout.source, timed=bool(down.times or across.times))
    for n, column in enumerate(columns):
        unit = combined(across.units[n], layout.unit)
        if layout.columns[column].role == "inverse":
            values[:, n] = inverted(values[:, n], unit)
        if kind_of(unit) != "amounts" and across.statistics[n] == "value":
            heed_directions(layout, table, values[:, n], unit)
    if layout.first("name") is None:
        _settle_repeats(layout, across, values.T, _column_slots(layout, across, columns), None, plain, remarks)
    elif len(set(down.names)) < len(down.names):
        _settle_repeats(layout, down, values, _row_slots(layout, table, down), _ions(layout, table), plain, remarks)
    if plain and down.times and not layout.having("sample", "replicate"):
        _require_replicates(layout, down, values)
    part = _cut(layout, down, across, block)
    if (stimulus := layout.first("stimulus")) is not None:
        part.stimuli = _stimuli(table, stimulus, down.conditions)
    return part


def _require_replicates(layout: Layout, axis: Axis, values: Floats) -> None:
    """Rows that share a time are replicates, unless they are too far apart for that."""
    times = axis.times.values.tolist() if axis.times else []
    lines = [line for line, statistic in enumerate(axis.statistics) if statistic == "value"]
    keys = list(zip(axis.names, axis.conditions, axis.units, times, strict=True))
    if (factor := repeats.scatter([keys[line] for line in lines], values[lines])) > repeats.APART:
        raise InputError(
            f"{layout.source}: rows that share a time differ {factor:.2g}-fold, so they do not seem to be replicates. "
            'Add a column "condition", or if they are, a column "replicate".'
        )


def _stimuli(table: Table, column: int, conditions: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for row, (condition, cells) in enumerate(zip(conditions, table.rows, strict=True)):
        if not is_gap(cell := cells[column]) and found.setdefault(condition, cell) != cell:
            raise InputError(
                f'{table.place(row, column)}: the condition "{condition}" has the stimuli "{found[condition]}" and '
                f'"{cell}". Give each stimulus a condition of its own.'
            )
    return found


def _column_slots(layout: Layout, axis: Axis, columns: Sequence[int]) -> list[Hashable]:
    """Return what tells apart the columns of one name."""
    lines = [layout.columns[column] for column in columns]
    return [
        (line.condition, line.time, line.unit, line.role, column if column in layout.replicates else None)
        for column, line in zip(columns, lines, strict=True)
    ]


def _row_slots(layout: Layout, table: Table, axis: Axis) -> list[Hashable]:
    """Return what tells apart the rows of one name."""
    labels = [[row[column] for row in table.rows] for column in layout.having("sample", "replicate")]
    times = [axis.times.values.tolist()] if axis.times else []
    kinds = ["value" if statistic == "ignored" else statistic for statistic in axis.statistics]
    spellings = [] if axis.isotopes or layout.having("ion") else [axis.headers]
    return list(zip(axis.conditions, kinds, *times, *labels, *spellings, strict=True))


def _ions(layout: Layout, table: Table) -> list[Hashable]:
    """Return what tells each row's ion or peak. In a long table, its measured m/z varies a little between samples."""
    if layout.having("time", "condition", "sample", "replicate", "statistic"):
        columns = layout.having("ion")
        return [
            tuple(row[n].partition(".")[0] if looks_numeric(row[n]) else row[n] for n in columns) for row in table.rows
        ]
    columns = [n for n in layout.having("ion", "id", "ignored") if table.header[n]]
    return [tuple(row[n] for n in columns) for row in table.rows]


def _settle_repeats(
    layout: Layout,
    axis: Axis,
    values: Floats,
    slots: Sequence[Hashable],
    ions: Sequence[Hashable] | None,
    plain: bool,
    remarks: Remarks,
) -> None:
    """Sum isotopologues and keep each name's strongest ion, in place. Lines that still repeat must be replicates."""
    keys = list(zip(axis.names, slots, strict=True))
    if axis.isotopes:
        first = repeats.isotopologue_sets(keys, axis.isotopes)
        values[:] = repeats.summed(values, first)
        if not plain or repeats.are_fractions(values):
            raise InputError(
                f"{layout.source} has isotopologues as fractions, logarithms or changes, whose sum is no amount. "
                "Give their signals, or each metabolite's total."
            )
        for line in np.flatnonzero(first != np.arange(len(first))).tolist():
            axis.statistics[line] = "ignored"
            remarks.about(axis.names[line], "Isotopologues are summed")
    lines = [line for line, statistic in enumerate(axis.statistics) if statistic == "value"]
    if len({keys[line] for line in lines}) == len(lines):
        return
    is_change = any(kind_of(combined(line.unit, layout.unit)) != "amounts" for line in layout.columns)
    if ions and not is_change:
        weaker = repeats.weaker_ions([axis.names[n] for n in lines], [ions[n] for n in lines], values[lines])
        for line in (lines[n] for n in weaker):
            axis.statistics[line] = "ignored"
            remarks.about(axis.names[line], "Of several ions or peaks with one name, the strongest is read")
        lines = [line for line in lines if axis.statistics[line] == "value"]
    if len({keys[line] for line in lines}) < len(lines):
        remarks.notes.append(Routine(f"{layout.source}: lines that share a name and a sample are read as replicates."))
    comparable = plain and (
        layout.first("name") is None or layout.having("sample") or not layout.having("time", "condition")
    )
    if comparable and (found := repeats.disagreeing([keys[line] for line in lines], values[lines])):
        raise InputError(
            f'{layout.source} has "{axis.names[lines[found[0]]]}" twice, and one is {found[2]:.3g} times the other, so '
            f'they do not seem to be replicates. Keep one, or head them "mean" and "SD", or "rep1" and "rep2". '
            f"Or {SHEET_WAY_OUT}."
        )


def _groups(axis: Axis, timed: bool) -> dict[tuple[str, ...], NDArray[np.intp]]:
    lines = defaultdict(list)
    conditions = axis.conditions if timed else [""] * len(axis.names)
    for line, key in enumerate(zip(axis.names, conditions, axis.units, axis.statistics, strict=True)):
        lines[key].append(line)
    return {key: np.array(found) for key, found in lines.items() if key[-1] != "ignored"}


def _codes(axis: Axis) -> tuple[list[str], NDArray[np.intp]]:
    kept = (label for label, statistic in zip(axis.conditions, axis.statistics, strict=True) if statistic != "ignored")
    index = {label: n for n, label in enumerate(dict.fromkeys(kept))}
    return list(index), np.array([index.get(label, 0) for label in axis.conditions])


def _joined(first: str, second: str) -> str:
    return f"{first} / {second}" if first and second and first != second else first or second


def _cut(layout: Layout, down: Axis, across: Axis, block: Block) -> Part:
    """Each group of rows and each group of columns share a series."""
    clock = down.times or across.times
    part = Part(layout.source, reference=layout.reference)
    if clock:
        part.time_unit, part.absolute = clock.unit, clock.absolute
        row_places, column_places = (
            axis.times.values if axis.times else np.zeros(len(axis.names)) for axis in (down, across)
        )
    else:
        (row_labels, row_codes), (column_labels, column_places) = _codes(down), _codes(across)
        part.conditions = tuple(_joined(*labels) for labels in product(row_labels, column_labels))
        row_places = row_codes * len(column_labels)
    ids, column_groups = down.ids | across.ids, _groups(across, bool(clock))
    for (row_name, row_condition, row_unit, row_statistic), rows in _groups(down, bool(clock)).items():
        for (name, condition, column_unit, statistic), columns in column_groups.items():
            at = rows, columns
            places = (row_places[rows, None] + column_places[columns]).ravel()
            statistic = row_statistic if statistic == "value" else statistic
            unit = combined(row_unit, column_unit) or None
            series = Series(
                name or row_name,
                places if clock else np.zeros(len(places)),
                _taken(block.values, at),
                combined(unit, layout.unit) if statistic == "value" else unit,
                _joined(condition, row_condition),
                _if_any(block.sd, at),
                layout.source,
                across.headers[columns[0]] or down.headers[rows[0]],
                ids=tuple(dict.fromkeys(ids.get(name or row_name, ()))),
                conditions=None if clock else places,
                below=_if_any(block.below, at),
            )
            if statistic == "value":
                part.series.append(series)
            else:
                part.extras.append((statistic, series))
    return part


def _taken(array: NDArray[Any], at: tuple[NDArray[np.intp], NDArray[np.intp]]) -> NDArray[Any]:
    rows, columns = at
    return array[rows[0]].take(columns) if len(rows) == 1 else array[rows[:, None], columns].ravel()


def _if_any(array: NDArray[Any] | None, at: tuple[NDArray[np.intp], NDArray[np.intp]]) -> NDArray[Any] | None:
    if array is None:
        return None
    found = _taken(array, at)
    return found if np.nan_to_num(found).any() else None


def _hits(layout: Layout, remarks: Remarks) -> Part:
    """Read names that come with no numbers."""
    name, direction = layout.having("name"), layout.first("direction")
    table = measured_rows(layout, None, name, remarks)
    down = row_axis(layout, table, None, NumberStyle(()), remarks)
    cells = [""] * len(table.rows) if direction is None else [row[direction] for row in table.rows]
    signs = np.array([headers.direction_of(cell) or (np.nan if cell else 0.0) for cell in cells], float)
    across = Axis([""], [""], [""], ["value"], [""])
    part = _cut(layout, down, across, Block(signs[:, None], None, None, [None]))
    part.hits = True
    return part
