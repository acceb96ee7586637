"""A whole process ends without a word from what is torn down."""

import subprocess
import sys


def test_nothing_is_raised_as_the_process_ends():
    command = [sys.executable, "-m", "symbio", "abduce", "--pathway", "ecoli_glycolysis"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Traceback" not in run.stderr
