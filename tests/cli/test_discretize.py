import subprocess
import sys

import pytest

from symbio.pathway import load

PULSE = "ecoli_glycolysis/pulse.csv"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("time (s),g6p (mM),f6p (mM)\n0,1,0.1\n5,10,0.11\n10,9,\n20,1.1,0.09\n")
    return lambda name, text: (tmp_path / name).write_text(text)


def test_the_readable_answer(cli, write):
    run = cli("discretize", "--data", "data.csv", "--pathway", "ecoli_glycolysis", "--labels", "ids")
    lines = [line.split() for line in run.out.splitlines()]
    assert ["metabolite", "0", "5", "10", "20"] in lines
    assert ["g6p", "1", "2", "2", "1"] in lines
    assert ["f6p", "0", "0", ".", "0"] in lines
    assert ["PFK", "atp", "0.123", "0"] in lines


def test_facts_read_back_with_the_new_levels(cli, write):
    document = cli(
        "discretize", "--data", PULSE, "--pathway", "ecoli_glycolysis", "--levels", 4, "-o", "out.lp", "--json"
    ).json
    saved = load("out.lp")
    assert set(saved.observed) == {(row["species"], row["level"], row["step"]) for row in document["observations"]}
    assert saved.level_edges == tuple(level["to"] for level in document["levels"][:3])
    km_levels = {(reaction.id, *pair) for reaction in saved.reactions for pair in reaction.km_levels}
    assert km_levels == {(km["reaction"], km["species"], km["level"]) for km in document["km"]} != set()
    assert PULSE in document["provenance"]["inputs"]


def test_facts_without_a_pathway_keep_odd_names(cli, write):
    write("odd.csv", 'time,"a""). b(1",6pg\n0,1,5\n1,1,5\n')
    assert cli("discretize", "--data", "odd.csv", "-o", "out.lp").status == 0
    assert set(load("out.lp").observed) == {('a"). b(1', 0, 0), ('a"). b(1', 0, 1), ("6pg", 1, 0), ("6pg", 1, 1)}


def test_a_baseline_means_fold_changes(cli, write):
    write("late.csv", "time,g6p\n5,4\n10,1\n")
    write("before.csv", "metabolite,value\ng6p,2\n")
    document = cli("discretize", "--data", "late.csv", "--baseline", "before.csv", "--json").json
    assert [(row["time"], row["value"]) for row in document["observations"]] == [(0, 1), (5, 2), (10, 0.5)]


def test_peak_areas_mean_fold_changes(cli, write):
    write("areas.csv", "time,g6p (peak area)\n0,4000\n10,1000\n")
    run = cli("discretize", "--data", "areas.csv")
    assert "down over 2.7-fold" in run.out
    assert "the scale is relative" in run.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "--data FILE"),
        ("--data data.csv --map data.csv", "needs --pathway"),
        ("--data data.csv --scale relative --levels 4", "--levels 3 or 5"),
        ("--data data.csv --scale relative --linear", "--scale absolute"),
        ("--data data.csv -o out.csv", "--csv"),
        ("--data data.csv --pathway mine.lp -o mine.lp", "overwritten"),
        ("--data data.csv --pathway mine.lp --scale relative -o out.lp", "fold changes"),
        ("--data two.csv -o out.lp", "one experiment"),
    ],
)
def test_bad_input(cli, write, words, message):
    write("mine.lp", 'species("g6p").')
    write("two.csv", "condition,time,g6p\na,0,1\na,1,2\nb,0,1\nb,1,3\n")
    run = cli("discretize", *words.split())
    assert run.status == 2
    assert message in run.err


def test_the_measured_pulse_as_it_is(cli, public):
    files = sorted((public / "timecourses/ecoli_pulse").glob("chass_exp_*.csv"))
    data = [word for file in files for word in ("--data", file)]
    model = public / "biomodels/BIOMD0000000051.xml.gz"
    document = cli("discretize", *data, "--pathway", model, "--unit", "mM", "--json").json
    assert len({row["species"] for row in document["observations"]}) == 9
    assert {row["step"] for row in document["observations"]} == set(range(len(document["steps"])))
    assert document["km"]


def test_fitting_does_not_load_scikit_learn():
    code = (
        f"from symbio.cli.main import main; main(['discretize', '--data', '{PULSE}']); import sys; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "symbio.discretization.hmm" in loaded
    assert not {"hmmlearn", "sklearn", "pandas", "numba"} & set(loaded)
