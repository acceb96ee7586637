"""Numbers that are not what their table says: codes for a gap, logarithms, and percentages stored as fractions."""

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.measurements.reader.layout import Layout
from symbio.measurements.reader.scales import LARGEST_LOG
from symbio.patterns import lazy
from symbio.wording.remarks import Remarks

_LOG = lazy(r"(?i:\b(glog|vsn|logarithm|log[ _]?(2|10|1p)(?!\d)|(log|ln)[ -](transf|scale)))|^(log|lg|ln) \S+$")
_NO_LOG = lazy(r"(?i)\b(not?|non|without|before|prior to)\W+(\w+ )?log|log\w*\W*(fc|fold|ratio|phase)")
_WAY_OUT = 'Say what they are: `unit="log2"`, `unit="log10"`, `unit="log2FC"`, `unit="z"` or `unit="a.u."`.'


def without_codes(values: NDArray[np.float64], are_amounts: bool, source: str, remarks: Remarks) -> None:
    """Make gaps of the numbers that stand for one: -999, a -1 or -9 that is the amounts' only negative, or a 9999
    that is far above all else.
    """
    negative = set(values[values < (0 if are_amounts else -99)].tolist())
    codes = {-999, -999.9, -999.99, -9999, -99999, *((-99, -666, -777, -888) if are_amounts else ())}
    if are_amounts and len(negative - codes) == 1 and not (values == 0).any():  # as logarithms of changes start at 0
        codes |= {-9, -1} if np.count_nonzero(values == -1) > 1 else {-9}
    found = sorted(negative & codes)
    largest = np.fmax.reduce(values, axis=None, initial=0)
    if largest in (999, 9999, 99999, 999999) and 0 < values[values < largest].max(initial=0) < largest / 20:
        found.append(largest)
    for code in found:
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


def refuse_mentioned_logs(values: NDArray[np.float64], layout: Layout) -> None:
    """Refuse amounts that are small enough to be the logarithms of which a title, a footnote or a cell speaks."""
    labels = [] if layout.names_in_header else [layout.columns[n].label for n in layout.having("value")]
    for text in (*layout.asides, *labels, *(layout.frame.body.rows[0][n] for n in layout.having("ignored"))):
        if _LOG.search(text) and not _NO_LOG.search(text) and not (values > LARGEST_LOG).any():
            raise InputError(f'{layout.source}: the values may be logarithms, by "{text.strip()[:80]}". {_WAY_OUT}')


def refuse_fractions(values: NDArray[np.float64], source: str) -> None:
    """A spreadsheet stores 35% as 0.35, and only xlsx tells which cells those are."""
    changed = values[np.isfinite(values) & (values != 0)]
    if len(changed) and changed.min() >= -1 and np.median(np.abs(changed)) < 5:
        raise InputError(
            f"{source}: the percentages are so small that they may be fractions, as 0.35 is of 35%. "
            "Save the table as xlsx or CSV, with a % after each number."
        )
