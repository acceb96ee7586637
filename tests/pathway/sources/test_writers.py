import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.pathway import Pathway, Reaction, Species, load, save

NAMES = st.text('aA2 +-<>=:;,#"\\&.é\t\n', min_size=1, max_size=4) | st.sampled_from(
    ["ATP", "2ATP", "fixed", "0", "net"]
)
NUMBERS = st.sampled_from([1.0, 2.0, 0.5, 0.000223, 53.95, 1e-9])


@st.composite
def pathways(draw):
    ids = draw(st.lists(NAMES, min_size=1, max_size=5, unique=True))
    some = st.lists(st.sampled_from(ids), max_size=2, unique=True).map(tuple)
    one_or_two = st.lists(st.sampled_from(ids), min_size=1, max_size=2, unique=True)
    reactions = []
    for key in draw(st.lists(NAMES, min_size=1, max_size=4, unique=True)):
        sides = [tuple((species, draw(NUMBERS)) for species in draw(side)) for side in (one_or_two, some)]
        reaction = Reaction(key, *sides, draw(st.booleans()), draw(some), draw(some), km=sides[0][:1])
        reactions.append(reaction.turned() if draw(st.booleans()) else reaction)
    return Pathway("p", tuple(Species(key, fixed=draw(st.booleans())) for key in ids), tuple(reactions), unit="mM")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@given(pathways())
def test_pnml_round_trips(folder, pathway):
    save(pathway, folder / "p.pnml")
    assert load(folder / "p.pnml") == pathway


def test_pnml_keeps_all_of_a_full_pathway(folder):
    save(load("ecoli_glycolysis"), folder / "p.pnml.gz")
    assert load(folder / "p.pnml.gz") == load("ecoli_glycolysis")


@given(pathways())
def test_a_reaction_list_round_trips(folder, pathway):
    save(pathway, folder / "p.txt")
    again = load(folder / "p.txt")
    assert (set(again.species), again.reactions, again.unit) == (set(pathway.species), pathway.reactions, "mM")


@given(pathways())
def test_networkx_reads_the_graphml(folder, pathway):
    save(pathway, folder / "p.graphml")
    graph = networkx.read_graphml(folder / "p.graphml", force_multigraph=True)
    assert len(graph) == len(pathway.species) + len(pathway.reactions)
    nodes = [node for node, kind in graph.nodes(data="kind") if kind == "reaction"]
    for node, reaction in zip(nodes, pathway.reactions, strict=True):
        assert graph.nodes[node]["reversible"] is reaction.reversible
        assert {key: count for _, key, count in graph.out_edges(node, data="coefficient")} == dict(reaction.products)
        inhibitors = {key for key, _, role in graph.in_edges(node, data="role") if role == "inhibitor"}
        assert inhibitors == set(reaction.inhibitors)


def test_dot_keeps_names_as_text_and_shows_signs(write, folder):
    save(load(write("p.txt", r'A: "x\"];\\" <-> 2 A; inhibitors: A')), folder / "p.dot")
    text = (folder / "p.dot").read_text()
    assert r'"x\"];\\" -> "A_2" [dir=both];' in text
    assert '"A_2" -> "A" [dir=both, label="2"];' in text
    assert '"A" -> "A_2" [style=dashed, arrowhead=tee];' in text


@pytest.mark.parametrize("ending", ["pnml", "kgml", "pn", "pnt", "txt", "csv", "tsv", "xlsx"])
@pytest.mark.parametrize(
    "content", [b"", bytes(range(256)), b"PK\x03\x04junk", b"<html></html>", b"time,A\n0,1\n1,2\n"]
)
def test_a_file_of_the_wrong_kind_gets_one_line(write, refusal, ending, content):
    assert f"p.{ending}" in refusal(write(f"p.{ending}", content))
