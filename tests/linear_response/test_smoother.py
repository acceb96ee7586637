"""The smoother, against the textbook's formulas worked out in full, and on data that it should get right."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import symbio
from symbio.learned import shipped
from symbio.linear_response import Experiment, predict_changes, predict_experiments
from symbio.linear_response.forecast import distributions, smoother
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.forecast.held_out import median_of_the_others
from symbio.linear_response.forecast.likeness import Likeness
from symbio.pathway import Pathway, Reaction, Species

YEAST = symbio.load("yeast_glycolysis")
EVERY = np.arange(len(YEAST.species))


def learned(pathway):
    return smoother.Covariance.learned(Likeness.of(pathway), shipped("smoother", smoother.PRIORS))


def smoothed(pathway, changes, **more):
    """Return the median change of each species in a second condition."""
    experiment = Experiment([0, 1], {name: [0, change] for name, change in changes.items()}, timed=False, **more)
    (found,) = smoother.smooth(learned(pathway), [Readings.of(pathway, experiment)])
    return dict(zip(pathway.species_index, distributions.quantile(found.distributions(), 0.5)[:, 0], strict=True))


def test_the_covariance_is_one():
    covariance = learned(YEAST)
    table = covariance.between(EVERY, EVERY)
    assert table == pytest.approx(table.T, abs=1e-5)
    assert np.linalg.eigvalsh(table).min() > 0
    assert table.diagonal() + covariance.noise == pytest.approx(covariance.variances)


def test_one_inverse_hides_each_reading_as_leaving_it_out_would():
    random, covariance = np.random.default_rng(0), learned(YEAST)
    changes = {name: random.normal(size=3) for name in sorted(YEAST.species_index)[::2]}
    changes["acald"][1] = np.nan
    readings = Readings.of(YEAST, Experiment([0, 1, 2], changes))
    fit = smoother.smooth(covariance, [readings])[0].fit
    table = covariance.between(readings.main, readings.main) + np.diag(covariance.noise[readings.main])
    values = smoother.squashed(readings.changes, fit.typical)
    for hidden, time in np.argwhere(np.isfinite(values)):
        rest = np.isfinite(values[:, time]) & (np.arange(len(values)) != hidden)
        leaning = np.linalg.solve(table[np.ix_(rest, rest)], table[rest, hidden])
        assert fit.hidden_means[hidden, time] == pytest.approx(leaning @ values[rest, time], abs=1e-5)
        variance = table[hidden, hidden] - leaning @ table[rest, hidden]
        assert fit.hidden_deviations[hidden, time] ** 2 == pytest.approx(variance, abs=1e-5)


def test_student():
    scores = np.linspace(-30, 30, 41)
    assert distributions.student(scores) == pytest.approx(stats.t.cdf(scores, 4))


@given(arrays(float, (5, 2), elements=st.sampled_from([np.nan, -2, -0.5, 0, 0.3, 1, 4])))
def test_the_simple_guess(values):
    guesses = median_of_the_others(values)
    for row, time in np.argwhere(np.isfinite(values)):
        others = np.delete(values[:, time], row)
        assert guesses[row, time] == pytest.approx(np.nanmedian(others) if np.isfinite(others).any() else 0)


def test_chemistry_links_compounds_that_no_reaction_does():
    names = ["L-leucine", "L-valine", "ATP", "GTP"]
    pathway = Pathway("bare", tuple(Species(f"s{number}", name) for number, name in enumerate(names)), ())
    found = smoothed(pathway, {"s0": 1, "s2": -1})
    assert found["s1"] > 0.3 and found["s3"] < -0.3


def test_a_noisy_reading_counts_for_less():
    changes = {"pg3": 1, "pep": -1}
    assert smoothed(YEAST, changes, errors={"pep": [0, 1.5]})["pg2"] > smoothed(YEAST, changes)["pg2"] + 0.2


def test_a_reaction_near_equilibrium_ties_its_ends_more_closely():
    def tie(energy):
        link = Reaction("R", (("A", 1),), (("B", 1),), reversible=True, gibbs=energy)
        return smoothed(Pathway("pair", (Species("A"), Species("B"), Species("C")), (link,)), {"A": 1, "C": -1})["B"]

    assert tie(-1) > tie(-60) + 0.02


def test_a_regulator_moves_the_smoother():
    def glycerol(**regulators):
        reactions = [replace(r, **regulators) if "glycerol" in dict(r.products) else r for r in YEAST.reactions]
        return smoothed(replace(YEAST, reactions=tuple(reactions)), {"tre": 2, "pyr": -2})["glycerol"]

    assert glycerol(activators=("tre",)) > glycerol() > glycerol(inhibitors=("tre",))


def test_a_gap_is_filled_from_a_condition_that_is_like_it():
    random, names = np.random.default_rng(1), sorted(YEAST.species_index)[::2]
    first = {name: np.array([0, random.normal()]) for name in names} | {"tre": np.array([0, 2])}
    second = {name: course + random.normal(0, 0.05, 2) for name, course in first.items() if name != "tre"}
    experiments = [Experiment([0, 1], changes, timed=False) for changes in (second, first)]
    row = YEAST.species_index["tre"]
    alone, together = (predict_experiments(YEAST, some)[0].median[row, 1] for some in (experiments[:1], experiments))
    assert abs(together - 2) < 0.6 * abs(alone - 2)


def test_intervals_hold_what_they_claim_and_follow_the_spread_of_the_data():
    species = tuple(Species(f"s{number}", formula="C3H6O3") for number in range(400))
    pathway, random = Pathway("unrelated", species, ()), np.random.default_rng(2)
    for spread in (0.1, 1.0):
        truth = random.normal(0.5, spread, len(species))
        forecast = predict_changes(pathway, [0, 1], {f"s{row}": [0, truth[row]] for row in range(150)})
        low, high = (forecast.quantile(share)[150:, 1] for share in (0.1, 0.9))
        assert ((low < truth[150:]) & (truth[150:] < high)).mean() == pytest.approx(0.8, abs=0.1)
        assert forecast.held_out.covered == pytest.approx(0.8, abs=0.1)
        assert forecast.held_out.error == pytest.approx(np.abs(forecast.median[150:, 1] - truth[150:]).mean(), rel=0.2)


def test_species_of_one_sort_share_their_work_and_nothing_else():
    twins = (Species(f"{name}_{side}", name, compartment=side) for name in ("ATP", "L-valine") for side in "cme")
    pathway = replace(YEAST, species=(*YEAST.species, *twins, Species("x"), Species("y")))
    covariance, every = learned(pathway), np.arange(len(pathway.species))
    nodes = covariance.likeness.node_of
    kinds = covariance.likeness.kinds(covariance.studies, nodes[:, None], nodes)
    spread = np.outer(covariance.spread[nodes], covariance.spread[nodes])
    own = (0.8 * (nodes[:, None] == nodes) + 0.1 * np.eye(len(nodes))) * covariance.own[nodes]
    expected = sum(weight * kinds[name] for name, weight in covariance.weights.items()) * spread + own
    assert covariance.between(every, every) == pytest.approx(expected, abs=1e-5)
