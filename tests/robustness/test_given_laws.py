import pytest

import symbio

MATH = '<kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">{}</math></kineticLaw>'
MODEL = """<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4"><model>
<listOfCompartments><compartment id="c" size="1"/></listOfCompartments><listOfSpecies>
<species id="S" compartment="c" initialConcentration="1" boundaryCondition="true"/>
<species id="P" compartment="c" initialConcentration="1"/></listOfSpecies><listOfReactions>
<reaction id="make" reversible="false"><listOfReactants><speciesReference species="S"/></listOfReactants>
<listOfProducts><speciesReference species="P"/></listOfProducts>{}</reaction>
<reaction id="use" reversible="false"><listOfReactants><speciesReference species="P"/></listOfReactants></reaction>
</listOfReactions></model></sbml>"""


@pytest.mark.parametrize(("order", "robust"), [(0.05, True), (1.5, False)])
def test_the_one_given_law_decides_the_pair(tmp_path, order, robust):
    """A power law has no Km, so only simulating it tells the two models apart."""
    (path := tmp_path / "part.xml").write_text(
        MODEL.format(MATH.format(f"<apply><power/><ci>S</ci><cn>{order}</cn></apply>"))
    )
    result, without = (symbio.check_robustness(path, "S", "P", simulate=choice) for choice in (True, False))
    assert result.prediction.used["rate laws"] == 1
    assert "rate laws" not in without.prediction.used
    assert (result.pairs[0].p_robust > 0.5) == robust
    assert (result.pairs[0].p_robust > without.pairs[0].p_robust) == robust
    assert (result.pairs[0].simulated, result.prediction.influences) == (None, ())
