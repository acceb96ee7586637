"""The engine on encodings other than the published one, against clingo's own models and against ProbLog."""

import itertools
import math
import random
import time
from collections import Counter

import clingo
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbio import asp
from symbio.abduction import abduce, explain, prepare, solve
from symbio.abduction.facts import facts_of
from symbio.abduction.wording import as_level, level_atom
from symbio.encoding import Encoding, RuleFile, grounding
from symbio.errors import ContradictionError, InputError, LimitError
from symbio.pathway import Pathway, Reaction, Species
from tests.oracles.published_rules import problog_answers

NOISY = """
noisy.
abducible(conc(S,L,0), start(S), L) :- species(S), level(L).
abducible(slips(S,T,X), slip(S,T), X) :- species(S), step(T), T > 0, X = (no; yes).
abducible(misread(S,T,X), reading(S,T), X) :- observed(S,_,T), X = (no; yes).
kind(slip(S,T), slip) :- species(S), step(T), T > 0.
prior(slip, no, 4).
prior(reading(S,T), no, "8.5") :- observed(S,_,T).
prior(start(S), 0, 2) :- species(S).
fed(P,T) :- substrate(R,S,_), product(R,P,_), conc(S,1,T).
conc(S,1,T+1) :- fed(S,T), slips(S,T+1,no).
conc(S,0,T+1) :- species(S), not fed(S,T), slips(S,T+1,no).
conc(S,L,T+1) :- conc(S,L,T), slips(S,T+1,yes).
seen(S,L,T) :- conc(S,L,T), misread(S,T,no).
seen(S,1-L,T) :- conc(S,L,T), misread(S,T,yes).
evidence(seen(S,L,T)) :- observed(S,L,T).
"""

NOISY_PROBLOG = r"""
2/3::conc(S,0,0); 1/3::conc(S,1,0) :- species(S).
SLIP::slips(S,T) :- species(S).
1/9.5::misread(S,T) :- species(S).
fed(P,T) :- link(S,P), conc(S,1,T).
conc(S,1,U) :- next(T,U), species(S), fed(S,T), \+ slips(S,U).
conc(S,0,U) :- next(T,U), species(S), \+ fed(S,T), \+ slips(S,U).
conc(S,L,U) :- next(T,U), conc(S,L,T), slips(S,U).
seen(S,L,T) :- conc(S,L,T), \+ misread(S,T).
seen(S,L,T) :- M is 1-L, conc(S,M,T), misread(S,T).
next(0,1). next(1,2).
query(conc(S,L,T)) :- species(S), between(0,1,L), between(0,2,T).
"""

# Positive recursion, negation, an aggregate, a constraint across species, and levels that may be absent or double.
TANGLED = """
noisy.
abducible(on(S,X), switch(S), X) :- species(S), X = 0..2.
prior(switch(S), X, X+1) :- species(S), X = 0..2.
conc(S,1,0) :- on(S,2).
conc(P,1,0) :- conc(S,1,0), substrate(R,S,_), product(R,P,_), not on(P,0).
conc(S,0,0) :- on(S,0).
conc(S,0,1) :- species(S), #sum { X,O : on(O,X), O != S; -1,low : conc(S,0,0) } >= 3.
conc(S,1,1) :- conc(S,1,0).
:- on("s0",1), on("s1",1).
evidence(conc(S,L,T)) :- observed(S,L,T).
"""


def rules(text):
    return Encoding((RuleFile("rules.lp", text),))


def network(size, seed, observed, links=None):
    draw = random.Random(seed)
    pairs = links or draw.sample(list(itertools.permutations(range(size), 2)), size + 1)
    reactions = tuple(Reaction(f"r{s}_{p}", ((f"s{s}", 1),), ((f"s{p}", 1),)) for s, p in pairs)
    return Pathway("net", tuple(Species(f"s{i}") for i in range(size)), reactions, observed)


