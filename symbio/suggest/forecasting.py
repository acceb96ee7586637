"""What one species' time course tells of the others, by the forecast's own intervals and correlations.

Measuring a species whose error has the correlation r with another's leaves sqrt(1 - r^2) of that one's error, and
gives -log2(1 - r^2) / 2 bits about it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from symbio.abduction import Problem
from symbio.abduction.information import Gain, most_informed
from symbio.abduction.wording import Cell

_CANDIDATES_AT_ONCE = 200


def forecast_gains(problem: Problem, cells: Sequence[Cell], targets: Sequence[Cell]) -> Iterator[tuple[str, Gain]]:
    """Yield, for each species of `cells`, what measuring it there tells of the `targets`."""
    assert problem.forecast is not None
    forecast, ids, index = problem.forecast, list(problem.pathway.species_index), problem.pathway.species_index
    widths = forecast.quantile(0.9) - forecast.quantile(0.1)
    offered, wanted = np.zeros((2, *widths.shape), bool)
    for mask, chosen in ((offered, cells), (wanted, targets)):
        mask[[index[species] for species, _ in chosen], [step for _, step in chosen]] = True
        mask &= widths > 0
    yield from (
        (species, Gain(np.zeros(len(problem.times)))) for species in dict(cells) if not offered[index[species]].any()
    )

    candidates, every = np.flatnonzero(offered.any(1)), np.arange(len(ids))
    doubt, counted = (widths * wanted).astype(np.float32), wanted.astype(np.float32)
    for start in range(0, len(candidates), _CANDIDATES_AT_ONCE):
        some = candidates[start : start + _CANDIDATES_AT_ONCE]
        explained = forecast.correlations(some, every) ** 2
        for own, row in zip(explained, some, strict=True):  # what it tells of itself, in any compartment, is no gain
            own[[row, *(index[form] for form in problem.pathway.whole_cell(ids[row]))]] = 0
        left = 1 - explained
        bits = np.abs(np.log(left) @ counted) / np.log(4) * offered[some]
        removed = explained / (1 + np.sqrt(left))
        by_step = (removed @ doubt * offered[some]).astype(float) / max(doubt.sum(dtype=float), 1e-300)
        by_species = removed * (offered[some] @ doubt.T)
        for number, row in enumerate(some):
            yield ids[row], Gain(bits[number], most_informed(by_species[number]), by_step[number])
