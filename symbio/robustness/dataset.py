"""Labelled pathways, and the one file that holds them. Reading it needs only NumPy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from symbio.errors import InputError
from symbio.learned.archive import read_archive, write_archive
from symbio.results import Result
from symbio.robustness.graph import Array, Graph
from symbio.robustness.standard import in_standard_form

if TYPE_CHECKING:
    from symbio.simulation import Labels

_FORMAT = "symbio robustness data 2"
_FORMAT_1 = "symbio robustness data 1"
"""It held no initial amounts and no Km values."""
ROBUST_ABOVE = 0.5
LARGEST_PATHWAY = 150
"""In training, time grows with the cube of the number of species."""
_FULL_WEIGHT_PAIRS = 300


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    family: str
    graph: Graph
    pairs: Array
    """[pair, 2]: input and output, which are connected."""
    r: Array
    """[pair, variant]: under the model's own kinetics, and then under others, where NaN is undetermined."""

    @classmethod
    def of(cls, name: str, family: str, graph: Graph, r: Array) -> Example:
        """Keep what there is to learn from [input, output, variant]."""
        known = np.isfinite(r[..., 0]) & graph.connected & ~graph.fixed
        return cls(name, family, graph, np.argwhere(known), r[known].astype(np.float32))


@dataclass(frozen=True, eq=False)
class Dataset(Result):
    """Its arrays have one entry for each pair, example by example."""

    examples: tuple[Example, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def starts(self) -> Array:
        return np.cumsum([0, *(len(example.pairs) for example in self.examples)])

    def spread(self, values: Sequence | Array) -> Array:
        """Repeat one value of each example for each of its pairs."""
        return np.repeat(values, np.diff(self.starts))

    @cached_property
    def r(self) -> Array:
        return np.concatenate([example.r[:, 0] for example in self.examples])

    @cached_property
    def robust(self) -> Array:
        return self.r > ROBUST_ABOVE

    @cached_property
    def families(self) -> Array:
        return self.spread(np.unique([example.family for example in self.examples], return_inverse=True)[1])

    @cached_property
    def distinct(self) -> Array:
        """Whether the input and the output are two species. Only such pairs are scored."""
        return np.concatenate([example.pairs[:, 0] != example.pairs[:, 1] for example in self.examples])

    @cached_property
    def weights(self) -> Array:
        """Pairs grow with the square of a model's size, so no model counts for more than 300 of them."""
        return self.spread(np.minimum(1, _FULL_WEIGHT_PAIRS / np.diff(self.starts)))

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"model": one.name, "family": one.family, "species": one.graph.size, "pairs": len(one.pairs)}
            for one in self.examples
        ]

    def to_dict(self) -> dict[str, Any]:
        models = {example.name for example in self.examples}
        return {"models": len(models), "families": int(self.families.max()) + 1, "pairs": len(self.robust)}

    def arrays(self) -> dict[str, Array]:
        each = [vars(example.graph) | {"pairs": example.pairs, "r": example.r} for example in self.examples]
        values = {name: np.concatenate([one[name].ravel() for one in each]) for name in each[0]}
        return values | {f"{name}.shapes": np.array([one[name].shape for one in each]) for name in each[0]}

    def save(self, path: str | Path) -> None:
        names = [(example.name, example.family) for example in self.examples]
        write_archive(Path(path), _FORMAT, {"examples": names, "notes": self.notes}, self.arrays())

    @classmethod
    def open(cls, path: str | Path) -> Dataset:
        with read_archive(Path(path), [_FORMAT, _FORMAT_1], "a data set from `symbio train --save-data`") as (
            header,
            arrays,
        ):
            if header["format"] == _FORMAT_1:
                for name, like in (("initial", "fixed"), ("km", "arcs")):
                    arrays[f"{name}.shapes"] = arrays[f"{like}.shapes"][:, :1]
                    arrays[name] = np.full(arrays[f"{name}.shapes"].sum(), np.nan)

            def parts(name: str) -> list[Array]:
                shapes = arrays[f"{name}.shapes"]
                pieces = np.split(arrays[name], np.cumsum(shapes.prod(axis=1))[:-1])
                return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]

            graphs = map(Graph, *(parts(field.name) for field in fields(Graph)))
            rows = zip(header["examples"], graphs, parts("pairs"), parts("r"), strict=True)
            examples = (Example(name, family, graph, pairs, r) for (name, family), graph, pairs, r in rows)
            return cls(tuple(examples), tuple(header["notes"]))

    @classmethod
    def from_labels(cls, labels: Iterable[Labels]) -> Dataset:
        """The first labels of a model are its own; resampled copies and later labels of that model are variants."""
        models: dict[tuple[str, str], list[Labels]] = {}
        for one in labels:
            if isinstance(one.robustness, dict):
                models.setdefault((one.model, one.facts), []).append(one)
        examples, too_large = [], 0
        for variants in models.values():
            variants.sort(key=lambda one: one.variant > 0)
            own = variants[0]
            if len(own.species) > LARGEST_PATHWAY:
                too_large += 1
            elif own.species:
                pathway = in_standard_form(own.pathway())
                r = np.full((len(pathway.species), len(pathway.species), len(variants)), np.nan)
                for number, variant in enumerate(variants):
                    for pair in variant.pairs():
                        if pair.r is not None:
                            r[pathway.species_index[pair.input], pathway.species_index[pair.output], number] = pair.r
                examples.append(Example.of(own.model, own.family, Graph.of(pathway), r))
        examples = [example for example in examples if len(example.pairs)]
        if not examples:
            raise InputError(
                f"The labels have no connected pair with a robustness value, in a model of up to {LARGEST_PATHWAY} "
                "species. Label models that have kinetics and species that start above zero."
            )
        notes = [f"{too_large} model(s) of over {LARGEST_PATHWAY} species were left out."] if too_large else []
        return cls(tuple(examples), tuple(notes))
