"""Time courses as levels at time steps: of concentration on the absolute scale, of fold change on the relative one.

>>> import numpy as np
>>> from symbio.measurements import Measurements, Series
>>> pulse = Measurements((Series("g6p", np.arange(6.0), np.array([1.0, 1.1, 9.0, 9.5, 1.0, 0.9]), "mM"),))
>>> [observation.level for observation in discretize(pulse).observations]
[0, 0, 1, 1, 0, 0]
>>> changes = discretize_changes(pulse, choose_baseline(pulse))
>>> changes.levels.describe(changes.observations[2].level)
'up over 2.7-fold'
"""

from symbio.discretization.absolute import discretize
from symbio.discretization.baseline import Baseline, choose_baseline
from symbio.discretization.levels import Levels, fold_levels
from symbio.discretization.relative import discretize_changes
from symbio.discretization.result import Discretization, KmLevel, LevelledSeries, Observation
from symbio.discretization.time_steps import TimeSteps

__all__ = [
    "Baseline",
    "Discretization",
    "KmLevel",
    "LevelledSeries",
    "Levels",
    "Observation",
    "TimeSteps",
    "choose_baseline",
    "discretize",
    "discretize_changes",
    "fold_levels",
]
