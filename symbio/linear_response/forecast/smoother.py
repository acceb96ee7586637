"""A Gaussian process over species: an unmeasured one moves with the measured ones that are like it.

It works on changes that are scaled by each time's typical change, with the largest drawn in. With Q the inverse of the
readings' covariance, hiding reading i leaves it the error (Q z)_i / Q_ii (Rasmussen and Williams 2006, section 5.4.2),
so one inverse hides each reading in turn. Those errors set the width of the intervals.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symbio.learned import Weights
from symbio.linear_response.forecast import likeness as likeness_module
from symbio.linear_response.forecast.distributions import KNOTS, student
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.forecast.likeness import Likeness, Studies
from symbio.linear_response.structure import Floats, Indices

_SQUASH = 0.6
PRIORS = {**likeness_module.PRIORS, "squash": _SQUASH}
_WIRING_ALONE = {"shift": 0.5, "links": 4.0}
_OF_THE_FORM, _OF_THE_READING = 0.1, 0.1
"""The shares of a compound's own variance that differ between its compartments, and between readings of it."""
_USUAL_CHANGE, _USUAL_ERROR, _USUAL_READINGS = 0.5, 0.7, 3.0
"""What is assumed before any reading: the log change, its scaled error, and how many readings that is worth."""
_MEMORY = 4.0
"""Before any reading, errors at two times are correlated by the ratio of the times to the power of one over this."""
_BETWEEN_CONDITIONS, _MOST_CORRELATION, _CORRELATION_READINGS = 0.3, 0.92, 5.0


def typical_change(changes: Floats) -> Floats:
    """Return, for each column, a root mean square that one outlier cannot rule."""
    sizes, counts = np.nan_to_num(np.abs(changes)), np.isfinite(changes).sum(0)
    capped = np.minimum(sizes, 3 * sizes.sum(0) / np.maximum(counts, 1))
    return np.sqrt(((capped**2).sum(0) + _USUAL_CHANGE**2 / 2) / (counts + 0.5))


def squashed(changes: Floats, typical: Floats) -> Floats:
    return np.arcsinh(changes * (_SQUASH / typical)) / _SQUASH


@dataclass(frozen=True, eq=False)
class Covariance:
    """Between the species of one pathway, before any reading."""

    likeness: Likeness
    studies: Studies | None
    weights: Mapping[str, float]
    """For each kind of likeness."""
    spread: Floats
    """[node]: scales what it shares with others."""
    own: Floats
    """[node]: the variance that it shares with none."""

    @classmethod
    def learned(cls, likeness: Likeness, model: Weights) -> Covariance:
        arrays, rows = model.arrays, {name: row for row, name in enumerate(model.about["compounds"])}
        studies = Studies(rows, arrays["profiles"], arrays["volatility"])
        traits = model.inputs("traits", likeness.traits(studies))
        weights = dict(zip(model.features["kinds"], arrays["kinds"].tolist(), strict=True))
        return cls(likeness, studies, weights, np.exp(traits @ arrays["spread"]), np.exp(traits @ arrays["own"]))

    def wiring_alone(self) -> Covariance:
        ones = np.ones_like(self.own)
        return Covariance(self.likeness, None, _WIRING_ALONE, ones, ones)

    def between(self, rows: Indices, columns: Indices) -> NDArray[np.float32]:
        """Return [row, column] for two arrays of species."""
        likeness, weights = self.likeness, self.weights
        left, right = likeness.node_of[rows], likeness.node_of[columns]
        (above, down), (beside, across) = (np.unique(self._sorts[one], return_inverse=True) for one in (left, right))
        kinds = likeness.unwired(self.studies, above[:, None], beside, same=False)
        unwired = np.asarray(sum(weights[name] * kind for name, kind in kinds.items()), np.float32)
        table = (weights["links"] * likeness.correlations[left]).take(right, 1)
        table += unwired[down].take(across, 1)
        table *= self.spread[left, None]
        table *= self.spread[right]
        row, column = np.divmod(np.flatnonzero(left[:, None] == right), len(right))
        apart = (rows[row] != columns[column]) * _OF_THE_FORM + _OF_THE_READING
        table[row, column] = self.variances[rows[row]] - apart * self.own[left[row]]
        return table

    @cached_property
    def _sorts(self) -> Indices:
        return self.likeness.sorts(self.studies)

    @cached_property
    def noise(self) -> Floats:
        """[species]: what a reading of it adds to its variance."""
        return _OF_THE_READING * self.own[self.likeness.node_of]

    @cached_property
    def variances(self) -> Floats:
        """[species], of a reading."""
        nodes = self.likeness.node_of
        kinds = self.likeness.kinds(self.studies, nodes, nodes)
        shared = sum(weight * kinds[name] for name, weight in self.weights.items())
        return shared * self.spread[nodes] ** 2 + self.own[nodes]


