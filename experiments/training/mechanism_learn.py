"""Learn how far to believe a gain in fit, and score `discover` on families that neither it nor the odds have seen.

    python -m experiments.training.mechanism_learn CACHE_FOLDER [--save]

The searches take five minutes on one core, and are kept in the folder. Empty it after changing symbio/mechanisms.
"""

import argparse
import json
import pickle
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from experiments.training.mechanism_cases import Case, regulation_cases
from experiments.training.mechanism_odds import all_examples, learn_odds, reasons_of
from symbio.learned import Weights, shipped_file, stacked
from symbio.mechanisms.calibration import SETTINGS, Findings, of_gain, posterior
from symbio.mechanisms.candidates import Candidates, find_candidates, with_candidate_rules
from symbio.mechanisms.courses import Floats
from symbio.mechanisms.mechanism import Hypothesis
from symbio.mechanisms.search import Search, first_fit
from symbio.mechanisms.study import read_study
from symbio.progress import silently

FOLDS = 4
SHRINKAGE = 0.05


class Searched(NamedTuple):
    family: str
    truth: int | None
    """The number of the candidate that was left out."""
    candidates: Candidates
    findings: Findings


def search(case: Case) -> Searched:
    (part,), setting, _ = read_study(case.pathway, case.measurements).parts([case.pathway])
    candidates = find_candidates(with_candidate_rules(None), part, setting.courses)
    found = Findings.of(Search(candidates, first_fit(Hypothesis(part), setting), None, silently).run())
    return Searched(case.family, candidates.mechanisms.index(case.truth) if case.truth else None, candidates, found)


def all_searches(folder: Path) -> list[Searched]:
    folder.mkdir(exist_ok=True)
    searches = []
    for case in regulation_cases():
        if not (path := folder / f"{case.name}.pickle").exists():
            path.write_bytes(pickle.dumps(tuple(search(case))))
        searches.append(Searched(*pickle.loads(path.read_bytes())))
    return searches


def learn(searches: Sequence[Searched]) -> Weights:
    first = searches[0].findings
    names = {"evidence": list(first.evidence()), "movement": list(first.movement), "claim": list(of_gain(0, 1))}
    evidence, movement = _slopes(searches, names["evidence"])
    arrays = {"evidence": evidence, "movement": movement, "claim": _slopes(searches, names["claim"])[0]}
    return Weights("mechanisms", arrays, names, SETTINGS)


def _slopes(searches: Sequence[Searched], names: Sequence[str]) -> list[Floats]:
    """Fit `posterior` as a conditional logit over the candidates and "none". Each family counts as three cases.

    Returns the slopes of the named evidence, and those of the movement.
    """
    sizes, split = Counter(each.family for each in searches), len(names)
    tables = []
    for each in searches:
        evidence = each.findings.evidence()
        tables.append(stacked({name: evidence[name] for name in names} | each.findings.movement).astype(float))

    def loss(slopes: Floats) -> tuple[float, Floats]:
        total, gradient = SHRINKAGE * slopes @ slopes, 2 * SHRINKAGE * slopes
        for each, table in zip(searches, tables, strict=True):
            priors, regulators = each.findings.priors, each.findings.is_regulator
            moved = priors * regulators * np.exp(table[:, split:] @ slopes[split:])
            scores = np.log(priors) + table @ slopes + regulators * np.log(priors @ regulators / moved.sum())
            features = table.copy()
            features[regulators, split:] -= moved @ table[:, split:] / moved.sum()
            scores, features = np.append(scores, np.log(1 - priors.sum())), np.pad(features, ((0, 1), (0, 0)))
            scores -= logsumexp(scores)
            truth, weight = -1 if each.truth is None else each.truth, 3 / sizes[each.family]
            total -= weight * scores[truth]
            gradient += weight * (np.exp(scores) @ features - features[truth])
        return float(total), gradient

    found = minimize(loss, np.zeros(tables[0].shape[1]), jac=True, method="L-BFGS-B", tol=1e-6)
    return np.split(found.x, [split])


def under_odds(searched: Searched, odds: Mapping[tuple[str, str], float]) -> Searched:
    """Give the regulators the priors that other odds would."""
    found, priors = searched.findings, searched.findings.priors.copy()
    masses = np.exp(
        [sum(odds.get(name, 0) for name in reasons) for reasons in reasons_of(searched.candidates).values()]
    )
    priors[found.is_regulator] = masses / masses.sum() * priors[found.is_regulator].sum()
    return searched._replace(findings=found._replace(priors=priors))


def figures(searched: Searched, weights: Weights) -> dict[str, float]:
    """As score.py gives them, but product inhibitors and unmeasured regulators count as rivals too."""
    probabilities = np.exp(posterior(searched.findings, weights)[1][:-1])
    if searched.truth is None:
        return {"false_alarms": probabilities.max() > 0.5}
    rank = (probabilities[searched.findings.is_regulator] >= probabilities[searched.truth]).sum()
    return {"top1": rank <= 1, "top5": rank <= 5, "claimed_top5": np.sort(probabilities)[-5:].sum()}


def out_of_fold(searches: Sequence[Searched], folder: Path) -> dict[str, float]:
    families, examples = sorted({each.family for each in searches}), all_examples(folder)
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for fold in range(FOLDS):
        hidden = families[fold::FOLDS]
        odds = learn_odds([each for each in examples if each.family not in hidden])
        again = [under_odds(each, odds) for each in searches]
        weights = learn([each for each in again if each.family not in hidden])
        for each in again:
            for name, value in figures(each, weights).items() if each.family in hidden else ():
                scores[name][each.family].append(value)
    return {
        name: round(float(np.mean([np.mean(each) for each in values.values()])), 3) for name, values in scores.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--save", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    searches = all_searches(options.folder)
    if options.save:
        learn(searches).save(shipped_file("mechanisms"))
    print(json.dumps(out_of_fold(searches, options.folder)))


if __name__ == "__main__":
    main()
