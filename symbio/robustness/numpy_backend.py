"""The network's operations in NumPy, for one member and one pathway. Predicting thus needs no PyTorch."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array

from symbio.linear_response.matrices import Matrices
from symbio.linear_response.structure import DENSE_SPECIES
from symbio.robustness.batches import Batch
from symbio.robustness.graph import Array
from symbio.robustness.network import Backend


class NumpyBackend(Backend):
    xp = np

    def __init__(self, weights: dict[str, Array], member: int) -> None:
        self.weights = {name: stacked[member : member + 1] for name, stacked in weights.items()}

    def linear(self, name: str, rows: Array, width: int, gain: float = 1) -> Array:
        result = rows @ self.weights[name]
        result += self.weights[f"{name}.bias"]
        return result

    def take(self, rows: Array, places: Array) -> Array:
        return rows.take(places, axis=1)

    def sum_into(self, rows: Array, places: Array, count: int) -> Array:
        ones = np.ones(len(places), np.float32), places, np.arange(len(places) + 1)
        return (csc_array(ones, shape=(count, len(places))) @ rows[0])[None]

    def silu(self, rows: Array) -> Array:
        half = rows * 0.5
        result = np.tanh(half)
        result += 1
        result *= half
        return result

    def normalize(self, rows: Array) -> Array:
        return rows / np.sqrt(np.einsum("mrc,mrc->mr", rows, rows) / rows.shape[-1] + 1e-5)[..., None]

    def ramp(self, count: int) -> Array:
        return np.linspace(0, 1, count, dtype=np.float32)

    def inverse(self, structure: Batch, entries: Array, diagonal: Array) -> Callable[[Batch], Array]:
        _, size, count = diagonal.shape
        rows, columns = np.divmod(structure.entry_cell, structure.blocks[0][0])
        solve = Matrices(size, rows, columns, entries[0].T.astype(float)).solver(diagonal[0].T)

        def columns_of(inputs: Array) -> Array:
            units = (np.arange(size)[:, None] == inputs).astype(float)
            return solve(np.broadcast_to(units, (count, *units.shape))).T.astype(np.float32)

        if size > DENSE_SPECIES:
            return lambda queries: columns_of(queries.input[::size]).reshape(1, -1, count)
        whole = columns_of(np.arange(size))
        return lambda queries: whole[queries.input[::size]].reshape(1, -1, count)
