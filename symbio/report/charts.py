"""The kinds of chart that results share. Sizes are in pixels."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symbio.presentation.blocks import Table
from symbio.report.colours import BLUE, FAINT, GREY, INK, ORANGE, WHITE, Scale, ink_on
from symbio.report.scenes import axes
from symbio.report.scenes.axes import Axis
from symbio.report.scenes.scene import TEXT, Mark, Plot, Scene, widest
from symbio.report.scenes.shapes import Box, Dots, Line, Marker, Polygons, Shape, Words
from symbio.wording.phrases import shortened

MOST_PANELS = 16
MOST_CELLS = 60
"""Along one side of a heat map."""
MOST_BARS = 25
_LONGEST_BAR_LABEL = 80
_MARGIN, _ROW, _SAMPLE = 14, 19, 24


class Pen(NamedTuple):
    """How a series looks: a line, markers, or both."""

    colour: str = INK
    marker: Marker | None = None
    width: float = 0
    dashed: bool = False
    size: float = 5
    hollow: bool = False

    def __call__(self, xs: ArrayLike, ys: ArrayLike) -> Iterator[Line | Dots]:
        if self.width:
            yield Line(_points(xs, ys), self.colour, self.width, self.dashed)
        if self.marker:
            yield Dots(_points(xs, ys), self.marker, WHITE if self.hollow else self.colour, self.colour, self.size)


RULE = Pen(FAINT, width=0.9)
Legend = Sequence[tuple[str, Pen | str]]
"""Each meaning, with its pen or its colour."""
Masks = Mapping[tuple[Marker, str], ArrayLike]
"""For each marker and its meaning, the cells of a heat map that bear it."""


def _points(xs: ArrayLike, ys: ArrayLike) -> NDArray:
    points = np.empty(np.broadcast(xs, ys).shape, complex)
    points.real, points.imag = xs, ys
    return np.atleast_1d(points)


def band(xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, colour: str) -> Polygons:
    edges = np.array([_points(xs, lows), _points(xs, highs)])
    below, above = edges[:, np.isfinite(edges).all(0)]
    return Polygons([np.append(below, above[::-1])], colour)


def _rectangles(corners: NDArray, widths: ArrayLike, height: float) -> NDArray:
    return corners[:, None] + np.multiply.outer(widths, (0, 1, 1, 0)) + 1j * height * np.array((0, 0, 1, 1))


def _strokes(starts: NDArray, ends: NDArray, colour: str, width: float) -> Line:
    return Line(np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel(), colour, width)


def swatches(scale: Scale) -> Legend:
    """Return the entries of a scale, the highest first."""
    return list(zip(scale.meanings, scale.colours, strict=True))[::-1]


def _with_legend(size: complex, shapes: Sequence[Shape], plots: Sequence[Plot], legend: Legend, title: str) -> Scene:
    """Set the legend on the right of a drawing of this size."""
    at, key = complex(size.real + _MARGIN, _MARGIN + _ROW / 2), list[Shape]()
    if legend and title:
        key.append(Words(at, title, anchor="start"))
        at += 1j * _ROW
    for meaning, look in legend:
        if isinstance(look, str):
            key.append(Box(at + _SAMPLE / 2, _SAMPLE + 11j, look, FAINT, 0.6))
        else:
            key += look._replace(marker=None)((at.real, at.real + _SAMPLE), at.imag)
            key += look._replace(width=0)(at.real + _SAMPLE / 2, at.imag)
        key.append(Words(at + _SAMPLE + 8, meaning, anchor="start"))
        at += 1j * _ROW
    room = max(widest([title]), _SAMPLE + 8 + widest([meaning for meaning, _ in legend])) + _MARGIN if legend else 0
    return Scene(complex(size.real + _MARGIN + room, max(size.imag, at.imag)), [*shapes, *key], plots)


def sheet(plot: Plot, legend: Legend = (), legend_title: str = "") -> Scene:
    """Return a chart of one plot, which has its size."""
    margins = plot.margins + (TEXT + 8) * complex(bool(plot.y.title), bool(plot.x.title))
    overhang = max(widest([plot.x.title]) - plot.size.real, 0) / 2
    plot = plot._replace(corner=complex(max(margins.real, overhang) + _MARGIN / 2, _MARGIN))
    size = plot.corner + plot.size + complex(overhang + 4, margins.imag + _MARGIN / 2)
    return _with_legend(size, (), [plot], legend, legend_title)


def panels(plots: Sequence[Plot], x: str, y: str, legend: Legend = (), legend_title: str = "") -> Scene:
    """Return small plots in a grid, with one title for all their horizontal axes and one for the vertical."""
    across = min(len(plots), 3 if len(plots) in (5, 6, 9) else 4) or 1
    down = max(math.ceil(len(plots) / across), 1)
    size = 156 + 106j if len(plots) > 4 else complex(min(290, 800 / across - 50), 154)
    left = max((plot.margins.real for plot in plots), default=0) + 16
    placed = [
        plot._replace(
            title=shortened(plot.title, round((size.real + left) / 6.8)),
            size=size,
            corner=complex(20 + left + at % across * (size.real + left), 30 + at // across * (size.imag + 48)),
        )
        for at, plot in enumerate(plots)
    ]
    width, height = 20 + across * (size.real + left), 14 + down * (size.imag + 48)
    titles = Words(complex((width + left + 20) / 2, height + 4), x), Words(complex(16, height / 2), y, upright=True)
    return _with_legend(complex(width + 16, height + 18), titles, placed, legend, legend_title)


def heat_map(
    classes: ArrayLike,
    scale: Scale,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    marks: Masks,
    blank: str = "no answer",
) -> Scene:
    """Colour each cell by its class, or leave it white for -1."""
    grid = np.asarray(classes, int)
    down, across = ([shortened(name, 40) for name in names] for _, names in (rows, columns))
    width, height = min(48 if len(across) <= 12 else 23, 816 / len(across)), min(23, 816 / len(down))
    cells, drawn = _points(*np.indices(grid.shape)[::-1]), list[Mark]()
    legend = [*swatches(scale), *([(blank, WHITE)] if (grid < 0).any() else [])]
    masks = {kind: np.asarray(mask, bool) for kind, mask in marks.items() if np.any(mask)}
    for level, colour in enumerate((WHITE, *scale.colours), -1):
        if (own := grid == level).any():
            drawn.append(Polygons(_rectangles(cells[own] - 0.5 - 0.5j, 1, 1), colour, "#dddddd", 0.4))
            for (marker, _), mask in masks.items():
                pen = Pen(ink_on(colour), marker, size=3.5 if marker == "o" else 5)
                drawn += pen(cells[own & mask].real, cells[own & mask].imag)
    legend += [(meaning, Pen(INK, marker)) for marker, meaning in masks]
    x, y = axes.of_names(across, columns[0]), axes.of_names(down, rows[0], downward=True)
    return sheet(Plot(x, y, drawn, size=complex(width * len(across), height * len(down))), legend, scale.title)


def _rows(names: Sequence[str], x: Axis, marks: Sequence[Mark]) -> Plot:
    y = axes.of_names([shortened(name, _LONGEST_BAR_LABEL) for name in names], downward=True)
    return Plot(x, y, marks, size=complex(432, 21 * len(names) + 6))


def bars(names: Sequence[str], parts: Scale, lengths: Sequence[Sequence[float]], quantity: str) -> Scene:
    """Draw a bar for each name, from the top down, stacked from one row of `lengths` for each of the `parts`."""
    table, rows = np.array(lengths), np.arange(len(names))
    ends = table.cumsum(0)
    marks: list[Mark] = [
        Polygons(_rectangles(_points(end - row, rows - 0.35), row, 0.7)[row != 0], colour, GREY, 0.5)
        for row, end, colour in zip(table, ends, parts.colours, strict=True)
    ]
    low, high = 1.05 * ends.min(initial=0), 1.05 * ends.max(initial=0)
    x = axes.linear(low, high if high > low else 1, quantity, 7, whole=table.dtype.kind == "i")
    marks += Pen(width=1)(0, (-0.5, len(names) - 0.5))
    return sheet(_rows(names, x, marks), swatches(parts)[::-1] if len(parts.meanings) > 1 else (), parts.title)


def plain_bars(lengths: Mapping[str, float], quantity: str) -> Scene:
    return bars(list(lengths), Scale("", ("",), (BLUE,)), [list(lengths.values())], quantity)


def ranges(
    names: Sequence[str],
    spans: NDArray | Sequence[Sequence[float | None]],
    quantity: str,
    others: Mapping[str, ArrayLike] | None = None,
    log: bool = True,
) -> Scene:
    """Draw a row for each name, from its (estimate, low, high). `others` are further values to mark, by meaning."""
    rows, (estimate, low, high) = np.arange(len(names)), np.array(spans, float).reshape(-1, 3).T
    legend, values = [("estimate and 80% interval", Pen(BLUE, "o", 1.8))], [low, high]
    marks: list[Mark] = [*RULE(1, (-0.5, len(names) - 0.5))] if log else []
    marks += _strokes(_points(low, rows), _points(high, rows), BLUE, 1.8), *Pen(BLUE, "o")(estimate, rows)
    for (meaning, other), pen in zip((others or {}).items(), (Pen(ORANGE, "D", size=7), Pen(INK, "x")), strict=False):
        if np.isfinite(other).any():
            legend.append((meaning, pen))
            values.append(other)
            marks += pen(other, rows)
    x = axes.of_folds(values, quantity) if log else axes.spanning(values, quantity, 7)
    return sheet(_rows(names, x, marks), legend)


def verdicts(
    x: Axis, y: Axis, points: ArrayLike, right: ArrayLike, meanings: Sequence[str], under: Sequence[Mark]
) -> Scene:
    """Draw the points (x, y) that are right and those that are not over some marks. The legend counts them."""
    table, chosen = np.reshape(points, (-1, 2)), np.asarray(right, bool)
    legend, marks = [], list(under)
    for meaning, pen, own in zip(meanings, (Pen(BLUE, "o", size=4), Pen(ORANGE, "x")), (chosen, ~chosen), strict=True):
        legend.append((f"{meaning} ({own.sum():,})", pen))
        marks += pen(*table[own].T)
    return sheet(Plot(x, y, marks, size=374 + 307j), legend)


def agreement(truths: ArrayLike, spans: ArrayLike, x: str, y: str, noise: float = 1) -> Scene:
    """Draw each predicted fold change, given as (estimate, low, high), against the true one, which may be noisy."""
    truth, (estimate, low, high) = np.array(truths, float), np.array(spans, float).T
    inside, points = (low / noise <= truth) & (truth <= high * noise), np.column_stack([truth, estimate])
    axis = axes.of_folds(np.append(points, (0.5, 2)), x)
    under = [_strokes(_points(truth, low), _points(truth, high), FAINT, 0.7), *Pen(GREY, width=1)(axis[:2], axis[:2])]
    return verdicts(axis, axis._replace(title=y), points, inside, ("inside its 80% interval", "outside it"), under)


def table_figure(table: Table) -> Scene:
    lines = [[shortened(text, 60) for text in row] for row in table.texts(table.rows[:MOST_CELLS])]
    starts = np.cumsum([_MARGIN, *(widest(column) + 20 for column in zip(*lines, strict=True))])
    words = [
        Words(complex(start, _ROW * (row + 1)), text, anchor="start", bold=not row)
        for row, line in enumerate(lines)
        for start, text in zip(starts, line, strict=False)
    ]
    foot, counts = complex(_MARGIN, _ROW * (len(lines) + 1.5)), f"{len(lines) - 1:,} of {len(table.rows):,} rows"
    return Scene(complex(max(starts[-1], 288), foot.imag + _ROW), [*words, Words(foot, counts, TEXT, GREY, "start")])
