"""Fit each number of levels from starts that do not depend on luck."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from symbio.discretization.hmm import Chains, Counts, Fit, Method
from symbio.progress import Progress, silently

States = NDArray[np.intp]

TRIAL_ROUNDS = 3
FINALISTS = 2
MOST_ROUNDS = 300
TOLERANCE = 2e-5
"""EM has converged when a round gains less than this for each point."""

_objective = attrgetter("objective")


def fit_counts(
    chains: Chains,
    most: int,
    method: Method,
    *,
    restarts: int = 0,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[int, Fit]:
    """Return the best fit for 1, 2, ... `most` levels, as far as the number of different values allows.

    On the way up, each count starts from equal shares of the values, from equal widths, and from the fit below with
    one level split. On the way down it starts from the fit above with two neighbours merged, and from `restarts`
    random cuts.
    """
    distinct = np.unique(chains.values.round(9))
    between = (distinct[1:] + distinct[:-1]) / 2
    most = min(most, len(distinct))
    report = progress or silently

    def finish(starts: Iterable[States], count: int) -> list[Fit]:
        """Give each start a few rounds, and run the most promising to the end."""
        usable = {states.tobytes(): states for states in starts if np.bincount(states, minlength=count).all()}
        firsts = (Fit.after(chains, Counts.of_states(chains, states, count), method) for states in usable.values())
        trials = sorted((climb(fit, TRIAL_ROUNDS) for fit in firsts), key=_objective, reverse=True)
        return [climb(fit) for fit in trials[:FINALISTS]]

    fits: dict[int, Fit] = {}
    for count in range(1, most + 1):
        equal_shares = between[np.arange(1, count) * len(distinct) // count - 1]
        equal_widths = np.linspace(distinct[0], distinct[-1], count + 1)[1:-1]
        starts = [np.searchsorted(edges, chains.values) for edges in (equal_shares, equal_widths)]
        starts.extend(_splits(fits[count - 1]) if fits else ())
        fits[count] = max(finish(starts, count), key=_objective)
        report(count, 2 * most - 1)

    random = np.random.default_rng(seed)
    merges: Iterable[States] = ()
    for count in range(most, 1, -1):
        fits[count] = max([fits[count], *finish(merges, count)], key=_objective)
        fits[count] = max(fits[count], climb(_loosened(fits[count])), key=_objective)
        merges = _merges(fits[count])
        for _ in range(restarts):
            edges = np.sort(random.choice(between, count - 1, replace=False))
            fits[count] = max([fits[count], *finish([np.searchsorted(edges, chains.values)], count)], key=_objective)
        report(2 * most - count + 1, 2 * most - 1)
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


def _loosened(fit: Fit) -> Fit:
    """Blend each series' transitions with everyone's. A move that a series' start never made is otherwise shut out."""
    moves = (fit.counts.moves + fit.counts.moves.mean(axis=0)) / 2
    return Fit.after(fit.chains, replace(fit.counts, moves=moves), fit.method)


def _splits(fit: Fit) -> Iterator[States]:
    states, means = fit.states, np.sort(fit.parameters.means)
    for level, mean in enumerate(means):
        yield states + ((states > level) | ((states == level) & (fit.chains.values > mean)))


def _merges(fit: Fit) -> Iterator[States]:
    states = fit.states
    for level in range(len(fit.means) - 1):
        yield states - (states > level)
