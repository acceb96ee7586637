import csv

import libsbml
import pytest

from symbio.errors import InputError
from symbio.pathway import load
from symbio.pathway.summary import equation
from symbio.simulation import simulate

COMP = """<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1" comp:required="true"
  xmlns:comp="http://www.sbml.org/sbml/level3/version1/comp/version1"><model id="top"><comp:listOfSubmodels>
  <comp:submodel comp:id="part" comp:modelRef="outside"/></comp:listOfSubmodels></model>
  <comp:listOfExternalModelDefinitions><comp:externalModelDefinition comp:id="outside" comp:source="{}"/>
  </comp:listOfExternalModelDefinitions></sbml>"""


@pytest.mark.parametrize("level", [(1, 2), (2, 1), (3, 1), (3, 2)])
def test_every_level_reads_alike(model, level):
    model.react("AAE", "PE", "V*E*A/(K*(1 + I) + A)", V=2, K=0.3)
    model.sbml.getSpecies("I").setBoundaryCondition(True)
    expected = model.load()
    assert equation(expected.reactions[0]) == "2 A + E -> P + E"
    assert model.document.setLevelAndVersion(*level, False)
    converted = model.load()
    assert (converted.species, converted.reactions) == (expected.species, expected.reactions)
    assert converted.sbml


def test_amounts_and_units_become_one_concentration_unit(model):
    for name, scale in (("substance", -3), ("micromole", -6)):
        model.add("UnitDefinition", id=name)
        model.add("Unit", kind=libsbml.UNIT_KIND_MOLE, scale=scale)
    model.sbml.getSpecies("A").setHasOnlySubstanceUnits(True)
    model.sbml.getSpecies("B").setSubstanceUnits("micromole")
    model.sbml.getSpecies("P").setInitialAmount(5)
    model.add("InitialAssignment", "2*P", symbol="Q")
    model.react("AB", "P", "A/(4 + A)*B/(30 + B)")
    pathway = model.load()
    assert pathway.unit == "mM"
    assert [species.initial for species in pathway.species[:4]] == [1.5, 0.0015, 2.5, 5]
    assert pathway.reactions[0].km == (("A", 2), ("B", 0.03))


def test_without_laws_declarations_count(model):
    model.react("A", "P", modifiers="EI").getModifier("I").setSBOTerm(206)
    pathway = model.load()
    (reaction,) = pathway.reactions
    assert (reaction.reversible, reaction.activators, reaction.inhibitors) == (True, ("E",), ("I",))
    assert pathway.notes == ("Modifiers with no sign, assumed to activate: E in R1.",)
    assert (pathway.sbml, pathway.unit) == (None, None)


@pytest.mark.parametrize("form", ["old", "fbc 1", "fbc 2"])
def test_flux_bounds_decide_direction(model, form):
    for lower, upper in ((-9, 9), (0, 9), (-9, 0)):
        model.react("A", "P", "FLUX_VALUE", FLUX_VALUE=0, LOWER_BOUND=lower, UPPER_BOUND=upper)
    for step in ["convert cobra", "convert fbc v1 to fbc v2"][: ["old", "fbc 1", "fbc 2"].index(form)]:
        options = libsbml.ConversionProperties()
        options.addOption(step, True)
        assert model.document.convert(options) == 0
    pathway = model.load()
    assert [equation(reaction) for reaction in pathway.reactions] == ["A <-> P", "A -> P", "P -> A"]
    assert pathway.sbml is None


def test_only_annotations_of_identity_are_kept(model):
    species = model.sbml.getSpecies("A")
    species.setMetaId("a")
    for qualifier, resource in (
        (libsbml.BQB_IS, "urn:miriam:obo.chebi:CHEBI%3A4170"),
        (libsbml.BQB_IS, "https://identifiers.org/kegg.compound:C00092"),
        (libsbml.BQB_HAS_PART, "http://identifiers.org/kegg.compound/C00002"),
    ):
        term = libsbml.CVTerm(libsbml.BIOLOGICAL_QUALIFIER)
        term.setBiologicalQualifierType(qualifier)
        term.addResource(resource)
        species.addCVTerm(term)
    assert model.load().species[0].annotations == ("chebi:4170", "kegg:C00092")


