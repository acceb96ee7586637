import itertools
import math

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from hmmlearn.vhmm import VariationalGaussianHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import digamma, gammaln, logsumexp

from symbio.discretization.hmm import PRIOR_RATE, PRIOR_SHAPE, PRIOR_WEIGHT, Chains, Counts, Fit
from symbio.discretization.passes import log_gamma_and_slope
from symbio.discretization.selection import climb, fit_counts
from tests.oracles.markov_chains import generate

tables = st.lists(
    st.lists(st.floats(-8, 8).map(lambda x: round(x, 3)), min_size=1, max_size=12), min_size=1, max_size=4
)


def spans(chains):
    return list(itertools.starmap(slice, itertools.pairwise(chains.bounds)))


def start(chains, count, seed=0):
    return Counts.of_states(chains, np.random.default_rng(seed).integers(count, size=len(chains.values)), count)


def after_rounds(chains, counts, method, rounds):
    fits = [Fit.after(chains, counts, method)]
    while len(fits) < rounds:
        fits.append(fits[-1].next())
    return fits


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_variational_rounds_on_one_series_are_hmmlearns(count):
    chains = Chains(generate(3, 1, 150)[0])
    counts = start(chains, count)
    peer = VariationalGaussianHMM(count, "diag", n_iter=25, tol=-np.inf, init_params="")
    means, weights, shapes, rates = counts.normal_gamma()
    peer.startprob_prior_, peer.transmat_prior_ = np.full(count, 1 / count), np.full((count, count), 1 / count)
    peer.startprob_posterior_, peer.transmat_posterior_ = (
        counts.moves[0, -1] + 1 / count,
        counts.moves[0, :-1] + 1 / count,
    )
    peer.means_prior_, peer.means_posterior_ = np.zeros((count, 1)), means[:, None]
    peer.beta_prior_, peer.beta_posterior_ = np.full(count, PRIOR_WEIGHT), weights
    peer.dof_prior_, peer.dof_posterior_ = np.full(count, 2 * PRIOR_SHAPE), 2 * shapes
    peer.scale_prior_, peer.scale_posterior_ = np.full((count, 1), 2 * PRIOR_RATE), 2 * rates[:, None]
    peer.fit(chains.values[:, None])

    fits = after_rounds(chains, counts, "vb", 26)
    left_out = len(chains.values) * math.log(2 * math.pi) / 2  # hmmlearn's bound omits the Gaussian's constant
    assert [fit.objective + left_out for fit in fits[:25]] == pytest.approx(list(peer.monitor_.history), abs=1e-7)
    assert fits[25].parameters.means == pytest.approx(peer.means_.ravel(), abs=1e-8)
    assert 1 / fits[25].parameters.precisions == pytest.approx(peer.covars_.ravel(), abs=1e-8)


@given(st.floats(0.01, 1e7))
def test_the_series_for_the_gamma_function_agree_with_scipy(x):
    assert log_gamma_and_slope(x) == pytest.approx((gammaln(x), digamma(x)), rel=1e-12, abs=1e-10)


def plain_model(parameters, series, **options):
    peer = GaussianHMM(len(parameters.means), init_params="", **options)
    peer.startprob_, peer.transmat_ = (
        np.exp(parameters.log_moves[series, -1]),
        np.exp(parameters.log_moves[series, :-1]),
    )
    peer.means_, peer.covars_ = parameters.means[:, None], 1 / parameters.precisions[:, None]
    return peer


def test_map_rounds_on_one_series_are_hmmlearns():
    chains = Chains(generate(3, 1, 150)[0])
    fits = after_rounds(chains, start(chains, 3), "bic", 21)
    priors = {"means_weight": PRIOR_WEIGHT, "covars_prior": 2 * PRIOR_RATE, "covars_weight": 2 * PRIOR_SHAPE}
    peer = plain_model(
        fits[0].parameters, 0, n_iter=20, tol=-np.inf, startprob_prior=4 / 3, transmat_prior=4 / 3, **priors
    )
    peer.fit(chains.values[:, None])
    assert [fit.log_likelihood for fit in fits[:20]] == pytest.approx(list(peer.monitor_.history), abs=1e-7)
    assert np.exp(fits[20].parameters.log_moves[0, :-1]) == pytest.approx(peer.transmat_, abs=1e-8)


