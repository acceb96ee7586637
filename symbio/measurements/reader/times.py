"""Time columns: numbers, numbers with units, clock times and dates."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.chemistry.units import finite, seconds, time_unit
from symbio.errors import InputError
from symbio.files.tables import NumberStyle, word
from symbio.patterns import lazy

_TIME_HEADER = lazy(
    r"((sampl(e|ing)|elapsed|incubation|culture|cultivation|process|reaction|rel(ative)?|clock) ?)?"
    r"(times?|zeit|temps|tiempo|tempo|tijd)( ?(points?|stamp|elapsed)| (?!units?\b).*|\d*)|elapsed( .*)?"
)
_WITH_UNIT = lazy(r"(?:(?:t|time)[\s_=:]*)?([+−-]?[\d.,]*\d(?:e[+-]?\d+)?)[\s_]*\(?([a-z]*)\.?\)?", re.I)
_UNIT_FIRST = lazy(r"(day|hour|min|minute|d|h)[\s_]*(\d[\d.,]*)", re.I)
_CLOCK = lazy(r"(-?)(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?\s*([ap]m)?", re.I)
_DATE = lazy(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?!\d).*"  # 2024-02-01, 1.2.24
    r"|(?=.*\d{2})(\d{1,2}\w{0,2}[ .-]+)?[a-z]{3,9}[ .-]+\d.*\d(\s*[ap]m)?",  # 1 Feb 2024, February 1, 2024
    re.I,
)
_MONTH = lazy("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|^\\d+[-/.]\\d", re.I)

Place = Callable[[int], str]


class Times(NamedTuple):
    values: NDArray[np.float64]
    unit: str | None
    absolute: bool = False
    """Dates or times of day, in seconds, whose origin is still to be chosen."""


def _tokens(header: str) -> list[str]:
    return re.findall(r"[^\W_]+", header.casefold())


@lru_cache(maxsize=65536)
def time_rank(header: str) -> int:
    """Say how surely a header names the time: 0 for not at all, up to 4."""
    tokens = _tokens(header)
    if not tokens or len(header) > 200:
        return 0
    if _TIME_HEADER.fullmatch(" ".join(tokens)) or (tokens[0][:4] == "time" and time_unit(tokens[0][4:])):
        return 4
    if tokens[0] == "t" and all(time_unit(token) or token == "in" for token in tokens[1:]):
        return 3
    if time_unit(tokens[0]) and len(tokens[0]) > 2 and (len(tokens) == 1 or tokens[1] in ("after", "post", "since")):
        return 2
    return int(word(header) in ("date", "datetime", "dateandtime", "clock", "datum"))


def time_column(header: Sequence[str]) -> int:
    ranks = [time_rank(cell) for cell in header]
    return ranks.index(max(ranks))


def header_time_unit(header: str) -> str | None:
    """Return the unit in a time column's header. One in brackets that is not known stays as written."""
    tokens = _tokens(re.sub(r"(?i)^time|\b[hms]{1,2}(:[hms]{2})+", " ", header))
    known = next(filter(None, map(time_unit, reversed(tokens))), None)
    bracketed = re.search(r"[(\[]([^\W\d]+)[)\]]", header)
    return known or (bracketed[1] if bracketed else None)


def _number_and_unit(cell: str) -> tuple[str, str | None] | None:
    if found := _UNIT_FIRST.fullmatch(cell):
        return found[2], time_unit(found[1])
    found = _WITH_UNIT.fullmatch(cell[:-1] + "min" if cell.endswith(("'", "’", "′")) else cell)
    return (found[1], time_unit(found[2])) if found and (not found[2] or time_unit(found[2])) else None


def _is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell) and _MONTH.search(cell))


def looks_like_time(cell: str) -> bool:
    return len(cell) < 60 and bool(_number_and_unit(cell) or _CLOCK.fullmatch(cell) or _is_date(cell))


def _not_a_time(cell: str, place: str) -> InputError:
    return InputError(f'{place}: "{cell[:60]}" is not a time like the others. Write a number, such as 5 or "5 min".')


def _dates(cells: Sequence[str], place: Place) -> NDArray[np.float64]:
    from dateutil import parser

    def read(row: int, dayfirst: bool) -> datetime:
        cell = cells[row]
        try:
            if not _is_date(cell):
                raise ValueError(cell)
            moment = parser.parse(cell, dayfirst=dayfirst and not cell[:4].isdigit(), default=datetime(2000, 1, 1))
        except (ValueError, OverflowError) as error:
            raise _not_a_time(cell, place(row)) from error
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    readings = []
    for dayfirst in (True, False):
        moments = [read(row, dayfirst) for row in range(len(cells))]
        leading = [re.match(r"(\d\d?)[-/.]\d", cell) for cell in cells]
        # dateutil swaps day and month where it must; one table keeps to one order.
        if all(not n or int(n[1]) == (m.day if dayfirst else m.month) for n, m in zip(leading, moments, strict=True)):
            readings.append(np.array([moment.timestamp() for moment in moments]))
    if len(readings) == 2 and ("." in cells[0][:3] or np.ptp(readings[0] - readings[1]) == 0):
        return readings[0]  # points are written day first; otherwise both orders give the same intervals
    if len(readings) != 1:
        raise InputError(
            f'{place(0)}: in dates such as "{cells[0]}" the day cannot be told from the month. '
            "Write them year first, as 2024-02-01."
        )
    return readings[0]


