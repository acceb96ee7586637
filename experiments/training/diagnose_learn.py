"""Learn how `diagnose` weighs its likelihoods, and score it on model families that it did not see.

    python -m experiments.training.diagnose_learn CACHE_FOLDER [--save]

A trial changes one reaction and measures a random half of the species, one of which moved by over 5%. It needs
PyTorch, and about four minutes of one core.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from experiments.training.perturbation_cases import Case
from experiments.training.perturbation_corpus import all_cases
from experiments.training.perturbation_learn import SPLITS, options, perceptron, split_of
from symbio.learned import NumpyBackend, Weights, shipped_file, stacked
from symbio.learned.fitting import Learner, fit
from symbio.learned.torch_backend import TorchBackend
from symbio.linear_response.structure import Floats, Indices
from symbio.perturbation.ensemble import Responses, default_draws, draw_ensemble
from symbio.perturbation.likelihood import CAUSE_PRIORS, Causes
from symbio.perturbation.networks import cause_scores, softmax
from symbio.perturbation.patterns import CLEAR_CHANGE, MOST_MEASUREMENTS

TRIALS = {"perturbation": 30, "curated": 8, "generated": 3}
NOISES = (0, 0.03, 0, 0.03, 0, 0.1)
_HIDDEN, _POOLED, _TRIALS_PER_STEP = 64, 12, 8


@dataclass
class Trials:
    """One case's trials, padded to the same number of measurements."""

    case: Case
    names: dict[str, tuple[str, ...]]
    causes: torch.Tensor
    clues: torch.Tensor
    present: torch.Tensor
    reactions: np.ndarray
    noises: np.ndarray
    nearest: np.ndarray
    """[trial, reaction]: the largest change among a reaction's own species, the baseline's score."""


def measurements(case: Case, random: np.random.Generator) -> Iterator[tuple[int, Indices, Floats, float]]:
    """Yield a reaction, the measured species, their log fold changes and the noise in those."""
    for number, reaction in enumerate(np.tile(random.permutation(case.reactions), 6)):
        known = random.permutation(np.flatnonzero(np.isfinite(case.truth[:, reaction])))
        share = 0.5 if case.source == "perturbation" else random.uniform(0.25, 1)
        species = known[: min(max(1, int(len(known) * share + random.random())), MOST_MEASUREMENTS)]
        changes, noise = case.truth[species, reaction], NOISES[number % len(NOISES)]
        if np.abs(changes).max() > CLEAR_CHANGE:
            yield reaction, species, changes + noise * random.normal(size=len(species)), noise


def make_trials(case: Case, random: np.random.Generator) -> Trials | None:
    chosen = list(islice(measurements(case, random), TRIALS[case.source]))
    if not chosen:
        return None
    pathway = case.pathway
    kinetics, every = draw_ensemble(pathway, default_draws(pathway), 0).kinetics, np.arange(len(pathway.reactions))
    causes = Causes(kinetics, Responses.of(kinetics, every), every, np.arange(len(pathway.species)))
    reactions, species, changes, noises = zip(*chosen, strict=True)
    features = list(map(causes.features, species, changes))

    def padded(arrays: Iterable[np.ndarray]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence([torch.tensor(one).half() for one in arrays], batch_first=True)

    present = padded([np.ones((len(one), 1, 1, 1)) for one in species]).float()
    nearest = [np.abs(y) @ (pathway.stoichiometry[rows] != 0) for rows, y in zip(species, changes, strict=True)]
    return Trials(
        case,
        {group: tuple(named) for group, named in features[0].items()},
        torch.tensor(np.array([stacked(one["causes"]) for one in features])),
        padded(stacked(one["clues"]) for one in features),
        present,
        *map(np.array, (reactions, noises, nearest)),
    )


class CauseLearner(Learner):
    learning_rate, weight_decay = 4e-3, 0.1

    def __init__(self, sets: Sequence[Trials], steps: int) -> None:
        self.random, relatives = np.random.default_rng(0), Counter((one.case.source, one.case.family) for one in sets)
        shares = np.array(
            [len(one.reactions) ** 0.7 / relatives[one.case.source, one.case.family] ** 0.5 for one in sets]
        )
        self.chosen = [sets[number] for number in self.random.choice(len(sets), steps, p=shares / shares.sum())]
        self.backend = TorchBackend()
        torch.manual_seed(0)
        clues = perceptron("clue", sets[0].clues.shape[-1], _HIDDEN, _POOLED)
        self.backend.load(clues | perceptron("cause", sets[0].causes.shape[-1] + 2 * _POOLED, _HIDDEN, 1))

    def batches(self, epoch: int) -> list[Trials]:
        return self.chosen

    def loss(self, batch: Trials) -> torch.Tensor:
        rows = self.random.permutation(len(batch.reactions))[:_TRIALS_PER_STEP]
        scores = cause_scores(self.backend, batch.causes[rows], batch.clues[rows].float(), batch.present[rows])
        truth = torch.tensor(batch.reactions[rows] + scores.shape[2] * (batch.case.fold < 1))
        return torch.nn.functional.cross_entropy(scores.flatten(1), truth, reduction="sum") / _TRIALS_PER_STEP


def learn(sets: Sequence[Trials], steps: int = 12_000) -> Weights:
    fit(learner := CauseLearner(sets, steps), epochs=1, seed=0)
    return Weights("causes", learner.backend.arrays(), sets[0].names, CAUSE_PRIORS)


def in_top(scores: Floats, truth: Indices, count: int) -> Floats:
    """Return the chance that the true reaction is among the best `count`, with ties broken at random."""
    own = scores[np.arange(len(truth)), truth, None]
    tied = np.isclose(scores, own, rtol=1e-4, atol=1e-12)
    return np.clip((count - ((scores > own) & ~tied).sum(1)) / tied.sum(1), 0, 1)


def figures(one: Trials, weights: Weights) -> dict[str, np.ndarray]:
    ops = NumpyBackend(weights.arrays)
    scores = cause_scores(ops, one.causes.numpy(), one.clues.float().numpy(), one.present.numpy())
    chances, truth = softmax(scores.reshape(len(scores), -1)).reshape(scores.shape), one.reactions
    either, side = chances.sum(1), int(one.case.fold < 1)
    return {
        "top 3": in_top(either, truth, 3),
        "top 1": in_top(either, truth, 1),
        "claimed top 3": np.sort(either)[:, -3:].sum(1),
        "direction": chances[np.arange(len(truth)), :, truth].argmax(1) == side,
        "top 3, direction given": in_top(chances[:, side], truth, 3),
        "likelihood alone": in_top(
            np.exp(2 * one.causes[..., one.names["causes"].index("pattern")].numpy()).sum(1), truth, 3
        ),
        "next to the changes": in_top(one.nearest, truth, 3),
        "log loss": -np.log(either[np.arange(len(truth)), truth]),
    }


def report(sets: Sequence[Trials], steps: int = 12_000) -> None:
    groups: dict[str, list[Floats]] = {}
    for split in range(SPLITS):
        weights = learn([one for one in sets if split_of(one.case) != split], steps)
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


def all_trials(cases: Iterable[Case]) -> list[Trials]:
    random = np.random.default_rng(0)
    sets = (make_trials(case, random) for case in cases if case.source in TRIALS and len(case.pathway.reactions) >= 5)
    return [one for one in sets if one]


def main() -> None:
    chosen = options(__doc__)
    torch.set_num_threads(1)
    sets = all_trials(all_cases(chosen.cache))
    report(sets)
    if chosen.save:
        learn(sets).save(shipped_file("causes"))


if __name__ == "__main__":
    main()
