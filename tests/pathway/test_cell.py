"""Names, compartments, reactions that are off, and the tables that describe a living cell."""

import math
import pickle
from dataclasses import replace

import pandas as pd
import pytest

from symbio.errors import InputError
from symbio.pathway import Gene, Pathway, Reaction, Species, load, save, to_facts, with_fluxes, with_medium, with_table

FORMULAS = {"glc__D": "C6H12O6", "ac": "C2H3O2", "o2": "O2", "h2o": "H2O", "g6p": "C6H11O9P"}


def reaction(key, left, right, bounds, **more):
    sides = (tuple((f"M_{name}", 1.0) for name in side.split()) for side in (left, right))
    return Reaction(f"R_{key}", *sides, **more).with_bounds(*bounds)


REACTIONS = (
    reaction("EX_glc__D_e", "glc__D_e", "", (-10, 0)),
    reaction("EX_ac_e", "ac_e", "", (0, 0)),
    reaction("EX_o2_e", "o2_e", "", (-20, 9)),
    reaction("GLCt", "glc__D_e", "glc__D_c", (0, 9)),
    reaction("HEX", "glc__D_c", "g6p_c", (0, 9), enzymes=(("G_b1",), ("G_b2",)), annotations=("ec:2.7.1.1",)),
    reaction("LYASE", "ac_c ac_m", "g6p_c h2o_c", (-9, 0), enzymes=(("G_b2",),), name="A lyase"),
)
CELL = Pathway(
    "cell",
    tuple(
        Species(key, compartment=key[-1], formula=FORMULAS[key[2:-2]])
        for key in dict.fromkeys(key for one in REACTIONS for key in one.participants)
    ),
    REACTIONS,
    genes=(Gene("G_b1", "glk", ("locus:ECK1", "synonym:hxk")), Gene("G_b2", "hxk")),
)


@pytest.mark.parametrize(
    ("kind", "names", "key"),
    [
        ("species", ["glc__D_c", "GLC__D", "glc-D[c]", "glucose", "C00031", "glucose (cytosol)"], "M_glc__D_c"),
        ("species", ["glc__D_e", "glucose[e]", "glucose (medium)"], "M_glc__D_e"),
        ("reaction", ["HEX", "hex", "2.7.1.1", "EC 2.7.1.1", "glk"], "R_HEX"),
        ("reaction", ["a lyase"], "R_LYASE"),
        ("gene", ["b1", "GLK", "ECK1"], "G_b1"),
        ("gene", ["hxk", "LYASE"], "G_b2"),
    ],
)
def test_names_resolve(kind, names, key):
    assert [getattr(CELL, f"get_{kind}")(name).id for name in names] == [key] * len(names)


def test_a_pathway_goes_to_another_process_after_a_look_up():
    assert CELL.get_species("glucose") == pickle.loads(pickle.dumps(CELL)).get_species("glucose")


def test_a_name_is_never_guessed():
    with pytest.raises(InputError, match='"hxk" fits "R_HEX", "R_LYASE"'):
        CELL.get_reaction("hxk")
    with pytest.raises(InputError, match='Did you mean "glk"'):
        CELL.get_gene("glkk")
    with pytest.raises(InputError, match="No species"):
        CELL.get_species("g6p[e]")


@pytest.mark.parametrize(
    ("species", "groups"),
    [
        ([("a[e]", "", ""), ("a[m]", "", ""), ("a[c]", "", "")], [("a[c]", "a[m]", "a[e]")]),
        ([("s1", "X [medium]", "k1"), ("s2", "X [cytoplasm]", "k2"), ("s3", "Y", "k2")], [("s2", "s1")]),
        ([("GLCo", "", "cell"), ("GLCi", "", "cell"), ("glc_ext", "", "cell")], [("GLCi", "GLCo")]),
        ([("ERK", "", "cell"), ("ERK_p", "", "cell"), ("s1", "MEK", "cell"), ("s2", "MEK", "cell")], []),
    ],
)
def test_one_compound_in_several_compartments(species, groups):
    pathway = Pathway("p", tuple(Species(*one) for one in species), ())
    assert [forms for forms in dict.fromkeys(pathway.forms.values()) if len(forms) > 1] == groups


def test_the_whole_cell_leaves_out_the_medium():
    assert (CELL.whole_cell("M_ac_e"), CELL.whole_cell("M_o2_e")) == (("M_ac_c", "M_ac_m"), ("M_o2_e",))


def test_a_reaction_bounded_at_zero_is_off(tmp_path):
    save(CELL, tmp_path / "list.txt")
    assert "R_EX_ac_e" not in load(tmp_path / "list.txt").reaction_index
    assert not CELL.stoichiometry[:, 1].any()
    assert not CELL.influence.rates[1]
    assert "R_EX_ac_e" not in to_facts(CELL, structure_only=True)


def written_bounds(pathway):
    return [one.as_written().bounds for one in pathway.reactions[:3]]


