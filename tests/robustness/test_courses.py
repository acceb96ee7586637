from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from symbio.pathway import Pathway, Reaction, Species
from symbio.robustness import predict_robustness
from symbio.robustness.courses import TIMES, Draws
from symbio.robustness.refiner import quantiles


def binding(a, b, reversible=False):
    species = Species("A", initial=a), Species("B", initial=b), Species("AB", initial=0)
    return Pathway("binding", species, (Reaction("bind", (("A", 1), ("B", 1)), (("AB", 1),), reversible),))


def chance(pathway, source, target):
    return predict_robustness(pathway, source, target, explain=False).pairs[0].p_robust


def test_courses_and_their_derivatives_agree_with_scipy():
    """The rate laws are written out here from the draws' parameters."""
    convert = Reaction("convert", (("S", 1),), (("P", 1),), activators=("E",), km=(("S", 4.0),))
    back = Reaction("back", (("P", 1),), (("S", 1),))
    species = Species("S", initial=8), Species("P", initial=0), Species("E", initial=0.5, fixed=True)
    draws = Draws.of(Pathway("cycle", species, (convert, back)), 6)
    (courses,) = draws.courses(np.array([0, 2]))
    for draw, (levels, sensitivities) in enumerate(zip(courses.levels, courses.sensitivities, strict=True)):
        typical, rates, (of_s, of_e, of_p) = draws.typical[draw], draws.rates[draw, 0], draws.saturation[draw]
        assert (1 / of_s - 1) * typical[0] / draws.initial[draw, 0] == pytest.approx(4 / 8)

        def change(_, amounts, draw=draw, typical=typical, rates=rates, saturation=(of_s, of_p, of_e)):
            x = (amounts / typical) ** [1, 1, draws.hill[draw, 1]]
            s, p, e = x / (1 + np.array(saturation) * (x - 1))
            net = rates[0] * s * (e + draws.basal[draw, 1] * (1 - e)) - rates[1] * p
            return [-net, net, 0]

        def run(factors, draw=draw, change=change):
            start = draws.initial[draw] * factors
            return solve_ivp(change, (0, TIMES[-1]), start, "LSODA", TIMES, rtol=1e-9, atol=1e-12).y.T

        exact = run(1)
        slopes = np.stack([np.log(run(1 + 1e-3 * np.eye(3)[row]) / exact) / 1e-3 for row in (0, 2)], 2)
        assert levels * typical == pytest.approx(exact, rel=0.35, abs=0.03 * exact.max())
        large = np.broadcast_to(exact[..., None] > 0.1 * exact.max(), slopes.shape)  # the steps lag behind a decay
        assert sensitivities[large] == pytest.approx(slopes[large], rel=0.3, abs=0.2)
        assert sensitivities[-1] == pytest.approx(slopes[-1], abs=0.02)


def test_a_complex_follows_its_scarcer_partner():
    assert chance(binding(1, 100), "A", "AB") < 0.2
    assert chance(binding(100, 1), "A", "AB") > 0.6


def test_an_enzyme_far_above_its_km_ignores_its_substrate():
    def supplied(km):
        make = Reaction("make", (("S", 1),), (("P", 1),), km=(("S", km),))
        species = Species("S", initial=1, fixed=True), Species("P", initial=1)
        return Pathway("supply", species, (make, Reaction("use", (("P", 1),))))

    assert chance(supplied(100), "S", "P") + 0.3 < chance(supplied(0.01), "S", "P")


def test_the_unit_of_the_amounts_does_not_matter():
    assert chance(binding(2e-6, 3e-6), "A", "AB") == pytest.approx(chance(binding(2, 3), "A", "AB"), abs=1e-3)


def test_zeros_everywhere_are_no_amounts():
    unknown = replace(binding(0, 0), species=(Species("A"), Species("B"), Species("AB")))
    assert predict_robustness(binding(0, 0)).pairs == predict_robustness(unknown).pairs


def test_an_input_at_zero_has_no_robustness(cli, tmp_path):
    pair = predict_robustness(binding(1, 2, reversible=True), "AB", "A").pairs[0]
    assert (pair.p_robust, pair.basis, pair.interval) == (None, "starts at zero", None)
    listed = cli("robustness", "--pathway", "bove_example", "--output", "F", "--labels", "ids").out
    assert [line.split()[0] for line in listed.splitlines() if line.split()[1:2] == ["F"]].count("E") == 0
    assert "start at zero have no robustness: E, F and H" in listed


def test_the_missing_amount_that_decides_a_pair_is_named():
    result = predict_robustness(binding(1, None), "A", "AB")
    (found,) = (one for one in result.unknowns if one.kind == "initial amount")
    assert found.species == "B"
    assert found.robust_if_low > found.robust_if_high + 0.2


def test_no_unknown_of_an_unconnected_reaction_is_named():
    """The bystanders have the shape of the reaction that matters, and all could saturate together with it."""
    steps = [(Reaction(f"make{n}", (("S", 1),), ((f"P{n}", 1),)), Reaction(f"use{n}", ((f"P{n}", 1),))) for n in "012"]
    species = Species("S", initial=1, fixed=True), *(Species(f"P{n}", initial=1) for n in "012")
    unknowns = predict_robustness(Pathway("three", species, sum(steps, ())), "S", "P0").unknowns
    assert ("Km", "S", "make0") in [one[2:5] for one in unknowns]
    assert {one.reaction for one in unknowns} <= {None, "make0", "use0"}


def test_quantiles_of_an_even_spread():
    above = 1 - np.array([[0.5, 0.05, 0.3, 0.7, 0.9, 0.99, 0.9999]])
    assert quantiles(above)[0] == pytest.approx([0.1, 0.5, 0.9])
    assert quantiles(0 * above)[0, 1] == 0
