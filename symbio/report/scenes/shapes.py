"""The few shapes that a picture is made of. Points are x + yi, in pixels from the top left or in a plot's own units."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from numpy.typing import NDArray

from symbio.report.colours import INK, WHITE

FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
DASHES = (4, 2.5)

Points = Sequence[complex] | NDArray
Marker = Literal["o", "s", "^", "D", "x", "_"]
"""As Matplotlib names them."""


class Box(NamedTuple):
    middle: complex
    size: complex
    fill: str = WHITE
    stroke: str = "none"
    width: float = 1
    radius: float = 0
    dashed: bool = False


class Line(NamedTuple):
    points: Points
    """It breaks at a point that is not finite."""
    stroke: str = INK
    width: float = 1.2
    dashed: bool = False


class Polygons(NamedTuple):
    corners: Sequence[Points] | NDArray
    fill: str
    stroke: str = "none"
    width: float = 1


class Dots(NamedTuple):
    points: Points
    marker: Marker
    fill: str
    stroke: str
    size: float


class Words(NamedTuple):
    at: complex
    """Level with the middle of the letters."""
    text: str
    size: float = 12
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False
    upright: bool = False
    """It reads from the bottom up."""

    @property
    def baseline(self) -> complex:
        return self.at + 0.35 * self.size * (1 if self.upright else 1j)


@dataclass(frozen=True)
class Group:
    shapes: Sequence[Shape]
    attributes: Mapping[str, object] = field(default_factory=dict)
    """What the page's script and style know it by."""
    tip: str = ""


Shape = Box | Line | Polygons | Dots | Words | Group


def visible(shapes: Sequence[Shape]) -> Iterator[Box | Line | Polygons | Dots | Words]:
    for shape in shapes:
        if not isinstance(shape, Group):
            yield shape
        elif shape.attributes.get("display") != "none":
            yield from visible(shape.shapes)


def text_width(text: str, size: float) -> float:
    """Return a width that holds the text in Arial and its like."""
    return size * sum(map(_em, text))


@lru_cache(maxsize=1024)
def _em(character: str) -> float:
    if character in "ijlIftr.,:;|!'()[]- ":
        return 0.32
    return 0.92 if character in "mwMW%@" or ord(character) > 0x2000 else 0.72 if character.isupper() else 0.57
