"""Predicts unmeasured changes from measured ones, by a mixture of three predictors.

"kinetics" reasons from rate laws that fit the structure, "chemistry" smooths over all kinds of likeness, and "wiring"
over the reactions alone. Each measured species is hidden in turn, and the mixture's shares are those under which the
hidden values are likeliest (stacking).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symbio.errors import InputError
from symbio.learned import shipped
from symbio.linear_response.forecast import distributions, features, smoother
from symbio.linear_response.forecast.experiment import Experiment, Readings
from symbio.linear_response.forecast.held_out import HeldOut, median_of_the_others
from symbio.linear_response.forecast.kinetic import Kinetic
from symbio.linear_response.forecast.likeness import Likeness
from symbio.linear_response.forecast.result import ChangeForecast
from symbio.linear_response.forecast.smoother import Covariance, Smoothed, smooth
from symbio.linear_response.structure import Floats, Indices
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.reference.orientation import Oriented, oriented

_MOST_SPECIES_FOR_KINETICS, _KNOWN_CHEMICALS = 300, 0.3
"""A larger pathway gets the smoothers alone, if over this share of its compounds have a formula."""
_PRIOR_SHARES = {"kinetics": 0.9, "chemistry": 0.07, "wiring": 0.03}
_PRIOR_SHARES_OF_CONTRASTS = {"kinetics": 0.2, "chemistry": 0.7, "wiring": 0.1}
_PRIOR_READINGS = 1.0
_INDEPENDENT_TIMES = 2.0
"""A species' times are far from independent, so together they count as at most this many values."""
_ROUNDS = 50


def predict_changes(
    pathway: PathwayLike,
    times: ArrayLike,
    measured: Mapping[str, ArrayLike],
    *,
    stimulus: str | None = None,
    seed: int = 0,
) -> ChangeForecast:
    """Predict the natural log of every species' fold change, from the measured ones.

    Args:
        pathway: Its structure, formulas, bounds and Gibbs energies are read.
        times: In any unit. The first is the baseline: the state just before the stimulus.
        measured: For each species, its log fold change at each time, with NaN for a gap.
        stimulus: The species whose rise set off the changes.
        seed: Of the result's `samples`, and of the rate laws that are fitted to a batch.

    Returns:
        A distribution for each species and time, and how well the measured ones are recovered.
    """
    return predict_experiments(pathway, [Experiment(times, measured, stimulus)], seed=seed)[0]


def predict_experiments(
    pathway: PathwayLike, experiments: Sequence[Experiment], *, seed: int = 0
) -> list[ChangeForecast]:
    """Forecast several conditions together. They weigh the predictors as one, and fill each other's gaps.

    The other arguments are those of `predict_changes`.
    """
    given = as_pathway(pathway)
    if not given.species:
        raise InputError(f"{given.name} has no species to predict.")
    likeness, settled = _described(given)
    pathway = likeness.pathway
    readings = [Readings.of(pathway, experiment) for experiment in experiments]
    chemistry = Covariance.learned(likeness, shipped("smoother", smoother.PRIORS))
    smoothed = {"chemistry": smooth(chemistry, readings), "wiring": smooth(chemistry.wiring_alone(), readings)}
    conditions = []
    for number, own in enumerate(readings):
        predictors: dict[str, Kinetic | Smoothed] = {name: fits[number] for name, fits in smoothed.items()}
        if settled:
            predictors["kinetics"] = Kinetic.of(settled, own, shipped("forecast", features.PRIORS), seed)
        conditions.append(_Condition(pathway, own, predictors))

    shares, held_out = _weighed(conditions)
    order = np.array([pathway.species_index[species] for species in given.species_index])
    return [
        condition.forecast(shares, recovered, order, seed)
        for condition, recovered in zip(conditions, held_out, strict=True)
    ]


@lru_cache(maxsize=1)
def _described(pathway: Pathway) -> tuple[Likeness, Oriented | None]:
    """Sampled kinetics, if they are used, need the pathway in one order and direction, however it was written."""
    if len(pathway.species) > _MOST_SPECIES_FOR_KINETICS:
        likeness = Likeness.of(pathway)
        if likeness.is_chemical.mean() > _KNOWN_CHEMICALS:
            return likeness, None
    settled = oriented(pathway)
    return Likeness.of(settled.pathway), settled


