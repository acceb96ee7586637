"""Counts what makes a map hard to read, from its geometry alone."""

from itertools import combinations

from symbio.presentation.names import Names
from symbio.report.maps.drawing import Drawing
from symbio.report.plans import Frame, Map, Mark


def draw(pathway, **settings):
    return Drawing(
        Map("", Names(pathway), [Frame("", "", lambda _: Mark(None, "plain", "×1.00"))], None, {}, **settings)
    )


def overlaps(drawing):
    count = 0
    for (a, one), (b, other) in combinations(drawing.places.items(), 2):
        room = (drawing.sizes[a] + drawing.sizes[b]) / 2
        count += abs((one - other).real) < room.real and abs((one - other).imag) < room.imag
    return count


def lines_of(drawing):
    return [(drawing.places[each], drawing.places[key]) for each in drawing.network.junctions for key in each.species]


def crossings(drawing):
    def straddles(a, b, c, d):
        return ((c - a) / (b - a)).imag * ((d - a) / (b - a)).imag < -1e-9

    return sum(straddles(*one, *other) and straddles(*other, *one) for one, other in combinations(lines_of(drawing), 2))
