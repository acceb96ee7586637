"""The kinetic network's prediction for one experiment."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from symbio.learned import Features, NumpyBackend, Tensor, Weights
from symbio.linear_response.forecast.distributions import KNOTS
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.forecast.features import DRAWS, ROLES, Wiring, condition, describe, likely_sources
from symbio.linear_response.forecast.network import LENGTHS, Side, cumulative, forward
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


@lru_cache(maxsize=1)  # hiding one measurement at a time asks about the same pathway again and again
def wirings_of(settled: Oriented) -> list[tuple[Wiring, float]]:
    """Return the wiring as it is written and with its open reactions turned, each with its probability.

    Their order does not depend on which of the two was written. A large pathway is taken only as written.
    """
    pathway = settled.pathway
    ways = [(pathway, 1.0)]
    if settled.open and len(pathway.species) <= DENSE_SPECIES:
        ways = [(pathway, _AS_WRITTEN), (in_order(pathway, settled.open)[0], 1 - _AS_WRITTEN)]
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
    changes, elapsed = readings.by_species(), readings.elapsed
    responses = _responses_to(wiring, readings)
    below = np.empty((len(wanted), len(elapsed), len(KNOTS)), KNOTS.dtype)
    groups = interleaved_groups(readings)
    if groups > 1:
        changes = _bridge_gaps(elapsed, changes)
    for first in range(groups):
        group = np.arange(first, len(elapsed), groups)
        padded = pad(group)
        features = describe(wiring, responses, elapsed[padded], changes[:, padded], readings.stimulus)
        mixture = _run_network(model, wiring, features)[wanted, : len(group)]
        below[:, group] = cumulative(NumpyBackend(model.arrays), mixture, KNOTS)
    return below


def left_open(wiring: Wiring, readings: Readings) -> Floats:
    """Return [member, species]: the sampled responses, less what the readings tell of them."""
    responses = _responses_to(wiring, readings)
    return condition(responses.reshape(-1, responses.shape[-1]), readings.by_species())[1]


def interleaved_groups(readings: Readings) -> int:
    return -(-len(readings.elapsed) // LENGTHS[-1])


def pad(columns: Indices) -> Indices:
    length = next(length for length in LENGTHS if length >= len(columns))
    return columns[np.minimum(np.arange(length), len(columns) - 1)]


def _responses_to(wiring: Wiring, readings: Readings) -> Floats:
    return _responses(wiring, tuple(likely_sources(readings.by_species(), readings.stimulus, len(wiring.kinetics))))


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
    counts = len(inputs["species"]), len(inputs["reactions"])
    to_species = wiring.to_species, wiring.arc_species * ROLES + wiring.arc_role, wiring.arc_reaction
    to_reactions = wiring.to_reaction, wiring.arc_reaction * ROLES + wiring.arc_role, wiring.arc_species
    dense = wiring.kinetics.structure.dense
    species = _side(inputs["species"], _arcs(*to_species, counts, dense), features["species"]["measured"])
    reactions = _side(inputs["reactions"], _arcs(*to_reactions, counts[::-1], dense), np.ones(counts[1]))
    return forward(NumpyBackend(weights.arrays), species, reactions, inputs["courses"], inputs["times"][None])


def _arcs(weights: Floats, rows: Indices, columns: Indices, counts: tuple[int, ...], dense: bool) -> Tensor:
    shape = counts[0] * ROLES, counts[1]
    if dense:
        matrix = np.zeros(shape, np.float32)
        matrix[rows, columns] = weights
        return matrix
    from scipy.sparse import csr_array

    return csr_array((weights.astype(np.float32), (rows, columns)), shape)


def _side(features: Tensor, arcs: Tensor, pooled: Tensor) -> Side:
    pool = (pooled / max(pooled.sum(), 1)).astype(np.float32)
    regulated = np.flatnonzero(arcs.sum(1).reshape(-1, ROLES)[:, ACTIVATOR:].any(1))
    return Side(features, arcs, pool[None], np.ones((len(features), 1), np.float32), regulated)
