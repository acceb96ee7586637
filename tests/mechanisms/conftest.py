from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import symbio
from experiments.training.simulate_feedforward import SPECIES, TIMES, course
from symbio.mechanisms.mechanism import Hypothesis, Mechanism
from symbio.mechanisms.search import first_fit
from symbio.mechanisms.study import read_study


@pytest.fixture(scope="session")
def lacking():
    """The pathway without the activation of pyruvate kinase that the data were simulated with."""
    return symbio.load("feedforward_example")


@pytest.fixture(scope="session")
def whole(lacking):
    return Hypothesis(lacking).adding(Mechanism("activator", "PK", "fbp")).pathway


@pytest.fixture(scope="session")
def pulses():
    return symbio.read_measurements("feedforward_example/pulses.csv")


@pytest.fixture(scope="session")
def glucose(pulses):
    return replace(pulses, series=tuple(each for each in pulses.series if each.experiment == "glucose pulse"))


@pytest.fixture(scope="session")
def inhibited():
    """All species after pyruvate kinase is cut to a fifth, with 3% noise."""
    values = course(np.ones(3), kinase=0.2) * np.random.default_rng(1).lognormal(0, 0.03, (len(SPECIES), len(TIMES)))
    return pd.DataFrame({"time (s)": TIMES, **{f"{key} (mM)": row for key, row in zip(SPECIES, values, strict=True)}})


@pytest.fixture(scope="session")
def fit(whole, pulses):
    (part,), setting, _ = read_study(whole, pulses).parts([whole])
    return first_fit(Hypothesis(part), setting)
