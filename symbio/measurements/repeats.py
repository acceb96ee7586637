"""Lines of a table that share a name and are no replicates: isotopologues, and several ions of one compound."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
APART = 3.0
"""Replicates that differ by more than this factor throughout are taken to be something else."""


def isotopologue_sets(keys: Sequence[Hashable], labels: Sequence[str]) -> NDArray[np.intp]:
    """Return, for each line, the first of those that it is summed with. A label that recurs starts another set."""
    first, seen = np.arange(len(keys)), {}
    for line, (key, label) in enumerate(zip(keys, labels, strict=True)):
        if key not in seen or label in seen[key][1]:
            seen[key] = line, set()
        first[line] = seen[key][0]
        seen[key][1].add(label)
    return first


def summed(values: Floats, first: NDArray[np.intp]) -> Floats:
    """Put each set's sum in its first line, and NaN in its others."""
    totals, given = np.zeros_like(values), np.zeros(values.shape, bool)
    np.add.at(totals, first, np.nan_to_num(values))
    np.logical_or.at(given, first, ~np.isnan(values))
    return np.where(given, totals, np.nan)


def are_fractions(totals: Floats) -> bool:
    """Say whether sums of isotopologues are all 1 or 100, so that they tell nothing of amounts."""
    given = totals[totals > 0]
    return len(given) > 1 and (np.allclose(given, 1, atol=0.025) or np.allclose(given, 100, atol=0.5))


def weaker_ions(names: Sequence[str], ions: Sequence[Hashable], values: Floats) -> list[int]:
    """Return the lines of all but each name's strongest ion, by its signal summed over all samples."""
    signals: dict[str, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
    for name, ion, total in zip(names, ions, np.nansum(values, axis=1).tolist(), strict=True):
        signals[name][ion] += total
    best = {name: max(found, key=found.__getitem__) for name, found in signals.items()}
    return [line for line, (name, ion) in enumerate(zip(names, ions, strict=True)) if ion != best[name]]


def _positive(values: Floats) -> NDArray[np.bool_]:
    return (values > 0) & (values < np.inf)


def scatter(keys: Sequence[Hashable], values: Floats) -> float:
    """Return the median factor between a line and the first one with its key."""
    first: dict[Hashable, int] = {}
    others = np.array([first.setdefault(key, line) for line, key in enumerate(keys)])
    later = others != np.arange(len(others))
    both = _positive(values[later]) & _positive(values[others[later]])
    logs = np.log(values[later][both] / values[others[later]][both])
    return float(np.exp(np.median(np.abs(logs)))) if len(logs) > 2 else 1.0


def disagreeing(keys: Sequence[Hashable], values: Floats) -> tuple[int, int, float] | None:
    """Return two lines with one key that cannot be replicates, and how many times one is the other."""
    first: dict[Hashable, int] = {}
    for line, key in enumerate(keys):
        if (other := first.setdefault(key, line)) != line:
            both = _positive(values[line]) & _positive(values[other])
            logs = np.log(values[line, both] / values[other, both])
            factor = float(np.exp(abs(np.median(logs)))) if len(logs) else 1.0
            if factor > (APART if len(logs) > 1 else APART**2):
                return other, line, factor
    return None
