"""The network's weights as PyTorch tensors: their start, their loss and one step of learning."""

import numpy as np
import torch

from experiments.training.pulse_batches import NODES, PATHWAYS
from experiments.training.pulse_cases import MOVED
from symbio.linear_response import network
from symbio.linear_response.features import ROLES
from symbio.linear_response.network import CONTEXT, SCALE, Side

WIDTH, MESSAGE, HIDDEN, LAYERS, LOOPS, COMPONENTS = 128, 64, 192, 8, 3, 4
MATRICES = ("send", "share", "mix", "out")
BIN_WIDTH = 0.36
"""The likelihood is of bins this wide on the network's scale, so that tiny changes do not dominate it."""
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def start_weights(batch):
    def matrix(*shape, gain=1.0):
        return torch.randn(shape) * gain / shape[-2] ** 0.5

    weights = {name: matrix(batch[name].shape[-1], WIDTH) for name in ("species", "reactions", "courses", "times")}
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


def save_weights(weights, path):
    arrays = {name: values.detach().cpu().numpy() for name, values in weights.items()}
    for name in MATRICES:
        scale = arrays[f"{name}_scale"] = np.abs(arrays[name]).max(-2, keepdims=True) / 127
        arrays[name] = np.round(arrays[name] / scale).astype(np.int8)
    np.savez_compressed(path, **arrays)


def on_device(batch):
    batch = {name: torch.as_tensor(values).to(DEVICE, non_blocking=True) for name, values in batch.items()}
    places, weights = batch.pop("arc_places"), batch.pop("arc_weights")
    arcs = torch.zeros(2, len(batch["species"]) * NODES * ROLES * NODES, dtype=torch.bfloat16, device=DEVICE)
    return batch | {"arcs": arcs.scatter_(1, places, weights.bfloat16()).view(2, -1, NODES * ROLES, NODES)}


def predict(weights, batch, step=network.update):
    sides = []
    for name, slots, arcs in zip(
        ("species", "reactions"), ("species_slot", "reaction_slot"), batch["arcs"], strict=True
    ):
        member = (batch[slots][..., :1] == torch.arange(1, PATHWAYS + 1, device=DEVICE)).float()
        pool = (member * batch[slots][..., 1:]).transpose(1, 2)
        sides.append(Side(batch[name], arcs, pool / pool.sum(2, keepdim=True).clamp(min=1), member))
    with torch.autocast(DEVICE, torch.bfloat16, cache_enabled=False):
        return network.forward(torch, weights, *sides, batch["courses"], batch["times"], step).float()


def loss_of(mixture, truth, weight):
    position = torch.arcsinh(truth / SCALE)
    low = (position / BIN_WIDTH).floor() * BIN_WIDTH
    edges = [SCALE * low.sinh(), SCALE * (low + BIN_WIDTH).sinh(), 0 * low - MOVED, 0 * low + MOVED]
    low, high, down, not_up = network.cumulative(torch, mixture, torch.stack(edges, -1)).unbind(-1)
    three_way = torch.where(truth < -MOVED, down, torch.where(truth > MOVED, 1 - not_up, not_up - down))
    return -(weight * (0.5 * (high - low + 1e-5).log() + (three_way + 1e-5).log())).sum() / weight.sum()


class Learner:
    """Muon for the large matrices and Adam for the rest. On a GPU, each shape of batch is replayed as one graph."""

    def __init__(self, weights):
        self.weights = {name: values.to(DEVICE).requires_grad_() for name, values in weights.items()}
        self.small = [values for name, values in self.weights.items() if name not in MATRICES]
        self.adam = torch.optim.Adam(self.small, betas=(0.9, 0.98), fused=True)
        self.momenta = {name: torch.zeros_like(self.weights[name]) for name in MATRICES}
        self.step = torch.compile(network.update, dynamic=False) if DEVICE == "cuda" else network.update
        self.graphs = {}

    def _directions(self, batch):
        loss = loss_of(predict(self.weights, batch, self.step), batch["truth"], batch["weight"])
        gradients = [one.nan_to_num(0, 0, 0) for one in torch.autograd.grad(loss, list(self.weights.values()))]
        norm = torch.stack([gradient.norm() for gradient in gradients]).norm().clamp(min=1)
        directions = {name: gradient / norm for name, gradient in zip(self.weights, gradients, strict=True)}
        for name, momentum in self.momenta.items():
            directions[name] = _orthogonalise(directions[name] + 0.95 * momentum.mul_(0.95).add_(directions[name]))
        return loss.detach(), directions

    def _replay(self, batch):
        shape = batch["truth"].shape
        if shape not in self.graphs:
            batch = {name: values.clone() for name, values in batch.items()}
            stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                for _ in range(2):
                    self._directions(batch)
            torch.cuda.synchronize()
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                outputs = self._directions(batch)
            self.graphs[shape] = graph, batch, outputs
        graph, inputs, outputs = self.graphs[shape]
        for name, values in batch.items():
            inputs[name].copy_(values)
        graph.replay()
        return outputs

    def learn(self, batch, rate, decay):
        loss, directions = (self._replay if DEVICE == "cuda" else self._directions)(batch)
        with torch.no_grad():
            for name, values in self.weights.items():
                if name in MATRICES:
                    values.mul_(1 - rate * decay).sub_(
                        directions[name], alpha=rate * 0.2 * max(values.shape[1:]) ** 0.5
                    )
                else:
                    values.grad = directions[name].contiguous()
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        return loss.clone()


def _orthogonalise(matrices):
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices.mT if tall else matrices).bfloat16()
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):  # Newton-Schulz, with the coefficients of Jordan et al. 2024
        gram = x @ x.mT
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
    return (x.mT if tall else x).float()
