import numpy as np
import pytest

from symbio.pathway import Pathway, Reaction, Species
from symbio.robustness.dataset import Dataset, Example
from symbio.robustness.graph import Graph


def _random_pathway(seed, size=7):
    random = np.random.default_rng(seed)
    ids = [f"S{number}" for number in range(size)]

    def some(most):
        return tuple(random.choice(ids, random.integers(most + 1), replace=False).tolist())

    def side():
        return tuple((key, int(random.choice([1, 1, 2]))) for key in some(2))

    reactions = tuple(
        Reaction(f"R{number}", side(), side(), bool(random.random() < 0.3), some(1), some(1)) for number in range(size)
    )
    return Pathway(f"random{seed}", tuple(Species(key, fixed=bool(random.random() < 0.15)) for key in ids), reactions)


@pytest.fixture(scope="session")
def random_pathway():
    return _random_pathway


@pytest.fixture(scope="session")
def toy_data():
    """An output is robust here unless it is the input's direct neighbour."""
    examples = []
    for seed in range(12):
        graph = Graph.of(_random_pathway(seed))
        examples.append(Example.of(f"m{seed}", f"f{seed // 2}", graph, (graph.distances[0, ..., None] > 1) * 1.0))
    return Dataset(tuple(examples))