@pytest.mark.parametrize(
    "text",
    [
        "compound,uptake\nacetate,5\n",
        "EX_ac_e,5\n",
        "Growth on acetate,\n\ncompound,uptake\n,mmol/gDW/h\nacetate,5\n",
        "reaction\tlower bound\tupper bound\nR_EX_ac_e\t-5\t1000\n",
        "# M9\nmetabolite;Concentration (mM);max uptake (mmol/gDW/h)\nac;30;5,0\nEX_mg2_e;1;1\n",
    ],
)
def test_a_medium_replaces_the_organic_uptakes(tmp_path, text):
    (tmp_path / "medium.csv").write_text(text)
    pathway = with_medium(CELL, tmp_path / "medium.csv")
    assert written_bounds(pathway) == [(0, 0), (-5, 0), (-20, 9)]
    assert pathway.stoichiometry[pathway.species_index["M_ac_e"], 1] == 1


def test_a_medium_with_no_rates_and_one_with_no_oxygen():
    assert written_bounds(with_medium(CELL, ["acetate", "glucose"])) == [(-10, 0), (-10, 0), (-20, 9)]
    recipe = pd.DataFrame({"component": ["acetate", "glucose"], "g/L": [4, 0]})
    assert written_bounds(with_medium(CELL, recipe)) == [(0, 0), (-10, 0), (-20, 9)]
    assert written_bounds(with_medium(CELL, pd.Series({"glucose": 3, "oxygen": 0}))) == [(-3, 0), (0, 0), (0, 9)]
    with pytest.raises(InputError, match='No species "glucse"'):
        with_medium(CELL, {"glucse": 3})


def test_a_medium_adds_the_exchange_that_a_map_lacks():
    added = with_medium(replace(CELL, reactions=REACTIONS[4:]), {"g6p": 2}).reactions[-1]
    assert (added.net_changes, added.bounds) == ({"M_g6p_c": 1}, (0, 2))


def test_a_medium_leaves_the_cofactors_of_a_kinetic_pathway_alone():
    before, after = load("yeast_glycolysis"), with_medium("yeast_glycolysis", {"glucose": 2})
    assert [new.id for old, new in zip(before.reactions, after.reactions, strict=True) if old != new] == ["HXT"]


def test_fluxes_have_the_sources_signs_and_widen_bounds():
    pathway = with_fluxes(CELL, {"EX_glc__D_e": -8, "HEX": -1})
    assert (pathway.reactions[0].net_changes, pathway.reactions[0].flux) == ({"M_glc__D_e": 1}, 8)
    assert (pathway.reactions[4].bounds, pathway.reactions[4].reversible) == ((-1, 9), True)
    assert "widened" in pathway.notes[-1]


@pytest.mark.parametrize(
    "columns",
    [
        {"ΔrG'° (kJ/mol)": -20.92},
        {"dG0 (J/mol)": -20920},
        {"dG0 (kcal/mol)": -5},
        {"dG0_prime": 20.92, "formula": "C00092 + C00001 <=> 2 C00033"},
        {"dGm_prime": -20.92 + 17.12},
    ],
)
def test_gibbs_energies_in_any_spelling_and_direction(columns):
    pathway = with_table(CELL, pd.DataFrame([{"reaction": "LYASE"} | columns]))
    assert pathway.get_reaction("LYASE").as_written().gibbs == pytest.approx(-20.92)
    assert pathway.gibbs_energies[-1] == pytest.approx(20.92 - 17.12)
    assert math.isnan(pathway.gibbs_energies[0])


def test_a_table_gives_genes_bounds_and_an_objective():
    rows = [("GLCt", "glk and ptsG", 0, 0, None), ("GLCt", "galP", None, None, None), ("HEX", None, None, 3, 1)]
    pathway = with_table(CELL, pd.DataFrame(rows, columns=["reaction", "GPR", "lower bound", "ub", "objective"]))
    assert pathway.get_reaction("GLCt").enzymes == (("G_b1", "ptsG"), ("galP",))
    assert (pathway.get_reaction("GLCt").off, pathway.get_reaction("HEX").bounds) == (True, (0, 3))
    assert (pathway.objective, pathway.reactions_of["galP"]) == ({"R_HEX": 1}, ("R_GLCt",))
    assert with_table(pathway, pd.DataFrame({"reaction": ["LYASE"], "objective": [2]})).objective == {"R_LYASE": -2}


def test_the_table_that_info_writes_reads_back(cli, tmp_path):
    (tmp_path / "cell.lp").write_text(to_facts(CELL))
    assert cli("info", "--pathway", tmp_path / "cell.lp", "--csv", tmp_path / "cell.csv").status == 0
    again = load(tmp_path / "cell.csv")
    assert [(one.net_changes, one.bounds) for one in again.reactions] == [(r.net_changes, r.bounds) for r in REACTIONS]
    assert again.get_reaction("HEX").enzymes == (("glk",), ("hxk",))


def test_tables_from_databases_serve_a_smaller_model(public):
    tables = [public / f"reference/ecoli_{name}.tsv" for name in ("dG", "km", "regulation")]
    pathway = load([public / "genome_scale/e_coli_core.xml", *tables])
    kinase = pathway.get_reaction("PFK")
    assert (len(pathway.species), kinase.gibbs, "M_pep_c" in kinase.inhibitors) == (72, -17.72, True)
    assert dict(kinase.km) == pytest.approx({"M_atp_c": 0.0508, "M_f6p_c": 0.04076, "M_pep_c": 0.325}, rel=1e-3)
    assert pathway.gibbs_energies[pathway.reaction_index["R_FBA"]] == pytest.approx(4.48, abs=0.02)  # the table's own
    assert sum("do not fit" in note for note in pathway.notes) == 3
