"""A few steps of each script in experiments/training, whose weights must then serve as the shipped ones do."""

import itertools

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from experiments.training import cell_cases, cell_learn, diagnose_learn, perturbation_learn, pulse_batches, pulse_train  # noqa: E402
from experiments.training.perturbation_cases import bench_cases, score  # noqa: E402
from experiments.training.pulse_cases import read_cases  # noqa: E402
from symbio.learned import Weights, shipped  # noqa: E402
from symbio.linear_response import predict_changes  # noqa: E402
from symbio.linear_response.forecast import prediction  # noqa: E402
from symbio.pathway import load  # noqa: E402
from symbio.perturbation.voting import calibrated  # noqa: E402


@pytest.fixture(scope="module")
def cases():
    return [case for case in bench_cases("synthetic") if 6 <= len(case.pathway.reactions) <= 10][:2]


def like_the_shipped(weights, path):
    weights.save(path)
    opened, old = Weights.open(path, weights.kind), shipped(weights.kind)
    assert opened.priors == old.priors
    assert all(set(names) >= set(old.features[group]) for group, names in opened.features.items())
    return opened


def test_effects(cases, tmp_path):
    described = perturbation_learn.describe(cases)
    case, features, _ = described[0]
    weights = [like_the_shipped(perturbation_learn.learn(described, steps), tmp_path / "w") for steps in (1, 30)]
    before, after = (score(*case.known(calibrated(one, features, case.fold)))["log_loss"] for one in weights)
    assert after < 0.8 * before


def test_causes(cases, tmp_path, monkeypatch):
    monkeypatch.setitem(diagnose_learn.TRIALS, "synthetic", 3)
    sets = diagnose_learn.all_trials(cases[:1])
    weights = [like_the_shipped(diagnose_learn.learn(sets, steps), tmp_path / "w") for steps in (1, 30)]
    before, after = (diagnose_learn.figures(sets[0], one)["log loss"].mean() for one in weights)
    assert after < 0.8 * before


def test_cell(public, tmp_path):
    """The substrates of these knock-downs fall, which the first weights do not expect."""
    quiet = {"g6p": 1.1, "pep": 0.9, "akg": 1.0, "6pgc": 1.05, "icit": 0.95}
    common = {"study": "donati2021", "measure": "fold", "risen": 2, "panel": None}
    records = [
        common | {"name": gene, "genes": [gene], "values": quiet | {substrate: 0.1, "akg": 9}}
        for gene, substrate in (("b2029", "6pgc"), ("b1136", "icit"))
    ]
    model = cell_cases.Model(cell_cases.Cell(load(public / "genome_scale/e_coli_core.xml")), records)
    first = cell_learn.first_weights(model)
    rows = [kind(model, first) for kind in (cell_learn.EffectRows, cell_learn.CauseRows)]
    learned = like_the_shipped(cell_learn.learn(first, rows, lambda case: True, 20), tmp_path / "w")
    untrained = cell_learn.with_trust(first, [model], lambda case: True)
    before, after = (cell_cases.figures(model, model.cases, one) for one in (untrained, learned))
    assert sum(one["log rank"] for one in after) < sum(one["log rank"] for one in before)


def test_forecast(tmp_path, monkeypatch):
    for module in ("pulse_batches", "pulse_learner"):
        monkeypatch.setattr(f"experiments.training.{module}.NODES", 12)
    monkeypatch.setattr(pulse_train, "evaluate", lambda ops, cases: "")
    case = min(read_cases(), key=lambda case: len(case["pathway"].reactions))
    batch = pulse_train.on_device(pulse_batches.pack([pulse_train.example_of(case)], 1)[0])
    learned = like_the_shipped(pulse_train.learn(itertools.repeat(batch), [case], steps=1, reports=1), tmp_path / "w")
    monkeypatch.setattr(prediction, "shipped", lambda kind, priors: learned if kind == "forecast" else shipped(kind))
    forecast = predict_changes(case["pathway"], case["times"], case["changes"])
    assert np.isfinite(forecast.median).all()
