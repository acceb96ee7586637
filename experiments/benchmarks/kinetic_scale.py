"""Time `symbio abduce` with the kinetic encoding at genome scale, and with ten times the steps."""

import tempfile
from pathlib import Path

import numpy as np

from experiments.data import PUBLIC
from experiments.timing import SYMBIO, run_process
from symbio.cli.terminal import print_table
from symbio.files.writing import write_csv
from symbio.pathway import load

RUNS = [
    ("e_coli_core.xml", 30, 5),
    ("iJO1366.xml.gz", 100, 5),
    ("e_coli_core.xml", 30, 50),
]


def write_courses(pathway, measured, times, path):
    """Write smooth, random time courses for some species that are not currency."""
    random, clock = np.random.default_rng(0), np.linspace(0, 100, times)
    names = random.choice(sorted(pathway.species_index.keys() - pathway.currency), measured, replace=False).tolist()
    sizes, delays = random.normal(0, 0.6, measured), random.uniform(10, 80, measured)
    courses = np.exp(sizes * (1 - np.exp(-clock[:, None] / delays)) + random.normal(0, 0.03, (times, measured)))
    write_csv([{"time": t, **dict(zip(names, row, strict=True))} for t, row in zip(clock, courses, strict=True)], path)


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, measured, times in RUNS:
            model, data = PUBLIC / "genome_scale" / name, Path(folder, "data.csv")
            write_courses(load(model), measured, times, data)
            run = run_process(SYMBIO, "abduce", "--pathway", model, "--data", data, "--steps", times, "--json")
            first = rows[0][3] if rows else run.seconds
            rows.append((name, measured, times, run.seconds, run.seconds / first, round(run.megabytes)))
    print_table(("pathway", "measured", "steps", "seconds", "ratio to the first", "MB"), rows)


if __name__ == "__main__":
    main()
