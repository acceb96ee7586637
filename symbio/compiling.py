"""Compiles loops with Numba on their first use, and keeps the machine code for later runs.

Write them as plain loops: an expression on whole arrays, or an assignment to a slice, can take seconds to compile.
"""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written, so it is compiled anew in each run
        return njit(function, **options)
