"""How the default network learns: its batches, which stay on the device, and its loss."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import dropout, rms_norm

from symbio.learned.fitting import Learner
from symbio.learned.torch_backend import TorchBackend
from symbio.robustness.batches import Batch, Layout
from symbio.robustness.dataset import Dataset, Example
from symbio.robustness.graph import Array
from symbio.robustness.network import THRESHOLDS, Messages, Network, Shape

_DEALS = 8
"""The examples are dealt into batches this many times, and the epochs take turns."""
_FEWEST_STEPS = 12
"""In an epoch. A small data set gets smaller batches."""
_SCORED_AT_ONCE = 8


@dataclass(frozen=True)
class Recipe:
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    dropout: float = 0.1
    arc_dropout: float = 0.15
    pathways_per_batch: int = 24
    inputs_per_pathway: int = 12
    """A pathway with more inputs shows others in each epoch."""
    variant_share: float = 0.6
    """The part of each target that comes from the same pair under other kinetics."""
    family_power: float = 0.3
    """A family's pairs each weigh less, by their number to this power."""
    side_weight: float = 0.5
    """Of each threshold on r other than the label's."""
    start_weight: float = 0.3
    """Of guessing which species start above zero."""


def _targets(example: Example, variant_share: float) -> Array:
    above = example.r[..., None] > np.array(THRESHOLDS)
    on_average = above.sum(axis=1) / np.isfinite(example.r).sum(axis=1, keepdims=True)
    return ((1 - variant_share) * above[:, 0] + variant_share * on_average).astype(np.float32)


class TorchNetwork(Network):
    """It takes many small pathways at once, so their matrices are dense."""

    ops: TorchBackend

    def __init__(self, shape: Shape, ops: TorchBackend, arc_dropout: float) -> None:
        super().__init__(shape, ops)
        self.arc_dropout = arc_dropout

    def normalize(self, rows: Tensor) -> Tensor:
        return rms_norm(rows, rows.shape[-1:], eps=1e-5)

    def send(self, rows: Tensor, gates: Tensor, messages: Messages) -> Tensor:
        sent = rows.index_select(1, messages.rows) * gates.index_select(1, messages.gates)
        return _summed(sent, messages.targets, messages.size)

    def invert(self, structure: Batch, entries: Tensor, diagonal: Tensor) -> Callable[[Batch], Tensor]:
        lengths = [count * size**2 for size, count in structure.blocks]
        cells = _summed(entries, structure.entry_cell, sum(lengths))
        # The identity is added below, so that the padding has an inverse too.
        cells = cells.index_add(1, structure.diagonal_cell, diagonal - 1).transpose(1, 2)
        inverses = []
        for (size, count), run in zip(structure.blocks, cells.split(lengths, 2), strict=True):
            matrices = run.unflatten(2, (count, size, size)) + torch.eye(size, device=self.ops.device)
            inverses.append(torch.linalg.inv_ex(matrices).inverse.flatten(2))
        flat = torch.cat(inverses, 2)
        return lambda queries: flat.index_select(2, queries.cell).transpose(1, 2).nan_to_num(0, 0, 0)

    def drop_arcs(self, rows: Tensor) -> Tensor:
        return dropout(rows.expand(self.ops.members, -1, -1), self.arc_dropout, self.ops.training)


def _summed(rows: Tensor, places: Tensor, count: int) -> Tensor:
    return rows.new_zeros(len(rows), count, rows.shape[-1]).index_add_(1, places, rows)


