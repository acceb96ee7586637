"""Cross-validate robustness by structure alone on the benchmark's cases. `default` also makes the shipped first stage.

    python -m experiments.training.robustness_accuracy FOLDER OUTPUT [RUN...]

FOLDER is from robustness_data. Every run by family uses the same folds. All but `trees` want a GPU.
"""

import json
import sys
import time
from functools import cached_property
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from symbio.learned import stacked
from symbio.robustness.dataset import Dataset
from symbio.robustness.evaluation import assign_folds, scores
from symbio.robustness.features import pair_features, species_features
from symbio.robustness.graph import Array
from symbio.robustness.refiner_learner import hiding
from symbio.robustness.subgraphs import subgraph_sizes
from symbio.robustness.training import Settings, train

CHOSEN_BY_GRID = (8, 128, "max")
PUBLISHED_EPOCHS = 20


class Runs:
    """Each returns the held-out probability of every pair of the cases, or NaN for a pair that it leaves out."""

    def __init__(self, folder: str, output: str) -> None:
        self.all, self.cases = (hiding(Dataset.open(Path(folder, f"{name}.npz")), 1, 1, 0) for name in ("all", "cases"))
        self.output = Path(output)
        self.own = slice(-len(self.cases.robust), None)
        self.folds = assign_folds(self.all, "family", 5, 0)[self.own]

    @cached_property
    def sizes(self) -> Array:
        return subgraph_sizes(self.cases)

    def by_structure(self, p: Array) -> Array:
        """As the command does, call a pair with no path robust."""
        return np.where(np.concatenate([one.graph.connected[*one.pairs.T] for one in self.cases.examples]), p, 1)

    def default(self) -> Array:
        training = train(self.all, Settings(fold_members=10), output=self.output / "robustness.npz")
        return self.by_structure(training.held_out[self.own])

    def default_cases_only(self) -> Array:
        return self.by_structure(train(self.cases, Settings(epochs=20, members=1), folds=self.folds).held_out)

    def trees(self) -> Array:
        each = []
        for example in self.cases.examples:
            inputs, outputs = example.pairs.T
            species, pairs = (
                stacked(species_features(example.graph)),
                stacked(pair_features(example.graph, np.arange(example.graph.size))),
            )
            each.append(np.hstack([species[inputs], species[outputs], pairs[inputs, outputs]]))
        rows, p = np.vstack(each), np.empty(len(self.folds))
        for fold in range(5):
            trees = HistGradientBoostingClassifier(
                learning_rate=0.05,
                max_iter=150,
                min_samples_leaf=100,
                max_features=0.2,
                early_stopping=False,
                random_state=0,
            )
            trees.fit(rows[self.folds != fold], self.cases.robust[self.folds != fold])
            p[self.folds == fold] = trees.predict_proba(rows[self.folds == fold])[:, 1]
        return self.by_structure(p)

    def bove(self) -> Array:
        settings = Settings("bove", epochs=12, grid=(CHOSEN_BY_GRID,))
        return train(self.cases, settings, folds=self.folds).held_out

    def pair_default(self) -> Array:
        return self.by_structure(train(self.cases, Settings(split="pair", members=1)).held_out)

    def pair_default_long(self) -> Array:
        return self.by_structure(train(self.cases, Settings(split="pair", epochs=250, members=1)).held_out)

    def pair_bove_grid(self) -> Array:
        training = train(self.cases, Settings("bove", "pair", epochs=PUBLISHED_EPOCHS, max_subgraph=40))
        print("The grid chose", training.model.shape, flush=True)
        p = np.full(len(self.folds), np.nan)
        p[self.sizes <= 40] = training.held_out
        return p

    def report(self, name: str) -> None:
        started = time.perf_counter()
        p = getattr(self, name)()
        seconds = round(time.perf_counter() - started)
        np.save(self.output / f"{name}.npy", p.astype(np.float32))
        for most in (40, 200) if name.startswith("pair") else (None,):
            if np.isfinite(p[chosen := self.sizes <= most if most else slice(None)]).all():
                found = scores(self.cases.robust[chosen], p[chosen])._asdict()
                figures = {key: round(value, 3) for key, value in found.items()}
                print(json.dumps({"run": name, "max_subgraph": most, **figures, "seconds": seconds}), flush=True)
        if name == "default":
            print("AUROC and MCC, 95% of resampled families:", self.intervals(p).round(3).tolist(), flush=True)

    def intervals(self, p: Array) -> Array:
        random, families = np.random.default_rng(0), self.cases.families
        draws = (random.poisson(size=families.max() + 1)[families].astype(float) for _ in range(200))
        return np.percentile([scores(self.cases.robust, p, weights)[1:3] for weights in draws], [2.5, 97.5], axis=0).T


RUNS = ("default", "default_cases_only", "trees", "bove", "pair_default", "pair_default_long", "pair_bove_grid")

if __name__ == "__main__":
    runs = Runs(*sys.argv[1:3])
    for run in sys.argv[3:] or RUNS:
        runs.report(run)
