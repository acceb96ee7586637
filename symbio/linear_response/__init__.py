"""Samples kinetics that fit a pathway's structure, and gives their responses.

>>> from symbio.pathway import Pathway, Reaction, Species
>>> make, use = Reaction("make", products=(("A", 1),)), Reaction("use", substrates=(("A", 1),))
>>> kinetics = sample_kinetics(Pathway("toy", (Species("A"),), (make, use)))
>>> (kinetics.rate_response() > 0).mean(axis=0).tolist()
[[1.0, 0.0]]
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
