import pytest

from symbio.pathway import load
from symbio.pathway.summary import equation


def equations(pathway):
    return {reaction.id: equation(reaction) for reaction in pathway.reactions}


def test_elements_that_repeat_or_name_several_reactions(kegg, write):
    drawn = [
        ("R90001 R90002", "C90001", "C90002", "irreversible"),
        ("R90003", "C90002", "C90003", "reversible"),
        ("R90003", "C90003 C90004", "C90002", "reversible"),
        ("R90004", "C90004", "", "reversible"),
    ]
    pathway = load(write("map.xml", kegg.map("toy00010", *drawn)))
    assert equations(pathway) == {
        "R90001": "C90001 -> C90002",
        "R90002": "C90001 -> C90002",
        "R90003": "C90003 + C90004 <-> C90002",
    }
    assert (pathway.reactions[0].name, pathway.reactions[0].position) == ("enz0", (4, 0))
    assert (pathway.species[1].annotations, pathway.species[1].position) == (("kegg:C90002",), (10, 5))
    assert "every coefficient is 1" in pathway.notes[0]
    assert any('no product are left out: "R90004"' in note for note in pathway.notes)


@pytest.mark.parametrize(
    ("record", "expected", "noted"),
    [
        ("C90001 + C90008 <=> 2 C90002 + C90009", "C90001 + C90008 -> 2 C90002 + C90009", False),
        ("2 C90002 + C90009 <=> C90001 +\n            C90008", "C90001 + C90008 -> 2 C90002 + C90009", False),
        ("C90007(n) + C90002 <=> C90007(n-1) + C90001", "C90007 + C90001 -> C90007 + C90002", False),
        ("C90001 + n C90008 <=> (n+1) C90002", "C90001 -> C90002", True),
        ("C90001 <=> C90005", "C90001 -> C90002", True),
        ("C90004 <=> C90005", "C90001 -> C90002", True),
    ],
)
def test_a_record_gives_the_equation_and_the_map_the_direction(kegg, write, record, expected, noted):
    kegg.cache("R90001", record)
    pathway = load(write("map.xml", kegg.map("toy00010", ("R90001", "C90001", "C90002", "irreversible"))))
    assert equations(pathway) == {"R90001": expected}
    assert any("stay as drawn" in note for note in pathway.notes) == noted
    assert "ec:9.9.9.9" in pathway.reactions[0].annotations


def test_a_record_that_names_the_sugar_keeps_the_anomer_of_the_map(kegg, write):
    kegg.cache("R90001", "C00354 <=> 2 C90002", "Sugar <=> 2 Half")
    pathway = load(write("map.xml", kegg.map("toy00010", ("R90001", "C05378", "C90002", "reversible"))))
    assert equations(pathway) == {"R90001": "C05378 <-> 2 C90002"}
    assert pathway.get_species("C90002").name == "Half"


def test_anomers_are_one_species_within_a_map_and_across_maps(kegg, write):
    drawn = [("R90001", "C00668", "C01172", "reversible"), ("R90002", "C01172", "C05378", "irreversible")]
    first = write("a.xml", kegg.map("toy00010", *drawn))
    second = write("b.xml", kegg.map("toy00020", ("R90003", "C00354", "C90001", "reversible")))
    pathway = load(first)
    assert equations(pathway) == {"R90002": "C00668 -> C05378"}
    assert pathway.get_species("C01172") == pathway.get_species("glucose 6-phosphate") == pathway.species[0]
    assert not any("anomer" in one.name for one in pathway.species)
    assert equations(load([first, second])) == {"R90002": "C00668 -> C00354", "R90003": "C00354 <-> C90001"}


