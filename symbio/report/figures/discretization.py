"""Level bands over the raw data, and the choice of their number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.colours import BLUE, INK, ORANGE, WHITE, level_scale
from symbio.report.plans import Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.wording.phrases import amount, fold, when, with_unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from symbio.discretization import Discretization, Levels

_PALE = 0.55


def value_text(value: float, levels: Levels | None) -> str:
    if levels and levels.baseline_level is not None:
        return fold(value)
    return amount(value, levels.unit if levels else None)


def quantity(levels: Levels) -> str:
    return with_unit("Concentration", levels.unit) if levels.baseline_level is None else "Fold change from baseline"


def value_axis(axes: Axes, levels: Levels, values: Sequence[float]) -> list[float]:
    """Scale the vertical axis to hold the values and all edges, and return the bounds of the levels on it."""
    low, high = min(*values, *levels.edges, *levels.centres), max(*values, *levels.edges, *levels.centres)
    if levels.log:
        margin = max(high / low, 2) ** 0.06
        charts.logarithmic(axes, low / margin, high * margin)
    else:
        axes.set_ylim(low - 0.06 * (high - low or 1), high + 0.06 * (high - low or 1))
    return [axes.get_ylim()[0], *levels.edges, axes.get_ylim()[1]]


def discretization(result: Discretization, names: Names) -> Iterator[Plan]:
    yield from level_charts(result, names)
    if names.pathway:
        yield _map(result, names)


def level_charts(result: Discretization, names: Names) -> Iterator[Chart]:
    cut = first_of(min(len(result.series), charts.MOST_PANELS), len(result.series), "series first")
    caption = "Each point is a value as it was read, and each circle the mean of one time step." + cut
    yield Chart("bands", "Level bands over the data", caption, lambda: _bands(result, names))
    if len(result.scores) > 1:
        caption = "The estimated log marginal likelihood of the hidden Markov model. Higher is better."
        yield Chart("count", "The number of levels", caption, lambda: _count(result))


def _bands(result: Discretization, names: Names) -> Figure:
    shown, levels, scale = result.series[: charts.MOST_PANELS], result.levels, level_scale(result.levels)
    several = len({series.experiment for series in shown}) > 1
    titles = [names.species(one.species) + f", {one.experiment}" * several for one in shown]
    legend = [*charts.swatches(scale, _PALE), charts.key("value", "."), charts.key("step's mean", "o", face=WHITE)]
    figure, panels = charts.panels(titles, with_unit("Time", result.time_unit), quantity(levels), legend, scale.title)
    values, times = (np.concatenate([getattr(series, name) for series in shown]) for name in ("values", "times"))
    for axes, series in zip(panels, shown, strict=True):
        spanned = values if levels.baseline_level is None else series.values
        bounds = value_axis(axes, levels, [spanned.min(), spanned.max()])
        for level, colour in enumerate(scale.colours):
            axes.axhspan(bounds[level], bounds[level + 1], color=colour, alpha=_PALE, linewidth=0)
        means = [one for one in result.observations if (one.experiment, one.species) == series[:2]]
        at = [result.times[one.step] for one in means]
        axes.plot(at, [one.value for one in means], "o-", color=INK, mfc=WHITE, ms=4.5, mew=0.7, linewidth=0.6)
        axes.plot(series.times, series.values, ".", color=INK, ms=2.5, rasterized=len(series.times) > 300)
        charts.time_axis(axes, times)
    return figure


def _count(result: Discretization) -> Figure:
    figure, box = charts.sheet((3.8, 2.1), 0.85, 0.5, [charts.key("used", "o", colour=ORANGE)])
    axes = figure.add_axes(box, xlabel="Number of levels", ylabel=f"Score ({result.method}, nats)")
    counts, used = sorted(result.scores), result.levels.count
    axes.plot(counts, [result.scores[count] for count in counts], "o-", color=BLUE, markersize=4)
    if used in result.scores:
        axes.plot(used, result.scores[used], "o", color=ORANGE, markersize=9, markeredgecolor=INK)
    axes.set_xticks(counts)
    return figure


def _map(result: Discretization, names: Names) -> Map:
    experiments = list(dict.fromkeys(one.experiment for one in result.observations))
    seen = {(one.experiment, one.step, one.species): one for one in result.observations}
    places = [(experiment, step) for experiment in experiments for step in range(len(result.times))]

    def frame(experiment: str, step: int) -> Frame:
        def mark(key: str) -> Mark:
            one = seen.get((experiment, step, key))
            return Mark(one.level, "heavy", value_text(one.value, result.levels)) if one else Mark()

        prefix = f"{experiment}:" * (len(experiments) > 1)
        return Frame(f"{prefix}{step}", f"{prefix} {when(step, result.times[step], result.time_unit)}".strip(), mark)

    details = {
        (one.species, frame(*place[:2]).key): Detail(f"Level {one.level}: {result.levels.describe(one.level)}.")
        for place, one in seen.items()
    }
    return Map(
        "The measured levels on the pathway.",
        names,
        [frame(*place) for place in places],
        level_scale(result.levels),
        {"heavy": "measured", "none": "not measured then"},
        lambda *_: details,
        start=len(result.times) - 1,
        focus={series.species: 1 for series in result.series},
    )