def _clock_times(cells: Sequence[str], header: str, place: Place, notes: list[str]) -> Times:
    minutes_first = bool(re.search(r"(?<![:\w])m+(in)?:s", header, re.I)) or header_time_unit(header) == "min"
    values, of_day = [], False
    for row, cell in enumerate(cells):
        if not (found := _CLOCK.fullmatch("0:00:00" if cell == "0" else cell)):
            raise _not_a_time(cell, place(row))
        sign, days, first, second, third, fraction, half = found.groups()
        if third is None and (minutes_first or fraction):
            first, second, third = 0, first, second
        elif third is None and not half and not re.search(r"h+:m", header, re.I) and row == len(cells) - 1:
            notes.append(
                f'{place(row)}: "{cell}" is read as hours and minutes. If not, head the column "time (mm:ss)".'
            )
        hours = int(first) % 12 + 12 * (half.lower() == "pm") if half else int(first) + 24 * int(days or 0)
        total = hours * 3600 + int(second) * 60 + int(third or 0) + float("0." + (fraction or ".0")[1:])
        values.append(-total if sign else total)
        of_day |= bool(half)
    of_day |= min(values) >= 3600 and max(values) < 86400 and not minutes_first and "elapsed" not in header.lower()
    if max(values) < 86400 and len(set(values)) == len(values) and min(np.diff(values), default=0) < -43200:
        row = int(np.argmin(np.diff(values))) + 1
        raise InputError(
            f'{place(row)}: "{cells[row]}" seems to be past midnight. Add the dates, or give elapsed times.'
        )
    return Times(np.array(values), "s", of_day)


def _numbered_times(values: NDArray[np.float64], header: str, place: Place) -> Times:
    unit = header_time_unit(header)
    if time_rank(header) == 1:
        if not 20_000 < values.min() <= values.max() < 80_000:  # a spreadsheet's count of days, 1954 to 2119
            raise InputError(f'{place(0)}: {values[0]:.10g} is not a date. Write 2024-02-01, or head it "time".')
        return Times(np.round(values * 86400), "s", absolute=True)
    if "stamp" in header.lower() and not unit and 1e9 < values.min() <= values.max() < 5e9:  # Unix time
        return Times(values, "s", absolute=True)
    return Times(values, unit)


def without_dust(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Round to 13 digits, so that 63.79712 in one table and 63.79711999999999 in another are one time."""
    scale = 10.0 ** np.clip(12 - np.floor(np.log10(np.maximum(np.abs(times), 1e-30))), 0, 22)
    return np.round(times * scale) / scale


def parse_times(cells: Sequence[str], header: str, style: NumberStyle, place: Place, notes: list[str]) -> Times:
    """Read the cells of a time column, or the times of a table's columns."""
    if not style.points_may_group and None not in (numbers := list(map(finite, cells))):
        times = _numbered_times(np.array(numbers), header, place)
    elif _is_date(cells[0]):
        times = Times(_dates(cells, place), "s", absolute=True)
    elif _CLOCK.fullmatch(cells[0]) or _CLOCK.fullmatch(cells[-1]):
        times = _clock_times(cells, header, place, notes)
    else:
        times = _times_with_units(cells, header_time_unit(header), style, place)
    return times if times.absolute else times._replace(values=without_dust(times.values))


def _times_with_units(cells: Sequence[str], unit: str | None, style: NumberStyle, place: Place) -> Times:
    read: dict[str, tuple[float, str | None]] = {}
    for row, cell in enumerate(cells):
        if cell not in read:
            number, own = _number_and_unit(cell) or (cell, None)
            read[cell] = style.parse(number, place(row)), own or unit
    units = {own for number, own in read.values() if number} or {own for _, own in read.values() if own} or {None}
    if len(units) == 1:
        return Times(np.array([read[cell][0] for cell in cells]), units.pop())
    lengths = {own: seconds(own or "") or 0.0 for _, own in read.values()}
    for row, cell in enumerate(cells):
        if read[cell][0] and not lengths[read[cell][1]]:
            raise InputError(f'{place(row)}: "{cell}" has no unit, where other times have one. Add it.')
    unit = min(units, key=lengths.__getitem__)
    return Times(np.array([read[cell][0] * lengths[read[cell][1]] / lengths[unit] for cell in cells]), unit)
