"""These figures change only with the weights. If a change of code moves them, train again."""

import numpy as np
import pytest

import symbio
from symbio.learned import shipped
from symbio.linear_response import Experiment
from symbio.linear_response.forecast import distributions, features, pulse, smoother
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.forecast.likeness import Likeness

PATHWAY = symbio.load("ecoli_glycolysis")
MEASURED = {"glucose": [0, 3, 2.5], "g6p": [0, 0.4, 0.3], "pep": [0, -0.8, -1]}
READINGS = Readings.of(PATHWAY, Experiment([0, 5, 30], MEASURED, "glucose"))
NETWORK = {
    "f6p": [0.086, 0.264, 0.468],
    "fdp": [-0.301, 0.001, 0.265],
    "pg3": [-1.235, -0.912, -0.435],
    "pyr": [-0.092, 0.101, 0.596],
    "e4p": [-0.122, 0.039, 0.325],
    "g1p": [0.12, 0.304, 0.408],
}
SMOOTHER = {
    "f6p": [-1.273, 0.199, 1.741],
    "pg3": [-2.618, -0.676, 0.959],
    "pyr": [-1.648, 0.421, 2.78],
    "atp": [-2.189, 0.052, 2.331],
}


def assert_deciles_and_median(below, recorded):
    for species, expected in recorded.items():
        found = [distributions.quantile(below, share)[PATHWAY.species_index[species], -1] for share in (0.1, 0.5, 0.9)]
        assert found == pytest.approx(expected, abs=5e-3), species


def test_the_network_gives_what_it_learned():
    model, every = shipped("forecast", features.PRIORS), np.arange(len(PATHWAY.species))
    assert_deciles_and_median(pulse.predicted(model, features.Wiring.of(PATHWAY), READINGS, every), NETWORK)


def test_the_smoother_gives_what_it_learned():
    covariance = smoother.Covariance.learned(Likeness.of(PATHWAY), shipped("smoother", smoother.PRIORS))
    assert_deciles_and_median(smoother.smooth(covariance, [READINGS])[0].distributions(), SMOOTHER)
