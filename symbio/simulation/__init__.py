"""Simulation with libRoadRunner: the truth that predictions from structure are checked against.

>>> from symbio.pathway import load
>>> robustness_values(load("bove_example"), inputs=["A"], outputs=["B"]).pairs[0].r
0.4737
"""

from symbio.simulation.batch import Batch, label
from symbio.simulation.courses import Simulation, simulate
from symbio.simulation.effects import Effect, ReactionEffects, reaction_effects
from symbio.simulation.isolation import UndeterminedError
from symbio.simulation.labels import Labels, read_labels
from symbio.simulation.robustness import Pair, RobustnessValues, robustness_values

__all__ = [
    "Batch",
    "Effect",
    "Labels",
    "Pair",
    "ReactionEffects",
    "RobustnessValues",
    "Simulation",
    "UndeterminedError",
    "label",
    "reaction_effects",
    "read_labels",
    "robustness_values",
    "simulate",
]
