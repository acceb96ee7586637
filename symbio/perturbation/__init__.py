"""Predicts what changing a reaction does, and which reaction changed, from structure alone.

>>> from symbio.pathway import Pathway, Reaction, Species
>>> make, use = Reaction("make", products=(("A", 1),)), Reaction("use", substrates=(("A", 1),))
>>> toy = Pathway("toy", (Species("A"),), (make, use))
>>> [(effect.reaction, effect.verdict, effect.proved) for effect in perturb(toy).effects]
[('make', 'up', 'not down'), ('use', 'down', 'not up')]
>>> diagnose(toy, {"A": 0.5}, direction="down").candidates[0].reaction
'make'
"""

from symbio.perturbation.diagnosis import Candidate, Clue, Diagnosis, diagnose
from symbio.perturbation.effects import Effect, Perturbation, perturb

__all__ = ["Candidate", "Clue", "Diagnosis", "Effect", "Perturbation", "diagnose", "perturb"]
