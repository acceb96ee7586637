"""The rows of tests/awkward/README.md on pathways, and files that other tools wrote."""

import bz2
import zipfile

import pytest

from symbio.pathway import load, save
from symbio.pathway.summary import equation
from symbio.report.escher import escher_ids


def equations(pathway):
    return [equation(reaction) for reaction in pathway.reactions]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("compartment_prefix.txt", ["atp[c] + glc[c] -> adp[c] + g6p[c]", "g6p[c] <-> f6p[c]"]),
        ("bounds.csv", ["g6p[c] -> f6p[c]", "b[c] -> a[c]"]),
        ("reversible_column.csv", ["g6p <-> f6p", "f6p + atp -> fdp + adp"]),
        ("glucan_arrow.csv", ["UDP-glucose[c] -> (1->3)-beta-D-glucan[ce] + UDP[c]"]),
        ("lipid_colon.csv", ["a[c] -> lipid (1-16:0, 2-18:1)[c]"]),
        ("attribute_weights.pnml", ["2 A -> 3 B"]),
        ("continuous.cpn", ["A -> B"]),
        ("hybrid.hpn", ["gene -> mRNA", "mRNA -> protein", "protein ->"]),
        ("cobra.json", ["a_c -> b_c"]),
        ("archive.omex", ["A -> B"]),
        ("antimony.txt", ["X0 -> S1"]),
    ],
)
def test_what_is_read(awkward, file, expected):
    if file == "antimony.txt":
        pytest.importorskip("antimony")
    assert equations(load(awkward / "pathways" / file)) == expected


@pytest.mark.parametrize(
    ("file", "cause"),
    [("metatool.txt", "METATOOL"), ("atom_maps.txt", "atom maps"), ("polymer_n.txt", 'coefficient "n" is no number')],
)
def test_another_tools_syntax_is_refused(awkward, refusal, file, cause):
    assert cause in refusal(awkward / "pathways" / file)


def test_nets_keep_their_markings_and_inhibitors(awkward, write):
    folder = awkward / "pathways"
    assert load(folder / "attribute_weights.pnml").initial == {"A": 4, "B": 0}
    assert load(folder / "hybrid.hpn").get_reaction("transcribe").inhibitors == ("protein",)
    older = write("old.cpn", (folder / "continuous.cpn").read_text().replace('"Edge"', '"Edge, Continuous"'))
    assert (equations(load(older)), load(older).initial) == (["A -> B"], {"A": 1.5, "B": 0})


def test_a_required_package_forbids_simulation(awkward, cli):
    run = cli("simulate", "--pathway", awkward / "pathways/arrays.xml")
    assert (run.status, "cannot be simulated: arrays" in run.err) == (2, True)
    assert "arrays" in cli("info", "--pathway", awkward / "pathways/arrays.xml").err


@pytest.mark.parametrize(("file", "ids"), [("escaped_ids.xml", {"nadh_c"}), ("escher_case.txt", {"atp_c", "g6p_c"})])
def test_escher_gets_biggs_ids(awkward, file, ids):
    assert ids <= set(escher_ids(load(awkward / "pathways" / file)).values())


def test_bzip2_both_ways(tmp_path):
    save("ecoli_glycolysis", tmp_path / "model.xml.bz2")
    assert bz2.decompress((tmp_path / "model.xml.bz2").read_bytes()).startswith(b"<?xml")
    assert load(tmp_path / "model.xml.bz2") == load("ecoli_glycolysis")


def test_an_archive_needs_one_model_or_a_master(tmp_path, refusal, write):
    for name in "ab":
        save(write(f"{name}.txt", f"{name} -> x"), tmp_path / f"{name}.xml")
    with zipfile.ZipFile(path := tmp_path / "two.omex", "w") as archive:
        archive.write(tmp_path / "a.xml", "a.xml"), archive.write(tmp_path / "b.xml", "models/b.xml")
    assert '"a.xml", "models/b.xml". Unpack it' in refusal(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("manifest.xml", '<m><content location="./models/b.xml" format="sbml" master="true"/></m>')
    assert equations(load(path)) == ["b -> x"]
    assert "damaged" in refusal(write("cut.omex", path.read_bytes()[:200]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('import "other.ant"\nA -> B; k*A', "imports another file"),
        ("A -> B; k*A +", "cannot be read as Antimony"),
        ("A -> B; " + "(" * 200 + "A" + ")" * 200, "over 100 deep"),
    ],
)
def test_antimony_that_is_refused(write, refusal, text, cause):
    pytest.importorskip("antimony")
    assert cause in refusal(write("m.ant", text))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("+".join(["A"] * 100_000), "1,000 operators"), ("(" * 999 + "A" + ")" * 999, "100 deep")],
    ids=["long", "deep"],
)
def test_a_level_1_formula_past_the_limits(write, refusal, formula, cause):
    law = f'<reaction name="r"><kineticLaw formula="{formula}"/></reaction>'
    root = '<sbml xmlns="http://www.sbml.org/sbml/level1" level="1" version="2">'
    assert cause in refusal(write("m.xml", f"{root}<model><listOfReactions>{law}</listOfReactions></model></sbml>"))


@pytest.mark.parametrize(
    ("file", "species", "reactions"),
    [("BIOMD1.omex", 12, 17), ("DeltaNotchPathway.cpn", 6, 12), ("gapseq_ecore.xml.gz", 596, 636)],
)
def test_files_of_other_tools_are_whole(public, file, species, reactions):
    pathway = load(public / "from_other_tools" / file)
    assert (len(pathway.species), len(pathway.reactions)) == (species, reactions)


def test_antimony_gives_the_model_that_it_was_made_from(public):
    pytest.importorskip("antimony")
    read = load(public / "from_other_tools/antimony_BIOMD10.txt")
    original = load(next(public.glob("biomodels/BIOMD0000000010.*")))
    assert (equations(read), read.initial) == (equations(original), original.initial)
    assert [one.inhibitors for one in read.reactions] == [one.inhibitors for one in original.reactions]


def test_a_drug_map_keeps_every_id_of_its_circles(public):
    pathway = load(public / "from_other_tools/hsa00982.xml")
    assert pathway.get_species("D08559").id == pathway.get_species("C07108").id == "C07108"
