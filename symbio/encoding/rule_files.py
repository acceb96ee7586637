"""One file of rules, parsed, with what an encoding may not hold refused."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import clingo
from clingo.ast import AST, ASTType, ProgramBuilder

from symbio import asp
from symbio.errors import InputError
from symbio.files.bundled import ENCODINGS

_SHOWS = (ASTType.ShowSignature, ASTType.ShowTerm)
_CHOICE = (
    'this rule makes a free choice, which would turn "follows from" into "might hold". '
    "Declare the alternatives with abducible/3."
)
_REFUSED = {
    ASTType.Heuristic: "#heuristic would steer the search away from minimal hypotheses. State a preference by prior/3.",
    ASTType.Minimize: "hypotheses are ranked by probability, not by costs. State a preference by prior/3.",
    ASTType.External: "an #external atom would never be set. Make it a fact, or declare it with abducible/3.",
}
_FORMER_LINES = {0x07FA4F6E, 0x15F4618B, 0x7367D150, 0x76E7CD0D, 0xDFE7FD1D, 0xE193E8C4}
"""The CRC-32 of each line that a released encoding had and the present one lacks. Knowledge bases keep copies."""


@dataclass(frozen=True)
class RuleFile:
    name: str
    text: str
    path: Path | None = None

    @property
    def is_bundled(self) -> bool:
        return self.path is not None and self.path.parent == ENCODINGS

    @cached_property
    def _parsed(self) -> list[AST]:
        return asp.parse(self.text, self.name)

    @property
    def shows(self) -> list[AST]:
        return [each for each in self._parsed if each.ast_type in _SHOWS]

    @cached_property
    def statements(self) -> list[AST]:
        statements = [each for each in self._parsed if each.ast_type not in (*_SHOWS, ASTType.Comment)]
        for statement in statements:
            if objection := _objection(statement):
                _, line, column = statement.location.begin
                raise InputError(f"{self.name}:{line}:{column}: {objection}")
        program = asp.screen(self.text, self.name)
        if call := re.match(rf'(?:{asp.STRING}|[^"@]++)*+@', program):
            raise asp.error_at(program, call.end() - 1, self.name, "@ calls a script, and symbio runs none.")
        with asp.reporting(self.name) as log:  # grounding nothing still finds unsafe variables
            control = clingo.Control(logger=log)
            with ProgramBuilder(control) as builder:
                for statement in statements:
                    builder.add(statement)
            control.ground([])
        return statements


@cache
def bundled_lines() -> dict[str, str]:
    """Return each line of the bundled encodings, with the line above it."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(ENCODINGS.glob("*.lp")))
    return {line.strip(): above for text in texts for above, line in pairwise(["", *text.split("\n")])}


def was_bundled(line: str) -> bool:
    """Whether a line comes from symbio's own rules, of this release or an earlier one."""
    return line.strip() in bundled_lines() or zlib.crc32(line.strip().encode()) in _FORMER_LINES


def _objection(statement: AST) -> str | None:
    kind = statement.ast_type
    if kind == ASTType.Rule:
        return None if statement.head.ast_type == ASTType.Literal else _CHOICE
    if kind == ASTType.Program:
        return None if statement.name == "base" else "the rules after this #program would never be used. Remove it."
    if kind in (ASTType.Definition, ASTType.Defined):
        return None
    return _REFUSED.get(kind, "an encoding holds only plain rules, constraints, #const and #defined. Remove this.")
