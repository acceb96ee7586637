"""Time `symbio label` against the paper's 100 runs a species in a plain libRoadRunner loop, and compare their labels.

Both start from the files. The loop is timed inside this process; symbio is timed as a whole program, with its child.
"""

import argparse
import os
import random
import tempfile
from functools import partial
from itertools import islice

import numpy as np
import roadrunner

from experiments.data import PUBLIC
from experiments.tables import print_table
from experiments.timing import SYMBIO, cpu_seconds, run_process
from symbio.files.documents import read_bytes
from symbio.simulation import read_labels

MOST_STEPS_TIMES_SPECIES_SQUARED = 3e6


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
    """Draw models that the plain loop labels rightly (it ignores initial assignments) and within about a minute."""
    paths = sorted((PUBLIC / "biomodels").glob("*.xml.gz"))
    random.Random(seed).shuffle(paths)
    return list(islice(filter(suits_the_loop, paths), count))


def suits_the_loop(path):
    text = read_bytes(path).decode()
    species = text.count("<species ")
    if not 0 < species <= 200 or "<reaction " not in text or "<initialAssignment" in text:
        return False
    try:
        runner = roadrunner.RoadRunner(text)
        runner.simulate(0, 250, 2)
    except RuntimeError:
        return False
    return runner.integrator.getStatistics()["num_steps"] * species**2 <= MOST_STEPS_TIMES_SPECIES_SQUARED


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ["SUNLOGGER_WARNING_FILENAME"] = os.environ["SUNLOGGER_ERROR_FILENAME"] = os.devnull
    roadrunner.Logger.disableLogging()
    paths = sample(options.models, options.seed)
    loops = {path: cpu_seconds(partial(hundred_runs, path)) for path in paths}
    quick = [path for path in paths if loops[path][0] < 1]
    groups = {"all": paths, "the loop takes under 1 s": quick, "1 s or more": [p for p in paths if p not in quick]}
    rows = [[name, len(group), *compare(group, loops)] for name, group in groups.items() if group]
    print_table(["models", "count", "loop (s)", "symbio (s)", "ratio", "pairs", "same label", "r within 0.01"], rows)


def compare(paths, loops):
    expected = {path.name.split(".")[0]: loops[path][1] for path in paths}
    with tempfile.TemporaryDirectory() as folder:
        seconds = run_process(SYMBIO, "label", *paths, "--no-effects", "-o", folder).seconds
        compared = [
            (pair.r, expected[labels.id][pair[:2]])
            for labels in read_labels(folder)
            for pair in labels.pairs()
            if pair.r is not None and np.isfinite(expected[labels.id].get(pair[:2], np.nan))
        ]
    ours, theirs = np.array(compared).T
    same, close = np.mean((ours > 0.5) == (theirs > 0.5)), np.mean(np.abs(ours - theirs) <= 0.01)
    loop_seconds = sum(loops[path][0] for path in paths)
    return loop_seconds, seconds, loop_seconds / seconds, len(ours), f"{same:.2%}", f"{close:.2%}"


if __name__ == "__main__":
    main()
