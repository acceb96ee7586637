"""Time one training pass over the same pairs: the published network under a stock loader, and the default.

    python -m experiments.benchmarks.robustness_training_speed CASES.npz [cpu|cuda] [EVERY]

With EVERY = 10, only every tenth model is used. On a GPU it also compares the results with the CPU's.
"""

import sys
import time

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch_geometric.loader import DataLoader

from experiments.training.robustness_accuracy import CHOSEN_BY_GRID
from symbio.learned.fitting import prepare, run_epoch
from symbio.learned.torch_backend import TorchBackend, matrix_precision
from symbio.robustness import published
from symbio.robustness.dataset import Dataset
from symbio.robustness.learner import DefaultLearner, Recipe
from symbio.robustness.model import Model, calibrated, probability
from symbio.robustness.network import Shape


def seconds(call, device):
    """Processor time on the CPU, and wall time on a GPU."""
    clock, wait = (time.perf_counter, torch.cuda.synchronize) if device.type == "cuda" else (time.process_time, int)
    wait()
    started = clock()
    call()
    wait()
    return clock() - started


def stock_pass(data, device):
    subgraphs = published.subgraphs_of(data)
    for subgraph, robust in zip(subgraphs, data.robust, strict=True):
        subgraph.y = torch.tensor([float(robust)])
    layers, width, readout = CHOSEN_BY_GRID
    network = published.PublishedNetwork(TorchBackend(1, device, published.DROPOUT), layers, width, [readout])
    loader = DataLoader(subgraphs, published.PAIRS_PER_BATCH, shuffle=True)
    network(next(iter(loader)).to(device)).sum().backward()
    optimizer = torch.optim.Adam(network.backend.weights.values(), fused=True)

    def run():
        for batch in loader:
            batch = batch.to(device)
            optimizer.zero_grad()
            cross_entropy(network(batch)[0], batch.y).backward()
            optimizer.step()

    return run


def learner_of(data, device, members):
    """Every input of every pathway is in each epoch, so that the pairs are the same as the published network's."""
    seen = np.ones((members, len(data.robust)), bool)
    learner = DefaultLearner(data, seen, device, 0, Shape(), Recipe(inputs_per_pathway=10**6))
    return learner, prepare(learner, 0)


def default_pass(data, device, members):
    learner, optimizer = learner_of(data, device, members)

    def run():
        with matrix_precision("highest" if device.type == "cpu" else "high"):
            run_epoch(learner, optimizer, 0, 1, 0)

    if device.type == "cuda":
        print(f"The first pass of {members} member(s): {seconds(run, device):.1f} s", flush=True)
    return run


def passes(data, device):
    runs = {"published, stock loader": stock_pass(data, device)}
    runs |= {f"default, {members} member(s)": default_pass(data, device, members) for members in (1, 10)}
    return runs


def report(runs, device):
    times = {}
    for name, run in runs.items():
        times[name] = min(seconds(run, device) for _ in range(2 if device.type == "cuda" else 1))
        print(f"{name}: {times[name]:.3f} s, {next(iter(times.values())) / times[name]:.1f}x", flush=True)


def agreement(data, model: Model):
    """The greatest gap in probability, and the relative gap in the gradient, between the devices."""
    found = []
    for device, precision in (("cpu", "highest"), ("cuda", "highest"), ("cuda", "high")):
        learner, _ = learner_of(data, torch.device(device), len(model.weights["verdict"]))
        learner.backend.load(model.weights)
        weights = list(learner.backend.weights.values())
        with matrix_precision(precision):
            p = probability(calibrated(learner.log_odds(data)[..., 0].mean(axis=0), model.calibration))
            gradients = torch.autograd.grad(learner.loss(learner.batches(0)[0]), weights)
        found.append((p, torch.cat([one.flatten() for one in gradients]).cpu()))
        gap, drift = np.abs(p - found[0][0]).max(), (found[-1][1] - found[0][1]).norm() / found[0][1].norm()
        print(
            f"{device}, {precision} precision, {len(p)} pairs: probability {gap:.1e}, gradient {drift:.1e}", flush=True
        )


def main(path, device="cpu", every=1):
    examples, device = Dataset.open(path).examples, torch.device(device)
    data = Dataset(examples[:: int(every)])
    print(data.to_dict())
    report(passes(data, device), device)
    if device.type == "cuda":
        agreement(Dataset(examples[::15]), Model.open())


if __name__ == "__main__":
    main(*sys.argv[1:])
