import libsbml
import pytest

from symbio.pathway import load


def _set(element, **attributes):
    for name, value in attributes.items():
        assert getattr(element, f"set{name[0].upper()}{name[1:]}")(value) == 0, name
    return element


class Model:
    """Builds SBML with libSBML, which the reader does not use for Levels 2 and 3."""

    def __init__(self, path):
        self.path = path
        self.document = libsbml.SBMLDocument(2, 4)
        self.sbml = self.document.createModel()
        _set(self.sbml.createCompartment(), id="cell", size=2.0)
        for name in "ABPQEI":
            _set(self.sbml.createSpecies(), id=name, compartment="cell", initialConcentration=1.5)

    def add(self, kind, /, formula=None, **attributes):
        element = _set(getattr(self.sbml, f"create{kind}")(), **attributes)
        if formula:
            _set(element, math=libsbml.parseL3Formula(formula))
        return element

    def react(self, substrates, products, law=None, modifiers="", **local):
        reaction = self.add("Reaction", id=f"R{self.sbml.getNumReactions() + 1}")
        for kind, names in (("Reactant", substrates), ("Product", products), ("Modifier", modifiers)):
            for name in names:
                _set(getattr(reaction, f"create{kind}")(), species=name)
        if law:
            kinetics = _set(reaction.createKineticLaw(), math=libsbml.parseL3Formula(law))
            for name, value in local.items():
                _set(kinetics.createParameter(), id=name, value=value)
        return reaction

    def load(self):
        libsbml.writeSBMLToFile(self.document, str(self.path))
        return load(self.path)


@pytest.fixture
def model(tmp_path):
    return Model(tmp_path / "model.xml")
