"""Samples kinetics that fit a pathway's structure, and gives their responses.

>>> from symbio.pathway import Pathway, Reaction, Species
>>> make, use = Reaction("make", products=(("A", 1),)), Reaction("use", substrates=(("A", 1),))
>>> kinetics = sample_kinetics(Pathway("toy", (Species("A"),), (make, use)))
>>> (kinetics.rate_response() > 0).mean(axis=0).tolist()
[[1.0, 0.0]]
"""

from symbio.linear_response.forecast.experiment import Experiment
from symbio.linear_response.forecast.held_out import HeldOut
from symbio.linear_response.forecast.prediction import predict_changes, predict_experiments
from symbio.linear_response.forecast.result import ChangeForecast
from symbio.linear_response.kinetics import Kinetics
from symbio.linear_response.priors import Priors
from symbio.linear_response.sampling import sample_kinetics
from symbio.linear_response.structure import Structure

__all__ = [
    "ChangeForecast",
    "Experiment",
    "HeldOut",
    "Kinetics",
    "Priors",
    "Structure",
    "predict_changes",
    "predict_experiments",
    "sample_kinetics",
]
