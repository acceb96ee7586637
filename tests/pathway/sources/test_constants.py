import openpyxl
import pytest

from symbio.pathway import load

LIST = "HXK: GLC + ATP -> G6P + ADP\nPFK: F6P + ATP -> FBP + ADP\nENO: PG2 <-> PEP\n"
EXPECTED = (
    "HXK: GLC + ATP -> G6P + ADP; km: GLC = 0.08\nPFK: F6P + ATP -> FBP + ADP; inhibitors: PEP; km: F6P = 0.16\n"
    "ENO: PG2 <-> PEP\nunit: mM"
)


@pytest.mark.parametrize(
    "table",
    [
        "reaction,species,Km (mM),role\nHXK,GLC,0.08,\nPFK,F6P,0.16,\nPFK,PEP,,inhibitor\n",
        "Constants\n\nEnzyme;Substrate;KM [mM];Inhibitors\nhxk;glucose;0,08;\npfk;Fructose 6-phosphate;0,16;pep\n",
        "reaction\tmetabolite\tkm\tunit\teffect\nHXK\tGLC\t0.08\tmM\t\nPFK\tF6P\t160\tuM\tNA\nPFK\tPEP\t\t\t-\n",
        "reaction,Km,inhibitor\n,mM,\nHXK,0.08,\nPFK,0.16,PEP\n",
        "reaction,km,inhibitor\nHXK,0.08 mM,\nPFK,160 µM,C00074\nENO,n.d.,\n",
    ],
)
@pytest.mark.parametrize("ending", ["csv", "txt"])
def test_tables_as_people_lay_them_out(write, table, ending):
    pathway, expected = load([write(f"km.{ending}", table), write("p.txt", LIST)]), load(write("e.txt", EXPECTED))
    assert (pathway.reactions, pathway.unit) == (expected.reactions, "mM")


def test_a_workbook_overrides_a_pathway_and_says_so(tmp_path):
    book = openpyxl.Workbook()
    for row in (["reaction", "species", "Km (µM)", "activator", "reversible"], ["PFK", "F6P", 160, "adp", "yes"]):
        book.active.append(row)
    book.save(tmp_path / "km.xlsx")
    pathway = load(["ecoli_glycolysis", tmp_path / "km.xlsx"])
    reaction = pathway.get_reaction("PFK")
    assert (dict(reaction.km)["f6p"], reaction.activators, reaction.reversible) == (0.16, ("adp",), True)
    assert "adp" not in reaction.inhibitors
    assert sum("replaces the pathway's" in note for note in pathway.notes) == 2


def test_a_map_takes_gene_names_common_names_and_a_regulator_that_it_lacks(kegg, write):
    drawn = [("R90001", "C00668", "C05345", "reversible"), ("R90002", "C01172", "C05345", "reversible")]
    table = write("km.csv", "gene,substrate,Km (mM),inhibitor\nenz1,G6P,3,ATP\nrn:R90001,,,atp\n")
    pathway = load([write("map.xml", kegg.map("toy00010", *drawn)), table])
    assert [(one.km, one.inhibitors) for one in pathway.reactions] == [((), ("ATP",)), ((("C00668", 3),), ("ATP",))]
    assert pathway.get_species("ATP").fixed


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("PFKK,F6P,1,", 'column "reaction", row 2: No reaction "PFKK" in p. Did you mean "PFK"?'),
        ("PFK,GLC,1,", '"GLC" is not clearly one of the species of PFK'),
        ("PFK,F6P,1.2.3,", 'column "Km", row 2: "1.2.3" is not a number'),
        ("PFK,F6P,-1,", "above 0"),
        ("PFK,F6P,1,\nPFK,f6p,2,", "row 2 gives another Km"),
        ("PFK,PEPP,,inhibitor", 'Did you mean "PEP"'),
        ("PFK,PEP,,modifier", 'a role is "activator" or "inhibitor"'),
        (",F6P,1,", "Name the reaction"),
        ("", "no rows"),
    ],
)
def test_a_wrong_row_is_named(write, refusal, rows, cause):
    assert cause in refusal(write("p.txt", LIST), write("km.csv", f"reaction,species,Km,role\n{rows}\n"))


def test_a_table_is_no_pathway_by_itself(write, refusal):
    assert "only adds to a pathway" in refusal(write("km.csv", "reaction,Km\nPFK,1\n"))
    assert "`measurements=`" in refusal("ecoli_glycolysis", write("pulse.csv", "time,G6P\n0,1\n1,2\n"))
