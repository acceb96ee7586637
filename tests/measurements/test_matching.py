import pytest

from symbio.chemistry.compounds import compounds_named, compounds_perhaps, table_rows
from symbio.errors import InputError
from symbio.measurements import match, match_names, read_measurements
from symbio.measurements.name_map import write_map
from symbio.measurements.names import Matcher
from symbio.pathway import Pathway, Species, load


def pathway(*species, unit=None):
    return Pathway("toy", tuple(Species(one) if isinstance(one, str) else one for one in species), (), unit=unit)


def outcome(name, *species, **options):
    """Return the matched id, or the set of suggestions."""
    matching = match_names([name], pathway(*species), **options)
    return matching.matches[0].species if matching.matches else set(matching.unmatched[0].suggestions)


@pytest.mark.parametrize(
    "name",
    ["G6P", "[g6p]", "glucose-6-phosphate", "D-Glucose 6-P", "Glc6P", "C00092", "CHEBI:4170", "M_g6p_c", "g6p[c]"],
)
@pytest.mark.parametrize(
    "species",
    [
        Species("g6p"),
        Species("M_g6p_c"),
        Species("C00668"),
        Species("s1", "α-D-Glucose 6-phosphate"),
        Species("s1", annotations=("chebi:17665",)),
    ],
    ids=lambda species: species.name or species.id,
)
def test_every_name_of_a_compound_finds_every_form_of_it(name, species):
    assert outcome(name, "g1p", "f6p", "glucose", species) == species.id


@pytest.mark.parametrize(
    ("name", "species", "expected"),
    [
        ("Pyruvic acid", ["pyr"], "pyr"),
        ("Pyruvate (C00022)", ["pyr"], "pyr"),
        ("α-ketoglutaric acid", ["2OG"], "2OG"),
        ("NAD+", ["nad", "nadh", "nadp"], "nad"),
        ("Cyclin B", ["cyclin_b"], "cyclin_b"),
        ("lactate", ["M_lac__D_c"], "M_lac__D_c"),
        ("Glc_ext", ["GLCi", "GLCo"], "GLCo"),
        ("Extracellular glucose", ["M_glc__D_c", "M_glc__D_e"], "M_glc__D_e"),
        ("glucose-ext", ["M_glc__D_c", "M_glc__D_e"], "M_glc__D_e"),
        ("k_e", ["M_k_c", "M_k_e"], "M_k_e"),
        ("MAL", ["malate"], "malate"),
        ("citrate", [Species("s1", "citrate(3-) [intracellular]")], "s1"),
        ("Glutathione (reduced)", ["gssg", "gsh"], "gsh"),
        ("adenosine 5'-monophosphate (AMP)", ["amp"], "amp"),
        ("gamma-aminobutyrate (GABA)", ["M_4abut_c"], "M_4abut_c"),
        ("palmitate (16:0)", ["M_hdca_c"], "M_hdca_c"),
        ("X3.phosphoglyceric.acid", ["3pg"], "3pg"),
        ("alanine_2TMS", ["M_ala__D_c", "M_ala__L_c"], "M_ala__L_c"),
        ("2-hydroxy-4-foobaric acid", [Species("M_x_c", "(S)-2-Hydroxy-4-foobarate C4H7O3")], "M_x_c"),
        ("HMDB00243", ["C00022"], "C00022"),
        ("ala-L[c]", ["M_ala__L_c", "M_ala__L_m"], "M_ala__L_c"),
        ("Glutaric acid, 2-oxo- (1MEOX) (2TMS)", ["akg"], "akg"),
        ("2-Ketoglutaric acid-meto-2TMS", ["akg"], "akg"),
        ("2-oxoglutarate_HILIC_neg", ["akg"], "akg"),
        ("2-Oxoglutaric acid; LC-ESI-QTOF; MS2; CE", ["akg"], "akg"),
        ("pERK", ["pERK", "PERK"], "pERK"),
    ],
)
def test_matches(name, species, expected):
    assert outcome(name, *species) == expected


