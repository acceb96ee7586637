import csv
import subprocess
import sys

import pytest


@pytest.fixture
def arc_lists(tmp_path):
    (tmp_path / "arc.tsv").write_text("One arc\n\n# source\ttarget\tweight\np0\tt0\t1\n")
    (tmp_path / "cycle.csv").write_text("Source,Target\nt0,p0\np0,t1\nt1,p1\np1,t0\n")
    return tmp_path / "arc.tsv", tmp_path / "cycle.csv"


def test_json_and_csv(cli, arc_lists, tmp_path):
    document = cli("compare", *arc_lists, "--json", "--csv", tmp_path / "out.csv").json
    (pair,) = document["pairs"]
    assert (pair["a"], pair["b"], round(pair["gdda"], 3), round(pair["gdda_present"], 3)) == (
        "arc",
        "cycle",
        0.988,
        0.411,
    )
    assert list(document["provenance"]["inputs"]) == list(map(str, arc_lists))
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert float(row["gdda_present_p"]) == pair["gdda_present_p"]


def test_readable_forms(cli, arc_lists, tmp_path):
    two = cli("compare", "ecoli_glycolysis", "bove_example", "--random", 3).out
    assert two.index("gdda_present") < two.index("gdda ") < two.index("The orbits that differ most")
    assert "1.000  0.411" in cli("compare", tmp_path, "bove_example").out
    assert "most like bove_example" in cli("compare", "bove_example", tmp_path, "--nearest", 1).out
    assert "of 55 pairs" in cli("compare", *arc_lists * 5, "bove_example").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bove_example"], "two pathways or more"),
        (["bove_example", "missing.xml"], 'No file "missing.xml"'),
        (["bove_example", "bove_example", "--currency", "A"], "--drop-currency"),
        ([".", "bove_example", "--nearest", "2"], "Name one before the folder"),
        (["bove_example", "empty"], "holds no pathway files"),
        (["bove_example", "genes.csv"], 'row 2: "BRCA1" is neither a place nor a transition'),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "genes.csv").write_text("source,target\nBRCA1,TP53\n")
    run = cli("compare", *words)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_catalogue_and_counts(cli, arc_lists):
    assert cli("graphlets").out.startswith("151 graphlets, 576 orbits")
    assert len(cli("graphlets", "--read-arcs", "--max-nodes", 3, "--json").json["orbits"]) == 36
    counts = cli("graphlets", "--pathway", arc_lists[0], "--json").json["counts"]
    assert [(row["node"], row["orbit"], row["count"]) for row in counts] == [("p0", 0, 1), ("t0", 1, 1)]
    assert "[A -> B] [B -> A]  1" in cli("graphlets", "--pathway", arc_lists[1]).out


def test_a_comparison_loads_no_heavy_library(arc_lists):
    code = "import sys; from symbio.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, "compare", *arc_lists], capture_output=True, text=True)
    assert "gdda" in run.stdout
    assert {"numba", "scipy", "pandas", "matplotlib"}.isdisjoint(run.stdout.split())
