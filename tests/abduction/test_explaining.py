"""Derivations, conflicts, repairs and the exported program, against the published rules as written in Python."""

import itertools
import random
from dataclasses import replace

import clingo
import pytest

from symbio.abduction import abduce, derivations, explain, export_program, prepare, solve
from symbio.abduction.wording import level_atom, level_in
from symbio.encoding import Encoding, RuleFile, read_encoding
from symbio.errors import ContradictionError
from symbio.measurements import read_measurements
from symbio.pathway import Pathway, Reaction, Species, load
from tests.oracles.published_rules import brute_force, conversions, derive, random_pathway


def published(pathway, **options):
    return abduce(pathway, encoding="michaelis_menten", **options)


def arbitrary(seed, size=5):
    draw = random.Random(seed)
    observed = tuple((f"s{i}", draw.randrange(3), 1) for i in draw.sample(range(size), size - 1))
    return replace(random_pathway(size, seed, links=0.8), observed=observed)


def answers(program):
    """Run a program as `clingo FILE 0` does, and refuse any message."""
    control = clingo.Control(["0"], logger=lambda code, message: messages.append(message))
    messages = []
    control.add(program)
    control.ground()
    with control.solve(yield_=True) as models:
        found = [sorted(map(str, model.symbols(shown=True))) for model in models]
    assert messages == []
    return sorted(found)


def hypotheses(result):
    return sorted(sorted(hypothesis.atoms) for hypothesis in result.hypotheses)


@pytest.fixture(scope="module")
def pulse():
    data = read_measurements("ecoli_glycolysis/pulse.csv")
    return abduce(load("ecoli_glycolysis"), data, scale="relative", stimulus="glucose", steps=3, top=3)


@pytest.mark.parametrize("seed", range(8))
def test_plain_clingo_runs_the_exported_program_to_the_same_hypotheses(seed):
    problem = prepare(arbitrary(seed) if seed % 2 else random_pathway(8, seed, links=0.5), encoding="michaelis_menten")
    result = solve(problem, top=10_000)
    assert answers(export_program(result)) == hypotheses(result)
    if result.hypotheses and result.hypotheses[-1].symbols:
        knowing = solve(problem, top=10_000, known=result.hypotheses[-1].symbols[:1])
        assert answers(export_program(knowing)) == hypotheses(knowing)


def test_the_export_drops_a_users_show_and_derives_noisy_hypotheses(pulse):
    shown = Encoding((*read_encoding("michaelis_menten").files, RuleFile("x.lp", "#show feeds/4.")))
    result = abduce(load("ecoli_glycolysis"), encoding=shown, top=1000)
    assert answers(export_program(result)) == hypotheses(result)
    assert answers(export_program(pulse)) == hypotheses(pulse) != []


@pytest.mark.parametrize("seed", range(6))
def test_each_derivation_suffices_under_the_published_rules(seed):
    pathway = random_pathway(7, seed, links=0.6)
    result = published(pathway)
    text = result.problem.encoding.files[0].text.split("\n")
    found = [each for (_, step), each in derivations(result).items() if step == 1]
    assert found
    for derivation in found:
        steps = list(derivation.root.walk())
        start = {level_in(step.atom)[:2] for step in steps if step.how == "assumed"}
        assert (derivation.marginal.species, derivation.marginal.level) in derive(conversions(pathway), dict(start))
        assert all(text[step.rule.line - 1].startswith(step.atom.name) for step in steps if step.rule)


def test_every_level_of_a_noisy_answer_has_a_derivation_that_ends_in_it(pulse):
    found = derivations(pulse)
    assert len(found) == len(pulse.marginals)
    for marginal in (each for each in pulse.marginals if not each.measured):
        root = found[marginal.species, marginal.step].root
        if marginal.status == "assumed":
            assert root is None and found[marginal.species, marginal.step].remark
            continue
        assert root.atom == level_atom(marginal.species, marginal.level, marginal.step)
        assert root.rule.file == "kinetic.lp"
    others = explain(pulse, "dhap", 1).derivations[0].alternatives
    assert sum(other.probability for other in others) == pytest.approx(
        1 - max(found["dhap", 1].marginal.probabilities), abs=1e-6
    )


def test_a_derivation_looks_inside_aggregates_and_stays_well_founded():
    text = """
    abducible(fed(S), g(S), 1) :- species(S), S != "c".
    link(A,B) :- substrate(R,A,_), product(R,B,_).
    on(S) :- fed(S).
    on(S) :- on(X), link(X,S).
    conc("c",1,1) :- 2 <= #count { S : on(S), S != "c" }.
    evidence(conc(S,L,T)) :- observed(S,L,T).
    """
    loop = (Reaction("ab", (("a", 1),), (("b", 1),)), Reaction("ba", (("b", 1),), (("a", 1),)))
    pathway = Pathway("loop", tuple(map(Species, "abc")), loop, (("c", 1, 1),))
    root = derivations(abduce(pathway, encoding=Encoding((RuleFile("r.lp", text),))))["c", 1].root
    assert root.rule.place == "r.lp:6"
    assert sorted(str(step.atom) for step in root.walk() if step.how == "assumed") == ['fed("a")', 'fed("b")']


