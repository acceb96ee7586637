import libsbml
import pytest

from symbio.pathway import load


def sbml(
    species,
    reactions,
    *,
    volume=1.0,
    parameters=None,
    fixed=(),
    substance=(),
    assignments=None,
    rules=None,
    rate_rules=None,
    events=(),
    fast=(),
):
    """Write a model from initial concentrations and reactions such as ("A + B -> C", "cell * 2 * A * B")."""
    document = libsbml.SBMLDocument(2, 4)
    model = document.createModel()

    def made(element, formula=None, **attributes):
        for name, value in attributes.items():
            getattr(element, f"set{name}")(value)
        if formula:
            element.setMath(libsbml.parseL3Formula(formula))
        return element

    made(model.createCompartment(), Id="cell", Size=volume)
    for key, value in species.items():
        one = made(model.createSpecies(), Id=key, Compartment="cell", InitialConcentration=value)
        made(one, BoundaryCondition=key in fixed, HasOnlySubstanceUnits=key in substance)
    for key, value in (parameters or {}).items():
        made(model.createParameter(), Id=key, Value=value, Constant=False)
    for key, formula in (assignments or {}).items():
        made(model.createInitialAssignment(), formula, Symbol=key)
    for create, formulas in ((model.createAssignmentRule, rules), (model.createRateRule, rate_rules)):
        for key, formula in (formulas or {}).items():
            made(create(), formula, Variable=key)
    for number, (equation, law) in enumerate(reactions, 1):
        reaction = made(model.createReaction(), Id=f"R{number}", Fast=f"R{number}" in fast)
        for create, side in zip((reaction.createReactant, reaction.createProduct), equation.split("->"), strict=True):
            for key in side.replace("+", " ").split():
                made(create(), Species=key)
        made(reaction.createKineticLaw(), law)
    for trigger, key, formula in events:
        event = model.createEvent()
        made(event.createTrigger(), trigger)
        made(event.createEventAssignment(), formula, Variable=key)
    return libsbml.writeSBMLToString(document)


@pytest.fixture(scope="session")
def write_model():
    def write(path, *parts, **options):
        path.write_text(sbml(*parts, **options))
        return path

    return write


@pytest.fixture(scope="session")
def model(tmp_path_factory, write_model):
    path = tmp_path_factory.mktemp("model") / "toy.xml"
    return lambda *parts, **options: load(write_model(path, *parts, **options))


@pytest.fixture(scope="session")
def chain(model):
    """-> A -> B ->, at steady state with A = 2 and B = 4, in a compartment of size 3."""
    return model({"A": 1, "B": 0}, [("-> A", "cell * 2"), ("A -> B", "cell * A"), ("B ->", "cell * B / 2")], volume=3)


@pytest.fixture(scope="session")
def oscillator(model):
    """The Brusselator, on its limit cycle around the unstable point X = 1, Y = 3."""
    reactions = [("-> X", "1"), ("Y -> X", "X^2 * Y"), ("X -> Y", "3 * X"), ("X ->", "X")]
    return lambda x=1.5: model({"X": x, "Y": 3}, reactions)