@dataclass(frozen=True, eq=False)
class _Fit:
    """The process given one experiment's readings, in squashed changes. Arrays are [species or reading, time]."""

    covariance: Covariance
    readings: Readings
    typical: Floats
    """[time]"""
    with_readings: Floats
    """[species, reading]: the covariance."""
    among: Floats
    """[reading, reading]: the covariance."""
    means: Floats
    deviations: Floats
    """In the covariance's own unit, which the errors then scale."""
    hidden_means: Floats
    hidden_deviations: Floats
    errors: Floats
    """Of each reading while it is hidden, in deviations. NaN for a gap."""

    @classmethod
    def of(cls, covariance: Covariance, readings: Readings) -> _Fit:
        seen, every = np.flatnonzero(readings.seen), np.arange(len(readings.seen))
        with_readings = (readings.shares[:, seen] @ covariance.between(seen, every)).T
        among = readings.shares @ with_readings + np.diag(covariance.noise[readings.main])
        typical = typical_change(readings.changes)
        values = squashed(readings.changes, typical)
        noise = (squashed(np.abs(readings.changes) + readings.errors, typical) - np.abs(values)) ** 2
        noise *= covariance.variances.mean()

        means, variances = np.zeros((2, len(every), len(typical)))
        hidden_means, hidden_variances = np.zeros(values.shape), np.ones(values.shape)
        for time, column in enumerate(values.T):
            taken = np.flatnonzero(np.isfinite(column))
            precision = np.linalg.inv(among[np.ix_(taken, taken)] + np.diag(noise[taken, time]))
            leaning = with_readings[:, taken] @ precision
            means[:, time] = leaning @ column[taken]
            variances[:, time] = covariance.variances - (leaning * with_readings[:, taken]).sum(1)
            hidden_means[taken, time] = column[taken] - precision @ column[taken] / precision.diagonal()
            hidden_variances[taken, time] = 1 / precision.diagonal()
        spreads = np.sqrt(variances), np.sqrt(hidden_variances)
        errors = (values - hidden_means) / spreads[1]
        fitted = means, spreads[0], hidden_means, spreads[1], errors
        return cls(covariance, readings, typical, with_readings, among, *fitted)

    def widths(self, usual: float) -> tuple[Floats, Floats]:
        """Return the mean size of the errors at each time, and [reading, time] without that reading's own."""
        sizes, taken = np.nan_to_num(np.abs(self.errors)), np.isfinite(self.errors)
        total, count = sizes.sum(0) + _USUAL_READINGS * usual, taken.sum(0) + _USUAL_READINGS

        def width(total: Floats, count: Floats) -> Floats:
            return total / count * (1 + 1.5 / count)  # a width from few errors is itself uncertain

        return width(total, count), width(total - sizes, count - taken)


