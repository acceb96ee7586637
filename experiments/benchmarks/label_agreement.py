"""Compare simulated robustness labels and reaction effects with the benchmark's truth, and sort out the differences."""

import argparse
import gzip
import json
import os
import tempfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import roadrunner

from experiments.data import CASES, PUBLIC
from symbio.files.documents import read_bytes
from symbio.pathway import load
from symbio.simulation import label, reaction_effects


def cases_of(task):
    with gzip.open(CASES / f"{task}.jsonl.gz") as stream:
        return [json.loads(line) for line in stream]


def file_of(case):
    return PUBLIC / f"biomodels/{case['name'].split('.')[0]}.xml.gz"


@cache
def plain_sweep(path, key, points, as_initial_value):
    """Return r for each output from plain libRoadRunner, which recompiles the model to set an initial value."""
    runner = roadrunner.RoadRunner(read_bytes(path).decode())
    runner.integrator.relative_tolerance = 1e-8
    outputs = runner.model.getFloatingSpeciesIds()
    start, ends = runner[f"[{key}]"], []
    for factor in np.linspace(0.8, 1.2, points):
        runner.resetAll()
        runner[f"init([{key}])" if as_initial_value else f"[{key}]"] = start * factor
        ends.append(runner.simulate(0, 250, 51, [f"[{output}]" for output in outputs])[-1])
    with np.errstate(all="ignore"):
        return dict(
            zip(outputs, 1 - np.minimum(1, np.ptp(ends, axis=0) / np.abs(ends[points // 2]) / 0.4), strict=True)
        )


def cause_of_difference(path, pair, truth):
    def agrees(points, as_initial_value):
        return (plain_sweep(path, pair.input, points, as_initial_value)[pair.output] > 0.5) == pair.robust

    if pair.r is None:
        return f"undetermined here: {pair.reason}"
    if abs(pair.r - truth) < 0.01:
        return "the two values are within 0.01, on either side of 0.5"
    try:
        if agrees(5, as_initial_value=False):
            return "a fresh libRoadRunner at a tighter tolerance agrees with symbio"
        if agrees(5, as_initial_value=True):
            return "initial assignments follow the input: libRoadRunner's init() agrees with symbio"
        if agrees(101, as_initial_value=False):
            return "five points miss part of the range: 101 points agree with symbio"
    except RuntimeError:
        return "plain libRoadRunner fails on it"
    return "unexplained"


def compare_robustness(folder):
    cases = {file_of(case).name.split(".")[0]: case for case in cases_of("robustness")}
    batch = label(map(file_of, cases.values()), folder, with_effects=False)
    same, causes = 0, defaultdict(Counter)
    for labels in batch.labels():
        case, pairs = cases[labels.id], {pair[:2]: pair for pair in labels.pairs()}
        for key, output, truth in case["truth"]:
            if (pair := pairs.get((key, output))) is None:
                causes[f"undetermined here: {labels.robustness}"][labels.id] += 1
            elif pair.robust == (truth > 0.5):
                same += 1
            else:
                causes[cause_of_difference(file_of(case), pair, truth)][labels.id] += 1
    total = sum(len(case["truth"]) for case in cases.values())
    print(f"Robustness: {same:,} of {total:,} labels are the same ({same / total:.2%}), in {len(cases)} models")
    print_causes(causes)


def compare_effects():
    same, causes = 0, defaultdict(Counter)
    for case in cases_of("perturbation"):
        pathway = load(file_of(case), details=False)
        found = reaction_effects(pathway, sorted({row[0] for row in case["truth"]}), case["fold"])
        effects = {effect[:2]: effect for effect in found.effects}
        for reaction, species, truth in case["truth"]:
            effect = effects[reaction, species]
            if effect.log_fold is None:
                causes[f"undetermined here: {effect.reason.split(' (still')[0]}"][pathway.name] += 1
            elif abs(effect.log_fold - truth) > 0.01:
                causes["another value"][pathway.name] += 1
            else:
                same += 1
    total = same + sum(models.total() for models in causes.values())
    print(f"Effects: {same:,} of {total:,} log fold changes are within 0.01 ({same / total:.2%})")
    print_causes(causes)


def print_causes(causes):
    for cause, models in sorted(causes.items(), key=lambda item: -item[1].total()):
        print(f"{models.total():6}  {cause} ({', '.join(f'{name[-4:]}: {n}' for name, n in models.most_common())})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("robustness", "effects"))
    parser.add_argument("--labels", type=Path, help="a folder in which to keep the labels, or to resume them")
    options = parser.parse_args()
    os.environ["SUNLOGGER_WARNING_FILENAME"] = os.environ["SUNLOGGER_ERROR_FILENAME"] = os.devnull
    roadrunner.Logger.disableLogging()
    if options.only != "effects":
        with tempfile.TemporaryDirectory() as scratch:
            compare_robustness(options.labels or scratch)
    if options.only != "robustness":
        compare_effects()


if __name__ == "__main__":
    main()
