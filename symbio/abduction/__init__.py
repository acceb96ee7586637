"""Infer the levels of unmeasured metabolites by abduction, and rank the hypotheses.

>>> from symbio import abduce, load
>>> result = abduce(load("ecoli_glycolysis"), top=1)
>>> 'conc("f6p",0,0)' in result.hypotheses[0].atoms
True
"""

import lazy_loader

# The names are in __init__.pyi. Posing a problem loads none of the engine.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
