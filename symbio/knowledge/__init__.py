"""A knowledge base that is refined over many rounds: a folder of plain text with a journal.

>>> from tempfile import TemporaryDirectory
>>> with TemporaryDirectory() as folder:
...     kb = KnowledgeBase(folder)
...     _ = kb.init("ecoli_glycolysis")
...     accepted = kb.enhance().atoms("added")
...     withdrawn = kb.add(measured=["f6p=2@0"]).atoms("withdrawn")
>>> 'conc("f6p",0,0)' in accepted, 'conc("f6p",0,0)' in withdrawn
(True, True)
"""

from symbio.knowledge.base import Additions, KnowledgeBase
from symbio.knowledge.facts import Fact, Proposal
from symbio.knowledge.results import Difference, Replay, Rounds, Status
from symbio.knowledge.state import Settings

__all__ = ["Additions", "Difference", "Fact", "KnowledgeBase", "Proposal", "Replay", "Rounds", "Settings", "Status"]
