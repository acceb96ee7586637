import numpy as np
import pytest

from symbio.pathway import Pathway, Reaction, Species, load


@pytest.fixture
def typed(tmp_path):
    """Write a reaction list, and return its pathway."""

    def write(name, *lines):
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
        return load(tmp_path / f"{name}.txt")

    return write


@pytest.fixture(scope="session")
def random_pathway():
    def draw(seed, size=8, regulated=False, reversible=0.0):
        random, names = np.random.default_rng(seed), [f"m{n}x" for n in range(size)]

        def reaction(number):
            a, b, c, d = random.permutation(names)[:4].tolist()
            substrates = ((a, 1), (c, 2))[: random.integers(1, 3)]
            inhibitors = (d,) * (regulated and random.random() < 0.4)
            return Reaction(f"r{number}", substrates, ((b, 1),), random.random() < reversible, inhibitors=inhibitors)

        return Pathway(f"net{seed}", tuple(map(Species, names)), tuple(map(reaction, range(size))))

    return draw
