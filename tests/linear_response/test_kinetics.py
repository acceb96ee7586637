"""The sampler's draws and responses, against SciPy's integrator and matrix exponential."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from symbio.linear_response import Priors, matrices, sample_kinetics, structure
from symbio.pathway import Pathway, Reaction, Species


def reaction(name, substrates, products, **more):
    return Reaction(
        name, *(tuple((s, side.count(s)) for s in dict.fromkeys(side)) for side in (substrates, products)), **more
    )


def pathway_of(species, *reactions, fixed=""):
    return Pathway("toy", tuple(Species(one, fixed=one in fixed) for one in species), reactions)


# An open branch with feedback, which drives a cycle whose sum C + D is conserved.
MIXED = pathway_of(
    "XABCD",
    reaction("feed", "X", "A", inhibitors=("B",)),
    reaction("join", "AA", "B", reversible=True),
    reaction("drain", "B", ""),
    reaction("spill", "A", ""),
    reaction("on", "C", "D", activators=("B",)),
    reaction("off", "D", "C"),
    fixed="X",
)


def integrate(kinetics, start, end, scale=1.0):
    """Follow the first draw's nonlinear rate laws, as the Kinetics class states them."""
    terms, net = kinetics.structure, kinetics.structure.pathway.stoichiometry

    def slopes(_, folds):
        x = folds[terms.term_species]
        divisor = 1 + kinetics.saturation[0] * (x ** kinetics.hill[0] - 1)
        forward, backward = kinetics.forward[0].copy(), kinetics.backward[0].copy()
        np.multiply.at(forward, terms.term_reaction, x ** kinetics.forward_order[0] / divisor)
        np.multiply.at(backward, terms.term_reaction, x ** kinetics.backward_order[0] / divisor)
        return net @ (scale * (forward - backward)) / kinetics.concentrations[0]

    return np.log(solve_ivp(slopes, (0, end), start, "LSODA", rtol=1e-11, atol=1e-13).y[:, -1])


@pytest.mark.parametrize("draw", range(3))
def test_responses_match_small_changes_of_the_nonlinear_system(draw):
    kinetics, step = sample_kinetics(MIXED, 8, priors=Priors(imbalance=1e-12))[[draw]], 1e-5
    for column, nudge in enumerate(np.eye(6)):
        simulated = integrate(kinetics, np.ones(5), 1e5, 1 + step * nudge) / step
        assert kinetics.rate_response()[0, :, column] == pytest.approx(simulated, abs=5e-3, rel=5e-3)
    for column, nudge in enumerate(np.eye(5)):
        simulated = integrate(kinetics, 1 + step * nudge, 1e5) / step
        assert kinetics.initial_response()[0, :, column] == pytest.approx(simulated, abs=5e-3, rel=5e-3)


def test_time_courses_match_the_matrix_exponential():
    kinetics, times = sample_kinetics(MIXED, 16), [0, 0.3, 1, 5]
    exact = np.stack([expm(kinetics.jacobians * time) for time in times], axis=-1)
    assert kinetics.pulse_response(1, times) == pytest.approx(exact[:, :, 1], abs=0.01, rel=0.01)
    assert kinetics.initial_response(1.0) == pytest.approx(exact[..., 2], abs=0.01, rel=0.01)
    assert kinetics.initial_response(0) == pytest.approx(exact[..., 0])


def test_speeding_up_every_reaction_alike_changes_nothing():
    assert sample_kinetics(MIXED, 32, priors=Priors(imbalance=1e-12)).rate_response().sum(2) == pytest.approx(
        0, abs=1e-3
    )


def test_conserved_sums():
    laws = sample_kinetics(MIXED, 4).structure.conservation_laws
    expected = np.array([[1, 0, 0, 0, 0], [0, 0, 0, 0.5**0.5, 0.5**0.5]])
    assert laws.T @ laws == pytest.approx(expected.T @ expected)


def test_a_reservoir_drains_and_a_dead_end_fills_in_proportion():
    kinetics = sample_kinetics(pathway_of("ABC", reaction("first", "A", "B"), reaction("second", "B", "C")))
    assert (np.sign(kinetics.rate_response([0])[..., 0]) == [-1, 1, 1]).all()
    assert np.abs(kinetics.rate_response([0])[:, [0, 2]]).max() < 1.01


def test_a_closed_cycle_without_drive_is_in_detailed_balance():
    cycle = pathway_of("ABC", *(reaction(a + b, a, b, reversible=True) for a, b in ("AB", "BC", "CA")))
    assert np.abs(sample_kinetics(cycle, priors=Priors(detailed_balance=1)).fluxes).max() < 1e-9
    assert np.median(np.abs(sample_kinetics(cycle, priors=Priors(detailed_balance=0)).fluxes)) > 0.1


def test_unstable_draws_are_dropped_or_noted():
    switch = pathway_of("A", reaction("make", "", "A", activators=("A",)), reaction("use", "A", ""))
    assert not sample_kinetics(switch, stable=False).stable.all()
    assert (sample_kinetics(switch).jacobians < 1e-6).all()
    assert "were stable" in sample_kinetics(pathway_of("A", reaction("grow", "A", "AA"))).notes[0]


def test_sparse_and_dense_solves_agree(monkeypatch):
    def answers():
        kinetics = sample_kinetics(MIXED, 8, stable=False)
        return kinetics.forward, kinetics.rate_response(horizon=100), kinetics.pulse_response(1, [0.1, 1])

    dense = answers()
    for module in (structure, matrices):
        monkeypatch.setattr(module, "DENSE_SPECIES", 0)
    for found, expected in zip(answers(), dense, strict=True):
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-9)
    assert "not tested for stability" in sample_kinetics(MIXED, 4).notes[0]


sides = st.text("ABCDE", max_size=3)


@given(st.lists(st.tuples(sides, sides, st.booleans()), max_size=7), st.integers(0, 9))
def test_any_structure_gives_balanced_rates_and_finite_responses(equations, seed):
    reactions = [reaction(f"R{k}", left, right, reversible=both) for k, (left, right, both) in enumerate(equations)]
    pathway = pathway_of("ABCDE", *reactions, fixed="E")
    kinetics = sample_kinetics(pathway, 8, seed=seed, priors=Priors(imbalance=1e-9))
    inner = kinetics.structure.made & kinetics.structure.used
    assert np.abs(kinetics.fluxes @ pathway.stoichiometry[inner].T).max(initial=0) < 0.05
    assert (kinetics.forward > 0).all() and ((kinetics.backward > 0) == kinetics.structure.reversible).all()
    assert np.isfinite(kinetics.rate_response()).all() and np.isfinite(kinetics.initial_response()).all()


def test_the_seed_decides_the_draws():
    first, again, other = (sample_kinetics(MIXED, 8, seed=seed).jacobians for seed in (1, 1, 2))
    assert (first == again).all() and not np.allclose(first, other)


@given(st.integers(1, 60), st.floats(0, 0.6), st.integers(0, 9))
def test_the_sparse_inverse_is_the_dense_one(size, density, seed):
    random = np.random.default_rng(seed)
    links = np.triu(random.normal(size=(size, size)) * (random.random((size, size)) < density), 1)
    links += links.T
    diagonal, places = np.abs(links).sum(1) + 0.1, np.nonzero(links)
    expected = np.linalg.inv(links + np.diag(diagonal))
    assert matrices.symmetric_inverse(diagonal, *places, links[places]) == pytest.approx(expected, abs=1e-5)
