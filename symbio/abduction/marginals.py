"""Each species' level at each step, with its probabilities and its estimate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.posterior import Posterior
from symbio.abduction.estimates import fold_ranges, value_ranges
from symbio.abduction.problem import Problem
from symbio.abduction.wording import Cell, as_level
from symbio.asp import quote
from symbio.encoding.outline import reachable

Status = Literal[
    "measured",
    "baseline",
    "accepted",
    "forced",
    "likely",
    "uncertain",
    "assumed",
    "forecast",
    "unconstrained",
    "not derived",
]
_CERTAIN = 1 - 1e-9
_POSSIBLE = 0.01


class Marginal(NamedTuple):
    """The level of one species at one step, over all accepted worlds."""

    species: str
    step: int
    time: float | None
    measured: bool
    probabilities: tuple[float, ...]
    """One for each level. They sum to less than 1 where the rules may derive no level."""
    level: int | None
    """The level of the estimate, or where there is none the likeliest."""
    status: Status
    estimate: float | None
    """The median concentration, or on the relative scale fold change."""
    interval: tuple[float, float] | None = None
    """The central 80% of the estimate. For a measured value it is that of its replicates' mean."""
    p_up: float | None = None
    p_down: float | None = None
    """The probabilities of lying above and below the baseline's band, when the encoding works with changes."""
    fold: float | None = None
    """The fold change from the baseline. It can be known where the concentration is not."""
    fold_interval: tuple[float, float] | None = None


class Marginals:
    """They are worked out as arrays over species and steps on first use, and become objects only when asked for."""

    def __init__(self, problem: Problem, posterior: Posterior) -> None:
        self._problem, self._posterior = problem, posterior
        self._courses: dict[str, tuple[Marginal, ...]] = {}

    def of(self, species: Iterable[str]) -> tuple[Marginal, ...]:
        """Return those of each of these species, at every step."""
        species = list(species)
        if missing := [key for key in species if key not in self._courses]:
            self._add(missing)
        return tuple([marginal for key in species for marginal in self._courses[key]])

    @cached_property
    def grounded(self) -> tuple[Marginal, ...]:
        """Those of the species that the rules were applied to."""
        return self.of(filter(self._problem.grounded.__contains__, self._problem.pathway.species_index))

    def _add(self, species: list[str]) -> None:
        problem = self._problem
        rows, steps = [problem.pathway.species_index[key] for key in species], len(problem.times)
        made = list(
            map(
                Marginal,
                [key for key in species for _ in problem.steps],
                [*problem.steps] * len(species),
                problem.times * len(species),
                *(_listed(column[rows]) for column in self._columns),
            )
        )
        self._courses |= {key: tuple(made[at * steps : (at + 1) * steps]) for at, key in enumerate(species)}

    @cached_property
    def _columns(self) -> list[NDArray[Any]]:
        """[species, step, ...] for each field of `Marginal` from `measured` on."""
        problem = self._problem
        chances = _levels(problem, self._posterior)
        folds, up, down = np.full((*chances.shape[:2], 3), np.nan), *np.full((2, *chances.shape[:2]), np.nan)
        if problem.changes:
            bands = chances if problem.scale == "relative" else _bands(problem, self._posterior)
            folds, unchanged = fold_ranges(problem, bands), bands.shape[2] // 2
            sides = bands[..., unchanged + 1 :], bands[..., :unchanged]
            up, down = (np.where(np.isnan(folds[..., 1]), np.nan, side.sum(2)) for side in sides)
        values = value_ranges(problem, chances, folds)
        level = _shown_levels(problem, chances, values[..., 1])
        chance = np.take_along_axis(chances, level[..., None], 2)[..., 0]
        status = _statuses(problem, self._posterior, level, chance, np.nan_to_num(up + down))
        estimates = values[..., 1], values[..., ::2], up, down, folds[..., 1], folds[..., ::2]
        return [status == "measured", chances, np.where(level < 0, np.array(None), level), status, *estimates]


def _listed(column: NDArray[Any]) -> list[Any]:
    """Return [species, step, ...] as a flat list of values or tuples, with None for NaN."""
    cells = column.reshape(column.shape[0] * column.shape[1], -1)
    found = cells[:, 0].tolist() if column.ndim == 2 else list(zip(*cells.T.tolist(), strict=True))
    for index in np.flatnonzero(np.isnan(cells[:, 0])).tolist() if column.dtype == float else ():
        found[index] = None
    return found


def _shown_levels(problem: Problem, chances: Floats, estimates: Floats) -> NDArray[np.intp]:
    """Return the level of the estimate, unless the rules all but exclude that one; else the likeliest, or -1."""
    likeliest = np.where(chances.max(2) >= 1 - _CERTAIN, chances.argmax(2), -1)
    if problem.levels is None:
        return likeliest
    level = np.searchsorted(problem.levels.edges, estimates, "right")
    possible = np.take_along_axis(chances, level[..., None], 2)[..., 0] > _POSSIBLE
    return np.where(possible & ~np.isnan(estimates), level, likeliest)


