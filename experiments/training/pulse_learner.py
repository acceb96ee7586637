"""The network's weights as PyTorch tensors: their start, their loss and one step of learning."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from experiments.training.pulse_batches import NODES, PATHWAYS
from experiments.training.pulse_cases import MOVED
from symbio.learned import Weights
from symbio.learned.fitting import Learner
from symbio.learned.torch_backend import TorchBackend
from symbio.linear_response.forecast import network
from symbio.linear_response.forecast.features import PRIORS, ROLES
from symbio.linear_response.forecast.network import CONTEXT, SCALE, Block, Side

WIDTH, MESSAGE, HIDDEN, LAYERS, LOOPS, COMPONENTS = 128, 64, 192, 8, 3, 4
MATRICES = ("send", "share", "mix", "out")
BIN_WIDTH = 0.36
"""The likelihood is of bins this wide on the network's scale, so that tiny changes do not dominate it."""
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
Batch = dict[str, Tensor]


def start_weights(names: Mapping[str, tuple[str, ...]]) -> dict[str, Tensor]:
    def matrix(*shape: int, gain: float = 1.0) -> Tensor:
        return torch.randn(shape) * gain / shape[-2] ** 0.5

    weights = {group: matrix(len(features), WIDTH) for group, features in names.items()}
    return weights | {
        "send": matrix(LAYERS, WIDTH, MESSAGE),
        "share": matrix(LAYERS, WIDTH, 4 * CONTEXT + WIDTH),
        "mix": matrix(LAYERS, 4 * CONTEXT + WIDTH + ROLES * MESSAGE, 2 * HIDDEN),
        "out": matrix(LAYERS, HIDDEN, WIDTH, gain=0.1),
        "bias": torch.zeros(LAYERS * LOOPS, 2 * HIDDEN),
        "inject": torch.ones(LOOPS, WIDTH),
        "head": matrix(WIDTH, 3 * COMPONENTS, gain=0.1),
        "head_bias": torch.cat([torch.zeros(COMPONENTS), torch.linspace(-1, 1.5, COMPONENTS), torch.zeros(COMPONENTS)]),
    }


def stored(ops: TorchBackend, names: Mapping[str, tuple[str, ...]]) -> Weights:
    """Round the large matrices to bytes."""
    arrays = ops.arrays()
    for name in MATRICES:
        scale = arrays[f"{name}_scale"] = np.abs(arrays[name]).max(-2, keepdims=True) / 127
        arrays[name] = np.round(arrays[name] / scale).astype(np.int8)
    return Weights("forecast", arrays, names, PRIORS)


def on_device(arrays: Mapping[str, Any]) -> Batch:
    batch = {name: torch.as_tensor(values).to(DEVICE, non_blocking=True) for name, values in arrays.items()}
    places, weights = batch.pop("arc_places"), batch.pop("arc_weights")
    arcs = torch.zeros(2, len(batch["species"]) * NODES * ROLES * NODES, dtype=torch.bfloat16, device=DEVICE)
    return batch | {"arcs": arcs.scatter_(1, places, weights.bfloat16()).view(2, -1, NODES * ROLES, NODES)}


def predict(ops: TorchBackend, batch: Batch, step: Callable[..., Tensor] = network.update) -> Tensor:
    sides = []
    for name, slots, arcs in zip(
        ("species", "reactions"), ("species_slot", "reaction_slot"), batch["arcs"], strict=True
    ):
        member = (batch[slots][..., :1] == torch.arange(1, PATHWAYS + 1, device=DEVICE)).float()
        pool = (member * batch[slots][..., 1:]).transpose(1, 2)
        sides.append(Side(batch[name], [Block(arcs)], pool / pool.sum(2, keepdim=True).clamp(min=1), member))
    with torch.autocast(DEVICE, torch.bfloat16, cache_enabled=False):
        return network.forward(ops, network.layers_of(ops), sides, batch["courses"], batch["times"], step).float()


