"""Fit rate laws to all conditions at once, together with the course of every species, measured or not.

Nothing is integrated forwards, so no trial can diverge. The course at each point of the grid is an unknown, held near
its measurement and near what the rate laws make of the two points before. About the present courses these step
equations are linear, r + A dx + B dc = noise, with A block-banded. The courses dx then integrate out, which leaves
generalised least squares in the constants dc, with the banded covariance S = Q + A V A'. V holds the variances of the
measurements and Q those of the steps. Levenberg-Marquardt repeats this.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from scipy.linalg import cholesky, lapack, solve_triangular

from symbio.mechanisms.courses import TYPICAL_PULSE, Flags, Floats
from symbio.mechanisms.rate_laws import PRIORS, Key, RateLaws

_MOST_DISCOUNT, _DISCOUNT_DEGREES = 10.0, 5.0
"""A species that fits badly counts for less, as under Student's t. Past this limit the fit would give it up."""
_LONGEST_MOVE, _LONGEST_STEP = 0.7, 1.5
"""Of a log fold change and of a constant, in one iteration."""
_SURE_START, _UNKNOWN_PULSE = 1e-3, 2.0


@dataclass(frozen=True, eq=False)
class Solution:
    """Where a fit ended. Another can start from it, under another hypothesis or on another machine."""

    constants: Mapping[Key, float]
    changes: Floats
    discounts: Floats
    cost: float
    """Minus twice the log of the posterior density."""
    misfits: Floats
    """[species]: the squared error, as a multiple of what noise would give."""
    leverages: Floats
    """[species]: how far a course follows its own measurements, from 0 to 1. It is high where the kinetics amplify
    small errors so much that they could produce any course."""
    occam: float = 0.0
    """Twice the log of how far the data narrow a mechanism's own constants down from their priors."""

    @property
    def evidence(self) -> float:
        """Minus twice the log of the marginal likelihood, less what the hypotheses share."""
        return self.cost + self.occam


def earlier(array: NDArray[Any], points: int) -> NDArray[Any]:
    """Shift along the first axis, so that each point gets the value of an earlier one, or if negative a later one."""
    shifted = np.zeros_like(array)
    if points > 0:
        shifted[points:] = array[:-points]
    else:
        shifted[:points] = array[-points:]
    return shifted


