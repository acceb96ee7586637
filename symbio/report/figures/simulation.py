"""Simulated time courses, or a steady state."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.charts import Pen
from symbio.report.colours import BLUE
from symbio.report.plans import Chart, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Plot, Scene
from symbio.wording.phrases import with_unit

if TYPE_CHECKING:
    from symbio.simulation import Simulation

_MOST_POINTS = 30
"""More points than this are drawn as a line alone."""


def simulation(result: Simulation, names: Names) -> Iterator[Plan]:
    one_unit = len(set(result.units)) == 1
    quantity = with_unit("Value", result.units[0] if one_unit else None)
    labels = [
        with_unit(names.species(key), None if one_unit else unit)
        for key, unit in zip(result.species, result.units, strict=True)
    ]
    values = np.nan_to_num(result.values, posinf=0, neginf=0)
    change = np.ptp(values, axis=0) / np.maximum(abs(values).max(0), 1e-300)
    shown = sorted(np.argsort(-change, kind="stable")[: charts.MOST_PANELS].tolist())

    def courses() -> Scene:
        x, pen = axes.of_times(result.times), Pen(BLUE, "o" if len(result.times) <= _MOST_POINTS else None, 1.5, size=3)
        plots = []
        for at in shown:
            course = result.values[:, at]
            # One that hardly moves is drawn from zero, or it would seem to move much.
            y = axes.spanning([0, 1.15 * values[:, at].mean()] if change[at] < 0.01 else course)
            plots.append(Plot(x, y, list(pen(result.times, course)), labels[at]))
        return charts.panels(plots, with_unit("Time", result.time_unit), quantity)

    if len(result.times) > 1:
        caption = (
            "Time 0 is the steady state before the pulse."
            if result.kind == "pulse"
            else "From the model's own kinetics."
        )
        yield Chart(
            "courses",
            result.kind.capitalize(),
            caption + first_of(len(shown), len(labels), "species that change most"),
            courses,
        )
    else:
        found = sorted(
            (at for at in range(len(labels)) if np.isfinite(result.values[0, at])), key=lambda at: -values[0, at]
        )
        lengths = {labels[at]: float(values[0, at]) for at in found[: charts.MOST_CELLS]}
        caption = "From the model's own kinetics." + first_of(len(lengths), len(labels), "species highest")
        yield Chart("state", result.kind.capitalize(), caption, lambda: charts.plain_bars(lengths, quantity))
