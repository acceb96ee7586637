"""A whole picture: shapes, and plots whose own shapes are in the units of their axes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.report.colours import INK
from symbio.report.scenes.axes import Axis
from symbio.report.scenes.shapes import Dots, Line, Points, Polygons, Shape, Words, text_width

TEXT, TICK_TEXT = 12, 11
TICK, GAP = 4, 3
"""The length of a tick, and the room between it and its label."""

Mark = Line | Polygons | Dots


def widest(texts: Sequence[str], size: float = TEXT) -> float:
    return 1.08 * max((text_width(text, size) for text in texts), default=0)  # the fallback font is wider


class Plot(NamedTuple):
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""
    size: complex = 0
    corner: complex = 0
    """The top left."""

    @property
    def upright(self) -> bool:
        """Whether the names along the foot are too long to stand side by side."""
        names = list(self.x.ticks.values())
        return self.x.scale == "names" and widest(names, TICK_TEXT) * len(names) > self.size.real

    @property
    def margins(self) -> complex:
        """The room that the ticks and their labels take, on the left and below."""
        left, below = (widest(list(axis.ticks.values()), TICK_TEXT) for axis in (self.y, self.x))
        return complex(left, below if self.upright else TICK_TEXT) + (TICK + GAP) * (1 + 1j)

    def in_pixels(self, points: Points) -> NDArray:
        given = np.asarray(points, complex)
        shares = self.size.real * self.x.shares(given.real) + 1j * self.size.imag * (1 - self.y.shares(given.imag))
        return self.corner + shares.reshape(given.shape)

    def shapes(self) -> Iterator[Shape]:
        """Yield the marks, the axes and their words, all in pixels."""
        for mark in self.marks:
            if isinstance(mark, Polygons):
                yield mark._replace(corners=self.in_pixels(np.asarray(mark.corners)))
            else:
                yield mark._replace(points=self.in_pixels(mark.points))
        origin, width, height = self.corner + 1j * self.size.imag, self.size.real, self.size.imag
        for axis, along, outward in ((self.x, complex(width), 1j), (self.y, -1j * height, -1 + 0j)):
            places = origin + along * axis.shares(list(axis.ticks))
            if axis.scale != "names":
                ticks = np.column_stack([places, places + TICK * outward, np.full(len(places), np.nan)])
                yield Line(np.append(ticks, [origin, origin + along]), INK, 1)
            upright = axis is self.x and self.upright
            for at, label in zip(places + (TICK + GAP) * outward, axis.ticks.values(), strict=True):
                if axis is self.y or upright:
                    yield Words(at, label, TICK_TEXT, anchor="end", upright=upright)
                else:
                    yield Words(at + 0.5j * TICK_TEXT, label, TICK_TEXT)
        if self.title:
            yield Words(self.corner - 9j, self.title, anchor="start")
        if self.x.title:
            yield Words(origin + width / 2 + 1j * (self.margins.imag + TEXT), self.x.title)
        if self.y.title:
            yield Words(origin - 0.5j * height - self.margins.real - TEXT, self.y.title, upright=True)


class Scene(NamedTuple):
    size: complex
    shapes: Sequence[Shape]
    plots: Sequence[Plot] = ()
