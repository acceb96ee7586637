"""Ask questions of a biochemical pathway whose kinetic parameters are missing.

>>> import symbio
>>> symbio.abduce(symbio.load("ecoli_glycolysis")).exact
True
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name loads its module on first use, so that importing symbio costs nothing.
_HOMES = {
    "KnowledgeBase": "symbio.knowledge",
    "Pathway": "symbio.pathway",
    "abduce": "symbio.abduction",
    "explain": "symbio.abduction",
    "compare": "symbio.graphlets",
    "diagnose": "symbio.perturbation",
    "cross_check": "symbio.crosscheck.abduction",
    "discretize": "symbio.discretization",
    "label": "symbio.simulation",
    "load": "symbio.pathway",
    "perturb": "symbio.perturbation",
    "predict_robustness": "symbio.robustness",
    "reaction_effects": "symbio.simulation",
    "robustness_values": "symbio.simulation",
    "simulate": "symbio.simulation",
    "read_measurements": "symbio.measurements",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symbio' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
