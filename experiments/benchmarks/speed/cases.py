"""Each command, the library call that does its work from the same files, and its peer."""

import json
import shutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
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
    genome_scale: bool = False
    before: Callable[[], object] = lambda: None
    """What must be done first, and is not timed."""

    @property
    def command(self):
        return self.name.split()[0]

    def applies_to(self, size):
        return self.genome_scale or size.isdigit()

    def words(self):
        return f"{self.name} {self.options}".format_map(names()).split()


def names():
    return json.loads(Path("names.json").read_text())


def module(name):
    return import_module(f"symbio.{name}")


def net():
    return symbio.load(names()["net"])


def problem():
    return net(), symbio.read_measurements("courses.csv")


def kb():
    return symbio.KnowledgeBase("study")


def fork():
    """Copy the knowledge base, for the original to go on without it."""
    shutil.copytree("study", "fork")


def train():
    training = module("robustness.training")
    data = module("robustness").Dataset.from_labels(module("simulation").read_labels("labelled"))
    return training.train(data, training.Settings(folds=2, epochs=2, members=2), device="cpu")


def report():
    overview = symbio.survey(*problem(), reactions=["R3"], inputs=["m0"])
    symbio.write_report(overview, "report.html", pathway=overview.pathway)


CLAIM = 'inhibitor("{reaction}","{inhibitor}")'
COHORT = 50
NET = "--pathway {net}"
PROBLEM = f"{NET} --data courses.csv"
MODEL = "biomodels:BIOMD0000000001"

CASES = [
    Case("--help", "", None, sized=False),
    Case("examples", "", lambda: module("pathway.examples").examples(), sized=False),
    Case("encoding list", "", lambda: symbio.list_encodings(), sized=False),
    Case("encoding copy", "kinetic", lambda: symbio.copy_encoding("kinetic", None), sized=False),
    Case(
        "encoding check",
        f"kinetic {PROBLEM}",
        lambda: symbio.check_encoding(["kinetic"], *problem()),
    ),
    Case(
        "info",
        "--pathway {sbml}",
        lambda: symbio.summarize(symbio.load(names()["sbml"])),
        "libSBML",
        peers.libsbml_read,
        genome_scale=True,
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
        lambda: symbio.match(symbio.read_measurements("table.csv"), net()),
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
    Case("abduce", PROBLEM, lambda: symbio.abduce(*problem()), genome_scale=True),
    Case(
        "explain",
        f"{{species}} {PROBLEM}",
        lambda: symbio.explain(symbio.abduce(*problem(), top=0), names()["species"]),
        genome_scale=True,
    ),
    Case("suggest", PROBLEM, lambda: symbio.suggest_measurement(*problem()), genome_scale=True),
    Case("crosscheck", PROBLEM, lambda: symbio.cross_check(*problem()), genome_scale=True),
    Case(
        "test",
        f"--claim {CLAIM} {PROBLEM}",
        lambda: symbio.weigh(*problem(), CLAIM.format_map(names())),
        genome_scale=True,
    ),
    Case("discover", PROBLEM, lambda: symbio.discover(*problem()), genome_scale=True),
    Case("kb init", f"study {PROBLEM}", lambda: kb().init(net(), data=symbio.read_measurements("courses.csv"))),
    Case("kb add", "study --assume {hidden}=1@1", lambda: kb().add(assumed=[names()["hidden"] + "=1@1"]), before=fork),
    Case("kb merge", "fork study", lambda: symbio.KnowledgeBase("fork").merge("study")),
    Case("kb enhance", "study", lambda: kb().enhance()),
    Case("kb status", "study", lambda: kb().status()),
    Case("kb log", "study", lambda: kb().log()),
    Case("kb diff", "study", lambda: kb().diff()),
    Case("kb replay", "study", lambda: kb().replay()),
    Case("kb retract", "study {hidden}@1", lambda: kb().retract(names()["hidden"] + "@1")),
    Case("kb undo", "study", lambda: kb().undo()),
    Case("perturb --reaction", f"R3 {NET}", lambda: symbio.perturb(net(), "R3")),
    Case(
        "perturb --gene",
        f"{{gene}} --fold 0.1 {NET}",
        lambda: symbio.perturb(net(), genes=[names()["gene"]], fold=0.1),
        genome_scale=True,
    ),
    Case("perturb --all", NET, lambda: symbio.perturb(net())),
    Case("diagnose", f"{NET} --data changes.csv", lambda: symbio.diagnose(net(), "changes.csv")),
    Case(
        "diagnose --data cohort.csv",
        f"--unit {{unit}} {NET}",
        lambda: symbio.diagnose(net(), symbio.read_measurements("cohort.csv", unit=names()["unit"])),
        genome_scale=True,
    ),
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
