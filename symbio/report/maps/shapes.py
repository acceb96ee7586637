"""The few shapes that a map is made of, written as SVG or drawn by Matplotlib. Points are x + yi, in pixels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Literal, NamedTuple

from symbio.report.colours import INK, WHITE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DASHES = (4, 2.5)
_PIXELS_AN_INCH = 96


class Box(NamedTuple):
    middle: complex
    size: complex
    fill: str = WHITE
    stroke: str = "none"
    width: float = 1
    radius: float = 0
    dashed: bool = False


class Line(NamedTuple):
    points: Sequence[complex]
    stroke: str = INK
    width: float = 1.2
    dashed: bool = False
    fill: str = "none"
    """With a fill, the line is closed."""


class Words(NamedTuple):
    at: complex
    """Level with the middle of the letters."""
    text: str
    size: float = 12
    colour: str = INK
    anchor: Literal["start", "middle"] = "middle"
    bold: bool = False

    @property
    def baseline(self) -> complex:
        return self.at + 0.35j * self.size


@dataclass(frozen=True)
class Group:
    shapes: Sequence[Shape]
    attributes: Mapping[str, object] = field(default_factory=dict)
    """What the page's script and style know it by."""
    tip: str = ""


Shape = Box | Line | Words | Group


def printable(text: str) -> str:
    """Replace the characters that XML cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def markup(text: object) -> str:
    return escape(printable(str(text)))


def box_attributes(box: Box) -> dict[str, object]:
    return {"fill": box.fill, "rx": box.radius, **_stroke(box)}


def _stroke(shape: Box | Line) -> dict[str, object]:
    dashes = "{} {}".format(*_DASHES) if shape.dashed else "none"
    return {"stroke": shape.stroke, "stroke-width": shape.width, "stroke-dasharray": dashes}


def _element(tag: str, attributes: Mapping[str, object], content: str = "") -> str:
    written = (f'{key}="{markup(round(v, 1) if isinstance(v, float) else v)}"' for key, v in attributes.items())
    return f"<{tag} {' '.join(written)}>{content}</{tag}>"


def _svg(shape: Shape) -> str:
    if isinstance(shape, Group):
        tip = f"<title>{markup(shape.tip)}</title>" if shape.tip else ""
        return _element("g", shape.attributes, tip + "".join(map(_svg, shape.shapes))) + "\n"
    if isinstance(shape, Box):
        corner = shape.middle - shape.size / 2
        place = {"x": corner.real, "y": corner.imag, "width": shape.size.real, "height": shape.size.imag}
        return _element("rect", place | box_attributes(shape))
    if isinstance(shape, Line):
        path = "M" + " ".join(f"{at.real:.1f},{at.imag:.1f}" for at in shape.points) + "z" * (shape.fill != "none")
        return _element("path", {"d": path, "fill": shape.fill, **_stroke(shape)})
    style = {"font-size": shape.size, "fill": shape.colour, "text-anchor": shape.anchor}
    bold = {"font-weight": "bold"} if shape.bold else {}
    return _element("text", {"x": shape.baseline.real, "y": shape.baseline.imag, **style, **bold}, markup(shape.text))


def _flat(shapes: Sequence[Shape]) -> Iterator[Box | Line | Words]:
    for shape in shapes:
        if not isinstance(shape, Group):
            yield shape
        elif shape.attributes.get("display") != "none":
            yield from _flat(shape.shapes)


@dataclass(frozen=True)
class Scene:
    size: complex
    shapes: Sequence[Shape]

    def svg(self) -> str:
        width, height = round(self.size.real), round(self.size.imag)
        attributes = {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {width} {height}",
            "width": width,
            "height": height,
            "font-family": ", ".join((*FONTS, "sans-serif")),
        }
        return _element("svg", attributes, "".join(map(_svg, [Box(self.size / 2, self.size), *self.shapes])))

    def figure(self) -> Figure:
        from matplotlib.figure import Figure
        from matplotlib.patches import FancyBboxPatch, Polygon

        figure, points = Figure((self.size.real / _PIXELS_AN_INCH, self.size.imag / _PIXELS_AN_INCH)), 72 / 96
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.size.real), ylim=(self.size.imag, 0))
        axes.set_axis_off()
        for order, shape in enumerate(_flat(self.shapes)):
            if isinstance(shape, Words):
                axes.text(
                    shape.baseline.real,
                    shape.baseline.imag,
                    shape.text,
                    size=shape.size * points,
                    color=shape.colour,
                    ha="left" if shape.anchor == "start" else "center",
                    weight="bold" if shape.bold else "normal",
                    zorder=order,
                )
                continue
            patch: FancyBboxPatch | Polygon
            if isinstance(shape, Box):
                corner, style = shape.middle - shape.size / 2, f"round,pad=0,rounding_size={shape.radius}"
                patch = FancyBboxPatch((corner.real, corner.imag), shape.size.real, shape.size.imag, style)
            else:
                patch = Polygon([(at.real, at.imag) for at in shape.points], closed=shape.fill != "none")
            patch.set(facecolor=shape.fill, edgecolor=shape.stroke, linewidth=shape.width * points, zorder=order)
            if shape.dashed:
                patch.set_linestyle((0, [dash / shape.width for dash in _DASHES]))
            axes.add_artist(patch)
        return figure
