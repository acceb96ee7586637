from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import symbio
from experiments.training.mechanism_cases import regulation_cases
from experiments.training.mechanism_learn import Searched, figures, learn
from symbio.encoding import RuleFile, bundled_encodings
from symbio.errors import InputError
from symbio.mechanisms.calibration import Findings, log_bayes_factor, posterior
from symbio.mechanisms.candidates import find_candidates, narrowed, with_candidate_rules
from symbio.mechanisms.focus import MOST_SPECIES, SURROUNDINGS
from symbio.mechanisms.mechanism import Hypothesis, Mechanism
from symbio.mechanisms.study import read_study

TRUTH = 'activator("PK","fbp").'


@pytest.fixture(scope="module")
def found(lacking, pulses):
    return symbio.discover(lacking, pulses)


def test_the_missing_regulator_comes_first(found):
    assert found.claims[0].text == TRUTH
    assert found.claims[0].probability > 0.5 > 50 * found.p_nothing
    assert found.p_nothing + found.to_frame().probability.sum() == pytest.approx(1)
    assert found.unexplained and not found.still_unexplained
    assert found.held_out_error == symbio.held_out_error(found.pathway, "feedforward_example/pulses.csv") > 0.1


def test_nothing_is_missing_from_the_whole_pathway(whole, pulses):
    result = symbio.discover(whole, pulses)
    assert result.claims[0].probability < 0.2 < result.p_nothing
    assert not result.unexplained


def test_where_nothing_moved_nothing_is_missing(whole):
    flat = pd.Series({"g6p": 1.02, "fbp": 0.97, "pep": 1.0, "pyr": 1.04})
    course = pd.DataFrame({"time (s)": range(8), **{f"{key} (mM)": 1.0 for key in flat.index}})
    course.iloc[:, 1:] *= np.random.default_rng(0).lognormal(0, 0.05, (8, 4))
    assert symbio.discover(whole, flat).p_nothing > 0.7
    assert symbio.discover(whole, course).p_nothing > 0.7
    assert symbio.discover(whole, flat * [1, 1, 3, 1]).p_nothing < 0.2


def test_the_order_of_the_pathway_does_not_matter(found, lacking, pulses):
    again = symbio.discover(replace(lacking, species=lacking.species[::-1], reactions=lacking.reactions[::-1]), pulses)
    assert again.rows() == found.rows()


def test_regulators_that_move_together_are_grouped(lacking, glucose):
    claims = {claim.text: claim for claim in symbio.discover(lacking, glucose).claims}
    assert claims[TRUTH].group == claims['activator("PK","g6p").'].group is not None
    assert claims[TRUTH].probability < 0.7


def test_a_missing_reaction_is_found(whole, pulses):
    without = Hypothesis(whole).removing(Mechanism("reaction", "PFK")).pathway
    assert "fbp" in [claim.product for claim in symbio.discover(without, pulses).claims[:3]]


def test_a_changed_enzyme_is_found_in_a_time_course_and_in_two_conditions(whole, inhibited):
    two = pd.Series((inhibited.iloc[-1, 1:] / inhibited.iloc[0, 1:]).to_numpy(), inhibited.columns[1:].str[:3])
    for data in (inhibited, two):
        best = symbio.discover(whole, data).claims[0]
        assert (best.kind, best.reaction) == ("enzyme_down", "PK")


def candidates(fit, *rules):
    encoding = with_candidate_rules([RuleFile("mine.lp", text) for text in rules])
    return find_candidates(encoding, fit.laws.hypothesis.pathway, fit.courses)


def priors(found):
    return dict(zip((each.text for each in found.mechanisms), found.priors, strict=True))


def test_rules_constrain_and_weigh_the_candidates(fit):
    one, other = 'inhibitor("PFK","pep").', 'inhibitor("PFK","pyr").'
    usual = priors(candidates(fit))
    mine = priors(
        candidates(fit, ":- missing(activator(_,S)), not seen(S).", 'odds(inhibitor(any,"pep"), known, 1000).')
    )
    assert {text for text in usual if text not in mine} == {
        text
        for text in usual
        if text.startswith("activator") and text.split('"')[3] not in ("g6p", "fbp", "pep", "pyr")
    }
    assert mine[one] / mine[other] == pytest.approx(10 * usual[one] / usual[other])


def test_an_edited_copy_takes_the_place_of_the_bundled_candidates(fit):
    edited = bundled_encodings()["mechanisms"].read_text().replace("regulator, 600", "regulator, 0")
    assert {each.kind for each in candidates(fit, edited).mechanisms} == {"reaction", "enzyme_up", "enzyme_down"}


