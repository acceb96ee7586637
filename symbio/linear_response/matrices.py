"""Many square matrices with one pattern of entries, solved together when small and one by one when large."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from symbio.linear_response.structure import DENSE_SPECIES, Floats, Indices, sum_into

Solver = Callable[[Floats], Floats]
"""Takes and returns arrays of [matrix, row, column]."""


@dataclass(frozen=True, eq=False)
class Matrices:
    size: int
    rows: Indices
    columns: Indices
    values: Floats
    """[matrix, entry]. Entries at the same place add up."""

    @cached_property
    def dense(self) -> Floats:
        flat = sum_into(self.rows * self.size + self.columns, self.values, self.size**2)
        return flat.reshape(len(flat), self.size, self.size)

    def solver(self, diagonal: Floats) -> Solver:
        """Return what solves each matrix, with its row of `diagonal` added to its diagonal."""
        if self.size > DENSE_SPECIES:
            return self._sparse_solver(diagonal)
        matrices = self.dense.copy()
        np.einsum("dii->di", matrices)[:] += diagonal
        return partial(np.linalg.solve, matrices)

    def _sparse_solver(self, diagonal: Floats) -> Solver:
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        # Eliminating hubs last keeps the factors sparse, and costs far less than a fresh ordering for each matrix.
        order = self._elimination_order
        rank = np.argsort(order)
        places = np.append(rank[self.rows], rank), np.append(rank[self.columns], rank)
        factors = [
            splu(csc_array((np.append(values, added), places)), "NATURAL", diag_pivot_thresh=1e-3, relax=1)
            for values, added in zip(self.values, diagonal, strict=True)
        ]
        return lambda right: np.stack([lu.solve(b[order])[rank] for lu, b in zip(factors, right, strict=True)])

    @cached_property
    def _elimination_order(self) -> Indices:
        return _minimum_degree(self.size, self.rows.tobytes(), self.columns.tobytes())


@lru_cache(maxsize=4)
def _minimum_degree(size: int, rows: bytes, columns: bytes) -> Indices:
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    places = np.frombuffer(rows, np.intp), np.frombuffer(columns, np.intp)
    pattern = csc_array((np.ones(len(places[0])), places), shape=(size, size))
    dominant = csc_array(pattern + (pattern.sum() + 1) * eye_array(size))
    return np.argsort(splu(dominant, "MMD_AT_PLUS_A", options={"SymmetricMode": True}).perm_c)
