import csv
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import symbio
from symbio.errors import InputError

ECOLI = "--pathway ecoli_glycolysis"
BOVE = "--pathway bove_example"
DATA = "--data ecoli_glycolysis/pulse.csv"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words_in(svg):
    return " | ".join(filter(str.strip, ElementTree.fromstring(svg).itertext()))


@pytest.mark.parametrize(
    ("command", "on_page", "in_plot"),
    [
        (f"abduce {ECOLI}", "Ranked hypotheses", "0.73 to 2.0 mM"),
        (f"explain pg3 {ECOLI}", "Why not level 0", "Probability of each level of 3-Phosphoglycerate"),
        (f"discretize {ECOLI} {DATA}", "The number of levels", "Concentration (mM)"),
        (f"match {ECOLI} {DATA}", "Matched to", "not measured"),
        (f"simulate {BOVE}", "Time course", "Time"),
        (f"perturb {BOVE} --reaction R3", "Prediction against simulation", "R3 ×2"),
        (f"robustness {BOVE} --input A --output F", "Influential reactions", "robustness to A"),
        (f"diagnose {ECOLI} --data changes.csv", "the candidate", "Probability of being the cause"),
        (f"suggest {ECOLI}", "tells most of", "(bits)"),
        ("compare ecoli_glycolysis bove_example yeast_glycolysis --max-nodes 3", "gdda_present", "average linkage"),
        ("graphlets --max-nodes 3", "Catalogue", "G0"),
        (f"kb init study {ECOLI}", "History of the knowledge base", "1. init"),
        ("encoding list", "<td>michaelis_menten</td>", "michaelis_menten"),
    ],
)
def test_each_analysis_has_a_page_and_a_plot(cli, command, on_page, in_plot):
    Path("changes.csv").write_text("species,fold\nf6p,2.1\ng6p,1.8\nfdp,0.5\n")
    document = cli(*command.split(), "--json", "--report", "page.html", "--plot", "plot.svg").json
    page = Path("page.html").read_text("utf-8")
    assert on_page in page
    assert all(text in page for text in (document["provenance"]["command"], *document["provenance"]["inputs"].values()))
    assert in_plot in words_in(Path("plot.svg").read_text("utf-8"))


def test_report_runs_what_applies_and_overwrites_nothing_unasked(cli):
    Path("report.html").write_text("mine")
    document = cli("report", *BOVE.split(), "--json").json
    assert list(document["results"]) == ["info", "perturb", "robustness"]
    assert list(document["skipped"]) == ["abduce"]
    assert document["results"]["perturb"]["effects"] == cli("perturb", *BOVE.split(), "--all", "--json").json["effects"]
    assert Path("report.html").read_text() == "mine"
    assert Path("report-2.html").read_text("utf-8").count("<h3>Prediction against simulation") == 2


def test_report_of_a_knowledge_base(cli):
    for command in (f"kb init study {ECOLI}", "kb enhance study", "kb status study --plot held.svg"):
        assert cli(*command.split()).status == 0
    assert "round 2" in words_in(Path("held.svg").read_text("utf-8"))
    run = cli("report", "--kb", "study", "--reaction", "PFK", "--input", "g6p", "-o", "kb.html")
    assert run.status == 0 and run.out.startswith("Abduced levels\n  ")
    titles = re.findall("<h2>(.*?)</h2>", Path("kb.html").read_text("utf-8"))
    assert {"Abduced levels", "How far the abduction can be trusted", "History of the knowledge base"} <= set(titles)


def test_the_plot_is_the_map_of_the_page_and_the_same_each_time(cli):
    words = ["abduce", *ECOLI.split(), "--report", "page.html", "--plot", "map.svg"]
    cli(*words)
    page = Path("page.html").read_text("utf-8")
    assert Path("map.svg").read_text("utf-8") in page
    cli(*words)
    assert Path("page.html").read_text("utf-8") == page


def test_a_pdf_has_every_figure_and_a_png_the_chosen_one(cli):
    assert "holds: map, levels." in cli("abduce", *ECOLI.split(), "--plot", "all.PDF").err
    assert b"/Count 2" in Path("all.PDF").read_bytes()
    assert "holds: levels." in cli("abduce", *ECOLI.split(), "--plot", "one.png", "--figure", "levels").err
    assert Path("one.png").read_bytes().startswith(b"\x89PNG")
    wrong = cli("abduce", *ECOLI.split(), "--plot", "no.png", "--figure", "nothing")
    assert (wrong.status, "It has: map, levels." in wrong.err, "hypotheses" in wrong.out) == (2, True, True)


