"""Rules in clingo's language: read them, check them, and lay what they say of the pathway over it.

>>> read_encoding("michaelis_menten").needs_scale
'absolute'
"""

from symbio.encoding.model import Encoding, Sources, bundled_encodings, read_encoding
from symbio.encoding.rule_files import RuleFile

__all__ = ["Encoding", "RuleFile", "Sources", "bundled_encodings", "read_encoding"]