class Fit:
    """The step equations, made linear about some constants and courses. `cost` is infinite where that fails."""

    def __init__(self, laws: RateLaws, constants: Floats, changes: Floats, discounts: Floats) -> None:
        self.laws, self.constants, self.changes, self.discounts = laws, constants, changes, discounts
        self.courses = courses = laws.courses
        self.variances = np.where(courses.measured, courses.variances * discounts, 1.0)
        self.gaps = np.where(courses.measured, courses.changes - constants[laws.parts["baseline"]] - changes, 0)
        self.steps = courses.formula[2] * ~(courses.pulsed & courses.steady)
        self.cost = np.inf
        with np.errstate(all="ignore"):
            residuals = self._linearise()
            if self._factorise() and np.isfinite(residuals).all():
                self.multipliers = self.solve(residuals)
                self._score()

    @classmethod
    def at(cls, laws: RateLaws, start: Solution) -> Fit:
        return cls(laws, laws.start(start.constants), start.changes, start.discounts)

    def solution(self, against: Collection[Key] | None = None) -> Solution:
        """`against` names the constants of a rival. Those that it lacks bear Occam's penalty."""
        if self.cost == np.inf:
            return Solution(
                {}, self.changes, self.discounts, np.inf, np.full(len(self.discounts), np.inf), 0 * self.discounts
            )
        constants = dict(zip(self.laws.keys, self.constants.tolist(), strict=True))
        counts = self.courses.measured.sum(0)
        misfits = self.squares / np.where(counts, counts, len(self.changes))
        occam = 0.0
        if against is not None and any(own := [key not in against for key in self.laws.keys]):
            spread = solve_triangular(self._hessian_factor, np.diag(1 / self.laws.scales)[:, own], lower=True)
            occam = max(-float(np.linalg.slogdet(spread.T @ spread)[1]), 0.0)
        return Solution(constants, self.changes, self.next_discounts, self.cost, misfits, self._leverages(), occam)

    def speeds(self, net_rates: Floats) -> Floats:
        """Return [point, species]: how fast each fold changes."""
        resting = self.courses.at_rest[:, None] * self.laws.resting(self.constants).net
        return (net_rates - resting) @ self.laws.effects(self.constants).T

    def _linearise(self) -> Floats:
        """Set the blocks of A and the variances Q. Return the residuals, with each measured course at its value."""
        courses, laws, first = self.courses, self.laws, self.courses.first
        folds, (a, b, _) = np.exp(self.changes), courses.formula
        rates, factors = laws.rates(self.constants, self.changes)
        self._last, self._before = a * earlier(folds, 1), b * earlier(folds, 2)
        residuals = folds + self._last + self._before - self.steps * self.speeds(rates.net)
        residuals[first] = self.changes[first] - TYPICAL_PULSE * courses.pulsed[first]
        self._own = -self.steps[:, :, None] * laws.by_changes(self.constants, rates, factors)
        np.einsum("tii->ti", self._own)[:] += np.where(first[:, None], 1, folds)

        sizes = (0.005 + 0.2 * np.abs(self.changes)) * folds + np.abs(folds - earlier(folds, 1))
        # A fixed species follows its measurements, or stays put.
        errors = np.where(laws.fixed, np.where(courses.followed, 0.5, 1e-5) * folds, PRIORS.step_error * sizes)
        errors[first] = np.where(courses.pulsed[first], _UNKNOWN_PULSE, _SURE_START)
        self.step_variances = errors**2 * self.discounts
        return residuals + self.times_a(self.gaps)

    def _factorise(self) -> bool:
        """Take the Cholesky factor of S. Each point has one panel: its columns of S, from the diagonal down."""
        (points, count), v = self.changes.shape, self.variances
        scaled, diagonal = self._own * v[:, None, :], np.arange(count)
        panels = np.zeros((points, count, 4 * count))
        panels[:, :, :count] = scaled @ self._own.transpose(0, 2, 1)
        panels[:, :, count : 2 * count] = scaled * earlier(self._last, -1)[:, None, :]
        panels[:, :, 2 * count : 3 * count] = scaled * earlier(self._before, -2)[:, None, :]
        own = self.step_variances + self._last**2 * earlier(v, 1) + self._before**2 * earlier(v, 2)
        panels[:, diagonal, diagonal] = (panels[:, diagonal, diagonal] + own) * (1 + 1e-13)
        panels[:, diagonal, count + diagonal] += self._last * earlier(v, 1) * earlier(self._before, -1)
        by_point, by_row, by_column = panels.strides
        band = as_strided(panels, (points, count, 3 * count), (by_point, by_row + by_column, by_column))
        self._factor, failed = lapack.dpbtrf(band.reshape(-1, 3 * count).T, lower=1)
        band[:] = self._factor.T.reshape(band.shape)
        self._panels = panels
        return not failed

    def _score(self) -> None:
        laws, counts = self.laws, self.courses.measured.sum(0)
        self.pulls = self.times_a_transposed(self.multipliers)
        self.squares = self.discounts * (
            self.step_variances * self.multipliers**2 + self.variances * self.pulls**2
        ).sum(0)
        excess = ((_DISCOUNT_DEGREES + self.squares) / (_DISCOUNT_DEGREES + counts)).clip(1)
        self.next_discounts = capped = excess.clip(max=_MOST_DISCOUNT)
        misfit = np.minimum(self.squares, counts) + (_DISCOUNT_DEGREES + counts) * (
            np.log(capped) + excess / capped - 1
        )
        # Without this determinant, unstable kinetics would explain any course as amplified noise.
        spread = (
            2 * np.log(self._factor[0]).sum() - 2 * np.linalg.slogdet(self._own)[1].sum() - np.log(self.variances).sum()
        )

        self._deviations = (self.constants - laws.centres) / laws.scales
        self._imbalances, self._imbalance_slopes = laws.imbalances(self.constants)
        priors = _surprise(self._deviations, laws.degrees) + _surprise(self._imbalances, PRIORS.imbalance.degrees)
        self.cost = float(np.nan_to_num(misfit.sum() + spread + priors, nan=np.inf, posinf=np.inf, neginf=np.inf))

    def times_a(self, x: Floats) -> Floats:
        return (self._own @ x[:, :, None])[:, :, 0] + self._last * earlier(x, 1) + self._before * earlier(x, 2)

    def times_a_transposed(self, x: Floats) -> Floats:
        return (x[:, None, :] @ self._own)[:, 0] + earlier(self._last * x, -1) + earlier(self._before * x, -2)

    def columns_of_a(self, span: slice) -> Floats:
        """Return one condition's part of A, as [point, species, point, species]."""
        own, points = self._own[span], np.arange(span.stop - span.start)
        blocks, unit = np.zeros((len(points), own.shape[1], *own.shape[:2])), np.eye(own.shape[1])
        blocks[points, :, points] = own
        for lag, diagonals in ((1, self._last[span]), (2, self._before[span])):
            blocks[points[lag:], :, points[:-lag]] = diagonals[lag:, :, None] * unit
        return blocks

    def solve(self, x: Floats) -> Floats:
        """Return S^-1 x."""
        return lapack.dpbtrs(self._factor, x.ravel(), lower=1)[0].reshape(x.shape)

    def whiten(self, columns: Floats, start: int = 0) -> Floats:
        """Divide [point, species, column] by the factor of S, in place, from a condition's first point on."""
        count, panels = columns.shape[1], self._panels
        for k, point in enumerate(range(start, start + len(columns))):
            for lag in (1, 2)[:k]:
                columns[k] -= panels[point - lag, :, lag * count : (lag + 1) * count].T @ columns[k - lag]
            columns[k] = self._inverses[point] @ columns[k]
        return columns.reshape(-1, columns.shape[2])

    @cached_property
    def _inverses(self) -> list[Floats]:
        return [lapack.dtrtri(block.T, lower=1)[0] for block in np.triu(self._panels[:, :, : self.changes.shape[1]])]

    def _courses_for(self, multipliers: Floats) -> Floats:
        move = (self.gaps - self.variances * self.times_a_transposed(multipliers)).clip(-_LONGEST_MOVE, _LONGEST_MOVE)
        guide = self.courses.changes
        near = np.maximum(0.3, 7 * self.courses.noise) + 0.1 * np.abs(guide)
        room = np.where(self.courses.measured, near, np.where(self.courses.followed, near + 0.7, 7.0))
        return (self.changes + move).clip(guide - room, guide + room)

    @cached_property
    def best_changes(self) -> Floats:
        """The likeliest courses under these constants."""
        return self._courses_for(self.multipliers)

    @cached_property
    def normal_equations(self) -> tuple[Floats, Floats, Floats]:
        """Return the whitened B, and half the Hessian and half the gradient of the cost, by the constants."""
        laws, measured, species = self.laws, self.courses.measured, np.arange(self.changes.shape[1])
        rates, factors = laws.rates(self.constants, self.best_changes)
        by_constants = laws.by_constants(self.constants, rates, factors) * self.courses.formula[2]
        b = laws.effects(self.constants).take(laws.reaction_of, 1) * -by_constants[:, None, :]
        b[self.steps == 0] = 0
        b[:, species, laws.parts["pool"].start + species] = self.steps * self.speeds(rates.net)
        b[:, :, laws.parts["baseline"]] = -self._own * measured[:, None, :]
        lagging = self._last * earlier(measured, 1) + self._before * earlier(measured, 2)
        b[:, species, laws.parts["baseline"].start + species] -= lagging
        gradient = self.multipliers.ravel() @ b.reshape(-1, b.shape[2])
        whitened = self.whiten(b)

        weights = _weights(self._deviations, laws.degrees)
        balance = self._imbalance_slopes.T * _weights(self._imbalances, PRIORS.imbalance.degrees)
        hessian = whitened.T @ whitened + balance @ self._imbalance_slopes + np.diag(weights / laws.scales**2)
        return whitened, hessian, gradient + weights * self._deviations / laws.scales + balance @ self._imbalances

    @cached_property
    def _hessian_factor(self) -> Floats:
        hessian = self.normal_equations[1]
        return cholesky(hessian + np.diag(1e-9 * hessian.diagonal()), lower=True, check_finite=False)

    @cached_property
    def absorbed(self) -> tuple[Floats, Floats]:
        """Return the whitened B and the gradient, over the Hessian's factor: what the constants can take up."""
        whitened, _, gradient = self.normal_equations
        both = solve_triangular(self._hessian_factor, np.vstack([whitened, gradient]).T, lower=True, check_finite=False)
        return both.T[:-1], both.T[-1]

    def _leverages(self) -> Floats:
        """The traces behind them are estimated with a few fixed probes."""
        measured = self.courses.measured & ~self.laws.fixed & ~(self.courses.pulsed & self.courses.steady)
        probes = np.random.default_rng(0).choice([-1, 1], (8, *measured.shape)) * measured * np.sqrt(self.variances)
        held = np.mean([(x * self.times_a_transposed(self.solve(self.times_a(x)))).sum(0) for x in probes], axis=0)
        return measured.any(0) - held / measured.sum(0).clip(1)

    def settled(self) -> Fit:
        """Return the fit about the likeliest courses, with the constants as they are."""
        better = Fit(self.laws, self.constants, self.best_changes, self.next_discounts)
        return better if better.cost < np.inf else self

    def stepped(self, damping: float) -> Fit | None:
        whitened, hessian, gradient = self.normal_equations
        stiffness = 1 / self.laws.scales.clip(max=1.5) ** 2
        stiffness[self.laws.parts["pool"]] = 1
        _, step, failed = lapack.dposv(hessian + np.diag(damping * stiffness), -gradient)
        if failed or not np.isfinite(step).all():
            return None
        step = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        shift = lapack.dtbtrs(self._factor, whitened @ step, uplo="L", trans="T")[0].reshape(self.changes.shape)
        return Fit(self.laws, self.constants + step, self._courses_for(self.multipliers + shift), self.next_discounts)


