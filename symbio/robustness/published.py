"""Bove et al.'s network and its training, in PyTorch Geometric. It scores one subgraph for each pair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch_geometric.data import Batch, Data
from torch_geometric.nn import SimpleConv, global_add_pool, global_max_pool, global_mean_pool

from symbio.learned.fitting import Learner
from symbio.learned.torch_backend import TorchBackend
from symbio.progress import Progress
from symbio.robustness.dataset import Dataset
from symbio.robustness.graph import Array, Graph
from symbio.robustness.subgraphs import EDGE_TYPES, PetriNet

READOUTS = {"sum": global_add_pool, "mean": global_mean_pool, "max": global_max_pool}
GRID = tuple(product(range(1, 9), (64, 128), READOUTS))
"""Layers, width and readout."""
DROPOUT, LEARNING_RATE, PAIRS_PER_BATCH = 0.1, 1e-3, 256
_DEALS = 2
_OWN_PLUS_NEIGHBOURS = SimpleConv("mean", combine_root="sum")


def subgraph_data(net: PetriNet, source: int, target: int) -> Data:
    features, edges, types = net.subgraph(source, target)
    typed = {f"edge_index_{kind}": torch.from_numpy(edges[:, types == kind]) for kind in EDGE_TYPES}
    return Data(x=torch.from_numpy(features), **typed)


def subgraphs_of(data: Dataset) -> list[Data]:
    nets = (PetriNet.of(example.graph) for example in data.examples)
    return [subgraph_data(net, *pair) for net, one in zip(nets, data.examples, strict=True) for pair in one.pairs]


@dataclass(frozen=True)
class PublishedNetwork:
    backend: TorchBackend
    layers: int
    width: int
    readouts: Sequence[str]
    """The members fall into equal runs, one for each."""

    def __call__(self, batch: Batch) -> Tensor:
        """Return [member, subgraph]: the log odds of being robust."""
        ops, nodes, summaries = self.backend, batch.x.expand(self.backend.members, -1, -1), []
        for layer in range(self.layers):
            typed = [_OWN_PLUS_NEIGHBOURS(nodes, batch[f"edge_index_{kind}"]) for kind in EDGE_TYPES]
            # One matrix over the joined types is the sum of one matrix for each.
            nodes = ops.linear(f"layer{layer}", torch.cat(typed, -1), self.width, 0.7).relu()
            runs = zip(self.readouts, nodes.chunk(len(self.readouts)), strict=True)
            summaries.append(torch.cat([READOUTS[name](run, batch.batch, batch.num_graphs) for name, run in runs]))
        hidden = torch.cat(summaries, -1)
        for layer in range(2):
            hidden = ops.drop(ops.linear(f"hidden{layer}", hidden, self.width, 0.6).relu())
        return ops.linear("verdict", hidden, 1, 0.6)[..., 0]


@torch.no_grad()
def published_log_odds(
    weights: dict[str, Array], shape: dict, graph: Graph, wanted: Array, progress: Progress | None
) -> Array:
    """Score each row of `wanted`, an input and an output, one subgraph at a time."""
    backend = TorchBackend()
    backend.load(weights)
    network, net = PublishedNetwork(backend, shape["layers"], shape["width"], [shape["readout"]]), PetriNet.of(graph)
    odds = []
    for pair in wanted:
        odds.append(network(Batch.from_data_list([subgraph_data(net, *pair)])).item())
        if progress:
            progress(len(odds), len(wanted))
    return np.array(odds)


class Oversampled:
    """Batches with as many robust pairs as others, on the device. Every setting of the grid uses the same ones."""

    def __init__(self, data: Dataset, device: torch.device, seed: int) -> None:
        self.subgraphs, self.count = subgraphs_of(data), len(data.robust)
        random = np.random.default_rng(seed)
        fewer, more = sorted((np.flatnonzero(data.robust), np.flatnonzero(~data.robust)), key=len)
        self.deals = []
        for _ in range(_DEALS):
            pairs = random.permutation(np.append(more, np.resize(random.permutation(fewer), len(more))))
            hands = np.array_split(pairs, -(-len(pairs) // PAIRS_PER_BATCH))
            self.deals.append([self._batch(hand, data.robust[hand]).to(device) for hand in hands])

    def _batch(self, pairs: Array, robust: Array) -> Batch:
        batch = Batch.from_data_list([self.subgraphs[pair] for pair in pairs])
        batch.pair, batch.y = torch.from_numpy(pairs), torch.from_numpy(robust).float()
        return batch


class PublishedLearner(Learner):
    """`seen` has a row for each fold. There is a member for each readout and fold, in that order."""

    # The paper has plain Adam: no decay, no schedule and no clipping.
    learning_rate, weight_decay = LEARNING_RATE, 0

    def __init__(
        self, data: Oversampled, seen: Array, device: torch.device, layers: int, width: int, readouts: Sequence[str]
    ) -> None:
        self.data, self.seen = data, torch.as_tensor(np.tile(seen, (len(readouts), 1)), device=device)
        self.backend = TorchBackend(len(self.seen), device, DROPOUT)
        self.network = PublishedNetwork(self.backend, layers, width, readouts)

    def batches(self, epoch: int) -> list[Batch]:
        return self.data.deals[epoch % _DEALS]

    def loss(self, batch: Batch) -> Tensor:
        odds = self.network(batch)
        errors = cross_entropy(odds, batch.y.expand_as(odds), reduction="none")
        return (errors * self.seen[:, batch.pair]).mean(1).sum()

    def rate(self, done: float) -> float:
        return LEARNING_RATE

    def find_gradients(self, batch: Batch) -> None:
        self.loss(batch).backward()

    @torch.no_grad()
    def log_odds(self) -> Array:
        """Return [member, pair]."""
        odds = torch.empty(len(self.seen), self.data.count, device=self.backend.device)
        for batch in self.batches(0):
            odds[:, batch.pair] = self.network(batch)
        return odds.cpu().numpy()