def enumerate_worlds(problem):
    """Return each accepted world's probability and levels, from clingo's models."""
    control = clingo.Control(["0", "--warn=none"])
    control.add(facts_of(problem) + problem.encoding.files[0].text)
    control.add("1 { pick(A,G,X) : abducible(A,G,X) } 1 :- abducible(_,G,_).")
    for atom in ("conc(A,B,C)", "slips(A,B,C)", "misread(A,B,C)", "on(A,B)"):
        control.add(f"{atom} :- pick({atom},_,_).")
    control.add(":- evidence(conc(A,B,C)), not conc(A,B,C).  :- evidence(seen(A,B,C)), not seen(A,B,C).")
    control.add("owner(G,K) :- kind(G,K).  owner(G,G) :- abducible(_,G,_), not kind(G,_).")
    control.add("#show.  #show conc/3.  #show w(G,W) : pick(_,G,X), owner(G,O), prior(O,X,W).")
    control.ground()
    worlds = []
    with control.solve(yield_=True) as models:
        for model in models:
            shown = model.symbols(shown=True)
            weight = math.prod(float(str(x.arguments[1]).strip('"')) for x in shown if x.name == "w")
            worlds.append((weight, [as_level(x) for x in shown if x.name == "conc"]))
    total = sum(weight for weight, _ in worlds)
    return [(weight / total, levels) for weight, levels in worlds]


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_encoding_over_two_steps_agrees_with_problog(seed):
    pathway = network(4, seed, (("s0", 1, 2), ("s1", seed % 2, 1), ("s2", 0, 0)))
    result = abduce(pathway, encoding=rules(NOISY), levels=2)
    program = NOISY_PROBLOG.replace("SLIP", repr(result.fit.parameters["slip"]["yes"]))
    program += "".join(f"species({s.id}). " for s in pathway.species)
    program += "".join(f"link({r.substrates[0][0]},{r.products[0][0]}). " for r in pathway.reactions)
    program += "".join(f"evidence(seen({s},{level},{step})). " for s, level, step in pathway.observed)
    expected = problog_answers(program)
    assert (result.count, result.exact) == (None, True)
    for m in result.marginals:
        assert m.probabilities == pytest.approx([expected["conc", m.species, x, str(m.step)] for x in "01"], abs=1e-6)
    assert all(after >= before - 1e-9 for before, after in itertools.pairwise(result.fit.objectives))


@pytest.mark.parametrize("text, size", [(NOISY, 3), (TANGLED, 4)], ids=["noisy", "tangled"])
@pytest.mark.parametrize("seed", range(4))
def test_marginals_and_likeliest_assignments_agree_with_clingos_models(text, size, seed):
    problem = prepare(network(size, seed, (("s0", 1, 1), ("s2", 0, 0))), encoding=rules(text), levels=2)
    result, worlds = solve(problem, parameters={}, top=8), enumerate_worlds(problem)
    for m in result.marginals:
        expected = [sum(p for p, levels in worlds if (m.species, level, m.step) in levels) for level in range(2)]
        assert m.probabilities == pytest.approx(expected, abs=1e-9)
    assignments = Counter()
    for p, levels in worlds:
        assignments[frozenset(x for x in levels if x[::2] not in {("s0", 1), ("s2", 0)})] += p
    assert [h.score for h in result.hypotheses] == pytest.approx([p for _, p in assignments.most_common(8)])
    for h in result.hypotheses:
        assert h.score == pytest.approx(assignments[frozenset(map(as_level, h.symbols))])


def test_belief_propagation_is_exact_on_a_tree_and_close_on_loops(solve_roughly):
    for links, tolerance in (([(0, 1), (1, 2), (2, 3)], 1e-3), (None, 0.1)):
        pathway = network(4, 1, (("s3", 1, 1 if links else 2), ("s1", 0, 1)), links)
        problem = prepare(pathway, encoding=rules(NOISY), levels=2)
        exact, rough = solve(problem, parameters={}), solve_roughly(problem, parameters={})
        assert exact.exact and not rough.exact
        for a, b in zip(exact.marginals, rough.marginals, strict=True):
            assert a.probabilities == pytest.approx(b.probabilities, abs=tolerance)
        scores = {h.symbols: h.score for h in solve(problem, parameters={}, top=2000).hypotheses}
        assert [h.score for h in rough.hypotheses] == pytest.approx(
            [scores[h.symbols] for h in rough.hypotheses], abs=tolerance
        )


