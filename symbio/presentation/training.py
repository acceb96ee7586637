"""A data set of robustness labels, and a predictor trained on it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbio.presentation.blocks import Block, Finding, Table
from symbio.presentation.names import Names

if TYPE_CHECKING:
    from symbio.robustness import Dataset
    from symbio.robustness.training import Training


def _size(data: Dataset) -> str:
    return "{pairs:,} pairs of {models:,} models in {families:,} families".format_map(data.to_dict())


def dataset(result: Dataset, _: Names) -> Iterator[Block]:
    yield Finding(f"The data set holds {_size(result)}.")


def training(result: Training, _: Names) -> Iterator[Block]:
    card = result.model.card
    yield Finding(f"Trained on {_size(result.data)} ({card['device']}).")
    yield Table.of(f"Scores on held-out pairs, split by {card['settings']['split']}", result.rows())
