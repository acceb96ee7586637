"""The compiled loops of one round of EM: the posterior of the transitions, and the forward and backward passes."""

import math

import numpy as np
from numpy.typing import NDArray

from symbio.compiling import kernel

Floats = NDArray[np.float64]

_SHIFT = 8
_HALF_LOG_2PI = math.log(2 * math.pi) / 2


def log_gamma_and_slope(x: float) -> tuple[float, float]:
    """Return ln Γ(x) and the digamma function, by Stirling's series at x + 8. The two share their logarithms."""
    product, slope = 1.0, 0.0
    for step in range(_SHIFT):
        product, slope = product * (x + step), slope * (x + step) + product
    y = x + _SHIFT
    log, inverse = math.log(y), 1 / y
    square = inverse * inverse
    tail = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    tail_slope = square * (1 / 12 - square * (1 / 120 - square * (1 / 252 - square / 240)))
    log_gamma = (y - 0.5) * log - y + _HALF_LOG_2PI + tail - math.log(product)
    return log_gamma, log - inverse / 2 - tail_slope - slope / product


@kernel
def dirichlet(counts: Floats, expected_logs: Floats, evidence: Floats) -> None:
    """Take [row, outcome] counts, under a prior of total weight 1 in each row.

    Give the expected log of each outcome's probability, and the log probability of each row's counts.
    """
    rows, outcomes = counts.shape
    prior = 1 / outcomes
    before = outcomes * log_gamma_and_slope(prior)[0]
    for row in range(rows):
        total, logs = 1.0, 0.0
        for outcome in range(outcomes):
            total += counts[row, outcome]
        of_total, slope_of_total = log_gamma_and_slope(total)
        for outcome in range(outcomes):
            own, slope = log_gamma_and_slope(counts[row, outcome] + prior)
            logs += own
            expected_logs[row, outcome] = slope - slope_of_total
        evidence[row] = logs - before - of_total


@kernel
def forward_backward(
    bounds: NDArray[np.intp], moves: Floats, densities: Floats, shares: Floats, likelihoods: Floats, counts: Floats
) -> None:
    """Series i has the points from bounds[i] up to bounds[i + 1].

    `moves` is [series, level left, level entered], with a last row for the start, and `densities` is [level, point].
    Give the [point, level] `shares` and each point's likelihood after those before it, and add the expected moves to
    `counts`. The densities are used up.
    """
    levels = len(densities)
    for series in range(len(bounds) - 1):
        first, last = bounds[series], bounds[series + 1] - 1
        for point in range(first, last + 1):
            total = 0.0
            for entered in range(levels):
                expected = moves[series, levels, entered] if point == first else 0.0
                for left in range(levels if point > first else 0):
                    expected += shares[point - 1, left] * moves[series, left, entered]
                shares[point, entered] = joint = expected * densities[entered, point]
                total += joint
            likelihoods[point], scale = total, 1 / total
            for level in range(levels):
                shares[point, level] *= scale
                densities[level, point] *= scale
        # Going back, each density takes in how well its level fits the rest of the series.
        for point in range(last - 1, first - 1, -1):
            for left in range(levels):
                so_far, ahead = shares[point, left], 0.0
                for entered in range(levels):
                    onward = moves[series, left, entered] * densities[entered, point + 1]
                    counts[series, left, entered] += so_far * onward
                    ahead += onward
                shares[point, left] = so_far * ahead
                densities[left, point] *= ahead
        for level in range(levels):
            counts[series, levels, level] = shares[first, level]
