"""The operations that NumPy and PyTorch spell differently, and their NumPy form, with which every model predicts.

The layers take arrays of [member, row, channel]: the members of an ensemble share no weights, and run side by side.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Tensor = Any
"""An array of NumPy or of PyTorch."""


class Backend(ABC):
    xp: Any
    """The module, for what both spell alike: exp, tanh, concatenate and so on."""
    weights: Mapping[str, Tensor]

    @abstractmethod
    def linear(self, name: str, rows: Tensor, width: int, gain: float = 1) -> Tensor:
        """Apply the named layer. `gain` scales its random start."""

    @abstractmethod
    def take(self, rows: Tensor, places: Tensor) -> Tensor: ...

    @abstractmethod
    def sum_into(self, rows: Tensor, places: Tensor, count: int) -> Tensor: ...

    @abstractmethod
    def silu(self, rows: Tensor) -> Tensor: ...

    @abstractmethod
    def normalize(self, rows: Tensor) -> Tensor:
        """Scale each row to a mean square of 1."""

    @abstractmethod
    def ramp(self, count: int) -> Tensor:
        """Return evenly spaced numbers from 0 to 1."""

    def drop(self, rows: Tensor) -> Tensor:
        """In training, zero some channels."""
        return rows

    def drop_arcs(self, rows: Tensor) -> Tensor:
        """In training, zero some rows."""
        return rows


@dataclass
class NumpyBackend(Backend):
    """It runs one member of an ensemble at a time, which keeps the arrays in the processor's cache."""

    weights: Mapping[str, Tensor]
    xp = np

    def member(self, number: int) -> NumpyBackend:
        return NumpyBackend({name: every[number : number + 1] for name, every in self.weights.items()})

    def linear(self, name: str, rows: Tensor, width: int, gain: float = 1) -> Tensor:
        result = rows @ self.weights[name]
        result += self.weights[f"{name}.bias"]
        return result

    def take(self, rows: Tensor, places: Tensor) -> Tensor:
        return rows.take(places, axis=1)

    def sum_into(self, rows: Tensor, places: Tensor, count: int) -> Tensor:
        from scipy.sparse import csc_array

        ones = np.ones(len(places), np.float32), places, np.arange(len(places) + 1)
        return (csc_array(ones, shape=(count, len(places))) @ rows[0])[None]

    def silu(self, rows: Tensor) -> Tensor:
        result = -rows
        with np.errstate(over="ignore"):
            np.exp(result, out=result)
        result += 1
        return np.divide(rows, result, out=result)

    def normalize(self, rows: Tensor) -> Tensor:
        return rows / np.sqrt(np.einsum("mrc,mrc->mr", rows, rows) / rows.shape[-1] + 1e-5)[..., None]

    def ramp(self, count: int) -> Tensor:
        return np.linspace(0, 1, count, dtype=np.float32)