def test_each_series_of_a_tied_fit_is_an_hmmlearn_model_with_its_own_transitions():
    logs = generate(3, 4, 80)[0]
    chains = Chains([values[:length] for values, length in zip(logs, (80, 1, 7, 41), strict=True)])
    fit = fit_counts(chains, 3, "cs")[3]
    scored = [
        plain_model(fit.parameters, row).score_samples(chains.values[span, None])
        for row, span in enumerate(spans(chains))
    ]
    assert fit.log_likelihood == pytest.approx(sum(score for score, _ in scored))
    assert fit.shares == pytest.approx(np.concatenate([shares for _, shares in scored]))
    assert not np.allclose(fit.parameters.log_moves[0], fit.parameters.log_moves[3], atol=0.1)


def log_probability_of_path(chains, states, count):
    """Predict each move and value from those before it, by Polya urns and Student's t."""
    total, seen = 0.0, [[] for _ in range(count)]
    for span in spans(chains):
        urns, last = np.full((count + 1, count), 1 / count), count
        for state, value in zip(states[span], chains.values[span], strict=True):
            total += math.log(urns[last, state] / urns[last].sum())
            urns[last, state] += 1
            earlier = np.array(seen[state])
            weight, shape = PRIOR_WEIGHT + len(earlier), PRIOR_SHAPE + len(earlier) / 2
            mean = earlier.sum() / weight
            rate = PRIOR_RATE + (((earlier - mean) ** 2).sum() + PRIOR_WEIGHT * mean**2) / 2
            total += stats.t.logpdf(value, 2 * shape, mean, math.sqrt(rate * (weight + 1) / (shape * weight)))
            seen[state].append(value)
            last = state
    return total


@pytest.mark.parametrize("method", ["vb", "cs"])
def test_scores_bound_the_marginal_likelihood_summed_over_all_paths(method):
    chains = Chains([np.array([0.0, 0.2, 3.0, 3.1]), np.array([2.9, 0.1, -0.1])])
    fits = fit_counts(chains, 2, method)
    for count, fit in fits.items():
        paths = [log_probability_of_path(chains, path, count) for path in itertools.product(range(count), repeat=7)]
        exact = logsumexp(paths) - 7 * math.log(chains.scale)
        # A fit covers one of the orders in which the levels can be numbered.
        assert fit.score <= exact + 1e-9
        assert fit.score == pytest.approx(exact - math.log(math.factorial(count)), abs=0.02)


@given(tables, st.integers(1, 5), st.sampled_from(["vb", "bic"]), st.sampled_from([0.0, 0.03, 1.0]))
def test_the_objective_never_falls(table, count, method, resolution):
    chains = Chains([np.array(values) for values in table], resolution)
    objectives = [fit.objective for fit in after_rounds(chains, start(chains, count), method, 15)]
    assert np.isfinite(objectives).all()
    assert np.diff(objectives).min() > -1e-8


def test_fixed_starts_fit_as_well_as_many_random_ones():
    chains = Chains(generate(5, 20, 20)[0])
    fit = fit_counts(chains, 8, "vb")[5]
    rivals = [climb(Fit.after(chains, start(chains, 5, seed), "vb")).score for seed in range(20)]
    assert fit.score > max(rivals) - 0.1
    assert fit.score > min(rivals) + 10


def test_restarts_never_make_a_fit_worse():
    chains = Chains(np.random.default_rng(3).normal(0, 1, (6, 8)).cumsum(axis=1))
    plain, restarted = fit_counts(chains, 6, "vb"), fit_counts(chains, 6, "vb", restarts=5, seed=1)
    assert all(restarted[count].score >= plain[count].score for count in plain)
