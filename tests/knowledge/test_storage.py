"""Nothing is lost: kills, a full disk, a second writer, edits by hand, and formats."""

import errno
import itertools
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from symbio.errors import InputError, LimitError
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.knowledge import KnowledgeBase, storage
from tests.oracles.kb_kills import commands, contents, in_child, kills, prepared, race, verdict

CALLS = ("fsync", "rename", "replace", "unlink", "mkdir", "rmdir")
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def everything(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def fail_from(patch, call, failure):
    """Make the `call`th change to the file system fail, and each one after it that needs room."""
    counter = itertools.count()

    def failing(original):
        return lambda *args, **options: failure() if next(counter) >= call else original(*args, **options)

    for name in CALLS:
        patch(os, name, failing(getattr(os, name)))
    return counter


@pytest.fixture
def kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb")
    kb.init("ecoli_glycolysis")
    return kb


@forks
def test_a_kill_before_each_change_to_the_disk_leaves_the_old_or_the_new_state(tmp_path):
    command = commands(tmp_path)["undo"]
    start, old, new = prepared(tmp_path, "undo", command)
    seen = []
    for call in itertools.count():
        trial = shutil.copytree(start, tmp_path / str(call))

        def work(call=call, trial=trial):
            fail_from(setattr, call, lambda: os.kill(os.getpid(), signal.SIGKILL))
            command(KnowledgeBase(trial))

        if os.waitpid(in_child(work), 0)[1] == 0:
            break
        seen.append(verdict(trial, command, old, new))
    assert seen == sorted(seen, reverse=True) and set(seen) == {"old", "new"}


@forks
def test_kills_at_random_moments(tmp_path):
    assert {state for state, _ in kills(tmp_path, 4)} <= {"old", "new"}


@pytest.mark.parametrize("name", ["init", "undo"])
def test_a_full_disk_leaves_the_old_state_with_an_error_or_the_new_one(name, tmp_path, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    command = commands(tmp_path)[name]
    start, old, new = prepared(tmp_path, name, command)
    seen = set()
    for call in range(0, 200, 4):
        trial = shutil.copytree(start, tmp_path / str(call))
        with monkeypatch.context() as patch:
            fail_from(patch.setattr, call, full)
            try:
                expected = command(KnowledgeBase(trial)) and "new"
            except (InputError, OSError) as error:
                assert "No space left" in str(error)
                expected = "old"
        assert verdict(trial, command, old, new) == expected
        seen.add(expected)
        if expected == "new":
            break
    assert seen == {"old", "new"}


@forks
def test_two_writers_take_turns(tmp_path):
    assert race(tmp_path / "kb", 2)


def test_a_writer_that_has_waited_too_long_is_refused_and_readers_go_on(kb, monkeypatch):
    monkeypatch.setattr(storage, "WAIT_SECONDS", 0.05)
    with storage.Folder(kb.path).writing():
        with pytest.raises(LimitError, match="Another command"):
            kb.enhance()
        assert kb.status().round == 1


def test_an_edit_during_a_command_is_not_overwritten(kb):
    def ask(proposal):
        (kb.path / "facts.lp").write_text(edited)
        return True

    edited = (kb.path / "facts.lp").read_text() + 'assumed(conc("amp",2,0)).\n'
    with pytest.raises(InputError, match="edited while"):
        kb.enhance(ask=ask)
    assert (kb.path / "facts.lp").read_text() == edited


def test_an_edit_after_a_kill_is_not_overwritten(kb, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage.Folder, "_finish", lambda self: None)
        kb.enhance()
    with (kb.path / "facts.lp").open("a") as stream:
        stream.write('assumed(conc("amp",2,0)).\n')
    assert 'conc("amp",2,0)' in kb.add().atoms("added")


@pytest.mark.parametrize("words", ["status", "enhance", "undo", "log", "diff", "replay", "add", "retract --guesses"])
def test_a_newer_format_is_refused_untouched(kb, cli, words):
    shutil.rmtree(kb.path / ".symbio")
    (kb.path / "kb.json").write_text(json.dumps({"format": 3, "layout": "unknown"}))
    before = everything(kb.path)
    done = cli("kb", *words.split(), kb.path)
    assert done.status == 2 and "format 3, from a newer symbio" in done.err
    assert everything(kb.path) == before


def test_a_knowledge_base_of_format_1_still_opens(tmp_path):
    """The stored example is never written again: it stands for what users have on their disks."""
    kb = KnowledgeBase(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "kb"))
    status = kb.status()
    assert not status.edited and status.round == 3
    assert {(str(fact.atom), fact.origin, fact.round) for fact in status.facts} == {
        ('conc("B",0,0)', "measured", 1),
        ('conc("B",2,1)', "measured", 1),
        ('conc("C",1,0)', "measured", 1),
        ('conc("C",1,1)', "measured", 1),
        ('conc("A",2,0)', "abduced", 2),
        ('conc("D",1,0)', "assumed", 3),
    }
    assert status.state.scale.levels.bounds(1) == pytest.approx((0.3878, 2.7365), abs=1e-4)
    assert [entry.command for entry in kb.log().entries] == ["init", "enhance", "add", "retract", "undo"]
    assert kb.replay().reproduced and not kb.add().entries
    assert kb.undo().atoms("retracted") == ['conc("D",1,0)']
    kb.add(assumed=["D=1@0"])
    assert '"format": 2' in (kb.path / "kb.json").read_text() and kb.replay().reproduced
    assert "written anew" not in (kb.path / "facts.lp").read_text()


def test_bundled_knowledge_bases_are_read_but_never_written(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before, inside = everything(KNOWLEDGE_BASES), KNOWLEDGE_BASES / "ecoli_glycolysis"
    for name in ("ecoli_glycolysis", inside):
        assert "never written" in cli("kb", "enhance", name).err
        assert cli("kb", "enhance", name, "--dry-run", "--json").json["rounds"][0]["changes"]
        assert cli("abduce", "--kb", name, "--json").json["hypotheses"]
    assert "never written" in cli("kb", "init", inside / "new", "--pathway", "ecoli_glycolysis").err
    assert everything(KNOWLEDGE_BASES) == before and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["notes.txt", "pathway.lp", "measurements.csv", "rules/mine.lp", "journal", "kb.json"])
def test_init_in_a_folder_with_files_loses_nothing(name, cli, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("% mine\n")
    done = cli("kb", "init", tmp_path, "--pathway", "ecoli_glycolysis")
    assert done.status == (0 if name == "notes.txt" else 2)
    assert (tmp_path / name).read_text() == "% mine\n"


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("facts.lp", 'assumed(conc("amp",2,0)', "facts.lp:10:1: this is not a fact"),
        ("facts.lp", "assumed(conc(amp,2,0)).", "facts.lp:10:1: .*quoted id"),
        ("facts.lp", 'assumed(conc("ammp",2,0)).', 'Did you mean "amp"'),
        ("facts.lp", 'assumed(conc("amp",9,0)).', "levels 0 to 2"),
        ("facts.lp", 'abduced(conc("amp",2,0), probability("2")).', "is none of"),
        ("measurements.csv", "1,,amp,0,high,mM", 'row 2: the value "high"'),
        ("kb.json", "}", r"kb.json:\d+:1: Extra data"),
        ("pathway.lp", 'substrate("PGI","nope",1).', r"pathway.lp:\d+:1: No species"),
        ("rules/michaelis_menten.lp", ":- cnoc(_,_,_).", r"rules/michaelis_menten.lp:\d+:4: .*conc/3"),
    ],
)
def test_a_bad_edit_is_named_and_undo_takes_it_back_and_keeps_it(kb, name, text, message):
    before = contents(kb.path).files
    (kb.path / name).write_text(before[name] + text + "\n")
    for command in (kb.status, kb.enhance, kb.abduce):
        with pytest.raises(InputError, match=message):
            command()
    kb.undo()
    assert contents(kb.path).files == before
    assert (kb.path / "journal" / "0002" / name).read_text() == before[name] + text + "\n"
    assert kb.replay().reproduced