def test_submodels_come_only_from_checked_files_in_the_folder(model, tmp_path):
    model.react("A", "P", "A")
    model.document.setLevelAndVersion(3, 1, False)
    model.load()
    (top := tmp_path / "top.xml").write_text(COMP.format("model.xml"))
    assert equation(load(top).reactions[0]) == "part__A -> part__P"
    (tmp_path / "entity.xml").write_text('<!DOCTYPE sbml [<!ENTITY e "x">]><sbml/>')
    (tmp_path / "inner").mkdir()
    for place, source, message in (
        ("top.xml", "top.xml", "contains itself"),
        ("top.xml", "entity.xml", "Entities are refused"),
        ("inner/top.xml", "../model.xml", "not a file in its folder"),
    ):
        (tmp_path / place).write_text(COMP.format(source))
        with pytest.raises(InputError, match=message):
            load(tmp_path / place)


def test_initial_values_are_those_of_the_sbml_test_suite(public):
    compared = 0
    for case in sorted((public / "sbml_test_suite").glob("0*")):
        settings = dict(line.split(":") for line in next(case.glob("*settings.txt")).read_text().splitlines() if line)
        rows = csv.DictReader(next(case.glob("*results.csv")).read_text().splitlines(), skipinitialspace=True)
        start = {name.strip(): float(value) for name, value in next(rows).items()}
        pathway = load(max(case.glob("0*-sbml-*.xml")))
        if any("Algebraic" in note or "Fast" in note for note in pathway.notes):
            continue
        document = libsbml.readSBMLFromString(pathway.sbml or "")
        for species in pathway.species if pathway.sbml else ():
            compartment = document.getModel().getCompartment(species.compartment)
            if species.id in start and compartment and compartment.isSetSize():
                size = compartment.size if species.id in settings["amount"].replace(",", " ").split() else 1
                assert species.initial * size == pytest.approx(start[species.id]), (case.name, species.id)
                compared += 1
    assert compared > 80


def test_a_model_of_assignment_rules_alone_is_simulated(model):
    model.add("AssignmentRule", "2 * time", variable="A")
    model.sbml.getSpecies("A").setBoundaryCondition(True)
    assert list(simulate(model.load(), times=[1, 3]).to_frame().iloc[:, 1]) == pytest.approx([0, 2, 6])


def test_a_model_of_parameters_and_rules_alone_is_simulated(model):
    model.sbml.getListOfSpecies().clear()
    model.add("Parameter", id="x", constant=False)
    model.add("AssignmentRule", "1 + time", variable="x")
    assert list(simulate(model.load(), times=[1, 3]).to_frame().iloc[:, 1]) == pytest.approx([1, 2, 4])


def test_genes_and_formulas_in_the_notes_of_an_old_cobra_file(model):
    note = '<body xmlns="http://www.w3.org/1999/xhtml"><p>{}</p><p>SUBSYSTEM: any</p></body>'.format
    law = {"FLUX_VALUE": 0, "LOWER_BOUND": 0, "UPPER_BOUND": 9, "OBJECTIVE_COEFFICIENT": 1}
    model.react("A", "P", "FLUX_VALUE", **law).setNotes(note("GENE_ASSOCIATION: (b1 and b2) or b3"))
    model.sbml.getSpecies("A").setNotes(note("FORMULA: C3H4O3"))
    pathway = model.load()
    assert (pathway.reactions[0].enzymes, pathway.objective) == ((("b1", "b2"), ("b3",)), {"R1": 1})
    assert pathway.species[0].atoms == {"C": 3, "H": 4, "O": 3}


def test_simulate_takes_names_for_what_it_changes(model):
    model.sbml.getSpecies("A").setName("glucose")
    model.react("A", "P", "A").setName("kinase")
    by_id = simulate(model.load(), until=1, initial={"A": 3}, rates={"R1": 2})
    assert simulate(model.load(), until=1, initial={"Glucose": 3}, rates={"kinase": 2}).rows() == by_id.rows()
