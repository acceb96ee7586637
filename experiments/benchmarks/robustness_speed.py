"""The peer of `robustness` in the speed benchmark: Bove et al.'s network, which scores one subgraph at a time."""

import numpy as np
import torch
from torch_geometric.data import Batch

from experiments.timing import cpu_seconds
from experiments.training.robustness_accuracy import CHOSEN_BY_GRID
from symbio.learned.torch_backend import TorchBackend
from symbio.robustness import published
from symbio.robustness.subgraphs import PetriNet

SAMPLE = 200
"""It is timed on so many pairs, and scaled to all."""


def one_at_a_time(graph):
    """Return the seconds for all connected pairs, and their number."""
    torch.set_num_threads(1)
    net, pairs = PetriNet.of(graph), np.argwhere(graph.connected)
    layers, width, readout = CHOSEN_BY_GRID
    network = published.PublishedNetwork(TorchBackend(), layers, width, [readout])
    sample = np.random.default_rng(0).choice(pairs, SAMPLE)

    @torch.no_grad()
    def score():
        return [network(Batch.from_data_list([published.subgraph_data(net, *pair)])) for pair in sample]

    return cpu_seconds(score, 2)[0] * len(pairs) / SAMPLE, len(pairs)
