"""Abduction on tables as labs have them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm

import symbio
from symbio.abduction import focus
from symbio.encoding import RuleFile
from symbio.measurements import Measurements, Series
from symbio.pathway import Pathway, Reaction, Species

YEAST = symbio.load("yeast_glycolysis")
PULSE = {"measurements": "yeast_glycolysis/pulse.csv", "stimulus": "glc_ext", "steps": 3, "top": 0}
CHANGES = {"g6p": 3.0, "pg3": 0.3, "fdp": 2.0, "pep": 0.25, "atp": 0.9}


def at(result, species, step=-1):
    return [each for each in result.marginals if each.species == species][step]


@pytest.fixture(scope="module")
def pulse():
    return symbio.abduce(YEAST, **PULSE)


def test_each_estimate_lies_in_its_interval_and_its_level(pulse):
    for each in pulse.marginals:
        assert each.interval[0] <= each.estimate <= each.interval[1]
        assert each.level == pulse.problem.levels.level_of(each.estimate)
        if not each.measured and abs(each.p_up - 0.9) > 0.01:
            assert (each.interval[0] > np.exp(0.1)) == (each.p_up > 0.9)
    assert at(pulse, "pg2", 1).estimate < 1 / 5
    assert pulse.held_out.error < min(pulse.held_out.guess_error, pulse.held_out.no_change_error)
    assert " to " in pulse.problem.step_label(2)


@pytest.mark.parametrize("variant", ["seed", "order", "direction"])
def test_the_same_biology_gives_the_same_answer(pulse, variant):
    turned = tuple(one.turned() if one.reversible else one for one in YEAST.reactions)
    pathway = {
        "seed": YEAST,
        "order": replace(YEAST, species=YEAST.species[::-1], reactions=YEAST.reactions[::-1]),
        "direction": replace(YEAST, reactions=turned),
    }[variant]
    other = {(m.species, m.step): m for m in symbio.abduce(pathway, **PULSE, seed=variant == "seed").marginals}
    for each in pulse.marginals:
        assert each.probabilities == pytest.approx(other[each.species, each.step].probabilities, abs=0.01)


def test_a_rule_overrides_the_forecast(pulse):
    rule = RuleFile("mine.lp", ':- change("pg2",D,T), later(T), D < 3.')
    found = at(symbio.abduce(YEAST, **PULSE, encoding=["kinetic", rule]), "pg2")
    assert at(pulse, "pg2").estimate < 1 and found.interval[0] > 2.7 and found.p_up == pytest.approx(1)


def test_a_species_that_nothing_changes_is_no_finding(cli):
    words = ["abduce", "--pathway", "ecoli_glycolysis", "--data", "ecoli_glycolysis/pulse.csv", "--steps", 2]
    lines = [line for line in cli(*words).out.splitlines() if "AMP" in line]
    assert "Assumed, not inferred (no reaction changes it): AMP." in lines
    assert not any("sure" in line for line in lines)


def test_two_conditions_have_one_step_and_no_time():
    result = symbio.abduce(YEAST, CHANGES)
    assert {(each.step, each.time) for each in result.marginals} == {(0, None), (1, None)}
    assert at(result, "f6p").p_up > 0.7 and at(result, "pg2").p_down > 0.7


def test_many_conditions_are_answered_in_one_call():
    table = pd.DataFrame(
        {"metabolite": list(CHANGES), "glucose": CHANGES.values(), "ethanol": [1 / x for x in CHANGES.values()]}
    )
    frame = symbio.abduce(YEAST, table, unit="fold").to_frame().set_index(["species", "step", "condition"])
    assert frame.estimate["f6p", 1, "glucose"] > 1.3 and frame.estimate["f6p", 1, "ethanol"] < 1 / 1.3
    chosen = symbio.abduce(YEAST, table, unit="fold", experiment="ethanol")
    assert not chosen.others and at(chosen, "f6p").estimate == pytest.approx(frame.estimate["f6p", 1, "ethanol"])


def test_a_pool_moves_its_members_without_being_either():
    result = symbio.abduce(YEAST, {"G6P/F6P": 4.0, "pep": 0.5, "atp": 1.0})
    for member in map(at, [result] * 2, ("g6p", "f6p")):
        assert not member.measured and member.interval[0] > 1.5 and member.estimate == pytest.approx(4, rel=0.3)


def test_replicates_give_a_measured_value_its_interval():
    times = np.array([0, 0, 0, 1, 1, 1.0])
    series = Series("g6p", times, np.array([1, 1, 1, 1.8, 2, 2.2])), Series("pep", times[2:4], np.array([1, 0.5]))
    error = 0.2 / 2 / 3**0.5
    found = at(symbio.abduce(YEAST, Measurements(series), top=0), "g6p")
    assert np.log(found.interval) == pytest.approx(np.log(2) + np.array([-1.28, 1.28]) * error, abs=0.01)


def test_z_scores_give_directions_and_say_that_they_have_no_size():
    result = symbio.abduce(YEAST, pd.DataFrame({"metabolite": ["g6p", "pep", "pg3"], "z-score": [4, -3, -4]}))
    assert at(result, "pg2").estimate < 1 < at(result, "f6p").estimate
    assert any("no size" in note for note in result.notes)


def test_the_intermediate_of_a_batch_rises(cli, awkward):
    folder = awkward / "wrong_answers"
    answer = cli("abduce", "--pathway", folder / "batch.txt", "--data", folder / "batch.csv", "--json").json
    course = [each for each in answer["marginals"] if each["species"] == "A" and each["step"]]
    assert len(course) == 4 and all(each["estimate"] > 10 and each["p_up"] > 0.9 for each in course)
    assert any("batch" in note for note in answer["notes"])


def test_a_batch_with_known_starts_is_recovered_closely():
    start, times = np.array([5, 0.5, 0.2]), np.array([0, 1, 3, 8, 20.0])
    rates = np.array([[-0.3, 0.05, 0], [0.3, -0.2, 0], [0, 0.15, 0]])
    truth = np.array([expm(rates * time) @ start for time in times]).T
    species = tuple(Species(name, initial=amount) for name, amount in zip("SAP", start.tolist(), strict=True))
    reactions = Reaction("R1", (("S", 1),), (("A", 1),), reversible=True), Reaction("R2", (("A", 1),), (("P", 1),))
    data = Measurements((Series("S", times, truth[0], "mM"), Series("P", times, truth[2], "mM")))
    result = symbio.abduce(Pathway("batch", species, reactions, unit="mM"), data)
    assert [at(result, "A", step).estimate for step in range(5)] == pytest.approx(truth[1], rel=0.3)


def long_chain():
    ids = [f"M_x{number}_c" for number in range(focus.MOST_SPECIES_WHOLE + 20)]
    species = [Species(key, compartment="c", formula=f"C{4 + row % 2}H8O4") for row, key in enumerate(ids)]
    links = [Reaction(f"R{row}", ((ids[row - 1], 1),), ((key, 1),)) for row, key in enumerate(ids) if row]
    carrier = Reaction("T", (("M_x10_c", 1),), (("M_x10_m", 1),), reversible=True)
    return Pathway("long", (*species, Species("M_x10_m", compartment="m", formula="C4H8O4")), (*links, carrier))


@pytest.mark.parametrize("scale", ["relative", "absolute"])
def test_in_a_large_pathway_the_rules_are_applied_near_the_measurements(scale):
    folds = {"x10": 4, "x12": 3, "x14": 2, "x40": 0.3, "x42": 0.5}
    data = Measurements(tuple(Series(key, np.arange(2.0), np.array([1, fold]), "mM") for key, fold in folds.items()))
    part, whole = (symbio.abduce(long_chain(), data, scale=scale, top=0, focus=focus) for focus in ((), "all"))
    assert len(part.problem.grounded) < 30 and any("rules were applied to" in note for note in part.notes)
    assert [at(part, key).status for key in ("M_x10_m", "M_x200_c")] == ["assumed", "forecast"]
    assert at(part, "M_x10_m").fold == pytest.approx(4, rel=0.2)
    assert at(part, "M_x11_c").p_up == pytest.approx(at(whole, "M_x11_c").p_up, abs=0.02)
    assert all(sum(each.probabilities) == pytest.approx(1, abs=1e-4) for each in part.marginals)


def test_a_rule_about_a_far_species_reaches_it():
    rule = RuleFile("mine.lp", ':- change("M_x200_c",D,1), D >= 0.')
    result = symbio.abduce(long_chain(), {"x10": 4, "x12": 3}, encoding=["kinetic", rule], top=0)
    assert at(result, "M_x200_c").p_down == pytest.approx(1)
