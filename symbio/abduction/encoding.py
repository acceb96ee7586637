"""Encodings: find them, read and check them, and add the choices that the engine supplies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import clingo
from clingo.ast import AST, ASTType, ProgramBuilder

from symbio import asp
from symbio.abduction.engine.grounding import BrokenContract
from symbio.abduction.rules import Atom, Outline, Rule, reachable, read_rules
from symbio.errors import InputError, unknown_name
from symbio.files.bundled import ENCODINGS
from symbio.files.documents import Document
from symbio.pathway import Pathway

Sources = str | Path | Sequence[str | Path]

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
_MOST_ERRORS = 20


@dataclass(frozen=True)
class RuleFile:
    name: str
    text: str
    path: Path | None = None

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


def _objection(statement: AST) -> str | None:
    kind = statement.ast_type
    if kind == ASTType.Rule:
        return None if statement.head.ast_type == ASTType.Literal else _CHOICE
    if kind == ASTType.Program:
        return None if statement.name == "base" else "the rules after this #program would never be used. Remove it."
    if kind in (ASTType.Definition, ASTType.Defined):
        return None
    return _REFUSED.get(kind, "an encoding holds only plain rules, constraints, #const and #defined. Remove this.")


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
    def reads_changes(self) -> bool:
        return any(map(self.mentions, ("band", "observed_change", "baseline", "moves", "forecast")))

    @property
    def needs_scale(self) -> str | None:
        found = re.search(r"^needs_scale\((\w+)\)\.$", self._text, re.MULTILINE)
        return found[1] if found else None

    @cached_property
    def outline(self) -> Outline:
        from symbio.abduction.checking import GIVEN

        return Outline(tuple(rule for f in self.files for rule in read_rules(f.name, f.text, f.statements)), GIVEN)

    @cached_property
    def _checked(self) -> list[str]:
        from symbio.abduction.checking import check

        findings = check(self)
        if errors := [str(finding) for finding in findings if finding.error]:
            more = [f"... and {len(errors) - _MOST_ERRORS} more errors."] * (len(errors) > _MOST_ERRORS)
            raise InputError("\n".join(errors[:_MOST_ERRORS] + more))
        return list(map(str, findings))

    def check(self, pathway: Pathway | None = None) -> list[str]:
        """Raise the encoding's errors, or return its warnings: with a pathway, also those about unknown ids."""
        from symbio.abduction.checking import unknown_ids

        unknown = unknown_ids(self, pathway) if pathway else ()
        return list(dict.fromkeys([*self._checked, *map(str, unknown)]))

    def located(self, error: BrokenContract) -> InputError:
        """Give an error that showed only after grounding the places of the rules that could be its cause."""
        outline = self.outline

        def suspect(rule: Rule, head: Atom) -> bool:
            if error.predicate:
                return error.predicate in (head.name, rule.declared and rule.declared.name)
            loop = reachable([head.signature], outline.dependents)
            return any(atom.negated and atom.signature in loop for atom in rule.reads)

        rules = (rule for rule in reversed(outline.rules) if rule.head and suspect(rule, rule.head))
        first, *others = dict.fromkeys(f"{rule.file}:{rule.line}:{rule.column}" for rule in rules) or [self.name]
        return InputError(f"{first}: {error}" + f" If not there, it is at {', '.join(others)}." * bool(others))

    @cached_property
    def abducible_patterns(self) -> list[str]:
        """A pattern such as conc(X0,X1,X2) for each predicate that is declared abducible."""
        signatures = sorted(self.outline.abducibles)
        return [str(Atom(name, tuple(f"X{i}" for i in range(arity)))) for name, arity in signatures]

    @cached_property
    def statements(self) -> list[AST]:
        """The checked rules, and a free choice of each abducible."""
        self.check()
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
