import re
import signal
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from symbio.abduction import prepare
from symbio.files.bundled import ENCODINGS
from symbio.measurements import read_measurements
from symbio.pathway import load


def test_the_demo_explains_every_observation(cli):
    answer = cli("abduce", "--pathway", "ecoli_glycolysis", "--json").json
    assert answer["exact"] and answer["count"] == len(answer["hypotheses"]) and not answer["unexplained"]
    assert set(answer["enhancement"]["atoms"]) >= set(answer["hypotheses"][0]["atoms"])
    assert {m["time"] for m in answer["marginals"]} == {m["estimate"] for m in answer["marginals"]} == {None}
    assert "michaelis_menten.lp" in answer["provenance"]["inputs"]
    text = cli("abduce", "--pathway", "ecoli_glycolysis").out
    assert all(part in text for part in ("below 0.73 mM", "forced", "% sure", "unconstrained", "no Km is known"))


def test_odd_ids_survive(cli, tmp_path):
    path = tmp_path / "odd.lp"
    path.write_text(
        r"""species("6pg"). species("a\"). b.").  reaction("r"). substrate("r","6pg",1). product("r","a\"). b.",1).
        km_level("r","6pg",1). observed("a\"). b.",0,1)."""
    )
    answer = cli("abduce", "--pathway", path, "--encoding", "michaelis_menten", "--json").json
    assert answer["hypotheses"][0]["atoms"] == ['conc("6pg",1,0)', r'conc("a\"). b.",0,0)']


def test_a_rule_that_goes_past_the_top_level_is_named(cli, tmp_path):
    (tmp_path / "more.lp").write_text('conc("amp",L+1,1) :- conc("amp",L,0).')
    words = ["abduce", "--pathway", "ecoli_glycolysis", "--encoding", "michaelis_menten"]
    assert 'can derive conc("amp",3,1)' in cli(*words, "--encoding", tmp_path / "more.lp").err
    assert not cli(*words).err


@pytest.mark.parametrize("encoding", ["kinetic", "michaelis_menten"])
@pytest.mark.parametrize("step", [0, 1])
def test_two_levels_at_one_step_are_a_conflict(cli, tmp_path, encoding, step):
    (tmp_path / "two.lp").write_text(f'species("a"). observed("a",0,{step}). observed("a",2,{step}).')
    run = cli("abduce", "--pathway", tmp_path / "two.lp", "--encoding", encoding)
    assert run.status == 1 and f"a=0 and a=2 at step {step} conflict" in run.err


def test_the_status_is_1_when_nothing_can_be_explained(cli, tmp_path):
    (tmp_path / "lone.lp").write_text('species("a"). observed("a",1,1).')
    run = cli("abduce", "--pathway", tmp_path / "lone.lp", "--encoding", "michaelis_menten")
    assert run.status == 1 and "no reaction with a known Km makes it" in run.out


@pytest.mark.parametrize(
    "words, message",
    [
        (["--encoding", "kinetik"], 'Did you mean "kinetic"'),
        (["--stimulus", "glucos"], 'Did you mean "glucose"'),
        (["--baseline", "before.csv"], "Give those with --data"),
        (["--levels", "2"], "use 3 levels"),
        (["--encoding", "kinetic", "--ranking", "independent"], "needs a monotone encoding"),
    ],
)
def test_bad_options_get_a_message(cli, words, message):
    run = cli("abduce", "--pathway", "ecoli_glycolysis", *words)
    assert run.status == 2 and message in run.err


@pytest.mark.parametrize("words", [[], ["--unit", "mM"], ["--encoding", "michaelis_menten"]])
def test_the_measured_pulse_runs_as_it_is(cli, public, words):
    files = sorted((public / "timecourses/ecoli_pulse").glob("chass_exp_*.csv"))
    model = public / "biomodels/BIOMD0000000051.xml.gz"
    answer = cli("abduce", "--pathway", model, *(w for file in files for w in ("--data", file)), *words, "--json").json
    assert len({m["species"] for m in answer["marginals"] if m["measured"]}) == 9
    assert answer["hypotheses"] and any(m["estimate"] for m in answer["marginals"] if m["species"] == "cdhap")


def test_the_bundled_map_takes_the_ids_of_the_published_model(cli, tmp_path):
    (tmp_path / "data.csv").write_text("t,cpep,cpg\n0,2,1\n5,1,2")
    words = ["--data", tmp_path / "data.csv", "--map", "ecoli_glycolysis/chassagnole_names.tsv", "--json"]
    answer = cli("abduce", "--pathway", "ecoli_glycolysis", *words).json
    assert {m["species"] for m in answer["marginals"] if m["measured"]} == {"pep", "6pg"}
    assert "ecoli_glycolysis/chassagnole_names.tsv" in answer["provenance"]["inputs"]


def test_many_notes_on_a_model_become_one():
    pathway = replace(load("bove_example"), notes=("first", "second", "third"))
    data = read_measurements(pd.DataFrame({"time": [0, 1], "A": [1, 2]}))
    notes = prepare(pathway, data).notes
    assert "first" not in notes and "`symbio info` lists 3 notes" in notes[0]
    assert prepare(replace(pathway, notes=("only",)), data).notes[0] == "only"


@pytest.mark.parametrize("stop", ["timeout", "interrupt"])
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_grounding_that_emits_nothing_can_be_stopped(tmp_path, stop):
    (tmp_path / "slow.lp").write_text("n(1..3000). :- n(A), n(B), n(C), n(D), A*B + C*D + A*C < 0.")
    program = """if True:
        import sys, threading
        from symbio.cli.main import run
        if "--timeout" not in sys.argv:
            start = threading.Thread.start
            threading.Thread.start = lambda self: (start(self), print(flush=True))
        run()
    """
    words = ["abduce", "--pathway", "ecoli_glycolysis", "--encoding", "michaelis_menten", "--encoding", "slow.lp"]
    words += ["--timeout", "1"] * (stop == "timeout")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program, *words], cwd=tmp_path, **pipes) as child:
        try:
            if stop == "interrupt":
                child.stdout.readline()
                child.send_signal(signal.SIGINT)
            err = child.communicate(timeout=60)[1]
        finally:
            child.kill()
    assert child.returncode == (1 if stop == "timeout" else 130) and "Traceback" not in err


@pytest.mark.parametrize("path", sorted(ENCODINGS.glob("*.lp")), ids=lambda path: path.stem)
def test_an_encodings_header_lists_the_facts_that_it_reads(path):
    from symbio.encoding.vocabulary import GIVEN
    from symbio.pathway.facts import PREDICATES as PATHWAY_PREDICATES

    text = path.read_text()
    listed = set(re.findall(r"(\w+)/\d", re.search(r"% Reads:(.*?)\n%\n", text, re.DOTALL)[1]))
    words = set(re.findall(r"\w+", re.sub(r'%.*|mechanism, \w+|"[^"]*"', "", text)))
    read = {name for name in (*dict(GIVEN.keys()), *PATHWAY_PREDICATES) if name in words}
    assert listed == read - {"km", "pathway"}  # those two are only labels in kinetic.lp
