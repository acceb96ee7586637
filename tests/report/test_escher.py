import csv

import pytest

from symbio.errors import InputError
from symbio.pathway import Pathway, Species
from symbio.report.escher import escher_ids, write_escher

EFFECTS = [
    {"reaction": reaction, "species": species, "p_up": up, "p_down": 0.25}
    for reaction, species, up in (("v", "A", 0.75), ("v", "=B", 0.0), ("w", "A", 0.5))
]


def read(path):
    return list(csv.reader(path.read_text().splitlines()))


def test_one_step_of_a_time_course_under_bigg_ids(cli, tmp_path):
    words = ["discretize", "--data", "ecoli_glycolysis/pulse.csv", "--scale", "relative", "--json"]
    words += ["--pathway", "ecoli_glycolysis", "--escher", tmp_path / "e.csv"]
    for step, extra in ((1, ["--escher-at", "1"]), (None, [])):
        g6p = [row for row in cli(*words, *extra).json["observations"] if row["species"] == "g6p"]
        expected = g6p[-1 if step is None else step]
        header, *rows = read(tmp_path / "e.csv")
        assert header == ["ID", f"value, step {expected['step']}"]
        assert float(dict(rows)["g6p_c"]) == expected["value"]


def test_effects_need_one_reaction(tmp_path):
    with pytest.raises(InputError, match='--escher-at: "v", "w"'):
        write_escher(EFFECTS, tmp_path / "e.csv")
    with pytest.raises(InputError, match='"9" is no step'):
        write_escher(EFFECTS, tmp_path / "e.csv", at=["v", "9"])
    write_escher(EFFECTS, tmp_path / "e.csv", at=["v"])
    assert read(tmp_path / "e.csv") == [["ID", "p_up - p_down, reaction v"], ["A", "0.5"], ["'=B", "-0.25"]]


def test_a_result_with_no_values_is_refused(cli, tmp_path):
    assert cli("info", "--pathway", "ecoli_glycolysis", "--escher", tmp_path / "e.csv").status == 2
    assert not (tmp_path / "e.csv").exists()


def test_ids():
    species = {
        Species("M_glc__D_e"): "glc__D_e",
        Species("C00668", annotations=("kegg:C00668",)): "g6p_c",
        Species("C01172", annotations=("kegg:C01172",)): "C01172",
        Species("s1", name="pyruvate", compartment="mitochondrion"): "pyr_m",
        Species("GAP", annotations=("uniprot:P20936",)): "GAP",
    }
    assert list(escher_ids(Pathway("p", tuple(species), ())).values()) == list(species.values())
