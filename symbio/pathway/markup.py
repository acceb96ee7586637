"""What the readers and writers of XML formats share."""

import re
from xml.etree.ElementTree import Element, indent, tostring

from symbio.chemistry.units import finite
from symbio.errors import InputError

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def xml_text(root: Element, name: str) -> str:
    """Return a whole document. `name` is the pathway's, for the message when XML cannot hold it."""
    indent(root)
    text = tostring(root, encoding="unicode")
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"A name in {name} holds the character {found[0]!r}, which XML cannot hold. Remove it.")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def position_of(element: Element | None) -> tuple[float, float] | None:
    """Return an element's x and y, if it has both."""
    x, y = (None if element is None else finite(element.get(axis)) for axis in "xy")
    return None if x is None or y is None else (x, y)
