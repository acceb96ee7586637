"""Learn the weights of the network that predicts changes. A GPU is used if there is one.

python -m experiments.pulse_train CORPUS FOLDER [--seconds S]     CORPUS as written by experiments.pulse_corpus

The long first stage, FOLDER/first_stage.npz, sees no model of a benchmark family, not even its wiring. A short
second stage adds those families: all of them for FOLDER/weights.npz, and all but fold K's for FOLDER/fold_K.npz.
"""

import argparse
import multiprocessing
import os
import queue
import threading
import time
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from experiments.pulse_batches import Example, Prepared, Source, pack
from experiments.pulse_cases import FOLDS, MOVED, by_family, folds, read_cases, score
from experiments.pulse_corpus import read_corpus
from experiments.pulse_learner import DEVICE, Learner, on_device, predict, save_weights, start_weights
from symbio.linear_response import network
from symbio.linear_response.network import LENGTHS

NEVER_LEARNED = "BIOMD0000000051"
"""The family that was fitted to the measured E. coli pulse, which is kept as a test."""
REAL_SHARES = 0.1, 0.4
"""The share of examples with published rate laws, in the first stage and in the second. More is soon memorised."""
RATES = 3e-3, 6e-4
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


def attach_examples(cases, prepared):
    for case in cases:
        index, times = case["pathway"].species_index, np.array(case["times"][1:])
        changes = np.full((len(index), len(times)), np.nan)
        changes[[index[one] for one in case["changes"]]] = [row[1:] for row in case["changes"].values()]
        as_written = prepared[case["name"].split(".")[0]][0]
        case["example"] = Example.of(as_written, times, changes, index[case["stimulus"]], changes)


class Batches(torch.utils.data.IterableDataset):
    """Each worker starts afresh when the stage changes, as that changes which families it may see."""

    def __init__(self, models, prepared, unseen_by_stage, rows):
        self.models, self.prepared, self.unseen_by_stage, self.rows = models, prepared, unseen_by_stage, rows
        self.stage = multiprocessing.Value("i", 0)

    def __iter__(self):
        worker = torch.utils.data.get_worker_info()
        while (stage := self.stage.value) < len(self.unseen_by_stage):
            allowed = [model for model in self.models if model.family not in self.unseen_by_stage[stage]]
            source = Source(allowed, self.prepared, self.unseen_by_stage[0], (stage, worker.id if worker else 0))
            while stage == self.stage.value:
                length = LENGTHS[int(source.random.random() < 0.25)]
                rows = self.rows if length == LENGTHS[0] else self.rows // 2
                with np.errstate(all="ignore"):
                    yield stage, pack(source.examples(length, REAL_SHARES[stage > 0]), rows)[0]


class Feed:
    def __init__(self, batches):
        self.batches, self.ready, self.random = batches, queue.Queue(8), np.random.default_rng(0)
        workers = max(len(os.sched_getaffinity(0)) - 2, 0)
        loaded = iter(torch.utils.data.DataLoader(batches, None, num_workers=workers, pin_memory=DEVICE == "cuda"))
        threading.Thread(target=self._fill, args=(loaded,), daemon=True).start()

    def _fill(self, loaded):
        for item in loaded:
            self.ready.put(item)

    def stream(self, stage):
        self.batches.stage.value = stage
        recent, self.fresh, repeats = deque(maxlen=400), 0, 0
        while True:
            if self.ready.empty() and repeats < MOST_REPEATS * self.fresh:
                repeats += 1
                yield recent[self.random.integers(len(recent))]
                continue
            made_in, batch = self.ready.get(timeout=120)
            if made_in == stage:
                self.fresh += 1
                recent.append(on_device(batch))
                yield recent[-1]


def train(learner, feed, stage, seconds, cases, reports):
    """Learn for a time, at a rate that falls to zero."""
    spent, losses, reported, before = 0.0, [], 0, time.monotonic()
    for step, batch in enumerate(feed.stream(stage), 1):
        rate = RATES[stage > 0] * min(step / 100, 1, 1.25 * (1 - spent / seconds))
        losses.append(learner.learn(batch, rate, DECAY))
        if step % 4 == 0:
            losses[-1].item()
        # Compiling and waiting for the first batch do not count.
        now = time.monotonic()
        spent, before = spent + min(now - before, 1), now
        if spent >= seconds * (reported + 1) / reports:
            loss, reported = torch.stack(losses[-300:]).mean().item(), reported + 1
            figures = evaluate(learner.weights, cases) if cases else ""
            print(f"stage {stage}, step {step} ({feed.fresh} fresh), loss {loss:.3f} {figures}", flush=True)
        if spent >= seconds:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=340, help="of the first stage; the default suits an H100")
    parser.add_argument("--rows", type=int, default=64, help="of a batch; a row holds about four pathways")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    cases, fold_of = read_cases(), folds()
    models = [model for model in read_corpus(options.corpus) if model.family != NEVER_LEARNED]
    with multiprocessing.Pool() as pool:
        variants = pool.map(_prepare, [model.pathway for model in models], 4)
    prepared = {model.pathway.name: one for model, one in zip(models, variants, strict=True)}
    attach_examples(cases, prepared)
    unseen = {"first_stage": set(fold_of), "weights": set()}
    unseen |= {f"fold_{fold}": {family for family, k in fold_of.items() if k == fold} for fold in range(FOLDS)}

    feed = Feed(Batches(models, prepared, list(unseen.values()), options.rows))
    torch.manual_seed(0)
    learner = Learner(start_weights(pack([cases[0]["example"]], 1)[0]))
    first_stage = None
    for stage, (name, families) in enumerate(unseen.items()):
        tests = [case for case in cases if case["family"] in families]
        if first_stage:
            learner.restore(first_stage)
        train(learner, feed, stage, options.seconds / (30 if stage else 1), tests, 1 if stage else 8)
        first_stage = first_stage or learner.snapshot()
        save_weights(learner.weights, options.folder / f"{name}.npz")
    feed.batches.stage.value = len(unseen)


if __name__ == "__main__":
    main()
