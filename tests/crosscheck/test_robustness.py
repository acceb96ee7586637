import sys
from dataclasses import replace

import pytest

from symbio.crosscheck.robustness import check_robustness
from symbio.pathway import load
from symbio.presentation.names import Names
from symbio.presentation.robustness import checked
from symbio.simulation import robustness_values

MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML"><ci>{}</ci></math>'
SPECIES = '<species id="{}" compartment="c" initialConcentration="1" boundaryCondition="{}"/>'
LINKED_OUTSIDE_THE_REACTIONS = f"""<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4"><model>
<listOfCompartments><compartment id="c" size="1"/></listOfCompartments>
<listOfSpecies>{"".join(SPECIES.format(key, "false") for key in ("A", "B", "copy"))}
{SPECIES.format("total", "true")}</listOfSpecies>
<listOfInitialAssignments><initialAssignment symbol="copy">{MATH.format("A")}</initialAssignment>
</listOfInitialAssignments>
<listOfRules><assignmentRule variable="total">{MATH.format("B")}</assignmentRule></listOfRules>
<listOfReactions><reaction id="R" reversible="false">
<listOfReactants><speciesReference species="A"/></listOfReactants>
<listOfProducts><speciesReference species="B"/></listOfProducts><kineticLaw>{MATH.format("A")}</kineticLaw>
</reaction></listOfReactions></model></sbml>"""


def test_simulation_stands_beside_each_prediction(cli):
    answer = cli("robustness", "--pathway", "bove_example", "--json").json
    expected = [pair[:3] for pair in robustness_values(load("bove_example")).pairs]
    assert [(pair["input"], pair["output"], pair["simulated"]) for pair in answer["pairs"]] == expected
    judged = [pair for pair in answer["pairs"] if pair["simulated"] is not None]
    wrong = [pair for pair in judged if (pair["simulated"] > 0.5) != (pair["p_robust"] > 0.5)]
    assert wrong
    assert sorted(map(str, answer["disagreements"])) == sorted(map(str, wrong))
    assert (
        f"agrees with the prediction on {len(judged) - len(wrong)} of"
        in cli("robustness", "--pathway", "bove_example").out
    )


@pytest.mark.parametrize("words", [["bove_example", "--no-simulate"], ["ecoli_glycolysis"]])
def test_simulated_is_null_without_simulation(cli, words):
    assert {pair["simulated"] for pair in cli("robustness", "--pathway", *words, "--json").json["pairs"]} == {None}


def test_links_outside_the_reactions_are_not_passed_off_as_robust(tmp_path):
    (tmp_path / "model.xml").write_text(LINKED_OUTSIDE_THE_REACTIONS)
    result = check_robustness(load(tmp_path / "model.xml"), "A", ["total", "copy"])
    assert [pair[2:5] for pair in result.pairs] == [(None, "rule", 0.5), (1, "no path", 0)]
    assert any("simulation contradicts" in note for note in result.notes)


def test_a_proof_gives_way_to_the_models_own_kinetics(tmp_path):
    """Under mass action A would forget its start. Here it is made and used at one constant rate, so it keeps it."""
    reactions = "".join(
        f'<reaction id="{side}" reversible="false"><listOf{side}><speciesReference species="A"/></listOf{side}>'
        f"<kineticLaw>{MATH.format('c')}</kineticLaw></reaction>"
        for side in ("Reactants", "Products")
    )
    head = LINKED_OUTSIDE_THE_REACTIONS.split("<listOfInitialAssignments>")[0]
    (path := tmp_path / "model.xml").write_text(f"{head}<listOfReactions>{reactions}</listOfReactions></model></sbml>")
    assert check_robustness(path, "A", "A", simulate=False).pairs[0].proof
    result = check_robustness(path, "A", "A")
    assert (result.pairs[0].simulated, result.pairs[0].proof) == (0, None)
    assert any("no proof is given" in note for note in result.notes)


def test_a_pair_that_simulation_leaves_open_is_not_counted_as_simulated():
    result = check_robustness("bove_example", "C", ["A", "F"])
    left_open = result.pairs[1]._replace(simulated=None, reason="the output ends at zero")
    finding = next(checked(replace(result, pairs=(result.pairs[0], left_open)), Names(load("bove_example"))))
    assert left_open.p_robust < 0.5
    assert finding.text == "Of 1 pair of species, each is robust."


def test_one_pair_shows_its_reactions_and_a_wrong_name_its_neighbour(cli):
    words = "robustness", "--pathway", "ecoli_glycolysis", "--input", "glucose", "--output"
    assert "PTS" in cli(*words, "g6p", "--labels", "ids").out.split("most influence")[1]
    wrong = cli(*words, "g6pp")
    assert (wrong.status, 'Did you mean "g6p"' in wrong.err) == (2, True)


def test_training_names_the_extra_that_it_lacks(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "[gnn]" in cli("train", tmp_path, "-o", tmp_path / "model.npz").err
