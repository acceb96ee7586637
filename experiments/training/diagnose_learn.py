"""Learn how `diagnose` weighs its likelihoods, and score it on model families that it did not see.

    python -m experiments.training.diagnose_learn CACHE_FOLDER [--save]

A trial changes one reaction and measures a random half of the species, one of which moved by over 5%. It needs
PyTorch, and about four minutes of one core.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from experiments.training.perturbation_corpus import all_cases
from experiments.training.perturbation_learn import SPLITS, minimise, options, perceptron, split_of
from symbio.perturbation.diagnosis import CLEAR_CHANGE
from symbio.perturbation.ensemble import Responses, default_draws, draw_ensemble
from symbio.perturbation.likelihood import Causes
from symbio.perturbation.networks import cause_scores, softmax, weights_file
from symbio.perturbation.screening import MOST_MEASUREMENTS

TRIALS = {"perturbation": 30, "curated": 8, "generated": 3}
NOISES = (0, 0.03, 0, 0.03, 0, 0.1)
_POOLED = 12


@dataclass
class Trials:
    """One case's trials, padded to the same number of measurements."""

    case: object
    causes: torch.Tensor
    clues: torch.Tensor
    present: torch.Tensor
    reactions: np.ndarray
    noises: np.ndarray
    nearest: np.ndarray
    """[trial, reaction]: the largest change among a reaction's own species, the baseline's score."""


def measurements(case, random):
    """Yield a reaction, the measured species, their log fold changes and the noise in those."""
    for number, reaction in enumerate(np.tile(random.permutation(case.reactions), 6)):
        known = random.permutation(np.flatnonzero(np.isfinite(case.truth[:, reaction])))
        share = 0.5 if case.source == "perturbation" else random.uniform(0.25, 1)
        species = known[: min(max(1, int(len(known) * share + random.random())), MOST_MEASUREMENTS)]
        changes, noise = case.truth[species, reaction], NOISES[number % len(NOISES)]
        if np.abs(changes).max() > CLEAR_CHANGE:
            yield reaction, species, changes + noise * random.normal(size=len(species)), noise


def make_trials(case, random):
    chosen = [trial for trial, _ in zip(measurements(case, random), range(TRIALS[case.source]), strict=False)]
    if not chosen:
        return None
    pathway = case.pathway
    kinetics, every = draw_ensemble(pathway, default_draws(pathway), 0).kinetics, np.arange(len(pathway.reactions))
    causes = Causes(kinetics, Responses.of(kinetics, every), every, np.arange(len(pathway.species)))
    reactions, species, changes, noises = zip(*chosen, strict=True)
    of_causes, clues = zip(*map(causes.features, species, changes), strict=True)

    def padded(arrays):
        return torch.nn.utils.rnn.pad_sequence([torch.tensor(one).half() for one in arrays], batch_first=True)

    present = padded([np.ones((len(one), 1, 1, 1)) for one in species]).float()
    nearest = [np.abs(y) @ (pathway.stoichiometry[rows] != 0) for rows, y in zip(species, changes, strict=True)]
    arrays = map(np.array, (reactions, noises, nearest))
    return Trials(case, torch.tensor(np.array(of_causes)), padded(clues), present, *arrays)


def learn(sets, hidden=64, steps=12_000, decay=0.1):
    torch.manual_seed(0)
    random, relatives = np.random.default_rng(0), Counter((one.case.source, one.case.family) for one in sets)
    shares = np.array([len(one.reactions) ** 0.7 / relatives[one.case.source, one.case.family] ** 0.5 for one in sets])
    weights = perceptron("clue", sets[0].clues.shape[-1], hidden, _POOLED)
    weights |= perceptron("cause", sets[0].causes.shape[-1] + 2 * _POOLED, hidden, 1)

    def loss_of(number):
        one = sets[number]
        rows = random.permutation(len(one.reactions))[:8]
        scores = cause_scores(weights, one.causes[rows], one.clues[rows].float(), one.present[rows], torch)
        truth = one.reactions[rows] + scores.shape[2] * (one.case.fold < 1)
        return torch.nn.functional.cross_entropy(scores.flatten(1), torch.tensor(truth), reduction="sum") / 8

    return minimise(weights, loss_of, random.choice(len(sets), steps, p=shares / shares.sum()), 4e-3, decay)


def in_top(scores, truth, count):
    """Return the chance that the true reaction is among the best `count`, with ties broken at random."""
    own = scores[np.arange(len(truth)), truth, None]
    tied = np.isclose(scores, own, rtol=1e-4, atol=1e-12)
    return np.clip((count - ((scores > own) & ~tied).sum(1)) / tied.sum(1), 0, 1)


def figures(one, weights):
    scores = cause_scores(weights, one.causes.numpy(), one.clues.float().numpy(), one.present.numpy())
    chances, truth = softmax(scores.reshape(len(scores), -1)).reshape(scores.shape), one.reactions
    either, side = chances.sum(1), int(one.case.fold < 1)
    return {
        "top 3": in_top(either, truth, 3),
        "top 1": in_top(either, truth, 1),
        "claimed top 3": np.sort(either)[:, -3:].sum(1),
        "direction": chances[np.arange(len(truth)), :, truth].argmax(1) == side,
        "top 3, direction given": in_top(chances[:, side], truth, 3),
        "likelihood alone": in_top(np.exp(2 * one.causes[..., 0].numpy()).sum(1), truth, 3),
        "next to the changes": in_top(one.nearest, truth, 3),
        "log loss": -np.log(either[np.arange(len(truth)), truth]),
    }


def report(sets, splits=range(SPLITS), **settings):
    groups = {}
    for split in splits:
        weights = learn([one for one in sets if split_of(one.case) != split], **settings)
        for one in sets:
            case = one.case
            if split_of(case) == split and len(case.pathway.reactions) >= 10 and case.source != "generated":
                found = figures(one, weights)
                for noise in set(one.noises.tolist()):
                    kind = f"noise {noise:.2f}" if case.source == "perturbation" else ("falls", "rises")[case.fold > 1]
                    table = np.array(list(found.values())).T[one.noises == noise]
                    groups.setdefault(f"{case.source}, {kind}", []).append(table)
    for name, tables in sorted(groups.items()):
        means = dict(zip(found, np.vstack(tables).mean(0).round(3).tolist(), strict=True))
        print(f"{name} ({sum(map(len, tables))} trials): {means}")


def all_trials(cases):
    random = np.random.default_rng(0)
    sets = (make_trials(case, random) for case in cases if case.source in TRIALS and len(case.pathway.reactions) >= 5)
    return [one for one in sets if one]


def main():
    chosen = options(__doc__)
    torch.set_num_threads(1)
    sets = all_trials(all_cases(chosen.cache))
    report(sets)
    if chosen.save:
        np.savez(weights_file("causes"), **learn(sets))


if __name__ == "__main__":
    main()
