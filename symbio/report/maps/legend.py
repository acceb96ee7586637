"""The key of a map: an entry for each thing that it shows, in rows above it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from symbio.report.colours import FAINT, GREY, INK, WHITE
from symbio.report.maps.network import Network
from symbio.report.maps.signs import HIGHLIGHT, STUB, arrow, box_and_strip, regulator
from symbio.report.plans import Map, Mark, Outline
from symbio.report.scenes.shapes import Box, Group, Shape, Words, text_width

TEXT, ROW = 12, 21
_SAMPLE, _SWATCH = 28, 28 + 15j


class Entry(NamedTuple):
    text: str
    sample: Callable[[complex], Iterable[Shape]] | None = None
    """Draws the sign about a point. An entry with none is a heading."""
    optional: bool = False
    """It appears with the regulation that the page's box adds."""


def legend(
    plan: Map, network: Network, marks: Collection[Mark], sides: bool, corner: complex, width: float
) -> tuple[list[Shape], float]:
    """Return the legend's shapes, from this top left corner on, and the height that they take."""
    shapes: list[Shape] = []
    y = 0.0
    for group in filter(None, map(list, (_colours(plan), _boxes(plan, marks), _lines(plan, network, sides)))):
        x = 0.0
        for entry in group:
            indent = _SAMPLE + 5 if entry.sample else 0
            needed = indent + text_width(entry.text, TEXT) * (1 if entry.sample else 1.08)
            if x and x + needed > width:
                x, y = 0, y + ROW
            at = corner + complex(x, y + ROW / 2)
            drawn = [*(entry.sample(at + _SAMPLE / 2) if entry.sample else ())]
            drawn.append(Words(at + indent, entry.text, TEXT, INK, "start", bold=not entry.sample))
            shapes.append(
                Group(drawn, {"class": "regulation", "display": "none"} if entry.optional else {"class": "key"})
            )
            x += needed + 12
        y += ROW + 3
    return shapes, y


def _swatch(box: Box, at: complex) -> list[Shape]:
    return [box._replace(middle=at, size=_SWATCH)]


def _colours(plan: Map) -> Iterator[Entry]:
    if plan.scale:
        yield Entry(plan.scale.title)
        for meaning, colour in zip(plan.scale.meanings, plan.scale.colours, strict=True):
            yield Entry(meaning, partial(_swatch, Box(0, 0, colour, FAINT, 0.6)))


def _boxes(plan: Map, marks: Collection[Mark]) -> Iterator[Entry]:
    def outlined(outline: Outline, at: complex) -> list[Shape]:
        box, strip = box_and_strip(outline, {"none": WHITE, "hollow": GREY}.get(outline, "#d9d9d9"), at, _SWATCH)
        return [box._replace(radius=min(box.radius, 7)), strip]

    used = {mark.outline for mark in marks}
    yield from (Entry(text, partial(outlined, outline)) for outline, text in plan.outlines.items() if outline in used)
    for sign, text in plan.signs.items():
        if any(sign in mark.value for mark in marks):
            yield Entry(text, partial(_word, sign))


def _word(text: str, at: complex, size: float = TEXT, colour: str = INK) -> list[Shape]:
    return [Words(at, text, size, colour)]


def _regulation(sign: int, at: complex) -> Iterator[Shape]:
    return regulator((at - 13, at + 11), sign)


def _lines(plan: Map, network: Network, sides: bool) -> Iterator[Entry]:
    junctions = network.junctions
    if marked := next((text for frame in plan.frames for text in frame.reactions.values()), None):
        yield Entry(marked, partial(_swatch, Box(0, 0, HIGHLIGHT, INK, radius=3)))
    if junctions:
        yield Entry("to a product", lambda at: arrow(at - 13, at + 13))
    if any(each.reversible for each in junctions):
        yield Entry("back, if reversible", lambda at: arrow(at - 13, at + 13, hollow=True))
    if network.stubs:
        yield Entry("supply or drain", lambda at: arrow(at - 7, at + 7, colour=STUB, head=6))
    if sides:
        yield Entry("also uses a, and makes b (… and others)", partial(_word, "a → b", size=10, colour=GREY))
    if any(len(each.reactions) > 1 for each in junctions):
        yield Entry("and one more reaction between the same metabolites", partial(_word, "+1"))
    regulators = [
        (sign, key in each.links) for each in junctions for key, sign in each.regulators if key in network.species
    ]
    linked = {sign for sign, always in regulators if always}
    for sign in sorted({sign for sign, _ in regulators}, key=lambda sign: (sign not in linked, -sign)):
        yield Entry(
            "activates or catalyses" if sign > 0 else "inhibits", partial(_regulation, sign), sign not in linked
        )
