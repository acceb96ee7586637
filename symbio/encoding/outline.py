"""The outline of an encoding: each rule's place, what it reads and derives, and which predicates depend on which."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from clingo.ast import AST, ASTType, Sign

from symbio.asp import STRING
from symbio.encoding.rule_files import RuleFile, bundled_lines, was_bundled
from symbio.encoding.templates import COMMENT, Template
from symbio.encoding.vocabulary import DETAILS, EFFECTS, GIVEN, MEASURED, STATED

Signature = tuple[str, int]
Node = TypeVar("Node")

RESERVED = {
    ("abducible", 3),
    ("kind", 2),
    ("prior", 3),
    ("evidence", 1),
    ("noisy", 0),
    ("needs_scale", 1),
    ("unused", 2),
    ("reason", 3),
    ("remedy", 2),
}
"""What an encoding declares to the engine. All of it must follow from facts alone."""
LEVEL = ("conc", 3)

_PUNCTUATION = re.compile(rf"{STRING}|[(),]")
VARIABLE = re.compile(rf"{STRING}|(?<![\w'])(_*[A-Z][\w']*|_(?![\w']))")


def variables_in(text: str) -> set[str]:
    return set(VARIABLE.findall(text)) - {"", "_"}


class Atom(NamedTuple):
    """An atom as a rule spells it, variables and all."""

    name: str
    arguments: tuple[str, ...]
    line: int = 0
    column: int = 0
    negated: bool = False

    @classmethod
    def parse(cls, text: str, line: int = 0, column: int = 0, negated: bool = False) -> Atom:
        depth, cuts = 0, []
        for mark in _PUNCTUATION.finditer(text):
            depth += mark[0] == "("
            if depth == 1 and mark[0] in "(),":
                cuts.append(mark.start())
            depth -= mark[0] == ")"
        arguments = tuple(text[start + 1 : end] for start, end in pairwise(cuts))
        return cls(text.partition("(")[0], arguments, line, column, negated)

    @property
    def signature(self) -> Signature:
        return self.name, len(self.arguments)

    def __str__(self) -> str:
        return f"{self.name}({','.join(self.arguments)})" if self.arguments else self.name


class Literal(NamedTuple):
    text: str
    atom: Atom | None
    """None for a comparison, an aggregate or a conditional literal."""
    elements: tuple[tuple[Literal, ...], ...] = ()
    """The conditions inside an aggregate or a conditional literal."""
    rising: bool = True
    """Whether it stays true when more atoms become true."""

    @property
    def atoms(self) -> list[Atom]:
        inner = [atom for element in self.elements for literal in element for atom in literal.atoms]
        return [self.atom] if self.atom else inner


@dataclass(frozen=True, eq=False)
class Rule:
    file: str
    line: int
    column: int
    head: Atom | None
    """None for a constraint."""
    head_text: str
    body: tuple[Literal, ...]
    meaning: str
    """The comment above it."""
    is_users: bool
    """Whether no bundled encoding has it."""
    template: Template | None
    """Its sentence. For a user's own rule that has none, the comment serves."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @cached_property
    def reads(self) -> list[Atom]:
        return [atom for literal in self.body for atom in literal.atoms]

    @property
    def declared(self) -> Atom | None:
        """The atom that an abducible/3 or evidence/1 rule names."""
        if self.head and self.head.signature in (("abducible", 3), ("evidence", 1)):
            named = Atom.parse(self.head.arguments[0], self.line, self.column)
            return named if re.fullmatch(r"[a-z][\w']*", named.name) else None
        return None

    @property
    def variables(self) -> set[str]:
        """Those that have a value when the rule fires: not the ones that only an aggregate or a condition has."""
        texts = [self.head_text, *(literal.text for literal in self.body if not literal.elements)]
        return variables_in(" ".join(texts))

    def written(self, *more: str, head: str | None = None) -> str:
        """Return the rule as text, with further literals in its body or another head."""
        return f"{head or self.head_text} :- {'; '.join([*(literal.text for literal in self.body), *more]) or '#true'}."


