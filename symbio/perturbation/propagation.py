"""De Paolis and Milazzo's (2025) network propagation, with all draws of weights and all reactions advanced at once."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import Pathway
from symbio.pathway.influence import directions
from symbio.perturbation.graph import in_chunks
from symbio.progress import Progress

DRAWS = 1000
ITERATIONS = 100
_ALTERATION = 2
_SPARSE_FROM = 20_000


def propagate(
    pathway: Pathway,
    reactions: Indices,
    fold: float,
    *,
    draws: int | None = None,
    weights: tuple[float, float] = (0, 0.2),
    seed: int = 0,
    progress: Progress | None = None,
) -> Floats:
    """Return [reaction, species, (down, none, up)]: the share of draws whose final shift lies on each side.

    The paper's verdict, the side of the median shift, is the majority. Only the side of `fold` matters.
    """
    index, influence, draws = pathway.species_index, pathway.influence, draws or DRAWS
    steps = [
        (column, -1, pathway.reactions[column].products)
        if backwards
        else (column, 1, pathway.reactions[column].substrates)
        for column, backwards in directions(reaction.reversible for reaction in pathway.reactions)
    ]
    reading = [(row, index[key], 0.5) for row, (_, _, side) in enumerate(steps) for key, _ in side]
    firing = [
        (species, row, sign * math.copysign(1, amount))
        for row, (column, sign, _) in enumerate(steps)
        for species, amount in influence.changes[column].items()
    ]
    reactants, effects = _matrix(reading, (len(steps), len(index))), _matrix(firing, (len(index), len(steps)))
    owners = np.array([column for column, _, _ in steps])
    drawn = np.random.default_rng(seed).uniform(*weights, (len(steps), 1, draws)).astype(np.float32)

    found: list[Floats] = []
    for part in in_chunks(reactions, 50 * draws * len(steps)):
        alteration = (owners[:, None, None] == part[:, None]) * np.float32(math.copysign(_ALTERATION, fold - 1))
        shifts = np.zeros((len(index), len(part) * draws), np.float32)
        for iteration in range(1, ITERATIONS + 1):
            # A sigmoid less a half is tanh(shift / 2) / 2; the outer half is in `reactants`.
            marginal = (reactants @ np.tanh(shifts / 2)).reshape(len(steps), len(part), draws)
            potential = np.tanh(drawn * (marginal + alteration)).reshape(len(steps), -1)
            shifts += effects @ potential / math.sqrt(iteration)
        sides = np.sign(shifts).reshape(len(index), len(part), draws, 1)
        found.extend((sides == (-1, 0, 1)).mean(2).swapaxes(0, 1))
        if progress:
            progress(len(found), len(reactions))
    return np.array(found)


def _matrix(entries: list[tuple[int, int, float]], shape: tuple[int, int]) -> Any:
    rows, columns, values = np.array(entries, np.float32).reshape(-1, 3).T
    matrix = csr_array((values, (rows.astype(int), columns.astype(int))), shape=shape)
    return matrix.toarray() if math.prod(shape) < _SPARSE_FROM else matrix
