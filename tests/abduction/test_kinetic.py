"""What a biologist expects of encodings/kinetic.lp."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from symbio.abduction import abduce, prepare, solve
from symbio.abduction.facts import facts_of
from symbio.encoding import Encoding, RuleFile, read_encoding
from symbio.errors import InputError
from symbio.measurements import read_measurements
from symbio.pathway import Pathway, Reaction, Species, load

TIMES = [0, 1, 3, 10]


def step(substrate, product, **more):
    return Reaction(substrate + product, ((substrate, 1),), ((product, 1),), **more)


def net(*reactions, fixed="", **more):
    names = sorted({name for reaction in reactions for name in reaction.participants})
    return Pathway("net", tuple(Species(name, fixed=name in fixed) for name in names), reactions, **more)


def from_levels(pathway, encoding=None, **courses):
    """Abduce from levels alone, where no forecast helps the rules. Each species starts at the middle of five."""
    observed = [(s.id, 2, 0) for s in pathway.species] + [(name, level, 1) for name, level in courses.items()]
    return abduce(replace(pathway, observed=tuple(observed)), levels=5, encoding=encoding)


def lean(result, species):
    """Return P(above the starting level) - P(below it)."""
    (p,) = (m.probabilities for m in result.marginals if (m.species, m.step) == (species, 1))
    return sum(p[3:]) - sum(p[:2])


CHAIN = net(step("a", "b"), step("b", "c"), Reaction("out", (("c", 1),)), fixed="a")


@pytest.mark.parametrize("level, sign", [(4, 1), (0, -1)])
def test_a_level_between_two_that_moved_moves_with_them(level, sign):
    assert sign * lean(from_levels(CHAIN, a=level, c=level), "b") > 0.8


@pytest.mark.parametrize("role, sign", [("activators", 1), ("inhibitors", -1)])
def test_a_regulator_acts_with_its_sign(role, sign):
    result = from_levels(net(step("a", "b", **{role: ("x",)}), fixed="ax"), x=4)
    assert sign * lean(result, "b") > 0.2


def test_a_product_acts_backwards_only_through_a_reversible_reaction():
    assert lean(from_levels(net(step("a", "b", reversible=True), fixed="b"), b=4), "a") > 0.2
    assert lean(from_levels(net(step("a", "b"), fixed="b"), b=4), "a") == pytest.approx(0)


def test_more_of_one_substrate_drains_the_other():
    result = from_levels(net(Reaction("r", (("a", 1), ("x", 1)), (("p", 1), ("q", 1))), fixed="x"), x=4)
    assert lean(result, "a") < -0.1 and lean(result, "p") > 0.1 and lean(result, "q") > 0.1


def test_a_saturated_enzyme_passes_no_change_on():
    leans = [lean(from_levels(net(step("a", "b", km_levels=(("a", km),)), fixed="a"), a=4), "b") for km in (0, 2)]
    assert leans[0] == pytest.approx(0) and leans[1] > 0.2


def test_a_product_that_never_responds_suggests_a_low_km():
    observed = [("a", 2, 0), *(("a", 4, t) for t in (1, 2, 3)), *(("b", 2, t) for t in range(4))]
    result = abduce(net(step("a", "b"), fixed="a", observed=tuple(observed)), levels=5)
    assert 'unknown_km("ab","a",far_below)' in [str(atom) for atom, _ in result.assumptions]


def test_a_change_that_nothing_pushes_is_put_down_to_an_outside_cause():
    result = from_levels(CHAIN, b=4)
    assert 'cause("b",outside,1)' in [str(atom) for atom, _ in result.assumptions]


def test_editing_a_rule_changes_the_answer():
    text = read_encoding("kinetic").files[0].text
    turned = text.replace("slows(X,R) :- inhibitor(R,X).", "speeds(X,R) :- inhibitor(R,X).")
    pathway = net(step("a", "b", inhibitors=("x",)), fixed="ax")
    assert (
        lean(from_levels(pathway, x=4), "b")
        < 0
        < lean(from_levels(pathway, Encoding((RuleFile("my", turned),)), x=4), "b")
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scale", ["absolute", "relative"])
def test_any_data_are_accounted_for(seed, scale):
    draw, pathway = random.Random(seed), load("ecoli_glycolysis")
    columns = {
        f"{s.id} (mM)": [draw.lognormvariate(0, 1.5) for _ in range(3)] for s in draw.sample(pathway.species, 14)
    }
    result = abduce(pathway, pd.DataFrame({"time": TIMES[:3], **columns}), scale=scale, top=2)
    assert not result.unexplained and 1 <= len(result.hypotheses) <= 2
    assert [sum(m.probabilities) for m in result.marginals] == pytest.approx([1] * len(result.marginals))


@pytest.mark.parametrize("unit, scale", [("", "relative"), (" (umol/gDW)", "relative"), (" (mM)", "absolute")])
def test_the_units_choose_the_scale_and_only_concentrations_meet_a_km(unit, scale):
    pathway = replace(net(step("a", "b", km=(("a", 0.5),)), step("b", "c")), unit="mM")
    problem = prepare(pathway, pd.DataFrame({"time": TIMES, "a" + unit: [1, 5, 4, 2], "c" + unit: [1, 2, 3, 2]}))
    assert problem.scale == scale
    assert any(f"scale is {scale}" in note for note in problem.notes)
    assert ("km_level(" in facts_of(problem)) == (scale == "absolute")


def test_peak_areas_give_the_same_answer_whatever_their_size():
    table = pd.DataFrame({"time": TIMES, "a": [1, 5, 4, 2], "c": [1, 2, 3, 2]})
    first, second = (abduce(CHAIN, table * [1, factor, 1 / factor], stimulus="a") for factor in (1, 4096))
    assert [m.estimate for m in first.marginals] == pytest.approx([m.estimate for m in second.marginals])
    assert all(m.p_up > 0.9 and m.estimate > 1.3 for m in first.marginals if m.species == "b" and m.step)


def test_an_absolute_estimate_is_the_baseline_times_the_fold_change():
    pathway, data = load("ecoli_glycolysis"), read_measurements("ecoli_glycolysis/pulse.csv")
    results = [abduce(pathway, data, stimulus="Glucose", scale=scale, top=1) for scale in ("absolute", "relative")]
    mm, fold = ([m.estimate for m in result.marginals if m.species == "dhap"] for result in results)
    assert mm == pytest.approx(np.multiply(fold, pathway.get_species("dhap").initial), rel=0.1)


def test_em_learns_across_experiments():
    def experiment(name):
        return pd.DataFrame({"time": TIMES, "condition": name, "a": [1, 1, 1, 1], "b": [1, 2, 4, 8]})

    one, three = (abduce(CHAIN, pd.concat(map(experiment, names))).fit.parameters for names in ("x", "xyz"))
    assert three["cause"]["outside"] > one["cause"]["outside"]


def test_belief_propagation_stays_close_to_the_exact_answer(solve_roughly):
    pathway = net(step("a", "b"), step("b", "c", reversible=True), step("c", "d", inhibitors=("b",)), fixed="a")
    problem = prepare(pathway, pd.DataFrame({"time": TIMES[:3], "a": [1, 5, 4], "d": [1, 1.2, 2]}), stimulus="a")
    exact, rough = solve(problem), solve_roughly(problem)
    assert exact.exact and not rough.exact
    assert np.allclose(*([m.probabilities for m in result.marginals] for result in (exact, rough)), atol=0.03)
    assert rough.hypotheses[0].symbols == exact.hypotheses[0].symbols


@pytest.mark.parametrize("seed", range(3))
def test_a_local_search_finds_the_exact_hypotheses_along_a_chain(solve_roughly, seed):
    names, draw = [f"s{number}" for number in range(40)], np.random.default_rng(seed)
    pathway = net(*(step(a, b, reversible=True) for a, b in itertools.pairwise(names)), fixed="s0")
    table = pd.DataFrame({"time": [0, 1], **{name: [1, draw.lognormal(0, 0.7)] for name in names[::4]}})
    problem = prepare(pathway, table, forecast=False)
    exact, rough = solve(problem), solve_roughly(problem)

    def log_probability(hypothesis):
        knowing = solve(problem, top=0, known=hypothesis.symbols, parameters=exact.fit.parameters)
        after, before = (each.worlds.inference.run(each.posterior.weights)[0] for each in (knowing, exact))
        return after - before

    assert exact.exact and len(exact.hypotheses) > 1 and len(rough.hypotheses) > 1
    assert [each.log_score for each in exact.hypotheses] == pytest.approx(list(map(log_probability, exact.hypotheses)))
    assert log_probability(rough.hypotheses[0]) > exact.hypotheses[0].log_score - 1
    for each in (*exact.hypotheses[1:], *rough.hypotheses[1:]):
        species, when, levels, _ = each.departure
        assert any(f'conc("{species}",{level},{when})' in each.atoms for level in levels)


def test_the_published_rules_refuse_the_relative_scale():
    with pytest.raises(InputError, match="needs the absolute scale"):
        abduce(load("ecoli_glycolysis"), scale="relative")


def test_a_species_with_no_baseline_gets_a_fold_change_and_no_sure_level():
    table = pd.DataFrame({"time": TIMES, "a (mM)": [1, 5, 4, 2], "c (mM)": [1, 2, 3, 2]})
    assert prepare(CHAIN, table).scale == "relative"
    hidden = [m for m in abduce(CHAIN, table, stimulus="a", scale="absolute").marginals if m.species == "b"]
    assert all(m.status == "uncertain" for m in hidden) and all(m.fold > 1.3 for m in hidden[1:])


@pytest.mark.parametrize("scale", ["absolute", "relative"])
def test_a_gap_in_a_large_change_is_filled_at_that_size(scale):
    data = pd.DataFrame({"time": TIMES, "a (mM)": [1, 40, None, 40], "c (mM)": [1, 2, 3, 3]})
    result = abduce(CHAIN, data, stimulus="a", scale=scale)
    (gap,) = (m for m in result.marginals if (m.species, m.step) == ("a", 2))
    assert 30 < gap.estimate < 50 and gap.level == result.problem.levels.level_of(40)


def test_unknown_baselines_need_no_sat_search_for_a_first_hypothesis(monkeypatch):
    # That search took minutes at genome scale.
    monkeypatch.setattr("symbio.abduction.engine.likeliest.solutions", None)
    bundled = load("ecoli_glycolysis")
    pathway = replace(bundled, species=tuple(replace(species, initial=None) for species in bundled.species))
    assert abduce(pathway, read_measurements("ecoli_glycolysis/pulse.csv"), steps=3, top=1).hypotheses


def test_fractional_coefficients_give_the_right_net_change():
    doubling = Reaction("r", (("x", 1), ("b", 0.5)), (("b", 1),))
    assert lean(from_levels(net(doubling, fixed="x"), x=4), "b") > 0.1


@pytest.mark.parametrize("wrong", [{"ranking": "Tied"}, {"selection": "nope"}, {"scale": "Relative"}], ids=str)
def test_a_wrong_option_value_is_an_error_that_names_the_argument(wrong):
    with pytest.raises(InputError, match=f"`{next(iter(wrong))}=` cannot be"):
        abduce(load("ecoli_glycolysis"), **wrong)


def test_the_library_takes_a_unit_and_currency():
    pathway, table = load("ecoli_glycolysis"), pd.DataFrame({"time": [0, 5], "g6p": [3.5, 4.4], "pep": [2.7, 1.9]})
    assert abduce(pathway, table, top=0).problem.scale == "relative"
    problem = abduce(pathway, table, unit="mM", currency=["e4p"], not_currency=["amp"], top=0).problem
    assert problem.scale == "absolute" and "e4p" in problem.currency and "amp" not in problem.currency
