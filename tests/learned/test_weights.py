from dataclasses import replace

import numpy as np
import pytest

import symbio
from symbio.errors import InputError
from symbio.learned import Weights, shipped_file
from symbio.linear_response import Priors
from symbio.perturbation import features
from symbio.provenance import file_hash

TOY = Weights(
    "toy", {"layer": np.int8([[2], [4]]), "layer_scale": np.float32([0.5])}, {"rows": ("a", "b")}, {"k": Priors()}
)


def test_a_file_keeps_names_priors_and_scaled_bytes(tmp_path):
    TOY.save(tmp_path / "toy")
    opened = Weights.open(tmp_path / "toy", "toy", {"k": Priors()})
    assert {name: array.tolist() for name, array in opened.arrays.items()} == {"layer": [[1], [2]]}
    assert opened.inputs("rows", {"new": 9, "b": 2, "a": 1}).tolist() == [1, 2]
    with pytest.raises(InputError, match='symbio lacks: "b"'):
        opened.inputs("rows", {"a": 1, "renamed": 2})
    with pytest.raises(InputError, match='other priors: "k"'):
        Weights.open(tmp_path / "toy", "toy", {"k": Priors(drive=2)})
    with pytest.raises(InputError, match="is not a forecast model"):
        Weights.open(tmp_path / "toy", "forecast")


def test_shipped_weights_refuse_changed_priors(monkeypatch):
    monkeypatch.setitem(features.EFFECT_PRIORS, "kinetics", replace(features.PRIORS, drive=1))
    with pytest.raises(InputError, match='other priors: "kinetics"'):
        symbio.perturb(symbio.load("bove_example"))


def test_the_provenance_has_the_hash_of_the_weights(cli):
    record = cli("robustness", "--pathway", "bove_example", "--no-simulate", "--json").json["provenance"]
    assert record["weights"]["robustness"] == file_hash(shipped_file("robustness"))


def test_each_shipped_model_has_a_card():
    folder = shipped_file("any").parent
    assert {path.stem for path in folder.glob("*.npz")} == {path.stem for path in folder.glob("*.md")} != set()