def loss_of(ops: TorchBackend, mixture: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    position = torch.arcsinh(truth / SCALE)
    low = (position / BIN_WIDTH).floor() * BIN_WIDTH
    edges = [SCALE * low.sinh(), SCALE * (low + BIN_WIDTH).sinh(), 0 * low - MOVED, 0 * low + MOVED]
    low, high, down, not_up = network.cumulative(ops, mixture, torch.stack(edges, -1)).unbind(-1)
    three_way = torch.where(truth < -MOVED, down, torch.where(truth > MOVED, 1 - not_up, not_up - down))
    return -(weight * (0.5 * (high - low + 1e-5).log() + (three_way + 1e-5).log())).sum() / weight.sum()


class ForecastLearner(Learner):
    """It draws each batch afresh from a stream. On a GPU, each shape of batch is replayed as one graph."""

    learning_rate, weight_decay = 3e-3, 0.05

    def __init__(self, names: Mapping[str, tuple[str, ...]], stream: Iterator[Batch], steps_per_epoch: int) -> None:
        self.stream, self.steps_per_epoch = stream, steps_per_epoch
        self.backend = TorchBackend(device=torch.device(DEVICE))
        self.backend.load(start_weights(names))
        self.update = torch.compile(network.update, dynamic=False) if DEVICE == "cuda" else network.update
        self.graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Batch, list[Tensor]]] = {}

    def batches(self, epoch: int) -> list[Iterator[Batch]]:
        return [self.stream] * self.steps_per_epoch

    def loss(self, batch: Iterator[Batch]) -> Tensor:
        return self._loss(next(batch))

    def optimizer(self) -> torch.optim.Optimizer:
        return Muon(self.backend.weights, self.weight_decay)

    def rate(self, done: float) -> float:
        return self.learning_rate * min(230 * done, 1, 1.25 * (1 - done))

    def find_gradients(self, batch: Iterator[Batch]) -> None:
        gradients = (self._replay if DEVICE == "cuda" else self._gradients)(next(batch))
        for weight, gradient in zip(self.backend.weights.values(), gradients, strict=True):
            weight.grad = gradient.contiguous()

    def _loss(self, batch: Batch) -> Tensor:
        return loss_of(self.backend, predict(self.backend, batch, self.update), batch["truth"], batch["weight"])

    def _gradients(self, batch: Batch) -> list[Tensor]:
        weights = list(self.backend.weights.values())
        gradients = [one.nan_to_num(0, 0, 0) for one in torch.autograd.grad(self._loss(batch), weights)]
        norm = torch.stack([gradient.norm() for gradient in gradients]).norm().clamp(min=1)
        return [gradient / norm for gradient in gradients]

    def _replay(self, batch: Batch) -> list[Tensor]:
        shape = batch["truth"].shape
        if shape not in self.graphs:
            batch = {name: values.clone() for name, values in batch.items()}
            stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                for _ in range(2):
                    self._gradients(batch)
            torch.cuda.synchronize()
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                outputs = self._gradients(batch)
            self.graphs[shape] = graph, batch, outputs
        graph, inputs, outputs = self.graphs[shape]
        for name, values in batch.items():
            inputs[name].copy_(values)
        graph.replay()
        return outputs


class Muon(torch.optim.Adam):
    """Muon for the stacks of large matrices, and Adam for the rest."""

    def __init__(self, weights: Mapping[str, Tensor], decay: float) -> None:
        super().__init__([one for name, one in weights.items() if name not in MATRICES], betas=(0.9, 0.98), fused=True)
        self.momenta, self.decay = [(weights[name], torch.zeros_like(weights[name])) for name in MATRICES], decay

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        rate = self.param_groups[0]["lr"]
        for weight, momentum in self.momenta:
            assert weight.grad is not None
            direction = _orthogonalise(weight.grad + 0.95 * momentum.mul_(0.95).add_(weight.grad))
            weight.mul_(1 - rate * self.decay).sub_(direction, alpha=rate * 0.2 * max(weight.shape[1:]) ** 0.5)
        super().step()


def _orthogonalise(matrices: Tensor) -> Tensor:
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices.mT if tall else matrices).bfloat16()
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):  # Newton-Schulz, with the coefficients of Jordan et al. 2024
        gram = x @ x.mT
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
    return (x.mT if tall else x).float()
