"""Ground an encoding with clingo, and read the rules and what the reserved predicates declare.

clingo writes the program in its own format, aspif, and terms stay text for as long as they can. Taking its symbols
apart one by one costs several times as much as the grounding.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from clingo import Symbol, parse_term

from symbio import asp
from symbio.chemistry.units import finite
from symbio.encoding import Encoding
from symbio.encoding.grounding import ground_to_text
from symbio.encoding.model import BrokenContract
from symbio.encoding.outline import LEVEL, RESERVED, Atom
from symbio.encoding.vocabulary import DETAILS, GIVEN
from symbio.progress import Deadline

FALSE, TRUE = 0, 1 << 30
"""Atoms are clingo's numbers. These two are constants, and the numbers above TRUE stand for constraints."""

Body = tuple[tuple[int, ...], int, tuple[int, ...] | None]
"""Literals, which must all hold. Or for an aggregate: literals, the bound that their weights must reach, and those."""
FACT: Sequence[Body] = (((), 0, None),)

_FACT_LINE = re.compile(r"\n1 0 1 (\d+) 0 0(?=\n)")
_RULE_LINE = re.compile(r"\n1 0 (?!1 \d+ 0 0\n)(?:0|1 (\d+)) (?:0|1 (-?\d+)) \d+(.*)")
"""The head, an aggregate's bound, and the body's literals: in an aggregate, each with its weight."""
_SHOWN_LINE = re.compile(r"\n4 \d+ (.*) (?:0|1 -\d+|1 (\d+))(?=\n)")
"""A term and its condition. All that are asked for are atoms, so a negated one is clingo's way of writing "always"."""
_LEVEL = re.compile(rf"conc\(({asp.STRING}),(-?\d+),(-?\d+)\)")


def symbols_of(terms: Iterable[str]) -> list[Symbol]:
    return parse_term(f"all({','.join(terms)})").arguments


@dataclass
class Group:
    """Alternatives of which a world takes exactly one, in the order of their labels."""

    name: str
    terms: tuple[str, ...]
    atoms: tuple[int, ...]
    labels: tuple[str, ...]
    prior: tuple[float, ...]
    kind: str | None

    @cached_property
    def symbols(self) -> list[Symbol]:
        return symbols_of(self.terms)


class GroundProgram:
    def __init__(self, aspif: str) -> None:
        self.size = aspif.count("\n1 0 ")
        """How many rules there are, besides the choices that `groups` describes."""
        self.bodies: dict[int, Sequence[Body]] = {TRUE: FACT}
        self.constraints: list[int] = []
        """Atoms that must be false: one stands for the body of each constraint."""
        self.atoms: dict[str, int] = {}
        """The levels, abducibles and evidence that might hold, as they are written."""
        self._declared: dict[str, list[list[str]]] = defaultdict(list)
        negates = self._read_rules(aspif)
        self._read_shown(aspif)
        self.monotone = not negates and "noisy" not in self.atoms
        self.groups = _groups(self)
        self.evidence = sorted(symbols_of(atom for (atom,) in self.declared("evidence")))
        self.levels = _levels(self.atoms)
        """For each species and step, the atom conc(Species,Level,Step) of each level that might hold."""

    def _read_rules(self, aspif: str) -> bool:
        """Return whether any rule has a negation."""
        bodies, rules = defaultdict[int, list[Body]](list), _RULE_LINE.findall(aspif)
        for head, bound, body in rules:
            numbers = tuple(map(int, body.split()))
            if not head:
                self.constraints.append(head := TRUE + 1 + len(self.constraints))
            bodies[int(head)].append((numbers[::2], int(bound), numbers[1::2]) if bound else (numbers, 0, None))
        self.bodies.update(bodies)
        self.bodies.update(zip(map(int, _FACT_LINE.findall(aspif)), repeat(FACT)))
        return any("-" in body for _, _, body in rules)

    def _read_shown(self, aspif: str) -> None:
        for term, condition in _SHOWN_LINE.findall(aspif):
            atom = int(condition) if condition and self.bodies.get(int(condition)) is not FACT else TRUE
            if not term.startswith("_row(_"):
                self.atoms[term] = atom
                continue
            name, *arguments = term[6:-1].split(asp.CUT)
            if atom != TRUE:
                raise BrokenContract(
                    name,
                    f"{Atom(name, tuple(arguments))} depends on what is abduced. "
                    f"{name}/{len(arguments)} must follow from facts.",
                )
            self._declared[name].append(arguments)

    def atom(self, symbol: Symbol) -> int:
        return self.atoms.get(str(symbol), FALSE)

    def declared(self, predicate: str) -> list[list[str]]:
        """Return the arguments of each fact of a reserved predicate, as they are written."""
        return self._declared.get(predicate, [])


