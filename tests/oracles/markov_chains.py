"""Concentrations with known levels."""

import numpy as np

from symbio.measurements import Measurements, Series


def generate(count, metabolites, times, seed=0):
    """Return log concentrations and their true levels, from chains that each have their own sticky transitions."""
    random = np.random.default_rng(seed)
    means, deviations = np.cumsum(random.uniform(0.9, 1.6, count)) - 3, random.uniform(0.15, 0.3, count)
    moves = (0.7 * np.eye(count) + 0.3 * random.dirichlet(np.ones(count), (metabolites, count))).cumsum(axis=2)
    states = np.empty((metabolites, times), dtype=int)
    states[:, 0] = random.integers(count, size=metabolites)
    for time in range(1, times):
        rows = moves[np.arange(metabolites), states[:, time - 1], :-1]
        states[:, time] = (rows < random.random((metabolites, 1))).sum(axis=1)
    return random.normal(means[states], deviations[states]), states


def as_measurements(logs):
    times = np.arange(logs.shape[1], dtype=float)
    return Measurements(tuple(Series(f"m{row}", times, np.exp(values), "mM") for row, values in enumerate(logs)))
