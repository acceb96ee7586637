"""Predicts unmeasured changes from measured ones."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from symbio.errors import InputError
from symbio.learned import Features, NumpyBackend, Tensor, Weights, shipped
from symbio.linear_response.forecast.features import PRIORS, ROLES, Wiring, condition, describe, likely_sources
from symbio.linear_response.forecast.network import LENGTHS, Side, cumulative, forward
from symbio.linear_response.forecast.result import KNOTS, ChangeForecast
from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import Pathway

_NO_CHANGE = (1 + np.sign(KNOTS.round(9))) / 2


def predict_changes(
    pathway: Pathway,
    times: ArrayLike,
    measured: Mapping[str, ArrayLike],
    *,
    stimulus: str | None = None,
    seed: int = 0,
    weights: Path | None = None,
) -> ChangeForecast:
    """Predict the natural log of every species' fold change, from the measured ones.

    Args:
        pathway: Only its structure is read.
        times: In any unit. The first is the baseline: the state just before the stimulus.
        measured: For each species, its log fold change at each time, with NaN for a gap.
        stimulus: The species whose rise set off the changes.
        seed: Of the sampled kinetics.
        weights: A file to use in place of the shipped weights.

    Returns:
        A distribution for each species and time. Its table has `species`, `time`, `estimate` (the median fold change),
        and `p_down` and `p_up`, of a change of over a tenth.
    """
    model = Weights.open(weights, "forecast", PRIORS) if weights else shipped("forecast", PRIORS)
    clock, changes = _table(pathway, times, measured)
    source = None if stimulus is None else pathway.species_index[pathway.get_species(stimulus).id]
    wiring = _wiring(pathway, seed)
    responses = _responses(wiring, tuple(likely_sources(changes, source, len(wiring.kinetics))))
    elapsed, seen = clock[1:] - clock[0], np.isfinite(changes).sum(1) > 0

    below = np.tile(_NO_CHANGE.astype(np.float32), (len(changes), len(clock), 1))
    moves = ~wiring.fixed | seen | (np.arange(len(changes)) == source)
    groups = -(-len(elapsed) // LENGTHS[-1])
    notes = [*wiring.kinetics.notes]
    if groups > 1:
        changes = _bridge_gaps(elapsed, changes)
        notes.append(f"The {len(elapsed)} times are predicted in {groups} interleaved groups, with gaps interpolated.")
    for first in range(groups):
        group = np.arange(first, len(elapsed), groups)
        padded = pad(group)
        features = describe(wiring, responses, elapsed[padded], changes[:, padded], source)
        mixture = _run_network(model, wiring, features)[moves, : len(group)]
        below[np.ix_(moves, group + 1)] = cumulative(NumpyBackend(model.arrays), mixture, KNOTS.astype(np.float32))

    if source is None and seen.any():
        notes.append("No stimulus is named, so what set off the changes is inferred from the measured species.")
    elif source is not None and not seen[source]:
        notes.append(f'The stimulus "{stimulus}" is not measured; a rise of a few fold is assumed likeliest.')
    left_open = condition(responses.reshape(-1, len(changes)), changes)[1]
    return ChangeForecast(tuple(pathway.species_index), clock, below, left_open, seed, tuple(notes))


# Hiding or adding one measurement at a time asks about the same pathway again and again.
_wiring = lru_cache(maxsize=1)(Wiring.of)


@lru_cache(maxsize=1)
def _responses(wiring: Wiring, sources: tuple[int, ...]) -> Floats:
    """Return [draw, delay, species], after a pulse of each draw's source."""
    start = np.equal.outer(sources, np.arange(len(wiring.fixed)))
    return wiring.responses(start[:, :, None] * 1.0)[..., 0]


def pad(columns: Indices) -> Indices:
    length = next(length for length in LENGTHS if length >= len(columns))
    return columns[np.minimum(np.arange(length), len(columns) - 1)]


def _table(pathway: Pathway, times: ArrayLike, measured: Mapping[str, ArrayLike]) -> tuple[Floats, Floats]:
    """Return the times, and the changes after the baseline as [species, time]."""
    if not pathway.species:
        raise InputError(f"{pathway.name} has no species to predict.")
    clock = np.asarray(times, float)
    if clock.ndim != 1 or not len(clock) or not np.isfinite(clock).all() or (np.diff(clock) <= 0).any():
        raise InputError("`times=` must be finite numbers in rising order, the baseline first. Average any replicates.")
    changes = np.full((len(pathway.species), len(clock)), np.nan)
    for species, values in measured.items():
        row, course = pathway.species_index[pathway.get_species(species).id], np.asarray(values, float)
        if course.shape != clock.shape:
            raise InputError(f'"{species}" has {course.size} values for {len(clock)} times. Mark a gap with NaN.')
        if np.isinf(course).any():
            raise InputError(f'"{species}" has an infinite log fold change. Give a limit of detection for a zero.')
        changes[row] = course
    return clock, changes[:, 1:]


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
    return Side(features, arcs, pool[None], np.ones((len(features), 1), np.float32))