def goals_of(atoms):
    return {level_in(atom)[:2] for atom in atoms}


def conflicted(count):
    results = (published(arbitrary(seed)) for seed in itertools.count())
    return itertools.islice((result for result in results if result.conflicts), count)


def test_the_time_limit_covers_the_search_for_conflicts():
    result = next(conflicted(1))
    assert replace(result, seconds_left=60).conflicts == result.conflicts
    late = replace(result, seconds_left=0).to_dict()
    assert late["conflicts"] == [] and late["conflicts_left_out"] > 0 and late["hypotheses"]


def test_conflicts_are_minimal_and_repairs_are_smallest_and_complete():
    for result in conflicted(4):
        pathway, conflict = result.problem.pathway, result.conflicts[0]
        goals = goals_of(culprit.atom for culprit in conflict.of("measured"))
        assert not brute_force(pathway, goals)
        assert all(brute_force(pathway, goals - {goal}) for goal in goals)

        lost = {(each.species, each.level) for each in result.unexplained} - goals_of([conflict.subject])
        wanted = {(species, level) for species, level, _ in pathway.observed} - lost
        repairs = {repair.kind: repair for repair in conflict.repairs}
        found = {goals_of([culprit.atom]).pop() for (culprit,) in repairs["measured"].sets}
        assert found == {goal for goal in wanted if brute_force(pathway, wanted - {goal})}

        def mends(names, pathway=pathway, wanted=wanted):
            return brute_force(replace(pathway, reactions=[r for r in pathway.reactions if r.id not in names]), wanted)

        ids = [reaction.id for reaction in pathway.reactions]
        sizes = ([set(names) for names in itertools.combinations(ids, k) if mends(names)] for k in range(len(ids)))
        smallest = next(filter(None, sizes), [])
        found = [{culprit.name for culprit in each} for each in repairs["reaction"].sets] if smallest else []
        assert ("reaction" in repairs) == bool(smallest)
        assert all(each in smallest for each in found) and len(found) == min(len(smallest), 5)


def test_data_that_break_a_constraint_name_metabolites_reactions_and_rule_lines():
    reactions = [Reaction(f"{s}p", ((s, 1),), (("p", 1),), km_levels=((s, 0),)) for s in "abc"]
    observed = (("a", 2, 0), ("b", 0, 0), ("c", 1, 0), ("p", 0, 0))
    with pytest.raises(ContradictionError) as raised:
        published(Pathway("fork", tuple(map(Species, "abcp")), tuple(reactions), observed))
    message = " ".join(str(raised.value).split())
    assert "measured a=2, b=0, p=0 at step 0 reaction ap, bp rule michaelis_menten.lp:" in message
    assert "measurement a=2 or b=0 or p=0 at step 0 remove the reaction ap or bp change the rule" in message


@pytest.mark.parametrize("seed", range(5))
def test_why_not_names_enough_measurements_to_rule_a_level_out(seed):
    pathway = random_pathway(6, seed, links=0.6)
    result, checked = published(pathway), 0
    for species in pathway.species_index:
        for other in explain(result, species, 0).derivations[0].alternatives:
            assert (other.conflict is None) == (other.probability > 0)
            if other.conflict:
                blamed = tuple(level_in(culprit.atom) for culprit in other.conflict.of("measured"))
                alone = published(replace(pathway, observed=blamed), top=0) if blamed else None
                marginals = alone.marginals if alone else ()
                assert all(m.probabilities[other.level] == 0 for m in marginals if (m.species, m.step) == (species, 0))
                checked += 1
    assert checked


def test_the_commands(cli, tmp_path):
    start = ("--pathway", "ecoli_glycolysis")
    explained = cli("explain", "g6p", *start, "--json").json["explanations"]
    assert [each["status"] for each in explained] == ["forced", "measured"]
    assert all(other["conflict"]["measured"] for other in explained[0]["why_not"])
    assert cli("explain", "Glucose 6-phosphate", *start, "--json").json["explanations"] == explained
    assert 'Did you mean "g6p"' in cli("explain", "g6pp", *start).err
    assert cli("explain", "g6p", *start, "--step", 7).status == 2
    answer = cli("abduce", *start, "--top", 1000, "--export-program", tmp_path / "p.lp", "--json").json
    assert answers((tmp_path / "p.lp").read_text()) == sorted(sorted(each["atoms"]) for each in answer["hypotheses"])
    (tmp_path / "x.lp").write_text(':- conc("g6p",2,0), conc("f6p",0,0).')
    torn = (*start, "--encoding", "michaelis_menten", "--encoding", tmp_path / "x.lp")
    assert {"kind": "rule", "remove": [f"{tmp_path}/x.lp:1"]} in cli("abduce", *torn, "--json").json["conflicts"][0][
        "repairs"
    ]
    assert "Smallest repairs" in cli("abduce", *torn).out
