"""Level bands over the raw data, and the choice of their number."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.charts import Pen
from symbio.report.colours import BLUE, INK, ORANGE, level_scale, paler
from symbio.report.plans import Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Plot, Scene
from symbio.wording.phrases import amount, fold, when, with_unit

if TYPE_CHECKING:
    from symbio.discretization import Discretization, Levels

_PALE = 0.55


def value_text(value: float, levels: Levels | None) -> str:
    if levels and levels.baseline_level is not None:
        return fold(value)
    return amount(value, levels.unit if levels else None)


def quantity(levels: Levels) -> str:
    return with_unit("Concentration", levels.unit) if levels.baseline_level is None else "Fold change from baseline"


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


def _bands(result: Discretization, names: Names) -> Scene:
    shown, levels, scale = result.series[: charts.MOST_PANELS], result.levels, level_scale(result.levels)
    scale = scale._replace(colours=tuple(paler(colour, _PALE) for colour in scale.colours))
    several = len({series.experiment for series in shown}) > 1
    value, mean = Pen(INK, "o", size=1.5), Pen(INK, "o", 0.8, size=6, hollow=True)
    values, times = (np.concatenate([getattr(series, name) for series in shown]) for name in ("values", "times"))
    x, plots = axes.of_times(times), []
    for series in shown:
        spanned = np.append(
            values if levels.baseline_level is None else series.values, (*levels.edges, *levels.centres)
        )
        y = axes.logarithmic(spanned) if levels.log else axes.spanning(spanned)
        bounds = pairwise((y.start, *levels.edges, y.end))
        bands = (charts.band(x[:2], *ends, colour) for ends, colour in zip(bounds, scale.colours, strict=True))
        means = [one for one in result.observations if (one.experiment, one.species) == series[:2]]
        steps = mean([result.times[one.step] for one in means], [one.value for one in means])
        title = names.species(series.species) + (f", {series.experiment}" if several else "")
        plots.append(Plot(x, y, [*bands, *steps, *value(series.times, series.values)], title))
    legend = [*charts.swatches(scale), ("value", value), ("step's mean", mean)]
    return charts.panels(plots, with_unit("Time", result.time_unit), quantity(levels), legend, scale.title)


def _count(result: Discretization) -> Scene:
    counts, scores = zip(*sorted(result.scores.items()), strict=True)
    used, count = Pen(ORANGE, "o", size=11), result.levels.count
    marks = [*used(count, result.scores.get(count, np.nan)), *Pen(BLUE, "o", 1.8)(counts, scores)]
    x = axes.spanning(counts, "Number of levels", 15, whole=True)
    y = axes.spanning(scores, f"Score ({result.method}, nats)")
    return charts.sheet(Plot(x, y, marks, size=365 + 200j), [("used", used)])


def _map(result: Discretization, names: Names) -> Map:
    experiments = list(dict.fromkeys(one.experiment for one in result.observations))
    seen = {(one.experiment, one.step, one.species): one for one in result.observations}
    places = [(experiment, step) for experiment in experiments for step in range(len(result.times))]

    def frame(experiment: str, step: int) -> Frame:
        def mark(key: str) -> Mark:
            one = seen.get((experiment, step, key))
            return Mark(one.level, "heavy", value_text(one.value, result.levels)) if one else Mark()

        prefix = f"{experiment}:" if len(experiments) > 1 else ""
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
