"""The mechanisms that may be missing and their prior probabilities, as an encoding and a user's table give them."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from symbio import asp
from symbio.chemistry.units import finite
from symbio.encoding import Encoding, Sources, read_encoding
from symbio.encoding.grounding import ground_to_text
from symbio.encoding.model import size_of
from symbio.encoding.outline import Atom
from symbio.errors import InputError
from symbio.files.grids import read_table
from symbio.files.tables import Source
from symbio.mechanisms.courses import Courses, Floats
from symbio.mechanisms.focus import SURROUNDINGS
from symbio.mechanisms.mechanism import ENZYME_CHANGES, REGULATORS, Mechanism
from symbio.pathway import Pathway
from symbio.pathway.columns import REACTION, find_columns
from symbio.pathway.constants import ROLES
from symbio.progress import Deadline
from symbio.wording.phrases import counted

_MISSING = ("missing", 1)
_FORMS = "activator(R,S), inhibitor(R,S), conversion(S,P), drain(S), enzyme_up(R,C) or enzyme_down(R,C)"
_ANY = None
_SHOWS = "#show _candidate/2. #show odds/3. #show prior/3."
_SHOWN = re.compile(r"^4 \d+ (_candidate|odds|prior)\((.*)\) [-\d ]+$", re.MULTILINE)
"""A line of clingo's ground program that shows an atom. To read it is far quicker than to take symbols apart."""
_TERM = re.compile(rf"(\w+)\(({asp.STRING}|any)(?:,({asp.STRING}|any))?\),")

Term = tuple[str | None, ...]
"""A candidate as the encoding writes it: its name, then its arguments. None is `any`."""


@dataclass(frozen=True, eq=False)
class Candidates:
    mechanisms: tuple[Mechanism, ...]
    priors: Floats
    """With that of nothing being missing, they sum to 1."""
    reasons: tuple[tuple[str, ...], ...]
    """For each, the reasons that moved its odds."""
    notes: tuple[str, ...] = ()


def with_candidate_rules(rules: Sources | None) -> Encoding:
    """Return the rules, after the bundled candidates unless they give the priors of their own."""
    given = read_encoding(rules or ())
    return given if given.outline.lists_mechanisms else read_encoding(["mechanisms", *given.files])


def find_candidates(encoding: Encoding, pathway: Pathway, courses: Courses) -> Candidates:
    """Ground the encoding over the fitted part of a pathway."""
    atoms = _grounded(encoding, pathway, courses)
    odds: dict[Term, list[tuple[str, float]]] = defaultdict(list)
    for term, rest in map(_split, atoms["odds"]):
        reason, _, percent = rest.rpartition(",")
        odds[term].append((reason, _weight(percent, "odds") / 100))
    shares: dict[str, float] = defaultdict(float)
    for group, kind, share in (Atom.parse(f"prior({each})").arguments for each in atoms["prior"]):
        if group == "mechanism":
            shares[kind] += _weight(share, "prior")

    found: dict[Mechanism, tuple[str, float, tuple[str, ...]]] = {}
    for text in atoms["_candidate"]:
        term, kind = _split(text)
        mechanism, (name, *arguments) = _mechanism(term, text), term
        patterns = {term, (name, _ANY, *arguments[1:]), (name, *arguments[:-1], _ANY), (name, *[_ANY] * len(arguments))}
        reasons = sorted([each for pattern in patterns if pattern in odds for each in odds[pattern]])
        weight = math.prod([factor for _, factor in reasons])
        if weight and shares[kind] and _can_be_fitted(mechanism, pathway, courses):
            found[mechanism] = (kind, weight, tuple([reason for reason, _ in reasons]))
    if not found:
        raise InputError(f"{encoding.name} leaves no candidate with a prior above 0. Loosen its constraints.")

    mechanisms = tuple(sorted(found, key=lambda each: [part or "" for part in each]))
    totals: dict[str, float] = defaultdict(float)
    for kind_name, weight, _ in found.values():
        totals[kind_name] += weight
    whole = shares["nothing"] + sum(shares[name] for name in totals)
    entries = [found[each] for each in mechanisms]
    priors = np.array([shares[name] / whole * weight / totals[name] for name, weight, _ in entries])
    return Candidates(mechanisms, priors, tuple(reasons for _, _, reasons in entries))


def _grounded(encoding: Encoding, pathway: Pathway, courses: Courses) -> dict[str, list[str]]:
    """Return the arguments of the candidates, odds and priors, as they are written.

    Only one mechanism is missing at a time, so a constraint on one just takes it off the list.
    """
    outline = encoding.outline
    lines = [*outline.constants, "_candidate(X,Kind) :- abducible(missing(X),mechanism,Kind), not _refused(X)."]
    lines.append("missing(X) :- abducible(missing(X),mechanism,_).")
    for rule in outline.running:
        others = tuple(literal for literal in rule.body if all(atom.signature != _MISSING for atom in literal.atoms))
        if assumed := [literal.atom for literal in rule.body if literal not in others]:
            if rule.head or len(assumed) > 1 or not assumed[0] or assumed[0].negated:
                raise InputError(f"{rule.place}: missing/1 may stand only in a constraint, once, and not negated.")
            matches = f"_X = {assumed[0].arguments[0]}"
            lines.append(replace(rule, body=others).written("missing(_X)", matches, head="_refused(_X)"))
        elif rule.head:
            lines.append(rule.written())
    facts = "\n".join([*encoding.facts_of(pathway), *_data_facts(courses), _SHOWS])
    size = size_of(pathway) + len(courses.species) * len(pathway.reactions)
    statements, trusted = asp.parse("\n".join(lines), encoding.name), not any(rule.is_users for rule in outline.rules)
    atoms = defaultdict(list)
    for name, arguments in _SHOWN.findall(ground_to_text(statements, facts, size, Deadline(), trusted)):
        atoms[name].append(arguments)
    return atoms


