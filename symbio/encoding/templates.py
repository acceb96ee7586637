"""The sentences that stand beside an encoding's rules.

A comment `% say: TEXT` words the rule below it, and `% say ATOM: TEXT` words every atom of that shape. In the text,
`{X}` is the variable's species, reaction or value, and `{T:time}` a step. `{X:change T}` and `{X:level T}` are whole
clauses, such as "PEP rose 2-fold (measured)".

>>> Template("{X:change T-1}, so {R} runs faster.").terms
('X', 'T-1', 'R')
"""

from __future__ import annotations

import re
from typing import NamedTuple

COMMENT = re.compile(r"\s*%\s*say(?:\s+(?P<atom>[a-z]\w*(?:\(.*?\))?))?:\s*(?P<text>.*\S)\s*")
FIELD = re.compile(
    r"\{(?P<variable>[A-Z]\w*)(?::(?P<form>time|(?:change|level)(?= ))(?: (?P<step>\w+(?:[+-]\d+)?))?)?\}"
)


class Template(NamedTuple):
    text: str
    file: str = ""
    line: int = 0

    @property
    def terms(self) -> tuple[str, ...]:
        """The variables and steps whose values the sentence needs."""
        found = (term for field in FIELD.finditer(self.text) for term in (field["variable"], field["step"]))
        return tuple(dict.fromkeys(filter(None, found)))

    def mistake(self, variables: set[str]) -> str | None:
        """Say what is wrong with the fields, given the variables that have a value."""
        if stray := re.search(r"\{[^{}]*\}?", FIELD.sub("", self.text)):
            return f"{stray[0]} is no field. Write {{X}}, {{T:time}}, {{X:change T}} or {{X:level T}}."
        for name in re.findall(r"\b[A-Za-z_]\w*", " ".join(self.terms)):
            if name not in variables:
                return (
                    f"this sentence uses {name}, but the variables here are {', '.join(sorted(variables)) or 'none'}."
                )
        return None
