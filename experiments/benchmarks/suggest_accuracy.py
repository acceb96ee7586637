"""Does measuring what `suggest` names improve the rest more than a random or the best-connected metabolite?

python -m experiments.benchmarks.suggest_accuracy [--per-family N]
"""

import argparse
import sys
from collections import defaultdict
from functools import cache

import numpy as np

import symbio
from experiments.training.pulse_cases import MOVED, read_cases
from symbio.abduction import read_encoding
from symbio.measurements import Measurements, Series

NOISE = 0.03
RANDOM_DRAWS = 2
FIGURES = ("direction", "three-way", "log probability")


def figures(result, truth):
    """Return how well the estimates match the true log fold changes of some species."""
    marginals = {(each.species, each.step): each for each in result.marginals}
    found = [marginals[species, step] for species, course in truth.items() for step in range(1, len(course))]
    actual, guessed = np.array(list(truth.values()))[:, 1:].ravel(), np.log([each.estimate for each in found])
    moved, level_of = np.abs(actual) > MOVED, result.problem.levels.level_of
    right = np.where(guessed == 0, 0.5, guessed * actual > 0)[moved]
    chances = [each.probabilities[level_of(np.exp(change))] for each, change in zip(found, actual, strict=True)]
    three_way = np.sign(guessed) * (np.abs(guessed) > MOVED) == np.sign(actual) * moved
    return np.array(
        [right.mean() if len(right) else np.nan, three_way.mean(), np.log(np.maximum(chances, 1e-4)).mean()]
    )


def trial(case, encoding):
    """Return, for each way to choose, the figures on the other hidden species: their improvement, and their value."""
    pathway, truth, times = case["pathway"], case["truth"], np.array(case["times"])
    settings = {"encoding": encoding, "scale": "relative", "stimulus": case["stimulus"]}
    given = tuple(Series(species, times, np.array(values)) for species, values in case["measured"].items())
    random = np.random.default_rng(list(case["name"].encode()))
    noisy = {species: np.exp(course + random.normal(0, NOISE, len(times))) for species, course in truth.items()}
    before = symbio.abduce(pathway, Measurements(given), top=0, **settings)

    @cache
    def measuring(species, step=None):
        rows = slice(None) if step is None else [0, step]
        data = Measurements((*given, Series(species, times[rows], noisy[species][rows])))
        rest = {other: course for other, course in truth.items() if other != species}
        after = figures(symbio.abduce(pathway, data, top=0, **settings), rest)
        return np.append(after - figures(before, rest), after)

    def reactions(species):
        return sum(species in reaction.participants for reaction in pathway.reactions)

    best = symbio.suggest_measurement(before.problem, among=truth).suggestions[0]
    shuffled = random.permutation(list(truth)).tolist()
    return {
        "suggested": measuring(best.species),
        "random": mean([measuring(species) for species in shuffled[:RANDOM_DRAWS]]),
        "best connected": measuring(max(shuffled, key=reactions)),
        "suggested time": measuring(best.species, best.step or 1),
        "random time": measuring(best.species, int(random.integers(1, len(times)))),
    }


def mean(rows):
    return np.ma.masked_invalid(rows).mean(0).filled(np.nan)


def report(results):
    """Average within each family, then over families."""

    def line(name, of):
        table = np.ma.masked_invalid([mean([of(each) for each in own]) for own in results.values()])
        errors = table.std(0, ddof=1) / np.sqrt(table.count(0))
        print(f"| {name} |", *(f"{m:+.3f} ± {e:.3f} |" for m, e in zip(table.mean(0), errors, strict=True)))

    print(f"{sum(map(len, results.values()))} cases in {len(results)} families")
    print("| |", *(f"{what} {figure} |" for what in ("improved", "final") for figure in FIGURES))
    for way in next(iter(results.values()))[0]:
        line(way, lambda each, way=way: each[way])
    for way, other in (("suggested", "random"), ("suggested", "best connected"), ("suggested time", "random time")):
        line(f"{way} less {other}", lambda each, way=way, other=other: each[way] - each[other])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-family", type=int, default=sys.maxsize)
    options = parser.parse_args()
    cases = [case for case in read_cases() if len(case["truth"]) > 2]
    encoding, results = read_encoding("kinetic"), defaultdict(list)
    for index in np.random.default_rng(0).permutation(len(cases)):
        if len(results[cases[index]["family"]]) < options.per_family:
            results[cases[index]["family"]].append(trial(cases[index], encoding))
            print(".", end="", file=sys.stderr, flush=True)
    report(results)


if __name__ == "__main__":
    main()
