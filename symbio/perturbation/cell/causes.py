"""Weighs each cause against a sample: what it would raise or deplete, and whether that is what moved.

The large arrays take log(1 + x), as NumPy's log1p can be six times as slow.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from symbio.learned import Backend, Features, NumpyBackend, Tensor, Weights
from symbio.linear_response.structure import Floats, Indices
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.cell.responses import Responses
from symbio.perturbation.cell.routes import BACKED_UP, DEPLETED, OVERFLOW, WAYS, Routes
from symbio.perturbation.samples import Sample

LIMIT = 6.5
"""A costlier route is no evidence."""
SURPRISE = 2.0
"""A measurement counts as moved from this many times the sample's background."""
_OF_A_CLUE = ("hub", "has flux", "has no flux", "currency")
_EVERY = slice(None)


def hit_ease(ops: Backend, costs: Tensor, ways: Tensor, kinetic: Tensor) -> Tensor:
    """Return, from 0 to 1, how readily a cause moves a measurement by a route of this cost and way.

    Where the measurement moved that way it is a hit, which lends the cause this share of the measurement's odds.
    """
    weights = ops.weights
    ease = weights["hit slope"][ways] * (weights["hit horizon"][ways] - costs) + weights["hit kinetics"] * kinetic
    return 1 / (1 + ops.xp.exp(-ease))


def cause_scores(ops: Backend, hits: Iterable[Tensor], features: Iterable[Tensor]) -> Tensor:
    """Return log odds. `hits` has four sums: of the odds that rises lend, of their logs, and the same of falls."""
    by_hits = sum(weight * ops.xp.log(1 + one) for weight, one in zip(ops.weights["hits"], hits, strict=True))
    return sum((weight * one for weight, one in zip(ops.weights["cause"], features, strict=True)), by_hits)


def panels(
    cell: Cell, shares: Any, measured: list[Indices], weights: Weights, kinetic: Responses, parts: Sequence[slice]
) -> list[Panel]:
    """Return a panel for each part of the causes. A measurement of a pool follows its nearest member."""
    routes, sizes = Routes(cell, shares, weights), np.array(list(map(len, measured)))
    owners, members = np.repeat(np.arange(len(sizes)), sizes), np.concatenate(measured)
    costs = [routes.to_pools(measured, way, LIMIT) for way in WAYS]
    mean = sparse.csr_array((1 / sizes[owners], (members, owners)), shape=(cell.size, len(sizes)))
    known = cell.of_causes(shares) | {"reach": routes.reach()}
    of_parts = ({name: values[part].astype(np.float32) for name, values in known.items()} for part in parts)
    return [Panel(cell, weights, mean, [one[:, at] for one in costs], next(of_parts), kinetic[at]) for at in parts]


