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
_LONGEST, _BRIEF = 72, 12
_DECORATED, _NUMBERED = re.compile(r"^M_|_[a-z]$"), re.compile(r"\d{3}|^[a-z]{0,7}_?\d+$")
_FORMULA = re.compile(r" (?:H2O|O2|CO2|(?=\w*\d)(?:[A-Z][a-z]?\d*){3,})$")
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

    @property
    def title(self) -> str:
        """The pathway's own title, such as "Glycolysis / Gluconeogenesis (eco00010)"."""
        if not self.pathway:
            return ""
        title, name = self.pathway.title, self.pathway.name
        return f"{title} ({name})" if title not in ("", name) else name

    def brief(self, key: str) -> str:
        """Return a few letters for a cofactor, such as "NADH"."""
        name, code = self.species(key).partition(" (")[0], _DECORATED.sub("", key)
        return shortened(name, _BRIEF) if len(name) <= _BRIEF or _NUMBERED.search(code) else code[:_BRIEF]

    def equation(self, key: str) -> str:
        from symbio.pathway.summary import equation

        return equation(self.pathway.get_reaction(key), self.species) if self.pathway else ""

    @cached_property
    def _species(self) -> dict[str, str]:
        if not self.pathway or self.labels == "ids":
            return {}
        species = self.pathway.species
        wanted = {one.id: _tidy(_FORMULA.sub("", one.name)) or one.id.removeprefix("M_") for one in species}
        places = {key: place for key, place in self.pathway.places.items() if place != "cytosol"}
        placed = _told_apart(wanted, places)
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
