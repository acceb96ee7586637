"""Lays out the maps of the curated BioModels, and counts what makes a map hard to read.

python -m experiments.benchmarks.report_layout [EVERY]
"""

import sys
import time

import numpy as np

from experiments.data import PUBLIC
from symbio.errors import InputError
from symbio.pathway import load
from symbio.report.scenes.svg import as_svg
from tests.oracles.maps import crossings, draw, lines_of, overlaps


def main(every=1):
    draw(load("bove_example"))  # loads the compiled code
    rows = []
    for path in sorted(PUBLIC.glob("biomodels/BIOMD*"))[::every]:
        try:
            pathway = load(path)
        except InputError:
            continue
        start = time.process_time()
        drawing = draw(pathway)
        as_svg(drawing.scene(0))
        seconds = time.process_time() - start
        rows.append((len(pathway.species), len(lines_of(drawing)), crossings(drawing), overlaps(drawing), seconds))
    table = np.array(rows)
    print("species  models  overlapping boxes  no crossing  crossings a line  median s  most s")
    for low, high in ((0, 10), (11, 30), (31, 10_000)):
        _, lines, crossed, overlapping, seconds = table[(low <= table[:, 0]) & (table[:, 0] <= high)].T
        print(
            f"{low}-{high}  {len(lines)}  {overlapping.sum():.0f}  {np.mean(crossed == 0):.0%}  "
            f"{crossed.sum() / lines.sum():.2f}  {np.median(seconds):.2f}  {seconds.max():.2f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
