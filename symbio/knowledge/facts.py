"""The facts of a knowledge base, and their file: one fact a line, with its origin, round, probability and support."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, cast, get_args

import clingo
from clingo import Function, Number, String, Symbol, SymbolType

from symbio import asp
from symbio.abduction.wording import level_atom, level_in, named, text_of
from symbio.errors import InputError

Origin = Literal["measured", "assumed", "abduced"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)

_HEADER = """\
% What this knowledge base holds: origin(Atom, round(N), probability(P), support(...)), one fact a line.
% You may delete a line, add a comment, or add a fact such as  assumed(conc("atp",2,0)).
"""
HEADERS = {
    *_HEADER.splitlines(),
    '% You may delete a line, or add one such as  assumed(conc("atp",2,0)).  Comments are written anew at each change.',
}
"""The comments that symbio itself writes, or wrote in format 1."""
_SHORT = re.compile(r"(.+?)\s*=\s*(\d{1,9})\s*@\s*(\d{1,9})")


def term(name: str, *arguments: Symbol | str | int) -> Symbol:
    symbols = [String(a) if isinstance(a, str) else Number(a) if isinstance(a, int) else a for a in arguments]
    return Function(name, symbols)


@dataclass(frozen=True)
class Fact:
    atom: Symbol
    origin: Origin
    round: int = 0
    """The round that added it. 0 until one has."""
    probability: float | None = None
    """At that time, from the measurements and assumptions alone. No guess counts towards it."""
    support: tuple[Symbol, ...] = ()
    """explains(Atom), with(Atom), from(Atom), reaction(Id), rule(File,Line), data(File), source(Text), note(Text).

    A mechanism may have says(Fact), the other facts of a new reaction, and or(Atom), a rival that fits as well.
    """

    @property
    def statement(self) -> str:
        """A mechanism as facts about the pathway."""
        return " ".join(f"{atom}." for atom in (self.atom, *self.cites("says")))

    def cites(self, name: str) -> Sequence[Symbol]:
        """Return the first argument of each term of the support that has this name."""
        return _by_name(self.support).get(name, [])

    def why(self) -> str:
        """Return the support in words."""

        def texts(*names: str) -> str:
            return ", ".join(text_of(each) for name in names for each in self.cites(name))

        lines: dict[str, list[str]] = {}
        for rule in (each for each in self.support if each.match("rule", 2)):
            lines.setdefault(text_of(rule.arguments[0]), []).append(f":{rule.arguments[1]}")
        parts = {
            "": texts("data", "source"),
            "explains ": named(self.cites("explains")),
            "from ": named(self.cites("from")),
            "with ": named(self.cites("with")),
            "through ": texts("reaction"),
            "by ": ", ".join(file + ", ".join(numbers) for file, numbers in lines.items()),
            "saying ": texts("says"),
            "the data cannot tell it from ": texts("or"),
            "note: ": texts("note"),
        }
        return "; ".join(word + text for word, text in parts.items() if text)

    def to_dict(self) -> dict[str, Any]:
        species, level, step = level_in(self.atom) or (None, None, None)
        return {
            "atom": str(self.atom),
            "species": species,
            "level": level,
            "step": step,
            "origin": self.origin,
            "round": self.round,
            "probability": self.probability,
            "support": self.why(),
        }


@lru_cache(maxsize=1 << 12)  # to take one of clingo's symbols apart is slow, and measured facts share their support
def _by_name(support: tuple[Symbol, ...]) -> dict[str, list[Symbol]]:
    cited: dict[str, list[Symbol]] = {}
    for each in support:
        cited.setdefault(each.name, []).append(each.arguments[0])
    return cited


@dataclass(frozen=True)
class Proposal:
    """What one hypothesis would add. Under a noisy encoding it is one mechanism, or one level."""

    rank: int
    facts: tuple[Fact, ...]
    meanings: tuple[str, ...]


Ask = Callable[[Proposal], bool | None]
"""True accepts a proposal, False passes over it, and None ends the round with what has been accepted."""


def rounded(probability: float) -> float:
    """Return a probability as the facts file keeps it."""
    return float(f"{probability:.6g}")


def in_order(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """Sort by origin, then species, step and level, so that a change shows in git as a few lines."""

    def key(fact: Fact) -> tuple[int, str, int, int]:
        species, level, step = level_in(fact.atom) or (str(fact.atom), 0, 0)
        return ORIGINS.index(fact.origin), species, step, level

    return tuple(sorted(facts, key=key))


def write_facts(facts: Iterable[Fact], meaning: Callable[[Symbol], str]) -> str:
    lines, origin = [_HEADER.rstrip()], None
    for fact in facts:
        if fact.origin != origin:
            lines.append("")
        origin, parts = fact.origin, [str(fact.atom), f"round({fact.round})"]
        if fact.probability is not None:
            parts.append(f'probability("{fact.probability:.6g}")')
        if fact.support:
            parts.append(f"support({', '.join(map(str, fact.support))})")
        comment = meaning(fact.atom)
        lines.append(f"{origin}({', '.join(parts)})." + (f"  % {comment}" if comment else ""))
    return "\n".join(lines) + "\n"


def _parse(text: str) -> Symbol | None:
    try:
        found = clingo.parse_term(text, logger=lambda code, message: None)
    except RuntimeError:
        return None
    return found if _is_atom(found) else None


def _is_atom(symbol: Symbol) -> bool:
    return symbol.type == SymbolType.Function and bool(symbol.name)


def parse_atom(text: str) -> Symbol:
    """Read SPECIES=LEVEL@STEP, or an atom such as conc("pg3",2,0)."""
    if short := _SHORT.fullmatch(text.strip()):
        return level_atom(short[1], int(short[2]), int(short[3]))
    atom = _parse(asp.screen(text, "the fact").strip().removesuffix(".")) if "(" in text else None
    if atom is not None and atom.match("observed", 3):
        atom = Function("conc", atom.arguments)
    if atom is None or (atom.name == "conc" and not level_in(atom)):
        raise InputError(f'"{text}" is not a fact. Write SPECIES=LEVEL@STEP, such as pg3=2@0, or conc("pg3",2,0).')
    return atom


def facts_in(text: str) -> list[Symbol]:
    """Read one fact or several, each of which ends with a full stop."""
    statements = re.findall(rf'(?:{asp.STRING}|[^."])+', text) if "(" in text else [text]
    return [parse_atom(each) for each in statements if each.strip()] or [parse_atom(text)]


def as_one_fact(atoms: Sequence[Symbol], origin: Origin, support: Sequence[Symbol] = ()) -> Fact:
    """The facts of a new reaction stand and fall together. The first stands for all, and has the others as support."""
    atom, *others = sorted(atoms, key=lambda atom: atom.name != "reaction")
    return Fact(atom, origin, support=(*support, *(term("says", other) for other in others)))


def spelt(atom: str) -> str:
    """Return a level as users type it, and any other atom as it is."""
    level = (symbol := _parse(atom)) and level_in(symbol)
    return "{}={}@{}".format(*level) if level else atom


def read_facts(text: str, file: str) -> tuple[Fact, ...]:
    facts: dict[tuple[Symbol, Origin], Fact] = {}
    for number, line in enumerate(asp.screen(text, file).split("\n"), 1):
        if line := line.strip():
            try:
                fact = fact_on(line)
                if facts.setdefault((fact.atom, fact.origin), fact) is not fact:
                    raise ValueError(f"{fact.atom} is listed twice. Delete one of the lines.")
            except ValueError as error:
                raise InputError(f"{file}:{number}:1: {error}") from None
    return in_order(facts.values())


@lru_cache(maxsize=1 << 16)  # the rounds of a journal share most of their lines
def fact_on(line: str) -> Fact:
    """Read a line that has no comment. Raises ValueError."""
    symbol = _parse(line.removesuffix("."))
    origin, arguments = ("", []) if symbol is None else (symbol.name, symbol.arguments)
    if origin not in ORIGINS or not arguments or not _is_atom(arguments[0]):
        raise ValueError(
            'this is not a fact. Each line holds one of measured, assumed or abduced, like assumed(conc("atp",2,0)).'
        )
    atom, *details = arguments
    if not level_in(atom) and (atom.name == "conc" or origin == "measured"):
        raise ValueError(f"{atom} is not conc(Species,Level,Step), a quoted id and two integers.")
    return Fact(atom, cast(Origin, origin), **dict(map(_detail, details)))


@lru_cache(maxsize=1 << 12)
def _detail(detail: Symbol) -> tuple[str, Any]:
    """Return a field of a fact, and its value."""
    name, arguments = (detail.name, detail.arguments) if _is_atom(detail) else ("", [])
    only = text_of(arguments[0]) if len(arguments) == 1 else ""
    if name == "round" and only.isdecimal():
        return name, int(only)
    if name == "probability" and re.fullmatch(r"[01](\.\d*)?|\d(\.\d+)?e-\d+", only):
        return name, min(float(only), 1.0)
    if name == "support" and all(_is_atom(each) and each.arguments for each in arguments):
        return name, tuple(arguments)
    raise ValueError(f'{detail} is none of round(3), probability("0.8") and support(note("text")).')
