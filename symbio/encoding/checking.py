"""Find the mistakes in an encoding that clingo would let pass in silence."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from clingo.ast import ASTType

from symbio.encoding.outline import LEVEL, RESERVED, Atom, Outline, Rule, Signature, reachable
from symbio.encoding.rule_files import bundled_lines
from symbio.encoding.vocabulary import DETAILS, EFFECTS, GIVEN, STATED
from symbio.errors import unknown_name
from symbio.pathway import Pathway


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    message: str
    error: bool = True
    """False for a warning."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.message}"


def check(outline: Outline) -> list[Finding]:
    """Return errors and warnings, in the order of the files. Those of syntax and safety are raised instead."""
    checks = (_names, _declarations, _unquoted, _loops, _ignored, _out_of_reach, _sentences)
    found = [finding for each in checks for finding in each(outline)]
    order = [file.name for file in outline.files]
    return sorted(set(found), key=lambda finding: (order.index(finding.file), *finding[1:]))


def unknown_ids(outline: Outline, pathway: Pathway) -> Iterator[Finding]:
    """Warn of ids that the rules name and the pathway lacks. An encoding may serve several pathways."""
    known = {"Species": pathway.species_index, "Reaction": pathway.reaction_index}
    added = {rule.head.arguments[0] for rule in outline.rules if rule.head and rule.head.signature in _DECLARE_IDS}
    for rule, atom, text, kind in _ids(outline):
        if atom is rule.head and atom.signature in STATED and rule in outline.structural:
            continue  # a name will do there, and apply_rules reports one that fits nothing
        if text.startswith('"') and text not in added and (name := json.loads(text, strict=False)) not in known[kind]:
            yield _at(rule, atom, str(unknown_name(kind.lower(), name, pathway.name, known[kind])), error=False)


def incomplete(outline: Outline) -> Iterator[Finding]:
    """Say what the rules lack to be an encoding for abduction."""
    first = outline.files[0].name
    if outline.is_fragment:
        advice = "If they add to an encoding such as kinetic, name that too."
        yield Finding(first, 1, 1, f"these rules declare no abducible/3 and no evidence/1. {advice}")
    if LEVEL not in outline.derived and not outline.lists_mechanisms:
        yield Finding(first, 1, 1, "no rule derives a level, conc(Species,Level,Step).", error=False)


_DECLARE_IDS = (("species", 1), ("reaction", 1))


def _at(rule: Rule, atom: Atom, message: str, error: bool = True) -> Finding:
    return Finding(rule.file, atom.line, atom.column, message, error)


def _spelt(signature: Signature) -> str:
    return f"{signature[0]}/{signature[1]}"


def _near(signature: Signature, others: Collection[Signature], cutoff: float) -> str:
    """Say which predicate was probably meant, if any."""
    name, arity = signature
    if namesakes := sorted(other for other in others if other[0] == name):
        counts = " or ".join(str(count) for _, count in namesakes)
        return f"{name} takes {counts} {'argument' if counts == '1' else 'arguments'}, not {arity}."
    for candidates in ([other for other in others if other[1] == arity], others):
        spellings = {other[0]: other for other in sorted(candidates)}
        if close := get_close_matches(name, spellings, 1, cutoff):
            return f"Did you mean {_spelt(spellings[close[0]])}?"
    return ""


def _names(outline: Outline) -> Iterator[Finding]:
    optional = {(each.name, each.arity) for each in outline.statements if each.ast_type == ASTType.Defined}
    defined = {*outline.derived, *GIVEN, *DETAILS, *optional}
    uses = [(rule, atom) for rule in outline.rules for atom in filter(None, (*rule.reads, rule.declared))]
    undefined = [(rule, atom) for rule, atom in uses if atom.signature not in defined]
    for rule, atom in undefined:
        name = _spelt(atom.signature)
        bundled = any(line.startswith(f"{atom.name}(") for line in bundled_lines())
        if outline.lists_mechanisms and bundled and all(atom.name != other for other, _ in defined):
            advice = "It belongs to the rules about levels, which only abduction reads."
        elif not (advice := _near(atom.signature, defined, 0.7)):
            if outline.is_fragment:
                continue
            advice = f'Remove this rule, or write "#defined {name}." to allow it.'
        yield _at(rule, atom, f"nothing defines {name}, so it would never hold. {advice}")

    wanted = {atom.signature for _, atom in uses} | {LEVEL, *RESERVED, *GIVEN, *STATED}
    for rule in outline.rules:
        if rule.head and rule.head.signature not in wanted | optional and not undefined:
            advice = _near(rule.head.signature, wanted, 0.8)
            message = f"nothing reads {_spelt(rule.head.signature)}, so this rule has no effect. {advice}"
            yield _at(rule, rule.head, message.strip(), error=bool(advice))
    for rule, atom in [*uses, *((rule, rule.head) for rule in outline.rules if rule.head)]:
        if atom.name.startswith("_"):
            yield _at(rule, atom, "names that start with _ are symbio's own. Rename this predicate.")


