import os
import re
import select
import signal
import subprocess
import sys
from collections import deque

import pytest

import symbio
from symbio.simulation.isolation import KilledError, OutOfTimeError, UndeterminedError, end_children, isolated


def test_a_child_is_reused_and_cannot_print(capfd):
    child = isolated(os.getpid, time_limit=5)
    assert isolated(os.write, 1, b"noise", time_limit=5) == 5
    assert isolated(os.getpid, time_limit=5) == child != os.getpid()
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ((re.fullmatch, "(a+)+", "a" * 80 + "b"), OutOfTimeError, "time limit of 0.2 s"),
        ((os.abort,), UndeterminedError, "crashed"),
        ((os._exit, 1), UndeterminedError, "crashed"),
        ((signal.raise_signal, signal.SIGKILL), KilledError, "from outside"),
        ((int, "x"), UndeterminedError, "ValueError"),
    ],
)
def test_the_caller_survives(call, error, message):
    with pytest.raises(error, match=message):
        isolated(*call, time_limit=0.2 if error is OutOfTimeError else 60)
    assert isolated(abs, -1, time_limit=5) == 1


def test_a_forked_child_is_as_safe_as_a_fresh_one():
    script = """
import re
signal.signal(signal.SIGPROF, signal.SIG_IGN)
for call in (os.write, 1, b"noise"), (os.abort,), (re.fullmatch, "(a+)+", "a" * 80 + "b"), (abs, -1):
    try:
        print(isolation.isolated(*call, time_limit=0.2))
    except isolation.UndeterminedError as error:
        print(type(error).__name__)
print(type(isolation._idle[0].process).__name__)
"""
    lines = alone(script).communicate(timeout=60)[0].split()
    assert lines == ["5", "UndeterminedError", "OutOfTimeError", "1", "_Fork" if sys.platform == "linux" else "Popen"]


def alone(script, **options):
    """Start a program that has one thread, and so may fork."""
    script = f"import logging, os, signal; from symbio.simulation import isolation\n{script}"
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-c", script], env=one_thread, stdout=subprocess.PIPE, text=True, **options
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_forked_child_leaves_the_callers_log_handlers_and_memory_alone(tmp_path):
    script = """
logging.basicConfig(filename="log")
signal.signal(signal.SIGUSR1, lambda *_: open("checkpoint", "w"))
isolation.isolated(logging.error, "noise", time_limit=5)
try:
    isolation.isolated(signal.raise_signal, signal.SIGUSR1, time_limit=5)
except isolation.UndeterminedError:
    print(isolation._may_fork())
large = b"x" * 260_000_000
print(isolation._may_fork())
"""
    assert alone(script, cwd=tmp_path).communicate(timeout=60)[0].split() == ["True", "False"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("log", "")]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it runs to its time limit")
@pytest.mark.parametrize("start", ["", "isolation._may_fork = bool"], ids=["forked", "fresh"])
def test_a_busy_child_ends_when_its_parent_is_killed(start):
    script = f"""{start}
import re, threading
print(isolation.isolated(os.getpid, time_limit=5), flush=True)
threading.Timer(0.3, signal.raise_signal, [signal.SIGKILL]).start()
isolation.isolated(re.fullmatch, "(a+)+", "a" * 80 + "b", time_limit=20)
"""
    with alone(script) as parent:
        child = os.pidfd_open(int(parent.stdout.readline()))
    assert select.select([child], [], [], 10)[0]
    os.close(child)


def test_without_libroadrunner_simulation_is_refused_and_its_column_is_empty(monkeypatch, tmp_path):
    (tmp_path / "roadrunner.py").write_text("raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("symbio.simulation.isolation._idle", deque())
    values = symbio.robustness_values("bove_example", "A", "B")
    end_children()
    assert values.pairs[0].r is None
    assert "libRoadRunner is not installed" in values.notes[0]
    monkeypatch.setattr("symbio.simulation.isolation.find_spec", lambda name: None)
    with pytest.raises(symbio.InputError, match="libRoadRunner is not installed"):
        symbio.label("bove_example", tmp_path / "labels")