def _statuses(
    problem: Problem, posterior: Posterior, level: NDArray[np.intp], chance: Floats, moved: Floats
) -> NDArray[Any]:
    """`chance` is the probability of the shown level, and `moved` that of any change."""
    rows, worlds, step = problem.pathway.species_index, posterior.worlds, np.arange(len(problem.times))

    def among(species: Iterable[str]) -> NDArray[np.bool_]:
        chosen = set(species)
        return np.array([key in chosen for key in rows])[:, None]

    def at(cells: Iterable[Cell]) -> NDArray[np.bool_]:
        found = np.zeros(level.shape, bool)
        for species, when in cells:
            if species in rows and when in problem.steps:
                found[rows[species], when] = True
        return found

    cut_off = ~among(_informed(problem))
    if problem.forecast:  # it can see a change in a species that no reaction leads to, from its chemistry
        cut_off = cut_off & (moved < 0.5)
    untouched = at(cell for cell, variable in worlds.network.level_variables.items() if variable in posterior.untouched)
    has_baseline = among(problem.baselines)
    first_that_holds: dict[Status, Any] = {
        "measured": at((species, when) for species, _, when in problem.observed),
        "baseline": has_baseline & (step == 0),
        "accepted": at(accepted.cell for atom in worlds.known if (accepted := as_level(atom))),
        "not derived": level < 0,
        "forced": (chance > _CERTAIN) & worlds.program.monotone,
        "assumed": among(problem.assumed) & (step > 0),
        "unconstrained": cut_off | untouched | (step >= len(problem.own_steps)),
        "forecast": ~among(problem.grounded),
        "likely": (chance > 0.5) & (has_baseline | (problem.changes is None)),  # a fold change alone fixes no level
    }
    return np.select(list(first_that_holds.values()), list(first_that_holds), "uncertain")


def _levels(problem: Problem, posterior: Posterior) -> Floats:
    """Return [species, step, level]. Outside the part that the rules were given, it follows from the forecast."""
    rows, worlds = problem.pathway.species_index, posterior.worlds
    found = np.zeros((len(rows), len(problem.times), problem.level_count))
    outside = defaultdict(list)
    for species in rows.keys() - problem.grounded:
        outside[problem.baselines.get(species)].append(species)
    for alike in outside.values():
        own = [rows[species] for species in alike]
        if problem.scale == "relative":
            found[own] = problem.forecast_bands[own]
        else:
            ends = np.eye(problem.level_count)[list(problem.moves(alike[0]).values())]
            found[own] = problem.forecast_bands[own] @ ends.mean(0)
    every = range(problem.level_count)
    for (species, step), atoms in worlds.program.levels.items():
        if species in problem.grounded and step in problem.steps:
            found[rows[species], step] = [posterior.of_atom(atoms[x]) if x in atoms else 0.0 for x in every]
    set_aside = {lost.cell for index in worlds.unexplained if (lost := as_level(worlds.program.evidence[index]))}
    for species, level, step in problem.observed:
        if (species, step) in set_aside:
            found[rows[species], step] = np.equal(every, level)
    return found


def _bands(problem: Problem, posterior: Posterior) -> Floats:
    """Return [species, step, band] on the absolute scale: the bands of change, measured or abduced as change/3."""
    assert problem.changes is not None
    rows, count = problem.pathway.species_index, problem.changes.levels.count
    found, certain = np.zeros((len(rows), len(problem.times), count)), np.eye(count)
    found[:, 0] = certain[count // 2]
    if outside := [rows[species] for species in rows.keys() - problem.grounded]:
        found[outside] = problem.forecast_bands[outside]
    for each in problem.observed_changes:
        found[rows[each.species], each.step] = certain[each.level]
    worlds = posterior.worlds
    bases = {
        group.terms[0]: base
        for group, base in zip(worlds.program.groups, worlds.inference.bases.tolist(), strict=False)
        if len(group.terms) == count
    }
    for species in problem.grounded:
        for step in problem.steps:
            if (base := bases.get(f"change({quote(species)},{-(count // 2)},{step})")) is not None:
                found[rows[species], step] = posterior.of_literals[base : base + count]
    return found


def _informed(problem: Problem) -> set[str]:
    """Return the species that a measured one or the stimulus acts on, however indirectly.

    With no forecast, any chain of reactions that joins them will do.
    """
    pathway, rows = problem.pathway, problem.pathway.species_index
    sources: Sequence[Iterable[int]]
    targets: Sequence[Iterable[int]]
    if problem.forecast:
        sources, targets = pathway.influence.rates, pathway.influence.changes
    else:
        sources = targets = [[rows[key] for key in reaction.participants] for reaction in pathway.reactions]
    leads_to = defaultdict(list)
    for reaction, (read, changed) in enumerate(zip(sources, targets, strict=True), len(rows)):
        leads_to[reaction] = list(changed)
        for row in read:
            leads_to[row].append(reaction)
    starts = (rows[key] for key in (*problem.measured, *problem.pooled, problem.stimulus) if key in rows)
    reached = reachable(starts, leads_to)
    return {species for species, row in rows.items() if row in reached}