def _declarations(outline: Outline) -> Iterator[Finding]:
    heads = {rule.head.signature for rule in outline.rules if rule.head}
    noisy = ("noisy", 0) in heads
    for rule in outline.rules:
        head, varying = rule.head or Atom("", ()), [literal for literal in rule.body if outline.varies(literal)]
        if head.signature == ("abducible", 3) and not rule.declared:
            yield _at(rule, head, "the first argument of abducible/3 is an atom, like conc(S,L,T).")
        if head.signature == ("needs_scale", 1) and (rule.body or head.arguments[0] not in ("absolute", "relative")):
            yield _at(rule, head, "this must be the fact needs_scale(absolute) or needs_scale(relative).")
        if varying and head.signature in RESERVED:
            atom = next(atom for atom in varying[0].atoms if atom.signature in outline.varying)
            cause = f"{_spelt(atom.signature)} depends on what is abduced, but {head.name} must follow from facts."
            yield _at(rule, atom, f"{cause} Read observed/3 or other facts instead.")
        elif not noisy and (falling := [literal for literal in varying if not literal.rising]):
            message = (
                "this can turn false when more is abduced. The hypotheses are then the likeliest assignments, not "
                'minimal sets. Write "noisy." if that is meant.'
            )
            yield _at(rule, falling[0].atoms[0], message, error=False)


def _out_of_reach(outline: Outline) -> Iterator[Finding]:
    """Find what the rules say of the pathway that the forecast, or these rules themselves, will not see."""
    structural = set(outline.structural)
    heeds_all = outline.is_fragment or ("forecast", 4) in outline.read
    for rule in outline.rules:
        if not rule.is_users or not rule.head or rule.head.signature not in STATED:
            continue
        signature = rule.head.signature
        if rule not in structural:
            message = (
                "this depends on the data or on what is abduced, so it cannot become part of the pathway. It has no "
                "effect on the forecast, perturb or diagnose, but only on the rules that read it."
            )
            yield _at(rule, rule.head, message, error=False)
        elif not heeds_all and signature in _REGULATION and outline.read.isdisjoint(_REGULATION):
            message = "these rules never read a regulator, so this has no effect on the levels that they abduce."
            yield _at(rule, rule.head, message, error=False)


_REGULATION = {("activator", 2), ("inhibitor", 2), *EFFECTS}


def _sentences(outline: Outline) -> Iterator[Finding]:
    scopes = [(rule.template, rule.variables) for rule in outline.rules if rule.template]
    scopes += [
        (template, {text for text in atom.arguments if text[:1].isupper()}) for atom, template in outline.atom_templates
    ]
    for template, variables in scopes:
        if mistake := template.mistake(variables):
            yield Finding(template.file, template.line, 1, mistake)


def _ids(outline: Outline) -> Iterator[tuple[Rule, Atom, str, str]]:
    for rule in outline.rules:
        for atom in filter(None, (rule.head, rule.declared, *rule.reads)):
            yield from ((rule, atom, text, kind) for text, kind in outline.ids_in(atom))


def _unquoted(outline: Outline) -> Iterator[Finding]:
    constants = {each.name for each in outline.statements if each.ast_type == ASTType.Definition}
    for rule, atom, text, kind in _ids(outline):
        if re.fullmatch(r"[a-z][\w']*", text) and text not in constants:
            sure = atom.signature in {LEVEL, *GIVEN, *STATED}
            yield _at(rule, atom, f'{text} without quotes matches no {kind.lower()}. Write "{text}".', error=sure)


def _loops(outline: Outline) -> Iterator[Finding]:
    """Find negation within a loop of rules that stays at one step, which is taken to be the last argument."""
    timeless = [
        (rule, rule.head, atom)
        for rule in outline.rules
        if rule.head
        for atom in rule.reads
        if not atom.arguments or not rule.head.arguments or atom.arguments[-1] == rule.head.arguments[-1]
    ]
    edges = defaultdict(set)
    for _, head, atom in timeless:
        edges[atom.signature].add(head.signature)
    for rule, head, atom in timeless:
        if atom.negated and atom.signature in reachable([head.signature], edges):
            message = (
                f"{_spelt(head.signature)} depends on its own negation, so the encoding is not stratified and a world "
                "has no single outcome. Declare alternatives with abducible/3."
            )
            yield _at(rule, atom, message)


def _ignored(outline: Outline) -> Iterator[Finding]:
    for file in outline.files:
        for statement in file.shows:
            _, line, column = statement.location.begin
            yield Finding(file.name, line, column, "#show is ignored: a hypothesis is always its abducibles.", False)
