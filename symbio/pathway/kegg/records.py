"""KEGG's reaction records, which have the stoichiometry and cofactors that its maps leave out."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from symbio.pathway.parts import Amounts, Reaction

REACTION_ID = re.compile(r"R\d{5}")
_TERM = re.compile(r"(?:([1-9]\d{0,5}) )?([CGD]\d{5})(?:\([^()]*\))?")


@dataclass(frozen=True)
class Record:
    text: str
    equation: Reaction | None
    """None when a coefficient is a symbol, as in "n C00001". The sides say nothing of direction."""
    names: dict[str, str]
    """The name of each compound."""
    enzymes: tuple[str, ...]


def split_records(reply: str) -> dict[str, str]:
    """Return the whole reaction records in a reply, by id."""
    texts = (text.strip("\n") + "\n///\n" for text in re.split(r"(?m)^///$", reply.replace("\r\n", "\n"))[:-1])
    return {found[1]: text for text in texts if (found := re.match(rf"ENTRY +({REACTION_ID.pattern})\b", text))}


def parse_record(key: str, text: str) -> Record:
    fields: dict[str, list[str]] = defaultdict(list)
    field = ""
    for line in text.splitlines():
        field = line[:12].strip() or field
        fields[field] += line[12:].split()
    equation, definition = (
        [side.split(" + ") for side in " ".join(fields[name]).split(" <=> ")] for name in ("EQUATION", "DEFINITION")
    )
    enzymes = tuple(word for word in fields["ENZYME"] if re.fullmatch(r"\d+(\.[\dn-]+){3}", word))
    terms = [[found for term in side if (found := _TERM.fullmatch(term))] for side in equation]
    shape = list(map(len, equation))
    if len(shape) != 2 or list(map(len, terms)) != shape:
        return Record(text, None, {}, enzymes)
    names = {}
    if list(map(len, definition)) == shape:
        for term, name in zip(terms[0] + terms[1], definition[0] + definition[1], strict=True):
            names[term[2]] = name.removeprefix(f"{term[1]} ")
    return Record(text, Reaction(key, _amounts(terms[0]), _amounts(terms[1])), names, enzymes)


def _amounts(terms: list[re.Match[str]]) -> Amounts:
    counts: Counter[str] = Counter()
    for term in terms:
        counts[term[2]] += int(term[1] or 1)
    return tuple((key, float(count)) for key, count in counts.items())
