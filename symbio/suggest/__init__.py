"""Which metabolite to measure next, and when.

>>> from symbio.pathway import load
>>> result = suggest_measurement(load("ecoli_glycolysis"))
>>> result.exact, result.suggestions[0].gain > 0
(True, True)
"""

from symbio.suggest.ranking import Suggestion, Suggestions, suggest_measurement

__all__ = ["Suggestion", "Suggestions", "suggest_measurement"]
