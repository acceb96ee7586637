import os
import re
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
import os, re, signal
from symbio.simulation import isolation
signal.signal(signal.SIGPROF, signal.SIG_IGN)
for call in (os.write, 1, b"noise"), (os.abort,), (re.fullmatch, "(a+)+", "a" * 80 + "b"), (abs, -1):
    try:
        print(isolation.isolated(*call, time_limit=0.2))
    except isolation.UndeterminedError as error:
        print(type(error).__name__)
print(type(isolation._idle[0].process).__name__)
"""
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    lines = subprocess.check_output([sys.executable, "-c", script], env=one_thread, text=True, timeout=60).split()
    assert lines == ["5", "UndeterminedError", "OutOfTimeError", "1", "_Fork" if sys.platform == "linux" else "Popen"]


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
