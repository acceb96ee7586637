"""The numerical core, against finite differences, dense algebra, SciPy's integrator and brute force."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad, solve_ivp

from experiments.training.simulate_feedforward import SPECIES, TIMES, course
from symbio.mechanisms import fitting
from symbio.mechanisms.courses import MOST_TIMES, Condition, Samples, on_grid
from symbio.mechanisms.design import _simulated
from symbio.mechanisms.fitting import Fit, from_scratch, improve
from symbio.mechanisms.held_out import held_out_errors
from symbio.mechanisms.mechanism import Mechanism
from symbio.mechanisms.rate_laws import RateLaws
from symbio.mechanisms.screening import Places, Screen, _evidence


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_derivatives_of_the_rates_match_finite_differences(fit, seed):
    hypothesis = fit.laws.hypothesis.adding(Mechanism("inhibitor", "PGI", "pyr"))
    laws = RateLaws(hypothesis.adding(Mechanism("enzyme_down", "ENO", condition="glucose pulse")), fit.laws.setting)
    random, h = np.random.default_rng(seed), 1e-6
    constants, changes = laws.centres + random.normal(0, 0.5, len(laws.keys)), random.normal(0, 1, fit.changes.shape)

    def net(constants, changes):
        return laws.rates(constants, changes)[0].net - laws.resting(constants).net

    rates = laws.rates(constants, changes)
    analytic = laws.by_constants(constants, *rates)
    for column in np.flatnonzero(laws.reaction_of >= 0):
        step = h * np.eye(len(constants))[column]
        slopes = (net(constants + step, changes) - net(constants - step, changes)) / (2 * h)
        assert analytic[:, column] == pytest.approx(slopes[:, laws.reaction_of[column]], rel=1e-4, abs=1e-7)
    direction = random.normal(0, 1, changes.shape)
    slopes = (net(constants, changes + h * direction) - net(constants, changes - h * direction)) / (2 * h)
    analytic = (laws.by_changes(constants, *rates) @ direction[:, :, None])[:, :, 0]
    assert analytic == pytest.approx(slopes @ laws.effects(constants).T, rel=1e-4, abs=1e-6)


def test_the_banded_factor_matches_dense_algebra(fit):
    span = fit.courses.spans[1]
    a = fit.a.columns(span, np.ones(fit.changes[span].shape, bool)).reshape(fit.changes[span].size, -1)
    s = a * fit.variances[span].ravel() @ a.T + np.diag(fit.step_variances[span].ravel())
    x = np.random.default_rng(0).normal(size=fit.changes.shape)
    assert fit.a.times(x)[span].ravel() == pytest.approx(a @ x[span].ravel())
    assert fit.covariance.solve(x)[span].ravel() == pytest.approx(np.linalg.solve(s, x[span].ravel()), rel=1e-4)
    whitened = fit.covariance.whiten(x[span, :, None], span.start).ravel()
    assert whitened == pytest.approx(np.linalg.solve(np.linalg.cholesky(s), x[span].ravel()), rel=1e-4)


def test_a_step_in_single_precision_is_corrected_to_that_in_double(fit, monkeypatch):
    def step():
        return from_scratch(fit.laws).stepped(1.0).constants - from_scratch(fit.laws).constants

    exact = step()
    monkeypatch.setattr(fitting, "_MANY_CONSTANTS", 0)
    assert step() == pytest.approx(exact, abs=1e-4) and np.abs(exact).max() > 0.1
    monkeypatch.setattr(fitting, "_MOST_CORRECTIONS", 1)
    monkeypatch.setattr(fitting, "_ROUNDING", 1e-3)
    assert step() != pytest.approx(exact, abs=1e-4)


def test_the_step_equations_agree_with_an_integrator(fit):
    times, known = np.geomspace(1, 100, 12), fit.courses
    pulse = Condition("", "pep", {"pep": Samples(times, np.full(12, np.log(5)))})
    grid = on_grid(known.species, [pulse], known.noise, steady=False)
    ours, laws, constants = _simulated(fit.laws, fit.named_constants, grid), fit.laws, fit.constants

    def speeds(_, folds):
        rates = laws.rates(constants, np.tile(np.log(folds), (len(known.times), 1)))[0].net[0]
        return laws.effects(constants) @ (rates - laws.resting(constants).net)

    exact = np.log(solve_ivp(speeds, (0, 100), np.exp(ours[0]), "LSODA", grid.times, rtol=1e-6).y.T)
    assert np.abs(exact).max() > 1
    assert np.abs(ours - exact).max() < 0.06


def test_the_courses_of_unmeasured_species_are_recovered(fit):
    span, truth = fit.courses.spans[0], np.log(course(np.array([5.0, 1, 1])))
    assert fit.courses.conditions[0] == "glucose pulse"
    for key in ("f6p", "pg3"):
        fitted = np.interp(TIMES, fit.courses.times[span], fit.changes[span, fit.courses.index[key]])
        true = truth[SPECIES.index(key)] - truth[SPECIES.index(key), 0]
        assert np.corrcoef(fitted, true)[0, 1] > 0.9


def test_the_held_out_error_is_what_fitting_again_gives(fit):
    courses, errors = fit.courses, held_out_errors(fit)
    closed, refitted = [], []
    for name, span in zip(courses.conditions, courses.spans, strict=True):
        for key in ("g6p", "pep", "pyr"):
            row, counts = courses.index[key], courses.counts.copy()
            counts[span, row] = 0
            laws = RateLaws(fit.laws.hypothesis, replace(fit.laws.setting, courses=replace(courses, counts=counts)))
            again = improve(Fit.at(laws, fit.solution()), 20, enough=0.01)
            predicted = again.best_changes[span, row] + again.solution().constants["baseline", key]
            refitted.append(np.abs(predicted - courses.changes[span, row])[courses.measured[span, row]].mean())
            closed.append(errors[name, key])
    assert np.median(np.abs(np.log(np.divide(closed, refitted)))) < 0.15


@pytest.mark.parametrize("precision, pull", [(0, 0), (4, 5), (30, -20)])
def test_the_screens_bayes_factor_is_the_integral_over_strengths(precision, pull):
    def integrand(x):
        prior = sum(2 * p / np.sqrt(2 * np.pi) / s * np.exp(-((x / s) ** 2) / 2) for p, s in ((0.85, 0.7), (0.15, 5)))
        return prior * np.exp(pull * x - precision * x**2 / 2)

    found = _evidence(np.array(precision, float), np.array(pull, float), np.array(5.0))
    assert found == pytest.approx(np.log(quad(integrand, 0, 60, points=[0.1, 1])[0]), abs=1e-6)


def test_the_screen_of_new_reactions_is_that_of_their_effects_by_dense_algebra(fit):
    species, screen = fit.courses.species, Screen(fit)
    places = Places.of([Mechanism.conversion(s, p) for s in species[::3] for p in (*species[1::3], None)], fit.laws)
    effects = np.array([screen._effect(*place) * fit.steps for place in zip(*places, strict=True)])
    whitened, (absorbed, gradient) = fit.covariance.whiten(effects.transpose(1, 2, 0)), fit.absorbed
    taken = whitened.T @ absorbed
    precisions = (whitened**2).sum(0) - (taken**2).sum(1)
    pulls = (effects * fit.multipliers).sum((1, 2)) - taken @ gradient
    assert screen.log_bayes_factors(places) == pytest.approx(_evidence(precisions, pulls, np.array(50.0)), abs=1e-3)


@given(st.lists(st.floats(1e-3, 1e4), min_size=1, max_size=200, unique=True))
def test_any_times_give_a_grid_that_keeps_every_measurement(times):
    samples = Samples(np.sort(times), np.ones(len(times)))
    grid = on_grid(["a"], [Condition("", None, {"a": samples})], np.ones(1), steady=False)
    assert grid.counts.sum() == len(times)
    assert grid.measured.sum() <= MOST_TIMES
    assert grid.changes[grid.measured] == pytest.approx(1)
    a, b, _ = grid.formula
    assert (1 + a + b)[1:] == pytest.approx(0, abs=1e-9)
