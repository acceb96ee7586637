"""Weighs each cause against a sample: what it would raise or deplete, and whether that is what moved."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from symbio.arrays import occurrences
from symbio.learned import Backend, Features, NumpyBackend, Tensor, Weights
from symbio.linear_response.structure import Floats, Indices
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.cell.responses import Responses
from symbio.perturbation.cell.routes import BACKED_UP, DEPLETED, OVERFLOW, WAYS, Links, Routes
from symbio.perturbation.samples import Sample

LIMIT = 6.5
"""A costlier route is no evidence."""
SURPRISE = 2.0
"""A measurement counts as moved from this many times the sample's background."""
NEITHER = ("other", "nothing")


class Hits(NamedTuple):
    """The links from causes to measurements that moved the way the link would move them."""

    links: Indices
    clues: Indices
    features: Features
    """Of each clue: a measurement that moved."""


def hit_terms(ops: Backend, costs: Tensor, ways: Tensor, kinetic: Tensor, clues: Tensor, features: Tensor) -> Tensor:
    """Return [hit, 2]: the odds that a hit lends its cause, and the log of those. Both are summed by cause."""
    weights, exp = ops.weights, ops.xp.exp
    ease = weights["hit slope"][ways] * (weights["hit horizon"][ways] - costs) + weights["hit kinetics"] * kinetic
    odds = exp(features @ weights["clue"])[clues] / (1 + exp(-ease))
    return ops.xp.stack([odds, ops.xp.log1p(odds)], -1)


def cause_scores(ops: Backend, hits: Tensor, features: Tensor) -> Tensor:
    """Return log odds. `hits` is [..., 4]: the summed terms of rises, then of falls."""
    return ops.xp.log1p(hits) @ ops.weights["hits"] + features @ ops.weights["cause"]


def sample_features(sample: Sample, basis: str) -> Features:
    """Return what tells whether nothing changed, or something that no one cause explains."""
    surprises, logs = np.abs(sample.surprises[sample.present]), np.abs(sample.logs[sample.present])
    return {
        "always": 1,
        "largest change": np.log(logs.max(initial=0.05)),
        "largest surprise": np.log(surprises.max(initial=0.2) / 4),
        "surprises": np.log1p((surprises > 4).sum()),
        "only a list": sample.listed,
        "no diet": basis != "diet",
    }


