import csv
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbio.errors import InputError
from symbio.graphlets import agreement, catalogue, compare, count_orbits, petri_net
from symbio.graphlets.differences import shared_species
from symbio.pathway import Species, load, save
from symbio.presentation.comparison import with_names
from symbio.presentation.names import Names


def by_the_paper(a, b, max_nodes):
    """Equations 1 and 3 to 10, one orbit at a time."""
    counts = [count_orbits(pathway, max_nodes) for pathway in (a, b)]
    listed = catalogue(max_nodes, read_arcs=any(one.net.read_arcs for one in counts))
    agreements, present = [], []
    for orbit in listed.orbits:
        scaled = [{k: n / k for k, n in Counter(one.of_orbit(orbit).values()).items()} for one in counts]
        g, h = ({k: value / sum(one.values()) for k, value in one.items()} for one in scaled)
        agreements.append(1 - math.sqrt(sum((g.get(k, 0) - h.get(k, 0)) ** 2 for k in {*g, *h}) / 2))
        present += agreements[-1:] * bool(g or h)
    g, h = (one.graphlet_counts() for one in counts)
    logs = [[math.log(one.get(n, 0.5) / sum(one.values())) for one in (g, h)] for n in sorted({*g, *h})]
    return np.mean(present), np.mean(agreements), sum(abs(x - y) for x, y in logs), len(present), len(agreements)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.booleans(), st.integers(2, 5))
def test_scores_follow_the_papers_equations(random_pathway, seed, regulated, max_nodes):
    a, b = random_pathway(seed, regulated=regulated), random_pathway(seed + 1, 11, reversible=0.3)
    pair = compare(a, b, max_nodes=max_nodes, random=0).pairs[0]
    assert pair[2:7] == pytest.approx(by_the_paper(a, b, max_nodes), abs=1e-10)


