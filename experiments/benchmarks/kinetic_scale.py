"""Time `abduce`, `crosscheck` and `suggest` as whole processes, beside libSBML's parse of the same file.

Each command runs with an empty cache, and `abduce` again with the model cached.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from experiments.data import PUBLIC
from experiments.timing import SYMBIO, run_process
from experiments.training.measured_studies import read_cases
from symbio.files.writing import write_csv
from symbio.pathway import load

RUNS = [
    ("e_coli_core.xml", 30, 5),
    ("e_coli_core.xml", 30, 50),
    ("iJO1366.xml.gz", 80, 5),
    ("Recon3D.xml.gz", 80, 5),
]


def write_courses(pathway, measured, times, path):
    """Write smooth, random time courses for metabolites that labs commonly measure, or else for any."""
    random, clock = np.random.default_rng(0), np.linspace(0, 100, times)
    common = {f"M_{name}_c" for case in read_cases("recovery") for name in case["measured"]}
    candidates = sorted(common & pathway.species_index.keys() or pathway.species_index)
    names = random.choice(candidates, measured, replace=False).tolist()
    sizes, delays = random.normal(0, 0.6, measured), random.uniform(10, 80, measured)
    courses = np.exp(sizes * (1 - np.exp(-clock[:, None] / delays)) + random.normal(0, 0.03, (times, measured)))
    write_csv([{"time": t, **dict(zip(names, row, strict=True))} for t, row in zip(clock, courses, strict=True)], path)


def main():
    for name, measured, times in RUNS:
        with tempfile.TemporaryDirectory() as folder:
            model, data = PUBLIC / "genome_scale" / name, Path(folder, "data.csv")
            write_courses(load(model), measured, times, data)
            parse = run_process(sys.executable, "-c", "import libsbml, sys; libsbml.readSBML(sys.argv[1])", model)
            print(f"{name}, {measured} measured at {times} times; libSBML parses it in {parse.seconds:.2f} s")
            for command, cache in (("abduce", 1), ("abduce", 1), ("crosscheck", 2), ("suggest", 3)):
                os.environ["SYMBIO_CACHE"] = f"{folder}/{cache}"
                run = run_process(SYMBIO, command, "--pathway", model, "--data", data, "--steps", times, "--json")
                print(
                    f"  {command}: {run.seconds:.2f} s, {run.seconds / parse.seconds:.1f} times, {run.megabytes:.0f} MB"
                )


if __name__ == "__main__":
    main()
