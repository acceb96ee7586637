"""The linear programme behind a flux state: balanced fluxes, within their bounds, at the least cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.pathway import Pathway

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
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
    may_gather: Mask
    """The species that need not be used as fast as they are made."""
    may_drain: Mask

    @classmethod
    def of(cls, pathway: Pathway) -> Programme:
        """Return the programme in which every species balances."""
        from scipy.sparse import csc_array

        changes = [(*change, column) for column, row in enumerate(pathway.influence.changes) for change in row.items()]
        species, amounts, reactions = np.array(changes, float).reshape(-1, 3).T
        shape = len(pathway.species), len(pathway.reactions)
        net = csc_array((amounts, (species.astype(int), reactions.astype(int))), shape=shape)
        none = np.zeros(shape[0], bool)
        return cls(net, *pathway.flux_bounds, none, none)

    def cheapest(self, forward_cost: Floats, backward_cost: Floats, wishes: list[Wish]) -> Floats | None:
        """Return the fluxes, or None if the bounds allow no steady state or the cost has no floor."""
        from scipy import sparse
        from scipy.optimize import LinearConstraint, milp

        count, back = len(self.lower), np.flatnonzero(self.lower < 0)
        wished, targets, prices = np.array(wishes, float).reshape(-1, 3).T
        # The unknowns are forward fluxes, backward fluxes, and how far each wish is missed on either side.
        identity, misses = sparse.eye_array(count, format="csr"), sparse.eye_array(len(wishes))
        to_net = sparse.hstack([identity, -identity[:, back]], "csr")
        rows = sparse.block_array([[self.net @ to_net, None, None], [to_net[wished.astype(int)], misses, -misses]])
        least = np.r_[np.where(self.may_drain, -np.inf, 0), targets]
        most = np.r_[np.where(self.may_gather, np.inf, 0), targets]
        floors = np.r_[self.lower, -self.upper[back], np.zeros(2 * len(wishes))].clip(min=0)
        ceilings = np.r_[self.upper, -self.lower[back], np.full(2 * len(wishes), np.inf)].clip(min=0)
        costs = np.r_[forward_cost, backward_cost[back], prices, prices]
        # Most models' bounds only stand for "no limit", and without them the solver is three times as fast.
        for limits in (np.where((ceilings >= _NO_LIMIT) & (costs > 0), np.inf, ceilings), ceilings):
            found = milp(costs, bounds=(floors, limits), constraints=LinearConstraint(rows, least, most))
            if found.success and (found.x <= ceilings + 1e-6).all():
                return to_net @ found.x[: to_net.shape[1]]
        return None
