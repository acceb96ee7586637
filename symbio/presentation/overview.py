"""Several analyses of one pathway."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.presentation.blocks import Block, Table
from symbio.presentation.names import Names

if TYPE_CHECKING:
    from symbio.overview import Overview


def overview(result: Overview, _: Names) -> Iterator[Block]:
    yield Table.of("", result.rows())
