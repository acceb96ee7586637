"""Blocks of measured values, with their gaps, detection limits and errors."""

import math
import re
import struct
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import conversion, finite
from symbio.errors import InputError
from symbio.files.tables import NumberStyle, Table, is_gap, looks_numeric
from symbio.measurements.reader.headers import lone_unit
from symbio.patterns import lazy
from symbio.wording.remarks import Remarks

_BELOW_LIMIT = lazy(
    r"([<≤]=?|below|b\.?)\s*(l?l\.?o?\.?[dq]|d\.?l|q\.?l|(limit of )?detection( limit)?)\.?( ?\(.*\))?"
    r"|l?lo[dq]|b\.d\.?|n/f|not (detected|found)|no peak|undetected",
    re.I,
)
_ABOVE_LIMIT = lazy(r"[>≥]=?\s*(u?loq|uloq|[\d.,]+)|saturated", re.I)
_NOT_DETECTED = lazy(r"n[./]?d\.?", re.I)
_DECORATED = lazy(r"([<≤]=?)?\s*(.*?\d)\s*(?:(?:±|\+/?-)\s*(.*?\d))?\s*([^\W\d][^\d]*|%)?")
_MARKED_NUMBER = lazy(r"[+-]?\d[\d.,]* ?([*†‡]+|[x×]( ?10.*)?|\([\d.,–-]+\)|±.*)|[~≈] ?\d.*")
_INFINITE = lazy(r"[+-]?inf(inity)?", re.I)
_PLAIN_GAP, _GAP_AS_NUMBER = lazy(r",(?:N/?A|NaN|nan|-|)(?=,)"), ",-9e99"
_WIDE, _SAMPLED_ROWS = 10, 20
_CHUNK = 16384

_WHAT_WAS_DONE = {
    "below": 'Values marked as below detection ("<LOD") are read as 0',
    "limit": 'Values given as below a limit ("<0.01") are read as half of that limit',
    "above": "Values above the measuring range are left out",
    "n.d.": '"n.d." can mean not determined or not detected, and is read as a gap (write "<LOD" for the second)',
}


class Block(NamedTuple):
    values: NDArray[np.float64]
    """[row, column], with NaN in the gaps."""
    sd: NDArray[np.float64] | None
    below: NDArray[np.bool_] | None
    units: list[str | None]


class _Cell(NamedTuple):
    value: float = math.nan
    sd: float = math.nan
    unit: str | None = None
    done: str = ""


def is_value(cell: str) -> bool:
    if looks_numeric(cell) or _BELOW_LIMIT.fullmatch(cell) or _INFINITE.fullmatch(cell):
        return True
    found = _DECORATED.fullmatch(cell[:100])
    return bool(found and looks_numeric(found[2]) and (not found[4] or lone_unit(found[4])))


def is_faulty_value(cell: str) -> bool:
    """Tell "4.0**", "1.2 x 10^3" and "1.2 ± 0.1a". These are to be refused, and not passed over as labels."""
    return _MARKED_NUMBER.fullmatch(cell) is not None


def holds_values(cells: Iterable[str]) -> bool:
    """Tell a column of measurements, however faulty or empty, from one of words."""
    given = (cell for cell in cells if not is_gap(cell) and not _ABOVE_LIMIT.fullmatch(cell))
    first = list(islice(given, 3))
    if all(map(is_value, first)):
        return True
    first += islice(given, 50)
    return 2 * sum(map(is_value, first)) >= len(first)


def read_block(
    table: Table, columns: Sequence[int], units: Sequence[str | None], remarks: Remarks, context: Iterable[str] = ()
) -> Block:
    """Read columns whose headers gave `units`. Cells may add a unit or an error of their own: "1.2 ± 0.1 mM".

    `context` is the table's other numbers, which may show its decimal mark.
    """
    context = [cell for cell in context if not cell.isdigit()]
    if len(columns) < _WIDE or len(table.rows) <= _SAMPLED_ROWS or list(columns) != sorted(columns):
        return _read_cells(table, columns, units, remarks, context)
    context += [row[column] for row in table.rows[:_SAMPLED_ROWS] for column in columns]
    values, others = _read_plain_rows(table, columns, NumberStyle(context, table.separator))
    block, shape = _read_cells(table.keep(others), columns, units, remarks, context), values.shape
    values[others], sd, below = block.values, None, None
    if block.sd is not None:
        sd = np.full(shape, np.nan)
        sd[others] = block.sd
    if block.below is not None:
        below = np.zeros(shape, bool)
        below[others] = block.below
    return Block(values, sd, below, block.units)


