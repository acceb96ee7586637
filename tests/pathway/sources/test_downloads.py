import io
import os
import subprocess
import sys
import time
import zipfile

import pytest

from symbio.pathway import load, save
from symbio.pathway.remote import client
from symbio.pathway.summary import equation

MAP = "/get/toy00010/kgml"
FILES = "/model/files/BIOMD0000000051?format=json"
MODEL = "/model/download/BIOMD0000000051?filename=my+model.xml"


@pytest.fixture
def chain(server, kegg):
    """A map of 23 reactions in a row, each of which also spends C90099."""
    steps = [(f"R9{n:04}", f"C8{n:04}", f"C8{n + 1:04}") for n in range(23)]
    server.replies[MAP] = kegg.map("toy00010", *((*step, "irreversible") for step in steps))
    server.records = {
        key: kegg.record(key, f"{product} <=> {substrate} + 2 C90099") for key, substrate, product in steps
    }
    return server


def cached(folder):
    return sorted(path.name for path in folder.glob("*/**/*") if path.name != "reactions")


def test_a_map_comes_with_its_records_in_batches_and_then_loads_without_the_extra(chain, hurried, cli, monkeypatch):
    first = cli("info", "--pathway", "kegg:toy00010", "--json").json
    assert first["reaction_list"][22]["substrates"] == {"C80022": 1, "C90099": 2}
    assert [path.count("rn:") for path, _ in chain.requests] == [0, 10, 10, 3]
    monkeypatch.setitem(sys.modules, "requests", None)
    assert cli("info", "--pathway", "kegg:toy00010", "--json").json == first
    assert load("KEGG:path:TOY00010").name == "toy00010"
    assert len(chain.requests) == 4
    assert "pip install '.[fetch]'" in cli("fetch", "kegg:toy00020").err


def test_no_second_holds_more_than_three_requests_across_commands(chain, cli):
    chain.replies["/get/toy00020/kgml"] = lambda handler: handler.answer(302, "", Location=MAP)
    assert cli("fetch", "kegg:toy00010").status == cli("fetch", "kegg:toy00020").status == 0
    times = [moment for _, moment in chain.requests]
    assert len(times) == 6
    assert all(later - earlier > 1 for earlier, later in zip(times, times[3:], strict=False))


def test_a_local_map_uses_the_network_only_when_asked(chain, hurried, cli, write):
    local = write("map.xml", chain.replies[MAP])
    del chain.records["R90001"]
    assert equation(load(local).reactions[0]) == "C80000 -> C80001"
    assert not chain.requests
    run = cli("fetch", local)
    assert "22 of its 23 reactions" in run.out
    assert 'no record of "R90001"' in run.err
    assert equation(load(local).reactions[0]) == "C80000 + 2 C90099 -> C80001"


def test_a_map_loads_when_its_records_are_refused_and_fetch_resumes(chain, hurried, cli):
    second = "/get/" + "+".join(f"rn:R9{n:04}" for n in range(10, 20))
    chain.replies[second] = [403, None]
    assert "the other 13 reactions have neither. `symbio fetch kegg:toy00010`" in load("kegg:toy00010").notes[0]
    chain.requests.clear()
    assert cli("fetch", "kegg:toy00010", "--json").json["fetched"][0]["records"] == 23
    assert [path.count("rn:") for path, _ in chain.requests] == [10, 3]


@pytest.mark.parametrize(
    ("reply", "status", "tries", "cause"),
    [
        (403, 1, 1, "refused map toy00010 (HTTP 403). It blocks"),
        (404, 2, 1, "KEGG has no map toy00010 (HTTP 404)"),
        (503, 1, 3, "answered HTTP 503 (3 of 3 tries)"),
        (400, 2, 1, "did not understand the request for map toy00010 (HTTP 400)"),
        (401, 1, 1, "HTTP 401"),
        ("\n", 1, 1, "empty reply"),
        ("<!DOCTYPE html><html><body>Log in", 1, 1, "HTML page"),
        ('<pathway name="path:toy00010"><entry', 1, 1, "cut off"),
        ("<error/>", 1, 1, "is not KGML"),
        (lambda handler: handler.answer(200, "<pathway/>", Content_Length=999), 1, 3, "broke off"),
        (lambda handler: None, 1, 3, "could not be reached"),
        (lambda handler: handler.answer(429, "", Retry_After=3600), 1, 1, "HTTP 429"),
        (lambda handler: handler.answer(302, "", Location=MAP), 1, 6, "redirects"),
    ],
)
def test_a_bad_reply_gets_one_line_and_is_not_cached(server, hurried, cli, cache_folder, reply, status, tries, cause):
    server.replies[MAP] = reply
    run = cli("info", "--pathway", "kegg:toy00010")
    assert (run.status, run.out, run.err.count("\n"), len(server.requests)) == (status, "", 1, tries)
    assert cause in run.err
    assert not cached(cache_folder)


def test_a_silent_service_times_out(server, hurried, cli, monkeypatch):
    monkeypatch.setenv("SYMBIO_TIMEOUT", "0.05")
    server.replies[MAP] = lambda handler: time.sleep(2)
    assert "did not answer within 0.05 s" in cli("fetch", "kegg:toy00010").err


def test_a_reply_past_the_limit_is_dropped(chain, hurried, cli, monkeypatch):
    monkeypatch.setattr(client, "MAX_BYTES", 100)
    assert "which is the limit" in cli("fetch", "kegg:toy00010").err


