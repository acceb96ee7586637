"""Many pathways as one graph, and many inputs as one copy of their pathway each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from types import SimpleNamespace

import numpy as np

from symbio.learned import stacked
from symbio.robustness import features
from symbio.robustness.graph import Array, Graph

_BLOCK_SIZES = (12, 32, 64, 96, 128)


class Batch(SimpleNamespace):
    """Named arrays, of NumPy or of PyTorch."""

    @classmethod
    def joined(cls, parts: Iterable[dict[str, Array]]) -> Batch:
        parts = list(parts)
        return cls(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _block_size(graph: Graph) -> int:
    return next((size for size in _BLOCK_SIZES if size >= graph.size), graph.size)


def _starts(counts: Iterable[int]) -> list[int]:
    return np.cumsum([0, *counts]).tolist()


def _damping(ends: Array, count: int) -> Array:
    return (np.maximum(np.bincount(ends, minlength=count), 1)[ends, None] ** -0.5).astype(np.float32)


class Layout:
    """Where the species, reactions and arcs of each graph lie in a batch. Graphs in order of size solve fastest.

    Each graph also has a padded square block of cells, for its Jacobian.
    """

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.graphs = graphs
        self.species = _starts(graph.size for graph in graphs)
        self.reactions = _starts(len(graph.reversible) for graph in graphs)
        self.arcs = _starts(len(graph.arcs) for graph in graphs)
        self.cells = _starts(_block_size(graph) ** 2 for graph in graphs)

    def structure(self) -> Batch:
        batch = Batch.joined(map(self._structure_of, range(len(self.graphs))))
        batch.blocks = [(size, len(list(run))) for size, run in groupby(map(_block_size, self.graphs))]
        return batch

    def _structure_of(self, number: int) -> dict[str, Array]:
        graph = self.graphs[number]
        species, reactions = graph.arcs.T
        changed, acting = graph.arc_pairs()
        side, first_cell = _block_size(graph), self.cells[number]
        return {
            **{group: stacked(named) for group, named in features.describe(graph).items()},
            "orders": features.arc_orders(graph),
            "share": np.full((graph.size, 1), 1 / graph.size, np.float32),
            "arc": np.arange(len(species)) + self.arcs[number],
            "arc_species": species + self.species[number],
            "arc_reaction": reactions + self.reactions[number],
            "species_damping": _damping(species, graph.size),
            "reaction_damping": _damping(reactions, len(graph.reversible)),
            "entry_change": graph.changes[changed, None],
            "entry_arc": acting + self.arcs[number],
            "entry_cell": first_cell + species[changed] * side + species[acting],
            "diagonal_cell": first_cell + np.arange(graph.size) * (side + 1),
        }

    def queries(self, inputs: Sequence[Array]) -> Batch:
        """Copy each graph once for each of its inputs. The species of the copies are the pairs, input by input."""
        parts, copies, pairs, reactions = [], 0, 0, 0
        for number, (graph, chosen) in enumerate(zip(self.graphs, inputs, strict=True)):
            count, width = len(chosen), len(graph.reversible)
            copy, every = np.arange(count)[:, None], np.arange(graph.size)
            parts.append(
                {
                    "pairs": stacked(features.pair_features(graph, chosen)).reshape(count * graph.size, -1),
                    "pair": np.arange(count * graph.size) + pairs,
                    "input": np.repeat(chosen, graph.size) + self.species[number],
                    "output": np.tile(every, count) + self.species[number],
                    "copy": np.repeat(copy, graph.size) + copies,
                    "own_pair": copy[:, 0] * graph.size + chosen + pairs,
                    "cell": (every * _block_size(graph) + chosen[:, None]).ravel() + self.cells[number],
                    "reaction": np.tile(np.arange(width), count) + self.reactions[number],
                    "arc": np.tile(np.arange(len(graph.arcs)), count) + self.arcs[number],
                    "arc_pair": (copy * graph.size + graph.arcs[:, 0]).ravel() + pairs,
                    "arc_reaction": (copy * width + graph.arcs[:, 1]).ravel() + reactions,
                }
            )
            copies, pairs, reactions = copies + count, pairs + count * graph.size, reactions + count * width
        return Batch.joined(parts)
