import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm

from symbio.pathway import load
from symbio.simulation import UndeterminedError, robustness_values, simulate
from tests.oracles.bove_table import TABLE_1, simulated


def pairs(pathway, **options):
    return {pair[:2]: pair for pair in robustness_values(pathway, **options).pairs}


def r_of(ends, reference):
    return 1 - np.minimum(1, np.ptp(ends, axis=0) / np.abs(reference) / 0.4)


def test_table_1_of_the_paper():
    assert simulated((1.0, 1.2)) == pytest.approx(TABLE_1, abs=0.011)


def test_labels_follow_the_papers_text():
    found = pairs(load("bove_example"))
    assert found["A", "B"].r == pytest.approx(1 - 20 / 95 / 0.4, abs=1e-4)
    assert (found["A", "B"].settled, found["A", "C"].settled) == (True, False)
    assert found["E", "A"][2:] == (None, None, "the input starts at zero")


@settings(max_examples=15)
@given(
    st.lists(st.floats(0.1, 3), min_size=6, max_size=6),
    st.sampled_from([1e-12, 1, 1e9]),
    st.sampled_from([1e-15, 1, 40]),
)
def test_a_linear_cycle_matches_its_matrix_exponential_at_any_scale(model, numbers, scale, volume):
    rates, start = numbers[:3], np.array([*numbers[3:5], 0]) * scale
    reactions = [(f"{a} -> {b}", f"cell * {k} * {a}") for a, b, k in zip("ABC", "BCA", rates, strict=True)]
    found = pairs(model(dict(zip("ABC", start, strict=True)), reactions, volume=volume), inputs=["B"], until=numbers[5])
    flow = expm((np.roll(np.diag(rates), 1, axis=0) - np.diag(rates)) * numbers[5])
    expected = r_of([flow @ (start * [1, factor, 1]) for factor in (0.8, 1.2)], flow @ start)
    assert [found["B", key].r for key in "ABC"] == pytest.approx(expected, abs=3e-4)


def test_a_response_that_turns_back_is_sampled_further(model):
    pathway = model({"S": 1, "P": 0}, [("-> P", "1 + 0.12 * sin(15 * (S - 1) + 0.1)"), ("P ->", "P")], fixed=["S"])
    assert pairs(pathway)["S", "P"].r == pytest.approx(1 - 0.24 / 1.012 / 0.4, abs=0.02)


@pytest.mark.parametrize("substance", [(), ("A", "B")])
def test_initial_assignments_follow_the_input(model, substance):
    pathway = model(
        {"A": 2, "B": 0, "P": 0},
        [("-> P", "total"), ("P ->", "P")],
        volume=5,
        substance=substance,
        parameters={"total": 0},
        assignments={"B": "3 * A", "total": "A + B"},
    )
    found = pairs(pathway)
    assert (found["A", "B"].r, found["A", "P"].r, found["B", "P"].r) == pytest.approx((0, 0, 0.25), abs=1e-3)


def test_a_zero_output_is_never_robust(model):
    found = pairs(model({"A": 1, "B": 0, "C": 0}, [("A -> B", "A")]))
    assert [found["A", key].reason for key in "AC"] == ["the output ends at zero"] * 2
    assert (found["A", "B"].r, found["A", "A"].robust) == (0, None)


def test_an_input_that_the_model_sets_is_undetermined(model):
    pathway = model({"A": 1, "B": 1}, [("-> A", "B"), ("A ->", "A")], rules={"B": "2"})
    assert "a rule sets the input" in pairs(pathway)["B", "A"].reason


def test_a_solver_failure_is_undetermined_and_silent(model, capfd):
    result = robustness_values(model({"A": 1}, [("-> A", "A^2")]))
    assert "the solver failed" in result.pairs[0].reason
    assert (result.pairs[0].r, result.settled) == (None, None)
    assert capfd.readouterr() == ("", "")


def test_one_failing_input_leaves_the_others(model):
    found = pairs(model({"A": 0.9, "B": 1}, [("-> A", "A * (A - 1) + 0.01"), ("B ->", "B - 1")]))
    assert "the solver failed" in found["A", "B"].reason
    assert found["B", "B"].r == 1


def test_an_oscillator_has_a_value_but_has_not_settled(oscillator):
    result = robustness_values(oscillator())
    assert result.settled is False
    assert all(pair.r is not None and pair.settled is False for pair in result.pairs)
    assert "had not settled" in result.notes[0]


def test_no_kinetics_is_a_reason():
    result = robustness_values(load("ecoli_glycolysis"), "g6p", "f6p")
    assert [pair.reason for pair in result.pairs] == ["the pathway has no kinetics"]


BY_TOLERANCE = "r depends on the solver's tolerance"


def test_a_value_that_the_solvers_errors_decide_is_undetermined(public):
    """At tolerances of 1e-6, 1e-8 and 1e-10, the first pair has r = 0.94, 0.98 and 0."""
    path = public / "biomodels" / "BIOMD0000000370.xml.gz"
    doubtful, sure = robustness_values(path, ["Tem1_1", "Cdc15_1"], ["Cdh1_1"]).pairs
    assert (doubtful.r, doubtful.reason) == (None, BY_TOLERANCE)
    assert sure.r is not None


def test_so_is_one_whose_unperturbed_run_they_decide(public):
    found = robustness_values(public / "biomodels" / "BIOMD0000000111.xml.gz", ["slp1"])
    assert BY_TOLERANCE in {pair.reason for pair in found.pairs}


def test_a_start_past_a_pole_is_followed_and_not_stepped_over(public):
    """From 1.18 times its start, Mcm runs away and the cell never divides. A tolerance of 1e-6 mostly misses that."""
    found = robustness_values(public / "biomodels" / "BIOMD0000000297.xml.gz", ["Mcm"], ["mass"], span=(0.8, 1.3))
    assert found.pairs[0].robust is False


def test_a_solver_that_is_stuck_gives_up_before_the_time_limit(public):
    path = public / "biomodels" / "BIOMD0000000246.xml.gz"
    with pytest.raises(UndeterminedError, match="the solver failed"):
        simulate(path, initial={"Cl_ex": 1.2 * load(path).get_species("Cl_ex").initial}, time_limit=5)