@pytest.mark.parametrize(
    "rule, message",
    [
        (":- missing(X).", "leaves no candidate"),
        ("bad :- missing(drain(_)). :- bad.", "mine.lp:1: missing/1 may stand only in a constraint"),
        ('abducible(missing(leak("pep")), mechanism, reaction).', "is no candidate. Write activator"),
        ("odds(activator(any,any), mine, -5).", "whole number from 0"),
    ],
)
def test_mistakes_in_the_candidates_are_named(fit, rule, message):
    with pytest.raises(InputError, match=message):
        candidates(fit, rule)


def test_a_table_narrows_or_weighs_the_candidates(fit, whole):
    usual, table = candidates(fit), pd.DataFrame({"reaction": ["phosphofructokinase", "NONE"], "species": "PEP"})
    assert set(priors(narrowed(usual, table, whole))) == {'activator("PFK","pep").', 'inhibitor("PFK","pep").'}
    weighted = narrowed(usual, table.assign(role="-", weight=50), whole)
    ratios = sorted(weighted.priors / usual.priors)
    assert ratios[-1] / ratios[-2] == pytest.approx(50)
    assert weighted.priors.sum() == pytest.approx(usual.priors.sum())
    with pytest.raises(InputError, match="names no candidate"):
        narrowed(usual, table[1:], whole)


def test_a_large_model_is_cut_down_to_what_joins_the_measurements(public):
    model = symbio.load(next(public.glob("genome_scale/iJO1366*")))
    data = pd.Series({"g6p": 2.0, "fdp": 3.0, "pep": 0.5, "pyr": 1.5})
    (part,), setting, notes = read_study(model, data).parts([model])
    assert len(setting.courses.species) <= MOST_SPECIES + 1
    assert {"R_PGI", "R_PFK", "R_PYK", SURROUNDINGS + "M_pyr_c"} <= part.reaction_index.keys()
    assert "are fitted" in notes[0]


def test_a_cluster_gives_the_same_answer(found, lacking, pulses):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    told = []
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster:
        spread = symbio.discover(
            lacking, pulses, scheduler=cluster.scheduler_address, progress=lambda *x: told.append(x)
        )
    assert spread.claims[0].probability == pytest.approx(found.claims[0].probability, rel=1e-3)
    assert told == sorted(told) and told[-1][0] == told[-1][1]


def test_a_benchmark_case_is_solved():
    (case,) = (each for each in regulation_cases() if each.name == "BIOMD0000000896.0")
    assert symbio.discover(case.pathway, case.measurements).claims[0].text == case.truth.text


def test_the_shipped_weights_give_the_recorded_probabilities():
    screens = {name: np.array([9.0, 2, -1]) * k for k, name in enumerate(("fitted", "unbent", "unfitted", "rival"), 1)}
    movement = {"regulator moves": np.array([0, -1.0, 0]), "it moves with a reactant": np.array([-0.5, 0, 0])}
    gains, misfits = np.array([40, np.nan, 5]), np.array([2, np.nan, 1])
    found = Findings(np.array([0.01, 0.5, 0.1]), np.array([True, True, False]), movement, gains, misfits, screens)
    assert np.exp(posterior(found)[1]) == pytest.approx([0.646, 0.314, 0.004, 0.037], abs=1e-3)
    assert log_bayes_factor(100, 1.5) == pytest.approx(7.14, abs=0.01)


def test_the_command_gives_the_fixed_keys(cli):
    document = cli(
        "discover", "--pathway", "feedforward_example", "--data", "feedforward_example/pulses.csv", "--json"
    ).json
    assert document["claims"][0].keys() >= {"kind", "reaction", "species", "log_bayes_factor", "probability"}
    assert "mechanisms" in document["provenance"]["weights"]
    assert cli("discover", "--pathway", "feedforward_example").status == 2


def test_learning_finds_the_feature_that_tells(fit):
    """The truth has the only gain, and the screens are noise."""
    random, listed, searches = np.random.default_rng(0), candidates(fit), []
    count = len(listed.priors)
    for number, truth in enumerate(random.integers(count, size=12).tolist()):
        screens = {name: random.normal(0, 3, count) for name in ("fitted", "rival")}
        gains = np.where(np.arange(count) == truth, 100, np.nan)
        found = Findings(
            listed.priors, np.ones(count, bool), {"moves": -random.random(count)}, gains, gains / 100, screens
        )
        searches.append(Searched(str(number), truth, listed, found))
    weights = learn(searches[:8])
    assert all(figures(each, weights)["top1"] for each in searches[8:])
