"""A map as shapes: its title and legend, then the network, then the species that are set aside."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from symbio.pathway import Reaction
from symbio.report.colours import GREY, INK, WHITE, ink_on
from symbio.report.maps.labels import enzyme_labels, wrapped
from symbio.report.maps.layout import Node, lay_out
from symbio.report.maps.legend import ROW, TEXT, legend
from symbio.report.maps.network import Wiring, network_of, wiring_of
from symbio.report.maps.routes import Junction
from symbio.report.maps.signs import ENZYME, HIGHLIGHT, STUB, WIRE, arrow, box_and_strip, regulator
from symbio.report.plans import Frame, Map, Mark
from symbio.report.scenes.scene import Scene
from symbio.report.scenes.shapes import Box, Group, Line, Shape, Words, text_width
from symbio.wording.phrases import counted, shortened

_TITLE, _NAME, _VALUE, _ENZYME, _SIDE = 15, 13, 12, 11.5, 10.5
_MARGIN, _TOP, _NARROWEST, _WIDEST_LEGEND = 14, 36, 640, 800
_ENZYME_LINE = 20
_UNSAID = {"h", "h2o", "h+", "water", "proton"}
_MOST_PARTS = 8


def drawings(plan: Map) -> list[Drawing]:
    """Return one drawing for all frames or, where each needs its own part of a large pathway, one for each.

    Of many such frames, those with the most in focus are drawn.
    """
    wiring = wiring_of(plan)
    if wiring.whole or plan.around or all(frame.focus is None for frame in plan.frames):
        return [Drawing(plan, wiring)]
    ranked = sorted(range(len(plan.frames)), key=lambda at: -sum((plan.frames[at].focus or {}).values()))
    return [Drawing(alone(plan, plan.frames[at]), wiring) for at in sorted(ranked[:_MOST_PARTS])]


def alone(plan: Map, frame: Frame) -> Map:
    return replace(plan, frames=[frame], start=0, focus=plan.focus if frame.focus is None else frame.focus)


class Drawing:
    """Lays a map out once, and draws any of its frames."""

    def __init__(self, plan: Map, wiring: Wiring | None = None) -> None:
        self.plan, self.pathway, self.names = plan, plan.pathway, plan.names
        self.network = network = network_of(plan, wiring)
        self.species = (*network.species, *network.aside)
        self._enzymes = enzyme_labels([each.reactions[0] for each in network.junctions], plan.names)
        self.marks = [{key: frame.mark(key) for key in self.species} for frame in plan.frames]
        self._valued = any(mark.value for marks in self.marks for mark in marks.values())
        self.sizes: dict[Node, complex] = {key: self._species_size(key) for key in self.species}
        self.sizes |= {each: self._junction_size(each) for each in network.junctions}

        places = lay_out(self.pathway, network, self.sizes)
        corners = [at + self.sizes[node] / 2 for node, at in places.items()] or [0j]
        wide, tall = max(corner.real for corner in corners), max(corner.imag for corner in corners)
        headings = (1.08 * text_width(self.heading(frame), _TITLE) for frame in plan.frames)
        width = max(wide + 24, _NARROWEST, *headings)
        marks = {mark for marks in self.marks for mark in marks.values()}
        sides = any(map(self._side_text, network.junctions))
        self._legend, height = legend(plan, network, marks, sides, complex(_MARGIN, _TOP), min(width, _WIDEST_LEGEND))
        origin = complex(_MARGIN + (width - wide) / 2, _TOP + height + 24)
        self.places = {node: at + origin for node, at in places.items()}
        self.size = complex(width + 2 * _MARGIN, self._set_aside(origin.imag + tall + 20, width) + _MARGIN)

    def _set_aside(self, y: float, width: float) -> float:
        """Place the species that no line reaches in rows from this height down, and return where they end."""
        currency = [key for key in self.network.aside if key in self.pathway.currency]
        others = [key for key in self.network.aside if key not in currency]
        for title, keys in (("Not joined to the rest here", others), ("Cofactors that many reactions share", currency)):
            if keys:
                self._legend.append(Words(complex(_MARGIN, y + ROW / 2), title, TEXT, INK, "start", bold=True))
                x, y, height = 0.0, y + ROW, max(self.sizes[key].imag for key in keys) + 8
                for key in keys:
                    if x and x + self.sizes[key].real > width:
                        x, y = 0, y + height
                    self.places[key] = complex(_MARGIN + x + self.sizes[key].real / 2, y + height / 2)
                    x += self.sizes[key].real + 8
                y += height + 4
        return y

    @cached_property
    def remark(self) -> str:
        """What the map leaves out, and where its coordinates come from."""
        network, pathway = self.network, self.pathway
        groups = (*(each.reactions for each in network.junctions), *network.stubs.values())
        reactions = [reaction for group in groups for reaction in group]
        drawn = len({reaction.id for reaction in reactions})
        parts = ["The coordinates are the source's."] if network.from_source else []
        if not network.whole:
            around = "what matters most here" if self.plan.focus else "one well-connected species"
            parts.append(
                f"This is the part around {'what you chose' if self.plan.around else around}: {len(self.species)} of "
                f"{len(pathway.species):,} species and {drawn} of {len(pathway.reactions):,} reactions. "
                "`around=` chooses another."
            )
        elif left := len(pathway.reactions) - drawn:
            parts.append(f"Not drawn: {counted(left, 'reaction')} among the species set aside.")
        links = sum(len(each.links) * len(each.reactions) for each in network.junctions)
        if sum(len(each.activators + each.inhibitors) for each in reactions) > links:
            parts.append("Not all regulation is drawn.")
        return " ".join(parts)

    def look(self, mark: Mark, middle: complex = 0, size: complex = 0) -> tuple[Box, Box, str]:
        """Return a species' box, the strip along its foot, and the colour of its text."""
        scale = self.plan.scale
        colour = scale.colours[mark.level] if scale and mark.level is not None else WHITE
        ink = GREY if mark.outline in ("none", "hollow") else ink_on(colour)
        return *box_and_strip(mark.outline, colour, middle, size), ink

    def heading(self, frame: Frame) -> str:
        part = "" if self.network.whole else " (a part)"
        return f"{shortened(self.names.title, 60)}{part}" + (f": {frame.title}" if frame.title else "")

    def scene(self, index: int) -> Scene:
        frame, junctions = self.plan.frames[index], self.network.junctions
        feedback = [shape for each in junctions for shape in self._regulation(each, linked=False)]
        title = Words(complex(_MARGIN, 20), self.heading(frame), _TITLE, anchor="start", bold=True)
        shapes: list[Shape] = [
            Group([title], {"class": "title"}),
            *self._legend,
            *([Group(feedback, {"class": "regulation", "display": "none"})] if feedback else []),
            *(shape for each in junctions for shape in (*self._regulation(each, linked=True), *self._arcs(each))),
            *(self._stub(*end, reactions, frame) for end, reactions in self.network.stubs.items()),
            *(self._junction(each, frame) for each in junctions),
            *(self._species(key, self.marks[index][key]) for key in self.species),
        ]
        return Scene(self.size, shapes)

    def _species_size(self, key: str) -> complex:
        lines, values = wrapped(self.names.species(key)), {marks[key].value for marks in self.marks}
        width = max(*(text_width(line, _NAME) for line in lines), *(text_width(value, _VALUE) for value in values))
        return complex(max(width + 14, 54), 14 * len(lines) + 16 * self._valued + 10)

    def _species(self, key: str, mark: Mark) -> Group:
        at, size = self.places[key], self.sizes[key]
        *boxes, ink = self.look(mark, at, size)
        lines, top = wrapped(self.names.species(key)), at - 0.5j * size.imag + 12j
        words = [Words(top + 14j * row, line, _NAME, ink) for row, line in enumerate(lines)]
        value = Group([Words(top + 14j * len(lines), mark.value, _VALUE, ink)], {"class": "value"})
        attributes = {"class": "species", "data-id": key, "tabindex": 0, "role": "button"}
        return Group([*boxes, *words, value], attributes, self.full_name(key))

    def full_name(self, key: str) -> str:
        name = self.pathway.get_species(key).name
        return f"{name} ({key})" if name not in ("", key) else key

    def _junction_lines(self, junction: Junction) -> tuple[str, ...]:
        more = len(junction.reactions) - 1
        return wrapped(self._enzymes[junction.reactions[0].id] + (f" +{more}" if more else ""), _ENZYME_LINE)

    def _side_text(self, junction: Junction) -> str:
        """Return what the first reaction takes and gives beside its lines, such as "ATP → ADP"."""
        changes, sides = junction.reactions[0].net_changes, []
        for sign in (-1, 1):
            keys = [key for key in changes if changes[key] * sign > 0 and key not in junction.species]
            names = [name for name in map(self.names.brief, keys) if name.lower() not in _UNSAID]
            sides.append(names[0] + ("…" if len(names) > 1 else "") if names else "")
        return " → ".join(sides).strip() if any(sides) else ""

    def _junction_size(self, junction: Junction) -> complex:
        lines, side = self._junction_lines(junction), self._side_text(junction)
        width = max(*(text_width(line, _ENZYME) for line in lines), text_width(side, _SIDE))
        return complex(width + 6, 12 * (len(lines) + bool(side)) + 4)

    def _reactions(self, shapes: list[Shape], halo: Box, reactions: Sequence[Reaction], frame: Frame) -> Group:
        """Group the shapes of some reactions over a box that lights up in the frames that are about one of them."""
        ids = [reaction.id for reaction in reactions]
        frames = " ".join(str(at) for at, each in enumerate(self.plan.frames) if each.reactions.keys() & ids)
        lit = {"class": "lit", "data-frames": frames, "display": "inline" if frame.reactions.keys() & ids else "none"}
        light = [Group([halo._replace(fill=HIGHLIGHT, stroke=INK)], lit)] if frames else []
        tip = "\n".join(f"{self.names.reaction(key)}: {self.names.equation(key)}" for key in ids[:12])
        return Group([halo, *light, *shapes], {"class": "reaction"}, tip)

    def _junction(self, junction: Junction, frame: Frame) -> Group:
        at, size = self.places[junction], self.sizes[junction]
        lines, side, top = self._junction_lines(junction), self._side_text(junction), at - 0.5j * size.imag + 8j
        words: list[Shape] = [Words(top + 12j * row, line, _ENZYME, ENZYME) for row, line in enumerate(lines)]
        words += [Words(top + 12j * len(lines), side, _SIDE, GREY)] if side else []
        return self._reactions(words, Box(at, size, radius=3), junction.reactions, frame)

    def _stub(self, key: str, feeds: bool, reactions: Sequence[Reaction], frame: Frame) -> Group:
        """Draw a short arrow on the corner of the species that is farthest from its other lines."""
        at, size = self.places[key], self.sizes[key]
        lines = [self.places[each] - at for each in self.network.junctions if key in each.species]
        corners = [complex(x * (size.real / 2 - 3), (-1 if feeds else 1) * (size.imag / 2 - 3)) for x in (1, -1)]
        corner = max(corners, key=lambda one: round(min(abs(one / abs(one) - to / abs(to)) for to in lines), 1))
        outward = complex(0.8 if corner.real > 0 else -0.8, -0.6 if feeds else 0.6)
        near, far = at + corner + 3 * outward, at + corner + 17 * outward
        drawn = arrow(*((far, near) if feeds else (near, far)), colour=STUB, head=6)
        return self._reactions(list(drawn), Box((near + far) / 2, 18 + 16j, "none", radius=3), reactions, frame)

    def _edge(self, node: Node, toward: complex, gap: float) -> complex:
        """Return where a line from a box's middle toward a point leaves the box."""
        at, reach = self.places[node], self.sizes[node] / 2 + gap * (1 + 1j)
        way = toward - at
        return at + way / max(abs(way.real) / reach.real, abs(way.imag) / reach.imag, 1)

    def _arcs(self, junction: Junction) -> Iterator[Shape]:
        for key in (*junction.substrates, *junction.products):
            start, end = self._edge(junction, self.places[key], 0), self._edge(key, self.places[junction], 1.5)
            if key in junction.products or junction.reversible:
                yield from arrow(start, end, hollow=key in junction.substrates)
            else:
                yield Line((start, end), WIRE)

    def _regulation(self, junction: Junction, linked: bool) -> Iterator[Shape]:
        """Yield the regulation that the layout made room for, or else the rest, which arches over the map."""
        for key, sign in junction.regulators:
            if key in self.network.species and (key in junction.links) == linked:
                start, end = self.places[key], self.places[junction]
                over = (start + end) / 2 + (0 if linked else 0.45j * (end - start))
                start, end = self._edge(key, over, 1), self._edge(junction, over, 4)
                shares = (0, 1) if linked else [step / 16 for step in range(17)]
                curve = [(1 - t) ** 2 * start + 2 * t * (1 - t) * over + t**2 * end for t in shares]
                yield from regulator(curve, sign)
