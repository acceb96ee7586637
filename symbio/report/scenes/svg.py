"""Writes a scene as SVG, with its text as text."""

from __future__ import annotations

import cmath
import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import groupby

import numpy as np

from symbio.report.scenes.scene import Scene
from symbio.report.scenes.shapes import DASHES, FONTS, Box, Dots, Group, Line, Marker, Points, Polygons, Shape, Words

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKERS: Mapping[Marker, str] = {
    "o": "m-{r},0a{r},{r} 0 1,0 {d},0a{r},{r} 0 1,0 -{d},0",
    "s": "m-{r},-{r}h{d}v{d}h-{d}z",
    "^": "m0,-{r}l{r},{d}h-{d}z",
    "D": "m0,-{r}l{r},{r} -{r},{r} -{r},-{r}z",
    "x": "m-{r},-{r}l{d},{d}m0,-{d}l-{d},{d}",
    "_": "m-{r},0h{d}",
}


def printable(text: str) -> str:
    """Replace the characters that XML cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def markup(text: object) -> str:
    return escape(printable(str(text)))


def as_svg(scene: Scene) -> str:
    width, height = round(scene.size.real), round(scene.size.imag)
    attributes = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"0 0 {width} {height}",
        "width": width,
        "height": height,
        "font-family": ", ".join((*FONTS, "sans-serif")),
    }
    plots = (Group(list(plot.shapes()), {"class": "plot"}) for plot in scene.plots)
    return _element("svg", attributes, "".join(map(_svg, [Box(scene.size / 2, scene.size), *plots, *scene.shapes])))


def box_attributes(box: Box) -> dict[str, object]:
    return {"fill": box.fill, "rx": box.radius, **_stroke(box.stroke, box.width, box.dashed)}


def _stroke(colour: str, width: float, dashed: bool = False) -> dict[str, object]:
    return {"stroke": colour, "stroke-width": width, "stroke-dasharray": "{} {}".format(*DASHES) if dashed else "none"}


def _element(tag: str, attributes: Mapping[str, object], content: str = "") -> str:
    written = (
        f'{key}="{markup(value)}"' if isinstance(value, str) else f'{key}="{value:.1f}"'.replace('.0"', '"')
        for key, value in attributes.items()
    )
    return f"<{tag} {' '.join(written)}>{content}</{tag}>"


def _runs(points: Points) -> Iterator[list[str]]:
    """Yield the coordinates of each stretch of finite points."""
    for finite, run in groupby(np.asarray(points, complex).tolist(), cmath.isfinite):
        if finite:
            yield [f"{at.real:.1f},{at.imag:.1f}" for at in run]


def _svg(shape: Shape) -> str:
    match shape:
        case Group():
            tip = f"<title>{markup(shape.tip)}</title>" if shape.tip else ""
            return _element("g", shape.attributes, tip + "".join(map(_svg, shape.shapes))) + "\n"
        case Box():
            corner = shape.middle - shape.size / 2
            place = {"x": corner.real, "y": corner.imag, "width": shape.size.real, "height": shape.size.imag}
            return _element("rect", place | box_attributes(shape))
        case Line():
            path = "".join(f"M{' '.join(run)}" for run in _runs(shape.points))
            return _element("path", {"d": path, "fill": "none", **_stroke(shape.stroke, shape.width, shape.dashed)})
        case Polygons():
            path = "".join(f"M{' '.join(run)}z" for corners in shape.corners for run in _runs(corners))
            return _element("path", {"d": path, "fill": shape.fill, **_stroke(shape.stroke, shape.width)})
        case Dots():
            outline = _MARKERS[shape.marker].format(r=shape.size / 2, d=shape.size)
            # Of the many points of a large result, those within half a pixel of each other are drawn once.
            places = dict.fromkeys(at for run in _runs(np.round(np.multiply(shape.points, 2)) / 2) for at in run)
            path = "".join(f"M{at}{outline}" for at in places)
            return _element("path", {"d": path, "fill": shape.fill, **_stroke(shape.stroke, 1.1)})
        case Words():
            x, y = shape.baseline.real, shape.baseline.imag
            style = {"x": x, "y": y, "font-size": shape.size, "fill": shape.colour, "text-anchor": shape.anchor}
            style |= {"font-weight": "bold"} if shape.bold else {}
            style |= {"transform": f"rotate(-90 {x:.1f} {y:.1f})"} if shape.upright else {}
            return _element("text", style, markup(shape.text))
