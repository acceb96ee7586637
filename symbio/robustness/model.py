"""A trained predictor and its file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from symbio.errors import InputError, import_extra
from symbio.learned import Weights, shipped
from symbio.pathway import Pathway
from symbio.progress import Progress
from symbio.robustness.evidence import EVIDENCE_PRIORS, MOST_SPECIES, evidence, known_share
from symbio.robustness.features import feature_names, traits
from symbio.robustness.graph import Array, Graph
from symbio.robustness.inference import log_odds
from symbio.robustness.network import THRESHOLDS, Shape
from symbio.robustness.refiner import refine, with_verdict

METHODS = ("default", "bove")
_ABOUT = ("method", "shape", "calibration", "usual", "card")
_REFINER = "refiner."
"""In a file, this leads the names of the second stage's arrays and features."""


def calibrated(odds: Array, calibration: tuple[float, float]) -> Array:
    slope, intercept = calibration
    return slope * odds + intercept


def probability(odds: Array) -> Array:
    return (1 + np.tanh(odds / 2)) / 2


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    shape: dict[str, Any]
    weights: dict[str, Array]
    """Each is [member, row, column]."""
    calibration: tuple[float, float]
    usual: dict[str, tuple[float, float]]
    """For each trait, the range of nearly all pathways that it was trained on."""
    card: dict[str, Any]
    """Its data, split, scores, device and settings."""
    refiner: Weights | None = None
    """The second stage, if the training data had initial amounts."""

    def save(self, path: str | Path) -> None:
        about = {name: getattr(self, name) for name in _ABOUT}
        second = self.refiner or Weights("refiner", {})
        arrays = self.weights | {_REFINER + name: array for name, array in second.arrays.items()}
        features = feature_names() | {_REFINER + group: tuple(names) for group, names in second.features.items()}
        halved = {name: array.astype(np.float16) for name, array in arrays.items()}
        Weights("robustness", halved, features, second.priors, about).save(path)

    @classmethod
    def open(cls, path: str | Path | None = None) -> Model:
        """Read a model that `symbio train` wrote; by default, the shipped one."""
        stored = Weights.open(path, "robustness", EVIDENCE_PRIORS) if path else shipped("robustness", EVIDENCE_PRIORS)
        (arrays, second), (features, evidence_names) = _parted(stored.arrays), _parted(stored.features)
        # Format 1 names no features, and has today's.
        if any(tuple(names) != feature_names().get(group) for group, names in features.items()):
            raise InputError(f"{path} was learned on other features than this version of symbio has. Train again.")
        if stored.about.keys() != set(_ABOUT) or stored.about["method"] not in METHODS:
            raise InputError(f"{path} is damaged, or is not a robustness model.")
        refiner = Weights("refiner", second, evidence_names, stored.priors) if second else None
        return cls(weights=arrays, refiner=refiner, **stored.about)

    def refines(self, pathway: Pathway) -> bool:
        return bool(self.refiner and len(pathway.species) <= MOST_SPECIES and known_share(pathway))

    def oddities(self, graph: Graph) -> list[str]:
        """Say how the pathway is unlike those that the model was trained on."""
        found = traits(graph)
        return [
            f"{name} {found[name]:.4g} (usual: {low:.3g} to {high:.3g})"
            for name, (low, high) in self.usual.items()
            if not low <= found[name] <= high
        ]

    def predict(self, pathway: Pathway, graph: Graph, wanted: Array, progress: Progress | None = None) -> Array:
        """Return [row of `wanted`, threshold]: the probability that r is above it. The published network has one."""
        if not len(wanted):
            return np.empty((0, len(THRESHOLDS) if self.method == "default" else 1))
        try:
            if self.method == "default":
                odds = log_odds(self.weights, Shape(**self.shape), graph, wanted, progress)
            else:
                import_extra("torch_geometric", "gnn")
                from symbio.robustness.published import published_log_odds

                odds = published_log_odds(self.weights, self.shape, graph, wanted, progress)[:, None]
            odds = calibrated(odds, self.calibration).astype(np.float32)
            if self.refiner and self.refines(pathway):
                inputs, rows = np.unique(wanted[:, 0], return_inverse=True)
                odds = refine(self.refiner, with_verdict(evidence(pathway, inputs), rows, wanted[:, 1], odds), odds)
        except KeyError as error:
            raise InputError(f"The model is damaged: it lacks {error}. Train it again.") from error
        return probability(odds.astype(float))


def _parted(named: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return what belongs to the first stage, and to the second."""
    second = {name.removeprefix(_REFINER): value for name, value in named.items() if name.startswith(_REFINER)}
    return {name: value for name, value in named.items() if not name.startswith(_REFINER)}, second
