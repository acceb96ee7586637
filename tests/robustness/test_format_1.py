"""The files in format_1/ were written by symbio 0.1.0 from bove_example, and the figures are its answers."""

from pathlib import Path

import pytest

import symbio
from symbio.robustness import Dataset, Model

FILES = Path(__file__).with_name("format_1")


def predictions(model):
    pairs = symbio.predict_robustness(symbio.load("bove_example"), ["A", "C"], ["B", "F"], model=model).pairs
    return [pair.p_robust for pair in pairs]


def test_a_model_gives_the_same_answers_before_and_after_it_is_saved_again(tmp_path):
    Model.open(FILES / "model.npz").save(tmp_path / "again.npz")
    for path in (FILES / "model.npz", tmp_path / "again.npz"):
        assert predictions(path) == pytest.approx([0.4039, 0.8919, 1, 0.3046], abs=2e-4)
        assert Model.open(path).card["settings"]["epochs"] == 15


def test_a_model_of_the_published_network_opens():
    pytest.importorskip("torch_geometric")
    assert predictions(FILES / "bove.npz") == pytest.approx([0.5002, 0.5002, 1, 0.5002], abs=1e-4)


def test_a_data_set_opens_whole():
    data = Dataset.open(FILES / "data.npz")
    assert data.rows() == [{"model": "bove_example", "family": "bove_example", "species": 8, "pairs": 30}]
    assert (data.robust.sum(), data.examples[0].r.shape) == (16, (30, 2))
