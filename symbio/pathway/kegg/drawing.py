"""The boxes, circles and lines of a KEGG map."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from symbio.chemistry.compounds import compound_with_id
from symbio.chemistry.units import finite
from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.pathway.markup import position_of
from symbio.pathway.parts import Species


@dataclass(frozen=True)
class Entry:
    kind: str
    names: tuple[str, ...]
    """KEGG ids with their database, such as "cpd:C00022" or "eco:b3916"."""
    label: str
    position: tuple[float, float] | None
    reactions: tuple[str, ...]
    components: tuple[str, ...]

    @property
    def symbol(self) -> str:
        """The first of the gene's names, which is what the map prints."""
        return self.label.partition(",")[0].removesuffix("...").strip() or "".join(map(bare, self.names[:1]))


def bare(name: str) -> str:
    """Return C00022 for cpd:C00022."""
    return name.rpartition(":")[2]


def compound_id(names: Iterable[str]) -> str:
    """Of the ids that one circle has, such as a drug's and a compound's, return the one that reaction records use."""
    return min(map(bare, names), key=lambda key: not key.startswith("C"))


def compound(key: str, name: str = "", drawn: Entry | None = None) -> Species:
    annotations = tuple(dict.fromkeys(f"kegg:{bare(one)}" for one in (key, *(drawn.names if drawn else ()))))
    known = next(filter(None, map(compound_with_id, annotations)), None)
    printed = drawn.symbol if drawn and f"kegg:{drawn.symbol}" not in annotations else ""
    name = name or (known.name if known else "") or printed
    return Species(key, name, annotations=annotations, position=drawn.position if drawn else None)


def read_entries(document: Document) -> dict[str, Entry]:
    entries = {}
    for element in document.xml.iterfind("entry"):
        key, graphics = element.get("id", ""), element.find("graphics")
        if key in entries:
            raise InputError(f'{document.path}: two entries have the id "{key}". Download the map again.')
        entries[key] = Entry(
            element.get("type", ""),
            tuple(element.get("name", "").split()),
            "" if graphics is None else graphics.get("name", ""),
            None if graphics is None else position_of(graphics) or _middle(graphics),
            tuple(map(bare, element.get("reaction", "").split())),
            tuple(part.get("id", "") for part in element.iterfind("component")),
        )
    return entries


def _middle(line: Element) -> tuple[float, float] | None:
    """Return the middle of a line's central segment."""
    numbers = [number for text in line.get("coords", "").split(",") if (number := finite(text)) is not None]
    if len(numbers) < 4:
        return None
    start = (len(numbers) // 2 - 2) // 2 * 2
    x1, y1, x2, y2 = numbers[start : start + 4]
    return (x1 + x2) / 2, (y1 + y2) / 2
