"""An abduction problem: an encoding, a pathway, and the data on levels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from symbio.abduction.focus import EVERYTHING, MOST_SPECIES_WHOLE, Part, part_around
from symbio.encoding import Encoding
from symbio.pathway import Pathway
from symbio.wording.phrases import when

if TYPE_CHECKING:
    from symbio.discretization import Discretization, Levels, Observation
    from symbio.linear_response import ChangeForecast, HeldOut
    from symbio.measurements import Matching, Measurements

Scale = Literal["absolute", "relative"]


@dataclass(frozen=True, eq=False)
class Setup:
    """The matched data and the settings from which a problem is posed."""

    pathway: Pathway
    encoding: Encoding
    matching: Matching
    baseline: Measurements | None
    stimuli: Mapping[str, str | None]
    """For each condition."""
    experiment: str | None
    """The condition that was chosen. With none, all are answered."""
    scale: Scale
    levels: int | Levels | None
    steps: int
    focus: frozenset[str]
    seed: int
    notes: Sequence[str]


@dataclass(frozen=True, eq=False)
class Problem:
    pathway: Pathway
    encoding: Encoding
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
    others: tuple[Problem, ...] = field(default=(), repr=False)
    """The table's other conditions, from which the forecast and EM learn too."""
    setup: Setup | None = field(default=None, repr=False)
    matching: Matching | None = None
    discretization: Discretization | None = None
    changes: Discretization | None = None
    """The measurements as bands of fold change, on either scale, when the encoding reads those."""
    baselines: Mapping[str, float] = field(default_factory=dict)
    """Each species' value before the stimulus, on this problem's scale, where it is known."""
    forecast: ChangeForecast | None = field(default=None, repr=False)
    """The prior of each unmeasured change, when the encoding reads one."""
    errors: Mapping[str, NDArray[np.float64]] = field(default_factory=dict, repr=False)
    """By species, the standard error of each step's log fold change, where replicates give one."""
    focus: frozenset[str] = frozenset()
    """In a large pathway, further species to apply the rules to."""
    notes: tuple[str, ...] = ()

    @property
    def steps(self) -> range:
        return range(len(self.times))

    @cached_property
    def own_steps(self) -> range:
        """The steps up to this condition's last sample. Later ones are there for the table's other conditions."""
        several = self.matching is not None and len(self.matching.measurements.experiments) > 1
        last = max((step for _, _, step in self.observed), default=0)
        return range(last + 1) if several and last else self.steps

    @property
    def timed(self) -> bool:
        """False when the data compare two conditions, so that the one later step has no time."""
        return self.discretization is None or self.times[-1] is not None

    @property
    def held_out(self) -> HeldOut | None:
        """How well the forecast recovers each measured species while it is hidden."""
        return self.forecast.held_out if self.forecast else None

    @cached_property
    def part(self) -> Part | None:
        """What the rules are given of a large pathway. Only rules that can exempt a species can take a part."""
        large = len(self.pathway.species) > MOST_SPECIES_WHOLE and EVERYTHING not in self.focus
        if not (large and self.forecast and self.encoding.mentions("exempt")):
            return None
        given = [*self.measured, *filter(None, [self.stimulus])]
        return part_around(self.pathway, given, {*self.focus, *self.encoding.outline.named_ids})

    @cached_property
    def grounded(self) -> frozenset[str]:
        """The species that the rules are applied to."""
        return frozenset((self.part.pathway if self.part else self.pathway).species_index)

    def focused(self, species: Collection[str]) -> Problem:
        """Return the problem with the rules applied to these species too, if they were left out."""
        if self.focus >= {*species} or self.part is None:
            return self
        return replace(self, focus=self.focus.union(species))

    def step_label(self, step: int) -> str:
        """Return "5 s", "20 to 60 s" for a step that pools several times, or the condition's name."""
        if not self.timed:
            return (self.experiment or "changed") if step else "reference"
        first, last = self.discretization.windows[step] if self.discretization else (0, 0)
        if first == last or last <= 0:
            return when(step, self.times[step], self.time_unit)
        end = when(step, last, self.time_unit)
        return f"{first:.4g} to {end}" if self.time_unit else f"times {first:.4g} to {last:.4g}"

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

    @cached_property
    def pooled(self) -> frozenset[str]:
        """The species that were measured only as part of a pool of several compounds."""
        pools = self.matching.pools if self.matching and self.forecast else ()
        return frozenset(species for pool in pools for forms in pool.members for species in forms) - {*self.measured}

    @cached_property
    def undetected(self) -> frozenset[tuple[str, int]]:
        """The species and steps at which every value is below detection, so that the size of a change is not known."""
        if self.matching is None or self.discretization is None:
            return frozenset()
        found: set[tuple[str, int]] = set()
        for series in self.matching.measurements.series:
            below = (series.values <= 0) | (False if series.below is None else series.below)
            if series.experiment == self.experiment and below.any():
                steps = self.discretization.time_steps.step_of(series.times)
                found |= {(series.name, step) for step in np.setdiff1d(steps[below], steps[~below]).tolist()}
        return frozenset(found)

    @cached_property
    def assumed(self) -> dict[str, str]:
        """The species whose change is assumed and not inferred, each with the reason."""
        if self.changes is None or self.matching is None:
            return {}
        moving = {species for species, _, step in self.observed if step}
        species, changed_by = self.pathway.species, self.pathway.influence.changed_by
        forms = (form for main in moving for form in self.matching.covers.get(main, ()) if self.forecast)
        reasons = {one.id: "no reaction changes it" for one, own in zip(species, changed_by, strict=True) if not own}
        reasons |= {one.id: "the pathway holds it fixed" for one in species if one.fixed}
        reasons |= dict.fromkeys(forms, "it follows the whole cell")
        moving |= {*self.pooled, self.stimulus or ""}
        return {species: reason for species, reason in reasons.items() if species not in moving}

    @cached_property
    def forecast_bands(self) -> NDArray[np.float64]:
        """[species, step, band]: the forecast's probabilities."""
        assert self.forecast is not None and self.changes is not None
        return self.forecast.band_probabilities(np.log(self.changes.levels.edges).tolist())

    @cached_property
    def baseline_levels(self) -> dict[str, int]:
        """The level before the stimulus, where it is known."""
        levels, measured = self.levels, {species: level for species, level, step in self.observed if step == 0}
        return {s: measured.get(s, levels.level_of(value)) for s, value in self.baselines.items()} if levels else {}

    def moves(self, species: str) -> dict[int, list[int]]:
        """For each level that a species may start at, return the level to which each band of change takes it."""
        assert self.levels is not None and self.changes is not None
        levels, folds = self.levels, self.own_bands.get(species, self.changes.levels).centres
        known = species in self.baseline_levels
        starts = {self.baseline_levels[species]: self.baselines[species]} if known else dict(enumerate(levels.centres))
        return {
            start: [start if fold == 1 else levels.level_of(value * fold) for fold in folds]
            for start, value in starts.items()
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "pathway": self.pathway.name,
            "encoding": [file.name for file in self.encoding.files],
            "scale": self.scale,
            "experiment": self.experiment or None,
            "stimulus": self.stimulus,
            "currency": self.currency,
            "levels": self.levels.rows() if self.levels else None,
            "windows": self.discretization.windows if self.discretization and self.timed else None,
            "held_out": self.held_out and self.held_out.to_dict(),
            "predictors": self.forecast and self.forecast.weights,
            "matching": self.matching.to_dict() if self.matching else None,
        }