@pytest.mark.parametrize(
    ("name", "species", "suggested"),
    [
        ("ATP", [Species(key, annotations=("kegg:C00002",)) for key in ("free", "bound")], {"free", "bound"}),
        ("D-ornithine", [Species("M_orn_c", "Ornithine")], set()),
        ("methionine", [Species("M_met__D_c", "D-Methionine")], set()),
        ("selectin", [Species("s1", "L-selectin")], set()),
        ("ATP/ADP", ["atp", "adp"], {"atp", "adp"}),
        ("NADH / NAD+", ["nad", "nadh"], {"nad", "nadh"}),
        ("Alanine (ISTD)", ["alanine"], {"alanine"}),
        ("Alanine-d4", ["alanine"], set()),
        ("Alanine (M+1)", ["alanine"], set()),
        ("13C6-glucose", ["glucose"], set()),
        ("C00668", ["C01172"], set()),
        ("Glc_ext", ["GLCi"], {"GLCi"}),
        ("G3P", ["gap"], {"gap"}),
        ("GLU", ["glucose", "glutamate"], {"glucose", "glutamate"}),
        ("glycine", ["GLY"], {"GLY"}),
        ("ALA", [Species("s1", "beta-alanine")], set()),
        ("ADP-glucose", ["ADP_g"], set()),
        ("ribose", ["ribD"], set()),
        ("L-lactate", ["M_lac__D_c"], set()),
        ("G6P/F6P", ["g6p"], {"g6p"}),
        ("23PG", ["3pg"], set()),
        ("NAD(P)H", ["nadph"], {"nadph"}),
        ("g6pp", ["g6p"], {"g6p"}),
        ("G6P (furlongs)", ["g6p"], {"g6p"}),
        ("ERK*", ["ERK"], {"ERK"}),
        ("G_actin", ["actin"], set()),
        ("glucose p", ["M_glc__D_c", "M_glc__D_p"], set()),
        ("ERK", ["ERK_p", "MEK"], {"ERK_p"}),
        ("perk", ["pERK", "PERK"], {"pERK", "PERK"}),
        ("S12", ["S1_2"], set()),
        ("fumarate", [Species("FUM", annotations=("uniprot:P07954",))], set()),
        ("DHAP", [Species("trio", annotations=("kegg:C00111", "kegg:C00118"))], set()),
    ],
)
def test_nothing_is_guessed(name, species, suggested):
    found = outcome(name, *species)
    assert isinstance(found, set) and found >= suggested


def test_a_name_with_no_compartment_is_of_the_whole_cell():
    cell = pathway("M_cit_m", "M_cit_e", "M_cit_c", "M_lcts_e", "C00668", "C01172")
    found = match_names(["citrate", "lactose", "G6P"], cell).species_of
    assert found == {"citrate": ("M_cit_c", "M_cit_m"), "lactose": ("M_lcts_e",), "G6P": ("C00668", "C01172")}


@pytest.mark.parametrize(
    ("name", "members"),
    [
        ("RU5P+X5P", "ru5p xu5p"),
        ("G6P/F6P", "g6p f6p"),
        ("glucose/fructose-6-phosphate", "g6p f6p"),
        ("citrate-isocitrate", "cit icit"),
        ("hexose-P", "g6p f6p"),
        ("2/3-PG", "2pg 3pg"),
        ("23PG", "2pg 3pg"),
        ("NAD(H)", "nad nadh"),
        ("ATP + ADP", "atp adp"),
        ("(iso)citrate", "cit icit"),
        ("Citrate_isocitrate", "cit icit"),
        ("191.02 Citric acid / Isocitric acid", "cit icit"),
        ("lactate", "lac__D lac__L"),
    ],
)
def test_a_pool_is_kept_apart_with_its_members(name, members):
    present = "ru5p xu5p g6p f6p 2pg 3pg nad nadh atp adp cit icit lac__D lac__L"
    matching = match_names([name], pathway(*present.split()))
    assert not matching.matches
    assert {member for (member,) in matching.pools[0].members} == set(members.split())


def test_the_rest_of_the_table_settles_an_abbreviation():
    cell = pathway("glucose", "glutamate", "ala", "lys", "val")
    assert "Glu" not in match_names(["Glu", "Ala"], cell).species_of
    assert match_names(["Glu", "Ala", "Lys", "Val"], cell).species_of["Glu"] == ("glutamate",)


