import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import pairwise

import pytest

from symbio.errors import InputError
from symbio.pathway import load
from symbio.simulation import label, reaction_effects, read_labels, robustness_values, simulate
from symbio.simulation.families import group, wiring_hash
from symbio.simulation.resampling import resampled

COUNT = 8


@pytest.fixture(scope="module")
def models(tmp_path_factory, write_model):
    """Closed chains of 2 to 9 species. No two share a species."""
    folder = tmp_path_factory.mktemp("models")
    for number in range(COUNT):
        keys = [f"S{number}_{place}" for place in range(number + 2)]
        reactions = [(f"{a} -> {b}", f"k * {a} - {b}") for a, b in pairwise(keys)]
        write_model(folder / f"m{number}.xml", dict.fromkeys(keys, 1), reactions, parameters={"k": 2})
    return folder


@pytest.fixture(scope="module")
def expected(models, tmp_path_factory):
    return contents(label(models, tmp_path_factory.mktemp("labels"), resample=2).folder)


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("*.json")}


def test_the_files_hold_what_the_functions_give(models, tmp_path):
    label(models / "m1.xml", tmp_path)
    (labels,), pathway = read_labels(tmp_path), load(models / "m1.xml")
    assert tuple(labels.pairs()) == robustness_values(pathway).pairs
    assert tuple(labels.reaction_effects()) == reaction_effects(pathway).effects
    assert labels.pathway().stoichiometry.tolist() == pathway.stoichiometry.tolist()


def test_an_approximated_model_says_so_in_its_file_and_in_the_notes(write_model, tmp_path):
    write_model(tmp_path / "late.xml", {"A": 1}, [("A ->", "0.01 * delay(A, 50)")])
    write_model(tmp_path / "plain.xml", {"A": 1}, [("A ->", "0.01 * A")])
    for resumed in (0, 2):
        batch = label(tmp_path, tmp_path / "labels", with_effects=False)
        late, plain = batch.labels()
        assert (batch.resumed, plain.approximations) == (resumed, [])
        assert late.approximations[0].startswith("Delayed terms")
        assert [note for note in batch.notes if "Delayed" in note] == [f'"late": {late.approximations[0]}']


def test_a_relative_path_follows_the_working_folder(write_model, tmp_path, monkeypatch):
    for name in "AB":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        write_model(tmp_path / name / "model.xml", {name: 1}, [(f"{name} ->", f"0.01 * {name}")])
        assert [one.species for one in label("model.xml", "labels").labels()] == [[name]]


def test_any_number_of_jobs_writes_the_same_bytes(models, expected, tmp_path):
    label(models, tmp_path, resample=2, jobs=3)
    assert contents(tmp_path) == expected
    assert len(expected) == 3 * COUNT


def test_a_killed_batch_resumes(models, expected, tmp_path, cli):
    words = ["label", str(models), "--resample", "2", "-o", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "symbio", *words], stdout=subprocess.DEVNULL) as first:
        while not contents(tmp_path) and first.poll() is None:
            time.sleep(0.002)
        first.kill()
    finished = len(contents(tmp_path))
    assert cli(*words, "--json").json["resumed"] == finished > 0
    assert contents(tmp_path) == expected


def test_only_what_changed_is_labelled_again(write_model, tmp_path):
    path, folder = write_model(tmp_path / "m.xml", {"A": 1}, [("A ->", "A - 2")]), tmp_path / "labels"
    assert [label(path, folder, with_effects=wanted).resumed for wanted in (False, True, False)] == [0, 0, 1]
    write_model(path, {"A": 1}, [("A ->", "A - 3")])
    assert label(path, folder).resumed == 0
    before = contents(folder)
    with pytest.raises(InputError, match="until 250, not 10"):
        label(path, folder, until=10)
    assert contents(folder) == before