def _read_plain_rows(table: Table, columns: Sequence[int], style: NumberStyle) -> tuple[NDArray[np.float64], list[int]]:
    """Read the rows that hold only plain numbers and gaps, and return which others there are.

    Such a row is a JSON array, and is parsed as one several times quicker than cell by cell.
    """
    import orjson

    def numbers_in(text: str) -> list[float]:
        if any(mark in text for mark in (*unclear_marks, "t", "f")):  # JSON's true and false would pass for 1 and 0
            return []
        text = text if separator == "," else text.replace(",", ".").replace(separator, ",")
        try:
            return orjson.loads(f"[{text}]")
        except ValueError:
            return orjson.loads(f"[{_PLAIN_GAP.sub(_GAP_AS_NUMBER, f',{text},')[1:-1]}]")

    separator, first, last = table.text.separator, columns[0], columns[-1]
    decimal_mark = "" if style.decimal_comma == style.decimal_point else "," if style.decimal_comma else "."
    unclear_marks = {",", "."} - {decimal_mark, separator}
    values, others = np.empty((len(table.rows), last - first + 1)), []
    row_of_doubles = struct.Struct(f"{values.shape[1]}d")
    for row, text in enumerate(table.text.spans(first, last)):
        try:
            row_of_doubles.pack_into(values.data, row * row_of_doubles.size, *numbers_in(text))
        except (ValueError, struct.error):
            others.append(row)
    values[values == float(_GAP_AS_NUMBER[1:])] = np.nan
    return values if len(columns) == values.shape[1] else values[:, np.array(columns) - first], others


def _read_cells(
    table: Table, columns: Sequence[int], units: Sequence[str | None], remarks: Remarks, context: Sequence[str]
) -> Block:
    width, shape = len(columns), (len(table.rows), len(columns))
    cells = [""] * math.prod(shape)
    for n, column in enumerate(columns):
        cells[n::width] = table.cells(column)
    style = NumberStyle(chain(cells, context), table.separator)
    values, odd = _plain_numbers(cells, style)
    sd, below, units = np.full(shape, np.nan), np.zeros(shape, bool), list(units)
    known: dict[str, _Cell] = {}
    only_gaps = all(is_gap(text) and not _NOT_DETECTED.fullmatch(text) for text in odd)
    for index in () if only_gaps else np.flatnonzero(np.isnan(values)).tolist():
        if not (text := cells[index]):
            continue
        row, column = divmod(index, width)
        if text not in known:
            known[text] = _read_cell(text, style, table.place(row, columns[column]))
        cell, factor = known[text], 1.0
        if cell.unit and not (cell.unit == "%" and "%" in (units[column] or "")):
            units[column] = units[column] or cell.unit
            if not (factor := conversion(cell.unit, units[column]) or 0.0):
                place = table.place(row, columns[column])
                raise InputError(f'{place}: "{text}" cannot be converted to {units[column]}. Keep to one unit.')
        values[index], sd[row, column] = cell.value * factor, cell.sd * factor
        below[row, column] = cell.done in ("below", "limit")
        if cell.done:
            remarks.about(table.header[columns[column]], _WHAT_WAS_DONE[cell.done])
    has_sd = any(not math.isnan(cell.sd) for cell in known.values())
    return Block(values.reshape(shape), sd if has_sd else None, below if below.any() else None, units)


def _read_cell(text: str, style: NumberStyle, place: str) -> _Cell:
    if _BELOW_LIMIT.fullmatch(text):
        return _Cell(0.0, done="below")
    if is_gap(text):
        return _Cell(done="n.d." if _NOT_DETECTED.fullmatch(text) else "")
    if _ABOVE_LIMIT.fullmatch(text):
        return _Cell(done="above")
    found = _DECORATED.fullmatch(text) if len(text) < 100 else None
    if not found or looks_numeric(text) or not is_value(text):
        return _Cell(style.parse(text, place))
    limit, number, error, unit = found.groups()
    value, sd = style.parse(number, place), style.parse(error, place) if error else math.nan
    return _Cell(value / 2 if limit else value, sd, lone_unit(unit) if unit else None, "limit" if limit else "")


def _plain_numbers(cells: list[str], style: NumberStyle) -> tuple[NDArray[np.float64], set[str]]:
    """Read the ordinary numbers quickly. Return NaN for the other cells, and what they hold."""
    if style.points_may_group or (style.decimal_comma and style.decimal_point):
        cells = ["x" if "." in cell or "," in cell else cell for cell in cells]
    elif style.decimal_comma:
        cells = [cell.replace(",", ".") for cell in cells]
    values = np.empty(len(cells))
    odd: dict[str, str] = {}
    for start in range(0, len(cells), _CHUNK):
        chunk = cells[start : start + _CHUNK]
        try:
            numbers = np.fromiter(map(float, map(odd.get, chunk, chunk) if odd else chunk), np.float64, len(chunk))
        except ValueError:
            odd.update((cell, "nan") for cell in set(chunk) if finite(cell) is None and not _INFINITE.fullmatch(cell))
            numbers = np.fromiter(map(float, map(odd.get, chunk, chunk)), np.float64, len(chunk))
        values[start : start + _CHUNK] = numbers
    return values, set(odd)
