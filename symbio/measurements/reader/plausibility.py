"""Numbers that are not what their table says: codes for a gap, logarithms, and percentages stored as fractions."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.measurements.reader.scales import LARGEST_LOG, is_log, kind_of, split_scale
from symbio.wording.remarks import Remarks

_WAY_OUT = (
    'Say what they are: `unit="log2"`, `unit="log10"`, `unit="log2FC"`, `unit="z"`, or for amounts `unit="a.u."`.'
)


def without_codes(values: NDArray[np.float64], are_amounts: bool, source: str, remarks: Remarks) -> None:
    """Make gaps of the numbers that stand for one: -999, or a -1 or -9 that is the amounts' only negative."""
    negative = values[values < 0]
    codes = {-999, -9999, -99999}
    if are_amounts and len(negative) and (negative == negative[0]).all():
        codes |= {-99, -666, -777, -888}
        if not (values == 0).any():  # as logarithms of changes are at the start
            codes |= {-9, -1} if len(negative) > 1 else {-9}
    for code in np.unique(negative[np.isin(negative, list(codes))]).tolist():
        values[values == code] = np.nan
        remarks.notes.append(f"{source}: {code:g} is read as a gap.")


def require_plain(values: NDArray[np.float64], source: str, timed: bool) -> None:
    """Refuse numbers [line, sample] with no unit that look like logarithms or z-scores, not like amounts."""
    if not (given := np.count_nonzero(~np.isnan(values))):
        return
    low, high = np.nanmin(values), np.nanmax(values)
    if not timed and np.count_nonzero(values < 0) > given / 10 and -low > high / 100:
        raise InputError(f"{source}: many values are negative, as amounts are not. {_WAY_OUT}")
    if len(values) >= 20 and 2 < low < high < min(40, 4 * low) and values.shape[1] > 1:
        masked = np.ma.masked_invalid(values)
        if masked.mean(axis=1).std() > masked.std(axis=1).mean():
            raise InputError(f"{source}: every value is from {low:.3g} to {high:.3g}, as logarithms are. {_WAY_OUT}")


def refuse_mentioned_logs(values: NDArray[np.float64], asides: Iterable[str], source: str) -> None:
    """Refuse amounts that are small enough to be the logarithms of which a title or a footnote speaks."""
    for text in asides:
        scale = split_scale(text)[1]
        denied = re.search(r"(?i)\b(not?|non|without|before|prior to)\W+(\w+ )?log|\blog\W*$", text)
        if is_log(scale) and kind_of(scale) == "amounts" and not denied and not (values > LARGEST_LOG).any():
            raise InputError(f'{source}: the values may be logarithms, by "{text.strip()[:80]}". {_WAY_OUT}')


def refuse_fractions(values: NDArray[np.float64], source: str) -> None:
    """A spreadsheet stores 35% as 0.35, and only xlsx tells which cells those are."""
    changed = values[np.isfinite(values) & (values != 0)]
    if len(changed) and changed.min() >= -1 and np.median(np.abs(changed)) < 5:
        raise InputError(
            f"{source}: the percentages are so small that they may be fractions, as 0.35 is of 35%. "
            "Save the table as xlsx or CSV, with a % after each number."
        )
