"""Encodings: find them, read and check them, and add the choices that the engine supplies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from clingo.ast import AST

from symbio import asp
from symbio.encoding.checking import Finding, check, incomplete, unknown_ids
from symbio.encoding.outline import Atom, Outline, Rule, reachable
from symbio.encoding.rule_files import RuleFile
from symbio.encoding.vocabulary import DETAILS, EFFECTS
from symbio.errors import InputError, unknown_name
from symbio.files.bundled import ENCODINGS
from symbio.files.documents import Document
from symbio.pathway import Pathway, to_facts

_MOST_ERRORS = 20


class BrokenContract(InputError):
    """The ground rules break the contract: those that define `predicate`, or with None those that negate in a loop."""

    def __init__(self, predicate: str | None, message: str) -> None:
        super().__init__(message)
        self.predicate = predicate


@dataclass(frozen=True)
class Encoding:
    """One or more rule files, read as one program."""

    files: tuple[RuleFile, ...]

    @property
    def name(self) -> str:
        return " + ".join(file.name for file in self.files)

    def mentions(self, predicate: str) -> bool:
        """Whether the rules read a predicate, so that facts which are costly to make are made only then."""
        return any(name == predicate for name, _ in self.outline.read)

    @property
    def reads_changes(self) -> bool:
        return any(map(self.mentions, ("band", "observed_change", "baseline", "moves", "forecast")))

    @property
    def needs_scale(self) -> str | None:
        heads = (rule.head for rule in self.outline.rules if rule.head and not rule.body)
        return next((head.arguments[0] for head in heads if head.signature == ("needs_scale", 1)), None)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.files)

    @cached_property
    def _findings(self) -> list[Finding]:
        return check(self.outline)

    def check(self, pathway: Pathway | None = None, whole: bool = True) -> list[str]:
        """Raise the encoding's errors, or return its warnings: with a pathway, also those about unknown ids.

        Rules that are not to be a `whole` encoding need declare nothing to abduce.
        """
        findings = [*(incomplete(self.outline) if whole else ()), *self._findings]
        errors = [str(finding) for finding in findings if finding.error]
        if len(errors) > _MOST_ERRORS:
            errors[_MOST_ERRORS:] = [f"... and {len(errors) - _MOST_ERRORS} more errors."]
        if errors:
            raise InputError("\n".join(errors))
        unknown = unknown_ids(self.outline, pathway) if pathway else ()
        return list(dict.fromkeys(map(str, [*findings, *unknown])))

    def facts_of(self, pathway: Pathway) -> list[str]:
        """Return the pathway as facts. Those that are costly to make are made only if the rules read them."""
        detailed = not self.outline.read.isdisjoint(DETAILS)
        if detailed:
            pathway = replace(pathway, observed=(), reactions=tuple(each for each in pathway.reactions if not each.off))
        lines = to_facts(pathway, structure_only=not detailed).split("\n")[:-1]
        if self.mentions("currency"):
            lines += [f"currency({asp.quote(species)})." for species in sorted(pathway.currency)]
        if self.mentions("net_change"):
            lines += [
                f"net_change({asp.quote(reaction.id)},{asp.quote(species)},{1 if change > 0 else -1})."
                for reaction in pathway.reactions
                if not reaction.off
                for species, change in reaction.net_changes.items()
            ]
        return lines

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
        elsewhere = f" If not there, it is at {', '.join(others)}." if others else ""
        return InputError(f"{first}: {error}{elsewhere}")

    @cached_property
    def abducible_patterns(self) -> list[str]:
        """A pattern such as conc(X0,X1,X2) for each predicate that is declared abducible."""
        signatures = sorted(self.outline.abducibles)
        return [str(Atom(name, tuple(f"X{i}" for i in range(arity)))) for name, arity in signatures]

    @cached_property
    def watched(self) -> list[Rule]:
        """The user's rules that might turn out never to apply. `_applies(Index)` is grounded for each that can."""
        silent = {("unused", 2), ("reason", 3), ("remedy", 2), *EFFECTS}
        rules = (rule for rule in self.outline.running if rule.is_users and rule.body)
        return [rule for rule in rules if not rule.head or rule.head.signature not in silent]

    @cached_property
    def statements(self) -> list[AST]:
        """The checked rules, and a free choice of each abducible."""
        self.check()
        added = [f"{{ {atom} }} :- abducible({atom},_,_)." for atom in self.abducible_patterns]
        for index, rule in enumerate(self.watched):
            added.append(f"#external _applies({index}) : {'; '.join(literal.text for literal in rule.body)}.")
        return [*self.outline.running_statements, *asp.parse("\n".join(added), "choices")]


Sources = Encoding | RuleFile | str | Path | Sequence[RuleFile | str | Path]


def size_of(pathway: Pathway) -> int:
    """Return how much there is to reason about at one step and level."""
    return len(pathway.species) + sum(len(reaction.participants) for reaction in pathway.reactions)


def bundled_encodings() -> dict[str, Path]:
    return {path.stem: path for path in sorted(ENCODINGS.glob("*.lp"))}


def read_encoding(sources: Sources) -> Encoding:
    """Read bundled encodings by name, and users' files by path."""
    if isinstance(sources, Encoding):
        return sources
    return _encoding_of(tuple(map(_read, [sources] if isinstance(sources, RuleFile | str | Path) else sources)))


@lru_cache(maxsize=16)
def _encoding_of(files: tuple[RuleFile, ...]) -> Encoding:
    """The same text is parsed and checked once."""
    return Encoding(files)


def rule_paths(sources: Sources | None) -> dict[str, Path]:
    """Return the files behind some rules, for a run's provenance."""
    return {file.name: file.path for file in read_encoding(sources or ()).files if file.path}


def _read(source: RuleFile | str | Path) -> RuleFile:
    if isinstance(source, RuleFile):
        return source
    bundled = bundled_encodings()
    if Path(source).is_file():
        path, name = Path(source), str(source)
    elif (stem := str(source).removesuffix(".lp")) in bundled:
        path, name = bundled[stem], f"{stem}.lp"
    else:
        raise unknown_name("encoding", str(source), f"this folder or among {', '.join(bundled)}", bundled)
    return RuleFile(name, re.sub(r"\r\n?", "\n", Document.open(path).text), path)