def test_bad_models_are_listed_and_the_rest_go_on(write_model, tmp_path, cli):
    write_model(tmp_path / "good.xml", {"A": 1}, [("A ->", "A - 2")])
    write_model(tmp_path / "endless.xml", {"A": 1, "B": 1}, [("A -> B", "delay(A, 0.02) - B")])
    (tmp_path / "broken.xml").write_text("<sbml><model>")
    document = cli("label", tmp_path, "-o", tmp_path / "out", "--time-limit", 0.5, "--no-effects", "--json").json
    reasons = {failure["model"]: failure["reason"] for failure in document["failures"]}
    assert reasons.keys() == {"broken", "endless"}
    assert "cannot be read" in reasons["broken"]
    assert "time limit" in reasons["endless"]
    assert "endless" in (tmp_path / "out/failures.csv").read_text()
    assert [one["pairs"] for one in document["models"]] == [0, 0, 1]
    again = [label(tmp_path, tmp_path / "out", with_effects=False, time_limit=limit).resumed for limit in (0.5, 0.6)]
    assert again == [3, 2]


def test_copies_differ_from_their_original_and_stay_in_its_family(expected):
    original, *copies = (json.loads(expected[f"m3{end}.labels.json"]) for end in ("", "~1", "~2"))
    assert {(one["family"], one["facts"]) for one in copies} == {("m3", original["facts"])}
    assert len({json.dumps(one["robustness"]) for one in (original, *copies)}) == 3


def test_resampling_keeps_exponents(model):
    pathway = model({"S": 2, "P": 0}, [("-> P", "k * S^n"), ("P ->", "P")], fixed=["S"], parameters={"k": 1, "n": 3})
    copy = resampled(pathway, "seed")
    one, two = (simulate(copy, steady_state=True, initial={"S": value})["P"][0] for value in (1, 2))
    assert two / one == pytest.approx(8)
    assert 1 / 3 <= one <= 3
    assert one != pytest.approx(1)


def test_families_come_from_a_table_or_from_likeness(write_model, tmp_path):
    for name, (a, b) in {"a": "AB", "b": "XY", "c": "PQ"}.items():
        write_model(tmp_path / f"{name}.xml", {a: 1, b: 1}, [(f"{a} -> {b}", f"{a} - {b}")])
    label(tmp_path / "b.xml", tmp_path / "out")
    assert label(tmp_path / "a.xml", tmp_path / "out").models[0].family == "b"
    (tmp_path / "families.tsv").write_text("Model\tFamily\na.xml\tfirst\nb\tsecond\n")
    label(tmp_path, tmp_path / "out")
    assert [one.family for one in read_labels(tmp_path / "out")] == ["first", "second", "first"]


def test_likeness_is_wiring_or_most_species():
    pathway = load("bove_example")
    assert wiring_hash(pathway) == wiring_hash(replace(pathway, reactions=pathway.reactions[::-1]))
    assert wiring_hash(pathway) != wiring_hash(replace(pathway, reactions=pathway.reactions[1:]))
    models = {"a": ("1", "ABCDE"), "b": ("2", "abcdf"), "c": ("2", "XY"), "d": ("3", "XY"), "e": ("4", "ABWXYZ")}
    assert group(models, {}) == {"a": "a", "b": "a", "c": "a", "d": "d", "e": "e"}


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(models, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=0, **options) as cluster, distributed.Client(cluster) as client:
        words = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "1"]
        words += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(words, stderr=subprocess.DEVNULL, start_new_session=True) for _ in range(2)]

        def kill_one_midway(done, total):
            if done == total // 4:
                os.killpg(workers[0].pid, signal.SIGKILL)

        try:
            client.wait_for_workers(2, timeout=120)
            label(models, tmp_path, resample=2, scheduler=cluster.scheduler_address, progress=kill_one_midway)
            assert workers[0].wait(timeout=60) == -signal.SIGKILL
            (survivor,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
            assert survivor > COUNT
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert contents(tmp_path) == expected


def test_the_provenance_names_the_simulator(cli, tmp_path):
    assert "libroadrunner" in cli("label", "bove_example", "-o", tmp_path, "--json").json["provenance"]["versions"]


def test_a_mistyped_scheduler_is_named(cli, tmp_path):
    pytest.importorskip("distributed")
    run = cli("label", "bove_example", "-o", tmp_path, "--scheduler", "tcp://127.0.0.1:port")
    assert run.status == 2
    assert "No Dask scheduler answers" in run.err
