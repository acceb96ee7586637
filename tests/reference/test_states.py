from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from symbio.pathway import Reaction, Species, load, with_fluxes, with_medium
from symbio.reference.conversions import Conversions
from symbio.reference.orientation import oriented
from symbio.reference.programme import Programme, cheapest
from symbio.reference.states import reference_state

BRANCHES = """
up: X -> A
main: A -> B
around: A -> C
back: C <-> B
grow: B ->
fixed: X
"""


@pytest.fixture
def branches(tmp_path):
    (tmp_path / "branches.txt").write_text(BRANCHES)
    return load(tmp_path / "branches.txt")


@pytest.fixture
def core(public):
    return load(public / "genome_scale/e_coli_core.xml")


def edited(pathway, **changes):
    return replace(pathway, reactions=tuple(changes.get(one.id, lambda r: r)(one) for one in pathway.reactions))


def growing(pathway):
    return edited(pathway, up=lambda r: r.with_bounds(0, 10), grow=lambda r: replace(r, objective=1))


def rewritten(pathway):
    reactions = tuple(one.turned() if one.reversible else one for one in pathway.reactions[::-1])
    return replace(pathway, species=pathway.species[::-1], reactions=reactions)


def flux(pathway, state, name):
    return state.fluxes[:, pathway.reaction_index[pathway.get_reaction(name).id]]


def test_growth_is_balanced_bounded_and_near_cobrapys_optimum(core):
    state, (lower, upper) = reference_state(core), core.flux_bounds
    assert state.basis == "growth"
    assert np.abs(core.stoichiometry @ state.fluxes.T).max() < 1e-6
    assert ((lower - 1e-6 <= state.fluxes) & (state.fluxes <= upper + 1e-6)).all()
    shares = flux(core, state, *core.objective) / 0.873922  # what COBRApy's optimize() gives
    assert 0.7 <= shares.min() < 0.8 < 0.9 < shares.max() <= 0.98
    assert len({tuple(row) for row in state.fluxes != 0}) > 5
    assert "D-Glucose" in state.notes[0]


def test_the_medium_decides_which_way_glycolysis_runs(core):
    on_acetate = with_medium(core, {"acetate": 10})
    assert (flux(core, reference_state(core), "ENO") > 0).all()
    assert (flux(core, reference_state(on_acetate), "ENO") < 0).all()


def test_a_medium_that_allows_no_growth_is_said_to(core):
    starved = edited(core, R_EX_glc__D_e=lambda r: r.with_bounds(0, 1000))
    assert "objective cannot be met" in reference_state(starved).notes[0]


def test_bounds_that_no_steady_state_meets_are_relaxed_and_said_to_be(branches):
    state = reference_state(edited(growing(branches), main=lambda r: r.with_bounds(20, 30)))
    assert state.basis == "growth"
    assert "least fluxes" in state.notes[-1]


def test_a_large_bound_counts_where_nothing_else_limits_growth(branches):
    state = reference_state(edited(growing(branches), up=lambda r: r.with_bounds(0, 5000)))
    assert state.basis == "growth"
    assert 3500 < flux(branches, state, "grow").min() < flux(branches, state, "grow").max() < 4900


def test_a_model_with_no_objective_burns_its_medium(core):
    idle = replace(core, reactions=tuple(replace(one, objective=0) for one in core.reactions))
    state = reference_state(idle)
    assert state.basis == "diet"
    assert flux(core, state, "EX_co2_e").mean() > -4 * flux(core, state, "EX_glc__D_e").mean()
    assert (flux(core, state, "EX_glc__D_e") < 0).all()


def test_a_longer_route_is_used_less_often_but_not_never(branches):
    state = reference_state(growing(branches))
    assert 0 < (flux(branches, state, "around") > 0).mean() < (flux(branches, state, "main") > 0).mean()


def test_a_step_far_uphill_is_avoided(branches):
    state = reference_state(edited(growing(branches), main=lambda r: replace(r, gibbs=300)))
    assert not flux(branches, state, "main").any()


def test_given_fluxes_are_kept_or_else_named(branches):
    state = reference_state(with_fluxes(branches, {"up": 10, "main": 3}))
    assert state.fluxes == pytest.approx(np.tile([10, 3, 7, 7, 10], (len(state.fluxes), 1)))
    assert "do not balance" in reference_state(with_fluxes(branches, {"up": 10, "grow": 3})).notes[-1]


