"""Learn the calibration of `perturb`, and score it on model families that it did not see.

    python -m experiments.training.perturbation_learn CACHE_FOLDER [--save]

It needs PyTorch, and a few minutes of one core.
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from experiments.training.perturbation_cases import Case, classes, score
from experiments.training.perturbation_corpus import all_cases
from experiments.training.pulse_cases import by_family
from symbio.learned import Features, Weights, shipped_file, stacked
from symbio.learned.fitting import Learner, fit
from symbio.learned.torch_backend import TorchBackend
from symbio.linear_response import Structure
from symbio.linear_response.structure import Floats, Mask
from symbio.perturbation.ensemble import default_draws
from symbio.perturbation.features import EFFECT_PRIORS, Evidence
from symbio.perturbation.networks import effect_scores
from symbio.perturbation.proofs import never, not_if_settled
from symbio.perturbation.voting import calibrated, obeying

SPLITS = 5
WEIGHT_OF_SOURCE = {"perturbation": 2, "curated": 1, "synthetic": 1.5, "generated": 0.5, "slight": 0.3}


def split_of(case: Case) -> int:
    return zlib.crc32(case.family.encode()) % SPLITS


def options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path, help="a folder for the simulations")
    parser.add_argument("--save", action="store_true", help="then learn from all families, and replace the weights")
    return parser.parse_args()


def perceptron(name: str, inputs: int, hidden: int, outputs: int) -> dict[str, torch.Tensor]:
    return {
        f"{name}_in": torch.randn(inputs, hidden) / inputs**0.5,
        f"{name}_bias": torch.zeros(hidden),
        f"{name}_out": torch.randn(hidden, outputs) / hidden,
        f"{name}_direct": torch.zeros(inputs, outputs),
    }


class Described(NamedTuple):
    case: Case
    features: dict[str, Features]
    ruled_out: Mask
    """[(proved, if settled), reaction, species, (down, up)]"""


def describe(cases: Sequence[Case]) -> list[Described]:
    evidence = lru_cache(1)(lambda pathway: Evidence(pathway, default_draws(pathway), 0))
    return [
        Described(
            case,
            evidence(case.pathway).features(case.reactions, case.fold),
            np.array([rule(Structure.of(case.pathway), case.reactions) for rule in (never, not_if_settled)])[
                ..., :: 1 if case.fold > 1 else -1
            ],
        )
        for case in cases
    ]


class EffectLearner(Learner):
    learning_rate, weight_decay = 5e-3, 1

    def __init__(self, described: Sequence[Described], steps: int) -> None:
        relatives = Counter((one.case.source, one.case.family) for one in described)
        leans, context, labels, shares = [], [], [], []
        for case, features, _ in described:
            truth, known = case.known(stacked(features["leans"]).swapaxes(0, 1))
            leans.append(known)
            context.append(case.known(stacked(features["context"]).swapaxes(0, 1))[1])
            labels.append(classes(truth if case.fold > 1 else -truth))
            # A large model counts for more than a small one, but far less than in proportion.
            share = WEIGHT_OF_SOURCE[case.source] / relatives[case.source, case.family] * len(truth) ** -0.85
            shares.append(np.full(len(truth), share))
        self.leans, self.context, self.labels = (torch.tensor(np.concatenate(one)) for one in (leans, context, labels))
        chances = np.hstack(shares) / np.hstack(shares).sum()
        self.rows = torch.tensor(np.random.default_rng(0).choice(len(chances), (steps, 512), p=chances))
        seen = self.context[self.rows[:100].ravel()]
        self.backend = TorchBackend(dropout=0.05)
        torch.manual_seed(0)
        self.backend.load(perceptron("effect", seen.shape[1], 48, 1 + self.leans.shape[1]))
        self.backend.weights |= {"centre": seen.mean(0), "scale": seen.std(0) + 0.2}

    def batches(self, epoch: int) -> list[torch.Tensor]:
        return list(self.rows)

    def loss(self, batch: torch.Tensor) -> torch.Tensor:
        centre = self.backend.weights["centre"]
        scores = effect_scores(
            self.backend, self.leans[batch], centre + self.backend.drop(self.context[batch] - centre)
        )
        return torch.nn.functional.cross_entropy(scores, self.labels[batch])


def learn(described: Sequence[Described], steps: int = 1000) -> Weights:
    fit(learner := EffectLearner(described, steps), epochs=1, seed=0)
    names = {group: tuple(features) for group, features in described[0].features.items()}
    return Weights("effects", learner.backend.arrays(), names, EFFECT_PRIORS)


def report(described: Sequence[Described], steps: int = 1000) -> None:
    """Print the scores of each kind of case, under weights that never saw its family."""
    held_out = [learn([one for one in described if split_of(one.case) != split], steps) for split in range(SPLITS)]
    groups: dict[str, list[tuple[Case, Floats, Mask]]] = {}
    for case, features, ruled_out in described:
        name = case.source
        if name == "curated":
            name += ", fold 2" if case.fold == 2 else ", other rises" if case.fold > 1 else ", falls"
        if name != "slight":
            chances = obeying(calibrated(held_out[split_of(case)], features, case.fold), *ruled_out)
            groups.setdefault(name, []).append((case, chances, ruled_out[0]))
    for name, members in groups.items():
        known = [case.known(chances) for case, chances, _ in members]
        figures = by_family([case.family for case, _, _ in members], [score(*pair) for pair in known])
        truth, chances = map(np.concatenate, zip(*known, strict=True))
        surplus, top = chances.max(1) - (chances.argmax(1) == classes(truth)), chances.max(1)
        error = np.abs(np.bincount((top * 9.999).astype(int), surplus)).sum() / len(truth)
        proved = np.vstack([case.known(proved)[1] for case, _, proved in members])
        broken = (proved & (classes(truth)[:, None] == (0, 2))).any(1)
        proofs = [(kind.sum(), broken[kind].sum()) for kind in (proved.sum(1) == 2, proved.sum(1) == 1)]
        print(f"{name} ({len(members)} cases, {len(truth)} effects): {figures}, calibration error {error:.3f}")
        print("    proved none {} ({} contradicted); proved direction {} ({})".format(*proofs[0], *proofs[1]))


def main() -> None:
    chosen = options(__doc__)
    torch.set_num_threads(1)
    described = describe(all_cases(chosen.cache))
    report(described)
    if chosen.save:
        learn(described).save(shipped_file("effects"))


if __name__ == "__main__":
    main()
