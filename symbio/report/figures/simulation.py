"""Simulated time courses, or a steady state."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.colours import BLUE
from symbio.report.plans import Chart, Plan, first_of
from symbio.wording.phrases import with_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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

    def courses() -> Figure:
        figure, panels = charts.panels([labels[at] for at in shown], with_unit("Time", result.time_unit), quantity)
        for axes, at in zip(panels, shown, strict=True):
            axes.plot(
                result.times,
                result.values[:, at],
                ".-" if len(result.times) <= _MOST_POINTS else "-",
                color=BLUE,
                linewidth=1.1,
            )
            charts.time_axis(axes, result.times)
            if change[at] < 0.01 and values[:, at].any():
                axes.set_ylim(*sorted((0, 1.2 * values[:, at].mean())))
        return figure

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
