"""Learn the calibration of `perturb`, and score it on model families that it did not see.

    python -m experiments.training.perturbation_learn CACHE_FOLDER [--save]

It needs PyTorch, and a few minutes of one core.
"""

import argparse
import zlib
from collections import Counter
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from experiments.training.perturbation_cases import classes, score
from experiments.training.perturbation_corpus import all_cases
from experiments.training.pulse_cases import by_family
from symbio.linear_response import Structure
from symbio.perturbation.effects import calibrated, obeying
from symbio.perturbation.ensemble import default_draws
from symbio.perturbation.features import LEANS, Evidence
from symbio.perturbation.networks import effect_scores, weights_file
from symbio.perturbation.proofs import ruled_out

SPLITS = 5
WEIGHT_OF_SOURCE = {"perturbation": 2, "curated": 1, "synthetic": 1.5, "generated": 0.5, "slight": 0.3}


def split_of(case):
    return zlib.crc32(case.family.encode()) % SPLITS


def options(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path, help="a folder for the simulations")
    parser.add_argument("--save", action="store_true", help="then learn from all families, and replace the weights")
    return parser.parse_args()


def perceptron(name, inputs, hidden, outputs):
    return {
        f"{name}_in": torch.randn(inputs, hidden) / inputs**0.5,
        f"{name}_bias": torch.zeros(hidden),
        f"{name}_out": torch.randn(hidden, outputs) / hidden,
        f"{name}_direct": torch.zeros(inputs, outputs),
    }


def minimise(weights, loss_of, batches, rate, decay):
    """Run AdamW over the batches, and return the weights as arrays."""
    learned = [tensor.requires_grad_() for tensor in weights.values()]
    optimiser = torch.optim.AdamW(learned, rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        optimiser.zero_grad()
        loss_of(batch).backward()
        torch.nn.utils.clip_grad_norm_(learned, 1)
        optimiser.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def learn(cases, features, hidden=48, steps=1000, dropout=0.05, decay=1):
    torch.manual_seed(0)
    relatives = Counter((case.source, case.family) for case in cases)
    rows, labels, shares = [], [], []
    for case, table in zip(cases, features, strict=True):
        truth, known = case.known(table)
        rows.append(known)
        labels.append(classes(truth if case.fold > 1 else -truth))
        # A large model counts for more than a small one, but far less than in proportion.
        share = WEIGHT_OF_SOURCE[case.source] / relatives[case.source, case.family] * len(truth) ** -0.85
        shares.append(np.full(len(truth), share))
    rows, labels, shares = torch.tensor(np.vstack(rows)), torch.tensor(np.hstack(labels)), np.hstack(shares)
    batches = torch.tensor(np.random.default_rng(0).choice(len(rows), (steps, 512), p=shares / shares.sum()))
    seen = rows[batches[:100].ravel(), LEANS:]
    units = {"centre": seen.mean(0), "scale": seen.std(0) + 0.2}
    weights = perceptron("effect", seen.shape[1], hidden, 1 + LEANS)

    def loss_of(batch):
        noisy = rows[batch]
        noisy[:, LEANS:] = units["centre"] + torch.nn.functional.dropout(noisy[:, LEANS:] - units["centre"], dropout)
        return torch.nn.functional.cross_entropy(effect_scores(weights | units, noisy, torch), labels[batch])

    return minimise(weights, loss_of, batches, 5e-3, decay) | {name: one.numpy() for name, one in units.items()}


def out_of_fold(cases, features, **settings):
    found = [None] * len(cases)
    for split in range(SPLITS):
        kept = [number for number, case in enumerate(cases) if split_of(case) != split]
        weights = learn([cases[n] for n in kept], [features[n] for n in kept], **settings)
        for number in set(range(len(cases))) - set(kept):
            found[number] = calibrated(weights, features[number], cases[number].fold)
    return found


def report(cases, found, impossible):
    groups = {}
    for case, chances, never in zip(cases, found, impossible, strict=True):
        if case.source == "slight":
            continue
        side = (
            ""
            if case.source != "curated"
            else ", fold 2"
            if case.fold == 2
            else f", {'other rises' if case.fold > 1 else 'falls'}"
        )
        groups.setdefault(case.source + side, []).append((case, obeying(chances, never), never))
    for name, members in groups.items():
        known = [case.known(chances) for case, chances, _ in members]
        figures = by_family([case.family for case, _, _ in members], [score(*pair) for pair in known])
        truth, chances = map(np.concatenate, zip(*known, strict=True))
        surplus, top = chances.max(1) - (chances.argmax(1) == classes(truth)), chances.max(1)
        error = np.abs(np.bincount((top * 9.999).astype(int), surplus)).sum() / len(truth)
        never = np.vstack([case.known(never)[1] for case, _, never in members])
        broken = (never & (classes(truth)[:, None] == (0, 2))).any(1)
        proofs = [(kind.sum(), broken[kind].sum()) for kind in (never.sum(1) == 2, never.sum(1) == 1)]
        print(f"{name} ({len(members)} cases, {len(truth)} effects): {figures}, calibration error {error:.3f}")
        print("    proved none {} ({} contradicted); proved direction {} ({})".format(*proofs[0], *proofs[1]))


def describe(cases):
    """Return each case's features, and what its structure rules out."""
    evidence = lru_cache(1)(lambda pathway: Evidence(pathway, default_draws(pathway), 0))
    features = [evidence(case.pathway).features(case.reactions, case.fold) for case in cases]
    return features, [ruled_out(Structure.of(c.pathway), c.reactions, c.fold)[0] for c in cases]


def main():
    chosen = options(__doc__)
    torch.set_num_threads(1)
    cases = all_cases(chosen.cache)
    features, impossible = describe(cases)
    report(cases, out_of_fold(cases, features), impossible)
    if chosen.save:
        np.savez(weights_file("effects"), **learn(cases, features))


if __name__ == "__main__":
    main()
