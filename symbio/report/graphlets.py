"""Figures of the graphlet catalogue and of comparisons, which users take as Matplotlib's own."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from symbio.graphlets import Catalogue, Comparison, Graphlet, catalogue
from symbio.graphlets.net import CONSUMED, PRODUCED, READ
from symbio.report.charts import MOST_BARS
from symbio.report.colours import BLUE, INK, ORANGE
from symbio.report.scenes.figure import house_style
from symbio.wording.phrases import shortened

_RADIUS = 0.105
_MOST_LABELS = 80
_MOST_NUMBERS = 12
_LEGEND = "Circles are species and squares reactions. Blue arcs with two heads are read arcs."


@house_style()
def catalogue_figure(listed: Catalogue) -> Figure:
    """Draw every graphlet, with its orbit's number on each node."""
    across = max(math.ceil(math.sqrt(len(listed.graphlets))), min(len(listed.graphlets), 4))
    down = math.ceil(len(listed.graphlets) / across)
    width, height = 1.25 * max(across, 5), 1.15 * down
    figure = Figure(figsize=(width, height + 0.55))
    axes = figure.add_axes((0, 0, 1, height / (height + 0.55)), xlim=(0, width), ylim=(height, 0))
    drawing = _Drawing()
    for n, graphlet in enumerate(listed.graphlets):
        x, y = 1.25 * (n % across + 0.5 + max(5 - across, 0) / 2), 1.15 * (n // across + 0.55)
        axes.text(x, y - 0.48, f"G{graphlet.number}", ha="center", va="center", size=7, weight="bold", color=INK)
        for orbit, at in drawing.add(graphlet, x, y):
            axes.text(*at, str(orbit), ha="center", va="center_baseline", size=6.5 if orbit < 1000 else 5.2)
    drawing.finish(axes)
    sizes = f"{len(listed.graphlets)} graphlets, with the numbers of their {len(listed.orbits):,} orbits."
    legend = _LEGEND if listed.graphlets[-1].has_read_arcs else _LEGEND.partition(" Blue")[0]
    figure.text(0.5, 1 - 0.1 / (height + 0.55), f"{sizes}\n{legend}", ha="center", va="top", size=9)
    return figure


@house_style()
def heat_map(result: Comparison) -> Figure:
    """Draw gdda_present for all pairs in the order of their clustering, under its tree."""
    from scipy.cluster.hierarchy import leaves_list

    order, count = leaves_list(result.tree), len(result.nets)
    values, labelled = result.matrix()[np.ix_(order, order)], count <= _MOST_LABELS
    side = min(11.0, max(3.5, count * (0.5 if count <= _MOST_NUMBERS else 0.16)))
    names = [shortened(result.names[n]) for n in order]
    margin = 0.4 + 0.072 * max(map(len, names)) * labelled
    width, height = margin + side + 1.1, margin + side * 1.18 + 0.45
    figure = Figure(figsize=(width, height))

    def box(left: float, bottom: float, across: float, up: float) -> Axes:
        return figure.add_axes((left / width, bottom / height, across / width, up / height))

    axes, above = box(margin, margin, side, side), box(margin, margin + side, side, 0.18 * side)
    image = axes.imshow(values, cmap="viridis", vmin=min(values.min(), 0.99), vmax=1, interpolation="nearest")
    figure.colorbar(image, box(margin + side + 0.15, margin, 0.16, side), label="gdda_present")
    ticks = range(count if labelled else 0)
    axes.set_xticks(ticks, names[: len(ticks)], rotation=90, size=8)
    axes.set_yticks(ticks, names[: len(ticks)], size=8)
    for (row, column), value in np.ndenumerate(values) if count <= _MOST_NUMBERS else ():
        colour = "black" if value > 0.55 + 0.45 * image.get_clim()[0] else "white"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", size=8, color=colour)
    tops, forks = [(float(x), 0.0) for x in order.argsort()], []
    for left, right, level, _ in result.tree:
        one, other = tops[int(left)], tops[int(right)]
        forks.append([one, (one[0], level), (other[0], level), other])
        tops.append(((one[0] + other[0]) / 2, level))
    above.add_collection(LineCollection(forks, colors=INK, linewidths=0.9 if labelled else 0.4))
    above.set(xlim=(-0.5, count - 0.5), ylim=(0, 1.05 * max(tops[-1][1], 0.01)))
    above.set_title(f"{count:,} pathways, by average linkage", size=10)
    above.set_axis_off()
    return figure


@house_style()
def nearest_figure(result: Comparison) -> Figure:
    """Draw each neighbour's gdda_present, beside that of random nets where it is known."""
    pairs = result.pairs[:MOST_BARS]
    figure = Figure(figsize=(7, 1.5 + 0.28 * len(pairs)), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), xlabel="gdda_present", ylim=(len(pairs) - 0.4, -0.6))
    axes.barh(range(len(pairs)), [pair.gdda_present for pair in pairs], 0.65, color=BLUE)
    if tests := [pair.significance["gdda_present"] for pair in pairs if pair.significance]:
        means, spreads = [test.mean for test in tests], [2 * test.sd for test in tests]
        axes.errorbar(means, range(len(pairs)), xerr=spreads, fmt="o", color=ORANGE, label="random nets ± 2 sd")
        figure.legend(loc="outside lower right", frameon=False)
    axes.set_yticks(range(len(pairs)), [shortened(pair.b) for pair in pairs])
    axes.set_title(f"The {len(pairs)} most like {shortened(result.names[0])}", size=10)
    return figure


