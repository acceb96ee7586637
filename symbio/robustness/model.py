"""A trained predictor and its file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from symbio.errors import InputError, import_extra
from symbio.learned import NumpyBackend, Weights, shipped
from symbio.linear_response.matrices import Matrices
from symbio.linear_response.structure import DENSE_SPECIES
from symbio.progress import Progress
from symbio.robustness.batches import Batch, Layout
from symbio.robustness.features import feature_names, traits
from symbio.robustness.graph import Array, Graph
from symbio.robustness.network import Network, Shape

METHODS = ("default", "bove")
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
        about = {name: value for name, value in vars(self).items() if name != "weights"}
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        Weights("robustness", arrays, feature_names(), about=about).save(path)

    @classmethod
    def open(cls, path: str | Path | None = None) -> Model:
        """Read a model that `symbio train` wrote; by default, the shipped one."""
        stored = Weights.open(path, "robustness") if path else shipped("robustness")
        # Format 1 names no features, and has today's.
        if any(tuple(names) != feature_names().get(group) for group, names in stored.features.items()):
            raise InputError(f"{path} was learned on other features than this version of symbio has. Train again.")
        if (
            stored.about.keys() != {one.name for one in fields(cls)} - {"weights"}
            or stored.about["method"] not in METHODS
        ):
            raise InputError(f"{path} is damaged, or is not a robustness model.")
        return cls(weights=dict(stored.arrays), **stored.about)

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
        layout = Layout([graph])
        structure = layout.structure()
        inputs, rows = np.unique(wanted[:, 0], return_inverse=True)
        groups = np.array_split(inputs, min(len(inputs), 1 + len(inputs) * len(graph.arcs) // _ARCS_AT_ONCE))
        members = map(NumpyBackend(self.weights).member, range(len(self.weights["verdict"])))
        networks = [Network(Shape(**self.shape), member, _inverse) for member in members]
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


def _inverse(structure: Batch, entries: Array, diagonal: Array) -> Callable[[Batch], Array]:
    _, size, count = diagonal.shape
    rows, columns = np.divmod(structure.entry_cell, structure.blocks[0][0])
    solve = Matrices(size, rows, columns, entries[0].T.astype(float)).solver(diagonal[0].T)

    def columns_of(inputs: Array) -> Array:
        units = (np.arange(size)[:, None] == inputs).astype(float)
        return solve(np.broadcast_to(units, (count, *units.shape))).T.astype(np.float32)

    if size > DENSE_SPECIES:
        return lambda queries: columns_of(queries.input[::size]).reshape(1, -1, count)
    whole = columns_of(np.arange(size))
    return lambda queries: whole[queries.input[::size]].reshape(1, -1, count)