class Panel:
    """What each cause would do to each measurement. A measurement of a pool follows its nearest member."""

    def __init__(self, cell: Cell, shares: Any, measured: list[Indices], weights: Weights, kinetic: Responses) -> None:
        self.weights, self.count, routes = weights, shares.shape[0], Routes(cell, shares, weights)
        owners = np.repeat(np.arange(len(measured)), list(map(len, measured)))
        members, shape = np.concatenate(measured), (self.count, len(measured))
        found = routes.to_compounds(members, LIMIT)
        keys = (owners[found.compounds] * len(WAYS) + found.ways) * self.count + found.causes
        cheapest = np.argsort(found.costs, kind="stable")
        kept = cheapest[np.unique(keys[cheapest], return_index=True)[1]]
        self.links = links = found._replace(compounds=owners[found.compounds]).take(kept)
        """In the order of measurements and ways."""

        mean = sparse.csr_array((1 / np.bincount(owners)[owners], (members, owners)), shape=(cell.size, shape[1]))
        up, down = (one @ mean for one in kinetic)
        places = links.causes, links.compounds
        self.kinetic = np.where(links.ways == DEPLETED, down.toarray()[places], up.toarray()[places])
        closeness = 1 / (1 + np.exp(1.3 * (links.costs - 1)))
        near = [sparse.csr_array((closeness * (links.ways == way), places), shape=shape) for way in WAYS]
        for one in near:
            one.data[one.data < 0.01] = 0
            one.eliminate_zeros()
        peculiar, among_all = _peculiar(up - down), _peculiar(kinetic[0] - kinetic[1])
        length = np.sqrt((among_all * (kinetic[0] - kinetic[1])).sum(1) + 0.15)
        self._matrices = {
            "backed up": near[BACKED_UP],
            "backed up, squared": near[BACKED_UP].power(2),
            "overflow": near[OVERFLOW],
            "depleted": near[DEPLETED],
            "kinetics": peculiar,
            "kinetics among all": (among_all @ mean / length[:, None]).tocsr(),
            "kinetics, squared": peculiar * (up - down),
        }
        self.basis = cell.state.basis
        self._of_causes = cell.of_causes(shares) | {"reach": routes.reach()}
        self._of_measurements = {name: values.astype(float) @ mean for name, values in cell.of_compounds.items()}

    def hits(self, sample: Sample) -> Hits:
        moved = np.flatnonzero(np.abs(sample.surprises) > SURPRISE)
        clues, links = occurrences(self.links.compounds, moved)
        agree = (self.links.ways[links] == DEPLETED) == (sample.surprises[moved][clues] < 0)
        sizes = np.abs(sample.logs[moved])
        features = {
            "always": 1,
            "fell": sample.surprises[moved] < 0,
            "surprise": np.log(np.abs(sample.surprises[moved]) / 4),
            "beside the largest": sizes / sizes.max(initial=0) - 1,
            "as large": np.log((sizes >= 0.7 * sizes[:, None]).sum(1)),
            **{name: self._of_measurements[name][moved] for name in ("hub", "has flux", "has no flux", "currency")},
        }
        return Hits(links[agree], clues[agree], features)

    def _readings(self, sample: Sample) -> dict[str, Floats]:
        """Return, for each matrix, what the sample's measurements are multiplied by."""
        present, size = sample.present, np.arcsinh(sample.surprises / 2)
        not_risen = present * (1 - np.tanh(sample.surprises - 1.5)) / 2
        return {
            "backed up": not_risen,
            "backed up, squared": not_risen**2,
            "overflow": not_risen,
            "depleted": size.clip(min=0),
            "kinetics": size,
            "kinetics among all": size * sample.listed,
            "kinetics, squared": present.astype(float),
        }

    def features(self, sample: Sample, sums: dict[str, Floats] | None = None, causes: Any = slice(None)) -> Features:
        sums = sums or {name: self._matrices[name] @ values for name, values in self._readings(sample).items()}
        known = {name: values[causes] for name, values in self._of_causes.items()}
        match = sums["kinetics"] / np.sqrt(sums["kinetics, squared"].clip(min=0) + 0.15) * (not sample.listed)
        return known | {
            "not backed up": np.log1p(sums["backed up"]),
            "nearest not backed up": np.sqrt(sums["backed up, squared"].clip(min=0)),
            "no overflow": np.log1p(sums["overflow"]),
            "risen behind it": np.log1p(sums["depleted"]),
            "kinetic match": match,
            "kinetic match in growth": match * (self.basis == "growth"),
            "kinetic match of a list": sums["kinetics among all"],
            "reach": known["reach"] * sample.listed,
        }

    def _terms(self, sample: Sample) -> tuple[Links, Floats]:
        """Return the hits, and their [hit, 4] terms."""
        hits = self.hits(sample)
        links = self.links.take(hits.links)
        ops, clues = NumpyBackend(self.weights.arrays), self.weights.inputs("clue", hits.features)
        terms, fell = hit_terms(ops, links.costs, links.ways, self.kinetic[hits.links], hits.clues, clues), links.ways
        return links, np.hstack([terms * (fell != DEPLETED)[:, None], terms * (fell == DEPLETED)[:, None]])

    def _scores(self, hits: Tensor, features: Features) -> Floats:
        return cause_scores(NumpyBackend(self.weights.arrays), hits, self.weights.inputs("cause", features))

    def scores(self, sample: Sample) -> Floats:
        """Return [cause]: log odds, in which the causes share one prior."""
        links, terms = self._terms(sample)
        hits = np.stack([np.bincount(links.causes, column, self.count) for column in terms.T], -1)
        return self._scores(hits, self.features(sample)) - np.log(self.count)

    def support(self, sample: Sample, cause: int) -> Floats:
        """Return [measurement]: the log of the odds that each hit lends the cause."""
        links, terms = self._terms(sample)
        own = links.causes == cause
        return np.bincount(links.compounds[own], terms[own, 1::2].sum(1), len(sample.logs)).astype(float)

    def evidence(self, sample: Sample, causes: Indices) -> tuple[Floats, Floats, Indices]:
        """Return, as [measurement, cause], the log odds that the cause would lose without that measurement; how near
        the two are, from 0 to 1; and the way by which it is reached, or -1."""
        place = np.full(self.count, -1)
        place[causes] = np.arange(len(causes))
        links, terms = self._terms(sample)
        own, shape = place[links.causes] >= 0, (len(sample.logs), len(causes))
        hits = np.zeros((*shape, terms.shape[1]))
        np.add.at(hits, (links.compounds[own], place[links.causes[own]]), terms[own])
        readings = self._readings(sample)
        each = {name: (matrix[causes] * readings[name]).toarray().T for name, matrix in self._matrices.items()}
        whole = self._scores(hits.sum(0), self.features(sample, {k: v.sum(0) for k, v in each.items()}, causes))
        others = self.features(sample, {name: values.sum(0) - values for name, values in each.items()}, causes)

        chosen = np.flatnonzero(place[self.links.causes] >= 0)
        costs = np.full((*shape, len(WAYS)), np.inf)
        places = self.links.compounds[chosen], place[self.links.causes[chosen]], self.links.ways[chosen]
        costs[places] = self.links.costs[chosen]
        lost = whole - self._scores((hits.sum(0) - hits).clip(min=0), others)
        # A hit is put down to a way that could have caused it.
        fell = (sample.surprises < 0)[:, None, None] == (np.array(WAYS) == DEPLETED)
        costs[(hits[..., ::2].sum(2, keepdims=True) > 0) & ~fell] = np.inf
        return lost, np.exp(-costs.min(2) / 2), np.where(np.isfinite(costs.min(2)), costs.argmin(2), -1)


def _peculiar(moves: Any) -> Any:
    """Divide the covariance of all causes' responses out of each. Most blocks stir the same few hubs."""
    causes, felt = (np.flatnonzero(abs(moves).sum(axis)) for axis in (1, 0))
    block = moves[causes][:, felt].toarray().astype(float)
    covariance = block.T @ block
    divided = np.linalg.solve(np.eye(len(felt)) + covariance * len(felt) / (covariance.trace() + 1e-9), block.T)
    places = np.tile(causes, len(felt)), np.repeat(felt, len(causes))
    return sparse.csr_array((divided.ravel(), places), shape=moves.shape)
