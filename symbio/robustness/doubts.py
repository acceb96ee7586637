"""Which unknown would settle a doubtful pair: the one that best parts the robust draws of kinetics from the others."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from symbio.pathway import Pathway
from symbio.robustness.courses import TIMES, Draws, given_amounts, given_constants
from symbio.robustness.evidence import sensitive
from symbio.robustness.graph import Array

_MOST_DRAWS, _SPECIES_DRAWS = 1000, 20_000
_FEWEST_DRAWS = 60
_MOST_UNKNOWNS = 3
_STANDARD_ERRORS = 4
"""Among hundreds of unknowns, chance alone seldom reaches this."""


class Unknown(NamedTuple):
    input: str
    output: str
    kind: str
    """"initial amount", "rate", "Km", "equilibrium" (towards `species`), or the whole pathway's "speed"."""
    species: str | None
    reaction: str | None
    robust_if_low: float
    """The share of robust draws, among the third in which the unknown is lowest. It is not calibrated."""
    robust_if_high: float


def deciding_unknowns(pathway: Pathway, pairs: Array) -> list[Unknown]:
    """Return, for each row of `pairs`, the few unknowns that matter most. There are none if no single one does."""
    count = min(_MOST_DRAWS, _SPECIES_DRAWS // len(pathway.species))
    if count < _FEWEST_DRAWS or not len(pairs):
        return []
    inputs, rows = np.unique(pairs[:, 0], return_inverse=True)
    steps = np.arange(count) % (len(TIMES) - 2) + 1
    with np.errstate(all="ignore"):
        draws = Draws.of(pathway, count, independent=True)
        unknowns = {("speed", None, None): steps} | _unknowns(draws)
    slopes = [
        np.where(one.counts, one.sensitivities, np.nan)[..., pairs[:, 1], rows] for one in draws.courses(inputs, steps)
    ]
    outcomes = 1 - sensitive(np.concatenate(slopes)[np.arange(count), steps])
    found, names, ascending = [], list(unknowns), np.argsort(list(unknowns.values()), kind="stable")
    for (source, target), robust in zip(pairs.tolist(), outcomes.T, strict=True):
        valid = np.isfinite(robust)
        if (third := valid.sum() // 3) < _FEWEST_DRAWS / 3:
            continue
        ranked = robust[ascending[valid[ascending]]].reshape(len(names), -1)
        low, high = ranked[:, :third].mean(axis=1), ranked[:, -third:].mean(axis=1)
        least = max(_STANDARD_ERRORS * robust[valid].std() * (2 / third) ** 0.5, 0.1)
        ids = pathway.species[source].id, pathway.species[target].id
        for best in np.argsort(-np.abs(high - low), kind="stable")[:_MOST_UNKNOWNS]:
            if abs(high[best] - low[best]) > least:
                shares = (round(float(side[best]), 2) for side in (low, high))
                found.append(Unknown._make((*ids, *names[best], *shares)))
    return found


def _unknowns(draws: Draws) -> dict[tuple[str, str | None, str | None], Array]:
    """Return what each draw takes each unknown to be. A rate is set against the others, and runs both ways."""
    structure, pathway = draws.structure, draws.structure.pathway
    unknowns: dict[tuple[str, str | None, str | None], Array] = {}
    for row in np.flatnonzero(np.isnan(given_amounts(pathway))):
        unknowns["initial amount", pathway.species[row].id, None] = draws.initial[:, row]
    speeds = np.log(draws.rates.sum(axis=1))
    for column, reaction in enumerate(pathway.reactions):
        unknowns["rate", None, reaction.id] = speeds[:, column] - speeds.mean(axis=1)
        if reaction.reversible:
            forward, backward = draws.rates[:, :, column].T
            if reaction.products:
                unknowns["equilibrium", reaction.products[0][0], reaction.id] = forward / backward
    for term in np.flatnonzero(np.isnan(given_constants(structure))):
        species, reaction = (
            pathway.species[structure.term_species[term]],
            pathway.reactions[structure.term_reaction[term]],
        )
        unknowns["Km", species.id, reaction.id] = -draws.saturation[:, term]
    return unknowns
