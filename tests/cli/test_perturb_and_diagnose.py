import csv

import pytest

GLYCOLYSIS = "--pathway", "ecoli_glycolysis"


def test_perturb_answers_in_json_and_text(cli):
    words = "perturb", *GLYCOLYSIS, "--reaction", "PFK", "--fold", 0.5
    document = cli(*words, "--json").json
    f6p = next(effect for effect in document["effects"] if effect["species"] == "f6p")
    assert f6p["p_up"] > 0.6
    assert f6p["simulated"] is None
    assert document == cli(*words, "--json").json
    assert document["effects"] != cli(*words, "--json", "--seed", 1).json["effects"]
    assert "Phosphofructokinase ×0.5" in cli(*words).out
    assert "GAPDH_PGK" in cli("perturb", *GLYCOLYSIS, "--all", "--labels", "ids").out


@pytest.mark.parametrize("words", [(), ("--all", "--reaction", "PFK")])
def test_perturb_needs_one_choice_of_reactions(cli, words):
    run = cli("perturb", *GLYCOLYSIS, *words)
    assert run.status == 2
    assert "or else --all" in run.err


def test_kinetics_are_simulated_unless_declined(cli):
    words = "perturb", "--pathway", "bove_example", "--all"
    assert cli(*words, "--json").json["agreement"]["judged"] > 0
    assert "Simulation confirms" in cli(*words).out
    assert {effect["simulated"] for effect in cli(*words, "--json", "--no-simulate").json["effects"]} == {None}


def test_accumulating_species_move_as_simulated(cli, public):
    path = public / "biomodels/BIOMD0000000052.xml.gz"
    agreement = cli("perturb", "--pathway", path, "--all", "--json").json["agreement"]
    assert agreement["right_direction"] >= 0.95 * agreement["moved"] > 30


def test_diagnose_reads_a_table_of_changes(cli, tmp_path):
    data, table = tmp_path / "changes.csv", tmp_path / "out.csv"
    data.write_text("Metabolite;log2FC\nPyruvate;1,5\nG6P;0\nF6P;0,01\nPEP;-0,02\n")
    words = "diagnose", *GLYCOLYSIS, "--data", data
    document = cli(*words, "--json", "--csv", table).json
    first = document["candidates"][0]
    assert (first["reaction"], first["direction"], first["for"][0]["species"]) == ("PDH", "down", "pyr")
    assert str(data) in document["provenance"]["inputs"]
    assert next(csv.DictReader(table.read_text().splitlines()))["for"] == "pyr"
    assert "Pyruvate ×2.83" in cli(*words, "--top", 2).out


def test_a_value_below_detection_is_not_shown_as_a_fold(cli, tmp_path):
    (data := tmp_path / "amounts.csv").write_text("name,WT,KO\nF6P,1,9\nG6P,3,8\nFBP,2,<LOD\nPEP,2,1.9\n")
    words = "diagnose", *GLYCOLYSIS, "--data", data, "--labels", "ids"
    assert cli(*words, "--json").json["censored"] == {"fdp": -1}
    assert "fdp below detection" in (text := cli(*words).out)
    assert "fdp ×" not in text
    assert 'only a stand-in: "fdp"' in cli("perturb", *GLYCOLYSIS, "--reaction", "PFK", "--data", data).err
