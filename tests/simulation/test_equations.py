from dataclasses import replace

import libsbml
import numpy as np
import pytest

from symbio.pathway import load
from symbio.simulation import UndeterminedError, robustness_values, simulate

CHAIN = "compartment V = 2; species A in V = 1, B in V = 0.5; k = 0.3; J: A -> 2 B; V * k * A^2; B -> ; B / 4; "
FEATURES = {
    "growth by a rate rule": "V' = 0.2 * V",
    "a size by an assignment rule": "compartment W := 1 + time + A; species C in W = 3, $D in W = 2; C -> A; C * D",
    "an event that halves a size": "at time > 1: V = V / 2",
    "an event in a growing compartment": "V' = 0.2; at time > 1: A = 3, V = 5",
    "a rate rule in a growing compartment": "V' = 0.2; species C in V = 1; C' = A - C",
    "an amount in a growing compartment": "V' = 0.2; substanceOnly species C in V = 1; A -> C; A * C",
    "an event at time 0": "at time >= 0, t0 = false: k = 2 * k, A = A + 1",
    "late events by priority": "at 0.5 after time > 1, priority = 2: k = 1; at 0.5 after time > 1, priority = 1: k = 0",
    "an event that lapses": "at 1 after A < 0.9 && A > 0.8, persistent = false, fromTrigger = false: k = B",
    "a constant trigger": "on = 1; at on > 0, t0 = false: B = 7",
    "a changing stoichiometry": "n = 1; n' = 0.5; -> n A; 0.1",
    "rates of change": "V' = 0.1; x = 0; x' = A; -> B; abs(rateOf(A)) + rateOf(x) + rateOf(k)",
    "an algebraic rule": "species C in V = 1; 0 = C + A - 3; -> B; C",
    "constant conditions": "-> A; piecewise(1, k > 1, log(3, 9 + B), k > 0 && time < 2, root(3, A))",
    "initial assignments": "compartment W = 3 * k; species C in W = A + J; q = C^3; C -> ; q * C",
    "a boundary that is diluted": "V' = 0.2; species $D in V = 2; D -> A; D",
    "a size that an event changes through a rule": "p = 1; compartment W := p; species C in W = 1; at time > 1: p = 4",
    "a catalyst": "species E in V = 2; E + A -> E + B; E * A; E -> ; E / 9",
    "arguments named like species": "function f(A, k) A * k^2 end; -> A; f(k, B)",
    "a flux in a trigger": "at J < 0.3: k = 1",
    "names like the solver's": "species v0 in V = 1, v1 in V = 2; v1 -> v0; v1 / 1",
}


@pytest.fixture
def written(tmp_path):
    pytest.importorskip("antimony")

    def write(text):
        (tmp_path / "toy.ant").write_text(text)
        return load(tmp_path / "toy.ant")

    return write


@pytest.mark.parametrize("feature", FEATURES)
def test_the_equations_run_as_libroadrunner_runs_the_file(written, feature):
    assert_runs_as_the_file(written(CHAIN + FEATURES[feature]))


LOCALS = '<localParameter id="k" value="2"/><localParameter id="V" value="5"/>'
EDITS = {
    "local parameters that hide others": (
        "</kineticLaw>",
        f"<listOfLocalParameters>{LOCALS}</listOfLocalParameters></kineticLaw>",
    ),
    "initial amounts": ("initialConcentration", "initialAmount"),
    "a conversion factor": ('<species id="B"', '<species id="B" conversionFactor="k"'),
    "a point that has a size": ('spatialDimensions="3"', 'spatialDimensions="0"'),
}


@pytest.mark.parametrize("growth", ["", "V' = 0.2"])
@pytest.mark.parametrize("edit", EDITS)
def test_so_does_what_antimony_cannot_say(written, tmp_path, edit, growth):
    text = written(CHAIN + growth).sbml
    assert EDITS[edit][0] in text
    (tmp_path / "toy.xml").write_text(text.replace(*EDITS[edit]))
    assert_runs_as_the_file(load(tmp_path / "toy.xml"))


def assert_runs_as_the_file(pathway):
    import roadrunner

    for amounts in (False, True):
        result = simulate(pathway, until=4, points=4, amounts=amounts)
        runner = roadrunner.RoadRunner(pathway.sbml)
        runner.integrator.relative_tolerance = 1e-10
        expected = runner.simulate(0, 4, 4, [key if amounts else f"[{key}]" for key in result.species])
        assert result.values == pytest.approx(np.array(expected), rel=1e-5, abs=1e-10)


@pytest.mark.parametrize("feature", ["an event at time 0", "late events by priority", "an event that halves a size"])
def test_a_run_leaves_nothing_behind_for_the_next(written, feature):
    pathway = written(CHAIN + FEATURES[feature])
    both, alone = (robustness_values(pathway, inputs, until=1.7).pairs for inputs in (["A", "B"], ["B"]))
    assert both[2:] == alone
    assert 0 < alone[1].r < 1


@pytest.mark.parametrize(
    "size",
    [
        "p = 1; p' = 1; compartment W := p",
        "compartment W = 3 * A",
        "compartment W := 1 + A",
        "V' = 0.1; compartment W := 1 + Z; compartment U := 1 + C; species D in U = 1; D -> Z; D",
    ],
)
@pytest.mark.parametrize("kind", ["species", "substanceOnly species"])
def test_each_run_of_a_sweep_starts_as_the_file_would_with_that_value(written, size, kind):
    import roadrunner

    pathway = written(f"{CHAIN} {size}; {kind} C in W = 2; species Z in V = 4; C -> Z; A * C")
    document = libsbml.readSBMLFromString(pathway.sbml)
    document.getModel().removeInitialAssignment("C")
    document.getModel().getSpecies("C").setInitialConcentration(2)
    pathway, ends = replace(pathway, sbml=libsbml.writeSBMLToString(document)), []
    for start in (1, 0.8, 1.2):
        document.getModel().getSpecies("A").setInitialConcentration(start)
        runner = roadrunner.RoadRunner(libsbml.writeSBMLToString(document))
        ends.append(runner.simulate(0, 1, 2, ["[C]", "[Z]"])[-1])
    found = [pair.r for pair in robustness_values(pathway, ["A"], ["C", "Z"], until=1).pairs]
    assert found == pytest.approx(1 - np.ptp(ends, axis=0) / ends[0] / 0.4, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A = 1; A -> ; k * A", 'no value for "k"'),
        ("A = 1; A -> ; k * A; at time > 1: k = 1", 'no value for "k"'),
        ("A = 1; k = normal(1, 0.1); A -> ; k * A", "random numbers"),
    ],
)
def test_what_cannot_be_simulated_is_named(written, text, message):
    with pytest.raises(UndeterminedError, match=message):
        simulate(written(text))


def test_a_dose_that_is_repeated_for_ever_is_no_steady_state(written):
    pathway = written("A = 1; due = 1; A -> ; A; at time > due: A = A + 1, due = due + 1")
    with pytest.raises(UndeterminedError, match="keeps changing"):
        simulate(pathway, steady_state=True, time_limit=20)
