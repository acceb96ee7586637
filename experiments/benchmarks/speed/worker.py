"""Time a command's library calls or its peers in a process of their own, and print a line for each as it ends."""

import multiprocessing
import os
import shutil
import sys
import tempfile
from contextlib import chdir, contextmanager
from functools import partial

import psutil

from experiments.benchmarks.speed.cases import CASES
from experiments.timing import cpu_seconds

WARM_UP = "11"
"""The size on which the library is first called, to pay for the imports."""


@contextmanager
def working_on(service, size):
    """Work in a fresh copy of one size's inputs. `service` is the local server that stands in for BioModels."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(size, folder, dirs_exist_ok=True)
        os.environ.update(SYMBIO_BIOMODELS_URL=f"{service}/{size}", no_proxy="127.0.0.1")
        with chdir(folder):
            yield


def simulator_seconds():
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def library_seconds(case):
    before = simulator_seconds()
    return cpu_seconds(case.call)[0] + simulator_seconds() - before


def in_a_fork(work):
    """Do it in a copy of this process, so that no later call finds what this one kept in memory."""
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    if child.exitcode:
        sys.exit(child.exitcode)


def main(kind, command, service, *sizes):
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # peers print

    def answer(case, size):
        seconds = case.peer() if kind == "peer" else library_seconds(case)
        print(case.title, size, seconds, sep="\t", file=answers, flush=True)

    for size in sizes:
        with working_on(service, size):
            cases = [
                case for case in CASES if case.command == command and getattr(case, kind) and case.applies_to(size)
            ]
            for case in cases:
                case.prepare()
                if size == WARM_UP or len(cases) == 1:
                    answer(case, size)
                else:
                    in_a_fork(partial(answer, case, size))


if __name__ == "__main__":
    main(*sys.argv[1:])