@dataclass(frozen=True, eq=False)
class _Condition:
    pathway: Pathway
    readings: Readings
    predictors: Mapping[str, Kinetic | Smoothed]

    @property
    def is_batch(self) -> bool:
        return isinstance(kinetic := self.predictors.get("kinetics"), Kinetic) and kinetic.fitted is not None

    @property
    def hideable(self) -> Indices:
        """The readings of single compounds that respond: not the stimulus, a batch's substrate, nor a fixed species."""
        readings = self.readings
        index, species = self.pathway.species_index, self.pathway.species
        responds = np.array([name in index and not species[index[name]].fixed for name in readings.names], bool)
        responds &= readings.main != readings.stimulus
        if self.is_batch and isinstance(kinetic := self.predictors["kinetics"], Kinetic):
            responds &= ~kinetic.substrates
        return np.flatnonzero(responds) if len(readings.names) > 1 else np.zeros(0, np.intp)

    def forecast(
        self, shares: Mapping[str, float], held_out: HeldOut | None, order: Indices, seed: int
    ) -> ChangeForecast:
        """`order` has the row of each species of the pathway as it was given."""
        readings, species = self.readings, self.pathway.species
        moves = np.array([not one.fixed for one in species]) | readings.seen
        moves |= np.arange(len(species)) == readings.stimulus
        below = np.tile(distributions.NO_CHANGE, (len(species), len(readings.clock), 1))
        below[moves, 1:] = sum(shares[name] * one.distributions()[moves] for name, one in self.predictors.items())

        def correlations(rows: Indices, columns: Indices) -> NDArray[np.float32]:
            table = np.zeros((len(rows), len(columns)), np.float32)
            for name, one in self.predictors.items():
                table += shares[name] * one.correlations(order[rows], order[columns])
            return table

        notes = kinetic.notes if isinstance(kinetic := self.predictors.get("kinetics"), Kinetic) else ()
        ids = tuple(species[row].id for row in order)
        return ChangeForecast(
            ids, readings.clock, below[order], dict(shares), held_out, correlations, self.is_batch, seed, tuple(notes)
        )


def _weighed(conditions: Sequence[_Condition]) -> tuple[dict[str, float], list[HeldOut | None]]:
    """Return the predictors' shares, and what each condition's mixture made of its hidden readings."""
    names = list(conditions[0].predictors)
    usual = _PRIOR_SHARES if conditions[0].readings.timed else _PRIOR_SHARES_OF_CONTRASTS
    prior = np.array([usual[name] for name in names])
    prior *= _PRIOR_READINGS / prior.sum()
    tables, likelihoods = [], []
    for condition in conditions:
        hidden = condition.hideable
        tables.append(np.array([one.while_hidden(hidden, len(conditions)) for one in condition.predictors.values()]))
        likelihoods.append(_likelihoods(tables[-1], condition.readings.changes[hidden]))
    pooled, shares = np.vstack(likelihoods), prior / prior.sum()
    for _ in range(_ROUNDS):
        total = prior + _credit(pooled, shares).sum(0)
        shares = total / total.sum()
    held_out = [
        _held_out(condition, table, _credit(own, shares), total) if len(own) else None
        for condition, table, own in zip(conditions, tables, likelihoods, strict=True)
    ]
    return dict(zip(names, shares.tolist(), strict=True)), held_out


def _likelihoods(tables: Floats, measured: Floats) -> Floats:
    """Take [predictor, reading, time, knot], and return [reading, predictor]."""
    taken = np.isfinite(measured)
    logs = (np.log(distributions.density(tables, np.nan_to_num(measured))) * taken).sum(2)
    return np.exp(logs * np.minimum(1, _INDEPENDENT_TIMES / taken.sum(1))).T


def _credit(likelihoods: Floats, shares: Floats) -> Floats:
    return likelihoods * shares / (likelihoods @ shares)[:, None]


def _held_out(condition: _Condition, tables: Floats, credit: Floats, total: Floats) -> HeldOut:
    """Each reading is predicted under the shares that the others give."""
    readings, hidden = condition.readings, condition.hideable
    shares = (total - credit) / (total.sum() - 1)
    below, measured = np.einsum("rp,prtk->rtk", shares, tables), readings.changes[hidden]
    low, predicted, high = (distributions.quantile(below, share) for share in (0.1, 0.5, 0.9))
    log_density = np.where(np.isnan(measured), np.nan, np.log(distributions.density(below, np.nan_to_num(measured))))
    others = np.union1d(hidden, np.flatnonzero(readings.main != readings.stimulus))
    guess = median_of_the_others(readings.changes[others])[np.searchsorted(others, hidden)]
    species = tuple(readings.names[reading] for reading in hidden)
    return HeldOut(species, readings.clock[1:], measured, predicted, low, high, log_density, guess)
