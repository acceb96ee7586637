"""Other tools on the files of `inputs`. Each function returns the seconds of the work, without the imports."""

import json
import os
import time
from importlib import import_module
from pathlib import Path
from threading import Event, Thread

from experiments.timing import cpu_seconds

CAP = 10
"""A peer's process is ended when one call has taken this many seconds."""
CAPPED = 124


def names():
    """Return the files, species and reactions that the cases ask about."""
    return json.loads(Path("names.json").read_text())


def capped(call):
    """A thread keeps the cap, because the kernel's timer would make the clock too coarse for short calls."""
    end, finished = time.process_time() + CAP, Event()

    def watch():
        while not finished.wait(0.2):
            if time.process_time() > end:
                os._exit(CAPPED)

    Thread(target=watch, daemon=True).start()
    seconds, _ = cpu_seconds(call)
    finished.set()
    return seconds


def libsbml_read():
    import libsbml

    return capped(lambda: libsbml.readSBMLFromFile(names()["sbml"]))


def libsbml_convert():
    import libsbml

    return capped(lambda: libsbml.writeSBMLToFile(libsbml.readSBMLFromFile(names()["sbml"]), "copy.xml"))


def hmmlearn_restarts():
    import numpy as np

    from experiments.benchmarks.discretization_speed import fit_hmmlearn

    import_module("hmmlearn.vhmm")
    return capped(lambda: fit_hmmlearn(np.log(np.loadtxt("table.csv", delimiter=",", skiprows=1)[:, 1:].T)))


def problog_marginals():
    from symbio import load
    from tests.oracles.published_rules import problog_answers, problog_program

    import_module("problog")
    program = problog_program(load("levels.lp"), [0.25, 0.25, 0.5], steps=(0,))
    return capped(lambda: problog_answers(program, "sdd"))


def orca():
    from orbit_count import node_orbit_counts

    from experiments.benchmarks.graphlet_speed import undirected
    from symbio import load
    from symbio.graphlets import petri_net

    net = petri_net(load(names()["net"]))
    graph = undirected(net.places, net.transitions, net.arcs[:2].T.tolist())
    return capped(lambda: node_orbit_counts(graph, 5))


def roadrunner_course():
    import roadrunner

    return capped(lambda: roadrunner.RoadRunner("net.xml").simulate(0, 100, 101))


def roadrunner_loop():
    from experiments.benchmarks.labelling_speed import hundred_runs

    os.environ["SUNLOGGER_WARNING_FILENAME"] = os.environ["SUNLOGGER_ERROR_FILENAME"] = os.devnull
    return capped(lambda: [hundred_runs(path) for path in Path("models").glob("*.xml")])


def published_prediction():
    from experiments.benchmarks.robustness_speed import one_at_a_time
    from symbio import load
    from symbio.robustness.graph import Graph

    return one_at_a_time(Graph.of(load("net.lp")))[0]


def published_training():
    from experiments.training.robustness_accuracy import CHOSEN_BY_GRID
    from symbio.robustness import Dataset
    from symbio.robustness.training import Settings, train
    from symbio.simulation import read_labels

    import_module("symbio.robustness.published")
    settings = Settings("bove", folds=2, epochs=2, grid=(CHOSEN_BY_GRID,))
    return capped(lambda: train(Dataset.from_labels(read_labels("labelled")), settings, device="cpu"))
