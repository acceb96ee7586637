"""Draws a scene with Matplotlib, for PNG and PDF and for users to adjust. Each plot becomes axes in its own units."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from symbio.report.scenes.scene import GAP, TEXT, TICK, TICK_TEXT, Plot, Scene
from symbio.report.scenes.shapes import DASHES, FONTS, Box, Dots, Line, Polygons, Words, visible

_PIXELS_AN_INCH = 96
_POINTS = 72 / _PIXELS_AN_INCH
_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}


def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [font for font in FONTS if font in installed]


@contextmanager
def house_style() -> Iterator[None]:
    """Keep text as editable text and never as a formula, whatever the user's own settings, and files reproducible."""
    settings = {
        "font.family": [*_fonts(), "sans-serif"],
        "font.size": TEXT * _POINTS,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "symbio",
        "pdf.fonttype": 42,
    }
    with style.context(["default", settings]):
        yield


def as_figure(scene: Scene) -> Figure:
    """The last axes hold all that lies outside the plots, in pixels."""
    width, height = scene.size.real, scene.size.imag
    figure = Figure((width / _PIXELS_AN_INCH, height / _PIXELS_AN_INCH))
    for plot in scene.plots:
        foot = plot.corner + 1j * plot.size.imag
        place = foot.real / width, 1 - foot.imag / height, plot.size.real / width, plot.size.imag / height
        _plot(figure.add_axes(place), plot)
    sheet = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    sheet.set_axis_off()
    _draw(sheet, visible(scene.shapes))
    return figure


def _plot(axes: Axes, plot: Plot) -> None:
    for name, side, axis in (("x", "bottom", plot.x), ("y", "left", plot.y)):
        if axis.scale in ("log", "asinh"):
            getattr(axes, f"set_{name}scale")(
                axis.scale, **{"linear_width": axis.knee} if axis.scale == "asinh" else {}
            )
        getattr(axes, f"set_{name}ticks")(list(axis.ticks), list(axis.ticks.values()))
        axes.set(**{f"{name}lim": axis[:2], f"{name}label": axis.title})
        axes.spines[side].set_visible(axis.scale != "names")
    axes.minorticks_off()
    axes.tick_params(bottom=plot.x.scale != "names", left=plot.y.scale != "names")
    axes.tick_params(labelsize=TICK_TEXT * _POINTS, length=TICK * _POINTS, pad=GAP * _POINTS)
    axes.tick_params("x", labelrotation=90 * plot.upright)
    axes.set_title(plot.title, loc="left", size=TEXT * _POINTS, y=1, pad=4)
    _draw(axes, plot.marks)


def _draw(axes: Axes, shapes: Iterable[Box | Line | Polygons | Dots | Words]) -> None:
    shrunk = 0.88 if _fonts() == ["DejaVu Sans"] else 1  # it is wider than Arial, for which the room was made
    for order, shape in enumerate(shapes):
        look: dict[str, Any] = {"zorder": 1 - 1 / (order + 1)}  # in turn, and all below the spines
        match shape:
            case Words():
                at, weight = shape.baseline, "bold" if shape.bold else "normal"
                look |= {"size": shrunk * shape.size * _POINTS, "color": shape.colour, "weight": weight}
                look |= {"ha": _ALIGNMENT[shape.anchor], "rotation": 90 * shape.upright, "rotation_mode": "anchor"}
                axes.text(at.real, at.imag, shape.text, **look)
            case Box():
                corner, corners = shape.middle - shape.size / 2, f"round,pad=0,rounding_size={shape.radius}"
                box = FancyBboxPatch((corner.real, corner.imag), shape.size.real, shape.size.imag, corners)
                box.set(facecolor=shape.fill, edgecolor=shape.stroke, **_stroke(shape) | look)
                axes.add_artist(box)
            case Line():
                axes.plot(np.real(shape.points), np.imag(shape.points), color=shape.stroke, **_stroke(shape) | look)
            case Dots():
                look |= {"mfc": shape.fill, "mec": shape.stroke, "mew": 0.8, "markersize": shape.size * _POINTS}
                axes.plot(np.real(shape.points), np.imag(shape.points), shape.marker, **look)
            case Polygons():
                outlines = [np.column_stack([np.real(each), np.imag(each)]) for each in shape.corners]
                look |= {"facecolor": shape.fill, "edgecolor": shape.stroke, "linewidth": shape.width * _POINTS}
                axes.add_collection(PolyCollection(outlines, **look), autolim=False)


def _stroke(shape: Box | Line) -> dict[str, Any]:
    dashes = (0, [dash / shape.width for dash in DASHES]) if shape.dashed else "-"
    return {"linewidth": shape.width * _POINTS, "linestyle": dashes}
