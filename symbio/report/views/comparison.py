"""Pathways compared by their graphlets, and the graphlets themselves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.report.blocks import MOST_ROWS, Block, Chart, Table
from symbio.report.graphlets import catalogue_figure, comparison_figure

if TYPE_CHECKING:
    from symbio.graphlets import Catalogue, Comparison
    from symbio.pathway import Pathway


def comparison(result: Comparison, _: Pathway | None) -> Iterator[Block]:
    pairs = sorted(result.pairs, key=lambda pair: -pair.gdda_present)[:MOST_ROWS]
    caption = (
        "gdda_present is the agreement over the orbits that either pathway has, from 0 to 1; gdda is over all orbits."
    )
    yield Table.of("Pairs, the most alike first", [pair.row() for pair in pairs], caption, total=len(result.pairs))
    title = "Where they differ" if len(result.nets) == 2 and result.nearest_to is None else "Likeness"
    caption = f"By graphlets of up to {result.max_nodes} nodes."
    yield Chart("comparison", title, caption, lambda: comparison_figure(result))
    yield Table.of("Shared species, the most different first", [each._asdict() for each in result.species])
    yield Table.of("Pathways", [net._asdict() for net in result.nets])
    yield Table("Files that gave no net", ("file", "reason"), list(result.skipped.items()))


def catalogue(result: Catalogue, _: Pathway | None) -> Iterator[Block]:
    yield Chart("catalogue", "Catalogue", "", lambda: catalogue_figure(result))
    yield Table.of("As a table", result.rows(), folded=True)
