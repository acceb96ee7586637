"""Ragged loops over whole arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[Any]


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
