"""Uses the rate laws of a model that has only some: it is simulated with the others drawn, several times over."""

from __future__ import annotations

import numpy as np

from symbio.pathway import Pathway
from symbio.robustness.graph import Array
from symbio.robustness.network import THRESHOLDS

DRAWS = 8
MOST_SPECIES = 150


def drawn_values(pathway: Pathway, wanted: Array, time_limit: float) -> Array:
    """Return [draw, pair]: r, or NaN where it is undetermined."""
    from symbio.simulation import robustness_values
    from symbio.simulation.completing import completions

    ids = list(pathway.species_index)
    (inputs, rows), (outputs, columns) = (np.unique(side, return_inverse=True) for side in wanted.T)
    asked = [ids[row] for row in inputs], [ids[row] for row in outputs]
    tables = [
        np.array([pair.r for pair in robustness_values(one, *asked, time_limit=time_limit / DRAWS).pairs], float)
        for one in completions(pathway, DRAWS)
    ]
    return np.reshape(tables, (DRAWS, len(inputs), len(outputs)))[:, rows, columns]


def with_draws(above: Array, values: Array, missing_share: float) -> Array:
    """Update [pair, threshold], the probabilities that r is above each threshold."""
    prior = 1 + 25 * missing_share**2  # the number of draws that the prediction without rate laws counts as
    passed = (values[..., None] > np.array(THRESHOLDS[: above.shape[1]])).sum(axis=0)
    return (prior * above + passed) / (prior + np.isfinite(values).sum(axis=0)[:, None])
