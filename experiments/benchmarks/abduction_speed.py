"""Time abduction under the published rules: beside ProbLog with PySDD, at ten times the size, and with restarts.

Needs `pip install problog pysdd`. ProbLog is stopped after 100 s of processor time.
"""

import json
import resource
import sys
import tempfile
from pathlib import Path

from experiments.tables import print_table
from experiments.timing import SYMBIO, run_process
from symbio.pathway import save
from tests.oracles.published_rules import problog_answers, problog_program, random_pathway

PROBLOG_LIMIT = 100
SHAPES = {"local links": {"reach": 10}, "links anywhere": {"reach": 10**6}}


def problog_seconds(pathway, folder):
    """Ask only for the starting levels, which is less than symbio gives."""
    program = Path(folder, "program.pl")
    program.write_text(problog_program(pathway, [0.25, 0.25, 0.5], steps=(0,)))
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    try:
        return run_process(sys.executable, "-m", __spec__.name, program).seconds, ""
    except RuntimeError:
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before, "unfinished at "


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for shape, options in SHAPES.items():
            for size in (300, 1000, 10_000):
                pathway, path = random_pathway(size, seed=2, **options), Path(folder, "pathway.lp")
                save(pathway, path)
                run = run_process(SYMBIO, "abduce", "--pathway", path, "--encoding", "michaelis_menten", "--json")
                answer = json.loads(run.out, parse_int=str)
                peer = ("-", "-")
                if size <= 1000:
                    seconds, state = problog_seconds(pathway, folder)
                    peer = f"{state}{seconds:.1f}", f"{'over ' * bool(state)}{seconds / run.seconds:.0f}"
                rows.append(
                    (shape, size, len(answer["count"]), answer["exact"], run.seconds, round(run.megabytes), *peer)
                )
    print_table(("pathway", "species", "digits in count", "exact", "seconds", "MB", "ProbLog, s", "ratio"), rows)

    demo = [SYMBIO, "abduce", "--pathway", "ecoli_glycolysis"]
    plain, restarted = (
        min(run_process(*demo, *x).seconds for _ in range(3)) for x in ([], ["--ranking", "independent"])
    )
    print(f"\nThe demo takes {plain:.2f} s, and {restarted / plain:.2f} times that with 10,000 restarts.")


if __name__ == "__main__":
    if sys.argv[1:]:
        resource.setrlimit(resource.RLIMIT_CPU, (PROBLOG_LIMIT, PROBLOG_LIMIT))
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        problog_answers(Path(sys.argv[1]).read_text(), "sdd")
    else:
        main()
