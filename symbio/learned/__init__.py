"""What all learned models share: named features, one file format, one way to run, and one training loop.

A network is a function of a `Backend`, which holds its weights, so the same code predicts in NumPy and learns in
PyTorch. Only `torch_backend` and `fitting` import PyTorch. `shipped/` holds each model's weights and its card.

>>> import numpy as np
>>> weights = Weights("toy", {"layer": np.array([[1.0], [10.0]])}, {"rows": ("units", "tens")})
>>> rows = weights.inputs("rows", {"tens": np.array([1, 2]), "units": 3})
>>> (rows @ NumpyBackend(weights.arrays).weights["layer"]).ravel().tolist()
[13.0, 23.0]
"""

from symbio.learned.backend import Backend, NumpyBackend, Tensor
from symbio.learned.weights import Features, Weights, shipped, shipped_file, stacked

__all__ = ["Backend", "Features", "NumpyBackend", "Tensor", "Weights", "shipped", "shipped_file", "stacked"]
