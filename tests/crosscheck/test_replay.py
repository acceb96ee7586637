import numpy as np
import pytest

import symbio
from symbio.measurements import Measurements, Series

TIMES = np.array([0, 0.5, 1, 2])


def reaction(name, substrate, product, rate):
    sides = "".join(
        f'<listOf{side}><speciesReference species="{species}"/></listOf{side}>'
        for side, species in (("Reactants", substrate), ("Products", product))
        if species
    )
    law = f'<kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">{rate}</math></kineticLaw>'
    return f'<reaction id="{name}" reversible="false">{sides}{law}</reaction>'


def model(folder, first):
    """A chain of first-order steps, in minutes, that rests at A = B = C = 1."""
    species = "".join(
        f'<species id="{name}" compartment="cell" initialConcentration="{value}"/>'
        for name, value in zip("ABC", (first, 1, 1), strict=True)
    )
    steps = [("in", "", "A", "<cn>1</cn>"), *((f"v{s}", s, p, f"<ci>{s}</ci>") for s, p in ("AB", "BC", ("C", "")))]
    (folder / "model.xml").write_text(
        '<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4"><model id="chain">'
        '<listOfUnitDefinitions><unitDefinition id="time"><listOfUnits><unit kind="second" multiplier="60"/>'
        "</listOfUnits></unitDefinition></listOfUnitDefinitions>"
        '<listOfCompartments><compartment id="cell" size="1"/></listOfCompartments>'
        f"<listOfSpecies>{species}</listOfSpecies>"
        f"<listOfReactions>{''.join(reaction(*step) for step in steps)}</listOfReactions></model></sbml>"
    )
    return symbio.load(folder / "model.xml")


def response(excess, minutes):
    """The closed form of A, B and C after A is raised by `excess`."""
    return 1 + excess * np.exp(-minutes) * np.array([minutes**0, minutes, minutes**2 / 2])


def in_seconds(a, b):
    return Measurements((Series("A", 60 * TIMES, a), Series("B", 60 * TIMES, b)), "s")


def simulated(result):
    return [each.truth.value for each in result.simulated.comparisons]


def test_a_pulse_takes_its_measured_size_and_the_model_s_unit_of_time(tmp_path):
    a, b, c = response(7, TIMES)
    result = symbio.cross_check(model(tmp_path, 1), in_seconds(np.append(1, a[1:]), b), stimulus="A")
    assert result.simulated.experiment == 'a 8-fold pulse of "A" from the steady state'
    assert simulated(result) == pytest.approx(c[1:], rel=1e-3)
    assert result.simulated.fit.fold_error == pytest.approx(1, abs=1e-3)
    differing = [each for each in result.simulated.comparisons if each.truth.way != each.guesses["abduced"].way]
    assert sorted(result.simulated.disagreements) == differing


def test_a_model_that_starts_with_the_pulse_is_run_as_it_is(tmp_path):
    a, b, c = response(7, TIMES)
    result = symbio.cross_check(model(tmp_path, 8), in_seconds(a, b), stimulus="A")
    assert "initial state" in result.simulated.experiment
    assert simulated(result) == pytest.approx(c[1:], rel=1e-3)


def test_the_experiment_may_start_later_in_the_model(tmp_path):
    a, b, c = response(7, TIMES + 1)
    result = symbio.cross_check(model(tmp_path, 8), in_seconds(a, b), start=1)
    assert simulated(result) == pytest.approx(c[1:] / c[0], rel=1e-3)


def test_another_experiment_is_flagged_and_its_disagreements_are_listed(tmp_path, cli):
    model(tmp_path, 1)
    (tmp_path / "data.csv").write_text("time (min),A,B\n0,1,1\n1,9,8\n2,9,9\n")
    words = ["crosscheck", "--pathway", tmp_path / "model.xml", "--data", tmp_path / "data.csv", "--stimulus", "A"]
    run = cli(*words, "--fold", 0.1)
    assert "may not be this experiment" in run.err
    assert "Disagreements (2)" in run.out
    assert cli(*words, "--no-simulate", "--json").json["simulation"] is None
