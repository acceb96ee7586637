"""Pathways compared by their graphlets, and the graphlets themselves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.presentation.comparison import with_names
from symbio.presentation.names import Names
from symbio.report.graphlets import catalogue_figure, comparison_figure
from symbio.report.plans import Chart, Plan

if TYPE_CHECKING:
    from symbio.graphlets import Catalogue, Comparison


def comparison(result: Comparison, names: Names) -> Iterator[Plan]:
    title = "Where they differ" if len(result.nets) == 2 and result.nearest_to is None else "Likeness"
    caption = f"By graphlets of up to {result.max_nodes} nodes."
    yield Chart("comparison", title, caption, lambda: comparison_figure(with_names(result, names)))


def catalogue(result: Catalogue, names: Names) -> Iterator[Plan]:
    yield Chart("catalogue", "Catalogue", "", lambda: catalogue_figure(result))
