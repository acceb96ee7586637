"""Time `suggest` and `crosscheck` as whole processes, beside `abduce` on the same input."""

import json
import tempfile
from pathlib import Path

from experiments.benchmarks.kinetic_scale import write_courses
from experiments.data import PUBLIC
from experiments.timing import SYMBIO, run_process
from symbio.pathway import load

COMMANDS = (["abduce"], ["suggest"], ["suggest", "--method", "worlds"], ["crosscheck", "--groups", "3"])


def main():
    with tempfile.TemporaryDirectory() as folder:
        inputs = {"yeast_glycolysis": ["yeast_glycolysis", "--data", "yeast_glycolysis/pulse.csv"]}
        for name, measured in (("e_coli_core.xml", 30), ("iJO1366.xml.gz", 100)):
            model, data = PUBLIC / "genome_scale" / name, Path(folder, f"{measured}.csv")
            write_courses(load(model), measured, 5, data)
            inputs[name] = [model, "--data", data]
        for name, words in inputs.items():
            for command in COMMANDS:
                run = run_process(SYMBIO, *command, "--pathway", *words, "--json")
                ranked = len(json.loads(run.out).get("suggestions", ())) or "no"
                print(name, *command, f"{run.seconds:.1f} s, {run.megabytes:.0f} MB, {ranked} ranked", flush=True)


if __name__ == "__main__":
    main()
