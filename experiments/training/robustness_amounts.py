"""Score robustness with initial amounts on families that neither stage saw, and learn the shipped second stage.

    python -m experiments.training.robustness_amounts CACHE_FOLDER [--save]

The shipped structural network has seen the benchmark's families, so it is trained again here for each fold, with one
member and on the benchmark's cases alone. It needs PyTorch, and about seven minutes of one core.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from experiments.training.perturbation_learn import options
from experiments.training.pulse_cases import read_records
from experiments.training.robustness_data import example_of
from symbio.learned import shipped_file
from symbio.learned.fitting import fit
from symbio.robustness import Dataset, Model
from symbio.robustness.evaluation import assign_folds, scores
from symbio.robustness.graph import Array
from symbio.robustness.learner import Recipe
from symbio.robustness.model import probability
from symbio.robustness.refiner import quantiles, refine
from symbio.robustness.refiner_learner import RefinerLearner, described, hiding
from symbio.robustness.training import Settings, train

FOLDS, MEMBERS = 5, 5
STRUCTURAL = Settings(epochs=14, members=1, fold_members=1, recipe=Recipe(pathways_per_batch=15))
HIDDEN = {"amounts and Km": (0, 0), "amounts": (0, 1), "half of the amounts": (0.5, 1), "a fifth": (0.8, 1)}


def structural_odds(data: Dataset, folds: Array, cache: Path) -> Array:
    if not (file := cache / "structural_odds.npy").exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(file, train(hiding(data, 1, 1, 0), STRUCTURAL, folds=folds).odds.astype(np.float32))
    return np.load(file)


def report(name: str, data: Dataset, odds: Array) -> None:
    """As the command does, call a pair with no path robust. The ranges hold 95% of resamplings of the families."""
    connected = np.concatenate([one.graph.connected[*one.pairs.T] for one in data.examples])
    above = np.where(connected[:, None], probability(odds.astype(float)), 1)
    found, (low, median, high) = scores(data.robust, above[:, 0]), quantiles(above).T
    covered = (np.floor(low * 100) <= data.r * 100 + 1e-4) & (data.r * 100 - 1e-4 <= np.ceil(high * 100))
    draws = np.random.default_rng(0).poisson(size=(60, data.families.max() + 1)).astype(float)
    ranges = np.percentile([scores(data.robust, above[:, 0], one[data.families])[1:3] for one in draws], [2.5, 97.5], 0)
    figures = found._asdict() | {"covered": covered.mean(), "width": np.mean(high - low)}
    figures |= {"error of r": np.abs(median - data.r).mean(), "of r = 1": 1 - data.r.mean()}
    print(name, {key: round(float(value), 3) for key, value in figures.items()}, ranges.T.round(3).tolist(), flush=True)


def main() -> None:
    chosen = options(__doc__)
    torch.set_num_threads(1)
    data = Dataset(tuple(map(example_of, read_records("robustness"))))
    folds = assign_folds(data, "family", FOLDS, 0)
    odds = structural_odds(data, folds, chosen.cache)
    report("structure alone", data, odds)
    learner = RefinerLearner(data, odds, folds != np.repeat(np.arange(FOLDS + 1), MEMBERS)[:, None], seed=0)
    fit(learner, 1, seed=0)
    *of_folds, final = (learner.weights(range(fold * MEMBERS, (fold + 1) * MEMBERS)) for fold in range(FOLDS + 1))
    if chosen.save:
        replace(Model.open(), refiner=final).save(shipped_file("robustness"))
    for name, shares in HIDDEN.items():
        features = described(hiding(data, *shares, seed=1), odds) if any(shares) else learner.given
        held_out = np.array([refine(one, features, odds) for one in of_folds])[folds, np.arange(len(folds))]
        np.save(chosen.cache / f"{name}.npy", held_out)
        report(name, data, held_out)


if __name__ == "__main__":
    main()
