"""The kinds of chart that views share. Sizes are in inches, and margins are worked out, which is far quicker than
Matplotlib's automatic layout."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike, NDArray

from symbio.presentation.blocks import Table
from symbio.report.colours import BLUE, FAINT, GREY, INK, ORANGE, WHITE, Scale, ink_on
from symbio.report.maps.labels import text_width
from symbio.wording.phrases import shortened

MOST_PANELS = 16
MOST_CELLS = 60
"""Along one side of a heat map."""
MOST_BARS = 25
_LONGEST_BAR_LABEL = 80
_LEAST_FOLD = 1e-6


def _inches(texts: Sequence[str], size: float = 9) -> float:
    return max((text_width(text, size) for text in texts), default=0) * 1.12 / 72  # DejaVu Sans, the fallback, is wider


def swatches(scale: Scale, alpha: float = 1) -> list[Patch]:
    pairs = zip(scale.meanings, scale.colours, strict=True)
    return [
        Patch(facecolor=colour, edgecolor=FAINT, linewidth=0.5, alpha=alpha, label=meaning) for meaning, colour in pairs
    ][::-1]


def key(label: str, marker: str = "", line: Any = "none", colour: str = INK, face: str | None = None) -> Artist:
    """Return an entry of a legend."""
    return Line2D([], [], label=label, marker=marker, linestyle=line, color=colour, markerfacecolor=face, markersize=4)


def sheet(
    size: tuple[float, float], left: float, bottom: float, legend: Sequence[Artist] = (), title: str = ""
) -> tuple[Figure, tuple[float, float, float, float]]:
    """Return a figure with room for a drawing of this size and a legend on its right, and the drawing's rectangle."""
    room = _inches([title, *(f"MMM {each.get_label()}" for each in legend)]) + 0.15 if legend else 0.1
    width, height = left + size[0] + 0.15 + room, max(bottom + size[1] + 0.15, 0.2 * len(legend) + 0.5)
    figure = Figure((width, height))
    if legend:
        corner = (width - room) / width, 1 - 0.08 / height
        figure.legend(handles=legend, loc="upper left", bbox_to_anchor=corner, title=title or None, alignment="left")
    return figure, (left / width, 1 - (size[1] + 0.15) / height, size[0] / width, size[1] / height)


def panels(
    titles: Sequence[str], x: str, y: str, legend: Sequence[Artist] = (), legend_title: str = ""
) -> tuple[Figure, list[Axes]]:
    """Return small axes in a grid, one for each title."""
    across = min(len(titles), 3 if len(titles) in (5, 6, 9) else 4) or 1
    down = max(math.ceil(len(titles) / across), 1)
    cell = (2.1, 1.6) if len(titles) > 4 else (min(3.6, 8.4 / across), 2.1)
    size = cell[0] * across, cell[1] * down
    figure, (left, bottom, width, height) = sheet(size, 0.3, 0.25, legend, legend_title)
    unit_x, unit_y, found = width / size[0], height / size[1], []
    for at, title in enumerate(titles):
        corner = (
            left + (at % across * cell[0] + 0.5) * unit_x,
            bottom + ((down - 1 - at // across) * cell[1] + 0.28) * unit_y,
        )
        axes = figure.add_axes((*corner, (cell[0] - 0.56) * unit_x, (cell[1] - 0.5) * unit_y))
        axes.set_title(shortened(title, round(13 * cell[0])), y=1, pad=3, loc="left")
        axes.tick_params(labelsize=7.5, length=2.5, pad=1.5)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0, 0)  # or Matplotlib measures every tick, to place a label that is empty
            axis.set_major_locator(MaxNLocator(4, steps=(1, 2, 5, 10)))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.6g}"))
        found.append(axes)
    figure.text(left + width / 2 + 0.2 * unit_x, bottom - 0.08 * unit_y, x, ha="center", va="center")
    figure.text(0.17 * unit_x, bottom + height / 2, y, ha="center", va="center", rotation=90)
    return figure, found


def logarithmic(axes: Axes, low: float, high: float, along: str = "y") -> None:
    """Put an axis on a log scale, with a few plain numbers whatever its range."""
    axes.set(**{f"{along}scale": "log", f"{along}lim": (low, high)})
    axis, span = axes.yaxis if along == "y" else axes.xaxis, high / low
    axis.set_major_locator(
        MaxNLocator(4) if span < 6 else LogLocator(subs=(1, 2, 5) if span < 80 else (1,), numticks=5)
    )
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.6g}"))


