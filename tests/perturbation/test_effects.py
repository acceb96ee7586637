import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisk

from symbio.errors import InputError
from symbio.linear_response import Priors
from symbio.pathway import Gene, load
from symbio.perturbation import perturb
from symbio.perturbation.ensemble import Responses, draw_ensemble, joint_log_folds
from symbio.perturbation.outcomes import MOVED, Outcomes
from symbio.perturbation.propagation import ITERATIONS, propagate


def by_species(pathway, reaction, fold=2, **options):
    return {effect.species: effect for effect in perturb(pathway, reaction, fold, **options).effects}


@given(st.floats(0.002, 500), st.integers(0, 4))
def test_large_changes_are_exact_under_first_order_kinetics(build, fold, column):
    pathway = build(feed="-> A", ab="A <-> B", bc="B -> C", ca="C -> A", drain="B ->")
    kinetics = draw_ensemble(pathway, 8, 0, Priors(mass_action=1, imbalance=1e-9)).kinetics
    found = Responses.of(kinetics, np.array([column])).log_folds(fold)[..., 0]
    for forward, backward, logs in zip(kinetics.forward, kinetics.backward, found, strict=True):
        scale = np.where(np.arange(5) == column, fold, 1)
        (feed, ab, bc, ca, drain), ba = forward * scale, (backward * scale)[1]
        levels = np.linalg.solve([[ab, -ba, -ca], [-ab, ba + bc + drain, 0], [0, -bc, ca]], [feed, 0, 0])
        assert logs == pytest.approx(np.log(levels), abs=0.01)


@given(st.lists(st.sampled_from([0, 0.1, 1, 3]), min_size=2, max_size=2))
def test_joint_changes_and_knock_outs_are_exact_under_first_order_kinetics(build, folds):
    pathway = build(feed="-> A", ab="A -> B", ac="A -> C", lose_a="A ->", lose_b="B ->", lose_c="C ->")
    kinetics = draw_ensemble(pathway, 4, 0, Priors(mass_action=1, imbalance=1e-9)).kinetics
    found = joint_log_folds(kinetics, np.array([1, *folds, 1, 1, 1]))
    level = kinetics.forward[:, 0] / (kinetics.forward[:, 1:4] @ [*folds, 1])
    assert np.exp(found) == pytest.approx(np.outer(level, [1, *folds]).clip(min=1e-3), rel=0.01)


def test_a_knock_out_empties_what_lies_behind_it(awkward):
    found = by_species(awkward / "wrong_answers/ko.txt", "R2", 0)
    assert [found[species].verdict for species in "ABC"] == ["up", "down", "down"]
    assert found["C"].interval[1] < 0.5


def test_a_gene_changes_its_share_of_all_its_reactions(chain):
    enzymes = {"ab": (("g1",), ("g2",)), "cd": (("g1", "g3"),)}
    reactions = tuple(replace(one, enzymes=enzymes.get(one.id, ())) for one in chain.reactions)
    pathway = replace(chain, reactions=reactions, genes=tuple(map(Gene, ("g1", "g2", "g3"))))
    first, second = (result := perturb(pathway, genes={"g1": 0.2, "g2": 0})).changes
    assert (first.folds, second.folds) == (pytest.approx({"ab": 0.6, "cd": 0.2}), {"ab": 0.5})
    assert [effect.verdict for effect in result.effects[:4]] == ["up", "none", "up", "none"]
    both = perturb(pathway, genes=["g1", "g2"], fold=0, together=True)
    assert (both.reactions, both.changes[0].folds) == (("g1 + g2",), {"ab": 0, "cd": 0})
    assert both.effects[1].verdict == "down"


def test_a_size_is_near_what_first_order_kinetics_give_and_a_threshold_reads_it(chain):
    effect = by_species(chain, "bc", 0.25)["B"]
    assert effect.interval[0] < 4 < effect.interval[1]
    assert effect.interval[0] < effect.estimate < effect.interval[1]
    assert by_species(chain, "bc", 0.25, threshold=effect.interval[1])["B"].p_up == pytest.approx(0.1, abs=1e-3)


@given(st.floats(0.05, 0.45), st.floats(0.1, 2), st.floats(1.02, 50))
def test_the_sizes_of_outcomes_are_log_logistic(chance, size, threshold):
    outcomes = Outcomes(np.array([0.5, 0.5 - chance, chance]), np.array([1, size]), np.array([0.3, 0.4]))
    assert outcomes.past(threshold)[2] == pytest.approx(chance * fisk.sf(math.log(threshold), 2.5, MOVED, size))
    assert outcomes.quantile(0.1) == pytest.approx(-fisk.isf(0.2, 1 / 0.3, MOVED, 1))


def test_seed_order_and_writing_hardly_matter():
    pathway = load("yeast_glycolysis")
    turned = tuple(one.turned() if one.reversible else one for one in pathway.reactions[::-1])
    asked = ["PFK", "GPD", "TPI", "ADK"]
    first = perturb(pathway, asked).probabilities
    other = perturb(replace(pathway, species=pathway.species[::-1], reactions=turned), asked, seed=1).probabilities
    assert 0 < np.abs(first - other[:, ::-1]).max() < 0.05


def test_a_rule_changes_the_answer(build, tmp_path):
    pathway = build(a="-> A", lose_a="A ->", b="-> B", lose_b="B ->")
    (tmp_path / "rule.lp").write_text('inhibitor("b","A").')
    assert by_species(pathway, "a")["B"].verdict == "none"
    assert by_species(pathway, "a", encoding=tmp_path / "rule.lp")["B"].verdict == "down"


