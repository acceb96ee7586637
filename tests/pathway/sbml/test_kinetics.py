import libsbml
import pytest

from symbio.errors import InputError
from symbio.pathway import load
from symbio.pathway.summary import equation


@pytest.mark.parametrize(
    ("law", "expected", "activators", "inhibitors", "km"),
    [
        ("3*A", "A -> P", "", "", {}),
        ("3*A - 1e-9*P", "A <-> P", "", "", {}),
        ("3*A - 0*P", "A -> P", "", "", {}),
        ("-3*P", "P -> A", "", "", {}),
        ("E*A/(0.3 + A)", "A -> P", "E", "", {"A": 0.3}),
        ("A/(0.3*(1 + P/2) + A)", "A -> P", "", "P", {"A": 0.3}),
        ("A/(0.3 + A*(1 + I/2))", "A -> P", "", "I", {"A": 0.3}),
        ("E*(A - P/1e-3)/(0.3*(1 + P/7 + I) + A)", "A <-> P", "E", "I", {"A": 0.3, "P": 7}),
        ("A^4/(16 + A^4)", "A -> P", "", "", {"A": 2}),
        ("A/(3 + A + A^2/50)", "A -> P", "", "", {"A": 3}),
        ("A/(0.01 + A + A^2/0.5)", "A -> P", "", "A", {"A": 0.01}),
        ("A/(2e-9 + A)", "A -> P", "", "", {"A": 2e-9}),
        ("A*P", "A -> P", "P", "", {}),
        ("piecewise(A, E > 500, 0)", "A -> P", "E", "", {}),
        ("A*piecewise(1/I, time > 60, 1)", "A -> P", "", "I", {}),
        ("piecewise(A, time > 60, 0) - P", "A <-> P", "", "", {}),
        ("A*(1000 - time)", "A -> P", "", "", {}),
        ("A*exp(-I)*log(1 + sqrt(E))*tanh(B)", "A -> P", "EB", "I", {}),
    ],
)
def test_what_a_law_says(model, law, expected, activators, inhibitors, km):
    model.react("A", "P", law)
    (reaction,) = model.load().reactions
    assert equation(reaction) == expected
    assert (set(reaction.activators), set(reaction.inhibitors)) == (set(activators), set(inhibitors))
    assert dict(reaction.km) == pytest.approx(km, rel=1e-3)


@pytest.mark.parametrize("law", ["A*B/(5*0.7 + 0.7*A + 0.2*B + A*B)", "A*B/(0.7*A + 0.2*B + A*B)"])
def test_km_of_two_substrates_is_at_saturation_of_the_other(model, law):
    model.react("AB", "PQ", law)
    assert model.load().reactions[0].km == (("A", 0.2), ("B", 0.7))


def test_functions_rules_and_local_parameters(model):
    model.add("FunctionDefinition", "lambda(B, A, B/(A + B))", id="saturation")
    model.add("Parameter", id="Km", value=99)
    model.add("Parameter", id="activity", constant=False)
    model.add("AssignmentRule", "1/(1 + I)", variable="activity")
    model.add("AssignmentRule", "10 - Q", variable="B")
    model.react("A", "P", "activity*B*saturation(A, Km*Q0)", modifiers="EB", Km=0.25, Q0=2)
    pathway = model.load()
    (reaction,) = pathway.reactions
    assert (reaction.activators, reaction.inhibitors, reaction.km) == ((), ("I", "Q"), (("A", 0.5),))
    assert [species.id for species in pathway.species if species.fixed] == ["B"]
    assert "Declared modifiers with no effect on the rate, left out: E in R1." in pathway.notes
    assert any("replaced" in note and "B in R1" in note for note in pathway.notes)


def test_a_parameter_that_an_event_switches_on(model):
    model.add("Parameter", id="dose", value=0, constant=False)
    model.add("Event").createTrigger().setMath(libsbml.parseL3Formula("time > 5"))
    model.add("EventAssignment", "2", variable="dose")
    model.react("A", "P", "A/(1 + dose*I)")
    pathway = model.load()
    assert pathway.reactions[0].inhibitors == ("I",)
    assert "Events are not carried. They change: dose." in pathway.notes


def test_a_reaction_that_is_switched_off_keeps_its_structure(model):
    model.react("A", "P", "k*E*A", k=0)
    pathway = model.load()
    assert (equation(pathway.reactions[0]), pathway.reactions[0].activators) == ("A -> P", ("E",))
    assert "always zero" in pathway.notes[0]


def test_rate_rules_become_reactions(model):
    for name in ("k", "d", "x"):
        model.add("Parameter", id=name, value=1, constant=name != "x")
    model.add("RateRule", "d/(1 + x) - 2*k*A*E", variable="A")
    model.add("RateRule", "E*A*k - d*P/(0.4 + P)", variable="P")
    model.add("RateRule", "(P - x)/k", variable="x")
    pathway = model.load()
    assert {r.id: (equation(r), r.activators, r.inhibitors, r.km) for r in pathway.reactions} == {
        "A_production": ("-> A", (), ("x",), ()),
        "A_to_P": ("2 A -> P", ("E",), (), ()),
        "P_loss": ("P ->", (), (), (("P", 0.4),)),
        "x_production": ("-> x", ("P",), (), ()),
        "x_loss": ("x ->", (), (), ()),
    }
    assert [species.id for species in pathway.species if not species.fixed] == ["A", "P", "x"]


@pytest.mark.parametrize(
    ("law", "message"),
    [("k*A", 'uses "k"'), ("g(A)", 'function "g"'), ("B", "in a circle"), ("f30(A)", "more than 200,000 terms")],
)
def test_bad_formulas(model, law, message):
    model.add("FunctionDefinition", "lambda(x, x)", id="f0")
    for depth in range(1, 31):
        model.add("FunctionDefinition", f"lambda(x, f{depth - 1}(x + x))", id=f"f{depth}")
    if law == "B":
        model.add("AssignmentRule", "Q", variable="B")
        model.add("AssignmentRule", "B", variable="Q")
    model.react("A", "P", law)
    with pytest.raises(InputError, match=message):
        model.load()


def test_chassagnole_constants_are_recovered(public):
    pathway = load(public / "biomodels/BIOMD0000000051.xml.gz")
    assert (len(pathway.species), len(pathway.reactions), pathway.unit) == (18, 48, "mM")
    assert pathway.get_reaction("vALDO").km == (("cfdp", 1.75), ("cdhap", 0.088), ("cgap", 0.088))
    assert pathway.get_reaction("vPGI").inhibitors == ("cpg",)
    assert set(pathway.get_reaction("vPTS").inhibitors) == {"cg6p", "cpyr"}
    assert not pathway.get_reaction("vPFK").reversible
    assert "kegg:C00074" in pathway.get_species("cpep").annotations
