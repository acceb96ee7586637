"""Sparse LU factors for the many matrices that have the pattern of a pathway's Jacobian.

The species are eliminated in one order, so the pattern of the factors is found once.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from symbio.robustness.graph import Array


class Pattern(NamedTuple):
    """The entries of the factors, row by row. Rows and columns are numbered in the order of elimination."""

    rank: Array
    """Each species' number in that order."""
    starts: Array
    """Where each row's entries begin, and then their number."""
    diagonal: Array
    columns: Array

    @classmethod
    def of(cls, order: Array, rows: Array, columns: Array) -> tuple[Pattern, Array]:
        """Return the pattern for matrices with entries at these pairs of species, and the place of each in it."""
        size, rank = len(order), np.argsort(order)
        cells = rank[rows] * size + rank[columns]
        bits = [1 << row for row in range(size)]
        for cell in set(cells.tolist()):
            bits[cell // size] |= 1 << cell % size
        filled = []
        for row, left in enumerate(bits):
            while left:
                column = (left & -left).bit_length() - 1
                filled.append(row * size + column)
                left ^= 1 << column
                if column < row:
                    left |= bits[column]
                elif column == row:
                    bits[row] = left  # what is right of the diagonal spreads to each later row that has this column
        every, first = np.array(filled), np.arange(size + 1) * size
        parts = rank, every.searchsorted(first), every.searchsorted(first[:-1] + np.arange(size)), every % size
        # Unsigned indices spare the compiled loops a test of their sign.
        return cls(*(part.astype(np.uint32) for part in parts)), every.searchsorted(cells)


def sparsest_order(size: int, rows: Array, columns: Array) -> Array:
    """Eliminate next the species with the fewest neighbours, which all become neighbours (minimum degree)."""
    near = [1 << species for species in range(size)]
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        near[row] |= 1 << column
        near[column] |= 1 << row
    waiting, order = sorted((bits.bit_count(), species) for species, bits in enumerate(near)), []
    while waiting:
        degree, species = heapq.heappop(waiting)
        if degree < near[species].bit_count():
            heapq.heappush(waiting, (near[species].bit_count(), species))
            continue
        order.append(species)
        left = near[species]
        while left:
            left ^= 1 << (other := left.bit_length() - 1)
            near[other] = (near[other] | near[species]) & ~(1 << species)
    return np.array(order)


def factor(pattern: Pattern, values: Array, work: Array, least_pivot: float) -> bool:
    """Turn a matrix into its factors, with the pivots inverted, unless one is too small. `work` has room for a row."""
    _, starts, diagonal, columns = pattern
    for row in range(len(diagonal)):
        for entry in range(starts[row], starts[row + 1]):
            work[columns[entry]] = values[entry]
        for entry in range(starts[row], diagonal[row]):
            above = columns[entry]
            share = work[above] * values[diagonal[above]]
            work[above] = share
            for other in range(diagonal[above] + np.uint32(1), starts[above + 1]):
                work[columns[other]] -= share * values[other]
        if not work[row] > least_pivot:
            return False
        work[row] = 1 / work[row]
        for entry in range(starts[row], starts[row + 1]):
            values[entry] = work[columns[entry]]
    return True


def solve(pattern: Pattern, factors: Array, right: Array) -> None:
    """Replace each column of `right` by its solution."""
    _, starts, diagonal, columns = pattern
    size, width = right.shape
    for row in range(size):
        for entry in range(starts[row], diagonal[row]):
            share, column = factors[entry], columns[entry]
            for k in range(width):
                right[row, k] -= share * right[column, k]
    for row in range(size - 1, -1, -1):
        for entry in range(diagonal[row] + np.uint32(1), starts[row + 1]):
            share, column = factors[entry], columns[entry]
            for k in range(width):
                right[row, k] -= share * right[column, k]
        share = factors[diagonal[row]]
        for k in range(width):
            right[row, k] *= share
