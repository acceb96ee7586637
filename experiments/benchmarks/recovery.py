"""Score `abduce` and `suggest` on the measured cases, each lab with a smoother that was learned without it.

python -m experiments.benchmarks.recovery [--study NAME] [--suggest]

The figures are those of `measured.py recovery`, whose own run scores the shipped smoother on the labs it learned from.
"""

import argparse
import json
from collections import defaultdict
from functools import cache
from unittest.mock import patch

import numpy as np

import symbio
from experiments.benchmarks import measured
from experiments.training.measured_studies import model_named, read_cases, read_studies
from experiments.training.smoother_learn import learn
from symbio.abduction import prepare
from symbio.learned import shipped
from symbio.linear_response import predict_changes
from symbio.linear_response.forecast import prediction
from symbio.measurements import Measurements, Series

RANDOM_PICKS = 8
studies = cache(read_studies)


@cache
def smoother_without(lab):
    return learn([study for study in studies() if study.lab != lab])


def unseen(lab):
    """While this holds, the forecast knows nothing that the lab measured."""

    def weights(kind, priors):
        return smoother_without(lab) if kind == "smoother" else shipped(kind, priors)

    return patch.object(prediction, "shipped", weights)


def courses(case, part):
    """Return the fold changes by species, the baseline first."""
    species = measured.network(case["model"]).inside
    return {species[name]: np.array([1, *folds], float) for name, folds in case[part].items()}


def table(case):
    given = courses(case, "measured")
    if not case["times"]:
        return symbio.read_measurements({species: folds[1] for species, folds in given.items()})
    times = np.array([0, *case["times"]], float)
    return Measurements(tuple(Series(key, times[folds > 0], folds[folds > 0]) for key, folds in given.items()))


def recovered(case):
    result = symbio.abduce(model_named(case["model"]), table(case), scale="relative", top=0)
    with patch.object(measured, "ask", lambda *_: result.to_dict()):
        return measured.recovery(case, None)


def suggested(case):
    """Return the error that revealing one hidden metabolite removes: from the other hidden ones, and with its own."""
    pathway, times = model_named(case["model"]), [0, *(case["times"] or [1])]
    given, truth = ({key: np.log(own) for key, own in courses(case, part).items()} for part in ("measured", "truth"))
    rows, actual = [pathway.species_index[species] for species in truth], np.array(list(truth.values()))

    def errors(more):
        return np.nansum(np.abs(predict_changes(pathway, times, given | more).median[rows] - actual), axis=1)

    before, whole = errors({}), np.nansum(np.abs(actual))

    def removed(species):
        others = np.array(list(truth)) != species
        gain = (before - errors({species: truth[species]}))[others].sum()
        return np.array([gain, gain + before[~others].sum()])

    best = symbio.suggest_measurement(prepare(pathway, table(case), scale="relative"), among=truth).suggestions[0]
    random = np.random.default_rng(list(case["name"].encode())).permutation(list(truth))[:RANDOM_PICKS].tolist()
    picks = {"suggested": removed(best.species), "random": np.mean([removed(species) for species in random], axis=0)}
    return {
        f"{pick}_{what}": (gain, whole)
        for pick, gains in picks.items()
        for what, gain in zip(("from_others", "with_its_own"), gains, strict=True)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--study", action="append")
    parser.add_argument("--suggest", action="store_true", help="score suggest's pick against a random one")
    options = parser.parse_args()
    sums = defaultdict(lambda: defaultdict(lambda: np.zeros(2)))
    for case in read_cases("recovery"):
        if case["study"] in (options.study or [case["study"]]):
            with unseen(case["lab"]):
                for name, pair in (suggested if options.suggest else recovered)(case).items():
                    sums[case["study"]][name] += pair
    figures = {study: {name: part / whole for name, (part, whole) in own.items()} for study, own in sums.items()}
    figures["mean"] = {name: np.mean([own[name] for own in figures.values()]) for name in next(iter(figures.values()))}
    for study, own in figures.items():
        print(json.dumps({"study": study} | {name: round(float(value), 4) for name, value in own.items()}))


if __name__ == "__main__":
    main()