def test_a_fall_in_rate_reverses_the_directions(build):
    pathway = build(feed="-> A", left="A -> B", right="A -> C", lose_b="B ->", lose_c="C ->")
    faster, slower = by_species(pathway, "left", 4), by_species(pathway, "left", 0.25)
    assert [faster[species].verdict for species in "ABC"] == ["down", "up", "down"]
    assert [slower[species].verdict for species in "ABC"] == ["up", "down", "up"]


def test_a_stronger_change_moves_more(build):
    pathway = build(feed="-> A", left="A -> B", right="A -> C", lose_b="B ->", lose_c="C ->")
    unmoved = [by_species(pathway, "left", fold)["C"].p_none for fold in (1.001, 1.1, 2, 100)]
    assert unmoved == sorted(unmoved, reverse=True)
    assert unmoved[0] > 0.95
    assert unmoved[-1] < 0.25


def test_regulators_carry_effects(build):
    pathway = build(a="-> A", lose_a="A ->", b="-> B | A", lose_b="B ->", c="-> C | !A", lose_c="C ->")
    found = by_species(pathway, "a")
    assert (found["B"].verdict, found["C"].verdict) == ("up", "down")


def test_competing_products_share_a_substrate_that_runs_out(build):
    result = perturb(build(ab="A -> B", bc="B -> C", bd="B -> D"), "bc")
    assert [effect.verdict for effect in result.effects[2:]] == ["up", "down"]
    assert any('accumulates: "C", "D"' in note for note in result.notes)


def test_one_reaction_gets_what_it_gets_among_all():
    pathway = load("ecoli_glycolysis")
    every = perturb(pathway)
    assert perturb(pathway, "PK").probabilities[0] == pytest.approx(
        every.probabilities[every.reactions.index("PK")], abs=1e-4
    )
    assert every.probabilities.sum(2) == pytest.approx(1)
    assert all(effect.p_none < 1 or effect.proved == "none" for effect in every.effects)


def test_cofactors_that_nothing_regenerates_are_held(build):
    steps = {"feed": "-> A", "kinase": "A + ATP -> B + ADP", "drain": "B ->"}
    assert list(by_species(build(**steps), "feed")) == ["A", "B"]
    assert "ATP" in by_species(build(**steps, charge="ADP -> ATP"), "feed")
    assert "ATP" in by_species(build(**steps).with_currency(remove=["ATP"]), "feed")


def test_a_pathway_past_the_dense_limit(build):
    steps = {f"R{number}": f"S{number} -> S{number + 1}" for number in range(320)}
    found = by_species(build(feed="-> S0", drain="S320 ->", **steps), "R100", 0.5)
    assert {species: effect.verdict for species, effect in found.items() if effect.verdict != "none"} == {"S100": "up"}


def test_propagation_is_the_papers_loop(build):
    pathway = build(f1="A + B -> C", r1="C -> A + B", f2="C -> D + E", r2="D + E -> C", out="E -> A")
    weights = np.random.default_rng(0).uniform(-0.2, 0.2, (5, 1, 20))[:, 0].T
    rises = []
    for draw in weights:
        shift = dict.fromkeys(pathway.species_index, 0.5)
        for iteration in range(1, ITERATIONS + 1):
            squashed = {species: 1 / (1 + math.exp(0.5 - value)) for species, value in shift.items()}
            for reaction, weight in zip(pathway.reactions, draw, strict=True):
                drive = sum(squashed[species] - 0.5 for species, _ in reaction.substrates) + 2 * (reaction.id == "f2")
                for species, amount in reaction.net_changes.items():
                    shift[species] += amount * math.tanh(weight * drive) / math.sqrt(iteration)
        rises.append([value > 0.5 for value in shift.values()])
    found = propagate(pathway, np.array([2]), 100, draws=20, weights=(-0.2, 0.2))
    assert found[0, :, 2] == pytest.approx(np.mean(rises, 0))


def test_propagation_gives_the_papers_first_figure(build):
    pathway = build(f1="A + B -> C", r1="C -> A + B", f2="C -> D + E", r2="D + E -> C")
    for fold, expected in ((100, "down down up up up"), (0.01, "up up down down down")):
        found = by_species(pathway, "f1", fold, method="propagation")
        assert [found[species].verdict for species in "ABCDE"] == expected.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": 1}, "other than 1"),
        ({"fold": -2}, "0.5 halves"),
        ({"fold": math.nan}, "`fold=` is nan"),
        ({"reactions": "drian"}, 'Did you mean "drain"'),
        ({"reactions": []}, "no reaction to change"),
        ({"threshold": 0.5}, "at least 1.01"),
        ({"genes": "pfkA"}, "names no genes"),
        ({"together": True}, "needs the reactions or genes"),
        ({"reactions": ["ab", "bc"], "together": True, "method": "propagation"}, "one reaction at a time"),
        ({"method": "guess"}, '`method=` cannot be "guess"'),
    ],
)
def test_bad_options_are_named(chain, options, message):
    with pytest.raises(InputError, match=message):
        perturb(chain, **options)


def test_an_estimate_passes_the_threshold_only_where_that_is_more_likely_than_not():
    frame = perturb("ecoli_glycolysis", fold=0.5, threshold=1.05).to_frame()
    assert ((frame.estimate > 1.05) == (frame.p_up > 0.5)).all()
    assert ((frame.estimate < 1 / 1.05) == (frame.p_down > 0.5)).all()
    assert 0.1 < (frame.estimate == 1).mean() < 0.9
