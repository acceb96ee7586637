import numpy as np
import pytest

from symbio.errors import InputError
from symbio.measurements import read_baseline, read_measurements
from symbio.pathway import load
from symbio.simulation import UndeterminedError, simulate


def test_a_time_course_follows_the_exact_solution(chain):
    result = simulate(chain, until=4, points=9)
    assert result.times.tolist() == np.linspace(0, 4, 9).tolist()
    assert result["A"] == pytest.approx(2 - np.exp(-result.times), rel=1e-6)
    assert simulate(chain, times=[4], amounts=True)["A"] == pytest.approx(3 * result["A"][[0, -1]], rel=1e-6)


def test_a_species_counted_as_an_amount_is_still_given_as_a_concentration(model):
    pathway = model({"A": 2}, [("A ->", "A^2")], volume=10, substance=["A"])
    assert simulate(pathway, times=[1])["A"] == pytest.approx([2, 2 / 21], rel=1e-6)
    assert simulate(pathway, times=[1], initial={"A": 1})["A"] == pytest.approx([1, 1 / 11], rel=1e-6)


def test_a_pulse_starts_from_the_steady_state(chain):
    result = simulate(chain, pulse="A", times=[0, 0.5, 2])
    assert result["A"] == pytest.approx([2, *(2 + 8 * np.exp([-0.5, -2]))], rel=1e-6)
    assert result["B"][0] == pytest.approx(4)
    assert simulate(chain, pulse="A", to=10, times=[0.5, 2]).values == pytest.approx(result.values)


@pytest.mark.parametrize("speed", [1e-3, 1e3])
def test_a_pulse_finds_its_own_time_scale(model, speed):
    result = simulate(model({"A": 0}, [("-> A", f"{speed}"), ("A ->", f"{speed} * A")]), pulse="A")
    assert result["A"][1] > 4.5
    assert 1.01 < result["A"][-1] < 1.5


def test_an_event_that_is_over_does_not_fire_again_after_the_pulse(model):
    pathway = model({"A": 0}, [("-> A", "k"), ("A ->", "A")], parameters={"k": 1}, events=[("time > 50", "k", "k + 1")])
    assert simulate(pathway, pulse="A", times=[1, 100])["A"] == pytest.approx([2, 2 + 8 / np.e, 2], rel=1e-5)


def test_a_steady_state_follows_changed_rates(chain):
    assert simulate(chain, steady_state=True, rates={"R3": 4}).values[0] == pytest.approx([2, 1])


@pytest.mark.parametrize("start", [1.5, 1.0])
def test_an_oscillator_has_no_steady_state_even_from_its_unstable_point(oscillator, start):
    with pytest.raises(UndeterminedError, match="steady state"):
        simulate(oscillator(start), steady_state=True)


def test_an_end_product_that_piles_up_is_left_empty(model):
    result = simulate(model({"A": 0, "P": 0}, [("-> A", "1"), ("A -> P", "2 * A")]), steady_state=True)
    assert result.rows() == [{"time": 0, "A": pytest.approx(0.5), "P": None}]
    assert '"P"' in result.notes[0]


def test_a_delay_follows_the_exact_solution(model):
    result = simulate(model({"A": 1}, [("A ->", "delay(A, 1)")]), times=[1, 2, 3])
    assert result["A"] == pytest.approx([1, 0, -1 / 2, -1 / 6], abs=1e-4)
    assert "Delayed" in result.notes[0]


def test_a_fast_reaction_is_at_equilibrium_from_the_start(model):
    pathway = model({"A": 3, "B": 0}, [("A -> B", "2 * A - B"), ("B ->", "B")], fast=["R1"])
    assert simulate(pathway, times=[1.5])["A"] == pytest.approx([1, 1 / np.e], rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pulse": "Q"}, 'No species "Q"'),
        ({"pulse": "C"}, 'would leave "C" at 0'),
        ({"fold": 2}, "needs its species"),
        ({"pulse": "A", "fold": 2, "to": 3}, "either `fold=`"),
        ({"until": float("nan")}, "`until=`"),
        ({"times": [-1, 2]}, "from 0 up"),
        ({"points": 10**9}, "`points=`"),
        ({"initial": {"A": -1}}, "cannot be set"),
        ({"rates": {"R1": -2}}, "fold"),
        ({"steady_state": True, "until": 3}, "no times"),
    ],
)
def test_bad_requests_are_named(options, message):
    with pytest.raises(InputError, match=message):
        simulate(load("bove_example"), **options)


def test_a_pathway_without_kinetics_is_refused(cli):
    run = cli("simulate", "--pathway", "ecoli_glycolysis")
    assert (run.status, run.out) == (2, "")
    assert "no kinetics" in run.err


def test_the_tables_are_read_by_the_other_commands(cli, tmp_path):
    pulse, steady = tmp_path / "pulse.csv", tmp_path / "steady.csv"
    words = ("simulate", "--pathway", "bove_example", "--species", "E,F", "--species", "H")
    document = cli(*words, "--stimulus", "E", "--points", 4, "-o", pulse, "--json").json
    assert cli(*words, "--steady-state", "-o", steady).status == 0
    read = {one.name: one.values.tolist() for one in read_measurements(pulse).series}
    assert read == {one["species"]: one["values"] for one in document["series"]}
    assert [one.values[0] for one in read_baseline(steady).series] == [read[key][0] for key in "EFH"]


def test_units_are_in_the_headers(public):
    pathway = load(public / "biomodels/BIOMD0000000064.xml.gz")
    first = simulate(pathway, times=[1], species=["G6P"]).rows()[0]
    assert first == {"time (min)": 0, "G6P (mM)": pathway.get_species("G6P").initial}


def test_the_sbml_test_suite(public):
    from tests.oracles.sbml_test_suite import worst_error

    cases = sorted(path for path in (public / "sbml_test_suite").iterdir() if path.is_dir())
    errors = {case.name: worst_error(max(case.glob("*-sbml-l?v?.xml"))) for case in cases}
    assert len(errors) == 48
    assert {name: error for name, error in errors.items() if not error <= 1} == {}
