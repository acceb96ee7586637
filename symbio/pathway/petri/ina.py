"""INA's .pnt files, as Holmes and Snoopy export them: arcs by place, then the names of places and of transitions."""

import re

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.petri.net import Net

_NUMBER = r"\d{1,15}(?!\d)"
_ARC = re.compile(rf"({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_ARCS = rf"(?:\s*{_ARC.pattern})*+"
_PLACE = re.compile(rf"(?P<key>{_NUMBER})\s+(?P<tokens>{_NUMBER})(?P<pre>{_ARCS})\s*(?:,(?P<post>{_ARCS}))?")
_NAME = re.compile(rf"({_NUMBER})\s*:\s*(?:(.*\S)\s+)?(oo|\d+)\s+(\d+)")
_UNLIMITED = ("oo", "65535")
Lines = list[tuple[int, str]]


def read_ina(document: Document) -> Pathway:
    arcs, *tables = _sections(document)
    rows = [_matched(document, line, _PLACE, "0 1  2 3: 2, 4") for line in arcs]
    net = Net(document.path)
    places, transitions = (
        _names(net, document, lines, kind) for lines, kind in zip(tables or ([], []), "pt", strict=True)
    )
    links = []
    for row in rows:
        place = f"p{int(row['key'])}"
        if tables and place not in places:
            raise net.error(f"place {row['key']} is not in the table of names. Add it there.")
        net.add(place, Species(places.pop(place, place), initial=float(row["tokens"])))
        for side in ("pre", "post"):
            for number, weight in _ARC.findall(row[side] or ""):
                ends = (f"t{int(number)}", place)
                links.append((*(ends if side == "pre" else ends[::-1]), float(weight or 1)))
    if places:
        raise net.error(f'the place "{next(iter(places.values()))}" has a name but no row of arcs. Add the row.')
    if not tables:
        numbers = {int(key[1:]) for link in links for key in link[:2] if key[0] == "t"}
        transitions = {f"t{number}": f"t{number}" for number in sorted(numbers)}
    for key, name in transitions.items():
        net.add(key, Reaction(name))
    for source, target, weight in links:
        net.connect(source, target, weight)
    return net.pathway(document.name)


def _sections(document: Document) -> list[Lines]:
    """Return the lines between each heading and its closing @. The two tables of names may both be missing."""
    sections: list[Lines] = [[]]
    for number, line in enumerate(map(str.strip, document.text.splitlines()), 1):
        if line == "@":
            sections.append([])
        elif line.strip("\x1a"):
            sections[-1].append((number, line))
    if not sections[0] or not re.match(r"P\s+M\s+PRE\s*,\s*POST", sections[0][0][1], re.IGNORECASE):
        raise InputError(f'{document.path} is no INA net: these begin with "P M PRE,POST".')
    if len(sections) < 4 and (len(sections) != 2 or sections[1]):
        raise InputError(f'{document.path} is cut off: an INA net has three parts that end in "@". Export it again.')
    return [lines[1:] for lines in sections[:-1][:3]]


def _matched(document: Document, line: tuple[int, str], pattern: re.Pattern[str], example: str) -> re.Match[str]:
    number, text = line
    if not (found := pattern.fullmatch(" ".join(text.split()))):
        raise InputError(f'{document.path}, line {number}: "{text[:60]}" should look like "{example}".')
    return found


def _names(net: Net, document: Document, lines: Lines, kind: str) -> dict[str, str]:
    ids, names = Ids(), {}
    for line in lines:
        number, name, limit, delay = _matched(document, line, _NAME, "0: ATP 65535 0").groups()
        key = f"{kind}{int(number)}"
        if key in names:
            raise InputError(f"{document.path}, line {line[0]}: number {number} is named twice. Keep one name.")
        names[key] = ids.fresh(name or key)
        if name and names[key] != name:
            net.remarks.about(names[key], "Nodes that share a name are numbered")
        if delay != "0" or limit not in (_UNLIMITED if kind == "p" else ("0",)):
            net.remarks.about(names[key], "Capacities, priorities and times are not kept")
    return names
