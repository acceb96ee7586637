"""The easiest route by which a block reaches each compound.

A compound can be backed up, fed by an overflow, or depleted, and each of those states is a node. Every step between
them has a learned cost, which is low along a dedicated pathway and high across a hub.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from symbio.arrays import occurrences
from symbio.learned import Features, Weights
from symbio.linear_response.structure import Floats, Indices
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.graph import in_chunks

BACKED_UP, OVERFLOW, DEPLETED = WAYS = range(3)
FARTHEST = 12.0
"""A costlier route counts as none."""


class Steps(NamedTuple):
    sources: Indices
    targets: Indices
    features: Features
    """None is negative, so that no cost is."""


def steps(cell: Cell, shares: Any) -> dict[str, Steps]:
    """Return each kind of step. The nodes are compounds in each way, blocked one-way reactions, and causes."""
    return {
        "enzyme": _enzyme_steps(cell, shares),
        **_first_steps(cell),
        **_conversion_steps(cell),
        "partner": _partner_steps(cell),
        "regulator": _regulator_steps(cell),
    }


def _node(cell: Cell, way: int, compounds: Indices) -> Indices:
    return way * cell.size + compounds


def _blocked(cell: Cell, reactions: Any) -> Any:
    return len(WAYS) * cell.size + reactions


def _running(cell: Cell, reactions: Indices) -> Features:
    return {"idle": cell.trust * (1 - cell.active[reactions]), "opposed": cell.trust * cell.opposed[reactions]}


def _enzyme_steps(cell: Cell, shares: Any) -> Steps:
    both = sparse.hstack([shares, shares], "coo")
    cause, reaction, share = (values[cell.allowed[both.col]] for values in (both.row, both.col, both.data))
    features = {
        "isozymes": -np.log(share),
        **_running(cell, reaction),
        "either way": cell.reversible[reaction] * (1 - cell.active - cell.opposed).clip(min=0)[reaction],
        "other reactions": np.log(np.diff(shares.indptr)[cause]),
    }
    return Steps(_blocked(cell, 2 * cell.count + cause), _blocked(cell, reaction), features)


def _first_steps(cell: Cell) -> dict[str, Steps]:
    found = {}
    for kind, way, side, branching in (
        ("substrate", BACKED_UP, -1, cell.branching[0]),
        ("product", DEPLETED, 1, cell.branching[1]),
    ):
        reaction, compound, amount = (values[cell.changes[2] * side >= 0] for values in cell.changes)
        features = {
            "branching": branching[compound],
            "common": cell.common(reaction, compound, side),
            "currency": cell.conversions.currency[compound],
            "minor": cell.minor(reaction, compound),
            "transport": amount == 0,
        }
        found[kind] = Steps(_blocked(cell, reaction), _node(cell, way, compound), features)
    return found


def _conversion_steps(cell: Cell) -> dict[str, Steps]:
    reaction, substrate, product, given, received = cell.pairs
    (products, precursors), currency = cell.branching, cell.conversions.currency
    every = {
        "step": np.ones(len(reaction)),
        "substrate left behind": -np.log(given.clip(max=1)),
        "no gene": ~cell.has_gene[reaction],
        "currency": currency[substrate] | currency[product],
        "other precursors": precursors[product],
        "common substrate": cell.common(reaction, substrate, -1),
        "common product": cell.common(reaction, product, 1),
    }
    along = every | _running(cell, reaction) | {"flux assumed": 1 - cell.trust}
    back = along | {
        "product from elsewhere": -np.log(received.clip(max=1)),
        "irreversible": ~cell.reversible[reaction] * (1 - cell.active[reaction]),
        "other products": products[substrate],
        "minor": cell.minor(reaction, substrate),
    }
    _, _, phosphorus, sulphur, _ = cell.conversions.atoms[substrate].T
    spill = every | {
        "other products": products[substrate],
        "ways out": products[product],
        "has flux": cell.live[product],
        "running": cell.active[reaction],
        "no CoA ester": (phosphorus != 3) | (sulphur < 1),
    }
    spilling = np.r_[_node(cell, BACKED_UP, substrate), _node(cell, OVERFLOW, substrate)]
    twice = {name: np.tile(values, 2) for name, values in spill.items()} | {"first": spilling < cell.size}
    forward = along | {"minor": cell.minor(reaction, product)}
    return {
        "back": Steps(_node(cell, BACKED_UP, product), _node(cell, BACKED_UP, substrate), back),
        "spill": Steps(spilling, np.tile(_node(cell, OVERFLOW, product), 2), twice),
        "forward": Steps(_node(cell, DEPLETED, substrate), _node(cell, DEPLETED, product), forward),
    }


def _partner_steps(cell: Cell) -> Steps:
    """When one substrate of a reaction runs short, the others back up."""
    reaction, compound, amount = cell.changes
    used = np.flatnonzero((amount < 0) & ~cell.conversions.currency[compound])
    first, second = (used[places] for places in occurrences(reaction[used], reaction[used]))
    first, second = first[first != second], second[first != second]
    reaction, lacking, waiting = reaction[first], compound[first], compound[second]
    features = {
        "step": 1,
        "hub": cell.hub[lacking],
        "common": cell.common(reaction, waiting, -1),
        "other products": cell.branching[0][waiting],
        "minor": cell.minor(reaction, waiting),
        **_running(cell, reaction),
        "flux assumed": 1 - cell.trust,
    }
    return Steps(_node(cell, DEPLETED, lacking), _node(cell, BACKED_UP, waiting), features)


def _regulator_steps(cell: Cell) -> Steps:
    """An inhibitor that builds up, or an activator that runs short, blocks its reaction in turn."""
    index, compound_of = cell.pathway.species_index, cell.conversions.compound_of
    links = [
        (way, compound_of[index[key]], column + side)
        for column, one in enumerate(cell.pathway.reactions)
        for way, keys in ((BACKED_UP, one.inhibitors), (OVERFLOW, one.inhibitors), (DEPLETED, one.activators))
        for key in keys
        for side in (0, cell.count)
        if cell.allowed[column + side]
    ]
    way, compound, reaction = np.array(links, np.intp).reshape(-1, 3).T
    sources = way * cell.size + compound
    features = {
        "step": 1,
        "other targets": np.log(np.bincount(sources)[sources]),
        "other regulators": np.log1p(np.bincount(reaction)[reaction] - 1),
        **_running(cell, reaction),
    }
    return Steps(sources, _blocked(cell, reaction), features)


class Routes:
    def __init__(self, cell: Cell, shares: Any, weights: Weights) -> None:
        self.cell, self.first_cause = cell, _blocked(cell, 2 * cell.count)
        self.size, kinds = self.first_cause + shares.shape[0], steps(cell, shares)
        costs = np.concatenate(
            [weights.inputs(kind, one.features) @ np.exp(weights.arrays[kind]) for kind, one in kinds.items()]
        )
        sources, targets = (np.concatenate([one[end] for one in kinds.values()]) for end in (0, 1))
        cheapest_first = np.argsort(costs, kind="stable")
        self.ends, places = np.unique((sources * self.size + targets)[cheapest_first], return_index=True)
        self.taken = cheapest_first[places]
        """For each pair of nodes in `ends`, the cheapest of the steps between them."""
        # A cost of exactly zero would be read as no step.
        self.graph = sparse.csr_array(
            (costs[self.taken].astype(float) + 1e-6, np.divmod(self.ends, self.size)), shape=(self.size,) * 2
        )

    def from_causes(self, causes: Indices) -> Floats:
        """Return the costs, as [cause, compound, way]."""
        costs = dijkstra(self.graph, indices=self.first_cause + causes, limit=FARTHEST)[:, : _blocked(self.cell, 0)]
        return costs.reshape(len(causes), len(WAYS), -1).swapaxes(1, 2).astype(np.float32).clip(max=FARTHEST)

    def to_pools(self, pools: list[Indices], way: int, limit: float) -> Any:
        """Return the costs to each pool's nearest compound, as [pool, cause], sparse. None is past the limit."""
        backwards, blocks = self.graph.T.tocsr(), []
        for part in in_chunks(np.arange(len(pools)), self.size):
            ends, sizes = np.concatenate([pools[at] for at in part]), np.array([len(pools[at]) for at in part])
            costs = dijkstra(backwards, indices=_node(self.cell, way, ends), limit=limit)[:, self.first_cause :]
            if len(ends) > len(part):
                costs = np.minimum.reduceat(costs, sizes.cumsum() - sizes)
            places = np.nonzero(costs < np.inf)
            blocks.append(sparse.csr_array((costs[places], places), costs.shape, np.float32))
        return sparse.vstack(blocks, "csc")

    def reach(self) -> Floats:
        """Return [cause]: roughly the log of how many compounds it would raise."""
        ease = self.graph.copy()
        ease.data = np.exp(-1.3 * ease.data)
        raised = total = (np.arange(self.size) < DEPLETED * self.cell.size).astype(float)
        for _ in range(5):
            total = raised + ease @ total
        return np.log1p(total[self.first_cause :])
