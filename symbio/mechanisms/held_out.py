"""How well each measured course is predicted when it is hidden, with all constants fitted again without it.

To hide measurements is to let them take any value. In the linear model about a fit that has a closed form: their errors
are (A' P A)^-1 A' P r, over their own columns of A (Sundararajan and Keerthi 2001 give it for Gaussian processes).
"""

from __future__ import annotations

import numpy as np

from symbio.mechanisms.fitting import Fit

_LARGEST_ERROR = 3.0
"""A linear model is no guide past this."""


def held_out_errors(fit: Fit) -> dict[tuple[str, str], float]:
    """Return the mean absolute log error for each condition and species.

    A stimulus and a fixed species are causes, which nothing could predict, so they are never hidden.
    """
    courses, count = fit.courses, len(fit.courses.species)
    absorbed, gradient = fit.absorbed
    hidden, errors = courses.measured & ~courses.pulsed & ~fit.laws.fixed, {}
    for name, span in zip(courses.conditions, courses.spans, strict=True):
        if not hidden[span].any():
            continue
        columns = fit.covariance.whiten(fit.a.columns(span, hidden[span]), span.start)
        taken_up = columns.T @ absorbed[span.start * count : span.stop * count]
        pulls, owners = fit.pulls[span][hidden[span]] - taken_up @ gradient, np.nonzero(hidden[span])[1]
        for row in np.unique(owners):
            own = owners == row
            precision = columns[:, own].T @ columns[:, own] - taken_up[own] @ taken_up[own].T
            error = np.linalg.solve(precision + np.eye(own.sum()) / _LARGEST_ERROR**2, pulls[own])
            errors[name, courses.species[row]] = float(np.abs(error).clip(max=_LARGEST_ERROR).mean())
    return errors


def mean_held_out_error(fit: Fit) -> float | None:
    errors = held_out_errors(fit)
    return float(np.mean(list(errors.values()))) if errors else None
