"""Many square matrices with one pattern of entries, solved together when small and one by one when large."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from symbio.linear_response.structure import DENSE_SPECIES, Floats, Indices, sum_into

Solver = Callable[[Floats], Floats]
"""Takes and returns arrays of [matrix, row, column]."""
_FEW_NEIGHBOURS = (1, 2, 4, 8, 16)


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
        order = _minimum_degree(self.size, self.rows.tobytes(), self.columns.tobytes())
        rank = np.argsort(order)
        places, entries = np.unique(
            np.append(rank[self.columns], rank) * self.size + np.append(rank[self.rows], rank), return_inverse=True
        )
        pattern = places % self.size, np.searchsorted(places, self.size * np.arange(self.size + 1))
        factors = [
            splu(csc_array((values, *pattern)), "NATURAL", diag_pivot_thresh=1e-3, relax=1)
            for values in sum_into(entries, np.hstack([self.values, diagonal]), len(places))
        ]

        def solve(right: Floats) -> Floats:
            return np.array([lu.solve(one) for lu, one in zip(factors, right.take(order, 1), strict=True)]).take(
                rank, 1
            )

        return solve


@lru_cache(maxsize=4)
def _minimum_degree(size: int, rows: bytes, columns: bytes) -> Indices:
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    places = np.frombuffer(rows, np.intp), np.frombuffer(columns, np.intp)
    pattern = csc_array((np.ones(len(places[0])), places), shape=(size, size))
    dominant = csc_array(pattern + (pattern.sum() + 1) * eye_array(size))
    return np.argsort(splu(dominant, "MMD_AT_PLUS_A", options={"SymmetricMode": True}).perm_c)


def symmetric_inverse(diagonal: Floats, rows: Indices, columns: Indices, values: Floats) -> NDArray[np.float32]:
    """Invert a sparse positive definite matrix. Each entry off the diagonal is given once on each side of it.

    Nodes with few neighbours are eliminated one by one, which leaves a small dense core. Each one's row of the inverse
    is then a weighted sum of its neighbours' rows (Takahashi's equations).
    """
    pivots, left, eliminated = diagonal.tolist(), {node: dict[int, float]() for node in range(len(diagonal))}, []
    for row, column, value in zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True):
        left[row][column] = value
    for most in _FEW_NEIGHBOURS:
        for node in list(left):
            if len(own := left[node]) <= most:
                eliminated.append((node, left.pop(node)))
                for one, value in own.items():
                    theirs, share = left[one], value / pivots[node]
                    theirs |= {other: theirs.get(other, 0) - share * entry for other, entry in own.items()}
                    pivots[one] += theirs.pop(one)
                    del theirs[node]

    core = np.array(list(left), np.intp)
    matrix, inverse = np.diag(np.take(pivots, core)), np.zeros((len(pivots), len(pivots)), np.float32)
    for row, own in zip(matrix, left.values(), strict=True):
        row[np.searchsorted(core, list(own))] = list(own.values())
    inverse[np.ix_(core, core)] = np.linalg.inv(matrix)
    for node, own in reversed(eliminated):
        neighbours, shares = list(own), np.array(list(own.values()), np.float32) / -pivots[node]
        row = shares @ inverse[neighbours]
        row[node] = 1 / pivots[node] + shares @ row[neighbours]
        inverse[node] = inverse[:, node] = row
    return inverse
