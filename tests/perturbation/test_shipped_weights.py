"""These figures change only with the weights. If a change of code moves them, train again."""

import pytest

import symbio

EFFECTS = {
    ("PGI", "g6p"): (0.2229, 0.5689),
    ("PGI", "pep"): (0.2864, 0.2256),
    ("PFK", "dhap"): (0.7253, 0.0405),
    ("PFK", "pep"): (0.4988, 0.1682),
    ("PK", "g6p"): (0.0326, 0.5947),
    ("TKA", "e4p"): (0.4735, 0.0069),
    ("G6PDH", "6pg"): (0.7858, 0.0393),
    ("PDH", "pyr"): (0.0, 0.8328),
}
CAUSES = {"PFK": 0.9087, "PGI": 0.0141, "PK": 0.0119, "PTS": 0.0116, "GPM_ENO": 0.0108}


def test_the_effects_are_those_that_the_shipped_weights_learned():
    effects = symbio.perturb(symbio.load("ecoli_glycolysis")).effects
    found = {(each.reaction, each.species): (each.p_up, each.p_down) for each in effects}
    for pair, recorded in EFFECTS.items():
        assert found[pair] == pytest.approx(recorded, abs=3e-3), pair


def test_the_causes_are_those_that_the_shipped_weights_learned():
    changes = {"g6p": 1.6, "f6p": 1.8, "fdp": 0.5, "pep": 0.7, "pyr": 0.95}
    best = symbio.diagnose(symbio.load("ecoli_glycolysis"), changes).candidates[:5]
    assert {each.reaction: each.probability for each in best} == pytest.approx(CAUSES, abs=3e-3)