def test_a_figure_by_name(pulse):
    assert ": 15 s" in symbio.plot(pulse, "map:3").svg()
    assert symbio.plot(pulse, "bands").svg().count('class="plot"') == 9
    with pytest.raises(InputError, match='"77"'):
        symbio.plot(pulse, "map:77")


def test_a_species_with_no_baseline_gets_no_concentration():
    result = symbio.abduce(
        symbio.load("ecoli_glycolysis"), symbio.read_measurements(DATA.split()[1]), scale="absolute", top=0
    )
    boxes = ElementTree.fromstring(symbio.plot(result).svg()).findall(".//*[@class='species']")
    shown = {box.get("data-id"): (box[1].get("fill"), "".join(box[-1].itertext()).strip()) for box in boxes}
    assert shown["accoa"][0] == "#ffffff" and shown["accoa"][1].startswith("×")
    assert shown["dhap"][0] != "#ffffff" and " mM" in shown["dhap"][1]


def test_odd_names_stay_text_in_plots_and_tables(cli):
    Path("p.lp").write_text(
        'species("$a^{$"). species("=A1"). reaction("v"). substrate("v","$a^{$",1). product("v","=A1",1).'
    )
    words = ["perturb", "--pathway", "p.lp", "--all"]
    assert cli(*words, "--plot", "all.pdf", "--csv", "t.csv").status == 0
    assert [row["species"] for row in csv.DictReader(Path("t.csv").read_text().splitlines())] == ["$a^{$", "'=A1"]
    cli(*words, "--plot", "bars.svg", "--figure", "effects")
    assert "$a^{$" in words_in(Path("bars.svg").read_text("utf-8"))


def test_letters_that_the_font_lacks_get_one_note(cli):
    Path("p.txt").write_text('"葡萄糖" -> B', "utf-8")
    assert cli("info", "--pathway", "p.txt", "--plot", "map.png").err.count("map.png lacks some letters") == 1


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ("--report missing/page.html", "there is no folder missing"),
        ("--csv missing/t.csv", "there is no folder missing"),
        ("--report page.txt", "ends in .html"),
        ("--plot map.jpg", ".svg, .png, .pdf"),
        ("--csv .", "is a folder"),
        ("--csv a.svg --plot a.svg", "Two outputs"),
        ("--figure map", "Add --plot"),
        ("--data data.csv --csv ./data.csv", "is an input"),
    ],
)
def test_a_bad_output_stops_the_command_before_it_runs(cli, outputs, message):
    Path("data.csv").write_text("time,g6p\n0,1\n1,2\n")
    run = cli("kb", "init", "study", *ECOLI.split(), *outputs.split())
    assert run.status == 2 and message in run.err
    assert os.listdir() == ["data.csv"] and Path("data.csv").read_text().startswith("time")


def test_a_commands_own_output_is_checked_too(cli):
    assert "no folder" in cli("simulate", "--pathway", "unknown", "-o", "missing/t.csv").err


def test_escher_is_offered_only_where_it_works(cli):
    offered = {
        name: "--escher" in cli(name, "--help").out for name in ("abduce", "discretize", "perturb", "info", "compare")
    }
    assert [name for name in offered if offered[name]] == ["abduce", "discretize", "perturb"]


def test_nothing_is_imported_for_a_report_that_is_not_asked_for():
    code = (
        "import sys; from symbio.cli.main import main;"
        "main(['--help']); main(['info', '--pathway', 'ecoli_glycolysis']);"
        "sys.exit([name for name in ('matplotlib', 'numba', 'symbio.report') if name in sys.modules] or None)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


def test_a_page_needs_no_matplotlib():
    words = ["perturb", *BOVE.split(), "--all", "--no-simulate", "--report", "page.html"]
    code = f"import sys; from symbio.cli.main import main; sys.exit(main({words}) or 'matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert "<img" in Path("page.html").read_text("utf-8")


def test_examples_lists_what_loads(cli):
    found = {row["name"]: row for row in cli("examples", "--json").json["examples"]}
    assert {"bove_example", "ecoli_glycolysis", "yeast_glycolysis"} <= found.keys()
    assert [name for name in found if found[name]["kinetics"]] == ["bove_example"]
    assert found["ecoli_glycolysis"]["about"].endswith("Synnaeve et al. 2011.")
    assert cli(*found["yeast_glycolysis"]["command"].split()[1:]).status == 0
