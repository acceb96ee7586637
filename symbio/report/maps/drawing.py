"""A map as shapes: the legend on the left, with the species that are set aside, and the network on the right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from symbio.pathway import Reaction
from symbio.pathway.summary import equation
from symbio.report.colours import FAINT, GREY, INK, WHITE, ink_on
from symbio.report.maps.labels import enzyme_labels, labels, text_width, wrapped
from symbio.report.maps.layout import Node, lay_out
from symbio.report.maps.network import network_of
from symbio.report.maps.routes import Junction
from symbio.report.maps.shapes import Box, Group, Line, Scene, Shape, Words
from symbio.report.plans import Frame, Map, Mark, Outline
from symbio.wording.phrases import shortened

HIGHLIGHT = "#ffe066"
_OUTLINES: dict[Outline, Box] = {
    "heavy": Box(0, 0, stroke=INK, width=2.6),
    "plain": Box(0, 0, stroke=INK, width=0.9, radius=11),
    "dashed": Box(0, 0, stroke=INK, width=0.9, radius=11, dashed=True),
    "none": Box(0, 0, stroke=FAINT, width=0.9, radius=11),
}
_NAME, _VALUE, _ENZYME, _SIDE, _KEY = 12.5, 10, 10, 8.5, 11.5
_MARGIN, _TOP, _ROW = 14, 44, 20
_WIRE = "#555555"
_UNSAID = {"h", "h2o", "h+", "water", "proton"}


class Drawing:
    """Lays a map out once, and draws any of its frames."""

    def __init__(self, block: Map) -> None:
        self.block, self.pathway = block, block.pathway
        wanted = [reaction for frame in block.frames for reaction in frame.reactions]
        self.network = network_of(block.pathway, block.focus, block.interest, wanted)
        self.species = (*self.network.species, *self.network.aside)
        self._names, self._enzymes = labels(block.pathway.species), enzyme_labels(block.pathway.reactions)
        self.marks = [{key: frame.mark(key) for key in self.species} for frame in block.frames]
        self._valued = any(mark.value for marks in self.marks for mark in marks.values())
        self.sizes: dict[Node, complex] = {key: self._species_size(key) for key in self.species}
        self.sizes |= {each: self._junction_size(each) for each in self.network.junctions}
        self._legend, beside, self._legend_size = self._sidebar()
        origin = complex(self._legend_size.real + 34, _TOP + 14)
        self.places = {node: at + origin for node, at in lay_out(self.pathway, self.network, self.sizes).items()}
        self.places |= beside

    @cached_property
    def remark(self) -> str:
        """What the map leaves out, and where its coordinates come from."""
        network, pathway = self.network, self.pathway
        parts = ["The coordinates are the source's."] * network.from_source
        if not network.whole:
            around = "the species that matter most here" if self.block.focus else "one well-connected species"
            parts.append(
                f"This is only the neighbourhood of {around}: {len(self.species)} of {len(pathway.species):,} species "
                f"and {len(self.reactions)} of {len(pathway.reactions):,} reactions."
            )
        if any(map(self._side_text, network.junctions)):
            parts.append("Currency and other side metabolites are written under their reactions.")
        links = sum(len(each.links) * len(each.reactions) for each in network.junctions)
        if sum(len(each.activators + each.inhibitors) for each in map(pathway.get_reaction, self.reactions)) > links:
            parts.append("Not all regulation is drawn.")
        if network.whole and (left := len(pathway.reactions) - len(self.reactions)):
            parts.append(f"Not drawn: {left} reaction(s) among the species set aside.")
        return " ".join(parts)

    @cached_property
    def reactions(self) -> set[str]:
        groups = (*(each.reactions for each in self.network.junctions), *self.network.stubs.values())
        return {reaction.id for group in groups for reaction in group}

    def look(self, mark: Mark) -> tuple[Box, str]:
        """Return the style of a species' box, and the colour of its text."""
        scale = self.block.scale
        fill = scale.colours[mark.level] if scale and mark.level is not None else WHITE
        return _OUTLINES[mark.outline]._replace(fill=fill), GREY if mark.outline == "none" else ink_on(fill)

    def heading(self, frame: Frame) -> str:
        part = "" if self.network.whole else " (one neighbourhood)"
        return f"{shortened(self.pathway.name, 60)}{part}" + (f": {frame.title}" if frame.title else "")

    def scene(self, index: int) -> Scene:
        frame, junctions = self.block.frames[index], self.network.junctions
        feedback = [shape for each in junctions for shape in self._regulation(each, linked=False)]
        shapes: list[Shape] = [
            Group(
                [Words(complex(_MARGIN, 20), self.heading(frame), 14, anchor="start", bold=True)], {"class": "title"}
            ),
            *self._legend,
            *([Group(feedback, {"class": "regulation", "display": "none"})] if feedback else []),
            *(shape for each in junctions for shape in (*self._regulation(each, linked=True), *self._arcs(each))),
            *(self._stub(*end, reactions, frame) for end, reactions in self.network.stubs.items()),
            *(self._junction(each, frame) for each in junctions),
            *(self._species(at, key, self.marks[index][key]) for at, key in enumerate(self.species)),
        ]
        corners = [self._legend_size, *(at + self.sizes[node] / 2 for node, at in self.places.items())]
        heading = max(1.08 * text_width(self.heading(each), 14) for each in self.block.frames)
        return Scene(complex(max(heading, *(c.real for c in corners)) + 28, max(c.imag for c in corners) + 24), shapes)

    def _species_size(self, key: str) -> complex:
        lines, values = wrapped(self._names[key]), {marks[key].value for marks in self.marks}
        width = max(*(text_width(line, _NAME) for line in lines), *(text_width(value, _VALUE) for value in values))
        return complex(max(width + 12, 54), 13 * len(lines) + 11 * self._valued + 9)

    def _species(self, index: int, key: str, mark: Mark) -> Group:
        (box, ink), at, size = self.look(mark), self.places[key], self.sizes[key]
        lines, top = wrapped(self._names[key]), at - 0.5j * size.imag + 11j
        words = [Words(top + 13j * row, line, _NAME, ink) for row, line in enumerate(lines)]
        value = Group([Words(top + 13j * len(lines) - 0.5j, mark.value, _VALUE, ink)], {"class": "value"})
        attributes = {"class": "species", "data-index": index, "tabindex": 0, "role": "button"}
        return Group([box._replace(middle=at, size=size), *words, value], attributes, self.full_name(key))

    def full_name(self, key: str) -> str:
        species = self.pathway.get_species(key)
        return f"{key}: {species.name}" if species.name not in ("", key) else key

    def _junction_text(self, junction: Junction) -> str:
        more = len(junction.reactions) - 1
        label = self._enzymes.get(junction.reactions[0].id, "")
        return label and label + f" +{more}" * bool(more)

    def _side_text(self, junction: Junction) -> str:
        """Return what the first reaction takes and gives beside its lines, such as "atp → adp"."""
        changes, sides = junction.reactions[0].net_changes, []
        for sign in (-1, 1):
            names = [self._names[key] for key in changes if changes[key] * sign > 0 and key not in junction.species]
            names = [name[:-2] if name[-2:-1] == "_" else name for name in names]
            names = [shortened(name, 8) for name in names if name.lower() not in _UNSAID]
            sides.append(names[0] + "…" * (len(names) > 1) if names else "")
        return " → ".join(sides).strip() if any(sides) else ""

    def _junction_size(self, junction: Junction) -> complex:
        side = self._side_text(junction)
        width = max(text_width(self._junction_text(junction), _ENZYME), 0.9 * text_width(side, _SIDE))
        return complex(max(width + 6, 11), 13 + 9 * bool(side))

    def _reactions(self, shapes: list[Shape], halo: Box, reactions: Sequence[Reaction], frame: Frame) -> Group:
        """Group the shapes of some reactions over a box that lights up in the frames that are about one of them."""
        ids = {reaction.id for reaction in reactions}
        frames = " ".join(str(at) for at, each in enumerate(self.block.frames) if ids & each.reactions.keys())
        lit = {"class": "lit", "data-frames": frames, "display": "inline" if ids & frame.reactions.keys() else "none"}
        light = [Group([halo._replace(fill=HIGHLIGHT, stroke=INK)], lit)] if frames else []
        tip = "\n".join(f"{one.id}: {equation(one)}" for one in reactions[:12])
        return Group([halo, *light, *shapes], {"class": "reaction"}, tip)

    def _junction(self, junction: Junction, frame: Frame) -> Group:
        at, side = self.places[junction], self._side_text(junction)
        text, top = self._junction_text(junction), at - 4.5j * bool(side)
        words: list[Shape] = [Words(top, text, _ENZYME, "#333333") if text else Box(top, 6 + 6j, _WIRE)]
        words += [Words(at + 5.5j, side, _SIDE, GREY)] if side else []
        return self._reactions(words, Box(at, self.sizes[junction], radius=3), junction.reactions, frame)

    def _stub(self, key: str, feeds: bool, reactions: Sequence[Reaction], frame: Frame) -> Group:
        """Draw a short arrow on the corner of the species that is farthest from its other lines."""
        at, size = self.places[key], self.sizes[key]
        lines = [self.places[each] - at for each in self.network.junctions if key in each.species]
        corners = [complex(x * (size.real / 2 - 3), (-1 if feeds else 1) * (size.imag / 2 - 3)) for x in (1, -1)]
        corner = max(corners, key=lambda one: round(min(abs(one / abs(one) - to / abs(to)) for to in lines), 1))
        outward = complex(0.8 if corner.real > 0 else -0.8, -0.6 if feeds else 0.6)
        near, far = at + corner + 3 * outward, at + corner + 17 * outward
        arrow = _arrow(*((far, near) if feeds else (near, far)), colour="#909090", head=6)
        return self._reactions(list(arrow), Box((near + far) / 2, 18 + 16j, "none", radius=3), reactions, frame)

    def _edge(self, node: Node, toward: complex, gap: float) -> complex:
        """Return where a line from a box's middle toward a point leaves the box."""
        at, reach = self.places[node], self.sizes[node] / 2 + gap * (1 + 1j)
        way = toward - at
        return at + way / max(abs(way.real) / reach.real, abs(way.imag) / reach.imag, 1)

    def _arcs(self, junction: Junction) -> Iterator[Line]:
        for key in (*junction.substrates, *junction.products):
            start, end = self._edge(junction, self.places[key], 0), self._edge(key, self.places[junction], 1.5)
            if key in junction.products or junction.reversible:
                yield from _arrow(start, end, hollow=key in junction.substrates)
            else:
                yield Line((start, end), _WIRE)

    def _regulation(self, junction: Junction, linked: bool) -> Iterator[Shape]:
        """Yield the regulation that the layout made room for, or else the rest, which arches over the map."""
        for key, sign in junction.regulators:
            if key in self.network.species and (key in junction.links) == linked:
                start, end = self.places[key], self.places[junction]
                over = (start + end) / 2 + (0 if linked else 0.45j * (end - start))
                start, end = self._edge(key, over, 1), self._edge(junction, over, 4)
                shares = (0, 1) if linked else [step / 16 for step in range(17)]
                curve = [(1 - t) ** 2 * start + 2 * t * (1 - t) * over + t**2 * end for t in shares]
                yield from _regulator(curve, sign)

    def _sidebar(self) -> tuple[list[Shape], dict[Node, complex], complex]:
        """Return the legend's shapes, the places of the species set aside, and the far corner of both."""
        shapes: list[Shape] = []
        y, width = float(_TOP), 170.0

        def row(text: str, *sample: Shape) -> None:
            nonlocal y, width
            indent = 36 if sample else 0
            shapes.extend([*sample, Words(complex(_MARGIN + indent, y + 10), text, _KEY, INK, "start", not sample)])
            y, width = y + _ROW, max(width, indent + (0.92 if sample else 1) * text_width(text, _KEY))

        def swatch(box: Box) -> Box:
            return box._replace(middle=complex(_MARGIN + 14, y + 10), size=26 + 14j, radius=min(box.radius, 7))

        def ends() -> tuple[complex, complex]:
            return complex(_MARGIN + 1, y + 10), complex(_MARGIN + 27, y + 10)

        if scale := self.block.scale:
            row(scale.title)
            for meaning, colour in reversed(list(zip(scale.meanings, scale.colours, strict=True))):
                row(meaning, swatch(Box(0, 0, colour, FAINT, 0.6)))
            y += 10
        used = {mark.outline for marks in self.marks for mark in marks.values()}
        for outline, meaning in self.block.outlines.items():
            if outline in used:
                row(meaning, swatch(_OUTLINES[outline]))
        if marked := next((text for frame in self.block.frames for text in frame.reactions.values()), None):
            row(marked, swatch(Box(0, 0, HIGHLIGHT, INK, radius=3)))
        y += 10
        junctions = self.network.junctions
        if junctions:
            row("to a product", *_arrow(*ends()))
        if junctions and not self._enzymes:
            row("reaction", Box(sum(ends()) / 2, 6 + 6j, _WIRE))
        if any(each.reversible for each in junctions):
            row("back, if reversible", *_arrow(*ends(), hollow=True))
        if self.network.stubs:
            row("supply or drain", *_arrow(ends()[0] + 6, ends()[1] - 6, colour="#909090", head=6))
        signs = {sign for each in junctions for key, sign in each.regulators if key in each.links}
        for sign in sorted(signs, reverse=True):
            row("activates or catalyses" if sign > 0 else "inhibits", *_regulator(ends(), sign))

        beside: dict[Node, complex] = {}
        currency = [key for key in self.network.aside if key in self.pathway.currency]
        others = [key for key in self.network.aside if key not in currency]
        for title, keys in (("Currency, set aside", currency), ("Others set aside", others)):
            if keys:
                y += 10
                row(title)
                x, height = 0.0, max(self.sizes[key].imag for key in keys) + 7
                for key in keys:
                    if x and x + self.sizes[key].real > width:
                        x, y = 0, y + height
                    beside[key] = complex(_MARGIN + x + self.sizes[key].real / 2, y + height / 2)
                    x += self.sizes[key].real + 7
                y += height
        return shapes, beside, complex(_MARGIN + width, y)


def _arrow(
    start: complex, end: complex, hollow: bool = False, colour: str = _WIRE, head: float = 7.5
) -> Iterator[Line]:
    along = head * (end - start) / (abs(end - start) or 1)
    yield Line((start, end - along), colour)
    yield Line(
        (end, end - along * (1 + 0.42j), end - along * (1 - 0.42j)), colour, 0.9, fill=WHITE if hollow else colour
    )


def _regulator(points: Sequence[complex], sign: int) -> Iterator[Shape]:
    colour, end = "#8a6bb0", points[-1]
    across = 5j * (end - points[-2]) / (abs(end - points[-2]) or 1)
    yield Line(points, colour, 1, dashed=True)
    yield Box(end, 6 + 6j, WHITE, colour, 1.2, 3) if sign > 0 else Line((end - across, end + across), colour, 2)
