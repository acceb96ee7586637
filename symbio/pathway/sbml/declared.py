"""What a model says of a reaction apart from its rate law: the roles of its modifiers, and its place in a layout."""

from __future__ import annotations

import math
from xml.etree.ElementTree import Element

from symbio.files.documents import local_name
from symbio.pathway.sbml.source import Source

INHIBITOR, STIMULATOR = "SBO:0000020", "SBO:0000459"
_SBO_SIGNS = {f"SBO:{term:07}": -1 for term in (20, 206, 207, 536, 537, 597, 638, 639, 640)}
_SBO_SIGNS |= {f"SBO:{term:07}": 1 for term in (13, 21, 459, 460, 461, 462, 533, 534, 535, 636, 637)}


def modifiers(source: Source, reaction: Element) -> list[tuple[str, int | None]]:
    """Return each modifier with the sign that its SBO term or CellDesigner's drawing gives it."""
    references = source.items(reaction, "listOfModifiers", "modifierSpeciesReference")
    if not references:
        return []
    drawn = {
        species: -1 if "INHIBITION" in modification.get("type", "") else 1
        for modification in reaction.iterfind("{*}annotation//{*}listOfModification/{*}modification")
        for species in modification.get("modifiers", "").split(",")
        if modification.get("type") != "MODULATION"
    }
    named = [(source.species_of(reference, reaction), reference.get("sboTerm", "")) for reference in references]
    return list(dict.fromkeys((species, _SBO_SIGNS.get(term, drawn.get(species))) for species, term in named))


def positions(source: Source) -> dict[str, tuple[float, float]]:
    """Return the centres of species and reactions in the model's first layout."""
    layout = source.model.find("{*}listOfLayouts/{*}layout")
    if layout is None:
        layout = source.model.find("{*}annotation/{*}listOfLayouts/{*}layout")
    if layout is None:
        return {}
    centres: dict[str, tuple[float, float]] = {}
    for kind in ("species", "reaction"):
        for glyph in layout.iterfind(f"*/{{*}}{kind}Glyph"):
            parts = [glyph, *glyph.iterfind("{*}boundingBox/*")]
            box = Element("", {local_name(name): value for part in parts for name, value in part.attrib.items()})
            x, y, width, height = (source.number(box, name, 0) for name in ("x", "y", "width", "height"))
            if (x or y) and math.isfinite(x + y + width + height):
                centres.setdefault(box.get(kind, ""), (x + width / 2, y + height / 2))
    return centres
