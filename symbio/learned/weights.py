"""A model's weights, stored with the names of the features and the priors that they were learned under."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.learned.archive import read_archive, write_archive
from symbio.provenance import SHIPPED_WEIGHTS_USED
from symbio.wording.phrases import listed

Features = dict[str, Any]
"""Arrays or numbers that broadcast together, by name."""
FORMAT = "symbio weights 2"
FORMAT_1 = "symbio robustness model 1"
"""It held only robustness models, and named neither features nor priors."""


def stacked(features: Features) -> NDArray[np.float32]:
    """Return [..., feature]."""
    return np.stack(np.broadcast_arrays(*features.values()), -1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Weights:
    kind: str
    arrays: Mapping[str, NDArray[Any]]
    """A matrix of bytes has a partner, NAME_scale, that it is multiplied by when it is opened."""
    features: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each group of inputs, its features in the order of the weights."""
    priors: Mapping[str, Any] = field(default_factory=dict)
    """The settings behind the features, as plain values or dataclasses."""
    about: Mapping[str, Any] = field(default_factory=dict)

    def inputs(self, group: str, features: Features) -> NDArray[np.float32]:
        """Return [..., feature]: the features that these weights were learned on, in their order."""
        if missing := [name for name in self.features[group] if name not in features]:
            raise InputError(f"The {self.kind} model needs features that symbio lacks: {listed(missing)}. Train again.")
        return stacked({name: features[name] for name in self.features[group]})

    def save(self, path: str | Path) -> None:
        header = {"kind": self.kind, "features": self.features, "priors": _plain(self.priors), "about": self.about}
        write_archive(Path(path), FORMAT, header, self.arrays)

    @classmethod
    def open(cls, path: str | Path, kind: str, priors: Mapping[str, Any] | None = None) -> Weights:
        """Read a file as 32-bit arrays. It is refused if it was learned under other `priors`."""
        with read_archive(Path(path), (FORMAT, FORMAT_1), f"a {kind} model") as (header, stored):
            if header.pop("format") == FORMAT_1:
                header = {"kind": "robustness", "about": header}
            arrays = {
                name: array.astype(np.float32) * stored.get(f"{name}_scale", np.float32(1))
                for name, array in stored.items()
                if not name.endswith("_scale")
            }
            weights = cls(arrays=arrays, **header)
            if weights.kind != kind or not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError(weights.kind)
            if changed := [
                name for name, then in weights.priors.items() if priors and _plain(priors).get(name) != then
            ]:
                raise InputError(f"{path} was learned under other priors: {listed(changed)}. Train again.")
            return weights


def _plain(priors: Mapping[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(priors, default=asdict))


def shipped_file(kind: str) -> Path:
    return Path(__file__).with_name("shipped") / f"{kind}.npz"


def shipped(kind: str, priors: Mapping[str, Any] | None = None) -> Weights:
    """Return one of the models that come with symbio, and put it on record for the provenance."""
    SHIPPED_WEIGHTS_USED[kind] = shipped_file(kind)
    return _opened(kind, json.dumps(_plain(priors or {})))


@cache
def _opened(kind: str, priors: str) -> Weights:
    return Weights.open(shipped_file(kind), kind, json.loads(priors))
