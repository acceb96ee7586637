"""Time every command: python -m experiments.benchmarks.speed [COMMAND]...

Needs symbio's extras, and: pip install psutil problog pysdd orbit-count
The genome-scale models are among the public data. Unless a row says "cached", the cache of models starts empty.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from experiments.benchmarks.speed.cases import CASES
from experiments.benchmarks.speed.peers import CAP, CAPPED
from experiments.benchmarks.speed.worker import WARM_UP, working_on
from experiments.timing import SYMBIO, run_process

ROOT = Path(__file__).resolve().parents[3]
SIZES = ("12", "50", "500", "iML1515", "Recon3D")


@contextmanager
def serving(folder):
    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def calls(kind, command, service, sizes):
    """Return the seconds by case and size. Those of a peer that reached the cap are missing."""
    words = [sys.executable, "-m", "experiments.benchmarks.speed.worker", kind, command, service, *sizes]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode not in (0, CAPPED):
        sys.exit(done.stderr)
    return {(name, size): float(seconds) for name, size, seconds in (x.split("\t") for x in done.stdout.splitlines())}


def figure(number):
    """Write two digits, or a whole number."""
    return f"{number:.{sum(number < limit for limit in (0.01, 0.1, 1, 10))}f}"


def processes(cases, service, sizes):
    runs = {}
    for size in sizes:
        with working_on(service, size):
            for case in cases:
                if case.applies_to(size) and (case.sized or size == sizes[0]):
                    case.prepare()
                    runs[case.title, size] = run_process(SYMBIO, *case.words())
    return runs


def times_row(case, sizes, runs, library):
    cells = []
    for key in ((case.title, size) for size in sizes):
        seconds = [runs[key].seconds] if key in runs else []
        cells.append(" / ".join(map(figure, [*seconds, library[key]] if seconds and key in library else seconds)))
    return [case.title, *cells, f"{max(run.megabytes for (title, _), run in runs.items() if title == case.title):.0f}"]


def peer_row(case, sizes, library, peer):
    """A peer's process ends at the first size that reaches the cap, so the sizes after that are not run."""
    cells = []
    for key in ((case.title, size) for size in sizes if case.applies_to(size)):
        cells.append(figure(peer[key] / library[key]) if key in peer else f">{figure(CAP / library[key])}")
        if key not in peer:
            break
    return [case.title, case.peer_name, *cells, *[""] * (len(sizes) - len(cells))]


def print_header(title, cells):
    print(f"\n{title}\n")
    print_row(cells)
    print_row(["---"] * len(cells))


def print_row(cells):
    print("|" + "|".join(cells) + "|", flush=True)


def time_commands(commands, service, sizes, processes_only):
    print_header("Processor seconds of the process / of the library call", ["Command", *sizes, "Peak, MB"])
    peer_rows = []
    for command in commands:
        cases = [case for case in CASES if case.command == command and any(map(case.applies_to, sizes))]
        library = {} if processes_only else calls("call", command, service, [WARM_UP, *sizes])
        runs = processes(cases, service, sizes)
        for case in cases:
            print_row(times_row(case, sizes, runs, library))
        if library and (rivalled := [case for case in cases if case.peer]):
            peer = calls("peer", command, service, sizes)
            peer_rows += [peer_row(case, sizes, library, peer) for case in rivalled]
    if peer_rows:
        print_header("The peer's call over the library call", ["Command", "Peer", *sizes])
        for row in peer_rows:
            print_row(row)


def main():
    commands = list(dict.fromkeys(case.command for case in CASES))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", metavar="COMMAND", help=f"Some of: {' '.join(commands[1:])}.")
    parser.add_argument("--sizes", nargs="+", default=SIZES, help="Numbers of species, iML1515 or Recon3D.")
    parser.add_argument("--processes-only", action="store_true", help="Leave out the library calls and the peers.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.commands) - set(commands):
        parser.error(f"no such command: {' '.join(sorted(unknown))}")

    compileall.compile_dir(ROOT / "symbio", quiet=1)  # as pip does when it installs
    os.environ.update(PYTHONPATH=str(ROOT), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), serving(folder) as service:
        # A child's peak memory starts from its parent's, so this process loads nothing heavy.
        for size in {WARM_UP, *options.sizes}:
            Path(size).mkdir()
            with chdir(size):
                run_process(sys.executable, "-m", "experiments.benchmarks.speed.inputs", size, options.seed)
        for command in ("report", "discretize"):  # these compile the loops, before anything is timed
            calls("call", command, service, [WARM_UP])
        time_commands(options.commands or commands, service, options.sizes, options.processes_only)


if __name__ == "__main__":
    main()
