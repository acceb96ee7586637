"""Rank the possible measurements by what they are expected to tell of the other levels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from clingo import Symbol

from symbio.abduction import Deadline, Problem, prepare, solve
from symbio.abduction.information import Gain, conditioned_gains
from symbio.abduction.preparation import species_named
from symbio.abduction.wording import level_in
from symbio.errors import InputError, require_choice
from symbio.measurements import Measurements
from symbio.pathway import Pathway
from symbio.progress import Progress, silently
from symbio.results import Result

if TYPE_CHECKING:
    import pandas as pd

Method = Literal["worlds", "forecast"]

_DIGITS = 6
_MOST_INFORMED = 5


@dataclass(frozen=True)
class Suggestion:
    rank: int
    species: str
    gain: float
    """In bits, summed over the other species' unmeasured levels, if it is measured at every step that it lacks."""
    step: int | None
    """The step that gains most. None when none gains."""
    time: float | None
    step_gains: tuple[float, ...]
    informs: tuple[str, ...]
    """The few species of which it tells most."""


@dataclass(frozen=True, eq=False)
class Suggestions(Result):
    problem: Problem = field(repr=False)
    suggestions: tuple[Suggestion, ...]
    """The best first."""
    method: Method
    exact: bool
    notes: tuple[str, ...]

    @property
    def useful(self) -> list[tuple[Suggestion, int]]:
        """Those that gain something, each with its best step."""
        return [(each, each.step) for each in self.suggestions if each.step is not None]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"rank": each.rank, "species": each.species, "gain": each.gain, "step": each.step, "time": each.time}
            | {"informs": "; ".join(each.informs)}
            | {f"gain_step_{step}": gain for step, gain in enumerate(each.step_gains)}
            for each in self.suggestions
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "suggestions": list(map(vars, self.suggestions)),
            "times": self.problem.times,
            "method": self.method,
            "exact": self.exact,
            **self.problem.to_dict(),
        }


def suggest_measurement(
    pathway: Pathway | Problem,
    measurements: Measurements | pd.DataFrame | None = None,
    *,
    among: Iterable[str] | None = None,
    method: Method | None = None,
    known: Sequence[Symbol] = (),
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Suggestions:
    """Rank the species that lack a measurement by expected information gain.

    `among` limits the species that are weighed. `method` conditions the "forecast" or the rules' "worlds" on each
    outcome. `known` are a knowledge base's accepted atoms. The other arguments are those of `abduce`.

    The result's columns are `rank`, `species`, its `gain` in bits, its best `step` and `time`, the species that it
    `informs` of most, and the gain at each step as `gain_step_0` and so on.
    """
    deadline, advance = Deadline(timeout), progress or silently
    problem = pathway if isinstance(pathway, Problem) else prepare(pathway, measurements, seed=seed, **settings)
    has_forecast = problem.changes is not None and problem.encoding.mentions("forecast")
    method = method or ("forecast" if has_forecast else "worlds")
    require_choice("method", method, get_args(Method))
    if method == "forecast" and not has_forecast:
        raise InputError('`method="forecast"` needs `measurements=`, and rules that read forecast/4.')

    wanted = {species_named(problem.pathway, name, None) for name in among} if among else problem.pathway.species_index
    settled = {(name, step) for name, _, step in (*problem.observed, *filter(None, map(level_in, known)))}
    steps = range(1 if problem.scale == "relative" else 0, len(problem.times))
    unknown = [(name, step) for name in problem.pathway.species_index for step in steps if (name, step) not in settled]
    cells = [cell for cell in unknown if cell[0] in wanted]

    notes, exact = list(problem.notes), False
    if method == "worlds":
        result = solve(problem, top=0, known=known, seed=seed, deadline=deadline)
        gains, exact, notes = conditioned_gains(result, cells, deadline, advance), result.exact, list(result.notes)
    else:
        from symbio.suggest.forecasting import forecast_gains

        notes += problem.encoding.check(problem.pathway)
        gains = forecast_gains(problem, cells, unknown, seed, deadline, advance, notes)
    if left_out := len({name for name, _ in cells}) - len(gains):
        exact = False
        notes.append(
            f"Only the {len(gains)} species that looked most promising were weighed, and {left_out} were not. "
            "`among=` names the ones to weigh."
        )
    suggestions = _ranked(problem, gains)
    if not cells:
        notes.append(f"There is nothing left to measure{' among these species' if among else ''}.")
    elif not any(each.gain for each in suggestions):
        notes.append("Under these rules, no one measurement tells anything of another level.")
    return Suggestions(problem, suggestions, method, exact, tuple(notes))


def _ranked(problem: Problem, gains: dict[str, Gain]) -> tuple[Suggestion, ...]:
    names, ranked = list(problem.pathway.species_index), list[Suggestion]()
    totals = {species: round(float(gain.by_step.sum()), _DIGITS) for species, gain in gains.items()}
    for rank, species in enumerate(sorted(gains, key=lambda name: (-totals[name], name)), 1):
        by_step, by_species = (part.round(_DIGITS) for part in gains[species])
        step = int(by_step.argmax()) if by_step.any() else None
        most = np.argsort(-by_species, kind="stable")[:_MOST_INFORMED]
        informs = tuple(names[row] for row in most if by_species[row] > by_species.max() / 10)
        time = None if step is None else problem.times[step]
        ranked.append(Suggestion(rank, species, totals[species], step, time, tuple(by_step.tolist()), informs))
    return tuple(ranked)
