"""The maps and charts of each kind of result. A module loads only when its result is drawn."""

from __future__ import annotations

from importlib import import_module

from symbio.presentation.names import Names
from symbio.report.plans import Plan
from symbio.results import Result

# A result's class, and the module and function that yield its figures from (result, names), the main one first.
_FIGURES = {
    "Abduction": "abduction:abduction",
    "Catalogue": "comparison:catalogue",
    "CheckedPerturbation": "perturbation:checked",
    "CheckedRobustness": "robustness:checked",
    "Cohort": "diagnosis:cohort",
    "Comparison": "comparison:comparison",
    "CrossCheck": "crosscheck:cross_check",
    "Diagnosis": "diagnosis:diagnosis",
    "Discovery": "mechanisms:discovery",
    "Discretization": "discretization:discretization",
    "Explanation": "abduction:explanation",
    "Matching": "pathway:matching",
    "Perturbation": "perturbation:predicted",
    "Robustness": "robustness:predicted",
    "Rounds": "knowledge:rounds",
    "Simulation": "simulation:simulation",
    "Status": "knowledge:status",
    "Suggestions": "suggestions:suggestions",
    "Summary": "pathway:summary",
    "Weighing": "mechanisms:weighing",
}


def figures_of(result: Result, names: Names) -> list[Plan]:
    if type(result).__name__ not in _FIGURES:
        return []
    module, function = _FIGURES[type(result).__name__].split(":")
    return list(getattr(import_module(f"{__name__}.{module}"), function)(result, names))
