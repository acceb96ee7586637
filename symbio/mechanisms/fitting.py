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
from numpy.typing import NDArray
from scipy.linalg import cholesky, get_blas_funcs, get_lapack_funcs, solve_triangular

from symbio.mechanisms.banded import Covariance, Precision, Slopes, Steps, earlier
from symbio.mechanisms.courses import TYPICAL_PULSE, Flags, Floats
from symbio.mechanisms.rate_laws import PRIORS, Key, RateLaws

_MOST_DISCOUNT, _DISCOUNT_DEGREES = 10.0, 5.0
"""A species that fits badly counts for less, as under Student's t. Past this limit the fit would give it up."""
_LONGEST_MOVE, _LONGEST_STEP = 0.7, 1.5
"""Of a log fold change and of a constant, in one iteration."""
_SURE_START, _UNKNOWN_PULSE = 1e-3, 2.0
_MANY_CONSTANTS = 200
"""From here on the Hessian is formed and factored in single precision, which is twice as fast."""
_ROUNDING = 1e-6
"""The share that is then added to its diagonal, so that rounding cannot make it indefinite."""
_SOLVED, _MOST_CORRECTIONS = 1e-8, 20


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


class Fit:
    """The step equations, made linear about some constants and courses. `cost` is infinite where that fails."""

    def __init__(self, laws: RateLaws, constants: Floats, changes: Floats, discounts: Floats) -> None:
        self.laws, self.constants, self.changes, self.discounts = laws, constants, changes, discounts
        self.courses = courses = laws.courses
        self.variances = np.where(courses.measured, courses.variances * discounts, 1.0)
        self.gaps = np.where(courses.measured, courses.changes - laws.baselines(constants) - changes, 0)
        self.steps = courses.formula[2] * ~(courses.pulsed & courses.steady)
        self.cost, self.misfits = np.inf, np.full(len(discounts), np.inf)
        with np.errstate(all="ignore"):
            residuals = self._linearise()
            self.covariance = Covariance(self.a, self.step_variances, self.variances)
            if not self.covariance.failed and np.isfinite(residuals).all():
                self.multipliers = self.covariance.solve(residuals)
                self._score()

    @classmethod
    def at(cls, laws: RateLaws, start: Solution) -> Fit:
        return cls(laws, laws.start(start.constants), start.changes, start.discounts)

    @cached_property
    def named_constants(self) -> dict[Key, float]:
        return dict(zip(self.laws.keys, self.constants.tolist(), strict=True))

    def solution(self, against: Collection[Key] | None = None) -> Solution:
        """`against` names the constants of a rival. Those that it lacks bear Occam's penalty."""
        if self.cost == np.inf:
            return Solution({}, self.changes, self.discounts, np.inf, self.misfits, 0 * self.discounts)
        occam = 0.0
        if against is not None and any(own := [key not in against for key in self.laws.keys]):
            spread = solve_triangular(self._factored[1], np.diag(1 / self.laws.scales)[:, own], lower=True)
            occam = max(-float(np.linalg.slogdet(spread.T @ spread)[1]), 0.0)
        return Solution(
            self.named_constants, self.changes, self.next_discounts, self.cost, self.misfits, self._leverages, occam
        )

    def speeds(self, net_rates: Floats) -> Floats:
        """Return [point, species]: how fast each fold changes."""
        resting = self.courses.at_rest[:, None] * self.laws.resting(self.constants).net
        return (net_rates - resting) @ self.laws.effects(self.constants).T

    def _linearise(self) -> Floats:
        """Set the blocks of A and the variances Q. Return the residuals, with each measured course at its value."""
        courses, laws, first = self.courses, self.laws, self.courses.first
        folds, (a, b, _) = np.exp(self.changes), courses.formula
        rates, factors = laws.rates(self.constants, self.changes)
        last, before = a * earlier(folds, 1), b * earlier(folds, 2)
        residuals = folds + last + before - self.steps * self.speeds(rates.net)
        residuals[first] = self.changes[first] - TYPICAL_PULSE * courses.pulsed[first]
        own = laws.by_changes(self.constants, rates, factors)
        own *= -self.steps[:, :, None]
        np.einsum("tii->ti", own)[:] += np.where(first[:, None], 1, folds)
        self.a = Steps(own, last, before)

        sizes = (0.005 + 0.2 * np.abs(self.changes)) * folds + np.abs(folds - earlier(folds, 1))
        # A fixed species follows its measurements, or stays put.
        errors = np.where(laws.fixed, np.where(courses.followed, 0.5, 1e-5) * folds, PRIORS.step_error * sizes)
        errors[first] = np.where(courses.pulsed[first], _UNKNOWN_PULSE, _SURE_START)
        self.step_variances = errors**2 * self.discounts
        return residuals + self.a.times(self.gaps)

    def _score(self) -> None:
        laws, counts = self.laws, self.courses.measured.sum(0)
        self.pulls = self.a.transposed_times(self.multipliers)
        squares = self.discounts * (self.step_variances * self.multipliers**2 + self.variances * self.pulls**2).sum(0)
        self.misfits = squares / np.where(counts, counts, len(self.changes))
        degrees = _DISCOUNT_DEGREES + counts
        excess = np.maximum((_DISCOUNT_DEGREES + squares) / degrees, 1)
        self.next_discounts = capped = np.minimum(excess, _MOST_DISCOUNT)
        misfit = np.minimum(squares, counts) + degrees * (np.log(capped) + excess / capped - 1)
        # Without this determinant, unstable kinetics would explain any course as amplified noise.
        spread = self.covariance.log_determinant - 2 * np.linalg.slogdet(self.a.own)[1].sum()
        spread -= np.log(self.variances).sum()

        self._deviations = (self.constants - laws.centres) / laws.scales
        self._imbalances, self._imbalance_slopes = laws.imbalances(self.constants)
        priors = _surprise(self._deviations, laws.degrees) + _surprise(self._imbalances, PRIORS.imbalance.degrees)
        self.cost = cost if np.isfinite(cost := float(misfit.sum() + spread + priors)) else np.inf

    def _courses_for(self, multipliers: Floats) -> Floats:
        move = (self.gaps - self.variances * self.a.transposed_times(multipliers)).clip(-_LONGEST_MOVE, _LONGEST_MOVE)
        guide = self.courses.changes
        near = np.maximum(0.3, 7 * self.courses.noise) + 0.1 * np.abs(guide)
        room = np.where(self.courses.measured, near, np.where(self.courses.followed, near + 0.7, 7.0))
        return (self.changes + move).clip(guide - room, guide + room)

    @cached_property
    def best_changes(self) -> Floats:
        """The likeliest courses under these constants."""
        return self._courses_for(self.multipliers)

    @cached_property
    def b(self) -> Slopes:
        """About the likeliest courses. Its directions are those of the reactions, the pools and the baselines."""
        laws, measured, (points, count) = self.laws, self.courses.measured, self.changes.shape
        rates, factors = laws.rates(self.constants, self.best_changes)
        effects, species, seen = laws.effects(self.constants), np.arange(count), self.courses.seen
        pools, baselines = effects.shape[1] + species, effects.shape[1] + count + np.arange(len(seen))
        directions = np.zeros((points, count, effects.shape[1] + count + len(seen)))
        directions[:, :, : pools[0]] = effects * -self.steps[:, :, None]
        directions[:, species, pools] = self.steps * self.speeds(rates.net)
        directions[:, :, pools[-1] + 1 :] = -self.a.own.take(seen, 2) * measured[:, None, seen]
        lagging = self.a.last * earlier(measured, 1) + self.a.before * earlier(measured, 2)
        directions[:, seen, baselines] -= lagging[:, seen]
        direction_of, sizes = laws.reaction_of.copy(), laws.by_constants(self.constants, rates, factors)
        for kind, own in (("pool", pools), ("baseline", baselines)):
            direction_of[laws.parts[kind]], sizes[:, laws.parts[kind]] = own, 1
        return Slopes(directions, direction_of, sizes)

    @cached_property
    def _prior_curvatures(self) -> tuple[Floats, Floats]:
        """By each constant, and by each imbalance."""
        own = _weights(self._deviations, self.laws.degrees) / self.laws.scales**2
        return own, _weights(self._imbalances, PRIORS.imbalance.degrees)

    @cached_property
    def _gradient(self) -> Floats:
        """Half that of the cost, by the constants."""
        own, balance = self._prior_curvatures
        gradient = self.b.transposed_times(self.multipliers) + own * (self.constants - self.laws.centres)
        gradient[self.laws.fluxes] += balance * self._imbalances @ self._imbalance_slopes
        return gradient

    def _normal_equations(self, precision: Precision) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the whitened B, and the lower triangle of half the cost's Hessian."""
        whitened = self.covariance.whiten_slopes(self.b, precision)
        (own, balance), fluxes = self._prior_curvatures, self.laws.fluxes
        hessian = get_blas_funcs("syrk", dtype=precision)(1, whitened[self.changes.shape[1] :].T, lower=1)
        hessian[fluxes, fluxes] += self._imbalance_slopes.T * balance @ self._imbalance_slopes
        np.einsum("ii->i", hessian)[:] += own
        return whitened, hessian

    def _hessian_times(self, step: Floats) -> Floats:
        (own, balance), slopes = self._prior_curvatures, self._imbalance_slopes
        product = self.b.transposed_times(self.covariance.solve(self.b.times(step))) + own * step
        product[self.laws.fluxes] += balance * (slopes @ step[self.laws.fluxes]) @ slopes
        return product

    @cached_property
    def _rough_hessian(self) -> NDArray[Any]:
        precision = np.float32 if len(self.constants) >= _MANY_CONSTANTS else np.float64
        return self._normal_equations(precision)[1]

    def _step(self, damping: Floats) -> Floats | None:
        """Solve the damped normal equations. Conjugate gradients make up for a Hessian in single precision."""
        damped = self._rough_hessian.copy(order="F")
        diagonal, is_rough = np.einsum("ii->i", damped), damped.dtype == np.float32
        diagonal += damping + is_rough * _ROUNDING * diagonal
        factorise, solve = get_lapack_funcs(("potrf", "potrs"), dtype=damped.dtype)
        factor, failed = factorise(damped, lower=1, clean=0, overwrite_a=1)
        if failed:
            return None
        residual = -self._gradient
        direction = solve(factor, residual, lower=1)[0].astype(float)
        if not is_rough:
            return direction
        step, whole = np.zeros_like(direction), residual @ direction
        left = whole
        for _ in range(_MOST_CORRECTIONS):
            product = self._hessian_times(direction) + damping * direction
            length = left / (direction @ product)
            step, residual = step + length * direction, residual - length * product
            correction = solve(factor, residual, lower=1)[0]
            before, left = left, residual @ correction
            if left < _SOLVED * whole:
                return step + correction
            direction = correction + left / before * direction
        return step

    @cached_property
    def _factored(self) -> tuple[Floats, Floats]:
        """The whitened B, and the Hessian's Cholesky factor."""
        whitened, hessian = self._normal_equations(np.float64)
        np.einsum("ii->i", hessian)[:] *= 1 + 1e-9
        return whitened, cholesky(hessian, lower=True, overwrite_a=True, check_finite=False)

    @cached_property
    def absorbed(self) -> tuple[Floats, Floats]:
        """Return the whitened B and the gradient, over the Hessian's factor: what the constants can take up."""
        whitened, factor = self._factored
        both = solve_triangular(factor, np.vstack([whitened, self._gradient]).T, lower=True, check_finite=False)
        return both.T[:-1], both.T[-1]

    @cached_property
    def _leverages(self) -> Floats:
        """The traces behind them are estimated with a few fixed probes."""
        measured = self.courses.measured & ~self.laws.fixed & ~(self.courses.pulsed & self.courses.steady)
        probes = np.random.default_rng(0).choice([-1, 1], (8, *measured.shape)) * measured * np.sqrt(self.variances)
        held = np.mean(
            [(x * self.a.transposed_times(self.covariance.solve(self.a.times(x)))).sum(0) for x in probes], axis=0
        )
        return measured.any(0) - held / measured.sum(0).clip(1)

    def settled(self) -> Fit:
        """Return the fit about the likeliest courses, with the constants as they are."""
        better = Fit(self.laws, self.constants, self.best_changes, self.next_discounts)
        return better if better.cost < np.inf else self

    def stepped(self, damping: float) -> Fit | None:
        stiffness = 1 / self.laws.scales.clip(max=1.5) ** 2
        stiffness[self.laws.parts["pool"]] = 1
        step = self._step(damping * stiffness)
        if step is None or not np.isfinite(step).all():
            return None
        step = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        shift = self.covariance.solve(self.b.times(step))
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
    constants, fluxes = laws.centres.copy(), laws.fluxes
    constants[fluxes] += np.log(speed)
    wanted, hold = constants[fluxes].copy(), 0.3
    for _ in range(15):
        imbalances, slopes = laws.imbalances(constants)
        gradient = slopes.T @ imbalances + hold * (constants[fluxes] - wanted)
        constants[fluxes] -= np.linalg.solve(slopes.T @ slopes + hold * np.eye(len(wanted)), gradient).clip(-2, 2)
    return Fit(laws, constants, laws.courses.changes, np.ones(len(laws.courses.species)))


def afresh(laws: RateLaws, start: Solution, near: Flags) -> Fit:
    """Return a fit in which all that bears on some species starts again, since it may have bent far to no purpose."""
    reset = np.isin(laws.reaction_of, np.flatnonzero(laws.stoichiometry[near].any(0)))
    reset[laws.parts["pool"]] = near
    constants = np.where(reset, laws.centres, laws.start(start.constants))
    return Fit(laws, constants, np.where(near, laws.courses.changes, start.changes), start.discounts)
