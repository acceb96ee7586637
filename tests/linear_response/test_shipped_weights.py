"""These figures change only with the weights. If a change of code moves them, train again."""

import pytest

import symbio
from symbio.linear_response import predict_changes

DECILE_MEDIAN_DECILE = {
    "f6p": [0.086, 0.264, 0.468],
    "fdp": [-0.301, 0.001, 0.265],
    "pg3": [-1.235, -0.912, -0.435],
    "pyr": [-0.092, 0.101, 0.596],
    "e4p": [-0.122, 0.039, 0.325],
    "g1p": [0.12, 0.304, 0.408],
}


def test_the_forecast_is_what_the_shipped_weights_learned():
    pathway = symbio.load("ecoli_glycolysis")
    measured = {"glucose": [0, 3, 2.5], "g6p": [0, 0.4, 0.3], "pep": [0, -0.8, -1]}
    forecast = predict_changes(pathway, [0, 5, 30], measured, stimulus="glucose")
    for species, recorded in DECILE_MEDIAN_DECILE.items():
        found = [forecast.quantile(share)[pathway.species_index[species], 2] for share in (0.1, 0.5, 0.9)]
        assert found == pytest.approx(recorded, abs=5e-3), species
