"""Time the sampler and predict_changes, from a small pathway to genome scale and from few times to many."""

import resource

import numpy as np

from experiments.data import PUBLIC
from experiments.timing import cpu_seconds
from experiments.training.pulse_cases import read_cases
from symbio.linear_response import predict_changes, sample_kinetics
from symbio.pathway import load


def measure(pathway, measured, steps):
    random, seeds = np.random.default_rng(0), iter(range(steps * 10, steps * 10 + 2))
    ids = random.choice(list(pathway.species_index), measured, replace=False).tolist()
    changes = {species: np.append(0, random.normal(0, 0.3, steps)) for species in ids}

    def predict():
        return predict_changes(pathway, np.arange(steps + 1), changes, stimulus=ids[0], seed=next(seeds))

    sampling, predicting = cpu_seconds(lambda: sample_kinetics(pathway), 2)[0], cpu_seconds(predict, 2)[0]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{pathway.name}: {len(pathway.species)} species, {measured} measured, {steps} times after the baseline:")
    print(f"  sampling {sampling:.2f} s, predicting {predicting:.2f} s, {megabytes:.0f} MB so far")


def main():
    measure(next(case["pathway"] for case in read_cases() if 50 <= len(case["pathway"].species) <= 54), 25, 4)
    core, genome = (load(path, details=False) for path in sorted((PUBLIC / "genome_scale").glob("*.xml*")))
    for steps in (4, 40, 400):
        measure(core, 30, steps)
    measure(genome, 100, 4)


if __name__ == "__main__":
    main()
