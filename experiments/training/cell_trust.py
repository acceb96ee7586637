"""Learn how far the ranking of genes deserves trust, from the cases and from the same cases shuffled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from experiments.training.cell_cases import STUDIES, Case, Model, as_lists
from symbio.learned import Weights, stacked
from symbio.linear_response.structure import Floats
from symbio.perturbation.cell.verdict import by_chance, is_of_a_patient, trust_features

SHUFFLES = 6
SHUFFLED = 0.5
"""How much a case's shuffles count together, beside the case itself."""
STIFFNESS = 0.15


def with_trust(weights: Weights, models: Sequence[Model], chosen: Callable[[Case], bool]) -> Weights:
    """Add the weights that share a change between the genes and "none of these". They leave the ranks as they are."""
    described, rows, random = [], [], np.random.default_rng(1)
    for model in models:
        panel = model.panel(weights)
        for case in filter(lambda case: len(case.right) and chosen(case), [*model.cases, *as_lists(model.cases)]):
            counts, chance = STUDIES[case.study][1] * case.counts, by_chance(panel, case.sample)
            (scores,) = panel.scores([case.sample])
            described.append(trust_features(panel, case.sample, case.kind, scores, chance))
            # Where no gene explains the changes, the true one is as likely to be any.
            rows.append((counts, softmax(scores)[case.right].sum(), len(case.right) / panel.count))
            # Patients hardly score above their shuffles, which would only lower a claim that is already too low.
            for _ in range(0 if is_of_a_patient(panel, case.sample, case.kind) else SHUFFLES):
                sample = case.sample.shuffled(random)
                described.append(trust_features(panel, sample, case.kind, panel.scores([sample])[0], chance))
                rows.append((counts * SHUFFLED / SHUFFLES, 0, 1))
    features, (importance, if_one, if_none) = np.array(list(map(stacked, described))), np.array(rows).T

    def loss(values: Floats) -> float:
        trust = expit(features @ values)
        return float(STIFFNESS * values @ values - importance @ np.log(trust * if_one + (1 - trust) * if_none + 1e-12))

    learned = minimize(loss, np.zeros(features.shape[1])).x.astype(np.float32)
    return replace(
        weights,
        arrays={**weights.arrays, "trust": learned},
        features={**weights.features, "trust": tuple(described[0])},
    )
