"""A trained predictor and its file."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from symbio.errors import InputError, import_extra
from symbio.progress import Progress
from symbio.robustness.archive import read_archive, write_archive
from symbio.robustness.batches import Layout
from symbio.robustness.features import traits
from symbio.robustness.graph import Array, Graph
from symbio.robustness.network import Network, Shape

SHIPPED = Path(__file__).with_name("shipped.npz")
METHODS = ("default", "bove")
_FORMAT = "symbio robustness model 1"
_ARCS_AT_ONCE = 6000
"""Inputs are scored in groups whose arrays stay in the processor's cache."""


def probability(odds: Array, calibration: tuple[float, float]) -> Array:
    slope, intercept = calibration
    return (1 + np.tanh((slope * odds + intercept) / 2)) / 2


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

    def save(self, path: str | Path) -> None:
        header = {name: value for name, value in vars(self).items() if name != "weights"}
        write_archive(Path(path), _FORMAT, header, {name: one.astype(np.float16) for name, one in self.weights.items()})

    @classmethod
    def open(cls, path: str | Path) -> Model:
        with read_archive(Path(path), _FORMAT, "a model from `symbio train`") as (header, arrays):
            model = cls(weights={name: one.astype(np.float32) for name, one in arrays.items()}, **header)
            if model.method not in METHODS or not all(np.isfinite(one).all() for one in model.weights.values()):
                raise ValueError(model.method)
            return model

    def oddities(self, graph: Graph) -> list[str]:
        """Say how the pathway is unlike those that the model was trained on."""
        found = traits(graph)
        return [
            f"{name} {found[name]:.4g} (usual: {low:.3g} to {high:.3g})"
            for name, (low, high) in self.usual.items()
            if not low <= found[name] <= high
        ]

    def predict(self, graph: Graph, wanted: Array, progress: Progress | None = None) -> Array:
        """Return the probability of being robust for each row of `wanted`, an input and an output."""
        if not len(wanted):
            return np.empty(0)
        try:
            if self.method == "default":
                odds = self._log_odds(graph, wanted, progress)
            else:
                import_extra("torch_geometric", "gnn")
                from symbio.robustness.published import published_log_odds

                odds = published_log_odds(self.weights, self.shape, graph, wanted, progress)
        except KeyError as error:
            raise InputError(f"The model is damaged: it lacks {error}. Train it again.") from error
        return probability(odds, self.calibration)

    def _log_odds(self, graph: Graph, wanted: Array, progress: Progress | None) -> Array:
        from symbio.robustness.numpy_backend import NumpyBackend

        layout = Layout([graph])
        structure = layout.structure()
        inputs, rows = np.unique(wanted[:, 0], return_inverse=True)
        groups = np.array_split(inputs, min(len(inputs), 1 + len(inputs) * len(graph.arcs) // _ARCS_AT_ONCE))
        members = len(self.weights["verdict"])
        networks = [Network(Shape(**self.shape), NumpyBackend(self.weights, member)) for member in range(members)]
        readings = [network.read(structure) for network in networks]
        odds = []
        for group in groups:
            queries = layout.queries([group])
            each = [
                network.score(reading, queries)[0, :, 0] for network, reading in zip(networks, readings, strict=True)
            ]
            odds.append(np.mean(each, axis=0, dtype=float).reshape(len(group), graph.size))
            if progress:
                progress(len(odds), len(groups))
        return np.concatenate(odds)[rows, wanted[:, 1]]


@cache
def shipped_model() -> Model:
    return Model.open(SHIPPED)