def time_axis(axes: Axes, times: ArrayLike) -> None:
    """Fit the horizontal axis to the times, on a log scale past the first where most would crowd at the start."""
    distinct = np.unique(times)
    if len(distinct) > 4 and distinct[0] >= 0 and np.median(distinct) < distinct[-1] / 12:
        first, last = math.ceil(math.log10(distinct[distinct > 0][0])), math.floor(math.log10(distinct[-1]))
        first = max(first, last - 2)
        axes.set_xscale("symlog", linthresh=10.0**first, linscale=0.7)
        ticks = [0, *(10.0**power for power in range(first, last + 1))]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlim(-0.2 * 10.0**first, 1.3 * distinct[-1])
    else:
        margin = 0.05 * (np.ptp(distinct) or 1)
        axes.set_xlim(distinct[0] - margin, distinct[-1] + margin)


def heat_map(
    classes: ArrayLike,
    scale: Scale,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    marks: Mapping[tuple[str, str], ArrayLike] | None = None,
    blank: str = "no answer",
) -> Figure:
    """Colour each cell by its class, or leave it white for -1. `marks` has a mask for each marker and its meaning."""
    grid = np.asarray(classes, int)
    down, across = ([shortened(name, 40) for name in names] for _, names in (rows, columns))
    cell = min(0.24, 8.5 / len(down)), min(0.5 if len(across) <= 12 else 0.24, 8.5 / len(across))
    upright = _inches(across, 8) > cell[1]
    masks = {kind: np.asarray(mask, bool) for kind, mask in (marks or {}).items() if np.any(mask)}
    blanks = swatches(Scale("", (blank,), (WHITE,))) * bool((grid < 0).any())
    legend = [*swatches(scale), *blanks, *(key(meaning, marker) for marker, meaning in masks)]
    margins = _inches(down, 8) + 0.45, (_inches(across, 8) if upright else 0.12) + 0.42
    figure, box = sheet((cell[1] * len(across), cell[0] * len(down)), *margins, legend, scale.title)
    axes = figure.add_axes(box, ylabel=rows[0], xlabel=columns[0], frame_on=False)
    colours, edges = (WHITE, *scale.colours), [np.arange(count + 1) - 0.5 for count in grid.shape[::-1]]
    palette = ListedColormap(colours)
    axes.pcolormesh(*edges, grid, cmap=palette, vmin=-1.5, vmax=len(colours) - 1.5, edgecolors="#dddddd", linewidth=0.3)
    for (marker, _), mask in masks.items():
        inks = [ink_on(colours[level + 1]) for level in grid[mask]]
        ys, xs = np.nonzero(mask)
        axes.scatter(xs, ys, s=60 * min(cell), c=inks, marker=marker, linewidths=0.8)
    # Plain text is several times quicker than ticks.
    axes.set(xticks=[], yticks=[])
    for row, name in enumerate(down):
        axes.text(-0.5 - 0.05 / cell[1], row, name, size=8, ha="right", va="center")
    for column, name in enumerate(across):
        axes.text(column, len(down) - 0.5 + 0.05 / cell[0], name, size=8, ha="center", va="top", rotation=90 * upright)
    axes.yaxis.labelpad, axes.xaxis.labelpad = (72 * (margin - 0.3) for margin in margins)
    axes.set_ylim(len(down) - 0.5, -0.5)
    return figure


def bars(names: Sequence[str], parts: Scale, lengths: Sequence[Sequence[float]], quantity: str) -> Figure:
    """Draw a bar for each name, from the top down, stacked from one row of `lengths` for each of the `parts`."""
    names = [shortened(name, _LONGEST_BAR_LABEL) for name in names]
    legend = swatches(parts)[::-1] if len(parts.meanings) > 1 else []
    figure, box = sheet((4.5, 0.23 * len(names) + 0.1), _inches(names) + 0.25, 0.5, legend, parts.title)
    axes, start = figure.add_axes(box, xlabel=quantity, ylim=(len(names) - 0.4, -0.6)), np.zeros(len(names))
    for row, colour in zip(lengths, parts.colours, strict=True):
        axes.barh(range(len(names)), row, 0.7, start, color=colour, edgecolor=GREY, linewidth=0.4)
        start = start + row
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    if all(isinstance(length, int) for row in lengths for length in row):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def plain_bars(lengths: Mapping[str, float], quantity: str) -> Figure:
    return bars(list(lengths), Scale("", ("",), (BLUE,)), [list(lengths.values())], quantity)