def ground(encoding: Encoding, facts: str, size: int, deadline: Deadline) -> GroundProgram:
    trusted = not any(rule.is_users for rule in encoding.outline.rules)
    shows = "\n".join(_shows(encoding))
    return GroundProgram(ground_to_text(encoding.statements, f"{facts}\n{shows}", size, deadline, trusted))


def _shows(encoding: Encoding) -> Iterator[str]:
    outline = encoding.outline
    named = [rule.declared for rule in outline.rules if rule.head and rule.head.signature == ("evidence", 1)]
    evidence = {atom.signature for atom in named if atom} if all(named) else {*outline.derived, *GIVEN, *DETAILS}
    for name, arity in sorted({LEVEL, ("noisy", 0), ("_applies", 1), *outline.abducibles, *evidence}):
        yield f"#show {name}/{arity}."
    for name, arity in sorted(RESERVED):
        variables = tuple(f"X{position}" for position in range(arity))
        yield f"#show _row(_{asp.CUT.join([name, *variables])}) : {Atom(name, variables)}."


def _weight(term: str) -> float:
    weight = float(term) if term.isdigit() else finite(term.strip('"'))
    if weight is None or weight <= 0:
        raise BrokenContract(
            "prior", f'prior/3 has the weight {term}. Give a positive integer, or a quoted number like "0.25".'
        )
    return weight


def _in_clingos_order(terms: Iterable[str]) -> list[str]:
    nearly = sorted(terms)
    return [nearly[index] for index in sorted(range(len(nearly)), key=symbols_of(nearly).__getitem__)]


def _groups(program: GroundProgram) -> list[Group]:
    members: dict[str, dict[str, str]] = defaultdict(dict)
    for atom, name, label in program.declared("abducible"):
        if (other := members[name].setdefault(label, atom)) != atom:
            raise BrokenContract("abducible", f"{atom} and {other} have the same label, {label}, in the group {name}.")
    rank = {label: position for position, label in enumerate(_in_clingos_order(set().union(*members.values())))}
    kinds: dict[str, str] = {}
    for name, kind in program.declared("kind"):
        if (other := kinds.setdefault(name, kind)) != kind:
            raise BrokenContract("kind", f"The group {name} has two kinds, {kind} and {other}.")
    priors: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for owner, label, weight in program.declared("prior"):
        priors[owner][label] += _weight(weight)

    groups, labels_of_kind, taken = [], dict[str, tuple[str, ...]](), set[int]()
    for name in _in_clingos_order(members):
        labels = tuple(sorted(members[name], key=rank.__getitem__))
        terms = tuple([members[name][label] for label in labels])
        atoms = tuple([program.atoms.get(term, FALSE) for term in terms])
        if not taken.isdisjoint(atoms):
            raise BrokenContract(
                "abducible", f"The group {name} shares an atom with another. An abducible has one group."
            )
        taken |= {*atoms} - {TRUE}
        shared = kinds.get(name)
        if shared is not None and labels_of_kind.setdefault(shared, labels) != labels:
            raise BrokenContract(
                "kind", f"The groups of the kind {shared} must have the same labels, and {name} differs."
            )
        given = priors.get(shared or name, {})
        groups.append(Group(name, terms, atoms, labels, tuple([given.get(label, 1.0) for label in labels]), shared))
    return groups


def _levels(atoms: dict[str, int]) -> dict[tuple[str, int], dict[int, int]]:
    levels: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for term, atom in atoms.items():
        if found := _LEVEL.fullmatch(term):
            levels[found[1], found[3]][int(found[2])] = atom
        elif term.startswith("conc(") and Atom.parse(term).signature == LEVEL:
            raise BrokenContract("conc", f"{term} is not conc(Species,Level,Step), a quoted id and two integers.")
    cells = sorted(((int(step), asp.unquote(species)), own) for (species, step), own in levels.items())
    return {(species, step): dict(sorted(own.items())) for (step, species), own in cells}
