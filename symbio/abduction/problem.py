"""An abduction problem: an encoding, and the facts that the pathway and the data give it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING, Any, Literal

from symbio.encoding import Encoding
from symbio.pathway import Pathway

if TYPE_CHECKING:
    from symbio.discretization import Discretization, Levels, Observation
    from symbio.measurements import Matching

Scale = Literal["absolute", "relative"]


@dataclass(frozen=True, eq=False)
class Problem:
    pathway: Pathway
    encoding: Encoding
    facts: str = field(repr=False)
    scale: Scale
    level_count: int
    levels: Levels | None
    """What each level means. None when the input gave levels and no edges."""
    times: tuple[float | None, ...]
    """One for each step."""
    observed: tuple[tuple[str, int, int], ...]
    """Species, level and step."""
    values: Mapping[tuple[str, int], float] = field(default_factory=dict)
    """The concentration or fold change behind each observed level, by species and step."""
    stimulus: str | None = None
    experiment: str = ""
    other_facts: tuple[str, ...] = field(default=(), repr=False)
    """The facts of each other experiment, from which EM learns too."""
    matching: Matching | None = None
    discretization: Discretization | None = None
    changes: Discretization | None = None
    """The measurements as bands of fold change, on either scale, when the encoding reads those."""
    baselines: Mapping[str, float] = field(default_factory=dict)
    """Each species' value before the stimulus, on this problem's scale, where it is known."""
    notes: tuple[str, ...] = ()

    @property
    def currency(self) -> list[str]:
        """The species that the encoding is told to treat as currency, if it asks."""
        return sorted(self.pathway.currency) if self.encoding.mentions("currency") else []

    @property
    def time_unit(self) -> str | None:
        return self.discretization.time_unit if self.discretization else None

    @cached_property
    def measured(self) -> tuple[str, ...]:
        """The species that have an observed level at some step."""
        return tuple(dict.fromkeys(species for species, _, _ in self.observed))

    @cached_property
    def observed_changes(self) -> tuple[Observation, ...]:
        """This experiment's part of `changes`."""
        every = self.changes.observations if self.changes else ()
        return tuple(each for each in every if each.experiment == self.experiment)

    @cached_property
    def own_bands(self) -> dict[str, Levels]:
        """The bands of each species that was measured in an open-ended one, centred there on its own fold changes."""
        if self.changes is None:
            return {}
        bands, far = self.changes.levels, defaultdict(list)
        for each in self.observed_changes:
            if each.level in (0, bands.count - 1):
                far[each.species, each.level].append(each.value)
        found: dict[str, Levels] = {}
        for (species, band), folds in far.items():
            centres = list(found.get(species, bands).centres)
            centres[band] = median(folds)
            found[species] = replace(bands, centres=tuple(centres))
        return found

    def to_dict(self) -> dict[str, Any]:
        return {
            "pathway": self.pathway.name,
            "encoding": [file.name for file in self.encoding.files],
            "scale": self.scale,
            "experiment": self.experiment or None,
            "stimulus": self.stimulus,
            "currency": self.currency,
            "levels": self.levels.rows() if self.levels else None,
            "matching": self.matching.to_dict() if self.matching else None,
        }
