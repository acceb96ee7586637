"""Score predict_changes on the benchmark's pulse cases. The weights never saw their families.

python -m experiments.benchmarks.pulse_accuracy [--weights FILE] [--save OUT.npz] [--spoil]
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from experiments.training.pulse_cases import MOVED, by_family, hidden_values, read_cases, score
from symbio.linear_response import predict_changes

SPOILERS = ("no stimulus named", "stimulus not measured", "15% noise", "a third missing", "two times only")


def forecasts(weights=None, spoiler=None):
    """Yield each case and its band probabilities, [species, time, band]."""
    random = np.random.default_rng(0)
    for case in read_cases():
        stimulus = spoil(case, spoiler, random)
        forecast = predict_changes(case["pathway"], case["times"], case["changes"], stimulus=stimulus, weights=weights)
        yield case, forecast.band_probabilities()


def spoil(case, spoiler, random):
    """Make the case less tidy, and return the stimulus to name."""
    if spoiler == "stimulus not measured":
        del case["changes"][case["stimulus"]]
    for row in case["changes"].values():
        if spoiler == "15% noise":
            errors = random.normal(0, 0.15, len(row))
            row += errors - errors[0]
        if spoiler == "a third missing":
            row[random.random(len(row)) < 1 / 3] = np.nan
    if spoiler == "two times only":
        kept = [0, 1, -1]
        case["times"] = np.array(case["times"])[kept]
        for name in ("changes", "truth"):
            case[name] = {species: np.array(row)[kept] for species, row in case[name].items()}
    return None if spoiler == "no stimulus named" else case["stimulus"]


def figures(answers):
    return by_family([case["family"] for case, _ in answers], [score(*hidden_values(*answer)) for answer in answers])


def print_reliability(answers):
    truth, down, up = np.hstack([np.reshape(hidden_values(*answer), (3, -1)) for answer in answers])
    said, happened = np.append(down, up), np.append(truth < -MOVED, truth > MOVED)
    for low, high in pairwise((0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001)):
        inside = (said >= low) & (said < high)
        print(f"  said {said[inside].mean():.3f}, happened {happened[inside].mean():.3f}, of {inside.sum()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--save", help="write each case's band probabilities here")
    parser.add_argument("--spoil", action="store_true", help="also score less tidy versions of the cases")
    options = parser.parse_args()
    answers = list(forecasts(options.weights))
    print(figures(answers))
    print_reliability(answers)
    if options.save:
        np.savez_compressed(options.save, **{case["name"]: bands for case, bands in answers})
    for spoiler in SPOILERS if options.spoil else ():
        print(spoiler, figures(list(forecasts(options.weights, spoiler))), flush=True)


if __name__ == "__main__":
    main()
