"""Information, in bits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.abduction import Problem

Floats = NDArray[np.float64]


class Gain(NamedTuple):
    """What measuring one species is expected to tell of the others, divided up in two ways."""

    by_step: Floats
    by_species: Floats

    @classmethod
    def none(cls, problem: Problem) -> Gain:
        return cls(np.zeros(len(problem.times)), np.zeros(len(problem.pathway.species)))


def surprisal(probabilities: Floats) -> Floats:
    """Return each probability's term of the entropy."""
    return -probabilities * np.log2(np.maximum(probabilities, 1e-300))
