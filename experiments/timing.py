"""How the benchmarks time a call or a process."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SYMBIO = str(Path(sys.executable).with_name("symbio"))


def cpu_seconds(call, repeats=1):
    """Return the least processor time that a call took, and its result. Other work on the machine barely moves it."""
    best = float("inf")
    for _ in range(repeats):
        started = time.process_time()
        result = call()
        best = min(best, time.process_time() - started)
    return best, result


@dataclass
class Process:
    seconds: float
    """Processor time, with that of its children."""
    megabytes: float
    out: str


def run_process(*words):
    """Run a command to its end; return its processor time, peak memory and output."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = subprocess.Popen([str(word) for word in words], stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        out.seek(0)
        err.seek(0)
        if status:
            raise RuntimeError(f"{words} failed: {err.read()[-500:]}")
        return Process(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())
