"""A claim as a user gives it, as two pathways to compare: one without it and one with it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import clingo

from symbio.encoding import RuleFile, apply_rules, read_encoding
from symbio.errors import InputError, unknown_name
from symbio.mechanisms.mechanism import ENZYME_CHANGES, REGULATORS, Hypothesis, Mechanism
from symbio.mechanisms.results import Claim
from symbio.pathway import Pathway, Reaction

Given = str | os.PathLike[str] | Claim


class Contrast(NamedTuple):
    text: str
    """The facts that state it, or the name of its file."""
    mechanism: Mechanism | None
    """None for rules that say more than one thing."""
    without: Hypothesis
    with_claim: Hypothesis
    notes: tuple[str, ...] = ()

    @property
    def species(self) -> list[str]:
        """The species that the claim bears on, those that it names first."""
        before, after = (set(each.pathway.reactions) for each in (self.without, self.with_claim))
        changed = {each.reaction for each in self.with_claim.changes}
        named, reactants = list[str](), list[str]()
        for reaction in self.with_claim.pathway.reactions:
            if reaction not in before or reaction.id in changed:
                held = {key for each in before - after if each.id == reaction.id for key in each.participants}
                named += [key for key in reaction.participants if key not in held]
                reactants += reaction.net_changes
        fixed = [each.id for each in set(self.with_claim.pathway.species) - set(self.without.pathway.species)]
        first = [self.mechanism.species] if self.mechanism and self.mechanism.species else []
        others = [key for key in reactants if key not in self.with_claim.pathway.currency]
        return list(dict.fromkeys([*first, *named, *others, *sorted(fixed)]))


def _is_file(given: Given) -> bool:
    return isinstance(given, os.PathLike) or (isinstance(given, str) and (given.endswith(".lp") or "(" not in given))


def contrast(given: Given, pathway: Pathway) -> Contrast:
    """A claim that the pathway already holds is set against the pathway with it taken out."""
    file = _rules(given)
    plain = Hypothesis(pathway)
    stated = list(_stated(file, pathway))
    if changes := [each for each in stated if each.kind in ENZYME_CHANGES]:
        if len(changes) < len(read_encoding(file).outline.rules):
            raise InputError(f"{file.name}: give a change of an enzyme as a claim of its own.")
        return Contrast(_text(file, changes), _only(changes), plain, Hypothesis(pathway, tuple(changes)))

    changed = apply_rules(pathway, file)
    notes = tuple(note for note in changed.notes if note not in pathway.notes)
    if (changed.species, changed.reactions) != (pathway.species, pathway.reactions):
        added = _added(pathway, changed)
        return Contrast(_text(file, added), _only(added), plain, Hypothesis(changed), notes[1:])
    if not stated and _is_about_levels(file):
        raise InputError(
            f"{file.name} is about levels and changes no rate, so rate laws cannot weigh it. Give it as `encoding=` to "
            "`symbio abduce`, which names the measurements that contradict it, and to `symbio crosscheck`, which shows "
            "whether hidden measurements are recovered better with it than without."
        )
    if not stated:
        raise InputError(
            f"{file.name} changes nothing in {pathway.name}, so there is nothing to weigh. A claim states or derives "
            f"a regulator, a reaction, a direction, a fixed species or a Km. {' '.join(notes)}".strip()
        )
    without = plain
    for each in stated:
        without = without.removing(each)
    note = f"{pathway.name} already holds {_text(file, stated)} It is weighed against the pathway without it."
    return Contrast(_text(file, stated), _only(stated), without, plain, (note,))


def _is_about_levels(file: RuleFile) -> bool:
    outline = read_encoding(file).outline
    of_levels = read_encoding("kinetic").outline.varying
    return any(not rule.head for rule in outline.rules) or not of_levels.isdisjoint(outline.read | outline.derived)


def _rules(given: Given) -> RuleFile:
    if isinstance(given, Claim):
        given = given.text
    if _is_file(given):
        if not Path(given).is_file():
            raise InputError(f'No file {given}. A claim is a .lp file, or a fact such as \'inhibitor("PFK","pep")\'.')
        return read_encoding(Path(given)).files[0]
    return RuleFile("the claim", f"{str(given).strip().removesuffix('.')}.")


def _stated(file: RuleFile, pathway: Pathway) -> Iterator[Mechanism]:
    """Yield the mechanisms that plain facts state about the pathway's own reactions."""
    rules = read_encoding(file).outline.rules
    facts = [
        clingo.parse_term(rule.head_text, logger=lambda *_: None)
        for rule in rules
        if rule.head and not rule.body and all(text.startswith('"') for text in rule.head.arguments)
    ]
    new = {fact.arguments[0].string for fact in facts if fact.match("reaction", 1) or fact.match("species", 1)}
    for fact in facts:
        name, words = fact.name, [each.string for each in fact.arguments]
        if fact.match("reaction", 1) and words[0] in pathway.reaction_index:
            yield _as_mechanism(pathway.get_reaction(words[0]))
        elif name in REGULATORS and len(words) == 2 and new.isdisjoint(words):
            yield Mechanism(name, pathway.get_reaction(words[0]).id, pathway.get_species(words[1]).id)
        elif name in ENZYME_CHANGES and len(words) in (1, 2):
            yield Mechanism(name, pathway.get_reaction(words[0]).id, condition=words[1] if words[1:] else None)


def with_conditions(claim: Contrast, conditions: tuple[str, ...]) -> Contrast:
    """Check the conditions that a change of an enzyme names. With one condition it need name none."""
    changes = []
    for change in claim.with_claim.changes:
        if change.condition is None and len(conditions) > 1:
            raise InputError(
                f"The data have several conditions. Name one, as in {change._replace(condition=conditions[0]).text}"
            )
        if change.condition not in (None, *conditions):
            raise unknown_name("condition", change.condition or "", "the data", conditions)
        changes.append(change._replace(condition=change.condition or conditions[0]))
    if not changes:
        return claim
    text = " ".join(each.text for each in changes)
    return claim._replace(
        text=text, mechanism=_only(changes), with_claim=claim.with_claim._replace(changes=tuple(changes))
    )


def _added(before: Pathway, after: Pathway) -> list[Mechanism]:
    """Return the one regulator or reaction by which two pathways differ, if that is all."""
    changed = list(set(after.reactions) - set(before.reactions))
    if len(changed) != 1 or before.species != after.species:
        return []
    if (reaction := changed[0]).id not in before.reaction_index:
        return [_as_mechanism(reaction)]
    old = before.get_reaction(reaction.id)
    if replace(reaction, activators=old.activators, inhibitors=old.inhibitors) != old:
        return []
    new = [
        (kind, key)
        for kind in REGULATORS
        for key in getattr(reaction, f"{kind}s")
        if key not in getattr(old, f"{kind}s")
    ]
    return [Mechanism(kind, reaction.id, key) for kind, key in new]


def _as_mechanism(reaction: Reaction) -> Mechanism:
    substrate, product = (side[0][0] if side else None for side in (reaction.substrates, reaction.products))
    return Mechanism("reaction", reaction.id, substrate, product)


def _only(mechanisms: list[Mechanism]) -> Mechanism | None:
    return mechanisms[0] if len(mechanisms) == 1 else None


def _text(file: RuleFile, mechanisms: list[Mechanism]) -> str:
    if file.path:
        return file.name
    return mechanisms[0].text if len(mechanisms) == 1 and mechanisms[0].kind != "reaction" else file.text
