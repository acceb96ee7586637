"""What `kb enhance` accepts where a regulator is hidden: python -m experiments.benchmarks.kb_mechanisms [EVERY]

It takes every EVERYth of the simulated regulation cases, with at most 30 species.
"""

import sys
import tempfile

import numpy as np

from experiments.training.mechanism_cases import regulation_cases
from symbio.knowledge import KnowledgeBase


def enhanced(case, folder):
    """Return the mechanisms that were accepted, and the round that accepted them."""
    kb = KnowledgeBase(folder)
    kb.init(case.pathway, data=case.measurements)
    entries = kb.enhance().entries
    return [str(fact.atom) for fact in kb.status().state.mechanisms], entries[-1] if entries else None


def main(every):
    cases = [case for case in regulation_cases() if len(case.pathway.species) <= 30][::every]
    found, wrong, alarms, ratios = [], 0, [], []
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            accepted, entry = enhanced(case, folder)
        truth = case.truth and case.truth.text.removesuffix(".")
        print(case.name, truth, accepted, file=sys.stderr, flush=True)
        (found if truth else alarms).append(truth in accepted if truth else bool(accepted))
        wrong += sum(atom != truth for atom in accepted)
        if accepted and entry.score and entry.score_before:
            ratios.append(entry.score / entry.score_before)
    print(f"The hidden regulator was accepted in {sum(found)} of {len(found)} cases.")
    print(f"Something was accepted in {sum(alarms)} of {len(alarms)} with none hidden; {wrong} wrong in all.")
    print(
        f"The held-out error fell in {sum(r < 1 for r in ratios)} of {len(ratios)}, to about {np.median(ratios):.2f}."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
