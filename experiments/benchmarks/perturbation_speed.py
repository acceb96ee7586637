"""Time `perturb` and `diagnose` as whole processes, from a toy to a genome, beside COBRApy's load of that genome.

    python -m experiments.benchmarks.perturbation_speed     (needs: pip install cobra)

Each diagnosis is of a fivefold fall in one rate, under kinetics that the ranking does not draw, with half of the
species measured.
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

from experiments.data import PUBLIC
from experiments.timing import SYMBIO, cpu_seconds, run_process
from symbio.pathway import Pathway, Reaction, Species, load
from symbio.perturbation import diagnose, perturb
from symbio.perturbation.ensemble import Responses, draw_ensemble

GENOME = PUBLIC / "genome_scale/iJO1366.xml.gz"


def knock_downs(pathway):
    """Yield random reactions whose fall moves one of their own measured species by 30%, with the fold changes."""
    kinetics, random = draw_ensemble(pathway, 16, seed=99).kinetics, np.random.default_rng(0)
    for number, column in enumerate(random.permutation(len(pathway.reactions))):
        logs = Responses.of(kinetics[[number % len(kinetics)]], column[None]).log_folds(0.2)[0, :, 0]
        rows = random.permutation(len(logs))[: len(logs) // 2]
        if (np.abs(logs * (pathway.stoichiometry[:, column] != 0))[rows] > 0.3).any():
            folds = np.exp(logs + random.normal(0, 0.03, len(logs))).tolist()
            yield pathway.reactions[column].id, {pathway.species[row].id: folds[row] for row in rows}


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
            _, folds = next(knock_downs(pathway))
            data.write_text("species,fold\n" + "".join(f"{key},{fold}\n" for key, fold in folds.items()))
            for words in (
                ("perturb", "--reaction", reaction),
                ("perturb", "--reaction", reaction, "--method", "propagation"),
                ("diagnose", "--data", data),
            ):
                run = run_process(SYMBIO, *words, "--pathway", source, "--json")
                print(
                    f"{pathway.name}, {words[0]} {' '.join(words[3:])}: {run.seconds:.2f} s, "
                    f"{run.seconds / peer.seconds:.2f} of COBRApy's load, {run.megabytes:.0f} MB"
                )
    for reaction, folds in islice(knock_downs(pathway), 12):
        ranks = {one.reaction: one.rank for one in diagnose(pathway, folds).candidates}
        print(f"{pathway.name}: {reaction} is ranked {ranks.get(reaction)}")
    for size in (20, 200, 2000, 20_000):
        pathway = ladder(size)
        print(f"one reaction among {size} species: {cpu_seconds(lambda p=pathway: perturb(p, 'R5'))[0]:.2f} s")


if __name__ == "__main__":
    main()
