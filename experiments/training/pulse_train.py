"""Learn the weights of the network that predicts changes. A GPU is used if there is one.

python -m experiments.training.pulse_train CORPUS OUT.npz [--seconds S]     CORPUS as written by pulse_corpus

No model of a benchmark family is learned from, not even its wiring, so the benchmark stays a test.
"""

import argparse
import multiprocessing
import os
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from experiments.training.pulse_batches import Example, Prepared, Source, pack
from experiments.training.pulse_cases import MOVED, by_family, read_cases, score
from experiments.training.pulse_corpus import read_corpus
from experiments.training.pulse_learner import DEVICE, Learner, on_device, predict, save_weights, start_weights
from symbio.linear_response import network
from symbio.linear_response.network import LENGTHS

NEVER_LEARNED = "BIOMD0000000051"
"""The family that was fitted to the measured E. coli pulse, which is kept as a test."""
REAL_SHARE = 0.1
"""The share of examples with published rate laws. The rest have drawn kinetics."""
RATE = 3e-3
REPORTS = 8
DECAY = 0.05
MOST_REPEATS = 4
"""While no fresh batch is ready, recent ones are used again, up to this many for each fresh one."""


@torch.no_grad()
def evaluate(weights, cases):
    """Return the benchmark's figures for each case."""
    scores = []
    for first in range(0, len(cases), 32):
        some = cases[first : first + 32]
        batch, places = pack([case["example"] for case in some], 32)
        mixture = predict(weights, on_device(batch))
        below = network.cumulative(torch, mixture, torch.tensor([-MOVED, MOVED], device=DEVICE)).cpu().numpy()
        for case, (row, species) in zip(some, places, strict=True):
            hidden = below[row, species][[case["pathway"].species_index[one] for one in case["truth"]]]
            scores.append(score(np.array(list(case["truth"].values()))[:, 1:], hidden[..., 0], 1 - hidden[..., 1]))
    return by_family([case["family"] for case in cases], scores)


def _prepare(pathway):
    """Prepare a wiring as it is written, and as another author might have written it."""
    random, reactions = np.random.default_rng(len(pathway.reactions)), []
    for one in pathway.reactions:
        if one.reversible and (random.random() < 0.15 or not (one.substrates and one.products)):
            one = replace(one, reversible=False, inhibitors=tuple({*one.inhibitors, *dict(one.products)}))
        reactions.append(one)
    variants = pathway, pathway, replace(pathway, reactions=tuple(reactions))
    return [Prepared.of(variant, seed) for seed, variant in enumerate(variants)]


def example_of(case):
    index, times = case["pathway"].species_index, np.array(case["times"][1:])
    changes = np.full((len(index), len(times)), np.nan)
    changes[[index[one] for one in case["changes"]]] = [row[1:] for row in case["changes"].values()]
    return Example.of(Prepared.of(case["pathway"], 0), times, changes, index[case["stimulus"]], changes)


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, models, prepared, rows):
        self.models, self.prepared, self.rows = models, prepared, rows

    def __iter__(self):
        worker = torch.utils.data.get_worker_info()
        source = Source(self.models, self.prepared, worker.id if worker else 0)
        while True:
            length = LENGTHS[int(source.random.random() < 0.25)]
            rows = self.rows if length == LENGTHS[0] else self.rows // 2
            with np.errstate(all="ignore"):
                batch = pack(source.examples(length, REAL_SHARE), rows)[0]
            yield batch


def feed(batches):
    """Yield batches on the device, repeating recent ones while the workers are behind."""
    workers = max(len(os.sched_getaffinity(0)) - 2, 0)
    loaded = iter(torch.utils.data.DataLoader(batches, None, num_workers=workers, pin_memory=DEVICE == "cuda"))
    recent, random = deque(maxlen=400), np.random.default_rng(0)
    with ThreadPoolExecutor(1) as fetcher:
        coming = deque(fetcher.submit(next, loaded) for _ in range(8))
        while True:
            recent.append(on_device(coming.popleft().result()))
            coming.append(fetcher.submit(next, loaded))
            yield recent[-1]
            for _ in range(MOST_REPEATS):
                if not coming[0].done():
                    yield recent[random.integers(len(recent))]


def train(learner, batches, seconds, cases):
    """Learn for a time, at a rate that falls to zero."""
    spent, losses, reported, before = 0.0, [], 0, time.monotonic()
    for step, batch in enumerate(batches, 1):
        losses.append(learner.learn(batch, RATE * min(step / 100, 1, 1.25 * (1 - spent / seconds)), DECAY))
        if step % 4 == 0:
            losses[-1].item()  # Wait for the device, so that the clock follows it.
        now = time.monotonic()
        # On a GPU, a step of over a second is one that compiles.
        spent, before = spent + (min(now - before, 1) if DEVICE == "cuda" else now - before), now
        if spent >= seconds * (reported + 1) / REPORTS:
            loss, reported = torch.stack(losses[-300:]).mean().item(), reported + 1
            print(f"step {step}, loss {loss:.3f}, {evaluate(learner.weights, cases)}", flush=True)
        if spent >= seconds:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, default=340, help="the default gives 23,000 steps on an H100")
    parser.add_argument("--rows", type=int, default=64, help="of a batch; a row holds about four pathways")
    options = parser.parse_args()

    cases = read_cases()
    for case in cases:
        case["example"] = example_of(case)
    unseen = {NEVER_LEARNED, *(case["family"] for case in cases)}
    models = [model for model in read_corpus(options.corpus) if model.family not in unseen]
    with multiprocessing.Pool() as pool:
        variants = pool.map(_prepare, [model.pathway for model in models], 4)
    prepared = {model.pathway.name: one for model, one in zip(models, variants, strict=True)}

    torch.manual_seed(0)
    learner = Learner(start_weights(pack([cases[0]["example"]], 1)[0]))
    with closing(feed(Batches(models, prepared, options.rows))) as batches:
        train(learner, batches, options.seconds, cases)
    save_weights(learner.weights, options.out)


if __name__ == "__main__":
    main()
