import math

import pytest

from symbio.simulation import reaction_effects


def effects(pathway, **options):
    found = reaction_effects(pathway, **options).effects
    return {effect[:2]: effect.reason or effect.log_fold for effect in found}


def test_effects_in_a_chain_are_exact(chain):
    signs = {("R1", "A"): 1, ("R1", "B"): 1, ("R2", "A"): -1, ("R2", "B"): 0, ("R3", "A"): 0, ("R3", "B"): -1}
    assert effects(chain, fold=3) == pytest.approx({key: sign * math.log(3) for key, sign in signs.items()}, abs=1e-5)


def test_both_directions_of_a_reversible_law_are_multiplied(model):
    assert effects(model({"A": 3, "B": 0}, [("A -> B", "2 * A - B")])) == {("R1", "A"): 0, ("R1", "B"): 0}


def test_a_pathway_that_runs_to_completion_splits_its_products_anew(model):
    found = effects(model({"A": 1, "B": 0, "C": 0}, [("A -> B", "A"), ("A -> C", "A")]), reactions=["R1"])
    assert [found["R1", key] for key in "BC"] == pytest.approx([math.log(4 / 3), math.log(2 / 3)], abs=1e-5)
    assert found["R1", "A"] == "its steady state is zero"


def test_a_change_that_overloads_an_enzyme_has_no_steady_state(model):
    found = effects(model({"A": 1}, [("-> A", "1"), ("A ->", "1.5 * A / (1 + A)")]))
    assert "no steady state" in found["R1", "A"]
    assert found["R2", "A"] == pytest.approx(math.log(1 / 4), abs=1e-5)


def test_a_knock_out_can_empty_a_pool(chain):
    assert set(effects(chain, reactions="R1", fold=0).values()) == {"it falls to zero"}


def test_an_oscillator_gives_no_numbers(oscillator):
    result = reaction_effects(oscillator())
    assert {effect.log_fold for effect in result.effects} == {None}
    assert "no steady state" in result.notes[0]


def test_a_rate_rule_beside_reactions_gives_reactions_too(model):
    reactions = [("-> A", "1"), ("A + E -> ", "A * E")]
    pathway = model({"A": 1, "E": 1}, reactions, fixed=["E"], parameters={"k": 4}, rate_rules={"E": "k - E"})
    assert not pathway.get_species("E").fixed and pathway.stoichiometry.tolist() == [[1, -1, 0, 0], [0, 0, 1, -1]]
    assert pathway.get_reaction("R2").activators == ("E",)
    signs = {"R1": (1, 0), "R2": (-1, 0), "E_production": (-1, 1), "E_loss": (1, -1)}
    expected = {(key, one): s * math.log(2) for key, row in signs.items() for one, s in zip("AE", row, strict=True)}
    assert effects(pathway) == pytest.approx(expected, abs=1e-5)


def test_terms_of_differential_equations_are_reactions(model):
    inflow = "piecewise(log(2, 4) * sqrt(k), time >= 0, 0)"
    equations = {"A": f"{inflow} - k * A", "B": "2 * k * A - B"}
    found = effects(model({"A": 1, "B": 0}, [], parameters={"k": 4}, rate_rules=equations))
    signs = {"A_production": (1, 1), "A_to_B": (-1, 0), "B_loss": (0, -1)}
    expected = {(key, one): s * math.log(2) for key, row in signs.items() for one, s in zip("AB", row, strict=True)}
    assert found == pytest.approx(expected, abs=1e-5)
