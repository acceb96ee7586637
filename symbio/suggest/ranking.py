"""Rank the possible measurements by what they are expected to tell of the other levels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from clingo import Symbol

from symbio.abduction import Problem, prepare, solve
from symbio.abduction.information import Gain, conditioned_gains
from symbio.abduction.wording import level_in
from symbio.errors import InputError, require_choice
from symbio.measurements import Data
from symbio.measurements.matching import species_named
from symbio.pathway import PathwayLike
from symbio.progress import Deadline, Progress, silently
from symbio.results import Result
from symbio.suggest.forecasting import forecast_gains
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine

Method = Literal["worlds", "forecast"]

_DIGITS = 6
_PANEL = 5
"""This many species in `among` are taken for all that the user cares about."""


@dataclass(frozen=True)
class Suggestion:
    rank: int
    species: str
    gain: float
    """In bits, summed over the other species' unmeasured levels, if it is measured at every step that it lacks."""
    step: int | None
    """The step that removes most error, or where that is not known gains most. None when none gains."""
    time: float | None
    step_gains: tuple[float, ...]
    informs: tuple[str, ...]
    """The few species of which it tells most."""
    error_removed: float | None = None
    """The share of the other species' error that it is expected to remove. Only the forecast gives this."""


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
            | {"error_removed": each.error_removed, "informs": "; ".join(each.informs)}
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
    pathway: PathwayLike | Problem,
    measurements: Data | None = None,
    *,
    among: Iterable[str] | None = None,
    about: Iterable[str] | None = None,
    method: Method | None = None,
    known: Sequence[Symbol] = (),
    timeout: float | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Suggestions:
    """Rank the species that lack a measurement by what they are expected to tell of the others.

    among    The species that can be measured.
    about    The species whose levels matter, under the forecast. By default those of `among` if they are five or more,
             and otherwise all.
    method   "forecast" uses the forecast's intervals and correlations. "worlds" conditions the rules on each outcome.
    known    A knowledge base's accepted atoms.

    The other arguments are those of `abduce`. The result's columns are `rank`, `species`, its `gain` in bits, its best
    `step` and `time`, the share of the others' `error_removed`, the species that it `informs` of most, and the gain at
    each step as `gain_step_0` and so on.
    """
    require_choice("method", method, (None, *get_args(Method)))
    deadline, advance = Deadline(timeout), progress or silently
    problem = pathway if isinstance(pathway, Problem) else prepare(pathway, measurements, deadline=deadline, **settings)
    method = method or ("forecast" if problem.forecast else "worlds")
    if method == "forecast" and not problem.forecast:
        raise InputError('`method="forecast"` needs `measurements=`, and rules that read forecast/4.')
    if method == "worlds" and about:
        raise InputError('`about=` needs `method="forecast"`.')

    offered, wanted = (_species(problem, names) for names in (among, about))
    settled = {(name, step) for name, _, step in (*problem.observed, *filter(None, map(level_in, known)))}
    steps = range(1 if problem.scale == "relative" else 0, len(problem.own_steps))
    unknown = [(name, step) for name in problem.pathway.species_index for step in steps if (name, step) not in settled]
    cells = [cell for cell in unknown if cell[0] in offered or not offered]

    if wanted and not any(name in wanted for name, _ in unknown):
        raise InputError(f"`about=` names only what is measured already: {listed(sorted(wanted))}.")

    notes, exact = list(problem.notes), False
    if method == "worlds":
        problem = problem.focused(offered)
        result = solve(replace(problem, others=()), top=0, known=known, deadline=deadline)
        gains, exact, notes = conditioned_gains(result, cells, deadline, advance), result.exact, list(result.notes)
    else:
        notes += problem.encoding.check(problem.pathway)
        if not wanted and len(offered) >= _PANEL:
            wanted = offered
            notes.append(Routine("The gains are about the species of `among=` alone; `about=` names others."))
        targets = [cell for cell in unknown if cell[0] in wanted or not (wanted or cell[0] in problem.assumed)]
        gains = dict(forecast_gains(problem, cells, targets))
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


def _species(problem: Problem, names: Iterable[str] | None) -> set[str]:
    names = [names] if isinstance(names, str) else names or ()
    return {species_named(problem.pathway, name, None) or name for name in names}


def _ranked(problem: Problem, gains: dict[str, Gain]) -> tuple[Suggestion, ...]:
    """Rank by the error removed, where that is known, and else by information."""
    names, ranked = list(problem.pathway.species_index), list[Suggestion]()
    merits = {
        species: (gain.by_step if gain.error_removed is None else gain.error_removed).round(_DIGITS + 2)
        for species, gain in gains.items()
    }
    for rank, species in enumerate(sorted(gains, key=lambda name: (-round(merits[name].sum(), _DIGITS), name)), 1):
        gain, merit = gains[species], merits[species]
        by_step = gain.by_step.round(_DIGITS)
        step = int(merit.round(_DIGITS).argmax()) if by_step.any() else None
        ranked.append(
            Suggestion(
                rank,
                species,
                round(float(gain.by_step.sum()), _DIGITS),
                step,
                None if step is None else problem.times[step],
                tuple(by_step.tolist()),
                tuple(names[row] for row in gain.informs),
                None if gain.error_removed is None else round(float(merit.sum()), _DIGITS),
            )
        )
    return tuple(ranked)
