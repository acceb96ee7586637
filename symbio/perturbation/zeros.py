"""Effects that are zero whatever the kinetics: structural sensitivity analysis (Mochizuki and Fiedler 2015).

A response is a ratio of polynomials in the rates' derivatives. It is evaluated exactly, modulo a prime, at random
derivatives, where a polynomial that is not always zero vanishes about once in two billion times.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from symbio.linear_response.structure import Indices, Mask, Structure
from symbio.reference.signs import exact

PRIME = 2**31 - 1
Residues = NDArray[np.int64]


def zero_effects(structure: Structure, reactions: Indices) -> Mask:
    """Return [species, reaction]: whether the steady state is the same at any rate constant of the reaction.

    A species that is only made, or only used, may have no steady state, so nothing is assumed of its balance.
    """
    random, size = np.random.default_rng(0), structure.species_count
    fractions = map(exact, structure.change_amount.tolist())
    amounts = np.array([one.numerator * pow(one.denominator, -1, PRIME) % PRIME for one in fractions], int)
    net = np.zeros((size, structure.reaction_count), np.int64)
    net[structure.change_species, structure.change_reaction] = amounts
    balanced = structure.made & structure.used

    fluxes = _Echelon(net[balanced], structure.reaction_count).null_vectors(1, random)[:, 0]
    transposed = _Echelon(net.T.copy(), size)
    laws = transposed.null_vectors(size - len(transposed.pivots), random).T

    changes, terms = structure.pairs(structure.term_reaction)
    slopes = random.integers(1, PRIME, len(structure.term_role))
    jacobian = np.zeros((size, size), np.int64)
    places = structure.change_species[changes], structure.term_species[terms]
    np.add.at(jacobian, places, amounts[changes] * slopes[terms] % PRIME)
    conserved = np.hstack([laws, np.zeros((len(laws), len(reactions)), np.int64)])
    system = _Echelon(np.vstack([np.hstack([jacobian % PRIME, net[:, reactions]])[balanced], conserved]), size)
    solutions, solvable = system.solutions(random)
    # At the steady state a reaction outside every balanced flux is at equilibrium, and its speed does not matter.
    at_equilibrium = (fluxes[reactions] == 0) & structure.reversible[reactions]
    return (solutions == 0) & solvable | at_equilibrium & (system.null_vectors(1, random) == 0)


class _Echelon:
    """Gaussian elimination, in place, of the first `unknowns` columns. Further columns are right-hand sides."""

    def __init__(self, matrix: Residues, unknowns: int) -> None:
        self.matrix, self.unknowns = matrix, unknowns
        self.pivots: list[tuple[int, int]] = []
        self.spare = np.ones(len(matrix), bool)
        filled = matrix[:, :unknowns] != 0
        lengths = filled.sum(1)
        # Short columns and short rows go first, which keeps the rest sparse.
        for column in np.argsort(filled.sum(0), kind="stable").tolist():
            rows = np.flatnonzero((matrix[:, column] != 0) & self.spare)
            if not len(rows):
                continue
            row = rows[lengths[rows].argmin()]
            rows, entries = rows[rows != row], np.flatnonzero(matrix[row])
            matrix[row, entries] = matrix[row, entries] * pow(int(matrix[row, column]), -1, PRIME) % PRIME
            block = rows[:, None], entries
            before = matrix[block]
            matrix[block] = after = (before - matrix[rows, column, None] * matrix[row, entries]) % PRIME
            lengths[rows] += ((after != 0).astype(int) - (before != 0))[:, entries < unknowns].sum(1)
            self.spare[row] = False
            self.pivots.append((row, column))

    def null_vectors(self, count: int, random: np.random.Generator) -> Residues:
        return self._substitute(np.zeros((len(self.matrix), count), np.int64), random)

    def solutions(self, random: np.random.Generator) -> tuple[Residues, Mask]:
        """Return a random solution for each right-hand side, and whether it has one."""
        right = self.matrix[:, self.unknowns :]
        return self._substitute(right, random), np.count_nonzero(right[self.spare], axis=0) == 0

    def _substitute(self, right: Residues, random: np.random.Generator) -> Residues:
        values = random.integers(1, PRIME, (self.unknowns, right.shape[1]))
        for row, column in reversed(self.pivots):
            entries = np.flatnonzero(self.matrix[row, : self.unknowns])
            values[column] = 0
            values[column] = (right[row] - (self.matrix[row, entries, None] * values[entries] % PRIME).sum(0)) % PRIME
        return values
