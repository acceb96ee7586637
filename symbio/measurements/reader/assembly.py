"""Cuts a table into series, as the roles of its columns and rows say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.files.tables import NumberStyle, Table, is_gap
from symbio.measurements.merging import Part
from symbio.measurements.model import Series
from symbio.measurements.reader import headers, plausibility
from symbio.measurements.reader.axes import Axis, column_axis, first_alike, measured_rows, row_axis
from symbio.measurements.reader.cells import Block, read_block
from symbio.measurements.reader.directions import heed_directions
from symbio.measurements.reader.layout import NUMBER_ROLES, Layout
from symbio.measurements.reader.repeats import Repeats
from symbio.measurements.reader.samples import one_label
from symbio.measurements.reader.scales import PERCENT_CHANGE, PERCENT_OF, combined, inverted, is_log, kind_of
from symbio.wording.remarks import Remarks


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
            remarks.about(line.label, type(line.why)(f"Left out, as {line.why}"))  # which may be `Routine`
        elif line.role == "condition" and line.why:
            remarks.notes.append(f'{layout.source}: "{line.label}" is read as the condition, as {line.why}.')
        elif line.role == "inverse":
            remarks.notes.append(f'{layout.source}: "{line.label}" has the reference on top, so it is inverted.')


def _part(layout: Layout, time: int | None, columns: Sequence[int], remarks: Remarks) -> Part:
    table = measured_rows(layout, time, columns, remarks)
    clock = set() if time is None else table.distinct(time)
    across = column_axis(layout, columns, remarks)
    block = read_block(table, columns, [unit or None for unit in across.units], remarks, clock)
    across.units = [unit or "" for unit in block.units]
    style = NumberStyle([*clock, *(row[n] for row in table.rows[:100] for n in columns[:20])], table.separator)
    down = row_axis(layout, table, time, style, remarks)
    units = {combined(combined(own, other), layout.unit) for own in set(down.units) for other in set(across.units)}
    plain = not any(is_log(unit) or kind_of(unit) != "amounts" for unit in units)
    values = block.values
    plausibility.without_codes(values, plain, layout.source, remarks)
    if units == {None}:
        are_values = [statistic == "value" for statistic in across.statistics]
        measured = values if all(are_values) else values[:, are_values]
        plausibility.require_plain(measured.T if layout.names_in_header else measured, layout.source, layout.timed)
        plausibility.refuse_mentioned_logs(values, layout)
    if units <= {PERCENT_CHANGE, PERCENT_OF} and not any("%" in cell for n in columns for cell in table.cells(n)):
        plausibility.refuse_fractions(values, layout.source)
    for n, column in enumerate(columns):
        unit = combined(across.units[n], layout.unit)
        if layout.columns[column].role == "inverse":
            values[:, n] = inverted(values[:, n], unit)
            if block.below is not None:
                block.below[:, n] = False
        if kind_of(unit) != "amounts" and across.statistics[n] == "value":
            heed_directions(layout, table, column, values[:, n], unit)
    repeats = Repeats(layout, plain, remarks)
    if layout.names_in_header:
        repeats.settle_columns(across, columns, values)
    repeats.settle_rows(down, table, values)
    if block.below is not None and (down.isotopes or across.isotopes):
        block.below[values > 0] = False
    part = _cut(layout, down, across, block)
    if (stimulus := layout.first("stimulus")) is not None:
        part.stimuli = _stimuli(table, stimulus, down.conditions)
    return part


def _stimuli(table: Table, column: int, conditions: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for row, (condition, cells) in enumerate(zip(conditions, table.rows, strict=True)):
        if not is_gap(cell := cells[column]) and found.setdefault(condition, cell) != cell:
            raise InputError(
                f'{table.place(row, column)}: the condition "{condition}" has the stimuli "{found[condition]}" and '
                f'"{cell}". Give each stimulus a condition of its own.'
            )
    return found


def _groups(axis: Axis, timed: bool) -> dict[tuple[str, ...], NDArray[np.intp]]:
    """Return the lines of each name, condition, unit and statistic."""
    labels = axis.names, axis.conditions if timed else [""] * len(axis.names), axis.units, axis.statistics
    firsts = first_alike(*labels)
    order = np.argsort(firsts, kind="stable")
    starts = np.flatnonzero(firsts[order] == order).tolist()
    groups = (order[start:stop] for start, stop in pairwise([*starts, len(order)]))
    keyed = {tuple(cells[lines[0]] for cells in labels): lines for lines in groups}
    return {key: lines for key, lines in keyed.items() if key[-1] != "ignored"}


def _codes(axis: Axis) -> tuple[list[str], NDArray[np.intp]]:
    kept = (label for label, statistic in zip(axis.conditions, axis.statistics, strict=True) if statistic != "ignored")
    index = {label: n for n, label in enumerate(dict.fromkeys(kept))}
    return list(index), np.array([index.get(label, 0) for label in axis.conditions])


def _cut(layout: Layout, down: Axis, across: Axis, block: Block) -> Part:
    """Each group of rows and each group of columns share a series."""
    clock = down.times or across.times
    row_places: NDArray[Any]
    column_places: NDArray[Any]
    part = Part(layout.source, reference=layout.reference)
    if clock:
        part.time_unit, part.absolute = clock.unit, clock.absolute
        row_places, column_places = (
            axis.times.values if axis.times else np.zeros(len(axis.names)) for axis in (down, across)
        )
    else:
        (row_labels, row_codes), (column_labels, column_places) = _codes(down), _codes(across)
        part.conditions = tuple(map(one_label, product(row_labels, column_labels)))
        row_places = row_codes * len(column_labels)
    ids, column_groups = down.ids | across.ids, _groups(across, bool(clock))
    for (row_name, row_condition, row_unit, row_statistic), rows in _groups(down, bool(clock)).items():
        for (name, condition, column_unit, statistic), columns in column_groups.items():
            # Most series lie in one row or one column, which are far quicker to cut out than a rectangle.
            at = (
                (rows[0], columns)
                if len(rows) == 1
                else (rows, columns[0])
                if len(columns) == 1
                else np.ix_(rows, columns)
            )
            places: NDArray[Any] = (row_places[at[0]] + column_places[at[1]]).ravel()
            statistic = row_statistic if statistic == "value" else statistic
            unit = combined(row_unit, column_unit) or None
            series = Series(
                name or row_name,
                places if clock else np.zeros(len(places)),
                block.values[at].ravel(),
                combined(unit, layout.unit) if statistic == "value" else unit,
                one_label((condition, row_condition)),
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


def _if_any(array: NDArray[Any] | None, at: tuple[Any, ...]) -> NDArray[Any] | None:
    return array[at].ravel() if array is not None and np.nan_to_num(array[at]).any() else None


def _hits(layout: Layout, remarks: Remarks) -> Part:
    """Read names that come with no numbers."""
    name, direction = layout.having("name"), layout.first("direction")
    table = measured_rows(layout, None, name, remarks)
    down = row_axis(layout, table, None, NumberStyle(()), remarks)
    cells = [""] * len(table.rows) if direction is None else table.cells(direction)
    signs = np.array([headers.direction_of(cell) or (np.nan if cell else 0.0) for cell in cells], float)
    across = Axis([""], [""], [""], ["value"], [""])
    part = _cut(layout, down, across, Block(signs[:, None], None, None, [None]))
    part.hits = True
    return part
