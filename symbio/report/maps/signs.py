"""The boxes, arrows and lines of a map, which its legend shows too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from symbio.report.colours import FAINT, INK, WHITE
from symbio.report.plans import Outline
from symbio.report.scenes.shapes import Box, Line, Polygons, Shape

ENZYME, HIGHLIGHT, WIRE, STUB = "#2f5d45", "#ffe066", "#555555", "#909090"
OUTLINES: Mapping[Outline, Box] = {
    "heavy": Box(0, 0, stroke=INK, width=2.8),
    "plain": Box(0, 0, stroke=INK, width=1.2, radius=11),
    "dashed": Box(0, 0, stroke=INK, width=1.2, radius=11, dashed=True),
    "hollow": Box(0, 0, stroke=STUB, width=0.9, radius=11, dashed=True),
    "none": Box(0, 0, stroke=FAINT, width=0.9, radius=11),
}


def box_and_strip(outline: Outline, colour: str, middle: complex = 0, size: complex = 0) -> tuple[Box, Box]:
    """A guess stays white, and has its colour only on a strip along its foot."""
    hollow = outline == "hollow"
    strip = Box(middle + 1j * (size.imag / 2 - 3.5), complex(max(size.real - 18, 0), 3), colour if hollow else "none")
    return OUTLINES[outline]._replace(middle=middle, size=size, fill=WHITE if hollow else colour), strip


def arrow(start: complex, end: complex, hollow: bool = False, colour: str = WIRE, head: float = 7.5) -> Iterator[Shape]:
    along = head * (end - start) / (abs(end - start) or 1)
    yield Line((start, end - along), colour)
    tip = end, end - along * (1 + 0.42j), end - along * (1 - 0.42j)
    yield Polygons([tip], WHITE if hollow else colour, colour, 0.9)


def regulator(points: Sequence[complex], sign: int) -> Iterator[Shape]:
    colour, end = "#8a6bb0", points[-1]
    across = 5j * (end - points[-2]) / (abs(end - points[-2]) or 1)
    yield Line(points, colour, 1, dashed=True)
    yield Box(end, 6 + 6j, WHITE, colour, 1.2, 3) if sign > 0 else Line((end - across, end + across), colour, 2)
