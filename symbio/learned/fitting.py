"""The loop that trains every network, with its checkpoints."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from symbio.errors import InputError
from symbio.learned.archive import read_archive, write_archive
from symbio.learned.torch_backend import TorchBackend

_FORMAT = "symbio robustness checkpoint 1"
SECONDS_BETWEEN_CHECKPOINTS = 30.0


class Learner(ABC):
    """What one network learns from. By default it learns by AdamW, with clipped gradients and an annealed rate."""

    backend: TorchBackend
    learning_rate: float
    weight_decay: float

    @abstractmethod
    def batches(self, epoch: int) -> Sequence[Any]: ...

    @abstractmethod
    def loss(self, batch: Any) -> torch.Tensor: ...

    def optimizer(self) -> torch.optim.Optimizer:
        weights = self.backend.weights.values()
        return torch.optim.AdamW(weights, self.learning_rate, weight_decay=self.weight_decay, fused=True)

    def rate(self, done: float) -> float:
        """Return the learning rate, when this share of all steps lies behind."""
        return self.learning_rate * min(0.04 + done * 10, (1 + np.cos(np.pi * done)) / 2)

    def find_gradients(self, batch: Any) -> None:
        self.loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(self.backend.weights.values(), 1)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str
    """Of the data and the settings."""

    def save(self, epochs: int, weights: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer) -> None:
        moments = {
            f"{number}/{name}": value
            for number, state in optimizer.state_dict()["state"].items()
            for name, value in state.items()
        }
        arrays = {name: value.detach().cpu().numpy() for name, value in (weights | moments).items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_archive(self.path, _FORMAT, {"epochs": epochs, "fingerprint": self.fingerprint}, arrays, pack=False)

    def restore(self, weights: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer) -> int:
        """Return the number of epochs already done."""
        if not self.path.exists():
            return 0
        with read_archive(self.path, [_FORMAT], "a checkpoint of `symbio train`") as (header, arrays):
            if header["fingerprint"] != self.fingerprint:
                raise InputError(
                    f"{self.path} is from a run with other data or settings. Repeat that command to resume it, "
                    f"or remove {self.path.parent} to start afresh."
                )
            for name, weight in weights.items():
                weight.data.copy_(torch.from_numpy(arrays.pop(name)))
            state: dict[int, dict[str, torch.Tensor]] = {}
            for key, value in arrays.items():
                number, name = key.split("/")
                state.setdefault(int(number), {})[name] = torch.from_numpy(value)
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            return int(header["epochs"])


def prepare(learner: Learner, seed: int) -> torch.optim.Optimizer:
    """Draw the starting weights, which a first pass asks for. They are the same on every device."""
    torch.manual_seed(seed)
    with torch.no_grad():
        learner.loss(learner.batches(0)[0])
    return learner.optimizer()


def run_epoch(learner: Learner, optimizer: torch.optim.Optimizer, epoch: int, epochs: int, seed: int) -> None:
    random = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(random.integers(2**62)))
    batches = learner.batches(epoch)
    learner.backend.training = True
    for step, number in enumerate(random.permutation(len(batches))):
        optimizer.zero_grad()
        learner.find_gradients(batches[number])
        for group in optimizer.param_groups:
            group["lr"] = learner.rate((epoch + step / len(batches)) / epochs)
        optimizer.step()
    learner.backend.training = False


def fit(
    learner: Learner,
    epochs: int,
    seed: int,
    checkpoint: Checkpoint | None = None,
    advance: Callable[[int], None] = lambda epochs: None,
) -> int:
    """Train, or go on from the checkpoint, and return how many epochs that spared."""
    optimizer, weights = prepare(learner, seed), learner.backend.weights
    spared = checkpoint.restore(weights, optimizer) if checkpoint else 0
    advance(spared)
    saved = time.monotonic()
    for epoch in range(spared, epochs):
        run_epoch(learner, optimizer, epoch, epochs, seed)
        if checkpoint and (epoch + 1 == epochs or time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS):
            checkpoint.save(epoch + 1, weights, optimizer)
            saved = time.monotonic()
        advance(1)
    return spared
