"""The linear programme behind a flux state: balanced fluxes, within their bounds, at the least cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.pathway import Pathway

Floats = NDArray[np.float64]
_NO_LIMIT = 1000


class Wish(NamedTuple):
    """A flux to come close to. Each unit of distance from it is paid for, so a wish never leaves no solution."""

    reaction: int
    flux: float
    price: float


@dataclass(frozen=True, eq=False)
class Programme:
    net: Any
    """[species, reaction], sparse."""
    lower: Floats
    upper: Floats
    leak_prices: Floats
    """[(out, in), species]: what it costs to lose or gain a species by no reaction. Infinite where it must balance."""

    @classmethod
    def of(cls, pathway: Pathway) -> Programme:
        """Return the programme in which every species balances."""
        from scipy.sparse import csc_array

        changes = [(*change, column) for column, row in enumerate(pathway.influence.changes) for change in row.items()]
        species, amounts, reactions = np.array(changes, float).reshape(-1, 3).T
        shape = len(pathway.species), len(pathway.reactions)
        net = csc_array((amounts, (species.astype(int), reactions.astype(int))), shape=shape)
        return cls(net, *pathway.flux_bounds, np.full((2, shape[0]), np.inf))

    def cheapest(self, forward_cost: Floats, backward_cost: Floats, wishes: list[Wish]) -> Floats | None:
        """Return the fluxes, or None if the bounds allow no steady state or the cost has no floor."""
        from scipy import sparse
        from scipy.optimize import LinearConstraint, milp

        count, back = len(self.lower), np.flatnonzero(self.lower < 0)
        wished, targets, prices = np.array(wishes, float).reshape(-1, 3).T
        # The unknowns are forward fluxes, backward fluxes, leaks, and how far each wish is missed on either side.
        identity, misses = sparse.eye_array(count, format="csr"), sparse.eye_array(len(wishes))
        to_net, each = sparse.hstack([identity, -identity[:, back]], "csr"), sparse.eye_array(self.net.shape[0])
        leaky = np.flatnonzero(np.isfinite(self.leak_prices))
        leaks = sparse.hstack([-each, each], "csc")[:, leaky]
        rows = sparse.block_array(
            [[self.net @ to_net, leaks, None, None], [to_net[wished.astype(int)], None, misses, -misses]]
        )
        sums, slack = np.r_[np.zeros(self.net.shape[0]), targets], len(leaky) + 2 * len(wishes)
        floors = np.r_[self.lower, -self.upper[back], np.zeros(slack)].clip(min=0)
        ceilings = np.r_[self.upper, -self.lower[back], np.full(slack, np.inf)].clip(min=0)
        costs = np.r_[forward_cost, backward_cost[back], self.leak_prices.flat[leaky], prices, prices]
        # Most models' bounds only stand for "no limit", and without them the solver is three times as fast.
        for limits in (np.where((ceilings >= _NO_LIMIT) & (costs > 0), np.inf, ceilings), ceilings):
            found = milp(costs, bounds=(floors, limits), constraints=LinearConstraint(rows, sums, sums))
            if found.success and (found.x <= ceilings + 1e-6).all():
                return to_net @ found.x[: to_net.shape[1]]
        return None
