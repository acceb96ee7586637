"""Ask questions of a biochemical pathway whose kinetic parameters are missing.

>>> import symbio
>>> symbio.abduce(symbio.load("ecoli_glycolysis")).exact
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symbio.abduction import Abduction as Abduction
    from symbio.abduction import Explanation as Explanation
    from symbio.abduction import abduce as abduce
    from symbio.abduction import explain as explain
    from symbio.abduction import export_program as export_program
    from symbio.abduction.catalogue import check_encoding as check_encoding
    from symbio.abduction.catalogue import copy_encoding as copy_encoding
    from symbio.abduction.catalogue import list_encodings as list_encodings
    from symbio.crosscheck.abduction import CrossCheck as CrossCheck
    from symbio.crosscheck.abduction import cross_check as cross_check
    from symbio.crosscheck.perturbation import CheckedPerturbation as CheckedPerturbation
    from symbio.crosscheck.perturbation import check_perturbation as check_perturbation
    from symbio.crosscheck.robustness import CheckedRobustness as CheckedRobustness
    from symbio.crosscheck.robustness import check_robustness as check_robustness
    from symbio.discretization import Discretization as Discretization
    from symbio.discretization import discretize as discretize
    from symbio.discretization.analysis import find_levels as find_levels
    from symbio.errors import ContradictionError as ContradictionError
    from symbio.errors import InputError as InputError
    from symbio.errors import LimitError as LimitError
    from symbio.errors import SymbioError as SymbioError
    from symbio.graphlets import Comparison as Comparison
    from symbio.graphlets import compare as compare
    from symbio.knowledge import Difference as Difference
    from symbio.knowledge import KnowledgeBase as KnowledgeBase
    from symbio.knowledge import Replay as Replay
    from symbio.knowledge import Rounds as Rounds
    from symbio.knowledge import Status as Status
    from symbio.linear_response import HeldOut as HeldOut
    from symbio.measurements import Changes as Changes
    from symbio.measurements import Matching as Matching
    from symbio.measurements import Measurements as Measurements
    from symbio.measurements import as_changes as as_changes
    from symbio.measurements import match as match
    from symbio.measurements import read_measurements as read_measurements
    from symbio.measurements import write_samples as write_samples
    from symbio.mechanisms import Claim as Claim
    from symbio.mechanisms import Discovery as Discovery
    from symbio.mechanisms import Weighing as Weighing
    from symbio.mechanisms import discover as discover
    from symbio.mechanisms import held_out_error as held_out_error
    from symbio.mechanisms import weigh as weigh
    from symbio.overview import Overview as Overview
    from symbio.overview import survey as survey
    from symbio.pathway import Pathway as Pathway
    from symbio.pathway import load as load
    from symbio.pathway import save as save
    from symbio.pathway.remote.client import DownloadError as DownloadError
    from symbio.pathway.summary import Summary as Summary
    from symbio.pathway.summary import summarize as summarize
    from symbio.perturbation import Cohort as Cohort
    from symbio.perturbation import Diagnosis as Diagnosis
    from symbio.perturbation import Perturbation as Perturbation
    from symbio.perturbation import diagnose as diagnose
    from symbio.perturbation import perturb as perturb
    from symbio.report import Picture as Picture
    from symbio.report import plot as plot
    from symbio.report import write_report as write_report
    from symbio.results import Result as Result
    from symbio.robustness import Robustness as Robustness
    from symbio.robustness import predict_robustness as predict_robustness
    from symbio.simulation import Batch as Batch
    from symbio.simulation import ReactionEffects as ReactionEffects
    from symbio.simulation import RobustnessValues as RobustnessValues
    from symbio.simulation import Simulation as Simulation
    from symbio.simulation import UndeterminedError as UndeterminedError
    from symbio.simulation import label as label
    from symbio.simulation import reaction_effects as reaction_effects
    from symbio.simulation import robustness_values as robustness_values
    from symbio.simulation import simulate as simulate
    from symbio.suggest import Suggestions as Suggestions
    from symbio.suggest import suggest_measurement as suggest_measurement

__version__ = "0.2.0"

# Each name loads its module on first use, so that importing symbio costs nothing.
_HOMES = {
    "Abduction": "symbio.abduction",
    "Batch": "symbio.simulation",
    "Changes": "symbio.measurements",
    "CheckedPerturbation": "symbio.crosscheck.perturbation",
    "CheckedRobustness": "symbio.crosscheck.robustness",
    "Claim": "symbio.mechanisms",
    "Cohort": "symbio.perturbation",
    "Comparison": "symbio.graphlets",
    "ContradictionError": "symbio.errors",
    "CrossCheck": "symbio.crosscheck.abduction",
    "Diagnosis": "symbio.perturbation",
    "Difference": "symbio.knowledge",
    "Discovery": "symbio.mechanisms",
    "Discretization": "symbio.discretization",
    "DownloadError": "symbio.pathway.remote.client",
    "Explanation": "symbio.abduction",
    "HeldOut": "symbio.linear_response",
    "InputError": "symbio.errors",
    "KnowledgeBase": "symbio.knowledge",
    "LimitError": "symbio.errors",
    "Matching": "symbio.measurements",
    "Measurements": "symbio.measurements",
    "Overview": "symbio.overview",
    "Pathway": "symbio.pathway",
    "Perturbation": "symbio.perturbation",
    "Picture": "symbio.report",
    "ReactionEffects": "symbio.simulation",
    "Replay": "symbio.knowledge",
    "Result": "symbio.results",
    "Robustness": "symbio.robustness",
    "RobustnessValues": "symbio.simulation",
    "Rounds": "symbio.knowledge",
    "Simulation": "symbio.simulation",
    "Status": "symbio.knowledge",
    "Suggestions": "symbio.suggest",
    "Summary": "symbio.pathway.summary",
    "SymbioError": "symbio.errors",
    "UndeterminedError": "symbio.simulation",
    "Weighing": "symbio.mechanisms",
    "abduce": "symbio.abduction",
    "as_changes": "symbio.measurements",
    "check_encoding": "symbio.abduction.catalogue",
    "check_perturbation": "symbio.crosscheck.perturbation",
    "check_robustness": "symbio.crosscheck.robustness",
    "compare": "symbio.graphlets",
    "copy_encoding": "symbio.abduction.catalogue",
    "cross_check": "symbio.crosscheck.abduction",
    "diagnose": "symbio.perturbation",
    "discover": "symbio.mechanisms",
    "discretize": "symbio.discretization",
    "explain": "symbio.abduction",
    "export_program": "symbio.abduction",
    "find_levels": "symbio.discretization.analysis",
    "held_out_error": "symbio.mechanisms",
    "label": "symbio.simulation",
    "list_encodings": "symbio.abduction.catalogue",
    "load": "symbio.pathway",
    "match": "symbio.measurements",
    "perturb": "symbio.perturbation",
    "plot": "symbio.report",
    "predict_robustness": "symbio.robustness",
    "reaction_effects": "symbio.simulation",
    "read_measurements": "symbio.measurements",
    "robustness_values": "symbio.simulation",
    "save": "symbio.pathway",
    "simulate": "symbio.simulation",
    "suggest_measurement": "symbio.suggest",
    "summarize": "symbio.pathway.summary",
    "survey": "symbio.overview",
    "weigh": "symbio.mechanisms",
    "write_report": "symbio.report",
    "write_samples": "symbio.measurements",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symbio' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
