import pytest


def test_info(cli):
    document = cli("info", "--pathway", "ecoli_glycolysis", "--not-currency", "amp", "--json").json
    assert (document["species"], document["reactions"]) == (24, 17)
    assert document["currency"] == ["atp", "adp", "nad", "nadh", "nadp", "nadph"]
    assert document["provenance"]["inputs"]["ecoli_glycolysis"].startswith("sha256:")
    assert "fdp <-> dhap + gap" in cli("info", "--pathway", "ecoli_glycolysis").out


def test_convert_there_and_back(cli, tmp_path):
    sbml, facts = tmp_path / "a.xml.gz", tmp_path / "a.lp"
    assert cli("convert", "--pathway", "ecoli_glycolysis", "-o", sbml).status == 0
    assert cli("convert", "--pathway", sbml, "-o", facts).status == 0
    assert cli("info", "--pathway", facts).out == cli("info", "--pathway", "ecoli_glycolysis").out
    assert "overwritten" in cli("convert", "--pathway", facts, "-o", facts).err
    assert "names no format" in cli("convert", "--pathway", facts, "-o", tmp_path / "a.doc").err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", b"", "is empty"),
        ("a.xml", b"<sbml><model id=", "cut off"),
        ("a.xml", b"<html><body/></html>", "an HTML page"),
        ("a.xml", b"time,g6p\n0,1\n", "not XML"),
        ("a.xml", b"<sbml/>", "no <model>"),
        ("a.xml", b"<sbml><model/></sbml>", "no species"),
        ("a.lp", b"\x89PNG\r\n\x1a\n\0", "not UTF-8"),
        ("a.lp", b"% nothing\n", "declares no species"),
    ],
)
def test_bad_files_get_one_line(cli, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    run = cli("info", "--pathway", tmp_path / name)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_a_misspelt_name_gets_a_suggestion(cli):
    assert 'Did you mean "ecoli_glycolysis"' in cli("info", "--pathway", "ecoli_glycolisis").err
