"""Ask questions of a biochemical pathway whose kinetic parameters are missing.

>>> import symbio
>>> symbio.abduce(symbio.load("ecoli_glycolysis")).exact
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symbio.abduction import abduce as abduce
    from symbio.abduction import explain as explain
    from symbio.crosscheck.abduction import cross_check as cross_check
    from symbio.crosscheck.robustness import check_robustness as check_robustness
    from symbio.discretization import discretize as discretize
    from symbio.graphlets import compare as compare
    from symbio.knowledge import KnowledgeBase as KnowledgeBase
    from symbio.measurements import read_measurements as read_measurements
    from symbio.pathway import Pathway as Pathway
    from symbio.pathway import load as load
    from symbio.pathway import save as save
    from symbio.perturbation import diagnose as diagnose
    from symbio.perturbation import perturb as perturb
    from symbio.report import plot as plot
    from symbio.report import write_report as write_report
    from symbio.robustness import predict_robustness as predict_robustness
    from symbio.simulation import label as label
    from symbio.simulation import reaction_effects as reaction_effects
    from symbio.simulation import robustness_values as robustness_values
    from symbio.simulation import simulate as simulate
    from symbio.suggest import suggest_measurement as suggest_measurement

__version__ = "0.1.0"

# Each name loads its module on first use, so that importing symbio costs nothing.
_HOMES = {
    "KnowledgeBase": "symbio.knowledge",
    "Pathway": "symbio.pathway",
    "abduce": "symbio.abduction",
    "check_robustness": "symbio.crosscheck.robustness",
    "compare": "symbio.graphlets",
    "cross_check": "symbio.crosscheck.abduction",
    "diagnose": "symbio.perturbation",
    "discretize": "symbio.discretization",
    "explain": "symbio.abduction",
    "label": "symbio.simulation",
    "load": "symbio.pathway",
    "perturb": "symbio.perturbation",
    "plot": "symbio.report",
    "predict_robustness": "symbio.robustness",
    "reaction_effects": "symbio.simulation",
    "read_measurements": "symbio.measurements",
    "robustness_values": "symbio.simulation",
    "save": "symbio.pathway",
    "simulate": "symbio.simulation",
    "suggest_measurement": "symbio.suggest",
    "write_report": "symbio.report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symbio' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
