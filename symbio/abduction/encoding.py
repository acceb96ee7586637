"""Encodings: find them, read them, and add the choices that the engine supplies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import clingo
from clingo.ast import AST, ASTType, ProgramBuilder

from symbio import asp
from symbio.bundled import ENCODINGS
from symbio.errors import InputError, unknown_name
from symbio.files import Document

Sources = str | Path | Sequence[str | Path]

_IGNORED = (ASTType.ShowSignature, ASTType.ShowTerm, ASTType.Comment)
_ALLOWED = (ASTType.Rule, ASTType.Definition, ASTType.Defined, ASTType.Program)


@dataclass(frozen=True)
class RuleFile:
    name: str
    text: str
    path: Path | None = None

    @cached_property
    def statements(self) -> list[AST]:
        statements = [each for each in asp.parse(self.text, self.name) if each.ast_type not in _IGNORED]
        for statement in statements:
            if statement.ast_type not in _ALLOWED or (
                statement.ast_type == ASTType.Rule and statement.head.ast_type != ASTType.Literal
            ):
                raise self.error(statement, "an encoding holds only plain rules and constraints. Use abducible/3.")
        with asp.reporting(self.name) as log:  # grounding nothing still finds unsafe variables
            control = clingo.Control(logger=log)
            with ProgramBuilder(control) as builder:
                for statement in statements:
                    builder.add(statement)
            control.ground([])
        return statements

    def error(self, statement: AST, cause: str) -> InputError:
        place = statement.location.begin
        return InputError(f"{self.name}:{place.line}:{place.column}: {cause}")


@dataclass(frozen=True)
class Encoding:
    """One or more rule files, read as one program."""

    files: tuple[RuleFile, ...]

    @property
    def name(self) -> str:
        return " + ".join(file.name for file in self.files)

    @cached_property
    def _text(self) -> str:
        return "\n".join(str(statement) for file in self.files for statement in file.statements)

    def mentions(self, predicate: str) -> bool:
        """Whether the rules name a predicate, so that facts which are costly to make are made only when read."""
        return bool(re.search(rf"\b{predicate}\(", self._text))

    @property
    def needs_scale(self) -> str | None:
        found = re.search(r"^needs_scale\((\w+)\)\.$", self._text, re.MULTILINE)
        return found[1] if found else None

    @cached_property
    def abducible_patterns(self) -> list[str]:
        """A pattern such as conc(X0,X1,X2) for each predicate that is declared abducible."""
        patterns = set()
        for file in self.files:
            for rule in file.statements:
                if rule.ast_type == ASTType.Rule and str(rule).startswith("abducible("):
                    for plain in rule.unpool():
                        first = plain.head.atom.symbol.arguments[0]
                        if not (name := re.match(r"[a-z][\w']*", str(first))):
                            raise file.error(rule, "the first argument of abducible/3 is an atom, like conc(S,L,T).")
                        count = len(first.arguments) if first.ast_type == ASTType.Function else 0
                        patterns.add(name[0] + (f"({','.join(f'X{i}' for i in range(count))})" if count else ""))
        return sorted(patterns)

    @cached_property
    def statements(self) -> list[AST]:
        """The rules, and a free choice of each abducible."""
        choices = "".join(f"{{ {atom} }} :- abducible({atom},_,_)." for atom in self.abducible_patterns)
        return [*(statement for file in self.files for statement in file.statements), *asp.parse(choices, "choices")]


def bundled_encodings() -> dict[str, Path]:
    return {path.stem: path for path in sorted(ENCODINGS.glob("*.lp"))}


def read_encoding(sources: Sources) -> Encoding:
    """Read bundled encodings by name, and users' files by path."""
    files, bundled = [], bundled_encodings()
    for source in [sources] if isinstance(sources, str | Path) else sources:
        if Path(source).is_file():
            path, name = Path(source), str(source)
        elif (stem := str(source).removesuffix(".lp")) in bundled:
            path, name = bundled[stem], f"{stem}.lp"
        else:
            raise unknown_name("encoding", str(source), f"this folder or among {', '.join(bundled)}", bundled)
        files.append(RuleFile(name, Document.open(path).text, path))
    return Encoding(tuple(files))
