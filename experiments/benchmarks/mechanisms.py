"""On the regulation cases: does `test` know the sign, does the first claim help, and what does `discover` cost?

    python -m experiments.benchmarks.mechanisms signs|held_out|time [--every N]

signs     The true claim is weighed beside the same claim with the other sign.
held_out  `discover`'s first claim is weighed, for the held-out error with and without it.
time      Whole processes: `discover` on all pulses against `abduce` on the same table.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import symbio
from experiments.training.mechanism_cases import regulation_cases


def signs(case):
    opposite = case.truth._replace(kind="inhibitor" if case.truth.kind == "activator" else "activator")
    true, false = symbio.weigh(case.pathway, case.measurements, [case.truth.text, opposite.text]).claims
    return {
        "true_preferred": true.log_bayes_factor > false.log_bayes_factor,
        "true_supported": true.verdict == "supported",
        "true_refuted": true.verdict == "refuted",
        "opposite_supported": false.verdict == "supported",
        "opposite_refuted": false.verdict == "refuted",
    }


def held_out(case):
    first = symbio.discover(case.pathway, case.measurements).claims[0]
    (claim,) = symbio.weigh(case.pathway, case.measurements, first).claims
    lowered = claim.error_with < claim.error_without
    figures = {"lowered": lowered, "error_without": claim.error_without, "error_with": claim.error_with}
    return figures | ({"lowered_when_likely": lowered} if first.probability > 0.5 else {})


def time(case):
    with tempfile.TemporaryDirectory() as folder:
        symbio.save(case.pathway, Path(folder, "pathway.lp"))
        table = case.measurements.to_frame()
        table.assign(stimulus=table.condition.map(case.measurements.stimuli)).to_csv(
            Path(folder, "data.csv"), index=False
        )
        abduce, discover = (_seconds(command, folder) for command in ("abduce", "discover"))
    print(f"{case.name}: {len(case.pathway.species)} species, {discover:.1f} s, {discover / abduce:.1f} times abduce")
    return {"discover_seconds": discover, "times_abduce": discover / abduce}


def _seconds(command, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    words = [sys.executable, "-m", "symbio", command, "--pathway", "pathway.lp", "--data", "data.csv", "--json"]
    subprocess.run(words, cwd=folder, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    tasks = {task.__name__: task for task in (signs, held_out, time)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--every", type=int, default=1, help="take every Nth of the cases that lack a regulator")
    options = parser.parse_args()
    cases, scores = [case for case in regulation_cases() if case.truth][:: options.every], defaultdict(dict)
    for case in cases:
        figures = tasks[options.task](case)
        print(case.name, figures, file=sys.stderr, flush=True)
        for name, value in figures.items():
            scores[name].setdefault(case.family, []).append(value)
    means = {name: np.mean([np.mean(each) for each in families.values()]) for name, families in scores.items()}
    print(json.dumps({"cases": len(cases), **{name: round(float(mean), 3) for name, mean in means.items()}}))


if __name__ == "__main__":
    main()
