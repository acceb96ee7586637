"""A knowledge base that is refined over many rounds: a folder of plain text with a journal.

>>> from tempfile import TemporaryDirectory
>>> from symbio import KnowledgeBase
>>> with TemporaryDirectory() as folder:
...     kb = KnowledgeBase(folder)
...     _ = kb.init("ecoli_glycolysis")
...     accepted = kb.enhance().atoms("added")
...     withdrawn = kb.add(measured=["f6p=2@0"]).atoms("withdrawn")
>>> 'conc("f6p",0,0)' in accepted, 'conc("f6p",0,0)' in withdrawn
(True, True)
"""

import lazy_loader

# The names are in __init__.pyi. To list the rounds loads no analysis.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