def test_an_id_beside_a_name_settles_or_questions_it():
    matcher = Matcher(pathway("pyr", "cit"))
    assert matcher.find("peak 17", ["HMDB0000243"]).species == "pyr"
    assert set(matcher.find("citrate", ["C00022"]).suggestions) == {"cit", "pyr"}


def test_of_two_derivatives_the_stronger_stands(file):
    read = read_measurements(file("t,Alanine (3TMS),Alanine (2TMS) | 0,1,50 | 5,2,70"))
    assert match(read, pathway("ala")).measurements.series[0].values.tolist() == [50, 70]


def test_names_numbered_from_0_are_not_averaged(file):
    read = read_measurements(file("t,pyr_0,pyr_1,glucose | 0,9,8,1 | 5,7,9,2"))
    assert [one.name for one in match(read, pathway("glucose", "pyr")).unmatched] == ["pyr_0", "pyr_1"]


def test_numbered_peaks_far_apart_are_not_averaged(file):
    read = read_measurements(file("t,Glucose_1,Glucose_2,pyr | 0,100,5,1 | 5,200,11,2"))
    assert [one.name for one in match(read, pathway("glucose", "pyr")).unmatched] == ["Glucose_1", "Glucose_2"]


def test_two_experiments_may_spell_one_compound_differently(file):
    read = read_measurements(file("condition,time,name,value | a,0,FBP,1 | a,5,FBP,2 | b,0,FDP,3 | b,5,FDP,4"))
    assert [one.experiment for one in match(read, pathway("F16BP")).measurements.series] == ["a", "b"]


def test_equal_values_in_two_experiments_are_two_measurements(file):
    read = read_measurements(file("condition,time,name,value | a,0,FBP,1 | a,5,FBP,2 | b,0,FDP,1 | b,5,FDP,2"))
    assert [one.experiment for one in match(read, pathway("F16BP")).measurements.series] == ["a", "b"]


def test_a_written_map_means_what_the_matching_did(tmp_path):
    cell, names = pathway("M_cit_c", "M_cit_m", "M_g6p_c", "M_f6p_c"), ["citrate", "G6P/F6P"]
    first = match_names(names, cell)
    write_map(first.rows(), tmp_path / "names.csv")
    again = match_names(names, cell, tmp_path / "names.csv")
    assert (again.covers, again.pools[0].members) == (first.covers, first.pools[0].members)
    assert again.covers == {"M_cit_c": ("M_cit_c", "M_cit_m")}


def test_each_name_of_the_compound_table_means_its_own_compound():
    for name, _, _, _, synonyms in table_rows("compounds.tsv"):
        for spelt in filter(None, (name, *synonyms.split("; "))):
            found = compounds_perhaps(spelt[1:]) if spelt[0] == "?" else compounds_named(spelt)
            assert name in [compound.name for compound in found], spelt
            assert spelt[0] == "?" or len({compound.name[2:] for compound in found}) == 1, spelt


@pytest.mark.parametrize(
    ("table", "model", "compartment", "expected"),
    [
        ("supernatant", "genome_scale/e_coli_core.xml", "extracellular", []),
        ("glycerol_p", "genome_scale/iJO1366.xml.gz", None, ["M_glyc3p_c"]),
        ("wrong_compound", "genome_scale/iJO1366.xml.gz", None, []),
        ("formula_in_name", "genome_scale/iJO1366.xml.gz", None, ["M_thymd_c", "M_taur_c", "M_chol_c", "M_glyclt_c"]),
        ("hmdb_on_kegg", "kegg/kgml/eco00010.xml", None, ["C00022", "C00022"]),
        ("glucose", "reactome_style.xml", "extracellular", ["species_2"]),
        ("seed_names", "seed_names.xml", None, ["M_cpd00210_c0", "M_glu_L_c", "M_cpd00020_c0"]),
    ],
)
def test_awkward_names(request, awkward, table, model, compartment, expected):
    path = request.getfixturevalue("public") / model if "/" in model else next(awkward.rglob(model))
    matching = match(read_measurements(awkward / f"tables/{table}.csv"), load(path), compartment=compartment)
    assert [one.species for one in matching.matches] == expected


