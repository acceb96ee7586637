"""Each command, the library call that does its work from the same files, and its peer."""

import os
import shutil
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import symbio
from experiments.benchmarks.speed import peers
from experiments.benchmarks.speed.peers import names


class Case(NamedTuple):
    name: str
    options: str
    call: Callable[[], object] | None
    peer_name: str = ""
    peer: Callable[[], float] | None = None
    sized: bool = True
    genome_scale: bool = True
    cached: bool = False
    """Whether it finds the cache of models as the case before it left it."""
    before: Callable[[], object] = lambda: None
    """What must be done first, and is not timed."""

    @property
    def title(self):
        return f"`{self.name}`, cached" if self.cached else f"`{self.name}`"

    @property
    def command(self):
        return self.name.split()[0]

    def applies_to(self, size):
        return self.genome_scale or size.isdigit()

    def prepare(self):
        if not self.cached:
            os.environ["SYMBIO_CACHE"] = tempfile.mkdtemp(dir=Path.cwd())
        self.before()

    def words(self):
        return f"{self.name} {self.options}".format_map(names()).split()


def module(name):
    return import_module(f"symbio.{name}")


def net():
    return symbio.load(names()["net"])


def problem():
    return net(), symbio.read_measurements("courses.csv")


def info():
    return symbio.summarize(symbio.load(names()["sbml"]))


def kb():
    return symbio.KnowledgeBase("study")


def fork():
    """Copy the knowledge base, for the original to go on without it."""
    shutil.copytree("study", "fork")


def diagnose(table):
    return symbio.diagnose(net(), symbio.read_measurements(table, unit=names()["unit"]))


def train():
    training = module("robustness.training")
    data = module("robustness").Dataset.from_labels(module("simulation").read_labels("labelled"))
    return training.train(data, training.Settings(folds=2, epochs=2, members=2), device="cpu")


def report():
    overview = symbio.survey(*problem(), reactions=[names()["reaction"]], inputs=[names()["input"]])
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
    Case("info", "--pathway {sbml}", info, "libSBML", peers.libsbml_read),
    Case("info", "--pathway {sbml}", info, "libSBML", peers.libsbml_read, cached=True),
    Case(
        "convert",
        "--pathway {sbml} -o copy.xml",
        lambda: symbio.save(symbio.load(names()["sbml"]), "copy.xml"),
        "libSBML",
        peers.libsbml_convert,
    ),
    Case(
        "fetch",
        f"{MODEL} --refresh",
        lambda: module("pathway.remote.downloads").fetch(MODEL, refresh=True),
        genome_scale=False,
    ),
    Case(
        "match",
        f"{NET} --data table.csv",
        lambda: symbio.match(symbio.read_measurements("table.csv"), net()),
    ),
    Case(
        "discretize",
        "--data table.csv",
        lambda: symbio.discretize(symbio.read_measurements("table.csv")),
        "hmmlearn",
        peers.hmmlearn_restarts,
        genome_scale=False,
    ),
    Case(
        "abduce --encoding michaelis_menten",
        "--pathway levels.lp",
        lambda: symbio.abduce(symbio.load("levels.lp"), encoding="michaelis_menten"),
        "ProbLog",
        peers.problog_marginals,
        genome_scale=False,
    ),
    Case("abduce", PROBLEM, lambda: symbio.abduce(*problem())),
    Case(
        "abduce --report", f"page.html {PROBLEM}", lambda: symbio.write_report(symbio.abduce(*problem()), "page.html")
    ),
    Case(
        "explain",
        f"{{species}} {PROBLEM}",
        lambda: symbio.explain(symbio.abduce(*problem(), top=0), names()["species"]),
    ),
    Case("suggest", PROBLEM, lambda: symbio.suggest_measurement(*problem())),
    Case("crosscheck", PROBLEM, lambda: symbio.cross_check(*problem())),
    Case(
        "test",
        f"--claim {CLAIM} {PROBLEM}",
        lambda: symbio.weigh(*problem(), CLAIM.format_map(names())),
    ),
    Case("discover", PROBLEM, lambda: symbio.discover(*problem())),
    Case("kb init", f"study {PROBLEM}", lambda: kb().init(net(), data=symbio.read_measurements("courses.csv"))),
    Case(
        "kb add",
        "study --assume {hidden}=1@1",
        lambda: kb().add(assumed=[names()["hidden"] + "=1@1"]),
        before=fork,
        cached=True,
    ),
    Case("kb merge", "fork study", lambda: symbio.KnowledgeBase("fork").merge("study"), cached=True),
    Case("kb enhance", "study", lambda: kb().enhance(), cached=True),
    Case("kb status", "study", lambda: kb().status(), cached=True),
    Case("kb log", "study", lambda: kb().log(), cached=True),
    Case("kb diff", "study", lambda: kb().diff(), cached=True),
    Case("kb replay", "study", lambda: kb().replay(), cached=True),
    Case("kb retract", "study {hidden}@1", lambda: kb().retract(names()["hidden"] + "@1"), cached=True),
    Case("kb undo", "study", lambda: kb().undo(), cached=True),
    Case("perturb --reaction", f"{{reaction}} {NET}", lambda: symbio.perturb(net(), names()["reaction"])),
    Case(
        "perturb --gene",
        f"{{gene}} --fold 0.1 {NET}",
        lambda: symbio.perturb(net(), genes=[names()["gene"]], fold=0.1),
    ),
    Case("perturb --all", NET, lambda: symbio.perturb(net()), genome_scale=False),
    Case("diagnose", f"--data changes.csv --unit {{unit}} {NET}", lambda: diagnose("changes.csv")),
    Case("diagnose --data cohort.csv", f"--unit {{unit}} {NET}", lambda: diagnose("cohort.csv")),
    Case("robustness --input", f"{{input}} {NET}", lambda: symbio.predict_robustness(net(), inputs=[names()["input"]])),
    Case(
        "robustness",
        NET,
        lambda: symbio.predict_robustness(net()),
        "Bove's network",
        peers.published_prediction,
        genome_scale=False,
    ),
    Case(
        "simulate",
        "--pathway net.xml --until 100 --points 101",
        lambda: symbio.simulate(symbio.load("net.xml", details=False), until=100, points=101),
        "libRoadRunner",
        peers.roadrunner_course,
        genome_scale=False,
    ),
    Case(
        "label",
        "models --no-effects",
        lambda: symbio.label("models", "labels", with_effects=False),
        "100 runs an input",
        peers.roadrunner_loop,
        genome_scale=False,
    ),
    Case(
        "train",
        "labelled --folds 2 --epochs 2 --members 2 --device cpu",
        train,
        "Bove's network",
        peers.published_training,
        genome_scale=False,
    ),
    Case("graphlets", NET, lambda: module("graphlets").count_orbits(net()), "ORCA", peers.orca),
    Case("compare", "{net} {other}", lambda: symbio.compare(names()["net"], names()["other"])),
    Case("report", f"{PROBLEM} --reaction {{reaction}} --input {{input}}", report),
]
