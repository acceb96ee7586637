"""Learn the method for living cells from measured knock-downs, and score it on genes and studies that it did not see.

    python -m experiments.training.cell_learn [--save] [--by gene|study] [--also]

It needs PyTorch, the public data, and about two minutes of one core. The figures are those of
experiments/benchmarks/measured.py.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy

from experiments.training.cell_cases import STUDIES, Case, Model, as_lists, read_models, report, variants
from experiments.training.cell_trust import with_trust
from symbio.learned import Weights, shipped_file
from symbio.learned.fitting import Learner, fit
from symbio.learned.torch_backend import TorchBackend
from symbio.perturbation.cell.causes import cause_scores, hit_ease
from symbio.perturbation.cell.effects import CELL_PRIORS, effect_features, effect_scores
from symbio.perturbation.cell.routes import DEPLETED, FARTHEST, WAYS, Routes
from symbio.perturbation.cell.verdict import NEITHER, sample_features

STEPS = 70
CONTROL = 2.5
"""A control counts for this many cases, as few were measured."""
TOP = 3
"""How much it counts that a compound that rose heads the list."""
NOISE = {"fold": 0.07, "z": 0.14}
"""The scale of the logistic noise in a log fold change, about that of the controls."""
THRESHOLDS = {1.3: 0.05, 2: 0.5, 4: 0.5, 20: 0.25}
"""The folds at which predictions are judged, and how much each counts."""
FIRST_COSTS = {
    "step": 0.25,
    "partner step": 1,
    "regulator step": 2,
    "currency": 1.3,
    "transport": 1,
    "isozymes": 0.7,
    "idle": 0.6,
    "opposed": 1,
    "either way": 0.6,
    "minor": 0.35,
    "other reactions": 0.15,
    "other targets": 0.5,
    "substrate left behind": 0.4,
    "common": 0.4,
    "common substrate": 0.4,
    "common product": 0.3,
    "has flux": 0.4,
    "no CoA ester": 0.3,
    "running": 0.3,
    "partner flux assumed": 0.9,
    "forward flux assumed": 0.4,
    "spill other products": 0.1,
    "ways out": 0.15,
    "other regulators": 0.5,
}
"""Where the costs of steps start, and what they are drawn back to. The rest start at 0.22."""
STIFFNESS = {"costs": 3, "effect": 2, "hit slope": 4, "hits": 2, "other": 0.3, "nothing": 0.3, "effect routes": 1}


def first_weights(model: Model) -> Weights:
    names = {kind: tuple(one.features) for kind, one in model.steps.items()}
    arrays = {
        kind: np.log([FIRST_COSTS.get(f"{kind} {name}", FIRST_COSTS.get(name, 0.22)) for name in own])
        for kind, own in names.items()
    }
    arrays |= {"hit slope": np.ones(len(WAYS)), "hit horizon": np.array([0.5, 0.5, 1]), "hit kinetics": np.zeros(1)}
    panel, sample = model.panel(Weights("cell", arrays, names)), model.cases[0].sample
    names |= {
        "effect": tuple(effect_features(model.cell, model.shares[:1], model.responses[:1])),
        "clue": tuple(panel.clues(sample)[1]),
        "cause": tuple(panel.features(sample)),
        "other": tuple(sample_features(sample, "growth")),
        # How many controls a study happens to hold says nothing of its kind of cell.
        "nothing": tuple(name for name in sample_features(sample, "growth") if name != "no diet"),
    }
    effect = np.zeros((len(names["effect"]), 4))
    effect[0] = -2.5, -0.8, -2.5, -0.8
    effect[names["effect"].index("own product")] = 1, 0.2, -2, -0.2
    arrays |= {
        "effect": effect,
        "effect routes": np.array([[0, 0, 1, 0.25], [0, 0, 0.6, 0.15], [0.7, 0.15, 0, 0]]),
        "effect horizon": np.full(len(WAYS), 4.0),
        "effect spread": np.log([0.45, 0.45]),
        "hits": np.array([1.2, 1, 0.7, 0.7]),
        "clue": np.array([{"always": 2.5, "fell": -0.5, "surprise": 1.5}.get(name, 0) for name in names["clue"]]),
        "cause": np.zeros(len(names["cause"])),
        "other": np.zeros(len(names["other"])),
        "nothing": np.array([-2 * (name == "largest surprise") for name in names["nothing"]]),
    }
    return Weights("cell", {name: array.astype(np.float32) for name, array in arrays.items()}, names, CELL_PRIORS)


def tensor(arrays: Sequence[Any]) -> torch.Tensor:
    joined = torch.tensor(np.concatenate(arrays))
    return joined.float() if joined.is_floating_point() else joined


class EffectRows:
    """One row for each case and compound. Of those far from the gene that did not rise, a tenth stand for all."""

    def __init__(self, model: Model, weights: Weights) -> None:
        self.cases = cases = [case for case in model.cases if len(case.right)]
        owner = np.repeat(np.arange(len(cases)), [len(case.panel) for case in cases])
        genes, compounds = np.array([case.gene for case in cases]), np.concatenate([case.panel for case in cases])
        logs = np.concatenate([case.logs for case in cases])
        costs = Routes(model.cell, model.shares, weights).from_causes(genes)[owner, compounds]
        telling = np.isfinite(logs) | (costs.min(1) < 5)
        kept = telling | (np.random.default_rng(0).random(len(logs)) < 0.1)
        owner, compounds, self.reached = owner[kept], compounds[kept], torch.tensor(costs[kept] < FARTHEST)
        rows, ways = np.nonzero(costs[kept] < FARTHEST)
        self.along = model.along(weights, genes[owner[rows]], ways * model.cell.size + compounds[rows])
        features = effect_features(model.cell, model.shares[genes], model.responses[genes])
        self.features = torch.tensor(weights.inputs("effect", features)[owner, compounds])
        self.owner, self.logs = torch.tensor(owner), torch.tensor(logs[kept]).float()
        self.stands_for = torch.tensor(np.where(telling, 1, 10)[kept])
        self.noise = torch.tensor([NOISE[case.record["measure"]] for case in cases])[self.owner, None]
        self.risen = 4 if cases[0].record["panel"] else 2
        self.censored = torch.tensor([bool(case.record["panel"]) for case in cases])[self.owner]

    def loss(self, ops: TorchBackend, step_costs: torch.Tensor, chosen: Callable[[Case], bool]) -> torch.Tensor:
        costs = torch.full(self.reached.shape, FARTHEST).masked_scatter(self.reached, self.along @ step_costs)
        by_routes, rest = effect_scores(ops, costs, self.features)
        odds, log_sizes = (by_routes + rest).unbind(-1)
        odds = odds.exp()
        none = 1 / (1 + odds.sum(1, keepdim=True))
        of_cases = torch.tensor([STUDIES[case.study][0] * chosen(case) for case in self.cases])
        counts = of_cases[self.owner]
        total = torch.zeros(())
        for fold, importance in THRESHOLDS.items():
            beyond = math.log(fold)
            moved = odds * torch.sigmoid((log_sizes - math.log(beyond)) / ops.weights["effect spread"].exp())
            chances = none * (moved + torch.sigmoid(-beyond / self.noise))
            happened = torch.stack([self.logs < -beyond, self.logs > beyond], 1).float()
            # A list of rises past four-fold says nothing of falls, or of smaller rises.
            known = torch.stack([0.5 * ~self.censored, 1 + self.censored * (1 if fold >= 4 else -1)], 1)
            weight = importance * (counts * self.stands_for)[:, None] * known
            total = total + binary_cross_entropy(chances.clamp(1e-7, 1 - 1e-6), happened, weight, reduction="sum")
            if fold == self.risen:
                # Users read the top of the list, so the rises should be there.
                eager = chances[:, 1] ** 2 * self.stands_for
                top, every = (
                    torch.zeros(len(self.cases)).index_add(0, self.owner, one)
                    for one in (eager * happened[:, 1], eager)
                )
                total = total - TOP * of_cases @ (top / every + 0.03).log()
        return total


class CauseRows:
    """The hits of all of a model's cases, side by side."""

    def __init__(self, model: Model, weights: Weights) -> None:
        self.cases, self.count, panel = [*model.cases, *as_lists(model.cases)], len(model.genes), model.panel(weights)
        moved = [panel.clues(case.sample) for case in self.cases]
        measurements = np.concatenate([places[0] for places, _ in moved])
        fell = np.concatenate([features["fell"] for _, features in moved])
        agree = (np.array(WAYS) == DEPLETED) == fell[:, None]
        clues, ways, causes = np.nonzero(np.isfinite(panel.costs())[measurements] & agree[..., None])
        nodes = ways * model.cell.size + model.measured[measurements[clues]]
        used, places = np.unique(nodes * self.count + causes, return_inverse=True)
        self.along, self.places = model.along(weights, used % self.count, used // self.count), torch.tensor(places)
        kinetic = np.array([one.toarray() for one in panel.kinetic])[ways, measurements[clues], causes]
        self.ways, self.kinetic, self.clues = torch.tensor(ways), torch.tensor(kinetic).float(), torch.tensor(clues)
        self.of_clues = tensor([weights.inputs("clue", features) for _, features in moved])
        owner = np.repeat(np.arange(len(moved)), [len(places[0]) for places, _ in moved])[clues]
        self.slots = torch.tensor(2 * (owner * self.count + causes) + (ways == DEPLETED))
        self.of_causes = tensor([weights.inputs("cause", panel.features(case.sample))[None] for case in self.cases])
        described = [sample_features(case.sample, panel.basis) for case in self.cases]
        self.of_samples = {name: tensor([weights.inputs(name, one)[None] for one in described]) for name in NEITHER}
        self.right = tensor([np.isin(np.arange(self.count), case.right)[None] for case in self.cases])

    def loss(self, ops: TorchBackend, step_costs: torch.Tensor, chosen: Callable[[Case], bool]) -> torch.Tensor:
        costs = (self.along @ step_costs).index_select(0, self.places)
        odds = (self.of_clues @ ops.weights["clue"]).exp()[self.clues] * hit_ease(ops, costs, self.ways, self.kinetic)
        terms = torch.stack([odds, odds.log1p()], -1)
        hits = torch.zeros(2 * self.right.numel(), 2).index_add(0, self.slots, terms).view(*self.right.shape, 4)
        genes = cause_scores(ops, hits.unbind(-1), self.of_causes.unbind(-1)) - math.log(self.count)
        neither = torch.stack([self.of_samples[name] @ ops.weights[name] for name in NEITHER], 1)
        chances = torch.cat([genes, neither], 1).softmax(1)
        # Where no gene explains the changes, the true one is as likely to be any.
        found = (chances[:, :-2] * self.right).sum(1) + chances[:, -2] * self.right.float().mean(1)
        found = torch.where(self.right.any(1), found, chances[:, -1])
        counts = torch.tensor([STUDIES[case.study][1] * case.counts * chosen(case) for case in self.cases])
        counts = counts * torch.where(self.right.any(1), 1, CONTROL)
        return -counts @ (found + 1e-12).log()


class CellLearner(Learner):
    """One step sees every case. The routes stay those of the first weights, and their costs are learned."""

    learning_rate, weight_decay = 0.09, 0

    def __init__(self, first: Weights, rows: Sequence[EffectRows | CauseRows], chosen: Callable[[Case], bool]) -> None:
        self.first = {name: torch.tensor(array) for name, array in first.arrays.items()}
        self.kinds, self.rows, self.chosen = list(rows[0].cases[0].model.steps), rows, chosen
        self.backend = TorchBackend()
        self.backend.load({name: array.copy() for name, array in first.arrays.items()})

    def batches(self, epoch: int) -> list[None]:
        return [None]

    def loss(self, batch: None) -> torch.Tensor:
        weights = self.backend.weights
        step_costs = torch.cat([weights[kind] for kind in self.kinds]).exp()
        total = sum(one.loss(self.backend, step_costs, self.chosen) for one in self.rows)
        for name, start in self.first.items():
            moved = (weights[name] - start) ** 2
            if name.startswith("effect") and moved.ndim == 2:
                moved = moved * torch.tensor([1, 10, 1, 10])
            total = total + STIFFNESS.get("costs" if name in self.kinds else name, 1) * moved.sum()
        return torch.as_tensor(total)


def learn(
    first: Weights, rows: Sequence[EffectRows | CauseRows], chosen: Callable[[Case], bool], steps: int = STEPS
) -> Weights:
    fit(learner := CellLearner(first, rows, chosen), epochs=steps, seed=0)
    models = list(dict.fromkeys(one.cases[0].model for one in rows))
    return with_trust(Weights("cell", learner.backend.arrays(), first.features, first.priors), models, chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--by", choices=("gene", "study"), default="gene", help="what is left out in turn")
    parser.add_argument("--save", action="store_true", help="then learn from all cases, and replace the weights")
    parser.add_argument(
        "--also",
        action="store_true",
        help="also score each study as one cohort and shuffled, and E. coli's model "
        "with known regulation and energies, and with no objective or medium",
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    models = read_models()
    first = first_weights(models[0])
    rows = [kind(model, first) for model in models for kind in (EffectRows, CauseRows)]

    def split(case: Case) -> int | str:
        return case.fold if options.by == "gene" else case.study

    def without(part: int | str) -> Weights:
        return learn(first, rows, lambda case: split(case) != part)

    held_out = {part: without(part) for part in {split(case) for model in models for case in model.cases}}
    report(models, split, held_out)
    if options.also:
        for name, others in variants(models):
            print(name)
            report(others, split, held_out)
    if options.save:
        learn(first, rows, lambda case: True).save(shipped_file("cell"))


if __name__ == "__main__":
    main()
