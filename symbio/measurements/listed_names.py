"""Parts a name that lists several compounds, or that gives a second name in brackets.

>>> parts_of("Ru5P + X5P"), parts_of("2/3-phosphoglycerate").names, parts_of("(iso)citrate").names
(Parts(names=['Ru5P', 'X5P'], summed=True), ['2-phosphoglycerate', '3-phosphoglycerate'], ['citrate', 'isocitrate'])
"""

import re
from typing import NamedTuple

from symbio.patterns import lazy

_SUM = lazy(r"(?<=[\w+)\s])[+&](?=\s*[\w(])(?![^()]*\))| and ")
_ALTERNATIVES = lazy(r"(?<=[\w+)\s\]'])[/;|](?=\s*[\w(\[])(?![^()]*\))| or ")
_TWO_POSITIONS = lazy(r"(?<![a-zA-Z\d])(\d)-?/(\d)(?=[- ]?[a-zA-Z])|\[(\d),(\d)\]")
OPTIONAL_ISO = lazy(r"\(iso-?\)\s?-?(\w+)", re.IGNORECASE)
_PHOSPHATE_OF_A_SUGAR = lazy(r"(?<=ose)[- ]\d[- ]?(p|phosphate)$", re.IGNORECASE)
_CHEMICAL_ENDING = lazy(r"(ate|[io]ne|ene|ol|al|ole|[iy]de|ose|acid|coa|yl|[dmt]p)\)?$", re.IGNORECASE)
_BRACKETED = lazy(r"(.+?)\s+[(\[]([^()\[\]]+)[)\]]")
_CHAIN = lazy(r"C?\d\d?:\d\s?(n-?\d)?")
_OF_THE_ASSAY = {"istd", "std", "sem", "rsd", "lod", "loq", "sum", "raw"}


class Parts(NamedTuple):
    names: list[str]
    summed: bool
    """Whether the name says that they are added. With a slash they may be a sum, alternatives or a ratio."""


def parts_of(name: str) -> Parts:
    """Return the compounds that a name lists, or only the name if it lists none."""
    if found := _TWO_POSITIONS.search(name):
        return Parts([name[: found.start()] + at + name[found.end() :] for at in found.groups() if at], True)
    if found := OPTIONAL_ISO.fullmatch(name):
        return Parts([found[1], f"iso{found[1]}"], True)
    alternatives = _ALTERNATIVES.split(name)
    parts = alternatives if len(alternatives) > 1 else _SUM.split(name)
    parts = [part.strip() for part in parts]
    if tail := _PHOSPHATE_OF_A_SUGAR.search(parts[-1]):  # in ribose/ribulose 5-phosphate, both have it
        parts = [part + tail[0] if part.endswith("ose") and len(alternatives) > 1 else part for part in parts]
    return Parts(parts, len(alternatives) == 1)


def loose_parts_of(name: str) -> list[str]:
    """Part a name at commas, underscores and some hyphens. These list compounds only if every part is one."""
    return re.split(r",\s+|_|(?<=[a-z]{2}ate)-(?=[a-z]{5})|(?<=[a-z]{2}ine)-(?=[a-z]{5})", name)


def looks_chemical(name: str) -> bool:
    return bool(_CHEMICAL_ENDING.search(name))


def bracketed(name: str) -> tuple[str, str] | None:
    """Part "Pyruvate (C00022)" into what stands before the brackets and what stands in them."""
    found = _BRACKETED.fullmatch(name)
    return (found[1], found[2]) if found else None


def abbreviates(short: str, name: str) -> bool:
    """Say whether a bracket only restates the name, as in "N-acetylaspartate (NAA)" or "palmitate (16:0)"."""
    if _CHAIN.fullmatch(short) or (name.casefold().endswith("carnitine") and re.fullmatch(r"C\d\d?(-\w+)?", short)):
        return True
    letters = iter(name.casefold())
    initials = short.isalpha() and len(short) > 2 and sum(map(str.isupper, short)) > 1
    return initials and short.casefold() not in _OF_THE_ASSAY and all(one in letters for one in short.casefold())
