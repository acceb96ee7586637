"""The kinetic network's prediction for one experiment."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from symbio.learned import Features, NumpyBackend, Tensor, Weights
from symbio.linear_response.forecast.distributions import KNOTS
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.forecast.features import DRAWS, ROLES, Wiring, condition, describe, likely_sources
from symbio.linear_response.forecast.network import (
    FEWEST_TIMES,
    MOST_TIMES,
    Block,
    Layer,
    Side,
    cumulative,
    forward,
    layers_of,
)
from symbio.linear_response.structure import DENSE_SPECIES, Floats, Indices
from symbio.pathway.influence import ACTIVATOR
from symbio.reference.orientation import Oriented, in_order

_MOST_DRAWS, _DRAWS_TIMES_SQUARED_SPECIES = 512, 500_000
"""The network learned from few draws of kinetics. Its features are means, so more draws only take out chance."""
SEED = 0
"""The draws stand for an integral over the prior, so they are always the same ones, as is the answer."""
_AS_WRITTEN = 0.56
"""The probability that a reaction runs as it is written, when nothing else settles its direction."""
_DRAWS_FOR_HIDING = 128
_NODES_AT_ONCE = 128


@lru_cache(maxsize=1)  # hiding one measurement at a time asks about the same pathway again and again
def wirings_of(settled: Oriented) -> list[tuple[Wiring, float]]:
    """Return the wiring as it is written and with its open reactions turned, each with its probability.

    Their order does not depend on which of the two was written. A large pathway is taken only as written.
    """
    pathway = settled.pathway
    ways = [(pathway, 1.0)]
    if settled.open and len(pathway.species) <= DENSE_SPECIES:
        ways = [(pathway, _AS_WRITTEN), (in_order(pathway, settled.open), 1 - _AS_WRITTEN)]
        ways.sort(key=lambda way: way[0].get_reaction(settled.open[0]).substrates)
    draws = min(_DRAWS_TIMES_SQUARED_SPECIES // len(pathway.species) ** 2, _MOST_DRAWS) // len(ways)
    return [(Wiring.of(way, SEED, max(draws, DRAWS)), chance) for way, chance in ways]


def for_hiding(wiring: Wiring, readings: Readings) -> Wiring:
    """With no stimulus, the pulses depend on the readings, so each turn simulates them anew: use fewer draws."""
    return (
        _with_fewer_draws(wiring) if readings.stimulus is None and len(wiring.kinetics) > _DRAWS_FOR_HIDING else wiring
    )


@lru_cache(maxsize=1)
def _with_fewer_draws(wiring: Wiring) -> Wiring:
    return replace(wiring, kinetics=wiring.kinetics[:_DRAWS_FOR_HIDING])


def predicted(model: Weights, wiring: Wiring, readings: Readings, wanted: Indices) -> Floats:
    """Return the distributions of the wanted species, [species, time, knot]."""
    mixtures = _mixtures(model, wiring, readings.stimulus, readings.elapsed.tobytes(), readings.by_species().tobytes())
    return cumulative(NumpyBackend(model.arrays), mixtures[wanted], KNOTS)


@lru_cache(maxsize=32)  # a cross-check's turns hide the same pairs of groups, each in either order
def _mixtures(model: Weights, wiring: Wiring, stimulus: int | None, times: bytes, courses: bytes) -> Tensor:
    elapsed = np.frombuffer(times)
    changes = np.frombuffer(courses).reshape(len(wiring.fixed), len(elapsed))
    responses, groups = _responses_to(wiring, changes, stimulus), interleaved_groups(elapsed)
    if groups > 1:
        changes = _bridge_gaps(elapsed, changes)
    mixtures = np.empty((*changes.shape, 3, len(model.arrays["head_bias"]) // 3), np.float32)
    for first in range(groups):
        group = np.arange(first, len(elapsed), groups)
        padded = np.pad(group, (0, max(FEWEST_TIMES - len(group), 0)), "edge")
        features = describe(wiring, responses, elapsed[padded], changes[:, padded], stimulus)
        mixtures[:, group] = _run_network(model, wiring, features)[:, : len(group)]
    return mixtures


def left_open(wiring: Wiring, readings: Readings) -> Floats:
    """Return [member, species]: the sampled responses, less what the readings tell of them."""
    changes = readings.by_species()
    return condition(_responses_to(wiring, changes, readings.stimulus).reshape(-1, len(changes)), changes)[1]


def interleaved_groups(elapsed: Floats) -> int:
    return -(-len(elapsed) // MOST_TIMES)


def _responses_to(wiring: Wiring, changes: Floats, stimulus: int | None) -> Floats:
    return _responses(wiring, tuple(likely_sources(changes, stimulus, len(wiring.kinetics))))


@lru_cache(maxsize=4)
def _responses(wiring: Wiring, sources: tuple[int, ...]) -> Floats:
    """Return [draw, delay, species], after a pulse of each draw's source."""
    start = np.equal.outer(sources, np.arange(len(wiring.fixed)))
    return wiring.responses(start[:, :, None] * 1.0)[..., 0]


def _bridge_gaps(elapsed: Floats, changes: Floats) -> Floats:
    """Interpolate within each series, so that every group of times sees every measured species."""
    bridged = changes.copy()
    for row in np.flatnonzero(np.isfinite(changes).any(1)):
        seen = np.isfinite(changes[row])
        bridged[row] = np.interp(elapsed, elapsed[seen], changes[row, seen], np.nan, np.nan)
    return bridged


def _run_network(weights: Weights, wiring: Wiring, features: dict[str, Features]) -> Tensor:
    inputs = {group: weights.inputs(group, named) for group, named in features.items()}
    pooled = features["species"]["measured"], np.ones(len(inputs["reactions"]))
    sides = [
        Side(inputs[name], blocks, (pool / max(pool.sum(), 1)).astype(np.float32)[None])
        for name, blocks, pool in zip(("species", "reactions"), _blocks(wiring), pooled, strict=True)
    ]
    return forward(*_ready(weights), sides, inputs["courses"], inputs["times"][None])


@lru_cache(maxsize=1)
def _ready(weights: Weights) -> tuple[NumpyBackend, list[Layer]]:
    ops = NumpyBackend(weights.arrays)
    return ops, layers_of(ops)


@lru_cache(maxsize=3)
def _blocks(wiring: Wiring) -> list[list[Block]]:
    """Return those of the species, and those of the reactions."""
    structure, sides = wiring.kinetics.structure, []
    counts = structure.species_count, structure.reaction_count
    for weights, own, other, (count, others) in (
        (wiring.to_species, wiring.arc_species, wiring.arc_reaction, counts),
        (wiring.to_reaction, wiring.arc_reaction, wiring.arc_species, counts[::-1]),
    ):
        arcs = _matrix(weights, own * ROLES + wiring.arc_role, other, (count * ROLES, others), structure.dense)
        regulated = np.isin(np.arange(count), own[wiring.arc_role >= ACTIVATOR])
        ends = np.linspace(0, count, count // _NODES_AT_ONCE + 2).astype(int)
        sides.append(
            [
                Block(arcs[first * ROLES : end * ROLES], slice(first, end), np.flatnonzero(regulated[first:end]))
                for first, end in pairwise(ends)
            ]
        )
    return sides


def _matrix(weights: Floats, rows: Indices, columns: Indices, shape: tuple[int, int], dense: bool) -> Tensor:
    if dense:
        matrix = np.zeros(shape, np.float32)
        matrix[rows, columns] = weights
        return matrix
    from scipy.sparse import csr_array

    return csr_array((weights.astype(np.float32), (rows, columns)), shape)
