"""The published rules written again outside symbio, in Python and in ProbLog, and random pathways to try them on."""

import itertools
import json
import random

from symbio.pathway import Pathway, Reaction, Species


def conversions(pathway):
    """Return (substrate, product, Km level) for each direction of each reaction that has a Km."""
    found = []
    for r in pathway.reactions:
        sides = [(r.substrates, r.products)] + [(r.products, r.substrates)] * r.reversible
        km = dict(r.km_levels)
        found += [(s, p, km[s]) for left, right in sides for s, _ in left for p, _ in right if s in km and s != p]
    return found


def derive(links, start, levels=3):
    """Return the set of (species, level) that the three rules derive from starting levels."""
    derived = set()
    for s, p, km in links:
        if s in start and p in start:
            if start[s] == km or start[s] <= km - 2:
                derived.add((p, start[p]))
            elif start[s] >= km + 2:
                derived.add((p, levels - 1))
    return derived


def consistent(derived):
    return len({species for species, _ in derived}) == len(derived)


def brute_force(pathway, goals, levels=3):
    """Return every subset-minimal, consistent set of (species, level) that explains the goals."""
    links = conversions(pathway)
    given = {s: level for s, level, step in pathway.observed if step == 0}
    free = [s.id for s in pathway.species if s.id not in given]
    explanations = []
    for choice in itertools.product([None, *range(levels)], repeat=len(free)):
        assumed = {s: level for s, level in zip(free, choice, strict=True) if level is not None}
        derived = derive(links, given | assumed, levels)
        if consistent(derived) and derived >= goals:
            explanations.append(frozenset(assumed.items()))
    minimal = []
    for explanation in sorted(explanations, key=len):
        if not any(other < explanation for other in minimal):
            minimal.append(explanation)
    return set(minimal)


def random_pathway(size, seed, levels=3, links=0.2, reach=10, share=0.5):
    """Return a branching pathway with cross-links, and a share of its species observed as some world derives them.

    Each species is made from one of the `reach` before it. There are `links` further reactions for each species.
    """
    draw = random.Random(seed)
    names = [f"s{index}" for index in range(size)]
    ends = [*range(1, size), *(draw.randrange(1, size) for _ in range(int(links * size)))]
    reactions = []
    for index, end in enumerate(ends):
        s, p = names[draw.randrange(max(0, end - reach), end)], names[end]
        reversible = draw.random() < 0.3
        km = tuple((x, draw.randrange(levels)) for x in (s, p)[: 1 + reversible])
        reactions.append(Reaction(f"r{index}", ((s, 1),), ((p, 1),), reversible, km_levels=km))
    pathway = Pathway("random", tuple(map(Species, names)), tuple(reactions))
    start, pairs = {name: draw.randrange(levels) for name in names}, conversions(pathway)
    # A species that would get two levels starts at the top instead, where the rules agree.
    while not consistent(derived := derive(pairs, start, levels)):
        start |= {p: levels - 1 for p, level in derived if level < levels - 1 and (p, levels - 1) in derived}
    seen = draw.sample(sorted(derived), min(len(derived), max(1, int(share * size))))
    return Pathway("random", pathway.species, pathway.reactions, tuple((s, level, 1) for s, level in sorted(seen)))


def problog_program(pathway, probabilities, steps=(0, 1)):
    """Return a ProbLog program whose queries are the marginals, for these probabilities of the starting levels."""
    top = len(probabilities) - 1
    given = {s: level for s, level, step in pathway.observed if step == 0}
    lines = []
    for species in pathway.species:
        name = json.dumps(species.id)
        if species.id in given:
            lines.append(f"start({name},{given[species.id]}).")
        else:
            lines.append("; ".join(f"{p!r}::start({name},{level})" for level, p in enumerate(probabilities)) + ".")
        lines += [f"query({('start', 'end')[step]}({name},{level}))." for step in steps for level in range(top + 1)]
    lines += [f"link({json.dumps(s)},{json.dumps(p)},{km})." for s, p, km in conversions(pathway)]
    lines += [f"evidence(end({json.dumps(s)},{level}))." for s, level, step in pathway.observed if step == 1]
    lines += [f"evidence(twice({json.dumps(p)}), false)." for p in sorted({p for _, p, _ in conversions(pathway)})]
    rules = f"""
        end(P,L) :- link(S,P,K), start(S,K), start(P,L).
        end(P,L) :- link(S,P,K), start(S,X), X =< K-2, start(P,L).
        end(P,{top}) :- link(S,P,K), start(S,X), X >= K+2, start(P,_).
        twice(P) :- end(P,A), end(P,B), A < B.
    """
    return "\n".join(lines) + rules


def problog_answers(program, compiler=None):
    """Return the probability of each query, by its predicate and arguments as text."""
    from problog import get_evaluatable
    from problog.program import PrologString

    answers = get_evaluatable(compiler).create_from(PrologString(program)).evaluate()
    return {(term.functor, *(str(x).strip('"') for x in term.args)): p for term, p in answers.items()}