def read_rules(file: RuleFile) -> Iterator[Rule]:
    """A comment describes the rule below it, the next one, and any more that derive the same predicate."""
    lines, described = file.text.split("\n"), dict[int, list[str]]()
    has_templates = any(map(COMMENT.fullmatch, lines))
    for statement in file.statements:
        if statement.ast_type == ASTType.Rule:
            _, line, column = statement.location.begin
            start, comment = _comment_above(lines, line)
            names = described.setdefault(start, [])
            names.append(re.split(r"[ (.]", str(statement.head), maxsplit=1)[0])
            meaning = comment if len(names) <= 2 or len(set(names)) == 1 else ""
            own = lines[line - 1 : statement.location.end.line]
            is_users = not file.is_bundled and not all(map(was_bundled, own))
            template = _template(lines[line - 2] if line > 1 else "", file.name, line - 1)
            if not template and not is_users and not has_templates:  # a copy from before there were sentences
                template = _template(bundled_lines().get(own[0].strip(), ""), file.name, line)
            if not template and is_users and meaning and "{" not in meaning:
                template = Template(meaning, file.name, line)
            for plain in statement.unpool():
                head, body = _literal(plain.head), tuple(map(_literal, plain.body))
                derived = head.atom if head.atom and not head.atom.negated else None
                yield Rule(file.name, line, column, derived, head.text, body, meaning, is_users, template)


def _template(comment: str, file: str, line: int) -> Template | None:
    said = COMMENT.fullmatch(comment)
    return Template(said["text"], file, line) if said and not said["atom"] else None


def _literal(node: AST) -> Literal:
    text = str(node)
    if node.ast_type == ASTType.ConditionalLiteral:
        return Literal(text, None, (_condition(node),), rising=False)
    inner, negated = node.atom, node.sign != Sign.NoSign
    kind = inner.ast_type
    if kind == ASTType.SymbolicAtom:
        _, line, column = inner.symbol.location.begin
        return Literal(text, Atom.parse(re.sub(r"^(not )+", "", text), line, column, negated), rising=not negated)
    if kind in (ASTType.BodyAggregate, ASTType.Aggregate):
        at_least = re.fullmatch(r"[^{}]* <=? (#count |#sum\+? |#max )?\{.*\}", text) is not None
        elements = tuple(map(_condition, inner.elements))
        rising = at_least and not negated and all(literal.rising for element in elements for literal in element)
        return Literal(text, None, elements, rising)
    return Literal(text, None)


def _condition(element: AST) -> tuple[Literal, ...]:
    own = [element.literal] if element.ast_type == ASTType.ConditionalLiteral else []
    return tuple(map(_literal, [*own, *element.condition]))


def _comment_above(lines: Sequence[str], line: int) -> tuple[int, str]:
    """Return where the nearest comment in a line's paragraph ends, and its text: of several lines, one sentence."""
    comment, end = list[str](), line
    for row in range(line - 2, max(line - 50, -1), -1):
        if COMMENT.fullmatch(text := lines[row].strip()):
            continue
        if text.startswith("%"):
            end = end if comment else row
            comment.insert(0, text.strip("%* "))
        elif comment or not text:
            break
    return end, comment[0] if len(comment) == 1 else re.split(r"(?<=\.) (?=[A-Z])", " ".join(comment), maxsplit=1)[0]


