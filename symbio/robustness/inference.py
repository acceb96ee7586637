"""Runs the default network on one pathway of any size: matrix products in NumPy, and the rest as compiled loops."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from symbio.compiling import kernel
from symbio.errors import InputError
from symbio.learned import NumpyBackend
from symbio.progress import Progress
from symbio.robustness.batches import Batch, Layout
from symbio.robustness.factoring import Pattern, factor, solve, sparsest_order
from symbio.robustness.graph import Array, Graph
from symbio.robustness.network import THRESHOLDS, Messages, Network, Shape

_NODES_AT_ONCE = 16_000
"""Members and inputs are run in groups whose arrays stay in the processor's cache."""


def log_odds(weights: dict[str, Array], shape: Shape, graph: Graph, wanted: Array, progress: Progress | None) -> Array:
    """Return [row of `wanted`, threshold]: the mean of the members' log odds."""
    # Once it has freed a large block, glibc keeps smaller ones for reuse, and does not ask the system for each anew.
    np.empty(30 * 2**20, np.uint8)
    layout, members, nodes = Layout([graph]), len(weights["verdict"]), graph.size + len(graph.reversible)
    structure = layout.structure()
    entries = np.divmod(structure.entry_cell, structure.blocks[0][0])
    pattern = Pattern.of(sparsest_order(graph.size, *entries), *entries)
    inputs, rows = np.unique(wanted[:, 0], return_inverse=True)
    inputs_at_once = min(max(_NODES_AT_ONCE // nodes, 1), len(inputs))
    members_at_once = max(_NODES_AT_ONCE // nodes // inputs_at_once, 1)
    networks = []
    for first in range(0, members, members_at_once):
        ops = CompiledBackend({name: every[first : first + members_at_once] for name, every in weights.items()})
        networks.append(CompiledNetwork(shape, ops, *pattern))
    readings = [network.read(structure) for network in networks]
    total = np.zeros((len(inputs), graph.size, len(THRESHOLDS)))
    for first in range(0, len(inputs), inputs_at_once):
        group = slice(first, first + inputs_at_once)
        queries = layout.queries([inputs[group]])
        for network, reading in zip(networks, readings, strict=True):
            total[group] += network.score(reading, queries).sum(axis=0).reshape(total[group].shape)
        if progress:
            progress(first + len(total[group]), len(inputs))
    return total[rows, wanted[:, 1]] / members


class CompiledBackend(NumpyBackend):
    def linear(self, name: str, rows: Array, width: int, gain: float = 1) -> Array:
        matrix, bias, members = self.weights[name], self.weights[f"{name}.bias"], len(self.weights["verdict"])
        if (matrix.shape, bias.shape) != ((members, rows.shape[-1], width), (members, 1, width)):
            raise InputError(f"The model is damaged: its layer {name} has the wrong shape. Train it again.")
        _add_bias(result := rows @ matrix, bias)
        return result

    def silu(self, rows: Array) -> Array:
        """It overwrites `rows`."""
        _silu(flat := rows.ravel())
        return flat.reshape(rows.shape)


class CompiledNetwork(Network):
    def __init__(self, shape: Shape, ops: CompiledBackend, pattern: Pattern, places: Array) -> None:
        super().__init__(shape, ops)
        self.pattern, self.places = pattern, places

    def normalize(self, rows: Array) -> Array:
        _normalize(rows, scaled := np.empty_like(rows))
        return scaled

    def send(self, rows: Array, gates: Array, messages: Messages) -> Array:
        _send(rows, gates, messages, heard := np.zeros((len(rows), messages.size, rows.shape[2]), np.float32))
        return heard

    def invert(self, structure: Batch, entries: Array, diagonal: Array) -> Callable[[Batch], Array]:
        pattern, (members, size, count) = self.pattern, diagonal.shape
        factors = np.zeros((members, count, len(pattern.columns)))
        factors[:, :, pattern.diagonal[pattern.rank]] = diagonal.swapaxes(1, 2)
        _factor_each(pattern, self.places, entries, factors, np.empty(size))

        def read(queries: Batch) -> Array:
            inputs = queries.input[::size].copy()
            found = np.empty((members, len(inputs), size, count), np.float32)
            _solve_each(pattern, factors, inputs, np.empty((size, len(inputs))), found)
            return found.reshape(members, -1, count)

        return read


@kernel
def _add_bias(rows: Array, bias: Array) -> None:
    for member in range(rows.shape[0]):
        for row in range(rows.shape[1]):
            for channel in range(rows.shape[2]):
                rows[member, row, channel] += bias[member, 0, channel]


@kernel
def _silu(values: Array) -> None:
    """A call of exp would take one value at a time. Here exp(x) = (above / below)^8, by Padé's fraction of degree 3."""
    limit = np.float32(20)
    for place in range(len(values)):
        x = min(max(values[place], -limit), limit)
        even, odd = (
            np.float32(1) + x * x * np.float32(1 / 640),
            x * (np.float32(1 / 16) + x * x * np.float32(1 / 61440)),
        )
        above, below = even + odd, even - odd
        for _ in range(3):
            above, below = above * above, below * below
        values[place] *= above / (above + below)


@kernel
def _normalize(rows: Array, scaled: Array) -> None:
    width = rows.shape[2]
    for member in range(rows.shape[0]):
        for row in range(rows.shape[1]):
            squares = np.float32(0)
            for channel in range(width):
                squares += rows[member, row, channel] * rows[member, row, channel]
            scale = np.float32(1) / np.sqrt(squares / np.float32(width) + np.float32(1e-5))
            for channel in range(width):
                scaled[member, row, channel] = rows[member, row, channel] * scale


@kernel
def _send(rows: Array, gates: Array, messages: Messages, heard: Array) -> None:
    for member in range(len(rows)):
        for message in range(len(messages.rows)):
            row, gate, target = messages.rows[message], messages.gates[message], messages.targets[message]
            for channel in range(rows.shape[2]):
                heard[member, target, channel] += rows[member, row, channel] * gates[member, gate, channel]


@kernel
def _factor_each(pattern: Pattern, places: Array, entries: Array, factors: Array, work: Array) -> None:
    for member in range(factors.shape[0]):
        for channel in range(factors.shape[1]):
            for entry in range(len(places)):
                factors[member, channel, places[entry]] += entries[member, entry, channel]
            factor(pattern, factors[member, channel], work, -np.inf)


@kernel
def _solve_each(pattern: Pattern, factors: Array, inputs: Array, right: Array, found: Array) -> None:
    for member in range(factors.shape[0]):
        for channel in range(factors.shape[1]):
            for species, row in enumerate(pattern.rank):
                for k in range(len(inputs)):
                    right[row, k] = inputs[k] == species
            solve(pattern, factors[member, channel], right)
            for species, row in enumerate(pattern.rank):
                for k in range(len(inputs)):
                    found[member, k, species, channel] = right[row, k]
