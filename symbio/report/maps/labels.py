"""What maps and charts call species and reactions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from symbio.wording.phrases import shortened

if TYPE_CHECKING:
    from symbio.pathway import Reaction, Species

_MEANINGLESS = re.compile(
    r"(?:[a-z]{1,2}|species|reaction|metabolite|compound|place|transition|node|ko|hsa)?[_:]?\d+(?:_\w+)?"
    r"|(?:mw|id)?[0-9a-f_]{20,}",
    re.IGNORECASE,
)
_PIECE = re.compile(r".{1,20}?(?:$|(?<=[ _/:])(?=[^ _])|(?<=..[a-z])(?=[A-Z])|(?<=[a-zA-Z]{3}-))|.{1,14}-|.{14}")
_LINE, _LONGEST_LABEL = 14, 48


def labels(items: Sequence[Species] | Sequence[Reaction]) -> dict[str, str]:
    """Return each one's id, or its name where most ids, like s12 or C00022, say nothing."""
    numbered = sum(bool(_MEANINGLESS.fullmatch(item.id)) for item in items) > len(items) / 2
    prefixed = all(item.id.startswith(("M_", "R_")) for item in items)
    wanted = {item.id: " ".join(item.name.split()) * numbered or item.id[2 * prefixed :] for item in items}
    uses = Counter(wanted.values())
    return {key: label if uses[label] == 1 or label == key else f"{label} ({key})" for key, label in wanted.items()}


def enzyme_labels(reactions: Sequence[Reaction]) -> dict[str, str]:
    """Return a short label for each reaction, or none at all where most would have to be cut."""
    named = {key: label.removesuffix(f" ({key})") for key, label in labels(reactions).items()}
    fitting = {key: label if len(label) <= _LINE else min(label, key, key=len) for key, label in named.items()}
    if sum(len(label) > _LINE for label in fitting.values()) > len(fitting) / 3:
        return {}
    return {key: shortened(label, _LINE) for key, label in fitting.items()}


def wrapped(label: str) -> tuple[str, ...]:
    """Break a label into a few short lines, between words where that can be done."""
    lines = [""]
    for piece in _PIECE.findall(shortened(label, _LONGEST_LABEL)):
        if lines[-1] and len((lines[-1] + piece).rstrip()) > _LINE:
            lines.append("")
        lines[-1] += piece
    return tuple(line.strip() for line in lines)


def text_width(text: str, size: float) -> float:
    """Return a width that holds the text in the usual sans-serif fonts."""

    def em(character: str) -> float:
        if character in "ijlIft.,:;|!'()[]- ":
            return 0.36
        return 0.95 if character in "mwMW%@" or ord(character) > 0x2000 else 0.7 if character.isupper() else 0.62

    return size * sum(map(em, text))
