"""Proofs against integration of random nonlinear kinetics, which shares no code with them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import odeint

from symbio.linear_response import Structure
from symbio.pathway import Pathway, Reaction, Species
from symbio.perturbation import perturb, proofs


def proved(pathway, fold=2, claim="if_settled"):
    return {effect[:2]: getattr(effect, claim) for effect in perturb(pathway, fold=fold, draws=8).effects}


def random_pathway(random):
    """Return a network in which every species is made and used: a ring or a chain, with extras."""
    names = [f"S{number}" for number in range(random.integers(3, 6))]
    path = [*names, names[0]] if random.random() < 0.4 else [None, *names, None]
    sides = [([a] * bool(a), [b] * bool(b)) for a, b in pairwise(path)]
    sides += [([a], [b]) for a, b in (random.choice(names, 2, replace=False) for _ in range(random.integers(3)))]
    if random.random() < 0.5:
        left, right = sides[random.integers(len(sides))]
        left.append("X")
        right.append("Y")
        sides.append((["Y"], ["X"]))
        names += ["X", "Y"]
    reactions = [
        Reaction(
            f"R{number}",
            *(tuple((name, 1) for name in side) for side in pair),
            reversible=all(pair) and random.random() < 0.25,
            activators=tuple(random.choice(names, int(random.random() < 0.1))),
            inhibitors=tuple(random.choice(names, int(random.random() < 0.15))),
        )
        for number, pair in enumerate(sides)
    ]
    return Pathway("random", tuple(map(Species, names)), tuple(reactions))


def integrated(pathway, random, fold):
    """Return [reaction, species] log fold changes under random monotone rate laws, or NaN where nothing settles."""
    index, shape = pathway.species_index, (2, len(pathway.reactions), len(pathway.species))
    orders, constants = np.zeros(shape), random.lognormal(0, 0.7, shape[:2])
    for row, reaction in enumerate(pathway.reactions):
        constants[1, row] *= reaction.reversible
        for way, side in enumerate((reaction.substrates, reaction.products)):
            orders[way, row, [index[name] for name, _ in side]] += random.uniform(0.7, 1.5, len(side))
        orders[:, row, [index[name] for name in reaction.activators]] += 0.3
        orders[:, row, [index[name] for name in reaction.inhibitors]] -= 0.3

    def settle(scale):
        def change(levels, _):
            logs = np.log(levels.clip(1e-30))
            forward, backward = scale * constants * np.exp(orders @ logs + orders**2 @ np.log1p(levels.clip(0)) / 5)
            return pathway.stoichiometry @ (forward - backward)

        *_, late, last = odeint(change, np.ones(shape[2]), [0, 1e4, 1e5], rtol=1e-9, atol=1e-12)
        return np.log(last) if last.min() > 1e-6 and np.allclose(late, last, rtol=1e-6) else last * np.nan

    return np.array([settle(1 + (fold - 1) * row) for row in np.eye(shape[1])]) - settle(1)


@pytest.mark.filterwarnings("ignore::scipy.integrate.ODEintWarning")
def test_no_kinetics_contradict_a_proof_and_no_zero_is_missed():
    random, zeros, directions = np.random.default_rng(0), 0, 0
    for fold in (3, 0.4) * 12:
        pathway = random_pathway(random)
        asked = Structure.of(pathway), np.arange(len(pathway.reactions))
        never = (proofs.never(*asked) | proofs.not_if_settled(*asked))[..., :: 1 if fold > 1 else -1]
        changes = integrated(pathway, random, fold)
        settled = np.isfinite(changes)
        assert not (never[..., 0] & (changes < -1e-6) | never[..., 1] & (changes > 1e-6)).any()
        assert np.array_equal(never.all(2)[settled], np.abs(changes[settled]) < 1e-7)
        zeros, directions = zeros + never.all(2)[settled].sum(), directions + (never.sum(2) == 1)[settled].sum()
    assert zeros > 50
    assert directions > 100


def test_an_irreversible_step_moves_only_its_substrate(chain):
    found = proved(chain)
    assert [found["bc", species] for species in "ABCD"] == ["none", "not up", "none", "none"]
    assert {found["feed", species] for species in "ABCD"} == {"not down"}
    assert proved(chain, 0.5)["bc", "B"] == "not down"


def test_a_conserved_total_ties_two_forms(build):
    found = proved(build(on="A -> B", off="B -> A"))
    assert (found["on", "A"], found["on", "B"]) == ("not up", "not down")


def test_a_reaction_at_equilibrium_has_no_effect(build):
    found = proved(build(feed="-> A", drain="A ->", store="A <-> B"))
    assert (found["store", "A"], found["store", "B"]) == ("none", "none")


def test_a_reversible_step_that_can_run_either_way_has_no_direction(build):
    found = proved(build(a="-> A", b="-> B", ab="A <-> B", lose_a="A ->", lose_b="B ->"))
    assert found["ab", "A"] is None
    assert found["a", "B"] == "not down"


def test_decimal_coefficients_cancel_exactly(build):
    pathway = build(make="-> A + B", use="A + B ->", back="A + B -> C", lose="C ->")
    amounts = (("A", 0.1), ("B", 0.3)), (("A", 0.7), ("B", 2.1)), (("A", 1), ("B", 3))
    make, use, back, lose = pathway.reactions
    reactions = replace(make, products=amounts[0]), replace(use, substrates=amounts[1])
    found = proved(replace(pathway, reactions=(*reactions, replace(back, substrates=amounts[2]), lose)))
    assert (found["lose", "A"], found["make", "A"], found["make", "B"]) == ("none", "not down", "not down")


def test_only_what_needs_no_steady_state_is_called_proved(chain):
    """If `bc` saturates, B piles up for ever and C falls."""
    found = proved(chain, 0.1, "proved")
    assert [found["bc", species] for species in "ABCD"] == ["none", "not down", None, None]
    assert {found["feed", species] for species in "ABCD"} == {"not up"}


def test_a_knock_out_is_not_held_harmless_downstream(chain):
    found = proved(chain, 0)
    assert (found["bc", "A"], found["bc", "C"]) == ("none", None)


def test_nothing_is_claimed_of_an_epidemic_that_dies_out(awkward):
    effects = perturb(awkward / "wrong_answers/sirv.txt", "infV").effects
    assert {(effect.proved, effect.if_settled) for effect in effects} == {(None, None)}
