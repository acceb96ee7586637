"""The linear programmes behind flux states: balanced fluxes, within their bounds, at the least cost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import highspy
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from symbio.pathway import Pathway
from symbio.reference.lumping import lumped

Floats = NDArray[np.float64]
_NO_LIMIT = 1000
_PRIMAL_SIMPLEX = 4


@dataclass(frozen=True, eq=False)
class Programme:
    net: Any
    """[species, reaction], sparse."""
    lower: Floats
    upper: Floats
    costs: Floats
    """[(forwards, backwards), reaction]: of each unit of flux."""
    wishes: Floats
    """[reaction]: fluxes to come close to."""
    penalties: Floats
    """[reaction]: the cost of each unit of distance from the wish, or 0 where there is none."""
    leak_prices: Floats
    """[(out, in), species]: what it costs to lose or gain a species by no reaction. Infinite where it must balance."""

    @classmethod
    def of(cls, pathway: Pathway) -> Programme:
        """Return the programme in which every species balances, and nothing has a cost."""
        changes = [(*change, column) for column, row in enumerate(pathway.influence.changes) for change in row.items()]
        species, amounts, reactions = np.array(changes, float).reshape(-1, 3).T
        size, count = len(pathway.species), len(pathway.reactions)
        net = sparse.csc_array((amounts, (species.astype(int), reactions.astype(int))), shape=(size, count))
        costs, wishes, penalties = np.zeros((2, count)), np.zeros(count), np.zeros(count)
        return cls(net, *pathway.flux_bounds, costs, wishes, penalties, np.full((2, size), np.inf))

    def wishing(self, reactions: Any, fluxes: Any, penalty: Any) -> Programme:
        """Return it with further wishes. Of two for one reaction, that with the higher penalty stands."""
        wishes, penalties = np.zeros((2, len(self.lower)))
        wishes[reactions], penalties[reactions] = fluxes, penalty
        wishes = np.where(penalties > self.penalties, wishes, self.wishes)
        return replace(self, wishes=wishes, penalties=np.maximum(penalties, self.penalties))

    def relaxed(self) -> Programme:
        """Return it with no least fluxes."""
        return replace(self, lower=self.lower.clip(max=0), upper=self.upper.clip(min=0))

    def unknowns(self, no_limit: float) -> Floats:
        """Return [(cost, floor, ceiling), unknown], with a bound of `no_limit` or more taken as none.

        The unknowns are each one-way flux up to its wish, each beyond its wish, and the leaks. None is negative.
        """
        floors, ceilings = np.array([[self.lower, -self.upper], [self.upper, -self.lower]]).clip(min=0)
        ceilings[(ceilings >= no_limit) & (self.costs >= 0)] = np.inf
        wished = np.array([self.wishes, -self.wishes]).clip(0, ceilings)
        forced, leaky = np.minimum(floors, wished), np.isfinite(self.leak_prices)
        parts = (
            [self.costs - self.penalties, forced, wished],
            [self.costs + self.penalties, floors - forced, ceilings - wished],
            [np.where(leaky, self.leak_prices, 0), np.zeros(leaky.shape), np.where(leaky, np.inf, 0)],
        )
        return np.hstack([np.reshape(part, (3, -1)) for part in parts])


def cheapest(programmes: Sequence[Programme]) -> list[Floats]:
    """Return the fluxes of programmes over one network, but for those with no steady state or no least cost."""
    # Most models' bounds only stand for "no limit", and without them most reactions can be lumped.
    found = list(_solved(programmes, _NO_LIMIT))
    lower, upper = programmes[0].lower.clip(max=-_NO_LIMIT), programmes[0].upper.clip(min=_NO_LIMIT)
    if len(found) == len(programmes) and np.allclose(found, np.clip(found, lower, upper)):
        return found
    return list(_solved(programmes, np.inf))


def _solved(programmes: Sequence[Programme], no_limit: float) -> Iterator[Floats]:
    net, problems = programmes[0].net, np.array([one.unknowns(no_limit) for one in programmes])
    used = np.flatnonzero(problems[:, 2].any(0))
    costs, floors, ceilings = problems[..., used].swapaxes(0, 1)
    each, one_way = sparse.eye_array(net.shape[0]), [net, -net]
    bounded = ((costs < 0) | (floors > 0) | np.isfinite(ceilings)).any(0)
    balances, routes = lumped(sparse.hstack([*one_way, *one_way, -each, each], "csc")[:, used], bounded)

    solver, (size, count) = highspy.Highs(), balances.shape
    solver.silent()
    solver.setOptionValue("presolve", "off")
    solver.addRows(size, np.zeros(size), np.zeros(size), 0, [], [], [])
    unset = np.zeros(count)
    solver.addCols(count, unset, unset, unset, balances.nnz, balances.indptr, balances.indices, balances.data)
    for cost, floor, ceiling in zip(costs @ routes, floors @ routes, ceilings @ routes, strict=True):
        solver.changeColsCost(count, np.arange(count), cost)
        solver.changeColsBounds(count, np.arange(count), floor, ceiling)
        solver.run()
        if not count or solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            unknowns = np.zeros(problems.shape[2])
            unknowns[used] = routes @ np.array(solver.getSolution().col_value)
            yield (1, -1, 1, -1) @ unknowns[: 4 * net.shape[1]].reshape(4, -1)
            # The next one starts from this solution, which suits the primal method.
            solver.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)
