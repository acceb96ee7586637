import numpy as np
import pytest

pytest.importorskip("torch")

from experiments.training.measured_studies import Study
from experiments.training.smoother_learn import learn
from symbio.learned import Weights, shipped
from symbio.linear_response.forecast.likeness import Likeness
from symbio.pathway import load


def test_the_smoother_learns_the_kind_of_likeness_that_made_the_data(tmp_path):
    likeness, random = Likeness.of(load("yeast_glycolysis")), np.random.default_rng(0)
    nodes = np.flatnonzero(~likeness.outside)
    noise = (random.normal(0, 0.2, (len(nodes), 8)) for _ in range(3))
    studies = [Study(f"lab {k}", likeness, nodes, own + random.normal(size=8), 8) for k, own in enumerate(noise)]
    learn(studies, 30).save(tmp_path / "smoother.npz")
    learned, old = Weights.open(tmp_path / "smoother.npz", "smoother"), shipped("smoother")
    assert (learned.priors, learned.features) == (old.priors, old.features)
    weights = dict(zip(learned.features["kinds"], learned.arrays["kinds"], strict=True))
    assert weights["shift"] > 3 * weights["family"]
