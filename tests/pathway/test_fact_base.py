import csv

import pytest

from symbio.errors import InputError
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.pathway import Pathway, Reaction, Species, load
from symbio.pathway.influence import EITHER


def test_influence():
    reactions = (
        Reaction("bind", (("A", 2), ("E", 1)), (("B", 1), ("E", 1)), reversible=True, inhibitors=("X",)),
        Reaction("use", (("B", 1),), (("X", 1),), inhibitors=("B",)),
        Reaction("repress", (("E", 1),), (("E", 1), ("A", 1)), inhibitors=("E",)),
    )
    pathway = Pathway("toy", (Species("A"), Species("B"), Species("E"), Species("X", fixed=True)), reactions)
    influence = pathway.influence
    assert influence.rates == ({0: 1, 2: 1, 1: -1, 3: -1}, {1: EITHER}, {2: -1})
    assert pathway.stoichiometry.tolist() == [[-2, 0, 1], [1, -1, 0], [0, 0, 0], [0, 0, 0]]
    assert influence.targets == ({0: -1, 1: 1}, {0: 1, 1: EITHER}, {0: -1, 1: 1}, {0: 1, 1: -1})
    assert influence.acts_on[2] == {0: 1, 2: -1}
    assert influence.changed_by[0] == {0: -2, 2: 1}


def currency_of(*species):
    return Pathway("toy", tuple(Species(one) if isinstance(one, str) else one for one in species), ()).currency


def test_currency_is_found_under_any_convention():
    names = ["ATP", "M_nadph_c", "h2o[e]", "C00008", "cnadh", "NAD+", "NAD(+)", "ATPcyt", "CO2_mito", "M_h_p", "Pi"]
    others = ["ATPase", "dATP", "cAMP", "H2O2", "accoa", "M_g6p_c", "PIP2", "nadA"]
    described = [Species("s1", "Coenzyme A"), Species("s2", annotations=("chebi:30616",))]
    protein = Species("GDP", annotations=("uniprot:P01112",))
    assert currency_of(*names, *others, *described, protein) == {*names, "s1", "s2"}


def test_a_host_is_no_proton():
    assert currency_of("H", "P", "PI") == set()


def test_currency_can_be_adjusted():
    pathway = load("ecoli_glycolysis")
    assert pathway.with_currency(["pep"], ["atp"]).currency == pathway.currency - {"atp"} | {"pep"}
    with pytest.raises(InputError, match='Did you mean "pep"'):
        pathway.with_currency(["pepp"])


def test_bundled_levels_are_those_of_the_papers_table_1():
    pathway = load("ecoli_glycolysis")
    table = {"g6p": 2, "pep": 2, "pyr": 2, "atp": 2, "6pg": 1, "amp": 1, "nad": 1}
    table |= dict.fromkeys(["glucose", "f6p", "fdp", "gap", "g1p", "adp", "nadp", "nadph", "nadh"], 0)

    def level(value):
        return sum(value > edge for edge in pathway.level_edges)

    assert {name: level(pathway.get_species(name).initial) for name in table} == table
    assert sorted(pathway.observed) == [(name, table[name], 1) for name in ("f6p", "fdp", "g6p", "gap", "pep", "pyr")]
    for reaction in pathway.reactions:
        assert reaction.km_levels == tuple((name, level(km)) for name, km in reaction.km)


def test_bundled_pulse_starts_from_the_bundled_steady_state():
    pathway = load("ecoli_glycolysis")
    label, *lines = (KNOWLEDGE_BASES / "ecoli_glycolysis/pulse.csv").read_text().splitlines()
    first = {name.split()[0]: float(value) for name, value in next(csv.DictReader(lines)).items()}
    assert "SIMULATED" in label
    assert first.pop("time") == 0
    assert first == {name: pathway.get_species(name).initial for name in first}


def test_only_the_prefix_of_its_own_kind_is_taken_off_an_id():
    species = Species("G_actin"), Species("actin"), Species("R_state"), Species("M_state")
    pathway = Pathway("toy", species, (Reaction("M_phase", (("G_actin", 1),), (("actin", 1),)), Reaction("R_v")))
    assert [pathway.find_species(name) for name in ("Actin", "g_actin", "state")] == [
        ("actin",),
        ("G_actin",),
        ("M_state",),
    ]
    assert (pathway.find_reactions("phase"), pathway.find_reactions("v")) == ((), ("R_v",))
