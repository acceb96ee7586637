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
    def silu(self, rows: Tensor) -> Tensor: ...

    def drop(self, rows: Tensor) -> Tensor:
        """In training, zero some channels."""
        return rows


@dataclass
class NumpyBackend(Backend):
    weights: Mapping[str, Tensor]
    xp = np

    def linear(self, name: str, rows: Tensor, width: int, gain: float = 1) -> Tensor:
        result = rows @ self.weights[name]
        result += self.weights[f"{name}.bias"]
        return result

    def take(self, rows: Tensor, places: Tensor) -> Tensor:
        return rows.take(places, axis=1)

    def silu(self, rows: Tensor) -> Tensor:
        result = -rows
        with np.errstate(over="ignore"):
            np.exp(result, out=result)
        result += 1
        return np.divide(rows, result, out=result)
