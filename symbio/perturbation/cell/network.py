"""A pathway in its reference state, as arrays over whole-cell compounds and one-way reactions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from symbio.learned import Features
from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import Pathway
from symbio.reference.conversions import Conversions
from symbio.reference.states import reference_state

TRUST = {"growth": 1.0, "diet": 0.5, "structure": 0.5}
"""How far a reaction that is idle in the reference state is believed to be idle in the cell."""
_ONE_WAY = 20.0
"""kJ/mol at 1 mM beyond which a reversible reaction hardly runs uphill."""
_KEPT_IN_A_STEP = 0.85


class Cell:
    """With n reactions, one-way reaction i < n is reaction i forwards, and n + i the same one backwards."""

    def __init__(self, pathway: Pathway) -> None:
        self.pathway, self.state, self.conversions = pathway, reference_state(pathway), Conversions.of(pathway)
        self.size, self.count = len(self.conversions.compounds), len(pathway.reactions)
        self.trust, self.growing = TRUST[self.state.basis], self.state.basis == "growth"

        fluxes = np.hstack([self.state.fluxes, -self.state.fluxes]).clip(min=0)
        lower, upper = pathway.flux_bounds
        energies = np.r_[pathway.gibbs_energies, -pathway.gibbs_energies]
        self.flux, self.active = fluxes.mean(0), (fluxes > 0).mean(0)
        self.opposed = np.maximum(np.roll(self.active, self.count), (energies > _ONE_WAY) * (1 - self.active))
        self.allowed = np.r_[upper > 0, lower < 0]
        self.reversible = self.allowed & np.roll(self.allowed, self.count) & ~(np.abs(energies) > _ONE_WAY)
        self.has_gene = np.tile([bool(one.enzymes) or not pathway.genes for one in pathway.reactions], 2)

        reaction, compound, amount = self.conversions.changes
        self.changes = self._both_ways(reaction, (compound, compound), (amount, -amount))
        """One-way reaction, compound, and net amount."""
        (reaction, substrate, product), shares = self.conversions.pairs, self.conversions.shares
        self.pairs = self._both_ways(reaction, (substrate, product), (product, substrate), shares, shares[::-1])
        """One-way reaction, substrate, product, and the share of each that passes from one to the other."""
        reaction, compound, amount = self.changes
        self.turnover = np.bincount(compound, self.flux[reaction] * np.abs(amount), self.size) / 2
        self.live = self.turnover > 0

    def _both_ways(self, reaction: Indices, *columns: tuple[Any, Any]) -> tuple[Any, ...]:
        one_way = np.r_[reaction, reaction + self.count]
        return tuple(values[self.allowed[one_way]] for values in (one_way, *map(np.concatenate, columns)))

    @cached_property
    def _in_use(self) -> Floats:
        """[one-way reaction]: how much it counts towards its compounds' number of connections."""
        if_idle = (1 - 0.75 * self.trust) * (1 - 0.8 * self.opposed) * np.where(self.reversible, 0.7, 1)
        return np.where(self.has_gene, 1, 0.5) * (self.active + (1 - self.active) * if_idle)

    @cached_property
    def branching(self) -> tuple[Floats, Floats]:
        """[compound]: the logs of how many compounds it becomes, and of how many it comes from."""
        reaction, substrate, product, given, received = self.pairs

        def partners(own: Indices, other: Indices, share: Floats) -> Floats:
            distinct, places = np.unique(own * self.size + other, return_inverse=True)
            strongest = np.zeros(len(distinct))
            np.maximum.at(strongest, places, share * self._in_use[reaction])
            return np.log(np.bincount(distinct // self.size, strongest, self.size).clip(min=1))

        return partners(substrate, product, given), partners(product, substrate, received)

    @cached_property
    def hub(self) -> Floats:
        """[compound]: 0 for a link in a chain, and up to 3 for one in hundreds of reactions."""
        reaction, compound, amount = self.changes
        degree = np.bincount(compound, self._in_use[reaction] * (amount != 0), self.size)
        return 3 * np.tanh(np.log(degree.clip(min=3) / 3) / 3)

    def minor(self, reactions: Indices, compounds: Indices) -> Floats:
        """Return minus the log of each reaction's share in its compound's turnover, if it has any."""
        share = self.flux[reactions] / np.where(self.live, self.turnover, 1)[compounds]
        return -self.trust * self.live[compounds] * np.log(share.clip(0.03, 1))

    def common(self, reactions: Indices, compounds: Indices, side: int) -> Floats:
        """Return how much more of a hub each compound is than the rarest on its side (-1 or 1) of the reaction."""
        reaction, compound, amount = self.changes
        own = (amount * side > 0) & ~self.conversions.currency[compound]
        rarest = np.full(2 * self.count, np.inf)
        np.minimum.at(rarest, reaction[own], self.hub[compound[own]])
        return (self.hub[compounds] - rarest[reactions]).clip(min=0)

    @cached_property
    def of_compounds(self) -> Features:
        carbon, nitrogen, phosphorus, sulphur, oxygen = self.conversions.atoms.T
        typical = np.median(self.turnover[self.live]) if self.live.any() else 1
        return {
            "hub": self.hub,
            "products": self.branching[0],
            "precursors": self.branching[1],
            "has flux": self.live,
            "has no flux": self.trust * ~self.live,
            "turnover": np.log(np.where(self.live, self.turnover / typical, 1)).clip(-6, 6) / 4,
            "currency": self.conversions.currency,
            "size": np.where(carbon > 0, np.log1p(carbon) - 2, 0),
            "oxygen": (oxygen / carbon.clip(min=1)).clip(max=2),
            "nitrogen": nitrogen > 0,
            "phosphorus": phosphorus > 0,
            "sulphur": sulphur > 0,
        }

    def shares(self, causes: Iterable[Mapping[str, float]]) -> Any:
        """Return [cause, reaction], sparse, from each cause's share of the enzyme of each of its reactions."""
        index, causes = self.pathway.reaction_index, list(causes)
        entries = [(row, index[key], share) for row, cause in enumerate(causes) for key, share in cause.items()]
        rows, columns, values = np.array(entries, float).reshape(-1, 3).T
        return sparse.csr_array((values, (rows.astype(int), columns.astype(int))), shape=(len(causes), self.count))

    def sides(self, shares: Any, side: int) -> Any:
        """Return [cause, compound], sparse: how much of the compound's use (-1) or supply (1) is the cause's work."""
        reaction, compound, amount = (values[self.changes[2] * side > 0] for values in self.changes)
        work = np.where(self.live[compound], self.flux[reaction] * np.abs(amount), self._in_use[reaction])
        parts = work / (np.bincount(compound, work)[compound] + 1e-30)
        return shares @ sparse.csr_array((parts, (reaction % self.count, compound)), shape=(self.count, self.size))

    def starved(self, stopped: Any) -> Floats:
        """Return [cause, compound]: the share of its supply that came through stopped reactions nearby."""
        reaction, substrate, product, _, received = self.pairs
        flows = self.flux[reaction] * received
        parts = _KEPT_IN_A_STEP * flows / (np.bincount(product, flows, self.size)[product] + 1e-30)
        onward = sparse.csr_array((parts, (substrate, product)), shape=(self.size,) * 2)
        lost = direct = self.sides(stopped.astype(float), 1).toarray()
        for _ in range(6):
            lost = (direct + lost @ onward).clip(max=1)
        return lost

    def of_causes(self, shares: Any) -> Features:
        running, part_of = self.active.reshape(2, -1).sum(0), shares > 0
        reaction, _, amount = self.conversions.changes
        moves = np.bincount(reaction[amount == 0], minlength=self.count) > 0
        active = (part_of * running).max(1).toarray()
        return {
            "needed": (shares * running).max(1).toarray(),
            "idle": self.trust * (1 - active),
            "burns the diet": active * (self.state.basis == "diet"),
            "only enzyme": shares.max(1).toarray(),
            "transporter": part_of @ moves.astype(float) / part_of.sum(1).clip(min=1),
        }
