"""The loop of Synnaeve et al.: abduce, accept, and abduce again with what was accepted, until nothing new is found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from clingo import Symbol

from symbio.abduction import SURE, Abduction
from symbio.abduction.enhancement import Selection, is_finding
from symbio.abduction.explanation import derivations
from symbio.abduction.solver import solve_knowing
from symbio.abduction.tracing import Step, Tracer
from symbio.abduction.wording import as_measurements, cell_of, level_in, named
from symbio.knowledge.facts import Ask, Fact, Proposal, in_order, rounded, term
from symbio.knowledge.mechanisms import can_weigh, promising
from symbio.knowledge.review import review
from symbio.knowledge.revision import Revision
from symbio.progress import Progress
from symbio.wording.phrases import counted, percent

_CONSIDERED = 200
_MOST_MECHANISMS = 10


def enhance(
    revision: Revision,
    number: int,
    min_probability: float | None,
    selection: Selection,
    with_mechanisms: bool,
    ask: Ask | None,
    progress: Progress | None = None,
) -> None:
    """Add mechanisms to a revision, and then levels."""
    go_on = True
    if with_mechanisms and can_weigh(revision.state):
        before = revision.state
        go_on = _accept_mechanisms(revision, number, min_probability, ask, progress)
        if revision.state != before:
            review(revision, [], number)
    if go_on:
        _accept_levels(revision, number, min_probability, selection, ask)


def _accept_mechanisms(
    revision: Revision, number: int, least: float | None, ask: Ask | None, progress: Progress | None
) -> bool:
    """Algorithm 1: take the likeliest that helps, and look again with it in place. Return False if the user quits."""
    declined = set[Symbol]()
    for _ in range(_MOST_MECHANISMS):
        for rank, found in promising(revision.state, least, revision.notes, revision.errors, progress):
            fact = replace(found, round=number)
            if fact.atom in declined:
                continue
            answer = ask is None or ask(Proposal(rank, (fact,), (revision.state.meaning(fact.atom),)))
            if answer is None:
                return False
            if answer:
                revision.add([fact])
                break
            declined.add(fact.atom)
        else:
            return True
    revision.notes.append(f"One round accepts at most {_MOST_MECHANISMS} mechanisms. Another may find more.")
    return True


def _accept_levels(
    revision: Revision, number: int, min_probability: float | None, selection: Selection, ask: Ask | None
) -> None:
    """Each guess is judged by its probability without any guess, so none can vouch for another."""
    unaided, declined = revision.unaided, set[frozenset[Symbol]]()
    monotone = unaided.monotone
    least = (0.0 if monotone else SURE) if min_probability is None else min_probability
    short: dict[Symbol, float] = {}

    def likely(atoms: Iterable[Symbol]) -> list[Symbol]:
        held = {fact.atom for fact in revision.state.facts}
        chances = {atom: rounded(revision.chances.get(atom, 0)) for atom in atoms if atom not in held}
        short.update({atom: chance for atom, chance in chances.items() if chance < least})
        return [atom for atom, chance in chances.items() if chance >= least and chance > 0]

    stopped, count = False, None
    while not stopped and count != len(revision.state.facts):
        count = len(revision.state.facts)
        result = solve_knowing(unaided, revision.state.known, top=_CONSIDERED if monotone else 1, selection=selection)
        if not revision.state.levels("abduced"):
            revision.unbiased = result
        offers = _hypotheses(result, likely, ask is None) if monotone else _levels(result, likely, revision)
        if ask is None:
            offers = _as_one(offers)
        for rank, supports in offers:
            if frozenset(supports) in declined:
                continue
            facts = _facts(revision, supports, number)
            answer = ask is None or ask(Proposal(rank, facts, tuple(revision.state.meaning(f.atom) for f in facts)))
            if answer:
                revision.add(facts)
            else:
                declined.add(frozenset(supports))
            stopped = answer is None
            if stopped or (answer and ask and monotone):  # what is worth asking next depends on this answer
                break
    revision.notes += [note for note in result.notes if "`top=`" not in note]
    if short:
        best = max(short, key=short.__getitem__)
        revision.notes.append(
            f"{counted(len(short), 'guess', 'guesses')} below {percent(least)} stayed out; the likeliest is "
            f"{named([best])}, with {percent(short[best])}. `min_probability=` sets that bar."
        )


_Offers = Iterator[tuple[int, dict[Symbol, list[Symbol]]]]
"""A rank, and the support of each atom."""


def _as_one(offers: _Offers) -> _Offers:
    """Join offers. An atom that several have keeps the support of the best."""
    joined: dict[Symbol, list[Symbol]] = {}
    for _, supports in offers:
        joined.update({atom: support for atom, support in supports.items() if atom not in joined})
    if joined:
        yield 1, joined


def _facts(revision: Revision, supports: dict[Symbol, list[Symbol]], number: int) -> tuple[Fact, ...]:
    held = {*supports, *(fact.atom for fact in revision.state.facts)}
    facts = []
    for atom, support in supports.items():
        cited = [each for each in dict.fromkeys(support) if each.name != "with" or each.arguments[0] in held]
        cited.sort(key=lambda each: (each.name, each))
        facts.append(Fact(atom, "abduced", number, rounded(revision.chances[atom]), tuple(cited)))
    return in_order(facts)


def _cited(result: Abduction, steps: Sequence[Step]) -> Iterator[Symbol]:
    """Yield the rules and reactions of a derivation."""
    outline = result.problem.encoding.outline
    for step in steps:
        if step.rule:
            yield term("rule", step.rule.file, step.rule.line)
        signature = step.atom.name, len(arguments := step.atom.arguments)
        reactions = (each for at, each in enumerate(arguments) if outline.ids.get((signature, at)) == "Reaction")
        yield from (term("reaction", reaction) for reaction in reactions)


def _hypotheses(result: Abduction, likely: Callable[[Iterable[Symbol]], list[Symbol]], selected: bool) -> _Offers:
    tracer = None
    for hypothesis in result.hypotheses:
        if (selected and hypothesis.rank not in result.enhancement.ranks) or not (atoms := likely(hypothesis.symbols)):
            continue
        tracer = tracer or Tracer(result, complete=False)
        world, supports = (
            tracer.assuming([*hypothesis.symbols, *result.known]),
            defaultdict[Symbol, list[Symbol]](list),
        )
        for evidence, measurement in as_measurements(result.problem, tracer.evidence).items():
            steps = list(root.walk()) if (root := world.derivation(evidence)) else []
            leaves = [step.atom for step in steps if step.how in ("assumed", "accepted", "measured")]
            shared = [term("explains", measurement), *_cited(result, steps)]
            for atom in leaves:
                supports[atom] += [*shared, *(term("with", other) for other in leaves if other != atom)]
        yield hypothesis.rank, {atom: supports[atom] for atom in atoms}


def _levels(result: Abduction, likely: Callable[[Iterable[Symbol]], list[Symbol]], revision: Revision) -> _Offers:
    findings = {(each.species, each.step) for each in result.marginals if is_finding(each)}
    atoms = likely(atom for hypothesis in result.hypotheses for atom in hypothesis.symbols if cell_of(atom) in findings)
    if not atoms:
        return
    wanted = {level.cell: level.level for atom in atoms if (level := level_in(atom))}
    unbiased = revision.unbiased
    marginals = [
        m._replace(level=wanted[m.species, m.step]) for m in unbiased.marginals if (m.species, m.step) in wanted
    ]
    found = derivations(unbiased, marginals)
    measured = {cell_of(fact.atom): fact.atom for fact in revision.state.levels("measured")}
    for atom in sorted(atoms, key=lambda atom: -revision.chances[atom]):
        derivation = found[cell_of(atom) or ("", 0)]
        steps = list(derivation.root.walk()) if derivation.root else []
        sources = [measured.get(cell_of(step.atom)) for step in steps if step.how == "measured"]
        support = [term("from", source) for source in sources if source is not None]
        yield 1, {atom: [*support, *(term("explains", each) for each in derivation.helps), *_cited(result, steps)]}
