"""What initial amounts and drawn time courses say about each pair."""

from __future__ import annotations

import numpy as np

from symbio.learned import Features
from symbio.pathway import Pathway
from symbio.robustness.courses import PRIORS, RUN_OUT, TIMES, Draws, given_amounts
from symbio.robustness.graph import Array

EVIDENCE_PRIORS = {"courses": PRIORS, "times": TIMES}
MOST_SPECIES = 1000
"""Larger pathways get no time courses."""
_MOST_DRAWS, _FEWEST_DRAWS, _SPECIES_DRAWS = 64, 8, 5000


def known_share(pathway: Pathway) -> float:
    return float(np.isfinite(given_amounts(pathway)).mean())


def sensitive(slopes: Array) -> Array:
    """Return 1 where r is well under a half, 0 where it is well over, and a ramp between."""
    return np.clip((np.abs(slopes) - 0.35) / 0.3, 0, 1)


def evidence(pathway: Pathway, inputs: Array) -> Features:
    """Return features of [input, output]. Those of one input do not depend on which others are asked for."""
    count = int(np.clip(_SPECIES_DRAWS // len(pathway.species), _FEWEST_DRAWS, _MOST_DRAWS))
    with np.errstate(all="ignore"):
        return _of_amounts(given_amounts(pathway), inputs) | _of_courses(Draws.of(pathway, count), inputs)


def _of_amounts(amounts: Array, inputs: Array) -> Features:
    known, positive = np.isfinite(amounts), amounts > 0
    logs = np.log10(amounts, where=positive, out=np.zeros(len(amounts)))
    logs = (logs - logs.sum() / max(positive.sum(), 1)) * positive
    of_species = {"known": known, "absent": amounts == 0, "amount": np.arcsinh(logs)}
    return {
        **_at_both_ends(of_species, inputs),
        "ratio of amounts": np.arcsinh(logs[inputs, None] - logs) * positive * positive[inputs, None],
        "share known": known.mean(),
        "share absent": (amounts == 0).sum() / max(known.sum(), 1),
        "spread of amounts": np.arcsinh(np.sqrt((logs**2).sum() / max(positive.sum(), 1))),
    }


def _at_both_ends(of_species: Features, inputs: Array) -> Features:
    at_input = {f"input {name}": values[inputs, None] for name, values in of_species.items()}
    return at_input | {f"output {name}": values for name, values in of_species.items()}


def _of_courses(draws: Draws, inputs: Array) -> Features:
    size = draws.structure.species_count
    sums, of_species = np.zeros((4, len(TIMES), size, len(inputs)), np.float32), np.zeros((2, len(TIMES), size))
    for courses in draws.courses(inputs):
        # Where no draw counts, those that ran out are all there is to go by.
        weight = courses.counts + np.float32(1e-3) * np.isfinite(courses.levels)[..., None]
        slope = np.fmax(np.abs(courses.sensitivities), 1e-5).clip(max=10)
        sums[0] += weight.sum(axis=0)
        for total, values in zip(sums[1:], (sensitive(slope), np.minimum(slope, 1), np.log10(slope)), strict=True):
            total += np.einsum("dtoi,dtoi->toi", weight, values)
        of_species += np.sum([courses.levels > RUN_OUT, np.nan_to_num(np.log10(courses.growth)).clip(-7, 4)], axis=1)
    share, slope, log_slope = (sums[1:] / (sums[0] + 1e-9)).swapaxes(2, 3)
    left, growth = of_species / len(draws.initial)
    changing = draws.structure.made | draws.structure.used
    features: Features = {}
    for step, time in enumerate(TIMES):
        found = {
            "share sensitive": share[step],
            "slope": slope[step],
            "log slope": log_slope[step],
            "the input's slope on itself": slope[step, np.arange(len(inputs)), inputs, None],
            "the input's mean slope": slope[step] @ changing[:, None] / max(changing.sum(), 1),
            **_at_both_ends({"left": left[step], "growth": growth[step]}, inputs),
        }
        features |= {f"{name} at {time}": values for name, values in found.items()}
    return features
