"""Time `symbio label` against the paper's 100 runs a species in a plain libRoadRunner loop, and compare their labels.

Both start from the files. The loop is timed inside this process; symbio is timed as a whole program, with its child.
"""

import argparse
import os
import random
import tempfile

import numpy as np
import roadrunner

from experiments.timing import SHARED, SYMBIO, cpu_seconds, run_process
from symbio.files import read_bytes
from symbio.simulation import read_labels

MOST_SPECIES = 60


def hundred_runs(path):
    """Return r for each pair of a species that starts above zero and a species that reactions change."""
    runner = roadrunner.RoadRunner(read_bytes(path).decode())
    outputs = runner.model.getFloatingSpeciesIds()
    runner.timeCourseSelections = [f"[{key}]" for key in outputs]
    starts = {key: runner[f"[{key}]"] for key in (*outputs, *runner.model.getBoundarySpeciesIds())}
    reference = np.array(runner.simulate(0, 250, 2))[-1]
    values = {}
    for key, start in starts.items():
        if not start or key in runner.getAssignmentRuleIds():
            continue
        ends = []
        try:
            for factor in np.linspace(0.8, 1.2, 100):
                runner.resetAll()
                runner[f"[{key}]"] = start * factor
                ends.append(runner.simulate(0, 250, 2)[-1])
        except RuntimeError:
            continue
        with np.errstate(all="ignore"):
            r = 1 - np.minimum(1, np.ptp(ends, axis=0) / np.abs(reference) / 0.4)
        values |= {(key, output): value for output, value in zip(outputs, r.round(4), strict=True)}
    return values


def sample(count, seed):
    """Draw models that the plain loop can label in reasonable time: it ignores initial assignments, and can hang."""
    paths = sorted((SHARED / "data/biomodels").glob("*.xml.gz"))
    random.Random(seed).shuffle(paths)
    for path in paths:
        text = read_bytes(path).decode()
        if not count:
            return
        if 0 < text.count("<species ") <= MOST_SPECIES and "<reaction " in text and "<initialAssignment" not in text:
            try:
                runner = roadrunner.RoadRunner(text)
                runner.simulate(0, 250, 2)
            except RuntimeError:
                continue
            count -= 1
            yield path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ["SUNLOGGER_WARNING_FILENAME"] = os.environ["SUNLOGGER_ERROR_FILENAME"] = os.devnull
    roadrunner.Logger.disableLogging()
    paths = list(sample(options.models, options.seed))
    loop_seconds, expected = cpu_seconds(lambda: {p.name.split(".")[0]: hundred_runs(p) for p in paths})
    with tempfile.TemporaryDirectory() as folder:
        seconds = run_process(SYMBIO, "label", *paths, "--no-effects", "-o", folder).seconds
        compared = [
            (pair.r, expected[labels.id][pair[:2]])
            for labels in read_labels(folder)
            for pair in labels.pairs()
            if pair.r is not None and np.isfinite(expected[labels.id].get(pair[:2], np.nan))
        ]
    ours, theirs = np.array(compared).T
    print(f"{len(paths)} models: the loop took {loop_seconds:.1f} s and symbio {seconds:.2f} s of processor time")
    print(f"{loop_seconds / seconds:.1f} times faster")
    print(f"{len(ours):,} pairs: {np.mean((ours > 0.5) == (theirs > 0.5)):.2%} have the same label")
    print(f"and {np.mean(np.abs(ours - theirs) <= 0.01):.2%} have r within 0.01")


if __name__ == "__main__":
    main()
