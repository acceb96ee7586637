"""Learn the weights of the network that predicts changes. A GPU is used if there is one.

python -m experiments.training.pulse_train CORPUS OUT.npz [--steps N]     CORPUS as written by pulse_corpus

No model of a benchmark family is learned from, not even its wiring, so the benchmark stays a test.
"""

import argparse
import multiprocessing
import os
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from experiments.training.pulse_batches import Example, Prepared, Source, pack
from experiments.training.pulse_cases import MOVED, Record, by_family, read_cases, score
from experiments.training.pulse_corpus import Model, read_corpus
from experiments.training.pulse_learner import DEVICE, Batch, ForecastLearner, on_device, predict, stored
from symbio.learned import Weights
from symbio.learned.fitting import fit
from symbio.learned.torch_backend import TorchBackend
from symbio.linear_response.forecast.network import FEWEST_TIMES, MOST_TIMES, cumulative
from symbio.pathway import Pathway

NEVER_LEARNED = "BIOMD0000000051"
"""The family that was fitted to the measured E. coli pulse, which is kept as a test."""
REAL_SHARE = 0.1
"""The share of examples with published rate laws. The rest have drawn kinetics."""
MOST_REPEATS = 4
"""While no fresh batch is ready, recent ones are used again, up to this many for each fresh one."""


@torch.no_grad()
def evaluate(ops: TorchBackend, cases: Sequence[Record]) -> dict[str, float]:
    """Return the benchmark's figures for each case."""
    scores = []
    for first in range(0, len(cases), 32):
        some = cases[first : first + 32]
        batch, places = pack([case["example"] for case in some], 32)
        mixture = predict(ops, on_device(batch))
        below = cumulative(ops, mixture, torch.tensor([-MOVED, MOVED], device=DEVICE)).cpu().numpy()
        for case, (row, species) in zip(some, places, strict=True):
            hidden = below[row, species][[case["pathway"].species_index[one] for one in case["truth"]]]
            scores.append(score(np.array(list(case["truth"].values()))[:, 1:], hidden[..., 0], 1 - hidden[..., 1]))
    return by_family([case["family"] for case in cases], scores)


def prepare(pathway: Pathway) -> list[Prepared]:
    """Prepare a wiring as it is written, and as another author might have written it."""
    random, reactions = np.random.default_rng(len(pathway.reactions)), []
    for one in pathway.reactions:
        if one.reversible and (random.random() < 0.15 or not (one.substrates and one.products)):
            one = replace(one, reversible=False, inhibitors=tuple({*one.inhibitors, *dict(one.products)}))
        reactions.append(one)
    variants = pathway, pathway, replace(pathway, reactions=tuple(reactions))
    return [Prepared.of(variant, seed) for seed, variant in enumerate(variants)]


def example_of(case: Record) -> Example:
    index, times = case["pathway"].species_index, np.array(case["times"][1:])
    changes = np.full((len(index), len(times)), np.nan)
    changes[[index[one] for one in case["changes"]]] = [row[1:] for row in case["changes"].values()]
    return Example.of(Prepared.of(case["pathway"], 0), times, changes, index[case["stimulus"]], changes)


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, models: Sequence[Model], prepared: Mapping[str, list[Prepared]], rows: int) -> None:
        self.models, self.prepared, self.rows = models, prepared, rows

    def __iter__(self) -> Iterator[dict[str, np.ndarray]]:
        worker = torch.utils.data.get_worker_info()
        source = Source(self.models, self.prepared, worker.id if worker else 0)
        while True:
            length = MOST_TIMES if source.random.random() < 0.25 else FEWEST_TIMES
            rows = self.rows if length == FEWEST_TIMES else self.rows // 2
            with np.errstate(all="ignore"):
                batch = pack(source.examples(length, REAL_SHARE), rows)[0]
            yield batch


def feed(batches: Batches) -> Generator[Batch, None, None]:
    """Yield batches on the device, repeating recent ones while the workers are behind."""
    workers = max(len(os.sched_getaffinity(0)) - 2, 0)
    loaded = iter(torch.utils.data.DataLoader(batches, None, num_workers=workers, pin_memory=DEVICE == "cuda"))
    recent: deque[Batch] = deque(maxlen=400)
    random = np.random.default_rng(0)
    with ThreadPoolExecutor(1) as fetcher:
        coming = deque(fetcher.submit(loaded.__next__) for _ in range(8))
        while True:
            recent.append(on_device(coming.popleft().result()))
            coming.append(fetcher.submit(loaded.__next__))
            yield recent[-1]
            for _ in range(MOST_REPEATS):
                if not coming[0].done():
                    yield recent[random.integers(len(recent))]


def learn(stream: Iterator[Batch], cases: Sequence[Record], steps: int, reports: int = 8) -> Weights:
    """Print the figures of the benchmark's `cases` as it goes."""
    cases = [case | {"example": example_of(case)} for case in cases]
    names = cases[0]["example"].names
    torch.manual_seed(0)
    learner = ForecastLearner(names, stream, max(steps // reports, 1))
    fit(learner, reports, seed=0, advance=lambda epochs: print(evaluate(learner.backend, cases), flush=True))
    return stored(learner.backend, names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=23_000, help="the default takes minutes on an H100")
    parser.add_argument("--rows", type=int, default=64, help="of a batch; a row holds about four pathways")
    options = parser.parse_args()

    cases = read_cases()
    unseen = {NEVER_LEARNED, *(case["family"] for case in cases)}
    models = [model for model in read_corpus(options.corpus) if model.family not in unseen]
    with multiprocessing.Pool() as pool:
        variants = pool.map(prepare, [model.pathway for model in models], 4)
    prepared = {model.pathway.name: one for model, one in zip(models, variants, strict=True)}
    with closing(feed(Batches(models, prepared, options.rows))) as stream:
        learn(stream, cases, options.steps).save(options.out)


if __name__ == "__main__":
    main()