def scatter(
    groups: Mapping[tuple[str, str, str], Sequence[tuple[float, float]]], x: str, y: str
) -> tuple[Figure, Axes]:
    """Draw groups of points, each under its meaning, marker and colour. The legend counts them."""
    legend = [
        key(f"{name} ({len(points):,})", marker, colour=colour) for (name, marker, colour), points in groups.items()
    ]
    figure, box = sheet((3.9, 3.2), 0.7, 0.55, legend)
    axes = figure.add_axes(box, xlabel=x, ylabel=y)
    for (_, marker, colour), points in groups.items():
        xs, ys = np.reshape(points, (-1, 2)).T
        axes.plot(xs, ys, marker, color=colour, markersize=4.5, alpha=0.8, rasterized=len(points) > 3000)
    return figure, axes


def ranges(
    names: Sequence[str],
    spans: NDArray | Sequence[Sequence[float | None]],
    quantity: str,
    others: Mapping[str, ArrayLike] | None = None,
    log: bool = True,
) -> Figure:
    """Draw a row for each name, from its (estimate, low, high). `others` are further values to mark, by meaning."""
    names, rows = [shortened(name, _LONGEST_BAR_LABEL) for name in names], np.arange(len(names))
    estimate, low, high = np.array(spans, float).T
    beside = {meaning: np.array(values, float) for meaning, values in (others or {}).items()}
    styles = dict(zip(beside, (("D", ORANGE), ("x", INK)), strict=False))
    marked = [meaning for meaning, values in beside.items() if np.isfinite(values).any()]
    legend = [key("estimate and 80% interval", "o", "-", BLUE)]
    legend += [key(meaning, styles[meaning][0], colour=styles[meaning][1]) for meaning in marked]
    figure, box = sheet((4.5, 0.21 * len(names) + 0.1), _inches(names) + 0.25, 0.5, legend)
    axes = figure.add_axes(box, xlabel=quantity, ylim=(len(names) - 0.4, -0.6))
    axes.hlines(rows, low, high, color=BLUE, linewidth=1.4)
    axes.plot(estimate, rows, "o", color=BLUE, markersize=4.5)
    for meaning in marked:
        axes.plot(beside[meaning], rows, styles[meaning][0], color=styles[meaning][1], markersize=4.5)
    if log:
        values = np.concatenate([low, high, *beside.values(), [1]])
        values = values[values > 0]
        logarithmic(axes, max(values.min(), _LEAST_FOLD) / 1.1, min(values.max(), 1 / _LEAST_FOLD) * 1.1, "x")
        axes.axvline(1, color=FAINT, linewidth=0.8, zorder=0)
    axes.set_yticks(rows, names)
    axes.tick_params(axis="y", length=0)
    return figure


def agreement(truths: ArrayLike, spans: ArrayLike, x: str, y: str, noise: float = 1) -> Figure:
    """Draw each predicted fold change, given as (estimate, low, high), against the true one, which may be noisy."""
    truth, (estimate, low, high) = np.array(truths, float), np.array(spans, float).T
    inside, points = (low / noise <= truth) & (truth <= high * noise), np.column_stack([truth, estimate])
    groups = {
        ("inside its 80% interval", "o", BLUE): points[inside].tolist(),
        ("outside it", "x", ORANGE): points[~inside].tolist(),
    }
    figure, axes = scatter(groups, x, y)
    axes.vlines(truth, low, high, color=FAINT, linewidth=0.5, zorder=0, rasterized=len(truth) > 3000)
    ends = max(min(points.min(), 0.5), _LEAST_FOLD) / 1.2, min(max(points.max(), 2), 1 / _LEAST_FOLD) * 1.2
    axes.plot(ends, ends, color=GREY, linewidth=0.7, zorder=1)
    logarithmic(axes, *ends)
    logarithmic(axes, *ends, "x")
    return figure


def table_figure(table: Table) -> Figure:
    lines = [[shortened(text, 60) for text in row] for row in table.texts(table.rows[:MOST_CELLS])]
    starts = np.cumsum([0.15, *(1.1 * _inches(column) + 0.2 for column in zip(*lines, strict=True))])
    figure = Figure((max(starts[-1], 3), 0.2 * len(lines) + 0.55))
    inches, top = figure.dpi_scale_trans, 0.2 * len(lines) + 0.3
    for row, line in enumerate(lines):
        for start, text in zip(starts, line, strict=False):
            figure.text(start, top - 0.2 * row, text, transform=inches, weight="normal" if row else "bold")
    figure.text(0.15, 0.15, f"{len(lines) - 1:,} of {len(table.rows):,} rows", transform=inches, color=GREY)
    return figure
