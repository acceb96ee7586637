"""What one species' time course tells of the others, by the forecast's own intervals and correlations.

Measuring a species whose error has the correlation r with another's leaves sqrt(1 - r^2) of that one's error, and
gives -log2(1 - r^2) / 2 bits about it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from symbio.abduction import Problem
from symbio.abduction.information import Gain
from symbio.abduction.wording import Cell

_CANDIDATES_AT_ONCE = 200


def forecast_gains(problem: Problem, cells: Sequence[Cell], targets: Sequence[Cell]) -> Iterator[tuple[str, Gain]]:
    """Yield, for each species of `cells`, what measuring it there tells of the `targets`."""
    assert problem.forecast is not None
    forecast, ids, index = problem.forecast, list(problem.pathway.species_index), problem.pathway.species_index
    widths = forecast.quantile(0.9) - forecast.quantile(0.1)
    offered, wanted = np.zeros((2, *widths.shape), bool)
    for mask, chosen in ((offered, cells), (wanted, targets)):
        for species, step in chosen:
            mask[index[species], step] = widths[index[species], step] > 0
    yield from ((species, Gain.none(problem)) for species in dict(cells) if not offered[index[species]].any())

    candidates, rows = np.flatnonzero(offered.any(1)), np.flatnonzero(wanted.any(1))
    doubt = (widths * wanted)[rows]
    for start in range(0, len(candidates), _CANDIDATES_AT_ONCE):
        some = candidates[start : start + _CANDIDATES_AT_ONCE]
        left = 1 - forecast.correlations(rows, some).T ** 2
        for own, row in zip(left, some, strict=True):
            own[np.isin(rows, [index[form] for form in problem.pathway.whole_cell(ids[row])] + [row])] = 1
        bits = -np.log2(left) @ wanted[rows] / 2 * offered[some]
        removed = 1 - np.sqrt(left)
        by_species = np.zeros((len(some), len(ids)))
        by_species[:, rows] = removed * (offered[some] @ doubt.T)
        by_step = removed @ doubt * offered[some] / max(doubt.sum(), 1e-300)
        yield from ((ids[row], Gain(*gain)) for row, *gain in zip(some, bits, by_species, by_step, strict=True))