class DefaultLearner(Learner):
    """Trains the members side by side. Each sees only the pairs that its row of `seen` marks."""

    def __init__(
        self, data: Dataset, seen: Array, device: torch.device, seed: int, shape: Shape, recipe: Recipe
    ) -> None:
        self.data, self.seen, self.recipe, self.seed = data, seen, recipe, seed
        self.backend = TorchBackend(len(seen), device, recipe.dropout)
        self.network = TorchNetwork(shape, self.backend, recipe.arc_dropout)
        self.learning_rate, self.weight_decay = recipe.learning_rate, recipe.weight_decay
        count = len(data.examples)
        self.steps_per_epoch = max(-(-count // recipe.pathways_per_batch), min(count, _FEWEST_STEPS))
        weights = data.weights * np.bincount(data.families, data.weights)[data.families] ** -recipe.family_power
        self.pair_weights = weights / weights.sum() * self.steps_per_epoch
        self.mix = torch.tensor([1] + [recipe.side_weight] * (len(THRESHOLDS) - 1), device=device)
        self.deals: dict[int, list[Batch]] = {}

    def batches(self, epoch: int) -> list[Batch]:
        deal = epoch % _DEALS
        if deal not in self.deals:
            random = np.random.default_rng([self.seed, deal])
            hands = np.array_split(random.permutation(len(self.data.examples)), self.steps_per_epoch)
            self.deals[deal] = [self._batch(hand.tolist(), random) for hand in hands]
        return self.deals[deal]

    def _batch(self, numbers: list[int], random: np.random.Generator) -> Batch:
        numbers = sorted(numbers, key=lambda number: self.data.examples[number].graph.size)
        inputs, parts, first_pair = [], [], 0
        for number in numbers:
            example = self.data.examples[number]
            labelled = np.unique(example.pairs[:, 0])
            chosen = np.sort(random.permutation(labelled)[: self.recipe.inputs_per_pathway])
            kept = np.isin(example.pairs[:, 0], chosen)
            rows = self.data.starts[number] + np.flatnonzero(kept)
            every, seen = np.arange(example.graph.size), self.seen[:, rows].T
            parts.append(
                {
                    "pair": first_pair + _places(example, chosen)[kept],
                    "target": _targets(example, self.recipe.variant_share)[kept],
                    "weight": (seen * self.pair_weights[rows, None] * len(labelled) / len(chosen)).astype(np.float32),
                    "starts": np.isin(every, labelled).astype(np.float32),
                    "starts_seen": np.tile(seen.any(axis=0), (len(every), 1)),
                }
            )
            inputs.append(chosen)
            first_pair += len(chosen) * len(every)
        layout, device = Layout([self.data.examples[number].graph for number in numbers]), self.backend.device
        batch = on_device(Batch.joined(parts), device)
        batch.structure, batch.queries = (
            on_device(layout.structure(), device),
            on_device(layout.queries(inputs), device),
        )
        return batch

    def loss(self, batch: Batch) -> Tensor:
        reading = self.network.read(batch.structure)
        odds = self.network.score(reading, batch.queries).index_select(1, batch.pair)
        errors = cross_entropy(odds, batch.target.expand_as(odds), reduction="none") @ self.mix / self.mix.sum()
        starts = self.network.starts_above_zero(reading)
        start_errors = cross_entropy(starts, batch.starts.expand_as(starts), reduction="none") * batch.starts_seen.T
        return (errors * batch.weight.T).sum() + self.recipe.start_weight * start_errors.mean(1).sum()

    def find_gradients(self, batch: Batch) -> None:
        """Clip each member's gradient by its own norm."""
        self.loss(batch).backward()
        gradients = [weight.grad for weight in self.backend.weights.values() if weight.grad is not None]
        flat = torch.cat([gradient.flatten(1) for gradient in gradients], 1).nan_to_num(0, 0, 0)
        flat /= flat.norm(dim=1, keepdim=True).clamp(min=1)
        for gradient, clipped in zip(gradients, flat.split([one[0].numel() for one in gradients], 1), strict=True):
            gradient.copy_(clipped.view_as(gradient))

    @torch.no_grad()
    def log_odds(self, data: Dataset) -> Array:
        """Return [member, pair, threshold]."""
        return torch.cat(list(self._log_odds(data)), 1).cpu().numpy()

    def _log_odds(self, data: Dataset) -> Iterator[Tensor]:
        device = self.backend.device
        for first in range(0, len(data.examples), _SCORED_AT_ONCE):
            examples = data.examples[first : first + _SCORED_AT_ONCE]
            inputs = [np.unique(example.pairs[:, 0]) for example in examples]
            layout = Layout([example.graph for example in examples])
            reading = self.network.read(on_device(layout.structure(), device))
            odds = self.network.score(reading, on_device(layout.queries(inputs), device))
            sizes = [len(chosen) * example.graph.size for example, chosen in zip(examples, inputs, strict=True)]
            for example, chosen, own in zip(examples, inputs, odds.split(sizes, 1), strict=True):
                yield own[:, _places(example, chosen)]


def on_device(batch: Batch, device: torch.device) -> Batch:
    arrays = {name: value for name, value in vars(batch).items() if isinstance(value, np.ndarray)}
    return Batch(**vars(batch) | {name: torch.as_tensor(value, device=device) for name, value in arrays.items()})


def _places(example: Example, inputs: Array) -> Array:
    """Where the example's pairs lie among all pairs of these inputs."""
    return np.searchsorted(inputs, example.pairs[:, 0]) * example.graph.size + example.pairs[:, 1]
