"""Fits names into the boxes of a map."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from symbio.wording.phrases import shortened

if TYPE_CHECKING:
    from symbio.pathway import Reaction
    from symbio.presentation.names import Names

_PIECE = re.compile(r".{1,26}?(?:$|(?<=[ _/:])(?=[^ _])|(?<=..[a-z])(?=[A-Z])|(?<=[a-zA-Z]{3}-))|.{1,16}-|.{16}")
_LINE, _LONGEST_LABEL = 16, 72
_ROOMY = 45
"""With more reactions than this, their full names would bury the metabolites."""


def enzyme_labels(reactions: Sequence[Reaction], names: Names) -> dict[str, str]:
    """Return each reaction's name or, on a crowded map, whichever of its name and id fits on a line."""
    ids = {one.id: one.id.removeprefix("R_") for one in reactions}
    # On a map, its place tells a reaction from another of the same name.
    named = {key: names.reaction(key).removesuffix(f" ({short})") for key, short in ids.items()}
    roomy = len(named) <= _ROOMY
    return {key: name if roomy or len(name) <= _LINE else shortened(ids[key], _LINE) for key, name in named.items()}


def wrapped(label: str, width: int = _LINE) -> tuple[str, ...]:
    """Break a label into a few short lines, between words where that can be done."""
    lines = [""]
    for piece in _PIECE.findall(shortened(label, _LONGEST_LABEL)):
        if lines[-1] and len((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return tuple(line.strip() for line in lines)
