"""Fit each number of levels from starts that do not depend on luck."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from symbio.discretization.hmm import Chains, Counts, Fit

States = NDArray[np.intp]

TRIAL_ROUNDS = 3
FINALISTS = 2
MOST_ROUNDS = 300
TOLERANCE = 2e-5
"""EM has converged when a round gains less than this for each point."""


def fit_counts(
    chains: Chains,
    most: int,
    method: Literal["vb", "bic", "cs"],
    *,
    restarts: int = 0,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> dict[int, Fit]:
    """Return the best fit for 1, 2, ... `most` levels, as far as the number of different values allows.

    Each count starts from equal shares of the values, from equal widths, and from each level of the fit before it
    split in two. `restarts` adds random starts, each run to the end.
    """
    distinct = np.unique(chains.values.round(9))
    between = (distinct[1:] + distinct[:-1]) / 2
    random = np.random.default_rng(seed)
    fits: dict[int, Fit] = {}
    most = min(most, len(distinct))
    for count in range(1, most + 1):
        cuts = [between[np.arange(1, count) * len(distinct) // count - 1]]
        cuts.append(np.linspace(distinct[0], distinct[-1], count + 1)[1:-1])
        starts = [np.searchsorted(edges, chains.values) for edges in cuts]
        starts.extend(_splits(fits[count - 1]) if fits else ())
        usable = {states.tobytes(): states for states in starts if np.bincount(states, minlength=count).all()}
        trials = [climb(_first(chains, states, count, method), TRIAL_ROUNDS) for states in usable.values()]
        finalists = sorted(trials, key=lambda fit: -fit.objective)[:FINALISTS]
        best = max(map(climb, finalists), key=lambda fit: fit.objective)
        for _ in range(restarts):
            edges = np.sort(random.choice(between, count - 1, replace=False))
            rival = climb(_first(chains, np.searchsorted(edges, chains.values), count, method))
            best = max(best, rival, key=lambda fit: fit.objective)
        fits[count] = best
        if progress:
            progress(count, most)
    return fits


def climb(fit: Fit, rounds: int = MOST_ROUNDS) -> Fit:
    """Run EM until it converges, or until it would empty a level: that fit belongs to a smaller count."""
    for _ in range(rounds):
        following = fit.next()
        if following.counts.weights.min() < 0.5:
            break
        gain, fit = following.objective - fit.objective, following
        if gain < TOLERANCE * len(fit.shares):
            break
    return fit


def _first(chains: Chains, states: States, count: int, method: Literal["vb", "bic", "cs"]) -> Fit:
    return Fit.after(chains, Counts.of_states(chains, states, count), method)


def _splits(fit: Fit) -> Iterator[States]:
    states, means = fit.shares.argmax(axis=1), fit.parameters.means
    for level, mean in enumerate(means):
        yield np.where((states == level) & (fit.chains.values > mean), len(means), states)
