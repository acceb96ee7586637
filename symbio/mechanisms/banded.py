"""The linear algebra of step equations, in which each point in time depends on the two before it."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from scipy.linalg import get_blas_funcs, lapack

from symbio.mechanisms.courses import Floats

Precision = type[np.float32] | type[np.float64]


def earlier(array: NDArray[Any], points: int) -> NDArray[Any]:
    """Shift along the first axis, so that each point gets the value of an earlier one, or if negative a later one."""
    shifted = np.zeros(array.shape, array.dtype)
    if points > 0:
        shifted[points:] = array[:-points]
    else:
        shifted[:points] = array[-points:]
    return shifted


def summed_by(groups: NDArray[np.intp], values: Floats, count: int) -> Floats:
    """Add up the columns of [point, column] by their groups, to [point, group]."""
    places = groups + count * np.arange(len(values))[:, None]
    sums = np.bincount(places.ravel(), values.ravel(), len(values) * count)
    return sums.reshape(len(values), count).astype(float, copy=False)


class Steps(NamedTuple):
    """A block-banded matrix A, whose rows and columns are both [point, species]."""

    own: Floats
    """[point, species, species]: the blocks on the diagonal."""
    last: Floats
    """[point, species]: the blocks one point earlier, which are diagonal."""
    before: Floats
    """The same, two points earlier."""

    def times(self, x: Floats) -> Floats:
        return (self.own @ x[:, :, None])[:, :, 0] + self.last * earlier(x, 1) + self.before * earlier(x, 2)

    def transposed_times(self, x: Floats) -> Floats:
        return (x[:, None, :] @ self.own)[:, 0] + earlier(self.last * x, -1) + earlier(self.before * x, -2)

    def columns(self, span: slice, chosen: NDArray[np.bool_]) -> Floats:
        """Return [point, species, column]: the `chosen` [point, species] columns of one condition's part."""
        own, (points, species) = self.own[span], np.nonzero(chosen)
        found, numbers = np.zeros((len(own), own.shape[1], len(points))), np.arange(len(points))
        found[points, :, numbers] = own[points, :, species]
        for lag, diagonals in ((1, self.last[span]), (2, self.before[span])):
            inside = points + lag < len(own)
            rows = points[inside] + lag, species[inside]
            found[*rows, numbers[inside]] = diagonals[rows]
        return found


class Slopes(NamedTuple):
    """A matrix B of [point, species] by constant. At each point a column is one of a few directions, times a size."""

    directions: Floats
    """[point, species, direction]"""
    direction_of: NDArray[np.intp]
    """[constant]"""
    sizes: Floats
    """[point, constant]"""

    def times(self, step: Floats) -> Floats:
        along = summed_by(self.direction_of, self.sizes * step, self.directions.shape[2])
        return (self.directions @ along[:, :, None])[:, :, 0]

    def transposed_times(self, x: Floats) -> Floats:
        return ((x[:, None, :] @ self.directions)[:, 0].take(self.direction_of, 1) * self.sizes).sum(0)


class Covariance:
    """S = Q + A V A' for diagonal Q and V, as its Cholesky factor L. `failed` says that it has none."""

    def __init__(self, a: Steps, q: Floats, v: Floats) -> None:
        self._shape = points, count = v.shape
        scaled, diagonal = a.own * v[:, None, :], np.arange(count)
        panels, band = self._panels()
        panels[:, :, :count] = scaled @ a.own.transpose(0, 2, 1)
        np.multiply(scaled, earlier(a.last, -1)[:, None, :], out=panels[:, :, count : 2 * count])
        np.multiply(scaled, earlier(a.before, -2)[:, None, :], out=panels[:, :, 2 * count : 3 * count])
        own = q + a.last**2 * earlier(v, 1) + a.before**2 * earlier(v, 2)
        panels[:, diagonal, diagonal] = (panels[:, diagonal, diagonal] + own) * (1 + 1e-13)
        panels[:, diagonal, count + diagonal] += a.last * earlier(v, 1) * earlier(a.before, -1)
        self._factor, self.failed = lapack.dpbtrf(band.reshape(points * count, -1).T, lower=1, overwrite_ab=1)

    def _panels(self) -> tuple[Floats, Floats]:
        """Return an empty panel for each point, to hold its columns from the diagonal block down, as rows.

        The second array is a view of them in which each row starts at the diagonal, as LAPACK keeps a band.
        """
        points, count = self._shape
        panels = np.zeros((points, count, 4 * count))
        by_point, by_row, by_column = panels.strides
        return panels, as_strided(panels, (points, count, 3 * count), (by_point, by_row + by_column, by_column))

    @property
    def log_determinant(self) -> float:
        return 2 * np.log(self._factor[0]).sum()

    def solve(self, x: Floats) -> Floats:
        """Return S^-1 x."""
        return lapack.dpbtrs(self._factor, x.ravel(), lower=1)[0].reshape(x.shape)

    @cached_property
    def _blocks(self) -> tuple[Floats, Floats]:
        """The inverse of each block on L's diagonal, and that times the two blocks to its left."""
        (points, count), (panels, band) = self._shape, self._panels()
        band[:] = self._factor.T.reshape(band.shape)
        inverses = np.array([lapack.dtrtri(block.T, lower=1)[0] for block in panels[:, :, :count]])
        left = np.zeros((points, 2 * count, count))
        left[2:, :count], left[1:, count:] = panels[:-2, :, 2 * count : 3 * count], panels[:-1, :, count : 2 * count]
        return inverses, inverses @ left.transpose(0, 2, 1)

    def whiten(self, columns: Floats, start: int = 0) -> Floats:
        """Return L^-1 times [point, species, column], as a matrix. The columns begin at the point `start`."""
        return self._carried(self._blocks[0][start : start + len(columns)] @ columns, start)

    def whiten_slopes(self, b: Slopes, precision: Precision) -> NDArray[Any]:
        """Return L^-1 B."""
        directions: NDArray[Any] = (self._blocks[0] @ b.directions).astype(precision, copy=False)
        columns = directions.take(b.direction_of, 2, mode="clip")
        columns *= b.sizes.astype(precision)[:, None, :]
        return self._carried(columns, 0)

    def _carried(self, columns: NDArray[Any], start: int) -> NDArray[Any]:
        """Finish dividing by L, in place: take from each point what the two before it account for."""
        count, flat = columns.shape[1], columns.reshape(-1, columns.shape[2])
        left = self._blocks[1][start : start + len(columns)].astype(columns.dtype, copy=False)
        multiply_add = get_blas_funcs("gemm", dtype=columns.dtype)
        for point in range(1, len(columns)):
            before = flat[max(point - 2, 0) * count : point * count]
            multiply_add(-1, before.T, left[point, :, -len(before) :].T, 1, columns[point].T, overwrite_c=1)
        return flat
