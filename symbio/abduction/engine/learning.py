"""BDD-EM: one distribution for each kind of abducible, shared by all its groups in all experiments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.grounding import Group
from symbio.abduction.engine.inference import Inference
from symbio.progress import Deadline

Parameters = Mapping[str, Mapping[str, float]]
"""For each kind, the probability of each label."""

MAX_ROUNDS = 500
_NO_CHOICE = 1e-12
"""The weight of choosing nothing in a group, where that is allowed at all: it happens only when it must."""


def weights_of(groups: Sequence[Group], inference: Inference, parameters: Parameters) -> Floats:
    """Return each literal's weight: its probability for an abducible, and 1 for a derived level."""
    weights: list[float] = []
    for group, size in zip(groups, inference.sizes, strict=False):
        learned = parameters.get(group.kind or "")
        given = [learned[label] for label in group.labels] if learned else group.prior
        total = sum(given)
        weights += [weight / total for weight in given] + [_NO_CHOICE] * (size - len(given))
    return np.concatenate([weights, np.ones(len(inference.owner) - len(weights))])


@dataclass(frozen=True)
class Fit:
    parameters: Parameters
    objectives: tuple[float, ...]
    """The log likelihood plus the log prior, at each round."""
    converged: bool


def learn(problems: Sequence[tuple[Sequence[Group], Inference]], deadline: Deadline) -> Fit:
    """Maximise the posterior. The prior weights count as observations, and EM starts from them, so no seed is used."""
    cells: dict[tuple[str, str], int] = {}
    priors, tied = list[float](), []
    for groups, inference in problems:
        literals, shared = [], []
        for variable, group in enumerate(groups):
            for value, label in enumerate(group.labels if group.kind else ()):
                if (cell := cells.setdefault((str(group.kind), label), len(cells))) == len(priors):
                    priors.append(group.prior[value])
                if inference.constrained[variable]:  # a free group sums to 1, and would only slow EM down
                    literals.append(inference.bases[variable] + value)
                    shared.append(cell)
        tied.append((inference, weights_of(groups, inference, {}), np.array(literals, int), np.array(shared, int)))
    if not cells:
        return Fit({}, (), True)
    prior, kind_of = np.array(priors), np.unique([kind for kind, _ in cells], return_inverse=True)[1]
    tolerance = 1e-3 if any(inference.beliefs for _, inference in problems) else 1e-8

    def normalise(counts: Floats) -> Floats:
        return counts / np.bincount(kind_of, counts)[kind_of]

    def step(theta: Floats) -> tuple[float, Floats]:
        deadline.check("learning probabilities")
        objective, counts = float(prior @ np.log(theta)), prior.copy()
        for inference, weights, literals, shared in tied:
            weights[literals] = theta[shared]
            log_weight, probabilities = inference.run(weights)
            objective += log_weight
            counts += np.bincount(shared, probabilities[literals], len(counts))
        return objective, normalise(counts)

    theta, objectives, converged = normalise(prior), list[float](), False
    while len(objectives) < MAX_ROUNDS and not converged:
        objective, following = step(theta)
        objectives.append(objective)
        converged, theta = bool(np.abs(following - theta).max() < tolerance), following
    parameters: dict[str, dict[str, float]] = {}
    for (kind, label), cell in cells.items():
        parameters.setdefault(kind, {})[label] = float(theta[cell])
    return Fit(parameters, tuple(objectives), converged)
