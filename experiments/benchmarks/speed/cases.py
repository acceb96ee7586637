"""Each command, the library call that does its work from the same files, and its peer."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

import symbio
from experiments.benchmarks.speed import peers


class Case(NamedTuple):
    name: str
    options: str
    call: Callable[[], object] | None
    peer_name: str = ""
    peer: Callable[[], float] | None = None
    sized: bool = True

    @property
    def command(self):
        return self.name.split()[0]


def module(name):
    return import_module(f"symbio.{name}")


def net():
    return symbio.load("net.lp")


def problem():
    return net(), symbio.read_measurements("courses.csv")


def kb():
    return symbio.KnowledgeBase("study")


def train():
    training = module("robustness.training")
    data = module("robustness").Dataset.from_labels(module("simulation").read_labels("labelled"))
    return training.train(data, training.Settings(folds=2, epochs=2, members=2), device="cpu")


def report():
    abduction, pathway = module("abduction"), net()
    prepared = abduction.prepare(*problem())
    results = [abduction.solve(prepared), symbio.perturb(pathway, "R3"), symbio.predict_robustness(pathway, ["m0"])]
    if len(pathway.species) <= 150:  # as the command has it
        results += [symbio.cross_check(prepared), symbio.suggest_measurement(prepared)]
    symbio.write_report(results, "report.html", pathway=pathway)


NET = "--pathway net.lp"
PROBLEM = f"{NET} --data courses.csv"
MODEL = "biomodels:BIOMD0000000001"

CASES = [
    Case("--help", "", None, sized=False),
    Case("examples", "", lambda: module("pathway.examples").examples(), sized=False),
    Case("encoding list", "", lambda: module("abduction.catalogue").list_encodings(), sized=False),
    Case("encoding copy", "kinetic", lambda: module("abduction.catalogue").copy_encoding("kinetic", None), sized=False),
    Case(
        "encoding check",
        f"kinetic {PROBLEM}",
        lambda: module("abduction.catalogue").check_encoding(["kinetic"], *problem()),
    ),
    Case(
        "info",
        "--pathway net.xml",
        lambda: module("pathway.summary").summarize(symbio.load("net.xml")),
        "libSBML",
        peers.libsbml_read,
    ),
    Case(
        "convert",
        "--pathway net.xml -o copy.xml",
        lambda: symbio.save(symbio.load("net.xml"), "copy.xml"),
        "libSBML",
        peers.libsbml_convert,
    ),
    Case("fetch", f"{MODEL} --refresh", lambda: module("pathway.remote.downloads").fetch(MODEL, refresh=True)),
    Case(
        "match",
        f"{NET} --data table.csv",
        lambda: module("measurements").match(symbio.read_measurements("table.csv"), net()),
        "pandas",
        peers.pandas_read,
    ),
    Case(
        "discretize",
        "--data table.csv",
        lambda: symbio.discretize(symbio.read_measurements("table.csv")),
        "hmmlearn",
        peers.hmmlearn_restarts,
    ),
    Case(
        "abduce --encoding michaelis_menten",
        "--pathway levels.lp",
        lambda: symbio.abduce(symbio.load("levels.lp"), encoding="michaelis_menten"),
        "ProbLog",
        peers.problog_marginals,
    ),
    Case("abduce", PROBLEM, lambda: symbio.abduce(*problem())),
    Case("explain", f"m2 {PROBLEM}", lambda: symbio.explain(symbio.abduce(*problem(), top=0), "m2")),
    Case("suggest", PROBLEM, lambda: symbio.suggest_measurement(*problem())),
    Case("crosscheck --groups 5", PROBLEM, lambda: symbio.cross_check(*problem(), groups=5)),
    Case("kb init", f"study {PROBLEM}", lambda: kb().init(net(), data=symbio.read_measurements("courses.csv"))),
    Case("kb enhance", "study", lambda: kb().enhance()),
    Case("kb status", "study", lambda: kb().status()),
    Case("kb log", "study", lambda: kb().log()),
    Case("kb diff", "study", lambda: kb().diff()),
    Case("kb replay", "study", lambda: kb().replay()),
    Case("kb undo", "study", lambda: kb().undo()),
    Case("kb add", "study --assume atp=1@1", lambda: kb().add(assumed=["atp=1@1"])),
    Case("kb retract", "study atp@1", lambda: kb().retract("atp@1")),
    Case("perturb --reaction", f"R3 {NET}", lambda: symbio.perturb(net(), "R3")),
    Case("perturb --all", NET, lambda: symbio.perturb(net())),
    Case("diagnose", f"{NET} --data changes.csv", lambda: symbio.diagnose(net(), "changes.csv")),
    Case("robustness", NET, lambda: symbio.predict_robustness(net()), "Bove's network", peers.published_prediction),
    Case(
        "simulate",
        "--pathway net.xml --until 100 --points 101",
        lambda: symbio.simulate(symbio.load("net.xml", details=False), until=100, points=101),
        "libRoadRunner",
        peers.roadrunner_course,
    ),
    Case(
        "label",
        "models --no-effects",
        lambda: symbio.label("models", "labels", with_effects=False),
        "100 runs an input",
        peers.roadrunner_loop,
    ),
    Case(
        "train",
        "labelled --folds 2 --epochs 2 --members 2 --device cpu",
        train,
        "Bove's network",
        peers.published_training,
    ),
    Case("graphlets", NET, lambda: module("graphlets").count_orbits(net()), "ORCA", peers.orca),
    Case("compare", "net.lp other.lp", lambda: symbio.compare("net.lp", "other.lp")),
    Case("report", f"{PROBLEM} --reaction R3 --input m0", report),
]
