"""Predicts what changing a gene or reaction does, and which one changed, without kinetic parameters.

>>> from symbio.pathway import Pathway, Reaction, Species
>>> make, use = Reaction("make", products=(("A", 1),)), Reaction("use", substrates=(("A", 1),))
>>> toy = Pathway("toy", (Species("A"),), (make, use))
>>> [(effect.reaction, effect.verdict, effect.if_settled) for effect in perturb(toy).effects]
[('make', 'up', 'not down'), ('use', 'down', 'not up')]
>>> diagnose(toy, {"A": 0.5}, direction="down").candidates[0].reaction
'make'
"""

from symbio.perturbation.changes import Change
from symbio.perturbation.diagnosis import diagnose
from symbio.perturbation.effects import Effect, Perturbation, perturb
from symbio.perturbation.suspects import Candidate, Clue, Cohort, Diagnosis, GeneCandidate

__all__ = [
    "Candidate",
    "Change",
    "Clue",
    "Cohort",
    "Diagnosis",
    "Effect",
    "GeneCandidate",
    "Perturbation",
    "diagnose",
    "perturb",
]
