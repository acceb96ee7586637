"""Learn the smoother's weights from the measured studies. It takes under a minute on one core.

python -m experiments.training.smoother_learn symbio/learned/shipped/smoother.npz

The loss is the heavy-tailed likelihood of each compound's change while it is hidden. A study's own lab is left out of
the profiles that it is scored with, so that their weight is the one they earn on a new lab.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from experiments.training.measured_studies import Study, read_studies
from symbio.learned import Weights, stacked
from symbio.learned.fitting import Learner, fit
from symbio.learned.torch_backend import TorchBackend
from symbio.linear_response.forecast.likeness import Studies
from symbio.linear_response.forecast.smoother import PRIORS, squashed, typical_change

EPOCHS = 120
_FACTORS = 48
_COHORT_WEIGHT = 2.0
_PROFILE_DOUBT, _VOLATILITY_DOUBT = 1.5, 0.7
"""In studies' worth of evidence: a compound that few have measured is drawn towards knowing nothing."""
_START = -2.0
_PENALTIES = {"kinds": 3e-4, "spread": 0.03, "own": 0.01}


def summarise(studies: Sequence[Study]) -> Studies:
    """Return which compounds moved together, and how far each moved."""
    rows = {name: row for row, name in enumerate(sorted({name for study in studies for name in study.compounds}))}
    of_lab, blocks = Counter(study.lab for study in studies), []
    volatility, evidence = np.zeros((2, len(rows)))
    for study in studies:
        own, values = (
            [rows[name] for name in study.compounds],
            np.arcsinh(1.5 * study.changes / typical_change(study.changes)),
        )
        values /= np.sqrt(np.nanmean(values**2, 0))
        size = study.experiments + 0.15 * values.shape[1]
        weight = _COHORT_WEIGHT if study.is_cohort else size / (size + 2) / of_lab[study.lab] ** 0.3
        blocks.append(np.zeros((len(rows), values.shape[1])))
        blocks[-1][own] = np.nan_to_num(values) * np.sqrt(weight / values.shape[1])
        volatility[own] += weight * np.log(np.nanmean(np.abs(values), 1) + 0.2)
        evidence[own] += weight
    columns = np.hstack(blocks)
    columns /= np.sqrt((columns**2).sum(1, keepdims=True) + _PROFILE_DOUBT)
    left, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return Studies(rows, (left * singular)[:, :_FACTORS], volatility / (evidence + _VOLATILITY_DOUBT))


@dataclass(frozen=True)
class Example:
    kinds: torch.Tensor
    """[compound, compound, kind]"""
    traits: torch.Tensor
    columns: list[tuple[torch.Tensor, torch.Tensor]]
    """Rows that were measured together, and their values."""
    weight: float

    @classmethod
    def of(cls, study: Study, others: Studies, weight: float) -> "Example":
        values = squashed(study.changes, typical_change(study.changes))
        usual, by_pattern = np.isfinite(values).mean(1) >= 0.8, defaultdict(list)
        for column in values.T:
            by_pattern[tuple(np.flatnonzero(np.isfinite(column) & usual))].append(column)
        columns = [
            (torch.tensor(rows), torch.tensor(np.transpose(alike)[list(rows)]).float())
            for rows, alike in sorted(by_pattern.items(), key=lambda item: -len(item[1]))[:2]
        ]
        kinds = stacked(study.likeness.kinds(others, study.nodes[:, None], study.nodes))
        traits = stacked(study.likeness.traits(others))[study.nodes]
        return cls(torch.tensor(kinds), torch.tensor(traits), columns, weight)


class SmootherLearner(Learner):
    learning_rate, weight_decay = 0.1, 0.0

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples, self.backend = examples, TorchBackend()
        kinds, traits = examples[0].kinds.shape[-1], examples[0].traits.shape[-1]
        self.backend.load({"kinds": np.zeros(kinds), "spread": np.zeros(traits), "own": np.zeros(traits)})

    def batches(self, epoch: int) -> Sequence[Sequence[Example]]:
        return [self.examples]

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        shares = torch.tensor([example.weight for example in batch], dtype=torch.float32)
        surprises = torch.stack([self._surprise(example) for example in batch])
        penalties = [_PENALTIES[name] * (weight**2).sum() for name, weight in self.backend.weights.items()]
        return surprises @ shares / shares.sum() + torch.stack(penalties).sum()

    def _surprise(self, example: Example) -> torch.Tensor:
        weights = self.backend.weights
        spread = torch.exp(example.traits @ weights["spread"])
        covariance = example.kinds @ torch.exp(_START + weights["kinds"]) * spread * spread[:, None]
        covariance = covariance + torch.diag(torch.exp(example.traits @ weights["own"]))
        surprises = []
        for rows, values in example.columns:
            precision = torch.linalg.inv(covariance[rows][:, rows])
            own = precision.diagonal()[:, None]
            squares = (precision @ values) ** 2 / own
            variance = squares.mean(0)
            surprises.append((3.5 * torch.log1p(squares / variance / 4.5) + torch.log(variance / own) / 2).ravel())
        return torch.cat(surprises).mean()


def learn(studies: Sequence[Study], epochs: int = EPOCHS) -> Weights:
    scored = [study for study in studies if not study.is_cohort]
    of_lab = Counter(study.lab for study in scored)
    others = {lab: summarise([study for study in studies if study.lab != lab]) for lab in of_lab}
    examples = []
    for study in scored:
        weight = len(study.nodes) ** 0.5 * study.experiments / (study.experiments + 1) / of_lab[study.lab] ** 0.3
        examples.append(Example.of(study, others[study.lab], weight))
    learner = SmootherLearner(examples)
    fit(learner, epochs, seed=0)
    learned, everything, first = learner.backend.arrays(), summarise(studies), studies[0]
    return Weights(
        "smoother",
        {
            "kinds": np.exp(_START + learned["kinds"]),
            "spread": learned["spread"],
            "own": learned["own"],
            "profiles": everything.profiles.astype(np.float16),
            "volatility": everything.volatility.astype(np.float32),
        },
        {
            "kinds": list(first.likeness.kinds(everything, first.nodes, first.nodes)),
            "traits": list(first.likeness.traits(everything)),
        },
        PRIORS,
        {"compounds": list(everything.compounds), "labs": sorted({study.lab for study in studies})},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output")
    weights = learn(read_studies())
    weights.save(parser.parse_args().output)
    print(
        {name: round(float(w), 2) for name, w in zip(weights.features["kinds"], weights.arrays["kinds"], strict=True)}
    )


if __name__ == "__main__":
    main()
