"""Several analyses of one pathway."""

from __future__ import annotations

from collections.abc import Iterator

from symbio.overview import Overview
from symbio.presentation.blocks import Block, Finding, Table
from symbio.presentation.names import Names
from symbio.wording.phrases import counted


def overview(result: Overview, _: Names) -> Iterator[Block]:
    yield Finding(f"{counted(len(result.results), 'analysis', 'analyses')} of {result.pathway.name}.")
    yield Table.of("", result.rows())
