from dataclasses import replace

import numpy as np
import pytest

import symbio
from symbio.errors import InputError
from symbio.robustness import Dataset
from symbio.robustness.evaluation import assign_folds, calibration, scores
from symbio.simulation import read_labels


def test_the_file_keeps_everything(toy_data, tmp_path):
    toy_data.save(tmp_path / "data")
    again = Dataset.open(tmp_path / "data")
    assert again.rows() == toy_data.rows()
    np.testing.assert_equal(again.arrays(), toy_data.arrays())


def test_resampled_copies_are_variants_of_one_example(tmp_path):
    symbio.label(["bove_example"], tmp_path, with_effects=False, resample=2)
    labels = list(read_labels(tmp_path))
    (example,) = Dataset.from_labels(labels[::-1]).examples
    truth = {pair[:2]: pair.r for pair in labels[0].pairs()}
    ids = labels[0].species
    assert example.r.shape[1] == 3
    assert example.graph.pathway().species[2].initial == symbio.load("bove_example").initial["C"]
    assert example.r[:, 0] == pytest.approx([truth[ids[i], ids[o]] for i, o in example.pairs])
    assert example.graph.connected[*example.pairs.T].all()
    with pytest.raises(InputError, match="no connected pair"):
        Dataset.from_labels([replace(labels[0], robustness="the solver failed")])


def test_no_family_is_in_two_folds(toy_data):
    folds = assign_folds(toy_data, "family", 3, 0)
    assert len(set(zip(toy_data.families, folds, strict=True))) == 6
    assert set(folds) == {0, 1, 2}
    with pytest.raises(InputError, match="6 model families, too few for 7 folds"):
        assign_folds(toy_data, "family", 7, 0)


def test_random_folds_are_stratified(toy_data):
    assert np.ptp(np.bincount(assign_folds(toy_data, "pair", 5, 0), toy_data.robust)) <= 1


def test_scores_of_a_worked_example():
    found = scores(np.array([True, True, True, False]), np.array([0.95, 0.75, 0.25, 0.45]))
    assert found == pytest.approx((4, 2 / 3, 3**-0.5, 0.75, 0.75, (0.05 + 0.25 + 0.75 + 0.45) / 4))


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    odds = random.normal(size=20_000)
    robust = random.random(len(odds)) < 1 / (1 + np.exp(-odds))
    assert calibration(2 * odds + 1, robust, np.ones(len(odds))) == pytest.approx((0.5, -0.5), abs=0.05)
    assert calibration(-odds, robust, np.ones(len(odds))) == pytest.approx((0, 0), abs=0.05)
