"""What a reader finds on the page and on its map."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import symbio
from symbio.errors import InputError
from symbio.pathway import Pathway, Reaction, Species
from symbio.presentation.blocks import Table
from symbio.presentation.names import Names
from symbio.report.colours import Scale
from symbio.report.maps.drawing import drawings
from symbio.report.maps.network import network_of
from symbio.report.plans import Frame, Map, Mark
from symbio.report.tables import table_html
from symbio.wording.remarks import Routine
from tests.oracles.maps import draw
from tests.report.test_maps import chain, step

ECOLI = ("--pathway", "ecoli_glycolysis")


def boxes_of(picture):
    found = ElementTree.fromstring(picture.svg()).findall(".//*[@class='species']")
    return {box.get("data-id"): box for box in found}


def words_of(element):
    return " ".join(each.text or "" for each in element.iterfind(".//{*}text"))


def test_the_finding_comes_first_and_what_was_dropped_stands_above_the_map(cli, tmp_path):
    (data := tmp_path / "data.csv").write_text("time,g6p,f6p,unobtainium\n0,1,1,1\n5,2,2,3\n10,3,2,3\n")
    cli("abduce", *ECOLI, "--data", data, "--scale", "relative", "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8").partition("<main>")[2]
    assert page.index('class="finding"') < page.index("unobtainium") < page.index('class="map"')
    assert "PosixPath" not in page and f">{data}</td>" in page
    assert not re.search(r"`\w+=", page)


def test_a_routine_note_is_folded(pulse, tmp_path):
    symbio.write_report(replace(pulse, notes=(Routine("Read as usual."), "Beware.")), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.index("Beware.") < page.index('class="map"')
    assert "<details><summary>Routine notes</summary><p>Read as usual.</p>" in page


def test_a_guess_and_a_sure_result_look_different():
    drawing = draw(chain(2))
    drawing.plan = replace(drawing.plan, scale=Scale("", ("up",), ("#b2182b",)))
    guess, likely, sure = (Mark.inferred(0, "×2.00", chance) for chance in (0.51, 0.8, 0.999))
    assert (guess.value, sure.value) == ("×2.00, 51% sure", "×2.00, >99% sure")
    assert [drawing.look(mark)[0].fill for mark in (guess, likely, sure)] == ["#ffffff", "#b2182b", "#b2182b"]
    assert [drawing.look(mark)[0].dashed for mark in (likely, sure)] == [True, False]


def test_no_probability_on_a_map_looks_like_a_size(pulse):
    pathway = pulse.problem.pathway
    for result in (pulse, symbio.perturb(pathway, ["PFK"], 0.5), symbio.check_robustness(pathway, ["g6p"])):
        words = " ".join(map(words_of, boxes_of(symbio.plot(result, "map", pathway=pathway)).values()))
        assert words.count("%") == words.count("% sure") > 3


def test_names_unless_ids_are_asked_for(pulse):
    assert words_of(boxes_of(symbio.plot(pulse))["f6p"]).startswith("Fructose 6-phosphate")
    assert words_of(boxes_of(symbio.plot(pulse, labels="ids"))["f6p"]).startswith("f6p")
    assert "Dihydroxyacetone phosphate" in symbio.plot(pulse, "levels").svg()
    with pytest.raises(InputError, match="labels="):
        symbio.plot(pulse, labels="Names")


def test_the_user_chooses_the_part_of_the_map(pulse):
    drawn = boxes_of(symbio.plot(pulse, around="Pyruvate kinase", around_size=4))
    assert {"pep", "pyr"} <= drawn.keys() and len(drawn) == 4
    with pytest.raises(InputError, match='Did you mean "pep"'):
        symbio.plot(pulse, around="pepp")


def test_on_a_crowded_map_the_changed_reaction_is_drawn_as_itself():
    long = chain(70)
    reactions = (step("FBP", ["link_6"], ["link_5"]), *long.reactions, step("isozyme", ["link_5"], ["link_6"]))
    frame = Frame("v5", "", lambda _: Mark(), {"v5": "the changed reaction"})
    plan = Map("", Names(replace(long, reactions=reactions)), [frame], None, {})
    (own,) = (each for each in network_of(plan).junctions if long.reactions[5] in each.reactions)
    assert (len(own.reactions), own.substrates, own.products, own.reversible) == (1, ("link_5",), ("link_6",), False)


def test_a_large_pathway_shows_what_moves_at_a_readable_size():
    moving = {f"link_{n}": 0.9 for n in (20, 21, 22, 150, 151, 390)}
    drawing = draw(chain(400), focus=dict.fromkeys(chain(400).species_index, 0.01) | moving)
    assert moving.keys() <= set(drawing.species) and len(drawing.species) <= 24
    assert drawing.size.real < 1300


def test_of_many_changes_in_a_large_pathway_those_that_move_most_get_a_map():
    frames = [Frame(str(n), "", lambda _: Mark(), focus={f"link_{9 * n}": n / 20}) for n in range(12)]
    drawn = drawings(Map("", Names(chain(120)), frames, None, {}, around_size=4))
    assert [int(each.plan.frames[0].key) for each in drawn] == list(range(4, 12))


def test_a_late_reaction_keeps_its_rows():
    frames = [f"R{n}" for n in range(100) for _ in range(300)]
    page = table_html(Table("", ("reaction", "row"), list(zip(frames, range(30_000), strict=True)), frames=frames), str)
    assert page.count('data-frame="R99"') == page.count('data-frame="R0"') == 200
    assert "only the first 200 rows of each choice" in page


def test_the_panel_of_a_hub_says_that_its_reactions_are_cut(tmp_path):
    steps = tuple(step(f"v{n}", ["hub"], [f"s{n}"]) for n in range(90))
    star = Pathway("star", (Species("hub"), *(Species(f"s{n}") for n in range(90))), steps)
    symbio.write_report(symbio.summarize(star), tmp_path / "page.html", around="hub", around_size=3)
    assert "Of 90 reactions, the first 40 are shown." in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("option, name", [("--report", "a.html"), ("--plot", "a.svg"), ("--plot", "a.png")])
def test_a_write_that_fails_leaves_the_old_file(cli, tmp_path, monkeypatch, option, name):
    def full(*_):
        raise OSError(28, "No space left on device")

    (old := tmp_path / name).write_text("mine")
    monkeypatch.setattr(Path, "replace", full)
    run = cli("info", "--pathway", "bove_example", option, old)
    assert (run.status, old.read_text(), os.listdir(tmp_path)) == (2, "mine", [name])


def test_a_greek_letter_passes_through_a_windows_pipe(tmp_path):
    symbio.save(Pathway("p", (Species("α-KG"),), (Reaction("v", (("α-KG", 1),)),)), tmp_path / "p.lp")
    command = [sys.executable, "-m", "symbio", "info", "--pathway", tmp_path / "p.lp"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert "α-KG" in done.stdout.decode("utf-8")


def test_a_report_needs_no_writable_home(tmp_path):
    (blocked := tmp_path / "file").touch()  # no folder can be made under a file, even by root
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "SYMBIO_CACHE"), str(blocked / "home"))
    command = [sys.executable, "-m", "symbio", "info", "--pathway", "bove_example", "--report", tmp_path / "page.html"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | homes)
    assert (done.returncode, done.stderr) == (0, f"Note: Wrote {tmp_path / 'page.html'}.\n")
