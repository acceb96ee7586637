import os
import subprocess
import sys

import numpy as np
import pytest

import symbio
from symbio.compiling import kernel

PROGRAM = """
import sys
from typing import NamedTuple
import numpy as np
from symbio.compiling import kernel
from helper import weigh

class Parts(NamedTuple):
    rows: np.ndarray
    times: int

@kernel
def total(parts, out):
    for row in range(parts.rows.shape[0]):
        for column in range(parts.rows.shape[1]):
            out[row] += weigh(parts.rows[row, column]) * parts.times

total(Parts(np.arange(6, dtype=np.uint8).reshape(2, 3), -2), out := np.zeros(2))
print(out.tolist(), "numba" in sys.modules)
"""


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Numba runs the loops")


@on_linux
def test_a_second_run_needs_no_numba_until_a_called_function_changes(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()  # as where symbio is installed read-only

    def run(weight):
        (tmp_path / "helper.py").write_text(f"def weigh(x):\n    return x * {weight}")
        cache = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, tmp_path / "program.py"], text=True, env=cache).strip()

    assert [run(1), run(1), run(0.5)] == ["[-6.0, -24.0] True", "[-6.0, -24.0] False", "[-3.0, -12.0] True"]


@on_linux
def test_what_the_machine_code_cannot_do_is_refused():
    @kernel
    def draw(out):
        out[0] = np.random.random()

    with pytest.raises(TypeError, match="cannot run without Numba"):
        draw(np.zeros(1))
    with pytest.raises(ValueError, match="contiguous"):
        draw(np.zeros(4)[::2])


def test_numba_itself_gives_the_same_levels(monkeypatch):
    def edges():
        return symbio.discretize("ecoli_glycolysis/pulse.csv", levels=3).levels.edges

    alone = edges()
    monkeypatch.setattr("symbio.compiling._LOADS_ALONE", False)
    assert edges() == pytest.approx(alone)
