"""Batch experiments: a substrate runs down, so the baseline is no steady state and linear responses do not apply.

Saturating rate laws are fitted to the readings from many random starts. Each fit is also held near its own draw from
the prior, and sees its own noise on the readings, so the fits spread roughly as the posterior does (randomised maximum
likelihood). Amounts are in units of the substrate's, and times in units of the last one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from symbio.linear_response.forecast.distributions import KNOTS, student
from symbio.linear_response.forecast.experiment import Readings
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway

if TYPE_CHECKING:
    from symbio.linear_response.forecast.rate_laws import RateLaws

MOST_SPECIES = 40
_WORK = 2000
"""Fits times species, within the two limits below."""
_FEWEST_FITS, _MOST_FITS = 24, 192
_ROUNDS = 16
_NOISE = 0.05
_WORST_MISFIT = 4.0
"""In units of the noise. If the best fit is worse, the experiment is not taken for a batch."""
_RUN_DOWN = np.log(0.8)
_TRACE = 0.003
"""The start of a species that the batch makes, if it is not known and the data show nothing lower."""


def running_down(pathway: Pathway, readings: Readings) -> Mask:
    """Tell for each reading whether it is a batch's substrate: it only falls, and nothing supplies it."""
    course = readings.by_species()
    pulsed = readings.stimulus is not None and not (course[readings.stimulus] < 0).any()
    if not readings.timed or len(readings.elapsed) < 2 or pulsed:
        return np.zeros(len(readings.names), bool)
    paths = (np.append(0, changes[np.isfinite(changes)]) for changes in readings.changes)
    falling = np.array(
        [path[-1] < _RUN_DOWN and (path - np.minimum.accumulate(path)).max() < 2 * _NOISE for path in paths], bool
    )
    if readings.stimulus is not None:
        falling &= readings.main == readings.stimulus
    return falling & ~_supplied(pathway)[readings.main] if falling.any() else falling


def _supplied(pathway: Pathway) -> Mask:
    """Tell for each species whether matter can reach it from outside the pathway. Currency is taken to be at hand."""
    supplied = {species.id for species in pathway.species if species.fixed} | pathway.currency
    ways = [reaction for reaction in pathway.reactions if not reaction.off]
    ways += [reaction.turned() for reaction in ways if reaction.reversible]
    waiting = [({*dict(way.substrates)}, {*dict(way.products)}) for way in ways]
    while found := set[str]().union(*(made for used, made in waiting if used <= supplied)) - supplied:
        supplied |= found
    return np.array([species in supplied for species in pathway.species_index])


@dataclass(frozen=True, eq=False)
class Batch:
    changes: Floats
    """[fit, species, time], of the fits that are about as good as the best."""
    fits_the_data: bool

    @classmethod
    def fit(cls, pathway: Pathway, readings: Readings, substrates: Indices, seed: int) -> Batch:
        """`substrates` are the species that run down."""
        from symbio.linear_response.forecast.rate_laws import RateLaws

        laws, random = RateLaws.of(pathway), np.random.default_rng(seed)
        centre, spread = _prior(pathway, laws, readings, substrates)
        count = int(np.clip(_WORK // len(pathway.species) // 2, _FEWEST_FITS // 2, _MOST_FITS // 2))
        taken = np.isfinite(readings.changes)
        noise = np.hypot(_NOISE * (1 + np.abs(readings.changes) / 2), readings.errors)[taken]
        halves = random.normal(size=(count, len(centre) + len(noise)))
        drawn, jitter = np.split(np.vstack([halves, -halves]), [len(centre)], axis=1)

        def tried(place: Floats) -> list[Floats]:
            changes, slopes = laws.simulate(centre + spread * place, readings.elapsed / readings.elapsed[-1])
            misses = ((readings.shares @ changes)[:, taken] - readings.changes[taken]) / noise + jitter
            slopes = (readings.shares @ slopes.reshape(*changes.shape[:2], -1)).reshape(len(place), -1, len(centre))
            cost = (misses**2).sum(1) + ((place - drawn) ** 2).sum(1)
            return [cost, place, changes, misses, slopes[:, taken.ravel()] * (spread / noise[:, None])]

        # Levenberg and Marquardt's method, on all the fits at once.
        state, damping = tried(drawn / 2), np.full(len(drawn), 30.0)
        for _ in range(_ROUNDS):
            cost, place, _, misses, slopes = state
            curvature = slopes.mT @ slopes + (1 + damping[:, None, None]) * np.eye(len(centre))
            step = np.linalg.solve(curvature, slopes.mT @ misses[..., None] + (place - drawn)[..., None])[..., 0]
            trial = tried(place - step / np.maximum(np.abs(step).max(1, keepdims=True), 1))
            better = trial[0] < cost
            damping *= np.where(better, 0.3, 8)
            for old, new in zip(state, trial, strict=True):
                old[better] = new[better]
        misfit = np.sqrt(((state[3] - jitter) ** 2).mean(1))
        return cls(state[2][misfit <= max(2, 1.5 * misfit.min())], bool(misfit.min() < _WORST_MISFIT))

    def tabulated(self) -> Floats:
        """Return [species, time, knot]. Each fit is blurred, as the true rate laws are not these."""
        blur = (_NOISE + self.changes.std(0) / 4)[..., None]
        return np.mean([student((KNOTS - fit[..., None]) / blur) for fit in self.changes], axis=0)


def _prior(pathway: Pathway, laws: RateLaws, readings: Readings, substrates: Indices) -> tuple[Floats, Floats]:
    """Return the centre and the spread of each parameter's log."""
    unit = np.nanmax(np.append(readings.starts[substrates], 0))
    known = readings.starts / unit if unit else np.full(len(readings.starts), np.nan)
    made = (laws.stoichiometry[:, ~laws.backward] > 0).any(1) & ~np.isin(
        list(pathway.species_index), [*pathway.currency]
    )
    made[substrates] = False
    guess = np.where(made, np.nanmin(np.append(known, _TRACE)), 1)
    groups = [
        (np.log(np.where(np.isnan(known), guess, known)), np.where(np.isnan(known), 1.5, _NOISE)),
        (np.where(laws.backward, 0.5, 1.5), np.full(len(laws.backward), 1.5)),
        (np.where(laws.order > 0, 1.0, -1.0), np.full(len(laws.order), 2.0)),
    ]
    return np.concatenate([centre for centre, _ in groups]), np.concatenate([spread for _, spread in groups])
