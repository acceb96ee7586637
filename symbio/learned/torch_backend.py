"""The networks' operations in PyTorch, with gradients and dropout."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from symbio.errors import InputError, require_choice
from symbio.learned.backend import Backend

CPU = torch.device("cpu")


def choose_device(name: str) -> torch.device:
    require_choice("device", name, ("auto", "cpu", "cuda"))
    found = torch.cuda.is_available()
    if name == "cuda" and not found:
        raise InputError('PyTorch finds no CUDA device here. Use `device="cpu"`.')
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


class TorchBackend(Backend):
    """The weights of `linear` are drawn when it is first used. Any others are given to `load`."""

    xp = torch

    def __init__(self, members: int = 1, device: torch.device = CPU, dropout: float = 0) -> None:
        self.members, self.device, self.dropout = members, device, dropout
        self.training = False
        self.weights: dict[str, Tensor] = {}

    def load(self, weights: Mapping[str, Any]) -> None:
        on_device = {name: torch.as_tensor(value).float().to(self.device) for name, value in weights.items()}
        self.weights = {name: value.requires_grad_() for name, value in on_device.items()}

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: weight.detach().cpu().numpy() for name, weight in self.weights.items()}

    def linear(self, name: str, rows: Tensor, width: int, gain: float = 1) -> Tensor:
        if name not in self.weights:
            start = torch.randn(self.members, rows.shape[-1], width) * gain / rows.shape[-1] ** 0.5
            self.weights[name] = start.to(self.device).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(self.members, 1, width, device=self.device, requires_grad=True)
        return torch.baddbmm(self.weights[f"{name}.bias"], rows.expand(self.members, -1, -1), self.weights[name])

    def take(self, rows: Tensor, places: Tensor) -> Tensor:
        return rows.index_select(1, places)

    def silu(self, rows: Tensor) -> Tensor:
        return functional.silu(rows)

    def drop(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows, self.dropout, self.training)
