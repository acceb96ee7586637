"""Time courses as levels at time steps: of concentration on the absolute scale, of fold change on the relative one.

>>> import numpy as np
>>> from symbio.discretization import choose_baseline, discretize, discretize_changes
>>> from symbio.measurements import Measurements, Series
>>> pulse = Measurements((Series("g6p", np.arange(6.0), np.array([1.0, 1.1, 9.0, 9.5, 1.0, 0.9]), "mM"),))
>>> [observation.level for observation in discretize(pulse).observations]
[0, 0, 1, 1, 0, 0]
>>> changes = discretize_changes(pulse, choose_baseline(pulse))
>>> changes.levels.describe(changes.observations[2].level)
'up over 2.7-fold'
"""

import lazy_loader

# The names are in __init__.pyi. Levels and time steps load without the readers of tables.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
