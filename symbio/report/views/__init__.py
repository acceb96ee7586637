"""One view for each kind of result. A view loads only when its result is shown, and so does its analysis."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from symbio.report.blocks import Block, Table
from symbio.report.overview import Overview
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.pathway import Pathway

# A result's class, the section's title, and the module and function that yield its blocks from (result, pathway).
_VIEWS = {
    "Abduction": ("Abduced levels", "abduction:abduction"),
    "Catalogue": ("Graphlets", "comparison:catalogue"),
    "CheckedPerturbation": ("Effects of changing a reaction", "perturbation:checked"),
    "CheckedRobustness": ("Robustness", "robustness:checked"),
    "Comparison": ("Comparison", "comparison:comparison"),
    "CrossCheck": ("How far the abduction can be trusted", "crosscheck:cross_check"),
    "Diagnosis": ("Which reaction changed", "perturbation:diagnosis"),
    "Discretization": ("Levels of the data", "discretization:discretization"),
    "Explanation": ("Explanation", "abduction:explanation"),
    "Matching": ("Measured names", "pathway:matching"),
    "Perturbation": ("Effects of changing a reaction", "perturbation:predicted"),
    "Robustness": ("Robustness", "robustness:predicted"),
    "Rounds": ("History of the knowledge base", "knowledge:rounds"),
    "Simulation": ("Simulation", "simulation:simulation"),
    "Status": ("Knowledge base", "knowledge:status"),
    "Suggestions": ("What to measure next", "suggestions:suggestions"),
    "Summary": ("Pathway", "pathway:summary"),
}


class Section(NamedTuple):
    title: str
    blocks: list[Block]
    notes: tuple[str, ...]


def sections(result: Result, pathway: Pathway | None = None) -> Iterator[Section]:
    """Yield the view of a result, or of each of its parts. One that has no view of its own shows its table."""
    kind = type(result).__name__
    if isinstance(result, Overview):
        for part in result.results.values():
            yield from sections(part, pathway)
        yield Section("What was run", [Table.of("", result.rows())], result.notes)
    elif kind in _VIEWS:
        title, (module, function) = _VIEWS[kind][0], _VIEWS[kind][1].split(":")
        view = getattr(import_module(f"{__name__}.{module}"), function)
        yield Section(title, list(view(result, pathway)), result.notes)
    else:
        title = re.sub(r"\B(?=[A-Z])", " ", kind).capitalize()
        yield Section(title, [Table.of("", result.rows())], result.notes)
