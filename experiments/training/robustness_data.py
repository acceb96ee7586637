"""Write the two data set files behind the shipped robustness predictor, for a machine without symbio's readers.

    python -m experiments.training.robustness_data FOLDER LABELS [LABELS...]

FOLDER/cases.npz holds the benchmark's cases. FOLDER/all.npz holds them too, after the output of `symbio label`.
"""

import sys
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from experiments.data import PUBLIC
from experiments.training.pulse_cases import Record, read_records
from symbio.pathway import load
from symbio.robustness.dataset import Dataset, Example
from symbio.robustness.graph import Graph
from symbio.robustness.standard import in_standard_form
from symbio.simulation import read_labels


def example_of(case: Record) -> Example:
    """A case has its structure and initial amounts. Its Km values are read from the model's own file, if it is here."""
    pathway, file = case["pathway"], PUBLIC / "biomodels" / f"{case['name'].split('.')[0]}.xml.gz"
    km = {reaction.id: reaction.km for reaction in load(file).reactions} if file.exists() else {}
    species = tuple(replace(one, initial=case["initial"].get(one.id)) for one in pathway.species)
    reactions = tuple(replace(one, km=km.get(one.id, ())) for one in pathway.reactions)
    pathway = in_standard_form(replace(pathway, species=species, reactions=reactions))
    pairs = np.array([[pathway.species_index[key] for key in row[:2]] for row in case["truth"]])
    r = np.array([row[2:] for row in case["truth"]], np.float32)
    return Example(case["name"].split(".")[0], case["family"], Graph.of(pathway), pairs, r)


def main(folder: str, *labels: str) -> None:
    cases = Dataset(tuple(map(example_of, read_records("robustness"))))
    labelled = Dataset.from_labels(chain.from_iterable(map(read_labels, labels)))
    Path(folder).mkdir(exist_ok=True)
    for name, data in (("cases", cases), ("all", Dataset(labelled.examples + cases.examples, labelled.notes))):
        data.save(Path(folder, f"{name}.npz"))
        print(name, data.to_dict())


if __name__ == "__main__":
    main(*sys.argv[1:])
