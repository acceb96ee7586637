"""Ragged loops and graph searches over whole arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[Any]
NO_PATH = 255


def spans(starts: _Indices, stops: _Indices) -> tuple[_Indices, _Indices]:
    """Return every i, with every j from starts[i] up to stops[i].

    >>> [part.tolist() for part in spans(np.array([5, 0, 2]), np.array([7, 0, 3]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (stops - lengths.cumsum())[owners]


def occurrences(ascending: _Indices, wanted: _Indices) -> tuple[_Indices, _Indices]:
    """Return every i, with every place where an ascending array holds wanted[i].

    >>> [part.tolist() for part in occurrences(np.array([3, 3, 8]), np.array([8, 5, 3]))]
    [[0, 2, 2], [2, 0, 1]]
    """
    return spans(ascending.searchsorted(wanted), ascending.searchsorted(wanted, "right"))


def path_lengths(sources: _Indices, targets: _Indices, starts: NDArray[np.bool_], far: int = NO_PATH - 1) -> _Indices:
    """Return [node, search]: the fewest links from any of a search's `starts`, at most `far`, or else NO_PATH.

    All searches advance breadth first together, one bit for each.

    >>> path_lengths(np.array([1, 2]), np.array([2, 3]), np.eye(4, dtype=bool)[:, [1]]).ravel().tolist()
    [255, 0, 1, 2]
    """
    (count, searches), every = starts.shape, np.arange(len(starts))
    links = np.unique(np.append(targets, every) * count + np.append(sources, every))
    first_links = np.searchsorted(links // count, every)
    words, lengths = np.zeros((count, -(-searches // 64)), np.uint64), np.zeros(starts.shape, np.uint8)
    words.view(np.uint8)[:, : -(-searches // 8)] = np.packbits(starts, axis=1)
    for step in range(count):
        if step < far:
            lengths += np.unpackbits((~words).view(np.uint8), axis=1, count=searches)
        before, words = words, np.bitwise_or.reduceat(words[links % count], first_links)
        if np.array_equal(before, words):
            break
    return np.where(np.unpackbits(words.view(np.uint8), axis=1, count=searches), lengths, NO_PATH)
