"""Every analysis that applies to a pathway and its data, in one call.

>>> from symbio.pathway import load
>>> list(survey(load("bove_example"), reactions=["R3"], inputs=["A"], simulate=False).results)
['info', 'perturb', 'robustness']
"""

from symbio.overview.result import Overview
from symbio.overview.workflow import survey

__all__ = ["Overview", "survey"]
