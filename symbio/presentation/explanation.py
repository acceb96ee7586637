"""Why a metabolite has its level."""

from __future__ import annotations

from collections.abc import Iterator

from symbio.abduction import Explanation
from symbio.presentation.blocks import Block, Finding, Text
from symbio.presentation.names import Names


def explanation(result: Explanation, names: Names) -> Iterator[Block]:
    for each in result.derivations[:1]:
        yield Finding(f"How the rules arrive at the level of {names.species(each.marginal.species)}.")
    for each in result.derivations:
        heading, *lines = each.lines()
        yield Text(heading, [line[2:] for line in lines] or ["Nothing more is known."], verbatim=True)
