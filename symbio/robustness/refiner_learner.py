"""How the second stage learns: from each model as it is given, and again with a part of its amounts and Km hidden."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from symbio.learned import Features, Weights, stacked
from symbio.learned.fitting import Learner
from symbio.learned.torch_backend import TorchBackend
from symbio.robustness.dataset import Dataset
from symbio.robustness.evidence import EVIDENCE_PRIORS, evidence
from symbio.robustness.graph import Array
from symbio.robustness.network import THRESHOLDS
from symbio.robustness.refiner import refined, with_verdict

_STEPS, _PAIRS_PER_STEP = 600, 384
_GIVEN_SHARE = 0.7
"""Of the pairs in a step, those with nothing hidden."""


def described(data: Dataset, odds: Array) -> Features:
    """Return features of [pair], given the structural network's held-out log odds."""
    each = []
    for example, own in zip(data.examples, np.split(odds, data.starts[1:-1]), strict=True):
        inputs, rows = np.unique(example.pairs[:, 0], return_inverse=True)
        each.append(with_verdict(evidence(example.graph.pathway(), inputs), rows, example.pairs[:, 1], own))
    return {name: np.concatenate([one[name] for one in each]) for name in each[0]}


def hiding(data: Dataset, amounts: float | None, constants: float | None, seed: int) -> Dataset:
    """Hide a share of the initial amounts and of the Km values. For None, each model draws its own share."""
    random = np.random.default_rng(seed)

    def hidden(values: Array, share: float | None) -> Array:
        return np.where(random.random(len(values)) < (random.random() if share is None else share), np.nan, values)

    graphs = [example.graph for example in data.examples]
    graphs = [replace(one, initial=hidden(one.initial, amounts), km=hidden(one.km, constants)) for one in graphs]
    return replace(data, examples=tuple(replace(one, graph=g) for one, g in zip(data.examples, graphs, strict=True)))


class RefinerLearner(Learner):
    """Trains the members side by side. Each draws its pairs among those that its row of `seen` marks."""

    learning_rate, weight_decay = 6e-3, 1.5

    def __init__(self, data: Dataset, odds: Array, seen: Array, seed: int) -> None:
        self.given, partly = described(data, odds), described(hiding(data, None, None, seed), odds)
        self.rows = torch.from_numpy(np.vstack([stacked(self.given), stacked(partly)]))
        self.known = torch.tensor(np.append(self.given["share known"], partly["share known"])[:, None]).float()
        self.odds = torch.from_numpy(odds).float()
        self.targets = torch.from_numpy(data.r[:, None] > np.array(THRESHOLDS)).float()
        self.mix = torch.tensor([1] + [0.5] * (len(THRESHOLDS) - 1))
        self.backend = TorchBackend(len(seen), dropout=0.2)
        scaling = {"centre": self.rows.mean(0), "scale": self.rows.std(0) + 0.1}
        self.backend.weights = {name: one.repeat(len(seen), 1, 1) for name, one in scaling.items()}
        weights, random = seen * data.spread(np.diff(data.starts) ** -0.3), np.random.default_rng(seed)
        pairs = np.stack([random.choice(len(odds), (_STEPS, _PAIRS_PER_STEP), p=w / w.sum()) for w in weights], 1)
        self.steps = list(torch.from_numpy(pairs + len(odds) * (random.random(pairs.shape) > _GIVEN_SHARE)))

    def batches(self, epoch: int) -> list[Tensor]:
        return self.steps

    def loss(self, batch: Tensor) -> Tensor:
        pairs = batch % len(self.odds)
        odds = refined(self.backend, self.rows[batch], self.odds[pairs], self.known[batch])
        return (cross_entropy(odds, self.targets[pairs], reduction="none") @ self.mix).mean(1).sum()

    def find_gradients(self, batch: Tensor) -> None:
        """Clipping by one norm would let the members' data reach each other."""
        self.loss(batch).backward()

    def weights(self, members: Sequence[int]) -> Weights:
        arrays = {name: every[list(members)] for name, every in self.backend.arrays().items()}
        return Weights("refiner", arrays, {"pairs": tuple(self.given)}, EVIDENCE_PRIORS)
