"""Constraint-based models, held to what COBRApy reads."""

import itertools
import json
import os
from dataclasses import replace
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.pathway import cache, formats, load, save, with_fluxes, with_medium
from symbio.pathway.genes import Genes, parse_rule
from symbio.pathway.naming import plain_id

cobra = pytest.importorskip("cobra")


@pytest.fixture(scope="module")
def core():
    model = cobra.io.read_sbml_model(files("cobra.data") / "textbook.xml.gz")
    model.reactions.FRD7.bounds, model.reactions.PGM.bounds = (0, 0), (-30, -1)
    return model


def described(pathway):
    """Everything that COBRApy holds too, in its terms."""
    reactions = {
        plain_id(one.id, "reaction"): (
            {plain_id(key, "species"): count for key, count in one.net_changes.items()},
            one.bounds,
            one.objective,
            {frozenset(plain_id(gene, "gene") for gene in genes) for genes in one.enzymes},
        )
        for one in (reaction.as_written() for reaction in pathway.reactions)
    }
    species = {plain_id(s.id, "species"): (s.name, s.formula, s.charge, pathway.places[s.id]) for s in pathway.species}
    return reactions, species, {plain_id(gene.id, "gene"): gene.label for gene in pathway.genes}


def test_a_model_object_is_read_as_cobrapy_has_it(core):
    pathway = load(core)
    assert set(pathway.exchanges) == {one.id for one in core.exchanges}
    assert pathway.objective == {"Biomass_Ecoli_core": 1}
    for theirs in core.reactions:
        ours = pathway.get_reaction(theirs.id)
        assert (ours.as_written().bounds, ours.reversible) == (theirs.bounds, theirs.reversibility)
        assert ours.as_written().net_changes == {one.id: count for one, count in theirs.metabolites.items()}
        assert set(ours.genes) == {gene.id for gene in theirs.genes}
    assert (pathway.get_reaction("PGM").bounds, pathway.get_reaction("PGM").backwards) == ((1, 30), True)


@pytest.mark.parametrize(
    ("ending", "writer"),
    [
        ("xml", "write_sbml_model"),
        ("json", "save_json_model"),
        ("yml", "save_yaml_model"),
        ("mat", "save_matlab_model"),
    ],
)
def test_each_file_that_cobrapy_writes_reads_as_the_object(core, tmp_path, ending, writer):
    getattr(cobra.io, writer)(core, str(path := tmp_path / f"core.{ending}"))
    assert described(load(path)) == described(load(core))


def test_cobrapy_finds_the_same_growth_in_written_sbml(core, tmp_path):
    save(core, tmp_path / "core.xml")
    again = cobra.io.read_sbml_model(tmp_path / "core.xml")
    assert again.slim_optimize() == pytest.approx(core.slim_optimize())
    assert described(load(again)) == described(load(core))


def test_a_whole_medium_sets_the_bounds_that_cobrapy_sets(core):
    medium = {key: rate for key, rate in core.medium.items() if key not in ("EX_o2_e", "EX_glc__D_e")} | {"EX_fru_e": 7}
    ours = with_medium(core, medium)
    with core:
        core.medium = medium
        assert described(ours) == described(load(core))


def test_a_solution_gives_the_fluxes_with_the_sources_signs(core):
    solution = core.optimize()
    pathway = with_fluxes(core, solution)
    assert [one.as_written().flux for one in pathway.reactions] == pytest.approx(list(solution.fluxes), abs=1e-6)
    assert pathway.get_reaction("PGM").flux > 0
    assert pathway.notes == load(core).notes


rules = st.recursive(
    st.sampled_from("abcde"),
    lambda inner: st.builds(
        str.join, st.sampled_from([" and ", " or "]), st.lists(inner | inner.map("({})".format), min_size=2, max_size=3)
    ),
    max_leaves=8,
)


@given(rules)
def test_the_complexes_survive_the_knock_outs_that_the_rule_does(text):
    enzymes, theirs = Genes([]).enzymes(parse_rule(text)), cobra.core.GPR.from_string(text)
    for lost in (set(genes) for size in range(6) for genes in itertools.combinations("abcde", size)):
        assert any(lost.isdisjoint(genes) for genes in enzymes) == theirs.eval(lost)