@pytest.mark.parametrize("name", ["ecoli_glycolysis", "yeast_glycolysis"])
def test_order_and_writing_do_not_change_the_states(name):
    pathway = load(name)
    state, signs = reference_state(pathway), [-1 if one.reversible else 1 for one in pathway.reactions]
    assert state.basis == "structure"
    assert state.fluxes.any(0).all()
    assert reference_state(rewritten(pathway)).fluxes[:, ::-1] * signs == pytest.approx(state.fluxes)


def test_a_pathway_whose_structure_settles_every_direction_has_one_standard_form():
    pathway = load("yeast_glycolysis")
    standard = oriented(pathway)
    assert not standard.open
    assert standard.pathway.get_reaction("GPD").net_changes["glyc3p"] == 1
    assert oriented(rewritten(pathway)).pathway == standard.pathway


def test_an_open_direction_stays_as_written_until_an_energy_settles_it(tmp_path):
    (tmp_path / "two.txt").write_text("a: -> A\nb: -> B\nba: B <-> A\nlose_a: A ->\nlose_b: B ->\n")
    pathway = load(tmp_path / "two.txt")
    assert (oriented(pathway).open, oriented(pathway).pathway.get_reaction("ba").products) == (("ba",), (("A", 1),))
    assert '"ba"' in oriented(pathway).notes[0]
    uphill = oriented(edited(pathway, ba=lambda r: replace(r, gibbs=15)))
    assert (uphill.open, uphill.pathway.get_reaction("ba").products) == ((), (("B", 1),))


def test_atoms_are_followed_past_a_carrier(core):
    found = Conversions.of(core)
    pairs = {
        (found.compounds[a][0], found.compounds[b][0]): (given, received)
        for reaction, a, b, given, received in zip(*found.pairs, *found.shares, strict=True)
        if reaction == core.reaction_index["R_CS"]
    }
    given, received = pairs["M_accoa_c", "M_cit_c"]
    assert given == pytest.approx(1)
    assert received == pytest.approx(1 / 3, abs=0.08)
    assert pairs["M_oaa_c", "M_cit_c"][0] == pytest.approx(1)
    assert ("M_oaa_c", "M_coa_c") not in pairs


def test_minerals_with_no_formula_are_not_burnt(core):
    bare = tuple(replace(one, formula="") for one in core.species)
    iron = Reaction("EX_fe2_e", (("fe2_e", 1),)).with_bounds(-10, 10)
    reactions = (*(replace(one, objective=0) for one in core.reactions), iron, Reaction("rust", (("fe2_e", 1),)))
    pathway = replace(core, species=(*bare, Species("fe2_e")), reactions=reactions)
    assert not flux(pathway, reference_state(pathway), "rust").any()


@given(st.integers(0, 10_000))
def test_lumped_programmes_cost_what_scipy_finds_for_the_whole(seed):
    random, (size, count) = np.random.default_rng(seed), (40, 75)
    net = np.zeros((size, count))
    for column in range(count):
        rows = random.choice(size, random.integers(1, 4), replace=False)
        net[rows, column] = random.choice([0.5, 1, 2], len(rows)) * [-1, 1, 1][: len(rows)]
    lower, upper = np.where(random.random(count) < 0.6, -1000.0, 0), np.where(np.arange(count) < 3, 2.0, 1000)
    blank = Programme(sparse.csc_array(net), lower, upper, None, *np.zeros((2, count)), np.full((2, size), np.inf))
    programmes = [
        replace(blank, costs=random.lognormal(0, 1, (2, count))).wishing([2, 3], random.normal(0, scale, 2), 500)
        for scale in (3, 3, 3000 if seed % 2 else 3)
    ]
    for one, fluxes in zip(programmes, cheapest(programmes), strict=True):
        # The unknowns are forward and backward fluxes, and how far each wish is missed on either side.
        same = np.eye(count)
        rows = np.block([[net, -net, 0 * net, 0 * net], [same, -same, same, -same]])
        limits = [(0, most) for most in (*upper, *-lower, *[None] * 2 * count)]
        costs, sums = np.r_[one.costs.ravel(), one.penalties, one.penalties], np.r_[np.zeros(size), one.wishes]
        paid = (one.costs * np.clip([fluxes, -fluxes], 0, None)).sum() + one.penalties @ np.abs(fluxes - one.wishes)
        assert paid == pytest.approx(linprog(costs, A_eq=rows, b_eq=sums, bounds=limits).fun)
        assert np.abs(net @ fluxes).max() < 1e-6
