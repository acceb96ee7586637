"""These figures change only with the weights. If a change of code moves them, train again."""

import pytest

import symbio

EFFECTS = {
    ("PGI", "g6p"): (0.2271, 0.5581),
    ("PGI", "pep"): (0.2737, 0.2236),
    ("PFK", "dhap"): (0.7408, 0.0378),
    ("PFK", "pep"): (0.5048, 0.1781),
    ("PK", "g6p"): (0.0433, 0.6262),
    ("TKA", "e4p"): (0.4598, 0.0066),
    ("G6PDH", "6pg"): (0.8004, 0.0326),
    ("PDH", "pyr"): (0.0, 0.8283),
}
CAUSES = {"PFK": 0.896, "G6PDH": 0.0239, "PGI": 0.0167}


def test_the_effects_are_those_that_the_shipped_weights_learned():
    effects = symbio.perturb(symbio.load("ecoli_glycolysis")).effects
    found = {(each.reaction, each.species): (each.p_up, each.p_down) for each in effects}
    for pair, recorded in EFFECTS.items():
        assert found[pair] == pytest.approx(recorded, abs=3e-3), pair


def test_the_causes_are_those_that_the_shipped_weights_learned():
    changes = {"g6p": 1.6, "f6p": 1.8, "fdp": 0.5, "pep": 0.7, "pyr": 0.95}
    best = symbio.diagnose(symbio.load("ecoli_glycolysis"), changes).candidates[:3]
    assert {each.reaction: each.probability for each in best} == pytest.approx(CAUSES, abs=3e-3)


def test_the_cell_is_that_which_the_shipped_weights_learned(public):
    core = symbio.load(public / "genome_scale/e_coli_core.xml")
    found = {each.species: each for each in symbio.perturb(core, "PFK", 0.1, threshold=2).effects}
    chances = found["M_f6p_c"].p_up, found["M_g6p_c"].p_up, found["M_fdp_c"].p_down, found["M_akg_c"].p_down
    assert chances == pytest.approx((0.9596, 0.8951, 0.5469, 0.0713), abs=3e-3)
    result = symbio.diagnose(core, {"g6p": 1.6, "f6p": 6, "fdp": 0.2, "pep": 0.7, "pyr": 0.95})
    chances = result.candidates[0].probability, result.genes[0].probability, result.p_other, result.p_nothing
    assert chances == pytest.approx((0.9762, 0.4340, 0.1219, 0.0), abs=3e-3)
