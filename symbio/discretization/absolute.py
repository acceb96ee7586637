"""The absolute scale: one set of concentration levels for all metabolites, learned from the data."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from symbio.chemistry.units import conversion
from symbio.discretization.levels import Levels
from symbio.discretization.result import Discretization, mean_by, put_on_levels
from symbio.discretization.time_steps import TimeSteps, choose_time_steps
from symbio.errors import InputError, require_choice
from symbio.measurements import Data, Measurements, as_courses, for_log_scale, read_measurements
from symbio.progress import Progress
from symbio.wording.phrases import counted

if TYPE_CHECKING:
    from symbio.discretization.hmm import Fit, Method

METHODS = {"vb": "variational free energy", "bic": "BIC", "cs": "Cheeseman-Stutz score"}
_MOST_LEVELS = 8
_LARGEST_LINEAR = 1e100
RESOLUTION = 0.03
"""No level is narrower than this error: in ln units, or on a linear scale as a share of the values' spread."""


def discretize(
    measurements: Data,
    *,
    levels: int | Levels | None = None,
    steps: int = 10,
    log: bool = True,
    method: Method = "vb",
    smooth: bool = False,
    min_levels: int = 1,
    restarts: int = 0,
    seed: int = 0,
    time_steps: TimeSteps | None = None,
    progress: Progress | None = None,
) -> Discretization:
    """Learn levels that all metabolites share, and pool time into at most `steps` steps.

    `method` scores each number of levels from `min_levels` to 8, unless `levels` fixes the number or gives
    the levels themselves. A value's level follows from the edges alone; with `smooth`, as in Synnaeve et al. 2011, it
    is the hidden state, which heeds the neighbouring times too. `seed` matters only when `restarts` adds random starts.
    Levels are fitted to the `log` of the values, unless that is False. `time_steps` are used in place of new ones.

    The result's columns are `experiment`, `species`, `step`, `time`, `value`, `level` and the level's `meaning`.
    """
    require_choice("method", method, METHODS)
    measurements = as_courses(read_measurements(measurements))
    usable = for_log_scale(measurements) if log else measurements
    usable, unit = _in_one_unit(usable, levels.unit if isinstance(levels, Levels) else None)
    series = [one for one in usable.series if len(one.times)]
    if not series:
        raise InputError(f"The data hold no values{' above zero, which a log scale needs' if log else ''}.")
    means = [mean_by(one.times, one.values) for one in series]
    scaled = [(times, np.log(values) if log else values) for times, values in means]
    shared_steps = time_steps or choose_time_steps(scaled, steps)

    def on(bands: Levels) -> Discretization:
        levelled = (put_on_levels(one, bands, shared_steps) for one in series)
        return Discretization(bands, shared_steps, tuple(levelled), usable.time_unit, notes=usable.notes)

    if isinstance(levels, Levels):
        return on(levels)

    # These load compiled code, which given levels and the relative scale do without.
    from symbio.discretization.hmm import Chains
    from symbio.discretization.selection import fit_counts

    least, most = (min_levels, max(min_levels, _MOST_LEVELS)) if levels is None else (levels, levels)
    if least < 1:
        raise InputError(f"The number of levels must be at least 1, not {least}.")
    courses = [values for _, values in scaled]
    if not log and max(np.abs(values).max() for values in courses) > _LARGEST_LINEAR:
        raise InputError(f"Values past {_LARGEST_LINEAR:g} can be fitted only on a log scale.")
    chains = Chains(courses, RESOLUTION * (1.0 if log else float(np.concatenate(courses).std())))
    # Finer fits give good starts to coarser ones, so they are made even when the number of levels is fixed.
    fits = fit_counts(chains, max(most, _MOST_LEVELS), method, restarts=restarts, seed=seed, progress=progress)
    scores = {count: fit.score for count, fit in fits.items() if least <= count <= most}
    count = max(scores, key=scores.__getitem__, default=len(fits))

    notes = list(usable.notes)
    if count < least:
        notes.append(
            f"The data hold only {counted(count, 'different value')}, too few for {least} levels. "
            "The levels that hold no data are assumed."
        )
    elif count == most > least:
        notes.append(
            f"The score was best at {most} levels, the most that were tried. `levels=` sets a finer or coarser scale."
        )
    learned = on(_bands(fits[count], max(least - count, 0), log, unit))
    if smooth and count >= least:
        states = np.split(fits[count].states, chains.bounds[1:-1])
        smoothed = (
            one._replace(levels=path[np.searchsorted(times, one.times)])
            for one, (times, _), path in zip(learned.series, means, states, strict=True)
        )
        learned = replace(learned, series=tuple(smoothed), smooth=True)
        notes.append("Levels are hidden states, so a value near an edge can lie on the other side of it.")
    return replace(learned, method=method, scores=scores, notes=tuple(notes))


def _in_one_unit(measurements: Measurements, wanted: str | None) -> tuple[Measurements, str | None]:
    if not measurements.series:
        return measurements, wanted
    first = measurements.series[0]
    unit, holder = (wanted, "the levels") if wanted else (first.unit, f'"{first.name}"')
    converted = []
    for series in measurements.series:
        factor = 1.0 if series.unit == unit else conversion(series.unit, unit)
        if factor is None:
            raise InputError(
                f'"{series.name}" ({series.unit or "no unit"}) cannot be put on one scale with {holder} '
                f'({unit or "no unit"}). Use `scale="relative"`, or name a missing unit with `unit=`.'
            )
        converted.append(replace(series, values=series.values * factor, unit=unit))
    return replace(measurements, series=tuple(converted)), unit


def _bands(fit: Fit, empty: int, log: bool, unit: str | None) -> Levels:
    """Order a fit's levels by mean and part them by edges, so that a higher value never has a lower level."""
    order = np.argsort(fit.means)
    means, deviations, weights = fit.means[order], fit.deviations[order], fit.counts.weights[order]
    edges = []
    for low in range(len(means) - 1):
        # Between two means one weighted density only falls and the other only rises, so they cross at most once.
        pair = slice(low, low + 2)
        grid = means[low] + np.linspace(0.1, 0.9, 200) * (means[low + 1] - means[low])
        densities = (
            np.log(weights[pair] / deviations[pair]) - ((grid[:, None] - means[pair]) / deviations[pair]) ** 2 / 2
        )
        edges.append(float(np.interp(0, densities[:, 1] - densities[:, 0], grid)))

    centres = means.tolist()
    stride = math.log(3) if log else float(np.abs(means).max()) or 1.0
    for added in range(empty):
        if log and added % 2:
            edges.insert(0, centres[0] - stride / 2)
            centres.insert(0, centres[0] - stride)
        else:
            edges.append(centres[-1] + stride / 2)
            centres.append(centres[-1] + stride)
    restore = math.exp if log else float
    return Levels(tuple(map(restore, centres)), tuple(map(restore, edges)), log, unit)