def test_expected_values(public):
    folder = public / "graphlets"
    rows = list(csv.DictReader((folder / "expected_gdda.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 12
    for row in rows:
        files = [folder / f"{row[key]}.tsv" for key in ("net_a", "net_b")]
        pair = compare(files, max_nodes=int(row["max_nodes"]), random=0).pairs[0]
        expected = float(row["gdda_all_orbits"]), float(row["gdda_present_orbits"])
        assert (pair.gdda, pair.gdda_present) == pytest.approx(expected, abs=1e-12)


def disguised(pathway, seed):
    """Rename and shuffle all nodes, and write the reversible reactions the other way round."""
    random = np.random.default_rng(seed)
    names = dict(zip(pathway.species_index, (f"n{n}y" for n in random.permutation(len(pathway.species))), strict=True))
    reactions = [
        replace(
            one,
            id=f"q{random.integers(10**9)}",
            substrates=tuple((names[name], n) for name, n in one.substrates[::-1]),
            products=tuple((names[name], n) for name, n in one.products),
            inhibitors=tuple(names[name] for name in one.inhibitors),
        )
        for one in (one.turned() if one.reversible else one for one in pathway.reactions)
    ]
    random.shuffle(reactions)
    return replace(pathway, species=tuple(map(Species, sorted(names.values()))), reactions=tuple(reactions))


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_names_and_order_change_no_figure(random_pathway, seed):
    a, b = random_pathway(seed, regulated=True, reversible=0.4), random_pathway(seed + 1)
    plain, other = compare(a, b, random=5), compare(disguised(b, seed), disguised(a, seed), random=5)
    assert plain.pairs[0][2:] == other.pairs[0][2:]
    assert [orbit[:6] for orbit in plain.orbits] == [orbit[:6] for orbit in other.orbits]


def test_the_matrix_equals_its_pairs_compared_alone(random_pathway, monkeypatch):
    monkeypatch.setattr(agreement, "_PAIRS_ONE_BY_ONE", 0)
    monkeypatch.setattr(agreement, "_NODES_AT_ONCE", 50)
    pathways = [random_pathway(seed, 5 + seed, regulated=seed % 3 == 0) for seed in range(10)]
    pathways.append(replace(disguised(pathways[9], 0), name="twin"))
    result, named = compare(pathways), {one.name: one for one in pathways}
    assert len(result.pairs) == 55
    for pair in result.pairs:
        assert pair[2:7] == pytest.approx(compare(named[pair.a], named[pair.b], random=0).pairs[0][2:7], abs=1e-12)
    assert result.matrix()[10, 9] == 1
    assert sorted(result.tree[0, :2]) == [9, 10]


def test_nearly_equal_distributions_keep_their_digits():
    shares = np.array([[0.3, 0.7], [0.3 + 1e-10, 0.7 - 1e-10], [0.3, 0.7]])
    assert agreement._row_distances(shares)[0] == pytest.approx([0, 1e-10, 0], abs=1e-15)


def test_a_reversible_reaction_is_its_two_directions(typed):
    joined = typed("joined", "R: A + B <-> C; inhibitors: D", "C -> D")
    apart = typed("apart", "F: A + B -> C; inhibitors: D", "G: C -> A + B; inhibitors: D", "C -> D")
    forward = typed("forward", "R: A + B -> C; inhibitors: D", "C -> D")
    assert compare(joined, apart).pairs[0][2:5] == (1, 1, 0)
    assert compare(joined, forward, random=0).pairs[0].gdda_present < 0.7
    assert compare(joined, forward, reverse=False, random=0).pairs[0].gdda_present == 1


def test_catalysts_and_regulators_are_read_arcs(typed):
    catalysed, regulated = typed("c", "A + E -> B + E"), typed("r", "R: A -> B; activators: E")
    plain = typed("plain", "A -> 2 B")
    assert petri_net(catalysed).read_arcs == 1
    pairs = compare(catalysed, regulated, plain, plain).pairs
    assert [(pair.gdda == 1, pair.orbits) for pair in pairs] == [(True, 3338), *[(False, 3338)] * 4, (True, 576)]


def test_species_are_taken_and_shown_by_name(typed):
    def named(name, *lines):
        pathway = typed(name, *lines)
        return replace(pathway, species=tuple(replace(one, name=f"{one.id} sugar") for one in pathway.species))

    full, bare = named("full", "G -> G6", "G6 + X -> F"), named("bare", "G -> G6", "G6 -> F")
    assert compare(full, bare, drop_currency=True, currency=["x SUGAR"], random=0).pairs[0].gdda == 1
    result = compare(full, bare, random=0)
    shown = with_names(result, Names())
    assert {one.a for one in shown.species} == {"G sugar", "G6 sugar", "F sugar"}
    carriers = {name for one in shown.orbits if one.kind == "species" for name in one.carriers_a}
    assert carriers and all(name.endswith(" sugar") for name in carriers)
    assert with_names(result, Names(labels="ids")) == result


def test_currency_can_be_left_out(typed):
    full, bare = typed("full", "G + ATP -> G6 + ADP", "G6 + X -> F"), typed("bare", "G -> G6", "G6 -> F")
    assert compare(full, bare, drop_currency=True, random=0).pairs[0].gdda < 1
    result = compare(full, bare, drop_currency=True, currency=["X"], random=0)
    assert (result.pairs[0].gdda, result.nets[0].currency_left_out) == (1, ("ADP", "ATP", "X"))
    assert {one.a for one in result.species} == {"G", "G6", "F"}
    with pytest.raises(InputError, match='No species "ATPP"'):
        compare(full, bare, drop_currency=True, not_currency=["ATPP"])
    with pytest.raises(InputError, match="but currency metabolites"):
        compare(typed("energy", "ATP -> ADP"), bare, drop_currency=True)


def test_differences_point_to_the_added_branch(typed):
    chain = [f"R{n}: M{n}a -> M{n + 1}a" for n in range(8)]
    result = compare(typed("a", *chain), typed("b", *chain, "Leak: M6a ->"), random=0, top=1000)
    assert sum(orbit.share for orbit in result.orbits) == pytest.approx(1)
    fork = next(orbit for orbit in result.orbits if orbit.shape == "[A ->]* [A ->]*")
    assert (fork.carriers_a, fork.carriers_b, fork.kind) == ({}, {"Leak": 1, "R6": 1}, "reaction")
    assert (result.species[0].a, *result.species[0][-2:]) == ("M6a", 2, 3)
    assert [one.a for one in result.species if not one.distance] == ["M0a", "M1a", "M2a", "M3a", "M4a", "M8a"]


def test_signature_distance_by_hand(typed):
    result = compare(typed("a", "Glc ->"), typed("b", "Glc ->", "R2: Glc -> X"), max_nodes=2, random=0)
    assert result.species[0].distance == pytest.approx((math.log(3) - math.log(2)) / math.log(4))


def test_species_are_matched_only_when_it_is_sure():
    glucose, g6p = ("kegg:C00031",), ("kegg:C00092",)
    a = [Species("pyr"), Species("s1", "ERK"), Species("G", annotations=g6p), Species("glc", annotations=glucose)]
    b = [Species("pyr"), Species("s1", "p53"), Species("s2", "Erk"), Species("M_g6p_c", annotations=("bigg:g6p",))]
    b += [Species("in", annotations=glucose), Species("out", annotations=glucose)]
    assert shared_species(a, b) == [("G", "M_g6p_c", "annotation"), ("pyr", "pyr", "id"), ("s1", "s2", "name")]


def test_nearest_in_a_folder(random_pathway, tmp_path):
    for seed in range(6):
        save(random_pathway(seed), tmp_path / f"net{seed}.lp")
    save(disguised(random_pathway(2), 0), tmp_path / "twin.lp")
    (tmp_path / "broken.xml").write_text("<sbml")
    (tmp_path / "notes.md").write_text("no pathway")
    result, everything = compare(tmp_path / "net2.lp", tmp_path, nearest=3), compare(tmp_path)
    assert len(everything.nets) == 7
    assert (result.nearest_to, result.pairs[0].b) == ("net2", "twin")
    best = np.sort(np.delete(everything.matrix()[2], 2))[::-1][:3]
    assert [pair.gdda_present for pair in result.pairs] == pytest.approx(best)
    assert list(result.skipped) == [str(tmp_path / "broken.xml")]
    assert any("nearest 3 of 6" in note for note in result.notes)
    with pytest.raises(InputError, match="not well-formed"):
        compare(tmp_path / "broken.xml", tmp_path)


def test_the_nearest_of_two_still_has_its_differences(typed):
    result = compare(typed("a", "Glc -> Pyr"), typed("b", "Glc -> Pyr", "Pyr ->"), nearest=5, random=0)
    assert (result.names, result.species[0].a) == (["a", "b"], "Pyr")


def test_pathways_of_one_name_are_told_apart(random_pathway, tmp_path):
    files = [tmp_path / folder / "model.lp" for folder in "xy"]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        save(random_pathway(seed), file)
    assert compare(files, random=0).names == list(map(str, files))
    assert compare(load(files[0]), load(files[0]), random=0).names == ["net0", "net0_2"]


def test_no_progress_function_is_needed():
    assert compare("ecoli_glycolysis", "bove_example", random=3, progress=None).random_pairs == 3
