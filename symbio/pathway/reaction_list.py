"""A pathway typed as text, one reaction a line.

PFK: F6P + ATP -> FBP + ADP; inhibitors: PEP; km: F6P = 0.16
FBA: FBP <-> 2 TP
fixed: ATP, ADP
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import ascii_lowercase

from symbio.chemistry.units import canonical, finite
from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.pathway.currency import find_currency
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Amounts, Reaction, Species
from symbio.wording.phrases import listed

MAX_LINE_LENGTH = 100_000
ARROW = re.compile(r"<[-=–—−]{0,3}>|[↔⇌⇄⇆⇋⇔⟷]|[-=–—−]{1,3}>|[→⟶⇒➔]|<[-=–—−]{1,3}|[←⟵]|=")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"|(?:^|\s)#.*')
_HIDDEN = re.compile("\0(\\d+)\0")
# In NAD+, Ca++ and H+[c] the plus is a charge.
_PLUS = re.compile(r"(?<!\S)\+|\+(?!\s*(?:\+|$)|[_\[()/])")
_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][+-]?\d+)?"
_TERM = re.compile(rf"(?:(?P<count>{_NUMBER}(?:/\d+)?|\({_NUMBER}\))(?:\s*[*×]\s*|\s+))?(?P<name>.+)")
# Inside a name's brackets these are no syntax, as in (1->3)-glucan. Private-use characters stand in for them.
_BRACKETED, _SYNTAX = re.compile(r"\((?![\d.,]*\))[^()\t]*\)"), "<>→,:="
_STAND_INS = "".join(map(chr, range(0xF8F0, 0xF8F0 + len(_SYNTAX))))
_MASKED, _UNMASKED = str.maketrans(_SYNTAX, _STAND_INS), str.maketrans(_STAND_INS, _SYNTAX)
_SYMBOLIC = re.compile(r"\s*(\d*[nmx]|\(\d*[nmx] ?[+-] ?\w+\)) +[\w(]")
_NOTHING = ("", "∅", "Ø", "ø", "0")
_SETTINGS = {"fixed": "fixed", "species": "species", "unit": "unit", "units": "unit"}
_CLAUSES = {"activator": "activators", "inhibitor": "inhibitors", "km": "km"}
_EXAMPLE = "PFK: F6P + ATP -> FBP + ADP"


class Line:
    """Text in which each quoted name is hidden behind a number, so that no pattern looks inside it."""

    def __init__(self, text: str, place: str) -> None:
        self.place, self._quoted = place, list[str]()
        self.unquoted: list[str] = []
        if len(text) > MAX_LINE_LENGTH:
            raise self.error(f"this is longer than {MAX_LINE_LENGTH:,} characters, which is the limit.")
        self.text = _QUOTED.sub(self._hide, re.sub(r"[^\S\t]", " ", text)).strip()
        self.text = _BRACKETED.sub(lambda found: found[0].translate(_MASKED), self.text)
        if '"' in self.text:
            raise self.error("a quote opens and never closes.")

    def _hide(self, found: re.Match[str]) -> str:
        if not found[0].startswith('"'):
            return ""
        try:
            self._quoted.append(json.loads(found[0], strict=False))
            self._quoted[-1].encode()
        except ValueError:
            raise self.error(f"{found[0][:60]} has a lone backslash. Write two.") from None
        return f"\0{len(self._quoted) - 1}\0"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def shown(self, text: str) -> str:
        return _HIDDEN.sub(lambda found: self._quoted[int(found[1])], " ".join(text.split()).translate(_UNMASKED))

    def name(self, text: str) -> str:
        if "\t" in text.strip():
            raise self.error(f'a tab parts "{self.shown(text)[:60]}". Put a "+" there, or a "#" before a remark.')
        text = " ".join(text.split())
        bare = not _HIDDEN.fullmatch(text)
        if not self.shown(text) or (
            bare and re.search(r"[\0-\x1f<>]|, |^[-+*]$|^\+|\s[-+]$|\s-\s|^[\d.,]+$|\s[.:](\s|$)|^\$", text)
        ):
            raise self.error(f'"{self.shown(text)[:60]}" is no name. Check for a stray sign, or put it in quotes.')
        if bare:
            self.unquoted.append(text)
        return self.shown(text)

    def names(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.name, items(text))))

    def number(self, text: str) -> float:
        top, _, bottom = text.strip("() ").replace(",", ".").partition("/")
        numerator, denominator = finite(top), finite(bottom or "1")
        if not numerator or not denominator or numerator < 0 or re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise self.error(f'"{self.shown(text)[:60]}" is not a number above 0, such as 2 or 0.5.')
        return numerator / denominator

    def side(self, text: str) -> Amounts:
        amounts: dict[str, float] = defaultdict(float)
        if symbolic := next(filter(None, map(_SYMBOLIC.match, re.split(r"\s\+\s", text))), None):
            raise self.error(f'the coefficient "{symbolic[1]}" is no number. Give one, or put the name in quotes.')
        for term in _PLUS.split(text) if text.strip() not in _NOTHING else ():
            if not (found := _TERM.fullmatch(term.strip())):
                raise self.error('a "+" has no species beside it.')
            amounts[self.name(found["name"])] += self.number(found["count"] or "1")
        return tuple(amounts.items())

    def reaction(self, key: str, text: str) -> Reaction:
        """Read an equation and the clauses that follow it."""
        equation, *clauses = text.split(";")
        arrows = list(ARROW.finditer(equation))
        if len(arrows) != 1:
            problem = "more than one arrow. Give each reaction its own line" if arrows else "no arrow, -> or <->"
            raise self.error(f'this has {problem}. A reaction looks like "{_EXAMPLE}".')
        arrow = arrows[0][0]
        prefix = re.match(r"\s*(\[\w+\])\s*:", equation)  # BiGG's way to give all species one compartment
        sides = equation[prefix.end() if prefix else 0 :].split(arrow)
        if _has_atom_maps(sides):
            raise self.error("this has atom maps, such as (abc). Remove them, or put the names in quotes.")
        left, right = (tuple((key + (prefix[1] if prefix else ""), n) for key, n in self.side(s)) for s in sides)
        if not left and not right:
            raise self.error("this reaction has no species.")
        forward, backward = arrow[-1] in ">→⟶⇒➔", arrow[0] in "<←⟵"
        reaction = Reaction(key, left, right, reversible=forward == backward)
        for clause in filter(str.strip, clauses):
            reaction = self._with_clause(reaction, clause)
        if strangers := [species for species, _ in reaction.km if species not in reaction.participants]:
            raise self.error(f"{listed(strangers)} has a Km but takes no part in this reaction.")
        return reaction.turned() if backward and not forward else reaction

    def _with_clause(self, reaction: Reaction, clause: str) -> Reaction:
        word, _, rest = clause.partition(":")
        field = _CLAUSES.get(word.strip().lower().removesuffix("s"))
        if field == "km":
            if pairs := km_pairs(rest):
                km = {self.name(name): self.number(number) for name, number in pairs}
                return replace(reaction, km=tuple((dict(reaction.km) | km).items()))
        elif field == "activators":
            return replace(reaction, activators=tuple(dict.fromkeys(reaction.activators + self.names(rest))))
        elif field == "inhibitors":
            return replace(reaction, inhibitors=tuple(dict.fromkeys(reaction.inhibitors + self.names(rest))))
        known = '"activators: A, B", "inhibitors: C" or "km: A = 0.5"'
        raise self.error(f'"{self.shown(clause)[:60]}" is not understood. After ";" come {known}.')


def _has_atom_maps(sides: list[str]) -> bool:
    """Tracer tools write G6P (abcdef) -> CO2 (a) + Ru5P (bcdef), with the same letters on both sides."""
    left, right = (re.findall(r"\(([a-zA-Z]+)\)(?=\s*(?:\+|$))", side) for side in sides)
    balanced = bool(left) and sorted("".join(left)) == sorted("".join(right))
    return balanced and any(text.startswith(("ab", "AB")) and text.lower() in ascii_lowercase for text in left + right)


def items(text: str) -> list[str]:
    """Part a list at its commas, though not at that of 1,3-BPG or 0,5."""
    return [item for item in re.split(r"(?<!\d),|,(?!\d)", text) if item.strip()]


def km_pairs(text: str) -> list[tuple[str, str]]:
    """Part "A = 0.5, B 2" into names and numbers. The result is empty for any other text."""
    pairs = [re.fullmatch(r"(.+?) ?[= ] ?([^\s=]+)", " ".join(item.split())) for item in items(text)]
    return [(pair[1], pair[2]) for pair in pairs if pair] if all(pairs) else []


def read_reaction_list(document: Document, texts: Iterable[str]) -> Pathway:
    """Read a document's lines, which the caller may have taken out of a spreadsheet's cells."""
    lines = [Line(text, f"{document.path}, line {n}") for n, text in enumerate(texts, 1) if text[:3] != "```"]
    settings: dict[str, list[str]] = defaultdict(list)
    entries, titles = [], []
    for line in filter(lambda line: line.text, lines):
        word, colon, rest = line.text.partition(":")
        if re.fullmatch(r"-(ENZ(IR)?REV|MET(INT|EXT)|CAT)", line.text):
            raise line.error(f'this is a METATOOL file. Export it as SBML, or write each reaction like "{_EXAMPLE}".')
        if ARROW.search(line.text.partition(";")[0]):
            entries.append(line)
        elif colon and (setting := _SETTINGS.get(word.strip().lower())):
            settings[setting] += line.names(rest)
        elif entries or re.search(r"[+>]|\s-\s", line.text) or re.match(r"\S+:", line.text):
            raise line.error(f'this has no arrow, -> or <->. A reaction looks like "{_EXAMPLE}".')
        else:
            titles.append(line.shown(line.text))
    if not entries and not settings["species"]:
        raise InputError(f'{document.path} has no reactions. A line of a reaction list looks like "{_EXAMPLE}".')
    if len(set(settings["unit"])) > 1:
        raise InputError(f"{document.path} gives the units {listed(settings['unit'])}. Keep one.")
    pathway = assemble(document.name, list(_labelled(entries)), settings["species"])
    if strangers := [key for key in settings["fixed"] if key not in pathway.species_index]:
        raise InputError(f"{document.path}: {listed(strangers)} is fixed but in no reaction. Check its spelling.")
    fixed = set(settings["fixed"])
    return replace(
        pathway,
        species=tuple(replace(one, fixed=one.id in fixed) for one in pathway.species),
        unit=next(map(canonical, settings["unit"]), None),
        notes=(*pathway.notes, f"Read as a title: {listed(titles)}.") if titles else pathway.notes,
    )


def _labelled(lines: list[Line]) -> Iterator[tuple[Line, Reaction]]:
    """Read each line as an id, which may be missing, and a reaction."""
    starts = [ARROW.split(line.text, maxsplit=1)[0] for line in lines]
    labels = [re.match(r"(?!\[\w+\] ?:)(?:([^\t]*?) ?:\s|([^\t:]*)\t(?! *\+)|([^\s:]*):)", start) for start in starts]
    for line, label in zip(lines, labels, strict=True):
        if label and label[3] and not all(labels):
            raise line.error(
                f'is "{line.shown(label[3])}" an id? Put a space after its colon, or the species in quotes.'
            )
        key = line.shown(label[label.lastindex or 0]) if label else ""
        yield line, line.reaction(key, line.text[label.end() if label else 0 :])


def numbered(read: list[tuple[Line, Reaction]]) -> list[str]:
    """Return the id of each typed reaction. Those with none are numbered."""
    ids = Ids(one.id for _, one in read)
    return [one.id or ids.fresh(f"R{number}") for number, (_, one) in enumerate(read, 1)]


def assemble(name: str, read: list[tuple[Line, Reaction]], declared: Iterable[str] = ()) -> Pathway:
    """Make a pathway of typed reactions."""
    reactions, repeated = dict[str, Reaction](), []
    for key, (line, reaction) in zip(numbered(read), read, strict=True):
        if key in reactions:
            if reactions[key] != reaction:
                raise line.error(f'an earlier reaction is called "{key}" too. Rename one.')
            repeated.append(key)
        reactions[key] = replace(reaction, id=key)
    keys = dict.fromkeys([*declared, *(key for one in reactions.values() for key in one.participants)])
    for line, _ in read:
        for text in line.unquoted:
            if found := _glued(text, keys):
                raise line.error(f'write {found[1]} {found[2]} with a space, or "{text}" in quotes if it is one name.')
    spellings = defaultdict(list)
    for key in keys:
        spellings[key.casefold()].append(key)
    notes = []
    if alike := [key for group in spellings.values() if len(group) > 1 for key in group]:
        notes.append(f"These differ only in case, and are separate species: {listed(alike)}.")
    if repeated:
        notes.append(f"Given more than once, and read once: {listed(repeated)}.")
    return Pathway(name, tuple(map(Species, keys)), tuple(reactions.values()), notes=tuple(notes))


def _glued(name: str, species: Iterable[str]) -> re.Match[str] | None:
    """Find a coefficient without its space: 2ATP is one, and 3PG is not unless there is a PG."""
    found = re.fullmatch(r"(\d++(?:\.\d++)?)([^\W\d].*)", name)
    return found if found and (found[2] in species or find_currency([Species(found[2])])) else None


def to_reaction_list(pathway: Pathway) -> str:
    """Return the reactions, regulators, Km values and fixed species. The list has no place for the rest."""

    def spelt(name: str) -> str:
        plain = re.fullmatch(r"\w[\w.\[\]()'-]*(?<![-.])", name) and name not in _NOTHING and not name[0].isdecimal()
        plain = plain or (re.fullmatch(r"\d+[a-zA-Z]\w*", name) and not _glued(name, pathway.species_index))
        return name if plain else json.dumps(name, ensure_ascii=not name.isprintable())

    def side(amounts: Amounts) -> str:
        return " + ".join(spelt(key) if count == 1 else f"{count:.15g} {spelt(key)}" for key, count in amounts)

    def names(keys: Iterable[str]) -> str:
        return ", ".join(map(spelt, keys))

    used = {key for reaction in pathway.reactions if not reaction.off for key in reaction.participants}
    lines = []
    for reaction in pathway.reactions:
        if not reaction.net_changes and not reaction.substrates:
            raise InputError(f'A reaction list cannot hold "{reaction.id}", which has no species. Write facts (.lp).')
        if any(count <= 0 for _, count in reaction.substrates + reaction.products):
            raise InputError(f'A reaction list cannot hold the coefficients of "{reaction.id}". Write facts (.lp).')
        arrow = "<->" if reaction.reversible else "->"
        clauses = {
            spelt(reaction.id): f"{side(reaction.substrates)} {arrow} {side(reaction.products)}".strip(),
            "; activators": names(reaction.activators),
            "; inhibitors": names(reaction.inhibitors),
            "; km": ", ".join(f"{spelt(key)} = {km:.15g}" for key, km in reaction.km),
        }
        line = "".join(f"{word}: {text}" for word, text in clauses.items() if text)
        lines.append(f"# bounded at zero: {line}" if reaction.off else line)
    settings = {
        "species": names(one.id for one in pathway.species if one.id not in used),
        "fixed": names(one.id for one in pathway.species if one.fixed),
        "unit": spelt(pathway.unit) if pathway.unit and any(one.km for one in pathway.reactions) else "",
    }
    return "\n".join([*lines, *(f"{word}: {text}" for word, text in settings.items() if text)]) + "\n"