def test_line_ends_that_git_changed_are_no_edit_and_a_deleted_file_comes_back(kb):
    for path in kb.path.rglob("*.lp"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not kb.status().edited
    (kb.path / "kb.json").unlink()
    with pytest.raises(InputError, match="missing"):
        kb.status()
    kb.undo()
    assert len(kb.status().facts) == 6


def test_replay_notices_a_changed_journal(kb, cli):
    kb.enhance()
    stored = kb.path / "journal" / "0002" / "facts.lp"
    stored.write_text(stored.read_text().replace('abduced(conc("g6p",2,0)', 'abduced(conc("g6p",1,0)'))
    done = cli("kb", "replay", kb.path)
    assert done.status == 1 and "abduced g6p=1 at step 0 is stored, but is not found" in done.out
    entry = kb.path / "journal" / "0002" / "entry.json"
    entry.write_text(entry.read_text().replace("0002/facts.lp", "../../facts.lp"))
    assert "is damaged" in cli("kb", "undo", kb.path).err


def test_a_users_comments_stay_with_their_facts_and_outlast_them(kb):
    file = kb.path / "facts.lp"
    text = file.read_text().replace('measured(conc("pep"', '% By LC-MS.\n%* two\nlines *%\nmeasured(conc("pep"')
    file.write_text(text + 'assumed(conc("amp",2,0)).  % as Anna says\n% To do: ATP.\n')
    kb.add(measured=["e4p=1@1"])
    kb.enhance()
    lines = file.read_text().splitlines()
    assert lines[lines.index("% By LC-MS.") + 3].startswith('measured(conc("pep"') and lines[-1] == "% To do: ATP."
    assert any(line.startswith('assumed(conc("amp"') and line.endswith("mM  % as Anna says") for line in lines)
    kb.retract("amp", "pep@1")
    text = file.read_text()
    assert all(text.count(words) == 1 for words in ("By LC-MS", "%* two\nlines *%", "as Anna says", "To do"))
    assert not kb.status().edited and kb.replay().reproduced