def test_a_rule_of_countless_complexes_keeps_every_gene_and_says_so():
    genes = Genes([])
    enzymes = genes.enzymes(parse_rule(" and ".join(f"(a{n} or b{n})" for n in range(40))))
    assert (len(enzymes), len(genes.all())) == (41, 80)
    assert "differ from it in one subunit" in genes.notes()[0]


def model(rule="", **more):
    reaction = {"id": "R", "metabolites": {"a": -1}, "gene_reaction_rule": rule} | more
    genes = [{"id": key, "name": key[:2].upper()} for key in ("ab_AT1", "ab_AT2", "cd_AT1")]
    return json.dumps({"metabolites": [{"id": "a"}], "reactions": [reaction], "genes": genes})


def test_transcripts_are_one_gene(write):
    pathway = load(write("m.json", model("(ab_AT1 and cd_AT1) or (ab_AT2 and cd_AT1)")))
    assert pathway.reactions[0].enzymes == (("ab_AT1", "cd_AT1"),)
    assert pathway.get_gene("ab_AT2") == pathway.get_gene("AB") == pathway.genes[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.json", model("a or"), 'gene rule of "R" breaks off'),
        ("m.json", model(metabolites={"b": 1}), '"b", which is no metabolite'),
        ("m.json", model(lower_bound=2, upper_bound=1), "between the bounds 2 and 1"),
        ("m.json", '[{"map_name": "an Escher map"}]', "lists no metabolites"),
        ("m.json", model()[:50], "cannot be read"),
        ("m.yml", "[" * 60 + "]" * 60, "more than 50 deep"),
        ("m.yml", "!!python/object/apply:print [1]", "cannot be read"),
        ("m.mat", "MATLAB 7.3 MAT-file", "with -v7"),
        ("m.mat", "no matrices here", "cannot be read"),
    ],
    ids=range(9),
)
def test_what_is_no_model_is_refused(write, refusal, name, text, cause):
    assert cause in refusal(write(name, text))


def test_the_three_files_of_one_real_model_agree(public):
    first, *others = (described(load(public / f"from_other_tools/mini.{ending}")) for ending in ("json", "yml", "mat"))
    assert others == [first, first]


@pytest.fixture
def large(core, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "FEWEST_REACTIONS", 10)
    save(with_fluxes(core, {"PFK": 7}), tmp_path / "large.xml")
    return tmp_path / "large.xml"


def test_a_large_model_is_read_once_until_it_changes(large, monkeypatch):
    first = load(large)
    with monkeypatch.context() as patch:
        patch.setattr(formats, "_format_of", None)
        again = load(large)
    assert (again, [(type(note), note) for note in again.notes]) == (
        first,
        [(type(note), note) for note in first.notes],
    )
    before = large.stat()
    large.write_text(large.read_text().replace('value="7.0"', 'value="8.0"'))
    os.utime(large, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load(large).get_reaction("PFK") == replace(first.get_reaction("PFK"), flux=8)


def test_a_damaged_or_unwritable_cache_changes_nothing(large, cache_folder, monkeypatch):
    first, (entry,) = load(large), cache_folder.glob("models/*")
    entry.write_bytes(entry.read_bytes().replace(b"1000.0", b"2000.0"))
    assert load(large) == first
    monkeypatch.setenv("SYMBIO_CACHE", str(large / "below a file"))
    assert load(large) == first


def test_the_cache_drops_what_was_used_longest_ago(large, cache_folder, monkeypatch):
    load(large)
    (old,) = cache_folder.glob("models/*")
    os.utime(old, (0, 0))
    monkeypatch.setattr(cache, "MOST_BYTES", 1.5 * old.stat().st_size)
    load(large.rename(large.with_name("other.xml")))
    assert (len(list(cache_folder.glob("models/*"))), old.exists()) == (1, False)


def test_a_mat_file_that_unpacks_past_the_limit_is_refused(core, tmp_path, monkeypatch):
    from scipy.io import savemat

    path = tmp_path / "packed.mat"
    savemat(path, {"model": cobra.io.mat.create_mat_dict(core)}, do_compression=True, oned_as="column")
    assert len(load(path).reactions) == len(core.reactions)
    monkeypatch.setattr("symbio.pathway.cobra.MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="unpacks to more than"):
        load(path)
