"""The built wheel works outside the checkout, without any extra."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PULSE = "--pathway ecoli_glycolysis --data ecoli_glycolysis/pulse.csv"
COMMANDS = [
    "abduce --pathway ecoli_glycolysis --report demo.html",
    f"abduce {PULSE} --stimulus glucose",
    f"discretize {PULSE}",
    f"match {PULSE}",
    f"crosscheck {PULSE} --encoding michaelis_menten",
    "explain pyr --pathway ecoli_glycolysis",
    "suggest --pathway ecoli_glycolysis",
    "kb init kb --pathway ecoli_glycolysis",
    "kb enhance kb",
    "encoding check kinetic",
    "examples",
    "info --pathway yeast_glycolysis",
    "convert --pathway ecoli_glycolysis -o ecoli.xml",
    "compare ecoli_glycolysis ecoli.xml",
    "perturb --pathway ecoli_glycolysis --reaction PFK",
    "diagnose --pathway ecoli_glycolysis --data changes.csv",
    "simulate --pathway bove_example",
    "label bove_example -o labels",
    "robustness --pathway bove_example",
]
RUNNER = """
import sys
sys.modules.update(dict.fromkeys(["torch", "torch_geometric", "requests", "antimony", "dask", "distributed"]))
import symbio
from symbio.cli.main import main
assert symbio.__file__.startswith(sys.argv[1])
print("failed:", [command for command in sys.argv[2:] if main(command.split())])
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder)
    return folder


def test_the_wheel_adds_only_its_own_package(installed):
    assert {path.name for path in installed.iterdir() if not path.name.startswith("symbio-")} == {"symbio"}


def test_every_command_that_needs_no_extra_runs_from_the_wheel(installed, tmp_path):
    (tmp_path / "changes.csv").write_text("metabolite,fold change\nf6p,2.5\nfdp,0.4\n")
    words = [sys.executable, "-c", RUNNER, str(installed), *COMMANDS]
    environment = {**os.environ, "PYTHONPATH": str(installed)}
    run = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.stdout.endswith("failed: []\n"), run.stdout[-300:] + run.stderr[-3000:]