def test_names_as_labs_spell_them(public, awkward):
    model = load(public / "genome_scale/iJO1366.xml.gz")
    matching = match(read_measurements(awkward / "tables/lab_spellings.csv"), model)
    found = [one.species[2:-2] for one in matching.matches]
    assert [len(series.values) for series in matching.measurements.series] == [2] * 7
    assert found == ["lac__L", "glc__D", "skm", "ala__L", "pyr", "gthrd", "cit", "pyr", "pyr"]
    on_a_map = match(read_measurements(awkward / "tables/common_names.csv"), load(public / "kegg/kgml/eco00010.xml"))
    assert len(on_a_map.matches) == 7


def test_a_compartment_settles_all_names_at_once():
    assert outcome("G6P", "M_g6p_c", "M_g6p_e", compartment="e") == "M_g6p_e"
    assert outcome("g6p[c]", "M_g6p_c", "M_g6p_e", compartment="e") == "M_g6p_c"
    with pytest.raises(InputError, match='Did you mean "cytosol"'):
        outcome("G6P", "M_g6p_c", compartment="cytosl")


def test_series_take_the_pathways_ids_and_unit(file):
    first = file(
        "t,G6P_1 (uM),G6P_2 (uM),G6P mean (uM),Ca_uM,FBP,FDP,pyr,pyruvate | 0,1000,2000,1500,1,1,2,1,2", "1.csv"
    )
    second = file("t,glucose-6-phosphate (mM) | 5,3", "2.csv")
    matching = match(read_measurements([first, second]), pathway("g6p", "Ca_uM", "F16BP", "pyr", unit="mM"))
    g6p = matching.measurements.series[0]
    assert (g6p.name, g6p.times.tolist(), g6p.values.tolist(), g6p.unit) == ("g6p", [0, 0, 5], [1, 2, 3], "mM")
    assert [series.name for series in matching.measurements.series] == ["g6p", "Ca_uM", "pyr"]
    assert [one.name for one in matching.unmatched] == ["FBP", "FDP", "pyruvate"]


def test_the_map_has_the_last_word(file):
    toy, names = pathway("a", "b", "c"), ["a", "b", "pool"]
    for name_map in (
        {"a": "c", "b": None, "pool": ["a", "b"]},
        file("Name,Species | a,c | b, | pool,a;b", "1.csv"),
        file("a\tc | b\t- | pool\ta | pool\tb", "2.tsv"),
    ):
        assert match_names(names, toy, name_map).species_of == {"a": ("c",), "pool": ("a", "b")}
    with pytest.raises(InputError, match=r'row 2: No species "aa" in toy\. Did you mean "a"'):
        match_names(names, toy, file("name,species | a,aa"))
    with pytest.raises(InputError, match="No measured name"):
        match_names(["x"], toy).require_any()


def test_the_written_map_can_be_edited_and_is_never_replaced(cli, file, tmp_path):
    model = file('species("g6p"). species("x"). reaction("R"). substrate("R","g6p",1). product("R","x",1).', "p.lp")
    words = ["match", "--pathway", model, "--data", file("t,G6P,=odd | 0,1,2")]
    names = tmp_path / "names.csv"
    assert "Matched 1 of 2 names" in cli(*words, "-o", names).out
    edited = names.read_text().replace("'=odd,", "'=odd,x")
    names.write_text(edited)
    assert [one["species"] for one in cli(*words, "--map", names, "--json").json["matches"]] == ["g6p", "x"]
    assert cli(*words, "-o", names).status == 2
    assert names.read_text() == edited


def test_public_tables_find_their_species(public):
    model, folder = load(public / "biomodels/BIOMD0000000051.xml.gz"), public / "timecourses/ecoli_pulse"
    measured = match(read_measurements(sorted(folder.glob("chass*"))), model)
    smooth = match(read_measurements(folder / "smooth_series.csv"), model)
    assert len(measured.matches) == 9
    assert {one.species for one in smooth.matches} == {one.species for one in measured.matches}


def test_a_known_compound_is_not_taken_for_a_misspelling_of_another():
    found = match_names(["Glycerol-3-phosphate", "Glyceraldehide 3-phosphate"], load("ecoli_glycolysis")).unmatched
    assert [one.suggestions[:1] for one in found] == [(), ("gap",)]


def test_match_reads_a_file_itself():
    assert "pep" in match("ecoli_glycolysis/pulse.csv", "ecoli_glycolysis").covers
