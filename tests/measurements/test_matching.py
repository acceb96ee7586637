import pytest

from symbio.errors import InputError
from symbio.measurements import match, match_names, read_measurements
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
        ("MAL", ["malate"], "malate"),
        ("citrate", [Species("s1", "citrate(3-) [intracellular]")], "s1"),
        ("pERK", ["pERK", "PERK"], "pERK"),
    ],
)
def test_matches(name, species, expected):
    assert outcome(name, *species) == expected


@pytest.mark.parametrize(
    ("name", "species", "suggested"),
    [
        ("G6P", ["M_g6p_c", "M_g6p_e"], {"M_g6p_c", "M_g6p_e"}),
        ("G6P", ["C00668", "C01172"], {"C00668", "C01172"}),
        ("C00668", ["C01172"], set()),
        ("Glc_ext", ["GLCi"], {"GLCi"}),
        ("G3P", ["gap"], {"gap"}),
        ("GLU", ["glucose", "glutamate"], {"glucose", "glutamate"}),
        ("glycine", ["GLY"], {"GLY"}),
        ("ALA", [Species("s1", "beta-alanine")], set()),
        ("ADP-glucose", ["ADP_g"], set()),
        ("ribose", ["ribD"], set()),
        ("L-lactate", ["M_lac__D_c"], set()),
        ("RU5P+X5P", ["ru5p", "xu5p"], {"ru5p", "xu5p"}),
        ("G6P/F6P", ["g6p"], {"g6p"}),
        ("23PG", ["3pg"], set()),
        ("NAD(P)H", ["nadph"], {"nadph"}),
        ("g6pp", ["g6p"], {"g6p"}),
        ("G6P (furlongs)", ["g6p"], {"g6p"}),
        ("ERK*", ["ERK"], {"ERK"}),
        ("ERK", ["ERK_p"], {"ERK_p"}),
        ("perk", ["pERK", "PERK"], {"pERK", "PERK"}),
        ("S12", ["S1_2"], set()),
        ("fumarate", [Species("FUM", annotations=("uniprot:P07954",))], set()),
        ("DHAP", [Species("trio", annotations=("kegg:C00111", "kegg:C00118"))], set()),
    ],
)
def test_nothing_is_guessed(name, species, suggested):
    found = outcome(name, *species)
    assert isinstance(found, set) and found >= suggested


def test_a_compartment_settles_all_names_at_once():
    assert outcome("G6P", "M_g6p_c", "M_g6p_e", compartment="e") == "M_g6p_e"
    assert outcome("g6p[c]", "M_g6p_c", "M_g6p_e", compartment="e") == "M_g6p_c"
    with pytest.raises(InputError, match='Did you mean "cytosol"'):
        outcome("G6P", "M_g6p_c", compartment="cytosl")


def test_series_take_the_pathways_ids_and_unit(file):
    first = file(
        "t,G6P_1 (uM),G6P_2 (uM),G6P mean (uM),Ca_uM,FBP,FDP,pyr,pyruvate | 0,1000,2000,1500,1,1,1,1,1", "1.csv"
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
