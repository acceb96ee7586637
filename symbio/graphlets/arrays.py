"""Ragged loops and grouping, in exact integer arithmetic on whole arrays."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from symbio.arrays import spans

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def offsets(owners: Integers, count: int) -> Integers:
    """Return where each owner's entries start when they are sorted by owner, and where the last end."""
    return np.concatenate(([0], np.bincount(owners, minlength=count).cumsum()))


def members(starts: Integers, owners: Integers) -> tuple[Integers, Integers]:
    """Return every i, with every entry of owners[i] under these `offsets`."""
    return spans(starts[owners], starts[owners + 1])


def groups(columns: Iterable[Integers]) -> tuple[Integers, Integers]:
    """Return one row from each group of equal rows, in sorted order, and each row's group. No value is negative."""
    key, size = np.zeros((), np.int64), 1
    for column in columns:
        radix = int(column.max(initial=0)) + 1
        if size * radix >= 2**63:
            key, column = (np.unique(part, return_inverse=True)[1] for part in (key, column))
            size = radix = len(column)
        key, size = key * radix + column, size * radix
    order = key.argsort()
    ordered = key[order]
    first = np.ones(len(key), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    group = np.empty_like(order)
    group[order] = first.cumsum() - 1
    return order[first], group


def sums(group: Integers, values: Integers, count: int) -> Integers:
    """As `bincount` with weights, which rounds past 2**53."""
    totals = np.zeros(count, np.int64)
    np.add.at(totals, group, values)
    return totals


def blocks(costs: Integers, budget: int) -> Iterator[tuple[int, int]]:
    """Cut a sequence into ranges that cost about `budget` each."""
    cuts = np.flatnonzero(np.diff((costs.cumsum() - costs) // budget, prepend=-1))
    return pairwise([*cuts.tolist(), len(costs)])
