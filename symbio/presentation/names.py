"""What tables, charts and maps call species and reactions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

from symbio.errors import require_choice
from symbio.wording.phrases import shortened

if TYPE_CHECKING:
    from symbio.pathway import Pathway

Labels = Literal["names", "ids"]
_LONGEST = 48
_FORMULA = re.compile(r" (?=\w*\d)(?:[A-Z][a-z]?\d*){3,}$")
"""As BiGG puts after some names: "ATP C10H12N5O13P3"."""


@dataclass(frozen=True)
class Names:
    """No two species get the same label, nor two reactions. Without a pathway, each goes by its id."""

    pathway: Pathway | None = None
    labels: Labels = "names"

    def __post_init__(self) -> None:
        require_choice("labels", self.labels, get_args(Labels))

    def species(self, key: str) -> str:
        return self._species.get(key, key)

    def reaction(self, key: str) -> str:
        return self._reactions.get(key, key)

    def equation(self, key: str) -> str:
        from symbio.pathway.summary import equation

        return equation(self.pathway.get_reaction(key), self.species) if self.pathway else ""

    @cached_property
    def _species(self) -> dict[str, str]:
        if not self.pathway or self.labels == "ids":
            return {}
        species = self.pathway.species
        wanted = {one.id: _tidy(_FORMULA.sub("", one.name)) or one.id.removeprefix("M_") for one in species}
        # The commonest compartment goes without saying.
        places = Counter(one.compartment for one in species)
        main = max(places, key=places.__getitem__, default="")
        placed = _told_apart(wanted, {one.id: one.compartment for one in species if one.compartment != main})
        return _told_apart(placed, {key: key for key in placed})

    @cached_property
    def _reactions(self) -> dict[str, str]:
        if not self.pathway or self.labels == "ids":
            return {}
        ids = {one.id: one.id.removeprefix("R_") for one in self.pathway.reactions}
        return _told_apart({one.id: _tidy(one.name) or ids[one.id] for one in self.pathway.reactions}, ids)


def _tidy(name: str) -> str:
    return shortened(" ".join(name.split()), _LONGEST)


def _told_apart(labels: Mapping[str, str], marks: Mapping[str, str]) -> dict[str, str]:
    """Add its mark to each label that is used twice."""
    uses = Counter(labels.values())
    return {
        key: f"{label} ({marks[key]})" if uses[label] > 1 and marks.get(key, label) not in ("", label) else label
        for key, label in labels.items()
    }