@house_style()
def orbits_figure(result: Comparison) -> Figure:
    """Draw the orbits in which two pathways differ most, each with its distance and the nodes that carry it."""
    orbits, width = result.orbits[:MOST_BARS], 9.0
    height = 0.85 * len(orbits) + 0.9
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    drawing, columns = _Drawing(), (3.9, 6.4)
    for x, title in zip((0.15, 2.1, *columns), ("Orbit", "Distance", *map(shortened, result.names)), strict=False):
        axes.text(x, 0.25, title, size=9, weight="bold", va="center")
    for n, one in enumerate(orbits):
        y = 0.85 * n + 0.9
        axes.axhline(y - 0.425, color="#dddddd", linewidth=0.6)
        axes.text(0.15, y, str(one.orbit), size=9, va="center")
        drawing.add(catalogue(read_arcs=True).orbits[one.orbit], 1.25, y, marked=one.orbit)
        axes.barh(y, 1.2 * one.distance, 0.22, left=2.1, color=BLUE)
        axes.text(2.15 + 1.2 * one.distance, y, f"{one.distance:.2f}", size=8, va="center")
        for x, carriers in zip(columns, (one.carriers_a, one.carriers_b), strict=True):
            axes.text(x, y, _carriers(carriers), size=8, va="center")
    drawing.finish(axes)
    caption = f"{_LEGEND} Orange nodes lie in the orbit." if orbits else "No orbit differs."
    axes.text(0.15, height - 0.2, caption, size=8, va="center", color=INK)
    return figure


def comparison_figure(result: Comparison) -> Figure:
    """Draw the figure that suits the kind of comparison."""
    if result.nearest_to is not None:
        return nearest_figure(result)
    return orbits_figure(result) if len(result.nets) == 2 else heat_map(result)


def _carriers(counts: Mapping[str, int]) -> str:
    lines = [f"{shortened(name, 34)}: {count:,}" for name, count in islice(counts.items(), 3)]
    return "\n".join(lines + ([f"and {len(counts) - 3:,} more"] if len(counts) > 3 else [])) or "absent"


class _Drawing:
    """Gathers graphlets, in inches, to draw all their nodes and arcs as three collections."""

    def __init__(self) -> None:
        self.nodes: list[tuple[np.ndarray, str]] = []
        self.lines: list[tuple[np.ndarray, str]] = []
        self.heads: list[tuple[np.ndarray, str]] = []

    def add(self, graphlet: Graphlet, x: float, y: float, marked: int = -1) -> list[tuple[int, tuple[float, float]]]:
        """Put the places in a row above the transitions, and return each node's orbit and position."""
        rows = [
            [(x + (n - (len(side) - 1) / 2) * (0.4 if len(side) < 4 else 0.28), y + up) for n in range(len(side))]
            for side, up in zip(graphlet.orbits, (-0.26, 0.26), strict=True)
        ]
        circle = _RADIUS * 1.12 * np.exp(2j * np.pi * np.arange(28) / 28)
        square = _RADIUS * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
        for row, orbits, outline in zip(rows, graphlet.orbits, (circle, square), strict=True):
            for at, orbit in zip(row, orbits, strict=True):
                self.nodes.append((complex(*at) + outline, ORANGE if orbit == marked else "white"))
        for (place, transition), kind in np.ndenumerate(graphlet.arcs):
            if kind:
                self._arc(complex(*rows[0][place]), complex(*rows[1][transition]), int(kind))
        return list(zip(graphlet.orbits[0] + graphlet.orbits[1], rows[0] + rows[1], strict=True))

    def _arc(self, place: complex, transition: complex, kind: int) -> None:
        along, colour = (transition - place) / abs(transition - place), BLUE if kind == READ else INK
        start = place + 1.12 * _RADIUS * along
        end = transition - _RADIUS * along / max(abs(along.real), abs(along.imag))
        self.lines.append((np.array([start, end]), colour))
        for tip, direction, bit in ((end, along, CONSUMED), (start, -along, PRODUCED)):
            if kind & bit:
                self.heads.append((tip + direction * np.array([0, -0.08 + 0.028j, -0.08 - 0.028j]), colour))

    def finish(self, axes: Axes) -> None:
        axes.set_axis_off()
        if not self.nodes:
            return
        (lines, inks), (heads, tips), (nodes, fills) = (
            ([np.column_stack((points.real, points.imag)) for points, _ in part], [colour for _, colour in part])
            for part in (self.lines, self.heads, self.nodes)
        )
        axes.add_collection(LineCollection(lines, colors=inks, linewidths=0.8))
        axes.add_collection(PolyCollection(heads, facecolors=tips, linewidths=0))
        axes.add_collection(PolyCollection(nodes, facecolors=fills, edgecolors=INK, linewidths=0.8))
