"""Rules in clingo's language: read them, check them, and lay what they say of the pathway over it.

>>> from symbio.pathway import load
>>> rule = RuleFile("claim.lp", 'inhibitor(R,"atp") :- substrate(R,"g6p",_).')
>>> apply_rules(load("ecoli_glycolysis"), rule).get_reaction("PGI").inhibitors[-1]
'atp'
"""

from symbio.encoding.model import Encoding, Sources, bundled_encodings, read_encoding, rule_paths
from symbio.encoding.overlay import apply_rules
from symbio.encoding.rule_files import RuleFile

__all__ = [
    "Encoding",
    "RuleFile",
    "Sources",
    "apply_rules",
    "bundled_encodings",
    "read_encoding",
    "rule_paths",
]
