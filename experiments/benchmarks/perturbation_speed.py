"""Time `perturb` and `diagnose` as whole processes, beside COBRApy's load of the same model.

    python -m experiments.benchmarks.perturbation_speed     (needs: pip install cobra)

Every process starts with an empty cache. The 200 samples are a study's own, repeated with fresh noise.
"""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.data import PUBLIC
from experiments.timing import SYMBIO, run_process
from symbio.perturbation.ensemble import Responses, draw_ensemble

STUDIES = {"iML1515": ("donati2021", "aroA", "log2fc"), "Recon3D": ("miller2015", "PAH", "z")}


def knock_downs(pathway):
    """Yield random reactions whose fall moves one of their own measured species by 30%, with the fold changes."""
    kinetics, random = draw_ensemble(pathway, 16, seed=99).kinetics, np.random.default_rng(0)
    for number, column in enumerate(random.permutation(len(pathway.reactions))):
        logs = Responses.of(kinetics[[number % len(kinetics)]], column[None]).log_folds(0.2)[0, :, 0]
        rows = random.permutation(len(logs))[: len(logs) // 2]
        if (np.abs(logs * (pathway.stoichiometry[:, column] != 0))[rows] > 0.3).any():
            folds = np.exp(logs + random.normal(0, 0.03, len(logs))).tolist()
            yield pathway.reactions[column].id, {pathway.species[row].id: folds[row] for row in rows}


def samples(study, count):
    with gzip.open(PUBLIC / "cases/knockdown.jsonl.gz") as lines:
        cases = [case for case in map(json.loads, lines) if case["study"] == study]
    table = pd.DataFrame({f"P{n:03}": cases[n % len(cases)]["values"] for n in range(count)})
    table = table if cases[0]["measure"] == "z" else np.log2(table)
    return (table + np.random.default_rng(0).normal(0, 0.1, table.shape)).rename_axis("metabolite")


def main():
    for name, (study, gene, unit) in STUDIES.items():
        model = PUBLIC / f"genome_scale/{name}.xml.gz"
        peer = run_process(sys.executable, "-c", "import cobra, sys; cobra.io.read_sbml_model(sys.argv[1])", model)
        print(f"COBRApy loads {name}: {peer.seconds:.1f} s, {peer.megabytes:.0f} MB")
        for count in (0, 1, 200):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["SYMBIO_CACHE"], words = folder, ("perturb", "--gene", gene, "--fold", 0.1)
                if count:
                    samples(study, count).to_csv(data := Path(folder, "changes.csv"))
                    words = ("diagnose", "--data", data, "--unit", unit)
                run = run_process(SYMBIO, *words, "--pathway", model, "--json")
            print(
                f"    {words[0]} {count or gene}: {run.seconds:.1f} s, {run.seconds / peer.seconds:.2f} of that load, "
                f"{run.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