def _data_facts(courses: Courses) -> Iterator[str]:
    for row, key in enumerate(courses.species):
        holds = {"followed": True, "seen": courses.measured[:, row].any(), "stimulus": courses.pulsed[:, row].any()}
        yield from (f"{predicate}({asp.quote(key)})." for predicate in holds if holds[predicate])
    for name, span in zip(courses.conditions, courses.spans, strict=True):
        yield f"condition({asp.quote(name)})."
        if courses.pulsed[span].any():
            yield f"pulsed({asp.quote(name)})."
    yield f"p_moved({max(round(100 * courses.p_moved), 1)})."


def _split(arguments: str) -> tuple[Term, str]:
    """Return the candidate that is the first of some arguments, and the rest."""
    if not (found := _TERM.match(arguments)):
        raise _no_candidate(arguments)
    name, *ids = found.groups()
    return (name, *[_ANY if each == "any" else asp.unquote(each) for each in ids if each]), arguments[found.end() :]


def _no_candidate(arguments: str) -> InputError:
    first = Atom.parse(f"first({arguments})").arguments[0]
    return InputError(f"{first} is no candidate. Write {_FORMS}, with ids in quotes.")


def _weight(text: str, predicate: str) -> float:
    if not text.isdecimal():
        raise InputError(f"The last argument of {predicate}/3 is a whole number from 0, not {text}.")
    return int(text)


def _mechanism(term: Term, text: str) -> Mechanism:
    match term:
        case (str(kind), str(reaction), str(species)) if kind in REGULATORS:
            return Mechanism(kind, reaction, species)
        case (str(kind), str(reaction), str(condition)) if kind in ENZYME_CHANGES:
            return Mechanism(kind, reaction, condition=condition)
        case ("conversion", str(species), str(product)):
            return Mechanism.conversion(species, product)
        case ("drain", str(species)):
            return Mechanism.conversion(species, None)
    raise _no_candidate(text)


def _can_be_fitted(mechanism: Mechanism, pathway: Pathway, courses: Courses) -> bool:
    is_held = mechanism.reaction in pathway.reaction_index
    return (
        is_held != (mechanism.kind == "reaction")
        and not mechanism.reaction.startswith(SURROUNDINGS)
        and all(key is None or key in courses.index for key in (mechanism.species, mechanism.product))
        and mechanism.condition in (None, *courses.conditions)
    )


def narrowed(candidates: Candidates, source: Source, pathway: Pathway) -> Candidates:
    """Keep only the regulators that a table lists or, if it has a column of weights, multiply their odds by those."""
    table = read_table(source, expect=REACTION)
    reactions, species, roles = map(find_columns(table).get, ("reaction", "species", "role"))
    weights = table.column("weight", "odds")
    if reactions is None and species is None:
        raise InputError(f'{table.source} needs a column "reaction" or "species". It may have "role" and "weight" too.')
    factors: dict[Term, float] = {}
    for row, cells in enumerate(table.rows):
        factor = 1.0 if weights is None or not cells[weights] else finite(cells[weights])
        if factor is None or factor < 0:
            raise InputError(f"{table.place(row, weights)}: a weight is a number from 0.")
        role = "" if roles is None else cells[roles].casefold()
        kinds = [kind for kind in REGULATORS if not role or re.fullmatch(ROLES[f"{kind}s"], role)]
        if not kinds:
            raise InputError(f'{table.place(row, roles)}: write "activator" or "+", "inhibitor" or "-", or nothing.')
        targets = pathway.find_reactions(cells[reactions]) if reactions is not None and cells[reactions] else (_ANY,)
        regulators = pathway.find_species(cells[species]) if species is not None and cells[species] else (_ANY,)
        factors |= {
            (kind, target, regulator): factor for kind in kinds for target in targets for regulator in regulators
        }

    def factor_of(each: Mechanism) -> float | None:
        patterns = ((each.reaction, each.species), (each.reaction, _ANY), (_ANY, each.species))
        return next((factors[key] for pattern in patterns if (key := (each.kind, *pattern)) in factors), None)

    listed = [factor_of(each) for each in candidates.mechanisms]
    priors = candidates.priors * [(weights is not None) if factor is None else factor for factor in listed]
    if not (count := len(listed) - listed.count(None)) or not priors.any():
        raise InputError(
            f"{table.source} names no candidate: no regulator that {pathway.name} lacks and the data could show."
        )
    kept = np.flatnonzero(priors)
    effect = "The others are ruled out" if weights is None else "The others keep their odds"
    return replace(
        candidates,
        mechanisms=tuple(candidates.mechanisms[number] for number in kept),
        priors=priors[kept] * candidates.priors.sum() / priors.sum(),
        reasons=tuple(candidates.reasons[number] for number in kept),
        notes=(f"{table.source} names {counted(count, 'candidate')}. {effect}.",),
    )
