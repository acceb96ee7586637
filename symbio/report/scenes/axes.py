"""The axes of a chart, with ticks at round numbers.

>>> list(linear(0, 63).ticks.values()), list(logarithmic([0.5, 12]).ticks.values())
(['0', '20', '40', '60'], ['0.5', '1', '2', '5', '10'])
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROUND = (1, 2, 5)
_LEAST_FOLD = 1e-6
_LEAST_SIZE = 1e-100
"""Past this, the ratio of an axis' ends may overflow."""


class Axis(NamedTuple):
    start: float
    end: float
    ticks: Mapping[float, str]
    title: str = ""
    scale: Literal["linear", "log", "asinh", "names"] = "linear"
    knee: float = 1
    """An asinh scale is linear up to about this size, and logarithmic past it."""

    def shares(self, values: ArrayLike) -> NDArray:
        """Return how far along the axis each value lies, from 0 to 1. One past an end lies on it."""
        ends = np.array(self[:2], float)
        stretched = np.append(np.clip(values, ends.min(), ends.max()), ends)
        if self.scale in ("log", "asinh"):
            stretched = np.log(stretched) if self.scale == "log" else np.arcsinh(stretched / self.knee)
        return (stretched[:-2] - stretched[-2]) / (stretched[-1] - stretched[-2])


def _labelled(values: Iterable[float], low: float, high: float) -> dict[float, str]:
    return {value: f"{value:.10g}".replace("-", "−").replace("e−", "e-") for value in values if low <= value <= high}


def linear(low: float, high: float, title: str = "", most: int = 5, whole: bool = False) -> Axis:
    """Return an axis with at most so many ticks, which are `whole` numbers if asked."""
    power = math.floor(math.log10((high - low) / most))
    steps = (each * 10.0**exponent for exponent in (power, power + 1) for each in _ROUND)
    step = next(step for step in steps if math.floor(high / step) - math.ceil(low / step) < most)
    step = max(step, whole)
    values = (float(f"{at * step:.12g}") for at in range(math.floor(low / step), math.ceil(high / step) + 1))
    return Axis(low, high, _labelled(values, low, high), title)


def spanning(values: ArrayLike, title: str = "", most: int = 5, whole: bool = False) -> Axis:
    """Return a linear axis that holds the finite values, with a margin."""
    finite = np.asarray(values, float)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 1)
    margin = max(0.05 * (high - low), 1e-6 * abs(high)) if high - low > 1e-300 else 0.05 * abs(high) + 0.05
    return linear(low - margin, high + margin, title, most, whole)


def logarithmic(values: ArrayLike, title: str = "") -> Axis:
    """Return an axis that holds the finite values above zero, with a few plain numbers whatever its range."""
    given = np.asarray(values, float)
    kept = given[(given > 0) & np.isfinite(given)].clip(_LEAST_SIZE, 1 / _LEAST_SIZE).tolist() or [1]
    margin = max((max(kept) / min(kept)) ** 0.05, 1.1)
    low, high = min(kept) / margin, max(kept) * margin
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    if high / low < 6:
        ticks = linear(low, high).ticks
    elif high / low < 80:
        ticks = _labelled((each * 10.0**power for power in powers for each in _ROUND), low, high)
    else:
        stride = math.ceil(math.log10(high / low) / 5)
        ticks = _labelled((10.0**power for power in powers if power % stride == 0), low, high)
    return Axis(low, high, ticks, title, "log")


def of_folds(values: ArrayLike, title: str = "") -> Axis:
    """Return a logarithmic axis that holds 1 and the fold changes, up to a million-fold."""
    folds = np.append(values, 1)
    return logarithmic(np.clip(folds[folds > 0], _LEAST_FOLD, 1 / _LEAST_FOLD), title)


def about_zero(low: float, high: float, knee: float, title: str = "") -> Axis:
    """Return an axis that is logarithmic on either side of a linear part about zero."""
    first, last = math.ceil(math.log10(knee)), math.floor(math.log10(max(-low, high)))
    sizes = [10.0**power for power in range(first, last + 1, (last - first) // 4 + 1)]
    return Axis(low, high, _labelled(sorted([0, *sizes, *np.negative(sizes)]), low, high), title, "asinh", knee / 2)


def of_times(times: ArrayLike) -> Axis:
    """Return an axis that holds the times, and is logarithmic past the first where most would crowd at the start."""
    distinct = np.array(sorted(set(np.ravel(times).tolist())))
    if len(distinct) <= 4 or distinct[0] < 0 or distinct[len(distinct) // 2] >= distinct[-1] / 12:
        return spanning(distinct, most=4)
    first = max(math.ceil(math.log10(distinct[distinct > 0][0])), math.floor(math.log10(distinct[-1])) - 2)
    knee = min(10.0**first, 10.0 ** math.floor(math.log10(distinct[-1])))
    return about_zero(-0.15 * knee, 1.3 * distinct[-1], knee)


def of_names(names: Sequence[str], title: str = "", downward: bool = False) -> Axis:
    """Return an axis with the names at 0, 1, 2 and so on."""
    ends = -0.5, max(len(names), 1) - 0.5
    start, end = ends[::-1] if downward else ends
    return Axis(start, end, dict(enumerate(names)), title, "names")
