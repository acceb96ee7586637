"""Predict from structure, and any initial amounts, whether an output is robust to an input's initial concentration.

Training needs the `gnn` extra, and is in `symbio.robustness.training`.

>>> from symbio.pathway import load
>>> predict_robustness(load("bove_example"), "G", "A").pairs[0][:4]
('G', 'A', 1.0, 'no path')
"""

from symbio.robustness.dataset import Dataset
from symbio.robustness.model import Model
from symbio.robustness.prediction import Influence, Prediction, Robustness, predict_robustness

__all__ = ["Dataset", "Influence", "Model", "Prediction", "Robustness", "predict_robustness"]
