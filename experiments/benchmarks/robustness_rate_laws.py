"""Score robustness on models from which some rate laws were removed, with and without the laws that are left.

    python -m experiments.benchmarks.robustness_rate_laws CACHE_FOLDER [MODELS]

CACHE_FOLDER is that of experiments.training.robustness_amounts, whose held-out predictions are the starting point.
"""

import sys
import tempfile
from pathlib import Path

import libsbml
import numpy as np

from experiments.data import PUBLIC
from experiments.training.pulse_cases import read_records
from symbio.files.documents import read_bytes
from symbio.pathway import load
from symbio.robustness.evaluation import scores
from symbio.robustness.given_laws import drawn_values, with_draws
from symbio.robustness.model import probability
from symbio.simulation.completing import lawless

MISSING = (0.1, 0.4, 0.7)
MOST_SPECIES, FEWEST_REACTIONS = 25, 6


def without_laws(case, share, random):
    document = libsbml.readSBMLFromString(
        read_bytes(PUBLIC / "biomodels" / f"{case['name'].split('.')[0]}.xml.gz").decode()
    )
    reactions = document.getModel().getListOfReactions()
    for number in random.permutation(len(reactions))[: max(1, round(share * len(reactions)))].tolist():
        written = case["pathway"].get_reaction(reactions[number].getId())
        reactions[number].unsetKineticLaw()
        reactions[number].setReversible(written.reversible)
    with tempfile.TemporaryDirectory() as folder:
        libsbml.writeSBMLToFile(document, path := f"{folder}/model.xml")
        return load(path, details=False)


def trials(cache, count):
    """Yield the share that was removed, and for each pair the truth, the prediction without laws and the drawn r."""
    cases, random = read_records("robustness"), np.random.default_rng(0)
    ends = np.cumsum([len(case["truth"]) for case in cases])
    held_out = np.split(probability(np.load(Path(cache, "amounts.npy"))), ends[:-1])
    sizes = np.array([(len(case["pathway"].species), len(case["pathway"].reactions)) for case in cases])
    suitable = np.flatnonzero((sizes[:, 0] <= MOST_SPECIES) & (sizes[:, 1] >= FEWEST_REACTIONS))
    for number in random.permutation(suitable)[:count]:
        case = cases[number]
        for share in MISSING:
            pathway = without_laws(case, share, random)
            pairs = np.array([[pathway.species_index[key] for key in row[:2]] for row in case["truth"]])
            if lawless(pathway):
                robust = np.array([row[2] > 0.5 for row in case["truth"]])
                yield share, robust, held_out[number], drawn_values(pathway, pairs, time_limit=4)


def report(found):
    for share in MISSING:
        own = [trial[1:] for trial in found if trial[0] == share]
        robust = np.concatenate([truth for truth, _, _ in own])
        before = np.concatenate([above[:, 0] for _, above, _ in own])
        after = np.concatenate([with_draws(above, values, share)[:, 0] for _, above, values in own])
        for name, p in (("amounts alone", before), ("with the other laws", after)):
            figures = {key: round(value, 3) for key, value in scores(robust, p)._asdict().items()}
            print(f"{share:.0%} of the laws removed from {len(own)} models, {name}: {figures}")


if __name__ == "__main__":
    report(list(trials(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 60)))