class Panel:
    """What each cause would do to each measurement. To weigh a list of hits, it needs `complete` responses."""

    def __init__(
        self, cell: Cell, weights: Weights, mean: Any, costs: list[Any], of_causes: Features, kinetic: Responses
    ) -> None:
        """`mean` is [compound, measurement], and `costs` has [measurement, cause] for each way. All are sparse."""
        self.weights, self._costs, self.count, self.basis = weights, costs, costs[0].shape[1], cell.state.basis
        self._ops, self._of_causes = NumpyBackend(weights.arrays), of_causes
        self._of_measurements = {name: cell.of_compounds[name].astype(float) @ mean for name in _OF_A_CLUE}
        up, down = kinetic.up @ mean, kinetic.down @ mean
        self.kinetic = [(down if way == DEPLETED else up).T for way in WAYS]
        """For each way, [measurement, cause], sparse: how far sampled kinetics move it that way."""
        self._ease, near = np.zeros((mean.shape[1], len(WAYS), self.count), np.float32), []
        for way, routes in enumerate(one.tocoo() for one in costs):
            moves = self.kinetic[way].astype(np.float32).toarray()[routes.row, routes.col]
            self._ease[routes.row, way, routes.col] = hit_ease(self._ops, routes.data, way, moves)
            closeness = 1 / (1 + np.exp(1.3 * (routes.data - 1)))
            kept = closeness >= 0.01
            near.append(sparse.csr_array((closeness[kept], (routes.col[kept], routes.row[kept])), routes.shape[::-1]))
        peculiar = _peculiar(up - down)
        matrices = {
            "backed up": near[BACKED_UP],
            "backed up, squared": near[BACKED_UP].power(2),
            "overflow": near[OVERFLOW],
            "depleted": near[DEPLETED],
            "kinetics": peculiar,
            "kinetics, squared": peculiar * (up - down),
        }
        if kinetic.complete:
            among_all = _peculiar(kinetic.up - kinetic.down)
            length = np.sqrt((among_all * (kinetic.up - kinetic.down)).sum(1) + 0.15)
            matrices["kinetics among all"] = among_all @ mean / length[:, None]
        self._matrices = {name: sparse.csr_array(matrix, dtype=np.float32) for name, matrix in matrices.items()}

    def costs(self, causes: Any = _EVERY) -> Floats:
        """Return [measurement, way, cause], which is infinite past the limit."""
        costs = np.stack([one[:, causes].toarray() for one in self._costs], 1)
        return np.where(costs > 0, costs, np.inf)

    def clues(self, sample: Sample) -> tuple[tuple[Indices, ...], Features]:
        """Return the places of the measurements that moved, and their features."""
        moved = np.abs(sample.surprises) > SURPRISE
        places, sizes = np.nonzero(moved), np.abs(sample.logs) * moved
        size, beside = sizes[places], sizes[places[:-1]]
        return places, {
            "always": 1,
            "fell": sample.surprises[places] < 0,
            "surprise": np.log(np.abs(sample.surprises[places]) / 4),
            "beside the largest": size / beside.max(-1) - 1,
            "as large": np.log((beside >= 0.7 * size[:, None]).sum(1)),
            **{name: values[places[-1]] for name, values in self._of_measurements.items()},
        }

    def _hits(self, sample: Sample, causes: Any = _EVERY) -> Tensor:
        """Return [term, row, cause]: the four sums of `cause_scores`. A row is one of the sample's versions or, if it
        has none, one of its measurements."""
        places, features = self.clues(sample)
        strengths = np.exp(self.weights.inputs("clue", features) @ self.weights.arrays["clue"])
        ease, slots = self._ease[..., causes], 2 * places[0] + features["fell"]
        hits = np.zeros((len(sample.logs), 2, 2, ease.shape[2]), np.float32)
        for slot in np.unique(slots).tolist():
            (row, fell), own = divmod(slot, 2), slots == slot
            odds = ease[places[-1][own], DEPLETED:] if fell else ease[places[-1][own], :DEPLETED]
            odds *= strengths[own, None, None]
            hits[row, fell] = odds.sum((0, 1)), np.log(1 + odds).sum((0, 1))
        return hits.reshape(len(hits), 4, -1).swapaxes(0, 1)

    def _readings(self, sample: Sample) -> dict[str, Floats]:
        """Return what the matrices that bear on this kind of sample are multiplied by."""
        present, size = sample.present, np.arcsinh(sample.surprises / 2)
        not_risen = present * (1 - np.tanh(sample.surprises - 1.5)) / 2
        readings = {
            "backed up": not_risen,
            "backed up, squared": not_risen**2,
            "overflow": not_risen,
            "depleted": size.clip(min=0),
            **({"kinetics among all": size} if sample.listed else {"kinetics": size, "kinetics, squared": present}),
        }
        return {name: values.astype(np.float32) for name, values in readings.items()}

    def features(self, sample: Sample, sums: dict[str, Floats] | None = None, causes: Any = _EVERY) -> Features:
        """Return the features of each cause. `sums` stand in for the products of matrices and readings."""
        sums = sums or {
            name: (self._matrices[name] @ values.T).T.copy() for name, values in self._readings(sample).items()
        }
        known = {name: values[causes] for name, values in self._of_causes.items()}
        match = 0 if sample.listed else sums["kinetics"] / np.sqrt(sums["kinetics, squared"].clip(min=0) + 0.15)
        return known | {
            "not backed up": np.log(1 + sums["backed up"]),
            "nearest not backed up": np.sqrt(sums["backed up, squared"].clip(min=0)),
            "no overflow": np.log(1 + sums["overflow"]),
            "risen behind it": np.log(1 + sums["depleted"]),
            "kinetic match": match,
            "kinetic match in growth": match if self.basis == "growth" else 0,
            "kinetic match of a list": sums.get("kinetics among all", 0),
            "reach": known["reach"] if sample.listed else 0,
        }

    def _scores(self, hits: Iterable[Floats], features: Features) -> Floats:
        return cause_scores(self._ops, hits, (features[name] for name in self.weights.features["cause"]))

    def scores(self, versions: Sequence[Sample]) -> Floats:
        """Return [version, cause]: log odds, in which the causes share one prior."""
        sample = Sample.of_versions(versions)
        return self._scores(self._hits(sample), self.features(sample)) - np.log(self.count)

    def support(self, sample: Sample, cause: int) -> Floats:
        """Return [measurement]: the log of the odds that each hit lends the cause."""
        return self._hits(sample, [cause])[1::2, :, 0].sum(0)

    def evidence(self, sample: Sample, causes: Indices) -> tuple[Floats, Floats, Indices]:
        """Return, as [measurement, cause], the log odds that the cause would lose without that measurement; how near
        the two are, from 0 to 1; and the way by which it is reached, or -1."""
        hits, readings = self._hits(sample, causes).astype(float), self._readings(sample)
        each = {name: (self._matrices[name][causes].toarray() * one.astype(float)).T for name, one in readings.items()}
        whole = self.features(sample, {name: values.sum(0) for name, values in each.items()}, causes)
        others = self.features(sample, {name: values.sum(0) - values for name, values in each.items()}, causes)
        lost = self._scores(hits.sum(1), whole) - self._scores((hits.sum(1)[:, None] - hits).clip(min=0), others)
        # A hit is put down to a way that could have caused it.
        wrong_way = (sample.surprises < 0)[:, None] != (np.array(WAYS) == DEPLETED)
        costs = np.where(hits.any(0)[:, None] & wrong_way[..., None], np.inf, self.costs(causes))
        return lost, np.exp(-costs.min(1) / 2), np.where(np.isfinite(costs.min(1)), costs.argmin(1), -1)


def _peculiar(moves: Any) -> Any:
    """Divide the covariance of all causes' responses out of each. Most blocks stir the same few hubs."""
    causes, felt = (np.flatnonzero(abs(moves).sum(axis)) for axis in (1, 0))
    block = moves[causes][:, felt].toarray().astype(float)
    covariance = block.T @ block
    divided = np.linalg.solve(np.eye(len(felt)) + covariance * len(felt) / (covariance.trace() + 1e-9), block.T)
    places = np.tile(causes, len(felt)), np.repeat(felt, len(causes))
    return sparse.csr_array((divided.ravel(), places), shape=moves.shape)