def reachable(starts: Iterable[Node], edges: Mapping[Node, Iterable[Node]]) -> set[Node]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(edges.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return found


@dataclass(frozen=True)
class Outline:
    files: tuple[RuleFile, ...]

    @property
    def statements(self) -> list[AST]:
        return [statement for file in self.files for statement in file.statements]

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for file in self.files for rule in read_rules(file))

    @cached_property
    def abducibles(self) -> set[Signature]:
        return {r.declared.signature for r in self.rules if r.declared and r.head and r.head.name == "abducible"}

    @cached_property
    def atom_templates(self) -> list[tuple[Atom, Template]]:
        """The sentences that word an atom rather than a rule, each with the atom's shape."""
        return [
            (Atom.parse(re.sub(rf"({STRING})|\s", r"\1", said["atom"])), Template(said["text"], file.name, number))
            for file in self.files
            for number, line in enumerate(file.text.split("\n"), 1)
            if (said := COMMENT.fullmatch(line)) and said["atom"]
        ]

    @property
    def is_fragment(self) -> bool:
        return not any(rule.declared for rule in self.rules)

    @property
    def lists_mechanisms(self) -> bool:
        """Whether these are the candidates of `discover`, and not rules about levels."""
        return any(rule.head and str(rule.head).startswith("prior(mechanism,nothing,") for rule in self.rules)

    @cached_property
    def dependents(self) -> dict[Signature, set[Signature]]:
        """The predicates that are derived directly from each one."""
        edges = defaultdict(set)
        for rule in self.rules:
            if rule.head:
                for atom in rule.reads:
                    edges[atom.signature].add(rule.head.signature)
        return edges

    @cached_property
    def varying(self) -> set[Signature]:
        """The predicates that can differ from world to world."""
        return reachable(self.abducibles, self.dependents)

    @cached_property
    def structural(self) -> list[Rule]:
        """The rules that read nothing but the pathway: no measurement, and nothing that is abduced."""
        unknown = reachable([*MEASURED, *self.abducibles], self.dependents)
        return [rule for rule in self.rules if all(atom.signature not in unknown for atom in rule.reads)]

    @cached_property
    def stating(self) -> set[Rule]:
        """The rules whose conclusions are laid over the pathway, and which then have nothing left to do."""
        heads = STATED.keys() - EFFECTS.keys()
        return {rule for rule in self.structural if rule.is_users and rule.head and rule.head.signature in heads}

    @cached_property
    def running(self) -> list[Rule]:
        return [rule for rule in self.rules if rule not in self.stating]

    @cached_property
    def running_statements(self) -> list[AST]:
        done = {(rule.file, rule.line, rule.column) for rule in self.stating}
        return [
            statement
            for file in self.files
            for statement in file.statements
            if statement.ast_type != ASTType.Rule or (file.name, *statement.location.begin[1:]) not in done
        ]

    @property
    def constants(self) -> list[str]:
        return [str(each) for each in self.statements if each.ast_type == ASTType.Definition]

    def behind(self, rules: Iterable[Rule]) -> list[Rule]:
        """Return structural rules together with those that they need."""
        given, sources = set(rules), defaultdict[Signature, list[Signature]](list)
        for rule in self.structural:
            if rule.head:
                sources[rule.head.signature] += [atom.signature for atom in rule.reads]
        needed = reachable((atom.signature for rule in given for atom in rule.reads), sources)
        return [rule for rule in self.structural if rule in given or (rule.head and rule.head.signature in needed)]

    @cached_property
    def derived(self) -> set[Signature]:
        return {rule.head.signature for rule in self.rules if rule.head} | self.abducibles

    @cached_property
    def read(self) -> set[Signature]:
        return {atom.signature for rule in self.rules for atom in rule.reads}

    @cached_property
    def named_ids(self) -> set[str]:
        """The species and reactions that the rules name."""
        atoms = (atom for rule in self.rules for atom in filter(None, (rule.head, rule.declared, *rule.reads)))
        return {json.loads(text, strict=False) for atom in atoms for text, _ in self.ids_in(atom) if text[0] == '"'}

    def varies(self, literal: Literal) -> bool:
        return any(atom.signature in self.varying for atom in literal.atoms)

    @cached_property
    def ids(self) -> dict[tuple[Signature, int], str]:
        """The arguments that hold the id of a "Species" or a "Reaction", as variables carry them from the facts."""
        kinds = {
            (signature, position): kind
            for signature, arguments in {**STATED, **GIVEN, **DETAILS, LEVEL: ("Species",)}.items()
            for position, kind in enumerate(arguments)
            if kind in ("Species", "Reaction")
        }
        settled = 0
        while settled < len(kinds):
            settled = len(kinds)
            for rule in self.rules:
                bound = {text: kind for atom in rule.reads for text, kind in _typed(atom, kinds) if text[0].isupper()}
                for atom in filter(None, (rule.head, rule.declared)):
                    for position, text in enumerate(atom.arguments):
                        if text in bound and atom.signature not in RESERVED:
                            kinds.setdefault((atom.signature, position), bound[text])
        return kinds

    def ids_in(self, atom: Atom) -> Iterator[tuple[str, str]]:
        """Yield each argument that stands for an id, with its kind."""
        return _typed(atom, self.ids)

    def names_reaction(self, atom: Atom) -> bool:
        return any(kind == "Reaction" for _, kind in self.ids_in(atom))


def _typed(atom: Atom, kinds: Mapping[tuple[Signature, int], str]) -> Iterator[tuple[str, str]]:
    for position, text in enumerate(atom.arguments):
        if kind := kinds.get((atom.signature, position)):
            yield text, kind