def test_a_circle_with_several_ids_is_one_species_under_all_of_them(kegg, write):
    drawn = [("R90001", "D90001", "C90002", "irreversible"), ("R90002", "C90003", "C90001", "irreversible")]
    pathway = load(write("a.xml", kegg.map("toy00010", *drawn).replace("cpd:D90001", "dr:D90001 cpd:C90001")))
    assert equations(pathway) == {"R90001": "C90001 -> C90002", "R90002": "C90003 -> C90001"}
    assert pathway.get_species("D90001").id == "C90001"


def test_a_real_map_has_its_title_and_genes(public):
    pathway = load(public / "kegg/kgml/eco00010.xml")
    assert pathway.title == "Glycolysis / Gluconeogenesis"
    assert pathway.get_reaction("R01070").enzymes == (("b2097",), ("b2925",))
    assert pathway.get_gene("fbaB") == pathway.get_gene("eco:b2097") == pathway.get_gene("dhnA")


def signalling(*relations):
    genes = {1: "a", 2: "b", 3: "c", 4: "a"}
    parts = [
        f'<entry id="{n}" name="toy:{gene}" type="gene"><graphics name="{gene.upper()}, x..." x="{n}" y="0"/></entry>'
        for n, gene in genes.items()
    ]
    parts += ['<entry id="5" name="undefined" type="group"><component id="1"/><component id="2"/></entry>']
    parts += ['<entry id="6" name="cpd:C90001" type="compound"/><entry id="7" name="path:toy1" type="map"/>']
    for source, target, *names in relations:
        subtypes = "".join(f'<subtype name="{name}" value="6"/>' for name in names)
        parts += [f'<relation entry1="{source}" entry2="{target}" type="PPrel">{subtypes}</relation>']
    return f'<pathway name="path:toy04010">{"".join(parts)}</pathway>'


@pytest.mark.parametrize(
    ("relation", "expected", "note"),
    [
        ((1, 3, "activation"), {("A", "C"): 1}, ""),
        ((4, 3, "repression"), {("A", "C"): -1}, ""),
        ((1, 3, "phosphorylation", "inhibition"), {("A", "C"): -1}, ""),
        ((1, 3, "phosphorylation"), {("A", "C"): 1}, "taken as activating"),
        ((5, 3, "expression"), {("A", "C"): 1, ("B", "C"): 1}, ""),
        ((3, 5, "inhibition"), {("C", "A"): -1, ("C", "B"): -1}, ""),
        ((1, 3, "compound", "inhibition"), {("A", "C90001"): 1, ("C90001", "C"): -1}, ""),
        ((1, 3, "binding/association"), {}, '(binding/association) are left out: "A -> C"'),
        ((1, 7, "activation"), {}, "other maps are left out"),
    ],
)
def test_a_relation_is_a_signed_influence(write, relation, expected, note):
    pathway = load(write("map.xml", signalling((1, 2, "activation"), relation)))
    ids = [species.id for species in pathway.species]
    signs = {(ids[i], ids[k]): sign for i, row in enumerate(pathway.influence.targets) for k, sign in row.items()}
    expected = {("A", "B"): 1, **expected}
    assert signs == expected | {(target, target): -1 for _, target in expected}
    assert note in " ".join(pathway.notes)


def test_refusals_name_their_cause(write, refusal):
    assert 'entry "9"' in refusal(write("a.xml", signalling((1, 9, "activation"))))
    assert "only a drawing" in refusal(write("b.xml", signalling()))
    assert "no KGML entries" in refusal(write("c.xml", "<pathway><step/></pathway>"))
    assert "cut off" in refusal(write("d.xml", signalling()[:205]))


def test_two_real_maps_share_their_common_reactions(public):
    paths = [public / "kegg/kgml" / f"eco000{number}.xml" for number in (10, 30)]
    first, second, both = load(paths[0]), load(paths[1]), load(paths)
    assert both.reaction_index.keys() == first.reaction_index.keys() | second.reaction_index.keys()
    # The second map draws only one of aldolase's two products.
    assert [len(one.get_reaction("R01070").products) for one in (second, load(paths[::-1]))] == [1, 2]
