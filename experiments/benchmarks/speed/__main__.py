"""Time every command: python -m experiments.benchmarks.speed [COMMAND]...

Needs symbio's extras, and: pip install psutil problog pysdd orbit-count
The genome-scale models are among the public data. Each process starts with an empty cache of models.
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
from experiments.benchmarks.speed.worker import working_on
from experiments.timing import SYMBIO, run_process

ROOT = Path(__file__).resolve().parents[3]
HEADER = ("Command", "Process, s", "Peak, MB", "Library call, s", "Peer", "Peer's call, s")
WARM_UP = "11"
"""The size on which the library is first called, to pay for the imports."""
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


def figure(seconds):
    return f"{seconds:.{sum(seconds < limit for limit in (0.001, 0.01, 1, 10))}f}"


def peer_figures(case, seconds, sizes):
    finished = [figure(seconds[case.name, size]) for size in sizes if (case.name, size) in seconds]
    return [*finished, f">{CAP}", *["-"] * len(sizes)][: len(sizes)]


def rows(command, service, sizes, processes_only):
    cases = [case for case in CASES if case.command == command]
    generated = [size for size in sizes if size.isdigit()]
    library = {} if processes_only else calls("call", command, service, [WARM_UP, *sizes])
    with_peers = not processes_only and any(case.peer for case in cases)
    peer = calls("peer", command, service, generated) if with_peers else {}
    runs = {case: {} for case in cases}
    for size in sizes:
        with working_on(service, size):
            for case in cases:
                if case.applies_to(size) and (case.sized or not runs[case]):
                    case.before()
                    os.environ["SYMBIO_CACHE"] = tempfile.mkdtemp(dir=Path.cwd())
                    runs[case][size] = run_process(SYMBIO, *case.words())
    for case, by_size in runs.items():
        columns = (
            [f"`{case.name}`"],
            [figure(run.seconds) for run in by_size.values()],
            [f"{run.megabytes:.0f}" for run in by_size.values()],
            [figure(library[case.name, size]) for size in by_size if (case.name, size) in library],
            [case.peer_name] * with_peers,
            peer_figures(case, peer, generated) if case.peer and with_peers else [],
        )
        yield [" / ".join(column) for column in columns]


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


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
        calls("call", "report", service, [WARM_UP])  # fills Numba's cache before anything is timed
        print(f"Each cell: {' / '.join(options.sizes)}.\n")
        print_row(HEADER)
        print_row(["---"] * len(HEADER))
        for command in options.commands or commands:
            for row in rows(command, service, options.sizes, options.processes_only):
                print_row(row)


if __name__ == "__main__":
    main()
