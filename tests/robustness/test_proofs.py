from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from symbio.pathway import Pathway, Reaction, Species, load
from symbio.robustness import predict_robustness
from symbio.robustness.proofs import absolutely_robust, conserved_totals
from symbio.simulation import robustness_values

ENVZ_OMPR = ["XD>X", "X>XD", "X>XT", "XT>X", "XT>Xp", "Xp+Y>XpY", "XpY>Xp+Y", "XpY>X+Yp"]
ENVZ_OMPR += ["XD+Yp>XDYp", "XDYp>XD+Yp", "XDYp>XD+Y"]


def network(*steps):
    def side(text):
        names = list(filter(None, text.split("+")))
        return tuple((name, names.count(name)) for name in dict.fromkeys(names))

    reactions = tuple(Reaction(step, *map(side, step.split(">"))) for step in steps)
    ids = dict.fromkeys(key for reaction in reactions for key in reaction.participants)
    return Pathway("network", tuple(map(Species, ids)), reactions)


def proved(pathway):
    return {pathway.species[row].id for row in absolutely_robust(pathway)}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["A+B>B+B", "B>A"], {"A"}),
        (ENVZ_OMPR, {"Yp"}),
        ([">A", "A>B", "B>"], {"A", "B"}),
        (["A>B", "B>A"], set()),
        (["A+B>B+B", "B>"], set()),
        (["E+S>ES", "ES>E+S", "ES>E+P", "F+P>FP", "FP>F+P", "FP>F+S"], set()),
    ],
)
def test_absolute_robustness_is_what_simulation_shows(steps, expected):
    pathway, random = network(*steps), np.random.default_rng(0)
    assert proved(pathway) == expected
    orders = np.array([[dict(one.substrates).get(s.id, 0) for s in pathway.species] for one in pathway.reactions])
    constants = random.uniform(0.5, 2, len(steps))

    def end(start):
        def change(_, x):
            return pathway.stoichiometry @ (constants * (x**orders).prod(1))

        return solve_ivp(change, (0, 2000), start, "LSODA", rtol=1e-8, atol=1e-10).y[:, -1]

    first, second = map(end, random.uniform(5, 20, (2, len(pathway.species))))
    if min(first.min(), second.min()) > 1e-6:
        assert {
            s.id for s, a, b in zip(pathway.species, first, second, strict=True) if abs(a / b - 1) < 1e-4
        } == expected


def test_a_proof_names_its_assumptions_and_an_inhibitor_voids_it():
    pathway = network("A+B>B+B", "B>A")
    result = predict_robustness(pathway, "B")
    assert [pair.proof for pair in result.pairs] == ["absolute robustness", None]
    assert any("mass action" in note for note in result.notes)
    assert not proved(
        replace(pathway, reactions=(pathway.reactions[0], replace(pathway.reactions[1], inhibitors=("A",))))
    )


def test_an_activator_is_a_catalyst():
    grow = Reaction("grow", (("A", 1),), (("B", 1),), activators=("B",))
    assert proved(Pathway("toy", (Species("A"), Species("B")), (grow, Reaction("back", (("B", 1),), (("A", 1),))))) == {
        "A"
    }


def test_a_catalyst_that_no_reaction_changes_moves_the_steady_state():
    """The steady level of A is k1 E / k2."""
    pairs = predict_robustness(network("E>E+A", "A>"), outputs="A").pairs
    assert {pair.input: pair.proof for pair in pairs} == {"E": None, "A": "absolute robustness"}


def test_concentrations_in_two_compartments_give_no_shares():
    species = Species("A", compartment="cell", initial=1), Species("B", compartment="medium", initial=3)
    assert conserved_totals(replace(network("A>B"), species=species), [0]) == (({"A": 1, "B": 1}, None),)


def test_totals_count_each_member_and_leave_out_open_species():
    pathway = network("M+M>D", "D>M+M", ">A", "A>")
    assert [total.members for total in conserved_totals(pathway, range(3))] == [{"M": 1, "D": 2}]


def test_simulation_obeys_the_bound_of_each_total():
    pathway = load("bove_example")
    simulated = {pair[:2]: pair.r for pair in robustness_values(pathway).pairs}
    totals = predict_robustness(pathway, explain=False).totals
    assert sorted("".join(total.members) for total in totals) == ["AB", "CEF", "DEF", "GH"]
    for total in totals:
        for source, share in total.shares.items():
            values = [simulated[source, member] for member in total.members if simulated[source, member] is not None]
            assert not share or min(values) <= 1 - share + 1e-3