@dataclass(frozen=True, eq=False)
class Smoothed:
    """A smoother's prediction for one experiment."""

    fit: _Fit
    means: Floats
    widths: Floats
    hidden_widths: Floats

    def distributions(self) -> Floats:
        """Return [species, time, knot]."""
        return self._tabulated(self.means, self.widths)

    def while_hidden(self, hidden: Indices, conditions: int) -> Floats:
        """Return [reading, time, knot], each with that reading alone hidden."""
        return self._tabulated(self.fit.hidden_means[hidden], self.hidden_widths[hidden])

    def _tabulated(self, means: Floats, widths: Floats) -> Floats:
        knots = squashed(KNOTS, self.fit.typical[:, None]).astype(np.float32)
        return student((knots - means.astype(np.float32)[..., None]) / widths.astype(np.float32)[..., None])

    def correlations(self, rows: Indices, columns: Indices) -> NDArray[np.float32]:
        """Return [row, column]: between what the readings leave open of two species."""
        told, left_open = self._told
        table = self.fit.covariance.between(rows, columns)
        table -= told[rows] @ told[columns].T
        table /= left_open[rows, None]
        table /= left_open[columns]
        return table

    @cached_property
    def _told(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """[species, reading], whose products are the covariance that all readings explain; and the deviation left."""
        told = self.fit.with_readings @ np.linalg.inv(np.linalg.cholesky(self.fit.among)).T
        left_open = np.sqrt(self.fit.covariance.variances - (told**2).sum(1))
        return told.astype(np.float32), left_open.astype(np.float32)


def smooth(covariance: Covariance, experiments: Sequence[Readings]) -> list[Smoothed]:
    fits = [_Fit.of(covariance, readings) for readings in experiments]
    sizes = np.abs(np.concatenate([fit.errors.ravel() for fit in fits]))
    sizes, columns = sizes[np.isfinite(sizes)], max(1, sum(len(fit.typical) for fit in fits))
    prior = _USUAL_READINGS * _USUAL_ERROR / covariance.variances.mean() ** 0.5
    usual = (sizes.sum() / columns + prior) / (len(sizes) / columns + _USUAL_READINGS)
    widths = [fit.widths(usual) for fit in fits]
    borrowed = _from_other_columns(fits, [width for width, _ in widths])
    return [
        Smoothed(
            fit,
            fit.means + fit.deviations * width * offset,
            fit.deviations * width * narrowing,
            fit.hidden_deviations * hidden_width,
        )
        for fit, (width, hidden_width), (offset, narrowing) in zip(fits, widths, borrowed, strict=True)
    ]


def _from_other_columns(fits: Sequence[_Fit], widths: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
    """Fill gaps: a species that lay above its prediction at other times, or in like conditions, does so here too.

    Return, for each experiment, the expected error [species, time] in widths, and the factor on the width.
    """
    likeness = fits[0].covariance.likeness
    ends = np.cumsum([len(fit.typical) for fit in fits])
    errors = np.full((len(likeness.atoms), ends[-1]), np.nan)
    for fit, width, end in zip(fits, widths, ends, strict=True):
        nodes = likeness.node_of[fit.readings.main]
        one_compound = ((likeness.node_of == nodes[:, None]) * fit.readings.shares).sum(1) > 1 - 1e-9
        errors[nodes[one_compound], end - len(width) : end] = (fit.errors / width)[one_compound]
    taken = np.isfinite(errors)
    offsets, narrowing = np.zeros(errors.shape), np.ones(errors.shape)
    if len(gapped := np.flatnonzero(taken.any(1) & ~taken.all(1))):
        correlation = _between_columns(fits, np.nan_to_num(errors[taken.any(1)]).clip(-4, 4))
        for node in gapped:
            known, gaps = taken[node], ~taken[node]
            leaning = np.linalg.solve(correlation[np.ix_(known, known)], correlation[np.ix_(known, gaps)])
            offsets[node, gaps] = errors[node, known] @ leaning
            narrowing[node, gaps] = np.sqrt(1 - (leaning * correlation[np.ix_(known, gaps)]).sum(0))
    parts = (np.split(whole[likeness.node_of], ends[:-1], axis=1) for whole in (offsets, narrowing))
    return list(zip(*parts, strict=True))


def _between_columns(fits: Sequence[_Fit], errors: Floats) -> Floats:
    """Return the correlation of errors between all times of all experiments."""
    condition = np.concatenate([np.full(len(fit.typical), number) for number, fit in enumerate(fits)])
    log_time = np.log(np.concatenate([fit.readings.elapsed for fit in fits]))
    in_time = np.exp(-np.abs(log_time[:, None] - log_time) / _MEMORY)
    prior = _BETWEEN_CONDITIONS + (1 - _BETWEEN_CONDITIONS) * in_time * (condition[:, None] == condition)
    moments = errors.T @ errors + _CORRELATION_READINGS * prior
    correlation = moments / np.sqrt(np.outer(moments.diagonal(), moments.diagonal()))
    return _MOST_CORRELATION * correlation + (1 - _MOST_CORRELATION) * np.eye(len(prior))
