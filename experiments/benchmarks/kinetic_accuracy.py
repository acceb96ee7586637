"""Score the kinetic encoding on the benchmark's pulses, each family with probabilities learned from other families.

python -m experiments.benchmarks.kinetic_accuracy [--plot FILE.svg]

The forecast's weights saw none of these families.
Where inference is exact, belief propagation is run too, and the two are compared.
"""

import argparse
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from experiments.benchmarks.pulse_accuracy import figures
from experiments.training.kinetic_defaults import RULES, compile_cases, measurements, with_defaults
from experiments.training.pulse_cases import MOVED, folds, hidden_values, read_cases
from symbio.abduction import Encoding, RuleFile, prepare, solve


def bands(result):
    shape = len(result.problem.pathway.species), len(result.problem.times), -1
    return np.reshape([marginal.probabilities for marginal in result.marginals], shape)


def reliability(answers):
    """Return the mean stated probability of a rise or fall, how often it happened, and the count, in ten bins."""
    truth, down, up = np.hstack([np.reshape(hidden_values(*answer), (3, -1)) for answer in answers])
    said, happened = np.append(down, up), np.append(truth < -MOVED, truth > MOVED)
    bins = [(said >= low) & (said < high) for low, high in pairwise(np.linspace(0, 1 + 1e-9, 11))]
    return np.array([(said[inside].mean(), happened[inside].mean(), inside.sum()) for inside in bins])


def draw(curve, path):
    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="Stated probability of a rise or a fall", ylabel="Share that happened")
    axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", label="perfect calibration")
    axes.plot(curve[:, 0], curve[:, 1], "o-", color="#0072B2", label="symbio abduce")
    for said, happened, count in curve:
        axes.annotate(f"{count:,.0f}", (said, happened), (4, -10), textcoords="offset points", fontsize=7)
    axes.legend(frameon=False, title="Numbers count the calls", title_fontsize=8)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--plot")
    options = parser.parse_args()
    cases, fold_of, text = read_cases(), folds(), RULES.read_text()
    compiled, answers, errors = compile_cases(cases, text), [], []
    for fold in sorted({fold_of[case["family"]] for case in cases}):
        rules = with_defaults(text, (each for family, each in compiled.items() if fold_of[family] != fold))
        encoding = Encoding((RuleFile("kinetic.lp", rules),))
        for case in (case for case in cases if fold_of[case["family"]] == fold):
            problem = prepare(case["pathway"], measurements(case), encoding=encoding, stimulus=case["stimulus"])
            result = solve(problem, top=0)
            answers.append((case, bands(result)))
            if result.exact:
                rough = solve(problem, top=0, parameters=result.fit.parameters, approximate=True)
                errors.append(
                    np.abs(np.subtract(*(hidden_values(case, bands(r))[1:] for r in (result, rough)))).ravel()
                )
    print(figures(answers))
    print(f"Exact in {len(errors)} of {len(cases)} cases. There, belief propagation's p_up and p_down are off by")
    errors = np.concatenate(errors)
    print(
        f"{errors.mean():.4f} on average, {np.quantile(errors, 0.99):.3f} in the worst 1%, {errors.max():.2f} at most."
    )
    curve = reliability(answers)
    print(
        "said, happened, calls:",
        *(f"{said:.2f} {happened:.2f} {count:.0f}" for said, happened, count in curve),
        sep="\n",
    )
    if options.plot:
        draw(curve, options.plot)


if __name__ == "__main__":
    main()
