import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.linear_response import Priors
from symbio.pathway import load
from symbio.perturbation import perturb
from symbio.perturbation.ensemble import Responses, draw_ensemble
from symbio.perturbation.propagation import ITERATIONS, propagate


def by_species(pathway, reaction, fold=2, **options):
    return {effect.species: effect for effect in perturb(pathway, reaction, fold, **options).effects}


@given(st.floats(0.002, 500), st.integers(0, 4))
def test_large_changes_are_exact_under_first_order_kinetics(build, fold, column):
    pathway = build(feed="-> A", ab="A <-> B", bc="B -> C", ca="C -> A", drain="B ->")
    kinetics = draw_ensemble(pathway, 8, 0, Priors(mass_action=1, imbalance=1e-9)).kinetics
    found = Responses.of(kinetics, np.array([column])).log_folds(fold)[..., 0]
    for forward, backward, logs in zip(kinetics.forward, kinetics.backward, found, strict=True):
        scale = np.where(np.arange(5) == column, fold, 1)
        (feed, ab, bc, ca, drain), ba = forward * scale, (backward * scale)[1]
        levels = np.linalg.solve([[ab, -ba, -ca], [-ab, ba + bc + drain, 0], [0, -bc, ca]], [feed, 0, 0])
        assert logs == pytest.approx(np.log(levels), abs=0.01)


def test_a_fall_in_rate_reverses_the_directions(build):
    pathway = build(feed="-> A", left="A -> B", right="A -> C", lose_b="B ->", lose_c="C ->")
    faster, slower = by_species(pathway, "left", 4), by_species(pathway, "left", 0.25)
    assert [faster[species].verdict for species in "ABC"] == ["down", "up", "down"]
    assert [slower[species].verdict for species in "ABC"] == ["up", "down", "up"]


def test_a_stronger_change_moves_more(build):
    pathway = build(feed="-> A", left="A -> B", right="A -> C", lose_b="B ->", lose_c="C ->")
    unmoved = [by_species(pathway, "left", fold)["C"].p_none for fold in (1.001, 1.1, 2, 100)]
    assert unmoved == sorted(unmoved, reverse=True)
    assert unmoved[0] > 0.95
    assert unmoved[-1] < 0.25


def test_regulators_carry_effects(build):
    pathway = build(a="-> A", lose_a="A ->", b="-> B | A", lose_b="B ->", c="-> C | !A", lose_c="C ->")
    found = by_species(pathway, "a")
    assert (found["B"].verdict, found["C"].verdict) == ("up", "down")


def test_competing_products_share_a_substrate_that_runs_out(build):
    result = perturb(build(ab="A -> B", bc="B -> C", bd="B -> D"), "bc")
    assert [effect.verdict for effect in result.effects[2:]] == ["up", "down"]
    assert any('accumulates: "C", "D"' in note for note in result.notes)


def test_one_reaction_gets_what_it_gets_among_all():
    pathway = load("ecoli_glycolysis")
    every = perturb(pathway)
    assert perturb(pathway, "PK").probabilities[0] == pytest.approx(
        every.probabilities[every.reactions.index("PK")], abs=1e-4
    )
    assert every.probabilities.sum(2) == pytest.approx(1)
    assert all(effect.p_none < 1 or effect.proved == "none" for effect in every.effects)


def test_cofactors_that_nothing_regenerates_are_held(build):
    steps = {"feed": "-> A", "kinase": "A + ATP -> B + ADP", "drain": "B ->"}
    assert list(by_species(build(**steps), "feed")) == ["A", "B"]
    assert "ATP" in by_species(build(**steps, charge="ADP -> ATP"), "feed")
    assert "ATP" in by_species(build(**steps).with_currency(remove=["ATP"]), "feed")


def test_a_pathway_past_the_dense_limit(build):
    steps = {f"R{number}": f"S{number} -> S{number + 1}" for number in range(320)}
    found = by_species(build(feed="-> S0", drain="S320 ->", **steps), "R100", 0.5)
    assert {species: effect.verdict for species, effect in found.items() if effect.proved != "none"} == {"S100": "up"}


def test_propagation_is_the_papers_loop(build):
    pathway = build(f1="A + B -> C", r1="C -> A + B", f2="C -> D + E", r2="D + E -> C", out="E -> A")
    weights = np.random.default_rng(0).uniform(-0.2, 0.2, (5, 1, 20))[:, 0].T
    rises = []
    for draw in weights:
        shift = dict.fromkeys(pathway.species_index, 0.5)
        for iteration in range(1, ITERATIONS + 1):
            squashed = {species: 1 / (1 + math.exp(0.5 - value)) for species, value in shift.items()}
            for reaction, weight in zip(pathway.reactions, draw, strict=True):
                drive = sum(squashed[species] - 0.5 for species, _ in reaction.substrates) + 2 * (reaction.id == "f2")
                for species, amount in reaction.net_changes.items():
                    shift[species] += amount * math.tanh(weight * drive) / math.sqrt(iteration)
        rises.append([value > 0.5 for value in shift.values()])
    found = propagate(pathway, np.array([2]), 100, draws=20, weights=(-0.2, 0.2))
    assert found[0, :, 2] == pytest.approx(np.mean(rises, 0))


def test_propagation_gives_the_papers_first_figure(build):
    pathway = build(f1="A + B -> C", r1="C -> A + B", f2="C -> D + E", r2="D + E -> C")
    for fold, expected in ((100, "down down up up up"), (0.01, "up up down down down")):
        found = by_species(pathway, "f1", fold, method="propagation")
        assert [found[species].verdict for species in "ABCDE"] == expected.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": 1}, "other than 1"),
        ({"fold": -2}, "0.5 halves"),
        ({"fold": math.nan}, "`fold=` is nan"),
        ({"reactions": "Drain"}, 'Did you mean "drain"'),
        ({"reactions": []}, "no reaction to change"),
        ({"method": "guess"}, '`method=` cannot be "guess"'),
    ],
)
def test_bad_options_are_named(chain, options, message):
    with pytest.raises(InputError, match=message):
        perturb(chain, **options)
