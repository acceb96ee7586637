import openpyxl
import pytest

from symbio.pathway import Reaction, load


@pytest.mark.parametrize(
    ("line", "substrates", "products", "reversible"),
    [
        ("v: F6P + ATP -> FBP + ADP", {"F6P": 1, "ATP": 1}, {"FBP": 1, "ADP": 1}, False),
        ("v:A+B<=>2 C  # a remark", {"A": 1, "B": 1}, {"C": 2}, True),
        ("v\t0,5 O2 + 1/4 X + 2*Y → (3) Z", {"O2": 0.5, "X": 0.25, "Y": 2}, {"Z": 3}, False),
        ("v: NAD+ + H+[c] + Ca++ = NADH + H+", {"NAD+": 1, "H+[c]": 1, "Ca++": 1}, {"NADH": 1, "H+": 1}, True),
        ("v: 3PG <-> 2 1,3-BPG", {"3PG": 1}, {"1,3-BPG": 2}, True),
        ("v: D-glucose 6-phosphate --> A + A", {"D-glucose 6-phosphate": 1}, {"A": 2}, False),
        ("v: A <- B", {"B": 1}, {"A": 1}, False),
        ("v: ∅ -> A:B", {}, {"A:B": 1}, False),
        ('"v": "a + b; #->" ->', {"a + b; #->": 1}, {}, False),
    ],
)
def test_ways_to_type_a_reaction(write, line, substrates, products, reversible):
    expected = Reaction("v", tuple(substrates.items()), tuple(products.items()), reversible)
    assert load(write("p.txt", line)).reactions == (expected,)


def test_clauses_settings_and_a_title(write):
    text = (
        "My pathway\r\n\r\nA -> B; Inhibitor: C, 1,3-BPG; km: A = 0,5, B 2\r\nR1: B ->\r\nfixed: A\r\nunit: umol/l\r\n"
    )
    pathway = load(write("p.txt", text))
    assert list(pathway.reaction_index) == ["R1_2", "R1"]
    assert (pathway.reactions[0].inhibitors, dict(pathway.reactions[0].km)) == (("C", "1,3-BPG"), {"A": 0.5, "B": 2})
    assert ([one.id for one in pathway.species if one.fixed], pathway.unit) == (["A"], "µM")
    assert pathway.notes == ('Read as a title: "My pathway".',)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("v: A -> B\nw: B - C", "line 2: this has no arrow"),
        ("v: A > B\nw: B -> C", "line 1: this has no arrow"),
        ("v: A -> B\tchecked", 'a tab parts "B checked"'),
        ("v: A -> B -> C", "more than one arrow"),
        ("v: A + -> B", 'a "+" has no species'),
        ("v: A -> B + 2", "no name"),
        ("v: ATP + AMP -> 2ADP", "write 2 ADP with a space"),
        ("v: A -> B\nw: B -> 2A", "line 2: write 2 A"),
        ("v: 0 A -> B", "above 0"),
        ("v: 1,000 A -> B", "such as 2 or 0.5"),
        ("v: A -> B\nv: B -> C", 'called "v" too'),
        ("A:B -> A + B\nA -> C", 'is "A" an id?'),
        ("v: A -> B; km: C = 1", "takes no part"),
        ("v: A -> B; fast", "not understood"),
        ("v: A -> B\nfixed: a", "in no reaction"),
        ('v: "A -> B', "never closes"),
        ("Dear reader", "has no reactions"),
        ("A" * 100_001, "the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_is_named(write, refusal, text, cause):
    assert cause in refusal(write("p.txt", text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.tsv", "v\tA + B -> C\nw\tC <-> D\n"),
        ("p.txt", '"v";"A + B -> C"\n"w";"C <-> D"\n'),
        ("p.txt", "A + B -> C\tv\tchecked\nC <-> D\tw\t\n"),
        ("p.txt", "v\tA\t+ B ->\tC\nw\tC\t<->\tD\n"),
        ("p.txt", "# id, equation\nv: A + B -> C\nw: C <-> D\n"),
        ("p.csv", "v,A + B -> C\nw,C <-> D\n"),
        ("p.csv", "v: A + B -> C\nw: C <-> D\n"),
        ("p.csv", "Model\nAbbreviation;Description;Reaction\nv;first;A + B -> C\nw;second;C <=> D\n"),
        ("p.txt", "id\tequation\nv\tA + B -> C\nw\tC <-> D\n"),
    ],
)
def test_a_list_kept_in_a_spreadsheet(write, name, text):
    assert load(write(name, text)).reactions == load(write("plain.txt", "v: A + B -> C\nw: C <-> D")).reactions


def test_a_workbook_with_no_header(tmp_path):
    book = openpyxl.Workbook()
    for row in (["v", "A -> 2 B"], [], ["w", "B ->"]):
        book.active.append(row)
    book.save(tmp_path / "p.xlsx")
    assert load(tmp_path / "p.xlsx").reactions == (Reaction("v", (("A", 1),), (("B", 2),)), Reaction("w", (("B", 1),)))


def test_the_table_that_info_writes_reads_back(cli, write, tmp_path):
    typed = write("p.txt", "in: -> A\nv: A + X <-> 2 B; activators: C, D; inhibitors: B; km: A = 0.5, X = 2")
    cli("info", "--pathway", typed, "--csv", tmp_path / "p.csv")
    assert load(tmp_path / "p.csv") == load(typed)
