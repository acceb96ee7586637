"""Words and tabulates each result once, as blocks that the terminal and the report both render.

>>> import symbio
>>> result = symbio.summarize(symbio.load("bove_example"))
>>> next(present(result, names_for(result))).text
'bove_example has 8 species and 7 reactions (0 reversible, 2 regulated, 0 with a Km).'
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbio.presentation.blocks import Block, Table
from symbio.presentation.names import Labels, Names
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.pathway import Pathway

Presenter = Callable[[Any, Names], Iterator[Block]]

# A result's class, its title, and the module and function that word it. Only the one that is needed is loaded.
_PRESENTERS = {
    "Abduction": ("Abduced levels", "abduction:abduction"),
    "Batch": ("Labels", "simulation:batch"),
    "Catalogue": ("Graphlets", "comparison:catalogue"),
    "Checked": ("Check of the rules", "encodings:checked"),
    "CheckedPerturbation": ("Effects of changing a gene or reaction", "perturbation:checked"),
    "CheckedRobustness": ("Robustness", "robustness:checked"),
    "Cohort": ("Which gene changed in each sample", "diagnosis:cohort"),
    "Comparison": ("Comparison", "comparison:comparison"),
    "CrossCheck": ("How far the abduction can be trusted", "crosscheck:cross_check"),
    "Dataset": ("Training data", "training:dataset"),
    "Diagnosis": ("Which gene or reaction changed", "diagnosis:diagnosis"),
    "Difference": ("Difference between rounds", "knowledge:difference"),
    "Discovery": ("What is missing", "mechanisms:discovery"),
    "Discretization": ("Levels of the data", "discretization:discretization"),
    "Encodings": ("Bundled encodings", "encodings:bundled"),
    "Examples": ("Bundled pathways", "pathway:examples"),
    "Explanation": ("Explanation", "explanation:explanation"),
    "Matching": ("Measured names", "matching:matching"),
    "OrbitCounts": ("Graphlet counts", "comparison:orbit_counts"),
    "Overview": ("What was run", "overview:overview"),
    "Perturbation": ("Effects of changing a gene or reaction", "perturbation:predicted"),
    "Replay": ("Replay of the journal", "knowledge:replay"),
    "Robustness": ("Robustness", "robustness:predicted"),
    "Rounds": ("History of the knowledge base", "knowledge:rounds"),
    "Simulation": ("Simulation", "simulation:simulation"),
    "Status": ("Knowledge base", "knowledge:status"),
    "Suggestions": ("What to measure next", "suggestions:suggestions"),
    "Summary": ("Pathway", "pathway:summary"),
    "Training": ("Training", "training:training"),
    "Weighing": ("What the data say of the claims", "mechanisms:weighing"),
}


def title_of(result: Result) -> str:
    kind = type(result).__name__
    return _PRESENTERS[kind][0] if kind in _PRESENTERS else re.sub(r"\B(?=[A-Z])", " ", kind).capitalize()


def present(result: Result, names: Names) -> Iterator[Block]:
    """Yield a result's blocks, the finding first. One that has no wording of its own gives its table."""
    kind = type(result).__name__
    if kind not in _PRESENTERS:
        return iter([Table.of("", result.rows())])
    module, function = _PRESENTERS[kind][1].split(":")
    presenter: Presenter = getattr(import_module(f"{__name__}.{module}"), function)
    return presenter(result, names)


def names_for(result: Result, pathway: Pathway | None = None, labels: Labels = "names") -> Names:
    """Return the names of the pathway that the result holds, or else of the one given."""
    holders = (result, *(getattr(result, part, None) for part in ("problem", "prediction", "state")))
    return Names(next(filter(None, (getattr(each, "pathway", None) for each in holders)), pathway), labels)