def test_a_passing_fault_is_retried_and_a_failed_refresh_keeps_the_copy(chain, hurried, cli):
    chain.replies[MAP] = [500, chain.replies[MAP], "<html></html>"]
    before = load("kegg:toy00010")
    assert cli("fetch", "kegg:toy00010", "--refresh").status == 1
    assert load("kegg:toy00010") == before


def test_cut_off_records_are_not_cached(server, hurried, kegg, cli, cache_folder):
    server.replies[MAP] = kegg.map("toy00010", ("R90001", "C90001", "C90002", "reversible"))
    server.records["R90001"] = kegg.record("R90001", "C90001 <=> C90002 + C90003")[:-35]
    assert "cut off" in cli("fetch", "kegg:toy00010").err
    assert cached(cache_folder) == ["toy00010.xml"]


def test_a_model_is_its_main_sbml_file(server, hurried, cli, tmp_path):
    save(load("ecoli_glycolysis"), tmp_path / "model.xml")
    server.replies[FILES] = '{"additional": [{"name": "x.xml"}], "main": [{"name": "my model.xml"}]}'
    server.replies[MODEL] = lambda handler: handler.answer(302, "", Location="/moved")
    server.replies["/moved"] = (tmp_path / "model.xml").read_text()
    assert cli("fetch", "biomodels:51", "-o", tmp_path / "copy.xml").status == 0
    assert (tmp_path / "copy.xml").read_text() == server.replies["/moved"]
    assert load("biomodels:BIOMD0000000051") == load(tmp_path / "model.xml")
    assert len(server.requests) == 3


def test_a_model_may_come_as_an_archive(server, hurried, tmp_path):
    save(load("ecoli_glycolysis"), tmp_path / "model.xml")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(tmp_path / "model.xml", "model.xml")
    server.replies[FILES] = '{"main": [{"name": "m.omex"}]}'
    server.replies[MODEL.replace("my+model.xml", "m.omex")] = packed.getvalue()
    assert load("biomodels:51") == load("ecoli_glycolysis")


def test_a_request_for_records_that_is_not_understood_is_no_missing_record(server, hurried, kegg, cli):
    server.replies |= {MAP: kegg.map("toy00010", ("R90001", "C90001", "C90002", "reversible")), "/get/rn:R90001": 400}
    run = cli("fetch", "kegg:toy00010")
    assert (run.status, "HTTP 400" in run.err, "no record" in run.err) == (1, True, False)


def test_keggs_terms_are_told_at_the_first_download_only(chain, hurried, caplog):
    chain.replies["/get/toy00020/kgml"] = chain.replies[MAP]
    load("kegg:toy00010"), load("kegg:toy00020")
    assert caplog.text.count("for academic use") == 1


@pytest.mark.parametrize("writable", [True, False])
def test_a_download_needs_no_home_and_leaves_only_its_cache_there(server, kegg, tmp_path, writable):
    server.replies[MAP] = kegg.map("toy00010", ("R90001", "C90001", "C90002", "reversible"))
    home = tmp_path / "home"
    home.mkdir() if writable else home.touch()  # not even root can make a folder inside a file
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "SYMBIO_CACHE"))}
    command = [sys.executable, "-m", "symbio", "info", "--pathway", "kegg:toy00010"]
    run = subprocess.run(command, env=settings | {"HOME": str(home)}, capture_output=True, text=True)
    assert (run.returncode, "2 species" in run.stdout, "SYMBIO_CACHE" in run.stderr) == (0, True, not writable)
    assert all("symbio" in path.relative_to(home).parts for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("files", "model", "cause"),
    [
        ('{"main": [{"name": "model.m"}]}', None, 'no SBML file on BioModels, only "model.m"'),
        ('{"code": 404}', None, "no list of files"),
        ('{"main": [{"name": "my model.xml"}]}', "<html><p>Maintenance</html>", "HTML page in place of model"),
        ('{"main": [{"name": "my model.xml"}]}', "<cellml/>", "is not SBML"),
    ],
)
def test_what_is_no_model_is_not_cached(server, hurried, cli, cache_folder, files, model, cause):
    server.replies |= {FILES: files, MODEL: model}
    assert cause in cli("fetch", "biomodels:BIOMD0000000051").err
    assert not cached(cache_folder)


@pytest.mark.parametrize(
    ("source", "advice"),
    [("kegg:../x", "kegg:eco00010"), ("kegg:map00010", "kegg:ko00010"), ("biomodels:a/b", "BIOMD"), ("x1", "kegg:x1")],
)
def test_a_wrong_id_is_refused_unasked(server, cli, source, advice):
    run = cli("fetch", source)
    assert (run.status, server.requests) == (2, [])
    assert advice in run.err


def test_real_records_give_glycolysis_its_cofactors(server, hurried, public):
    folder = public / "kegg"
    server.replies["/get/eco00010/kgml"] = (folder / "kgml" / "eco00010.xml").read_text()
    server.records = {path.stem: path.read_text() for path in folder.glob("rest_get/R*.txt")}
    pathway = load("kegg:eco00010")
    kinase = pathway.get_reaction("R00200")  # its record is written against the flow

    def names(side):
        return {pathway.get_species(key).name for key, _ in side}

    assert (names(kinase.substrates), names(kinase.products)) == ({"ADP", "Phosphoenolpyruvate"}, {"ATP", "Pyruvate"})
    assert not kinase.reversible
