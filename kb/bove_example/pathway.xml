<?xml version="1.0" encoding="UTF-8"?>
<!-- The example of Bove et al. 2020: reactions from its Figure 1, values from its Section 5. See README.md. -->
<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4">
  <model id="bove_example">
    <listOfCompartments>
      <compartment id="cell" size="1"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="A" compartment="cell" initialConcentration="50"/>
      <species id="B" compartment="cell" initialConcentration="50"/>
      <species id="C" compartment="cell" initialConcentration="100"/>
      <species id="D" compartment="cell" initialConcentration="100"/>
      <species id="E" compartment="cell" initialConcentration="0"/>
      <species id="F" compartment="cell" initialConcentration="0"/>
      <species id="G" compartment="cell" initialConcentration="100"/>
      <species id="H" compartment="cell" initialConcentration="0"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="k1" value="1"/>
      <parameter id="k2" value="5"/>
      <parameter id="k3" value="0.01"/>
      <parameter id="k4" value="0.1"/>
      <parameter id="k5" value="0.01"/>
      <parameter id="k6" value="5"/>
      <parameter id="k7" value="0.3"/>
    </listOfParameters>
    <listOfReactions>
      <reaction id="R1" reversible="false">
        <listOfReactants><speciesReference species="A"/><speciesReference species="B"/></listOfReactants>
        <listOfProducts><speciesReference species="B" stoichiometry="2"/></listOfProducts>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><ci>cell</ci><ci>k1</ci><ci>A</ci><ci>B</ci></apply>
        </math></kineticLaw>
      </reaction>
      <reaction id="R2" reversible="false">
        <listOfReactants><speciesReference species="B"/></listOfReactants>
        <listOfProducts><speciesReference species="A"/></listOfProducts>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><ci>cell</ci><ci>k2</ci><ci>B</ci></apply>
        </math></kineticLaw>
      </reaction>
      <reaction id="R3" reversible="false">
        <listOfReactants><speciesReference species="C"/><speciesReference species="D"/></listOfReactants>
        <listOfProducts><speciesReference species="E"/></listOfProducts>
        <listOfModifiers><modifierSpeciesReference species="A"/></listOfModifiers>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><ci>cell</ci><ci>k3</ci><ci>C</ci><ci>D</ci><ci>A</ci></apply>
        </math></kineticLaw>
      </reaction>
      <reaction id="R4" reversible="false">
        <listOfReactants><speciesReference species="E"/></listOfReactants>
        <listOfProducts><speciesReference species="F"/></listOfProducts>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><ci>cell</ci><ci>k4</ci><ci>E</ci></apply>
        </math></kineticLaw>
      </reaction>
      <reaction id="R5" reversible="false">
        <listOfReactants><speciesReference species="F"/></listOfReactants>
        <listOfProducts><speciesReference species="E"/></listOfProducts>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><ci>cell</ci><ci>k5</ci><ci>F</ci></apply>
        </math></kineticLaw>
      </reaction>
      <reaction id="R6" reversible="false">
        <listOfReactants><speciesReference species="G"/></listOfReactants>
        <listOfProducts><speciesReference species="H"/></listOfProducts>
        <listOfModifiers><modifierSpeciesReference species="F"/></listOfModifiers>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><divide/>
            <apply><times/><ci>cell</ci><ci>k6</ci><ci>G</ci></apply>
            <apply><plus/><cn>1</cn><apply><times/><cn>2</cn><ci>F</ci></apply></apply>
          </apply>
        </math></kineticLaw>
      </reaction>
      <reaction id="R7" reversible="false">
        <listOfReactants><speciesReference species="H"/></listOfReactants>
        <listOfProducts><speciesReference species="G"/></listOfProducts>
        <kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><ci>cell</ci><ci>k7</ci><ci>H</ci></apply>
        </math></kineticLaw>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
