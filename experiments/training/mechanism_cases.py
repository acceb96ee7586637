"""The benchmark's regulation cases, as the library takes them."""

import gzip
import json
from typing import NamedTuple

import numpy as np

from experiments.data import CASES
from experiments.training.pulse_cases import case_pathway
from symbio.measurements import Measurements, Series
from symbio.mechanisms.mechanism import Mechanism
from symbio.pathway import Pathway


class Case(NamedTuple):
    name: str
    family: str
    pathway: Pathway
    measurements: Measurements
    truth: Mechanism | None
    """What was left out of the pathway."""


def regulation_cases() -> list[Case]:
    cases = []
    with gzip.open(CASES / "regulation.jsonl.gz", "rt") as lines:
        for case in map(json.loads, lines):
            pulses = {f"pulse {number}": each for number, each in enumerate(case["experiments"], 1)}
            series = tuple(
                Series(key, np.array(pulse["times"], float), np.array(values), experiment=name)
                for name, pulse in pulses.items()
                for key, values in pulse["measured"].items()
            )
            measurements = Measurements(series, stimuli={name: pulse["stimulus"] for name, pulse in pulses.items()})
            pathway = case_pathway(case["name"], case["pathway"])
            truth = case["truth"] and Mechanism(*case["truth"])
            cases.append(Case(case["name"], case["family"], pathway, measurements, truth))
    return cases
