"""Columns of measured values, with their gaps, detection limits and errors."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import conversion
from symbio.errors import InputError
from symbio.files.tables import Table, is_gap, looks_numeric
from symbio.measurements.headers import lone_unit
from symbio.wording.remarks import Remarks

_BELOW_LIMIT = re.compile(r"([<≤]=?|below|b\.?)\s*(l?l\.?o\.?[dq]|d\.?l|q\.?l|detection( limit)?)\.?|l?lo[dq]", re.I)
_ABOVE_LIMIT = re.compile(r"[>≥]=?\s*(u?loq|uloq|[\d.,]+)|saturated", re.I)
_NOT_DETECTED = re.compile(r"n[./]?d\.?", re.I)
_DECORATED = re.compile(r"([<≤]=?)?\s*(.*?\d)\s*(?:(?:±|\+/?-)\s*(.*?\d))?\s*([^\W\d][^\d]*|%)?")

_WHAT_WAS_DONE = {
    "below": 'Values marked as below detection ("<LOD") are read as 0',
    "limit": 'Values given as below a limit ("<0.01") are read as half of that limit',
    "above": "Values above the measuring range are left out",
    "n.d.": '"n.d." can mean not determined or not detected, and is read as a gap (write "<LOD" for the second)',
}


class Values(NamedTuple):
    values: NDArray[np.float64]
    """NaN in the gaps."""
    sd: NDArray[np.float64] | None
    unit: str | None


def holds_values(cells: tuple[str, ...]) -> bool:
    """Tell a column of measurements, however faulty or empty, from one of words."""
    given = (cell for cell in cells if not is_gap(cell))
    first = next(given, None)
    return first is None or _is_value(first) or any(map(_is_value, given))


def _is_value(cell: str) -> bool:
    if looks_numeric(cell) or _BELOW_LIMIT.fullmatch(cell):
        return True
    found = _DECORATED.fullmatch(cell[:100])
    return bool(found and looks_numeric(found[2]) and (not found[4] or lone_unit(found[4])))


def read_values(table: Table, column: int, unit: str | None, remarks: Remarks) -> Values:
    """Read a column whose header gave `unit`. Cells may add a unit or an error of their own: "1.2 ± 0.1 mM"."""
    cells = table.columns[column]
    values, todo = _plain_numbers(table, cells)
    sd = np.full(len(cells), np.nan)
    for row in todo:
        cell, place, done = cells[row], table.place(row, column), ""
        found = _DECORATED.fullmatch(cell) if len(cell) < 100 else None
        if is_gap(cell):
            done = "n.d." if _NOT_DETECTED.fullmatch(cell) else ""
        elif _BELOW_LIMIT.fullmatch(cell):
            values[row], done = 0.0, "below"
        elif _ABOVE_LIMIT.fullmatch(cell):
            done = "above"
        elif found and not looks_numeric(cell) and _is_value(cell):
            below, number, error, own = found.groups()
            unit = unit or (lone_unit(own) if own else None)
            factor = conversion(own, unit) if own else 1.0
            if factor is None:
                raise InputError(f'{place}: "{cell}" cannot be converted to {unit}. Keep to one unit in a column.')
            values[row] = table.parse(number, place) * factor / (2 if below else 1)
            sd[row] = table.parse(error, place) * factor if error else np.nan
            done = "limit" if below else ""
        else:
            values[row] = table.parse(cell, place)
        if done:
            remarks.about(table.header[column], _WHAT_WAS_DONE[done])
    return Values(values, None if np.isnan(sd).all() else sd, unit)


def _plain_numbers(table: Table, cells: tuple[str, ...]) -> tuple[NDArray[np.float64], list[int]]:
    """Read the ordinary numbers quickly, and return the rows of the other cells that are not empty."""
    if table.decimal_comma:
        cells = tuple("?" if "." in cell else cell.replace(",", ".") for cell in cells)
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        values = np.array([_float_or_nan(cell) for cell in cells])
    odd = np.flatnonzero(~np.isfinite(values))
    values[odd] = np.nan
    return values, [row for row in odd.tolist() if cells[row]]


def _float_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