def _surprise(deviations: Floats, degrees: Floats | float) -> float:
    return float(((degrees + 1) * np.log1p(deviations**2 / degrees)).sum())


def _weights(deviations: Floats, degrees: Floats | float) -> Floats:
    return (degrees + 1) / (degrees + deviations**2)


def improve(fit: Fit, iterations: int, damping: float = 1.0, enough: float = 2.0, rival: float = np.inf) -> Fit:
    """Lower the cost, until an iteration gains less than `enough`, or too little to catch up with a `rival` cost."""
    if fit.cost == np.inf:
        return fit
    with np.errstate(all="ignore"):
        reweighed = Fit(fit.laws, fit.constants, fit.changes, fit.next_discounts)
        fit = reweighed if reweighed.cost < np.inf else fit
        for left in reversed(range(iterations)):
            for failures in range(5):
                trial = fit.stepped(damping)
                if trial and trial.cost < fit.cost:
                    break
                damping *= 5
                if failures == 1:  # the courses may lag too far behind the constants for any step to show a gain
                    fit = fit.settled()
            else:
                break
            gain, fit, damping = fit.cost - trial.cost, trial, max(damping / 3, 0.03)
            if gain < enough or fit.cost - left * gain > rival:
                break
    return fit


def from_scratch(laws: RateLaws, speed: float = 1.0) -> Fit:
    """Start at the centres of the priors, with all reactions `speed` times as fast and their fluxes made to balance."""
    constants, fluxes = laws.centres.copy(), slice(laws.parts["backward"].stop)
    constants[fluxes] += np.log(speed)
    wanted, hold = constants[fluxes].copy(), 0.3
    for _ in range(15):
        imbalances, slopes = laws.imbalances(constants)
        slopes = slopes[:, fluxes]
        gradient = slopes.T @ imbalances + hold * (constants[fluxes] - wanted)
        constants[fluxes] -= np.linalg.solve(slopes.T @ slopes + hold * np.eye(len(wanted)), gradient).clip(-2, 2)
    return Fit(laws, constants, laws.courses.changes, np.ones(len(laws.courses.species)))


def afresh(laws: RateLaws, start: Solution, near: Flags) -> Fit:
    """Return a fit in which all that bears on some species starts again, since it may have bent far to no purpose."""
    reset = np.isin(laws.reaction_of, np.flatnonzero(laws.stoichiometry[near].any(0)))
    reset[laws.parts["pool"]] = near
    constants = np.where(reset, laws.centres, laws.start(start.constants))
    return Fit(laws, constants, np.where(near, laws.courses.changes, start.changes), start.discounts)
