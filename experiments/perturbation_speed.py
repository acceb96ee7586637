"""Time `perturb` and `diagnose` as whole processes, from a toy to a genome, beside COBRApy's load of that genome.

    python -m experiments.perturbation_speed     (needs: pip install cobra)

Each diagnosis is of a fivefold fall in one rate, under kinetics that the ranking does not draw, with half of the
species measured.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from experiments.timing import SHARED, SYMBIO, cpu_seconds, run_process
from symbio.pathway import Pathway, Reaction, Species, load
from symbio.perturbation import perturb
from symbio.perturbation.ensemble import Responses, draw_ensemble

GENOME = SHARED / "data/genome_scale/iJO1366.xml.gz"


def write_changes(pathway, reaction, path):
    kinetics, random = draw_ensemble(pathway, 8, seed=99).kinetics, np.random.default_rng(0)
    logs = Responses.of(kinetics, np.array([pathway.reaction_index[reaction]])).log_folds(0.2)[..., 0]
    logs = logs[np.argsort((np.abs(logs) > 0.05).sum(1))[len(logs) // 2]] + random.normal(0, 0.03, logs.shape[1])
    rows = random.permutation(len(logs))[: len(logs) // 2]
    path.write_text("species,lnFC\n" + "".join(f"{pathway.species[row].id},{logs[row]:.4f}\n" for row in rows))


def ladder(size):
    """Return a chain in which each species also drains, and inhibits the step three before it."""
    names = [f"S{number}" for number in range(size)]
    steps = [
        Reaction(f"R{n}", ((names[n - 1], 1),) if n else (), ((name, 1),), n % 2 == 1, (), tuple(names[n + 3 : n + 4]))
        for n, name in enumerate(names)
    ]
    exchanges = [Reaction(f"E{name}", ((name, 1),), reversible=True) for name in names[::5]]
    return Pathway("ladder", tuple(map(Species, names)), (*steps, *exchanges))


def main():
    peer = run_process(sys.executable, "-c", "import cobra, sys; cobra.io.read_sbml_model(sys.argv[1])", GENOME)
    print(f"COBRApy loads iJO1366: {peer.seconds:.2f} s, {peer.megabytes:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        for source, reaction in (("ecoli_glycolysis", "PFK"), (GENOME, "R_PFK")):
            pathway, data = load(source), Path(folder, "changes.csv")
            write_changes(pathway, reaction, data)
            for words in (
                ("perturb", "--reaction", reaction),
                ("perturb", "--reaction", reaction, "--method", "propagation"),
                ("diagnose", "--data", data),
            ):
                run = run_process(SYMBIO, *words, "--pathway", source, "--json")
                ranks = {one["reaction"]: one["rank"] for one in json.loads(run.out).get("candidates", ())}
                print(
                    f"{pathway.name}, {words[0]} {' '.join(words[3:])}: {run.seconds:.2f} s, "
                    f"{run.seconds / peer.seconds:.2f} of COBRApy's load, {run.megabytes:.0f} MB"
                    + (f", true reaction ranked {ranks.get(reaction)}" if ranks else "")
                )
    for size in (20, 200, 2000, 20_000):
        pathway = ladder(size)
        print(f"one reaction among {size} species: {cpu_seconds(lambda p=pathway: perturb(p, 'R5'))[0]:.2f} s")


if __name__ == "__main__":
    main()
