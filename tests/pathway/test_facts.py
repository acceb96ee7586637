import math
import tempfile
from pathlib import Path

import clingo
import libsbml
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.pathway import Gene, Pathway, Reaction, Species, load, save, source_files, to_facts

texts = st.text("aB6_ \"'\\\n\r\t%.,()<&é葡", max_size=4)
ids = texts.filter(bool)
gene_ids = st.lists(ids, max_size=3, unique=True)
numbers = st.floats(1e-12, 1e12) | st.integers(1, 3)
descriptions = {
    "name": texts,
    "annotations": st.sampled_from([(), ("kegg:C00092", "chebi:4170", "bigg:g6p"), ("own:a b", "ec:1.1.1.-")]),
    "position": st.none() | st.tuples(st.floats(-1e3, 1e3), numbers),
}


@st.composite
def pathways(draw):
    names = draw(st.lists(ids, min_size=1, max_size=4, unique=True))
    some = st.lists(st.sampled_from(names), unique=True).map(tuple)
    kinds = {"compartment": texts, "fixed": st.booleans(), "initial": st.none() | numbers}
    kinds |= {"formula": st.sampled_from(["", "C6H12O6", "C2(H)n"]), "charge": st.none() | st.integers(-2, 2)}
    genes = tuple(Gene(key, draw(st.sampled_from(["", "pfk A"])), ("locus:b1",)) for key in draw(gene_ids))
    complexes = st.lists(st.sampled_from([gene.id for gene in genes]), min_size=1, unique=True).map(tuple)
    of_cells = {
        "enzymes": st.lists(complexes, max_size=3, unique_by=frozenset).map(tuple) if genes else st.just(()),
        "objective": st.sampled_from([0, 1, -0.5]),
        "flux": st.none() | numbers,
        "gibbs": st.none() | st.floats(-99, 99),
        "backwards": st.booleans(),
    }
    species = [
        draw(st.builds(Species, st.just(n), currency=st.none() | st.booleans(), **kinds, **descriptions)) for n in names
    ]
    reactions = []
    for key in draw(st.lists(ids | st.sampled_from(names), max_size=3, unique=True)):
        left, right = (tuple((name, draw(numbers)) for name in draw(some)) for _ in range(2))
        km, levels = tuple((name, draw(numbers)) for name, _ in left), tuple((name, 2) for name, _ in right)
        described = {field: draw(values) for field, values in (descriptions | of_cells).items()}
        reactions.append(
            Reaction(key, left, right, draw(st.booleans()), draw(some), draw(some), km, levels, **described)
        )
        if bounds := draw(st.sampled_from([None, (0, 0), (-math.inf, math.inf), (0.5, 9), (-10, 0), (-3, -1e-9)])):
            reactions[-1] = reactions[-1].with_bounds(*bounds)
    observed = tuple((name, 1, 0) for name in draw(some))
    unit = draw(st.sampled_from([None, "mM", "µM", "µmol/gDW"]))
    more = {"genes": genes, "compartment_names": ((species[0].compartment, "cell"),), "title": draw(texts)}
    return Pathway(draw(ids), tuple(species), tuple(reactions), observed, unit, (0.5, 2), draw(st.none() | ids), **more)


@pytest.mark.parametrize("ending", ["lp", "lp.gz", "xml", "pnml"])
@given(pathways())
def test_round_trip(ending, pathway):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"copy.{ending}")
        save(pathway, path)
        assert load(path) == pathway
        if ending == "xml":
            document = libsbml.readSBMLFromFile(str(path))
            document.checkConsistency()
            assert not document.getNumErrors(libsbml.LIBSBML_SEV_ERROR), document.getErrorLog().toString()


def test_structure_runs_in_plain_clingo():
    control = clingo.Control()
    control.add(to_facts(load("ecoli_glycolysis"), structure_only=True))
    control.ground()
    predicates = {name for name, _, _ in control.symbolic_atoms.signatures}
    assert predicates == {
        "species",
        "reaction",
        "substrate",
        "product",
        "reversible",
        "activator",
        "inhibitor",
        "km_level",
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_typed_facts_in_a_folder(tmp_path, newline):
    lines = ["\ufeff% Glucose → G6P", 'species("a"; "6pg").', 'reaction("r").', 'substrate("r", "a", "0.5").']
    (tmp_path / "pathway.lp").write_bytes(newline.join(lines).encode())
    pathway = load(tmp_path)
    assert pathway.name == tmp_path.name
    assert {species.id for species in pathway.species} == {"a", "6pg"}
    assert pathway.reactions == (Reaction("r", (("a", 0.5),)),)
    assert source_files(tmp_path) == {str(tmp_path): tmp_path / "pathway.lp"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('substrat("r","g6p",1).', ":2:1: substrat is no pathway fact. Did you mean substrate?"),
        ('substrate("r","g6p").', ":2:1: this should read substrate(Reaction,Species,Coefficient)"),
        ('fixed("g6p"). fixed( "g6pp" ).', ':2:15: No species "g6pp" in this file. Did you mean "g6p"?'),
        ('reversible("q").', 'No reaction "q"'),
        ("species(f6p).", "ids go in double quotes"),
        ("species(ATP).", "write an id in quotes"),
        ('product("r","g6p",0.5).', "fractions go in quotes"),
        ('product("r","g6p","1,5").', '"1,5" is not a number'),
        ('km("r","g6p","-1").', "not a number above 0"),
        ('km("r","g6p",1).', '"g6p" takes no part in "r"'),
        ('observed("g6p",-1,0).', "a level is a whole number from 0"),
        ('initial("g6p",1). initial("g6p",2).', "both as 1.0 and as 2.0"),
        ('enzyme("r",1,"b1").', 'Declare a new one with gene("b1")'),
        ('bounds("r","5","1").', ':2:1: no flux of "r" lies between the bounds 5 and 1'),
        ('species("a") :- species("b").', "rules go in an encoding"),
        ('observed("g6p",0,1..2000000000).', '".." is no part of a fact'),
        ('species("a". species("b").', ":2:8: this bracket is not closed"),
        ('species("a"); species("b").', "parted by full stops"),
    ],
)
def test_mistakes_are_named(tmp_path, line, message):
    (tmp_path / "a.lp").write_text(f'species("g6p"). reaction("r").\n{line}\n')
    with pytest.raises(InputError) as refusal:
        load(tmp_path / "a.lp")
    assert message in str(refusal.value)
