import itertools
import math
import random
from dataclasses import replace

import pytest

from symbio.abduction import abduce, prepare, solve
from symbio.abduction.engine import limits
from symbio.abduction.wording import as_level
from symbio.pathway import Pathway, Reaction, Species, load
from tests.oracles.published_rules import brute_force, problog_answers, problog_program, random_pathway


def published(pathway, **options):
    return abduce(pathway, encoding="michaelis_menten", **options)


def as_sets(result):
    return [frozenset(as_level(atom)[:2] for atom in h.symbols) for h in result.hypotheses]


def chain(*links, observed):
    names = sorted({name for link in links for name in link[:2]})
    reactions = [Reaction(s + p, ((s, 1),), ((p, 1),), km_levels=((s, km),)) for s, p, km in links]
    return Pathway("chain", tuple(map(Species, names)), tuple(reactions), observed)


@pytest.mark.parametrize("seed", range(40))
def test_hypotheses_equal_brute_force_and_come_best_first(seed):
    levels = 4 if seed % 5 == 0 else 3
    pathway = random_pathway(9 - levels, seed, levels, links=seed % 4 * 0.5)
    if not pathway.observed:
        pathway = replace(pathway, observed=(("s1", 2, 1),))
    result = published(pathway, levels=levels, top=10_000)
    expected = brute_force(pathway, {(s, level) for s, level, _ in pathway.observed}, levels)
    assert result.count == len(expected) == len(result.hypotheses)
    assert set(as_sets(result)) == expected

    chance = {m.species: m.probabilities for m in result.marginals if m.step == 0}
    scores = [math.prod(chance[s][level] for s, level in atoms) for atoms in as_sets(result)]
    assert [h.score for h in result.hypotheses] == pytest.approx(scores, abs=1e-9)
    assert all(better.score >= worse.score for better, worse in itertools.pairwise(result.hypotheses))


@pytest.mark.parametrize("seed", range(30))
def test_arbitrary_observations_lose_as_few_as_possible(seed):
    draw = random.Random(seed)
    observed = [(f"s{i}", draw.randrange(3), 1) for i in draw.sample(range(5), 4)]
    observed += [(f"s{draw.randrange(5)}", draw.randrange(3), 0)] * (seed % 2)
    pathway = replace(random_pathway(5, seed, links=0.6), observed=tuple(observed))
    goals = {(s, level) for s, level, step in observed if step}
    result = published(pathway, top=10_000)
    kept = goals - {(each.species, each.level) for each in result.unexplained}
    assert all(each.reason for each in result.unexplained)
    assert set(as_sets(result)) == (brute_force(pathway, kept) if kept else set())
    assert not any(brute_force(pathway, set(more)) for more in itertools.combinations(goals, len(kept) + 1))


