"""Two copies or branches of a knowledge base are joined, and no round is lost."""

import shutil
import subprocess

import pytest

from symbio.errors import ContradictionError, InputError
from symbio.knowledge import KnowledgeBase
from symbio.knowledge.storage import Folder
from symbio.measurements import read_measurements


def held(kb):
    return {(str(fact.atom), fact.origin) for fact in kb.status().facts}


def append(path, text):
    path.write_text(path.read_text() + text)


def parted(tmp_path, **options):
    KnowledgeBase(tmp_path / "ours").init("ecoli_glycolysis", **options)
    return KnowledgeBase(tmp_path / "ours"), KnowledgeBase(shutil.copytree(tmp_path / "ours", tmp_path / "theirs"))


def test_a_merge_holds_both_sides_once_and_one_undo_takes_it_back(tmp_path):
    ours, theirs = parted(tmp_path)
    ours.add(measured=["e4p=1@1"])
    append(ours.path / "rules/michaelis_menten.lp", ':- conc("nad",0,0).\n')
    ours.add()
    theirs.add(assumed=["atp=2@0"], note="well fed")
    theirs.add(assumed=["adp=0@0"])
    theirs.undo()
    append(theirs.path / "rules/michaelis_menten.lp", ':- conc("nadp",0,0).\n')
    append(theirs.path / "facts.lp", "% Their remark.\n")
    theirs.retract("gap@1")
    before, expected = Folder(ours.path).read().files, (held(ours) | held(theirs)) - {('conc("gap",0,1)', "measured")}

    merged = ours.merge(theirs.path)
    assert len(merged.entries) == len(theirs.log().entries) - 1 and merged.entries[0].note == "well fed"
    assert held(ours) == expected and "% Their remark." in (ours.path / "facts.lp").read_text()
    assert (ours.path / "rules/michaelis_menten.lp").read_text().endswith('"nad",0,0).\n:- conc("nadp",0,0).\n')
    assert not ours.merge(theirs.path).entries and ours.replay().reproduced
    ours.undo()
    assert Folder(ours.path).read().files == before
    ours.merge(theirs.path)
    theirs.merge(ours.path)
    assert held(theirs) == held(ours) == expected and not ours.merge(theirs.path).entries


def test_their_guess_yields_to_our_measurement_and_two_measurements_are_refused(tmp_path):
    ours, theirs = parted(tmp_path)
    theirs.enhance()
    ours.add(measured=["pep=1@0"])
    assert any(atom.startswith('conc("pep"') for atom in ours.merge(theirs.path).atoms("withdrawn"))
    assert ('conc("g6p",2,0)', "abduced") in held(ours)
    theirs.add(measured=["pep=2@0"])
    before = Folder(ours.path).read()
    with pytest.raises(ContradictionError, match=r"Round 3 of .* nothing was changed"):
        ours.merge(theirs.path)
    assert Folder(ours.path).read() == before


def test_values_are_joined_and_facts_move_to_the_steps_that_result(tmp_path):
    ours, theirs = parted(tmp_path, data=read_measurements("ecoli_glycolysis/pulse.csv"), encoding="michaelis_menten")
    for kb, name, time in ((ours, "e4p", 3), (theirs, "dhap", 5)):
        (tmp_path / "more.csv").write_text(f"time (s),{name} (mM)\n0,1\n{time},2\n")
        kb.add(data=read_measurements(tmp_path / "more.csv"))
    theirs.add(assumed=["amp=1@3"])
    ours.merge(theirs.path)
    state = ours.status().state
    assert {point.species for point in state.points} >= {"e4p", "dhap"} and ('conc("amp",1,4)', "assumed") in held(ours)


def test_strangers_and_clashing_edits_are_refused(tmp_path):
    ours, theirs = parted(tmp_path)
    KnowledgeBase(tmp_path / "other").init("ecoli_glycolysis", assumed=["atp=2@0"])
    with pytest.raises(InputError, match="is no copy"):
        ours.merge(tmp_path / "other")
    for kb, weight in ((ours, 3), (theirs, 4)):
        rules = kb.path / "rules/michaelis_menten.lp"
        rules.write_text(rules.read_text().replace("starting_level, L, 2", f"starting_level, L, {weight}"))
        kb.add()
    with pytest.raises(InputError, match="Both changed the same part of rules/"):
        ours.merge(theirs.path)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_advice_for_conflict_markers_joins_two_git_branches(tmp_path, cli, monkeypatch):
    def git(*words):
        return subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words], capture_output=True
        )

    monkeypatch.chdir(tmp_path)
    kb = KnowledgeBase("study")
    git("init", "-b", "main")
    for checkout, commands in (
        ([], [lambda: kb.init("ecoli_glycolysis")]),
        (["-b", "other"], [lambda: kb.add(assumed=["atp=2@0"]), lambda: kb.add(assumed=["amp=0@0"])]),
        (["main"], [lambda: kb.add(assumed=["nad=1@0"])]),
    ):
        git("checkout", *checkout)
        for command in commands:
            command()
        git("add", "-A")
        git("commit", "-m", "work")
    assert git("merge", "other").returncode
    refused = cli("kb", "status", "study")
    assert refused.status == 2 and "conflict markers" in refused.err and "damaged" not in refused.err
    for program, *words in (line.split() for line in refused.err.splitlines() if line.startswith("  ")):
        assert (git(*words).returncode if program == "git" else cli(*words).status) == 0
    assert git("commit", "--no-edit").returncode == 0
    assert sum(origin == "assumed" for _, origin in held(kb)) == 3 and len(kb.log().entries) == 4
