"""Infer the levels of unmeasured metabolites by abduction, and rank the hypotheses.

>>> from symbio.pathway import load
>>> result = abduce(load("ecoli_glycolysis"), top=1)
>>> 'conc("f6p",0,0)' in result.hypotheses[0].atoms
True
"""

from symbio.abduction.analysis import abduce
from symbio.abduction.conflicts import Conflict
from symbio.abduction.engine.limits import Deadline
from symbio.abduction.enhancement import SURE
from symbio.abduction.explanation import Derivation, Explanation, derivations, explain
from symbio.abduction.findings import Surprise, Unexplained
from symbio.abduction.marginals import Marginal
from symbio.abduction.preparation import prepare
from symbio.abduction.problem import Problem
from symbio.abduction.program import export_program
from symbio.abduction.ranking import Hypothesis
from symbio.abduction.result import Abduction
from symbio.abduction.solver import solve
from symbio.encoding import Encoding, read_encoding
from symbio.encoding.rule_files import RuleFile

__all__ = [
    "SURE",
    "Abduction",
    "Conflict",
    "Deadline",
    "Derivation",
    "Encoding",
    "Explanation",
    "Hypothesis",
    "Marginal",
    "Problem",
    "RuleFile",
    "Surprise",
    "Unexplained",
    "abduce",
    "derivations",
    "explain",
    "export_program",
    "prepare",
    "read_encoding",
    "solve",
]