@pytest.mark.parametrize("seed", range(6))
def test_marginals_agree_with_problog(seed):
    pathway = random_pathway(8, seed, links=0.5, share=0.3)
    result = published(pathway)
    expected = problog_answers(problog_program(pathway, list(result.fit.parameters["starting_level"].values())))
    for m in result.marginals:
        oracle = [expected[("start", "end")[m.step], m.species, str(level)] for level in range(3)]
        assert m.probabilities == pytest.approx(oracle, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_objective_of_em_never_falls(seed):
    objectives = published(random_pathway(60, seed), top=1).fit.objectives
    assert objectives[-1] > objectives[0]
    assert all(after >= before - 1e-9 for before, after in itertools.pairwise(objectives))


def test_em_finds_the_most_probable_parameters():
    # Both explanations of b=2 are known in closed form: a=2 with any b, or a=0 with b=2.
    learned = published(chain(("a", "b", 0), observed=(("b", 2, 1),))).fit.parameters["starting_level"]
    grid = [(i / 200, j / 200, 1 - (i + j) / 200) for i in range(1, 199) for j in range(1, 200 - i)]
    best = max(grid, key=lambda p: (p[2] + p[0] * p[2]) * math.prod(p) ** 2)
    assert list(learned.values()) == pytest.approx(best, abs=0.005)


def test_the_default_ranking_ignores_the_seed_and_the_order_of_the_facts():
    pathway = load("ecoli_glycolysis")
    turned = replace(pathway, species=pathway.species[::-1], reactions=pathway.reactions[::-1])
    first, second = abduce(pathway, top=500), abduce(turned, top=500, seed=7)
    assert first.count == second.count
    assert [h.score for h in first.hypotheses] == pytest.approx([h.score for h in second.hypotheses])
    assert abduce(pathway, top=500, seed=7).hypotheses == first.hypotheses


def test_a_count_is_an_exact_integer_however_large():
    links = [(f"a{i}", f"b{i}", 0) for i in range(40)]
    result = published(chain(*links, observed=tuple((p, 2, 1) for _, p, _ in links)), top=2)
    assert result.count == 4**40


def test_each_pair_of_steps_is_its_own_problem():
    pathway = chain(("a", "b", 0), observed=(("b", 0, 0), ("b", 0, 1), ("b", 2, 2)))
    assert [h.atoms for h in published(pathway).hypotheses] == [('conc("a",0,0)', 'conc("a",2,1)')]


def test_an_unexplained_observation_is_named_with_its_reason():
    links = ("a", "b", 1), ("a", "c", 0), ("d", "e", 1)
    result = published(chain(*links, observed=(("a", 1, 1), ("b", 0, 1), ("c", 0, 1), ("e", 2, 0), ("e", 0, 1))))
    reasons = {each.species: each.reason for each in result.unexplained}
    assert "no reaction with a known Km" in reasons.pop("a")
    assert "never lower" in reasons.pop("e")
    ((lost, why),) = reasons.items()
    assert f"together with {'c' if lost == 'b' else 'b'}=0" in why
    assert result.count == 1


def test_a_species_with_no_consistent_level_is_left_without_one():
    # Whichever level x takes, one of its products gets a second level.
    links = [("x", "p", 0), ("x", "q", 1), ("x", "r", 0), ("hi", "p", 0), ("hi", "q", 0), ("lo", "r", 0)]
    given = [("hi", 2, 0), ("lo", 0, 0), ("p", 0, 0), ("q", 0, 0), ("r", 0, 0), ("p", 2, 1)]
    result = published(chain(*links, observed=tuple(given)))
    assert result.count == 1
    assert [m.status for m in result.marginals if m.species == "x"] == ["not derived"] * 2
    assert any("rule out every alternative" in note for note in result.notes)


def test_a_hub_with_forty_sources_stays_exact():
    result = published(chain(*((f"s{i}", "hub", 1) for i in range(40)), observed=(("hub", 1, 1),)), top=1)
    assert (result.count, result.exact) == (40, True)


def test_past_the_limits_the_result_says_so_and_its_hypotheses_are_still_minimal(monkeypatch):
    pathway = random_pathway(30, 4, links=0.5, share=0.3)
    exact = published(pathway, top=100_000)
    monkeypatch.setattr(limits, "MAX_LAYER_EDGES", 4)
    result = published(pathway)
    assert (result.count, result.exact) == (None, False)
    assert len(set(as_sets(result))) == min(10, exact.count) > 1
    assert set(as_sets(result)) <= set(as_sets(exact))
    assert any("belief propagation" in note for note in result.notes)


def test_the_papers_ranking_equals_em_on_the_listed_hypotheses():
    pathway = chain(("a", "c", 0), ("b", "c", 1), observed=(("c", 2, 1),))
    result = published(pathway, ranking="independent", restarts=4000, top=100)
    hypotheses = as_sets(result)
    atoms = sorted(set().union(*hypotheses))

    import numpy as np

    worlds = np.array(list(itertools.product([0, 1], repeat=len(atoms))))
    worlds = worlds[[any(all(w[atoms.index(a)] for a in h) for h in hypotheses) for w in worlds]]
    theta = np.random.default_rng(1).random((4000, len(atoms)))
    for _ in range(60):
        weight = np.where(worlds, theta[:, None], 1 - theta[:, None]).prod(2)
        theta = weight @ worlds / weight.sum(1, keepdims=True)
    mean = dict(zip(atoms, theta.mean(0), strict=True))
    assert [h.score for h in result.hypotheses] == pytest.approx(
        [math.prod(map(mean.get, h)) for h in hypotheses], abs=0.02
    )
    assert sum(p for (species, _), p in mean.items() if species == "c") > 1


@pytest.mark.parametrize("seed", range(8))
def test_both_selections_agree_with_brute_force(seed):
    from tests.oracles.published_rules import consistent, conversions, derive

    pathway = random_pathway(5, seed, links=0.8, share=0.3)
    result = published(pathway, top=200)
    hypotheses = as_sets(result)

    def agree(atoms):
        return consistent(atoms) and consistent(derive(conversions(pathway), dict(atoms)))

    knowledge = frozenset()
    for atoms in hypotheses:
        if agree(knowledge | atoms):
            knowledge |= atoms
    assert {as_level(atom)[:2] for atom in result.enhancement.symbols} == knowledge

    def cost(chosen):
        covered = frozenset().union(*(hypotheses[i] for i in chosen))
        error = sum(result.hypotheses[i].log_score for i in chosen)
        return -2 * error + math.log(15) * (len(chosen) - len(covered)) if agree(covered) else math.inf

    choices = [c for k in (1, 2, 3) for c in itertools.combinations(range(len(hypotheses)), k)]
    ranks = published(pathway, top=200, selection="bic").enhancement.ranks
    assert cost([rank - 1 for rank in ranks]) <= min(map(cost, choices)) + 0.01


def test_accepted_atoms_leave_the_hypotheses_and_teach_em_nothing():
    problem = prepare(load("ecoli_glycolysis"))
    before = solve(problem)
    known = before.hypotheses[0].symbols
    after = solve(problem, known=known)
    assert [h.atoms for h in after.hypotheses] == [()]
    assert after.fit.parameters == before.fit.parameters
    assert sum(m.status == "accepted" for m in after.marginals) == len(known)
