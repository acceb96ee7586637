"""The network's operations in PyTorch, with gradients and dropout."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from symbio.errors import InputError
from symbio.robustness.batches import Batch
from symbio.robustness.network import Backend


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f'The device is "{name}". It must be auto, cpu or cuda.')
    found = torch.cuda.is_available()
    if name == "cuda" and not found:
        raise InputError("PyTorch finds no CUDA device here. Use --device cpu.")
    return torch.device("cuda" if found and name != "cpu" else "cpu")


@contextmanager
def matrix_precision(precision: str) -> Iterator[None]:
    """At "high", a GPU may multiply matrices in TensorFloat-32."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision(precision)
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


def on_device(batch: Batch, device: torch.device) -> Batch:
    def moved(value: Any) -> Any:
        return torch.as_tensor(value, device=device) if isinstance(value, np.ndarray) else value

    return Batch(**{name: moved(value) for name, value in vars(batch).items()})


class TorchBackend(Backend):
    """A layer's weights are drawn when it is first used."""

    xp = torch

    def __init__(self, members: int, device: torch.device, dropout: float, arc_dropout: float = 0) -> None:
        self.members, self.device = members, device
        self.dropout, self.arc_dropout = dropout, arc_dropout
        self.training = False
        self.weights: dict[str, Tensor] = {}

    def load(self, weights: dict[str, Any]) -> None:
        self.weights = {name: torch.as_tensor(value).float().to(self.device) for name, value in weights.items()}

    def linear(self, name: str, rows: Tensor, width: int, gain: float = 1) -> Tensor:
        if name not in self.weights:
            start = torch.randn(self.members, rows.shape[-1], width) * gain / rows.shape[-1] ** 0.5
            self.weights[name] = start.to(self.device).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(self.members, 1, width, device=self.device, requires_grad=True)
        return torch.baddbmm(self.weights[f"{name}.bias"], rows.expand(self.members, -1, -1), self.weights[name])

    def take(self, rows: Tensor, places: Tensor) -> Tensor:
        return rows.index_select(1, places)

    def sum_into(self, rows: Tensor, places: Tensor, count: int) -> Tensor:
        return rows.new_zeros(self.members, count, rows.shape[-1]).index_add_(1, places, rows)

    def silu(self, rows: Tensor) -> Tensor:
        return functional.silu(rows)

    def normalize(self, rows: Tensor) -> Tensor:
        return functional.rms_norm(rows, rows.shape[-1:], eps=1e-5)

    def ramp(self, count: int) -> Tensor:
        return torch.linspace(0, 1, count, device=self.device)

    def inverse(self, structure: Batch, entries: Tensor, diagonal: Tensor) -> Callable[[Batch], Tensor]:
        lengths = [count * size**2 for size, count in structure.blocks]
        cells = self.sum_into(entries.float(), structure.entry_cell, sum(lengths))
        # The identity is added below, so that the padding has an inverse too.
        cells = cells.index_add(1, structure.diagonal_cell, diagonal.float() - 1).transpose(1, 2)
        inverses = []
        for (size, count), run in zip(structure.blocks, cells.split(lengths, 2), strict=True):
            matrices = run.unflatten(2, (count, size, size)) + torch.eye(size, device=self.device)
            inverses.append(torch.linalg.inv_ex(matrices).inverse.flatten(2))
        flat = torch.cat(inverses, 2)
        return lambda queries: flat.index_select(2, queries.cell).transpose(1, 2).nan_to_num(0, 0, 0)

    def drop(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows, self.dropout, self.training)

    def drop_arcs(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows.expand(self.members, -1, -1), self.arc_dropout, self.training)
