import pytest

from symbio.pathway import load
from symbio.pathway.summary import equation


@pytest.fixture
def merged(write):
    return lambda *texts: load([write(f"{name}.txt", text) for name, text in zip("abc", texts, strict=False)])


@pytest.mark.parametrize(
    ("first", "second", "expected", "note"),
    [
        ("v: A -> B", "v: A -> B", ["A -> B"], None),
        ("v: A <-> B", "v: B <-> A", ["A <-> B"], None),
        ("v: A -> B", "v: A + X -> B + Y", ["A + X -> B + Y"], None),
        ("v: A -> B", "v: B -> A", ["A <-> B"], "Conflict of direction (opposite ways in a and b)"),
        ("v: A -> B", "v: B <-> A", ["A <-> B"], "Conflict of direction (reversible in b, one-way in a)"),
        ("v: A -> B", "v: A -> 2 B", ["A -> B"], "differ in a coefficient"),
        ("A -> B", "B -> C", ["A -> B", "B -> C"], 'numbered: "R1_2"'),
        ("v: A -> B", "v: A ->", ["A -> B", "A ->"], 'numbered: "v_2"'),
        ("v: A -> B", "w: C -> D", ["A -> B", "C -> D"], "nothing joins"),
        ("v: A -> G6P", "w: g6p -> A", ["A -> G6P", "g6p -> A"], 'stay apart: "G6P and g6p"'),
    ],
)
def test_namesakes_are_joined_and_disagreements_reported(merged, first, second, expected, note):
    pathway = merged(first, second)
    assert list(map(equation, pathway.reactions)) == expected
    assert note in " ".join(pathway.notes) if note else not pathway.notes


def test_regulators_add_up_and_units_convert(merged):
    pathway = merged(
        "v: A <-> B; km: A = 2; inhibitors: I\nunit: mM", "v: B <-> A; km: B = 50; activators: J\nunit: uM"
    )
    (reaction,) = pathway.reactions
    assert (pathway.unit, dict(reaction.km)) == ("mM", {"A": 2, "B": pytest.approx(0.05)})
    assert (reaction.inhibitors, reaction.activators) == (("I",), ("J",))


@pytest.mark.parametrize("order", [1, -1])
def test_a_specific_map_gives_the_global_one_its_direction(kegg, write, order):
    whole = write("whole.xml", kegg.map("toy01100", ("R90001", "C90002", "C90001", "reversible")))
    part = write("part.xml", kegg.map("toy00010", ("R90001", "C90001", "C90002", "irreversible")))
    pathway = load([whole, part][::order])
    assert list(map(equation, pathway.reactions)) == ["C90001 -> C90002"]
    assert "Conflict" not in " ".join(pathway.notes)


def test_two_forms_of_a_sugar_are_not_two_substrates_and_drawings_do_not_overlap(kegg, write):
    extra = ("R90002", "C90002", "C90003", "reversible")
    old = write("old.xml", kegg.map("toy00010", ("R90001", "C05378", "C90002", "reversible")))
    new = write("new.xml", kegg.map("toy00030", ("R90001", "C00354", "C90002", "reversible"), extra))
    pathway = load([old, new])
    assert list(map(equation, pathway.reactions)) == ["C00354 <-> C90002", "C90002 <-> C90003"]
    assert "are one species" in " ".join(pathway.notes)
    assert [species.position[0] for species in pathway.species] == [0, 10, 130]


def test_a_pathway_merged_with_its_copy_is_itself(tmp_path, cli):
    cli("convert", "--pathway", "ecoli_glycolysis", "-o", tmp_path / "copy.lp")
    assert load(["ecoli_glycolysis", tmp_path / "copy.lp"]) == load("ecoli_glycolysis")