def test_approximate_hypotheses_keep_to_the_constraints(solve_roughly):
    text = """noisy. abducible(conc(S,L,0), S, L) :- species(S), level(L).
              :- conc(S,L,0), conc(P,L,0), substrate(R,S,_), product(R,P,_)."""
    pathway = network(12, 0, (("s0", 0, 1),), [(i, i + 1) for i in range(11)])
    result = solve_roughly(prepare(pathway, encoding=rules(text), levels=2))
    assert result.hypotheses
    for h in result.hypotheses:
        level = {species: level for species, level, _ in map(as_level, h.symbols)}
        assert all(level[f"s{i}"] != level[f"s{i + 1}"] for i in range(11))


@pytest.mark.parametrize(
    "text, error, message",
    [
        ("{ conc(S,1,0) } :- species(S).", InputError, r"rules.lp:1:1: .*abducible/3"),
        ("a.\n#heuristic a. [1,true]", InputError, "rules.lp:2:1"),
        ("p(X) :- not q(X).", InputError, "rules.lp:1:1: unsafe"),
        ('a :- not b. b :- not a. conc("s0",1,0) :- a.', InputError, "not stratified"),
        ("abducible(a,g,1). prior(g,1,-1).", InputError, "positive"),
        ("abducible(a,g,1). abducible(b,g,1).", InputError, "same label"),
        ("abducible(a,g,1). abducible(b,h,2). kind((g;h),k).", InputError, "same labels"),
        ("abducible(a,g,1). evidence(b) :- a.", InputError, "must follow from facts"),
        ("abducible(a,g,1). conc(1,1,1).", InputError, "quoted id"),
        ("abducible(a,g,1). :- species(S).", ContradictionError, "constraint"),
    ],
)
def test_an_encoding_outside_the_contract_is_refused(text, error, message):
    with pytest.raises(error, match=message):
        abduce(network(3, 0, (("s0", 1, 1),)), encoding=rules(text))


@settings(max_examples=15, deadline=None)
@given(st.lists(st.sampled_from([asp.CUT, '"', "\\", "\n", "\r", " 1 5", " 0", "\n1 0 0 0 0", "é", ")"]), max_size=4))
def test_no_id_is_mistaken_for_a_part_of_the_ground_program(pieces):
    def answer(name):
        reactions = (Reaction("r" + name, ((name, 1),), (("p", 1),), km_levels=((name, 0),)),)
        pathway = Pathway("net", (Species(name), Species("p")), reactions, (("p", 0, 0), ("p", 2, 1)))
        result = abduce(pathway, encoding="michaelis_menten")
        (derivation,) = explain(result, "p", 1).derivations
        assumed = [as_level(step.atom) for step in derivation.root.walk() if step.how == "assumed"]
        return [each.probabilities for each in result.marginals], assumed

    name = "s" + "".join(pieces)
    assert answer(name) == (answer("s")[0], [(name, 2, 0)])


def test_only_levels_and_abducibles_have_a_probability():
    text = """abducible(conc(S,L,0), S, L) :- species(S), level(L).
              conc(S,high) :- conc(S,1,0).  evidence(conc("s0",high))."""
    result = abduce(network(3, 0, (("s0", 1, 1),)), encoding=rules(text), levels=2)
    assert set(result.probabilities) == {level_atom(f"s{i}", level, 0) for i in range(3) for level in range(2)}


def test_evidence_may_be_named_by_a_variable():
    text = """abducible(conc(S,L,0), S, L) :- species(S), level(L).  wanted(busy).  evidence(A) :- wanted(A).
              busy :- #count { S : conc(S,1,0) } >= 2."""
    assert abduce(network(3, 0, (("s0", 1, 1),)), encoding=rules(text), levels=2).count == 3


def test_endless_grounding_ends_at_the_timeout_or_the_size_limit(monkeypatch):
    pathway, endless = network(3, 0, (("s0", 1, 1),)), rules("abducible(a,g,1). n(0). n(X+1) :- n(X).")
    with pytest.raises(LimitError, match="while grounding"):
        abduce(pathway, encoding=endless, timeout=0.1)
    time.sleep(0.05)
    monkeypatch.setattr(grounding, "MAX_RULES", 1000)
    with pytest.raises(LimitError, match="more than 1,000 statements"):
        abduce(pathway, encoding=endless)
