import pytest

import symbio


@pytest.fixture(scope="session")
def pulse():
    pathway = symbio.load("ecoli_glycolysis")
    return symbio.abduce(pathway, symbio.read_measurements("ecoli_glycolysis/pulse.csv"), scale="relative")
